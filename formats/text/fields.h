/* The fields of a record, by name, and their values from text. CSV, JSON and queries all read through here. */
#pragma once

#include "base/time_text.h"
#include "timeline/model/entry.h"

enum tl_field_id {
    TL_NO_FIELD,
    TL_FIELD_EPOCH,
    TL_FIELD_SESSION,
    TL_FIELD_FRAME,
    TL_FIELD_UTC,
    TL_FIELD_TICK_RATE,
    TL_FIELD_MATCH,
    TL_FIELD_PAUSED,
    TL_FIELD_TO_FRAME,
    TL_FIELD_TO_EPOCH,
    TL_FIELD_EVENT,
    TL_FIELD_LABEL,
    TL_FIELD_TO_PERIOD,
    TL_FIELD_HUD,
    TL_FIELD_HUD_RUNS,
    TL_FIELD_HUD_BY,
    TL_FIELD_HUD_LABEL,
    TL_FIELD_HUD_EXACT,
    /* Those of a client's claim. */
    TL_FIELD_RECEIVED,
    TL_FIELD_CLAIMED,
    TL_FIELD_OFFSET,
    /* Those that only a log's own column can stand for (adapter/options.h). */
    TL_FIELD_DELTA,
    TL_FIELD_PERIOD,
    TL_FIELDS
};

/* How a value is written: a number whose unit is 10^n microseconds, for n from -3 to 6, or one of these. */
enum { TL_AS_CLOCK = 100, TL_AS_RFC_3339, TL_AS_WHOLE, TL_AS_RATE, TL_AS_WORD, TL_AS_TRUTH, TL_AS_LABEL };

static inline bool tl_is_number(int form)
{
    return form < TL_AS_WORD;
}

struct tl_field {
    const char *name;
    enum tl_field_id id;
    int form;
};

/* NULL if there is no such field. */
const struct tl_field *tl_field_named(struct tl_slice name, bool any_case);
/* The same among those too that only a column can stand for. */
const struct tl_field *tl_column_field_named(struct tl_slice name);
bool tl_same_name(struct tl_slice name, const char *other, bool any_case);
/* No field of Tickline's will ever begin so. */
static inline bool tl_is_users_name(const char *name)
{
    return strncmp(name, "x_", 2) == 0;
}

/* Whether `name` is `base` alone or with a unit, such as "_ms". */
bool tl_is_time_name(struct tl_slice name, const char *base, int *form);
bool tl_read_value(struct tl_slice text, int form, int64_t *value, struct tl_error *error);

/* A record while its fields are read. */
struct tl_fields {
    struct tl_record record;
    unsigned given;
    const struct tl_field *match_field; /* How `match` was spelled, if it is given. */
    char label[TL_MAX_LABEL + 1], to_period[TL_MAX_LABEL + 1], hud_label[TL_MAX_LABEL + 1];
    int64_t claim_us[3];
    int64_t delta_ns;
    char period[TL_MAX_LABEL + 1];
    char event_name[TL_MAX_LABEL + 1]; /* The log's own, if it was renamed. */
};

static inline void tl_fields_clear(struct tl_fields *fields)
{
    fields->record = (struct tl_record){0};
    fields->given = 0;
    *fields->event_name = '\0';
}

bool tl_set_text(struct tl_fields *fields, const struct tl_field *field, struct tl_slice text, bool any_case,
                 struct tl_error *error);
/* For a value that is already in the field's own unit. */
bool tl_set_value(struct tl_fields *fields, const struct tl_field *field, int64_t value, struct tl_error *error);

const char *tl_event_name(enum tl_event event);
const char *tl_hud_runs_name(enum tl_hud_runs runs);
const char *tl_hud_by_name(enum tl_hud_by by);
