/* Who may do what: tokens where there are any, and otherwise a fence against web pages. */
#include "http/request/access.h"

#include "base/error.h"
#include "formats/text/cells.h"
#include "http/request/headers.h"
#include "http/request/target.h"

/* Its time depends on the secret's length alone. */
static bool is_secret(struct tl_slice secret, struct tl_slice given)
{
    volatile size_t difference = secret.length ^ given.length;
    for (size_t i = 0; i < secret.length; i++)
        difference |= (unsigned char)(secret.at[i] ^ given.at[i % given.length]);
    return difference == 0;
}

static bool is_among(const char *secrets, struct tl_slice given)
{
    bool found = false;
    for (struct tl_slice secret; given.length > 0 && tl_next_secret(&secrets, &secret);)
        found |= is_secret(secret, given);
    return found;
}

static struct tl_slice bearer_token(const struct tl_request *request)
{
    static const char SCHEME[] = "Bearer ";
    const char *header = tl_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (request->route->is_for_game && tl_argument(request, "token") != NULL)
        return tl_slice_of(tl_argument(request, "token"));
    bool is_bearer = header != NULL && strncasecmp(header, SCHEME, sizeof SCHEME - 1) == 0;
    return tl_trim(tl_slice_of(is_bearer ? header + sizeof SCHEME - 1 : ""));
}

/* A signed token is held to its scope and its dates even where reads need no token. */
static bool read_grant(struct tl_request *request, struct tl_error *error)
{
    const struct tl_server_options *options = request->server->options;
    struct tl_slice token = bearer_token(request);
    request->grant.may = (is_among(options->write_tokens, token) ? TL_WRITES : 0) |
                         (is_among(options->read_tokens, token) ? TL_READS : 0) |
                         (is_among(options->append_tokens, token) ? TL_APPENDS : 0);
    bool is_signed =
        request->grant.may == 0 && options->signing_keys != NULL && memchr(token.at, '.', token.length) != NULL;
    return !is_signed || tl_verify_token(options->signing_keys, token, &request->grant, error);
}

static bool check_grant(const struct tl_request *request, enum tl_need need, struct tl_error *error)
{
    static const unsigned ENOUGH[] = {[TL_MAY_READ] = TL_READS,
                                      [TL_MAY_READ_OR_APPEND] = TL_READS | TL_APPENDS,
                                      [TL_MAY_MONITOR] = TL_READS,
                                      [TL_MAY_APPEND] = TL_APPENDS,
                                      [TL_MAY_WRITE] = 0};
    if (request->grant.may & (ENOUGH[need] | TL_WRITES))
        return true;

    const char *cause = bearer_token(request).length == 0 ? "this route needs a token"
                        : request->grant.may != 0         ? "this token does not allow this route"
                                                          : "this token is not known";
    const char *kind = need == TL_MAY_WRITE    ? "the write"
                       : need == TL_MAY_APPEND ? "an append or write"
                                               : "a read or write";
    if (request->route->is_for_game)
        return tl_fail(error, TL_UNAUTHORIZED, "%s; add %s token to the URL, as &token=", cause, kind);
    return tl_fail(
        error, TL_UNAUTHORIZED,
        "%s; send %s token as Authorization: Bearer, which is TICKLINE_TOKEN for commands and `token` for a recorder",
        cause, kind);
}

static bool is_listed_origin(const struct tl_server_options *options, const char *origin)
{
    for (size_t i = 0; i < options->cors_origin_count; i++) {
        if (strcasecmp(options->cors_origins[i], origin) == 0)
            return true;
    }
    return false;
}

const char *tl_admitted_origin(const struct tl_request *request)
{
    const struct tl_server_options *options = request->server->options;
    const char *origin = options->cors_origin_count > 0 ? tl_header(request, MHD_HTTP_HEADER_ORIGIN) : NULL;
    if (origin == NULL || is_listed_origin(options, origin))
        return origin;
    return is_listed_origin(options, "*") ? "*" : NULL;
}

/* A page can send requests to loopback, and can read the replies if its own name is made to resolve there. */
static bool check_not_from_page(const struct tl_request *request, bool changes, struct tl_error *error)
{
    const char *host = tl_header(request, MHD_HTTP_HEADER_HOST);
    if (host != NULL && !tl_is_loopback_host(host))
        return tl_fail(
            error, TL_FORBIDDEN,
            "Host is \"%.64s\", and without tokens this service answers only to a loopback one; ask 127.0.0.1 or "
            "localhost, or start it with TICKLINE_WRITE_TOKEN",
            host);
    const char *origin = changes ? tl_header(request, MHD_HTTP_HEADER_ORIGIN) : NULL;
    const char *site = origin != NULL ? strstr(origin, "://") : NULL;
    return origin == NULL || (site != NULL && host != NULL && strcasecmp(site + 3, host) == 0) ||
           is_listed_origin(request->server->options, origin) ||
           tl_fail(error, TL_FORBIDDEN,
                   "changes from another site's page are refused; name its origin with --cors-origin");
}

static bool has_writers(const struct tl_server_options *options)
{
    return options->write_tokens != NULL || options->signing_keys != NULL;
}

static bool needs_token(const struct tl_server_options *options, enum tl_need need)
{
    bool has_tokens = has_writers(options) || options->append_tokens != NULL || options->read_tokens != NULL;
    bool is_read = need == TL_MAY_READ || need == TL_MAY_READ_OR_APPEND;
    return has_tokens && need != TL_ANYONE && !(is_read && options->has_public_reads);
}

bool tl_check_need(const struct tl_request *request, enum tl_need need, struct tl_error *error)
{
    return !needs_token(request->server->options, need) || check_grant(request, need, error);
}

bool tl_check_access(struct tl_request *request, struct tl_error *error)
{
    const struct tl_server_options *options = request->server->options;
    enum tl_need need = request->route->need;
    bool changes = need == TL_MAY_APPEND || need == TL_MAY_WRITE;
    if (need != TL_ANYONE && !read_grant(request, error))
        return false;
    if (needs_token(options, need))
        return check_grant(request, need, error);
    return has_writers(options) || check_not_from_page(request, changes, error);
}

bool tl_check_in_scope(const struct tl_request *request, const char *id, struct tl_error *error)
{
    return tl_ids_hold(&request->grant.scope, id) ||
           tl_fail(error, TL_FORBIDDEN, "this token does not cover the match \"%s\"; use one whose `match` does", id);
}

bool tl_check_scope(const struct tl_request *request, struct tl_error *error)
{
    if (tl_ids_are_all(&request->grant.scope) || request->route->keeps_scope)
        return true;
    if (tl_names_match(request->route))
        return tl_check_in_scope(request, request->id, error);
    return tl_fail(error, TL_FORBIDDEN,
                   "this route tells of all matches, and this token covers only some; use one for *");
}

bool tl_check_exposure(const struct tl_server *server, struct tl_error *error)
{
    return server->listener.is_loopback || has_writers(server->options) ||
           tl_fail(error, TL_FORBIDDEN,
                   "anyone who can reach %s could change or delete matches; set TICKLINE_WRITE_TOKEN, or listen on "
                   "127.0.0.1",
                   server->options->listen);
}
