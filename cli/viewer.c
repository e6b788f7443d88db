#include "cli/viewer.h"

#include "base/arithmetic.h"
#include "cli/command.h"

enum { MOST_HELD = 8192 };

/* The service speaks in one epoch of its own. So a new epoch of the game server's is counted among the restores, which
 * lets the timer go back in the same way.
 */
static bool read_snapshot(json_t *event, struct tl_snapshot *snapshot)
{
    json_int_t server_us = 0;
    json_int_t match_us = 0;
    json_int_t restores = 0;
    json_int_t epoch = 0;
    int paused = 0;
    bool ok = json_unpack(event, "{sI sI sI sI sb}", "server_us", &server_us, "match_us", &match_us, "restores",
                          &restores, "recording_epoch", &epoch, "paused", &paused) == 0 &&
              tl_in_range(server_us) && tl_in_range(match_us) && tl_in_range(restores) && tl_in_range(epoch);
    json_t *frame = json_object_get(event, "frame");
    *snapshot = (struct tl_snapshot){0,
                                     {server_us},
                                     json_is_integer(frame) ? json_integer_value(frame) : TL_UNKNOWN,
                                     {match_us},
                                     ok ? restores + epoch : 0,
                                     paused};
    return ok;
}

static int64_t number_at(const json_t *event, const char *key)
{
    const json_t *number = json_object_get(event, key);
    return json_is_integer(number) && tl_in_range(json_integer_value(number)) ? json_integer_value(number) : TL_UNKNOWN;
}

/* The labels are shown from the event itself, and so are left out. */
static struct tl_match_snapshot with_hud(const json_t *event, struct tl_snapshot snapshot)
{
    const char *runs = tl_text_at(event, "hud_runs");
    struct tl_match_snapshot all = {snapshot,
                                    TL_UNKNOWN,
                                    .hud = {number_at(event, "hud_us")},
                                    .hud_runs = TL_HUD_STILL,
                                    .hud_paused = json_is_true(json_object_get(event, "hud_paused")),
                                    .hud_setting = number_at(event, "hud_setting")};
    if (runs != NULL && strcmp(runs, "no") != 0)
        all.hud_runs = strcmp(runs, "down") == 0 ? TL_HUD_DOWN : TL_HUD_UP;
    return all;
}

void cli_viewer_init(struct cli_viewer *viewer, int64_t delay_us)
{
    *viewer = (struct cli_viewer){.delay_us = delay_us,
                                  .held = json_array(),
                                  .newest_us = TL_UNKNOWN,
                                  .timer_us = TL_UNKNOWN,
                                  .hud_us = TL_UNKNOWN};
    viewer->clock = tl_clock_init(&viewer->memory);
}

void cli_viewer_release(struct cli_viewer *viewer)
{
    json_decref(viewer->held);
    json_decref(viewer->shown);
}

/* A stream that begins again tells the recent past again. */
void cli_viewer_hold(struct cli_viewer *viewer, json_t *event)
{
    struct tl_snapshot snapshot;
    if (!read_snapshot(event, &snapshot)) {
        viewer->malformed++;
    } else if (snapshot.server.us > viewer->newest_us) {
        viewer->newest_us = snapshot.server.us;
        if (json_array_append(viewer->held, event) == 0 && json_array_size(viewer->held) > MOST_HELD)
            json_array_remove(viewer->held, 0);
    }
    json_decref(event);
}

static void release_due(struct cli_viewer *viewer, struct tl_local_time now)
{
    struct tl_snapshot next;
    struct tl_snapshot shown;
    while (viewer->reading.synced && read_snapshot(json_array_get(viewer->held, 0), &next)) {
        next.server.us += viewer->delay_us;
        if (next.server.us > now.us + viewer->reading.applied_us)
            return;
        struct tl_match_snapshot all = with_hud(json_array_get(viewer->held, 0), next);
        tl_clock_match_snapshot(viewer->clock, now, &all);
        if (!read_snapshot(viewer->shown, &shown) || shown.restores != next.restores)
            viewer->timer_us = TL_UNKNOWN;
        json_decref(viewer->shown);
        viewer->shown = json_incref(json_array_get(viewer->held, 0));
        json_array_remove(viewer->held, 0);
    }
}

/* The HUD clock stands on its very value too, and does not pass one at which it is known to stop. */
static int64_t hud_of(const struct cli_viewer *viewer, struct tl_snapshot snapshot)
{
    struct tl_match_snapshot shown = with_hud(viewer->shown, snapshot);
    if (shown.hud.us == TL_UNKNOWN || shown.hud_paused || shown.hud_runs == TL_HUD_STILL)
        return shown.hud.us;
    for (size_t i = 0; read_snapshot(json_array_get(viewer->held, i), &snapshot); i++) {
        struct tl_match_snapshot next = with_hud(json_array_get(viewer->held, i), snapshot);
        if (snapshot.restores != shown.snapshot.restores || next.hud_setting != shown.hud_setting ||
            next.hud.us == TL_UNKNOWN)
            break;
        if (next.hud_paused)
            return (shown.hud_runs == TL_HUD_DOWN ? tl_max : tl_min)(viewer->reading.hud.us, next.hud.us);
    }
    return viewer->reading.hud.us;
}

/* The clock's timer stops within a frame of a pause. Knowing the pause beforehand, this one stops on its very value. If
 * a pause comes late, it goes back to that value as the clock does, and at the end it always does.
 */
void cli_viewer_draw(struct cli_viewer *viewer, struct tl_local_time now)
{
    struct tl_snapshot shown;
    struct tl_snapshot next;
    release_due(viewer, now);
    tl_clock_draw(viewer->clock, now, &viewer->reading);
    if (!read_snapshot(viewer->shown, &shown))
        return;
    viewer->hud_us = hud_of(viewer, shown);
    bool is_over = json_is_string(json_object_get(viewer->shown, "outcome"));
    if (is_over || (shown.paused && viewer->timer_us > shown.match.us + TL_SECOND_US))
        viewer->timer_us = shown.match.us;
    int64_t timer_us = shown.paused ? shown.match.us : viewer->reading.match.us;
    for (size_t i = 0; read_snapshot(json_array_get(viewer->held, i), &next) && next.restores == shown.restores; i++)
        timer_us = next.paused ? tl_min(timer_us, next.match.us) : timer_us;
    viewer->timer_us = tl_max(viewer->timer_us, timer_us);
}
