/* Seekers for stored matches, which find their videos by name. */
#pragma once

#include "formats/answers/seeker.h"
#include "http/request/request.h"

struct tl_seeker tl_seeker_of(const struct tl_match *match, struct tl_error *error);
/* For the request's match, with the video in use that `in` names, if any. End it whatever the result. */
bool tl_seeker_for_request(const struct tl_request *request, struct tl_seeker *seeker, struct tl_error *error);
