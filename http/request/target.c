/* Takes a request's raw target apart. libmicrohttpd's own parsing ends a path at %00 and hides repeated arguments. */
#include "http/request/target.h"

#include <ctype.h>
#include <stdio.h>

#include "base/error.h"
#include "formats/adapter/options.h"
#include "formats/answers/question.h"
#include "formats/text/fields.h"

enum { MOST_PARAMETERS = 2 };

/* Whether the raw path fits the route's, and what stands for its parameters. */
static bool fits(const char *pattern, const char *path, struct tl_slice *parameters)
{
    while (*pattern != '\0') {
        if (*pattern == '{') {
            *parameters = (struct tl_slice){path, strcspn(path, "/?")};
            path += (parameters++)->length;
            pattern = strchr(pattern, '}') + 1;
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return *path == '\0' || *path == '?';
}

bool tl_find_route(struct tl_request *request, struct tl_error *error)
{
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    const struct tl_route *routes = request->server->routes;
    char *allow = request->reply.allow;
    for (const struct tl_route *route = routes; route < routes + request->server->route_count; route++) {
        struct tl_slice parameters[MOST_PARAMETERS];
        if (!fits(route->path, request->target, parameters))
            continue;
        if (strcmp(route->method, method) == 0) {
            request->route = route;
            return true;
        }
        size_t length = strlen(allow);
        snprintf(allow + length, sizeof request->reply.allow - length, "%s%s%s", length > 0 ? ", " : "", route->method,
                 strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
    }
    if (*allow != '\0')
        return tl_fail(error, TL_BAD_METHOD, "this route does not take %s; use %s", request->method, allow);
    return tl_fail(error, TL_NO_SUCH_ROUTE, "there is no route %.*s; /openapi.json lists those that there are",
                   (int)tl_min((int64_t)strcspn(request->target, TL_PATH_ENDS), 200), request->target);
}

/* Decodes a part of the target into the same place in `decoded`, where the separator after it becomes its NUL. */
static bool decode(struct tl_request *request, struct tl_slice raw, bool in_query, const char **text,
                   struct tl_error *error)
{
    char *out = request->decoded + (raw.at - request->target);
    *text = out;
    return tl_percent_decode(raw, in_query, out) ||
           tl_fail(error, TL_BAD_REQUEST, "the URL has %%00 or a broken escape; write a percent sign as %%25");
}

static bool read_parameters(struct tl_request *request, struct tl_error *error)
{
    struct tl_slice raw[MOST_PARAMETERS] = {0};
    fits(request->route->path, request->target, raw);
    if (raw[0].at != NULL && !decode(request, raw[0], false, &request->id, error))
        return false;
    if (tl_names_match(request->route) && !tl_check_id(tl_slice_of(request->id), "match id", error))
        return false;
    return raw[1].at == NULL || (decode(request, raw[1], false, &request->name, error) &&
                                 tl_check_id(tl_slice_of(request->name), "name", error));
}

static bool check_name(const struct tl_request *request, const char *name, struct tl_error *error)
{
    const char *known = request->route->arguments;
    char once[40];
    char repeatable[40];
    snprintf(once, sizeof once, " %.32s ", name);
    snprintf(repeatable, sizeof repeatable, " %.32s+ ", name);
    bool is_word = strpbrk(name, " +") == NULL;
    const struct tl_log_option *option = request->route->takes_log_options ? tl_log_option_named(name) : NULL;
    if (option != NULL ? option->repeats : is_word && strstr(known, repeatable) != NULL)
        return true;
    if (option == NULL && (!is_word || strstr(known, once) == NULL))
        return tl_fail(error, TL_BAD_REQUEST, "this route has no argument \"%.48s\"; it takes%s%s", name,
                       *known != '\0' ? known : " ",
                       request->route->takes_log_options ? "a log's options, which /openapi.json lists"
                       : *known != '\0'                  ? ""
                                                         : "none");
    return tl_argument(request, name) == NULL ||
           tl_fail(error, TL_BAD_REQUEST, "%s is given twice; give it once", name);
}

static bool add_argument(struct tl_request *request, struct tl_slice pair, struct tl_error *error)
{
    struct tl_slice name = {pair.at, strcspn(pair.at, "=&")};
    struct tl_argument argument = {.value = ""};
    if (request->argument_count == TL_MAX_ARGUMENTS)
        return tl_fail(error, TL_BAD_REQUEST, "the query has over %d arguments; send fewer", TL_MAX_ARGUMENTS);
    if (!decode(request, name, true, &argument.name, error))
        return false;
    /* An argument may be spelled as the command line's option is. */
    for (char *at = request->decoded + (name.at - request->target); (at = strchr(at, '-')) != NULL;)
        *at = '_';
    if ((name.length < pair.length &&
         !decode(request, (struct tl_slice){pair.at + name.length + 1, pair.length - name.length - 1}, true,
                 &argument.value, error)))
        return false;
    if (tl_reads_match(request->route) && strcmp(argument.name, "version") == 0) {
        bool is_first = request->version == NULL;
        request->version = argument.value;
        return is_first || tl_fail(error, TL_BAD_REQUEST, "version is given twice; give it once");
    }
    if (request->route->arguments != NULL && !check_name(request, argument.name, error))
        return false;
    request->arguments[request->argument_count++] = argument;
    return true;
}

bool tl_read_arguments(struct tl_request *request, struct tl_error *error)
{
    if (!read_parameters(request, error))
        return false;
    for (const char *at = request->target + strcspn(request->target, "?"); *at != '\0';) {
        struct tl_slice pair = {at + 1, strcspn(at + 1, "&")};
        if (pair.length > 0 && !add_argument(request, pair, error))
            return false;
        at = pair.at + pair.length;
    }
    return true;
}

const char *tl_argument(const struct tl_request *request, const char *name)
{
    for (size_t i = 0; i < request->argument_count; i++) {
        if (strcmp(request->arguments[i].name, name) == 0)
            return request->arguments[i].value;
    }
    return NULL;
}

bool tl_integer_argument(const struct tl_request *request, const char *name, int64_t least, int64_t most,
                         int64_t *value, struct tl_error *error)
{
    return tl_read_bounded(name, tl_argument(request, name), least, most, value, error);
}

bool tl_day_argument(const struct tl_request *request, const char *name, int64_t *value, struct tl_error *error)
{
    const char *text = tl_argument(request, name);
    if (text == NULL || tl_read_day(tl_slice_of(text), value, error))
        return true;
    tl_error_prefix(error, "%s", name);
    return tl_fail_as(error, TL_BAD_REQUEST);
}

bool tl_flag_argument(const struct tl_request *request, const char *name, bool *value, struct tl_error *error)
{
    const char *text = tl_argument(request, name);
    *value = text != NULL && strcmp(text, "true") == 0;
    return text == NULL || *value || strcmp(text, "false") == 0 ||
           tl_fail(error, TL_BAD_REQUEST, "%s is \"%.48s\"; write true or false", name, text);
}

bool tl_length_argument(const struct tl_request *request, const char *name, int64_t *length_us, struct tl_error *error)
{
    int given = 0;
    for (size_t i = 0; i < request->argument_count; i++) {
        const struct tl_argument *argument = &request->arguments[i];
        int form;
        if (!tl_is_time_name(tl_slice_of(argument->name), name, &form))
            continue;
        if (!tl_read_argument(argument->name, tl_slice_of(argument->value), form, length_us, error))
            return false;
        if (given++ > 0 || *length_us < 0)
            return tl_fail(error, TL_BAD_REQUEST, "%s is negative or given twice; give one length, like 2:00", name);
    }
    return true;
}
