#include "formats/adapter/rewind.h"

#include "timeline/ingest/restore.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/states.h"
#include "timeline/query/periods.h"

/* An earlier rewind may have gone less far back. A lap's own timer counts only in that lap. */
static const struct tl_epoch_row *find_epoch(const struct tl_timeline *draft, const struct tl_record *record,
                                             bool by_time, const char *period)
{
    size_t lap = period != NULL ? tl_find_period(draft, period, 0) : draft->periods.count;
    size_t index = lap + 1 < draft->periods.count
                       ? tl_epoch_at(draft, tl_max(0, draft->periods.items[lap + 1].place - 1))->index
                       : draft->epoch.index;
    for (const struct tl_epoch_row *epoch = tl_epoch_row(draft, index);; epoch = tl_epoch_row(draft, --index)) {
        if (by_time ? epoch->from_us <= record->session.us : epoch->frames > 0 && epoch->first.frame <= record->frame)
            return epoch;
        if (index == 0)
            return NULL;
    }
}

/* What lies before the start, or before all that is recorded, takes back all of the play. */
static struct tl_match_time match_time_at(const struct tl_timeline *draft, const struct tl_record *record,
                                          const char *period)
{
    bool frame_goes_back = tl_has(record, TL_HAS_FRAME) && record->frame < draft->epoch.last.frame;
    bool by_time = tl_has(record, TL_HAS_SESSION) && (record->session.us < draft->epoch.to_us || !frame_goes_back);
    const struct tl_epoch_row *epoch = find_epoch(draft, record, by_time, period);
    struct tl_match_time time = {draft->start_us};
    if (epoch != NULL && !by_time)
        return tl_match_time_of_frame(draft, epoch->number, record->frame, &time, NULL)
                   ? time
                   : (struct tl_match_time){draft->start_us};
    int64_t place = epoch != NULL ? epoch->place + tl_min(record->session.us, epoch->to_us) - epoch->from_us : 0;
    const struct tl_state *state = tl_state_at(draft, place);
    return epoch != NULL && state->phase == TL_PLAY ? (struct tl_match_time){tl_clock_at(state, place)} : time;
}

bool tl_rewind_to(struct tl_batch *batch, const struct tl_record *record, const char *period, struct tl_error *error)
{
    const struct tl_timeline *draft = batch->draft;
    bool is_in_play = TL_LAST(draft->states)->phase == TL_PLAY;
    struct tl_record restore = {TL_HAS_MATCH, TL_RESTORE, .label = "rewind"};
    struct tl_record opening = {(record->has & (TL_HAS_SESSION | TL_HAS_FRAME | TL_HAS_UTC)) | TL_HAS_EPOCH,
                                .epoch = draft->epoch.number + 1, .session = record->session, .frame = record->frame,
                                .utc = record->utc};
    if (is_in_play)
        restore.match = match_time_at(draft, record, period);
    return tl_batch_add(batch, &opening, error) && (!is_in_play || tl_batch_add_here(batch, &restore, error));
}
