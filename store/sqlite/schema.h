#pragma once

#include <stddef.h>

extern const char *const TL_SQLITE_MIGRATIONS[];
extern const size_t TL_SQLITE_VERSION;
extern const char TL_SQLITE_SUM_DAYS[], TL_SQLITE_NOTE_CHANGE[], TL_SQLITE_NOTE_ERA[];

/* A sum that has outgrown 64 bits is a float, and too inexact to check. */
#define TL_SQLITE_SUMS_ARE_DAMAGED "(typeof(match_us) <> 'real' AND " TL_DAY_IS_DAMAGED ")"

/* The latest serial that is given out, whether to a match's own row or to a batch in the journal. */
#define TL_LAST_JOURNALED_SERIAL \
    "SELECT max((SELECT coalesce(max(stamp), 0) FROM changes), (SELECT coalesce(max(stamp), 0) FROM journal))"
