/* What other routes need of a match's tags and videos. */
#pragma once

#include "formats/answers/seeker.h"
#include "store/matches/match.h"

/* Adds a match's tags and videos to its summary, and returns that. */
json_t *tl_with_extras(json_t *summary, struct tl_slice extras);
struct tl_slice tl_extras_of(const struct tl_match *match);
/* A seeker for a match, which finds its videos by name. */
struct tl_seeker tl_seeker_of(const struct tl_match *match, struct tl_error *error);
