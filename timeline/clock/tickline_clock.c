/* docs/clock.md gives the rules. http/page/clock.js follows them too, and a test holds the two equal. */
#include "tickline_clock.h"

enum {
    MOST_PENDING = 32,
    MOST_SAMPLES = 128,
    SPREAD_SAMPLES = 8,
    LEAST_FOR_DRIFT = 8,
    MOST_DRIFT_PPB = 200000,
    US_PER_US_OF_DRIFT = 1000000000 / MOST_DRIFT_PPB,
    LONGEST_EXCHANGE_US = 2000000,
    STEP_BEYOND_US = 1000000,
    SLEW_SHARE = 20, /* A clock that is being corrected runs at most 5% fast or slow. */
    MOST_SLEW_US = 10000,
};

static const int64_t MAX_VALUE = (INT64_C(1) << 53) - 1;
/* Where sums stop growing, if local time keeps leaping back and forth: far out of range, yet safe to add. */
static const int64_t SATURATED = INT64_C(1) << 59;

struct point {
    int64_t local_us, offset_us;
};

/* No packet arrives before it left. So the offset was at most `ceiling` as a request left, and at least `floor` as its
 * reply came.
 */
struct sample {
    struct point ceiling, floor;
};

struct timer {
    int64_t us; /* TL_UNKNOWN if it is to take its target. */
    bool waiting;
};

struct tl_client_clock {
    int64_t lead_us, lag_us;
    int64_t local_us, elapsed_us;
    int64_t epoch, rejected, steps;

    struct {
        int64_t request, sent_us;
    } pending[MOST_PENDING];
    int64_t sent;

    struct sample samples[MOST_SAMPLES];
    int64_t sample_count;
    struct sample tightest; /* Of all samples, also those that have left the ring. */
    int64_t drift_ppb;
    struct point middle; /* On the line that the offset is thought to follow. */

    int64_t applied_us;
    bool must_step;

    struct tl_match_snapshot latest;
    int64_t snapshot_age_us; /* TL_UNKNOWN before the first. */
    struct timer match, hud;
    int64_t last_match_id, last_match_left_us;
};

_Static_assert(sizeof(struct tl_client_clock) <= sizeof(struct tl_clock_memory), "a clock fits its memory");

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t within(int64_t value, int64_t limit)
{
    return greater(-limit, lesser(value, limit));
}

static bool in_range(int64_t value)
{
    return value == within(value, MAX_VALUE);
}

static int64_t rounded(double value)
{
    return (int64_t)(value < 0 ? value - 0.5 : value + 0.5);
}

/* Samples */

static int64_t loosening(struct point point, int64_t now_us)
{
    return (now_us - point.local_us + US_PER_US_OF_DRIFT - 1) / US_PER_US_OF_DRIFT;
}

static int64_t low_of(const struct sample *sample, int64_t now_us)
{
    return sample->floor.offset_us - loosening(sample->floor, now_us);
}

static int64_t high_of(const struct sample *sample, int64_t now_us)
{
    return sample->ceiling.offset_us + loosening(sample->ceiling, now_us);
}

static int64_t raw_of(const struct sample *sample)
{
    int64_t sum = sample->ceiling.offset_us + sample->floor.offset_us;
    return sum / 2 - (sum % 2 < 0);
}

static const struct sample *sample_back(const struct tl_client_clock *clock, int64_t back)
{
    return &clock->samples[(clock->sample_count - 1 - back) % MOST_SAMPLES];
}

/* The empty band of one slope between the ceilings and the floors, measured from the latest floor. */
struct corridor {
    double top, bottom;
    bool widens; /* With a greater slope. */
};

static double height_of(struct point point, struct point origin, int64_t drift_ppb)
{
    return (double)(point.offset_us - origin.offset_us) -
           (double)(point.local_us - origin.local_us) * (double)drift_ppb / 1e9;
}

static struct corridor corridor_at(const struct tl_client_clock *clock, int64_t drift_ppb)
{
    struct corridor corridor = {0, 0, false};
    struct point origin = sample_back(clock, 0)->floor;
    int64_t top_at_us = 0;
    int64_t bottom_at_us = 0;
    for (int64_t back = 0; back < lesser(clock->sample_count, MOST_SAMPLES); back++) {
        const struct sample *sample = sample_back(clock, back);
        double top = height_of(sample->ceiling, origin, drift_ppb);
        double bottom = height_of(sample->floor, origin, drift_ppb);
        if (back == 0 || top < corridor.top) {
            corridor.top = top;
            top_at_us = sample->ceiling.local_us;
        }
        if (back == 0 || bottom > corridor.bottom) {
            corridor.bottom = bottom;
            bottom_at_us = sample->floor.local_us;
        }
    }
    corridor.widens = bottom_at_us > top_at_us;
    return corridor;
}

/* The corridor's width is concave in its slope, so halving finds the widest. */
static void fit_line(struct tl_client_clock *clock)
{
    int64_t most_ppb = clock->sample_count < LEAST_FOR_DRIFT ? 0 : MOST_DRIFT_PPB;
    int64_t least_ppb = -most_ppb;
    while (least_ppb < most_ppb) {
        int64_t ppb = least_ppb + (most_ppb - least_ppb) / 2;
        if (corridor_at(clock, ppb).widens)
            least_ppb = ppb + 1;
        else
            most_ppb = ppb;
    }
    struct corridor widest = corridor_at(clock, least_ppb);
    clock->drift_ppb = least_ppb;
    clock->middle = sample_back(clock, 0)->floor;
    clock->middle.offset_us += rounded((widest.top + widest.bottom) / 2);
}

static void add_sample(struct tl_client_clock *clock, struct sample sample)
{
    int64_t now_us = clock->local_us;
    struct sample *tightest = &clock->tightest;
    /* One that contradicts the others proves that a clock has stepped. */
    if (clock->sample_count == 0 || low_of(&sample, now_us) > high_of(tightest, now_us) ||
        high_of(&sample, now_us) < low_of(tightest, now_us)) {
        clock->sample_count = 0;
        *tightest = sample;
    }
    if (low_of(&sample, now_us) > low_of(tightest, now_us))
        tightest->floor = sample.floor;
    if (high_of(&sample, now_us) < high_of(tightest, now_us))
        tightest->ceiling = sample.ceiling;
    clock->samples[clock->sample_count++ % MOST_SAMPLES] = sample;
    fit_line(clock);
}

/* Events */

static void forget(struct tl_client_clock *clock)
{
    clock->sample_count = clock->sent = 0;
    clock->must_step = true;
}

static void advance(struct tl_client_clock *clock, struct tl_local_time now)
{
    int64_t now_us = within(now.us, MAX_VALUE);
    int64_t passed_us = clock->local_us == TL_UNKNOWN ? 0 : now_us - clock->local_us;
    clock->local_us = now_us;
    if (passed_us < 0) {
        forget(clock);
        if (clock->applied_us != TL_UNKNOWN)
            clock->applied_us = lesser(clock->applied_us - passed_us, SATURATED);
        return;
    }
    clock->elapsed_us = lesser(clock->elapsed_us + passed_us, SATURATED);
    if (clock->snapshot_age_us != TL_UNKNOWN)
        clock->snapshot_age_us = lesser(clock->snapshot_age_us + passed_us, SATURATED);
}

static void enter(struct tl_client_clock *clock, int64_t epoch)
{
    if (epoch == clock->epoch)
        return;
    clock->epoch = epoch;
    clock->sample_count = 0;
    clock->applied_us = TL_UNKNOWN;
    clock->must_step = true;
}

struct tl_client_clock *tl_clock_init(struct tl_clock_memory *memory)
{
    struct tl_client_clock *clock = (struct tl_client_clock *)memory;
    *clock = (struct tl_client_clock){.must_step = true};
    clock->local_us = clock->applied_us = clock->snapshot_age_us = clock->match.us = clock->hud.us = TL_UNKNOWN;
    clock->latest.match_id = clock->latest.hud.us = clock->last_match_id = TL_UNKNOWN;
    return clock;
}

void tl_clock_set_margins(struct tl_client_clock *clock, int64_t lead_us, int64_t lag_us)
{
    clock->lead_us = within(lead_us, MAX_VALUE);
    clock->lag_us = within(lag_us, MAX_VALUE);
}

void tl_clock_reset(struct tl_client_clock *clock, struct tl_local_time now)
{
    advance(clock, now);
    forget(clock);
}

void tl_clock_sent(struct tl_client_clock *clock, struct tl_local_time now, int64_t request)
{
    advance(clock, now);
    clock->pending[clock->sent % MOST_PENDING].request = request;
    clock->pending[clock->sent++ % MOST_PENDING].sent_us = clock->local_us;
}

/* Where the time at which a pending request left is kept, or NULL. */
static int64_t *find_pending(struct tl_client_clock *clock, int64_t request)
{
    for (int64_t i = 0; i < lesser(clock->sent, MOST_PENDING); i++) {
        if (clock->pending[i].request == request && clock->pending[i].sent_us != TL_UNKNOWN)
            return &clock->pending[i].sent_us;
    }
    return NULL;
}

static bool is_possible(struct tl_time_reply reply, int64_t took_us)
{
    return in_range(reply.received.us) && in_range(reply.sent.us) && reply.received.us <= reply.sent.us &&
           reply.sent.us - reply.received.us <= took_us && took_us <= LONGEST_EXCHANGE_US;
}

bool tl_clock_reply(struct tl_client_clock *clock, struct tl_local_time now, struct tl_time_reply reply)
{
    advance(clock, now);
    int64_t *sent_us = find_pending(clock, reply.request);
    if (sent_us == NULL || reply.epoch < clock->epoch || !in_range(reply.epoch) ||
        !is_possible(reply, clock->local_us - *sent_us)) {
        clock->rejected++;
        return false;
    }
    enter(clock, reply.epoch);
    add_sample(clock, (struct sample){{*sent_us, reply.received.us - *sent_us},
                                      {clock->local_us, reply.sent.us - clock->local_us}});
    *sent_us = TL_UNKNOWN;
    return true;
}

static bool is_sound(const struct tl_match_snapshot *next)
{
    return in_range(next->snapshot.epoch) && in_range(next->snapshot.server.us) && in_range(next->snapshot.match.us) &&
           (next->hud.us == TL_UNKNOWN || in_range(next->hud.us)) && (unsigned)next->phase <= TL_POST &&
           (unsigned)next->hud_runs <= TL_HUD_STILL;
}

/* The next match counts its epochs from 0 again, and may be on another clock. */
static void follow_next_match(struct tl_client_clock *clock)
{
    clock->last_match_id = clock->latest.match_id;
    clock->last_match_left_us = clock->local_us;
    clock->epoch = 0;
    clock->applied_us = clock->snapshot_age_us = clock->match.us = clock->hud.us = TL_UNKNOWN;
    forget(clock);
}

bool tl_clock_match_snapshot(struct tl_client_clock *clock, struct tl_local_time now,
                             const struct tl_match_snapshot *snapshot)
{
    advance(clock, now);
    const struct tl_snapshot *last = &clock->latest.snapshot;
    const struct tl_snapshot *next = &snapshot->snapshot;
    bool is_other = snapshot->match_id != clock->latest.match_id && snapshot->match_id != TL_UNKNOWN &&
                    clock->latest.match_id != TL_UNKNOWN;
    bool is_straggler = is_other && snapshot->match_id == clock->last_match_id &&
                        clock->local_us - clock->last_match_left_us <= LONGEST_EXCHANGE_US;
    if (!is_sound(snapshot) || is_straggler || next->epoch < 0)
        return false;
    if (is_other)
        follow_next_match(clock);
    /* An end may be the last that the server says. So it counts even if it has the time of the snapshot before it, or a
     * reply from a later epoch has overtaken it. */
    bool ends = snapshot->phase == TL_POST && clock->latest.phase != TL_POST;
    bool is_newer = clock->snapshot_age_us == TL_UNKNOWN || next->epoch > last->epoch ||
                    (next->epoch == last->epoch && next->server.us + ends > last->server.us);
    if ((next->epoch < clock->epoch && !ends) || !is_newer)
        return false;

    enter(clock, greater(next->epoch, clock->epoch));
    if (next->restores != last->restores || next->epoch != last->epoch || snapshot->phase == TL_POST)
        clock->match.us = clock->hud.us = TL_UNKNOWN;
    if (snapshot->hud_setting != clock->latest.hud_setting || snapshot->hud.us == TL_UNKNOWN)
        clock->hud.us = TL_UNKNOWN;
    clock->latest = *snapshot;
    clock->latest.snapshot.paused |= snapshot->phase == TL_POST;
    clock->latest.hud_paused |= snapshot->phase == TL_POST;
    clock->latest.period[sizeof snapshot->period - 1] = clock->latest.hud_label[sizeof snapshot->hud_label - 1] = '\0';
    clock->snapshot_age_us = 0;
    return true;
}

/* Frames */

static int64_t slew_limit(const struct tl_client_clock *clock)
{
    return lesser(clock->elapsed_us / SLEW_SHARE, MOST_SLEW_US);
}

static int64_t spread_of(const struct tl_client_clock *clock)
{
    int64_t least_us = INT64_MAX;
    int64_t most_us = INT64_MIN;
    for (int64_t back = 0; back < lesser(clock->sample_count, SPREAD_SAMPLES); back++) {
        least_us = lesser(least_us, raw_of(sample_back(clock, back)));
        most_us = greater(most_us, raw_of(sample_back(clock, back)));
    }
    return most_us - least_us;
}

static void apply(struct tl_client_clock *clock, int64_t filtered_us)
{
    int64_t apart_us = clock->must_step ? 0 : filtered_us - clock->applied_us;
    if (!clock->must_step && apart_us == within(apart_us, STEP_BEYOND_US)) {
        clock->applied_us += within(apart_us, slew_limit(clock));
        return;
    }
    clock->applied_us = filtered_us;
    clock->must_step = false;
    clock->steps++;
}

static void estimate(struct tl_client_clock *clock, struct tl_clock_reading *reading)
{
    const struct sample *latest = sample_back(clock, 0);
    int64_t low_us = low_of(&clock->tightest, clock->local_us);
    int64_t high_us = high_of(&clock->tightest, clock->local_us);
    int64_t drifted_us = rounded((double)(clock->local_us - clock->middle.local_us) * (double)clock->drift_ppb / 1e9);
    reading->raw_us = raw_of(latest);
    reading->delay_us = latest->ceiling.offset_us - latest->floor.offset_us;
    reading->spread_us = spread_of(clock);
    reading->filtered_us = greater(low_us, lesser(clock->middle.offset_us + drifted_us, high_us));
    apply(clock, reading->filtered_us);
    reading->bound_us = greater(high_us - clock->applied_us, clock->applied_us - low_us);
}

/* How long ago the server made the latest snapshot. */
static int64_t time_since_snapshot(const struct tl_client_clock *clock)
{
    const struct tl_snapshot *snapshot = &clock->latest.snapshot;
    if (clock->sample_count == 0 || snapshot->epoch != clock->epoch)
        return clock->snapshot_age_us;
    return greater(clock->local_us + clock->applied_us - snapshot->server.us, 0);
}

/* For a timer that counts up, and read `told_us` in the latest snapshot. It never passes `most_us`. */
static void run_timer(const struct tl_client_clock *clock, struct timer *timer, int64_t told_us, bool paused,
                      int64_t most_us)
{
    int64_t target_us = lesser(told_us + (paused ? 0 : time_since_snapshot(clock)), most_us);
    int64_t next_us =
        timer->us == TL_UNKNOWN ? target_us : lesser(timer->us + (paused ? 0 : clock->elapsed_us), most_us);
    /* Waiting cannot undo an overrun while the match stands still. */
    bool jumps = timer->us == TL_UNKNOWN || (paused && next_us - target_us > STEP_BEYOND_US) ||
                 target_us - next_us > STEP_BEYOND_US;
    timer->waiting = !jumps && timer->us - target_us > (timer->waiting ? 0 : STEP_BEYOND_US);
    if (jumps)
        timer->us = target_us;
    else if (!timer->waiting && !paused)
        timer->us = lesser(next_us + within(target_us - next_us, slew_limit(clock)), most_us);
}

/* A countdown is kept as its negative, so that it is a timer that counts up to 0. One that is set below 0 stays. */
static int64_t run_hud(struct tl_client_clock *clock)
{
    const struct tl_match_snapshot *latest = &clock->latest;
    if (latest->hud.us == TL_UNKNOWN)
        return TL_UNKNOWN;
    int64_t sign = latest->hud_runs == TL_HUD_DOWN ? -1 : 1;
    run_timer(clock, &clock->hud, sign * latest->hud.us, latest->hud_paused || latest->hud_runs == TL_HUD_STILL,
              sign < 0 ? greater(-latest->hud.us, 0) : INT64_MAX);
    return sign * clock->hud.us;
}

static void add_match(struct tl_client_clock *clock, struct tl_clock_reading *reading)
{
    const struct tl_match_snapshot *latest = &clock->latest;
    run_timer(clock, &clock->match, latest->snapshot.match.us, latest->snapshot.paused, INT64_MAX);
    reading->frame = latest->snapshot.frame;
    reading->match_id = latest->match_id;
    reading->phase = latest->phase;
    reading->period = *latest->period != '\0' ? latest->period : NULL;
    reading->hud_label = *latest->hud_label != '\0' ? latest->hud_label : NULL;
    reading->hud.us = run_hud(clock);
    reading->hud_runs = latest->hud_runs;
}

static int64_t server_time_plus(const struct tl_client_clock *clock, int64_t margin_us)
{
    return clock->applied_us == TL_UNKNOWN ? TL_UNKNOWN : clock->local_us + clock->applied_us + margin_us;
}

void tl_clock_draw_sized(struct tl_client_clock *clock, struct tl_local_time now, struct tl_clock_reading *reading,
                         size_t size)
{
    advance(clock, now);
    struct tl_clock_reading all = {.local = {clock->local_us}, .synced = clock->sample_count > 0};
    all.raw_us = all.delay_us = all.spread_us = all.filtered_us = all.bound_us = all.frame = TL_UNKNOWN;
    all.match_id = all.hud.us = TL_UNKNOWN;
    if (all.synced)
        estimate(clock, &all);
    if (clock->snapshot_age_us != TL_UNKNOWN)
        add_match(clock, &all);
    clock->elapsed_us = 0;
    all.epoch = clock->epoch;
    all.rejected = clock->rejected;
    all.steps = clock->steps;
    all.applied_us = clock->applied_us;
    all.server.us = server_time_plus(clock, 0);
    all.input.us = server_time_plus(clock, clock->lead_us);
    all.display.us = server_time_plus(clock, -clock->lag_us);
    all.match.us = clock->match.us;
    all.snapshot_age_us = clock->snapshot_age_us;
    for (size_t i = 0; i < size; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it takes the bytes of a field for unset. */
        ((unsigned char *)reading)[i] = i < sizeof all ? ((unsigned char *)&all)[i] : 0;
}
