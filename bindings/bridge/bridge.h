/* What the JavaScript and Python packages call, so that neither restates a rule. Arguments and answers are JSON text,
 * with the HTTP API's names. Each answer is for the caller to free, and a problem is an object with a `code`. This is
 * not a public interface: a package always carries its own copy. */
#pragma once

#include "formats/text/zone.h"
#include "tickline_clock.h"

void tl_bridge_init(tl_ask_zone *ask_zone);
void tl_bridge_free(void *memory);

/* Adds a file's records to a timeline, whole or not at all. `name` may tell the format, and `options` are a log's. It
 * gives {ignored, warnings, matches}. */
char *tl_bridge_read(struct tl_timeline *timeline, const char *name, const char *bytes, size_t length,
                     const char *options);
/* `route` is one under a match, such as "seek", or "" for the summary. `video` is the description that `in` stands for,
 * or null for the file's own video of that name. The route "entries" gives how many of its records no append can
 * replace. */
char *tl_bridge_ask(const struct tl_timeline *timeline, const char *route, const char *arguments, const char *video);

/* A client clock, for tl_bridge_free, or NULL. */
struct tl_client_clock *tl_bridge_new_clock(void);
/* `call` is margins, sent, reply, snapshot, reset or draw. Its `arguments` include `local_us`. */
char *tl_bridge_call_clock(struct tl_client_clock *clock, const char *call, const char *arguments);
