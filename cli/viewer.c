#include "cli/viewer.h"

#include "timeline/arithmetic.h"

enum { MOST_HELD = 4096 };

static bool read_snapshot(json_t *event, struct tl_snapshot *snapshot)
{
    json_int_t server_us = 0;
    json_int_t match_us = 0;
    json_int_t restores = 0;
    int paused = 0;
    bool ok = json_unpack(event, "{sI sI sI sb}", "server_us", &server_us, "match_us", &match_us, "restores", &restores,
                          "paused", &paused) == 0;
    json_t *frame = json_object_get(event, "frame");
    *snapshot = (struct tl_snapshot){
        0, {server_us}, json_is_integer(frame) ? json_integer_value(frame) : TL_UNKNOWN, {match_us}, restores, paused};
    return ok && tl_in_range(server_us) && tl_in_range(match_us);
}

void cli_viewer_init(struct cli_viewer *viewer, int64_t delay_us)
{
    *viewer = (struct cli_viewer){.delay_us = delay_us, .held = json_array(), .timer_us = TL_UNKNOWN};
    viewer->clock = tl_clock_init(&viewer->memory);
}

void cli_viewer_release(struct cli_viewer *viewer)
{
    json_decref(viewer->held);
    json_decref(viewer->shown);
}

void cli_viewer_hold(struct cli_viewer *viewer, json_t *event)
{
    if (!read_snapshot(event, &(struct tl_snapshot){0}))
        viewer->malformed++;
    else if (json_array_append(viewer->held, event) == 0 && json_array_size(viewer->held) > MOST_HELD)
        json_array_remove(viewer->held, 0);
    json_decref(event);
}

/* The first snapshot is shown at once, as the match would have stood a moment before it. */
static void release_due(struct cli_viewer *viewer, struct tl_local_time now)
{
    struct tl_snapshot snapshot;
    while (viewer->reading.synced && read_snapshot(json_array_get(viewer->held, 0), &snapshot)) {
        snapshot.server.us += viewer->delay_us;
        int64_t early_us = tl_max(snapshot.server.us - (now.us + viewer->reading.applied_us), 0);
        if (early_us > 0 && (viewer->shown != NULL || (!snapshot.paused && early_us > snapshot.match.us)))
            return;
        snapshot.server.us -= early_us;
        snapshot.match.us -= snapshot.paused ? 0 : early_us;
        if (tl_clock_snapshot(viewer->clock, now, snapshot)) {
            if (!json_equal(json_object_get(viewer->shown, "restores"),
                            json_object_get(json_array_get(viewer->held, 0), "restores")))
                viewer->timer_us = TL_UNKNOWN;
            json_decref(viewer->shown);
            viewer->shown = json_incref(json_array_get(viewer->held, 0));
        }
        json_array_remove(viewer->held, 0);
    }
}

/* The clock's timer stops within a frame of a pause. Knowing the pause beforehand, this one stops on its very value. */
void cli_viewer_draw(struct cli_viewer *viewer, struct tl_local_time now)
{
    struct tl_snapshot shown;
    struct tl_snapshot next;
    release_due(viewer, now);
    tl_clock_draw(viewer->clock, now, &viewer->reading);
    if (!read_snapshot(viewer->shown, &shown))
        return;
    int64_t timer_us = shown.paused ? shown.match.us : viewer->reading.match.us;
    for (size_t i = 0; read_snapshot(json_array_get(viewer->held, i), &next) && next.restores == shown.restores; i++)
        timer_us = next.paused ? tl_min(timer_us, next.match.us) : timer_us;
    viewer->timer_us = tl_max(viewer->timer_us, timer_us);
}
