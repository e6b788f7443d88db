/* Prints, in turn, the nanoseconds that tl_recorder_frame takes and those that clock_gettime takes. */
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
    struct tl_recorder *recorder =
        tl_recorder_open(argv[argc - 1], &(struct tl_recorder_options){.manual = true}, &error);
    for (int64_t frame = 0; recorder != NULL && frame < (int64_t)CALLS * ROUNDS;) {
        double began = now_ns();
        for (int i = 0; i < CALLS; i++) {
            if (tl_recorder_frame(recorder, frame++) != TL_OK)
                errx(1, "a frame was dropped");
        }
        double between = now_ns();
        for (int i = 0; i < CALLS; i++)
            clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
        printf("%.2f %.2f\n", (between - began) / CALLS, (now_ns() - between) / CALLS);
        if (!tl_recorder_pump(recorder, &error))
            break;
    }
    if (recorder == NULL || !tl_recorder_close(recorder, &error))
        errx(1, "%s", error.detail);
}
