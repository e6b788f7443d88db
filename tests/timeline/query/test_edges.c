/* Rules that are easy to get wrong at their edges, each held over seeded matches. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/support.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/states.h"
#include "timeline/query/hud.h"
#include "timeline/query/periods.h"
#include "timeline/query/position.h"

enum { MATCHES = 1500 };

/* An odd seed gives a match with cues. Here its marks are periods too, and each has a label of its own. */
static struct tl_timeline *match_with_cues(uint64_t number)
{
    static char labels[64][16];
    record_list records = random_match(2 * number + 1);
    size_t periods = 0;
    for (size_t i = 0; i < records.count; i++) {
        if (records.items[i].event != TL_PERIOD && records.items[i].event != TL_MARK)
            continue;
        records.items[i].event = TL_PERIOD;
        snprintf(labels[periods], sizeof *labels, "p%zu", periods);
        records.items[i].label = labels[periods++];
    }
    struct tl_timeline *timeline = timeline_from(records, records.count);
    TL_RELEASE(records);
    return timeline;
}

/* The places at which anything but a frame happens, in order. */
static struct tl_thinner notes_of(const struct tl_timeline *timeline)
{
    struct tl_thinner notes = {0};
    require(tl_pin_notes(&notes, timeline));
    TL_SORT(notes.pins, tl_by_first_field);
    return notes;
}

static int64_t hud_at(struct tl_lookup *lookup, int64_t place)
{
    return tl_describe(lookup, place).hud.us;
}

/* Between two notes a HUD clock moves one way, so its readings at the ends of the bound enclose all within it. */
static int64_t compare_huds(const struct tl_timeline *full, const struct tl_timeline *thinned, int64_t within_us,
                            uint64_t *seed)
{
    struct tl_lookup before = tl_lookup_in(full, NULL);
    struct tl_lookup after = tl_lookup_in(thinned, NULL);
    struct tl_thinner notes = notes_of(full);
    int64_t moved = 0;
    for (size_t i = 0; i + 1 < notes.pins.count; i++) {
        int64_t from = notes.pins.items[i];
        int64_t to = notes.pins.items[i + 1] - 1;
        assert_number(hud_at(&after, from), hud_at(&before, from));
        for (int sample = 0; sample < 20 && from <= to && tl_epoch_at(full, from) == tl_epoch_at(full, to + 1);
             sample++) {
            int64_t place = from + draw(seed, to - from + 1);
            int64_t one = hud_at(&before, tl_max(place - within_us, from));
            int64_t other = hud_at(&before, tl_min(place + within_us, to));
            require(hud_at(&after, place) >= tl_min(one, other) && hud_at(&after, place) <= tl_max(one, other));
            moved += hud_at(&after, place) != hud_at(&before, place);
        }
    }
    tl_thinner_release(&notes);
    require(tl_lookup_end(&before) && tl_lookup_end(&after));
    return moved;
}

static void a_hud_clock_reads_the_same_after_thinning_to_within_its_bound(void **state)
{
    (void)state;
    int64_t moved = 0;
    for (uint64_t number = 0, seed = 0; number < MATCHES; number++) {
        struct tl_timeline *full = match_with_cues(number);
        struct tl_timeline thinned = tl_timeline_empty();
        struct tl_thinner thinner = {0};
        require(tl_choose_frames(&thinner, full, (int64_t[]){TL_UNKNOWN, 100, 3000000}[number % 3], NULL));
        require(tl_apply_thinning(&thinner, full, &thinned, NULL));
        moved += compare_huds(full, &thinned, thinner.thinning.within_us, &seed);
        tl_thinner_release(&thinner);
        tl_timeline_release(&thinned);
        tl_timeline_free(full);
    }
    require(moved > 20);
}

static bool finds_elapsed(const struct tl_timeline *timeline, struct tl_position at, uint64_t number)
{
    struct tl_position found;
    struct tl_error error = {0};
    if (at.period == NULL || at.elapsed_us == TL_UNKNOWN || at.superseded || at.phase != TL_PLAY)
        return false;
    /* A restore to this very match time takes the period back, and leaves the instant. */
    if (tl_find_period(timeline, at.period, 0) == timeline->periods.count)
        return false;
    if (!tl_seek_period(timeline, at.period, at.elapsed_us, 0, &found, &error) || found.match.us != at.match.us)
        fail_msg("match %" PRIu64 ": %s with %" PRId64 " elapsed is not found at %" PRId64 ": %s", number, at.period,
                 at.elapsed_us, at.match.us, error.detail);
    return true;
}

static void a_position_is_found_again_by_its_period_and_elapsed_time(void **state)
{
    (void)state;
    int64_t sought = 0;
    for (uint64_t number = 0, seed = 0; number < MATCHES; number++) {
        struct tl_timeline *timeline = match_with_cues(number);
        struct tl_lookup lookup = tl_lookup_in(timeline, NULL);
        struct tl_thinner notes = notes_of(timeline);
        for (size_t i = 0; i + 1 < notes.pins.count; i++) {
            int64_t from = notes.pins.items[i];
            int64_t to = notes.pins.items[i + 1];
            sought += finds_elapsed(timeline, tl_describe(&lookup, from), number);
            if (from < to && tl_epoch_at(timeline, from) == tl_epoch_at(timeline, to))
                sought += finds_elapsed(timeline, tl_describe(&lookup, from + draw(&seed, to - from)), number);
        }
        tl_thinner_release(&notes);
        require(tl_lookup_end(&lookup));
        tl_timeline_free(timeline);
    }
    require(sought > 4000);
}

static void a_seek_by_hud_finds_the_same_with_an_index_as_without(void **state)
{
    (void)state;
    int64_t indexed = 0;
    for (uint64_t number = 0, seed = 0; number < MATCHES / 3; number++) {
        struct tl_timeline *timeline = match_with_cues(number);
        struct tl_hud_index index = {0};
        for (int round = 0; round < 40; round++) {
            struct tl_hud_query query = {SECONDS(draw(&seed, 5) * 40 - 80) + draw(&seed, 2) * draw(&seed, SECONDS(40)),
                                         NULL, round % 4 ? NULL : "round"};
            struct tl_places found[2] = {0};
            bool is_found[2];
            for (int way = 0; way < 2; way++, query.index = &index) {
                struct tl_lookup lookup = tl_lookup_in(timeline, &(struct tl_error){0});
                is_found[way] = tl_find_hud(&lookup, query, &found[way]);
                tl_lookup_end(&lookup);
            }
            require(is_found[0] == is_found[1] && found[0].count == found[1].count);
            assert_memory_equal(found[0].items, found[1].items, found[0].count * sizeof *found[0].items);
            indexed += index.is_filled && found[0].count > 0;
        }
        tl_hud_index_release(&index);
        tl_timeline_free(timeline);
    }
    require(indexed > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hud_clock_reads_the_same_after_thinning_to_within_its_bound),
        cmocka_unit_test(a_position_is_found_again_by_its_period_and_elapsed_time),
        cmocka_unit_test(a_seek_by_hud_finds_the_same_with_an_index_as_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
