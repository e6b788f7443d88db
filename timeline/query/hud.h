/* Seeks by the HUD clock.
 *
 * That clock shows most values many times, so the official instants are cut into runs, such as one round's countdown.
 * Each run has at most one answer: its first instant that reaches the value. docs/concepts.md says where runs are cut.
 *
 * The search goes through pieces, in each of which one setting is in force in one state, so that the reading only moves
 * one way. A new period always begins a new run, so a seek that names its period looks at that period's pieces alone.
 */
#pragma once

#include "timeline/query/find.h"

/* Spares many seeks in one timeline a look at every setting each. Zeroed, it is empty. It is filled once the seeks so
 * far have cost as much as filling it does. */
struct tl_hud_index {
    TL_ARRAY(struct tl_indexed_piece) pieces;
    struct tl_index readings; /* For each piece, those from where its run stood before it to its own last. */
    size_t pieces_seen;       /* By the seeks that had no index. */
    bool is_filled;
};

void tl_hud_index_release(struct tl_hud_index *index);

struct tl_hud_query {
    int64_t hud_us;
    const char *period, *label; /* Either may be NULL, for any. */
    struct tl_hud_index *index; /* Optional. */
};

/* Fails unless it finds exactly one place. Where there are several, `found` has them. */
bool tl_find_hud(struct tl_lookup *lookup, struct tl_hud_query query, struct tl_places *found);
