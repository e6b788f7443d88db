/* Answers questions about one timeline, and keeps between them what it had to work out. */
#pragma once

#include "formats/answers/question.h"
#include "formats/answers/video_link.h"

struct tl_named_link {
    char name[TL_MAX_LABEL + 1];
    struct tl_video_link link;
};

struct tl_seeker {
    struct tl_lookup lookup;
    /* Gives the JSON of the video with this name, for the seeker to release, or fails with NULL. Without it, only the
     * videos in the timeline's own file are known. */
    json_t *(*fetch_video)(const void *context, const char *name, struct tl_error *error);
    const void *context;

    TL_ARRAY(struct tl_named_link) videos; /* Those that have been read. */
    struct tl_video_link link;             /* The one of them that is in use. */
    struct tl_hud_index hud_index;
};

/* The JSON of a video in a timeline's own file, as `fetch_video` gives it. */
json_t *tl_video_in(const struct tl_timeline *file, const char *name, struct tl_error *error);
bool tl_no_such_video(const char *name, struct tl_error *error);

void tl_seeker_end(struct tl_seeker *seeker);

/* Makes `link` the video with this name. */
bool tl_seeker_use_video(struct tl_seeker *seeker, const char *name);
/* Adds `video_us` and `video_url` to an instant's position, if a video is in use, and returns that. */
json_t *tl_with_video(const struct tl_seeker *seeker, struct tl_instant instant, json_t *position);

/* Fails unless it finds exactly one place. */
bool tl_seeker_find(struct tl_seeker *seeker, const struct tl_question *question, struct tl_places *found);
/* Gives the position or, if the seek fails, the problem with any candidates. */
bool tl_seeker_answer(struct tl_seeker *seeker, const struct tl_question *question, json_t **answer);
/* The same, but it appends a position as text, which is quicker. */
bool tl_seeker_write(struct tl_seeker *seeker, const struct tl_question *question, tl_bytes *out, json_t **problem);
