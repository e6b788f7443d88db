/* What the tests of the store share. */
#pragma once

#include "store/matches/state.h"
#include "tests/support.h"

/* Appends its records, sets its extras, or with neither deletes the match. */
struct edit {
    const struct tl_record *records;
    size_t count;
    int64_t arrival_us;
    const char *extras;
};

enum tl_code apply_edit(struct tl_store *store, const char *id, struct edit edit);
#define apply(store, id, ...) apply_edit(store, id, (struct edit){__VA_ARGS__})

struct tl_store *open_store(const char *location, size_t cache_bytes);
