#include "formats/answers/seeker.h"

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/answers/position.h"
#include "formats/text/json.h"
#include "timeline/query/seek.h"
#include "timeline/tkl/parts.h"

void tl_seeker_end(struct tl_seeker *seeker)
{
    tl_lookup_end(&seeker->lookup);
    for (size_t i = 0; i < seeker->videos.count; i++)
        tl_video_link_release(&seeker->videos.items[i].link);
    TL_RELEASE(seeker->videos);
    tl_hud_index_release(&seeker->hud_index);
}

bool tl_no_such_video(const char *name, struct tl_error *error)
{
    return tl_fail(error, TL_NO_SUCH_VIDEO, "the match has no video \"%.128s\"; its summary lists those that it has",
                   name);
}

json_t *tl_video_in(const struct tl_timeline *file, const char *name, struct tl_error *error)
{
    struct tl_part part;
    if (tl_find_part(file->parts, TL_BLOCK_VIDEO, name, &part))
        return tl_json_parse_all((struct tl_slice){(const char *)part.content.at, part.content.left}, error);
    tl_no_such_video(name, error);
    return NULL;
}

static bool read_video(struct tl_seeker *seeker, const char *name, struct tl_error *error)
{
    struct tl_named_link video = {0};
    snprintf(video.name, sizeof video.name, "%s", name);
    json_t *description = seeker->fetch_video != NULL ? seeker->fetch_video(seeker->context, name, error)
                                                      : tl_video_in(seeker->lookup.timeline, name, error);
    bool ok = description != NULL && tl_video_link_read(&video.link, description, seeker->lookup.timeline, error) &&
              (TL_PUSH(seeker->videos, video) || tl_no_memory(error));
    json_decref(description);
    if (!ok)
        tl_video_link_release(&video.link);
    return ok;
}

bool tl_seeker_use_video(struct tl_seeker *seeker, const char *name)
{
    size_t i = 0;
    while (i < seeker->videos.count && strcmp(seeker->videos.items[i].name, name) != 0)
        i++;
    if (i == seeker->videos.count && !read_video(seeker, name, seeker->lookup.error))
        return false;
    seeker->link = seeker->videos.items[i].link;
    return true;
}

bool tl_seeker_find(struct tl_seeker *seeker, const struct tl_question *question, struct tl_places *found)
{
    found->count = 0;
    return (!(question->given & TL_ASKS_IN) || tl_seeker_use_video(seeker, question->in)) &&
           tl_question_find(&seeker->lookup, question, seeker->link.video, &seeker->hud_index, found);
}

json_t *tl_with_video(const struct tl_seeker *seeker, struct tl_instant instant, json_t *position)
{
    if (seeker->link.video == NULL)
        return position;
    int64_t video_us = tl_video_at(seeker->link.video, tl_find_instant(seeker->lookup.timeline, instant));
    json_object_set_new(position, "video_us", tl_json_number(video_us));
    json_object_set_new(position, "video_url", tl_video_url_at(&seeker->link, video_us));
    return position;
}

static json_t *describe(struct tl_seeker *seeker, const struct tl_question *question, const struct tl_places *found,
                        size_t index)
{
    struct tl_position position = tl_describe_found(&seeker->lookup, found, index);
    json_t *object = tl_json_position(&position);
    if (question->given & TL_ASKS_SNAP)
        json_object_set_new(object, "snapped", json_boolean(position.snapped));
    return question->given & TL_ASKS_IN ? tl_with_video(seeker, position.instant, object) : object;
}

static json_t *describe_problem(struct tl_seeker *seeker, const struct tl_question *question,
                                const struct tl_places *found)
{
    json_t *candidates = json_array();
    for (size_t i = 0; i < found->count; i++)
        json_array_append_new(candidates, describe(seeker, question, found, i));
    json_t *problem = tl_json_problem(seeker->lookup.error);
    if (seeker->lookup.error->code == TL_AMBIGUOUS)
        json_object_set(problem, "candidates", candidates);
    json_decref(candidates);
    return problem;
}

bool tl_seeker_answer(struct tl_seeker *seeker, const struct tl_question *question, json_t **answer)
{
    struct tl_places found;
    *answer = tl_seeker_find(seeker, question, &found) ? describe(seeker, question, &found, 0) : NULL;
    if (*answer != NULL && !seeker->lookup.failed)
        return true;
    json_decref(*answer);
    *answer = describe_problem(seeker, question, &found);
    return false;
}

static bool write_position(struct tl_seeker *seeker, const struct tl_question *question, const struct tl_places *found,
                           tl_bytes *out)
{
    if (question->given & (TL_ASKS_SNAP | TL_ASKS_IN))
        return tl_json_write(describe(seeker, question, found, 0), out);
    struct tl_position position = tl_describe_found(&seeker->lookup, found, 0);
    return tl_write_position(&position, out);
}

bool tl_seeker_write(struct tl_seeker *seeker, const struct tl_question *question, tl_bytes *out, json_t **problem)
{
    struct tl_places found;
    size_t start = out->count;
    bool ok = tl_seeker_find(seeker, question, &found) &&
              (write_position(seeker, question, &found, out) || tl_no_memory(seeker->lookup.error)) &&
              !seeker->lookup.failed;
    *problem = ok ? NULL : describe_problem(seeker, question, &found);
    out->count = ok ? out->count : start;
    return ok;
}
