/* A change to one match, as the store's callers hand it in. */
#pragma once

#include "store/matches/match.h"

/* What to do with a draft. */
enum tl_action {
    TL_REFUSE, /* Drop it, and fail. */
    TL_LEAVE,  /* Drop it, and succeed: there was nothing to change. */
    TL_WRITE,
    TL_DELETE,
};

/* One change to one match. Jobs for a match run in turn, and those of many matches share a commit. */
struct tl_job {
    const char *id;
    size_t weight;      /* The most bytes of input that it may hold at once. Heavy jobs wait for one another. */
    bool takes_damaged; /* Then a damaged match gives a draft with no records, which is good only for deleting. */
    /* Edits `draft`, a private copy of the match, and says what to do with it. Under TL_REFUSE it fills in `error`.
     * It runs again on a fresh draft if another node changed the match first.
     */
    enum tl_action (*edit)(struct tl_job *job, struct tl_match *draft);
    /* Runs once, on one of the store's threads, when the change is durable and visible or has failed. */
    void (*done)(struct tl_job *job);
    bool ok;
    struct tl_error error;
};

static inline bool tl_writes(enum tl_action action)
{
    return action == TL_WRITE || action == TL_DELETE;
}
