#include "timeline/ingest/thin.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/spread.h"
#include "timeline/model/add_entry.h"
#include "timeline/model/anchors.h"
#include "timeline/model/frames.h"
#include "timeline/model/load.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"
#include "timeline/model/walk.h"

#define NOTE_NAME "thinned"

static const int64_t MOST_WITHIN_US = 60 * TL_SECOND_US;
/* A line that lags its tick rate by twice this would be taken for a gap in the frames (query/oddities.c). */
static const int64_t MOST_DRIFT_US = 5 * TL_SECOND_US;

struct tl_entry tl_note_of_thinning(struct tl_thinning thinning, int64_t session_us, uint8_t extra[TL_THINNING_BYTES])
{
    tl_put_fixed(tl_put_fixed(extra, (uint64_t)thinning.frames, 4), thinning.digest, 8);
    return (struct tl_entry){TL_KIND_OPTIONAL, .session_us = session_us, .value = thinning.within_us, .name = NOTE_NAME,
                             .extra = tl_wire_over(extra, TL_THINNING_BYTES)};
}

bool tl_thinning_in(struct tl_entry note, struct tl_thinning *thinning)
{
    if (note.kind != TL_KIND_OPTIONAL || strcmp(note.name, NOTE_NAME) != 0)
        return false;
    thinning->within_us = note.value;
    thinning->frames = (int64_t)tl_get_fixed(&note.extra, 4);
    thinning->digest = tl_get_fixed(&note.extra, 8);
    return !note.extra.bad;
}

bool tl_thinning_of(const struct tl_timeline *timeline, struct tl_thinning *thinning)
{
    struct tl_entry note;
    size_t at = 0;
    for (int i = 0; i < 2; i++) {
        if (!tl_next_note(timeline, &at, &note))
            return false;
    }
    return tl_thinning_in(note, thinning);
}

/* Pins */

static bool pin_midnights(struct tl_thinner *thinner, const struct tl_timeline *timeline)
{
    bool ok = true;
    for (size_t i = 0; i < timeline->anchors.count; i++) {
        struct tl_reach reach = tl_anchor_reach(timeline, i);
        int64_t midnight = (tl_floor_div(reach.from + reach.offset_us, TL_DAY_US) + 1) * TL_DAY_US - reach.offset_us;
        for (; ok && midnight <= reach.to; midnight += TL_DAY_US)
            ok = TL_PUSH(thinner->pins, midnight);
    }
    return ok;
}

bool tl_pin_notes(struct tl_thinner *thinner, const struct tl_timeline *timeline)
{
    struct tl_entry note;
    size_t epochs = 0;
    bool ok = TL_PUSH(thinner->pins, tl_last_place(&timeline->epoch)) && pin_midnights(thinner, timeline);
    if (timeline->epoch.frames > 0)
        ok = ok && TL_PUSH(thinner->pins, tl_place_of(&timeline->epoch, timeline->epoch.last.session_us));
    for (size_t at = 0; ok && tl_next_note(timeline, &at, &note);) {
        epochs += note.kind == TL_KIND_EPOCH;
        ok = TL_PUSH(thinner->pins, tl_place_of(tl_epoch_row(timeline, epochs - 1), note.session_us));
    }
    for (size_t i = 0; ok && i < timeline->boundaries.count; i++)
        ok = TL_PUSH(thinner->pins, timeline->boundaries.items[i].place);
    return ok;
}

/* Choosing */

struct choosing {
    struct tl_thinner *thinner;
    struct tl_lookup lookup;
    const struct tl_epoch_row *epoch;
    int64_t usual_tick_us; /* Where there is no tick rate. */
};

static struct tl_frame record_at(struct tl_lookup *lookup, int64_t number)
{
    const struct tl_timeline *timeline = lookup->timeline;
    int64_t offset = number - tl_chunk_row(timeline, lookup->chunk)->records_before;
    if (offset < 0 || offset >= (int64_t)lookup->records.count) {
        if (!tl_lookup_load(lookup, tl_chunk_of_record(timeline, number)))
            return (struct tl_frame){0};
        offset = number - tl_chunk_row(timeline, lookup->chunk)->records_before;
    }
    return lookup->records.items[offset];
}

/* The median time from one frame to the next, in a sample. */
static int64_t measure_tick_us(struct tl_lookup *lookup)
{
    enum { SAMPLES = 1000 };
    int64_t ticks[SAMPLES];
    size_t count = 0;
    int64_t pairs = lookup->timeline->frame_records - 1;
    for (int64_t i = 0; i < tl_min(pairs, SAMPLES); i++) {
        int64_t number = pairs * i / tl_min(pairs, SAMPLES);
        struct tl_frame from = record_at(lookup, number);
        struct tl_frame to = record_at(lookup, number + 1);
        if (to.frame > from.frame && to.session_us > from.session_us)
            ticks[count++] = (to.session_us - from.session_us) / (to.frame - from.frame);
    }
    return tl_spread_of(ticks, count).p50;
}

int64_t tl_shortest_tick_us(struct tl_lookup *lookup)
{
    const struct tl_timeline *timeline = lookup->timeline;
    int64_t rate_uhz = 0;
    for (size_t i = 0; i < timeline->states.count; i++)
        rate_uhz = tl_max(rate_uhz, timeline->states.items[i].rate_uhz);
    return rate_uhz > 0 ? TL_SECOND_US * TL_SECOND_US / rate_uhz : measure_tick_us(lookup);
}

/* How long the frames from one record to another should take. */
static int64_t usual_us(const struct choosing *choosing, struct tl_frame from, struct tl_frame to)
{
    int64_t rate_uhz = tl_state_at(choosing->lookup.timeline, tl_place_of(choosing->epoch, from.session_us))->rate_uhz;
    return rate_uhz > 0 ? tl_frames_to_us(to.frame - from.frame, rate_uhz)
                        : tl_scale_down(to.frame - from.frame, choosing->usual_tick_us, 1);
}

/* Whether two neighbours must both stay: a pin or a hitch lies between them. */
static bool must_stay(const struct choosing *choosing, struct tl_frame from, struct tl_frame to)
{
    const struct tl_thinner *thinner = choosing->thinner;
    size_t pin = tl_rank(thinner->pins.items, sizeof(int64_t), 0, 0, thinner->pins.count,
                         tl_place_of(choosing->epoch, from.session_us) - 1);
    int64_t expected_us = usual_us(choosing, from, to);
    return (pin < thinner->pins.count && thinner->pins.items[pin] <= tl_place_of(choosing->epoch, to.session_us)) ||
           to.session_us - from.session_us > expected_us + expected_us / 2;
}

/* Microseconds a frame, as a fraction. */
struct slope {
    int64_t us, frames;
};

static bool is_steeper(struct slope a, struct slope b)
{
    __extension__ typedef __int128 wide;
    return (wide)a.us * b.frames > (wide)b.us * a.frames;
}

/* The furthest record, up to `last`, that a line from `first` can end at. Each record that it passes narrows the slopes
 * that the line may have. One microsecond is held back, for rounding. */
static int64_t end_of_line(struct choosing *choosing, int64_t first, int64_t last)
{
    enum { MOST_MISSES = 64 }; /* So that the time taken grows only with the records. */
    int64_t within_us = choosing->thinner->thinning.within_us - 1;
    struct tl_frame from = record_at(&choosing->lookup, first);
    struct tl_frame previous = from;
    struct slope least = {0, 1};
    struct slope most = {1, 0};
    int64_t end = first + 1;
    for (int64_t number = first + 1; number <= tl_min(last, end + MOST_MISSES) && !is_steeper(least, most); number++) {
        struct tl_frame to = record_at(&choosing->lookup, number);
        struct slope slope = {to.session_us - from.session_us, to.frame - from.frame};
        if (to.frame == previous.frame || must_stay(choosing, previous, to) ||
            slope.us - usual_us(choosing, from, to) > MOST_DRIFT_US)
            break;
        end = is_steeper(least, slope) || is_steeper(slope, most) ? end : number;
        struct slope lower = {slope.us - within_us, slope.frames};
        struct slope upper = {slope.us + within_us, slope.frames};
        least = is_steeper(lower, least) ? lower : least;
        most = is_steeper(most, upper) ? upper : most;
        previous = to;
    }
    return end;
}

/* Where several records repeat one frame, the first and the last are kept. So is the record after them, which shows how
 * long the counter stood still. */
static int64_t next_kept(struct choosing *choosing, int64_t number, int64_t last)
{
    struct tl_lookup *lookup = &choosing->lookup;
    int64_t frame = record_at(lookup, number).frame;
    int64_t end = number;
    while (end < last && record_at(lookup, end + 1).frame == frame && !lookup->failed)
        end++;
    if (end > number)
        return end;
    bool ends_standstill = number > 0 && record_at(lookup, number - 1).frame == frame;
    return ends_standstill ? number + 1 : end_of_line(choosing, number, last);
}

static int64_t records_before_epoch(const struct tl_timeline *timeline, size_t index)
{
    size_t chunk = index < tl_epoch_count(timeline) ? tl_epoch_row(timeline, index)->first_chunk : SIZE_MAX;
    if (chunk < timeline->chunks.count)
        return timeline->chunks.items[chunk].records_before;
    return timeline->frame_records - (chunk != SIZE_MAX ? timeline->open_chunk.records : 0);
}

static bool choose_in_epoch(struct choosing *choosing, size_t index)
{
    const struct tl_timeline *timeline = choosing->lookup.timeline;
    int64_t last = records_before_epoch(timeline, index + 1) - 1;
    choosing->epoch = tl_epoch_row(timeline, index);
    for (int64_t number = records_before_epoch(timeline, index); number <= last && !choosing->lookup.failed;
         number = number < last ? next_kept(choosing, number, last) : last + 1) {
        if (!TL_PUSH(choosing->thinner->kept, number))
            return false;
    }
    return true;
}

bool tl_choose_frames(struct tl_thinner *thinner, const struct tl_timeline *timeline, int64_t within_us,
                      struct tl_error *error)
{
    if (within_us != TL_UNKNOWN && (within_us < 1 || within_us > MOST_WITHIN_US))
        return tl_fail(error, TL_BAD_REQUEST, "within is out of range; give from 1 microsecond to 60 seconds");

    struct choosing choosing = {thinner, tl_lookup_in(timeline, error)};
    choosing.usual_tick_us = measure_tick_us(&choosing.lookup);
    thinner->thinning =
        (struct tl_thinning){within_us != TL_UNKNOWN ? within_us : tl_max(tl_shortest_tick_us(&choosing.lookup) / 2, 1),
                             timeline->frames, tl_digest_of(timeline)};
    bool ok = tl_pin_notes(thinner, timeline);
    TL_SORT(thinner->pins, tl_by_first_field);
    for (size_t i = 0; ok && i < tl_epoch_count(timeline); i++)
        ok = choose_in_epoch(&choosing, i);
    return tl_lookup_end(&choosing.lookup) && (ok || tl_no_memory(error));
}

/* Applying */

static bool add_note(const struct tl_thinning *thinning, struct tl_timeline *thinned, struct tl_error *error)
{
    uint8_t extra[TL_THINNING_BYTES];
    struct tl_entry note = tl_note_of_thinning(*thinning, thinned->epoch.from_us, extra);
    return tl_load_entry(thinned, &note, error);
}

bool tl_apply_thinning(const struct tl_thinner *thinner, const struct tl_timeline *timeline,
                       struct tl_timeline *thinned, struct tl_error *error)
{
    struct tl_walk walk;
    struct tl_entry entry;
    size_t next = 0;
    bool ok = true;
    for (tl_walk_begin(&walk, timeline, (struct tl_cursor){0}, error); ok && tl_walk_next(&walk, &entry);) {
        if (entry.kind == TL_KIND_FRAME) {
            bool is_kept = next < thinner->kept.count && thinner->kept.items[next] == entry.frames_before;
            next += is_kept;
            /* The last frame record always stays: an earlier version may end at one that was not chosen. */
            if (!is_kept && walk.at.frames < timeline->frame_records)
                continue;
        }
        entry.frames_before = thinned->frame_records;
        ok = tl_load_entry(thinned, &entry, error) &&
             (walk.at.entries > 1 || add_note(&thinner->thinning, thinned, error));
    }
    tl_timeline_inherit(thinned, timeline);
    return tl_walk_end(&walk) && ok && tl_update_stretches(thinned, error);
}

void tl_thinner_release(struct tl_thinner *thinner)
{
    TL_RELEASE(thinner->pins);
    TL_RELEASE(thinner->kept);
}
