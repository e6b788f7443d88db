/* Makes replies and sends them: whole if they are short, and piece by piece if not. */
#include <stdio.h>

#include "http/request.h"

enum { PIECE_BYTES = 64 << 10, SLICE_US = 50000, LEAST_GZIPPED_BYTES = 1024 };

bool tl_reply_json(struct tl_request *request, json_t *value, struct tl_error *error)
{
    enum { USUAL_BYTES = 512 };
    tl_bytes *body = &request->reply.body;
    request->reply.type = TL_JSON_TYPE;
    TL_APPEND(*body, NULL, USUAL_BYTES);
    body->count = 0;
    return (tl_json_write(value, body) && TL_APPEND(*body, "\n", 1)) || tl_no_memory(error);
}

bool tl_reply_bytes(struct tl_request *request, const char *type, const void *bytes, size_t length,
                    struct tl_error *error)
{
    request->reply.type = type;
    return TL_APPEND(request->reply.body, bytes, length) || tl_no_memory(error);
}

bool tl_pull(struct tl_stream *stream, tl_bytes *out)
{
    for (int64_t until_us = tl_monotonic_us() + SLICE_US;
         !stream->done && out->count < PIECE_BYTES && tl_monotonic_us() < until_us;) {
        if (!stream->next(stream, out))
            return false;
    }
    return true;
}

bool tl_encode_reply(struct tl_request *request, struct tl_error *error)
{
    struct tl_reply *reply = &request->reply;
    bool goes_on = reply->stream != NULL && !reply->stream->done;
    if ((reply->body.count < LEAST_GZIPPED_BYTES && !goes_on) || (goes_on && reply->stream->read != NULL) ||
        strcmp(reply->type, TL_TKL_TYPE) == 0 ||
        !tl_prefers(request, MHD_HTTP_HEADER_ACCEPT_ENCODING, "gzip", "identity"))
        return true;
    return tl_gzip_reply(reply, error) && reply->stream->next(reply->stream, &reply->body);
}

bool tl_reply_stream(struct tl_request *request, const char *type, struct tl_stream *stream, struct tl_error *error)
{
    request->reply.type = type;
    request->reply.stream = stream;
    return stream != NULL || tl_no_memory(error);
}

static bool append_text(tl_bytes *out, const char *text)
{
    return TL_APPEND(*out, text, strlen(text));
}

bool tl_end_json_array(json_t *more_fields, tl_bytes *out)
{
    size_t brace = out->count + 1;
    bool ok = append_text(out, "]");
    if (!tl_json_write(more_fields, out) || !ok)
        return false;
    out->items[brace] = ','; /* So the two objects become one. */
    return append_text(out, "\n");
}

static bool end_list(struct tl_list *list, tl_bytes *out)
{
    return list->more_fields != NULL ? tl_end_json_array(list->more_fields(list), out) : append_text(out, "]}\n");
}

static bool next_of_list(struct tl_stream *stream, tl_bytes *out)
{
    struct tl_list *list = (struct tl_list *)stream;
    bool first = !list->begun;
    list->begun = true;
    if (first && !(append_text(out, "{\"") && append_text(out, list->key) && append_text(out, "\":[")))
        return tl_no_memory(list->lookup.error);
    json_t *item = list->next(list);
    stream->done = item == NULL;
    bool ok = stream->done ? end_list(list, out) : append_text(out, first ? "" : ",");
    ok &= stream->done || tl_json_write(item, out);
    return !list->lookup.failed && (ok || tl_no_memory(list->lookup.error));
}

static void close_list(struct tl_stream *stream)
{
    struct tl_list *list = (struct tl_list *)stream;
    tl_lookup_end(&list->lookup);
    tl_array_release(&list->items);
    json_decref(list->pauses.labels);
    free(list);
}

bool tl_reply_list(struct tl_request *request, struct tl_list list, struct tl_error *error)
{
    struct tl_list *copy = malloc(sizeof *copy);
    if (copy == NULL) {
        tl_array_release(&list.items);
        return tl_no_memory(error);
    }
    *copy = list;
    copy->stream = (struct tl_stream){.next = next_of_list, .close = close_list};
    copy->lookup = tl_lookup_in(request->match != NULL ? &request->match->timeline : NULL, error);
    return tl_reply_stream(request, TL_JSON_TYPE, &copy->stream, error);
}

void tl_release_reply(struct tl_reply *reply)
{
    if (reply->stream != NULL)
        reply->stream->close(reply->stream);
    reply->stream = NULL;
    TL_RELEASE(reply->body);
    json_decref(reply->problem);
    reply->problem = NULL;
    reply->is_gzipped = false;
}

void tl_note_progress(const struct tl_request *request, size_t bytes)
{
    /* A client must average 8 KiB a second. */
    enum { US_PER_BYTE = 122 };
    int64_t most_us = tl_monotonic_us() + request->server->options->timeout_s * TL_SECOND_US;
    request->watched->deadline_us = tl_min(request->watched->deadline_us + (int64_t)bytes * US_PER_BYTE, most_us);
}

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
    request->reply.status = tl_status_of(request->job.error.code);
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
    if (*reply->link != '\0' && !request->refused)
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
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PIECE_BYTES / 4, read_stream, request, NULL);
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
