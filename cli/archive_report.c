/* The figures in an archived day's day.json. */
#include "cli/archive.h"
#include "timeline/text/answers.h"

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

/* A deleted match that stays in the archive also stays in its days' figures, which the service has dropped it from. */
bool cli_archive_count_orphans(struct archive *archive, const char *day, struct tl_error *error)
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
json_t *cli_archive_report(const struct archive *archive, const char *day, json_t *rows)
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
