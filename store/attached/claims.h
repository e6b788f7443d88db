/* The times that a match's clients claimed, kept in packed batches beside the match. */
#pragma once

#include <tickline_audit.h>

#include "store/matches/match.h"

struct tl_store;

enum { TL_MAX_CLAIMS_IN_BATCH = 50000 };

/* Adds a client's next batch, of at least one claim, to a draft. False if memory runs out. */
bool tl_match_add_claims(struct tl_match *draft, const char *client, int64_t number,
                         const struct tl_client_claim *claims, size_t count);

/* Goes through one client's claims in order. Set the first five fields, and zero the rest. */
struct tl_claim_reader {
    struct tl_store *store;
    int64_t incarnation;
    const char *client;
    int64_t batches;
    struct tl_error *error;

    bool failed;
    int64_t fetched;
    tl_bytes page;
    struct tl_wire unread;
    tl_frames times, offsets;
    size_t next;
};

/* False after the last, or if a read fails. */
bool tl_next_claim(struct tl_claim_reader *reader, struct tl_client_claim *claim);
/* True if every read succeeded. */
bool tl_claim_reader_end(struct tl_claim_reader *reader);
