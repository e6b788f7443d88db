/* Asks a Tickline service, over one connection. For one thread at a time. */
#pragma once

#include <jansson.h>

#include "base/array.h"
#include "client/call.h"
#include "tickline/timeline.h"

/* Refuses what no header can carry. */
bool tl_check_token(const char *token, struct tl_error *error);

/* Close the client whatever the result. */
bool tl_client_open(struct tl_client *client, const char *url, struct tl_credentials credentials,
                    struct tl_error *error);
bool tl_check_match_url(const struct tl_client *client, struct tl_error *error);
/* Whether a URL is that of a match, and not of a service. */
bool tl_is_match_url(const char *url);
/* Makes the client of a match one of its service. It gives the match's id, which lasts until the client is closed. */
const char *tl_client_leave_match(struct tl_client *client);
void tl_client_close(struct tl_client *client);

/* Fails with TL_UNAVAILABLE, for an answer that did not come from a Tickline service. */
bool tl_fail_as_foreign(long status, struct tl_error *error);

/* Takes over a problem's code and detail. False if it is not one. */
bool tl_read_problem(const json_t *problem, struct tl_error *error);

/* Fails with the service's own problem if it sends one, and with TL_UNAVAILABLE if another try may work. Whatever the
 * result, the caller releases `reply`.
 */
bool tl_client_call(struct tl_client *client, const struct tl_call *call, tl_bytes *reply, struct tl_error *error);
/* The same for a JSON reply, which may be the problem, or NULL. */
bool tl_client_json(struct tl_client *client, const struct tl_call *call, json_t **reply, struct tl_error *error);
