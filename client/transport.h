/* Carries a client's requests: over libcurl, and on Windows over the system's own WinHTTP. */
#pragma once

#include "base/arithmetic.h"
#include "base/array.h"
#include "base/error.h"
#include "client/call.h"

enum { TL_CONNECT_WITHIN_S = 5, TL_SILENT_FOR_S = 30, TL_MOST_REPLY_BYTES = 1 << 30 };

/* Sets `transport` for the client's `base`. A token is NULL or checked. Close it whatever the result. */
bool tl_transport_open(struct tl_client *client, struct tl_credentials credentials, struct tl_error *error);
void tl_transport_close(struct tl_client *client);
/* True if a reply came, with any status. It follows no redirect, and gives up at the client's deadline. */
bool tl_transport_exchange(struct tl_client *client, const char *url, const struct tl_call *call, tl_bytes *reply,
                           struct tl_error *error);

static inline void tl_note_reply(struct tl_client *client, long status, int64_t retry_after_s)
{
    client->status = status;
    client->retry_after_ms = tl_min(retry_after_s, 60) * 1000;
}

static inline bool tl_fail_as_bad_url(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_REQUEST,
                   "the URL is malformed; begin it like http://127.0.0.1:8420, with no space or query");
}

static inline bool tl_fail_as_unanswered(const char *cause, struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE,
                   "no answer from the service (%s); check the URL, and that tickline serve runs", cause);
}
