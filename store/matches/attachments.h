/* Writes and reads the rows that lie beside a match: its claims, its earlier versions and its annotations. A row never
 * changes, and has a checksum of its own. What each holds is known in store/attached/.
 */
#pragma once

#include "store/matches/match.h"
#include "store/sql/pool.h"

void tl_send_attachments(struct tl_connection *connection, const struct tl_match *draft);

struct tl_attachment_range {
    int64_t incarnation;
    enum tl_attached kind;
    const char *name;
    int64_t first, last; /* Numbers, both included. */
};

/* Appends the bytes of the rows in order, and counts them. */
bool tl_read_attachments(struct tl_database *database, struct tl_attachment_range range, tl_bytes *bytes,
                         int64_t *count, struct tl_error *error);
/* The same where every number must have its row. */
bool tl_read_all_attachments(struct tl_database *database, struct tl_attachment_range range, tl_bytes *bytes,
                             struct tl_error *error);
