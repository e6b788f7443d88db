/* A game server for tests to kill: crash_game FILE FRAMES [URL]. It prints how many records are synced as it goes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "system/clocks.h"
#include "tickline/recorder.h"

int main(int argc, char **argv)
{
    struct tl_error error = {.detail = "usage: crash_game FILE FRAMES [URL]"};
    struct tl_recorder_options options = {
        .tick_rate = 1000, .flush_ms = 20, .url = argv[argc > 3 ? 3 : argc], .close_wait_ms = 120000};
    struct tl_recorder *recorder = argc >= 3 ? tl_recorder_open(argv[1], &options, &error) : NULL;
    if (recorder == NULL)
        return fprintf(stderr, "%s\n", error.detail), 1;
    tl_recorder_restore(recorder, (struct tl_match_time){50000}, NULL);
    for (int64_t frame = 0; frame < strtol(argv[2], NULL, 10); frame++) {
        struct tl_recorder_status status;
        tl_recorder_frame(recorder, frame);
        if (frame % 20 == 0) {
            (frame % 60 == 40 ? tl_recorder_pause : tl_recorder_resume)(recorder, "test");
            tl_recorder_status_of(recorder, &status);
            printf("%" PRId64 "\n", status.synced);
            fflush(stdout);
        }
        tl_sleep_ms(1);
    }
    tl_recorder_end(recorder, NULL);
    return tl_recorder_close(recorder, &error) ? 0 : (fprintf(stderr, "%s\n", error.detail), 1);
}
