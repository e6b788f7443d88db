/* Turns records into entries, and adds those to a timeline. */
#pragma once

#include "timeline/ingest/timing.h"
#include "timeline/model/entry.h"
#include "timeline/model/model.h"

/* A batch under way. It works on a draft: a copy of the timeline that nobody else sees. Afterwards the caller either
 * drops the draft, or calls tl_update_stretches and keeps it.
 */
struct tl_batch {
    struct tl_timeline *draft;
    enum tl_backwards backwards;
    int64_t most_records; /* 0 for no limit. */
    int64_t records, skipped, clamped;
    bool has_measured; /* The time of one of its records was read from a clock. */
    /* What tl_logic_lead_of gave for one setting. It reads a chunk, and a feed may have `hud` on every frame. */
    struct {
        int32_t setting;
        int64_t us;
        bool is_known;
    } lead;
};

/* A refused record leaves the draft as it was, unless it has `hud`, `to_frame` or `to_period`. TL_UNAVAILABLE spoils
 * the draft. */
bool tl_batch_add(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error);

/* The same for a record without a time that is known to be meant for the latest instant. */
bool tl_batch_add_here(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error);
/* Adds an entry of a .tkl that somebody has sent. It is checked like any record, but never dropped for saying too
 * little. So the match keeps the digest that its sender has, whichever release recorded it.
 */
bool tl_batch_add_entry(struct tl_batch *batch, const struct tl_entry *entry, struct tl_error *error);
