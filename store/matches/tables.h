/* The tables that hold matches, in both kinds of database. Each row of each belongs to one incarnation. Deleting a
 * match and copying a store both go by this list, and tests/cli/test_copy.py fails if it lacks a table or a column.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct tl_table {
    const char *name, *columns;
    bool hangs_from_match; /* Its rows go once the match's own row has gone. */
};

/* Raise it with the list, or that does not compile. */
enum { TL_TABLE_COUNT = 11 };

extern const struct tl_table TL_TABLES[];
