/* What thinning promises, on seeded matches. */
#include "tests/support.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/lookup.h"

static struct tl_timeline *match_of(uint64_t seed)
{
    record_list records = random_match(seed);
    struct tl_timeline *timeline = timeline_from(records, records.count);
    TL_RELEASE(records);
    return timeline;
}

static void assert_frames_within(const struct tl_timeline *full, const struct tl_timeline *thinned, int64_t within_us)
{
    struct tl_lookup before = tl_lookup_in(full, NULL);
    struct tl_lookup after = tl_lookup_in(thinned, NULL);
    for (size_t i = 0; i < tl_epoch_count(full); i++) {
        const struct tl_epoch_row *epoch = tl_epoch_row(full, i);
        for (int64_t frame = epoch->first.frame; epoch->frames > 0 && frame <= epoch->last.frame; frame++)
            require(llabs(tl_time_of_frame(&before, epoch, frame) -
                          tl_time_of_frame(&after, tl_epoch_row(thinned, i), frame)) <= within_us);
    }
    require(tl_lookup_end(&before) && tl_lookup_end(&after));
}

static void assert_same(const struct tl_timeline *full, const struct tl_timeline *thinned, const char *route)
{
    json_t *before = ask(full, route);
    json_t *after = ask(thinned, route);
    require(json_equal(before, after));
    json_decref(before);
    json_decref(after);
}

static void every_frame_stays_within_the_bound_and_the_rest_is_exact(void **state)
{
    (void)state;
    int64_t frames = 0;
    int64_t kept = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct tl_timeline *full = match_of(seed);
        struct tl_timeline thinned = tl_timeline_empty();
        struct tl_thinner thinner = {0};
        struct tl_thinning said;
        struct tl_error error;
        assert_ok(tl_choose_frames(&thinner, full, (int64_t[]){TL_UNKNOWN, 1, 100, 3000000}[seed / 2 % 4], &error) &&
                      tl_apply_thinning(&thinner, full, &thinned, &error),
                  error);
        require(tl_thinning_of(&thinned, &said) && said.frames == full->frames && !tl_thinning_of(full, &said));
        assert_frames_within(full, &thinned, thinner.thinning.within_us);
        for (const char **route = (const char *[]){"durations", "spans", "pauses", "marks", "days", NULL};
             *route != NULL; route++)
            assert_same(full, &thinned, *route);
        frames += full->frames;
        kept += thinned.frames;
        tl_thinner_release(&thinner);
        tl_timeline_release(&thinned);
        tl_timeline_free(full);
    }
    require(kept < frames / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_frame_stays_within_the_bound_and_the_rest_is_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
