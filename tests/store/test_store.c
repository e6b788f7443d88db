
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>

#include "formats/answers/answers.h"
#include "store/matches/state.h"
#include "store/queries/days.h"
#include "store/sql/hashing.h"
#include "store/store.h"
#include "tests/faults.h"
#include "tests/store/edits.h"

/* Ids often differ only in a number at their end, which falls anywhere in the hash's last word. */
static void numbered_ids_spread_over_a_table(void **state)
{
    (void)state;
    enum { BUCKETS = 1024 };
    for (int width = 4; width < 24; width++) {
        int counts[BUCKETS] = {0};
        int used = 0;
        for (int number = 0; number < BUCKETS; number++) {
            char id[32];
            int length = snprintf(id, sizeof id, "%0*d", width, number);
            used += counts[tl_seeded_hash(1, id, (size_t)length) % BUCKETS]++ == 0;
        }
        require(used > BUCKETS / 2); /* By chance, 63% are. */
    }
}

static void assert_days(struct tl_store *store, const struct tl_timeline *only_match)
{
    tl_days days = {0};
    json_t *want = ask(only_match, "days");
    require(tl_store_days(store, &TL_ANY_MATCH, &days, &(struct tl_error){0}));
    assert_number((int64_t)days.count, (int64_t)json_object_size(want));
    for (size_t i = 0; i < days.count; i++) {
        json_t *got = tl_json_day_report(&days.items[i]);
        require(json_equal(got, json_object_get(want, tl_format_day(days.items[i].sum.day).text)));
        json_decref(got);
    }
    json_decref(want);
    TL_RELEASE(days);
}

static void assert_holds(struct tl_store *store, record_list records, size_t count)
{
    struct tl_error error;
    struct tl_timeline *want = timeline_from(records, count);
    struct tl_match *match = tl_store_get(store, "m", &error);
    assert_ok(match != NULL, error);
    assert_same_answers(&match->timeline, want);
    require(is_prefix(want, &match->timeline));
    assert_days(store, want);
    tl_match_release(match);
    tl_timeline_free(want);
}

static void any_batches_and_any_cache_give_the_answers_of_memory(void **state)
{
    (void)state;
    const char *location = scratch_store("batches");
    for (uint64_t seed = 0; seed < 80; seed++) {
        record_list records = random_match(seed);
        struct tl_store *store = open_store(location, seed % 2 ? 0 : 1 << 20);
        uint64_t cuts = seed;
        for (size_t at = 0, size = 0; at < records.count; at += size) {
            size = 1 + (size_t)draw(&cuts, tl_min((int64_t)(records.count - at), draw(&cuts, 3) ? 3 : 2000));
            assert_number(apply(store, "m", records.items + at, size), TL_OK);
            if (draw(&cuts, 8) == 0) {
                tl_store_close(store);
                store = open_store(location, seed % 2 ? 0 : 1 << 20);
            }
        }
        assert_holds(store, records, records.count);
        require(seed % 2 || tl_store_figures(store).cached_bytes <= 1 << 20);
        assert_number(apply(store, "m", NULL, 0), TL_OK);
        tl_store_close(store);
        TL_RELEASE(records);
    }
}

static void ignore_progress(bool verifying, int64_t done, int64_t total)
{
    (void)verifying, (void)done, (void)total;
}

/* Gives the store, still open. */
static struct tl_store *assert_golden(const char *name, const char *schema)
{
    struct tl_error error;
    tl_bytes bytes = read_file(fixture(name));
    write_file(scratch("golden.db"), bytes.items, bytes.count);
    const char *location = scratch("golden.db");
    if (getenv("POSTGRES_URL") != NULL) {
        location = scratch_store(schema);
        assert_ok(tl_store_copy(scratch("golden.db"), location, &(struct tl_copying){ignore_progress}, &error), error);
    }
    struct tl_store *store = open_store(location, 1 << 20);
    struct tl_timeline *file = tl_timeline_open(fixture("golden-v1.tkl"), &error);
    struct tl_match *match = tl_store_get(store, "golden", &error);
    assert_ok(file != NULL && match != NULL, error);
    assert_same_answers(&match->timeline, file);
    require(is_prefix(file, &match->timeline) && match->next_seq == 2);
    assert_days(store, file);
    assert_number(apply(store, "golden", &(struct tl_record){.event = TL_MARK}, 1), TL_OK);
    tl_match_release(match);
    tl_timeline_free(file);
    TL_RELEASE(bytes);
    return store;
}

/* All but the first batch of this match are in the journal. */
static void assert_live_is_golden(struct tl_store *store)
{
    struct tl_match *live = tl_store_get(store, "live", &(struct tl_error){0});
    struct tl_timeline *want =
        timeline_of("{'frame':0,'session_s':5,'event':'start','tick_rate':64}"
                    "{'frame':1,'session_us':[5015625,5031250]}{'frame':10,'session_s':6}{'session_s':7}");
    require(live != NULL && live->next_seq == 4);
    assert_same_answers(&live->timeline, want);
    tl_timeline_free(want);
    tl_match_release(live);
    tl_store_close(store);
}

static void the_golden_stores_open_whole(void **state)
{
    (void)state;
    tl_store_close(assert_golden("golden-v1.db", "one"));
    tl_store_close(assert_golden("golden-v2.db", "two"));
    tl_store_close(assert_golden("golden-v3.db", "three"));
    tl_store_close(assert_golden("golden-v4.db", "four"));

    assert_live_is_golden(assert_golden("golden-v5.db", "five"));
    assert_live_is_golden(assert_golden("golden-v6.db", "six"));
}

static void assert_left_untouched(const char *sql, const char *detail_has)
{
    sqlite3 *database;
    struct tl_error error;
    require(sqlite3_open(scratch("other.db"), &database) == SQLITE_OK &&
            sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    tl_bytes before = read_file(scratch("other.db"));
    assert_null(tl_store_open(scratch("other.db"), 0, &error));
    assert_refused(&error, TL_BAD_FILE, 0, detail_has);
    tl_bytes after = read_file(scratch("other.db"));
    require(before.count == after.count && memcmp(before.items, after.items, after.count) == 0);
    TL_RELEASE(before);
    TL_RELEASE(after);
    remove(scratch("other.db"));
}

static void a_foreign_or_newer_store_is_refused_untouched(void **state)
{
    (void)state;
    assert_left_untouched("CREATE TABLE recipes (name)", "another program");
    tl_store_close(open_store(scratch("other.db"), 0));
    assert_left_untouched("PRAGMA user_version = 99", "version 99");
}

static void a_seek_does_not_hold_the_log_past_a_write(void **state)
{
    (void)state;
    record_list records = long_match();
    struct tl_store *store = open_store(scratch("log.db"), 0);
    sqlite3 *database;
    assert_number(apply(store, "m", records.items, records.count), TL_OK);
    struct tl_match *match = tl_store_get(store, "m", &(struct tl_error){0});
    require(match != NULL && is_prefix(&match->timeline, &match->timeline));
    tl_match_release(match);
    assert_number(apply(store, "n", records.items, 1), TL_OK);
    require(sqlite3_open(scratch("log.db"), &database) == SQLITE_OK &&
            sqlite3_exec(database, "SELECT 1 FROM matches", NULL, NULL, NULL) == SQLITE_OK);
    assert_number(sqlite3_wal_checkpoint_v2(database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    tl_store_close(store);
    TL_RELEASE(records);
}

static _Atomic bool relaying;

/* Each of two readers begins again before the other ends. */
static void *relay_reads(void *path)
{
    sqlite3 *readers[2];
    sqlite3_open(path, &readers[0]);
    sqlite3_open(path, &readers[1]);
    for (size_t turn = 0; relaying; turn++) {
        sqlite3_exec(readers[turn % 2],
                     turn < 2 ? "BEGIN; SELECT 1 FROM matches" : "COMMIT; BEGIN; SELECT 1 FROM matches", NULL, NULL,
                     NULL);
        sqlite3_sleep(5);
    }
    sqlite3_close(readers[0]);
    sqlite3_close(readers[1]);
    return NULL;
}

static void readers_that_always_overlap_do_not_let_the_log_grow(void **state)
{
    (void)state;
    static char extras[1 << 20];
    pthread_t relay;
    struct stat log;
    struct tl_store *store = open_store(scratch("relay.db"), 0);
    assert_number(apply(store, "m", &(struct tl_record){.event = TL_START}, 1), TL_OK);
    relaying = true;
    require(pthread_create(&relay, NULL, relay_reads, (void *)scratch("relay.db")) == 0);
    for (int mebibytes = 0; mebibytes < 300; mebibytes++) {
        memset(extras, 'a' + mebibytes % 2, sizeof extras - 1);
        assert_number(apply(store, "m", .extras = extras), TL_OK);
    }
    relaying = false;
    pthread_join(relay, NULL);
    require(stat(scratch("relay.db-wal"), &log) == 0 && log.st_size < 280 << 20);
    tl_store_close(store);
}

static sqlite3_mem_methods real_memory;

static void *failing_malloc(int size)
{
    return allocation_fails() ? NULL : real_memory.xMalloc(size);
}

static bool append_through(enum fault kind, long nth, bool lasting)
{
    static record_list records;
    if (records.count == 0)
        records = long_match();
    size_t half = records.count / 2;
    struct tl_store *store = open_store(scratch_store("faults"), 0);
    require(apply(store, "m", NULL, 0) == TL_OK && apply(store, "m", records.items, half) == TL_OK);
    arm_fault(kind, nth, lasting);
    enum tl_code code = apply(store, "m", records.items + half, records.count - half);
    bool met = disarm_fault();
    require(code == TL_OK || (met && code == TL_UNAVAILABLE));
    if (code != TL_OK) {
        assert_holds(store, records, half);
        assert_number(apply(store, "m", records.items + half, records.count - half), TL_OK);
    }
    assert_holds(store, records, records.count);
    tl_store_close(store);
    return met;
}

static void after_any_fault_a_batch_is_whole_or_absent(void **state)
{
    (void)state;
    sqlite3_shutdown();
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real_memory);
    sqlite3_mem_methods failing = real_memory;
    failing.xMalloc = failing_malloc;
    require(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing) == SQLITE_OK);
    require(getenv("POSTGRES_URL") == NULL ? for_every_fault(append_through, FAULT_KINDS) > 100
                                           : for_every_fault(append_through, FAIL_ALLOCATION + 1) > 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_batches_and_any_cache_give_the_answers_of_memory),
        cmocka_unit_test(the_golden_stores_open_whole),
        cmocka_unit_test(a_foreign_or_newer_store_is_refused_untouched),
        cmocka_unit_test(a_seek_does_not_hold_the_log_past_a_write),
        cmocka_unit_test(numbered_ids_spread_over_a_table),
        cmocka_unit_test(readers_that_always_overlap_do_not_let_the_log_grow),
        cmocka_unit_test(after_any_fault_a_batch_is_whole_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
