/* What commands that talk to a service share. */
#pragma once

#include <stdlib.h>

#include "cli/command.h"
#include "client/client.h"

#define CLI_REMOTE_HELP \
    "The token is taken from TICKLINE_TOKEN, and certificates to trust from CURL_CA_BUNDLE, if they are set."

static inline struct tl_credentials cli_credentials(void)
{
    return (struct tl_credentials){getenv("TICKLINE_TOKEN"), getenv("CURL_CA_BUNDLE")};
}

static inline bool cli_is_url(const char *operand)
{
    return strncmp(operand, "http://", 7) == 0 || strncmp(operand, "https://", 8) == 0;
}

/* Opens a client for a service's own URL, which may also end in /v1 or /v1/matches. Close it whatever the result. */
bool cli_connect(struct tl_client *client, const char *url, struct tl_error *error);

/* The same for a client for each thread of cli/parallel.h. They are zeroed at first. */
bool cli_connect_each(struct tl_client *clients, const char *url, struct tl_error *error);
void cli_close_each(struct tl_client *clients);
/* The same for a match's URL. */
bool cli_connect_to_match(struct tl_client *client, const char *url, struct tl_error *error);
/* GETs a path under a match's URL. The reply may be the problem, or NULL. */
bool cli_ask_match(const char *url, const char *path, json_t **reply, struct tl_error *error);
/* The same for any call. */
bool cli_call_match(const char *url, const struct tl_call *call, json_t **reply, struct tl_error *error);

/* The match at a URL, or the one whose records are at a path under a client. */
struct tl_timeline *cli_download(const char *url, struct tl_error *error);
struct tl_timeline *cli_download_from(struct tl_client *client, const char *records_path, struct tl_error *error);

/* A path and its query. Once it is full, it takes no more, and no service will know it. */
struct cli_path {
    char text[8192];
};

/* An option's hyphens are an argument's underscores. Nothing is added for NULL. */
void cli_add_argument(struct cli_path *path, const char *name, const char *value);
/* Adds to the query each of these options that is given and `is_argument`. */
void cli_add_options(struct cli_path *path, const struct cli_option *options, const struct cli_arguments *arguments);

struct cli_listing {
    int64_t limit; /* 0 for none. */
    bool (*visit)(void *context, json_t *summary, struct tl_error *error);
    void *context;
    json_t *damaged; /* An object, which gets the ids of the damaged matches as its keys. */
    json_t *next;    /* Where the list would go on. The caller releases it. */
};

/* Says which matches were left out. It takes a listing's `damaged`. */
void cli_note_damaged(json_t *damaged);
/* For a job that went past damaged matches, and so must not report success. `done` is like "archived". */
bool cli_check_undamaged(json_t *damaged, const char *done, struct tl_error *error);

/* clang-format off */
#define CLI_WHOSE_OPTIONS \
    {"prefix", "TEXT", "with an id that begins so", .is_argument = true}, \
    {"tag", "NAME:VALUE", "with this tag; repeatable", .repeats = true, .is_argument = true}
#define CLI_FILTER_OPTIONS \
    CLI_WHOSE_OPTIONS, \
    {"day", "DAY", "filed under this day, like 2026-03-01", .is_argument = true}, \
    {"from", "DAY", "filed under this day or a later one", .is_argument = true}, \
    {"to", "DAY", "filed under this day or an earlier one", .is_argument = true}, \
    {"zone", "ZONE", "take days there, like America/Los_Angeles, in place of UTC", .is_argument = true}, \
    {"phase", "PHASE", "in lobby, play or post", .is_argument = true}, \
    {"outcome", "OUTCOME", "ended or abandoned", .is_argument = true}, \
    {"doubts", .help = "with doubts that are not settled", .is_argument = true}, \
    {"idle-for", "T", "not over, and silent for this long, like 5:00", .is_argument = true}, \
{"active-within", "T", "not over, and heard from in this time, like 1:00", .is_argument = true}
/* clang-format on */

/* Pages through a list of matches until `visit` fails or `limit` are seen. */
bool cli_each_match(struct tl_client *client, const struct cli_path *list, struct cli_listing *listing,
                    struct tl_error *error);

/* Sleeps after so many failures in a row: from half a second up to a minute, or as long as the latest reply asked. */
void cli_back_off(const struct tl_client *client, int failures);

struct tl_uploader;

/* Sends a match whole, in one request. `id` is NULL if the client's URL is the match's own. It gives the receipt, for
 * the caller to release, or NULL after an error. */
json_t *cli_merge(struct tl_client *client, const char *id, const struct tl_timeline *file, struct tl_error *error);
/* The same for a caller that has the file's bytes too. */
json_t *cli_merge_bytes(struct tl_client *client, const char *id, const struct tl_timeline *file, tl_bytes body,
                        struct tl_error *error);
/* Sends a timeline that may still grow, until the service has all of it. `patient` never gives up on a failure that may
 * pass. */
bool cli_upload(struct tl_uploader *uploader, const struct tl_timeline *timeline, bool patient, struct tl_error *error);
