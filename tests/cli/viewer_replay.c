/* Runs a trace through the viewer of `tickline watch`, and prints its two timers at each draw. The first argument is
 * the delay.
 *
 * Standard input is a JSON array of ["hold", SNAPSHOT], ["exchange", SENT, RECEIVED, SERVER] and ["draw", NOW].
 */
#include "cli/command.h"
#include "cli/viewer.h"
#include "formats/text/json.h"

static int64_t number_at(const json_t *step, size_t index)
{
    return json_integer_value(json_array_get(step, index));
}

int main(int argc, char **argv)
{
    static struct cli_viewer viewer;
    json_t *trace = json_loadf(stdin, 0, NULL);
    cli_viewer_init(&viewer, argc > 1 ? strtoll(argv[1], NULL, 10) : 0);
    for (size_t i = 0; i < json_array_size(trace); i++) {
        json_t *step = json_array_get(trace, i);
        const char *kind = json_string_value(json_array_get(step, 0));
        if (strcmp(kind, "hold") == 0) {
            cli_viewer_hold(&viewer, json_incref(json_array_get(step, 1)));
        } else if (strcmp(kind, "exchange") == 0) {
            struct tl_time_reply reply = {(int64_t)i, 0, {number_at(step, 3)}, {number_at(step, 3)}};
            tl_clock_sent(viewer.clock, (struct tl_local_time){number_at(step, 1)}, reply.request);
            tl_clock_reply(viewer.clock, (struct tl_local_time){number_at(step, 2)}, reply);
        } else {
            cli_viewer_draw(&viewer, (struct tl_local_time){number_at(step, 1)});
            cli_print_json(json_pack("[oo]", tl_json_number(viewer.timer_us), tl_json_number(viewer.hud_us)));
        }
    }
    cli_viewer_release(&viewer);
    json_decref(trace);
    return 0;
}
