/* Replies that are a JSON list, made an item at a time. */
#pragma once

#include "formats/answers/answers.h"
#include "formats/answers/lists.h"
#include "http/request/request.h"

/* Streams {"KEY": [...]} from `next`, which gives NULL after the last item, and sets its seeker's `failed` if a read
 * does. */
struct tl_list {
    struct tl_stream stream;
    const char *key;
    json_t *(*next)(struct tl_list *list);
    const struct tl_request *request;
    struct tl_seeker seeker;
    struct tl_listing listing; /* Any list may use its cursor. One of a timeline's has a kind too. */
    struct tl_array items;     /* For a list that is already in memory. */
    bool begun;
};

bool tl_reply_list(struct tl_request *request, struct tl_list list, struct tl_error *error);
/* Ends the array with which a reply's object began, and adds any fields after it. False if memory runs out. */
bool tl_end_json_array(json_t *more_fields, tl_bytes *out);
