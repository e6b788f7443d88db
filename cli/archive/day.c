#include "cli/archive/day.h"

#include <unistd.h>

#include "cli/archive/folder.h"
#include "cli/archive/report.h"
#include "formats/answers/answers.h"
#include "formats/answers/table.h"
#include "timeline/model/walk.h"

/* Objects go in as JSON text. DuckDB infers an object's keys from the first files, and fails on a later one's. */
json_t *cli_archive_row(json_t *summary)
{
    json_t *row = tl_flat_match(summary);
    json_object_del(row, "day");
    for (const char *const *key = (const char *[]){"tags", "videos", NULL}; *key != NULL; key++) {
        char *text = json_dumps(json_object_get(summary, *key), JSON_COMPACT | JSON_SORT_KEYS);
        json_object_set_new(row, *key, json_string(text != NULL ? text : "{}"));
        free(text);
    }
    return row;
}

/* A download that breaks off does not say why, so the match is asked for again, in case it was deleted. */
static struct tl_timeline *download(struct archive *archive, const char *id, struct tl_error *error)
{
    struct cli_path match = cli_path("/v1/matches/%s", id);
    struct tl_timeline *timeline = cli_download_from(&archive->client, match.text, error);
    struct tl_error cause;
    json_t *summary = NULL;
    if (timeline == NULL &&
        !tl_client_json(&archive->client, &(struct tl_call){.path = match.text}, &summary, &cause) &&
        cause.code == TL_NO_SUCH_MATCH)
        *error = cause;
    json_decref(summary);
    if (timeline == NULL)
        tl_error_prefix(error, "%s", id);
    archive->downloads += timeline != NULL;
    return timeline;
}

/* Downloads a match once in a run. Its row then describes that file, though the match may have grown since. */
static bool fetch(struct archive *archive, const char *id, struct tl_error *error)
{
    struct cli_path path = cli_path("%s/%s.tkl", archive->fetched.text, id);
    bool is_here = cli_exists(path.text);
    struct tl_timeline *timeline = is_here ? tl_timeline_open(path.text, error) : download(archive, id, error);
    bool ok = timeline != NULL && (is_here || tl_timeline_save(timeline, path.text, error));
    json_t *row = json_object_get(archive->served, id);
    if (ok && json_is_object(row)) {
        json_t *summary = tl_json_summary(id, TL_UNKNOWN, timeline);
        json_t *fresh = cli_archive_row(summary);
        json_object_del(fresh, "id"); /* Callers hold its text. */
        json_object_del(fresh, "tags");
        json_object_del(fresh, "videos");
        json_object_update_new(row, fresh);
        json_decref(summary);
    }
    tl_timeline_free(timeline);
    return ok;
}

static bool stage_extras(struct archive *archive, const json_t *row, struct tl_error *error)
{
    const char *id = text_at(row, "id");
    json_t *videos = json_loads(text_at(row, "videos"), 0, NULL);
    const char *name;
    json_t *digest;
    bool ok = true;
    json_object_foreach(videos, name, digest)
    {
        json_t *video = NULL;
        struct cli_path path = cli_path("/v1/matches/%s/videos/%s", id, name);
        ok = ok && tl_client_json(&archive->client, &(struct tl_call){.path = path.text}, &video, error);
        if (video != NULL)
            json_object_set_new(videos, name, video);
    }
    json_t *extras = json_pack("{so so}", "tags", json_loads(text_at(row, "tags"), 0, NULL), "videos", videos);
    ok = ok && cli_write_json(cli_path("%s/%s" CLI_EXTRAS_SUFFIX, archive->staged.text, id).text, extras, error);
    json_decref(extras);
    return ok;
}

static bool has_file(const char *folder, const char *name, const char *suffix)
{
    return cli_exists(cli_path("%s/%s%s", folder, name, suffix).text);
}

/* A file that the user has removed stays removed, unless the service can give it again. */
static bool stage_file(const struct archive *archive, const char *folder, const char *name, const char *as,
                       const char *suffix, struct tl_error *error)
{
    return !has_file(folder, name, suffix) ||
           cli_link(cli_path("%s/%s%s", folder, name, suffix).text,
                    cli_path("%s/%s%s", archive->staged.text, as, suffix).text, error);
}

static bool same_at(const json_t *old, const json_t *row, const char *key)
{
    return json_equal(json_object_get(old, key), json_object_get(row, key));
}

static bool check_name_is_free(const char *folder, const char *id, const char *suffix, struct tl_error *error)
{
    return !has_file(folder, id, suffix) ||
           tl_fail(error, TL_CONFLICT, "%.600s/%s%s is not the archive's own, but a match needs its name; move it away",
                   folder, id, suffix);
}

static bool stage_match(struct archive *archive, const char *folder, const json_t *old, const json_t *row,
                        struct tl_error *error)
{
    const char *id = text_at(row, "id");
    if (old == NULL &&
        !(check_name_is_free(folder, id, ".tkl", error) && check_name_is_free(folder, id, CLI_EXTRAS_SUFFIX, error)))
        return false;
    bool keeps_records = old == row || (same_at(old, row, "digest") && has_file(folder, id, ".tkl"));
    bool keeps_extras = old == row || (same_at(old, row, "tags") && same_at(old, row, "videos") &&
                                       has_file(folder, id, CLI_EXTRAS_SUFFIX));
    return (keeps_records || fetch(archive, id, error)) &&
           stage_file(archive, keeps_records ? folder : archive->fetched.text, id, id, ".tkl", error) &&
           (keeps_extras ? stage_file(archive, folder, id, id, CLI_EXTRAS_SUFFIX, error)
                         : stage_extras(archive, row, error));
}

/* An id that now holds another match was deleted and used again. The old match is kept as ID~DIGEST, without a row. */
static bool stage_if_replaced(struct archive *archive, const char *folder, const json_t *old, struct tl_error *error)
{
    const char *id = text_at(old, "id");
    if (archive->prunes || json_object_get(archive->served, id) == NULL || !has_file(folder, id, ".tkl") ||
        same_at(old, json_object_get(archive->served, id), "digest"))
        return true;
    struct tl_timeline *before =
        fetch(archive, id, error) ? tl_timeline_open(cli_path("%s/%s.tkl", folder, id).text, error) : NULL;
    struct tl_timeline *now =
        before != NULL ? tl_timeline_open(cli_path("%s/%s.tkl", archive->fetched.text, id).text, error) : NULL;
    struct tl_summary summary = {0};
    bool grew = false;
    if (now != NULL)
        tl_summary_of(before, &summary);
    bool ok =
        now != NULL && tl_find_prefix(now, (struct tl_prefix){summary.stored, summary.digest, before->epoch.to_us},
                                      &(struct tl_cursor){0}, &grew, error);
    tl_timeline_free(before);
    tl_timeline_free(now);
    struct cli_path as = cli_path("%s~%016" PRIx64, id, summary.digest);
    return ok && (grew || (stage_file(archive, folder, id, as.text, ".tkl", error) &&
                           stage_file(archive, folder, id, as.text, CLI_EXTRAS_SUFFIX, error)));
}

/* A match that has moved to a day outside the range stays here, until a run covers that day too. */
static json_t *rows_wanted(const struct archive *archive, const char *day, json_t *old_rows)
{
    json_t *rows = json_object();
    const char *id;
    json_t *row;
    json_object_foreach(old_rows, id, row)
    {
        if (json_object_get(archive->damaged, id) != NULL ||
            (!archive->prunes && !json_is_object(json_object_get(archive->served, id))))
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
    for (size_t i = 0; ok && !archive->prunes && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        ok = stage_file(archive, folder, name, name, "", error);
    }
    return ok;
}

static bool lacks_files(const struct archive *archive, const char *folder, const char *day)
{
    const char *id;
    json_t *unused;
    json_object_foreach(json_object_get(archive->days, day), id, unused)
    {
        if (!has_file(folder, id, ".tkl") || !has_file(folder, id, CLI_EXTRAS_SUFFIX))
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
        if (json_object_get(rows, id) != row && !stage_if_replaced(archive, folder, row, error))
            return false;
    }
    json_object_foreach(rows, id, row)
    {
        if (!stage_match(archive, folder, json_object_get(old_rows, id), row, error))
            return false;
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
    if (ok && (!json_equal(old_rows, rows) || !json_equal(old_report, report) ||
               lacks_files(archive, folder.text, day) || (archive->prunes && json_array_size(others.replaced) > 0))) {
        ok = cli_remove_folder(staged, error) && cli_make_folder(staged, error) &&
             stage_replaced(archive, folder.text, others.replaced, error) &&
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
    bool ok = old_rows != NULL && rewrite_day(archive, day, old_rows, rows, error);
    json_decref(old_rows);
    json_decref(rows);
    return ok;
}
