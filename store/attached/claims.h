/* The times that a match's clients claimed, kept in packed batches beside the match. One document of the match, its
 * roster, says where each client's claims stand. */
#pragma once

#include <jansson.h>

#include "formats/beside/claim_batches.h"
#include "store/matches/match.h"

struct tl_store;

struct tl_client_state {
    int64_t next_seq, last_body; /* As a match has them for its records. */
    int64_t claims;
    struct tl_client_claim latest; /* Its epoch, and its `received_us`, which is TL_UNKNOWN if there is none. */
};

/* An object whose keys are the clients' names, in order, for the caller to release. */
json_t *tl_roster_of(const struct tl_match *match);
struct tl_client_state tl_client_in(const json_t *roster, const char *client);
/* Adds a client's next batch, of at least one claim, to a draft and to the state. Call tl_enrol after the last. */
bool tl_match_add_claims(struct tl_match *draft, const char *client, struct tl_client_state *state, tl_claims claims,
                         struct tl_error *error);
bool tl_enrol(struct tl_match *draft, const char *client, const struct tl_client_state *state, struct tl_error *error);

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
    tl_claims batch;
    size_t next;
};

/* False after the last, or if a read fails. */
bool tl_next_claim(struct tl_claim_reader *reader, struct tl_client_claim *claim);
/* True if every read succeeded. */
bool tl_claim_reader_end(struct tl_claim_reader *reader);
