#include "formats/answers/plain_position.h"

#include "base/time_text.h"
#include "formats/answers/answers.h"
#include "formats/text/json.h"

static char *put_number(char *out, int64_t value)
{
    return value == TL_UNKNOWN ? stpcpy(out, "null") : tl_put_integer(out, value);
}

/* Escapes are left to jansson. */
static bool is_plain(const char *label)
{
    for (; label != NULL && *label != '\0'; label++) {
        if ((unsigned char)*label < ' ' || *label == '"' || *label == '\\')
            return false;
    }
    return true;
}

static char *put_label(char *out, const char *label)
{
    return label == NULL ? stpcpy(out, "null") : stpcpy(stpcpy(stpcpy(out, "\""), label), "\"");
}

bool tl_write_position(const struct tl_position *position, tl_bytes *out)
{
    if (!is_plain(position->period) || !is_plain(position->hud_label))
        return tl_json_write(tl_json_position(position), out);
    char text[640 + TL_MAX_LABEL + TL_MAX_HUD_LABEL];
    char *end = put_number(stpcpy(text, "{\"epoch\":"), position->instant.epoch);
    end = put_number(stpcpy(end, ",\"session_us\":"), position->instant.session.us);
    end = put_number(stpcpy(end, ",\"frame\":"), position->frame);
    end = put_number(stpcpy(end, ",\"match_us\":"), position->match.us);
    end = put_number(stpcpy(end, ",\"logic_us\":"), position->logic.us);
    end = position->utc.us == TL_UNKNOWN
              ? stpcpy(end, ",\"utc\":null")
              : stpcpy(stpcpy(stpcpy(end, ",\"utc\":\""), tl_format_utc(position->utc).text), "\"");
    end = stpcpy(stpcpy(end, ",\"phase\":\""), tl_phase_name(position->phase));
    end = stpcpy(stpcpy(end, "\",\"paused\":"), position->paused ? "true" : "false");
    end = stpcpy(stpcpy(end, ",\"superseded\":"), position->superseded ? "true" : "false");
    end = put_number(stpcpy(end, ",\"recorded_frame\":"), position->recorded_frame);
    end = put_number(stpcpy(end, ",\"next_frame\":"), position->next_frame);
    end = put_number(stpcpy(end, ",\"recorded_us\":"), position->recorded_us);
    end = put_label(stpcpy(end, ",\"period\":"), position->period);
    end = put_number(stpcpy(end, ",\"elapsed_us\":"), position->elapsed_us);
    end = put_number(stpcpy(end, ",\"hud_us\":"), position->hud.us);
    end = stpcpy(put_label(stpcpy(end, ",\"hud_label\":"), position->hud_label), "}");
    return TL_APPEND(*out, text, (size_t)(end - text));
}
