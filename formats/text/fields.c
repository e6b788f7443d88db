#include "formats/text/fields.h"

#include <strings.h>

#include "base/array.h"
#include "base/error.h"

#define TIME_FIELD(name, id, bare) \
    {name "_us", id, 0}, {name "_ms", id, 3}, {name "_s", id, 6}, {name "_ns", id, -3}, \
    { \
        name, id, bare \
    }

static const struct tl_field FIELDS[] = {
    {"frame", TL_FIELD_FRAME, TL_AS_WHOLE},          TIME_FIELD("session", TL_FIELD_SESSION, TL_AS_CLOCK),
    TIME_FIELD("utc", TL_FIELD_UTC, TL_AS_RFC_3339), TIME_FIELD("match", TL_FIELD_MATCH, TL_AS_CLOCK),
    {"epoch", TL_FIELD_EPOCH, TL_AS_WHOLE},          {"tick_rate", TL_FIELD_TICK_RATE, TL_AS_RATE},
    {"event", TL_FIELD_EVENT, TL_AS_WORD},           {"paused", TL_FIELD_PAUSED, TL_AS_TRUTH},
    {"label", TL_FIELD_LABEL, TL_AS_LABEL},          {"to_frame", TL_FIELD_TO_FRAME, TL_AS_WHOLE},
    {"to_epoch", TL_FIELD_TO_EPOCH, TL_AS_WHOLE},    {"to_period", TL_FIELD_TO_PERIOD, TL_AS_LABEL},
    TIME_FIELD("hud", TL_FIELD_HUD, TL_AS_CLOCK),    {"hud_runs", TL_FIELD_HUD_RUNS, TL_AS_WORD},
    {"hud_by", TL_FIELD_HUD_BY, TL_AS_WORD},         {"hud_label", TL_FIELD_HUD_LABEL, TL_AS_LABEL},
    {"hud_exact", TL_FIELD_HUD_EXACT, TL_AS_TRUTH},
};

/* The words of the fields that take one, by their values. No word has the value 0. */
static const struct {
    const char *words[10];
    const char *advice;
} WORDS[] = {
    [TL_FIELD_EVENT] = {{[TL_START] = "start",
                         [TL_PAUSE] = "pause",
                         [TL_RESUME] = "resume",
                         [TL_RESTORE] = "restore",
                         [TL_END] = "end",
                         [TL_ABANDON] = "abandon",
                         [TL_MARK] = "mark",
                         [TL_PERIOD] = "period",
                         [TL_RESTART] = "restart"},
                        "start, restart, pause, resume, restore, end or abandon, or mark or period with a label"},
    [TL_FIELD_HUD_RUNS] = {{[TL_HUD_UP] = "up", [TL_HUD_DOWN] = "down", [TL_HUD_STILL] = "no"}, "up, down or no"},
    [TL_FIELD_HUD_BY] = {{[TL_HUD_BY_TIME] = "time", [TL_HUD_BY_FRAMES] = "frames"}, "time or frames"},
};

bool tl_same_name(struct tl_slice name, const char *other, bool any_case)
{
    return any_case ? name.length == strlen(other) && strncasecmp(name.at, other, name.length) == 0
                    : tl_slice_is(name, other);
}

const struct tl_field *tl_field_named(struct tl_slice name, bool any_case)
{
    for (size_t i = 0; i < TL_COUNT(FIELDS); i++) {
        if (tl_same_name(name, FIELDS[i].name, any_case))
            return &FIELDS[i];
    }
    return NULL;
}

const struct tl_field *tl_column_field_named(struct tl_slice name)
{
    static const struct tl_field MORE[] = {TIME_FIELD("delta", TL_FIELD_DELTA, TL_AS_CLOCK),
                                           {"period", TL_FIELD_PERIOD, TL_AS_LABEL}};
    for (size_t i = 0; i < TL_COUNT(MORE); i++) {
        if (tl_same_name(name, MORE[i].name, true))
            return &MORE[i];
    }
    return tl_field_named(name, true);
}

bool tl_is_time_name(struct tl_slice name, const char *base, int *form)
{
    static const struct tl_field UNITS[] = {TIME_FIELD("", TL_NO_FIELD, TL_AS_CLOCK)};
    if (!tl_accept(&name, base))
        return false;
    for (size_t i = 0; i < TL_COUNT(UNITS); i++) {
        if (tl_slice_is(name, UNITS[i].name)) {
            *form = UNITS[i].form == TL_AS_CLOCK && strcmp(base, "utc") == 0 ? TL_AS_RFC_3339 : UNITS[i].form;
            return true;
        }
    }
    return false;
}

bool tl_read_value(struct tl_slice text, int form, int64_t *value, struct tl_error *error)
{
    switch (form) {
    case TL_AS_CLOCK:
        return tl_read_clock(text, value, error);
    case TL_AS_RFC_3339:
        return tl_read_utc(text, value, error);
    case TL_AS_RATE:
        return tl_read_rate(text, value, error);
    case TL_AS_WHOLE:
        return tl_read_integer(text, value, error);
    default:
        return tl_read_decimal(text, form, value, error);
    }
}

/* NOLINTNEXTLINE(readability-function-size): a case for each field. */
bool tl_set_value(struct tl_fields *fields, const struct tl_field *field, int64_t value, struct tl_error *error)
{
    struct tl_record *record = &fields->record;
    if (fields->given & 1U << field->id)
        return tl_fail(error, TL_BAD_RECORD, "%s repeats a field that the record already has; give it once",
                       field->name);
    fields->given |= 1U << field->id;
    switch (field->id) {
    case TL_FIELD_EPOCH:
        record->has |= TL_HAS_EPOCH;
        record->epoch = value;
        break;
    case TL_FIELD_SESSION:
        record->has |= TL_HAS_SESSION;
        record->session.us = value;
        break;
    case TL_FIELD_FRAME:
        record->has |= TL_HAS_FRAME;
        record->frame = value;
        break;
    case TL_FIELD_UTC:
        record->has |= TL_HAS_UTC;
        record->utc.us = value;
        break;
    case TL_FIELD_TICK_RATE:
        record->has |= TL_HAS_TICK_RATE;
        record->tick_rate = (double)value / 1e6;
        break;
    case TL_FIELD_MATCH:
        record->has |= TL_HAS_MATCH;
        record->match.us = value;
        fields->match_field = field;
        break;
    case TL_FIELD_PAUSED:
        record->has |= TL_HAS_PAUSED;
        record->paused = value != 0;
        break;
    case TL_FIELD_TO_FRAME:
        record->has |= TL_HAS_TO_FRAME;
        record->to_frame = value;
        break;
    case TL_FIELD_TO_EPOCH:
        record->has |= TL_HAS_TO_EPOCH;
        record->to_epoch = value;
        break;
    case TL_FIELD_EVENT:
        record->event = (enum tl_event)value;
        break;
    case TL_FIELD_LABEL:
        record->label = fields->label;
        break;
    case TL_FIELD_TO_PERIOD:
        record->to_period = fields->to_period;
        break;
    case TL_FIELD_HUD:
        record->has |= TL_HAS_HUD;
        record->hud.us = value;
        break;
    case TL_FIELD_HUD_RUNS:
        record->hud_runs = (enum tl_hud_runs)value;
        break;
    case TL_FIELD_HUD_BY:
        record->hud_by = (enum tl_hud_by)value;
        break;
    case TL_FIELD_HUD_LABEL:
        record->hud_label = fields->hud_label;
        break;
    case TL_FIELD_HUD_EXACT:
        record->hud_exact = value != 0;
        break;
    case TL_FIELD_RECEIVED:
    case TL_FIELD_CLAIMED:
    case TL_FIELD_OFFSET:
        fields->claim_us[field->id - TL_FIELD_RECEIVED] = value;
        break;
    case TL_FIELD_DELTA:
        fields->delta_ns = value;
        break;
    case TL_FIELD_PERIOD:
    case TL_FIELDS:
    case TL_NO_FIELD: /* With no default, the compiler names a field that is left out here. */
        break;
    }
    return true;
}

static bool read_word(enum tl_field_id id, struct tl_slice text, bool any_case, int64_t *value, struct tl_error *error)
{
    const char *const *words = WORDS[id].words;
    for (*value = 1; *value < (int64_t)TL_COUNT(WORDS->words) && words[*value] != NULL; ++*value) {
        if (tl_same_name(text, words[*value], any_case))
            return true;
    }
    return tl_fail(error, TL_BAD_RECORD, "\"%.*s\" is unknown; use %s", TL_QUOTE(text), WORDS[id].advice);
}

static bool read_truth(struct tl_slice text, bool any_case, int64_t *value, struct tl_error *error)
{
    *value = tl_same_name(text, "true", any_case);
    return *value || tl_same_name(text, "false", any_case) ||
           tl_fail(error, TL_BAD_RECORD, "\"%.*s\" is neither true nor false; write one of those", TL_QUOTE(text));
}

static bool read_label(struct tl_fields *fields, enum tl_field_id id, struct tl_slice text, struct tl_error *error)
{
    char *out = id == TL_FIELD_LABEL       ? fields->label
                : id == TL_FIELD_TO_PERIOD ? fields->to_period
                : id == TL_FIELD_PERIOD    ? fields->period
                                           : fields->hud_label;
    int most = id == TL_FIELD_HUD_LABEL ? TL_MAX_HUD_LABEL : TL_MAX_LABEL;
    if (text.length > (size_t)most)
        return tl_fail(error, TL_BAD_RECORD, "it is too long; shorten it to %d bytes", most);
    memcpy(out, text.at, text.length);
    out[text.length] = '\0';
    return true;
}

bool tl_set_text(struct tl_fields *fields, const struct tl_field *field, struct tl_slice text, bool any_case,
                 struct tl_error *error)
{
    int64_t value = 0;
    bool ok = tl_is_number(field->form)    ? tl_read_value(text, field->form, &value, error)
              : field->form == TL_AS_WORD  ? read_word(field->id, text, any_case, &value, error)
              : field->form == TL_AS_TRUTH ? read_truth(text, any_case, &value, error)
                                           : read_label(fields, field->id, text, error);
    return ok ? tl_set_value(fields, field, value, error) : tl_fail_within(error, "%s", field->name);
}

const char *tl_event_name(enum tl_event event)
{
    return WORDS[TL_FIELD_EVENT].words[event];
}

const char *tl_hud_runs_name(enum tl_hud_runs runs)
{
    return WORDS[TL_FIELD_HUD_RUNS].words[runs];
}

const char *tl_hud_by_name(enum tl_hud_by by)
{
    return WORDS[TL_FIELD_HUD_BY].words[by];
}
