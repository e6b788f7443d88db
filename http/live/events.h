/* What a match's event stream has to tell, as server-sent events. */
#pragma once

#include "store/matches/match.h"

/* How much of a match its viewers have been told. To begin, set the first two fields and zero the rest. */
struct tl_told {
    int64_t incarnation;
    int64_t idle_after_us; /* After this long without an append, the game server is taken to have vanished. */
    int64_t news;          /* How many batches and corrections the match has had. */
    int64_t telling;       /* It is another once the match's records have been replaced. */
    size_t states;
    int64_t place;
    int64_t server_us;
    bool idle;
    size_t newest_at; /* Where the last event began in the text. */
};

/* For a viewer who runs behind, before the first tl_tell: appends the state that was in force at `since_us`, and the
 * changes after it. Nothing if the latest instant is older than that.
 */
bool tl_tell_past(const struct tl_match *match, int64_t since_us, struct tl_told *told, tl_bytes *out,
                  struct tl_error *error);
/* Appends the changes of state and of cues since `told`, and then the latest snapshot; or nothing if there is no news.
 * If it fails, `told` is as it was.
 */
bool tl_tell(const struct tl_match *match, int64_t now_us, struct tl_told *told, tl_bytes *out, struct tl_error *error);
