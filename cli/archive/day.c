#include "cli/archive/day.h"

#include <unistd.h>

#include "cli/archive/folder.h"
#include "cli/archive/match.h"
#include "cli/archive/report.h"

static bool prunes(const struct archive *archive, const char *day)
{
    return archive->prunes && is_wanted(archive, day);
}

/* A match that has moved to a day outside the range stays here, until a run covers that day too. */
static json_t *rows_wanted(const struct archive *archive, const char *day, json_t *old_rows)
{
    json_t *rows = json_object();
    const char *id;
    json_t *row;
    json_object_foreach(old_rows, id, row)
    {
        json_t *served = json_object_get(archive->served, id);
        cli_overlook_thinning(folder_of(archive, day).text, row, served);
        if (json_object_get(archive->damaged, id) != NULL || json_is_null(served) ||
            (served == NULL && !prunes(archive, day)))
            json_object_set(rows, id, row);
    }
    json_object_foreach(json_object_get(archive->days, day), id, row)
        json_object_set(rows, id, json_object_get(archive->served, id));
    return rows;
}

/* What a day's folder has besides the files of its rows. */
struct others {
    json_t *replaced; /* Their names. */
    bool has_users_files;
};

static bool list_others(const char *folder, const json_t *old_rows, struct others *others, struct tl_error *error)
{
    json_t *names = cli_names_in(folder, "", error);
    bool ok = names != NULL;
    for (size_t i = 0; i < json_array_size(names); i++) {
        enum cli_file_kind kind = cli_kind_of_file(json_string_value(json_array_get(names, i)), old_rows);
        others->has_users_files |= kind == CLI_USERS_FILE;
        if (kind == CLI_REPLACED_FILE)
            json_array_append(others->replaced, json_array_get(names, i));
    }
    json_decref(names);
    return ok;
}

static bool stage_replaced(const struct archive *archive, const char *folder, const json_t *names,
                           struct tl_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        ok = cli_stage_file(archive, folder, name, name, "", error);
    }
    return ok;
}

static bool lacks_files(const struct archive *archive, const char *folder, const char *day)
{
    const char *id;
    json_t *unused;
    json_object_foreach(json_object_get(archive->days, day), id, unused)
    {
        if (!cli_has_files_of(folder, json_object_get(archive->served, id)))
            return true;
    }
    return false;
}

static bool stage_rows(struct archive *archive, const char *folder, json_t *old_rows, json_t *rows,
                       struct tl_error *error)
{
    const char *id;
    json_t *row;
    json_object_foreach(old_rows, id, row)
    {
        if (json_object_get(rows, id) != row &&
            (!cli_stage_if_thinned(archive, folder, row, error) || !cli_stage_if_replaced(archive, folder, row, error)))
            return cli_fail_at_match(archive, id, error);
    }
    json_object_foreach(rows, id, row)
    {
        if (!cli_stage_match(archive, folder, json_object_get(old_rows, id), row, error))
            return cli_fail_at_match(archive, id, error);
    }
    return cli_write_rows(cli_path("%s/" CLI_ROWS_FILE, archive->staged.text).text, rows, error);
}

static bool has_nothing(const struct archive *archive, const json_t *report, struct tl_error *error)
{
    json_t *names = cli_names_in(archive->staged.text, "", error);
    bool nothing = json_array_size(names) == 2 && json_integer_value(json_object_get(report, "played_us")) == 0 &&
                   json_integer_value(json_object_get(report, "paused_us")) == 0;
    json_decref(names);
    return nothing;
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
        if (cli_kind_of_file(name, rows) == CLI_USERS_FILE)
            ok = cli_make_folder(folder_of(archive, day).text, error) &&
                 cli_move(path.text, cli_path("%s/%s", folder_of(archive, day).text, name).text, error);
        else if (strcmp(name, CLI_ROWS_FILE) != 0)
            unlink(path.text);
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
    const char *staged = archive->staged.text;
    struct others others = {json_array()};
    json_t *old_report = json_load_file(cli_path("%s/" CLI_REPORT_FILE, folder.text).text, 0, NULL);
    json_t *report = cli_archive_report(archive, day, rows);
    bool ok = (report != NULL || tl_no_memory(error)) && list_others(folder.text, old_rows, &others, error);
    if (ok &&
        (!json_equal(old_rows, rows) || !json_equal(old_report, report) || lacks_files(archive, folder.text, day) ||
         (prunes(archive, day) && json_array_size(others.replaced) > 0))) {
        ok = cli_remove_folder(staged, error) && cli_make_folder(staged, error) &&
             (prunes(archive, day) || stage_replaced(archive, folder.text, others.replaced, error)) &&
             stage_rows(archive, folder.text, old_rows, rows, error) &&
             cli_write_json(cli_path("%s/" CLI_REPORT_FILE, staged).text, report, error) &&
             swap_in(archive, day,
                     !others.has_users_files && json_object_size(rows) == 0 && has_nothing(archive, report, error),
                     error);
        archive->rewritten += ok;
    }
    json_decref(others.replaced);
    json_decref(old_report);
    json_decref(report);
    return ok;
}

bool cli_archive_day(struct archive *archive, const char *day, struct tl_error *error)
{
    json_t *old_rows = cli_read_rows(folder_of(archive, day).text, error);
    json_t *rows = rows_wanted(archive, day, old_rows);
    /* A day outside the range is touched only to give up a match that has moved into it, which would count twice. */
    bool is_left_alone = !is_wanted(archive, day) && json_object_size(rows) == json_object_size(old_rows);
    bool ok = old_rows != NULL && (is_left_alone || rewrite_day(archive, day, old_rows, rows, error));
    json_decref(old_rows);
    json_decref(rows);
    return ok;
}
