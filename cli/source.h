/* Opens what a command calls FILE: a timeline or a log, from a path or standard input. */
#pragma once

#include "cli/command.h"
#include "formats/answers/seeker.h"
#include "formats/records/reading.h"

/* clang-format off */
#define CLI_FILE_HELP \
    "FILE is a timeline (.tkl), a log of records (.csv, .tsv, .jsonl or .json), a server log of\n" \
    "CS2, CS:GO or TF2, or a replay (.slp, .sdfz or .mvd). Each may be gzipped. It may also be\n" \
    "- for standard input, or a match's URL: http://HOST:PORT/v1/matches/ID."

#define CLI_LOG_OPTIONS \
    {"zone", "ZONE", .help = "the time zone of dates that have none, as in America/New_York"}, \
    {"pick", "N", .help = "which of a server log's matches, from 1"}, \
    {"column", "FIELD=HEADER", "read a field from a log's own column, as in session_ms=Time, delta_ms or period", \
     .repeats = true}, \
    {"unit", "FIELD=UNIT", "as in session=100ns, utc=dotnet or utc=excel", .repeats = true}, \
    {"time-format", "FORMAT", .help = "how a log writes its dates, as for strptime"}, \
    {"event", "NAME=EVENT", "what a log's own event stands for; * is all others", .repeats = true}, \
    {"where", "HEADER=VALUE", "read only the rows that have this value", .repeats = true}, \
    {"rows-are-frames", .help = "count each row as the next frame"}, \
    {"wrap", "N", .help = "the frame counter begins again at N, such as 65536"}, \
    {"tick-rate", "RATE", .help = "frames a second, for a log that does not say"}, \
    {"time-by", "frames", .help = "time rows by their frames, since their own times are coarse"}, \
    {"backwards", "skip|clamp", .help = "drop a log's frames that go backwards, or keep what is up to 1 s late"}, \
    {"whole-match", .help = "start at a log's first record, and end at its last"}
/* clang-format on */

/* Reports ignored fields, skipped records and a cut on standard error. */
struct tl_timeline *cli_open(const char *path, const struct cli_arguments *arguments, struct tl_error *error);

/* The same, and gives a server log's `matches`, as in struct tl_reading, for the caller to release. */
struct tl_timeline *cli_open_listing(const char *path, const struct cli_arguments *arguments, json_t **matches,
                                     struct tl_error *error);

/* Runs a command that shows one of FILE's lists: as JSON if that is asked for, and otherwise with `print`. */
bool cli_show_list(const struct cli_arguments *arguments, const char *name, void (*print)(const json_t *answer),
                   struct tl_error *error);

/* How to read a log that may still be written to. The timeline may be empty. */
enum { CLI_GROWING = 1, CLI_QUIETLY = 2 };
struct tl_timeline *cli_open_as(const char *path, unsigned how, const struct cli_arguments *arguments,
                                struct tl_error *error);

bool cli_read_log_options(const struct cli_arguments *arguments, struct tl_log_options *options,
                          struct tl_error *error);

#define CLI_IN_OPTION \
    { \
        "in", "VIDEO", "a video's name at a URL, or for a file its description, VIDEO.json", .is_argument = true \
    }

/* A seeker for what cli_open gave for this path. */
struct tl_seeker cli_seeker(const char *path, const struct tl_timeline *timeline, struct tl_error *error);

/* Reports what is unused or doubtful in the descriptions of the videos that a seeker has read. */
void cli_note_video(const struct tl_seeker *seeker);
/* Prints an array of warnings. `line_is` is what their `line` counts. */
void cli_note_warnings(const char *name, const char *line_is, const json_t *warnings);
void cli_note_ignored(const char *name, const struct tl_reading *reading);

/* Whether this is an ordinary file that is a timeline, by its first bytes or else by its name. */
bool cli_is_timeline(const char *path);

/* Writes a closed timeline to a path, which no recorder may hold, or to standard output for "-". */
bool cli_save(const struct tl_timeline *timeline, const char *path, struct tl_error *error);
/* For a command that makes a changed copy of a file. `out` is its -o, or NULL. */
bool cli_check_output(const char *path, const char *out, struct tl_error *error);
bool cli_is_same_file(const char *a, const char *b);
