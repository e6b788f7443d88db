#include "timeline/query/video.h"

#include <stdlib.h>

#include "base/error.h"
#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/query/seek.h"

/* In two parts, since the whole product may not fit. It stops at the greatest time that there is. */
static int64_t scaled(int64_t us, int64_t by, int64_t over)
{
    if (us / over > TL_MAX_VALUE / by)
        return TL_MAX_VALUE;
    return tl_min(us / over * by + (us % over * by + over / 2) / over, TL_MAX_VALUE);
}

static int64_t at_true_speed(const struct tl_video *video, int64_t video_us)
{
    return video_us < 0 ? video_us : scaled(video_us, video->speed, TL_TRUE_SPEED);
}

/* What one point accounts for: on each clock from the first bound to before the second. */
struct reach {
    int64_t place, end_place;
    int64_t video_us, end_video_us;
};

/* `offset_us` is the video's time less the place, which holds throughout one epoch. */
static bool add_shot(struct tl_video *video, const struct tl_epoch_row *epoch, int64_t offset_us, struct reach reach)
{
    int64_t from = tl_max(tl_max(epoch->place, reach.place), reach.video_us - offset_us);
    int64_t to = tl_min(tl_min(tl_last_place(epoch), reach.end_place - 1), reach.end_video_us - 1 - offset_us);
    return from > to || TL_PUSH(video->shots, (struct tl_shot){from, to, from + offset_us});
}

/* How the offset changes on entering an epoch, or TL_UNKNOWN if the outage before it is. */
static int64_t step_into(const struct tl_timeline *timeline, size_t epoch)
{
    int64_t gap_us = tl_gap_before(timeline, tl_epoch_row(timeline, epoch));
    return gap_us == TL_UNKNOWN ? TL_UNKNOWN : gap_us - 1;
}

static bool add_shots(struct tl_video *video, int64_t place, int64_t video_us, struct reach reach)
{
    const struct tl_timeline *timeline = &video->timeline;
    size_t epoch = tl_epoch_at(timeline, place)->index;
    int64_t offset_us = video_us - place;
    while (tl_epoch_row(timeline, epoch)->place > reach.place && step_into(timeline, epoch) != TL_UNKNOWN &&
           offset_us > -TL_MAX_VALUE)
        offset_us -= step_into(timeline, epoch--);
    while (add_shot(video, tl_epoch_row(timeline, epoch), offset_us, reach)) {
        if (++epoch == tl_epoch_count(timeline) || tl_epoch_row(timeline, epoch)->place >= reach.end_place ||
            step_into(timeline, epoch) == TL_UNKNOWN || offset_us > TL_MAX_VALUE)
            return true;
        offset_us += step_into(timeline, epoch);
    }
    return false;
}

static bool is_after(const struct tl_video_pin *pin, const struct tl_video_pin *earlier)
{
    return pin->video_us > earlier->video_us &&
           (pin->place != earlier->place ? pin->place > earlier->place : pin->beyond_us > earlier->beyond_us);
}

static bool check_pin(const struct tl_video_pin *pin, bool is_first, int64_t length_us, struct tl_error *error)
{
    if (pin->place == TL_UNKNOWN)
        return tl_fail(error, TL_NOT_RECORDED, "its instant is not recorded; take it from a seek");
    if (pin->video_us < 0 || pin->video_us > length_us)
        return tl_fail(error, TL_BAD_RECORD,
                       "its video time is outside the video; count from the video's beginning, and check any length");
    return is_first || is_after(pin, pin - 1) ||
           tl_fail(error, TL_BAD_RECORD,
                   "it is not after the point before it, in both the video and the match; put the points in order");
}

/* The first place at or after the pin's moment. */
static int64_t place_from(const struct tl_video_pin *pin)
{
    return pin->place + (pin->beyond_us > 0);
}

static bool check_count(size_t count, struct tl_error *error)
{
    return (count > 0 && count <= TL_MAX_VIDEO_POINTS) ||
           tl_fail(error, count == 0 ? TL_BAD_RECORD : TL_TOO_LARGE, "a video has %zu points; give 1 to 1,000", count);
}

static bool build(struct tl_video *video, const struct tl_video_pin *pins, size_t count, int64_t length_us,
                  struct tl_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!check_pin(&pins[i], i == 0, length_us, error))
            return tl_fail_within(error, "point %zu", i + 1);
    }
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count;
        struct reach reach = {.place = i == 0 ? 0 : place_from(&pins[i]),
                              .end_place = is_last ? TL_MAX_VALUE : place_from(&pins[i + 1]),
                              .video_us = i == 0 ? 0 : at_true_speed(video, pins[i].video_us),
                              .end_video_us =
                                  at_true_speed(video, is_last ? length_us : pins[i + 1].video_us) + is_last};
        if (!add_shots(video, pins[i].place, at_true_speed(video, pins[i].video_us) - pins[i].beyond_us, reach))
            return tl_no_memory(error);
    }
    return true;
}

struct tl_video *tl_video_from_pins(const struct tl_timeline *timeline, const struct tl_video_pin *pins, size_t count,
                                    int64_t length_us, int64_t speed, struct tl_error *error)
{
    struct tl_video *video = calloc(1, sizeof *video);
    if (video == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    video->timeline = tl_timeline_copy(timeline);
    video->speed = speed;
    if (check_count(count, error) && build(video, pins, count, length_us, error))
        return video;
    tl_video_free(video);
    return NULL;
}

struct tl_video *tl_video_new(const struct tl_timeline *timeline, const struct tl_video_point *points, size_t count,
                              struct tl_error *error)
{
    struct tl_video_pin pins[TL_MAX_VIDEO_POINTS];
    if (!check_count(count, error))
        return NULL;
    for (size_t i = 0; i < count; i++)
        pins[i] = (struct tl_video_pin){points[i].video.us, tl_find_instant(timeline, points[i].instant), 0};
    return tl_video_from_pins(timeline, pins, count, TL_MAX_VALUE, TL_TRUE_SPEED, error);
}

void tl_video_free(struct tl_video *video)
{
    if (video == NULL)
        return;
    tl_timeline_release(&video->timeline);
    TL_RELEASE(video->shots);
    free(video);
}

int64_t tl_next_in_video(const struct tl_video *video, int64_t place)
{
    size_t shot = TL_RANK(video->shots, last_place, place - 1);
    return shot < video->shots.count ? tl_max(place, video->shots.items[shot].place) : TL_UNKNOWN;
}

/* The place must be in the video. */
static int64_t shown_at(const struct tl_video *video, int64_t place)
{
    const struct tl_shot *shot = &video->shots.items[TL_RANK(video->shots, place, place) - 1];
    return shot->video_us + (place - shot->place);
}

int64_t tl_video_at(const struct tl_video *video, int64_t place)
{
    if (place == TL_UNKNOWN || tl_next_in_video(video, place) != place)
        return TL_UNKNOWN;
    return scaled(shown_at(video, place), TL_TRUE_SPEED, video->speed);
}

int64_t tl_video_end(const struct tl_video *video)
{
    return video->shots.count > 0 ? tl_video_at(video, TL_LAST(video->shots)->last_place) : 0;
}

struct tl_video_time tl_video_time_of(const struct tl_video *video, struct tl_instant instant)
{
    return (struct tl_video_time){tl_video_at(video, tl_find_instant(&video->timeline, instant))};
}

static int64_t nearest_place(const struct tl_video *video, int64_t video_us)
{
    size_t next = TL_RANK(video->shots, video_us, video_us);
    if (next == 0)
        return video->shots.items[0].place;
    const struct tl_shot *shot = &video->shots.items[next - 1];
    int64_t past_us = (video_us - shot->video_us) - (shot->last_place - shot->place);
    if (next < video->shots.count && shot[1].video_us - video_us < past_us)
        return shot[1].place;
    return shot->last_place + tl_min(past_us, 0);
}

bool tl_by_video(const struct tl_video *video, struct tl_video_time time, unsigned flags, struct tl_query *query,
                 struct tl_error *error)
{
    if (video->shots.count == 0)
        return tl_fail(error, TL_NOT_RECORDED, "the video shows none of the match; check its points and its length");
    int64_t place = nearest_place(video, at_true_speed(video, time.us));
    bool exact = shown_at(video, place) == at_true_speed(video, time.us) || tl_video_at(video, place) == time.us;
    if (!exact && !(flags & TL_SNAP))
        return tl_fail(error, TL_NOT_RECORDED, "the video shows nothing recorded at %s; snap finds the nearest instant",
                       tl_format_clock(time.us, 6).text);
    struct tl_instant instant = tl_instant_at(&video->timeline, place);
    *query = (struct tl_query){TL_BY_SESSION, exact ? 0 : TL_WAS_SNAPPED, instant.session.us, instant.epoch};
    return true;
}
