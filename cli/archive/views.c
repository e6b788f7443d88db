#include "cli/archive/views.h"

#include <glib.h>

#include "cli/archive/columns.h"
#include "cli/archive/tables.h"

#define HEADING "-- Written by tickline archive."

static void add_selection(GString *text, const struct cli_table_columns *table, char quote, const char *json_cast)
{
    g_string_append(text, "SELECT");
    for (const struct cli_column *column = table->columns; column->name != NULL; column++) {
        if (column->expression != NULL)
            g_string_append_printf(text, " %s AS", column->expression);
        else if (column->is_json)
            g_string_append_printf(text, " %s%s AS", column->name, json_cast);
        g_string_append_printf(text, " %c%s%c,", quote, column->name, quote);
    }
    g_string_append(text, " day");
}

static void add_duckdb_view(GString *text, const struct cli_table_columns *table)
{
    g_string_append_printf(text, "\nCREATE OR REPLACE VIEW %s AS\n", table->name);
    add_selection(text, table, '"', "::JSON");
    g_string_append_printf(text,
                           "\nFROM read_json('day=*/%s" CLI_TABLE_ENDING "',\n"
                           "    format = 'newline_delimited', hive_partitioning = true, hive_types = {day: 'DATE'},\n"
                           "    columns = {",
                           table->name);
    for (const struct cli_column *column = table->columns; column->name != NULL; column++)
        g_string_append_printf(text, "%s\n        '%s': '%s'", column > table->columns ? "," : "", column->name,
                               column->type);
    g_string_append(text, "\n    });\n");
}

/* The name that both engines know. */
static const char *common_type(const struct cli_column *column)
{
    return strcmp(column->type, "VARCHAR") == 0 ? "STRING" : column->type;
}

/* By default Spark makes a null of what it cannot read. */
static void add_spark_view(GString *text, const struct cli_table_columns *table)
{
    g_string_append_printf(text, "\nCREATE OR REPLACE TEMPORARY VIEW stored_%s (", table->name);
    for (const struct cli_column *column = table->columns; column->name != NULL; column++)
        g_string_append_printf(text, "\n    `%s` %s,", column->name, common_type(column));
    g_string_append_printf(text,
                           "\n    `day` DATE)\nUSING json OPTIONS (path '${archive}/day=*/%s" CLI_TABLE_ENDING
                           "', basePath '${archive}', mode 'FAILFAST');\nCREATE OR REPLACE TEMPORARY VIEW %s AS\n",
                           table->name, table->name);
    add_selection(text, table, '`', "");
    g_string_append_printf(text, "\nFROM stored_%s;\n", table->name);
}

/* For an archive that has no day yet. */
static void add_empty_view(GString *text, const struct cli_table_columns *table, char quote)
{
    g_string_append_printf(text, "\nCREATE OR REPLACE TEMPORARY VIEW %s AS\nSELECT", table->name);
    for (const struct cli_column *column = table->columns; column->name != NULL; column++)
        g_string_append_printf(text, " CAST(NULL AS %s) AS %c%s%c,", common_type(column), quote, column->name, quote);
    g_string_append(text, " CAST(NULL AS DATE) AS day\nWHERE false;\n");
}

static const struct engine {
    const char *file, *how;
    char quote;
    void (*add_view)(GString *text, const struct cli_table_columns *table);
} ENGINES[] = {
    {CLI_VIEWS_FILE, "In this folder, run: duckdb -init matches.sql", '"', add_duckdb_view},
    {"spark.sql", "Run: spark-sql -d archive=THIS_FOLDER -i spark.sql", '`', add_spark_view},
};

/* A view of no files is an error, so a table has one only once some day has it. */
static bool is_in_any_day(const json_t *days, int table)
{
    bool is = table == CLI_MATCHES;
    for (size_t i = 0; !is && i < json_array_size(days); i++)
        is = cli_exists(cli_path_of_table(json_string_value(json_array_get(days, i)), table).text);
    return is;
}

static bool write_for(const struct engine *engine, const struct archive *archive, const json_t *days,
                      struct tl_error *error)
{
    struct cli_path path = cli_path("%s/%s", archive->folder, engine->file);
    g_autofree char *old = NULL;
    if (g_file_get_contents(path.text, &old, NULL, NULL) && !g_str_has_prefix(old, HEADING)) {
        cli_note("%s is not the archive's own, and is left as it is", path.text);
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, HEADING " %s\n", engine->how);
    for (int table = 0; table < CLI_TABLES; table++) {
        if (json_array_size(days) == 0)
            add_empty_view(text, &CLI_TABLE_COLUMNS[table], engine->quote);
        else if (is_in_any_day(days, table))
            engine->add_view(text, &CLI_TABLE_COLUMNS[table]);
    }
    tl_bytes bytes = {.items = (uint8_t *)text->str, .count = text->len};
    return g_strcmp0(old, text->str) == 0 || cli_place_bytes(archive->fetched.text, path.text, bytes, error);
}

bool cli_write_views(const struct archive *archive, struct tl_error *error)
{
    json_t *days = cli_days_in(archive->folder, &(struct tl_error){0});
    bool ok = true;
    for (size_t i = 0; ok && i < TL_COUNT(ENGINES); i++)
        ok = write_for(&ENGINES[i], archive, days, error);
    json_decref(days);
    return ok;
}
