/* transport.h over libcurl. */
#include "client/transport.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/arithmetic.h"
#include "client/curl.h"
#include "system/children.h"
#include "system/clocks.h"

struct transfer {
    struct tl_client *client;
    const struct tl_call *call;
    tl_bytes *reply;
    bool ended_by_sink;
};

static long status_of(const struct tl_client *client)
{
    long status = 0;
    tl_curl.easy_getinfo(client->transport, CURLINFO_RESPONSE_CODE, &status);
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
    return transfer->reply->count < TL_MOST_REPLY_BYTES && TL_APPEND(*transfer->reply, bytes, length) ? length : 0;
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
    CURL *curl = client->transport;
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
    tl_curl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)TL_CONNECT_WITHIN_S);
    tl_curl.easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    tl_curl.easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)TL_SILENT_FOR_S);
    tl_curl.easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    tl_curl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    tl_curl.easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_overdue);
    tl_curl.easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    tl_curl.easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static CURLcode perform(struct transfer *transfer, const char *url, struct curl_slist *headers, char *complaint)
{
    CURL *curl = transfer->client->transport;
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

static bool is_url(const char *url)
{
    CURLU *parsed = tl_curl.url();
    bool is = parsed != NULL && tl_curl.url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    tl_curl.url_cleanup(parsed);
    return is;
}

bool tl_transport_open(struct tl_client *client, struct tl_credentials credentials, struct tl_error *error)
{
    if (!tl_load_curl(error))
        return false;
    if (!is_url(client->base))
        return tl_fail_as_bad_url(error);
    client->transport = tl_curl.easy_init();
    if (client->transport == NULL)
        return tl_no_memory(error);

    set_transport(client);
    if (credentials.token != NULL) {
        tl_curl.easy_setopt(client->transport, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        tl_curl.easy_setopt(client->transport, CURLOPT_XOAUTH2_BEARER, credentials.token);
    }
    if (credentials.ca_file != NULL)
        tl_curl.easy_setopt(client->transport, CURLOPT_CAINFO, credentials.ca_file);
    return true;
}

void tl_transport_close(struct tl_client *client)
{
    if (client->transport != NULL)
        tl_curl.easy_cleanup(client->transport);
}

bool tl_transport_exchange(struct tl_client *client, const char *url, const struct tl_call *call, tl_bytes *reply,
                           struct tl_error *error)
{
    struct transfer transfer = {client, call, reply, false};
    char complaint[CURL_ERROR_SIZE] = "";
    struct curl_slist *headers = NULL;
    CURLcode code =
        list_headers(call->header, &headers) ? perform(&transfer, url, headers, complaint) : CURLE_OUT_OF_MEMORY;
    tl_curl.slist_free_all(headers);
    if (code != CURLE_OK && !transfer.ended_by_sink)
        return tl_fail_as_unanswered(*complaint != '\0' ? complaint : tl_curl.easy_strerror(code), error);

    curl_off_t retry_after_s = 0;
    tl_curl.easy_getinfo(client->transport, CURLINFO_RETRY_AFTER, &retry_after_s);
    tl_note_reply(client, status_of(client), retry_after_s);
    return true;
}
