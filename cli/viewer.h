/* A match's timer as a viewer sees it: the client clock, run a little behind the service, so that each change of state
 * is known before it is due. http/page/timer.js does the same in a browser, and a test holds the two equal.
 */
#pragma once

#include <jansson.h>
#include <tickline_clock.h>

struct cli_viewer {
    struct tl_clock_memory memory;
    struct tl_client_clock *clock;
    int64_t delay_us;
    json_t *held;      /* Snapshots that are not yet due. */
    json_t *shown;     /* The latest that was, or NULL. */
    int64_t newest_us; /* The server time of the latest that came. */
    struct tl_clock_reading reading;
    int64_t timer_us; /* TL_UNKNOWN until there is a snapshot. */
    int64_t hud_us;   /* The same for the HUD clock, and where there is none. */
    int64_t malformed;
};

void cli_viewer_init(struct cli_viewer *viewer, int64_t delay_us);
void cli_viewer_release(struct cli_viewer *viewer);
/* Takes over an event's JSON, which may be anything, or NULL. */
void cli_viewer_hold(struct cli_viewer *viewer, json_t *event);
void cli_viewer_draw(struct cli_viewer *viewer, struct tl_local_time now);
