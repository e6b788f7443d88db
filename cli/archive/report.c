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

static void take_time(void *orphans, const struct tl_day_share *share)
{
    add_orphan_time(orphans, &(struct tl_day_share){
                                 .day = share->day, .played_us = -share->played_us, .paused_us = -share->paused_us});
}

bool cli_discount_served(struct archive *archive, const struct tl_timeline *file, struct tl_error *error)
{
    return tl_each_day(file, take_time, archive->orphans, error);
}

bool cli_count_orphan(struct archive *archive, const struct tl_timeline *file, struct tl_error *error)
{
    return tl_each_day(file, add_orphan_time, archive->orphans, error);
}

/* The row alone does not say how a match is split at midnight, so all of it counts in its own day. */
void cli_count_orphan_row(struct archive *archive, const char *day, const json_t *row)
{
    struct tl_day_share share = {.played_us = tl_number_at(row, "played_us"),
                                 .paused_us = tl_number_at(row, "paused_us")};
    if (!tl_read_day(tl_slice_of(day), &share.day, NULL))
        return;
    if (strncmp(text_at(row, "end_utc"), day, strlen(day)) != 0)
        cli_note("%s/%s.tkl is gone, so any of its time after midnight is counted in its own day",
                 folder_of(archive, day).text, text_at(row, "id"));
    add_orphan_time(archive->orphans, &share);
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

/* The service's figures for the day, with the matches that only the archive has added. */
json_t *cli_archive_report(const struct archive *archive, const char *day, json_t *rows)
{
    const json_t *served = json_object_get(archive->reports, day);
    const json_t *orphans = json_object_get(archive->orphans, day);
    struct tl_day figures = {
        .sum = {.day = TL_UNKNOWN,
                .played_us = tl_number_at(served, "played_us") + tl_number_at(orphans, "played_us"),
                .paused_us = tl_number_at(served, "paused_us") + tl_number_at(orphans, "paused_us")}};
    if (strcmp(day, CLI_NO_DAY) != 0)
        tl_read_day(tl_slice_of(day), &figures.sum.day, NULL);
    if (!count_rows(rows, &figures))
        return NULL;
    json_t *report = tl_json_day_report(&figures);
    /* A row cannot tell a match that never started from one that lasted 0:00 without a date. So where the service still
     * has all of the day's matches, its own figures are kept.
     */
    if (served != NULL && tl_number_at(served, "matches") == figures.sum.matches &&
        json_object_size(json_object_get(archive->kept, day)) == 0) {
        json_object_set(report, "ended", json_object_get(served, "ended"));
        json_object_set(report, "match_us", json_object_get(served, "match_us"));
    }
    return report;
}
