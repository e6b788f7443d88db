#include <stdio.h>
#include <unistd.h>

#include "tests/faults.h"
#include "tests/support.h"
#include "timeline/tkl/block.h"

static struct tl_timeline *golden_log(void)
{
    tl_bytes text = read_file(fixture("golden.jsonl"));
    require(TL_APPEND(text, "", 1));
    struct tl_timeline *timeline = timeline_of((const char *)text.items);
    TL_RELEASE(text);
    return timeline;
}

static struct tl_timeline *open_bytes(const void *bytes, size_t length, struct tl_error *error)
{
    write_file(scratch("bytes.tkl"), bytes, length);
    return tl_timeline_open(scratch("bytes.tkl"), error);
}

static const char *const GOLDEN_FILES[] = {"golden-v1.tkl", "golden-v1-live.tkl"};

static void the_golden_files_open_whole(void **state)
{
    (void)state;
    struct tl_timeline *log = golden_log();
    json_t *expected = json_load_file(fixture("golden.json"), 0, NULL);
    char *text = json_dumps(expected, 0);
    for (size_t i = 0; i < TL_COUNT(GOLDEN_FILES); i++) {
        struct tl_error error;
        struct tl_timeline *file = tl_timeline_open(fixture(GOLDEN_FILES[i]), &error);
        assert_ok(file != NULL, error);
        assert_answer(file, "", text);
        assert_same_answers(file, log);
        require(is_prefix(log, file));
        tl_timeline_free(file);
    }
    free(text);
    json_decref(expected);
    tl_timeline_free(log);
}

static void the_golden_log_still_gives_the_golden_bytes(void **state)
{
    (void)state;
    struct tl_timeline *log = golden_log();
    require(tl_timeline_save(log, scratch("again.tkl"), NULL));
    tl_bytes again = read_file(scratch("again.tkl"));
    tl_bytes golden = read_file(fixture("golden-v1.tkl"));
    assert_number((int64_t)again.count, (int64_t)golden.count);
    assert_memory_equal(again.items, golden.items, golden.count);
    TL_RELEASE(again);
    TL_RELEASE(golden);
    tl_timeline_free(log);
}

static void chunks_that_are_taken_from_a_file_are_those_that_packing_gives(void **state)
{
    (void)state;
    size_t chunks = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        record_list records = seed == 0 ? long_match() : random_match(seed);
        struct tl_timeline *packed = timeline_from(records, records.count);
        require(tl_timeline_save(packed, scratch("saved.tkl"), NULL));
        tl_bytes file = read_file(scratch("saved.tkl"));
        struct tl_timeline *taken = tl_timeline_from_bytes(file.items, file.count, NULL);
        require(taken != NULL && taken->at_hand == NULL && taken->packed.count == packed->packed.count);
        require(packed->packed.count == 0 ||
                memcmp(taken->packed.items, packed->packed.items, packed->packed.count) == 0);
        assert_same_answers(taken, packed);
        chunks += taken->chunks.count;
        tl_timeline_free(taken);
        tl_timeline_free(packed);
        TL_RELEASE(file);
        TL_RELEASE(records);
    }
    require(chunks > 0);
}

static void count_record(void *count, const struct tl_record *record)
{
    (void)record;
    ++*(int64_t *)count;
}

/* Gives the records that could be read, or -1 for an error. */
static int64_t check_prefix_or_error(const uint8_t *bytes, size_t length, const struct tl_timeline *whole)
{
    struct tl_error error;
    int64_t count = 0;
    struct tl_timeline *timeline = open_bytes(bytes, length, &error);
    bool readable = timeline != NULL && tl_each_record(timeline, count_record, &count, &error);
    require(timeline == NULL || is_prefix(timeline, whole));
    require(!readable || is_prefix(timeline, timeline));
    require(readable || error.code == TL_BAD_FILE);
    tl_timeline_free(timeline);
    return readable ? count : -1;
}

static void a_file_cut_at_any_byte_is_a_true_prefix(void **state)
{
    (void)state;
    struct tl_timeline *whole = golden_log();
    for (size_t i = 0; i < TL_COUNT(GOLDEN_FILES); i++) {
        tl_bytes bytes = read_file(fixture(GOLDEN_FILES[i]));
        int64_t most = -1;
        for (size_t length = 0; length <= bytes.count; length++) {
            int64_t records = check_prefix_or_error(bytes.items, length, whole);
            require(length < TL_FILE_HEADER_BYTES ? records == -1 : records >= tl_max(most, 0));
            most = records;
        }
        assert_number(most, whole->frame_records + whole->notes);
        TL_RELEASE(bytes);
    }
    tl_timeline_free(whole);
}

static void any_flipped_byte_gives_a_true_prefix_or_an_error(void **state)
{
    (void)state;
    struct tl_timeline *whole = golden_log();
    for (size_t i = 0; i < TL_COUNT(GOLDEN_FILES); i++) {
        tl_bytes bytes = read_file(fixture(GOLDEN_FILES[i]));
        for (size_t at = 0; at < bytes.count; at++) {
            bytes.items[at] ^= (uint8_t)(1 << at % 8);
            int64_t records = check_prefix_or_error(bytes.items, bytes.count, whole);
            require(records == -1 || at > bytes.count / 2); /* Only in the last block can damage pass for a cut. */
            bytes.items[at] ^= (uint8_t)(1 << at % 8);
        }
        TL_RELEASE(bytes);
    }
    tl_timeline_free(whole);
}

static struct tl_timeline *open_with_block(int type, struct tl_error *error)
{
    size_t start;
    tl_bytes bytes = read_file(fixture("golden-v1.tkl"));
    require(tl_block_begin(&bytes, &start) && TL_APPEND(bytes, "new", 3) &&
            tl_block_end(&bytes, start, (enum tl_block_type)type) && TL_APPEND(bytes, (char[100]){0}, 100));
    struct tl_timeline *timeline = open_bytes(bytes.items, bytes.count, error);
    TL_RELEASE(bytes);
    return timeline;
}

static void what_is_newer_is_passed_over_or_refused_by_name(void **state)
{
    (void)state;
    struct tl_error error;
    struct tl_timeline *timeline = open_with_block(0xF0, &error);
    assert_ok(timeline != NULL, error);
    assert_number(tl_timeline_cut_bytes(timeline), 100);
    tl_timeline_free(timeline);
    assert_null(open_with_block(0x70, &error));
    assert_refused(&error, TL_BAD_FILE, 0, "type 112");
    assert_null(open_bytes("\x89TKL\r\n\x1A\n\3\0\0\0", TL_FILE_HEADER_BYTES, &error));
    assert_refused(&error, TL_BAD_FILE, 0, "version 3");
}

static bool append_save_and_open(enum fault kind, long nth, bool lasting)
{
    static record_list records;
    if (records.count == 0)
        records = long_match();
    size_t half = records.count / 2;
    struct tl_timeline *timeline = timeline_from(records, half);
    struct tl_timeline *before = timeline_from(records, half);
    struct tl_timeline *after = timeline_from(records, records.count);
    struct tl_error write_error = {.code = TL_OK};
    struct tl_error open_error = {.code = TL_OK};
    require(after->chunks.count > before->chunks.count && tl_timeline_save(before, scratch("f.tkl"), NULL));

    arm_fault(kind, nth, lasting);
    bool appended =
        tl_timeline_append(timeline, records.items + half, records.count - half, TL_BACKWARDS_REFUSE, &write_error);
    bool saved = appended && tl_timeline_save(timeline, scratch("f.tkl"), &write_error);
    struct tl_timeline *reopened = tl_timeline_open(scratch("f.tkl"), &open_error);
    bool opened = reopened != NULL;
    tl_timeline_free(reopened);
    bool met = disarm_fault();

    assert_number(write_error.code, saved ? TL_OK : TL_UNAVAILABLE);
    assert_number(open_error.code, opened ? TL_OK : TL_UNAVAILABLE);
    struct tl_timeline *file = tl_timeline_open(scratch("f.tkl"), NULL);
    require(file != NULL && (met || (saved && opened)));
    assert_same_answers(timeline, appended ? after : before);
    assert_same_answers(file, saved || file->digest == after->digest ? after : before);
    tl_timeline_free(file);
    tl_timeline_free(timeline);
    tl_timeline_free(before);
    tl_timeline_free(after);
    return met;
}

static void any_fault_leaves_the_timeline_and_its_file_whole(void **state)
{
    (void)state;
    require(for_every_fault(append_save_and_open, FAULT_KINDS) > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_golden_files_open_whole),
        cmocka_unit_test(chunks_that_are_taken_from_a_file_are_those_that_packing_gives),
        cmocka_unit_test(the_golden_log_still_gives_the_golden_bytes),
        cmocka_unit_test(a_file_cut_at_any_byte_is_a_true_prefix),
        cmocka_unit_test(any_flipped_byte_gives_a_true_prefix_or_an_error),
        cmocka_unit_test(what_is_newer_is_passed_over_or_refused_by_name),
        cmocka_unit_test(any_fault_leaves_the_timeline_and_its_file_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
