/* A game that takes Tickline as a subproject. It uses each of the system calls that differ on Windows, and prints the
 * first thing that is wrong.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tickline/recorder.h>
#include <tickline_clock.h>

#define PATH "p\xC3\xA4rty.tkl"

static struct tl_error error;

#define check(condition) ((condition) ? (void)0 : (printf("not %s: %s\n", #condition, error.detail), exit(1)))

static void play(struct tl_recorder *recorder)
{
    struct tl_recorder_status status = {0};
    for (int64_t frame = 0; frame < 5000; frame++)
        check(tl_recorder_frame(recorder, frame) == TL_OK);
    for (time_t began = time(NULL); status.synced < 5000 * (status.epoch + 1); check(time(NULL) < began + 60))
        tl_recorder_status_of(recorder, &status);
}

static void look(int64_t epoch)
{
    struct tl_position at;
    struct tl_timeline *timeline = tl_timeline_open(PATH, &error);
    check(timeline != NULL && tl_seek(timeline, tl_by_frame(epoch, 2500), &at, &error));
    check(at.recorded_frame == 2500 && at.paused == (epoch > 0) && llabs(at.utc.us / 1000000 - time(NULL)) < 100);
    tl_timeline_free(timeline);
}

int main(void)
{
    struct tl_recorder_options options = {.tick_rate = 64, .flush_ms = 10};
    for (int64_t epoch = 0; epoch < 2; epoch++) {
        struct tl_match_snapshot now;
        struct tl_recorder *recorder = tl_recorder_open(PATH, &options, &error);
        check(recorder != NULL && (epoch > 0 || tl_recorder_start(recorder, NULL) == TL_OK));
        check(tl_recorder_open(PATH, &options, &error) == NULL && error.code == TL_CONFLICT);
        play(recorder);
        look(epoch);
        tl_recorder_match_snapshot(recorder, &now);
        check(now.snapshot.epoch == epoch && tl_recorder_close(recorder, &error));
        look(epoch);
    }
    puts("recorded");
}
