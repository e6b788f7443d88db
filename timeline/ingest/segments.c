#include "timeline/ingest/segments.h"

#include "timeline/ingest/thin.h"
#include "timeline/model/anchors.h"
#include "timeline/model/cues.h"
#include "timeline/model/states.h"
#include "timeline/query/position.h"

struct cutting {
    struct tl_lookup *lookup;
    const struct tl_epoch_row *epoch;
    double within_us;
    int64_t steady_to; /* The last frame that has the state of the latest segment. */
};

/* The last place from here on at which nothing has changed but the time. */
static int64_t steady_until(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, int64_t place)
{
    const struct tl_state *state = tl_state_at(timeline, place);
    const struct tl_state *next = tl_next_state(timeline, state);
    int64_t last = next != NULL ? next->place - 1 : tl_last_place(epoch);
    int64_t official_us = tl_kept_up_to(timeline, place) - tl_clock_at(state, place);
    if (tl_is_running(state) && official_us >= 0 && official_us < last - place)
        last = place + official_us;
    if (tl_is_anchored(timeline, epoch))
        last = tl_min(last, tl_reach_at(timeline, epoch, place).to);
    uint32_t period = tl_scene_at(timeline, place)->period.label;
    for (size_t i = TL_RANK(timeline->scenes, place, place);
         i < timeline->scenes.count && timeline->scenes.items[i].place <= last; i++) {
        if (timeline->scenes.items[i].period.label != period)
            return timeline->scenes.items[i].place - 1;
    }
    return last;
}

/* Times lie on a straight line between two records. But a counter may have stood still, so that line may begin only at
 * the frame after the first. */
static int64_t next_bend(const struct cutting *cutting, int64_t frame, bool is_at_record)
{
    int64_t record = is_at_record ? frame + 1 : tl_around_frame(cutting->lookup, cutting->epoch, frame).after.frame;
    return tl_min(record, cutting->steady_to);
}

/* Each bend that the line passes narrows the slopes that it may have. */
static void draw_line(const struct cutting *cutting, struct tl_segment *segment)
{
    struct tl_lookup *lookup = cutting->lookup;
    int64_t first = segment->last_frame = segment->start.frame;
    double least = 0;
    double most = (double)TL_MAX_VALUE;
    while (segment->last_frame < cutting->steady_to && !lookup->failed) {
        int64_t last = segment->last_frame;
        int64_t frame = next_bend(cutting, last, tl_around_frame(lookup, cutting->epoch, last).before.frame == last);
        double us = (double)(tl_time_of_frame(lookup, cutting->epoch, frame) - segment->start.instant.session.us);
        double low = (us - cutting->within_us) / (double)(frame - first);
        double high = (us + cutting->within_us) / (double)(frame - first);
        if (low > most || high < least)
            break;
        least = low > least ? low : least;
        most = high < most ? high : most;
        segment->last_frame = frame;
        /* It goes through its last frame if it can, so that a steady loop comes out exact. */
        double direct = us / (double)(frame - first);
        segment->us_per_frame = direct < least ? least : direct > most ? most : direct;
    }
}

static struct tl_segment segment_from(struct cutting *cutting, int64_t frame)
{
    struct tl_lookup *lookup = cutting->lookup;
    const struct tl_epoch_row *epoch = cutting->epoch;
    int64_t place = tl_place_of(epoch, tl_time_of_frame(lookup, epoch, frame));
    struct tl_segment segment = {tl_describe_at_frame(lookup, place, frame)};
    if (frame > cutting->steady_to)
        cutting->steady_to =
            tl_frame_at(lookup, epoch, tl_session_at(epoch, steady_until(lookup->timeline, epoch, place)));
    draw_line(cutting, &segment);
    segment.match_us_per_frame = tl_is_ticking(tl_state_at(lookup->timeline, place)) ? segment.us_per_frame : 0;
    return segment;
}

bool tl_each_segment(struct tl_lookup *lookup, void (*visit)(void *context, const struct tl_segment *segment),
                     void *context)
{
    enum { ROUNDING_US = 2 };
    const struct tl_timeline *timeline = lookup->timeline;
    double within_us =
        timeline->frame_records > 1 ? (double)tl_max(0, tl_shortest_tick_us(lookup) / 2 - ROUNDING_US) : 0;
    for (size_t i = 0; i < tl_epoch_count(timeline); i++) {
        const struct tl_epoch_row *epoch = tl_epoch_row(timeline, i);
        struct cutting cutting = {lookup, epoch, within_us, epoch->first.frame - 1};
        for (int64_t frame = epoch->first.frame; epoch->frames > 0 && frame <= epoch->last.frame && !lookup->failed;) {
            struct tl_segment segment = segment_from(&cutting, frame);
            visit(context, &segment);
            frame = segment.last_frame + 1;
        }
    }
    return !lookup->failed;
}
