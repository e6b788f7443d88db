/* An archive on disk (docs/stats.md): a folder for each day, which is only ever replaced whole. */
#pragma once

#include "cli/remote.h"

/* Hive's name for no value, which DuckDB and Spark read as NULL. */
#define CLI_NO_DAY "__HIVE_DEFAULT_PARTITION__"
#define CLI_ROWS_FILE "matches.jsonl.gz"
#define CLI_REPORT_FILE "day.json"
#define CLI_EXTRAS_SUFFIX ".extras.json"
#define CLI_ANNOTATIONS_SUFFIX ".annotations.jsonl"
/* Each line of that file begins so, with its set's name. The rest is as the service takes it. */
#define CLI_SET_OPENING "{\"set\":\"%s\","

/* What follows an id in the name of an earlier version's file. No id has an @. */
struct tl_text cli_version_suffix(int64_t version);

TL_PRINTF(1) struct cli_path cli_path(const char *format, ...);

/* The names in a folder that begin with `prefix`, in order. A folder that is missing has none. */
json_t *cli_names_in(const char *folder, const char *prefix, struct tl_error *error);
/* A day's rows by id, or NULL after an error. A day that is missing has none. */
json_t *cli_read_rows(const char *folder, struct tl_error *error);

/* These write a new file and sync it. */
bool cli_write_json(const char *path, const json_t *value, struct tl_error *error);
bool cli_write_bytes(const char *path, tl_bytes bytes, struct tl_error *error);
/* In the order of their ids. */
bool cli_write_rows(const char *path, json_t *rows, struct tl_error *error);

bool cli_make_folder(const char *path, struct tl_error *error);
/* Removes a folder that has only files of ours, if it exists. */
bool cli_remove_folder(const char *path, struct tl_error *error);
/* Exchanges one folder for another in one step, or moves it there if there is none. */
bool cli_exchange_folders(const char *from, const char *to, struct tl_error *error);
/* It replaces nothing. */
bool cli_move(const char *from, const char *to, struct tl_error *error);
bool cli_exists(const char *path);

enum cli_file_kind { CLI_USERS_FILE, CLI_DAYS_FILE, CLI_MATCHS_FILE, CLI_REPLACED_FILE };

/* Whose a name in a day's folder is, given the day's rows. Only what is not the user's may be removed. */
enum cli_file_kind cli_kind_of_file(const char *name, const json_t *rows);
/* Writes ARCHIVE/matches.sql, unless the user has a file of that name. */
bool cli_write_query(const char *archive, struct tl_error *error);
/* A second name for a file that never changes. */
bool cli_link(const char *from, const char *to, struct tl_error *error);
