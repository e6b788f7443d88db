/* Gives a match what a file has and it lacks. Nothing that the match has is replaced, but by a later verdict on the
 * server's log that it came from. */
#pragma once

#include <jansson.h>

#include "store/matches/match.h"

struct tl_store;

struct tl_merge {
    struct tl_store *store;
    struct tl_match *draft;
    json_t *brought; /* NULL, or what the accounts of new versions are to say of who brought them. */
    /* Optional. It is asked before a match that exists is given a video or a version. */
    bool (*may_write)(const void *context, struct tl_error *error);
    const void *context;
    struct tl_error *error;

    json_t *warnings;     /* NULL, or an array with one for each thing that the two have differently. */
    int64_t added;        /* Records. */
    int64_t file_version; /* The version of the match that the file is. */
    bool has_changed;
    bool has_swapped;  /* The file is a later verdict on the match's log, and has taken the place of its records. */
    bool lacks_frames; /* The match is thinned, and the file is not. */
};

void tl_merge_release(struct tl_merge *merge);

/* Fails with TL_CONFLICT if the file is another match, or has gone another way. */
bool tl_merge_file(struct tl_merge *merge, const struct tl_timeline *file, int64_t now_us);
/* Moves what a batch has brought beside its records from the draft's timeline to the match. Until that `was_over`, its
 * recorder may change a tag. */
bool tl_merge_batch(struct tl_merge *merge, bool was_over);
