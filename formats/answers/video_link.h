/* A video as users describe it: {"url": ..., "length": "3:00:00", "points": [{"video": "1:02:03", "match": "0:00"},
 * ...]}. */
#pragma once

#include <jansson.h>

#include "timeline/query/video.h"

struct tl_video_link {
    struct tl_video *video;
    /* The description with each point pinned to its instant, which no later restore can move. A point outside the
     * recording has no instant, and keeps its UTC.
     */
    json_t *pinned;
    json_t *ignored, *warnings; /* Arrays: the description's unknown keys, and what may be wrong with it. */
};

bool tl_video_link_read(struct tl_video_link *link, json_t *description, const struct tl_timeline *timeline,
                        struct tl_error *error);
/* Does nothing for a zeroed link. */
void tl_video_link_release(struct tl_video_link *link);

/* The URL that opens the video at this time, or null for TL_UNKNOWN. */
json_t *tl_video_url_at(const struct tl_video_link *link, int64_t video_us);
