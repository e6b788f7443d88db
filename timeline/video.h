/* Maps between a match's instants and the times of a video of it. */
#pragma once

#include "timeline/model.h"

enum { TL_MAX_VIDEO_POINTS = 1000 };

/* Places of one epoch that the video shows without a break, both ends included. */
struct tl_shot {
    int64_t place, last_place;
    int64_t video_us;
};

struct tl_video {
    struct tl_timeline timeline;
    TL_ARRAY(struct tl_shot) shots; /* In order on both clocks. */
};

/* TL_UNKNOWN where the place is not in the video. */
int64_t tl_video_at(const struct tl_video *video, int64_t place);
/* The first place from here on that is in the video, or TL_UNKNOWN. */
int64_t tl_next_in_video(const struct tl_video *video, int64_t place);
/* The video's time at the last instant that it shows. */
int64_t tl_video_end(const struct tl_video *video);
