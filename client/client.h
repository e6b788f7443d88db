/* Asks a Tickline service, over one connection. For one thread at a time. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "base/array.h"
#include "tickline/timeline.h"

/* Either may be NULL. */
struct tl_credentials {
    const char *token, *ca_file;
};

struct tl_client {
    void *transport;             /* transport.h */
    char *base;                  /* The URL that paths are added to. */
    _Atomic int64_t deadline_ms; /* By tl_system_ms, or 0. Another thread may set it to cut a request short. */
    bool has_reached;            /* The service has answered at least once, or a proxy has said that it is down. */
    long status;                 /* Of the latest reply, or 0 if none came. */
    bool sent_problem;           /* That reply was the service's own refusal, and not a proxy's. */
    int64_t retry_after_ms;      /* As the latest reply asked. */
};

/* Refuses what no header can carry. */
bool tl_check_token(const char *token, struct tl_error *error);

/* Close the client whatever the result. */
bool tl_client_open(struct tl_client *client, const char *url, struct tl_credentials credentials,
                    struct tl_error *error);
bool tl_check_match_url(const struct tl_client *client, struct tl_error *error);
void tl_client_close(struct tl_client *client);

/* Fails with TL_UNAVAILABLE, for an answer that did not come from a Tickline service. */
bool tl_fail_as_foreign(long status, struct tl_error *error);

/* Takes over a problem's code and detail. False if it is not one. */
bool tl_read_problem(const json_t *problem, struct tl_error *error);

struct tl_call {
    const char *method; /* GET if NULL. */
    const char *path;
    const char *header; /* More header lines, with \n between them, or NULL. */
    const void *body;
    size_t length;
    /* Takes a successful reply as it arrives, in place of `reply`. False ends the call as a success. */
    bool (*sink)(void *context, const char *bytes, size_t length);
    void *context;
};

/* Fails with the service's own problem if it sends one, and with TL_UNAVAILABLE if another try may work. Whatever the
 * result, the caller releases `reply`.
 */
bool tl_client_call(struct tl_client *client, const struct tl_call *call, tl_bytes *reply, struct tl_error *error);
/* The same for a JSON reply, which may be the problem, or NULL. */
bool tl_client_json(struct tl_client *client, const struct tl_call *call, json_t **reply, struct tl_error *error);
