/* bench_rooms FOLDER URL: while 1,000 rooms play at 60 Hz, three of them go on to their next match in each tick. It
 * prints the 99th percentile of opening and of closing, and the mean of a frame's call and of clock_gettime, in
 * nanoseconds. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tickline/recorder.h"

enum { ROOMS = 1000, TICKS = 600, CHANGES = 3 * TICKS };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static struct tl_recorder *open_room(struct tl_pool *pool, int number)
{
    char id[32];
    struct tl_error error;
    snprintf(id, sizeof id, "m%d", number);
    struct tl_recorder *recorder = tl_pool_recorder(pool, id, &(struct tl_recorder_options){.tick_rate = 60}, &error);
    if (recorder == NULL)
        errx(1, "%s", error.detail);
    return recorder;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    static struct tl_recorder *rooms[ROOMS];
    static double opens[CHANGES], closes[CHANGES];
    double frames = 0;
    double clocks = 0;
    struct tl_error error = {.detail = "run this through ./dev bench"};
    struct tl_pool *pool = argc == 3 ? tl_pool_open(argv[1], &(struct tl_pool_options){.url = argv[2]}, &error) : NULL;
    if (pool == NULL)
        errx(1, "%s", error.detail);
    for (int room = 0; room < ROOMS; room++)
        rooms[room] = open_room(pool, room);
    for (int tick = 0, change = 0; tick < TICKS; tick++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / 60}, NULL);
        double began = now_ns();
        for (int room = 0; room < ROOMS; room++)
            tl_recorder_frame(rooms[room], tick);
        double between = now_ns();
        for (int room = 0; room < ROOMS; room++)
            now_ns();
        frames += between - began;
        clocks += now_ns() - between;
        for (; change < (tick + 1) * CHANGES / TICKS; change++) {
            began = now_ns();
            tl_recorder_end(rooms[change % ROOMS], NULL);
            tl_recorder_close(rooms[change % ROOMS], NULL);
            between = now_ns();
            rooms[change % ROOMS] = open_room(pool, ROOMS + change);
            opens[change] = now_ns() - between;
            closes[change] = between - began;
        }
    }
    qsort(opens, CHANGES, sizeof *opens, compare);
    qsort(closes, CHANGES, sizeof *closes, compare);
    printf("%.0f %.0f %.1f %.1f\n", opens[CHANGES * 99 / 100], closes[CHANGES * 99 / 100], frames / ROOMS / TICKS,
           clocks / ROOMS / TICKS);
    fflush(stdout);
    _Exit(0);
}
