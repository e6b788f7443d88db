#include "formats/answers/warnings.h"

#include "formats/answers/answers.h"
#include "timeline/query/doubts.h"
#include "timeline/query/position.h"

static json_t *detail_of(enum tl_doubt_kind kind, int64_t us, const char *at)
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

json_t *tl_json_summary_warnings(const struct tl_timeline *timeline, struct tl_error *error)
{
    static const char *const CODES[TL_DOUBT_KINDS] = {"pause_never_lifted", "gap_in_frames", "clocks_part"};
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    json_t *warnings = json_array();
    for (enum tl_doubt_kind kind = 0; kind < TL_DOUBT_KINDS; kind++) {
        struct tl_doubt doubt;
        if (!tl_find_doubt(&lookup, kind, &doubt))
            continue;
        struct tl_position at = tl_describe(&lookup, doubt.place);
        json_array_append_new(warnings, json_pack("{ss so so}", "code", CODES[kind], "detail",
                                                  detail_of(kind, doubt.us, tl_format_clock(at.match.us, 1).text), "at",
                                                  tl_json_position(&at)));
    }
    if (tl_lookup_end(&lookup))
        return warnings;
    json_decref(warnings);
    return NULL;
}

json_t *tl_json_file_summary(const struct tl_timeline *timeline, struct tl_error *error)
{
    json_t *warnings = tl_json_summary_warnings(timeline, error);
    json_t *summary = warnings != NULL ? tl_json_summary(NULL, TL_UNKNOWN, timeline) : NULL;
    json_object_set_new(summary, "warnings", warnings);
    json_object_set_new(summary, "tags", tl_json_tags(timeline->tags));
    return summary;
}
