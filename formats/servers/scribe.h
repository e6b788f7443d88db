/* Writes one match's records, fact by fact. What a fact means for pauses and timers is for its game to say. */
#pragma once

#include "formats/records/reading.h"
#include "formats/servers/verdict.h"

struct tl_scribe {
    const struct tl_facts *facts;
    struct tl_reading *reading; /* Its draft gets the records, and it gets the doubts. */
    struct tl_error *error;
    int32_t at, until; /* The fact that is being written, and the one after the last that will be. */
    int64_t until_us;  /* The time of that last. */
    int32_t round;     /* The number of the one that is under way. */
    struct tl_conditions conditions;

    int64_t origin_us, now_us; /* The epoch's first instant and the latest, on the facts' clock. */
    int64_t clock_us;          /* The match clock. */
    bool has_started, is_paused;
    const char *pause_label;
};

/* Moves on to a time, unless that has passed. */
void tl_scribe_come_to(struct tl_scribe *scribe, int64_t us);

/* Adds a record at the latest instant. Its arguments are the record's fields. */
#define TL_SCRIBE(scribe, ...) tl_scribe_record(scribe, (struct tl_record){__VA_ARGS__})
bool tl_scribe_record(struct tl_scribe *scribe, struct tl_record record);
bool tl_scribe_pause(struct tl_scribe *scribe, bool pauses, const char *label);

/* A doubt about the latest instant. */
#define TL_SCRIBE_DOUBT(scribe, ...) (TL_SCRIBE(scribe, 0) && (tl_warn_here((scribe)->reading, __VA_ARGS__), true))

static inline const struct tl_fact *tl_scribe_fact(const struct tl_scribe *scribe, int32_t at)
{
    return &scribe->facts->list.items[at];
}
