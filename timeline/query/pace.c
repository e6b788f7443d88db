#include "timeline/query/pace.h"

#include "timeline/model/lookup.h"
#include "timeline/model/states.h"

struct run {
    int64_t rate_uhz, us, pieces;
    double frames;
};

static void measure(struct tl_lookup *lookup, const struct tl_state *state, struct run *run)
{
    const struct tl_epoch_row *epoch = tl_epoch_of(lookup->timeline, state);
    int64_t from_us = tl_max(tl_session_at(epoch, state->place), epoch->first.session_us);
    int64_t to_us = tl_min(tl_session_at(epoch, tl_state_end(lookup->timeline, state)), epoch->last.session_us);
    if (epoch->frames == 0 || from_us >= to_us)
        return;
    run->frames += (double)(tl_frame_at(lookup, epoch, to_us) - tl_frame_at(lookup, epoch, from_us));
    run->us += to_us - from_us;
    run->pieces++;
}

static void judge(struct run run, struct tl_pace *worst)
{
    double expected = (double)run.us * (double)run.rate_uhz / 1e12;
    double missed = run.frames > expected ? run.frames - expected : expected - run.frames;
    /* Each piece may be a frame off just by where it was cut. */
    if (expected > 0 && missed > (double)run.pieces && missed / expected > worst->off)
        *worst = (struct tl_pace){(double)run.rate_uhz / 1e6, run.frames * 1e6 / (double)run.us, missed / expected};
}

bool tl_worst_pace(const struct tl_timeline *timeline, struct tl_pace *worst, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct run run = {0};
    *worst = (struct tl_pace){0};
    for (size_t i = 0; i < timeline->states.count; i++) {
        const struct tl_state *state = &timeline->states.items[i];
        if (state->rate_uhz != run.rate_uhz) {
            judge(run, worst);
            run = (struct run){.rate_uhz = state->rate_uhz};
        }
        if (run.rate_uhz > 0 && (timeline->start == TL_UNKNOWN ? tl_is_ticking(state) : tl_is_running(state)))
            measure(&lookup, state, &run);
    }
    judge(run, worst);
    return tl_lookup_end(&lookup);
}
