/* Reads a .tkl from front to back, without its index. Every block is verified on the way. */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

struct tl_scan {
    int64_t offset;    /* The end of the last whole block, or 0 before the header. Scanning goes on from here. */
    int64_t cut_bytes; /* What follows it without being a block: a write that is unfinished. */
    int64_t blocks, entries;
    bool closed;  /* The last block was a footer. */
    bool damaged; /* The scan failed at `offset` on a block that it did not use, so what it gave is a true prefix. */
};

typedef bool tl_take_entry(void *context, const struct tl_entry *entry, struct tl_error *error);

/* Gives `take` each entry in `bytes`, which run from `scan->offset` to the end of the file. If it refuses one, the
 * error's `line` is that entry's number. Tags and parts go to `timeline`.
 */
bool tl_scan_entries(struct tl_scan *scan, struct tl_wire bytes, struct tl_timeline *timeline, tl_take_entry *take,
                     void *context, struct tl_error *error);

/* Loads what an open file has beyond `scan->offset` into `timeline`, which is then ready for questions. */
bool tl_scan_file(struct tl_scan *scan, int file, struct tl_timeline *timeline, struct tl_error *error);
/* The same for bytes that are in memory. */
bool tl_scan_bytes(struct tl_scan *scan, struct tl_wire bytes, struct tl_timeline *timeline, struct tl_error *error);
