#include "formats/adapter/suspicions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/anchors.h"

/* The size of a counter that would go from `latest` to `frame` in one small step, or 0. */
static int64_t likely_wrap(int64_t latest, int64_t frame)
{
    for (int64_t wrap = 256; wrap <= INT64_C(1) << 32; wrap *= 256) {
        int64_t step = frame + wrap - latest;
        if (latest < wrap && step > 0 && step <= wrap / 8)
            return wrap;
    }
    return 0;
}

bool tl_check_year(const struct tl_timeline *draft, const struct tl_record *record, struct tl_error *error)
{
    static const int64_t YEAR_US = 31556952 * TL_SECOND_US;
    if (!tl_has(record, TL_HAS_UTC) || !tl_in_range(record->utc.us) || tl_is_empty(draft) ||
        !tl_is_anchored(draft, &draft->epoch))
        return true;
    int64_t latest_us = tl_utc_at(draft, &draft->epoch, tl_last_place(&draft->epoch));
    int64_t apart_us = llabs(record->utc.us - latest_us) + 2 * TL_DAY_US;
    return apart_us < YEAR_US || apart_us % YEAR_US > 4 * TL_DAY_US ||
           tl_fail(error, TL_BAD_RECORD, "the date %.10s follows %.10s, so one of them has a stray year; correct that",
                   tl_format_utc(record->utc).text, tl_format_utc((struct tl_utc){latest_us}).text);
}

bool tl_hint_at_option(struct tl_adapter *adapter, const struct tl_timeline *draft, const struct tl_record *record,
                       struct tl_error *error)
{
    if (error != NULL && error->code == TL_MISSING_TIME && tl_has(record, TL_HAS_FRAME) &&
        !tl_has(record, TL_HAS_SESSION))
        adapter->remedy = "tick_rate column";
    enum tl_code code = error != NULL ? error->code : TL_OK;
    if ((code == TL_TOO_LARGE || code == TL_TIME_BACKWARDS) && !tl_check_year(draft, record, error))
        return tl_fail_as(error, code);
    if (error == NULL || (error->code != TL_FRAME_BACKWARDS && error->code != TL_TIME_BACKWARDS))
        return false;
    int64_t wrap = error->code == TL_FRAME_BACKWARDS ? likely_wrap(draft->epoch.last.frame, record->frame) : 0;
    adapter->remedy = wrap > 0 ? "wrap" : "backwards where column";
    if (wrap > 0)
        return tl_fail(error, TL_FRAME_BACKWARDS,
                       "frame %" PRId64 " comes after frame %" PRId64
                       ", as when a counter wraps; if it did, use --wrap %" PRId64 ", and otherwise open a new epoch",
                       record->frame, draft->epoch.last.frame, wrap);
    if (error->code == TL_TIME_BACKWARDS && !tl_has(record, TL_HAS_SESSION))
        return false;
    return tl_fail_after(
        error,
        ". If the game rewinds and the second try counts, use --backwards rewind; if it only writes the same frames "
        "again, --backwards skip. If the log holds several programs, pick one with --where; if it begins again in each "
        "half, name "
        "that column with --column period=HEADER");
}
