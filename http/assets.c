#include "http/assets.h"

#include "http/routes.h"

const struct tl_asset *tl_asset_named(const char *name)
{
    const struct tl_asset *asset = TL_ASSETS;
    while (asset->name != NULL && strcmp(asset->name, name) != 0)
        asset++;
    return asset->name != NULL ? asset : NULL;
}

bool tl_get_openapi(struct tl_request *request, struct tl_error *error)
{
    const struct tl_asset *asset = tl_asset_named("openapi.json");
    return tl_reply_bytes(request, TL_JSON_TYPE, asset->bytes, asset->length, error);
}
