/* Lists of matches. They read the figures that each change left in its row, and load no timeline. */
#pragma once

#include "base/time_text.h"

struct tl_store;

enum { TL_MAX_TAG_FILTERS = 8 };

/* Every number is TL_UNKNOWN for any. */
struct tl_filter {
    int64_t from_day, to_day;
    int64_t phase, outcome;
    int64_t idle_since_us;                /* Not over, and with no append after this. */
    const char *tags[TL_MAX_TAG_FILTERS]; /* Each NAME:VALUE. */
    size_t tag_count;

    bool newest_first;
    int64_t after_rank; /* With `after`, when the newest come first. */
    const char *after;  /* The last id of the page before, or NULL. */
    int64_t limit;
};

#define TL_ANY_MATCH \
    ((struct tl_filter){TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, .limit = TL_UNKNOWN})

struct tl_listed {
    const char *id;
    int64_t rank;    /* Its start, or failing that its day's midnight, or 0. */
    bool is_damaged; /* Then what follows means nothing. */
    struct tl_slice extras;
    int64_t next_seq, version;
    struct tl_summary summary;
    struct tl_durations durations;
};

/* Calls `visit` for each match, by id in byte order unless the newest are to come first. */
bool tl_store_list(struct tl_store *store, const struct tl_filter *filter,
                   void (*visit)(void *context, const struct tl_listed *match), void *context, struct tl_error *error);
