/* A request on its way through the service, and what a route's functions can do with it. */
#pragma once

#include <microhttpd.h>

#include "http/listen.h"
#include "http/log.h"
#include "http/server.h"
#include "http/watchdog.h"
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
    struct tl_watchdog watchdog;
    struct tl_log log;
    struct tl_metrics *metrics;
    struct tl_hub *hub;
    atomic_size_t body_bytes; /* Held by all requests together. */
    atomic_bool stopping;
    atomic_uint suspended, unanswered; /* Requests that wait for the store, and those with its answer still to send. */
    char url[352];
};

/* A reply that is made piece by piece. It is the first member of a route's own state. */
struct tl_stream {
    /* Appends a piece, and sets `done` with the last. */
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
    char allow[48];
    char etag[64];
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
    bool refused, has_job, keeps_body;
    int64_t began_us;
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
    /* A route has one of these. `read` and `answer` run at once, the first with `match` loaded. `edit` is a store's
     * job. `study` is a `read`, and `survey` an `answer`, that may take long and so runs on one of the store's threads.
     */
    bool (*study)(struct tl_request *request, struct tl_error *error);
    bool (*survey)(struct tl_request *request, struct tl_error *error);
    bool (*read)(struct tl_request *request, struct tl_error *error);
    bool (*answer)(struct tl_request *request, struct tl_error *error);
    enum tl_verdict (*edit)(struct tl_request *request, struct tl_match *draft, struct tl_error *error);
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
/* Whether a list such as Accept has `word`, and not with q=0. */
bool tl_header_lists(const struct tl_request *request, const char *name, const char *word);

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
/* The most that the body can come to once it is unpacked. */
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

/* Marks the reply as one view of the request's match, so that it can be cached until that changes. */
void tl_tag_reply(struct tl_request *request);
/* The same for anything else that has an identity and a revision. */
void tl_tag_reply_as(struct tl_request *request, uint64_t identity, int64_t revision);

/* Queues the reply, or the problem in the request's error if it was refused. */
enum MHD_Result tl_send_reply(struct tl_request *request);
void tl_release_reply(struct tl_reply *reply);

/* Gives the connection more time for having moved `bytes`. */
void tl_note_progress(const struct tl_request *request, size_t bytes);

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
