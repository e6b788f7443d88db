/* A route: its address, who may use it, and the function that answers it. */
#pragma once

#include <string.h>

#include "store/matches/job.h"

struct tl_request;

/* Who may use a route, where the service has tokens. */
enum tl_need {
    TL_ANYONE,
    TL_MAY_READ,
    TL_MAY_READ_OR_APPEND,
    TL_MAY_MONITOR, /* A token that reads, even under --public-reads. */
    TL_MAY_APPEND,
    TL_MAY_WRITE
};

struct tl_route {
    const char *method, *path;
    enum tl_need need;
    /* The query's names with a space around each, and + after one that may repeat. NULL if the route checks them. */
    const char *arguments;
    /* A route has one of these six functions, whose name says which thread runs it. Each puts its reply in the request
     * (reply.h), or fails with the error that the client is to get.
     */

    /* The thread that serves the connection. It must be quick, and so must not stream. */
    bool (*on_loop)(struct tl_request *request, struct tl_error *error);
    /* The same, with `match` loaded. If that is not in memory, a reader runs it instead. */
    bool (*on_loop_with_match)(struct tl_request *request, struct tl_error *error);
    /* One of the reader threads, with `match` loaded. For what may take long, and for every streamed reply but an event
     * stream. */
    bool (*on_reader)(struct tl_request *request, struct tl_error *error);
    /* One of the lister threads, for questions about many matches, or about none. */
    bool (*on_lister)(struct tl_request *request, struct tl_error *error);
    /* One of the store's editor threads, as a job that changes the match. The reply goes out once that is committed. */
    enum tl_action (*on_editor)(struct tl_request *request, struct tl_match *draft, struct tl_error *error);

    /* A reader thread, to change many matches. Unless it fails, it sees to it that the request is resumed. */
    bool (*submits_jobs)(struct tl_request *request, struct tl_error *error);

    /* Optional, before `on_editor`, on a reader thread with `match` loaded. It does the long part of a change, so that
     * the match's appends need not wait for that. If it puts a reply in the request, there is no job.
     */
    bool (*prepare)(struct tl_request *request, struct tl_error *error);

    /* Optional: whether this request takes long. It is then for a reader and not for the loop, or is long work for a
     * lister. */
    bool (*is_slow)(const struct tl_request *request);
    /* For a change to a part of a match, which may be absent: whether it is there. */
    bool (*has_part)(const struct tl_match *match, const char *name);
    /* A route without {id} is refused to a token that covers only some matches, unless it has this. It then keeps to
     * the request's `grant.scope` by itself, or tells of no match. */
    bool keeps_scope;
    bool takes_log_options; /* Beside its `arguments`. */
    bool takes_whole_file;  /* Its body may be as large as TL_MAX_FILE. */
    bool can_wait;          /* It appends a batch, and so may be refused in an overload (overload.h). */
    bool is_heavy; /* It takes long whatever its body: a job counts as the largest, and a lister's work as long. */
    /* Its caller is a game, which can set no header and sends a refused body again without end. So its token is in the
     * query, and what is past a limit is refused with the status 200. */
    bool is_for_game;
    bool takes_damaged; /* As in struct tl_job. */
};

/* Every such route also takes `version`. */
static inline bool tl_reads_match(const struct tl_route *route)
{
    return route->on_reader != NULL || route->on_loop_with_match != NULL;
}

static inline bool tl_names_match(const struct tl_route *route)
{
    return strstr(route->path, "{id}") != NULL;
}
