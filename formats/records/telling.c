/* What a reading tells its sender: warnings, doubts, and the options that would mend them. */
#include <stdarg.h>
#include <string.h>

#include "formats/answers/answers.h"
#include "formats/beside/doubts.h"
#include "formats/records/reading.h"

enum { MOST_WARNINGS = 100 };

/* A warning that is not listed has no remedy among the options, and is no doubt. */
static const struct warning {
    const char *code, *remedy;
    bool is_doubt;
} WARNINGS[] = {
    {"no_zone", "zone"},
    {"more_matches", "pick"},
    {"coarse_time", "time_by"},
    {"hour_unsure", "zone", true},
    {"clock_stepped", "zone", true},
    {"much_backwards", NULL, true},
    {"cut", NULL, true},
    {"more_replays", NULL, true},
    {"no_date", NULL, true},
    {"no_match", NULL, true},
    {"no_start", NULL, true},
    {"pause_unmeasured", NULL, true},
    {"speed_unmeasured", NULL, true},
    {"round_differs", NULL, true},
    {"rounds_differ", NULL, true},
    {"rounds_missing", NULL, true},
};

static json_t *json_names(const char *names)
{
    json_t *array = json_array();
    for (size_t length; names != NULL && (length = strcspn(names, " ")) > 0; names += length + (names[length] == ' '))
        json_array_append_new(array, json_stringn(names, length));
    return array;
}

json_t *tl_json_remedy(const struct tl_reading *reading)
{
    return reading->adapter.remedy != NULL ? json_pack("{so}", "remedy", json_names(reading->adapter.remedy))
                                           : json_object();
}

static void keep_doubt(struct tl_reading *reading, const char *code, const char *detail, bool is_here)
{
    struct tl_timeline *draft = reading->batch.draft;
    struct tl_instant latest = {draft->epoch.number, {draft->epoch.to_us}};
    json_t *at = is_here && !tl_is_empty(draft) ? tl_json_instant(latest) : json_null();
    json_t *doubt = json_pack("{ss ss so sn}", "code", code, "detail", detail, "at", at, "settled");
    json_t *doubts = tl_doubts_in(draft, NULL);
    if (tl_add_doubt(doubts, doubt))
        tl_put_doubts(draft, doubts, NULL);
    json_decref(doubts);
    json_decref(doubt);
}

__attribute__((format(printf, 4, 0))) static void warn(struct tl_reading *reading, const char *code, bool is_here,
                                                       const char *format, va_list values)
{
    /* The few about the whole input come last, and matter most, so there is always room for those. */
    if (json_array_size(reading->warnings) >= MOST_WARNINGS && is_here)
        return;
    char detail[512];
    vsnprintf(detail, sizeof detail, format, values);

    struct warning kind = {code};
    for (size_t i = 0; i < TL_COUNT(WARNINGS); i++)
        kind = strcmp(WARNINGS[i].code, code) == 0 ? WARNINGS[i] : kind;
    json_t *warning = tl_json_warning(code, reading->line > 0 ? reading->line : TL_UNKNOWN, detail);
    if (kind.remedy != NULL)
        json_object_set_new(warning, "remedy", json_names(kind.remedy));
    if (reading->warnings == NULL)
        reading->warnings = json_array();
    json_array_append_new(reading->warnings, warning);
    /* What is said of a whole input may no longer hold once that has grown. */
    if (kind.is_doubt && (is_here || !reading->unfinished))
        keep_doubt(reading, code, detail, is_here);
}

void tl_warn(struct tl_reading *reading, const char *code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(reading, code, reading->line > 0, format, values);
    va_end(values);
}

void tl_warn_here(struct tl_reading *reading, const char *code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(reading, code, true, format, values);
    va_end(values);
}

/* A table of teams or of kills may have a column called `label` or `epoch`, and so be read without an error. */
static bool is_other_table(const struct tl_reading *reading)
{
    if (!reading->is_file || reading->unfinished || json_object_size(reading->ignored) == 0)
        return false;
    const struct tl_timeline *draft = reading->batch.draft;
    struct tl_durations durations;
    tl_durations_of(draft, &durations);
    return durations.recorded_us == 0 && draft->frames == 0 && draft->anchors.count == 0 && draft->start == TL_UNKNOWN;
}

bool tl_check_storable(struct tl_reading *reading, struct tl_error *error)
{
    if (is_other_table(reading)) {
        char ignored[TL_NAMES_IN_MESSAGE_BYTES];
        tl_list_ignored(reading, ignored, sizeof ignored);
        reading->adapter.remedy = "column";
        return tl_fail(error, TL_MISSING_TIME,
                       "no time or frame was read, so it is no match; if it is one, say which of %s has them, as in "
                       "--column frame=tick",
                       ignored);
    }
    if (!reading->lacks_zone && !reading->lacks_pick)
        return true;
    reading->adapter.remedy = !reading->lacks_pick ? "zone" : reading->lacks_zone ? "zone pick" : "pick";
    if (reading->lacks_zone)
        return tl_fail(error, TL_BAD_REQUEST,
                       "its dates have no time zone, so its day is unknown; name the zone of the machine that wrote "
                       "it, as in --zone Europe/Berlin or --zone UTC");
    return tl_fail(error, TL_BAD_REQUEST,
                   "the log has several finished matches; choose one with --pick N, or push them all with --each");
}
