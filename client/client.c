#include "client/client.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/id.h"
#include "client/curl.h"
#include "system/children.h"
#include "system/clocks.h"

enum { CONNECT_WITHIN_S = 5, SILENT_FOR_S = 30, MOST_REPLY_BYTES = 1 << 30 };

struct transfer {
    struct tl_client *client;
    const struct tl_call *call;
    tl_bytes *reply;
    bool ended_by_sink;
};

static bool check_url(const char *url, struct tl_error *error)
{
    CURLU *parsed = tl_curl.url();
    bool is_http = strncmp(url, "http://", 7) == 0 || strncmp(url, "https://", 8) == 0;
    bool ok = is_http && strpbrk(url, "?#") == NULL && parsed != NULL &&
              tl_curl.url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    tl_curl.url_cleanup(parsed);
    return ok || tl_fail(error, TL_BAD_REQUEST,
                         "the URL is malformed; begin it like http://127.0.0.1:8420, with no space or query");
}

bool tl_check_token(const char *token, struct tl_error *error)
{
    for (const char *at = token; *at != '\0'; at++) {
        if (*at < ' ' || *at > '~')
            return tl_fail(error, TL_BAD_REQUEST, "a token holds a line end or another odd character; copy it again");
    }
    return true;
}

static long status_of(const struct tl_client *client)
{
    long status = 0;
    tl_curl.easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_data(char *bytes, size_t size, size_t length, void *context)
{
    (void)size;
    struct transfer *transfer = context;
    if (transfer->call->sink != NULL && status_of(transfer->client) == 200) {
        transfer->ended_by_sink = !transfer->call->sink(transfer->call->context, bytes, length);
        return transfer->ended_by_sink ? 0 : length;
    }
    return transfer->reply->count < MOST_REPLY_BYTES && TL_APPEND(*transfer->reply, bytes, length) ? length : 0;
}

static int is_overdue(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    int64_t deadline_ms = ((struct tl_client *)context)->deadline_ms;
    return deadline_ms != 0 && tl_system_ms() > deadline_ms;
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)context, (void)purpose;
    int descriptor = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (descriptor < 0 || tl_keep_from_children(descriptor))
        return descriptor;
    tl_close_descriptor(descriptor);
    return CURL_SOCKET_BAD;
}

static int close_socket(void *context, curl_socket_t descriptor)
{
    (void)context;
    return tl_close_descriptor(descriptor);
}

static void set_transport(struct tl_client *client)
{
    CURL *curl = client->curl;
    char direct[1024];
    const char *from_environment = getenv("no_proxy") != NULL ? getenv("no_proxy") : getenv("NO_PROXY");
    snprintf(direct, sizeof direct, "localhost,127.0.0.0/8,::1,%s", from_environment != NULL ? from_environment : "");
    if (from_environment == NULL || strcmp(from_environment, "*") != 0)
        tl_curl.easy_setopt(curl, CURLOPT_NOPROXY, direct);
    tl_curl.easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    tl_curl.easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    tl_curl.easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    tl_curl.easy_setopt(curl, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    /* Or giving up on a name would wait for the thread that looks it up, however long that hangs. */
    tl_curl.easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    tl_curl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_WITHIN_S);
    tl_curl.easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    tl_curl.easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_FOR_S);
    tl_curl.easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    tl_curl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    tl_curl.easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_overdue);
    tl_curl.easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    tl_curl.easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

bool tl_client_open(struct tl_client *client, const char *url, struct tl_credentials credentials,
                    struct tl_error *error)
{
    *client = (struct tl_client){0};
    bool has_token = credentials.token != NULL && *credentials.token != '\0';
    if (!tl_load_curl(error) || !check_url(url, error) || (has_token && !tl_check_token(credentials.token, error)))
        return false;
    size_t length = strlen(url);
    client->base = strndup(url, length - (url[length - 1] == '/'));
    client->curl = tl_curl.easy_init();
    if (client->base == NULL || client->curl == NULL)
        return tl_no_memory(error);
    set_transport(client);
    if (has_token) {
        tl_curl.easy_setopt(client->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        tl_curl.easy_setopt(client->curl, CURLOPT_XOAUTH2_BEARER, credentials.token);
    }
    if (credentials.ca_file != NULL)
        tl_curl.easy_setopt(client->curl, CURLOPT_CAINFO, credentials.ca_file);
    return true;
}

bool tl_check_match_url(const struct tl_client *client, struct tl_error *error)
{
    static const char ROUTE[] = "/v1/matches/";
    const char *route = strstr(client->base, ROUTE);
    if (route == NULL || strchr(route + sizeof ROUTE - 1, '/') != NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "the URL names no match; write it like http://127.0.0.1:8420/v1/matches/ID");
    int length = 0;
    char *id = tl_curl.easy_unescape(client->curl, route + sizeof ROUTE - 1, 0, &length);
    bool ok = id != NULL ? tl_check_id((struct tl_slice){id, (size_t)length}, "match id", error) : tl_no_memory(error);
    tl_curl.free(id);
    return ok;
}

void tl_client_close(struct tl_client *client)
{
    if (client->curl != NULL)
        tl_curl.easy_cleanup(client->curl);
    free(client->base);
    *client = (struct tl_client){0};
}

static json_t *parse(tl_bytes reply)
{
    return reply.count > 0 ? json_loadb((const char *)reply.items, reply.count, 0, NULL) : NULL;
}

static enum tl_code code_named(const char *name)
{
    for (int code = TL_OK + 1; strcmp(tl_code_name((enum tl_code)code), "unknown") != 0; code++) {
        if (strcmp(tl_code_name((enum tl_code)code), name) == 0)
            return (enum tl_code)code;
    }
    return TL_UNAVAILABLE;
}

bool tl_fail_as_foreign(long status, struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "the answer was HTTP %ld, and not Tickline's; check the URL and any proxy",
                   status);
}

bool tl_read_problem(const json_t *problem, struct tl_error *error)
{
    const char *name = json_string_value(json_object_get(problem, "code"));
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    if (name != NULL && detail != NULL)
        tl_error_set(error, code_named(name), "%s", detail);
    return name != NULL && detail != NULL;
}

/* Only the service itself can say that a request will never do. Whatever else answers, such as a proxy that is being
 * set up, may be gone at the next try. */
static bool refused(struct tl_client *client, tl_bytes reply, struct tl_error *error)
{
    long status = status_of(client);
    json_t *problem = parse(reply);
    bool is_problem =
        json_integer_value(json_object_get(problem, "status")) == status && tl_read_problem(problem, error);
    client->sent_problem = is_problem;
    client->has_reached |= is_problem || status >= 500;
    json_decref(problem);
    return !is_problem && tl_fail_as_foreign(status, error);
}

static CURLcode perform(struct transfer *transfer, const char *url, struct curl_slist *headers, char *complaint)
{
    CURL *curl = transfer->client->curl;
    const struct tl_call *call = transfer->call;
    tl_curl.easy_setopt(curl, CURLOPT_URL, url);
    tl_curl.easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    if (call->body != NULL) {
        tl_curl.easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->length);
        tl_curl.easy_setopt(curl, CURLOPT_POSTFIELDS, call->body);
    }
    tl_curl.easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    tl_curl.easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    tl_curl.easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    tl_curl.easy_setopt(curl, CURLOPT_ERRORBUFFER, complaint);
    /* The deadline is otherwise seen only about once a second. That of a stream moves on as it is read. */
    int64_t deadline_ms = call->sink == NULL ? transfer->client->deadline_ms : 0;
    tl_curl.easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                        deadline_ms != 0 ? (long)tl_max(deadline_ms - tl_system_ms(), 1) : 0L);
    CURLcode code = tl_curl.easy_perform(curl);
    tl_curl.easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    return code;
}

/* False if memory runs out. */
static bool list_headers(const char *lines, struct curl_slist **headers)
{
    for (const char *at = lines; at != NULL && *at != '\0'; at += *at == '\n') {
        char *line = strndup(at, strcspn(at, "\n"));
        struct curl_slist *longer = line != NULL ? tl_curl.slist_append(*headers, line) : NULL;
        free(line);
        if (longer == NULL)
            return false;
        *headers = longer;
        at += strcspn(at, "\n");
    }
    return true;
}

bool tl_client_call(struct tl_client *client, const struct tl_call *call, tl_bytes *reply, struct tl_error *error)
{
    struct transfer transfer = {client, call, reply, false};
    char complaint[CURL_ERROR_SIZE] = "";
    size_t size = strlen(client->base) + strlen(call->path) + 1;
    char *url = malloc(size);
    struct curl_slist *headers = NULL;
    CURLcode code = CURLE_OUT_OF_MEMORY;
    if (url != NULL && list_headers(call->header, &headers)) {
        snprintf(url, size, "%s%s", client->base, call->path);
        code = perform(&transfer, url, headers, complaint);
    }
    tl_curl.slist_free_all(headers);
    free(url);

    client->status = code == CURLE_OK ? status_of(client) : 0;
    curl_off_t retry_after_s = 0;
    tl_curl.easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &retry_after_s);
    client->retry_after_ms = retry_after_s > 60 ? 60000 : retry_after_s * 1000;
    if (code != CURLE_OK && !transfer.ended_by_sink)
        return tl_fail(error, TL_UNAVAILABLE,
                       "no answer from the service (%s); check the URL, and that tickline serve runs",
                       *complaint != '\0' ? complaint : tl_curl.easy_strerror(code));
    return status_of(client) / 100 == 2 || refused(client, *reply, error);
}

bool tl_client_json(struct tl_client *client, const struct tl_call *call, json_t **reply, struct tl_error *error)
{
    tl_bytes bytes = {0};
    bool ok = tl_client_call(client, call, &bytes, error);
    *reply = parse(bytes);
    TL_RELEASE(bytes);
    client->has_reached |= ok && json_is_object(*reply);
    return ok && (json_is_object(*reply) || tl_fail_as_foreign(status_of(client), error));
}
