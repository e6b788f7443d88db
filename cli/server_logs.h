/* A game server's logs, which are one file or a folder of them, read in the order of their first lines. */
#pragma once

#include <glib.h>

#include "cli/stream.h"
#include "formats/servers/lines.h"

/* Tells a file that has grown from one that has been written over in place. Zeroed, it is that of an empty file. */
struct cli_fingerprint {
    int64_t size;
    uint64_t hash; /* Of the first and the last bytes up to that size. */
};

bool cli_take_fingerprint(int file, int64_t size, struct cli_fingerprint *fingerprint, struct tl_error *error);
bool cli_still_begins_with(int file, struct cli_fingerprint fingerprint);

bool cli_is_folder(const char *path);
bool cli_is_server_log(const char *path);

struct cli_server_logs {
    const char *path;
    struct tl_calendar *calendar;
    bool follows; /* Then the last file is kept open, and a file's rotated copies are read before it. */
    struct tl_facts facts;
    bool is_cut; /* The last file is gzip that stops short. */

    GHashTable *seen;         /* The files as they were at the last look, so that only those that change get another. */
    TL_ARRAY(GBytes *) heads; /* The first bytes of each log that has been read, in order. */
    struct cli_stream stream;
    struct tl_line_reader reader;
    char *open_path; /* NULL if no file is open. */
    int file;        /* The same one, to sync it and to see whether it has been written over. */
    struct cli_fingerprint read;
};

/* Reads all that has been written since the last call. Close the logs whatever the result. */
bool cli_read_server_logs(struct cli_server_logs *logs, struct tl_error *error);
void cli_close_server_logs(struct cli_server_logs *logs);
