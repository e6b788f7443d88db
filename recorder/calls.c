/* The calls that a game makes as it plays. Nothing here allocates, or waits for I/O. */
#include <string.h>
#include <tickline_clock.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "recorder/state.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/states.h"

/* How closely a step of the wall clock is located. Reading it on every frame would double the call's cost. */
static const int64_t CALENDAR_CHECK_US = 100000;
/* If the two clocks were read further apart than this, the thread was interrupted, and the pair is no anchor. */
static const int64_t PAIR_WITHIN_US = 1000;

static int64_t read_clock(const struct tl_recorder *recorder)
{
    return recorder->options.session_clock(recorder->options.clock_context).us;
}

static enum tl_code drop(struct tl_recorder *recorder, int64_t *count)
{
    ++*count;
    return recorder->game.dropped.latest.code;
}

static bool queue_is_full(struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "the queue is full; check the disk, or raise queue_frames or queue_events");
}

static bool changes_state(const struct tl_game_side *game, const struct tl_record *record, struct tl_entry *change)
{
    return tl_change_of_state(record, &game->state, game->has_label ? game->label : NULL, change);
}

/* The most notes that the record can add to the match. */
static int64_t notes_in(const struct tl_game_side *game, const struct tl_record *record)
{
    struct tl_entry change;
    return (changes_state(game, record, &change) && tl_is_limited(change.kind)) +
           tl_names_moment(tl_kind_of(record->event)) + tl_has(record, TL_HAS_UTC) + tl_has(record, TL_HAS_HUD) +
           (tl_has(record, TL_HAS_TICK_RATE) && tl_rate_of(record) != game->state.rate_uhz);
}

/* Marks and settings stop short of the limit, so that the records which decide the duration still fit. */
static bool check_room(const struct tl_game_side *game, const struct tl_record *record, struct tl_error *error)
{
    enum { KEPT_FOR_STATE = 1000 };
    int64_t notes = notes_in(game, record);
    bool can_wait = record->event == TL_MARK || tl_has(record, TL_HAS_HUD);
    if (record->event == TL_RESTART && game->restarts_left <= 0)
        return tl_fail(error, TL_TOO_LARGE, "a match holds at most 1,000 restarts; record a new match");
    return notes == 0 || notes <= game->notes_left - (can_wait ? KEPT_FOR_STATE : 0) ||
           tl_fail(error, TL_TOO_LARGE,
                   "the match is full of marks and changes of state; end it, and record a new one");
}

static void keep_label(struct tl_game_side *game, const char *label)
{
    game->has_label = label != NULL;
    if (game->has_label)
        memcpy(game->label, label, strlen(label) + 1);
}

/* How far logic time is ahead of match time. Without a tick rate, a clock by frames is taken to run by time. */
static int64_t logic_lead(const struct tl_game_side *game, int64_t now_us)
{
    if (!tl_is_running(&game->state) || game->state.rate_uhz == 0 || game->state_frame == TL_UNKNOWN)
        return game->cues.lead_us;
    return game->cues.lead_us + tl_frames_to_us(game->latest_frame - game->state_frame, game->state.rate_uhz) -
           (now_us - game->state.place);
}

/* A new epoch goes on from where the last one's records ended. */
static void carry_state(struct tl_game_side *game, const struct tl_record *record)
{
    int64_t until_us = tl_has(record, TL_HAS_EPOCH) ? game->queued_us : record->session.us;
    game->cues.lead_us = logic_lead(game, until_us);
    game->state = tl_state_carried_to(&game->state, until_us);
    game->state.place = game->queued_us = record->session.us;
    game->state_frame = tl_has(record, TL_HAS_EPOCH) ? TL_UNKNOWN : game->latest_frame;
}

/* Does to the game's side what the record will do to the timeline. */
static void follow(struct tl_game_side *game, const struct tl_record *record)
{
    game->notes_left -= notes_in(game, record);
    carry_state(game, record);
    if (tl_has(record, TL_HAS_TICK_RATE))
        game->state.rate_uhz = tl_rate_of(record);

    struct tl_moment now = tl_moment_at(&game->state, record->session.us);
    struct tl_entry change;
    if (changes_state(game, record, &change)) {
        if (tl_sets_clock(change.kind))
            tl_game_cues_set_clock(&game->cues, now, &change);
        game->state = tl_state_after(game->state, &change);
        game->restores += game->state.is_restore;
        game->restarts_left -= change.kind == TL_KIND_RESTART;
        game->hud_is_due = true;
        keep_label(game, change.label);
    } else if (record->event == TL_PERIOD) {
        tl_game_cues_add_period(&game->cues, now, record->label);
        game->hud_is_due = true;
    } else if (tl_has(record, TL_HAS_HUD)) {
        tl_game_cues_add_setting(&game->cues, now, game->cues.lead_us, record);
        game->hud_is_due = false;
    }
}

static bool queue(struct tl_recorder *recorder, struct tl_record record, int64_t now_us)
{
    struct tl_error *error = &recorder->game.dropped.latest;
    record.has |= TL_HAS_SESSION;
    record.session.us = now_us;
    if (!tl_check_not_forked(recorder, error) || !tl_check_record(&record, error) ||
        !check_room(&recorder->game, &record, error) ||
        !(tl_queue_event(&recorder->queue, &record) || queue_is_full(error)))
        return false;
    follow(&recorder->game, &record);
    return true;
}

static void check_calendar(struct tl_recorder *recorder, int64_t now_us)
{
    struct tl_game_side *game = &recorder->game;
    struct tl_anchor anchor = {now_us, recorder->options.utc_clock(recorder->options.clock_context).us};
    game->next_calendar_check_us = now_us + CALENDAR_CHECK_US;
    if (anchor.utc_us < TL_EARLIEST_UTC_US || anchor.utc_us > TL_MAX_VALUE)
        return;
    if (game->anchor.utc_us != 0 &&
        (tl_anchor_is_noise(game->anchor, anchor) || read_clock(recorder) - now_us > PAIR_WITHIN_US))
        return;
    if (queue(recorder, (struct tl_record){.has = TL_HAS_UTC, .utc = {anchor.utc_us}}, now_us))
        game->anchor = anchor;
}

static bool open_epoch(struct tl_recorder *recorder, struct tl_record record, int64_t now_us)
{
    struct tl_game_side *game = &recorder->game;
    record.has |= TL_HAS_EPOCH;
    record.epoch = game->epoch + 1;
    if (game->epochs_left <= 0)
        return tl_fail(&game->dropped.latest, TL_TOO_LARGE, "a match holds at most 1,000 epochs; record a new match");
    if (!queue(recorder, record, now_us))
        return false;
    game->epoch++;
    game->epochs_left--;
    game->latest_us = now_us;
    game->latest_frame = TL_UNKNOWN;
    game->anchor.utc_us = 0;
    check_calendar(recorder, now_us);
    return true;
}

/* Reads the session clock. One that has gone back has, by definition, begun a new epoch. */
static bool read_now(struct tl_recorder *recorder, int64_t *now_us)
{
    struct tl_game_side *game = &recorder->game;
    *now_us = read_clock(recorder);
    if (*now_us < game->latest_us || *now_us > TL_MAX_VALUE)
        return open_epoch(recorder, (struct tl_record){0}, *now_us);
    game->latest_us = *now_us;
    if (*now_us >= game->next_calendar_check_us)
        check_calendar(recorder, *now_us);
    return true;
}

/* Goes on from what an earlier recorder left in the file. */
static void recall(struct tl_game_side *game, const struct tl_timeline *timeline)
{
    game->state = tl_state_carried_to(TL_LAST(timeline->states), tl_last_place(&timeline->epoch));
    game->queued_us = game->state.place;
    game->restores = timeline->restores;
    game->epoch = timeline->epoch.number;
    keep_label(game, tl_label(timeline, game->state.label));
}

/* It follows from how the file began, so that it is the same after a crash. */
static int64_t match_id_of(const struct tl_recorder *recorder, int64_t began_us, int64_t utc_us)
{
    uint64_t hash = tl_hash_bytes((uint64_t)began_us, recorder->spool.path, strlen(recorder->spool.path));
    return (int64_t)(tl_hash_word(hash, (uint64_t)utc_us) & (uint64_t)TL_MAX_VALUE);
}

bool tl_recall_match(struct tl_recorder *recorder, struct tl_error *error)
{
    const struct tl_timeline *timeline = &recorder->spool.timeline;
    struct tl_game_side *game = &recorder->game;
    game->notes_left = TL_MAX_NOTES - timeline->limited_notes;
    game->restarts_left = TL_MAX_RESTARTS - timeline->restarts;
    game->epochs_left = TL_MAX_EPOCHS - (int64_t)tl_epoch_count(timeline);
    game->epoch = -1;
    game->latest_frame = game->state_frame = TL_UNKNOWN;
    if (tl_is_empty(timeline))
        return true;
    bool began_anchored = timeline->anchors.count > 0 && timeline->anchors.items[0].place == 0;
    game->match_id = match_id_of(recorder, tl_epoch_row(timeline, 0)->from_us,
                                 began_anchored ? timeline->anchors.items[0].utc_us : 0);
    recall(game, timeline);
    return tl_game_cues_recall(&game->cues, timeline, error);
}

bool tl_queue_opening(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_game_side *game = &recorder->game;
    struct tl_record record = {.tick_rate = recorder->options.tick_rate};
    record.has = record.tick_rate != 0 ? TL_HAS_TICK_RATE : 0;
    recorder->recovered = game->epoch >= 0;
    if (recorder->recovered && !game->state.paused) {
        record.event = TL_PAUSE;
        record.label = "restart";
    }
    if (!open_epoch(recorder, record, read_clock(recorder)))
        return tl_fail(error, game->dropped.latest.code, "%s", game->dropped.latest.detail);
    if (!recorder->recovered)
        game->match_id = match_id_of(recorder, game->latest_us, game->anchor.utc_us);
    return true;
}

enum tl_code tl_recorder_frame(struct tl_recorder *recorder, int64_t frame)
{
    struct tl_game_side *game = &recorder->game;
    struct tl_error *error = &game->dropped.latest;
    int64_t now_us;
    if (!tl_check_not_forked(recorder, error) || !read_now(recorder, &now_us) ||
        !(tl_in_range(frame) || tl_check_record(&(struct tl_record){.has = TL_HAS_FRAME, .frame = frame}, error)) ||
        !(frame >= game->latest_frame || tl_refuse_frame(frame, game->latest_frame, error)))
        return drop(recorder, &game->dropped.frames);
    game->latest_frame = frame;
    game->frame_us = now_us;
    if (game->state_frame == TL_UNKNOWN)
        game->state_frame = frame;
    if (!tl_queue_frame(&recorder->queue, (struct tl_frame){frame, now_us})) {
        queue_is_full(error);
        return drop(recorder, &game->dropped.frames);
    }
    game->queued_us = now_us;
    return TL_OK;
}

/* The time for an event: that of the tick it came in, if the game has asked for that, and otherwise now. */
static bool time_event(struct tl_recorder *recorder, int64_t *at_us)
{
    const struct tl_game_side *game = &recorder->game;
    if (recorder->options.tick_window_us > 0 && game->latest_frame != TL_UNKNOWN) {
        int64_t now_us = read_clock(recorder);
        *at_us = tl_max(game->frame_us, game->queued_us);
        if (now_us >= game->latest_us && now_us - game->frame_us <= recorder->options.tick_window_us)
            return true;
    }
    bool has_time = read_now(recorder, at_us);
    *at_us = game->latest_us;
    return has_time;
}

/* A label is often a player's name. The event matters more than its spelling. */
static const char *mended(struct tl_game_side *game, const char *label, char *out, size_t size)
{
    if (label == NULL)
        return NULL;
    game->mended_labels += tl_mend_text(label, out, size);
    return out;
}

static enum tl_code record_event(struct tl_recorder *recorder, struct tl_record record)
{
    struct tl_game_side *game = &recorder->game;
    bool comes_too_late = game->state.phase == TL_POST && tl_record_sets_clock(&record);
    char label[TL_MAX_LABEL + 1];
    int64_t at_us;
    record.label = mended(game, record.label, label, sizeof label);
    /* A match that can open no more epochs can still be closed, at its latest time. */
    bool has_time = time_event(recorder, &at_us) || record.event == TL_END || record.event == TL_ABANDON;
    if (comes_too_late)
        tl_refuse_after_end(&game->dropped.latest);
    if (comes_too_late || !has_time || !queue(recorder, record, at_us))
        return drop(recorder, &game->dropped.events);
    return TL_OK;
}

enum tl_code tl_queue_restore(struct tl_recorder *recorder, struct tl_match_time to, const char *label,
                              const char *period)
{
    enum tl_code code = tl_recorder_restore(recorder, to, label);
    if (code != TL_OK || period == NULL ||
        queue(recorder, (struct tl_record){.event = TL_PERIOD, .label = period}, recorder->game.queued_us))
        return code;
    return drop(recorder, &recorder->game.dropped.events);
}

static const char *label_of(const struct tl_recent_cue *cue)
{
    return *cue->label != '\0' ? cue->label : NULL;
}

static int64_t hud_at(const struct tl_game_side *game, int64_t at_us)
{
    return tl_game_hud(&game->cues, tl_moment_at(&game->state, at_us), logic_lead(game, at_us));
}

/* This side decides what is news, and the timeline keeps all that it is sent. So the two always have the same settings.
 */
enum tl_code tl_recorder_hud(struct tl_recorder *recorder, struct tl_hud_time time, enum tl_hud_runs runs,
                             enum tl_hud_by by, const char *label)
{
    struct tl_game_side *game = &recorder->game;
    const struct tl_recent_cue *last = &game->cues.last_setting;
    const struct tl_recent_cue *in_force = tl_top_cue(&game->cues.settings);
    char text[TL_MAX_HUD_LABEL + 1];
    int64_t at_us;
    if (!tl_check_not_forked(recorder, &game->dropped.latest) || !time_event(recorder, &at_us))
        return drop(recorder, &game->dropped.events);

    bool is_new_label = label != NULL && *label != '\0' && strcmp(label, last->label) != 0;
    struct tl_record record = {.has = TL_HAS_HUD,
                               .hud = time,
                               .hud_runs = runs,
                               .hud_by = by,
                               .hud_label = is_new_label ? mended(game, label, text, sizeof text) : NULL};
    record = tl_with_hud_as_before(record, last->number > 0 ? &last->setting : NULL, label_of(last));
    if (in_force != NULL && !game->hud_is_due && tl_in_range(time.us) &&
        tl_setting_is_noise(&record, &in_force->setting, label_of(in_force), hud_at(game, at_us)))
        return TL_OK;
    record.hud_exact = true;
    return queue(recorder, record, at_us) ? TL_OK : drop(recorder, &game->dropped.events);
}

enum tl_code tl_recorder_restart(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_RESTART, .label = label});
}

enum tl_code tl_recorder_start(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_START, .label = label});
}

enum tl_code tl_recorder_pause(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_PAUSE, .label = label});
}

enum tl_code tl_recorder_resume(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_RESUME, .label = label});
}

enum tl_code tl_recorder_restore(struct tl_recorder *recorder, struct tl_match_time to, const char *label)
{
    return record_event(recorder,
                        (struct tl_record){.has = TL_HAS_MATCH, .event = TL_RESTORE, .match = to, .label = label});
}

enum tl_code tl_recorder_period(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_PERIOD, .label = label});
}

enum tl_code tl_recorder_mark(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_MARK, .label = label});
}

enum tl_code tl_recorder_end(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_END, .label = label});
}

enum tl_code tl_recorder_abandon(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_ABANDON, .label = label});
}

enum tl_code tl_recorder_set_tick_rate(struct tl_recorder *recorder, double tick_rate)
{
    return record_event(recorder, (struct tl_record){.has = TL_HAS_TICK_RATE, .tick_rate = tick_rate});
}

/* A service lets no batch change a tag of a match that is over, and it may have the end as soon as that is written. */
static bool check_tag_may_change(struct tl_recorder *recorder, struct tl_tag tag, struct tl_error *error)
{
    if (recorder->game.state.phase != TL_POST || recorder->pool->sender == NULL)
        return true;
    tl_lock(&recorder->report_lock);
    const struct tl_timeline *synced = &recorder->report.synced;
    bool is_too_late = synced->outcome != TL_NO_OUTCOME && tl_has_other_value(synced->tags, tag);
    tl_unlock(&recorder->report_lock);
    return !is_too_late ||
           tl_fail(error, TL_MATCH_ENDED,
                   "the match is over, so the service keeps its tag \"%s\" as it is; set that before the end, or only "
                   "once, or change it with PATCH /tags",
                   tag.name);
}

enum tl_code tl_recorder_tag(struct tl_recorder *recorder, const char *name, const char *value)
{
    struct tl_game_side *game = &recorder->game;
    struct tl_error *error = &game->dropped.latest;
    char text[TL_MAX_TAG_VALUE + 1];
    struct tl_tag tag = {name, mended(game, value, text, sizeof text)};
    bool ok = tl_check_not_forked(recorder, error) && tl_check_tag(tag, error) &&
              check_tag_may_change(recorder, tag, error) &&
              (tl_queue_tag(&recorder->queue, tag) || queue_is_full(error));
    return ok ? TL_OK : drop(recorder, &game->dropped.events);
}

enum tl_code tl_recorder_new_epoch(struct tl_recorder *recorder)
{
    bool opened = open_epoch(recorder, (struct tl_record){0}, read_clock(recorder));
    return opened ? TL_OK : drop(recorder, &recorder->game.dropped.events);
}

struct tl_instant tl_recorder_now(struct tl_recorder *recorder)
{
    read_now(recorder, &(int64_t){0});
    return (struct tl_instant){recorder->game.epoch, {recorder->game.latest_us}};
}

void tl_recorder_match_snapshot(struct tl_recorder *recorder, struct tl_match_snapshot *snapshot)
{
    const struct tl_game_side *game = &recorder->game;
    struct tl_instant now = tl_recorder_now(recorder);
    *snapshot = (struct tl_match_snapshot){.match_id = game->match_id};
    snapshot->snapshot =
        (struct tl_snapshot){.epoch = now.epoch,
                             .server = {now.session.us},
                             .frame = game->latest_frame,
                             .match = {game->state.phase == TL_LOBBY ? 0 : tl_clock_at(&game->state, now.session.us)},
                             .restores = game->restores,
                             .paused = !tl_is_running(&game->state)};
    snapshot->phase = (enum tl_phase)game->state.phase;
    snapshot->hud.us = hud_at(game, snapshot->snapshot.server.us);
    snapshot->hud_paused = !tl_is_ticking(&game->state);

    const struct tl_recent_cue *period = tl_top_cue(&game->cues.periods);
    const struct tl_recent_cue *setting = tl_top_cue(&game->cues.settings);
    if (period != NULL)
        memcpy(snapshot->period, period->label, sizeof snapshot->period);
    if (setting != NULL) {
        memcpy(snapshot->hud_label, setting->label, sizeof snapshot->hud_label);
        snapshot->hud_runs = setting->setting.pace.runs;
        snapshot->hud_setting = setting->number;
    }
}

/* A receipt in another epoch says nothing on this one's clock. Giving the time of sending for both only widens the
 * client's bound, and never makes it wrong.
 */
void tl_recorder_answer(struct tl_recorder *recorder, int64_t request, struct tl_instant received,
                        struct tl_time_reply *reply)
{
    struct tl_instant now = tl_recorder_now(recorder);
    int64_t received_us = received.epoch == now.epoch ? tl_min(received.session.us, now.session.us) : now.session.us;
    *reply = (struct tl_time_reply){request, now.epoch, {received_us}, {now.session.us}};
}
