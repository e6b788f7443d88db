/* A match that arrives whole, as one file. */
#include "base/error.h"
#include "formats/answers/file.h"
#include "formats/beside/doubts.h"
#include "formats/records/formats.h"
#include "formats/text/json.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "http/routes/records.h"
#include "store/attached/judged.h"
#include "system/clocks.h"

/* Reads the body as a match of its own, into the reading's empty draft. */
static bool read_file(struct tl_request *request, struct tl_reading *reading, struct tl_error *error)
{
    struct tl_posted posted = {0};
    bool ok =
        tl_read_log_arguments(request, reading, error) && tl_take_batch(request, 0, 0, &posted, error) == TL_WRITE;
    struct tl_input input = {.window = {(const char *)posted.body.items, posted.body.count}, .is_cut = posted.is_cut};
    reading->is_file = true;
    ok = ok && tl_read_records(reading, posted.format, &input, error);
    TL_RELEASE(posted.body);
    return ok;
}

static bool acknowledge(struct tl_request *request, const struct tl_merge *merge, const struct tl_reading *reading,
                        struct tl_error *error)
{
    const struct tl_match *match = merge->draft;
    struct tl_summary summary;
    json_t *warnings = json_array();
    json_array_extend(warnings, reading->warnings);
    json_array_extend(warnings, merge->warnings);
    tl_summary_of(&match->timeline, &summary);
    return tl_reply_json(request,
                         json_pack("{sI sb sb sI so sI sI sI so so}", "records", (json_int_t)merge->added, "changed",
                                   merge->has_changed, "thinned", merge->lacks_frames, "stored",
                                   (json_int_t)summary.stored, "digest", tl_json_digest(summary.digest), "next_seq",
                                   (json_int_t)match->next_seq, "version", (json_int_t)match->version, "file_version",
                                   (json_int_t)merge->file_version, "ignored", tl_json_ignored(reading), "warnings",
                                   warnings),
                         error);
}

static bool is_cut(const struct tl_timeline *file)
{
    json_t *doubts = tl_doubts_in(file, NULL);
    bool is = false;
    for (size_t i = 0; i < json_array_size(doubts); i++)
        is |= tl_json_is(json_object_get(json_array_get(doubts, i), "code"), "cut");
    json_decref(doubts);
    return is;
}

enum tl_action tl_post_merge(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_timeline file = tl_timeline_empty();
    struct tl_reading reading = {.batch.draft = &file};
    struct tl_merge merge = tl_merge_for(request, draft, error);
    bool is_finished;
    bool ok = tl_flag_argument(request, "finished", &is_finished, error) && read_file(request, &reading, error) &&
              tl_check_storable(&reading, error);
    if (!ok)
        request->reply.problem = tl_json_remedy(&reading);
    ok = ok && (tl_merge_file(&merge, &file, tl_calendar_us()) ||
                (error->code == TL_BAD_FILE && draft->revision == 0 && tl_fail_as(error, TL_BAD_RECORD)));
    /* Nothing more will come, so even without an end the match is not live: it counts as long silent. */
    if (ok && merge.added > 0 && draft->timeline.outcome == TL_NO_OUTCOME && (is_finished || is_cut(&file)))
        draft->arrival.at_us = 0;
    ok = ok && acknowledge(request, &merge, &reading, error);
    tl_merge_release(&merge);
    tl_reading_release(&reading);
    tl_timeline_release(&file);
    return !ok ? TL_REFUSE : merge.has_changed ? TL_WRITE : TL_LEAVE;
}

enum tl_action tl_post_withdrawal(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_log_source source = {0};
    bool ok = tl_integer_argument(request, "source", 0, TL_MAX_VALUE, &source.log, error) &&
              tl_integer_argument(request, "latest_us", -TL_MAX_VALUE, TL_MAX_VALUE, &source.latest_us, error);
    return ok ? tl_withdraw(draft, source, error) : TL_REFUSE;
}

/* Reads a body as a merge would, and stores nothing. A client can then ask its user about what is doubtful. */
bool tl_post_inspection(struct tl_request *request, struct tl_error *error)
{
    struct tl_timeline file = tl_timeline_empty();
    struct tl_reading reading = {.batch = {.draft = &file, .most_records = TL_MAX_RECORDS_IN_BATCH}};
    json_t *summary = read_file(request, &reading, error) ? tl_json_file_summary(&file, error) : NULL;
    json_t *answer = tl_json_remedy(&reading);
    json_object_set_new(answer, "ignored", tl_json_ignored(&reading));
    json_object_set(answer, "columns", reading.columns);
    if (summary != NULL)
        json_object_update_new(answer,
                               json_pack("{so so sO* sI}", "summary", summary, "warnings",
                                         reading.warnings != NULL ? json_incref(reading.warnings) : json_array(),
                                         "matches", reading.matches, "skipped", (json_int_t)reading.batch.skipped));
    else
        request->reply.problem = answer;
    tl_reading_release(&reading);
    tl_timeline_release(&file);
    return summary != NULL && tl_reply_json(request, answer, error);
}
