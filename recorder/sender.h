/* Uploads a pool's matches. In a build without libcurl, no_sender.c stands in, and refuses to make a sender.
 *
 * It has three lanes, each with a thread and a connection. The first sends, once a second and in one request, the small
 * batches of all matches that are in step with the service. The other two take a match at a time: one that is in doubt
 * or far behind. So catching up never delays a live match. A pool of
 * one has a single lane, of the second kind. */
#pragma once

#include "recorder/state.h"

/* It takes the URL and the credentials from the pool's options. */
struct tl_sender *tl_sender_new(struct tl_pool *pool, struct tl_error *error);
/* Either start its threads, or pump it. Pumping gives the milliseconds until more is due. */
bool tl_sender_start(struct tl_sender *sender, struct tl_error *error);
int64_t tl_sender_pump(struct tl_sender *sender);
/* Stops its threads, ends every request by the deadline, and makes all that is left due at once. */
void tl_sender_hurry(struct tl_sender *sender, int64_t deadline_ms);
/* Takes NULL too. */
void tl_sender_free(struct tl_sender *sender);
