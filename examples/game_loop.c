#include <stdio.h>
#include <threads.h>

#include <tickline/recorder.h>

int main(void)
{
    struct tl_recorder_options options = {.tick_rate = 64}; /* Add .url and .token to upload live. */
    struct tl_error error;
    struct tl_recorder *recorder = tl_recorder_open("match.tkl", &options, &error);
    if (recorder == NULL)
        return fprintf(stderr, "%s\n", error.detail), 1;

    for (int64_t frame = 0; frame <= 128; frame++) {
        tl_recorder_frame(recorder, frame);
        if (frame == 32)
            tl_recorder_start(recorder, NULL);
        if (frame == 64)
            tl_recorder_pause(recorder, "timeout");
        if (frame == 96)
            tl_recorder_resume(recorder, NULL);
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000000 / 64}, NULL); /* The game's tick. */
    }
    tl_recorder_end(recorder, NULL);
    return tl_recorder_close(recorder, &error) ? 0 : (fprintf(stderr, "%s\n", error.detail), 1);
}
