#include "formats/records/suspicions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "timeline/ingest/rules.h"

/* The years 2000 to 2050 in .NET ticks, read as Unix nanoseconds: the first half of 1990. */
static const int64_t FIRST_DOTNET_US = 630822816000000;
static const int64_t LAST_DOTNET_US = 646602048000000;

void tl_suspect(struct tl_suspicions *suspicions, const struct tl_timeline *draft, const struct tl_record *record)
{
    const struct tl_epoch_row *epoch = &draft->epoch;
    bool is_dated = tl_has(record, TL_HAS_UTC);
    suspicions->has_dotnet_ticks |= is_dated && record->utc.us >= FIRST_DOTNET_US && record->utc.us <= LAST_DOTNET_US;
    if (!tl_has(record, TL_HAS_FRAME) || suspicions->has_fine_time)
        return;
    suspicions->has_fine_time = !is_dated || draft->timing.by != TL_TIMED_BY_UTC || record->utc.us % TL_SECOND_US != 0;
    int64_t rate_uhz = TL_LAST(draft->states)->rate_uhz;
    if (rate_uhz == 0 || epoch->frames == 0)
        return;
    int64_t apart_us = llabs(tl_frames_to_us(epoch->last.frame - epoch->first.frame, rate_uhz) -
                             (epoch->last.session_us - epoch->first.session_us));
    suspicions->frames_differ |= apart_us > 0 && apart_us < TL_SECOND_US;
}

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

bool tl_hint_at_option(const struct tl_timeline *draft, const struct tl_record *record, struct tl_error *error)
{
    if (error == NULL || (error->code != TL_FRAME_BACKWARDS && error->code != TL_TIME_BACKWARDS))
        return false;
    int64_t wrap = error->code == TL_FRAME_BACKWARDS ? likely_wrap(draft->epoch.last.frame, record->frame) : 0;
    if (wrap > 0)
        return tl_fail(error, TL_FRAME_BACKWARDS,
                       "frame %" PRId64 " comes after frame %" PRId64
                       ", as when a counter wraps; if it did, use --wrap %" PRId64 ", and otherwise open a new epoch",
                       record->frame, draft->epoch.last.frame, wrap);
    if (error->code == TL_TIME_BACKWARDS && !tl_has(record, TL_HAS_SESSION))
        return false;
    return tl_fail_after(
        error, ". If the log holds several programs, pick one with --where; if it begins again in each half, name "
               "that column with --column period=HEADER");
}
