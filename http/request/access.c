/* Who may do what: tokens where there are any, and otherwise a fence against web pages. */
#include "http/request/access.h"

#include "base/error.h"
#include "formats/text/cells.h"
#include "http/request/headers.h"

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
    for (const char *at = secrets; at != NULL && *at != '\0' && given.length > 0; at += *at == ',') {
        struct tl_slice secret = {at, strcspn(at, ",")};
        found |= is_secret(tl_trim(secret), given);
        at += secret.length;
    }
    return found;
}

static struct tl_slice bearer_token(const struct tl_request *request)
{
    static const char SCHEME[] = "Bearer ";
    const char *header = tl_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    bool is_bearer = header != NULL && strncasecmp(header, SCHEME, sizeof SCHEME - 1) == 0;
    return tl_trim(tl_slice_of(is_bearer ? header + sizeof SCHEME - 1 : ""));
}

static bool check_token(const struct tl_request *request, enum tl_need need, struct tl_error *error)
{
    const struct tl_server_options *options = request->server->options;
    struct tl_slice token = bearer_token(request);
    bool writer = is_among(options->write_tokens, token);
    bool reader = is_among(options->read_tokens, token);
    bool recorder = is_among(options->append_tokens, token);
    if (writer || (reader && (need == TL_MAY_READ || need == TL_MAY_READ_OR_APPEND)) ||
        (recorder && (need == TL_MAY_APPEND || need == TL_MAY_READ_OR_APPEND)))
        return true;
    const char *cause = token.length == 0    ? "this route needs a token"
                        : reader || recorder ? "this token does not allow this route"
                                             : "this token is not known";
    const char *kind = need == TL_MAY_WRITE    ? "the write"
                       : need == TL_MAY_APPEND ? "an append or write"
                                               : "a read or write";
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

bool tl_check_access(const struct tl_request *request, struct tl_error *error)
{
    const struct tl_server_options *options = request->server->options;
    enum tl_need need = request->route->need;
    bool changes = need == TL_MAY_APPEND || need == TL_MAY_WRITE;
    bool guards_changes = options->write_tokens != NULL || options->append_tokens != NULL;
    bool guards_reads = options->read_tokens != NULL;
    if (changes ? guards_changes : guards_reads && need != TL_ANYONE)
        return check_token(request, need, error);
    return options->write_tokens != NULL || check_not_from_page(request, changes, error);
}

bool tl_check_exposure(const struct tl_server *server, struct tl_error *error)
{
    return server->listener.is_loopback || server->options->write_tokens != NULL ||
           tl_fail(error, TL_FORBIDDEN,
                   "anyone who can reach %s could change or delete matches; set TICKLINE_WRITE_TOKEN, or listen on "
                   "127.0.0.1",
                   server->options->listen);
}
