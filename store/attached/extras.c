#include "store/attached/extras.h"

#include <string.h>

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/answers/seeker.h"
#include "formats/beside/doubts.h"
#include "timeline/ingest/thin.h"

#define DOUBTS "doubts"

enum { MOST_VIDEOS = 32 };

json_t *tl_json_document(const struct tl_match *match, const char *name)
{
    struct tl_slice text = tl_text_of(tl_match_document(match, name));
    return text.length > 0 ? tl_json_from(text.at, text.length) : NULL;
}

/* A document that stays the same is not written again. */
bool tl_set_json_document(struct tl_match *draft, const char *name, json_t *value, struct tl_error *error)
{
    tl_bytes text = {0};
    struct tl_slice old = tl_text_of(tl_match_document(draft, name));
    bool ok = value == NULL || tl_json_write_sorted(value, &text);
    bool is_same = text.count == old.length && (old.length == 0 || memcmp(text.items, old.at, old.length) == 0);
    ok = ok && (is_same || tl_match_set_document(draft, name, text.items, text.count));
    TL_RELEASE(text);
    return ok || tl_no_memory(error);
}

json_t *tl_with_extras(json_t *summary, struct tl_slice extras)
{
    if (extras.length > 0)
        json_object_update_new(summary, tl_json_from(extras.at, extras.length));
    return summary;
}

static json_t *read_extras(const struct tl_match *match)
{
    return tl_with_extras(json_pack("{s{} s{} s{}}", "tags", "videos", "annotations"),
                          tl_text_of(tl_match_document(match, TL_EXTRAS)));
}

json_t *tl_extras_of_kind(const struct tl_match *match, const char *kind)
{
    json_t *extras = read_extras(match);
    json_t *of_kind = json_incref(json_object_get(extras, kind));
    json_decref(extras);
    return of_kind;
}

bool tl_set_extra(struct tl_match *draft, const char *kind, json_t *value, struct tl_error *error)
{
    json_t *extras = read_extras(draft);
    json_object_set_new(extras, kind, value);
    return tl_set_json_document(draft, TL_EXTRAS, extras, error);
}

bool tl_note_extra(struct tl_match *draft, const char *kind, const char *name, json_t *value, struct tl_error *error)
{
    json_t *of_kind = tl_extras_of_kind(draft, kind);
    if (value != NULL)
        json_object_set_new(of_kind, name, value);
    else
        json_object_del(of_kind, name);
    return tl_set_extra(draft, kind, of_kind, error);
}

bool tl_note_thinning(struct tl_match *draft, struct tl_error *error)
{
    return !tl_is_thinned(&draft->timeline) ||
           tl_set_extra(draft, "thinned", tl_json_thinning(&draft->timeline), error);
}

json_t *tl_doubts_of(const struct tl_match *match)
{
    json_t *doubts = tl_json_document(match, DOUBTS);
    return doubts != NULL ? doubts : json_array();
}

bool tl_set_doubts(struct tl_match *draft, json_t *doubts, struct tl_error *error)
{
    if (json_array_size(doubts) == 0 && tl_match_document(draft, DOUBTS) == NULL)
        return true;
    return tl_set_json_document(draft, DOUBTS, json_array_size(doubts) > 0 ? json_incref(doubts) : NULL, error) &&
           tl_set_extra(draft, "doubts", json_integer(tl_count_open_doubts(doubts, draft->version)), error);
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

json_t *tl_video_of(const struct tl_match *match, const char *name, struct tl_error *error)
{
    json_t *video = tl_json_document(match, video_document(name).text);
    if (video == NULL)
        tl_no_such_video(name, error);
    return video;
}

bool tl_set_video(struct tl_match *draft, const char *name, json_t *video, struct tl_error *error)
{
    struct document_name document = video_document(name);
    if (!tl_set_json_document(draft, document.text, json_incref(video), error))
        return false;
    struct tl_slice text = tl_text_of(tl_match_document(draft, document.text));
    if (!tl_note_extra(draft, "videos", name,
                       video != NULL ? tl_json_digest(tl_hash_bytes(0, text.at, text.length)) : NULL, error))
        return false;
    json_t *videos = tl_extras_of_kind(draft, "videos");
    bool fits = json_object_size(videos) <= MOST_VIDEOS;
    json_decref(videos);
    return fits || tl_fail(error, TL_TOO_LARGE, "a match has at most %d videos; delete one first", MOST_VIDEOS);
}
