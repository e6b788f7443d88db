/* A quick reader for the usual element of a bulk seek: an object of whole numbers, like {"frame": 6400, "epoch": 1}. It
 * takes only what jansson would read in the same way, and tests/formats/test_plain.c holds the two equal. */
#pragma once

#include "formats/answers/question.h"

enum { TL_MOST_PLAIN_ARGUMENTS = 2 };

struct tl_plain_query {
    size_t length; /* Of its text. */
    size_t count;
    struct tl_slice names[TL_MOST_PLAIN_ARGUMENTS], values[TL_MOST_PLAIN_ARGUMENTS];
};

/* False if the text does not begin with one. */
bool tl_scan_plain_query(struct tl_slice text, struct tl_plain_query *query);
bool tl_question_add_plain(struct tl_question *question, const struct tl_plain_query *query, struct tl_error *error);
