/* The rules for new records that need no timeline, and so are also the recorder's.
 *
 * All of ingest/ is policy. It decides what is accepted from now on, and a later release may change it. What is stored
 * is loaded without it (model/load.h), so such a change never makes an old file unreadable.
 */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

/* What a match may grow to. */
#define TL_MAX_RECORDED_US (31 * TL_DAY_US)
enum { TL_MAX_FRAME_RECORDS = 50000000, TL_MAX_EPOCHS = 1000, TL_MAX_NOTES = 100000, TL_MAX_RESTARTS = 1000 };

/* 1990-01-01. An unset clock, or seconds sent as milliseconds, lands near 1970. */
#define TL_EARLIEST_UTC_US (INT64_C(631152000) * TL_SECOND_US)

/* Whether the record has any of these fields. */
static inline bool tl_has(const struct tl_record *record, unsigned fields)
{
    return (record->has & fields) != 0;
}

static inline bool tl_record_sets_clock(const struct tl_record *record)
{
    return record->event == TL_START || record->event == TL_RESTORE || record->event == TL_RESTART;
}

/* The record's tick rate, in millionths of a frame a second. */
int64_t tl_rate_of(const struct tl_record *record);

/* Checks the types and ranges of a record's fields. */
bool tl_check_record(const struct tl_record *record, struct tl_error *error);
/* Both fail, with the cause and the remedy. */
bool tl_refuse_frame(int64_t frame, int64_t latest, struct tl_error *error);
bool tl_refuse_after_end(struct tl_error *error);

/* Whether the anchor `next` says no more than `kept` did, and can be dropped. Their places may be on any one axis. */
bool tl_anchor_is_noise(struct tl_anchor kept, struct tl_anchor next);

/* Gives a record with `hud` the pace and the label of the last setting where it leaves them out. `last` may be NULL. */
struct tl_record tl_with_hud_as_before(struct tl_record record, const struct tl_setting *last, const char *last_label);
/* Whether such a record says no more than the setting in force, which reads `hud_us` now, and so can be dropped. That
 * lets a game report its clock on every tick.
 */
bool tl_setting_is_noise(const struct tl_record *record, const struct tl_setting *in_force, const char *label,
                         int64_t hud_us);

/* Whether a match is paused after the record, given whether it was before. */
bool tl_is_paused_after(const struct tl_record *record, bool paused);

/* A record may start, pause and resume all at once, and only the net effect is stored. This gives that effect as an
 * entry without a time, or false if the record leaves the state as it is.
 */
bool tl_change_of_state(const struct tl_record *record, const struct tl_state *state, const char *state_label,
                        struct tl_entry *change);

/* The fields of a record that say when it is, as opposed to what happened. */
#define TL_HAS_EVIDENCE ((unsigned)(TL_HAS_EPOCH | TL_HAS_SESSION | TL_HAS_FRAME | TL_HAS_UTC | TL_HAS_TICK_RATE))
