/* The pool's calls, and the module. Those that may wait for a disk or a service run on one of Node's threads, and give
 * a promise. */
#include <stdlib.h>
#include <string.h>

#include "bindings/node/recorder.h"

struct task {
    enum { OPEN, PUMP, CLOSE } kind;
    struct tl_node_call call; /* It holds the texts of the options, and the error. */
    const char *folder;
    struct tl_pool_options options;
    struct tl_pool *pool;
    napi_deferred promise;
    napi_async_work work;
};

/* The pool's threads must not outlive the worker or the process that opened it. */
static void close_at_exit(void *pool)
{
    tl_pool_close(pool, NULL);
}

static void perform(napi_env env, void *context)
{
    (void)env;
    struct task *task = context;
    struct tl_error *error = &task->call.error;
    if (task->kind == OPEN)
        task->call.has_failed = (task->pool = tl_pool_open(task->folder, &task->options, error)) == NULL;
    else
        task->call.has_failed = !(task->kind == PUMP ? tl_pool_pump : tl_pool_close)(task->pool, error);
}

static void settle(napi_env env, napi_status status, void *context)
{
    (void)status;
    struct task *task = context;
    napi_value result = NULL;
    napi_get_undefined(env, &result);
    if (task->kind == OPEN && task->pool != NULL) {
        napi_add_env_cleanup_hook(env, close_at_exit, task->pool);
        napi_create_external(env, task->pool, NULL, NULL, &result);
    }
    if (task->call.has_failed)
        napi_reject_deferred(env, task->promise, tl_node_problem(env, &task->call.error));
    else
        napi_resolve_deferred(env, task->promise, result);
    task->call.has_failed = false;
    tl_node_end(&task->call, NULL);
    napi_delete_async_work(env, task->work);
    free(task);
}

static napi_value begin(struct task *given)
{
    napi_env env = given->call.env;
    struct task *task = given->call.has_failed ? NULL : malloc(sizeof *task);
    if (task == NULL) {
        given->call.has_failed = given->call.has_failed || !tl_no_memory(&given->call.error);
        return tl_node_end(&given->call, NULL);
    }
    *task = *given;
    if (task->kind == CLOSE)
        napi_remove_env_cleanup_hook(env, close_at_exit, task->pool);
    napi_value name = NULL;
    napi_value promise = NULL;
    napi_create_string_utf8(env, "tickline", NAPI_AUTO_LENGTH, &name);
    napi_create_promise(env, &task->promise, &promise);
    napi_create_async_work(env, NULL, name, perform, settle, task, &task->work);
    napi_queue_async_work(env, task->work);
    return promise; /* NOLINT(clang-analyzer-unix.Malloc): `settle` frees the task. */
}

static napi_value open_pool(napi_env env, napi_callback_info info)
{
    struct task task = {OPEN};
    struct tl_node_call *call = &task.call;
    tl_node_begin(call, env, info);
    napi_value given = call->arguments[1];
    task.folder = tl_node_text(call, call->arguments[0], "the folder");
    if (task.folder == NULL && !call->has_failed)
        call->has_failed = !tl_fail(&call->error, TL_BAD_REQUEST, "a pool needs a folder; name one");
    task.options.url = tl_node_text(call, tl_node_option(call, given, "url"), "url");
    task.options.token = tl_node_text(call, tl_node_option(call, given, "token"), "token");
    task.options.ca_file = tl_node_text(call, tl_node_option(call, given, "ca_file"), "ca_file");
    task.options.flush_ms = tl_node_int_option(call, given, "flush_ms");
    task.options.close_wait_ms = tl_node_int_option(call, given, "close_wait_ms");
    task.options.resume_within_ms = tl_node_int_option(call, given, "resume_within_ms");
    task.options.most_bytes = tl_node_whole(call, tl_node_option(call, given, "most_bytes"), "most_bytes", 0);
    napi_get_value_bool(env, tl_node_option(call, given, "remove_sent"), &task.options.remove_sent);
    tl_node_refuse_other_options(call, given);
    return begin(&task);
}

static napi_value pump_or_close(napi_env env, napi_callback_info info)
{
    struct task task = {0};
    tl_node_begin(&task.call, env, info);
    task.kind = task.call.data != NULL ? CLOSE : PUMP;
    task.pool = tl_node_handle(&task.call);
    return begin(&task);
}

/* For a process that is about to exit, and so has no event loop to hold up. */
static napi_value pump_now(napi_env env, napi_callback_info info)
{
    struct tl_node_call call;
    tl_node_begin(&call, env, info);
    struct tl_pool *pool = tl_node_handle(&call);
    if (pool != NULL)
        tl_pool_pump(pool, NULL);
    return tl_node_end(&call, NULL);
}

static napi_value open_recorder(napi_env env, napi_callback_info info)
{
    struct tl_node_call call;
    tl_node_begin(&call, env, info);
    struct tl_pool *pool = tl_node_handle(&call);
    const char *id = tl_node_text(&call, call.arguments[1], "the id");
    napi_value given = call.arguments[2];
    struct tl_recorder_options options = {0};
    options.tick_rate = tl_node_number(&call, tl_node_option(&call, given, "tick_rate"), "tick_rate");
    options.tick_window_us = tl_node_whole(&call, tl_node_option(&call, given, "tick_window_us"), "tick_window_us", 0);
    options.queue_frames = tl_node_int_option(&call, given, "queue_frames");
    options.queue_events = tl_node_int_option(&call, given, "queue_events");
    tl_node_refuse_other_options(&call, given);

    struct tl_recorder *recorder = call.has_failed ? NULL : tl_pool_recorder(pool, id, &options, &call.error);
    napi_value handle = NULL;
    call.has_failed = recorder == NULL;
    if (recorder != NULL)
        napi_create_external(env, recorder, NULL, NULL, &handle);
    return tl_node_end(&call, handle);
}

static napi_value pool_status(napi_env env, napi_callback_info info)
{
    struct tl_node_call call;
    tl_node_begin(&call, env, info);
    struct tl_pool *pool = tl_node_handle(&call);
    if (pool == NULL)
        return tl_node_end(&call, NULL);

    struct tl_pool_status all;
    struct tl_node_object answer = tl_node_new_object(env);
    tl_pool_status_of(pool, &all);
    tl_node_set_number(answer, "open", all.open);
    tl_node_set_number(answer, "owed", all.owed);
    tl_node_set_number(answer, "refused", all.refused);
    tl_node_set_number(answer, "renamed", all.renamed);
    tl_node_set_number(answer, "bytes", all.bytes);
    tl_node_set_health(answer, all.disk, all.upload);
    tl_node_set_error(answer, "disk_error", &all.disk_error);
    tl_node_set_error(answer, "upload_error", &all.upload_error);
    tl_node_set_error(answer, "refusal", &all.refusal);
    return tl_node_end(&call, answer.value);
}

NAPI_MODULE_EXPORT int32_t node_api_module_get_api_version_v1(void);
NAPI_MODULE_EXPORT napi_value napi_register_module_v1(napi_env env, napi_value exports);

NAPI_MODULE_INIT()
{
    struct tl_node_object module = {env, exports};
    tl_node_set_function(module, "open", open_pool, NULL);
    tl_node_set_function(module, "pump", pump_or_close, NULL);
    tl_node_set_function(module, "close", pump_or_close, "closes");
    tl_node_set_function(module, "pump_now", pump_now, NULL);
    tl_node_set_function(module, "recorder", open_recorder, NULL);
    tl_node_set_function(module, "pool_status", pool_status, NULL);
    tl_node_add_recorder_calls(module);
    return exports;
}
