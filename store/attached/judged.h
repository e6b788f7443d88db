/* A match that was judged from a server's log, and that a later verdict on the same log may replace or withdraw. */
#pragma once

#include "formats/beside/source.h"
#include "store/matches/job.h"

/* False if it was not. */
bool tl_source_of(const struct tl_match *match, struct tl_log_source *source);

/* Notes the file's source, and takes those of its tags that the verdict has changed. The others may be a person's. */
bool tl_take_verdict(struct tl_match *draft, const struct tl_timeline *file, struct tl_log_source source,
                     bool *has_changed, struct tl_error *error);

/* For a match whose records must stay, though its log now says otherwise. */
bool tl_doubt_verdict(struct tl_match *draft, bool *has_changed, struct tl_error *error);

/* The log no longer holds this match. It is deleted, unless a person has added to it. */
enum tl_action tl_withdraw(struct tl_match *draft, struct tl_log_source source, struct tl_error *error);
