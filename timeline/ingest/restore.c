#include "timeline/ingest/restore.h"

#include "base/error.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/lookup.h"
#include "timeline/model/states.h"
#include "timeline/query/periods.h"

/* A crash loses the last frames, and the backup may have been taken among them. */
static const int64_t MOST_EXTRAPOLATED_US = TL_SECOND_US;

/* At the epoch's last tick rate or, without one, at its average pace. */
static int64_t extrapolate(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, int64_t frames)
{
    int64_t rate_uhz = tl_state_at(timeline, tl_last_place(epoch))->rate_uhz;
    if (rate_uhz > 0)
        return tl_frames_to_us(frames, rate_uhz);
    int64_t seen = epoch->last.frame - epoch->first.frame;
    int64_t took_us = epoch->last.session_us - epoch->first.session_us;
    return seen > 0 && took_us > 0 ? tl_scale_up(frames, took_us, seen) : TL_SATURATED;
}

/* The frame's session time, which may lie past the epoch's end, or TL_UNKNOWN. */
static int64_t time_in(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame)
{
    if (epoch->frames == 0 || frame < epoch->first.frame || !tl_in_range(frame))
        return TL_UNKNOWN;
    if (frame <= epoch->last.frame)
        return tl_time_of_frame(lookup, epoch, frame);
    int64_t beyond_us = extrapolate(lookup->timeline, epoch, frame - epoch->last.frame);
    return beyond_us <= MOST_EXTRAPOLATED_US ? epoch->last.session_us + beyond_us : TL_UNKNOWN;
}

static bool read_clock(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, int64_t session_us,
                       struct tl_match_time *time, struct tl_error *error)
{
    int64_t place = tl_place_of(epoch, tl_min(session_us, epoch->to_us));
    const struct tl_state *state = tl_state_at(timeline, place);
    if (state->phase == TL_LOBBY)
        return tl_fail(error, TL_BAD_RECORD,
                       "to_frame lies in the lobby; name a frame of play, or start the match again");
    /* A frame past the epoch's end is taken to be official if the epoch's last instant is. */
    if (tl_is_superseded(timeline, state, place))
        return tl_fail(
            error, TL_BAD_RECORD,
            "to_frame lies in play that an earlier restore took back; name an official frame, or give match");
    time->us = tl_clock_at(state, tl_place_of(epoch, session_us));
    return true;
}

bool tl_match_time_of_frame(const struct tl_timeline *timeline, int64_t epoch, int64_t frame,
                            struct tl_match_time *time, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    const struct tl_epoch_row *holder = NULL;
    const struct tl_epoch_row *other = NULL;
    int64_t session_us = 0;
    if (timeline->outcome != TL_NO_OUTCOME)
        return tl_refuse_after_end(error);
    for (size_t i = 0; i < tl_epoch_count(timeline) && other == NULL; i++) {
        const struct tl_epoch_row *row = tl_epoch_row(timeline, i);
        int64_t found_us = epoch == TL_ANY_EPOCH || epoch == row->number ? time_in(&lookup, row, frame) : TL_UNKNOWN;
        if (found_us != TL_UNKNOWN) {
            *(holder == NULL ? &holder : &other) = row;
            session_us = found_us;
        }
    }
    if (!tl_lookup_end(&lookup))
        return false;
    if (holder == NULL)
        return tl_fail(error, TL_NOT_RECORDED,
                       "to_frame %" PRId64 " is not recorded, nor within 1 s of an epoch's last frame; check it and "
                       "to_epoch, or give match",
                       frame);
    if (other != NULL)
        return tl_fail(error, TL_AMBIGUOUS,
                       "to_frame %" PRId64 " is in epochs %" PRId64 " and %" PRId64 "; add to_epoch", frame,
                       holder->number, other->number);
    return read_clock(timeline, holder, session_us, time, error);
}

bool tl_match_time_of_period(const struct tl_timeline *timeline, const char *label, struct tl_match_time *time,
                             struct tl_error *error)
{
    size_t count = timeline->periods.count;
    size_t index = tl_find_period(timeline, label, 0);
    if (timeline->outcome != TL_NO_OUTCOME)
        return tl_refuse_after_end(error);
    if (index == count)
        return tl_fail(error, TL_NOT_RECORDED,
                       "to_period \"%s\" is no official period; check it against the match's periods, or give match",
                       label);
    if (tl_find_period(timeline, label, index + 1) < count)
        return tl_fail(error, TL_AMBIGUOUS,
                       "several periods are called \"%s\"; give match, with the match time of the one that you mean",
                       label);

    /* A first round may be announced before the start, and its play then begins there. */
    const struct tl_moment *period = &timeline->periods.items[index];
    bool lasts_into_play = timeline->start != TL_UNKNOWN && (index + 1 == count || period[1].clock_us != TL_UNKNOWN);
    time->us = period->clock_us != TL_UNKNOWN ? period->clock_us : timeline->start_us;
    return lasts_into_play || tl_fail(error, TL_BAD_RECORD,
                                      "to_period lies in the lobby; name a period of play, or start the match again");
}
