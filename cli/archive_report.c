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

static json_t *spread_of(json_t *rows)
{
    TL_ARRAY(int64_t) lengths = {0};
    const char *id;
    json_t *row;
    bool ok = true;
    json_object_foreach(rows, id, row)
    {
        int64_t match_us = json_integer_value(json_object_get(row, "match_us"));
        if (strcmp(text_at(row, "outcome"), "ended") == 0 && (match_us > 0 || *text_at(row, "start_utc") != '\0'))
            ok &= TL_PUSH(lengths, match_us);
    }
    struct tl_spread spread = tl_spread_of(lengths.items, lengths.count);
    TL_RELEASE(lengths);
    return ok ? tl_json_spread(&spread) : NULL;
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
    json_t *spread = spread_of(rows);
    if (spread == NULL) {
        json_decref(report);
        return NULL;
    }
    json_object_update_new(
        report, json_pack("{sI si so}", "matches", (json_int_t)json_object_size(rows), "ended", 0, "match_us", spread));
    json_object_foreach(rows, id, row) add_at(report, "ended", strcmp(text_at(row, "outcome"), "ended") == 0);
    return report;
}
