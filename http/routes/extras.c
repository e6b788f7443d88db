/* A match's tags and videos. */
#include "store/attached/extras.h"

#include "base/error.h"
#include "formats/answers/video_link.h"
#include "formats/text/json.h"
#include "http/request/body.h"
#include "http/request/reply.h"
#include "http/routes/handlers.h"
#include "timeline/tkl/tags.h"

static json_t *read_body(const struct tl_request *request, const struct tl_match *draft, struct tl_error *error)
{
    struct tl_slice text;
    bool ok = tl_check_exists(draft, error) && tl_json_body(request, &text, error);
    return ok ? tl_json_parse_all(text, error) : NULL;
}

bool tl_get_tags(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_json(request, tl_extras_of_kind(request->match, "tags"), error);
}

static bool apply_tags(json_t *tags, json_t *given, bool is_patch, struct tl_error *error)
{
    const char *name;
    json_t *value;
    if (!json_is_object(given))
        return tl_fail(error, TL_BAD_RECORD, "tags must be an object of strings, like {\"series\": \"final\"}");
    json_object_foreach(given, name, value)
    {
        if (is_patch && json_is_null(value))
            json_object_del(tags, name);
        else if (tl_check_tag((struct tl_tag){name, json_string_value(value)}, error))
            json_object_set(tags, name, value);
        else
            return false;
    }
    return json_object_size(tags) <= TL_MAX_TAGS || tl_fail_with_too_many_tags(error);
}

static enum tl_action change_tags(struct tl_request *request, struct tl_match *draft, bool is_patch,
                                  struct tl_error *error)
{
    json_t *given = read_body(request, draft, error);
    json_t *tags = is_patch ? tl_extras_of_kind(draft, "tags") : json_object();
    bool ok = given != NULL && apply_tags(tags, given, is_patch, error) &&
              tl_set_extra(draft, "tags", json_incref(tags), error) && tl_reply_json(request, json_incref(tags), error);
    json_decref(given);
    json_decref(tags);
    return ok ? TL_WRITE : TL_REFUSE;
}

enum tl_action tl_put_tags(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    return change_tags(request, draft, false, error);
}

enum tl_action tl_patch_tags(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    return change_tags(request, draft, true, error);
}

bool tl_get_video(struct tl_request *request, struct tl_error *error)
{
    json_t *video = tl_video_of(request->match, request->name, error);
    return video != NULL && tl_reply_json(request, video, error);
}

static json_t *receipt_for(const struct tl_video_link *link)
{
    json_t *receipt = json_copy(link->pinned);
    json_object_set(receipt, "ignored", link->ignored);
    json_object_set(receipt, "warnings", link->warnings);
    return receipt;
}

enum tl_action tl_put_video(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_video_link link = {0};
    json_t *description = read_body(request, draft, error);
    bool ok = description != NULL && tl_video_link_read(&link, description, &draft->timeline, error) &&
              tl_set_video(draft, request->name, link.pinned, error) &&
              tl_reply_json(request, receipt_for(&link), error);
    tl_video_link_release(&link);
    json_decref(description);
    return ok ? TL_WRITE : TL_REFUSE;
}

enum tl_action tl_delete_video(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    json_t *video = tl_check_exists(draft, error) ? tl_video_of(draft, request->name, error) : NULL;
    bool ok = video != NULL && tl_set_video(draft, request->name, NULL, error);
    json_decref(video);
    return ok ? TL_WRITE : TL_REFUSE;
}
