/* A request on its way through the service, and its reply.
 *
 * It has no lock, since only one thread has it at a time. That is its loop's thread, except while its connection is
 * suspended (suspend.h). Then it belongs to the worker or the store's thread that it was handed to, until that resumes
 * it.
 */
#pragma once

#include <jansson.h>
#include <microhttpd.h>

#include "formats/beside/annotations.h"
#include "http/net/loop.h"
#include "http/net/watchdog.h"
#include "http/net/workers.h"
#include "http/request/route.h"
#include "http/request/service.h"
#include "http/signing/token.h"
#include "store/matches/job.h"
#include "store/queries/eras.h"

enum { TL_MAX_BODY = 32 << 20, TL_MAX_FILE = 256 << 20, TL_MAX_ARGUMENTS = 32 };

/* A reply that is made piece by piece. It is the first member of a route's own state. */
struct tl_stream {
    /* Does a little of the work, and appends what that gives, which may be nothing. It sets `done` at the end. */
    bool (*next)(struct tl_stream *stream, tl_bytes *out);
    void (*close)(struct tl_stream *stream);
    bool done;
    MHD_ContentReaderCallback read; /* In place of `next`, for a stream that waits for its pieces. */
};

struct tl_reply {
    unsigned status;
    const char *type;
    tl_bytes body;
    size_t sent;
    struct tl_stream *stream;
    json_t *problem;            /* Fields that a problem has besides the usual ones. */
    const char *const *headers; /* More of them: names and values in turn, and then NULL. */
    bool is_gzipped;
    char allow[48];
    char etag[64]; /* Without its quotes. */
    char *link;    /* To a list's next page, or NULL. */
};

struct tl_argument {
    const char *name, *value;
};

/* What a route's `prepare` leaves for its `on_editor`. */
struct tl_prepared {
    struct tl_annotation_batch annotations;
    uint64_t body_hash;
    json_t *ignored;
};

/* For a route that waits for a change to any match (live/waiting.h). */
struct tl_wait {
    bool is_due;                  /* The route failed only because it has nothing to tell yet. */
    int64_t until_us;             /* On the monotonic clock, or 0 before its first run. */
    int64_t pulse;                /* The store's, from before its latest run. */
    struct tl_feed_cursor cursor; /* How far it has read the feed. */
};

struct tl_request {
    struct tl_job job; /* Its error is the request's. */
    struct tl_server *server;
    struct tl_loop *loop;
    struct MHD_Connection *connection;
    struct tl_watched *watched;
    enum { TL_NEW, TL_RECEIVING, TL_WAITING, TL_ANSWERED } stage;
    bool refused, was_handed_over, has_job, has_reply, keeps_body;
    bool is_stale; /* Its route failed only because `match` has changed since, and is to run again. */
    int64_t began_us;
    int64_t patience_us; /* While it waits for another thread, the time that its client had left. */
    struct tl_work work;
    char method[16];
    const struct tl_route *route;
    struct tl_grant grant;
    const char *id, *name; /* The path's first and second parameter. */
    struct tl_argument arguments[TL_MAX_ARGUMENTS];
    size_t argument_count;
    const char *version; /* The argument that asks for an earlier version, which routes do not see. */
    tl_bytes body;
    size_t received;
    struct tl_match *match; /* For a route that reads one. */
    struct tl_prepared prepared;
    struct tl_wait wait;
    struct tl_reply reply;
    char *decoded; /* Room to take `target` apart in. */
    char target[];
};
