/* Prints, in turn, the nanoseconds that these take: tl_recorder_frame, clock_gettime, and tl_recorder_hud with no news.
 */
#include <err.h>
#include <stdio.h>
#include <tickline/recorder.h>
#include <time.h>

enum { CALLS = 50000, ROUNDS = 21 }; /* A round fits in the recorder's queue, so no frame is dropped. */

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    struct tl_error error;
    struct tl_recorder_options options = {.tick_rate = 64, .manual = true};
    struct tl_recorder *recorder = tl_recorder_open(argv[argc - 1], &options, &error);
    if (recorder != NULL)
        tl_recorder_start(recorder, NULL);
    for (int64_t frame = 0; recorder != NULL && frame < (int64_t)CALLS * ROUNDS;) {
        double began = now_ns();
        for (int i = 0; i < CALLS; i++) {
            if (tl_recorder_frame(recorder, frame++) != TL_OK)
                errx(1, "a frame was dropped");
        }
        double between = now_ns();
        for (int i = 0; i < CALLS; i++)
            clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
        double before_hud = now_ns();
        for (int i = 0; i < CALLS; i++)
            tl_recorder_hud(recorder, (struct tl_hud_time){frame * 15625}, TL_HUD_UP, TL_HUD_BY_FRAMES, "round");
        printf("%.2f %.2f %.2f\n", (between - began) / CALLS, (before_hud - between) / CALLS,
               (now_ns() - before_hud) / CALLS);
        if (!tl_recorder_pump(recorder, &error))
            break;
    }
    if (recorder == NULL || !tl_recorder_close(recorder, &error))
        errx(1, "%s", error.detail);
}
