#include <inttypes.h>
#include <stdio.h>

#include <tickline/timeline.h>

int main(int argc, char **argv)
{
    struct tl_error error = {.detail = "usage: replay_seek FILE.tkl MATCH_TIME"};
    struct tl_timeline *timeline = argc == 3 ? tl_timeline_open(argv[1], &error) : NULL;
    struct tl_match_time time;
    struct tl_position at;
    bool found = timeline != NULL && tl_parse_clock(argv[2], &time.us, &error) &&
                 tl_seek(timeline, tl_by_match(time), &at, &error);
    if (found)
        printf("frame %" PRId64 " of epoch %" PRId64 "\n", at.frame, at.instant.epoch);
    else
        fprintf(stderr, "%s\n", error.detail);
    tl_timeline_free(timeline);
    return !found;
}
