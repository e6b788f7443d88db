/* Describes an instant on every clock. */
#pragma once

#include "timeline/model/lookup.h"

struct tl_position tl_describe(struct tl_lookup *lookup, int64_t place);
/* The same, but with the frame given. Several frames may share an instant, and a seek by frame gives the one asked for.
 */
struct tl_position tl_describe_at_frame(struct tl_lookup *lookup, int64_t place, int64_t frame);
