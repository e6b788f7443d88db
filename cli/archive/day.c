#include "cli/archive/day.h"

#include <unistd.h>

#include "cli/archive/folder.h"
#include "cli/archive/match.h"
#include "cli/archive/report.h"
#include "cli/archive/tables.h"

bool cli_settle_day(struct archive *archive, const char *day, struct tl_error *error)
{
    struct cli_path folder = folder_of(archive, day);
    if (!is_wanted(archive, day) && !cli_exists(cli_path("%s/" CLI_ROWS_FILE, folder.text).text))
        return true;
    json_t *rows = cli_read_rows(folder.text, error);
    const char *stem;
    json_t *row;
    bool ok = rows != NULL;
    json_object_foreach(rows, stem, row) ok = ok && cli_settle_row(archive, day, stem, row, error);
    json_decref(rows);
    return ok;
}

static json_t *rows_wanted(const struct archive *archive, const char *day)
{
    json_t *rows = json_object();
    const char *id;
    json_t *unused;
    json_object_update(rows, json_object_get(archive->kept, day));
    json_object_foreach(json_object_get(archive->days, day), id, unused)
        json_object_set(rows, id, json_object_get(archive->served, id));
    return rows;
}

static bool has_users_files(const char *folder, const json_t *old_rows)
{
    json_t *names = cli_names_in(folder, "", NULL);
    bool has = names == NULL;
    for (size_t i = 0; i < json_array_size(names); i++)
        has |= !cli_is_archives_file(json_string_value(json_array_get(names, i)), old_rows);
    json_decref(names);
    return has;
}

static bool has_side_files(json_t *rows, const char *folder)
{
    const char *stem;
    json_t *row;
    bool has = false;
    json_object_foreach(rows, stem, row) has |=
        json_object_get(row, CLI_FILE_COLUMN) == NULL && cli_exists(cli_path("%s/%s.tkl", folder, stem).text);
    return has;
}

static bool lacks_files(const struct archive *archive, const char *folder, const char *day)
{
    const char *id;
    json_t *unused;
    json_object_foreach(json_object_get(archive->days, day), id, unused)
    {
        if (!cli_exists(cli_path("%s/%s.tkl", folder, id).text))
            return true;
    }
    return false;
}

/* The report comes last, since staging makes the rows describe their files. */
static bool stage_day(struct archive *archive, const char *day, const json_t *old_rows, json_t *rows,
                      struct tl_error *error)
{
    const char *staged = archive->staged.text;
    const char *stem;
    json_t *row;
    bool ok = cli_remove_folder(staged, error) && cli_make_folder(staged, error);
    json_object_foreach(rows, stem, row) ok =
        ok && cli_stage_match(archive, day, stem, json_object_get(old_rows, stem), row, error);
    ok = ok && cli_write_tables(staged, rows, error);
    json_t *report = cli_archive_report(archive, day, rows);
    ok = ok && (report != NULL || tl_no_memory(error)) &&
         cli_write_rows(cli_path("%s/" CLI_ROWS_FILE, staged).text, rows, error);
    ok = ok && cli_write_json(cli_path("%s/" CLI_REPORT_FILE, staged).text, report, error);
    json_decref(report);
    return ok;
}

static struct cli_path swapped_folder_of(const struct archive *archive, const char *day)
{
    return cli_path("%s/day=%s", archive->work.text, day);
}

/* The rows go last, since they tell which of the other files are ours. */
bool cli_archive_clear_swapped(const struct archive *archive, const char *day, struct tl_error *error)
{
    struct cli_path swapped = swapped_folder_of(archive, day);
    struct cli_path rows_file = cli_path("%s/" CLI_ROWS_FILE, swapped.text);
    json_t *rows = cli_exists(rows_file.text) ? cli_read_rows(swapped.text, error) : json_object();
    json_t *names = rows != NULL ? cli_names_in(swapped.text, "", error) : NULL;
    bool ok = names != NULL;
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        struct cli_path path = cli_path("%s/%s", swapped.text, name);
        if (!cli_is_archives_file(name, rows))
            ok = cli_make_folder(folder_of(archive, day).text, error) &&
                 cli_move(path.text, cli_path("%s/%s", folder_of(archive, day).text, name).text, error);
    }
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (strcmp(name, CLI_ROWS_FILE) != 0)
            unlink(cli_path("%s/%s", swapped.text, name).text);
    }
    if (ok) {
        unlink(rows_file.text);
        rmdir(swapped.text);
    }
    json_decref(rows);
    json_decref(names);
    return ok;
}

/* The staged folder first takes the day's name, so that a later run knows whose the one that is swapped out was. */
static bool swap_in(const struct archive *archive, const char *day, bool vanishes, struct tl_error *error)
{
    struct cli_path folder = folder_of(archive, day);
    struct cli_path swapped = swapped_folder_of(archive, day);
    bool ok = vanishes ? !cli_exists(folder.text) || cli_move(folder.text, swapped.text, error)
                       : cli_move(archive->staged.text, swapped.text, error) &&
                             cli_exchange_folders(swapped.text, folder.text, error);
    return ok && cli_archive_clear_swapped(archive, day, error);
}

static bool rewrite_day(struct archive *archive, const char *day, json_t *old_rows, json_t *rows,
                        struct tl_error *error)
{
    struct cli_path folder = folder_of(archive, day);
    json_t *old_report = json_load_file(cli_path("%s/" CLI_REPORT_FILE, folder.text).text, 0, NULL);
    json_t *report = cli_archive_report(archive, day, rows);
    bool is_current = json_equal(old_rows, rows) && json_equal(old_report, report) &&
                      !lacks_files(archive, folder.text, day) && !has_side_files(rows, folder.text) &&
                      cli_has_tables(folder.text);
    bool vanishes = json_object_size(rows) == 0 &&
                    tl_number_at(report, "played_us") + tl_number_at(report, "paused_us") == 0 &&
                    !has_users_files(folder.text, old_rows);
    json_decref(old_report);
    json_decref(report);
    if (is_current)
        return true;
    archive->rewritten++;
    return cli_check_tables_own(folder.text, error) && stage_day(archive, day, old_rows, rows, error) &&
           swap_in(archive, day, vanishes, error);
}

bool cli_archive_day(struct archive *archive, const char *day, struct tl_error *error)
{
    json_t *old_rows = cli_read_rows(folder_of(archive, day).text, error);
    json_t *rows = rows_wanted(archive, day);
    /* A day outside the range is touched only to give up a match that has moved into it, which would count twice. */
    bool is_left_alone = !is_wanted(archive, day) && json_equal(rows, old_rows);
    bool ok = old_rows != NULL && (!archive->prunes || cli_prune_copies(archive, day, error)) &&
              (is_left_alone || rewrite_day(archive, day, old_rows, rows, error));
    json_decref(old_rows);
    json_decref(rows);
    return ok;
}
