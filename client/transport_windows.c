/* transport.h over WinHTTP, which uses the system's certificates and its proxy for services. Only the recorder runs on
 * Windows, so a call's `sink` is not used.
 *
 * WinHTTP's blocking calls cannot be cut short safely. So each step of a request is begun without waiting, and this
 * thread then waits for it while it watches the deadline. */
#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <winhttp.h>

#include "client/transport.h"
#include "system/clocks.h"

enum { MOST_TEXT = 16384, POLL_MS = 20, READ_BYTES = 16384 };

struct transport {
    HINTERNET session, host;
    HANDLE step_done, closed;
    char *token;
    DWORD failure, bytes_read; /* Of the latest step. */
    wchar_t url[MOST_TEXT], headers[MOST_TEXT];
    char piece[READ_BYTES];
};

static bool widen(const char *text, wchar_t *wide)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, MOST_TEXT) > 0;
}

/* The parts point into the transport's `url`. */
static bool take_apart(struct transport *self, const char *url, URL_COMPONENTS *parts)
{
    *parts =
        (URL_COMPONENTS){.dwStructSize = sizeof *parts, .dwHostNameLength = (DWORD)-1, .dwUrlPathLength = (DWORD)-1};
    return widen(url, self->url) && WinHttpCrackUrl(self->url, 0, 0, parts);
}

static void CALLBACK on_status(HINTERNET handle, DWORD_PTR context, DWORD status, void *news, DWORD length)
{
    (void)handle;
    struct transport *self = (struct transport *)context; /* NOLINT(performance-no-int-to-ptr): it is WinHTTP's way. */
    if (status == WINHTTP_CALLBACK_STATUS_HANDLE_CLOSING) {
        SetEvent(self->closed);
        return;
    }
    self->failure = status == WINHTTP_CALLBACK_STATUS_REQUEST_ERROR ? ((WINHTTP_ASYNC_RESULT *)news)->dwError : 0;
    self->bytes_read = status == WINHTTP_CALLBACK_STATUS_READ_COMPLETE ? length : 0;
    if (status != WINHTTP_CALLBACK_STATUS_HANDLE_CREATED)
        SetEvent(self->step_done);
}

/* Gives 0 once a step that has begun is done, or the system's code for why it is not. */
static DWORD await(const struct tl_client *client, BOOL has_begun)
{
    const struct transport *self = client->transport;
    if (!has_begun)
        return GetLastError();
    while (WaitForSingleObject(self->step_done, POLL_MS) == WAIT_TIMEOUT) {
        int64_t deadline_ms = client->deadline_ms;
        if (deadline_ms != 0 && tl_system_ms() > deadline_ms)
            return ERROR_WINHTTP_TIMEOUT;
    }
    return self->failure;
}

static DWORD number_in_reply(HINTERNET request, DWORD which)
{
    DWORD number = 0;
    WinHttpQueryHeaders(request, which | WINHTTP_QUERY_FLAG_NUMBER, NULL, &number, &(DWORD){sizeof number}, NULL);
    return number;
}

static bool add_header(struct transport *self, HINTERNET request, const char *before, const char *text, size_t length)
{
    char line[MOST_TEXT];
    return snprintf(line, sizeof line, "%s%.*s", before, (int)length, text) < MOST_TEXT && widen(line, self->headers) &&
           WinHttpAddRequestHeaders(request, self->headers, (DWORD)-1, WINHTTP_ADDREQ_FLAG_ADD);
}

static bool set_up(struct transport *self, HINTERNET request, const char *lines)
{
    DWORD unwanted = WINHTTP_DISABLE_REDIRECTS | WINHTTP_DISABLE_COOKIES | WINHTTP_DISABLE_AUTHENTICATION;
    bool ok = WinHttpSetOption(request, WINHTTP_OPTION_DISABLE_FEATURE, &unwanted, sizeof unwanted);
    if (ok && self->token != NULL)
        ok = add_header(self, request, "Authorization: Bearer ", self->token, strlen(self->token));
    for (const char *at = lines; ok && at != NULL && *at != '\0'; at += *at == '\n') {
        ok = add_header(self, request, "", at, strcspn(at, "\n"));
        at += strcspn(at, "\n");
    }
    return ok;
}

static DWORD converse(struct tl_client *client, HINTERNET request, const struct tl_call *call, tl_bytes *reply)
{
    struct transport *self = client->transport;
    DWORD length = (DWORD)call->length;
    if (!set_up(self, request, call->header))
        return ERROR_INVALID_PARAMETER;
    DWORD failure =
        await(client, WinHttpSendRequest(request, NULL, 0, (void *)call->body, length, length, (DWORD_PTR)self));
    if (failure == 0)
        failure = await(client, WinHttpReceiveResponse(request, NULL));
    while (failure == 0) {
        failure = await(client, WinHttpReadData(request, self->piece, READ_BYTES, NULL));
        if (failure != 0 || self->bytes_read == 0)
            break;
        if (reply->count >= TL_MOST_REPLY_BYTES || !TL_APPEND(*reply, self->piece, self->bytes_read))
            return ERROR_OUTOFMEMORY;
    }
    if (failure == 0)
        tl_note_reply(client, (long)number_in_reply(request, WINHTTP_QUERY_STATUS_CODE),
                      number_in_reply(request, WINHTTP_QUERY_RETRY_AFTER));
    return failure;
}

/* NULL after a failure. From here on its closing is reported too. */
static HINTERNET open_request(struct transport *self, const char *url, const char *method)
{
    URL_COMPONENTS parts;
    if (!take_apart(self, url, &parts) || !widen(method, self->headers))
        return NULL;
    HINTERNET request = WinHttpOpenRequest(self->host, self->headers, parts.lpszUrlPath, NULL, NULL, NULL,
                                           parts.nScheme == INTERNET_SCHEME_HTTPS ? WINHTTP_FLAG_SECURE : 0);
    DWORD_PTR context = (DWORD_PTR)self;
    DWORD wanted = WINHTTP_CALLBACK_FLAG_ALL_COMPLETIONS | WINHTTP_CALLBACK_FLAG_HANDLES;
    if (request == NULL || (WinHttpSetOption(request, WINHTTP_OPTION_CONTEXT_VALUE, &context, sizeof context) &&
                            (intptr_t)WinHttpSetStatusCallback(request, on_status, wanted, 0) != -1))
        return request;
    WinHttpCloseHandle(request);
    return NULL;
}

static bool fail_with(DWORD failure, struct tl_error *error)
{
    char cause[64];
    snprintf(cause, sizeof cause, "%s; WinHTTP error %lu",
             failure == ERROR_WINHTTP_TIMEOUT             ? "timed out"
             : failure == ERROR_WINHTTP_NAME_NOT_RESOLVED ? "its name is unknown"
             : failure == ERROR_WINHTTP_SECURE_FAILURE    ? "its certificate is not trusted"
                                                          : "the connection failed",
             failure);
    return tl_fail_as_unanswered(cause, error);
}

bool tl_transport_exchange(struct tl_client *client, const char *url, const struct tl_call *call, tl_bytes *reply,
                           struct tl_error *error)
{
    struct transport *self = client->transport;
    ResetEvent(self->step_done);
    HINTERNET request = open_request(self, url, call->method != NULL ? call->method : "GET");
    if (request == NULL)
        return fail_with(GetLastError(), error);
    DWORD failure = converse(client, request, call, reply);
    /* Closing cancels a step that is under way. Until that is reported, WinHTTP may still use the call's body. */
    WinHttpCloseHandle(request);
    WaitForSingleObject(self->closed, INFINITE);
    return failure == 0 || fail_with(failure, error);
}

bool tl_transport_open(struct tl_client *client, struct tl_credentials credentials, struct tl_error *error)
{
    enum { CONNECT_MS = TL_CONNECT_WITHIN_S * 1000, SILENT_MS = TL_SILENT_FOR_S * 1000 };
    if (credentials.ca_file != NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "Windows trusts the certificates in its own store; add yours there, and leave out ca_file");
    struct transport *self = client->transport = calloc(1, sizeof *self);
    if (self == NULL || (credentials.token != NULL && (self->token = strdup(credentials.token)) == NULL))
        return tl_no_memory(error);
    URL_COMPONENTS parts;
    if (!take_apart(self, client->base, &parts) || parts.dwHostNameLength == 0)
        return tl_fail_as_bad_url(error);

    parts.lpszHostName[parts.dwHostNameLength] = L'\0';
    self->step_done = CreateEventW(NULL, FALSE, FALSE, NULL);
    self->closed = CreateEventW(NULL, FALSE, FALSE, NULL);
    self->session = WinHttpOpen(L"tickline", WINHTTP_ACCESS_TYPE_DEFAULT_PROXY, NULL, NULL, WINHTTP_FLAG_ASYNC);
    if (self->session != NULL && WinHttpSetTimeouts(self->session, CONNECT_MS, CONNECT_MS, SILENT_MS, SILENT_MS))
        self->host = WinHttpConnect(self->session, parts.lpszHostName, parts.nPort, 0);
    return (self->step_done != NULL && self->closed != NULL && self->host != NULL) || fail_with(GetLastError(), error);
}

void tl_transport_close(struct tl_client *client)
{
    struct transport *self = client->transport;
    if (self == NULL)
        return;
    if (self->host != NULL)
        WinHttpCloseHandle(self->host);
    if (self->session != NULL)
        WinHttpCloseHandle(self->session);
    if (self->step_done != NULL)
        CloseHandle(self->step_done);
    if (self->closed != NULL)
        CloseHandle(self->closed);
    free(self->token);
    free(self);
}
