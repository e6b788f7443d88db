/* Tells a feed's cursor from one of another store, or of this store's lost future.
 *
 * A store that is restored from a backup gives out the same serials again, to other changes. So each run of serials
 * that cannot have had a restore in it is an era, with a random tag. A cursor is a serial with the tag of its era.
 * After a restore that serial is missing, or belongs to a new era, and the cursor is refused.
 */
#pragma once

#include "store/sql/pool.h"

struct tl_feed_cursor {
    int64_t serial;
    int64_t tag; /* 0 before the first era. */
};

struct tl_era {
    int64_t after_serial, tag;
};

typedef TL_ARRAY(struct tl_era) tl_eras;

/* Asks for the era of a serial, and all later ones. */
void tl_ask_for_eras(struct tl_connection *connection, int64_t serial, tl_eras *eras);
struct tl_feed_cursor tl_cursor_in(tl_eras eras, int64_t serial);
/* Gives `to` the eras of `from`, whose feed it has been given, in place of its own. */
bool tl_copy_eras(struct tl_database *from, struct tl_database *to, struct tl_error *error);
