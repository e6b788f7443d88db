#include "http/server/dispatch.h"

#include <assert.h>

#include "http/live/hub.h"
#include "http/live/waiting.h"
#include "http/request/body.h"
#include "http/request/conditions.h"
#include "http/request/gzip.h"
#include "http/request/overload.h"
#include "http/request/reply.h"
#include "http/request/suspend.h"
#include "store/attached/versions.h"
#include "store/store.h"

/* Changes */

/* A request that is refused anyway, or that was carried out before, gets that answer whatever its conditions are. */
static enum tl_action edit(struct tl_job *job, struct tl_match *draft)
{
    struct tl_request *request = (struct tl_request *)job;
    struct tl_error unmet;
    tl_release_reply(&request->reply);
    bool is_met = tl_check_change_conditions(request, draft, &unmet);
    enum tl_action action = request->route->on_editor(request, draft, &job->error);
    if (!is_met && tl_writes(action)) {
        job->error = unmet;
        return TL_REFUSE;
    }
    return action != TL_REFUSE && tl_encode_reply(request, &job->error) ? action : TL_REFUSE;
}

static void edited(struct tl_job *job)
{
    tl_resume((struct tl_request *)job, job->ok);
}

static void submit(struct tl_request *request)
{
    request->job = (struct tl_job){.id = request->id,
                                   .weight = request->route->is_heavy ? TL_MAX_BODY : tl_body_weight(request),
                                   .takes_damaged = request->route->takes_damaged,
                                   .edit = edit,
                                   .done = edited};
    enum tl_load load = request->route->can_wait ? tl_load_of(request->server) : TL_TAKES_ALL;
    if (!tl_check_load(load, (struct tl_slice){(const char *)request->body.items, request->body.count},
                       &request->job.error) ||
        !tl_store_submit(request->server->store, &request->job))
        tl_resume(request, false);
}

/* Gives the request its match, in the version that it asks for. */
static bool load_match(struct tl_request *request, struct tl_error *error)
{
    struct tl_store *store = request->server->store;
    struct tl_match *match = request->match = tl_store_get(store, request->id, error);
    int64_t version = 0;
    if (match == NULL || request->version == NULL)
        return match != NULL;
    if (!tl_read_bounded("version", request->version, 0, match->version, &version, error))
        return false;
    request->match = tl_read_version(store, match, version, error);
    tl_match_release(match);
    return request->match != NULL;
}

static bool prepare_and_submit(void *context)
{
    struct tl_request *request = context;
    struct tl_error *error = &request->job.error;
    bool ok = request->server->stopping ? tl_refuse_as_stopping(error)
                                        : load_match(request, error) && request->route->prepare(request, error);
    if (ok && request->reply.type == NULL)
        submit(request);
    else
        tl_resume(request, ok && tl_encode_reply(request, error));
    return true;
}

static bool submit_many(void *context)
{
    struct tl_request *request = context;
    if (!request->route->submits_jobs(request, &request->job.error))
        tl_resume(request, false);
    return true;
}

/* Reads */

static bool run_route(struct tl_request *request, struct tl_error *error)
{
    const struct tl_route *route = request->route;
    if (route->on_loop != NULL)
        return route->on_loop(request, error);
    if (route->on_lister != NULL)
        return route->on_lister(request, error);
    assert(tl_reads_match(route));
    if ((request->match == NULL && !load_match(request, error)) ||
        !(route->on_reader != NULL ? route->on_reader : route->on_loop_with_match)(request, error))
        return false;
    bool is_live = request->reply.stream != NULL && request->reply.stream->read != NULL;
    if (!is_live && strcmp(route->method, MHD_HTTP_METHOD_GET) == 0)
        tl_tag_reply(request, (uint64_t)request->match->incarnation, request->match->revision);
    return true;
}

static bool pull(struct tl_reply *reply)
{
    return reply->stream == NULL || reply->stream->read != NULL || tl_pull(reply->stream, &reply->body);
}

/* The first piece is made before the reply is sent, so that an early failure still gets its own status. */
static bool begin_reply(struct tl_request *request, struct tl_error *error)
{
    request->has_reply = true;
    if (!run_route(request, error))
        return false;
    if (!tl_check_read_conditions(request, error))
        return false;
    if (!pull(&request->reply))
        return false;
    return tl_encode_reply(request, error);
}

static void start_over(struct tl_request *request)
{
    tl_release_reply(&request->reply);
    tl_match_release(request->match);
    request->match = NULL;
    request->has_reply = request->is_stale = request->wait.is_due = false;
}

static bool run_slice(void *context)
{
    struct tl_request *request = context;
    struct tl_reply *reply = &request->reply;
    struct tl_error *error = &request->job.error;
    bool ok = request->server->stopping ? tl_refuse_as_stopping(error)
              : request->has_reply      ? pull(reply)
                                        : begin_reply(request, error);
    if (request->wait.is_due) {
        start_over(request);
        tl_waiting_add(tl_hub_waiting(request->server->hub), request);
        return true;
    }
    if (request->is_stale) {
        start_over(request);
        return false;
    }
    if (ok && reply->stream != NULL && reply->stream->read == NULL && !reply->stream->done && reply->body.count == 0)
        return false;
    tl_resume(request, ok);
    return true;
}

static bool is_long_question(const struct tl_request *request)
{
    const struct tl_route *route = request->route;
    return route->on_lister != NULL && (route->is_heavy || (route->is_slow != NULL && route->is_slow(request)));
}

static void hand_to_worker(struct tl_request *request)
{
    struct tl_server *server = request->server;
    request->work = (struct tl_work){.run = request->route->submits_jobs != NULL ? submit_many
                                            : request->has_job                   ? prepare_and_submit
                                                                                 : run_slice,
                                     .context = request,
                                     .is_long = request->has_reply || is_long_question(request)};
    tl_workers_add(request->route->on_lister != NULL ? &server->listers : &server->readers, &request->work);
}

bool tl_ask_for_piece(struct tl_request *request)
{
    if (!tl_suspend(request))
        return false;
    hand_to_worker(request);
    return true;
}

bool tl_dispatch(struct tl_request *request)
{
    const struct tl_route *route = request->route;
    if (route->on_loop_with_match != NULL && request->version == NULL)
        request->match = tl_store_get_if_at_hand(request->server->store, request->id);
    if (route->on_loop != NULL || (request->match != NULL && (route->is_slow == NULL || !route->is_slow(request)))) {
        request->refused = !begin_reply(request, &request->job.error);
        return true;
    }

    request->was_handed_over = true;
    request->server->unanswered++;
    request->has_job = route->on_editor != NULL || route->submits_jobs != NULL;
    request->server->changes += request->has_job;
    if (!tl_suspend(request)) {
        request->refused = true;
        return true;
    }
    if (route->on_editor != NULL && route->prepare == NULL)
        submit(request);
    else
        hand_to_worker(request);
    return false;
}
