#include "timeline/query/oddities.h"

#include "timeline/model/frames.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

static const int64_t LONGEST_GAP_US = 10 * TL_SECOND_US;
static const int64_t MOST_APART_US = TL_SECOND_US;

/* Finds a last pause with marks or periods inside it, which suggests that the log lost its resume. A live or abandoned
 * match may really be paused, so there it takes more than two marks, or more than one period. */
static bool find_open_pause(const struct tl_timeline *timeline, struct tl_oddity *oddity)
{
    const struct tl_state *state = TL_LAST(timeline->states);
    while (state->phase == TL_POST)
        state--;
    if (state->phase != TL_PLAY || !state->paused)
        return false;
    while (state[-1].phase == TL_PLAY && state[-1].paused)
        state--;
    int64_t end = timeline->end != TL_UNKNOWN ? timeline->end : tl_last_place(&timeline->epoch);
    size_t marks = TL_RANK(timeline->marks, place, end) - TL_RANK(timeline->marks, place, state->place);
    size_t periods = TL_RANK(timeline->periods, place, end) - TL_RANK(timeline->periods, place, state->place);
    int64_t length_us = tl_recorded_before(tl_epoch_at(timeline, end), end) -
                        tl_recorded_before(tl_epoch_of(timeline, state), state->place);
    *oddity = (struct tl_oddity){state->place, length_us};
    return timeline->outcome == TL_ENDED ? marks + periods > 0 : marks > 2 || periods > 1;
}

/* The official play between two frame records of an epoch that the frames skipped between them do not account for. */
static int64_t unexplained_us(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch,
                              struct tl_frame from, struct tl_frame to)
{
    int64_t place = tl_place_of(epoch, from.session_us);
    int64_t played_us =
        tl_played_before(timeline, tl_place_of(epoch, to.session_us)) - tl_played_before(timeline, place);
    int64_t frames = to.frame - from.frame;
    int64_t rate_uhz = tl_state_at(timeline, place)->rate_uhz;
    if (frames <= 1)
        return played_us;
    return rate_uhz > 0 ? played_us - tl_frames_to_us(frames, rate_uhz) : played_us / frames;
}

static bool is_gap(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, struct tl_frame from,
                   struct tl_frame to, struct tl_oddity *oddity)
{
    if (to.session_us - from.session_us <= LONGEST_GAP_US)
        return false;
    *oddity = (struct tl_oddity){tl_place_of(epoch, from.session_us), unexplained_us(timeline, epoch, from, to)};
    return oddity->us > LONGEST_GAP_US;
}

/* How long a chunk's frames would have taken at the pace of another's. */
static int64_t at_pace_of(const struct tl_chunk *chunk, const struct tl_chunk *other)
{
    int64_t frames = other->last.frame - other->first.frame;
    return frames > 0 ? tl_scale_down(chunk->last.frame - chunk->first.frame,
                                      other->last.session_us - other->first.session_us, frames)
                      : TL_SATURATED;
}

/* Decoding every chunk would make a summary slow. A gap makes its chunk last longer than the tick rate says or, without
 * a rate, than the pace of a chunk beside it does. Only a gap that the server made up within the chunk is missed so. A
 * chunk of few records among many frames, as a thinned match has, is long enough to make up for anything. */
static bool may_hide_gap(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, size_t index, size_t end)
{
    const struct tl_chunk *chunk = tl_chunk_row(timeline, index);
    int64_t first = tl_place_of(epoch, chunk->first.session_us);
    int64_t last = tl_place_of(epoch, chunk->last.session_us);
    int64_t rate_uhz = tl_state_at(timeline, first)->rate_uhz;
    int64_t usual_us = rate_uhz > 0 ? tl_frames_to_us(chunk->last.frame - chunk->first.frame, rate_uhz) : TL_SATURATED;
    bool is_sparse = (chunk->last.frame - chunk->first.frame) / 16 > chunk->records;
    if (rate_uhz == 0 && index > epoch->first_chunk)
        usual_us = at_pace_of(chunk, tl_chunk_row(timeline, index - 1));
    if (rate_uhz == 0 && index + 1 < end)
        usual_us = tl_min(usual_us, at_pace_of(chunk, tl_chunk_row(timeline, index + 1)));
    return tl_played_before(timeline, last) - tl_played_before(timeline, first) > LONGEST_GAP_US &&
           (is_sparse || usual_us == TL_SATURATED || last - first - usual_us > LONGEST_GAP_US / 2);
}

static bool find_gap_in(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, struct tl_oddity *oddity)
{
    const struct tl_timeline *timeline = lookup->timeline;
    size_t end = epoch == &timeline->epoch ? timeline->chunks.count + (timeline->open_chunk.records > 0)
                                           : tl_epoch_row(timeline, epoch->index + 1)->first_chunk;
    for (size_t i = epoch->first_chunk; i < end; i++) {
        if (i > epoch->first_chunk &&
            is_gap(timeline, epoch, tl_chunk_row(timeline, i - 1)->last, tl_chunk_row(timeline, i)->first, oddity))
            return true;
        if (!may_hide_gap(timeline, epoch, i, end) || !tl_lookup_load(lookup, i))
            continue;
        for (size_t record = 1; record < lookup->records.count; record++) {
            if (is_gap(timeline, epoch, lookup->records.items[record - 1], lookup->records.items[record], oddity))
                return true;
        }
    }
    return false;
}

static bool find_gap(struct tl_lookup *lookup, struct tl_oddity *oddity)
{
    for (size_t i = 0; i < tl_epoch_count(lookup->timeline); i++) {
        if (find_gap_in(lookup, tl_epoch_row(lookup->timeline, i), oddity))
            return true;
    }
    return false;
}

static bool are_apart(int64_t lead_us)
{
    return lead_us != TL_UNKNOWN && llabs(lead_us) > MOST_APART_US;
}

static bool find_parting(struct tl_lookup *lookup, struct tl_oddity *oddity)
{
    int64_t together = lookup->timeline->start;
    int64_t apart = tl_last_place(&lookup->timeline->epoch);
    oddity->us = tl_logic_lead(lookup, apart);
    if (!are_apart(oddity->us))
        return false;
    while (apart - together > 1) {
        int64_t middle = together + (apart - together) / 2;
        *(are_apart(tl_logic_lead(lookup, middle)) ? &apart : &together) = middle;
    }
    oddity->place = apart;
    return true;
}

bool tl_find_oddity(struct tl_lookup *lookup, enum tl_oddity_kind kind, struct tl_oddity *oddity)
{
    if (lookup->timeline->start == TL_UNKNOWN)
        return false;
    bool found = kind == TL_PAUSE_NEVER_LIFTED ? find_open_pause(lookup->timeline, oddity)
                 : kind == TL_GAP_IN_FRAMES    ? find_gap(lookup, oddity)
                                               : find_parting(lookup, oddity);
    return found && !lookup->failed;
}
