/* Questions about one match, and deleting it. */
#include "http/routes.h"
#include "timeline/text/question.h"

bool tl_get_summary(struct tl_request *request, struct tl_error *error)
{
    const struct tl_match *match = request->match;
    return tl_reply_json(request, tl_json_summary(match->id, match->next_seq, &match->timeline), error);
}

bool tl_get_durations(struct tl_request *request, struct tl_error *error)
{
    struct tl_durations durations;
    tl_durations_of(&request->match->timeline, &durations);
    return tl_reply_json(request, tl_json_durations(&durations), error);
}

bool tl_get_seek(struct tl_request *request, struct tl_error *error)
{
    struct tl_question question = {0};
    for (size_t i = 0; i < request->argument_count; i++) {
        if (!tl_question_add(&question, request->arguments[i].name, tl_slice_of(request->arguments[i].value), error))
            return false;
    }
    if (!tl_question_finish(&question, error))
        return false;
    struct tl_lookup lookup = tl_lookup_in(&request->match->timeline, error);
    json_t *answer;
    bool found = tl_json_seek(&lookup, question.query, &answer);
    tl_lookup_end(&lookup);
    if (found)
        return tl_reply_json(request, answer, error);
    request->reply.problem = answer;
    return false;
}

static json_t *next_span(struct tl_list *list)
{
    struct tl_span span;
    return tl_next_span(&list->lookup, &list->cursor, &span) ? tl_json_span(&span) : NULL;
}

bool tl_get_spans(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_list(request, (struct tl_list){.key = "spans", .next = next_span}, error);
}

static json_t *next_mark(struct tl_list *list)
{
    struct tl_mark mark;
    return tl_next_mark(&list->lookup, &list->cursor, &mark) ? tl_json_mark(&mark) : NULL;
}

bool tl_get_marks(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_list(request, (struct tl_list){.key = "marks", .next = next_mark}, error);
}

enum tl_verdict tl_delete_match(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    return draft->revision > 0 || tl_no_such_match(request->id, error) ? TL_DELETE : TL_REFUSE;
}
