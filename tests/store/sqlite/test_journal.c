/* Holds a store that journals equal to one that does not, as a store with no cache never does. */
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>

#include "formats/answers/answers.h"
#include "store/queries/days.h"
#include "store/queries/feed.h"
#include "store/queries/lists.h"
#include "store/sqlite/backlog.h"
#include "store/store.h"
#include "tests/faults.h"
#include "tests/store/edits.h"

enum { MATCHES = 5, CACHE_BYTES = 1 << 20 };

static const char *const IDS[MATCHES] = {"a", "b", "c", "d", "e"};

static void tell_listed(void *answers, const struct tl_listed *match)
{
    json_array_append_new(answers, tl_json_brief(match->id, match->next_seq, &match->summary, &match->durations));
}

static void tell_change(void *answers, const struct tl_changed *change)
{
    json_array_append_new(answers, json_sprintf("%" PRId64 " %s %d %" PRId64 " %" PRId64, change->serial, change->id,
                                                change->deleted, change->day, change->old_day));
    json_array_append_new(answers, json_pack("[iiII]", change->result.phase, change->result.outcome,
                                             (json_int_t)change->result.version, (json_int_t)change->result.match_us));
    for (size_t i = 0; i < change->days.count; i++)
        json_array_append_new(answers, json_integer(change->days.items[i]));
    for (size_t i = 0; i < change->old_days.count; i++)
        json_array_append_new(answers, json_integer(-change->old_days.items[i]));
}

static void tell_match(json_t *answers, struct tl_store *store, const char *id)
{
    struct tl_error error;
    struct tl_match *match = tl_store_get(store, id, &error);
    assert_ok(match != NULL || error.code == TL_NO_SUCH_MATCH, error);
    if (match == NULL)
        return;
    json_array_append_new(answers, tl_json_summary(id, match->next_seq, &match->timeline));
    json_array_append_new(answers, json_pack("[IIII]", (json_int_t)match->revision, (json_int_t)match->last_body,
                                             (json_int_t)match->arrival.at_us, (json_int_t)match->arrival.latest_us));
    tl_match_release(match);
}

/* All that a store says, with filters and pages that reach back from `now`, in both serials and seconds. */
static char *answers_of(struct tl_store *store, int64_t now)
{
    struct tl_error error;
    json_t *answers = json_array();
    struct tl_filter idle = TL_ANY_MATCH;
    idle.idle_since_us = SECONDS(now - 4);
    idle.limit = 2;
    struct tl_filter all = TL_ANY_MATCH;
    all.limit = 1000;
    all.ids = tl_ids_after("0");
    tl_days days = {0};
    tl_days summed = {0};
    struct tl_feed_cursor page = {0};
    assert_ok(tl_store_days(store, &all, &summed, &error) && tl_store_list(store, &all, tell_listed, answers, &error) &&
                  tl_store_list(store, &idle, tell_listed, answers, &error) &&
                  tl_store_changes(store, &(struct tl_following){.limit = 1000}, &(struct tl_feed_cursor){0},
                                   tell_change, answers, &error) &&
                  tl_store_changes(store, &(struct tl_following){.limit = 2}, &page, tell_change, answers, &error) &&
                  tl_store_changes(store, &(struct tl_following){.limit = 2}, &page, tell_change, answers, &error) &&
                  tl_store_days(store, &TL_ANY_MATCH, &days, &error),
              error);
    for (size_t i = 0; i < days.count; i++)
        json_array_append_new(answers, tl_json_day_report(&days.items[i]));
    for (size_t i = 0; i < summed.count; i++)
        json_array_append_new(answers, tl_json_day_report(&summed.items[i]));
    TL_RELEASE(summed);
    for (size_t i = 0; i < MATCHES; i++)
        tell_match(answers, store, IDS[i]);
    char *text = json_dumps(answers, 0);
    json_decref(answers);
    TL_RELEASE(days);
    return text;
}

static void assert_says(struct tl_store *store, int64_t now, const char *want)
{
    char *got = answers_of(store, now);
    assert_string_equal(got, want);
    free(got);
}

static int64_t journal_rows(struct tl_store *store)
{
    int64_t rows = 0;
    require(
        tl_database_read(&store->database, NULL, "SELECT count(*) FROM journal", .on_row = tl_sql_keep_integer, &rows));
    return rows;
}

/* A backup has the rows that a crash would leave. */
static struct tl_store *after_crash(struct tl_store *store, size_t cache_bytes)
{
    struct tl_error error;
    remove(scratch("crashed"));
    assert_ok(tl_store_backup(scratch("journaled"), scratch("crashed"), &error), error);
    tl_store_close(store);
    require(rename(scratch("crashed"), scratch("journaled")) == 0);
    return open_store(scratch("journaled"), cache_bytes);
}

static struct tl_store *new_store(const char *name, size_t cache_bytes)
{
    remove(scratch(name));
    return open_store(scratch(name), cache_bytes);
}

struct player {
    record_list records;
    size_t sent;
};

static struct edit next_edit(struct player *player, uint64_t *seed, int64_t now)
{
    int64_t left = (int64_t)(player->records.count - player->sent);
    if (left == 0) {
        player->sent = 0;
        return (struct edit){0};
    }
    if (player->sent > 0 && draw(seed, 30) == 0)
        return (struct edit){.extras = "{\"tags\":{\"map\":\"a\"}}"};
    struct edit edit = {player->records.items + player->sent, 1, SECONDS(now)};
    bool is_in_run = left > 50 && player->records.items[player->sent].has == (TL_HAS_FRAME | TL_HAS_SESSION);
    edit.count += (size_t)(is_in_run ? draw(seed, tl_min(left, 300)) : 0);
    player->sent += edit.count;
    return edit;
}

/* Gives how many matches were in the backlog after each step, in all. */
static size_t play_both(uint64_t seed, size_t cache_bytes)
{
    struct tl_store *plain = new_store("plain", 0);
    struct tl_store *journaled = new_store("journaled", cache_bytes);
    struct player players[MATCHES] = {0};
    size_t backlogged = 0;
    for (size_t i = 0; i < MATCHES; i++)
        players[i].records = random_match(seed * MATCHES + i);
    for (int64_t now = 1; now <= 300; now++) {
        size_t turn = (size_t)draw(&seed, now / 100 == 1 ? 2 : MATCHES); /* Some fall idle for a while. */
        struct edit edit = next_edit(&players[turn], &seed, now);
        assert_number(apply_edit(plain, IDS[turn], edit), TL_OK);
        assert_number(apply_edit(journaled, IDS[turn], edit), TL_OK);
        if (draw(&seed, 25) == 0)
            journaled = after_crash(journaled, cache_bytes);
        char *want = answers_of(plain, now);
        assert_says(journaled, now, want);
        free(want);
        require(plain->backlog->items == NULL);
        backlogged += HASH_COUNT(journaled->backlog->items);
    }
    for (size_t i = 0; i < MATCHES; i++)
        TL_RELEASE(players[i].records);
    tl_store_close(plain);
    tl_store_close(journaled);
    return backlogged;
}

static void the_journal_changes_no_answer_even_after_a_crash(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++)
        require(play_both(seed, seed % 2 ? CACHE_BYTES : 12 << 10) > 100);
}

/* Matches open with frame 0, ten seconds before a midnight. */
static enum tl_code tick(struct tl_store *store, const char *id, int64_t frame, int64_t arrival_us)
{
    struct tl_record record = {.has = TL_HAS_FRAME | TL_HAS_SESSION | (frame == 0 ? TL_HAS_UTC : 0),
                               .event = frame == 0 ? TL_START : TL_NO_EVENT,
                               .frame = frame,
                               .session = {SECONDS(frame)},
                               .utc = {20000 * TL_DAY_US - SECONDS(10)}};
    return apply(store, id, &record, 1, arrival_us);
}

static void an_idle_match_does_not_hold_the_journal_back(void **state)
{
    (void)state;
    struct tl_store *store = new_store("journaled", CACHE_BYTES);
    require(tick(store, "a", 0, 0) == TL_OK && tick(store, "a", 1, 0) == TL_OK);
    for (int64_t frame = 0; frame < 500; frame++) {
        assert_number(tick(store, "b", frame, 0), TL_OK);
        require(journal_rows(store) <= 50);
    }
    require(tl_backlog_find(store->backlog, "a") == NULL && tl_backlog_find(store->backlog, "b") != NULL);
    assert_number(tick(store, "c", 0, SECONDS(61)), TL_OK);
    assert_number(journal_rows(store), 0);
    tl_store_close(store);
}

static struct tl_store *store_at_frame(int64_t last, const char *name, size_t cache_bytes)
{
    struct tl_store *store = new_store(name, cache_bytes);
    for (int64_t frame = 0; frame <= last; frame++)
        assert_number(tick(store, "a", frame, 0), TL_OK);
    return store;
}

static struct tl_store *open_damaged(const char *sql, struct tl_error *error)
{
    sqlite3 *database;
    struct tl_store *store = store_at_frame(3, "journaled", CACHE_BYTES);
    require(tick(store, "b", 0, 0) == TL_OK && tick(store, "b", 1, 0) == TL_OK);
    assert_number(apply(store, "b", &(struct tl_record){.event = TL_END}, 1), TL_OK);
    remove(scratch("crashed"));
    require(tl_store_backup(scratch("journaled"), scratch("crashed"), NULL));
    tl_store_close(store);
    require(sqlite3_open(scratch("crashed"), &database) == SQLITE_OK &&
            sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    return tl_store_open(scratch("crashed"), CACHE_BYTES, error);
}

static enum tl_code code_of(struct tl_store *store, const char *id)
{
    struct tl_error error = {TL_OK};
    tl_match_release(tl_store_get(store, id, &error));
    return error.code;
}

/* "a" has batches in the journal, and "b" has been folded. */
static void assert_damages(const char *sql, enum tl_code a, enum tl_code b)
{
    struct tl_error error;
    struct tl_store *store = open_damaged(sql, &error);
    for (int start = 0; start < 2; start++) {
        assert_ok(store != NULL, error);
        assert_number(code_of(store, "a"), a);
        assert_number(code_of(store, "b"), b);
        assert_number(tick(store, "a", 4 + start, 0), a);
        assert_number(tick(store, "c", start, 0), TL_OK);
        tl_store_close(store);
        store = start == 0 ? tl_store_open(scratch("crashed"), CACHE_BYTES, &error) : NULL;
    }
}

static void a_match_that_lost_batches_is_damaged_and_no_other_is(void **state)
{
    (void)state;
    assert_damages("DELETE FROM journal WHERE stamp = 3", TL_BAD_FILE, TL_OK);
    assert_damages("UPDATE journal SET batches = substr(batches, 1, 20)", TL_BAD_FILE, TL_OK);
    assert_damages("UPDATE journal SET checksum = checksum + 1 WHERE stamp = 4", TL_BAD_FILE, TL_OK);
    assert_damages("UPDATE matches SET head = x'00' WHERE id = 'a'", TL_BAD_FILE, TL_OK);
    assert_damages("UPDATE matches SET head = x'00' WHERE id = 'b'", TL_OK, TL_BAD_FILE);
}

/* Frame 10 is journaled, 11 crosses midnight and so folds the match, and 12 begins a item. */
static bool tick_through(enum fault kind, long nth, bool lasting)
{
    static char *wants[13];
    for (int64_t frame = 9; frame < 13 && wants[12] == NULL; frame++) {
        struct tl_store *plain = store_at_frame(frame, "plain", 0);
        wants[frame] = answers_of(plain, 0);
        tl_store_close(plain);
    }
    struct tl_store *store = store_at_frame(9, "journaled", CACHE_BYTES);
    int64_t frame = 10;
    arm_fault(kind, nth, lasting);
    while (frame < 13 && tick(store, "a", frame, 0) == TL_OK)
        frame++;
    bool met = disarm_fault();
    assert_says(store, 0, wants[frame - 1]);
    for (; frame < 13; frame++)
        assert_number(tick(store, "a", frame, 0), TL_OK);
    store = after_crash(store, CACHE_BYTES);
    assert_says(store, 0, wants[12]);
    tl_store_close(store);
    return met;
}

static bool replay_through(enum fault kind, long nth, bool lasting)
{
    struct tl_store *store = store_at_frame(3, "journaled", CACHE_BYTES);
    char *want = answers_of(store, 0);
    remove(scratch("crashed"));
    require(tl_store_backup(scratch("journaled"), scratch("crashed"), NULL));
    tl_store_close(store);
    const char *crashed = scratch("crashed");
    arm_fault(kind, nth, lasting);
    tl_store_close(tl_store_open(crashed, CACHE_BYTES, &(struct tl_error){0}));
    bool met = disarm_fault();
    store = open_store(crashed, CACHE_BYTES);
    assert_says(store, 0, want);
    tl_store_close(store);
    free(want);
    return met;
}

static void no_fault_loses_or_doubles_a_batch(void **state)
{
    (void)state;
    require(for_every_fault(tick_through, FAULT_KINDS) > 100);
    require(for_every_fault(replay_through, FAULT_KINDS) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_journal_changes_no_answer_even_after_a_crash),
        cmocka_unit_test(an_idle_match_does_not_hold_the_journal_back),
        cmocka_unit_test(a_match_that_lost_batches_is_damaged_and_no_other_is),
        cmocka_unit_test(no_fault_loses_or_doubles_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
