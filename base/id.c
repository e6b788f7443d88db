#include "base/id.h"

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
