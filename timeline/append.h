/* The rules for records: what is refused, when a record happened, and what it changes. */
#pragma once

#include "timeline/model.h"

/* A record that was stored, though perhaps not at the moment that its sender meant. */
struct tl_warning {
    enum {
        TL_NO_WARNING,
        TL_WARN_NO_TIME,    /* An event that nothing dates. */
        TL_WARN_UTC_DIFFERS /* A record whose `utc` is not that of the time which it was given. */
    } code;
    int64_t ahead_us; /* How far that `utc` lies ahead. */
};

/* A batch under way. It works on a draft, which the caller settles or drops afterwards. */
struct tl_batch {
    struct tl_timeline *draft;
    enum tl_backwards backwards;
    int64_t most_records; /* 0 for no limit. */
    int64_t records, skipped, clamped;
    bool has_measured;         /* The time of one of its records was read from a clock. */
    struct tl_warning warning; /* About the latest record. */
};

/* A refused record leaves the draft as it was, unless it has `to_frame`. TL_UNAVAILABLE spoils the draft. */
bool tl_batch_add(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error);

/* The checks that need no timeline: types and ranges. */
bool tl_check_record(const struct tl_record *record, struct tl_error *error);

/* Adds a note that was stored before, at its old place among the frames. */
bool tl_load_note(struct tl_timeline *timeline, const struct tl_entry *note, struct tl_error *error);

/* Rules that the recorder also applies, before its timeline sees the record. */
bool tl_paused_after(const struct tl_record *record, bool paused);
bool tl_refuse_frame(int64_t frame, int64_t latest, struct tl_error *error);
bool tl_refuse_restart(struct tl_error *error);
