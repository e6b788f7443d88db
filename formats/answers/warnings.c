#include "formats/answers/warnings.h"

#include "formats/answers/answers.h"
#include "formats/beside/doubts.h"
#include "timeline/query/find.h"
#include "timeline/query/oddities.h"
#include "timeline/query/position.h"

static json_t *detail_of(enum tl_oddity_kind kind, int64_t us, const char *at)
{
    struct tl_text length = tl_format_clock(llabs(us), 1);
    if (kind == TL_PAUSE_NEVER_LIFTED)
        return json_sprintf(
            "the pause at match time %s is never lifted, yet periods or marks go on inside it; if play went on, "
            "the log lacks a resume, and the match is up to %s too short",
            at, length.text);
    if (kind == TL_GAP_IN_FRAMES)
        return json_sprintf(
            "no frame came for %s of play, from match time %s, as when a machine sleeps; that time counts as "
            "played, so if the game stood still, the log lacks a pause",
            length.text, at);
    return json_sprintf(
        "logic time is %s %s match time, and they parted at %s; %s", length.text, us > 0 ? "ahead of" : "behind", at,
        us > 0 ? "the game ran at a higher speed or made up for lost frames, or its tick_rate is too low"
               : "the game hitched or was slowed down, or its tick_rate is too high");
}

static json_t *json_doubt(struct tl_lookup *lookup, const json_t *doubt)
{
    const json_t *at = json_object_get(doubt, "at");
    struct tl_instant instant = {tl_number_at(at, "epoch"), {tl_number_at(at, "session_us")}};
    int64_t place = json_is_object(at) ? tl_find_instant(lookup->timeline, instant) : TL_UNKNOWN;
    json_t *warning = json_pack("{sO sO sn sb}", "code", json_object_get(doubt, "code"), "detail",
                                json_object_get(doubt, "detail"), "at", "doubt", true);
    if (place != TL_UNKNOWN) {
        struct tl_position position = tl_describe(lookup, place);
        json_object_set_new(warning, "at", tl_json_position(&position));
    }
    return warning;
}

json_t *tl_json_summary_warnings(const struct tl_timeline *timeline, const json_t *doubts, int64_t version,
                                 struct tl_error *error)
{
    static const char *const CODES[TL_ODDITY_KINDS] = {"pause_never_lifted", "gap_in_frames", "clocks_part"};
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    json_t *warnings = json_array();
    for (size_t i = 0; i < json_array_size(doubts); i++) {
        if (tl_doubt_is_open(json_array_get(doubts, i), version))
            json_array_append_new(warnings, json_doubt(&lookup, json_array_get(doubts, i)));
    }
    for (enum tl_oddity_kind kind = 0; kind < TL_ODDITY_KINDS; kind++) {
        struct tl_oddity oddity;
        if (!tl_find_oddity(&lookup, kind, &oddity))
            continue;
        struct tl_position at = tl_describe(&lookup, oddity.place);
        json_array_append_new(warnings, json_pack("{ss so so sb}", "code", CODES[kind], "detail",
                                                  detail_of(kind, oddity.us, tl_format_clock(at.match.us, 1).text),
                                                  "at", tl_json_position(&at), "doubt", false));
    }
    if (tl_lookup_end(&lookup))
        return warnings;
    json_decref(warnings);
    return NULL;
}
