/* Event streams, and the thread that feeds them.
 *
 * The hub has a topic for each match that somebody watches. Its thread looks at each such match a few times a second,
 * and passes any news to the topic's viewers. So an append does no work for its viewers, and one that came through
 * another node is seen as well. A stream with nothing to send is a suspended connection, and holds no thread.
 *
 * The hub's lock guards the table of topics, each topic's viewers, and what each viewer has yet to be sent.
 */
#pragma once

#include "http/request/request.h"
#include "store/matches/state.h"

struct tl_hub *tl_hub_start(struct tl_store *store, struct tl_error *error);
/* Ends every event stream, and lets none wait again. Both take NULL too. */
void tl_hub_stop(struct tl_hub *hub);
void tl_hub_free(struct tl_hub *hub);
size_t tl_hub_streams(const struct tl_hub *hub);
struct tl_waiting *tl_hub_waiting(struct tl_hub *hub);
/* Streams and waiting requests together must leave connections for the others. */
bool tl_hub_check_room(const struct tl_request *request, struct tl_error *error);

/* Makes the request's reply an event stream of its match, which begins `delay_us` in the past. It stops the timers
 * once the match has had no append for `idle_after_us`.
 */
bool tl_hub_subscribe(struct tl_request *request, int64_t delay_us, int64_t idle_after_us, struct tl_error *error);
