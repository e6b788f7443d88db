/* jansson's allocator is its host's to set, so here an allocation may fail, and leave an answer short of a field. Only
 * errno tells of that. */
#pragma once

#include <errno.h>
#include <stdlib.h>

#include "formats/answers/answers.h"

static inline void tl_bridge_begin(void)
{
    errno = 0;
}

/* Gives an answer's text, unless memory has run out since the call began. */
static inline char *tl_bridge_end(char *text)
{
    if (errno != ENOMEM)
        return text;
    free(text);
    return NULL;
}

/* Releases the answer, and gives its text, or with NULL the error's. */
static inline char *tl_bridge_answer(json_t *answer, const struct tl_error *error)
{
    if (answer == NULL && errno == ENOMEM)
        return NULL;
    answer = answer != NULL ? answer : tl_json_problem(error);
    char *text = errno != ENOMEM ? json_dumps(answer, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(answer);
    return tl_bridge_end(text);
}
