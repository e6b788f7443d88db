/* Holds the index, and the seeks that go by it, equal to looking at everything. */
#include <inttypes.h>

#include "tests/support.h"
#include "timeline/query/seek.h"

static void check_value(const struct tl_index *index, const struct tl_range *ranges, int64_t value)
{
    struct tl_range gap = {INT64_MIN, INT64_MAX};
    size_t found = tl_index_find(index, value, 0);
    bool is_held = found < tl_index_count(index);
    for (size_t i = 0; i < tl_index_count(index); i++) {
        if (ranges[i].from <= value && value <= ranges[i].to) {
            assert_number((int64_t)found, (int64_t)i);
            found = tl_index_find(index, value, i + 1);
        } else if (ranges[i].from <= ranges[i].to) {
            gap.from = ranges[i].to < value ? tl_max(gap.from, ranges[i].to) : gap.from;
            gap.to = ranges[i].from > value ? tl_min(gap.to, ranges[i].from) : gap.to;
        }
    }
    assert_number((int64_t)found, (int64_t)tl_index_count(index));
    require(is_held ||
            (tl_index_gap_around(index, value).from == gap.from && tl_index_gap_around(index, value).to == gap.to));
}

static void the_index_finds_what_a_scan_does(void **state)
{
    (void)state;
    static struct tl_range ranges[20000];
    struct tl_index index = {0};
    uint64_t seed = 0;
    for (int round = 0; round < 40; round++) {
        tl_index_shorten(&index, (size_t)draw(&seed, (int64_t)tl_index_count(&index) + 1));
        for (size_t i = tl_index_count(&index), end = i + (size_t)draw(&seed, 9000); i < end && i < TL_COUNT(ranges);
             i++) {
            ranges[i].from = draw(&seed, 200000);
            ranges[i].to = ranges[i].from - 2 + draw(&seed, draw(&seed, 3000) == 0 ? 50000 : 20);
            require(tl_index_add(&index, ranges[i]));
        }
        for (int i = 0; i < 50; i++)
            check_value(&index, ranges, draw(&seed, 202000) - 1000);
    }
    for (size_t level = 0; level < TL_INDEX_LEVELS; level++)
        TL_RELEASE(index.levels[level]);
}

/* Each anchor lasts a second, and the calendar leaps back and forth among 3,000 slots of two. */
static void a_utc_is_found_among_thousands_of_steps(void **state)
{
    (void)state;
    enum { ANCHORS = 9000, SLOTS = 3001 };
    const int64_t first_us = SECONDS(1772395200);
    struct tl_timeline *match = tl_timeline_new(NULL);
    for (int64_t i = 0; i <= ANCHORS; i++)
        append_one(match, &(struct tl_record){.has = TL_HAS_SESSION | (i < ANCHORS ? TL_HAS_UTC : 0),
                                              .session = {SECONDS(i)},
                                              .utc = {first_us + SECONDS(2) * (i * 7 % SLOTS)}});
    struct tl_lookup lookup = tl_lookup_in(match, NULL);
    for (int64_t i = 0; i < SLOTS; i += 37) {
        struct tl_places found;
        int64_t utc_us = first_us + SECONDS(2) * (i * 7 % SLOTS);
        tl_find(&lookup, tl_by_utc((struct tl_utc){utc_us + 5}), &found);
        assert_number((int64_t)found.count, (ANCHORS - 1 - i) / SLOTS + 1);
        for (size_t n = 0; n < found.count; n++)
            assert_number(found.items[n], SECONDS(i + (int64_t)n * SLOTS) + 5);
        tl_find(&lookup, tl_snapped(tl_by_utc((struct tl_utc){utc_us - 9})), &found);
        assert_number(found.query.value, utc_us);
    }
    tl_lookup_end(&lookup);
    tl_timeline_free(match);
}

static void a_period_is_found_among_thousands_after_a_restore(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'event':'start'}");
    for (int64_t i = 0; i < 10000; i++) {
        char label[32];
        snprintf(label, sizeof label, "r%" PRId64, i);
        append_one(match, &(struct tl_record){
                              .has = TL_HAS_SESSION, .session = {SECONDS(i)}, .event = TL_PERIOD, .label = label});
        if (i == 5000)
            append_one(match, &(struct tl_record){.has = TL_HAS_MATCH | TL_HAS_SESSION,
                                                  .session = {SECONDS(i)},
                                                  .event = TL_RESTORE,
                                                  .match = {SECONDS(4000)}});
    }
    assert_answer(match, "seek?period=r3999&elapsed=0.5", "{'match_us':3999500000}");
    assert_answer(match, "seek?period=r4000", "{'code':'not_recorded'}");
    assert_answer(match, "seek?period=r5000", "{'code':'not_recorded'}");
    assert_answer(match, "seek?period=r5001", "{'match_us':4001000000}");
    assert_answer(match, "seek?period=r9999", "{'session_us':9999000000}");
    tl_timeline_free(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_finds_what_a_scan_does),
        cmocka_unit_test(a_utc_is_found_among_thousands_of_steps),
        cmocka_unit_test(a_period_is_found_among_thousands_after_a_restore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
