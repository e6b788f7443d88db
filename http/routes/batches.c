/* The batches of many matches in one request. Each is a job of its own, and the last to finish sends the reply. */
#include "formats/answers/answers.h"
#include "formats/records/formats.h"
#include "formats/text/cells.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/access.h"
#include "http/request/body.h"
#include "http/request/headers.h"
#include "http/request/overload.h"
#include "http/request/suspend.h"
#include "http/routes/handlers.h"
#include "http/routes/records.h"
#include "store/store.h"

enum { MOST_BATCHES = 2000, LONGEST_LINE = TL_MAX_ID + 64 };

struct part {
    struct tl_job job; /* First, so that a job leads to its part. */
    struct parcel *parcel;
    char id[TL_MAX_ID + 1];
    int64_t seq, next_seq;
    struct tl_posted posted; /* Its body lies in the parcel's. */
    tl_bytes receipt;
};

struct parcel {
    struct tl_request *request;
    tl_bytes body;
    struct part *parts;
    size_t count;
    atomic_size_t unfinished;
};

static enum tl_action edit(struct tl_job *job, struct tl_match *draft)
{
    struct part *part = (struct part *)job;
    struct tl_reading reading = {0};
    part->next_seq = draft->next_seq;
    part->receipt.count = 0;
    enum tl_action action =
        tl_judge_batch(part->seq, draft->next_seq, part->posted.hash == draft->last_body, &job->error);
    bool ok = (action == TL_LEAVE || (action == TL_WRITE && tl_append_posted(part->parcel->request, draft, &reading,
                                                                             &part->posted, &job->error))) &&
              (tl_write_receipt(draft, &reading, action == TL_LEAVE, &part->receipt) || tl_no_memory(&job->error));
    tl_reading_release(&reading);
    return ok ? action : TL_REFUSE;
}

static bool write_result(const struct part *part, tl_bytes *out)
{
    if (part->job.ok)
        return TL_APPEND(*out, part->receipt.items, part->receipt.count);
    json_t *problem = tl_json_problem(&part->job.error);
    if (part->job.error.code == TL_WRONG_SEQ)
        json_object_set_new(problem, "next_seq", json_integer(part->next_seq));
    return tl_json_write(problem, out);
}

static bool write_results(const struct parcel *parcel, tl_bytes *out)
{
    bool ok = tl_append_text(out, "{\"results\":[");
    for (size_t i = 0; ok && i < parcel->count; i++)
        ok = (i == 0 || TL_APPEND(*out, ",", 1)) && write_result(&parcel->parts[i], out);
    return ok && TL_APPEND(*out, "]}\n", 3);
}

static void free_parcel(struct parcel *parcel)
{
    for (size_t i = 0; parcel->parts != NULL && i < parcel->count; i++)
        TL_RELEASE(parcel->parts[i].receipt);
    TL_RELEASE(parcel->body);
    free(parcel->parts);
    free(parcel);
}

/* The last to let go of the parcel sends the reply. */
static void let_go(struct parcel *parcel)
{
    struct tl_request *request = parcel->request;
    if (atomic_fetch_sub(&parcel->unfinished, 1) > 1)
        return;
    request->reply.type = TL_JSON_TYPE;
    bool ok = write_results(parcel, &request->reply.body) || tl_no_memory(&request->job.error);
    free_parcel(parcel);
    tl_resume(request, ok);
}

static void finish(struct tl_job *job)
{
    let_go(((struct part *)job)->parcel);
}

static struct tl_slice take_word(struct tl_slice *text, char end)
{
    const char *found = memchr(text->at, end, (size_t)tl_min((int64_t)text->length, LONGEST_LINE));
    struct tl_slice word = {text->at, found != NULL ? (size_t)(found - text->at) : 0};
    if (found != NULL)
        *text = (struct tl_slice){found + 1, text->length - word.length - 1};
    return word;
}

static struct tl_slice text_of(tl_bytes bytes)
{
    return (struct tl_slice){(const char *)bytes.items, bytes.count};
}

struct framed {
    struct tl_slice id, body;
    int64_t seq;
};

static bool take_framed(struct tl_slice *rest, struct framed *batch)
{
    int64_t length;
    batch->id = take_word(rest, ' ');
    if (!tl_read_integer(take_word(rest, ' '), &batch->seq, NULL) ||
        !tl_read_integer(tl_trim(take_word(rest, '\n')), &length, NULL) || length < 0 || (size_t)length > rest->length)
        return false;
    batch->body = (struct tl_slice){rest->at, (size_t)length};
    *rest = (struct tl_slice){rest->at + length, rest->length - (size_t)length};
    return true;
}

static bool fail_as_too_large(struct tl_error *error)
{
    return tl_fail(error, TL_TOO_LARGE,
                   "a request holds at most 2,000 batches, and 2 million packed frames; send several");
}

/* Only a line that hides where the next batch begins fails them all. */
static bool count_parts(struct parcel *parcel, struct tl_error *error)
{
    struct framed batch;
    for (struct tl_slice rest = text_of(parcel->body); rest.length > 0; parcel->count++) {
        if (parcel->count == MOST_BATCHES)
            return fail_as_too_large(error);
        if (!take_framed(&rest, &batch)) {
            tl_error_set(error, TL_BAD_RECORD,
                         "the batch is not framed; send a line with its match id, its seq and its length in bytes, "
                         "and then those bytes");
            return tl_fail_at_line(error, (int64_t)parcel->count + 1);
        }
    }
    return parcel->count > 0 || tl_fail(error, TL_EMPTY_BATCH, "there are no batches in it; give at least one");
}

/* A part that is not admitted has no id in its job, and its own error. */
static bool admit(struct part *part, const struct framed *batch, enum tl_load load)
{
    struct tl_slice body = batch->body;
    if (!tl_check_load(load, body, &part->job.error) || !tl_check_id(batch->id, "match id", &part->job.error))
        return false;
    const struct tl_format *format = tl_format_of_file("", body);
    part->seq = batch->seq;
    part->posted = (struct tl_posted){
        format, {.items = (uint8_t *)body.at, .count = body.length}, tl_hash_bytes(0, body.at, body.length)};
    part->job.weight = format->weigh != NULL ? format->weigh(body) : body.length;
    part->job.id = memcpy(part->id, batch->id.at, batch->id.length);
    return true;
}

static bool take_parts(struct parcel *parcel, struct tl_error *error)
{
    enum tl_load load = tl_load_of(parcel->request->server);
    struct tl_slice rest = text_of(parcel->body);
    struct framed batch;
    size_t weight = 0, admitted = 0;
    for (struct part *part = parcel->parts; rest.length > 0 && take_framed(&rest, &batch); part++) {
        admitted += admit(part, &batch, load);
        weight += part->job.weight;
    }
    /* One refusal costs less to write and to read than a thousand. */
    return (admitted > 0 || tl_check_load(load, tl_slice_of(""), error)) &&
           (weight <= TL_MAX_BODY || fail_as_too_large(error));
}

static bool unpack(struct parcel *parcel, struct tl_error *error)
{
    bool is_cut;
    if (!tl_header_is(parcel->request, MHD_HTTP_HEADER_CONTENT_TYPE, TL_BATCHES_TYPE))
        return tl_fail(error, TL_BAD_MEDIA_TYPE,
                       "this route takes framed batches; send Content-Type: " TL_BATCHES_TYPE);
    if (!tl_decode_body(parcel->request, &parcel->body, &is_cut, error) || (is_cut && !tl_fail_as_bad_gzip(error)) ||
        !count_parts(parcel, error))
        return false;
    parcel->parts = calloc(parcel->count, sizeof *parcel->parts);
    return parcel->parts != NULL || tl_no_memory(error);
}

static void submit_parts(struct parcel *parcel)
{
    struct tl_request *request = parcel->request;
    parcel->unfinished = 1 + parcel->count;
    for (struct part *part = parcel->parts, *end = part + parcel->count; part < end; part++) {
        part->parcel = parcel;
        part->job.edit = edit;
        part->job.done = finish;
        if (part->job.id == NULL || !tl_check_in_scope(request, part->id, &part->job.error) ||
            !tl_store_submit(request->server->store, &part->job))
            parcel->unfinished--;
    }
}

/* Parcels take turns. Otherwise dozens could find room at the same moment, and together fill what is kept for ends. */
static bool take_and_submit(struct parcel *parcel, struct tl_error *error)
{
    pthread_mutex_t *admitting = &parcel->request->server->admitting;
    pthread_mutex_lock(admitting);
    bool is_taken = take_parts(parcel, error);
    if (is_taken)
        submit_parts(parcel);
    pthread_mutex_unlock(admitting);
    return is_taken;
}

bool tl_post_batches(struct tl_request *request, struct tl_error *error)
{
    struct parcel *parcel = calloc(1, sizeof *parcel);
    if (parcel == NULL)
        return tl_no_memory(error);
    parcel->request = request;
    if (!unpack(parcel, error) || !take_and_submit(parcel, error)) {
        free_parcel(parcel);
        return false;
    }
    let_go(parcel);
    return true;
}
