/* A seek, from named arguments: those of a URL or of the command line. */
#pragma once

#include "timeline/time_text.h"

/* Zeroed, it has no arguments yet. */
struct tl_question {
    struct tl_query query;
    bool has_clock, has_epoch;
};

/* Both fail with TL_BAD_REQUEST. */
bool tl_question_add(struct tl_question *question, const char *name, struct tl_slice value, struct tl_error *error);
bool tl_question_finish(struct tl_question *question, struct tl_error *error);
