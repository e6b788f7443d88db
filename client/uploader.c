#include "client/uploader.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/id.h"
#include "client/client.h"
#include "system/clocks.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/add_entry.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_write.h"
#include "timeline/tkl/tags.h"

enum {
    BLOCK_FRAMES = 4096,
    /* A batch stops at the first block that passes either of these. It then fits the 1 MB that proxies often allow. */
    BATCH_BYTES = 512 << 10,
    BATCH_RECORDS = 1000000,
    FIRST_BACKOFF_MS = 100,
    LONGEST_BACKOFF_MS = 10000,
};

bool tl_uploader_open(struct tl_uploader *uploader, const char *url, struct tl_credentials credentials,
                      struct tl_error *error)
{
    *uploader = (struct tl_uploader){.jitter = tl_hash_bytes((uint64_t)tl_system_utc_clock(NULL).us, url, strlen(url))};
    uploader->client = calloc(1, sizeof *uploader->client);
    if (uploader->client == NULL)
        return tl_no_memory(error);
    return tl_client_open(uploader->client, url, credentials, error) && tl_check_match_url(uploader->client, error);
}

void tl_uploader_close(struct tl_uploader *uploader)
{
    if (uploader->client != NULL)
        tl_client_close(uploader->client);
    free(uploader->client);
    TL_RELEASE(uploader->batch.body);
}

void tl_uploader_recheck(struct tl_uploader *uploader)
{
    uploader->in_step = false;
    uploader->cursor = (struct tl_cursor){0};
}

/* `call` has a path under the match's. */
static bool ask(const struct tl_uploader *uploader, struct tl_call call, json_t **reply, struct tl_error *error)
{
    char path[TL_MAX_ID + 64];
    if (uploader->id != NULL) {
        snprintf(path, sizeof path, "/v1/matches/%s%s", uploader->id, call.path);
        call.path = path;
    }
    return tl_client_json(uploader->client, &call, reply, error);
}

/* 0 if the timeline has nothing beside its records. */
static uint64_t hash_beside(const struct tl_timeline *timeline)
{
    uint64_t hash = 0;
    for (const tl_bytes *const *bytes = (const tl_bytes *[]){&timeline->tags, &timeline->parts, &timeline->trail, NULL};
         *bytes != NULL; bytes++)
        hash = (*bytes)->count > 0 ? tl_hash_bytes(hash, (*bytes)->items, (*bytes)->count) : hash;
    return hash;
}

/* A match that is over takes only the tags that it lacks. */
static bool lacks_tags(const json_t *summary, tl_bytes tags)
{
    bool is_over = json_is_string(json_object_get(summary, "outcome"));
    struct tl_tag tag;
    for (size_t at = 0; tl_next_tag(tags, &at, &tag);) {
        const char *value = json_string_value(json_object_get(json_object_get(summary, "tags"), tag.name));
        if (value == NULL || (!is_over && strcmp(value, tag.value) != 0))
            return true;
    }
    return false;
}

static bool read_held(json_t *reply, bool follows_corrections, struct tl_held *held, struct tl_error *error)
{
    json_t *original = follows_corrections ? NULL : json_object_get(reply, "original");
    json_int_t stored;
    json_int_t next_seq;
    const char *digest;
    if (json_unpack(original != NULL ? original : reply, "{sI ss}", "stored", &stored, "digest", &digest) != 0 ||
        json_unpack(reply, "{sI}", "next_seq", &next_seq) != 0 || stored < 1)
        return tl_fail_as_foreign(200, error);
    *held = (struct tl_held){stored, next_seq, strtoull(digest, NULL, 16)};
    return true;
}

static bool holds_another(struct tl_error *error)
{
    return tl_fail(
        error, TL_CONFLICT,
        "the service holds a different match under this id, or more of it than this file has; use another id, "
        "or delete that match first");
}

static bool find_prefix(const struct tl_timeline *timeline, json_t *summary, bool follows_corrections,
                        struct tl_held *held, struct tl_cursor *cursor, bool *found, struct tl_error *error)
{
    json_t *epochs = json_object_get(summary, "epochs");
    json_t *until = json_object_get(json_array_get(epochs, json_array_size(epochs) - 1), "to_us");
    return read_held(summary, follows_corrections, held, error) &&
           tl_find_prefix(timeline, (struct tl_prefix){held->stored, held->digest, json_integer_value(until)}, cursor,
                          found, error);
}

/* A correction that drops the end leaves a prefix of the original file, and sending the rest would undo it. So where
 * the timeline goes on from both, the corrected match counts only if it accounts for more.
 */
static bool find_held(struct tl_uploader *uploader, const struct tl_timeline *timeline, json_t *summary,
                      struct tl_held *held, struct tl_error *error)
{
    struct tl_held corrected = {0};
    struct tl_cursor cursor = {0};
    bool found = false;
    bool found_corrected = false;
    uploader->version = json_integer_value(json_object_get(summary, "version"));
    if (!find_prefix(timeline, summary, uploader->follows_corrections, held, &uploader->cursor, &found, error) ||
        (uploader->version > 0 && !uploader->follows_corrections &&
         !find_prefix(timeline, summary, true, &corrected, &cursor, &found_corrected, error)))
        return false;
    if (found_corrected && (!found || corrected.stored > held->stored)) {
        uploader->follows_corrections = true;
        uploader->cursor = cursor;
        *held = corrected;
    }
    return found || found_corrected || holds_another(error);
}

/* The service has, or had, just these records, and one side has dropped most of the frames since. */
static bool was_thinned(const struct tl_timeline *timeline, const json_t *summary)
{
    const char *held = json_string_value(json_object_get(summary, "digest"));
    const char *before = json_string_value(json_object_get(json_object_get(summary, "thinned"), "digest"));
    struct tl_thinning own;
    return (before != NULL && strtoull(before, NULL, 16) == tl_digest_of(timeline)) ||
           (held != NULL && tl_thinning_of(timeline, &own) && strtoull(held, NULL, 16) == own.digest);
}

static bool take_as_held(struct tl_uploader *uploader, const struct tl_timeline *timeline, json_t *summary)
{
    uploader->cursor = tl_cursor_at_end(timeline);
    uploader->held = (struct tl_held){uploader->cursor.entries,
                                      json_integer_value(json_object_get(summary, "next_seq")), tl_digest_of(timeline)};
    uploader->beside_hash = hash_beside(timeline);
    uploader->in_step = uploader->is_confirmed = true;
    json_decref(summary);
    return true;
}

static bool get_in_step(struct tl_uploader *uploader, const struct tl_timeline *timeline, struct tl_error *error)
{
    json_t *summary;
    struct tl_held held = {0};
    if (ask(uploader, (struct tl_call){.path = ""}, &summary, error)) {
        if (was_thinned(timeline, summary))
            return take_as_held(uploader, timeline, summary);
        uploader->in_step = find_held(uploader, timeline, summary, &held, error);
    } else if (error->code == TL_NO_SUCH_MATCH) {
        uploader->in_step =
            uploader->held.stored == 0 ||
            tl_fail(error, TL_NO_SUCH_MATCH,
                    "the match was deleted from the service during its upload; to bring it back, push the "
                    "file again");
    }
    /* A summary does not show all parts, so those are sent once in any case. The service takes what it lacks. */
    if (lacks_tags(summary, timeline->tags))
        uploader->beside_hash = 0;
    else if (timeline->parts.count + timeline->trail.count == 0)
        uploader->beside_hash = hash_beside(timeline);
    json_decref(summary);
    if (uploader->in_step) {
        uploader->is_confirmed &= held.next_seq == uploader->held.next_seq && held.digest == uploader->held.digest;
        uploader->held = held;
    }
    return uploader->in_step;
}

static bool has_all(const struct tl_uploader *uploader, const struct tl_timeline *timeline)
{
    return tl_is_empty(timeline) ||
           (uploader->held.digest == tl_digest_of(timeline) && uploader->beside_hash == hash_beside(timeline));
}

/* Tags go at once. Parts and the trail may name any instant, so they wait for the last of the records. */
static bool add_beside(const struct tl_timeline *timeline, bool is_last, struct tl_made_batch *batch)
{
    bool has_more = timeline->parts.count + timeline->trail.count > 0;
    if (has_more && !is_last)
        return true;
    batch->beside_hash = hash_beside(timeline);
    batch->has_trail = timeline->trail.count > 0;
    return tl_write_beside(timeline, &batch->body);
}

bool tl_uploader_make_batch(struct tl_uploader *uploader, const struct tl_timeline *timeline, struct tl_error *error)
{
    if (uploader->batch.body.count > 0 || has_all(uploader, timeline))
        return true;
    struct tl_made_batch batch = {.beside_hash = uploader->beside_hash};
    struct tl_walk walk;
    tl_walk_begin(&walk, timeline, uploader->cursor, error);
    bool ok = TL_APPEND(batch.body, TL_FILE_HEADER, TL_FILE_HEADER_BYTES) || tl_no_memory(error);
    while (ok && !walk.done && batch.body.count < BATCH_BYTES &&
           walk.at.entries - uploader->cursor.entries < BATCH_RECORDS)
        ok = tl_write_records(&walk, BLOCK_FRAMES, &batch.body, error);
    if (ok && batch.beside_hash != hash_beside(timeline))
        ok = add_beside(timeline, walk.done, &batch) || tl_no_memory(error);
    batch.cursor = walk.at;
    batch.digest = walk.done ? tl_digest_of(timeline) : walk.at.digest;
    tl_walk_end(&walk);
    if (ok)
        uploader->batch = batch;
    else
        TL_RELEASE(batch.body);
    return ok;
}

bool tl_uploader_settle(struct tl_uploader *uploader, json_t *receipt, struct tl_error *error)
{
    const struct tl_made_batch *batch = &uploader->batch;
    struct tl_held held = uploader->held;
    TL_RELEASE(uploader->batch.body);
    /* A batch that has brought a trail has made the match a corrected one, which the timeline is. */
    uploader->follows_corrections |= batch->has_trail;
    uploader->in_step = receipt != NULL && read_held(receipt, uploader->follows_corrections, &held, error) &&
                        (held.digest == batch->digest || holds_another(error));
    if (!uploader->in_step)
        return false;
    uploader->sent += held.stored - uploader->held.stored;
    uploader->held = held;
    uploader->cursor = batch->cursor;
    uploader->beside_hash = batch->beside_hash;
    uploader->is_confirmed = true;
    return true;
}

void tl_uploader_put_off(struct tl_uploader *uploader)
{
    TL_RELEASE(uploader->batch.body);
}

static bool send_batch(struct tl_uploader *uploader, struct tl_error *error)
{
    char path[48];
    json_t *reply;
    tl_bytes body = uploader->batch.body;
    snprintf(path, sizeof path, "/records?seq=%" PRId64, uploader->held.next_seq);
    bool answered =
        ask(uploader, (struct tl_call){"POST", path, "Content-Type: application/vnd.tickline", body.items, body.count},
            &reply, error);
    bool ok = tl_uploader_settle(uploader, answered ? reply : NULL, error);
    json_decref(reply);
    return ok;
}

static bool confirm(struct tl_uploader *uploader, struct tl_error *error)
{
    json_t *reply;
    struct tl_held held = uploader->held;
    bool answered = ask(uploader, (struct tl_call){.method = "POST", .path = "/confirm", .body = ""}, &reply, error);
    uploader->in_step = uploader->is_confirmed =
        answered && read_held(reply, uploader->follows_corrections, &held, error) &&
        (held.digest == uploader->held.digest ||
         tl_fail(error, TL_WRONG_SEQ, "the match changed meanwhile; try again"));
    json_decref(reply);
    return uploader->is_confirmed;
}

static bool send_next(struct tl_uploader *uploader, const struct tl_timeline *timeline, struct tl_error *error)
{
    if (!tl_uploader_make_batch(uploader, timeline, error))
        return false;
    if (uploader->batch.body.count > 0)
        return send_batch(uploader, error);
    return uploader->is_confirmed || uploader->held.stored == 0 || confirm(uploader, error);
}

enum tl_progress tl_uploader_step(struct tl_uploader *uploader, const struct tl_timeline *timeline,
                                  struct tl_error *error)
{
    bool ok = (uploader->in_step || get_in_step(uploader, timeline, error)) && send_next(uploader, timeline, error);
    return tl_uploader_conclude(uploader, timeline, ok, error);
}

enum tl_progress tl_uploader_conclude(struct tl_uploader *uploader, const struct tl_timeline *timeline, bool ok,
                                      const struct tl_error *error)
{
    uploader->failures = ok ? 0 : uploader->failures + 1;
    if (ok)
        return has_all(uploader, timeline) ? TL_CAUGHT_UP : TL_MORE_TO_SEND;
    /* A token may be refused only while the service's are being changed. */
    bool may_pass = error->code == TL_UNAVAILABLE || error->code == TL_WRONG_SEQ || error->code == TL_UNAUTHORIZED;
    return may_pass ? TL_FAILED : TL_GAVE_UP;
}

/* Jitter keeps a fleet of servers from coming back all at once. */
int64_t tl_uploader_backoff_ms(struct tl_uploader *uploader)
{
    int64_t longest = tl_min((int64_t)FIRST_BACKOFF_MS << tl_min(uploader->failures, 16), LONGEST_BACKOFF_MS);
    uploader->jitter = tl_hash_word(uploader->jitter, 0);
    return tl_max(longest / 2, uploader->client->retry_after_ms) +
           (int64_t)(uploader->jitter % (uint64_t)(longest / 2));
}
