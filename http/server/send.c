#include "http/server/send.h"

#include "formats/answers/answers.h"
#include "http/request/access.h"
#include "http/request/reply.h"
#include "http/server/dispatch.h"

/* A failure now can only break the connection off, which a client sees as a reply without its end. */
static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room)
{
    struct tl_request *request = context;
    struct tl_reply *reply = &request->reply;
    if (reply->stream->read != NULL)
        return reply->stream->read(reply->stream, position, out, room);
    if (request->refused)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (reply->sent == reply->body.count) {
        if (reply->stream->done)
            return MHD_CONTENT_READER_END_OF_STREAM;
        reply->sent = reply->body.count = 0;
        return tl_ask_for_piece(request) ? 0 : MHD_CONTENT_READER_END_WITH_ERROR;
    }
    size_t length = (size_t)tl_min((int64_t)room, (int64_t)(reply->body.count - reply->sent));
    memcpy(out, reply->body.items + reply->sent, length);
    reply->sent += length;
    tl_note_progress(request, length);
    return (ssize_t)length;
}

static void make_problem(struct tl_request *request)
{
    json_t *problem = tl_json_problem(&request->job.error);
    json_object_update_missing(problem, request->reply.problem);
    tl_release_reply(&request->reply);
    tl_reply_json(request, problem, NULL);
    bool is_passed_over =
        request->job.error.code == TL_TOO_LARGE && request->route != NULL && request->route->is_for_game;
    request->reply.status = is_passed_over ? MHD_HTTP_OK : tl_status_of(request->job.error.code);
    request->reply.type = "application/problem+json";
}

static void add_cors_headers(const struct tl_request *request, struct MHD_Response *response)
{
    const char *origin = tl_admitted_origin(request);
    if (request->server->options->cors_origin_count > 0)
        MHD_add_response_header(response, MHD_HTTP_HEADER_VARY, "Origin");
    if (origin == NULL)
        return;
    MHD_add_response_header(response, MHD_HTTP_HEADER_ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    MHD_add_response_header(response, "Access-Control-Expose-Headers", "ETag, Link, Retry-After");
    if (strcmp(request->method, MHD_HTTP_METHOD_OPTIONS) == 0) {
        MHD_add_response_header(response, "Access-Control-Allow-Methods", request->reply.allow);
        MHD_add_response_header(response, "Access-Control-Allow-Headers",
                                "Authorization, Content-Type, Content-Encoding, If-Match, If-None-Match");
        MHD_add_response_header(response, "Access-Control-Max-Age", "600");
    }
}

static void add_headers(const struct tl_request *request, struct MHD_Response *response)
{
    const struct tl_reply *reply = &request->reply;
    if (*reply->etag != '\0' && !request->refused) {
        char etag[sizeof reply->etag + sizeof "W/\"\""];
        stpcpy(stpcpy(stpcpy(etag, reply->is_gzipped ? "W/\"" : "\""), reply->etag), "\"");
        MHD_add_response_header(response, MHD_HTTP_HEADER_ETAG, etag);
        MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    }
    for (const char *const *header = reply->headers; header != NULL && *header != NULL; header += 2)
        MHD_add_response_header(response, header[0], header[1]);
    if (reply->link != NULL && !request->refused)
        MHD_add_response_header(response, MHD_HTTP_HEADER_LINK, reply->link);
    MHD_add_response_header(response, MHD_HTTP_HEADER_VARY, "Accept, Accept-Encoding");
    if (reply->type != NULL && reply->status != MHD_HTTP_NOT_MODIFIED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
    if (reply->is_gzipped && reply->status != MHD_HTTP_NOT_MODIFIED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (reply->status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, reply->allow);
    if (reply->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (reply->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    if (request->watched->over_cap || request->server->stopping)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    add_cors_headers(request, response);
}

/* For HEAD and 304, libmicrohttpd leaves out the body and gives its length, as it should. But version 0.9.75 still
 * sends the last chunk of one whose length is unknown, so there the connection's end marks the reply's.
 */
static struct MHD_Response *make_response(struct tl_request *request)
{
    struct tl_reply *reply = &request->reply;
    if (reply->stream == NULL || reply->stream->done)
        return MHD_create_response_from_buffer(reply->body.count, reply->body.items, MHD_RESPMEM_PERSISTENT);
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, TL_PIECE_BYTES / 4, read_stream, request, NULL);
    if (response != NULL &&
        (reply->status == MHD_HTTP_NOT_MODIFIED || strcmp(request->method, MHD_HTTP_METHOD_HEAD) == 0))
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    return response;
}

enum MHD_Result tl_send_reply(struct tl_request *request)
{
    struct tl_reply *reply = &request->reply;
    if (request->refused)
        make_problem(request);
    else if (reply->status == 0)
        reply->status = reply->type != NULL ? MHD_HTTP_OK : MHD_HTTP_NO_CONTENT;

    struct MHD_Response *response = make_response(request);
    if (response == NULL)
        return MHD_NO;
    add_headers(request, response);
    enum MHD_Result result = MHD_queue_response(request->connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}
