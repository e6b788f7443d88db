#include "formats/answers/plain_position.h"

#include "base/time_text.h"
#include "formats/answers/answers.h"

static char *put_number(char *out, int64_t value)
{
    if (value == TL_UNKNOWN)
        return stpcpy(out, "null");
    if (value < 0)
        *out++ = '-';
    return tl_put_digits(out, value < 0 ? -value : value, 1);
}

bool tl_write_position(const struct tl_position *position, tl_bytes *out)
{
    char text[512];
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
    end = stpcpy(put_number(stpcpy(end, ",\"recorded_us\":"), position->recorded_us), "}");
    return TL_APPEND(*out, text, (size_t)(end - text));
}
