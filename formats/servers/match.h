/* Turns one match of a verdict into a timeline. */
#pragma once

#include "formats/records/reading.h"
#include "formats/servers/verdict.h"

/* Fills the reading's empty draft, with tags, doubts and its source too. The draft is then ready for questions. */
bool tl_write_server_match(struct tl_reading *reading, const struct tl_facts *facts,
                           const struct tl_server_verdict *verdict, const struct tl_server_match *match,
                           struct tl_error *error);

/* Whether a match's timeline may be another than when there were `count` facts. `was` had its number then, or is NULL.
 * It is cheap, and errs towards yes. */
bool tl_may_have_changed(const struct tl_facts *facts, const struct tl_server_match *match,
                         const struct tl_server_match *was, size_t count);
