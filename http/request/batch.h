/* What appending records, claims and annotations shares. */
#pragma once

#include "formats/records/reading.h"
#include "http/request/request.h"

/* A body that is appended to a sequence, where `seq` makes a retry safe. */
struct tl_posted {
    const struct tl_format *format;
    tl_bytes body; /* Inflated. The caller releases it. */
    uint64_t hash;
    bool is_cut; /* Only a game's own file may be. */
};

/* TL_WRITE if it is the next batch, and TL_LEAVE if it is the last one again. */
enum tl_action tl_take_batch(struct tl_request *request, int64_t next_seq, uint64_t last_hash, struct tl_posted *posted,
                             struct tl_error *error);
/* The same for a body that was read before. */
enum tl_action tl_judge_seq(struct tl_request *request, int64_t next_seq, uint64_t last_hash, uint64_t hash,
                            struct tl_error *error);
/* The same for a `seq` that is not in the URL. It fails with TL_WRONG_SEQ. */
enum tl_action tl_judge_batch(int64_t seq, int64_t next_seq, bool repeats_body, struct tl_error *error);
