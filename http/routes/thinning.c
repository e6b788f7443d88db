/* Dropping most of an old match's frames. */
#include "store/attached/thinning.h"

#include "formats/answers/answers.h"
#include "http/request/reply.h"
#include "http/request/service.h"
#include "http/request/target.h"
#include "http/routes/extras.h"
#include "http/routes/handlers.h"
#include "timeline/ingest/thin.h"

/* A match is thinned only once, since the errors of two rounds would add up. */
enum tl_action tl_post_thinning(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    int64_t within_us = TL_UNKNOWN;
    if (!tl_length_argument(request, "within", &within_us, error) || !tl_check_exists(draft, error))
        return TL_REFUSE;
    bool is_done = tl_thinning_of(&draft->timeline, &(struct tl_thinning){0});
    bool ok = (is_done ||
               (tl_match_thin(request->server->store, draft, within_us, error) && tl_note_thinning(draft, error))) &&
              tl_reply_json(request, tl_json_thinned(&draft->timeline, is_done), error);
    return !ok ? TL_REFUSE : is_done ? TL_LEAVE : TL_WRITE;
}
