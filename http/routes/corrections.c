/* Corrections to a match, and the trail of versions that those leave. */
#include <inttypes.h>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/records/edits.h"
#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "http/request/body.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/seeker.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/attached/extras.h"
#include "store/attached/versions.h"
#include "system/clocks.h"
#include "timeline/model/stored.h"

static json_t *next_version(struct tl_list *list)
{
    const struct tl_request *request = list->request;
    int64_t version = list->listing.cursor++;
    if (version > request->match->version)
        return NULL;
    json_t *account = tl_describe_version(request->server->store, request->match, version, list->seeker.lookup.error);
    list->seeker.lookup.failed |= account == NULL;
    return account != NULL ? tl_json_version(version, account, json_incref(json_object_get(account, "durations")))
                           : NULL;
}

bool tl_get_versions(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_list(request, (struct tl_list){.key = "versions", .next = next_version}, error);
}

static bool check_version(struct tl_request *request, const struct tl_match *match, struct tl_error *error)
{
    int64_t expected = match->version;
    if (!tl_integer_argument(request, "if_version", 0, TL_MAX_VALUE, &expected, error))
        return false;
    if (expected != match->version) {
        request->reply.problem = json_pack("{sI}", "version", (json_int_t)match->version);
        return tl_fail(error, TL_WRONG_VERSION,
                       "the match is at version %" PRId64 ", not %" PRId64
                       "; read its events again, as their numbers may have changed",
                       match->version, expected);
    }
    return true;
}

static bool revert(const struct tl_request *request, struct tl_match *draft, int64_t version, struct tl_error *error)
{
    struct tl_match *earlier = tl_read_version(request->server->store, draft, version, error);
    bool ok = earlier != NULL && (earlier->next_seq == draft->next_seq || tl_refuse_revert(version, error));
    ok = ok && tl_take_notes(&draft->timeline, &earlier->timeline, error);
    tl_match_release(earlier);
    return ok;
}

static bool edit(struct tl_match *draft, json_t *edits, struct tl_corrected *corrected, struct tl_error *error)
{
    struct tl_seeker seeker = tl_seeker_of(draft, error);
    bool ok = tl_apply_edits(edits, &seeker, corrected, error);
    tl_seeker_end(&seeker);
    return ok && tl_take_notes(&draft->timeline, &corrected->timeline, error);
}

/* A trail is evidence, so only the service's own write token may name another author or date. */
static bool add_author(const struct tl_request *request, json_t *correction, struct tl_error *error)
{
    const char *holder = request->grant.holder;
    const char *given = tl_argument(request, "by");
    if (given != NULL && (strlen(given) > TL_MAX_ID || !tl_is_utf8(given, strlen(given)) || tl_is_blank(given)))
        return tl_fail(error, TL_BAD_REQUEST, "by is not a name; give up to %d bytes of UTF-8", TL_MAX_ID);
    if (given != NULL && tl_is_signed(&request->grant) && strcmp(given, holder) != 0)
        return tl_fail(error, TL_FORBIDDEN,
                       "a signed token corrects only in its holder's name; leave by out, or use TICKLINE_WRITE_TOKEN");
    json_object_set_new(correction, "by", tl_json_text(*holder != '\0' ? holder : given));
    return true;
}

static bool add_date(const struct tl_request *request, json_t *correction, struct tl_error *error)
{
    const char *given = tl_argument(request, "made_utc");
    struct tl_utc made = {tl_calendar_us()};
    if (given != NULL && tl_is_signed(&request->grant))
        return tl_fail(error, TL_FORBIDDEN, "a signed token's correction has the service's date; leave made_utc out");
    if (given != NULL && !tl_read_argument("made_utc", tl_slice_of(given), TL_AS_RFC_3339, &made.us, error))
        return false;
    json_object_set_new(correction, "made_utc", tl_json_utc(made));
    return true;
}

static bool correct_doubts(struct tl_match *draft, const json_t *correction, int64_t reverts_to, struct tl_error *error)
{
    json_t *doubts = tl_doubts_of(draft);
    bool ok =
        tl_correct_doubts(correction, reverts_to, doubts, draft->version, error) && tl_set_doubts(draft, doubts, error);
    json_decref(doubts);
    return ok;
}

static bool apply(struct tl_request *request, struct tl_match *draft, json_t *correction, int64_t reverts_to,
                  struct tl_error *error)
{
    struct tl_timeline before = tl_timeline_copy(&draft->timeline);
    struct tl_corrected corrected = {tl_timeline_empty()};
    bool ok = reverts_to != TL_UNKNOWN ? revert(request, draft, reverts_to, error)
                                       : edit(draft, json_object_get(correction, "edits"), &corrected, error);
    json_t *account = tl_account_of(correction, reverts_to);
    ok = ok && tl_match_begin_version(draft, &before, account, error) &&
         correct_doubts(draft, correction, reverts_to, error) &&
         tl_reply_json(request, tl_json_correction(draft->version, &before, &draft->timeline, &corrected), error);
    json_decref(account);
    tl_corrected_release(&corrected);
    tl_timeline_release(&before);
    return ok;
}

enum tl_action tl_post_correction(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_slice text;
    int64_t reverts_to;
    json_t *correction =
        tl_check_exists(draft, error) && tl_json_body(request, &text, error) ? tl_parse_correction(text, error) : NULL;
    bool ok = correction != NULL && tl_check_correction(correction, &reverts_to, error) &&
              add_date(request, correction, error) && add_author(request, correction, error) &&
              check_version(request, draft, error) && tl_check_next_version(draft->version, reverts_to, error) &&
              apply(request, draft, correction, reverts_to, error);
    json_decref(correction);
    return ok ? TL_WRITE : TL_REFUSE;
}

bool tl_try_on_copy(struct tl_request *request, struct tl_error *error)
{
    bool is_dry;
    if (!tl_flag_argument(request, "dry_run", &is_dry, error))
        return false;
    if (!is_dry)
        return true;
    struct tl_match *copy = tl_match_copy(request->match);
    bool ok = copy != NULL ? request->route->on_editor(request, copy, error) != TL_REFUSE : tl_no_memory(error);
    tl_match_release(copy);
    return ok;
}
