/* Reads a .tkl from front to back, and adds its records to a batch. Every block is verified on the way. */
#pragma once

#include "timeline/append.h"

struct tl_scan {
    int64_t offset;    /* The end of the last whole block, or 0 before the header. Scanning goes on from here. */
    int64_t cut_bytes; /* What follows it without being a block: a write that is unfinished. */
    int64_t blocks;
    bool closed;  /* The last block was a footer. */
    bool damaged; /* The scan failed at `offset` on a block that it did not use, so the draft is a true prefix. */
};

/* `bytes` run from `scan->offset` to the end of the file. A refused record's `line` is its number in the batch. */
bool tl_scan_bytes(struct tl_scan *scan, struct tl_wire bytes, struct tl_batch *batch, struct tl_error *error);

/* Adds what an open file has beyond `scan->offset` to `timeline`, and settles it. */
bool tl_scan_file(struct tl_scan *scan, int file, struct tl_timeline *timeline, struct tl_error *error);
/* The same for a whole file that is in memory. */
bool tl_scan_whole(struct tl_wire bytes, struct tl_timeline *timeline, struct tl_error *error);
