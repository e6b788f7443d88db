#include "recorder/client.h"

#include <stdlib.h>
#include <string.h>

#include "recorder/system.h"
#include "timeline/error.h"

enum { CONNECT_WITHIN_S = 5, SILENT_FOR_S = 30, MOST_REPLY_BYTES = 1 << 30 };

struct transfer {
    struct tl_client *client;
    const struct tl_call *call;
    tl_bytes *reply;
    bool ended_by_sink;
};

static bool check_url(const char *url, struct tl_error *error)
{
    CURLU *parsed = curl_url();
    bool is_http = strncmp(url, "http://", 7) == 0 || strncmp(url, "https://", 8) == 0;
    bool ok = is_http && strpbrk(url, "?#") == NULL && parsed != NULL &&
              curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    curl_url_cleanup(parsed);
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
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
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

static void set_transport(struct tl_client *client)
{
    CURL *curl = client->curl;
    char direct[1024];
    const char *from_environment = getenv("no_proxy") != NULL ? getenv("no_proxy") : getenv("NO_PROXY");
    snprintf(direct, sizeof direct, "localhost,127.0.0.0/8,::1,%s", from_environment != NULL ? from_environment : "");
    if (from_environment == NULL || strcmp(from_environment, "*") != 0)
        curl_easy_setopt(curl, CURLOPT_NOPROXY, direct);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_WITHIN_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_FOR_S);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_overdue);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

bool tl_client_open(struct tl_client *client, const char *url, struct tl_credentials credentials,
                    struct tl_error *error)
{
    *client = (struct tl_client){0};
    bool has_token = credentials.token != NULL && *credentials.token != '\0';
    if (!check_url(url, error) || (has_token && !tl_check_token(credentials.token, error)))
        return false;
    size_t length = strlen(url);
    client->base = strndup(url, length - (url[length - 1] == '/'));
    client->curl = curl_easy_init();
    if (client->base == NULL || client->curl == NULL)
        return tl_no_memory(error);
    set_transport(client);
    if (has_token) {
        curl_easy_setopt(client->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(client->curl, CURLOPT_XOAUTH2_BEARER, credentials.token);
    }
    if (credentials.ca_file != NULL)
        curl_easy_setopt(client->curl, CURLOPT_CAINFO, credentials.ca_file);
    return true;
}

bool tl_check_match_url(const struct tl_client *client, struct tl_error *error)
{
    static const char ROUTE[] = "/v1/matches/";
    const char *route = strstr(client->base, ROUTE);
    return (route != NULL && strchr(route + sizeof ROUTE - 1, '/') == NULL) ||
           tl_fail(error, TL_BAD_REQUEST, "the URL names no match; write it like http://127.0.0.1:8420/v1/matches/ID");
}

void tl_client_close(struct tl_client *client)
{
    curl_easy_cleanup(client->curl);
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
    return TL_CONFLICT;
}

/* A proxy's error is no problem of ours, and says only by its status whether to try again. */
static bool refused(long status, tl_bytes reply, struct tl_error *error)
{
    json_t *problem = parse(reply);
    const char *code = json_string_value(json_object_get(problem, "code"));
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    bool passing = status >= 500 || status == 408 || status == 429;
    if (code != NULL && detail != NULL)
        tl_error_set(error, passing ? TL_UNAVAILABLE : code_named(code), "%s", detail);
    else
        tl_error_set(error, passing ? TL_UNAVAILABLE : TL_NO_SUCH_ROUTE,
                     "the answer was HTTP %ld, and not Tickline's; check the URL and any proxy", status);
    json_decref(problem);
    return false;
}

static CURLcode perform(struct transfer *transfer, const char *url, struct curl_slist *headers, char *complaint)
{
    CURL *curl = transfer->client->curl;
    const struct tl_call *call = transfer->call;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    if (call->body != NULL) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->body);
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, complaint);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    return code;
}

bool tl_client_call(struct tl_client *client, const struct tl_call *call, tl_bytes *reply, struct tl_error *error)
{
    struct transfer transfer = {client, call, reply, false};
    char complaint[CURL_ERROR_SIZE] = "";
    size_t size = strlen(client->base) + strlen(call->path) + 1;
    char *url = malloc(size);
    struct curl_slist *headers = call->header != NULL ? curl_slist_append(NULL, call->header) : NULL;
    CURLcode code = CURLE_OUT_OF_MEMORY;
    if (url != NULL && (headers != NULL || call->header == NULL)) {
        snprintf(url, size, "%s%s", client->base, call->path);
        code = perform(&transfer, url, headers, complaint);
    }
    curl_slist_free_all(headers);
    free(url);

    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &retry_after_s);
    client->retry_after_ms = retry_after_s > 60 ? 60000 : retry_after_s * 1000;
    if (code != CURLE_OK && !transfer.ended_by_sink)
        return tl_fail(error, TL_UNAVAILABLE,
                       "no answer from the service (%s); check the URL, and that tickline serve runs",
                       *complaint != '\0' ? complaint : curl_easy_strerror(code));
    client->has_reached = true;
    return status_of(client) / 100 == 2 || refused(status_of(client), *reply, error);
}

bool tl_client_json(struct tl_client *client, const struct tl_call *call, json_t **reply, struct tl_error *error)
{
    tl_bytes bytes = {0};
    bool ok = tl_client_call(client, call, &bytes, error);
    *reply = parse(bytes);
    TL_RELEASE(bytes);
    return ok && (json_is_object(*reply) ||
                  tl_fail(error, TL_NO_SUCH_ROUTE, "the answer is not Tickline's JSON; check the URL and any proxy"));
}
