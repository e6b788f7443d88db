#include "http/request/token.h"

#include <jansson.h>
#include <jwt.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "formats/text/cells.h"
#include "system/clocks.h"

enum { LEAST_KEY_BYTES = 32 /* RFC 7518, 3.2 */, MOST_TOKEN_BYTES = 4096 };

bool tl_next_secret(const char **list, struct tl_slice *secret)
{
    if (*list == NULL)
        return false;
    *list += strspn(*list, ", \t");
    size_t length = strcspn(*list, ",");
    *secret = tl_trim((struct tl_slice){*list, length});
    *list += length;
    return length > 0;
}

bool tl_check_signing_keys(const char *keys, struct tl_error *error)
{
    for (struct tl_slice key; tl_next_secret(&keys, &key);) {
        if (key.length < LEAST_KEY_BYTES)
            return tl_fail(
                error, TL_BAD_REQUEST,
                "TICKLINE_SIGNING_KEY has a key of %zu bytes, and each needs %d; make one with openssl rand -hex 32",
                key.length, LEAST_KEY_BYTES);
    }
    return true;
}

static bool read_may(const json_t *claims, struct tl_grant *grant, struct tl_error *error)
{
    const char *may = json_string_value(json_object_get(claims, "may"));
    grant->may = may == NULL                  ? 0
                 : strcmp(may, "read") == 0   ? TL_READS
                 : strcmp(may, "append") == 0 ? TL_APPENDS
                 : strcmp(may, "write") == 0  ? TL_WRITES
                                              : 0;
    return grant->may != 0 || tl_fail(error, TL_BAD_REQUEST, "`may` must be read, append or write");
}

static bool read_scope(const json_t *claims, struct tl_grant *grant, struct tl_error *error)
{
    const char *match = json_string_value(json_object_get(claims, "match"));
    if (match == NULL || *match == '\0')
        return tl_fail(error, TL_BAD_REQUEST, "`match` must be an id, a prefix that ends in *, or * for all matches");
    struct tl_slice id = tl_slice_of(match);
    bool is_prefix = id.at[id.length - 1] == '*';
    id.length -= is_prefix;
    if (id.length > 0 && !tl_check_id(id, "match id, or the beginning of one", error))
        return false;
    grant->scope = is_prefix ? tl_ids_beginning(id) : tl_ids_only(match);
    return true;
}

static bool read_holder(const json_t *claims, struct tl_grant *grant, struct tl_error *error)
{
    const json_t *holder = json_object_get(claims, "sub");
    if (holder == NULL || json_is_null(holder))
        return true;
    if (!json_is_string(holder) || json_string_length(holder) >= sizeof grant->holder)
        return tl_fail(error, TL_BAD_REQUEST, "`sub` must be a string of up to %d bytes", TL_MAX_ID);
    memcpy(grant->holder, json_string_value(holder), json_string_length(holder) + 1);
    return true;
}

/* One in milliseconds, as JavaScript has its dates, would make a token that never expires. */
static bool read_date(const json_t *claims, const char *name, int64_t *us, struct tl_error *error)
{
    static const double YEAR_3000_S = 32503680000;
    double seconds = json_number_value(json_object_get(claims, name));
    if (!json_is_number(json_object_get(claims, name)) || seconds < 0 || seconds > YEAR_3000_S)
        return tl_fail(error, TL_BAD_REQUEST, "`%s` must be a number of seconds since 1970", name);
    *us = tl_max((int64_t)(seconds * 1e6), 1);
    return true;
}

static bool read_claims(const json_t *claims, struct tl_grant *grant, struct tl_error *error)
{
    return read_may(claims, grant, error) && read_scope(claims, grant, error) && read_holder(claims, grant, error) &&
           read_date(claims, "exp", &grant->expires_us, error);
}

static bool check_in_force(const json_t *claims, const struct tl_grant *grant, struct tl_error *error)
{
    int64_t now_us = tl_calendar_us();
    int64_t from_us = 0;
    if (json_object_get(claims, "nbf") != NULL && !read_date(claims, "nbf", &from_us, error))
        return false;
    if (now_us < from_us)
        return tl_fail(error, TL_UNAUTHORIZED, "it is not valid until %s; wait, or check the clock of its maker",
                       tl_format_utc((struct tl_utc){from_us}).text);
    return !tl_has_expired(grant, now_us) || tl_fail(error, TL_UNAUTHORIZED, "it expired at %s; ask for a new one",
                                                     tl_format_utc((struct tl_utc){grant->expires_us}).text);
}

/* The library believes the token's own header about the algorithm, so that is checked here. */
static json_t *claims_if_signed(const char *token, struct tl_slice key)
{
    jwt_t *decoded = NULL;
    bool is_signed = jwt_decode(&decoded, token, (const unsigned char *)key.at, (int)key.length) == 0 &&
                     jwt_get_alg(decoded) == JWT_ALG_HS256;
    char *text = is_signed ? jwt_get_grants_json(decoded, NULL) : NULL;
    json_t *claims = text != NULL ? json_loads(text, 0, NULL) : NULL;
    free(text);
    jwt_free(decoded);
    return claims;
}

bool tl_verify_token(const char *keys, struct tl_slice token, struct tl_grant *grant, struct tl_error *error)
{
    char text[MOST_TOKEN_BYTES + 1];
    json_t *claims = NULL;
    if (token.length > MOST_TOKEN_BYTES)
        return tl_fail(error, TL_UNAUTHORIZED, "the token is over %d bytes; give it fewer claims", MOST_TOKEN_BYTES);
    snprintf(text, sizeof text, "%.*s", (int)token.length, token.at);
    for (struct tl_slice key; claims == NULL && tl_next_secret(&keys, &key);)
        claims = claims_if_signed(text, key);
    if (claims == NULL)
        return tl_fail(error, TL_UNAUTHORIZED,
                       "this token is not signed with HS256 and a key of this service; ask for a new one");

    bool ok = read_claims(claims, grant, error) && check_in_force(claims, grant, error);
    json_decref(claims);
    if (!ok)
        tl_error_prefix(error, "this token is refused");
    return ok || tl_fail_as(error, TL_UNAUTHORIZED);
}

char *tl_sign_token(const char *keys, json_t *claims, struct tl_error *error)
{
    struct tl_slice key;
    if (!tl_check_signing_keys(keys, error) || !read_claims(claims, &(struct tl_grant){0}, error))
        return NULL;
    if (!tl_next_secret(&keys, &key)) {
        tl_error_set(error, TL_BAD_REQUEST, "there is no key; set TICKLINE_SIGNING_KEY as the service has it");
        return NULL;
    }

    jwt_t *unsigned_token = NULL;
    char *text = json_dumps(claims, JSON_COMPACT);
    bool ok = text != NULL && jwt_new(&unsigned_token) == 0 && jwt_add_grants_json(unsigned_token, text) == 0 &&
              jwt_set_alg(unsigned_token, JWT_ALG_HS256, (const unsigned char *)key.at, (int)key.length) == 0;
    char *token = ok ? jwt_encode_str(unsigned_token) : NULL;
    if (token == NULL)
        tl_no_memory(error);
    jwt_free(unsigned_token);
    free(text);
    return token;
}
