/* A seek, from named arguments: those of a URL, of the command line or of a JSON object. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/time_text.h"
#include "timeline/model/entry.h"
#include "timeline/query/hud.h"

/* Zeroed, it has no arguments yet. */
struct tl_question {
    unsigned given;
    struct tl_query query;
    char period[TL_MAX_LABEL + 1];
    int64_t elapsed_us, hud_us;
    char hud_label[TL_MAX_LABEL + 1];
    char in[TL_MAX_LABEL + 1]; /* The name of a video. */
    int64_t video_us;
};

enum {
    TL_ASKS_CLOCK = 1 << 0,
    TL_ASKS_EPOCH = 1 << 1,
    TL_ASKS_PERIOD = 1 << 2,
    TL_ASKS_ELAPSED = 1 << 3,
    TL_ASKS_VIDEO = 1 << 4,
    TL_ASKS_IN = 1 << 5,
    TL_ASKS_SNAP = 1 << 6,
    TL_ASKS_HUD = 1 << 7,
    TL_ASKS_HUD_LABEL = 1 << 8,
};

/* Makes it one with no arguments, in less time than zeroing takes. */
static inline void tl_question_clear(struct tl_question *question, unsigned flags)
{
    question->given = 0;
    question->query = (struct tl_query){.flags = flags};
    question->elapsed_us = 0;
}

/* What an argument's name stands for, for a caller that has many values under one. */
struct tl_seek_name {
    const char *text;
    unsigned part; /* A TL_ASKS_ bit, or 0 if no seek has this argument. */
    enum tl_clock clock;
    int form;
};

struct tl_seek_name tl_seek_name_of(const char *name);

/* All fail with TL_BAD_REQUEST. */
bool tl_question_add_named(struct tl_question *question, const struct tl_seek_name *known, struct tl_slice value,
                           struct tl_error *error);
bool tl_question_add(struct tl_question *question, const char *name, struct tl_slice value, struct tl_error *error);
bool tl_question_add_object(struct tl_question *question, json_t *object, struct tl_error *error);
bool tl_question_finish(struct tl_question *question, struct tl_error *error);

/* Finds the one place that a finished question names, or fails into the lookup's error. Where there are several,
 * `found` has them. `video` is needed only for a seek by video time, and `hud_index` may be NULL.
 */
bool tl_question_find(struct tl_lookup *lookup, const struct tl_question *question, const struct tl_video *video,
                      struct tl_hud_index *hud_index, struct tl_places *found);

/* A named argument that is a time, in any of its spellings. */
bool tl_read_argument(const char *name, struct tl_slice text, int form, int64_t *value, struct tl_error *error);
/* Writes an argument's value as it stands in a URL. */
void tl_print_percent_encoded(FILE *out, const char *value);
