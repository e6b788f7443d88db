#include "formats/answers/video_link.h"

#include <strings.h>

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/answers/question.h"
#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "timeline/model/anchors.h"
#include "timeline/model/states.h"

enum { MOST_URL_BYTES = 2048, MOST_IGNORED = 1000 };

typedef TL_ARRAY(struct tl_video_pin) video_pins;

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

static bool read_question(json_t *object, struct tl_question *question, struct tl_error *error)
{
    if (!tl_question_add_object(question, object, error))
        return tl_fail_as(error, TL_BAD_RECORD);
    if ((question->given & (TL_ASKS_VIDEO | TL_ASKS_IN)) != TL_ASKS_VIDEO)
        return tl_fail(error, TL_BAD_RECORD,
                       "it must pair a video time with a seek, like {\"video\": \"1:02:03\", \"match\": \"0:00\"}");
    question->given &= ~(unsigned)TL_ASKS_VIDEO;
    return tl_question_finish(question, error) || tl_fail_as(error, TL_BAD_RECORD);
}

/* A seek's own advice is to snap, which here would pair the video's time with another moment. */
static bool refuse_point(struct tl_error *error)
{
    if (error->code != TL_NOT_RECORDED)
        return false;
    struct tl_error cause = *error;
    return tl_fail(error, cause.code,
                   "%.*s; name a moment that is, or give its utc, which may lie outside a recording that has anchors",
                   (int)(strrchr(cause.detail, ';') - cause.detail), cause.detail);
}

/* The calendar runs on outside the recording, so a point by UTC is measured from the nearest instant. */
static bool read_point(struct tl_lookup *lookup, json_t *object, video_pins *pins, json_t *warnings)
{
    struct tl_error *error = lookup->error;
    struct tl_question question = {0};
    struct tl_places found;
    if (!read_question(object, &question, error))
        return false;
    bool by_utc = (question.given & TL_ASKS_CLOCK) && question.query.clock == TL_BY_UTC;
    question.query.flags |= by_utc ? TL_SNAP : 0;
    if (!tl_question_find(lookup, &question, NULL, NULL, &found))
        return refuse_point(error);

    int64_t beyond_us = by_utc ? question.query.value - found.query.value : 0;
    int64_t line = (int64_t)pins->count + 1;
    if (found.snapped && !by_utc)
        json_array_append_new(warnings,
                              tl_json_warning("point_moved", line,
                                              "the point's moment is not recorded, so snap moved it, and its links are "
                                              "off by as much; name a moment that is recorded, or give its utc"));
    if (llabs(beyond_us) > TL_DAY_US)
        json_array_append_new(
            warnings,
            tl_json_warning("point_far_off", line, "the point's utc is over a day from the recording; check its date"));
    return TL_PUSH(*pins, (struct tl_video_pin){question.video_us, found.items[0], beyond_us}) || tl_no_memory(error);
}

static int by_video_time(const void *a, const void *b)
{
    return tl_compare(((const struct tl_video_pin *)a)->video_us, ((const struct tl_video_pin *)b)->video_us);
}

static bool read_points(const struct tl_timeline *timeline, json_t *list, video_pins *pins, json_t *warnings,
                        struct tl_error *error)
{
    if (json_array_size(list) == 0 || json_array_size(list) > TL_MAX_VIDEO_POINTS)
        return tl_fail(error, json_array_size(list) == 0 ? TL_BAD_RECORD : TL_TOO_LARGE,
                       "points must be an array of 1 to 1,000; mend it");
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = read_point(&lookup, json_array_get(list, i), pins, warnings) || tl_fail_within(error, "point %zu", i + 1);
    tl_lookup_end(&lookup);
    if (ok)
        TL_SORT(*pins, by_video_time);
    return ok;
}

static bool read_length(const char *key, const json_t *value, int form, int64_t *length_us, struct tl_error *error)
{
    struct tl_text buffer;
    struct tl_slice text;
    bool is_first = *length_us == TL_MAX_VALUE;
    return json_is_null(value) ||
           (is_first && tl_json_scalar_text(value, &buffer, &text) && tl_read_value(text, form, length_us, NULL) &&
            *length_us > 0) ||
           tl_fail(error, TL_BAD_RECORD,
                   "%s is malformed or repeated; give the video's length once, like \"length\": \"3:10:00\"", key);
}

static bool read_speed(const json_t *value, int64_t *speed, struct tl_error *error)
{
    enum { SLOWEST = TL_TRUE_SPEED / 1000, MOST_TIMES = 100000 };
    struct tl_text buffer;
    struct tl_slice text;
    return value == NULL || json_is_null(value) ||
           (tl_json_scalar_text(value, &buffer, &text) && tl_read_rate(text, speed, NULL) && *speed >= SLOWEST &&
            *speed <= (int64_t)MOST_TIMES * TL_TRUE_SPEED) ||
           tl_fail(error, TL_BAD_RECORD,
                   "speed is malformed; give how many seconds of the match a second of the video shows, from 0.001 to "
                   "100,000");
}

/* Reads the length, and names the keys that mean nothing. */
static bool read_other_keys(json_t *description, int64_t *length_us, json_t *ignored, struct tl_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach(description, key, value)
    {
        int form;
        if (tl_is_time_name(tl_slice_of(key), "length", &form)) {
            if (!read_length(key, value, form, length_us, error))
                return false;
        } else if (strcmp(key, "url") != 0 && strcmp(key, "points") != 0 && strcmp(key, "speed") != 0 &&
                   json_array_size(ignored) < MOST_IGNORED) {
            json_array_append_new(ignored, json_string(key));
        }
    }
    return true;
}

static json_t *json_pin(const struct tl_timeline *timeline, const struct tl_video_pin *pin)
{
    struct tl_instant instant = tl_instant_at(timeline, pin->place);
    if (pin->beyond_us == 0)
        return json_pack("{sI sI sI}", "video_us", (json_int_t)pin->video_us, "epoch", (json_int_t)instant.epoch,
                         "session_us", (json_int_t)instant.session.us);
    struct tl_utc utc = {tl_utc_at(timeline, tl_epoch_at(timeline, pin->place), pin->place) + pin->beyond_us};
    return json_pack("{sI so}", "video_us", (json_int_t)pin->video_us, "utc", tl_json_utc(utc));
}

static json_t *json_pinned(const struct tl_timeline *timeline, const char *url, video_pins pins, int64_t length_us,
                           int64_t speed)
{
    json_t *points = json_array();
    for (size_t i = 0; i < pins.count; i++)
        json_array_append_new(points, json_pin(timeline, &pins.items[i]));
    return json_pack("{ss so* so* so}", "url", url, "speed",
                     speed != TL_TRUE_SPEED ? json_real((double)speed / TL_TRUE_SPEED) : NULL, "length_us",
                     length_us < TL_MAX_VALUE ? json_integer(length_us) : NULL, "points", points);
}

bool tl_video_link_read(struct tl_video_link *link, json_t *description, const struct tl_timeline *timeline,
                        struct tl_error *error)
{
    const char *url = json_string_value(json_object_get(description, "url"));
    int64_t length_us = TL_MAX_VALUE;
    int64_t speed = TL_TRUE_SPEED;
    video_pins pins = {0};
    *link = (struct tl_video_link){.ignored = json_array(), .warnings = json_array()};
    if (check_url(url, error) && read_other_keys(description, &length_us, link->ignored, error) &&
        read_speed(json_object_get(description, "speed"), &speed, error) &&
        read_points(timeline, json_object_get(description, "points"), &pins, link->warnings, error))
        link->video = tl_video_from_pins(timeline, pins.items, pins.count, length_us, speed, error);
    if (link->video != NULL)
        link->pinned = json_pinned(timeline, url, pins, length_us, speed);
    if (link->video != NULL && link->video->shots.count == 0)
        json_array_append_new(
            link->warnings,
            tl_json_warning("nothing_shown", TL_UNKNOWN,
                            "the video shows none of what is recorded so far; check its points and its length"));
    TL_RELEASE(pins);
    return link->video != NULL;
}

void tl_video_link_release(struct tl_video_link *link)
{
    tl_video_free(link->video);
    json_decref(link->pinned);
    json_decref(link->ignored);
    json_decref(link->warnings);
    *link = (struct tl_video_link){0};
}

/* Plain decimals, since a media fragment takes no exponent. */
static struct tl_text seconds_of(int64_t us)
{
    struct tl_text out;
    char *end =
        out.text + snprintf(out.text, sizeof out.text, "%" PRId64 ".%06d", us / TL_SECOND_US, (int)(us % TL_SECOND_US));
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return out;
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
    return json_sprintf("%.*s#t=%s", (int)strcspn(url, "#"), url, seconds_of(video_us).text);
}
