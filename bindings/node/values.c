#include "bindings/node/values.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

/* The struct is large, and this is done for every frame. So only what must be is set. */
void tl_node_begin(struct tl_node_call *call, napi_env env, napi_callback_info info)
{
    call->env = env;
    call->has_failed = false;
    call->text_count = 0;
    napi_get_cb_info(env, info, &(size_t){TL_NODE_ARGUMENTS}, call->arguments, NULL, &call->data);
}

napi_value tl_node_end(struct tl_node_call *call, napi_value result)
{
    while (call->text_count > 0)
        free(call->texts[--call->text_count]);
    if (call->has_failed)
        napi_throw(call->env, tl_node_problem(call->env, &call->error));
    return call->has_failed ? NULL : result;
}

static void refuse(struct tl_node_call *call, const char *name, const char *wanted)
{
    if (!call->has_failed)
        tl_error_set(&call->error, TL_BAD_REQUEST, "%s is not %s; give one", name, wanted);
    call->has_failed = true;
}

static bool is_absent(const struct tl_node_call *call, napi_value value)
{
    napi_valuetype type = napi_undefined;
    napi_typeof(call->env, value, &type);
    return type == napi_undefined || type == napi_null;
}

void *tl_node_handle(struct tl_node_call *call)
{
    void *handle = NULL;
    if (napi_get_value_external(call->env, call->arguments[0], &handle) != napi_ok)
        call->has_failed = !tl_fail(&call->error, TL_CONFLICT, "it has been closed, or its pool has; open another");
    return handle;
}

double tl_node_number(struct tl_node_call *call, napi_value value, const char *name)
{
    double number = 0;
    if (napi_get_value_double(call->env, value, &number) != napi_ok && !is_absent(call, value))
        refuse(call, name, "a number");
    return number;
}

int64_t tl_node_whole(struct tl_node_call *call, napi_value value, const char *name, int64_t absent)
{
    double number = 0;
    bool is_number = napi_get_value_double(call->env, value, &number) == napi_ok;
    if (is_number && number >= -(double)TL_MAX_VALUE && number <= (double)TL_MAX_VALUE &&
        number == (double)(int64_t)number)
        return (int64_t)number;
    if (absent == TL_UNKNOWN || !is_absent(call, value))
        refuse(call, name, "a whole number");
    return absent;
}

const char *tl_node_text(struct tl_node_call *call, napi_value value, const char *name)
{
    size_t length = 0;
    if (napi_get_value_string_utf8(call->env, value, NULL, 0, &length) != napi_ok) {
        if (!is_absent(call, value))
            refuse(call, name, "a string");
        return NULL;
    }
    char *text = call->text_count < TL_NODE_TEXTS ? malloc(length + 1) : NULL;
    if (text == NULL) {
        call->has_failed = !tl_no_memory(&call->error);
        return NULL;
    }
    call->texts[call->text_count++] = text;
    napi_get_value_string_utf8(call->env, value, text, length + 1, &length);
    /* A NUL would cut it short. A byte that is no UTF-8 is mended in a label, and refused in an id. */
    for (char *nul; (nul = memchr(text, '\0', length)) != NULL;)
        *nul = '\xFF';
    return text;
}

int tl_node_choice(struct tl_node_call *call, napi_value value, const char *name, const char *const *choices, int count)
{
    const char *text = tl_node_text(call, value, name);
    for (int i = 1; text != NULL && i < count; i++) {
        if (strcmp(text, choices[i]) == 0)
            return i;
    }
    if (text != NULL && !call->has_failed)
        call->has_failed = !tl_fail(&call->error, TL_BAD_REQUEST, "%s is unknown; give one such as \"%s\" or \"%s\"",
                                    name, choices[1], choices[2]);
    return 0;
}

napi_value tl_node_option(struct tl_node_call *call, napi_value options, const char *name)
{
    napi_value key = NULL;
    napi_value value = NULL;
    napi_create_string_utf8(call->env, name, NAPI_AUTO_LENGTH, &key);
    napi_get_property(call->env, options, key, &value);
    napi_delete_property(call->env, options, key, NULL);
    return value;
}

int tl_node_int_option(struct tl_node_call *call, napi_value options, const char *name)
{
    return (int)tl_max(INT_MIN, tl_min(tl_node_whole(call, tl_node_option(call, options, name), name, 0), INT_MAX));
}

void tl_node_refuse_other_options(struct tl_node_call *call, napi_value options)
{
    napi_value names = NULL;
    napi_value first = NULL;
    char name[64];
    napi_get_property_names(call->env, options, &names);
    napi_get_element(call->env, names, 0, &first);
    if (!call->has_failed && napi_get_value_string_utf8(call->env, first, name, sizeof name, NULL) == napi_ok)
        call->has_failed = !tl_fail(&call->error, TL_BAD_REQUEST,
                                    "there is no option \"%s\" here; options are spelled as in tick_rate", name);
}

struct tl_node_object tl_node_new_object(napi_env env)
{
    struct tl_node_object object = {env};
    napi_create_object(env, &object.value);
    return object;
}

/* NULL sets null. */
static void set(struct tl_node_object object, const char *name, napi_value value)
{
    if (value == NULL)
        napi_get_null(object.env, &value);
    napi_set_named_property(object.env, object.value, name, value);
}

void tl_node_set_number(struct tl_node_object object, const char *name, int64_t number)
{
    napi_value value = NULL;
    if (number != TL_UNKNOWN)
        napi_create_int64(object.env, number, &value);
    set(object, name, value);
}

void tl_node_set_flag(struct tl_node_object object, const char *name, bool flag)
{
    napi_value value = NULL;
    napi_get_boolean(object.env, flag, &value);
    set(object, name, value);
}

void tl_node_set_text(struct tl_node_object object, const char *name, const char *text)
{
    napi_value value = NULL;
    if (text != NULL && *text != '\0')
        napi_create_string_utf8(object.env, text, NAPI_AUTO_LENGTH, &value);
    set(object, name, value);
}

napi_value tl_node_problem(napi_env env, const struct tl_error *error)
{
    struct tl_node_object problem = tl_node_new_object(env);
    tl_node_set_text(problem, "code", tl_code_name(error->code));
    tl_node_set_text(problem, "detail", error->detail);
    return problem.value;
}

void tl_node_set_error(struct tl_node_object object, const char *name, const struct tl_error *error)
{
    set(object, name, error->code != TL_OK ? tl_node_problem(object.env, error) : NULL);
}

void tl_node_set_health(struct tl_node_object object, enum tl_disk_state disk, enum tl_upload_state upload)
{
    static const char *const DISK[] = {
        [TL_DISK_OK] = "ok", [TL_DISK_STALLED] = "stalled", [TL_DISK_FAILING] = "failing"};
    static const char *const UPLOAD[] = {[TL_UPLOAD_OFF] = "off",
                                         [TL_UPLOAD_OK] = "ok",
                                         [TL_UPLOAD_RETRYING] = "retrying",
                                         [TL_UPLOAD_STOPPED] = "stopped"};
    tl_node_set_text(object, "disk", DISK[disk]);
    tl_node_set_text(object, "upload", UPLOAD[upload]);
}

void tl_node_set_function(struct tl_node_object object, const char *name, napi_callback function, void *data)
{
    napi_value value = NULL;
    napi_create_function(object.env, name, NAPI_AUTO_LENGTH, function, data, &value);
    set(object, name, value);
}
