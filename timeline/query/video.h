/* Maps between a match's instants and the times of a video of it. */
#pragma once

#include "timeline/model/model.h"

enum { TL_MAX_VIDEO_POINTS = 1000, TL_TRUE_SPEED = 1000000 };

/* Places of one epoch that the video shows without a break, both ends included. */
struct tl_shot {
    int64_t place, last_place;
    int64_t video_us; /* As if the video were played at true speed. */
};

/* At `video_us`, the video shows the moment that lies `beyond_us` after a place, or before it if that is negative. So
 * a point can name a moment that the recording lacks, such as the beginning of a broadcast.
 */
struct tl_video_pin {
    int64_t video_us;
    int64_t place, beyond_us;
};

struct tl_video {
    struct tl_timeline timeline;
    TL_ARRAY(struct tl_shot) shots; /* In order on both clocks. There may be none. */
    int64_t speed;                  /* How much of the match a second of it shows, in microseconds. */
};

/* As tl_video_new. Nothing after `length_us` is in the video. */
struct tl_video *tl_video_from_pins(const struct tl_timeline *timeline, const struct tl_video_pin *pins, size_t count,
                                    int64_t length_us, int64_t speed, struct tl_error *error);

/* TL_UNKNOWN where the place is not in the video. */
int64_t tl_video_at(const struct tl_video *video, int64_t place);
/* The first place from here on that is in the video, or TL_UNKNOWN. */
int64_t tl_next_in_video(const struct tl_video *video, int64_t place);
/* The video's time at the last instant that it shows, or 0. */
int64_t tl_video_end(const struct tl_video *video);
