/* Opens what a command calls FILE: a timeline or a log, from a path or standard input. */
#pragma once

#include "cli/command.h"
#include "timeline/model.h"

#define CLI_FILE_HELP \
    "FILE is a timeline (.tkl) or a log of records (.csv, .tsv, .jsonl or .json, each also .gz), or - for standard " \
    "input."

#define CLI_LOG_OPTIONS \
    {"column", "FIELD=HEADER", "read a field from a log's own column, as in session_ms=Time; repeatable", \
     .repeats = true}, \
        {"backwards", "skip", "drop a log's frames that go backwards", 0, false}, \
    { \
        "whole-match", .help = "start at a log's first record, and end at its last" \
    }

/* Reports ignored fields, skipped records and a cut on standard error. */
struct tl_timeline *cli_open(const char *path, const struct cli_arguments *arguments, struct tl_error *error);
/* For a log that is still being written: it reads whole lines, and reports nothing. */
struct tl_timeline *cli_open_growing(const char *path, const struct cli_arguments *arguments, struct tl_error *error);

/* Whether this is an ordinary file that is a timeline, by its first bytes or else by its name. */
bool cli_is_timeline(const char *path);

/* Writes a closed timeline to a path, which no recorder may hold, or to standard output for "-". */
bool cli_save(const struct tl_timeline *timeline, const char *path, struct tl_error *error);
bool cli_is_same_file(const char *a, const char *b);
