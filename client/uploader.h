/* Brings a service's copy of a match up to a timeline, exactly once, however often either side fails or restarts.
 *
 * It keeps nothing on disk. Whenever it is in doubt it reads the service's count and digest, proves that they are those
 * of a prefix of the timeline, and goes on from there. `seq` keeps a request that arrives late from being stored twice.
 *
 * A database can show a batch that its standby has yet to get. So what was only read is confirmed before it counts.
 *
 * Once a match is corrected, the service gives a second count and digest: those of its `original`, the records as they
 * were appended. A timeline may go on from either.
 */
#pragma once

#include "timeline/model/walk.h"

struct json_t;
struct tl_client;
struct tl_credentials;

/* A batch that has been made and not yet answered, and what the service should hold after it. */
struct tl_made_batch {
    tl_bytes body;
    struct tl_cursor cursor;
    uint64_t digest, beside_hash;
    bool has_trail;
};

/* In a pool it begins zeroed but for `id` and `jitter`, and is lent a `client` for each step. */
struct tl_uploader {
    struct tl_client *client;
    const char *id;    /* NULL if the client's URL is the match's own. */
    bool in_step;      /* `held` and `cursor` are known to be right. */
    bool is_confirmed; /* `held` was acknowledged, and not only read. */
    /* The timeline goes on from the corrected match, and not from its original. */
    bool follows_corrections;
    struct tl_held {
        int64_t stored, next_seq;
        uint64_t digest;
    } held;
    uint64_t beside_hash; /* Of the tags and parts that need no sending. */
    struct tl_cursor cursor;
    struct tl_made_batch batch;
    int64_t version; /* The match's, when it was last read. */
    int64_t sent;    /* Records that this uploader has added. */
    int failures;    /* In a row. */
    uint64_t jitter;
};

/* With a client of its own. `url` is a match's. Close the uploader whatever the result. */
bool tl_uploader_open(struct tl_uploader *uploader, const char *url, struct tl_credentials credentials,
                      struct tl_error *error);
void tl_uploader_close(struct tl_uploader *uploader);

enum tl_progress { TL_CAUGHT_UP, TL_MORE_TO_SEND, TL_FAILED, TL_GAVE_UP };

/* Sends at most one batch. From call to call the timeline may grow, and must not otherwise change. */
enum tl_progress tl_uploader_step(struct tl_uploader *uploader, const struct tl_timeline *timeline,
                                  struct tl_error *error);
/* Call it before going on with a timeline that may not have grown from the last one. */
void tl_uploader_recheck(struct tl_uploader *uploader);
/* How long to wait after TL_FAILED. */
int64_t tl_uploader_backoff_ms(struct tl_uploader *uploader);

/* A step in parts, for an uploader that is in step, and whose batch travels with others (batches.h). */

/* Fills `batch`, unless that still waits for its answer. Its body stays empty if there is nothing to send. */
bool tl_uploader_make_batch(struct tl_uploader *uploader, const struct tl_timeline *timeline, struct tl_error *error);
/* Takes the service's answer to it: a receipt, or with NULL the `error` that it gave. */
bool tl_uploader_settle(struct tl_uploader *uploader, struct json_t *receipt, struct tl_error *error);
/* What a step has come to, given whether it went well. */
enum tl_progress tl_uploader_conclude(struct tl_uploader *uploader, const struct tl_timeline *timeline, bool ok,
                                      const struct tl_error *error);
/* For a batch that a busy service has refused. The next one begins where it did, and has all that has come since, so an
 * end is not held up behind it. Reading the match's state first would add to the load, and `seq` makes that needless.
 */
void tl_uploader_put_off(struct tl_uploader *uploader);
