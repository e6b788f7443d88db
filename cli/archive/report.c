#include "cli/archive/report.h"

#include "base/time_text.h"
#include "cli/archive/folder.h"
#include "formats/answers/answers.h"

static void add_at(json_t *object, const char *key, int64_t amount)
{
    json_object_set_new(object, key, json_integer(json_integer_value(json_object_get(object, key)) + amount));
}

static void add_orphan_time(void *orphans, const struct tl_day_share *share)
{
    json_t *time = object_at(orphans, tl_format_day(share->day).text);
    add_at(time, "played_us", share->played_us);
    add_at(time, "paused_us", share->paused_us);
}

/* The row alone does not say how a match is split at midnight, so then all of it counts in its own day. */
static bool count_orphan(struct archive *archive, const char *day, const json_t *row, struct tl_error *error)
{
    struct cli_path path = cli_path("%s/%s.tkl", folder_of(archive, day).text, text_at(row, "id"));
    struct tl_day_share share = {.played_us = json_integer_value(json_object_get(row, "played_us")),
                                 .paused_us = json_integer_value(json_object_get(row, "paused_us"))};
    if (cli_exists(path.text)) {
        struct tl_timeline *timeline = tl_timeline_open(path.text, error);
        bool ok = timeline != NULL && tl_each_day(timeline, add_orphan_time, archive->orphans, error);
        tl_timeline_free(timeline);
        return ok;
    }
    if (!tl_read_day(tl_slice_of(day), &share.day, NULL))
        return true;
    if (strncmp(text_at(row, "end_utc"), day, strlen(day)) != 0)
        cli_note("%s is gone, so any of its time after midnight is counted in its own day", path.text);
    add_orphan_time(archive->orphans, &share);
    return true;
}

/* A deleted match that stays in the archive also stays in its days' figures, which the service has dropped it from. */
bool cli_archive_count_orphans(struct archive *archive, const char *day, struct tl_error *error)
{
    bool is_mine = is_wanted(archive, day);
    if (archive->prunes && is_mine)
        return true;
    struct cli_path folder = folder_of(archive, day);
    if (!is_mine && !cli_exists(cli_path("%s/" CLI_ROWS_FILE, folder.text).text))
        return true;
    json_t *rows = cli_read_rows(folder.text, error);
    const char *id;
    json_t *row;
    bool ok = rows != NULL;
    json_object_foreach(rows, id, row)
    {
        if (json_object_get(archive->served, id) == NULL && json_object_get(archive->damaged, id) == NULL)
            ok = ok && count_orphan(archive, day, row, error);
    }
    json_decref(rows);
    return ok;
}

/* Works out the day's counts and durations from its rows, as the service does from its matches. */
static bool count_rows(json_t *rows, struct tl_day *day)
{
    TL_ARRAY(int64_t) lengths = {0};
    const char *id;
    json_t *row;
    bool ok = true;
    json_object_foreach(rows, id, row)
    {
        int64_t match_us = json_integer_value(json_object_get(row, "match_us"));
        bool ended = strcmp(text_at(row, "outcome"), tl_outcome_name(TL_ENDED)) == 0;
        bool has_started = match_us > 0 || *text_at(row, "start_utc") != '\0';
        struct tl_day_part part = tl_filing_part(day->sum.day, ended ? TL_ENDED : TL_NO_OUTCOME, has_started, match_us);
        tl_day_part_add(&day->sum, &part);
        ok &= !part.timed || TL_PUSH(lengths, part.match_us);
    }
    day->match_us = tl_spread_of(lengths.items, lengths.count);
    TL_RELEASE(lengths);
    return ok;
}

static int64_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* The service's figures for the day, with the matches that only the archive has added. */
json_t *cli_archive_report(const struct archive *archive, const char *day, json_t *rows)
{
    const json_t *served = json_object_get(archive->reports, day);
    const json_t *orphans = json_object_get(archive->orphans, day);
    struct tl_day figures = {.sum = {.day = TL_UNKNOWN,
                                     .played_us = number_at(served, "played_us") + number_at(orphans, "played_us"),
                                     .paused_us = number_at(served, "paused_us") + number_at(orphans, "paused_us")}};
    if (strcmp(day, CLI_NO_DAY) != 0)
        tl_read_day(tl_slice_of(day), &figures.sum.day, NULL);
    if (!count_rows(rows, &figures))
        return NULL;
    json_t *report = tl_json_day_report(&figures);
    /* A row cannot tell a match that never started from one that lasted 0:00 without a date. So where the service still
     * has all of the day's matches, its own figures are kept.
     */
    if (served != NULL && number_at(served, "matches") == figures.sum.matches) {
        json_object_set(report, "ended", json_object_get(served, "ended"));
        json_object_set(report, "match_us", json_object_get(served, "match_us"));
    }
    return report;
}
