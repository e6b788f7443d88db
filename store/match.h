/* A match at one revision. Once the store has handed it out, it never changes. */
#pragma once

#include "store/cache.h"
#include "timeline/model.h"
#include "timeline/time_text.h"

enum { TL_MAX_ID = 128 };

struct tl_match {
    struct tl_cached cached;
    char id[TL_MAX_ID + 1];
    int64_t incarnation; /* New when the id is created again. */
    int64_t revision;    /* Raised by every change. 0 in the draft of a match that does not exist. */
    int64_t next_seq;
    uint64_t last_body;  /* The hash of the latest batch, which tells a retry from a clash. */
    int64_t appended_us; /* When that came, by the service's calendar. */
    struct tl_timeline timeline;
};

/* Each is NULL if memory runs out. */
struct tl_match *tl_match_new(const char *id);
struct tl_match *tl_match_copy(const struct tl_match *match);
void tl_match_release(struct tl_match *match);

/* Readies a match for the cache, after its last edit. */
struct tl_cached *tl_match_weighed(struct tl_match *match);

/* Ids, and the names of things that belong to a match. `what` names it in the error. */
bool tl_check_id(struct tl_slice id, const char *what, struct tl_error *error);
bool tl_no_such_match(const char *id, struct tl_error *error);
