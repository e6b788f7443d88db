/* An archive on disk (docs/stats.md): a folder for each day, which is only ever replaced whole. */
#pragma once

#include <string.h>
#include <zlib.h>

#include "cli/remote.h"

/* Hive's name for no value, which DuckDB and Spark read as NULL. */
#define CLI_NO_DAY "__HIVE_DEFAULT_PARTITION__"
#define CLI_ROWS_FILE "matches.jsonl.gz"
#define CLI_REPORT_FILE "day.json"
#define CLI_VIEWS_FILE "matches.sql"
/* A row's column for its match's file: ID.tkl, or ID~DIGEST.tkl for an earlier match whose id was used again. The name
 * without its ending is the match's stem. A row from before release 0.3 has no such column, and has side files. */
#define CLI_FILE_COLUMN "file"
#define CLI_EXTRAS_ENDING ".extras.json"
#define CLI_ANNOTATIONS_ENDING ".annotations.jsonl"

static inline bool cli_is_earlier_match(const char *stem)
{
    return strchr(stem, '~') != NULL;
}

TL_PRINTF(1) struct cli_path cli_path(const char *format, ...);

/* The names in a folder that begin with `prefix`, in order. A folder that is missing has none. */
json_t *cli_names_in(const char *folder, const char *prefix, struct tl_error *error);
/* Even an archive of no matches has its views, so they tell it from any other folder. */
bool cli_has_views(const char *folder);
/* The paths of an archive's days. It fails for a folder that has neither days nor views. */
json_t *cli_days_in(const char *archive, struct tl_error *error);
/* A day's rows by stem, or NULL after an error. A day that is missing has none. */
json_t *cli_read_rows(const char *folder, struct tl_error *error);

bool cli_put_row(gzFile out, const json_t *row);

/* These write a new file and sync it. */
bool cli_write_json(const char *path, const json_t *value, struct tl_error *error);
/* In the order of their stems. */
bool cli_write_rows(const char *path, json_t *rows, struct tl_error *error);
/* For a file outside the days. It is written in `scratch`, which every run clears, and then moved to `path`. So a run
 * that is killed leaves no part of it among the user's files. */
bool cli_place_bytes(const char *scratch, const char *path, tl_bytes bytes, struct tl_error *error);

bool cli_make_folder(const char *path, struct tl_error *error);
/* Removes a folder that has only files of ours, if it exists. */
bool cli_remove_folder(const char *path, struct tl_error *error);
/* Exchanges one folder for another in one step, or moves it there if there is none. */
bool cli_exchange_folders(const char *from, const char *to, struct tl_error *error);
/* It replaces nothing. */
bool cli_move(const char *from, const char *to, struct tl_error *error);
bool cli_exists(const char *path);

/* Whether a name in a day's folder is the archive's own, given the day's rows. Only then may it be removed. */
bool cli_is_archives_file(const char *name, const json_t *rows);
/* A second name for a file that never changes. */
bool cli_link(const char *from, const char *to, struct tl_error *error);
