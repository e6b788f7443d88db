/* The client clock and the audit, against a simulated server and network. */
#include <tickline_audit.h>
#include <tickline_clock.h>

#include "tests/support.h"

#define MS(n) ((n)*INT64_C(1000))

struct window {
    int64_t from_us, length_us;
};

/* Times are true ones, from 0. What a scenario leaves out is off. */
struct scenario {
    int64_t length_us, frame_us;
    int64_t drift_ppm, up_us, down_us, jitter_us, loss_percent;
    struct window pause, dropout;
    int64_t restart_us, restore_us, local_jump_at_us, local_jump_us;
    int64_t settled_us, within_us, about_us; /* The errors of server time and the timer, from then on. */
    int64_t steps;
};

struct packet {
    int64_t due_us;
    bool is_reply;
    struct tl_time_reply reply;
    struct tl_snapshot snapshot;
};

struct world {
    struct scenario is;
    uint64_t seed;
    struct packet flying[64];
    size_t count;
    struct tl_client_clock *clock;
};

static bool take_snapshot(struct tl_client_clock *clock, struct tl_local_time now, struct tl_snapshot snapshot)
{
    return tl_clock_match_snapshot(clock, now, &(struct tl_match_snapshot){snapshot, TL_UNKNOWN, .hud = {TL_UNKNOWN}});
}

static bool after(int64_t at_us, int64_t now_us)
{
    return at_us > 0 && now_us >= at_us;
}

static bool has_just_happened(int64_t at_us, int64_t now_us)
{
    return after(at_us, now_us) && now_us < at_us + SECONDS(2);
}

static int64_t covered(struct window window, int64_t now_us)
{
    return tl_min(tl_max(now_us - window.from_us, 0), window.length_us);
}

static bool inside(struct window window, int64_t now_us)
{
    return now_us >= window.from_us && now_us < window.from_us + window.length_us;
}

static struct tl_local_time local_at(const struct scenario *is, int64_t now_us)
{
    return (struct tl_local_time){SECONDS(7000) + now_us + now_us * is->drift_ppm / 1000000 +
                                  (after(is->local_jump_at_us, now_us) ? is->local_jump_us : 0)};
}

static struct tl_snapshot truth_at(const struct scenario *is, int64_t now_us)
{
    bool restarted = after(is->restart_us, now_us);
    bool restored = after(is->restore_us, now_us);
    return (struct tl_snapshot){restarted, {now_us + (restarted ? -is->restart_us : SECONDS(86400))},
                                0,         {now_us - covered(is->pause, now_us) - restored * SECONDS(15)},
                                restored,  inside(is->pause, now_us)};
}

static int64_t jitter(struct world *world)
{
    return draw(&world->seed, 1 + draw(&world->seed, world->is.jitter_us + 1));
}

static void send_down(struct world *world, int64_t now_us, struct packet packet)
{
    packet.due_us = now_us + world->is.down_us + jitter(world);
    require(world->count < TL_COUNT(world->flying));
    if (!inside(world->is.dropout, now_us) && draw(&world->seed, 100) >= world->is.loss_percent)
        world->flying[world->count++] = packet;
}

static void deliver(struct world *world, int64_t until_us)
{
    while (world->count > 0) {
        struct packet *first = world->flying;
        for (size_t i = 1; i < world->count; i++)
            first = world->flying[i].due_us < first->due_us ? &world->flying[i] : first;
        if (first->due_us > until_us)
            return;
        if (first->is_reply)
            tl_clock_reply(world->clock, local_at(&world->is, first->due_us), first->reply);
        else
            take_snapshot(world->clock, local_at(&world->is, first->due_us), first->snapshot);
        *first = world->flying[--world->count];
    }
}

static void exchange(struct world *world, int64_t now_us)
{
    send_down(world, now_us, (struct packet){.snapshot = truth_at(&world->is, now_us)});
    if (now_us % SECONDS(1) != 0)
        return;
    int64_t arrival_us = now_us + world->is.up_us + jitter(world);
    struct tl_snapshot there = truth_at(&world->is, arrival_us);
    tl_clock_sent(world->clock, local_at(&world->is, now_us), now_us);
    send_down(world, arrival_us, (struct packet){.is_reply = true, {now_us, there.epoch, there.server, there.server}});
}

static void check_frame(const struct scenario *is, int64_t now_us, struct tl_clock_reading last,
                        struct tl_clock_reading now)
{
    struct tl_snapshot truth = truth_at(is, now_us);
    bool blind = is->local_jump_us > 0 && inside((struct window){is->local_jump_at_us, SECONDS(5)}, now_us);
    if (now.synced && now.epoch == truth.epoch && !blind)
        require(llabs(now.server.us - truth.server.us) <= now.bound_us + 2);
    require(now.steps > last.steps || now.server.us == TL_UNKNOWN || now.server.us >= last.server.us);
    bool overran_pause = truth.paused && last.match.us - truth.match.us > SECONDS(1);
    require(now.match.us >= last.match.us || overran_pause || has_just_happened(is->restore_us, now_us) ||
            has_just_happened(is->restart_us, now_us));
    if (now_us >= is->settled_us) {
        require(llabs(now.server.us - truth.server.us - is->about_us) <= is->within_us);
        require(llabs(now.match.us - truth.match.us - is->about_us) <= is->within_us);
    }
}

static void play(struct scenario is)
{
    for (uint64_t seed = 0; seed < (is.length_us > SECONDS(3600) ? 1 : 10); seed++) {
        struct tl_clock_memory memory;
        struct world world = {is, seed, .clock = tl_clock_init(&memory)};
        struct tl_clock_reading now = {.server = {TL_UNKNOWN}, .match = {TL_UNKNOWN}};
        for (int64_t now_us = 0; now_us < is.length_us; now_us += is.frame_us) {
            struct tl_clock_reading last = now;
            deliver(&world, now_us);
            if (now_us % MS(200) == 0)
                exchange(&world, now_us);
            tl_clock_draw(world.clock, local_at(&is, now_us), &now);
            check_frame(&is, now_us, last, now);
        }
        assert_number(now.steps, is.steps);
    }
}

static struct scenario wifi(void)
{
    return (struct scenario){SECONDS(150), MS(20),    50, MS(15), MS(15), MS(8), 3, .settled_us = SECONDS(120),
                             MS(3),        .steps = 1};
}

static void a_day_at_100_ppm_stays_within_a_millisecond(void **state)
{
    (void)state;
    struct scenario is = wifi();
    is.length_us = SECONDS(86400);
    is.frame_us = MS(200);
    is.drift_ppm = 100;
    is.within_us = MS(1);
    play(is);
}

static void an_asymmetric_path_errs_by_half_the_difference_inside_the_bound(void **state)
{
    (void)state;
    play((struct scenario){SECONDS(60), MS(20), 0, MS(70), MS(30), .settled_us = SECONDS(3), 100, MS(20), 1});
}

static void the_timer_survives_pauses_dropouts_and_a_restore(void **state)
{
    (void)state;
    struct scenario is = wifi();
    is.pause = (struct window){SECONDS(20), SECONDS(10)};
    is.dropout = (struct window){SECONDS(19), SECONDS(4)};
    is.restore_us = SECONDS(70);
    play(is);
}

static void a_restart_or_a_local_jump_back_is_one_step_and_a_small_jump_forward_is_slewed(void **state)
{
    (void)state;
    struct scenario is = wifi();
    is.steps = 2;
    is.restart_us = MS(30100);
    play(is);
    is.restart_us = 0;
    is.local_jump_at_us = MS(30500);
    is.local_jump_us = MS(-200);
    play(is);
    is.local_jump_us = MS(300);
    is.steps = 1;
    play(is);
}

static void a_bad_message_is_rejected_and_moves_nothing(void **state)
{
    (void)state;
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    struct tl_clock_reading now;
    struct tl_local_time at = {MS(10120)};
    tl_clock_sent(clock, (struct tl_local_time){MS(10000)}, 1);
    tl_clock_sent(clock, (struct tl_local_time){MS(10000)}, 2);
    require(tl_clock_reply(clock, at, (struct tl_time_reply){1, 3, {MS(10260)}, {MS(10280)}}));
    struct tl_time_reply bad[] = {{1, 3, {0}, {0}},        {9, 3, {0}, {0}},       {2, 2, {0}, {0}},
                                  {2, 4, {1}, {0}},        {2, 4, {0}, {MS(121)}}, {2, 4, {INT64_MIN}, {INT64_MAX}},
                                  {2, INT64_MAX, {0}, {0}}};
    for (size_t i = 0; i < TL_COUNT(bad); i++)
        require(!tl_clock_reply(clock, at, bad[i]));
    require(!take_snapshot(clock, at, (struct tl_snapshot){4, .match = {INT64_MAX}}));
    for (int64_t request = 3; request < 3 + 32; request++)
        tl_clock_sent(clock, at, request);
    require(!tl_clock_reply(clock, at, (struct tl_time_reply){2, 3, {MS(10260)}, {MS(10280)}}));
    tl_clock_draw(clock, at, &now);
    assert_number(now.rejected, TL_COUNT(bad) + 1);
    assert_number(now.epoch, 3);
    assert_number(now.applied_us, MS(210));
    assert_number(now.delay_us, MS(100));
    assert_number(now.match.us, TL_UNKNOWN);
}

static int64_t timer_at(struct tl_client_clock *clock, int64_t now_ms)
{
    struct tl_clock_reading reading;
    tl_clock_draw(clock, (struct tl_local_time){MS(now_ms)}, &reading);
    return reading.match.us;
}

static void the_timer_gives_back_what_it_counted_while_the_match_stood_still(void **state)
{
    (void)state;
    static const struct {
        struct tl_snapshot next;
        int64_t timer_ms;
    } CASES[] = {
        {{0, {MS(10000)}, .match = {MS(10000)}, .paused = true}, 10000}, /* A pause or an end that comes late. */
        {{0, {MS(15000)}, .match = {MS(15000)}, .paused = true}, 16000}, /* A second's overrun is not worth a jump. */
        {{1, {0}, .match = {MS(10000)}}, 10000},                         /* A crash, with no restore. */
    };
    for (size_t i = 0; i < TL_COUNT(CASES); i++) {
        struct tl_clock_memory memory;
        struct tl_client_clock *clock = tl_clock_init(&memory);
        require(take_snapshot(clock, (struct tl_local_time){0}, (struct tl_snapshot){0}));
        assert_number(timer_at(clock, 16000), MS(16000));
        require(take_snapshot(clock, (struct tl_local_time){MS(16000)}, CASES[i].next));
        assert_number(timer_at(clock, 16000), MS(CASES[i].timer_ms));
    }
}

static struct tl_clock_reading told(struct tl_client_clock *clock, int64_t now_us, struct tl_match_snapshot snapshot)
{
    struct tl_clock_reading reading;
    snapshot.snapshot.server.us = now_us;
    tl_clock_match_snapshot(clock, (struct tl_local_time){now_us}, &snapshot);
    tl_clock_draw(clock, (struct tl_local_time){now_us}, &reading);
    return reading;
}

static int64_t hud_at(struct tl_client_clock *clock, int64_t now_us)
{
    struct tl_clock_reading reading;
    tl_clock_draw(clock, (struct tl_local_time){now_us}, &reading);
    return reading.hud.us;
}

static void a_countdown_never_goes_up_but_when_it_is_set_and_ends_exactly(void **state)
{
    (void)state;
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    struct tl_match_snapshot round = {{0}, 7, TL_PLAY, {SECONDS(10)}, TL_HUD_DOWN, false, 1, "round", "round 1"};
    struct tl_clock_reading now = told(clock, 0, round);
    require(now.match_id == 7 && strcmp(now.period, "round 1") == 0 && strcmp(now.hud_label, "round") == 0);
    assert_number(hud_at(clock, SECONDS(4)), SECONDS(6));

    /* The server hitched for 2 s, so the timer waits for it. */
    round.hud.us = SECONDS(8);
    assert_number(told(clock, SECONDS(4), round).hud.us, SECONDS(6));
    assert_number(hud_at(clock, MS(5500)), SECONDS(6));
    assert_number(hud_at(clock, SECONDS(30)), 0);

    round.hud_setting++;
    assert_number(told(clock, SECONDS(31), round).hud.us, SECONDS(8));
    assert_number(hud_at(clock, SECONDS(32)), SECONDS(7));
    round = (struct tl_match_snapshot){
        {.match = {MS(31700)}, .paused = true}, 7, TL_POST, {MS(7300)}, TL_HUD_DOWN, true, 2};
    now = told(clock, MS(32100), round);
    require(now.hud.us == MS(7300) && now.match.us == MS(31700) && now.phase == TL_POST && now.period == NULL);
}

static void a_client_follows_the_next_match_and_ignores_stragglers(void **state)
{
    (void)state;
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    struct tl_match_snapshot last = {{3, .match = {SECONDS(900)}, .paused = true}, 7, TL_POST, {TL_UNKNOWN}};
    struct tl_match_snapshot next = {{0, .match = {SECONDS(1)}}, 8, TL_PLAY, {TL_UNKNOWN}};
    assert_number(told(clock, 0, last).epoch, 3);
    assert_number(told(clock, MS(100), next).match.us, SECONDS(1));
    struct tl_clock_reading now = told(clock, MS(200), last);
    require(now.match_id == 8 && now.epoch == 0 && now.match.us == MS(1100) && now.hud.us == TL_UNKNOWN);
    tl_clock_sent(clock, now.local, 1);
    require(tl_clock_reply(clock, now.local, (struct tl_time_reply){1, 0, {MS(200)}, {MS(200)}}));
}

static void hear_anything_but_news(struct tl_client_clock *clock, uint64_t *seed, int64_t now_us,
                                   struct tl_match_snapshot before)
{
    struct tl_local_time now = {now_us};
    struct tl_server_time server = {now_us + draw(seed, SECONDS(5))};
    int64_t kind = draw(seed, 5);
    before.snapshot.server.us -= draw(seed, 2) * draw(seed, SECONDS(3));
    if (kind == 0)
        tl_clock_match_snapshot(clock, now, &before);
    if (kind == 1)
        tl_clock_reset(clock, now);
    tl_clock_sent(clock, now, now_us);
    if (kind == 2)
        tl_clock_reply(clock, now, (struct tl_time_reply){now_us, draw(seed, 3), server, server});
}

static void a_timer_never_goes_on_once_it_has_heard_of_the_end(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 0; round < 3000; round++) {
        struct tl_clock_memory memory;
        struct tl_client_clock *clock = tl_clock_init(&memory);
        struct tl_match_snapshot play = {
            {.server = {SECONDS(9)}, .match = {SECONDS(60)}}, 7, TL_PLAY, {SECONDS(30)}, TL_HUD_DOWN};
        int64_t now_us = SECONDS(9);
        told(clock, now_us, play);
        for (int64_t left = draw(&seed, 4); left > 0; left--) {
            hear_anything_but_news(clock, &seed, now_us += draw(&seed, SECONDS(2)), play);
            hud_at(clock, now_us);
        }
        int64_t later_us = draw(&seed, 2) * draw(&seed, SECONDS(2));
        struct tl_match_snapshot end = {{0, {SECONDS(9) + later_us}, 0, {SECONDS(60) + later_us}, 0, draw(&seed, 2)},
                                        7,
                                        TL_POST,
                                        {SECONDS(30) - later_us},
                                        TL_HUD_DOWN,
                                        draw(&seed, 2)};
        tl_clock_match_snapshot(clock, (struct tl_local_time){now_us}, &end);
        for (int frame = 0; frame < 20; frame++) {
            struct tl_clock_reading now;
            hear_anything_but_news(clock, &seed, now_us += draw(&seed, SECONDS(3)) - SECONDS(1), play);
            tl_clock_draw(clock, (struct tl_local_time){now_us}, &now);
            require(now.phase == TL_POST && now.match.us == end.snapshot.match.us && now.hud.us == end.hud.us);
        }
    }
}

/* A sample of no round trip, which says that the server is `ahead_us` ahead. */
static struct tl_clock_reading after_sample(struct tl_client_clock *clock, int64_t now_us, int64_t ahead_us)
{
    struct tl_clock_reading reading;
    struct tl_local_time now = {now_us};
    tl_clock_sent(clock, now, now_us);
    require(tl_clock_reply(clock, now, (struct tl_time_reply){now_us, 0, {now_us + ahead_us}, {now_us + ahead_us}}));
    tl_clock_draw(clock, now, &reading);
    return reading;
}

static void a_correction_is_slewed_within_its_limits_and_stepped_beyond_a_second(void **state)
{
    (void)state;
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    tl_clock_set_margins(clock, 7, 9);
    struct tl_clock_reading now = after_sample(clock, 0, 0);
    require(now.steps == 1 && now.bound_us == 0 && now.input.us == 7 && now.display.us == -9);
    assert_number(after_sample(clock, MS(20), MS(900)).applied_us, MS(1));
    now = after_sample(clock, MS(1020), MS(900));
    require(now.applied_us == MS(11) && now.filtered_us == MS(900) && now.bound_us == MS(889) && now.steps == 1);
    assert_number(after_sample(clock, MS(1020) + 1, MS(1011)).steps, 1);
    now = after_sample(clock, MS(1020) + 2, MS(1011) + 10);
    require(now.steps == 2 && now.applied_us == MS(1011) + 10);

    tl_clock_draw(clock, (struct tl_local_time){now.local.us + SECONDS(10)}, &now);
    assert_number(now.bound_us, MS(2));
    tl_clock_reset(clock, now.local);
    tl_clock_draw(clock, now.local, &now);
    require(!now.synced && now.bound_us == TL_UNKNOWN && after_sample(clock, now.local.us, MS(1000)).steps == 3);
}

static void the_spread_is_of_the_last_eight_samples_and_a_slow_exchange_is_none(void **state)
{
    (void)state;
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    for (int64_t i = 0; i < 12; i++)
        assert_number(after_sample(clock, SECONDS(i), 100 * i).spread_us, 100 * tl_min(i, 7));
    for (int64_t late_us = 0; late_us < 2; late_us++) {
        struct tl_local_time sent = {SECONDS(20 + 10 * late_us)};
        tl_clock_sent(clock, sent, late_us + 1);
        struct tl_time_reply reply = {late_us + 1, 0, {sent.us + MS(5)}, {sent.us + MS(5)}};
        assert_number(tl_clock_reply(clock, (struct tl_local_time){sent.us + SECONDS(2) + late_us}, reply), !late_us);
    }
}

static void a_snapshot_that_is_old_or_repeated_moves_nothing(void **state)
{
    (void)state;
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    struct tl_local_time now = {0};
    require(take_snapshot(clock, now, (struct tl_snapshot){1, {50}, .match = {MS(5)}, .paused = true}));
    const struct tl_snapshot stale[] = {{1, {50}}, {1, {49}}, {0, {99}}, {-1, {99}}};
    for (size_t i = 0; i < TL_COUNT(stale); i++)
        require(!take_snapshot(clock, now, stale[i]) && timer_at(clock, 0) == MS(5));
    require(take_snapshot(clock, now, (struct tl_snapshot){1, {51}, .match = {MS(2)}, .restores = 1}));
    assert_number(timer_at(clock, 0), MS(2));
    require(take_snapshot(clock, now, (struct tl_snapshot){1, {52}, .match = {MS(1003)}, .restores = 1}));
    assert_number(timer_at(clock, 0), MS(1003));
}

static void any_values_are_safe(void **state)
{
    (void)state;
    static const int64_t EDGES[] = {INT64_MIN, -TL_MAX_VALUE, -1, 0, 1, 2000000, TL_MAX_VALUE, INT64_MAX};
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    uint64_t seed = 1;
    for (int64_t i = 0; i < 50000; i++) {
        struct tl_clock_reading now;
        struct tl_local_time at = {EDGES[draw(&seed, 8)]};
        struct tl_server_time server = {EDGES[draw(&seed, 8)]};
        tl_clock_sent(clock, at, i);
        tl_clock_reply(clock, at, (struct tl_time_reply){i - draw(&seed, 2), i / 9000, server, server});
        take_snapshot(clock, at, (struct tl_snapshot){i / 9000, server, 0, {EDGES[draw(&seed, 8)]}, 0, i % 2});
        tl_clock_draw(clock, (struct tl_local_time){EDGES[draw(&seed, 8)]}, &now);
        require(!now.synced || now.bound_us >= 0);
    }
}

struct client {
    int64_t length_us, since_us, rate_ppm;
    struct window lag, stall;
    int64_t restart_us;
    bool forges_offset;
};

static struct tl_finding audit_of(struct client is, uint64_t seed)
{
    struct tl_audit_memory memory;
    struct tl_audit *audit = tl_audit_init(&memory);
    struct tl_finding finding;
    int64_t received_us = 0;
    for (int64_t now_us = 0; now_us < is.length_us; now_us += MS(200)) {
        int64_t gained_us = tl_max(now_us - is.since_us, 0) * is.rate_ppm / 1000000;
        int64_t epoch = is.restart_us > 0 ? now_us / is.restart_us : 0;
        int64_t origin_us = -epoch * SECONDS(1); /* Compared across epochs, this would be a steady gain. */
        int64_t delay_us = MS(20) + draw(&seed, 1 + draw(&seed, MS(150))) + inside(is.lag, now_us) * MS(480);
        received_us =
            tl_max(received_us, (inside(is.stall, now_us) ? is.stall.from_us + is.stall.length_us : now_us) + delay_us);
        require(tl_audit_add(audit, (struct tl_client_claim){epoch, origin_us + received_us,
                                                             origin_us + now_us + is.forges_offset * gained_us,
                                                             origin_us - !is.forges_offset * gained_us}));
    }
    require(!tl_audit_add(audit, (struct tl_client_claim){0, -1, SECONDS(99), 0}));
    tl_audit_finding(audit, &finding);
    return finding;
}

static void honest_clients_are_never_flagged(void **state)
{
    (void)state;
    struct client honest[] = {{SECONDS(86400), .rate_ppm = 200},
                              {SECONDS(3600), .rate_ppm = -200},
                              {SECONDS(200), .lag = {0, SECONDS(60)}},
                              {SECONDS(200), .stall = {SECONDS(50), SECONDS(25)}},
                              {SECONDS(600), .restart_us = SECONDS(15)}};
    for (size_t i = 0; i < TL_COUNT(honest); i++)
        assert_number(audit_of(honest[i], i).verdict, TL_AUDIT_CLEAN);
    assert_number(audit_of((struct client){SECONDS(9)}, 0).verdict, TL_AUDIT_UNKNOWN);
}

static void wrong_rates_are_caught_in_time_with_their_evidence(void **state)
{
    (void)state;
    static const int64_t CASES[][3] = {{100000, 15}, {50000, 30}, {10000, 150}, {-100000, 60}, {100000, 30, true}};
    for (uint64_t seed = 0; seed < 100; seed++) {
        const int64_t *row = CASES[seed % TL_COUNT(CASES)];
        int64_t since_us = SECONDS((int64_t)seed * 7);
        struct tl_finding finding =
            audit_of((struct client){since_us + SECONDS(row[1]), since_us, row[0], .forges_offset = row[2]}, seed);
        assert_number(finding.verdict, row[0] > 0 ? TL_AUDIT_FAST : TL_AUDIT_SLOW);
        require(llabs(finding.rate_ppm - row[0]) <= llabs(row[0]) / 3);
        require(llabs(finding.since_us - since_us) <= SECONDS(row[1]) / 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_at_100_ppm_stays_within_a_millisecond),
        cmocka_unit_test(an_asymmetric_path_errs_by_half_the_difference_inside_the_bound),
        cmocka_unit_test(the_timer_survives_pauses_dropouts_and_a_restore),
        cmocka_unit_test(a_restart_or_a_local_jump_back_is_one_step_and_a_small_jump_forward_is_slewed),
        cmocka_unit_test(a_bad_message_is_rejected_and_moves_nothing),
        cmocka_unit_test(the_timer_gives_back_what_it_counted_while_the_match_stood_still),
        cmocka_unit_test(a_countdown_never_goes_up_but_when_it_is_set_and_ends_exactly),
        cmocka_unit_test(a_client_follows_the_next_match_and_ignores_stragglers),
        cmocka_unit_test(a_timer_never_goes_on_once_it_has_heard_of_the_end),
        cmocka_unit_test(a_correction_is_slewed_within_its_limits_and_stepped_beyond_a_second),
        cmocka_unit_test(the_spread_is_of_the_last_eight_samples_and_a_slow_exchange_is_none),
        cmocka_unit_test(a_snapshot_that_is_old_or_repeated_moves_nothing),
        cmocka_unit_test(any_values_are_safe),
        cmocka_unit_test(honest_clients_are_never_flagged),
        cmocka_unit_test(wrong_rates_are_caught_in_time_with_their_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
