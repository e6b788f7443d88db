#include "timeline/text/video_link.h"

#include <strings.h>

#include "timeline/states.h"
#include "timeline/text/seeker.h"

enum { MOST_URL_BYTES = 2048 };

typedef TL_ARRAY(struct tl_video_point) video_points;

static bool check_url(const char *url, struct tl_error *error)
{
    size_t scheme = url == NULL                            ? 0
                    : strncasecmp(url, "https://", 8) == 0 ? 8
                    : strncasecmp(url, "http://", 7) == 0  ? 7
                                                           : 0;
    bool ok = scheme > 0 && strcspn(url + scheme, "/?#") > 0 && strlen(url) <= MOST_URL_BYTES;
    for (const char *at = url; ok && *at != '\0'; at++)
        ok = (unsigned char)*at > ' ' && strchr("\"<>\\\x7F", *at) == NULL;
    return ok ||
           tl_fail(error, TL_BAD_RECORD,
                   "url is missing or malformed; give an http or https URL of up to 2,048 bytes, with spaces as %%20");
}

static bool read_point(struct tl_seeker *seeker, json_t *object, video_points *points, struct tl_error *error)
{
    struct tl_question question = {0};
    struct tl_places found;
    if (!tl_question_add_object(&question, object, error))
        return tl_fail_as(error, TL_BAD_RECORD);
    if ((question.given & (TL_ASKS_VIDEO | TL_ASKS_IN)) != TL_ASKS_VIDEO)
        return tl_fail(error, TL_BAD_RECORD,
                       "it must pair a video time with a seek, like {\"video\": \"1:02:03\", \"match\": \"0:00\"}");
    question.given &= ~(unsigned)TL_ASKS_VIDEO;
    if (!tl_question_finish(&question, error))
        return tl_fail_as(error, TL_BAD_RECORD);
    if (!tl_seeker_find(seeker, &question, &found))
        return false;
    const struct tl_timeline *timeline = seeker->lookup.timeline;
    return TL_PUSH(*points, (struct tl_video_point){{question.video_us}, tl_instant_at(timeline, found.items[0])}) ||
           tl_no_memory(error);
}

static int by_video_time(const void *a, const void *b)
{
    int64_t first = ((const struct tl_video_point *)a)->video.us;
    int64_t second = ((const struct tl_video_point *)b)->video.us;
    return tl_compare(first, second);
}

static bool read_points(const struct tl_timeline *timeline, json_t *list, video_points *points, struct tl_error *error)
{
    if (json_array_size(list) == 0 || json_array_size(list) > TL_MAX_VIDEO_POINTS)
        return tl_fail(error, json_array_size(list) == 0 ? TL_BAD_RECORD : TL_TOO_LARGE,
                       "points must be an array of 1 to 1,000; mend it");
    struct tl_seeker seeker = {.lookup = tl_lookup_in(timeline, error)};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = read_point(&seeker, json_array_get(list, i), points, error) || tl_fail_within(error, "point %zu", i + 1);
    tl_seeker_end(&seeker);
    if (ok)
        TL_SORT(*points, by_video_time);
    return ok;
}

static json_t *pin(const char *url, video_points points)
{
    json_t *list = json_array();
    for (const struct tl_video_point *point = points.items; point < points.items + points.count; point++)
        json_array_append_new(list, json_pack("{sI sI sI}", "video_us", (json_int_t)point->video.us, "epoch",
                                              (json_int_t)point->instant.epoch, "session_us",
                                              (json_int_t)point->instant.session.us));
    return json_pack("{ss so}", "url", url, "points", list);
}

bool tl_video_link_read(struct tl_video_link *link, json_t *description, const struct tl_timeline *timeline,
                        struct tl_error *error)
{
    const char *url = json_string_value(json_object_get(description, "url"));
    video_points points = {0};
    if (check_url(url, error) && read_points(timeline, json_object_get(description, "points"), &points, error))
        link->video = tl_video_new(timeline, points.items, points.count, error);
    if (link->video != NULL)
        link->pinned = pin(url, points);
    TL_RELEASE(points);
    return link->video != NULL;
}

void tl_video_link_release(struct tl_video_link *link)
{
    tl_video_free(link->video);
    json_decref(link->pinned);
    *link = (struct tl_video_link){0};
}

static bool is_on(const char *url, const char *domain)
{
    const char *host = strstr(url, "//") + 2;
    size_t length = strcspn(host, ":/?#");
    size_t extra = length - strlen(domain);
    return length >= strlen(domain) && strncasecmp(host + extra, domain, strlen(domain)) == 0 &&
           (extra == 0 || host[extra - 1] == '.');
}

/* Copies the URL without its fragment and any time of its own, and ends it with the ? or & for a new one. */
static void without_time(const char *url, char *out)
{
    size_t length = strcspn(url, "?#");
    memcpy(out, url, length);
    out[length] = '?';
    for (const char *at = url + length++; *at == '?' || *at == '&'; at += 1 + strcspn(at + 1, "&#")) {
        struct tl_slice name = {at + 1, strcspn(at + 1, "=&#")};
        if (name.length == 0 || tl_slice_is(name, "t") || tl_slice_is(name, "start") || tl_slice_is(name, "time"))
            continue;
        size_t size = strcspn(at + 1, "&#");
        memcpy(out + length, at + 1, size);
        length += size;
        out[length++] = '&';
    }
    out[length] = '\0';
}

json_t *tl_video_url_at(const struct tl_video_link *link, int64_t video_us)
{
    if (video_us == TL_UNKNOWN)
        return json_null();
    const char *url = json_string_value(json_object_get(link->pinned, "url"));
    char base[MOST_URL_BYTES + 2];
    int64_t seconds = video_us / TL_SECOND_US;
    without_time(url, base);
    if (is_on(url, "twitch.tv"))
        return json_sprintf("%s%s=%" PRId64 "h%dm%ds", base, is_on(url, "player.twitch.tv") ? "time" : "t",
                            seconds / 3600, (int)(seconds / 60 % 60), (int)(seconds % 60));
    if (is_on(url, "youtube.com") || is_on(url, "youtu.be") || is_on(url, "youtube-nocookie.com"))
        return json_sprintf(strstr(url, "/embed/") != NULL ? "%sstart=%" PRId64 : "%st=%" PRId64 "s", base, seconds);
    return json_sprintf("%.*s#t=%.15g", (int)strcspn(url, "#"), url, (double)video_us / 1e6);
}
