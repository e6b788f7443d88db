/* The quick ways of seeking give what the plain one does: a copy of a timeline keeps no decoded chunks. */
#include <pthread.h>

#include "tests/support.h"

enum { MATCHES = 60, VALUES = 400 };

struct answers {
    uint8_t code[VALUES], phase[VALUES];
    int64_t numbers[9][VALUES];
    bool paused[VALUES], superseded[VALUES];
    const char *period[VALUES], *hud_label[VALUES];
};

static struct tl_columns columns_of(struct answers *into, bool all)
{
    int64_t(*n)[VALUES] = into->numbers;
    struct tl_columns columns = {into->code,
                                 n[0],
                                 n[1],
                                 n[2],
                                 n[3],
                                 n[6],
                                 n[4],
                                 n[5],
                                 n[7],
                                 n[8],
                                 into->phase,
                                 into->paused,
                                 into->superseded,
                                 into->period,
                                 into->hud_label};
    if (!all) {
        columns.logic_us = columns.elapsed_us = columns.hud_us = NULL;
        columns.period = columns.hud_label = NULL;
    }
    return columns;
}

static void assert_row(const struct answers *got, size_t row, const struct tl_position *want, bool all)
{
    const int64_t numbers[] = {want->instant.epoch, want->instant.session.us, want->frame,    want->match.us,
                               want->utc.us,        want->recorded_us,        want->logic.us, want->elapsed_us,
                               want->hud.us};
    for (size_t i = 0; i < (all ? 9 : 6); i++)
        assert_number(got->numbers[i][row], numbers[i]);
    require(got->phase[row] == want->phase && got->paused[row] == want->paused &&
            got->superseded[row] == want->superseded);
    require(!all || (got->period[row] == want->period && got->hud_label[row] == want->hud_label));
}

static void draw_values(const struct tl_timeline *plain, enum tl_clock clock, uint64_t *seed, int64_t *values,
                        int64_t *epochs)
{
    struct tl_durations durations;
    int64_t recorded_us = 0;
    tl_durations_of(plain, &durations);
    for (size_t i = 0; i < VALUES; i++) {
        struct tl_position at;
        /* Most values lie near the one before, as events do. */
        recorded_us = draw(seed, 4) == 0
                          ? draw(seed, durations.recorded_us + 1)
                          : tl_min(recorded_us + draw(seed, 2) * draw(seed, 3000000), durations.recorded_us);
        require(tl_seek(plain, tl_by_recorded(recorded_us), &at, NULL));
        int64_t value =
            (int64_t[]){at.frame, at.instant.session.us, at.utc.us, at.match.us, at.logic.us, at.recorded_us}[clock];
        values[i] = value == TL_UNKNOWN ? value : value + draw(seed, 3) - 1;
        epochs[i] = draw(seed, 2) ? at.instant.epoch : TL_ANY_EPOCH;
    }
}

static void *compare_ways(void *timeline)
{
    static atomic_uint seeds;
    uint64_t seed = seeds++;
    struct tl_timeline plain = tl_timeline_copy(timeline);
    for (unsigned round = 0; round < 24; round++) {
        enum tl_clock clock = (enum tl_clock)(round / 4);
        bool all = round & 2;
        int64_t values[VALUES];
        int64_t epochs[VALUES];
        struct answers got;
        struct tl_columns columns = columns_of(&got, all);
        draw_values(&plain, clock, &seed, values, epochs);
        require(tl_map(timeline, clock, values, clock <= TL_BY_SESSION ? epochs : NULL, VALUES, round & TL_SNAP,
                       &columns, NULL));
        for (size_t i = 0; i < VALUES; i++) {
            struct tl_error error = {TL_OK};
            struct tl_position want;
            if (tl_seek_by(&plain, clock, values[i], clock <= TL_BY_SESSION ? epochs[i] : TL_ANY_EPOCH, round & TL_SNAP,
                           &want, sizeof want, &error))
                assert_row(&got, i, &want, all);
            else
                assert_number(got.numbers[3][i], TL_UNKNOWN);
            assert_number(got.code[i], error.code);
        }
    }
    tl_timeline_release(&plain);
    return NULL;
}

static void a_map_gives_what_each_seek_does_as_the_timeline_grows(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < MATCHES; seed++) {
        record_list records = random_match(seed);
        size_t half = (records.count + 1) / 2;
        struct tl_timeline *timeline = timeline_from(records, half);
        compare_ways(timeline);
        require(tl_timeline_append(timeline, records.items + half, records.count - half, TL_BACKWARDS_REFUSE, NULL));
        compare_ways(timeline);
        tl_timeline_free(timeline);
        TL_RELEASE(records);
    }
}

static void threads_share_a_file_and_its_bytes_give_the_same(void **state)
{
    (void)state;
    pthread_t threads[4];
    record_list records = long_match();
    struct tl_timeline *whole = timeline_from(records, records.count);
    require(tl_timeline_save(whole, scratch("m.tkl"), NULL));
    struct tl_timeline *file = tl_timeline_open(scratch("m.tkl"), NULL);
    for (size_t i = 0; i < TL_COUNT(threads); i++)
        require(pthread_create(&threads[i], NULL, compare_ways, file) == 0);
    for (size_t i = 0; i < TL_COUNT(threads); i++)
        pthread_join(threads[i], NULL);

    tl_bytes bytes = read_file(scratch("m.tkl"));
    struct tl_timeline *copy = tl_timeline_from_bytes(bytes.items, bytes.count, NULL);
    require(tl_timeline_from_bytes(bytes.items + 1, bytes.count - 1, NULL) == NULL);
    TL_RELEASE(bytes);
    assert_same_answers(copy, whole);
    tl_timeline_free(copy);
    tl_timeline_free(file);
    tl_timeline_free(whole);
    TL_RELEASE(records);
}

static void a_period_is_sought_by_its_label(void **state)
{
    (void)state;
    struct tl_error error;
    struct tl_position at;
    struct tl_timeline *match =
        timeline_of("{'session_s':0,'event':'start'} {'session_s':5,'event':'period','label':'two'} {'session_s':9}");
    require(tl_seek_period(match, "two", SECONDS(3), 0, &at, &error) && at.match.us == SECONDS(8));
    require(!tl_seek_period(match, "two", SECONDS(30), 0, &at, &error) && error.code == TL_NOT_RECORDED);
    require(tl_seek_period(match, "two", SECONDS(30), TL_SNAP, &at, &error) && at.snapped && at.match.us == SECONDS(9));
    tl_timeline_free(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_gives_what_each_seek_does_as_the_timeline_grows),
        cmocka_unit_test(threads_share_a_file_and_its_bytes_give_the_same),
        cmocka_unit_test(a_period_is_sought_by_its_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
