#include "formats/adapter/coarse.h"

#include <stdlib.h>

#include "timeline/ingest/rules.h"
#include "timeline/model/anchors.h"

struct tl_record tl_refine(struct tl_coarse_dates *dates, const struct tl_timeline *draft, struct tl_record record)
{
    const struct tl_epoch_row *epoch = &draft->epoch;
    dates->has_fine_date |= record.utc.us % TL_SECOND_US != 0;
    if (dates->has_fine_date || epoch->frames == 0 || draft->timing.by != TL_TIMED_BY_UTC ||
        TL_LAST(draft->states)->rate_uhz == 0 || (tl_has(&record, TL_HAS_EPOCH) && record.epoch != epoch->number))
        return record;

    int64_t behind_us = tl_utc_at(draft, epoch, tl_last_place(epoch)) - record.utc.us;
    if (tl_has(&record, TL_HAS_FRAME) && tl_in_range(record.frame) && record.frame > epoch->last.frame) {
        struct tl_frame base = draft->timing.base;
        int64_t by_frames_us =
            base.session_us + tl_frames_to_us(record.frame - base.frame, TL_LAST(draft->states)->rate_uhz);
        int64_t apart_us = llabs(by_frames_us - (epoch->to_us - behind_us));
        if (apart_us < TL_SECOND_US && by_frames_us >= epoch->to_us) {
            dates->differ |= apart_us > 0;
            record.has &= ~(unsigned)TL_HAS_UTC;
            return record;
        }
    }
    /* The frames have gone on into the second that this date names. */
    if (behind_us > 0 && behind_us < TL_SECOND_US)
        record.utc.us += behind_us;
    return record;
}
