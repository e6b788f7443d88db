/* Brings an archive up to a service. It keeps no state of its own: it lists the service, compares digests with the
 * archive's rows, and rewrites the days that differ. So it sees all that was acknowledged, and can be killed at any
 * time.
 */
#include <unistd.h>

#include "cli/progress.h"
#include "cli/shelf.h"
#include "store/match.h"
#include "timeline/text/answers.h"
#include "timeline/text/table.h"
#include "timeline/walk.h"

struct archive {
    const char *folder;
    const char *from, *to; /* Days, or NULL. */
    bool prunes;
    struct tl_client client;
    struct cli_path fetched, staged; /* Folders for this run's downloads, and for the day being made. */
    json_t *days;                    /* By name: the ids that the service files there. */
    json_t *reports;                 /* By name: the service's figures. */
    json_t *served;                  /* By id: the row that the service's list gives. */
    json_t *orphans;                 /* By name: the time of matches that only the archive has. */
    int64_t downloads, rewritten;
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static json_t *object_at(json_t *parent, const char *key)
{
    if (json_object_get(parent, key) == NULL)
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static void add_at(json_t *object, const char *key, int64_t amount)
{
    json_object_set_new(object, key, json_integer(json_integer_value(json_object_get(object, key)) + amount));
}

static bool is_wanted(const struct archive *archive, const char *day)
{
    if (strcmp(day, CLI_NO_DAY) == 0)
        return archive->from == NULL && archive->to == NULL;
    return (archive->from == NULL || strcmp(day, archive->from) >= 0) &&
           (archive->to == NULL || strcmp(day, archive->to) <= 0);
}

/* Objects go in as JSON text. DuckDB infers an object's keys from the first files, and fails on a later one's. */
static json_t *row_of(json_t *summary)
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

static bool note_match(void *context, json_t *summary, struct tl_error *error)
{
    struct archive *archive = context;
    const char *id = text_at(summary, "id");
    const char *day = text_at(summary, "day");
    if (!tl_check_id(tl_slice_of(id), "match id", error) ||
        (*day != '\0' && !tl_read_day(tl_slice_of(day), &(int64_t){0}, error)))
        return tl_fail_as(error, TL_BAD_RECORD);
    day = *day != '\0' ? day : CLI_NO_DAY;
    json_object_set_new(archive->served, id, is_wanted(archive, day) ? row_of(summary) : json_null());
    if (is_wanted(archive, day))
        json_object_set_new(object_at(archive->days, day), id, json_true());
    return true;
}

/* Every match is listed whatever the range, so that one which moved out of it is not taken for deleted. */
static bool survey(struct archive *archive, struct tl_error *error)
{
    json_t *next = NULL;
    json_t *reply = NULL;
    json_t *on_disk = cli_names_in(archive->folder, "day=", error);
    bool ok =
        on_disk != NULL &&
        cli_each_match(&archive->client, &(struct cli_path){"/v1/matches"}, 0, note_match, archive, &next, error) &&
        tl_client_json(&archive->client, &(struct tl_call){.path = "/v1/days"}, &reply, error);
    json_t *reports = json_object_get(reply, "days");
    for (size_t i = 0; ok && i < json_array_size(reports); i++) {
        const char *day = text_at(json_array_get(reports, i), "day");
        ok = tl_read_day(tl_slice_of(day), &(int64_t){0}, error);
        json_object_set(archive->reports, day, json_array_get(reports, i));
        object_at(archive->days, day);
    }
    for (size_t i = 0; ok && i < json_array_size(on_disk); i++) {
        const char *day = json_string_value(json_array_get(on_disk, i)) + strlen("day=");
        if (strcmp(day, CLI_NO_DAY) == 0 || tl_read_day(tl_slice_of(day), &(int64_t){0}, NULL))
            object_at(archive->days, day);
    }
    json_decref(next);
    json_decref(reply);
    json_decref(on_disk);
    return ok;
}

static struct cli_path folder_of(const struct archive *archive, const char *day)
{
    return cli_path("%s/day=%s", archive->folder, day);
}

static void add_orphan_time(void *orphans, const struct tl_day_share *share)
{
    json_t *time = object_at(orphans, tl_format_day(share->day).text);
    add_at(time, "played_us", share->played_us);
    add_at(time, "paused_us", share->paused_us);
}

/* A deleted match that stays in the archive also stays in its days' figures, which the service has dropped it from. */
static bool count_orphans(struct archive *archive, const char *day, struct tl_error *error)
{
    struct cli_path folder = folder_of(archive, day);
    json_t *rows = cli_read_rows(folder.text, error);
    const char *id;
    json_t *row;
    bool ok = rows != NULL;
    json_object_foreach(rows, id, row)
    {
        if (!ok || json_object_get(archive->served, id) != NULL || (archive->prunes && is_wanted(archive, day)))
            continue;
        struct tl_timeline *timeline = tl_timeline_open(cli_path("%s/%s.tkl", folder.text, id).text, error);
        ok = timeline != NULL && tl_each_day(timeline, add_orphan_time, archive->orphans, error);
        tl_timeline_free(timeline);
    }
    json_decref(rows);
    return ok;
}

/* Downloads a match once in a run. Its row then describes that file, though the match may have grown since the list. */
static bool fetch(struct archive *archive, const char *id, struct tl_error *error)
{
    struct cli_path path = cli_path("%s/%s.tkl", archive->fetched.text, id);
    if (access(path.text, F_OK) == 0)
        return true;
    struct tl_timeline *timeline = cli_download_from(&archive->client, cli_path("/v1/matches/%s", id).text, error);
    bool ok = timeline != NULL && tl_timeline_save(timeline, path.text, error);
    json_t *row = json_object_get(archive->served, id);
    if (ok && json_is_object(row)) {
        json_t *summary = tl_json_summary(id, TL_UNKNOWN, timeline);
        json_t *fresh = row_of(summary);
        json_object_del(fresh, "id"); /* Callers hold its text. */
        json_object_del(fresh, "tags");
        json_object_del(fresh, "videos");
        json_object_update_new(row, fresh);
        json_decref(summary);
    }
    archive->downloads += ok;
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

static bool stage_file(const struct archive *archive, const char *folder, const char *name, const char *as,
                       const char *suffix, struct tl_error *error)
{
    return cli_link(cli_path("%s/%s%s", folder, name, suffix).text,
                    cli_path("%s/%s%s", archive->staged.text, as, suffix).text, error);
}

static bool same_at(const json_t *old, const json_t *row, const char *key)
{
    return json_equal(json_object_get(old, key), json_object_get(row, key));
}

static bool stage_match(struct archive *archive, const char *folder, const json_t *old, const json_t *row,
                        struct tl_error *error)
{
    const char *id = text_at(row, "id");
    bool same_records = same_at(old, row, "digest");
    return (same_records || fetch(archive, id, error)) &&
           stage_file(archive, same_records ? folder : archive->fetched.text, id, id, ".tkl", error) &&
           (same_at(old, row, "tags") && same_at(old, row, "videos")
                ? stage_file(archive, folder, id, id, CLI_EXTRAS_SUFFIX, error)
                : stage_extras(archive, row, error));
}

/* An id that now holds another match was deleted and used again. The old match is kept as ID~DIGEST, without a row. */
static bool stage_if_replaced(struct archive *archive, const char *folder, const json_t *old, struct tl_error *error)
{
    const char *id = text_at(old, "id");
    if (archive->prunes || json_object_get(archive->served, id) == NULL ||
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

static json_t *spread_of(json_t *rows)
{
    TL_ARRAY(int64_t) lengths = {0};
    const char *id;
    json_t *row;
    json_object_foreach(rows, id, row)
    {
        int64_t match_us = json_integer_value(json_object_get(row, "match_us"));
        if (strcmp(text_at(row, "outcome"), "ended") == 0 && (match_us > 0 || *text_at(row, "start_utc") != '\0'))
            (void)TL_PUSH(lengths, match_us);
    }
    struct tl_spread spread = tl_spread_of(lengths.items, lengths.count);
    TL_RELEASE(lengths);
    return tl_json_spread(&spread);
}

/* The service's figures for the day, with the matches that only the archive has added. */
static json_t *report_of(const struct archive *archive, const char *day, json_t *rows)
{
    json_t *served = json_object_get(archive->reports, day);
    json_t *orphans = json_object_get(archive->orphans, day);
    json_t *report = served != NULL ? json_deep_copy(served) : tl_json_day_report(&(struct tl_day){0});
    json_object_set_new(report, "day", tl_json_text(strcmp(day, CLI_NO_DAY) == 0 ? NULL : day));
    add_at(report, "played_us", json_integer_value(json_object_get(orphans, "played_us")));
    add_at(report, "paused_us", json_integer_value(json_object_get(orphans, "paused_us")));
    if ((size_t)json_integer_value(json_object_get(report, "matches")) == json_object_size(rows))
        return report;
    const char *id;
    json_t *row;
    json_object_update_new(report, json_pack("{sI si so}", "matches", (json_int_t)json_object_size(rows), "ended", 0,
                                             "match_us", spread_of(rows)));
    json_object_foreach(rows, id, row) add_at(report, "ended", strcmp(text_at(row, "outcome"), "ended") == 0);
    return report;
}

/* A match that has moved to a day outside the range stays here, until a run covers that day too. */
static json_t *rows_wanted(const struct archive *archive, const char *day, json_t *old_rows)
{
    json_t *rows = json_object();
    const char *id;
    json_t *row;
    json_object_foreach(old_rows, id, row)
    {
        if (!archive->prunes && !json_is_object(json_object_get(archive->served, id)))
            json_object_set(rows, id, row);
    }
    json_object_foreach(json_object_get(archive->days, day), id, row)
        json_object_set(rows, id, json_object_get(archive->served, id));
    return rows;
}

/* Keeps what is no row's own file: replaced matches, unless they are pruned, and whatever the user put here. */
static bool stage_others(const struct archive *archive, const char *folder, bool *prunes_any, struct tl_error *error)
{
    json_t *names = cli_names_in(folder, "", error);
    bool ok = names != NULL;
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        bool is_matchs = strstr(name, ".tkl") != NULL || strstr(name, CLI_EXTRAS_SUFFIX) != NULL;
        bool is_replaced = is_matchs && strchr(name, '~') != NULL;
        *prunes_any |= is_replaced && archive->prunes;
        if (is_replaced ? !archive->prunes
                        : !is_matchs && strcmp(name, CLI_ROWS_FILE) != 0 && strcmp(name, "day.json") != 0)
            ok = stage_file(archive, folder, name, name, "", error);
    }
    json_decref(names);
    return ok;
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

static bool rewrite_day(struct archive *archive, const char *day, json_t *old_rows, json_t *rows,
                        struct tl_error *error)
{
    struct cli_path folder = folder_of(archive, day);
    const char *staged = archive->staged.text;
    json_t *old_report = json_load_file(cli_path("%s/day.json", folder.text).text, 0, NULL);
    json_t *report = report_of(archive, day, rows);
    bool differs = !json_equal(old_rows, rows) || !json_equal(old_report, report);
    bool ok = (!differs && !archive->prunes) || (cli_remove_folder(staged, error) && cli_make_folder(staged, error) &&
                                                 stage_others(archive, folder.text, &differs, error));
    if (ok && differs) {
        ok = stage_rows(archive, folder.text, old_rows, rows, error) &&
             cli_write_json(cli_path("%s/day.json", staged).text, report, error);
        bool vanishes = ok && has_nothing(archive, report, error);
        ok = ok && (vanishes ? cli_remove_folder(staged, error) &&
                                   (old_report == NULL || cli_publish_folder(folder.text, staged, error))
                             : cli_publish_folder(staged, folder.text, error));
        archive->rewritten++;
    }
    json_decref(old_report);
    json_decref(report);
    return ok;
}

static bool update_day(struct archive *archive, const char *day, struct tl_error *error)
{
    json_t *old_rows = cli_read_rows(folder_of(archive, day).text, error);
    json_t *rows = rows_wanted(archive, day, old_rows);
    bool ok = old_rows != NULL && rewrite_day(archive, day, old_rows, rows, error);
    json_decref(old_rows);
    json_decref(rows);
    return ok;
}

static bool update(struct archive *archive, struct tl_error *error)
{
    const char *day;
    json_t *ids;
    int64_t done = 0;
    bool ok = survey(archive, error);
    json_object_foreach(archive->days, day, ids) ok = ok && count_orphans(archive, day, error);
    json_object_foreach(archive->days, day, ids)
    {
        ok = ok && (!is_wanted(archive, day) || update_day(archive, day, error));
        cli_progress_step("archiving", (int64_t)json_object_size(archive->days));
        cli_progress_at(++done);
    }
    return ok || (error->code == TL_NO_SUCH_MATCH &&
                  tl_fail_within(error, "a match was deleted during the run, so run it again"));
}

/* The work folders lie two levels down, where a pattern for the days' rows does not reach. */
static bool update_in_workspace(struct archive *archive, struct tl_error *error)
{
    struct cli_path work = cli_path("%s/.work", archive->folder);
    struct tl_claim claim = {0};
    archive->fetched = cli_path("%s/fetched", work.text);
    archive->staged = cli_path("%s/staged", work.text);
    if (!cli_make_folder(archive->folder, error) ||
        !(tl_disk_claim(work.text, &claim, error) || tl_fail_within(error, "%s", archive->folder)))
        return false;
    bool ok = cli_make_folder(work.text, error) && cli_remove_folder(archive->fetched.text, error) &&
              cli_make_folder(archive->fetched.text, error) && update(archive, error);
    cli_remove_folder(archive->fetched.text, NULL);
    cli_remove_folder(archive->staged.text, NULL);
    cli_remove_folder(work.text, NULL);
    tl_disk_unclaim(&claim);
    return ok;
}

static bool check_day(const char *day, struct tl_error *error)
{
    return day == NULL || tl_read_day(tl_slice_of(day), &(int64_t){0}, error) || tl_fail_as(error, TL_BAD_REQUEST);
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct archive archive = {arguments->operands[1],
                              cli_option(arguments, "from"),
                              cli_option(arguments, "to"),
                              cli_option(arguments, "prune") != NULL,
                              .days = json_object(),
                              json_object(),
                              json_object(),
                              json_object()};
    cli_progress_step("listing", 0);
    bool ok = check_day(archive.from, error) && check_day(archive.to, error) &&
              cli_connect(&archive.client, arguments->operands[0], error) && update_in_workspace(&archive, error);
    cli_progress_end();
    if (ok)
        printf("Fetched %s match%s, and rewrote %s day%s.\n", cli_count(archive.downloads).text,
               archive.downloads == 1 ? "" : "es", cli_count(archive.rewritten).text, cli_plural(archive.rewritten));
    json_decref(archive.days);
    json_decref(archive.reports);
    json_decref(archive.served);
    json_decref(archive.orphans);
    tl_client_close(&archive.client);
    return ok;
}

const struct cli_command CLI_ARCHIVE = {
    .name = "archive",
    .synopsis = "SERVICE_URL DIR",
    .operands = 2,
    .summary = "Copy a service into a folder for each UTC day, or bring such a copy up to date",
    .details = CLI_REMOTE_HELP,
    .example = "tickline archive http://127.0.0.1:8420 archive --from 2026-03-01",
    .options = (const struct cli_option[]){{"from", "DAY", "only from this UTC day on", 0, false},
                                           {"to", "DAY", "only up to and including this one", 0, false},
                                           {"prune", .help = "drop what was deleted from the service"},
                                           {0}},
    .run = run,
};
