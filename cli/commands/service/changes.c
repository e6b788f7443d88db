#include <inttypes.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "base/hash.h"
#include "base/time_text.h"
#include "cli/command.h"
#include "cli/commands/service/webhook.h"
#include "cli/remote.h"
#include "system/clocks.h"
#include "system/disk.h"

enum { PAGE = 100, REST_MS = 50 };

static const struct cli_option OPTIONS[] = {
    {"follow", .help = "wait for more, until stopped"},
    {"cursor", "FILE", .help = "keep the place in this file, and go on from there"},
    {"after", "CURSOR", .help = "where to begin if that file is not there yet: a cursor, or now"},
    {"only", "ends", "only when a match ends, or is corrected or live again after that", .is_argument = true},
    {"prefix", "TEXT", "only matches with an id that begins so", .is_argument = true},
    {"post", "URL", .help = "deliver each as a webhook, signed with TICKLINE_WEBHOOK_SECRET"},
    {0},
};

struct follower {
    const struct cli_arguments *arguments;
    const char *cursor_path;
    char cursor[32]; /* "" for the beginning. */
    struct tl_client client;
    struct cli_webhook webhook;
};

static bool read_cursor(struct follower *follower, struct tl_error *error)
{
    const char *after = cli_option(follower->arguments, "after");
    snprintf(follower->cursor, sizeof follower->cursor, "%s", after != NULL ? after : "");
    if (follower->cursor_path == NULL || !tl_disk_has(follower->cursor_path))
        return true;

    int file = TL_NO_FILE;
    tl_bytes text = {0};
    bool ok = tl_disk_open(follower->cursor_path, TL_READ, &file, error) &&
              tl_disk_read(file, 0, sizeof follower->cursor - 1, &text, error);
    struct tl_slice cursor = {(const char *)text.items, text.count};
    while (cursor.length > 0 && strchr(" \r\n", cursor.at[cursor.length - 1]) != NULL)
        cursor.length--;
    if (ok && cursor.length > 0) {
        snprintf(follower->cursor, sizeof follower->cursor, "%.*s", (int)cursor.length, cursor.at);
        ok = (*cursor.at == 'c' && strspn(follower->cursor + 1, "0123456789-abcdef") == cursor.length - 1) ||
             tl_fail(error, TL_BAD_FILE, "it holds no cursor; name another file");
    }
    tl_disk_close(&file);
    TL_RELEASE(text);
    return ok || tl_fail_within(error, "%s", follower->cursor_path);
}

static bool fill_with_cursor(void *cursor, int file, const char *path, struct tl_error *error)
{
    (void)path;
    size_t length = strlen(cursor);
    return tl_disk_write(file, 0, cursor, length, error) && tl_disk_write(file, (int64_t)length, "\n", 1, error);
}

/* Only once all before it is out, so that a stop may repeat a change but never loses one. */
static bool move_to(struct follower *follower, const char *cursor, struct tl_error *error)
{
    if (cursor == NULL)
        return tl_fail_as_foreign(200, error);
    if (fflush(stdout) != 0)
        return tl_fail(error, TL_BAD_FILE, "the output is closed, so the cursor stays where it was");
    bool has_moved = strcmp(follower->cursor, cursor) != 0;
    snprintf(follower->cursor, sizeof follower->cursor, "%s", cursor);
    return !has_moved || follower->cursor_path == NULL ||
           tl_disk_replace(follower->cursor_path, fill_with_cursor, follower->cursor, error) ||
           tl_fail_within(error, "%s", follower->cursor_path);
}

static const char *type_of(const struct follower *follower, const json_t *change)
{
    if (json_is_true(json_object_get(change, "deleted")))
        return "match.deleted";
    if (cli_option(follower->arguments, "only") == NULL)
        return "match.changed";
    bool is_live = tl_text_at(change, "phase") != NULL && tl_text_at(change, "outcome") == NULL;
    return is_live ? "match.reopened" : "match.ended";
}

static bool post(struct follower *follower, json_t *change, struct tl_error *error)
{
    const char *match = tl_text_at(change, "id");
    const char *cursor = tl_text_at(change, "cursor");
    const char *type = type_of(follower, change);
    if (match == NULL || cursor == NULL)
        return tl_fail_as_foreign(200, error);
    char id[32];
    snprintf(id, sizeof id, "msg_%016" PRIx64,
             tl_hash_bytes(tl_hash_bytes(tl_hash_bytes(0, type, strlen(type)), match, strlen(match)), cursor,
                           strlen(cursor)));
    return cli_webhook_deliver(&follower->webhook, id, type, change, error);
}

static bool pass_on(struct follower *follower, const json_t *page, struct tl_error *error)
{
    const json_t *changes = json_object_get(page, "changes");
    bool posts = follower->webhook.rest != NULL;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        if (posts && !post(follower, change, error))
            return false;
        cli_print_json(json_incref(change));
        if (posts && !move_to(follower, tl_text_at(change, "cursor"), error))
            return false;
    }
    return move_to(follower, tl_text_at(page, "next"), error);
}

/* A follower outlasts a service that restarts. It does not wait while its cursor is `now`, which would move on if the
 * request had to be made again. */
static bool ask(struct follower *follower, bool follows, json_t **page, struct tl_error *error)
{
    struct cli_path path;
    snprintf(path.text, sizeof path.text, "/v1/changes?limit=%d", PAGE);
    cli_add_argument(&path, "after", *follower->cursor != '\0' ? follower->cursor : NULL);
    cli_add_argument(&path, "wait", follows && *follower->cursor == 'c' ? "20" : NULL);
    cli_add_options(&path, OPTIONS, follower->arguments);
    for (int failures = 1; !tl_client_json(&follower->client, &(struct tl_call){.path = path.text}, page, error);
         failures++) {
        if (error->code == TL_BAD_REQUEST && follower->cursor_path != NULL &&
            strstr(error->detail, "cursor is from") != NULL) {
            tl_error_suffix(error, ". To do so, remove %.600s, and leave out --after", follower->cursor_path);
            return tl_fail_as(error, TL_CONFLICT);
        }
        if (!follows || error->code != TL_UNAVAILABLE)
            return false;
        json_decref(*page);
        if (failures == 1)
            cli_note("retrying: %s", error->detail);
        cli_back_off(&follower->client, (int)tl_min(failures, 4));
    }
    return true;
}

static bool read_feed(struct follower *follower, struct tl_error *error)
{
    bool follows = cli_option(follower->arguments, "follow") != NULL;
    for (;;) {
        json_t *page;
        bool ok = ask(follower, follows, &page, error) && pass_on(follower, page, error);
        bool is_full = json_array_size(json_object_get(page, "changes")) >= PAGE;
        json_decref(page);
        if (!ok || (!follows && !is_full))
            return ok;
        if (!is_full)
            tl_sleep_ms(REST_MS);
    }
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *receiver = cli_option(arguments, "post");
    struct follower follower = {arguments, cli_option(arguments, "cursor")};
    struct tl_path_lock lock = {0};
    bool ok = (follower.cursor_path == NULL || tl_disk_lock_path(follower.cursor_path, &lock, error) ||
               tl_fail_within(error, "%s", follower.cursor_path)) &&
              read_cursor(&follower, error) &&
              (receiver == NULL || cli_webhook_open(&follower.webhook, receiver, error)) &&
              cli_connect(&follower.client, arguments->operands[0], error) && read_feed(&follower, error);
    cli_webhook_close(&follower.webhook);
    tl_client_close(&follower.client);
    tl_disk_unlock_path(&lock);
    return ok;
}

const struct cli_command CLI_CHANGES = {
    .name = "changes",
    .synopsis = "SERVICE_URL [--follow] [--cursor FILE] [--post URL]",
    .operands = 1,
    .summary = "Print a service's changed matches as lines of JSON, or deliver them as webhooks",
    .details = "Each is passed on at least once, and in order.\n" CLI_REMOTE_HELP,
    .example = "tickline changes http://127.0.0.1:8420 --follow --only ends --after now --cursor results.cursor",
    .options = OPTIONS,
    .run = run,
};
