/* bench_mapper FILE.tkl FRAMES: maps the native 64-bit frames in FRAMES to match time, once to warm up and then a call
 * at a time and in one call. It prints those three rates, and the sum of the times. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "tickline/timeline.h"

enum { MOST = 1 << 21 };

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    static int64_t frames[MOST], singly[MOST], at_once[MOST];
    struct tl_error error = {.detail = "run this through ./dev bench"};
    struct tl_timeline *timeline = argc == 3 ? tl_timeline_open(argv[1], &error) : NULL;
    FILE *file = timeline != NULL ? fopen(argv[2], "rb") : NULL;
    if (file == NULL)
        errx(1, "%s", error.detail);
    size_t count = fread(frames, sizeof *frames, MOST, file);
    fclose(file);
    for (int round = 0; round < 3; round++) {
        double began = now_s();
        struct tl_position at;
        for (size_t i = 0; round == 1 && i < count; i++)
            singly[i] = tl_seek(timeline, tl_by_frame(TL_ANY_EPOCH, frames[i]), &at, &error) ? at.match.us : TL_UNKNOWN;
        if (round != 1 && !tl_map(timeline, TL_BY_FRAME, frames, NULL, count, 0,
                                  &(struct tl_columns){.match_us = round == 0 ? singly : at_once}, &error))
            errx(1, "%s", error.detail);
        printf("%.0f ", (double)count / (now_s() - began));
    }
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (singly[i] != at_once[i])
            errx(1, "the two disagree on frame %" PRId64, frames[i]);
        sum += singly[i];
    }
    printf("%" PRId64 "\n", sum);
}
