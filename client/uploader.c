#include "client/uploader.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "system/clocks.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_write.h"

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
    return tl_client_open(&uploader->client, url, credentials, error) && tl_check_match_url(&uploader->client, error);
}

void tl_uploader_close(struct tl_uploader *uploader)
{
    tl_client_close(&uploader->client);
}

void tl_uploader_doubt(struct tl_uploader *uploader)
{
    uploader->in_step = false;
    uploader->cursor = (struct tl_cursor){0};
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

static bool get_in_step(struct tl_uploader *uploader, const struct tl_timeline *timeline, struct tl_error *error)
{
    json_t *summary;
    struct tl_held held = {0};
    if (tl_client_json(&uploader->client, &(struct tl_call){.path = ""}, &summary, error)) {
        uploader->in_step = find_held(uploader, timeline, summary, &held, error);
    } else if (error->code == TL_NO_SUCH_MATCH) {
        uploader->in_step =
            uploader->held.stored == 0 ||
            tl_fail(error, TL_NO_SUCH_MATCH,
                    "the match was deleted from the service during its upload; to bring it back, push the "
                    "file again");
    }
    json_decref(summary);
    if (uploader->in_step) {
        uploader->is_confirmed &= held.next_seq == uploader->held.next_seq && held.digest == uploader->held.digest;
        uploader->held = held;
    }
    return uploader->in_step;
}

static bool make_batch(struct tl_walk *walk, tl_bytes *body, struct tl_error *error)
{
    int64_t first = walk->at.entries;
    bool ok = TL_APPEND(*body, TL_FILE_HEADER, TL_FILE_HEADER_BYTES) || tl_no_memory(error);
    while (ok && !walk->done && body->count < BATCH_BYTES && walk->at.entries - first < BATCH_RECORDS)
        ok = tl_write_records(walk, BLOCK_FRAMES, body, error);
    return ok;
}

static bool post(struct tl_uploader *uploader, tl_bytes body, struct tl_held *held, struct tl_error *error)
{
    char path[64];
    json_t *reply;
    snprintf(path, sizeof path, "/records?seq=%" PRId64, uploader->held.next_seq);
    struct tl_call call = {"POST", path, "Content-Type: application/vnd.tickline", body.items, body.count, NULL, NULL};
    bool ok = tl_client_json(&uploader->client, &call, &reply, error) &&
              read_held(reply, uploader->follows_corrections, held, error);
    json_decref(reply);
    return ok;
}

static bool send_batch(struct tl_uploader *uploader, const struct tl_timeline *timeline, uint64_t whole_digest,
                       struct tl_error *error)
{
    struct tl_walk walk;
    struct tl_held held;
    tl_bytes body = {0};
    tl_walk_begin(&walk, timeline, uploader->cursor, error);
    uploader->in_step = make_batch(&walk, &body, error) && post(uploader, body, &held, error) &&
                        (held.digest == (walk.done ? whole_digest : walk.at.digest) || holds_another(error));
    tl_walk_end(&walk);
    TL_RELEASE(body);
    if (!uploader->in_step)
        return false;
    uploader->sent += held.stored - uploader->held.stored;
    uploader->held = held;
    uploader->cursor = walk.at;
    uploader->is_confirmed = true;
    return true;
}

/* A service of an earlier release has no such route, and nothing more can be learnt from it. */
static bool confirm(struct tl_uploader *uploader, struct tl_error *error)
{
    json_t *reply;
    struct tl_held held = uploader->held;
    bool answered = tl_client_json(&uploader->client,
                                   &(struct tl_call){.method = "POST", .path = "/confirm", .body = ""}, &reply, error);
    uploader->in_step = uploader->is_confirmed =
        (answered ? read_held(reply, uploader->follows_corrections, &held, error) : error->code == TL_NO_SUCH_ROUTE) &&
        (held.digest == uploader->held.digest ||
         tl_fail(error, TL_WRONG_SEQ, "the match changed meanwhile; try again"));
    json_decref(reply);
    return uploader->is_confirmed;
}

static bool send_next(struct tl_uploader *uploader, const struct tl_timeline *timeline, uint64_t whole_digest,
                      struct tl_error *error)
{
    if (uploader->held.digest != whole_digest)
        return send_batch(uploader, timeline, whole_digest, error);
    return uploader->is_confirmed || uploader->held.stored == 0 || confirm(uploader, error);
}

enum tl_progress tl_uploader_step(struct tl_uploader *uploader, const struct tl_timeline *timeline,
                                  struct tl_error *error)
{
    struct tl_summary ours;
    tl_summary_of(timeline, &ours);
    if ((uploader->in_step || get_in_step(uploader, timeline, error)) &&
        send_next(uploader, timeline, ours.digest, error)) {
        uploader->failures = 0;
        return uploader->held.digest == ours.digest ? TL_CAUGHT_UP : TL_MORE_TO_SEND;
    }
    uploader->failures++;
    /* A token may be refused only while the service's are being changed. */
    bool may_pass = error->code == TL_UNAVAILABLE || error->code == TL_WRONG_SEQ || error->code == TL_UNAUTHORIZED;
    return may_pass ? TL_FAILED : TL_GAVE_UP;
}

/* Jitter keeps a fleet of servers from coming back all at once. */
int64_t tl_uploader_backoff_ms(struct tl_uploader *uploader)
{
    int64_t longest = tl_min((int64_t)FIRST_BACKOFF_MS << tl_min(uploader->failures, 16), LONGEST_BACKOFF_MS);
    uploader->jitter = tl_hash_word(uploader->jitter, 0);
    return tl_max(longest / 2, uploader->client.retry_after_ms) + (int64_t)(uploader->jitter % (uint64_t)(longest / 2));
}
