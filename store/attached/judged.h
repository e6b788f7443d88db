/* A match that was judged from a server's log, and that a later verdict on the same log may replace or withdraw. */
#pragma once

#include "formats/beside/source.h"
#include "store/matches/job.h"

/* False if it was not. */
bool tl_source_of(const struct tl_match *match, struct tl_log_source *source);

/* Notes the file's source, and takes those of its tags that the verdict has changed. The others may be a person's. */
bool tl_take_verdict(struct tl_match *draft, const struct tl_timeline *file, struct tl_log_source source,
                     bool *has_changed, struct tl_error *error);

/* Call it when somebody appends to a match. A later verdict would drop those records from a judged one. So it takes
 * them only if it is then over, and from there on no verdict replaces it. */
bool tl_note_ruling(struct tl_match *draft, struct tl_error *error);
/* Whether somebody has closed, added to or corrected the match's records. */
bool tl_has_ruling(const struct tl_match *match);

/* For a match whose records must stay, though its log now says otherwise. */
bool tl_doubt_verdict(struct tl_match *draft, bool *has_changed, struct tl_error *error);

/* The log no longer holds this match. It is deleted, unless a person has added to it. */
enum tl_action tl_withdraw(struct tl_match *draft, struct tl_log_source source, struct tl_error *error);
