#include "formats/adapter/options.h"

#include <string.h>

#include "base/error.h"
#include "formats/text/dates.h"

enum { MOST_MAPPINGS = 256 };

/* Cuts NAME=VALUE at its first equals sign. The value is NULL if there is none. */
static struct tl_slice cut(const char *mapping, const char **value)
{
    size_t length = strcspn(mapping, "=");
    *value = mapping[length] == '=' ? mapping + length + 1 : NULL;
    return (struct tl_slice){mapping, length};
}

static bool refuse(const char *name, const char *text, const char *remedy, struct tl_error *error)
{
    return tl_fail(error, TL_BAD_REQUEST, "%s is \"%.48s\"; %s", name, text, remedy);
}

static bool set_column(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    struct tl_column column = {0};
    column.field = tl_column_field_named(cut(text, &column.header));
    if (column.header == NULL || column.field == NULL || options->columns.count == MOST_MAPPINGS)
        return tl_fail(error, TL_BAD_REQUEST,
                       "--column %.48s does not begin with a field; write FIELD=HEADER, with a field such as frame, "
                       "session_s, session_ms, delta_ms, utc, event or period",
                       text);
    return TL_PUSH(options->columns, column) || tl_no_memory(error);
}

static bool set_where(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    struct tl_condition condition;
    condition.header = cut(text, &condition.value);
    if (condition.value == NULL || options->conditions.count == TL_MAX_CONDITIONS)
        return refuse("where", text, "write HEADER=VALUE, at most 8 times", error);
    return TL_PUSH(options->conditions, condition) || tl_no_memory(error);
}

static bool set_event(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    const char *sign = strrchr(text, '=');
    struct tl_fields fields;
    tl_fields_clear(&fields);
    if (sign == NULL || options->events.count == MOST_MAPPINGS ||
        (strcmp(sign + 1, "none") != 0 &&
         !tl_set_text(&fields, tl_field_named(tl_slice_of("event"), false), tl_slice_of(sign + 1), true, NULL)))
        return refuse("event", text, "write NAME=EVENT, like round_start=period, '*=mark' or chat=none", error);
    return TL_PUSH(options->events, (struct tl_renamed_event){{text, (size_t)(sign - text)}, fields.record.event}) ||
           tl_no_memory(error);
}

static bool set_unit(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    static const struct {
        const char *name;
        int16_t unit;
    } UNITS[] = {{"ns", -3},
                 {"100ns", -1},
                 {"us", 0},
                 {"ms", 3},
                 {"s", 6},
                 {"dotnet", TL_IN_DOTNET_TICKS},
                 {"excel", TL_IN_SPREADSHEET_DAYS}};
    const char *name;
    const struct tl_field *field = tl_column_field_named(cut(text, &name));
    bool is_time = field != NULL && name != NULL && (field->form == TL_AS_CLOCK || field->form == TL_AS_RFC_3339);
    for (size_t i = 0; is_time && i < TL_COUNT(UNITS); i++) {
        if (strcmp(name, UNITS[i].name) == 0 && (UNITS[i].unit < TL_IN_DOTNET_TICKS || field->id == TL_FIELD_UTC)) {
            options->has_unit |= 1U << field->id;
            options->units[field->id] = UNITS[i].unit;
            return true;
        }
    }
    return refuse("unit", text,
                  "write it like session=100ns, with ns, 100ns, us, ms or s, or as utc=dotnet or utc=excel", error);
}

static bool set_zone(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    /* A "+02:00" that nobody escaped arrives as " 02:00". */
    char offset[8];
    if (*text == ' ' && strlen(text) < sizeof offset) {
        snprintf(offset, sizeof offset, "+%s", text + 1);
        text = offset;
    }
    options->zone = tl_zone_named(text, error);
    return options->zone != NULL;
}

static bool set_time_format(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    options->time_format = text;
    return tl_check_time_format(text, error);
}

static bool set_wrap(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    return tl_read_bounded("wrap", text, 2, INT64_C(1) << 40, &options->wrap, error);
}

static bool set_tick_rate(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    return (tl_read_rate(tl_slice_of(text), &options->rate_uhz, NULL) && options->rate_uhz > 0) ||
           refuse("tick-rate", text, "give frames a second, like 64 or 30000/1001", error);
}

static bool set_time_by(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    options->times_by_frames = strcmp(text, "frames") == 0;
    return options->times_by_frames || refuse("time-by", text, "use frames, or leave it out", error);
}

static bool set_flag(const char *name, const char *text, bool *flag, struct tl_error *error)
{
    *flag = *text == '\0' || strcmp(text, "true") == 0;
    return *flag || refuse(name, text, "write true or false", error);
}

static bool set_rows_are_frames(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    return set_flag("rows-are-frames", text, &options->rows_are_frames, error);
}

static bool set_whole_match(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    return set_flag("whole-match", text, &options->whole_match, error);
}

static bool set_backwards(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    options->rewinds = strcmp(text, "rewind") == 0;
    options->backwards = strcmp(text, "skip") == 0    ? TL_BACKWARDS_SKIP
                         : strcmp(text, "clamp") == 0 ? TL_BACKWARDS_CLAMP
                                                      : TL_BACKWARDS_REFUSE;
    return options->rewinds || options->backwards != TL_BACKWARDS_REFUSE ||
           refuse("backwards", text, "use skip, rewind or clamp, or leave it out", error);
}

static bool set_pick(struct tl_log_options *options, const char *text, struct tl_error *error)
{
    return tl_read_bounded("pick", text, 1, INT32_MAX, &options->pick, error);
}

const struct tl_log_option TL_LOG_OPTIONS[] = {
    {"zone", "ZONE", "the time zone of dates that have none", "Time zone", "Europe/Berlin", set_zone, TL_TIMELINE_FILE},
    {"pick", "N", "which of a server log's matches, from 1", "Which match", "1", set_pick, TL_GAMES_FILE},
    {"column", "FIELD=HEADER", "read a field from a log's own column", "Columns", "session_ms=Time", set_column,
     .repeats = true},
    {"unit", "FIELD=UNIT", "a column's unit: ns, 100ns, us, ms or s, and for utc also dotnet or excel", "Units",
     "session=100ns", set_unit, .repeats = true},
    {"time-format", "FORMAT", "how a log writes its dates, as for strptime", "Date format", "%m/%d/%Y %H:%M:%S",
     set_time_format},
    {"event", "NAME=EVENT", "what a log's own event stands for; * is all others", "Event names", "round_start=period",
     set_event, .repeats = true},
    {"where", "HEADER=VALUE", "read only the rows that have this value", "Only rows with", "Application=game.exe",
     set_where, .repeats = true},
    {"rows-are-frames", NULL, "count each row as the next frame", "Each row is a frame", "true", set_rows_are_frames},
    {"wrap", "N", "the frame counter begins again at N", "Frames wrap at", "65536", set_wrap},
    {"tick-rate", "RATE", "frames a second, for a log that does not say", "Tick rate", "64", set_tick_rate},
    {"time-by", "frames", "time rows by their frames, whatever their own times say", "Time the rows by their frames",
     "frames", set_time_by},
    {"backwards", "skip|rewind|clamp", "where rows go back: keep the first try, the second, or what is 1 s late",
     "Records out of order", "skip", set_backwards, TL_TIMELINE_FILE},
    {"whole-match", NULL, "start at a log's first record, and end at its last", "The whole log is the match", "true",
     set_whole_match, TL_GAMES_FILE},
    {0},
};

const struct tl_log_option *tl_log_option_named(const char *name)
{
    for (const struct tl_log_option *option = TL_LOG_OPTIONS; option->name != NULL; option++) {
        size_t at = 0;
        while (name[at] != '\0' && (name[at] == '_' ? '-' : name[at]) == option->name[at])
            at++;
        if (name[at] == '\0' && option->name[at] == '\0')
            return option;
    }
    return NULL;
}

bool tl_set_log_option(struct tl_log_options *options, const char *name, const char *value, struct tl_error *error)
{
    const struct tl_log_option *option = tl_log_option_named(name);
    if (option == NULL || (option->value == NULL && strcmp(value, "false") == 0))
        return true;
    options->given |= 1U << (option - TL_LOG_OPTIONS);
    options->adapts |= option->set != set_backwards && option->set != set_whole_match;
    return option->set(options, value, error);
}

bool tl_check_log_options(const struct tl_log_options *options, enum tl_input_kind kind, struct tl_error *error)
{
    for (const struct tl_log_option *option = TL_LOG_OPTIONS; options->given != 0 && option->name != NULL; option++) {
        if ((options->given & 1U << (option - TL_LOG_OPTIONS)) && option->suits < kind)
            return tl_fail(error, TL_BAD_REQUEST, "this is %s, so --%s would do nothing; leave it out",
                           kind == TL_GAMES_FILE ? "a game's own file" : "a timeline", option->name);
    }
    return true;
}

json_t *tl_json_log_options(void)
{
    json_t *options = json_array();
    for (const struct tl_log_option *option = TL_LOG_OPTIONS; option->name != NULL; option++) {
        struct tl_text name = {0};
        for (size_t at = 0; option->name[at] != '\0'; at++)
            name.text[at] = (char)(option->name[at] == '-' ? '_' : option->name[at]);
        json_array_append_new(options, json_pack("{ss ss? ss ss ss sb}", "name", name.text, "value", option->value,
                                                 "help", option->help, "title", option->title, "example",
                                                 option->example, "repeats", option->repeats));
    }
    return options;
}

void tl_log_options_release(struct tl_log_options *options)
{
    TL_RELEASE(options->columns);
    TL_RELEASE(options->conditions);
    TL_RELEASE(options->events);
}
