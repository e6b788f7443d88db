#include "http/request/seeker.h"

#include "http/request/target.h"
#include "store/attached/extras.h"

static json_t *fetch_video(const void *match, const char *name, struct tl_error *error)
{
    return tl_video_of(match, name, error);
}

struct tl_seeker tl_seeker_of(const struct tl_match *match, struct tl_error *error)
{
    return (struct tl_seeker){
        .lookup = tl_lookup_in(&match->timeline, error), .fetch_video = fetch_video, .context = match};
}

bool tl_seeker_for_request(const struct tl_request *request, struct tl_seeker *seeker, struct tl_error *error)
{
    const char *video = tl_argument(request, "in");
    *seeker = tl_seeker_of(request->match, error);
    return video == NULL || tl_seeker_use_video(seeker, video);
}
