#include <stdio.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "cli/command.h"
#include "formats/text/fields.h"
#include "http/signing/token.h"
#include "system/clocks.h"

/* A whole number with a unit, or a date and time. */
static bool read_expiry(const char *text, int64_t *expires_us, struct tl_error *error)
{
    static const char UNITS[] = "smhd";
    static const int64_t SECONDS[] = {1, 60, 3600, 86400};
    enum { MOST = 100000 };
    size_t digits = strspn(text, "0123456789");
    const char *unit = strlen(text) == digits + 1 ? strchr(UNITS, text[digits]) : NULL;
    int64_t count = 0;
    int64_t now_us = tl_calendar_us();
    if (unit != NULL && tl_read_integer((struct tl_slice){text, digits}, &count, NULL) && count <= MOST)
        *expires_us = now_us + count * SECONDS[unit - UNITS] * TL_SECOND_US;
    else if (!tl_read_utc(tl_slice_of(text), expires_us, NULL))
        return tl_fail(error, TL_BAD_REQUEST,
                       "--expires is \"%.48s\"; write it like 90s, 15m, 12h, 30d or 2027-01-31T00:00:00Z", text);
    return *expires_us > now_us || tl_fail(error, TL_BAD_REQUEST, "--expires is in the past; give a later time");
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *expires = cli_option(arguments, "expires");
    const char *holder = cli_option(arguments, "sub");
    int64_t expires_us;
    if (!read_expiry(expires != NULL ? expires : "1d", &expires_us, error))
        return false;

    json_t *claims =
        json_pack("{ss? ss? sI ss*}", "may", cli_option(arguments, "may"), "match", cli_option(arguments, "match"),
                  "exp", (json_int_t)((expires_us + TL_SECOND_US - 1) / TL_SECOND_US), "sub", holder);
    if (holder != NULL && json_object_get(claims, "sub") == NULL) {
        json_decref(claims);
        return tl_fail(error, TL_BAD_REQUEST, "an option is not UTF-8; check the terminal's encoding");
    }
    char *token = tl_sign_token(getenv("TICKLINE_SIGNING_KEY"), claims, error);
    bool ok = token != NULL;
    if (ok)
        puts(token);
    free(token);
    json_decref(claims);
    return ok;
}

const struct cli_command CLI_TOKEN = {
    .name = "token",
    .synopsis = "--may read|append|write --match ID|PREFIX* [--expires WHEN] [--sub NAME]",
    .summary = "Make a token for some matches",
    .details = "It is signed with the first key in TICKLINE_SIGNING_KEY. The service is not asked.",
    .example = "tickline token --may append --match 'north-*' --expires 12h --sub server-7",
    .options =
        (const struct cli_option[]){
            {"may", "WHAT", "read, append or write", 0, false},
            {"match", "ID", "one match, a prefix like north-*, or * for all", 0, false},
            {"expires", "WHEN", "after this long, like 15m, 12h or 30d, or at a UTC time (1d)", 0, false},
            {"sub", "NAME", "its holder, for corrections and the log", 0, false},
            {0},
        },
    .run = run,
};
