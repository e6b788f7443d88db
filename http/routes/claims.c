/* The times that clients claim, and the verdicts on them. Verdicts are not stored, so they always follow from the
 * evidence. */
#include "store/attached/claims.h"
#include "http/routes/handlers.h"

#include "base/error.h"
#include "formats/answers/table.h"
#include "formats/records/claims.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/batch.h"
#include "http/request/headers.h"
#include "http/request/reply.h"
#include "http/request/target.h"

bool tl_has_client(const struct tl_match *match, const char *name)
{
    json_t *roster = tl_roster_of(match);
    bool found = json_object_get(roster, name) != NULL;
    json_decref(roster);
    return found;
}

struct intake {
    struct tl_claim_reading reading;
    tl_claims claims;
    struct tl_client_state client;
};

static bool keep_claim(void *context, struct tl_client_claim claim, struct tl_error *error)
{
    struct intake *intake = context;
    if (intake->claims.count == TL_MAX_CLAIMS_IN_BATCH)
        return tl_fail(error, TL_TOO_LARGE, "a batch holds at most 50,000 claims; send several");
    return TL_PUSH(intake->claims, claim) || tl_no_memory(error);
}

static bool append(struct tl_match *draft, const char *name, const struct tl_posted *posted, struct intake *intake,
                   struct tl_error *error)
{
    struct tl_input input = {.window = {(const char *)posted->body.items, posted->body.count}};
    intake->reading.latest = intake->client.latest;
    if (!tl_read_claims(&intake->reading, posted->format, &input, error))
        return false;
    if (intake->claims.count == 0)
        return tl_fail(error, TL_EMPTY_BATCH, "there are no claims in it; give at least one");
    intake->client.last_body = (int64_t)posted->hash;
    return tl_match_add_claims(draft, name, &intake->client, intake->claims, error) &&
           tl_enrol(draft, name, &intake->client, error);
}

static bool acknowledge(struct tl_request *request, const struct intake *intake, bool duplicate, struct tl_error *error)
{
    return tl_reply_json(request,
                         json_pack("{sI so sb sI}", "claims", (json_int_t)intake->claims.count, "ignored",
                                   tl_json_ignored(&intake->reading.reading), "duplicate", duplicate, "next_seq",
                                   (json_int_t)intake->client.next_seq),
                         error);
}

enum tl_action tl_post_claims(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct intake intake = {.reading = {.usual_epoch = TL_UNKNOWN, .take = keep_claim, .context = &intake}};
    struct tl_posted posted = {0};
    if (!tl_check_exists(draft, error) ||
        !tl_integer_argument(request, "epoch", 0, TL_MAX_VALUE, &intake.reading.usual_epoch, error))
        return TL_REFUSE;
    json_t *roster = tl_roster_of(draft);
    intake.client = tl_client_in(roster, request->name);
    enum tl_action action =
        tl_take_batch(request, intake.client.next_seq, (uint64_t)intake.client.last_body, &posted, error);
    bool ok = (action == TL_LEAVE || (action == TL_WRITE && append(draft, request->name, &posted, &intake, error))) &&
              acknowledge(request, &intake, action == TL_LEAVE, error);
    json_decref(roster);
    tl_reading_release(&intake.reading.reading);
    TL_RELEASE(intake.claims);
    TL_RELEASE(posted.body);
    return ok ? action : TL_REFUSE;
}

static struct tl_claim_reader reader_of(const struct tl_request *request, const json_t *roster, const char *name,
                                        struct tl_error *error)
{
    return (struct tl_claim_reader){request->server->store, request->match->incarnation, name,
                                    tl_client_in(roster, name).next_seq, error};
}

struct evidence {
    struct tl_stream stream;
    struct tl_claim_reader reader;
    bool as_csv, begun;
};

static bool write_claim(const struct evidence *evidence, json_t *claim, tl_bytes *out)
{
    const char *before = evidence->begun ? "," : "{\"claims\":[";
    bool ok = evidence->as_csv ? (evidence->begun || tl_write_csv_header(claim, out)) && tl_write_csv_row(claim, out)
                               : TL_APPEND(*out, before, strlen(before)) && tl_json_write(json_incref(claim), out);
    json_decref(claim);
    return ok;
}

static bool next_claim(struct tl_stream *stream, tl_bytes *out)
{
    struct evidence *evidence = (struct evidence *)stream;
    struct tl_client_claim claim;
    stream->done = !tl_next_claim(&evidence->reader, &claim);
    bool ok = stream->done ? evidence->as_csv || TL_APPEND(*out, "]}\n", 3)
                           : write_claim(evidence, tl_json_claim(claim), out);
    evidence->begun = true;
    return !evidence->reader.failed && (ok || tl_no_memory(evidence->reader.error));
}

static void close_evidence(struct tl_stream *stream)
{
    tl_claim_reader_end(&((struct evidence *)stream)->reader);
    free(stream);
}

bool tl_get_claims(struct tl_request *request, struct tl_error *error)
{
    json_t *roster = tl_roster_of(request->match);
    struct tl_claim_reader reader = reader_of(request, roster, request->name, error);
    json_decref(roster);
    if (reader.batches == 0)
        return tl_fail(error, TL_NO_SUCH_CLIENT,
                       "the match has no claims of \"%s\"; its /clients lists those that it has", request->name);
    struct evidence *evidence = malloc(sizeof *evidence);
    if (evidence == NULL)
        return tl_no_memory(error);
    *evidence = (struct evidence){{.next = next_claim, .close = close_evidence}, reader, tl_wants_csv(request)};
    return tl_reply_stream(request, evidence->as_csv ? TL_CSV_TYPE : TL_JSON_TYPE, &evidence->stream, error);
}

static bool add_verdict(json_t *verdicts, struct tl_claim_reader reader)
{
    struct tl_audit_memory memory;
    struct tl_audit *audit = tl_audit_init(&memory);
    for (struct tl_client_claim claim; tl_next_claim(&reader, &claim);)
        tl_audit_add(audit, claim);
    json_t *verdict = json_pack("{ss sI}", "client", reader.client, "next_seq", (json_int_t)reader.batches);
    json_object_update_new(verdict, tl_json_finding(audit));
    json_array_append_new(verdicts, verdict);
    return tl_claim_reader_end(&reader);
}

bool tl_get_clients(struct tl_request *request, struct tl_error *error)
{
    json_t *roster = tl_roster_of(request->match);
    json_t *verdicts = json_array();
    const char *name;
    json_t *entry;
    bool ok = true;
    json_object_foreach(roster, name, entry) ok = ok && add_verdict(verdicts, reader_of(request, roster, name, error));
    ok = ok && tl_reply_json(request, json_pack("{sO}", "clients", verdicts), error);
    json_decref(verdicts);
    json_decref(roster);
    return ok;
}
