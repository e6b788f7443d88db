/* The route table and the OpenAPI description must agree. Replies are held to it in service.py. */
#include <ctype.h>
#include <stdio.h>

#include "formats/records/formats.h"
#include "http/routes/assets.h"
#include "http/routes/table.h"
#include "tests/support.h"

static void assert_arguments(const struct tl_route *route, json_t *parameters, json_t *shared)
{
    size_t index;
    json_t *parameter;
    int64_t described = 0;
    int64_t taken = 0;
    json_array_foreach(parameters, index, parameter)
    {
        char word[64];
        const char *reference = json_string_value(json_object_get(parameter, "$ref"));
        parameter = reference != NULL ? json_object_get(shared, strrchr(reference, '/') + 1) : parameter;
        bool repeats = json_object_get(json_object_get(parameter, "schema"), "items") != NULL;
        if (strcmp(json_string_value(json_object_get(parameter, "in")), "query") != 0)
            continue;
        if (tl_reads_match(route) && strcmp(json_string_value(json_object_get(parameter, "name")), "version") == 0)
            continue;
        snprintf(word, sizeof word, " %s%s ", json_string_value(json_object_get(parameter, "name")),
                 repeats ? "+" : "");
        assert_non_null(strstr(route->arguments, word));
        described++;
    }
    for (const char *at = route->arguments; *at != '\0'; at++)
        taken += at[0] == ' ' && at[1] != '\0';
    assert_number(described, taken);
}

static void every_route_is_described_and_nothing_else(void **state)
{
    (void)state;
    json_t *description = json_loads((const char *)tl_asset_named("openapi.json")->bytes, JSON_REJECT_DUPLICATES, NULL);
    json_t *paths = json_object_get(description, "paths");
    const char *path;
    json_t *methods;
    size_t described = 0;
    json_object_foreach(paths, path, methods) described += json_object_size(methods);
    assert_number((int64_t)described, (int64_t)TL_ROUTE_COUNT);
    for (const struct tl_route *route = TL_ROUTES; route < TL_ROUTES + TL_ROUTE_COUNT; route++) {
        char method[8] = "";
        for (size_t i = 0; route->method[i] != '\0'; i++)
            method[i] = (char)tolower(route->method[i]);
        json_t *operation = json_object_get(json_object_get(paths, route->path), method);
        require(operation != NULL && (json_object_get(operation, "security") != NULL) == (route->need == TL_ANYONE));
        if (route->arguments != NULL)
            assert_arguments(route, json_object_get(operation, "parameters"),
                             json_object_get(json_object_get(description, "components"), "parameters"));
    }
    json_decref(description);
}

static void the_description_and_the_page_know_every_input_format(void **state)
{
    (void)state;
    json_t *description = json_loads((const char *)tl_asset_named("openapi.json")->bytes, 0, NULL);
    json_t *types = NULL;
    require(json_unpack(description, "{s{s{s{so}}}}", "components", "requestBodies", "Records", "content", &types) ==
            0);
    const char *page = (const char *)tl_asset_named("files.js")->bytes;
    for (const struct tl_format *const *format = TL_FORMATS; *format != NULL; format++) {
        require((*format)->media_type == NULL || json_object_get(types, (*format)->media_type) != NULL);
        for (const char *const *extension = (*format)->extensions; *extension != NULL; extension++) {
            char key[32];
            snprintf(key, sizeof key, "  %s: \"", *extension + 1);
            require(strstr(page, key) != NULL);
        }
    }
    json_decref(description);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_route_is_described_and_nothing_else),
        cmocka_unit_test(the_description_and_the_page_know_every_input_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
