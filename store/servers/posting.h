/* One post of a game server's log: it adds to the server's facts, and then some of its matches are to change. */
#pragma once

#include "formats/servers/verdict.h"
#include "formats/text/zone.h"
#include "store/matches/job.h"
#include "store/servers/server.h"

struct tl_posting {
    /* What was posted. */
    struct tl_slice lines;
    const struct tl_zone *zone;
    int64_t offset, last_tick;  /* Each is -1 if no header has it. */
    struct tl_slice stamp, map; /* The last tick's time and the map, or empty. */
    int64_t now_us;
    int64_t taken_ids; /* For a server's first post: the greatest number that a match under its name has. */

    /* What came of it. */
    struct tl_game_server server;
    struct tl_server_verdict verdict;
    TL_ARRAY(int64_t) due; /* The numbers of the matches to write, or to withdraw if they are no longer shown. */
    size_t skipped_bytes;  /* Those that had been posted before. */
};

void tl_posting_release(struct tl_posting *posting);

/* The edit of the server's own job. It may be run again. */
enum tl_action tl_take_post(struct tl_posting *posting, struct tl_match *draft, struct tl_error *error);
/* That of the job for one of the matches that are due. These may run at the same time. */
enum tl_action tl_give_verdict(const struct tl_posting *posting, int64_t number, struct tl_store *store,
                               struct tl_match *draft, struct tl_error *error);
