/* Shows a person where a match's time went. */
#include <stdlib.h>

#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "formats/answers/answers.h"
#include "formats/answers/file.h"
#include "timeline/ingest/thin.h"
#include "timeline/query/pace.h"

enum { BAR_CELLS = 72 };

enum look { LOBBY, PLAY, AFTER, SUPERSEDED, PAUSE, NEW_EPOCH, LOOKS };

static const struct {
    char sign;
    const char *name;
} LEGEND[LOOKS] = {{'.', "lobby"},      {'=', "play"},  {'_', "after the end"},
                   {'x', "superseded"}, {'p', "pause"}, {'|', "new epoch"}};

struct bar {
    int64_t recorded_us;
    int64_t epoch;
    enum look cells[BAR_CELLS];
    bool has[LOOKS];
};

/* Where spans share a cell the later look in the list wins, so that a short pause still shows. */
static void paint(struct bar *bar, int64_t from_us, int64_t to_us, enum look look)
{
    int64_t first = tl_min(from_us * BAR_CELLS / bar->recorded_us, BAR_CELLS - 1);
    int64_t end = tl_max(first + 1, to_us * BAR_CELLS / bar->recorded_us);
    for (int64_t cell = first; cell < end; cell++)
        bar->cells[cell] = look > bar->cells[cell] ? look : bar->cells[cell];
    bar->has[look] = true;
}

static void paint_span(void *context, const struct tl_span *span)
{
    struct bar *bar = context;
    const struct tl_position *start = &span->start;
    enum look in_play = start->paused ? PAUSE : start->superseded ? SUPERSEDED : PLAY;
    enum look look = start->phase == TL_PLAY ? in_play : start->phase == TL_LOBBY ? LOBBY : AFTER;
    paint(bar, start->recorded_us, start->recorded_us + span->length_us, look);
    if (start->recorded_us > 0 && start->instant.epoch != bar->epoch)
        paint(bar, start->recorded_us, start->recorded_us, NEW_EPOCH);
    bar->epoch = start->instant.epoch;
}

static void print_bar(const struct bar *bar)
{
    fputs("\n[", stdout);
    for (size_t i = 0; i < BAR_CELLS; i++)
        putchar(LEGEND[bar->cells[i]].sign);
    fputs("]\n", stdout);
    for (size_t look = 0; look < LOOKS; look++) {
        if (bar->has[look])
            printf(" %c %s ", LEGEND[look].sign, LEGEND[look].name);
    }
    putchar('\n');
}

static void print_length(const char *name, int64_t us)
{
    struct tl_text text = tl_format_clock(us, 1);
    if (us == TL_UNKNOWN)
        snprintf(text.text, sizeof text.text, "unknown");
    else if (llabs(us) < 60 * TL_SECOND_US)
        snprintf(text.text, sizeof text.text, "%g s",
                 (double)(us - us % (llabs(us) < TL_SECOND_US ? 1000 : 100000)) / 1e6);
    printf("%-19s%s\n", name, text.text);
}

static void print_durations(const struct tl_timeline *timeline, const struct tl_summary *summary,
                            const struct tl_durations *durations)
{
    const char *state = timeline->start == TL_UNKNOWN ? "never started; for a log without events, try --whole-match"
                        : summary->phase == TL_POST   ? tl_outcome_name(summary->outcome)
                        : summary->paused             ? "not ended, paused"
                                                      : "not ended";
    printf("%-19s%s (%s)\n", "Official duration", tl_format_clock(durations->match_us, 1).text, state);
    if (durations->unrecorded_us != 0)
        print_length("  not recorded", durations->unrecorded_us);
    print_length("Lobby", durations->lobby_us);
    print_length("Pauses", durations->paused_us);
    print_length("Superseded play", durations->superseded_us);
    print_length("Outages", durations->outage_us);
    if (durations->post_us != 0)
        print_length("After the end", durations->post_us);
    print_length("Recorded in all", durations->recorded_us);
    if (durations->logic_us != TL_UNKNOWN)
        print_length("Logic time", durations->logic_us);
    if (durations->wall_us != TL_UNKNOWN)
        print_length("Wall time", durations->wall_us);
    if (summary->start_utc.us != TL_UNKNOWN)
        printf("%-19s%s\n", "Started", tl_format_utc(summary->start_utc).text);
}

static void print_epoch(void *unused, const struct tl_epoch *epoch)
{
    (void)unused;
    printf("%5" PRId64 "  %11s  %11s", epoch->number, tl_format_clock(epoch->to.us - epoch->from.us, 1).text,
           cli_count(epoch->frames).text);
    if (epoch->frames > 0)
        printf("  %11" PRId64 "  %11" PRId64, epoch->first_frame, epoch->last_frame);
    putchar('\n');
}

static bool print_info(const struct tl_timeline *timeline, struct tl_error *error)
{
    struct tl_summary summary;
    struct tl_durations durations;
    tl_summary_of(timeline, &summary);
    tl_durations_of(timeline, &durations);
    struct bar bar = {.recorded_us = durations.recorded_us};
    if (!tl_each_span(timeline, paint_span, &bar, error))
        return false;
    cli_progress_end();
    print_durations(timeline, &summary, &durations);
    if (bar.recorded_us > 0)
        print_bar(&bar);
    printf("\n%5s  %11s  %11s  %11s  %11s\n", "Epoch", "Length", "Frames", "First", "Last");
    tl_each_epoch(timeline, print_epoch, NULL);
    struct tl_thinning thinning;
    if (tl_thinning_of(timeline, &thinning))
        printf("\nThinned from %s frames. The time of each is right to within %g ms.\n",
               cli_count(thinning.frames).text, (double)thinning.within_us / 1e3);
    return true;
}

static bool warn_of_pace(const struct tl_timeline *timeline, struct tl_error *error)
{
    struct tl_pace pace;
    if (!tl_worst_pace(timeline, &pace, error))
        return false;
    if (pace.off > 0.02)
        cli_note("warning: frames ran at %.5g a second, %.1f%% off the tick_rate of %g; the rate is wrong or %s, so "
                 "logic time differs from match time",
                 pace.real_rate, pace.off * 100, pace.tick_rate,
                 pace.real_rate > pace.tick_rate ? "the game was played at a higher speed"
                                                 : "the server was overloaded");
    return true;
}

static void print_names(const char *what, json_t *object, bool with_values)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
    {
        printf("%-19s%s%s%s\n", what, cli_label(name).text, with_values ? ": " : "",
               with_values ? cli_label(json_string_value(value)).text : "");
        what = "";
    }
}

static void print_beside(const json_t *summary)
{
    json_t *tags = json_object_get(summary, "tags");
    json_t *videos = json_object_get(summary, "videos");
    json_t *sets = json_object_get(summary, "annotations");
    int64_t claims = tl_number_at(summary, "claims");
    int64_t version = tl_number_at(summary, "version");
    if (json_object_size(tags) + json_object_size(videos) + json_object_size(sets) > 0 || claims + version > 0)
        putchar('\n');
    print_names("Tags", tags, true);
    print_names("Videos", videos, false);
    print_names("Annotations", sets, false);
    if (claims > 0)
        printf("%-19s%s\n", "Clients' claims", cli_count(claims).text);
    if (version > 0)
        printf("%-19s%" PRId64 "; tickline versions shows why\n", "Corrections", version);
}

/* The doubts of a log have been told as it was read. */
static bool show(const struct tl_timeline *timeline, json_t *matches, bool as_json, bool tells_doubts,
                 struct tl_error *error)
{
    json_t *summary = tl_json_file_summary(timeline, error);
    json_t *warnings = json_object_get(summary, "warnings");
    bool ok = summary != NULL && (as_json || print_info(timeline, error));
    if (ok && as_json) {
        json_object_set(summary, "matches", matches);
        cli_print_json(json_incref(summary));
    }
    if (ok && !as_json)
        print_beside(summary);
    fflush(stdout);
    for (size_t i = 0; ok && i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        if (!json_is_true(json_object_get(warning, "doubt")))
            cli_note("warning: %s", tl_text_at(warning, "detail"));
        else if (tells_doubts)
            cli_note("doubt %s: %s", tl_text_at(warning, "code"), tl_text_at(warning, "detail"));
    }
    json_decref(summary);
    return ok && warn_of_pace(timeline, error);
}

static void print_matches(const json_t *matches)
{
    printf("\nThe log has %zu matches. Above is the one with a star; choose another with --pick N.\n",
           json_array_size(matches));
    printf("%5s  %-19s  %-19s  %6s  %-9s  %s\n", "Match", "Started (UTC)", "Ended", "Rounds", "Outcome", "Map");
    for (size_t i = 0; i < json_array_size(matches); i++) {
        const json_t *match = json_array_get(matches, i);
        printf("%5zu%c %-19.19s  %-19.19s  %6lld  %-9s  %s\n", i + 1,
               json_is_true(json_object_get(match, "picked")) ? '*' : ' ',
               cli_label(tl_text_at(match, "start_utc")).text, cli_label(tl_text_at(match, "end_utc")).text,
               json_integer_value(json_object_get(match, "rounds")), cli_label(tl_text_at(match, "outcome")).text,
               cli_label(tl_text_at(match, "map")).text);
    }
}

static bool print_served_summary(const char *url, struct tl_error *error)
{
    json_t *summary;
    bool ok = cli_ask_match(url, "", &summary, error);
    if (summary != NULL)
        cli_print_json(summary);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    bool as_json = cli_option(arguments, "json") != NULL;
    if (as_json && cli_is_url(arguments->operands[0]))
        return cli_check_options_for_url(arguments, error) && print_served_summary(arguments->operands[0], error);
    json_t *matches = NULL;
    struct tl_timeline *timeline = cli_open_listing(arguments->operands[0], arguments, &matches, error);
    bool ok =
        timeline != NULL && show(timeline, matches, as_json,
                                 cli_is_url(arguments->operands[0]) || cli_is_timeline(arguments->operands[0]), error);
    if (ok && !as_json && json_array_size(matches) > 1)
        print_matches(matches);
    json_decref(matches);
    tl_timeline_free(timeline);
    return ok;
}

const struct cli_command CLI_INFO = {
    .name = "info",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "Show how long a match was, and where the rest of the time went",
    .details = CLI_FILE_HELP,
    .example = "tickline info match.tkl",
    .options = (const struct cli_option[]){CLI_JSON_OPTION, {0}},
    .takes_log_options = true,
    .run = run,
};
