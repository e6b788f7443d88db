/* One batch in a row of the journal, and its bytes.
 *
 * They are the match's id and a NUL, the seven numbers below as varints, and `growth` after its length as a varint.
 */
#pragma once

#include "store/matches/change.h"

struct tl_journal_batch {
    const char *id;
    /* Of the match after this batch. */
    int64_t incarnation, revision, serial, next_seq;
    uint64_t last_body;
    struct tl_arrival arrival;
    struct tl_wire growth; /* What the batch added to the match's head (timeline/model/stored.h). */
};

/* Appends the batch that a change is. `scratch` is room to work in, which the caller releases. False if memory runs
 * out. */
bool tl_put_journal_batch(const struct tl_change *change, int64_t serial, tl_bytes *scratch, tl_bytes *out);
/* The batch points into the wire's bytes. It means nothing if the wire is then `bad`. */
struct tl_journal_batch tl_get_journal_batch(struct tl_wire *wire);
