#include "cli/archive/tables.h"

#include <errno.h>
#include <glib.h>

#include "cli/archive/columns.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/answers/answers.h"
#include "formats/answers/lists.h"
#include "formats/answers/position.h"
#include "formats/beside/annotations.h"
#include "formats/text/json.h"
#include "system/disk.h"
#include "timeline/ingest/segments.h"
#include "timeline/model/states.h"
#include "timeline/query/position.h"
#include "timeline/tkl/parts.h"

struct writing {
    gzFile out[CLI_TABLES];
    const json_t *match; /* Its row. */
    bool has_failed;
};

struct cli_path cli_path_of_table(const char *folder, int table)
{
    return cli_path("%s/%s" CLI_TABLE_ENDING, folder, CLI_TABLE_COLUMNS[table].name);
}

/* It takes the table's own columns from the values, and releases those. */
static void put_row(struct writing *writing, enum cli_table table, json_t *values)
{
    json_t *row = json_object();
    json_object_set(values, "id", json_object_get(writing->match, "id"));
    json_object_set(values, CLI_FILE_COLUMN, json_object_get(writing->match, CLI_FILE_COLUMN));
    for (const struct cli_column *column = CLI_TABLE_COLUMNS[table].columns; column->name != NULL; column++) {
        json_t *value = json_object_get(values, column->name);
        json_object_set(row, column->name, value != NULL ? value : json_null());
    }
    writing->has_failed |= !cli_put_row(writing->out[table], row);
    json_decref(row);
    json_decref(values);
}

static bool put_list(struct writing *writing, enum cli_table table, struct tl_seeker *seeker)
{
    struct tl_listing listing = {tl_list_named(CLI_TABLE_COLUMNS[table].name), seeker};
    for (json_t *item; (item = tl_next_item(&listing)) != NULL;)
        put_row(writing, table, item);
    json_decref(listing.totals);
    return !seeker->lookup.failed;
}

/* A correction may have cut off an annotation's instant. It then has no position. */
static void put_annotation(struct writing *writing, struct tl_lookup *lookup, const char *set,
                           struct tl_annotation annotation)
{
    int64_t place = tl_find_instant(lookup->timeline, annotation.instant);
    struct tl_position position = place != TL_UNKNOWN ? tl_describe(lookup, place) : (struct tl_position){0};
    json_t *values = place != TL_UNKNOWN ? tl_json_position(&position) : tl_json_instant(annotation.instant);
    json_object_update_new(values, json_pack("{ss ss?}", "set", set, "label", annotation.label));
    if (annotation.data.length > 0)
        json_object_set_new(values, "data", json_stringn(annotation.data.at, annotation.data.length));
    put_row(writing, CLI_ANNOTATIONS, values);
}

static bool put_annotations(struct writing *writing, struct tl_lookup *lookup)
{
    struct tl_part set;
    bool ok = true;
    for (size_t at = 0; ok && tl_next_part_of(lookup->timeline->parts, TL_BLOCK_ANNOTATIONS, &at, &set);) {
        tl_annotations annotations = {0};
        ok = tl_unpack_annotations(set.content, &annotations, lookup->error);
        for (size_t i = 0; ok && i < annotations.count; i++)
            put_annotation(writing, lookup, set.name, annotations.items[i]);
        TL_RELEASE(annotations);
    }
    return ok && !lookup->failed;
}

static void put_share(void *writing, const struct tl_day_share *share)
{
    put_row(writing, CLI_SHARES,
            json_pack("{ss sI sI}", "utc_day", tl_format_day(share->day).text, "played_us",
                      (json_int_t)share->played_us, "paused_us", (json_int_t)share->paused_us));
}

static void put_segment(void *writing, const struct tl_segment *segment)
{
    json_t *values = tl_json_position(&segment->start);
    json_object_update_new(values, json_pack("{sI sI so sf sf}", "first_frame", (json_int_t)segment->start.frame,
                                             "last_frame", (json_int_t)segment->last_frame, "utc_us",
                                             tl_json_number(segment->start.utc.us), "us_per_frame",
                                             segment->us_per_frame, "match_us_per_frame", segment->match_us_per_frame));
    put_row(writing, CLI_SEGMENTS, values);
}

static bool put_match(struct writing *writing, const char *path, struct tl_error *error)
{
    struct tl_timeline *file = tl_timeline_open(path, error);
    if (file == NULL)
        return false;
    struct tl_seeker seeker = {.lookup = tl_lookup_in(file, error)};
    bool ok = put_list(writing, CLI_PERIODS, &seeker) && put_list(writing, CLI_PAUSES, &seeker) &&
              put_annotations(writing, &seeker.lookup) && tl_each_day(file, put_share, writing, error) &&
              tl_each_segment(&seeker.lookup, put_segment, writing);
    tl_seeker_end(&seeker);
    tl_timeline_free(file);
    return ok;
}

static bool sync_file(const char *path, struct tl_error *error)
{
    int file = TL_NO_FILE;
    bool ok = tl_disk_open(path, TL_READ, &file, error) && tl_disk_sync(file, error);
    tl_disk_close(&file);
    return ok;
}

/* The matches come in the order of their files' names, so that the same data gives the same bytes. */
bool cli_write_tables(const char *folder, json_t *rows, struct tl_error *error)
{
    struct writing writing = {0};
    json_t *names = cli_names_in(folder, "", error);
    bool ok = names != NULL;
    for (int table = CLI_PERIODS; table < CLI_TABLES; table++)
        writing.has_failed |= (writing.out[table] = gzopen(cli_path_of_table(folder, table).text, "wb")) == NULL;
    for (size_t i = 0; ok && !writing.has_failed && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        writing.match =
            g_str_has_suffix(name, ".tkl") ? json_object_getn(rows, name, strlen(name) - strlen(".tkl")) : NULL;
        ok = writing.match == NULL || put_match(&writing, cli_path("%s/%s", folder, name).text, error) ||
             tl_fail_within(error, "the archive's %s, which is fetched again once you move it away", name);
    }
    for (int table = CLI_PERIODS; table < CLI_TABLES; table++) {
        writing.has_failed |= gzclose(writing.out[table]) != Z_OK;
        ok = ok && (writing.has_failed || sync_file(cli_path_of_table(folder, table).text, error));
    }
    json_decref(names);
    return ok && (!writing.has_failed ||
                  tl_fail(error, TL_UNAVAILABLE, "%.600s: its tables cannot be written: %s", folder, strerror(errno)));
}

bool cli_has_tables(const char *folder)
{
    bool has = true;
    for (int table = CLI_PERIODS; table < CLI_TABLES; table++)
        has &= cli_exists(cli_path_of_table(folder, table).text);
    return has;
}

/* The archive's own is empty, or each row names its match's file. */
static bool is_own(const char *path)
{
    struct cli_stream stream = {0};
    struct tl_error error;
    bool is_open = cli_stream_open(&stream, path, 0, &error);
    json_t *row =
        is_open && stream.input.window.length > 0 ? tl_json_parse(stream.input.window, &(size_t){0}, &error) : NULL;
    bool is = is_open && (stream.input.window.length == 0 || tl_text_at(row, CLI_FILE_COLUMN) != NULL);
    json_decref(row);
    cli_stream_close(&stream);
    return is;
}

bool cli_check_tables_own(const char *folder, struct tl_error *error)
{
    for (int table = CLI_PERIODS; table < CLI_TABLES; table++) {
        if (cli_exists(cli_path_of_table(folder, table).text) && !is_own(cli_path_of_table(folder, table).text))
            return tl_fail(error, TL_CONFLICT,
                           "%.600s is not the archive's own, but a table needs its name; move it away",
                           cli_path_of_table(folder, table).text);
    }
    return true;
}
