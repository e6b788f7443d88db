/* Sends the batches of many matches in one request (docs/http.md, "Many matches in one request"). */
#pragma once

#include "client/client.h"
#include "client/uploader.h"

/* Zeroed, it is empty. */
struct tl_batches {
    tl_bytes body;
    size_t count;
    int64_t records;
};

/* Adds the batch that an uploader has made. */
bool tl_batches_add(struct tl_batches *batches, const struct tl_uploader *uploader, struct tl_error *error);
bool tl_batches_are_full(const struct tl_batches *batches);
/* Empties `batches`. It gives an array with a result for each, for the caller to release, or NULL if the request failed
 * as a whole. Unless the service itself refused it, the uploaders then keep their batches, since the same bytes may be
 * taken as a repeat. */
json_t *tl_batches_send(struct tl_batches *batches, struct tl_client *client, struct tl_error *error);
/* Hands an uploader its result. */
bool tl_batches_settle(struct tl_uploader *uploader, json_t *result, struct tl_error *error);
