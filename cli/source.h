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

/* clang-format on */

/* Reports ignored fields, skipped records and a cut on standard error. */
struct tl_timeline *cli_open(const char *path, const struct cli_arguments *arguments, struct tl_error *error);

/* The same, and gives a server log's `matches`, as in struct tl_reading, for the caller to release. */
struct tl_timeline *cli_open_listing(const char *path, const struct cli_arguments *arguments, json_t **matches,
                                     struct tl_error *error);

/* The same for a match that is to be stored or sent. It refuses one whose zone or whose pick is not known. */
struct tl_timeline *cli_open_to_keep(const char *path, const struct cli_arguments *arguments, struct tl_error *error);

/* Runs a command that shows one of FILE's lists: as JSON if that is asked for, and otherwise with `print`. */
bool cli_show_list(const struct cli_arguments *arguments, const char *name, void (*print)(const json_t *answer),
                   struct tl_error *error);

/* How to read a log that may still be written to, and is to be kept. The timeline may be empty. */
enum { CLI_GROWING = 1, CLI_QUIETLY = 2, CLI_TO_KEEP = 4 };
struct tl_timeline *cli_open_as(const char *path, unsigned how, const struct cli_arguments *arguments,
                                struct tl_error *error);

bool cli_read_log_options(const struct cli_arguments *arguments, struct tl_log_options *options,
                          struct tl_error *error);

/* For what is read as a timeline, and so takes none. */
bool cli_check_no_log_options(const struct cli_arguments *arguments, struct tl_error *error);
/* For a command that asks the service itself if FILE is a URL, and so opens nothing. */
bool cli_check_options_for_url(const struct cli_arguments *arguments, struct tl_error *error);

#define CLI_IN_OPTION \
    { \
        "in", "VIDEO", "the name of one of the match's videos, or a description in VIDEO.json", .is_argument = true \
    }

/* A seeker that finds a video in the match, or else in the file of that name. */
struct tl_seeker cli_seeker(const struct tl_timeline *timeline, struct tl_error *error);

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
