/* ETags, and requests that are conditional on one. conditions.c says what is in a tag. */
#pragma once

#include "http/request/request.h"
#include "store/matches/match.h"

/* Marks the reply as one view of something that has an identity and a revision, so that it can be cached until that
 * changes. */
void tl_tag_reply(struct tl_request *request, uint64_t identity, int64_t revision);
/* Holds a read to If-Match and If-None-Match, once it has its reply. That may become a 304. */
bool tl_check_read_conditions(struct tl_request *request, struct tl_error *error);
/* The same for a change, and the match as it is before that. */
bool tl_check_change_conditions(const struct tl_request *request, const struct tl_match *match, struct tl_error *error);
