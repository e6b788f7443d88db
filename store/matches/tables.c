#include "store/matches/tables.h"

#include "store/matches/row.h"

const struct tl_table TL_TABLES[] = {
    {"matches", "id, head, brief, extras, " TL_ROW_COLUMNS, false},
    {"skeletons", "incarnation, revision, log", true},
    {"chunks", "incarnation, number, packed, checksum", true},
    {"days", "incarnation, day, matches, ended, timed, match_us, played_us, paused_us, checksum", true},
    {"documents", "incarnation, name, body", true},
    {"tags", "incarnation, tag, id, rank", true},
    {"claims", "incarnation, client, number, packed, checksum", true},
    {"versions", "incarnation, part, number, packed, checksum", true},
    {"annotations", "incarnation, name, number, packed, checksum", true},
    {"deleted_days", "incarnation, day", false},
    {"changes", "incarnation, stamp, id, deleted, day, old_day, end_stamp", false},
};
_Static_assert(TL_COUNT(TL_TABLES) == TL_TABLE_COUNT, "TL_TABLE_COUNT in tables.h counts this list");
