#include "tests/support.h"

enum { MATCHES = 120 };

static void the_codec_gives_back_any_input(void **state)
{
    (void)state;
    static struct tl_frame frames[5000];
    for (uint64_t round = 0; round < 600; round++) {
        uint64_t seed = round << 32;
        size_t count = 1 + (size_t)draw(&seed, round % 10 == 0 ? (int64_t)TL_COUNT(frames) : 70);
        uint64_t step = (uint64_t)draw(&seed, INT64_MAX) >> draw(&seed, 64);
        uint64_t factor = draw(&seed, 2) ? 1000 : 1;
        int64_t noise = 1 + (INT64_MAX - 1) / (INT64_C(1) << draw(&seed, 63));
        for (size_t i = 0; i < count; i++) {
            frames[i].frame = (int64_t)(i + (round % 3 == 0 ? (uint64_t)draw(&seed, noise) * 2 : 0));
            frames[i].session_us = (int64_t)((i * step + (uint64_t)draw(&seed, noise)) * factor);
        }
        tl_bytes packed = {0};
        tl_frames back;
        require(tl_pack(frames, count, &packed) && tl_unpack(tl_wire_over(packed.items, packed.count), &back, NULL));
        assert_number((int64_t)back.count, (int64_t)count);
        assert_memory_equal(back.items, frames, count * sizeof *frames);
        TL_RELEASE(back);
        assert_false(tl_unpack(tl_wire_over(packed.items, packed.count - 1), &back, NULL));
        TL_RELEASE(packed);
    }
}

static void check_round_trips(void *timeline, const struct tl_epoch *epoch)
{
    uint64_t seed = (uint64_t)epoch->frames;
    for (int i = 0; i < 20 && epoch->frames > 1; i++) {
        int64_t frame = epoch->first_frame + draw(&seed, epoch->last_frame - epoch->first_frame);
        struct tl_position at;
        struct tl_position next;
        struct tl_position back;
        require(tl_seek(timeline, tl_by_frame(epoch->number, frame), &at, NULL) &&
                tl_seek(timeline, tl_by_frame(epoch->number, frame + 1), &next, NULL) &&
                tl_seek(timeline, tl_by_session(epoch->number, at.instant.session), &back, NULL));
        require(next.instant.session.us >= at.instant.session.us);
        require(next.instant.session.us > at.instant.session.us ? back.frame == frame : back.frame > frame);
    }
}

static void frame_to_time_to_frame_is_the_identity_where_times_differ(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < MATCHES; seed++) {
        record_list records = random_match(seed);
        struct tl_timeline *timeline = timeline_from(records, records.count);
        tl_each_epoch(timeline, check_round_trips, timeline);
        tl_timeline_free(timeline);
        TL_RELEASE(records);
    }
}

/* A record that names its epoch never takes the short way for usual frames. */
static void usual_frames_are_stored_as_the_rules_would(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < MATCHES; seed++) {
        record_list records = random_match(seed);
        struct tl_timeline *quick = tl_timeline_new(NULL);
        struct tl_timeline *plain = tl_timeline_new(NULL);
        for (size_t i = 0; i < records.count; i++) {
            struct tl_record record = records.items[i];
            uint64_t luck = seed << 32 | i;
            record.frame -= draw(&luck, 50) == 0 ? 3 : 0;
            record.session.us -= draw(&luck, 50) == 0 ? 20000 : 0;
            record.has &= ~(unsigned)(draw(&luck, 50) == 0 ? TL_HAS_SESSION : 0);
            bool is_taken = tl_timeline_append(quick, &record, 1, TL_BACKWARDS_REFUSE, NULL);
            record.epoch = record.has & TL_HAS_EPOCH ? record.epoch : plain->epoch.number;
            record.has |= record.has & TL_HAS_FRAME ? TL_HAS_EPOCH : 0;
            require(tl_timeline_append(plain, &record, 1, TL_BACKWARDS_REFUSE, NULL) == is_taken);
        }
        assert_same_answers(quick, plain);
        tl_timeline_free(quick);
        tl_timeline_free(plain);
        TL_RELEASE(records);
    }
}

static void add_up(void *context, const struct tl_span *span)
{
    struct tl_durations *sum = context;
    const struct tl_position *at = &span->start;
    int64_t *in_play = at->paused ? &sum->paused_us : at->superseded ? &sum->superseded_us : &sum->played_us;
    require(span->length_us > 0 && at->recorded_us == sum->recorded_us);
    *(at->phase == TL_PLAY ? in_play : at->phase == TL_LOBBY ? &sum->lobby_us : &sum->post_us) += span->length_us;
    sum->recorded_us += span->length_us;
}

static void the_durations_are_the_sums_of_the_spans(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < MATCHES; seed++) {
        record_list records = random_match(seed);
        struct tl_timeline *timeline = timeline_from(records, records.count);
        struct tl_durations want = {0};
        struct tl_durations got;
        tl_durations_of(timeline, &got);
        require(tl_each_span(timeline, add_up, &want, NULL));
        assert_number(got.lobby_us, want.lobby_us);
        assert_number(got.played_us, want.played_us);
        assert_number(got.superseded_us, want.superseded_us);
        assert_number(got.paused_us, want.paused_us);
        assert_number(got.post_us, want.post_us);
        assert_number(got.recorded_us, want.recorded_us);
        require(got.unrecorded_us >= 0 && got.played_us + got.unrecorded_us == got.match_us);
        tl_timeline_free(timeline);
        TL_RELEASE(records);
    }
}

static void a_file_and_an_export_give_the_same_answers_and_bytes(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < MATCHES; seed++) {
        record_list records = random_match(seed);
        struct tl_timeline *timeline = timeline_from(records, records.count);
        struct tl_timeline *exported = tl_timeline_new(NULL);
        struct tl_error error;
        assert_ok(tl_timeline_save(timeline, scratch("a.tkl"), &error), error);
        struct tl_timeline *opened = tl_timeline_open(scratch("a.tkl"), &error);
        assert_ok(opened != NULL && tl_each_record(opened, append_one, exported, &error), error);
        assert_same_answers(timeline, opened);
        assert_same_answers(timeline, exported);
        require(tl_timeline_save(exported, scratch("b.tkl"), NULL));
        tl_bytes a = read_file(scratch("a.tkl"));
        tl_bytes b = read_file(scratch("b.tkl"));
        require(a.count == b.count && memcmp(a.items, b.items, a.count) == 0);
        TL_RELEASE(a);
        TL_RELEASE(b);
        TL_RELEASE(records);
        tl_timeline_free(timeline);
        tl_timeline_free(opened);
        tl_timeline_free(exported);
    }
}

static void a_copy_never_changes_as_the_original_grows(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < MATCHES; seed++) {
        record_list records = random_match(seed);
        size_t half = records.count / 2;
        struct tl_timeline *growing = timeline_from(records, half);
        struct tl_timeline *fresh = timeline_from(records, half);
        struct tl_timeline copy = tl_timeline_copy(growing);
        require(tl_timeline_append(growing, records.items + half, records.count - half, TL_BACKWARDS_REFUSE, NULL));
        assert_same_answers(&copy, fresh);
        require(is_prefix(&copy, growing));
        tl_timeline_release(&copy);
        tl_timeline_free(growing);
        tl_timeline_free(fresh);
        TL_RELEASE(records);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_codec_gives_back_any_input),
        cmocka_unit_test(usual_frames_are_stored_as_the_rules_would),
        cmocka_unit_test(frame_to_time_to_frame_is_the_identity_where_times_differ),
        cmocka_unit_test(the_durations_are_the_sums_of_the_spans),
        cmocka_unit_test(a_file_and_an_export_give_the_same_answers_and_bytes),
        cmocka_unit_test(a_copy_never_changes_as_the_original_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
