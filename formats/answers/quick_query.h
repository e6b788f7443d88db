/* A quick reader for the usual element of a bulk seek: an object of whole numbers, like {"frame": 6400, "epoch": 1}. It
 * takes only what jansson would read in the same way, and tests/formats/test_quick.c holds the two equal. */
#pragma once

#include "formats/answers/question.h"

enum { TL_MOST_QUICK_ARGUMENTS = 2 };

struct tl_quick_query {
    size_t length; /* Of its text. */
    size_t count;
    struct tl_slice names[TL_MOST_QUICK_ARGUMENTS], values[TL_MOST_QUICK_ARGUMENTS];
};

/* False if the text does not begin with one. */
bool tl_scan_quick_query(struct tl_slice text, struct tl_quick_query *query);
bool tl_question_add_quick(struct tl_question *question, const struct tl_quick_query *query, struct tl_error *error);
