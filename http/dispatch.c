#include "http/dispatch.h"

#include "http/loop.h"

/* The count is raised before `stopping` is read, so tl_server_free either waits for this request or prevents it. The
 * time that the service takes is not counted against the client.
 */
static bool suspend(struct tl_request *request)
{
    request->server->suspended++;
    if (request->server->stopping) {
        request->server->suspended--;
        return tl_refuse_as_stopping(&request->job.error);
    }
    request->patience_us = request->watched->deadline_us - tl_monotonic_us();
    request->watched->deadline_us = 0;
    MHD_suspend_connection(request->connection);
    return true;
}

static void resume(struct tl_request *request, bool ok)
{
    struct tl_server *server = request->server;
    request->refused = !ok;
    request->watched->deadline_us = tl_monotonic_us() + request->patience_us;
    tl_resume(request);
    server->suspended--;
}

/* Changes */

/* A request that is refused anyway, or that was carried out before, gets that answer whatever its conditions are. */
static enum tl_verdict edit(struct tl_job *job, struct tl_match *draft)
{
    struct tl_request *request = (struct tl_request *)job;
    struct tl_error unmet;
    tl_release_reply(&request->reply);
    bool is_met = tl_check_change_conditions(request, draft, &unmet);
    enum tl_verdict verdict = request->route->on_editor(request, draft, &job->error);
    if (!is_met && (verdict == TL_WRITE || verdict == TL_DELETE)) {
        job->error = unmet;
        return TL_REFUSE;
    }
    return verdict != TL_REFUSE && tl_encode_reply(request, &job->error) ? verdict : TL_REFUSE;
}

static void edited(struct tl_job *job)
{
    resume((struct tl_request *)job, job->ok);
}

static void submit(struct tl_request *request)
{
    request->job = (struct tl_job){.id = request->id,
                                   .weight = tl_body_weight(request),
                                   .takes_damaged = request->route->takes_damaged,
                                   .edit = edit,
                                   .done = edited};
    if (!tl_store_submit(request->server->store, &request->job))
        resume(request, false);
}

/* Reads */

static bool run_route(struct tl_request *request, struct tl_error *error)
{
    const struct tl_route *route = request->route;
    if (route->on_loop != NULL || route->on_lister != NULL)
        return (route->on_loop != NULL ? route->on_loop : route->on_lister)(request, error);
    if (request->match == NULL)
        request->match = tl_store_get(request->server->store, request->id, error);
    if (request->match == NULL ||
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
    return run_route(request, error) && tl_check_read_conditions(request, error) && pull(&request->reply) &&
           tl_encode_reply(request, error);
}

static bool run_slice(void *context)
{
    struct tl_request *request = context;
    struct tl_reply *reply = &request->reply;
    struct tl_error *error = &request->job.error;
    bool ok = request->server->stopping ? tl_refuse_as_stopping(error)
              : request->has_reply      ? pull(reply)
                                        : begin_reply(request, error);
    if (ok && reply->stream != NULL && reply->stream->read == NULL && !reply->stream->done && reply->body.count == 0)
        return false;
    resume(request, ok);
    return true;
}

static void hand_to_worker(struct tl_request *request)
{
    struct tl_server *server = request->server;
    request->work = (struct tl_work){.run = run_slice, .context = request};
    tl_workers_add(request->route->on_lister != NULL ? &server->listers : &server->readers, &request->work);
}

bool tl_ask_for_piece(struct tl_request *request)
{
    if (!suspend(request))
        return false;
    hand_to_worker(request);
    return true;
}

bool tl_dispatch(struct tl_request *request)
{
    const struct tl_route *route = request->route;
    if (route->on_loop_with_match != NULL)
        request->match = tl_store_get_if_at_hand(request->server->store, request->id);
    if (route->on_loop != NULL || request->match != NULL) {
        request->refused = !begin_reply(request, &request->job.error);
        return true;
    }

    request->has_job = route->on_editor != NULL;
    request->server->unanswered += request->has_job;
    if (!suspend(request)) {
        request->refused = true;
        return true;
    }
    if (route->on_editor != NULL)
        submit(request);
    else
        hand_to_worker(request);
    return false;
}
