#include "formats/answers/answers.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "timeline/ingest/thin.h"
#include "timeline/tkl/tags.h"

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static void put_number(json_t *object, const char *key, int64_t value)
{
    put(object, key, tl_json_number(value));
}

const char *tl_outcome_name(enum tl_outcome outcome)
{
    return outcome == TL_ENDED ? "ended" : outcome == TL_ABANDONED ? "abandoned" : NULL;
}

json_t *tl_json_bucket(const struct tl_bucket *bucket)
{
    json_t *object = json_object();
    bool any = bucket->count > 0;
    put_number(object, "recorded_us", bucket->recorded_us);
    put_number(object, "length_us", bucket->length_us);
    put_number(object, "count", bucket->count);
    put_number(object, "min_us", any ? bucket->min_us : TL_UNKNOWN);
    put_number(object, "mean_us", any ? bucket->total_us / bucket->count : TL_UNKNOWN);
    put_number(object, "max_us", any ? bucket->max_us : TL_UNKNOWN);
    put_number(object, "max_epoch", any ? bucket->max_epoch : TL_UNKNOWN);
    put_number(object, "max_frame", any ? bucket->max_frame : TL_UNKNOWN);
    return object;
}

json_t *tl_json_durations(const struct tl_durations *durations)
{
    json_t *object = json_object();
#define PUT_DURATION(name) put_number(object, #name, durations->name);
    TL_EACH_DURATION(PUT_DURATION)
#undef PUT_DURATION
    return object;
}

json_t *tl_json_durations_of(const struct tl_timeline *timeline)
{
    struct tl_durations durations;
    tl_durations_of(timeline, &durations);
    return tl_json_durations(&durations);
}

json_t *tl_json_spread(const struct tl_spread *spread)
{
    if (spread->count == 0)
        return json_null();
    json_t *object = json_object();
    put_number(object, "total", spread->total);
    put_number(object, "min", spread->min);
    put_number(object, "p50", spread->p50);
    put_number(object, "p95", spread->p95);
    put_number(object, "max", spread->max);
    return object;
}

json_t *tl_json_day_report(const struct tl_day *day)
{
    json_t *object = json_object();
    put(object, "day", tl_json_day(day->sum.day));
    put_number(object, "matches", day->sum.matches);
    put_number(object, "ended", day->sum.ended);
    put(object, "match_us", tl_json_spread(&day->match_us));
    put_number(object, "played_us", day->sum.played_us);
    put_number(object, "paused_us", day->sum.paused_us);
    return object;
}

json_t *tl_json_thinning(const struct tl_timeline *timeline)
{
    struct tl_thinning thinning;
    return tl_thinning_of(timeline, &thinning)
               ? json_pack("{sI sI so}", "within_us", (json_int_t)thinning.within_us, "frames",
                           (json_int_t)thinning.frames, "digest", tl_json_digest(thinning.digest))
               : json_null();
}

json_t *tl_json_thinned(const struct tl_timeline *timeline, bool was_already)
{
    return json_pack("{so sI sb}", "thinned", tl_json_thinning(timeline), "frames", (json_int_t)timeline->frames,
                     "already", was_already);
}

json_t *tl_json_brief(const char *id, int64_t next_seq, const struct tl_summary *summary,
                      const struct tl_durations *durations)
{
    json_t *object = json_object();
    put(object, "id", tl_json_text(id));
    put(object, "phase", json_string(tl_phase_name(summary->phase)));
    put(object, "paused", json_boolean(summary->paused));
    put(object, "outcome", tl_json_text(tl_outcome_name(summary->outcome)));
    put(object, "day", tl_json_day(summary->day));
    put(object, "start_utc", tl_json_utc(summary->start_utc));
    put(object, "end_utc", tl_json_utc(summary->end_utc));
    put_number(object, "frames", summary->frames);
    put_number(object, "next_seq", next_seq);
    put_number(object, "stored", summary->stored);
    put(object, "digest", tl_json_digest(summary->digest));
    put(object, "durations", tl_json_durations(durations));
    put(object, "tags", json_object());
    put(object, "videos", json_object());
    put(object, "annotations", json_object());
    put_number(object, "doubts", 0);
    put_number(object, "version", 0);
    put(object, "thinned", json_null());
    return object;
}

static void add_epoch(void *epochs, const struct tl_epoch *epoch)
{
    json_t *object = json_object();
    put_number(object, "epoch", epoch->number);
    put_number(object, "from_us", epoch->from.us);
    put_number(object, "to_us", epoch->to.us);
    put_number(object, "first_frame", epoch->first_frame);
    put_number(object, "last_frame", epoch->last_frame);
    put_number(object, "frames", epoch->frames);
    json_array_append_new(epochs, object);
}

json_t *tl_json_summary(const char *id, int64_t next_seq, const struct tl_timeline *timeline)
{
    struct tl_summary summary;
    struct tl_durations durations;
    tl_summary_of(timeline, &summary);
    tl_durations_of(timeline, &durations);
    json_t *object = tl_json_brief(id, next_seq, &summary, &durations);
    json_t *epochs = json_array();
    tl_each_epoch(timeline, add_epoch, epochs);
    put(object, "epochs", epochs);
    put(object, "thinned", tl_json_thinning(timeline));
    return object;
}

unsigned tl_status_of(enum tl_code code)
{
    switch (code) {
    case TL_BAD_REQUEST:
    case TL_BAD_RECORD:
    case TL_MISSING_TIME:
    case TL_EMPTY_BATCH:
        return 400;
    case TL_UNAUTHORIZED:
        return 401;
    case TL_FORBIDDEN:
        return 403;
    case TL_NO_SUCH_MATCH:
    case TL_NO_SUCH_VIDEO:
    case TL_NO_SUCH_CLIENT:
    case TL_NO_SUCH_SET:
    case TL_NOT_RECORDED:
    case TL_NO_SUCH_ROUTE:
        return 404;
    case TL_BAD_METHOD:
        return 405;
    case TL_PRECONDITION_FAILED:
        return 412;
    case TL_TOO_LARGE:
        return 413;
    case TL_BAD_MEDIA_TYPE:
        return 415;
    case TL_BAD_FILE:
        return 500;
    case TL_UNAVAILABLE:
        return 503;
    default:
        return 409;
    }
}

json_t *tl_json_warning(const char *code, int64_t line, const char *detail)
{
    return json_pack("{ss so ss}", "code", code, "line", tl_json_number(line), "detail", detail);
}

json_t *tl_json_problem(const struct tl_error *error)
{
    json_t *object = json_object();
    put_number(object, "status", tl_status_of(error->code));
    put(object, "code", json_string(tl_code_name(error->code)));
    put(object, "detail", json_string(error->detail));
    if (error->line > 0)
        put_number(object, "line", error->line);
    return object;
}

static json_t *json_note(const struct tl_entry *note)
{
    struct tl_record record = tl_record_of(note);
    json_t *object = json_object();
    if (record.has & TL_HAS_EPOCH)
        put_number(object, "epoch", record.epoch);
    put_number(object, "session_us", record.session.us);
    if (record.has & TL_HAS_UTC)
        put(object, "utc", tl_json_utc(record.utc));
    if (record.has & TL_HAS_TICK_RATE)
        put(object, "tick_rate", json_real(record.tick_rate));
    if (record.event != TL_NO_EVENT)
        put(object, "event", json_string(tl_event_name(record.event)));
    if (record.has & TL_HAS_MATCH)
        put_number(object, "match_us", record.match.us);
    if (record.has & TL_HAS_PAUSED)
        put(object, "paused", json_boolean(record.paused));
    if (record.label != NULL)
        put(object, "label", json_string(record.label));
    if (record.has & TL_HAS_HUD)
        json_object_update_new(object,
                               json_pack("{sI ss ss ss* sb}", "hud_us", (json_int_t)record.hud.us, "hud_runs",
                                         tl_hud_runs_name(record.hud_runs), "hud_by", tl_hud_by_name(record.hud_by),
                                         "hud_label", record.hud_label, "hud_exact", record.hud_exact));
    struct tl_thinning thinning;
    if (tl_thinning_in(*note, &thinning))
        json_object_update_new(object, json_pack("{sI sI so}", "thinned_within_us", (json_int_t)thinning.within_us,
                                                 "thinned_frames", (json_int_t)thinning.frames, "thinned_digest",
                                                 tl_json_digest(thinning.digest)));
    return object;
}

bool tl_write_entry(const struct tl_entry *entry, tl_bytes *out)
{
    if (entry->kind != TL_KIND_FRAME)
        return tl_json_write(json_note(entry), out) && TL_APPEND(*out, "\n", 1);
    char line[80];
    int length = snprintf(line, sizeof line, "{\"frame\":%" PRId64 ",\"session_us\":%" PRId64 "}\n", entry->value,
                          entry->session_us);
    return TL_APPEND(*out, line, (size_t)length);
}

json_t *tl_json_tags(tl_bytes tags)
{
    json_t *object = json_object();
    struct tl_tag tag;
    for (size_t at = 0; tl_next_tag(tags, &at, &tag);)
        json_object_set_new(object, tag.name, json_string(tag.value));
    return object;
}
