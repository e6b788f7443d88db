/* What the ways of pushing share, and the way for a game server's log. */
#pragma once

#include "cli/command.h"
#include "client/uploader.h"

void cli_print_sent(const struct tl_uploader *uploader);
/* Sends a match whole to its URL, and says what came of that. */
bool cli_push_whole(const struct tl_timeline *file, const char *url, struct tl_error *error);

/* Tells a file that has grown from one that has been written over in place. Zeroed, it is that of an empty file. */
struct cli_fingerprint {
    int64_t size;
    uint64_t hash; /* Of the first and the last bytes up to that size. */
};

bool cli_take_fingerprint(int file, int64_t size, struct cli_fingerprint *fingerprint, struct tl_error *error);
bool cli_still_begins_with(int file, struct cli_fingerprint fingerprint);

bool cli_is_server_log(const char *path);
/* For --each and --follow. It reads the log once, and keeps only the match that it is in. */
bool cli_push_server_log(const struct cli_arguments *arguments, struct tl_error *error);
