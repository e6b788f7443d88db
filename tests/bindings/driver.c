/* The driver for C (conformance.py). It uses only the installed interface. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickline/timeline.h>

static void print_numbers(const int64_t *numbers, size_t count, const char *end)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] != TL_UNKNOWN)
            printf("%" PRId64, numbers[i]);
        fputs(i + 1 < count ? "|" : end, stdout);
    }
}

static void print_position(const struct tl_position *at)
{
    static const char *const PHASES[] = {[TL_LOBBY] = "lobby", [TL_PLAY] = "play", [TL_POST] = "post"};
    print_numbers((int64_t[]){at->instant.epoch, at->instant.session.us, at->frame, at->recorded_frame, at->next_frame,
                              at->match.us, at->logic.us},
                  7, "|");
    printf("%s|%s|%s|%s|%" PRId64 "|%s|", at->utc.us != TL_UNKNOWN ? tl_format_utc(at->utc).text : "",
           PHASES[at->phase], at->paused ? "True" : "False", at->superseded ? "True" : "False", at->recorded_us,
           at->period != NULL ? at->period : "");
    print_numbers((int64_t[]){at->elapsed_us, at->hud.us}, 2, "|");
    puts(at->hud_label != NULL ? at->hud_label : "");
}

static void print_item(const char *label, int64_t length_us, const struct tl_position *at)
{
    printf("%s|%" PRId64 "\n", label != NULL ? label : "", length_us);
    print_position(at);
}

static void print_span(void *unused, const struct tl_span *span)
{
    (void)unused;
    print_item(span->label, span->length_us, &span->start);
}

static void print_mark(void *unused, const struct tl_mark *mark)
{
    (void)unused;
    print_item(mark->label, 0, &mark->at);
}

static void print_period(void *unused, const struct tl_period *period)
{
    (void)unused;
    print_item(period->label, period->played_us, &period->start);
}

static bool seek(const struct tl_timeline *match, char *line, struct tl_position *at, struct tl_error *error)
{
    static const char *const CLOCKS[] = {
        [TL_BY_FRAME] = "frame", [TL_BY_SESSION] = "session", [TL_BY_UTC] = "utc",
        [TL_BY_MATCH] = "match", [TL_BY_LOGIC] = "logic",     [TL_BY_RECORDED] = "recorded"};
    const char *clock = strsep(&line, "|");
    int64_t value = strtoll(strsep(&line, "|"), NULL, 10);
    const char *within = strsep(&line, "|");
    struct tl_query query = {
        .flags = *line == 'T' ? TL_SNAP : 0, value, *within != '\0' ? strtoll(within, NULL, 10) : TL_ANY_EPOCH};
    if (strcmp(clock, "elapsed") == 0)
        return tl_seek_period(match, within, value, 0, at, error);
    if (strcmp(clock, "hud") == 0)
        return tl_seek_hud(match, (struct tl_hud_time){value}, within, NULL, at, error);
    while (query.clock < TL_BY_RECORDED && strcmp(CLOCKS[query.clock], clock) != 0)
        query.clock++;
    return tl_seek(match, query, at, error);
}

int main(int count, char **words)
{
    struct tl_error error;
    struct tl_timeline *match = count == 2 ? tl_timeline_open(words[1], &error) : NULL;
    if (match == NULL)
        return 1;
    for (char line[256]; fgets(line, sizeof line, stdin) != NULL;) {
        struct tl_position at;
        if (seek(match, line, &at, &error))
            print_position(&at);
        else
            puts(tl_code_name(error.code));
    }
    bool ok = tl_each_span(match, print_span, NULL, NULL) && tl_each_mark(match, print_mark, NULL, NULL) &&
              tl_each_period(match, print_period, NULL, NULL);
    struct tl_durations all;
    tl_durations_of(match, &all);
    print_numbers((int64_t[]){all.match_us, all.played_us, all.unrecorded_us, all.superseded_us, all.paused_us,
                              all.lobby_us, all.post_us, all.recorded_us, all.logic_us, all.outage_us, all.wall_us},
                  11, "\n");
    tl_timeline_free(match);
    return !ok;
}
