/* What users attach to a match: tags and videos. Each video is a document of the match. One more document has what a
 * summary shows of them all: the tags, the digest of each video and of each set of annotations, and any thinning.
 */
#include <stdio.h>

#include "http/routes/extras.h"
#include "http/routes/handlers.h"

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/text/json.h"
#include "http/request/body.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "store/attached/versions.h"
#include "timeline/ingest/thin.h"
#include "timeline/tkl/tags.h"

enum { MOST_VIDEOS = 32 };

static json_t *parse(struct tl_slice text)
{
    return text.length > 0 ? json_loadb(text.at, text.length, 0, NULL) : NULL;
}

static struct tl_slice text_of(const struct tl_document *document)
{
    return document != NULL ? (struct tl_slice){(const char *)document->body.items, document->body.count}
                            : (struct tl_slice){0};
}

struct tl_slice tl_extras_of(const struct tl_match *match)
{
    return text_of(tl_match_document(match, TL_EXTRAS));
}

json_t *tl_with_extras(json_t *summary, struct tl_slice extras)
{
    json_object_update_new(summary, parse(extras));
    return summary;
}

static json_t *read_extras(const struct tl_match *match)
{
    return tl_with_extras(json_pack("{s{} s{} s{}}", "tags", "videos", "annotations"), tl_extras_of(match));
}

/* Keys are sorted, so that the same content is the same bytes. It releases `value`, and gives the hash. */
static bool store(struct tl_match *draft, const char *name, json_t *value, uint64_t *hash, struct tl_error *error)
{
    char *text = value != NULL ? json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    size_t length = text != NULL ? strlen(text) : 0;
    bool ok = tl_match_set_document(draft, name, text, length) || tl_no_memory(error);
    *hash = tl_hash_bytes(0, text, length);
    free(text);
    json_decref(value);
    return ok;
}

json_t *tl_extras_of_kind(const struct tl_match *match, const char *kind)
{
    json_t *extras = read_extras(match);
    json_t *of_kind = json_incref(json_object_get(extras, kind));
    json_decref(extras);
    return of_kind;
}

bool tl_note_extra(struct tl_match *draft, const char *kind, const char *name, json_t *digest, struct tl_error *error)
{
    json_t *extras = read_extras(draft);
    if (digest != NULL)
        json_object_set_new(json_object_get(extras, kind), name, digest);
    else
        json_object_del(json_object_get(extras, kind), name);
    return store(draft, TL_EXTRAS, extras, &(uint64_t){0}, error);
}

bool tl_note_thinning(struct tl_match *draft, struct tl_error *error)
{
    if (!tl_thinning_of(&draft->timeline, &(struct tl_thinning){0}))
        return true;
    json_t *extras = read_extras(draft);
    json_object_set_new(extras, "thinned", tl_json_thinning(&draft->timeline));
    return store(draft, TL_EXTRAS, extras, &(uint64_t){0}, error);
}

bool tl_take_tags(struct tl_match *draft, bool was_over, struct tl_error *error)
{
    if (draft->timeline.tags.count == 0)
        return true;
    json_t *extras = read_extras(draft);
    json_t *tags = json_object_get(extras, "tags");
    struct tl_tag tag;
    for (size_t at = 0; tl_next_tag(draft->timeline.tags, &at, &tag);) {
        if (json_object_get(tags, tag.name) != NULL ? !was_over : json_object_size(tags) < TL_MAX_TAGS)
            json_object_set_new(tags, tag.name, json_string(tag.value));
    }
    TL_RELEASE(draft->timeline.tags);
    return store(draft, TL_EXTRAS, extras, &(uint64_t){0}, error);
}

json_t *tl_json_original(const struct tl_match *match)
{
    struct tl_prefix original;
    return tl_original_of(match, &original)
               ? json_pack("{sI so}", "stored", (json_int_t)original.stored, "digest", tl_json_digest(original.digest))
               : NULL;
}

static json_t *read_body(const struct tl_request *request, const struct tl_match *draft, struct tl_error *error)
{
    struct tl_slice text;
    bool ok = tl_check_exists(draft, error) && tl_json_body(request, &text, error);
    return ok ? tl_json_parse_all(text, error) : NULL;
}

static bool check_tags(json_t *tags, struct tl_error *error)
{
    const char *name;
    json_t *value;
    if (!json_is_object(tags))
        return tl_fail(error, TL_BAD_RECORD, "tags must be an object of strings, like {\"series\": \"final\"}");
    if (json_object_size(tags) > TL_MAX_TAGS)
        return tl_fail_with_too_many_tags(error);
    json_object_foreach(tags, name, value)
    {
        if (!tl_check_tag((struct tl_tag){name, json_string_value(value)}, error))
            return false;
    }
    return true;
}

bool tl_get_tags(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_json(request, tl_extras_of_kind(request->match, "tags"), error);
}

enum tl_action tl_put_tags(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    json_t *tags = read_body(request, draft, error);
    if (tags == NULL || !check_tags(tags, error)) {
        json_decref(tags);
        return TL_REFUSE;
    }
    json_t *extras = read_extras(draft);
    json_object_set(extras, "tags", tags);
    bool ok = store(draft, TL_EXTRAS, extras, &(uint64_t){0}, error);
    return tl_reply_json(request, tags, error) && ok ? TL_WRITE : TL_REFUSE;
}

struct document_name {
    char text[TL_MAX_LABEL + 8];
};

static struct document_name video_document(const char *name)
{
    struct document_name out;
    snprintf(out.text, sizeof out.text, "video/%s", name);
    return out;
}

bool tl_has_video(const struct tl_match *match, const char *name)
{
    return tl_match_document(match, video_document(name).text) != NULL;
}

static json_t *fetch_video(const void *match, const char *name, struct tl_error *error)
{
    json_t *video = parse(text_of(tl_match_document(match, video_document(name).text)));
    if (video == NULL)
        tl_error_set(error, TL_NO_SUCH_VIDEO, "the match has no video \"%.128s\"; its summary lists those that it has",
                     name);
    return video;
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

bool tl_get_video(struct tl_request *request, struct tl_error *error)
{
    json_t *video = fetch_video(request->match, request->name, error);
    return video != NULL && tl_reply_json(request, video, error);
}

/* NULL removes it. */
static bool set_video(struct tl_match *draft, const char *name, json_t *video, struct tl_error *error)
{
    uint64_t hash;
    if (!store(draft, video_document(name).text, json_incref(video), &hash, error) ||
        !tl_note_extra(draft, "videos", name, video != NULL ? tl_json_digest(hash) : NULL, error))
        return false;
    json_t *videos = tl_extras_of_kind(draft, "videos");
    bool fits = json_object_size(videos) <= MOST_VIDEOS;
    json_decref(videos);
    return fits || tl_fail(error, TL_TOO_LARGE, "a match has at most %d videos; delete one first", MOST_VIDEOS);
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
              set_video(draft, request->name, link.pinned, error) && tl_reply_json(request, receipt_for(&link), error);
    tl_video_link_release(&link);
    json_decref(description);
    return ok ? TL_WRITE : TL_REFUSE;
}

enum tl_action tl_delete_video(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    json_t *video = tl_check_exists(draft, error) ? fetch_video(draft, request->name, error) : NULL;
    bool ok = video != NULL && set_video(draft, request->name, NULL, error);
    json_decref(video);
    return ok ? TL_WRITE : TL_REFUSE;
}
