/* The statements that a connection has met, by their text. */
#pragma once

#include "store/sql/hashing.h"

struct tl_prepared {
    UT_hash_handle hh;
    unsigned number; /* In the order in which they were met. */
    union {
        void *statement; /* SQLite's, or NULL. */
        char name[16];   /* On PostgreSQL's server, or "". */
    };
    char sql[];
};

/* Adds one if the text is new. NULL if memory runs out. */
struct tl_prepared *tl_prepared_for(struct tl_prepared **table, const char *sql);
void tl_forget_prepared(struct tl_prepared **table);
