/* A game server with many rooms: room_server FOLDER SERVICE_URL ROOMS SECONDS.
 *
 * Each room plays one match after another at 60 Hz, and all end when the time is up. MATCH_SECONDS in the environment
 * sets the longest that a match lasts; by default each room plays just one. TICKLINE_TOKEN is the token that appends.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tickline/recorder.h>

enum { RATE = 60, SECOND_NS = 1000000000 };

struct room {
    struct tl_recorder *recorder;
    int64_t frame, frames;
};

static struct tl_pool *pool;
static int64_t longest_frames;

/* An id must never come twice, so it has the time at which its match began. */
static void begin_match(struct room *room, long number)
{
    static const char *const MAPS[] = {"harbour", "mine", "summit"};
    struct timespec now;
    struct tl_error error;
    char id[64];
    timespec_get(&now, TIME_UTC);
    snprintf(id, sizeof id, "room-%ld-%lld%06ld", number, (long long)now.tv_sec, now.tv_nsec / 1000);

    *room = (struct room){.frames = longest_frames > 0 ? 1 + now.tv_nsec % longest_frames : INT64_MAX};
    room->recorder = tl_pool_recorder(pool, id, &(struct tl_recorder_options){.tick_rate = RATE}, &error);
    if (room->recorder == NULL) {
        fprintf(stderr, "%s goes unrecorded: %s\n", id, error.detail);
        return;
    }
    tl_recorder_tag(room->recorder, "map", MAPS[number % 3]);
    tl_recorder_frame(room->recorder, room->frame);
    tl_recorder_start(room->recorder, NULL);
}

static void end_match(struct room *room)
{
    if (room->recorder != NULL)
        tl_recorder_end(room->recorder, NULL);
    tl_recorder_close(room->recorder, NULL);
}

static void play(struct room *rooms, long count, int64_t ticks)
{
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (long number = 0; number < count; number++)
        begin_match(&rooms[number], number);
    for (int64_t tick = 0; tick < ticks; tick++) {
        due.tv_sec += (due.tv_nsec + SECOND_NS / RATE) / SECOND_NS;
        due.tv_nsec = (due.tv_nsec + SECOND_NS / RATE) % SECOND_NS;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        for (struct room *room = rooms; room < rooms + count; room++) {
            room->frame++;
            if (room->recorder != NULL)
                tl_recorder_frame(room->recorder, room->frame);
            if (room->frame == room->frames) {
                end_match(room);
                begin_match(room, room - rooms);
            }
        }
    }
    for (long number = 0; number < count; number++)
        end_match(&rooms[number]);
}

int main(int argc, char **argv)
{
    long count = argc == 5 ? strtol(argv[3], NULL, 10) : 0;
    if (count <= 0)
        return fputs("usage: room_server FOLDER SERVICE_URL ROOMS SECONDS\n", stderr), 2;
    const char *longest = getenv("MATCH_SECONDS");
    longest_frames = longest != NULL ? (int64_t)(strtod(longest, NULL) * RATE) : 0;

    struct tl_error error;
    struct tl_pool_options options = {.url = argv[2], .token = getenv("TICKLINE_TOKEN"), .close_wait_ms = 30000};
    pool = tl_pool_open(argv[1], &options, &error);
    if (pool == NULL)
        return fprintf(stderr, "%s\n", error.detail), 1;

    struct room *rooms = calloc((size_t)count, sizeof *rooms);
    if (rooms == NULL)
        return fputs("out of memory\n", stderr), 1;
    play(rooms, count, (int64_t)(strtod(argv[4], NULL) * RATE));
    free(rooms);
    return tl_pool_close(pool, &error) ? 0 : (fprintf(stderr, "%s\n", error.detail), 1);
}
