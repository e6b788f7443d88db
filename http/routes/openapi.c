/* The API's description. What a table in the source already lists is filled in from that table. */
#include <pthread.h>
#include <string.h>

#include "base/error.h"
#include "formats/adapter/options.h"
#include "formats/answers/answers.h"
#include "formats/text/media_types.h"
#include "http/request/conditions.h"
#include "http/request/reply.h"
#include "http/routes/assets.h"
#include "http/routes/handlers.h"
#include "http/routes/table.h"

static tl_bytes document;

static json_t *parameter_for(const json_t *option)
{
    const char *value = tl_text_at(option, "value");
    json_t *schema = json_pack("{ss}", "type", value != NULL ? "string" : "boolean");
    if (json_is_true(json_object_get(option, "repeats")))
        schema = json_pack("{ss so}", "type", "array", "items", schema);
    return json_pack(
        "{ss ss so so}", "name", tl_text_at(option, "name"), "in", "query", "description",
        json_sprintf("For a log: %s, as in `%s`.", tl_text_at(option, "help"), tl_text_at(option, "example")), "schema",
        schema);
}

static void add_log_options(json_t *api)
{
    json_t *options = tl_json_log_options();
    for (size_t i = 0; i < json_array_size(options); i++) {
        char key[48];
        snprintf(key, sizeof key, "log_%s", tl_text_at(json_array_get(options, i), "name"));
        json_object_set_new(json_object_get(json_object_get(api, "components"), "parameters"), key,
                            parameter_for(json_array_get(options, i)));
        for (const struct tl_route *route = TL_ROUTES; route < TL_ROUTES + TL_ROUTE_COUNT; route++) {
            json_t *post = json_object_get(json_object_get(json_object_get(api, "paths"), route->path), "post");
            if (route->takes_log_options)
                json_array_append_new(json_object_get(post, "parameters"),
                                      json_pack("{ss+}", "$ref", "#/components/parameters/", key));
        }
    }
    json_decref(options);
}

static void make_document(void)
{
    const struct tl_asset *asset = tl_asset_named("openapi.json");
    json_t *api = tl_json_from(asset->bytes, asset->length);
    json_t *schemas = json_object_get(json_object_get(api, "components"), "schemas");
    json_t *fields = tl_json_position_schemas();
    json_t *position = json_object_get(schemas, "Position");
    const char *name;
    json_t *schema;
    json_object_foreach(fields, name, schema)
        json_array_append_new(json_object_get(position, "required"), json_string(name));
    json_object_update(fields, json_object_get(position, "properties"));
    json_object_set_new(position, "properties", fields);
    add_log_options(api);
    if (!tl_json_write(api, &document))
        TL_RELEASE(document);
}

bool tl_get_openapi(struct tl_request *request, struct tl_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_document);
    if (document.count == 0 || !tl_reply_bytes(request, TL_JSON_TYPE, document.items, document.count, error))
        return tl_no_memory(error);
    tl_tag_reply(request, tl_hash_bytes(0, document.items, document.count), 0);
    return true;
}

bool tl_get_log_options(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_json(request, tl_json_log_options(), error);
}
