#include "store/attached/claims.h"

#include "base/error.h"
#include "store/attached/extras.h"
#include "store/matches/attachments.h"
#include "store/matches/state.h"

#define ROSTER "clients"

enum { MOST_CLIENTS = 256, MOST_CLAIMS = 2000000 };

json_t *tl_roster_of(const struct tl_match *match)
{
    json_t *roster = tl_json_document(match, ROSTER);
    return roster != NULL ? roster : json_object();
}

struct tl_client_state tl_client_in(const json_t *roster, const char *client)
{
    json_int_t n[5] = {[4] = TL_UNKNOWN};
    json_unpack(json_object_get(roster, client), "[IIIII]", &n[0], &n[1], &n[2], &n[3], &n[4]);
    return (struct tl_client_state){n[0], n[1], n[2], {n[3], n[4]}};
}

bool tl_match_add_claims(struct tl_match *draft, const char *client, struct tl_client_state *state, tl_claims claims,
                         struct tl_error *error)
{
    tl_bytes packed = {0};
    bool ok = tl_pack_claims(claims, &packed) &&
              tl_match_attach(draft, TL_ATTACHED_CLAIMS, client, state->next_seq++, packed);
    TL_RELEASE(packed);
    state->claims += (int64_t)claims.count;
    state->latest = *TL_LAST(claims);
    return (ok || tl_no_memory(error)) &&
           (state->claims <= MOST_CLAIMS ||
            tl_fail(error, TL_TOO_LARGE, "a match holds at most 2 million claims; send fewer"));
}

bool tl_enrol(struct tl_match *draft, const char *client, const struct tl_client_state *state, struct tl_error *error)
{
    json_t *roster = tl_roster_of(draft);
    json_t *entry;
    int64_t claims = 0;
    json_object_set_new(roster, client,
                        json_pack("[IIIII]", (json_int_t)state->next_seq, (json_int_t)state->last_body,
                                  (json_int_t)state->claims, (json_int_t)state->latest.epoch,
                                  (json_int_t)state->latest.received_us));
    json_object_foreach(roster, client, entry) claims += tl_client_in(roster, client).claims;
    if (json_object_size(roster) <= MOST_CLIENTS && claims <= MOST_CLAIMS)
        return tl_set_json_document(draft, ROSTER, roster, error) &&
               tl_set_extra(draft, "claims", json_integer(claims), error);
    json_decref(roster);
    return tl_fail(error, TL_TOO_LARGE, "a match holds at most 2 million claims, of 256 clients; send fewer");
}

static bool fetch(struct tl_claim_reader *reader)
{
    enum { PAGE = 256 };
    struct tl_attachment_range page = {reader->incarnation, TL_ATTACHED_CLAIMS, reader->client, reader->fetched,
                                       tl_min(reader->fetched + PAGE, reader->batches) - 1};
    reader->page.count = 0;
    reader->fetched = page.last + 1;
    bool ok = tl_read_all_attachments(&reader->store->database, page, &reader->page, reader->error);
    reader->unread = tl_wire_over(reader->page.items, reader->page.count);
    return ok;
}

bool tl_next_claim(struct tl_claim_reader *reader, struct tl_client_claim *claim)
{
    if (reader->next == reader->batch.count) {
        if (reader->unread.left == 0 && reader->fetched == reader->batches)
            return false;
        reader->next = 0;
        reader->failed = (reader->unread.left == 0 && !fetch(reader)) ||
                         !tl_unpack_claims(&reader->unread, &reader->batch, reader->error);
    }
    if (!reader->failed)
        *claim = reader->batch.items[reader->next++];
    return !reader->failed;
}

bool tl_claim_reader_end(struct tl_claim_reader *reader)
{
    TL_RELEASE(reader->page);
    TL_RELEASE(reader->batch);
    return !reader->failed;
}
