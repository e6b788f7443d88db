/* Dropping most of an old match's frames. */
#include "base/error.h"
#include "formats/answers/answers.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/attached/whole.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/add_entry.h"

/* Whoever has a full copy names its digest, so that no frame that came after the copy is lost. */
static bool check_digest(const struct tl_request *request, const struct tl_match *draft, struct tl_error *error)
{
    const char *expected = tl_argument(request, "if_digest");
    json_t *digest = tl_json_digest(tl_digest_of(&draft->timeline));
    bool ok = expected == NULL || tl_json_is(digest, expected);
    json_decref(digest);
    return ok || tl_fail(error, TL_WRONG_VERSION,
                         "the match has changed, and no longer has that digest; copy it again first");
}

/* A match is thinned only once, since the errors of two rounds would add up. */
enum tl_action tl_post_thinning(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    int64_t within_us = TL_UNKNOWN;
    if (!tl_length_argument(request, "within", &within_us, error) || !tl_check_exists(draft, error))
        return TL_REFUSE;
    bool is_done = tl_is_thinned(&draft->timeline);
    if (!is_done &&
        !(check_digest(request, draft, error) && tl_match_thin(request->server->store, draft, within_us, error)))
        return TL_REFUSE;
    if (!tl_reply_json(request, tl_json_thinned(&draft->timeline, is_done), error))
        return TL_REFUSE;
    return is_done ? TL_LEAVE : TL_WRITE;
}
