#include "formats/answers/position.h"

#include "formats/text/json.h"
#include "timeline/model/entry.h"

/* Each field's name, its kind, whether it may be null, and where struct tl_position has it. */
/* clang-format off */
#define EACH_FIELD(X) \
    X(epoch,          number, false, instant.epoch) \
    X(session_us,     number, false, instant.session.us) \
    X(frame,          number, true,  frame) \
    X(match_us,       number, true,  match.us) \
    X(logic_us,       number, true,  logic.us) \
    X(utc,            utc,    true,  utc) \
    X(phase,          phase,  false, phase) \
    X(paused,         flag,   false, paused) \
    X(superseded,     flag,   false, superseded) \
    X(recorded_frame, number, true,  recorded_frame) \
    X(next_frame,     number, true,  next_frame) \
    X(recorded_us,    number, false, recorded_us) \
    X(period,         text,   true,  period) \
    X(elapsed_us,     number, true,  elapsed_us) \
    X(hud_us,         number, true,  hud.us) \
    X(hud_label,      text,   true,  hud_label)
/* clang-format on */

#define tl_json_flag json_boolean
#define tl_json_phase(phase) json_string(tl_phase_name(phase))

json_t *tl_json_position(const struct tl_position *position)
{
    json_t *object = json_object();
#define SET(name, kind, may_be_null, member) \
    json_object_set_new_nocheck(object, #name, tl_json_##kind(position->member));
    EACH_FIELD(SET)
    return object;
}

static char *put_number(char *out, int64_t value)
{
    return value == TL_UNKNOWN ? tl_put_text(out, "null") : tl_put_integer(out, value);
}

static char *put_flag(char *out, bool value)
{
    return value ? tl_put_text(out, "true") : tl_put_text(out, "false");
}

static char *put_utc(char *out, struct tl_utc utc)
{
    return utc.us == TL_UNKNOWN ? tl_put_text(out, "null") : tl_put_text(tl_put_utc(tl_put_text(out, "\""), utc), "\"");
}

static char *put_phase(char *out, enum tl_phase phase)
{
    return tl_put_text(tl_put_text(tl_put_text(out, "\""), tl_phase_name(phase)), "\"");
}

/* NULL if the text needs an escape, which is left to jansson. */
static char *put_text(char *out, const char *text)
{
    if (text == NULL)
        return tl_put_text(out, "null");
    for (*out++ = '"'; *text != '\0'; *out++ = *text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            return NULL;
    }
    return tl_put_text(out, "\"");
}

bool tl_write_position(const struct tl_position *position, tl_bytes *out)
{
    /* No value is longer than a label with its quotes. */
#define ROOM(name, kind, may_be_null, member) char name[sizeof ",\"" #name "\":" + TL_MAX_LABEL + 2];
    char text[sizeof(struct {EACH_FIELD(ROOM)})];
    char *end = text;
#define PUT(name, kind, may_be_null, member) \
    end = end != NULL ? put_##kind(tl_put_text(end, ",\"" #name "\":"), position->member) : NULL;
    EACH_FIELD(PUT)
    if (end == NULL)
        return tl_json_write(tl_json_position(position), out);
    *text = '{';
    *end++ = '}';
    return TL_APPEND(*out, text, (size_t)(end - text));
}

static json_t *schema_of(const char *kind, bool may_be_null)
{
    const char *type = strcmp(kind, "number") == 0 ? "integer" : strcmp(kind, "flag") == 0 ? "boolean" : "string";
    json_t *schema = may_be_null ? json_pack("{s[ss]}", "type", type, "null") : json_pack("{ss}", "type", type);
    if (strcmp(kind, "number") == 0)
        json_object_set_new(schema, "format", json_string("int64"));
    if (strcmp(kind, "utc") == 0)
        json_object_set_new(schema, "format", json_string("date-time"));
    if (strcmp(kind, "phase") == 0)
        json_object_set_new(
            schema, "enum",
            json_pack("[sss]", tl_phase_name(TL_LOBBY), tl_phase_name(TL_PLAY), tl_phase_name(TL_POST)));
    return schema;
}

json_t *tl_json_position_schemas(void)
{
    json_t *schemas = json_object();
#define DESCRIBE(name, kind, may_be_null, member) json_object_set_new(schemas, #name, schema_of(#kind, may_be_null));
    EACH_FIELD(DESCRIBE)
    return schemas;
}
