#pragma once

#include "formats/answers/answers.h"

/* Releases the answer, and gives its text, or with NULL the error's. */
static inline char *tl_bridge_answer(json_t *answer, const struct tl_error *error)
{
    answer = answer != NULL ? answer : tl_json_problem(error);
    char *text = json_dumps(answer, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(answer);
    return text;
}
