/* The numbers that a list shows of a match. Its row has them as one text, the brief, since a report reads a great many
 * rows, and a database takes far longer over each column than over each byte.
 *
 * A brief is those numbers in decimal, each followed by a comma, and with nothing for one that is unknown. It is text
 * so that a migration can write it in SQL. */
#pragma once

#include "store/matches/match.h"

/* clang-format off */
#define TL_EACH_BRIEF_NUMBER(X) \
    X(next_seq) X(version) X(phase) X(paused) X(outcome) X(frames) X(stored) X(digest) X(end_utc) TL_EACH_DURATION(X) \
    X(day) X(start_utc)
/* clang-format on */

#define TL_NUMBER_FIELD(name) int64_t name;

struct tl_brief {
    TL_EACH_BRIEF_NUMBER(TL_NUMBER_FIELD)
    /* The earliest and the latest UTC of all its time. They are unknown unless the match is over and all of its time
     * has one. A brief that a migration wrote stops before them. */
    int64_t earliest_utc, latest_utc;
};

enum { TL_BRIEF_NUMBERS = sizeof(struct tl_brief) / sizeof(int64_t) };

struct tl_brief_text {
    char text[TL_BRIEF_NUMBERS * sizeof "-9223372036854775807," + 1];
};

struct tl_brief tl_brief_of(const struct tl_match *match);
void tl_summary_in(const struct tl_brief *brief, struct tl_summary *summary, struct tl_durations *durations);

struct tl_brief_text tl_write_brief(const struct tl_brief *brief);
/* Any text gives some numbers. It is the checksum that tells whether they are true. */
struct tl_brief tl_read_brief(struct tl_slice text);
/* It covers the match's id and its extras too, and so all that a list shows. */
int64_t tl_brief_checksum(enum tl_checksum_kind kind, const struct tl_brief *brief, const char *id,
                          struct tl_slice extras);

/* For the migration to SQLite schema 8 and PostgreSQL schema 4, so it must never change. */
/* clang-format off */
#define TL_IN_BRIEF(column) "coalesce(CAST(" #column " AS text), '') || ',' || "
#define TL_BRIEF_OF_COLUMNS \
    TL_IN_BRIEF(next_seq) TL_IN_BRIEF(version) TL_IN_BRIEF(phase) TL_IN_BRIEF(paused) TL_IN_BRIEF(outcome) \
    TL_IN_BRIEF(frames) TL_IN_BRIEF(stored) TL_IN_BRIEF(digest) TL_IN_BRIEF(end_utc) TL_IN_BRIEF(match_us) \
    TL_IN_BRIEF(played_us) TL_IN_BRIEF(unrecorded_us) TL_IN_BRIEF(superseded_us) TL_IN_BRIEF(paused_us) \
    TL_IN_BRIEF(lobby_us) TL_IN_BRIEF(post_us) TL_IN_BRIEF(recorded_us) TL_IN_BRIEF(logic_us) TL_IN_BRIEF(outage_us) \
    TL_IN_BRIEF(wall_us) TL_IN_BRIEF(day) TL_IN_BRIEF(start_utc) "''"
/* clang-format on */
