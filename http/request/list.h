/* Replies that are a JSON list, made an item at a time. */
#pragma once

#include "formats/answers/answers.h"
#include "formats/answers/seeker.h"
#include "http/request/request.h"
#include "timeline/query/events.h"

/* Streams {"KEY": [...]} from `next`, which gives NULL after the last item, and sets `failed` if a read does. */
struct tl_list {
    struct tl_stream stream;
    const char *key;
    json_t *(*next)(struct tl_list *list);
    struct tl_lookup lookup;
    const struct tl_request *request;
    int64_t cursor;
    struct tl_event_cursor event;
    struct tl_seeker seeker; /* For a list whose items link to a video. */
    struct tl_array items;   /* For a list that is already in memory. */
    struct tl_pause_tally pauses;
    json_t *(*more_fields)(struct tl_list *list); /* Optional: an object, to go after the list. */
    bool begun;
};

bool tl_reply_list(struct tl_request *request, struct tl_list list, struct tl_error *error);
/* Ends the array with which a reply's object began, and adds any fields after it. False if memory runs out. */
bool tl_end_json_array(json_t *more_fields, tl_bytes *out);
