#include "formats/answers/plain_position.h"

#include "base/time_text.h"
#include "formats/answers/answers.h"
#include "formats/text/json.h"

static char *put_number(char *out, int64_t value)
{
    return value == TL_UNKNOWN ? tl_put_text(out, "null") : tl_put_integer(out, value);
}

static char *put_flag(char *out, bool value)
{
    return value ? tl_put_text(out, "true") : tl_put_text(out, "false");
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
    return label == NULL ? tl_put_text(out, "null") : tl_put_text(tl_put_text(tl_put_text(out, "\""), label), "\"");
}

bool tl_write_position(const struct tl_position *position, tl_bytes *out)
{
    if (!is_plain(position->period) || !is_plain(position->hud_label))
        return tl_json_write(tl_json_position(position), out);
    char text[640 + TL_MAX_LABEL + TL_MAX_HUD_LABEL];
    char *end = put_number(tl_put_text(text, "{\"epoch\":"), position->instant.epoch);
    end = put_number(tl_put_text(end, ",\"session_us\":"), position->instant.session.us);
    end = put_number(tl_put_text(end, ",\"frame\":"), position->frame);
    end = put_number(tl_put_text(end, ",\"match_us\":"), position->match.us);
    end = put_number(tl_put_text(end, ",\"logic_us\":"), position->logic.us);
    end = position->utc.us == TL_UNKNOWN
              ? tl_put_text(end, ",\"utc\":null")
              : tl_put_text(tl_put_utc(tl_put_text(end, ",\"utc\":\""), position->utc), "\"");
    end = tl_put_text(tl_put_text(end, ",\"phase\":\""), tl_phase_name(position->phase));
    end = put_flag(tl_put_text(end, "\",\"paused\":"), position->paused);
    end = put_flag(tl_put_text(end, ",\"superseded\":"), position->superseded);
    end = put_number(tl_put_text(end, ",\"recorded_frame\":"), position->recorded_frame);
    end = put_number(tl_put_text(end, ",\"next_frame\":"), position->next_frame);
    end = put_number(tl_put_text(end, ",\"recorded_us\":"), position->recorded_us);
    end = put_label(tl_put_text(end, ",\"period\":"), position->period);
    end = put_number(tl_put_text(end, ",\"elapsed_us\":"), position->elapsed_us);
    end = put_number(tl_put_text(end, ",\"hud_us\":"), position->hud.us);
    end = tl_put_text(put_label(tl_put_text(end, ",\"hud_label\":"), position->hud_label), "}");
    return TL_APPEND(*out, text, (size_t)(end - text));
}
