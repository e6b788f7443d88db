#include "http/signing/token.h"

#include <jansson.h>
#include <jose/jose.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "formats/text/cells.h"
#include "formats/text/json.h"
#include "system/clocks.h"

#define AUDIENCE "tickline"
#define ALGORITHM "HS256"

enum { LEAST_KEY_BYTES = 32 /* RFC 7518, 3.2 */, MOST_KEY_BYTES = 1024 /* libjose's limit */, MOST_TOKEN_BYTES = 4096 };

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
        if (key.length < LEAST_KEY_BYTES || key.length > MOST_KEY_BYTES)
            return tl_fail(error, TL_BAD_REQUEST,
                           "TICKLINE_SIGNING_KEY has a key of %zu bytes, and each needs %d to %d; make one with "
                           "openssl rand -hex 32",
                           key.length, LEAST_KEY_BYTES, MOST_KEY_BYTES);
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
    if (is_prefix && id.length > 0 && strchr("-_.:", id.at[id.length - 1]) == NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "`match` is %s, which would also reach ids such as %.*s2-final; end the prefix with one of - _ "
                       ". :, as in %.*s-*",
                       match, (int)id.length, id.at, (int)id.length, id.at);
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

/* A platform may sign tokens for its other services with the same key (RFC 7519, 4.1.3). */
static bool check_audience(const json_t *claims, struct tl_error *error)
{
    const json_t *audience = json_object_get(claims, "aud");
    bool is_ours = audience == NULL || tl_json_is(audience, AUDIENCE);
    for (size_t i = 0; i < json_array_size(audience); i++)
        is_ours |= tl_json_is(json_array_get(audience, i), AUDIENCE);
    return is_ours || tl_fail(error, TL_UNAUTHORIZED, "it is for another audience; put \"" AUDIENCE "\" in its `aud`");
}

/* A media type, in any letter case, whose "application/" may be left out (RFC 7515, 4.1.9). */
static bool is_access_token_type(const char *type)
{
    static const char PREFIX[] = "application/";
    type += strncasecmp(type, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0;
    return strcasecmp(type, "jwt") == 0 || strcasecmp(type, "at+jwt") == 0;
}

/* The library would believe the header about the algorithm, and looks at nothing else in it. */
static bool check_header(const json_t *header, struct tl_error *error)
{
    const json_t *type = json_object_get(header, "typ");
    if (!tl_json_is(json_object_get(header, "alg"), ALGORITHM))
        return tl_fail(error, TL_UNAUTHORIZED, "it is not signed with " ALGORITHM "; ask for a new one");
    if (json_object_get(header, "crit") != NULL)
        return tl_fail(error, TL_UNAUTHORIZED,
                       "its `crit` demands an extension, and this service has none; leave it out");
    return type == NULL || (json_is_string(type) && is_access_token_type(json_string_value(type))) ||
           tl_fail(error, TL_UNAUTHORIZED, "its `typ` is that of another kind of token; use JWT or at+jwt");
}

static json_t *web_key_of(struct tl_slice key)
{
    return json_pack("{ss so}", "kty", "oct", "k", jose_b64_enc(key.at, key.length));
}

/* The library takes a token's three parts as an object. NULL if it has fewer. */
static json_t *parts_of(struct tl_slice token)
{
    const char *first = memchr(token.at, '.', token.length);
    const char *last = memrchr(token.at, '.', token.length);
    if (first == last)
        return NULL;
    return json_pack("{ss% ss% ss%}", "protected", token.at, (size_t)(first - token.at), "payload", first + 1,
                     (size_t)(last - first - 1), "signature", last + 1, (size_t)(token.at + token.length - last - 1));
}

static bool check_signature(const char *keys, const json_t *parts, struct tl_error *error)
{
    bool is_signed = false;
    for (struct tl_slice key; !is_signed && tl_next_secret(&keys, &key);) {
        json_t *web_key = web_key_of(key);
        is_signed = jose_jws_ver(NULL, parts, NULL, web_key, true);
        json_decref(web_key);
    }
    return is_signed || tl_fail(error, TL_UNAUTHORIZED,
                                "it is not signed with " ALGORITHM " and a key of this service; ask for a new one");
}

bool tl_verify_token(const char *keys, struct tl_slice token, struct tl_grant *grant, struct tl_error *error)
{
    if (token.length > MOST_TOKEN_BYTES)
        return tl_fail(error, TL_UNAUTHORIZED, "the token is over %d bytes; give it fewer claims", MOST_TOKEN_BYTES);
    json_t *parts = parts_of(token);
    json_t *header = jose_b64_dec_load(json_object_get(parts, "protected"));
    json_t *claims = jose_b64_dec_load(json_object_get(parts, "payload"));
    bool ok = check_header(header, error) && check_signature(keys, parts, error) && check_audience(claims, error) &&
              read_claims(claims, grant, error) && check_in_force(claims, grant, error);
    json_decref(parts);
    json_decref(header);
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

    char *token = NULL;
    json_t *web_key = web_key_of(key);
    json_t *parts = json_pack("{so}", "payload", jose_b64_enc_dump(claims));
    json_t *signature = json_pack("{s{ss ss}}", "protected", "alg", ALGORITHM, "typ", "JWT");
    if (!jose_jws_sig(NULL, parts, signature, web_key) ||
        asprintf(&token, "%s.%s.%s", tl_text_at(parts, "protected"), tl_text_at(parts, "payload"),
                 tl_text_at(parts, "signature")) < 0) {
        token = NULL;
        tl_no_memory(error);
    }
    json_decref(signature);
    json_decref(parts);
    json_decref(web_key);
    return token;
}
