#include "formats/servers/scribe.h"

void tl_scribe_come_to(struct tl_scribe *scribe, int64_t us)
{
    if (us <= scribe->now_us)
        return;
    scribe->clock_us += scribe->has_started && !scribe->is_paused ? us - scribe->now_us : 0;
    scribe->now_us = us;
}

bool tl_scribe_record(struct tl_scribe *scribe, struct tl_record record)
{
    record.has |= TL_HAS_SESSION;
    record.session.us = scribe->now_us - scribe->origin_us;
    return tl_batch_add(&scribe->reading->batch, &record, scribe->error);
}

/* Labels are constants, so they are compared as such. A pause without one does not replace a pause that has one. */
bool tl_scribe_pause(struct tl_scribe *scribe, bool pauses, const char *label)
{
    bool was_paused = scribe->is_paused;
    if (pauses == was_paused && (!pauses || label == scribe->pause_label))
        return true;
    scribe->is_paused = pauses;
    scribe->pause_label = label;
    return (!was_paused || (pauses && label != NULL) || TL_SCRIBE(scribe, .event = TL_RESUME)) &&
           (!pauses || TL_SCRIBE(scribe, .event = TL_PAUSE, .label = label));
}
