#include "http/routes/assets.h"
#include "http/routes/handlers.h"

#include "base/error.h"
#include "http/request/conditions.h"
#include "http/request/reply.h"

/* Nothing is inline, nothing but a match's video is from elsewhere, and no string can become markup. */
#define POLICY \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " \
    "media-src http: https:; form-action 'self'; require-trusted-types-for 'script'"

static const char *const UNFRAMED[] = {"Content-Security-Policy", POLICY "; frame-ancestors 'none'", NULL};
static const char *const FRAMABLE[] = {"Content-Security-Policy", POLICY, NULL};

const struct tl_asset *tl_asset_named(const char *name)
{
    const struct tl_asset *asset = TL_ASSETS;
    while (asset->name != NULL && strcmp(asset->name, name) != 0)
        asset++;
    return asset->name != NULL ? asset : NULL;
}

static bool reply_asset(struct tl_request *request, const char *name, struct tl_error *error)
{
    static const char *const TYPES[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const struct tl_asset *asset = tl_asset_named(name);
    for (size_t i = 0; asset != NULL && i < TL_COUNT(TYPES); i++) {
        if (strcmp(strrchr(name, '.'), TYPES[i][0]) != 0)
            continue;
        if (!tl_reply_bytes(request, TYPES[i][1], asset->bytes, asset->length, error))
            return false;
        tl_tag_reply(request, tl_hash_bytes(0, asset->bytes, asset->length), 0);
        return true;
    }
    return tl_fail(error, TL_NO_SUCH_ROUTE, "the page has no file \"%.48s\"; its client is /page/tickline.js", name);
}

bool tl_get_page(struct tl_request *request, struct tl_error *error)
{
    request->reply.headers = UNFRAMED;
    return reply_asset(request, "index.html", error);
}

bool tl_get_overlay(struct tl_request *request, struct tl_error *error)
{
    request->reply.headers = FRAMABLE;
    return reply_asset(request, "overlay.html", error);
}

/* The page's files hold no data, so they need no token. */
bool tl_get_page_file(struct tl_request *request, struct tl_error *error)
{
    request->reply.headers = UNFRAMED;
    return reply_asset(request, request->id, error);
}
