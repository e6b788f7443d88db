/* A request on its way through the service, and what a route's functions can do with it. */
#pragma once

#include <microhttpd.h>

#include "http/listen.h"
#include "http/log.h"
#include "http/server.h"
#include "http/watchdog.h"
#include "http/workers.h"
#include "timeline/text/answers.h"

enum { TL_MAX_BODY = 32 << 20, TL_MAX_ARGUMENTS = 32 };

#define TL_JSON_TYPE "application/json"
#define TL_LINES_TYPE "application/x-ndjson"
#define TL_CSV_TYPE "text/csv"
#define TL_TKL_TYPE "application/vnd.tickline"

struct tl_server {
    const struct tl_server_options *options;
    struct tl_store *store;
    struct tl_listener listener;
    struct tl_loop *loops;
    size_t loop_count;
    struct tl_workers readers, listers; /* For slow reads of one match, and of many. Neither kind holds up the other. */
    struct tl_watchdog watchdog;
    struct tl_log log;
    struct tl_metrics *metrics;
    struct tl_hub *hub;
    atomic_size_t body_bytes; /* Held by all requests together. */
    atomic_bool stopping;
    atomic_uint suspended, unanswered; /* Requests that wait for another thread, and changes not yet answered. */
    char url[352];
};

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
    char etag[64];   /* Without its quotes. */
    char link[1024]; /* To a list's next page. */
};

struct tl_argument {
    const char *name, *value;
};

struct tl_request {
    struct tl_job job; /* Its error is the request's. */
    struct tl_server *server;
    struct tl_loop *loop;
    struct MHD_Connection *connection;
    struct tl_watched *watched;
    enum { TL_NEW, TL_RECEIVING, TL_WAITING, TL_ANSWERED } stage;
    bool refused, has_job, has_reply, keeps_body;
    int64_t began_us;
    int64_t patience_us; /* While it waits for another thread, the time that its client had left. */
    struct tl_work work;
    char method[16];
    const struct tl_route *route;
    const char *id, *name; /* The path's first and second parameter. */
    struct tl_argument arguments[TL_MAX_ARGUMENTS];
    size_t argument_count;
    tl_bytes body;
    size_t received;
    struct tl_match *match; /* For a route that reads one. */
    struct tl_reply reply;
    char *decoded; /* Room to take `target` apart in. */
    char target[];
};

/* Who may use a route, where the service has tokens. */
enum tl_need { TL_ANYONE, TL_READER, TL_READER_OR_RECORDER, TL_RECORDER, TL_WRITER };

struct tl_route {
    const char *method, *path;
    enum tl_need need;
    /* The query's names with a space around each, and + after one that may repeat. NULL if the route checks them. */
    const char *arguments;
    /* A route has one of these five, and its name says which thread runs it. */

    /* The thread that serves the connection. It must be quick, and so must not stream. */
    bool (*on_loop)(struct tl_request *request, struct tl_error *error);
    /* The same, with `match` loaded. If that is not in memory, a reader runs it instead. */
    bool (*on_loop_with_match)(struct tl_request *request, struct tl_error *error);
    /* A reader, with `match` loaded. */
    bool (*on_reader)(struct tl_request *request, struct tl_error *error);
    /* A lister, for questions about many matches. */
    bool (*on_lister)(struct tl_request *request, struct tl_error *error);
    /* One of the store's editors, as a job that changes the match. */
    enum tl_verdict (*on_editor)(struct tl_request *request, struct tl_match *draft, struct tl_error *error);

    /* For a change to a part of a match, which may be absent: whether it is there. */
    bool (*has_part)(const struct tl_match *match, const char *name);
    bool takes_damaged; /* As in struct tl_job. */
};

/* routes.c */

extern const struct tl_route TL_ROUTES[];
extern const size_t TL_ROUTE_COUNT;

/* target.c */

bool tl_find_route(struct tl_request *request, struct tl_error *error);
/* Checks the path's parameters, and takes the query apart. */
bool tl_read_arguments(struct tl_request *request, struct tl_error *error);

/* NULL if absent. */
const char *tl_argument(const struct tl_request *request, const char *name);
/* These leave `value` alone if the argument is absent. */
bool tl_integer_argument(const struct tl_request *request, const char *name, int64_t least, int64_t most,
                         int64_t *value, struct tl_error *error);
bool tl_day_argument(const struct tl_request *request, const char *name, int64_t *value, struct tl_error *error);

/* headers.c */

/* NULL if absent. */
const char *tl_header(const struct tl_request *request, const char *name);
/* Whether a header is `word`, in any case and with any parameters. */
bool tl_header_is(const struct tl_request *request, const char *name, const char *word);
/* Whether a list such as Accept prefers `other` to `usual`. If it names `other`, a tie is enough. */
bool tl_prefers(const struct tl_request *request, const char *header, const char *other, const char *usual);

/* conditions.c */

/* Marks the reply as one view of something that has an identity and a revision, so that it can be cached until that
 * changes. */
void tl_tag_reply(struct tl_request *request, uint64_t identity, int64_t revision);
/* Holds a read to If-Match and If-None-Match, once it has its reply. That may become a 304. */
bool tl_check_read_conditions(struct tl_request *request, struct tl_error *error);
/* The same for a change, and the match as it is before that. */
bool tl_check_change_conditions(const struct tl_request *request, const struct tl_match *match, struct tl_error *error);

/* access.c */

bool tl_check_exposure(const struct tl_server *server, struct tl_error *error);
bool tl_check_access(const struct tl_request *request, struct tl_error *error);
/* The request's origin if --cors-origin admits it, or NULL. */
const char *tl_admitted_origin(const struct tl_request *request);

/* body.c */

/* Judges the body by its headers. */
bool tl_expect_body(struct tl_request *request, struct tl_error *error);
bool tl_has_body(const struct tl_request *request);
bool tl_receive_body(struct tl_request *request, const char *bytes, size_t length, struct tl_error *error);
void tl_drop_body(struct tl_request *request);
/* About how many bytes the body comes to once it is unpacked. For one that is large and gzipped, the most that it can.
 */
size_t tl_body_weight(const struct tl_request *request);
/* Gives `body`, for the caller to release, the bytes without their Content-Encoding. */
bool tl_decode_body(const struct tl_request *request, tl_bytes *body, struct tl_error *error);

/* The body of a route that takes plain JSON alone. It lasts as long as the request's. */
bool tl_json_body(const struct tl_request *request, struct tl_slice *text, struct tl_error *error);

/* reply.c */

/* Each takes over what it is given. */
bool tl_reply_json(struct tl_request *request, json_t *value, struct tl_error *error);
bool tl_reply_stream(struct tl_request *request, const char *type, struct tl_stream *stream, struct tl_error *error);
bool tl_reply_bytes(struct tl_request *request, const char *type, const void *bytes, size_t length,
                    struct tl_error *error);

/* Streams {"KEY": [...]} from `next`, which gives NULL after the last item, and sets `failed` if a read does. */
struct tl_list {
    struct tl_stream stream;
    const char *key;
    json_t *(*next)(struct tl_list *list);
    struct tl_lookup lookup;
    int64_t cursor;
    struct tl_array items; /* For a list that is already in memory. */
    struct tl_pause_tally pauses;
    json_t *(*more_fields)(struct tl_list *list); /* Optional: an object, to go after the list. */
    bool begun;
};

bool tl_reply_list(struct tl_request *request, struct tl_list list, struct tl_error *error);
/* Ends the array with which a reply's object began, and adds these fields after it. False if memory runs out. */
bool tl_end_json_array(json_t *more_fields, tl_bytes *out);

/* Gzips a whole reply or a stream, if that is asked for and worth it. */
bool tl_encode_reply(struct tl_request *request, struct tl_error *error);
/* Adds to `out` until that has a piece, the stream is done, or a slice of time has passed. */
bool tl_pull(struct tl_stream *stream, tl_bytes *out);
/* Queues the reply, or the problem in the request's error if it was refused. */
enum MHD_Result tl_send_reply(struct tl_request *request);
void tl_release_reply(struct tl_reply *reply);

/* Gives the connection more time for having moved `bytes`. */
void tl_note_progress(const struct tl_request *request, size_t bytes);

/* dispatch.c */

/* Suspends the connection while another thread makes the next piece of its stream. False if the service is stopping. */
bool tl_ask_for_piece(struct tl_request *request);

/* gzip.c */

/* Turns the reply into a stream of its gzipped bytes. */
bool tl_gzip_reply(struct tl_reply *reply, struct tl_error *error);

/* live.c */

struct tl_hub *tl_hub_start(struct tl_store *store, struct tl_error *error);
/* Ends every event stream, and lets none wait again. Both take NULL too. */
void tl_hub_stop(struct tl_hub *hub);
void tl_hub_free(struct tl_hub *hub);
size_t tl_hub_streams(const struct tl_hub *hub);

/* metrics.c */

struct tl_metrics *tl_metrics_new(void);
void tl_count_request(const struct tl_request *request, int64_t took_us);
