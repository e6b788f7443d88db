#include "timeline/query/hud.h"

#include "base/error.h"
#include "base/sized.h"
#include "timeline/model/cues.h"
#include "timeline/model/states.h"
#include "timeline/query/periods.h"
#include "timeline/query/position.h"
#include "timeline/query/seek.h"

/* A feed in whole seconds corrects its clock by up to about this. A greater step is another clock. */
static const int64_t LONGEST_STEP_US = 3500000;

enum { FEW_PIECES = 16 };

struct run {
    const struct tl_scene *scene; /* Of its latest piece, or NULL before the first run. */
    enum tl_hud_runs runs;        /* The way in which it has run, or TL_HUD_STILL if it has not yet. */
    int64_t first_us, latest_us;  /* Readings. */
    bool is_answered;
};

struct search {
    struct tl_lookup *lookup;
    struct tl_hud_query query;
    struct tl_places *found;
    struct run run;
    struct tl_hud_index *filling; /* If it is not NULL, the search only lists its pieces there. */
};

/* Places, both included, in which one scene and one state are in force. */
struct piece {
    int64_t first, last;
    const struct tl_scene *scene;
    const struct tl_setting *setting;
    int64_t lead_us;
};

struct tl_indexed_piece {
    struct piece piece;
    struct run before; /* The run as it stood when the piece began. */
    int64_t run_number;
};

static int64_t reading(const struct search *search, const struct piece *piece, int64_t place)
{
    return tl_hud_with_lead(search->lookup, piece->setting, piece->lead_us, place);
}

static bool goes_on(const struct search *search, const struct piece *piece, int64_t first_us)
{
    const struct tl_timeline *timeline = search->lookup->timeline;
    const struct run *run = &search->run;
    enum tl_hud_runs runs = piece->setting->pace.runs;
    return run->scene != NULL && run->scene->period.label == piece->scene->period.label &&
           tl_same_label(tl_label(timeline, tl_setting_of(timeline, run->scene)->at.label),
                         tl_label(timeline, piece->setting->at.label)) &&
           llabs(first_us - run->latest_us) <= LONGEST_STEP_US &&
           (run->runs == TL_HUD_STILL || runs == TL_HUD_STILL || runs == run->runs);
}

/* Whether a reading is the value, or lies beyond it as seen from the run's first. */
static bool reaches(const struct search *search, int64_t hud_us)
{
    return tl_compare(search->run.first_us, search->query.hud_us) * tl_compare(hud_us, search->query.hud_us) <= 0;
}

/* The piece's first reading does not reach the value, and its last does. */
static int64_t first_reaching(const struct search *search, const struct piece *piece)
{
    int64_t before = piece->first;
    int64_t after = piece->last;
    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;
        *(reaches(search, reading(search, piece, middle)) ? &after : &before) = middle;
    }
    return after;
}

/* If memory runs out, the index is left unfilled, and seeks go on without it. */
static void index_piece(struct tl_hud_index *index, struct tl_indexed_piece piece, bool begins_run, int64_t first_us,
                        int64_t last_us)
{
    int64_t from_us = begins_run ? first_us : piece.before.latest_us;
    struct tl_range range = {tl_min(from_us, tl_min(first_us, last_us)), tl_max(from_us, tl_max(first_us, last_us))};
    piece.run_number = (index->pieces.count > 0 ? TL_LAST(index->pieces)->run_number : 0) + begins_run;
    index->is_filled = index->is_filled && TL_PUSH(index->pieces, piece) && tl_index_add(&index->readings, range);
}

/* Gives the place after the last that it looked at. */
static int64_t look_in(struct search *search, const struct piece *piece)
{
    struct run *run = &search->run;
    int64_t first_us = reading(search, piece, piece->first);
    int64_t last_us = reading(search, piece, piece->last);
    if (first_us == TL_UNKNOWN || last_us == TL_UNKNOWN)
        return piece->last + 1;
    bool begins_run = !goes_on(search, piece, first_us);
    if (search->filling != NULL)
        index_piece(search->filling, (struct tl_indexed_piece){*piece, *run}, begins_run, first_us, last_us);
    if (begins_run)
        *run = (struct run){.runs = TL_HUD_STILL, .first_us = first_us};
    run->scene = piece->scene;
    run->runs = run->runs == TL_HUD_STILL ? piece->setting->pace.runs : run->runs;
    run->latest_us = last_us;

    const char *label = tl_label(search->lookup->timeline, piece->setting->at.label);
    bool is_wanted = search->filling == NULL && !run->is_answered &&
                     (search->query.label == NULL || tl_same_label(label, search->query.label));
    if (!is_wanted || !(reaches(search, first_us) || reaches(search, last_us)))
        return piece->last + 1;
    int64_t place = reaches(search, first_us) ? piece->first : first_reaching(search, piece);
    /* By frames, the reading leaps if the frame counter does. A long leap begins a new run, in the middle of the piece.
     */
    if (place > piece->first &&
        llabs(reading(search, piece, place) - reading(search, piece, place - 1)) > LONGEST_STEP_US) {
        run->scene = NULL;
        return place;
    }
    run->is_answered = true;
    search->found->items[search->found->count++] = place;
    return piece->last + 1;
}

/* The longest piece that begins at `first`, which is in that scene, and is official throughout or not at all. */
static struct piece piece_at(const struct tl_timeline *timeline, const struct tl_scene *scene, int64_t first,
                             int64_t limit)
{
    const struct tl_state *state = tl_state_at(timeline, first);
    int64_t last = state != TL_LAST(timeline->states) ? tl_min(limit, state[1].place - 1) : limit;
    if (scene != TL_LAST(timeline->scenes))
        last = tl_min(last, scene[1].place - 1);
    if (tl_is_running(state) && !tl_is_superseded(timeline, state, first))
        last = tl_min(last, first + (tl_kept_up_to(timeline, first) - tl_clock_at(state, first)));
    return (struct piece){first, last, scene, tl_setting_of(timeline, scene)};
}

static bool is_official(const struct tl_timeline *timeline, const struct piece *piece)
{
    return !tl_is_superseded(timeline, tl_state_at(timeline, piece->first), piece->first) &&
           !tl_moment_is_superseded(timeline, &piece->setting->at) &&
           (piece->scene->period.label == 0 || !tl_moment_is_superseded(timeline, &piece->scene->period));
}

/* `place` is not before the first scene. */
static void look_at_each(struct search *search, int64_t place, int64_t last)
{
    const struct tl_timeline *timeline = search->lookup->timeline;
    last = tl_min(last, timeline->end != TL_UNKNOWN ? timeline->end : tl_last_place(&timeline->epoch));
    const struct tl_scene *scene = tl_scene_at(timeline, place);
    while (place <= last && search->found->count < TL_MAX_CANDIDATES && !search->lookup->failed) {
        while (scene != TL_LAST(timeline->scenes) && scene[1].place <= place)
            scene++;
        struct piece piece = piece_at(timeline, scene, place, last);
        place = piece.last + 1;
        if (search->query.index != NULL)
            search->query.index->pieces_seen++;
        if (piece.setting != NULL && is_official(timeline, &piece)) {
            piece.lead_us = tl_logic_lead_of(search->lookup, piece.setting);
            place = look_in(search, &piece);
        }
    }
}

/* A run's answer lies in the first of its pieces whose readings hold the value, so only those are looked at. */
static void look_by_index(struct search *search, const struct tl_hud_index *index, int64_t place, int64_t last)
{
    size_t next = TL_RANK(index->pieces, piece.first, place - 1);
    while (search->found->count < TL_MAX_CANDIDATES && !search->lookup->failed &&
           (next = tl_index_find(&index->readings, search->query.hud_us, next)) < index->pieces.count &&
           index->pieces.items[next].piece.first <= last) {
        const struct tl_indexed_piece *hit = &index->pieces.items[next];
        search->run = hit->before;
        int64_t after = look_in(search, &hit->piece);
        /* The reading leapt inside this piece, which begins a run that the index does not have. */
        if (after <= hit->piece.last) {
            look_at_each(search, after, last);
            return;
        }
        next = TL_RANK(index->pieces, run_number, hit->run_number);
    }
}

static void look_between(struct search *search, int64_t place, int64_t last)
{
    const struct tl_hud_index *index = search->query.index;
    if (index != NULL && index->is_filled)
        look_by_index(search, index, place, last);
    else
        look_at_each(search, place, last);
}

static void fill_if_due(struct tl_lookup *lookup, struct tl_hud_index *index)
{
    const struct tl_timeline *timeline = lookup->timeline;
    if (index == NULL || index->is_filled || index->pieces_seen < timeline->scenes.count)
        return;
    tl_hud_index_release(index);
    index->is_filled = true;
    look_at_each(&(struct search){.lookup = lookup, .found = &(struct tl_places){.count = 0}, .filling = index},
                 timeline->scenes.items[0].place, INT64_MAX);
}

void tl_hud_index_release(struct tl_hud_index *index)
{
    TL_RELEASE(index->pieces);
    for (size_t level = 0; level < TL_INDEX_LEVELS; level++)
        TL_RELEASE(index->readings.levels[level]);
    *index = (struct tl_hud_index){0};
}

static void find(struct tl_lookup *lookup, struct tl_hud_query query, struct tl_places *found)
{
    const struct tl_timeline *timeline = lookup->timeline;
    struct search search = {lookup, query, found};
    size_t count = timeline->periods.count;
    *found = (struct tl_places){.query.clock = TL_BY_MATCH};
    if (timeline->scenes.count == 0 || !tl_in_range(query.hud_us))
        return;
    fill_if_due(lookup, query.index);
    /* A look at a few pieces is as quick as one into the index, so only longer ones count toward filling that. */
    if (query.index != NULL)
        query.index->pieces_seen -= query.index->pieces_seen < FEW_PIECES ? query.index->pieces_seen : FEW_PIECES;
    if (query.period == NULL)
        look_between(&search, timeline->scenes.items[0].place, INT64_MAX);
    for (size_t i = 0; query.period != NULL && found->count < TL_MAX_CANDIDATES &&
                       (i = tl_find_period(timeline, query.period, i)) < count;
         i++)
        look_between(&search, timeline->periods.items[i].place,
                     i + 1 < count ? timeline->periods.items[i + 1].place - 1 : INT64_MAX);
}

static const char *advice_on_missing(const struct tl_timeline *timeline, struct tl_hud_query query)
{
    if (timeline->settings.count == 0)
        return "the match has no record with hud, so seek by period and elapsed, or by match";
    if (query.period != NULL && tl_find_period(timeline, query.period, 0) == timeline->periods.count)
        return "no official period has that label, and the match's periods show those that there are";
    return "the match's periods and spans show what the clock read, and which hud_label it had";
}

bool tl_find_hud(struct tl_lookup *lookup, struct tl_hud_query query, struct tl_places *found)
{
    find(lookup, query, found);
    if (lookup->failed || found->count == 1)
        return !lookup->failed;
    struct tl_text value = tl_format_clock(query.hud_us, 6);
    if (found->count == 0)
        return tl_fail(lookup->error, TL_NOT_RECORDED, "the HUD clock does not reach %s%s; %s", value.text,
                       query.period != NULL || query.label != NULL ? " there" : "",
                       advice_on_missing(lookup->timeline, query));
    return tl_fail(lookup->error, TL_AMBIGUOUS, "the HUD clock reaches %s more than once; %s", value.text,
                   query.period == NULL || query.label == NULL
                       ? "add a candidate's period or hud_label, or seek by its match time"
                       : "seek by a candidate's match time");
}

bool tl_seek_hud_sized(const struct tl_timeline *timeline, struct tl_hud_time time, const char *period,
                       const char *hud_label, struct tl_position *position, size_t size, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_for_seeks(timeline, error);
    struct tl_places found;
    bool is_found = tl_find_hud(&lookup, (struct tl_hud_query){time.us, period, hud_label}, &found);
    return tl_give_found(&lookup, &found, is_found, position, size);
}

bool tl_each_hud_candidate(const struct tl_timeline *timeline, struct tl_hud_time time, const char *period,
                           const char *hud_label, void (*visit)(void *context, const struct tl_position *position),
                           void *context, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_places found;
    find(&lookup, (struct tl_hud_query){time.us, period, hud_label}, &found);
    return tl_visit_found(&lookup, &found, visit, context);
}
