/* Values on their way between JavaScript and C. The calls are those of bindings/javascript/addon.d.ts, and only
 * recorder.js makes them. */
#pragma once

#include <node_api.h>

#include "base/error.h"
#include "tickline/recorder.h"

enum { TL_NODE_ARGUMENTS = 5, TL_NODE_TEXTS = 4 };

/* One call from JavaScript. Reading an argument of the wrong type fills in the error, and gives a harmless value. So a
 * call reads them all, and then looks at `has_failed` once. */
struct tl_node_call {
    napi_env env;
    napi_value arguments[TL_NODE_ARGUMENTS];
    void *data; /* As it was given when the function was made. */
    bool has_failed;
    char *texts[TL_NODE_TEXTS];
    size_t text_count;
    struct tl_error error;
};

void tl_node_begin(struct tl_node_call *call, napi_env env, napi_callback_info info);
/* Frees the call's texts, and throws its error if it has failed. Otherwise it gives `result`. */
napi_value tl_node_end(struct tl_node_call *call, napi_value result);

/* `name` is for the error. Null and undefined give `absent`, or NULL for a text. */
void *tl_node_handle(struct tl_node_call *call);
double tl_node_number(struct tl_node_call *call, napi_value value, const char *name);
int64_t tl_node_whole(struct tl_node_call *call, napi_value value, const char *name, int64_t absent);
const char *tl_node_text(struct tl_node_call *call, napi_value value, const char *name);
/* The place of a text among some, or 0 if it is absent. The first of those is NULL. */
int tl_node_choice(struct tl_node_call *call, napi_value value, const char *name, const char *const *choices,
                   int count);

/* An object's options. Each is taken out as it is read, and the last call refuses any that is left. */
napi_value tl_node_option(struct tl_node_call *call, napi_value options, const char *name);
int tl_node_int_option(struct tl_node_call *call, napi_value options, const char *name);
void tl_node_refuse_other_options(struct tl_node_call *call, napi_value options);

/* A new object, and its fields. TL_UNKNOWN, an empty text and TL_OK give null. */
struct tl_node_object {
    napi_env env;
    napi_value value;
};

struct tl_node_object tl_node_new_object(napi_env env);
void tl_node_set_number(struct tl_node_object object, const char *name, int64_t number);
void tl_node_set_flag(struct tl_node_object object, const char *name, bool flag);
void tl_node_set_text(struct tl_node_object object, const char *name, const char *text);
void tl_node_set_error(struct tl_node_object object, const char *name, const struct tl_error *error);
void tl_node_set_health(struct tl_node_object object, enum tl_disk_state disk, enum tl_upload_state upload);
void tl_node_set_function(struct tl_node_object object, const char *name, napi_callback function, void *data);

/* An object with `code` and `detail`, of which recorder.js makes a Problem. */
napi_value tl_node_problem(napi_env env, const struct tl_error *error);
