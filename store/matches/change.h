/* A change to one match, worked out and ready to write, and the rows that it writes. An append inserts its new
 * chunks and its part of the log, and updates the match's rows in `matches`, `days` and `changes`. A correction
 * replaces the log, and leaves the chunks. Thinning replaces both. */
#pragma once

#include <jansson.h>

#include "store/matches/job.h"
#include "store/matches/match.h"
#include "store/sql/database.h"
#include "timeline/query/days.h"

struct tl_change {
    enum tl_action action;
    struct tl_match *before, *after;
    struct json_t *extras; /* If they changed. */
    struct tl_summary old_summary, summary;
    bool is_journaled;
    int64_t row_revision; /* That of `before`, unless its row is behind the journal. */
    tl_day_parts days;
    int64_t applied; /* 1 if the match was still as `before` has it. Otherwise nothing is written. */
};

/* Works out what is to be written, away from the thread that writes. */
bool tl_change_prepare(struct tl_change *change, struct tl_error *error);
void tl_change_release(struct tl_change *change);
/* Whether it adds only frames or time to a match that goes on. Such a change may be journaled, and then none of its
 * rows are written. So whatever else a draft can carry must make this false.
 */
bool tl_change_only_grows(const struct tl_change *change);
/* Two steps with a wait between them: the match's own row, on condition, and then what hangs from it. */
void tl_change_send_row(struct tl_connection *connection, struct tl_change *change);
void tl_change_send_rest(struct tl_connection *connection, const struct tl_change *change);

void tl_send_day_part(struct tl_connection *connection, int64_t incarnation, const struct tl_day_part *part);
void tl_send_tags(struct tl_connection *connection, const struct tl_match *match, struct json_t *extras);
