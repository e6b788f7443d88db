/* A client's claims, packed in batches, as a store and a file keep them. */
#pragma once

#include "tickline_audit.h"
#include "timeline/model/codec.h"

enum { TL_MAX_CLAIMS_IN_BATCH = 50000 };

typedef TL_ARRAY(struct tl_client_claim) tl_claims;

/* Appends a batch of at least one. False if memory runs out. */
bool tl_pack_claims(tl_claims claims, tl_bytes *out);
/* Replaces `claims` with the batch at the start of `packed`, and passes that. */
bool tl_unpack_claims(struct tl_wire *packed, tl_claims *claims, struct tl_error *error);
/* In all of the batches. It unpacks nothing. */
int64_t tl_count_claims(struct tl_wire packed);
/* Fails unless `claim` may follow `latest`, whose `received_us` is TL_UNKNOWN if there was none. */
bool tl_check_claim_order(struct tl_client_claim latest, struct tl_client_claim claim, struct tl_error *error);
