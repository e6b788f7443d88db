/* Signed tokens: JSON Web Tokens with HS256, which say what their holder may do, to which matches, and until when. */
#pragma once

#include "base/id.h"

enum tl_may { TL_READS = 1, TL_APPENDS = 2, TL_WRITES = 4 };

/* What a request's token allows. Zeroed, it is that of no token. */
struct tl_grant {
    unsigned may; /* Of enum tl_may. */
    /* Only a signed token has these. */
    struct tl_ids scope;
    int64_t expires_us;
    char holder[TL_MAX_ID + 1];
};

static inline bool tl_is_signed(const struct tl_grant *grant)
{
    return grant->expires_us != 0;
}

static inline bool tl_has_expired(const struct tl_grant *grant, int64_t now_us)
{
    return tl_is_signed(grant) && now_us >= grant->expires_us;
}

/* Takes the next of some secrets that are listed with commas. False if there are no more, or the list is NULL. */
bool tl_next_secret(const char **list, struct tl_slice *secret);
/* Refuses a list with a key that is short enough to be guessed. */
bool tl_check_signing_keys(const char *keys, struct tl_error *error);

/* Fails with TL_UNAUTHORIZED unless one of the keys signed it, and it is valid now. */
bool tl_verify_token(const char *keys, struct tl_slice token, struct tl_grant *grant, struct tl_error *error);

struct json_t;
/* Checks the claims, and signs them with the first key. The caller frees the token. */
char *tl_sign_token(const char *keys, struct json_t *claims, struct tl_error *error);
