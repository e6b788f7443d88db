/* What a match's event stream has to tell, as server-sent events. */
#pragma once

#include "store/matches/match.h"

/* How far a match has been told. Zeroed, it has not been. */
struct tl_told {
    int64_t incarnation, next_seq;
    size_t states;
    int64_t server_us;
    bool idle;
    size_t newest_at; /* Where the last event began in the text. */
};

/* For a viewer who runs behind, before the first tl_tell: appends the state that was in force at `since_us`, and the
 * changes after it. Nothing if the latest instant is older than that.
 */
bool tl_tell_past(const struct tl_match *match, int64_t since_us, struct tl_told *told, tl_bytes *out,
                  struct tl_error *error);
/* Appends the changes of state since `told`, and then the latest snapshot; or nothing if there is no news. If it fails,
 * `told` is as it was.
 */
bool tl_tell(const struct tl_match *match, int64_t now_us, struct tl_told *told, tl_bytes *out, struct tl_error *error);
