#include "base/id.h"

#include <stdlib.h>

#include "base/error.h"

/* Not isalnum, which follows the locale of the game that links this. */
static bool is_letter_or_digit(char c)
{
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

bool tl_check_id(struct tl_slice id, const char *what, struct tl_error *error)
{
    bool ok = id.length >= 1 && id.length <= TL_MAX_ID;
    for (size_t i = 0; ok && i < id.length; i++)
        ok = is_letter_or_digit(id.at[i]) || (i > 0 && id.at[i] != '\0' && strchr("._:-", id.at[i]) != NULL);
    return ok || tl_fail(error, TL_BAD_REQUEST,
                         "\"%.*s\" is not a %s; use 1 to 128 of A-Z a-z 0-9 . _ : - and begin with a letter or a digit",
                         TL_QUOTE(id), what);
}

bool tl_percent_decode(struct tl_slice raw, bool in_query, char *out)
{
    for (size_t i = 0; i < raw.length; i++, out++) {
        *out = (char)(in_query && raw.at[i] == '+' ? ' ' : raw.at[i]);
        if (*out != '%')
            continue;
        char digits[3] = {0};
        memcpy(digits, raw.at + i + 1, i + 2 < raw.length ? 2 : 0);
        *out = (char)(strspn(digits, "0123456789abcdefABCDEF") == 2 ? strtol(digits, NULL, 16) : 0);
        if (*out == '\0')
            return false;
        i += 2;
    }
    *out = '\0';
    return true;
}

/* These sort before and after every character that an id may have. */
#define LOWEST "!"
#define HIGHEST TL_UNLISTED

struct tl_ids tl_ids_only(const char *id)
{
    struct tl_ids ids;
    snprintf(ids.first, sizeof ids.first, "%s", id);
    snprintf(ids.last, sizeof ids.last, "%s", id);
    return ids;
}

struct tl_ids tl_ids_beginning(struct tl_slice prefix)
{
    struct tl_ids ids = {0};
    snprintf(ids.first, sizeof ids.first, "%.*s", (int)prefix.length, prefix.at);
    if (prefix.length > 0)
        snprintf(ids.last, sizeof ids.last, "%.*s" HIGHEST, (int)prefix.length, prefix.at);
    return ids;
}

struct tl_ids tl_ids_after(const char *id)
{
    struct tl_ids ids = {0};
    snprintf(ids.first, sizeof ids.first, "%s" LOWEST, id);
    return ids;
}

const char *tl_ids_end(const struct tl_ids *ids)
{
    return *ids->last != '\0' ? ids->last : HIGHEST;
}

void tl_ids_narrow(struct tl_ids *ids, const struct tl_ids *other)
{
    if (strcmp(other->first, ids->first) > 0)
        memcpy(ids->first, other->first, sizeof ids->first);
    if (strcmp(tl_ids_end(other), tl_ids_end(ids)) < 0)
        memcpy(ids->last, other->last, sizeof ids->last);
}

bool tl_ids_hold(const struct tl_ids *ids, const char *id)
{
    return strcmp(id, ids->first) >= 0 && strcmp(id, tl_ids_end(ids)) <= 0;
}
