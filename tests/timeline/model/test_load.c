/* What is stored loads on its structure alone. The entries here stand for what a release with other rules wrote. */
#include "formats/records/formats.h"
#include "tests/support.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/load.h"
#include "timeline/model/stored.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_write.h"

typedef TL_ARRAY(struct tl_entry) entry_list;

static const int64_t NOON_US = 20000 * TL_DAY_US;

static struct tl_timeline *loaded(const struct tl_entry *entries, size_t count, struct tl_error *error)
{
    struct tl_timeline *timeline = tl_timeline_new(error);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct tl_entry entry = entries[i];
        entry.frames_before = timeline->frame_records;
        ok = tl_load_entry(timeline, &entry, error);
    }
    if (ok && tl_update_stretches(timeline, error))
        return timeline;
    tl_timeline_free(timeline);
    return NULL;
}

#define LOADED(error, ...) \
    loaded((const struct tl_entry[]){__VA_ARGS__}, TL_COUNT(((const struct tl_entry[]){__VA_ARGS__})), error)

static struct tl_entry note(enum tl_kind kind, int64_t session_us, int64_t value)
{
    return (struct tl_entry){.kind = kind, .session_us = session_us, .value = value};
}

/* As a recorder leaves it, with no index. */
static tl_bytes live_file_of(const struct tl_timeline *timeline)
{
    struct tl_walk walk;
    tl_bytes bytes = {0};
    require(TL_APPEND(bytes, TL_FILE_HEADER, TL_FILE_HEADER_BYTES));
    for (tl_walk_begin(&walk, timeline, (struct tl_cursor){0}, NULL); !walk.done;)
        require(tl_write_records(&walk, 100, &bytes, NULL));
    tl_walk_end(&walk);
    return bytes;
}

static void assert_opens_as(const char *path, const struct tl_timeline *want)
{
    struct tl_error error;
    struct tl_timeline *file = tl_timeline_open(path, &error);
    assert_ok(file != NULL, error);
    assert_same_answers(file, want);
    tl_timeline_free(file);
}

/* As a closed file, as a live one, and as a store's log and head. */
static void assert_loads_everywhere(const struct tl_timeline *timeline)
{
    struct tl_error error;
    assert_ok(tl_timeline_save(timeline, scratch("closed.tkl"), &error), error);
    assert_opens_as(scratch("closed.tkl"), timeline);
    tl_bytes bytes = live_file_of(timeline);
    write_file(scratch("live.tkl"), bytes.items, bytes.count);
    assert_opens_as(scratch("live.tkl"), timeline);

    struct tl_timeline stored = tl_timeline_empty();
    bytes.count = 0;
    require(tl_put_head(timeline, 0, &bytes));
    assert_ok(tl_load_head(&stored, tl_wire_over(timeline->log.items, timeline->log.count),
                           tl_wire_over(bytes.items, bytes.count), &error),
              error);
    assert_same_answers(&stored, timeline);
    tl_timeline_release(&stored);
    TL_RELEASE(bytes);
}

static bool send_as_batch(struct tl_timeline *to, const struct tl_timeline *timeline, struct tl_error *error)
{
    tl_bytes bytes = live_file_of(timeline);
    struct tl_reading reading = {.batch.draft = to};
    bool ok =
        tl_read_records(&reading, &TL_TKL, &(struct tl_input){.window = {(char *)bytes.items, bytes.count}}, error);
    tl_reading_release(&reading);
    TL_RELEASE(bytes);
    return ok;
}

static void assert_keeps_its_digest_when_sent(const struct tl_timeline *timeline)
{
    struct tl_error error;
    struct tl_timeline received = tl_timeline_empty();
    assert_ok(send_as_batch(&received, timeline, &error), error);
    assert_same_answers(&received, timeline);
    tl_timeline_release(&received);
}

static void anchors_that_are_noise_today_stay(void **state)
{
    (void)state;
    struct tl_error error;
    int64_t later_us = NOON_US + SECONDS(100) + 1500;
    require(tl_anchor_is_noise((struct tl_anchor){0, NOON_US}, (struct tl_anchor){SECONDS(100), later_us}));
    struct tl_timeline *timeline = LOADED(&error, note(TL_KIND_EPOCH, 0, 0), note(TL_KIND_ANCHOR, 0, NOON_US),
                                          note(TL_KIND_START, 0, 0), note(TL_KIND_ANCHOR, SECONDS(100), later_us));
    assert_ok(timeline != NULL, error);
    assert_answer(timeline, "durations", "{'wall_us':100001500}");
    assert_loads_everywhere(timeline);
    assert_keeps_its_digest_when_sent(timeline);
    tl_timeline_free(timeline);
}

static void a_match_beyond_todays_limits_opens_and_can_be_ended(void **state)
{
    (void)state;
    struct tl_error error;
    entry_list entries = {0};
    for (int64_t epoch = 0; epoch <= TL_MAX_EPOCHS; epoch++)
        require(TL_PUSH(entries, note(TL_KIND_EPOCH, 0, epoch)));
    require(TL_PUSH(entries, note(TL_KIND_ANCHOR, 0, TL_EARLIEST_UTC_US - 1)) &&
            TL_PUSH(entries, note(TL_KIND_RATE, 0, 1)) && TL_PUSH(entries, note(TL_KIND_START, 0, 400 * TL_DAY_US)));
    for (int64_t i = 0; i < TL_MAX_NOTES; i++)
        require(TL_PUSH(entries, note(TL_KIND_RATE, i, 2 + i % 2)));
    require(TL_PUSH(entries, note(TL_KIND_FRAME, TL_MAX_RECORDED_US + TL_DAY_US, 7)));
    struct tl_timeline *timeline = loaded(entries.items, entries.count, &error);
    assert_ok(timeline != NULL, error);
    assert_loads_everywhere(timeline);

    assert_false(append_text(timeline, &TL_JSON, "{'event':'mark'}", TL_BACKWARDS_REFUSE, &error));
    assert_refused(&error, TL_TOO_LARGE, 1, "end at its latest time");
    assert_ok(append_text(timeline, &TL_JSON, "{'event':'end'}", TL_BACKWARDS_REFUSE, &error), error);
    assert_answer(timeline, "", "{'outcome':'ended','durations':{'match_us':37324800000000}}");
    tl_timeline_free(timeline);
    TL_RELEASE(entries);
}

static void what_cannot_be_is_refused(void **state)
{
    (void)state;
    const struct tl_entry impossible[] = {
        note(TL_KIND_EPOCH, 9, 3),
        note(TL_KIND_FRAME, 9, 4),
        note(TL_KIND_FRAME, 7, 6),
        note(TL_KIND_MARK, 7, 0),
        note(TL_KIND_MARK, 9, 1),
        note(TL_KIND_START, 9, 0),
        note(TL_KIND_PAUSE, 9, 0),
        note(TL_KIND_END, 9, 0),
        note(TL_KIND_PERIOD, 9, 0),
        note(TL_KIND_RATE, 9, 0),
        note(TL_KIND_ANCHOR, 9, -1),
        note(TL_KIND_TIME, 2 * TL_LONGEST_US, 0),
        note(TL_KIND_FRAME, 9, INT64_MAX),
        note(TL_KIND_EPOCH, INT64_MIN, 4),
        {.kind = TL_KIND_MARK, .session_us = 9, .label = "\xFF"},
        {.kind = TL_KIND_MARK, .session_us = 9, .paused = true},
    };
    struct tl_error error;
    for (size_t i = 0; i < TL_COUNT(impossible); i++) {
        assert_null(LOADED(&error, note(TL_KIND_EPOCH, 0, 3), note(TL_KIND_FRAME, 8, 5), note(TL_KIND_END, 8, 0),
                           impossible[i]));
        assert_refused(&error, TL_BAD_FILE, 0, "out of order or out of range");
    }
    assert_null(LOADED(&error, note(TL_KIND_FRAME, 0, 0)));
    assert_null(LOADED(&error, note(TL_KIND_EPOCH, 0, 0), note(TL_KIND_START, 0, -1)));
}

static struct tl_timeline *with_later_note(void)
{
    struct tl_error error;
    struct tl_entry later = {.kind = TL_KIND_OPTIONAL,
                             .session_us = SECONDS(4),
                             .value = -7,
                             .label = "rain",
                             .name = "weather",
                             .extra = tl_wire_over("\0\1\2", 3)};
    struct tl_timeline *timeline =
        LOADED(&error, note(TL_KIND_EPOCH, 0, 0), note(TL_KIND_START, 0, 0), later, note(TL_KIND_END, SECONDS(9), 0));
    assert_ok(timeline != NULL, error);
    return timeline;
}

static void an_optional_note_of_a_later_release_is_kept_and_passed_over(void **state)
{
    (void)state;
    struct tl_timeline *timeline = with_later_note();
    assert_answer(timeline, "spans", "[{'length_us':9000000,'label':null}]");
    assert_answer(timeline, "", "{'stored':4}");
    assert_loads_everywhere(timeline);
    assert_keeps_its_digest_when_sent(timeline);

    /* A reader of the first format refuses both a version and a type of block that it does not know. */
    tl_bytes closed = read_file(scratch("closed.tkl"));
    tl_bytes live = read_file(scratch("live.tkl"));
    assert_number(closed.items[TL_MAGIC_BYTES], 2);
    assert_number(live.items[TL_FILE_HEADER_BYTES], TL_BLOCK_NAMED_RECORDS);
    TL_RELEASE(closed);
    TL_RELEASE(live);
    tl_timeline_free(timeline);
}

static void a_required_note_of_a_later_release_is_refused_by_name(void **state)
{
    (void)state;
    struct tl_error error;
    struct tl_timeline *timeline = with_later_note();
    uint8_t *tag = memchr(timeline->log.items, 0x80 | TL_KIND_OPTIONAL, timeline->log.count);
    require(tag != NULL);
    *tag = 0x80 | TL_KIND_REQUIRED;

    require(tl_timeline_save(timeline, scratch("closed.tkl"), &error));
    assert_null(tl_timeline_open(scratch("closed.tkl"), &error));
    assert_refused(&error, TL_BAD_FILE, 0, "the kind \"weather\", which this release cannot read; upgrade");
    struct tl_timeline received = tl_timeline_empty();
    assert_false(send_as_batch(&received, timeline, &error));
    assert_refused(&error, TL_BAD_RECORD, 3, "the kind \"weather\"");
    tl_timeline_release(&received);
    tl_timeline_free(timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(anchors_that_are_noise_today_stay),
        cmocka_unit_test(a_match_beyond_todays_limits_opens_and_can_be_ended),
        cmocka_unit_test(what_cannot_be_is_refused),
        cmocka_unit_test(an_optional_note_of_a_later_release_is_kept_and_passed_over),
        cmocka_unit_test(a_required_note_of_a_later_release_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
