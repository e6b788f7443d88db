#include "bindings/node/recorder.h"

#include "recorder/state.h"
#include "tickline_clock.h"

static const char *const RUNS[] = {[TL_HUD_UP] = "up", [TL_HUD_DOWN] = "down", [TL_HUD_STILL] = "no"};
static const char *const BY[] = {[TL_HUD_BY_TIME] = "time", [TL_HUD_BY_FRAMES] = "frames"};

/* Each of these reads the rest of a call's arguments, and unless one is wrong records what they say. */
typedef enum tl_code recording(struct tl_node_call *call, struct tl_recorder *recorder);

#define UNLESS_FAILED(recorded) (call->has_failed ? TL_OK : (recorded))

static enum tl_code frame(struct tl_node_call *call, struct tl_recorder *recorder)
{
    int64_t number = tl_node_whole(call, call->arguments[1], "the frame", TL_UNKNOWN);
    return UNLESS_FAILED(tl_recorder_frame(recorder, number));
}

#define EACH_EVENT(X) X(start) X(restart) X(pause) X(resume) X(period) X(mark) X(end) X(abandon)
#define EVENT(name) \
    static enum tl_code event_##name(struct tl_node_call *call, struct tl_recorder *recorder) \
    { \
        const char *label = tl_node_text(call, call->arguments[1], "the label"); \
        return UNLESS_FAILED(tl_recorder_##name(recorder, label)); \
    }
EACH_EVENT(EVENT)

static enum tl_code restore(struct tl_node_call *call, struct tl_recorder *recorder)
{
    struct tl_match_time to = {tl_node_whole(call, call->arguments[1], "match_us", TL_UNKNOWN)};
    const char *label = tl_node_text(call, call->arguments[2], "the label");
    return UNLESS_FAILED(tl_recorder_restore(recorder, to, label));
}

static enum tl_code restore_to_frame(struct tl_node_call *call, struct tl_recorder *recorder)
{
    int64_t number = tl_node_whole(call, call->arguments[1], "the frame", TL_UNKNOWN);
    int64_t epoch = tl_node_whole(call, call->arguments[2], "the epoch", TL_ANY_EPOCH);
    const char *label = tl_node_text(call, call->arguments[3], "the label");
    return UNLESS_FAILED(tl_restore_to_synced(recorder, NULL, epoch, number, label));
}

static enum tl_code restore_to_period(struct tl_node_call *call, struct tl_recorder *recorder)
{
    const char *period = tl_node_text(call, call->arguments[1], "the period");
    const char *label = tl_node_text(call, call->arguments[2], "the label");
    return UNLESS_FAILED(tl_restore_to_synced(recorder, period != NULL ? period : "", 0, 0, label));
}

static enum tl_code hud(struct tl_node_call *call, struct tl_recorder *recorder)
{
    struct tl_hud_time time = {tl_node_whole(call, call->arguments[1], "hud_us", TL_UNKNOWN)};
    int runs = tl_node_choice(call, call->arguments[2], "runs", RUNS, TL_COUNT(RUNS));
    int by = tl_node_choice(call, call->arguments[3], "by", BY, TL_COUNT(BY));
    const char *label = tl_node_text(call, call->arguments[4], "the label");
    return UNLESS_FAILED(tl_recorder_hud(recorder, time, (enum tl_hud_runs)runs, (enum tl_hud_by)by, label));
}

static enum tl_code tag(struct tl_node_call *call, struct tl_recorder *recorder)
{
    const char *name = tl_node_text(call, call->arguments[1], "the name");
    const char *value = tl_node_text(call, call->arguments[2], "the value");
    return UNLESS_FAILED(tl_recorder_tag(recorder, name, value));
}

static enum tl_code set_tick_rate(struct tl_node_call *call, struct tl_recorder *recorder)
{
    double rate = tl_node_number(call, call->arguments[1], "the tick rate");
    return UNLESS_FAILED(tl_recorder_set_tick_rate(recorder, rate));
}

static enum tl_code new_epoch(struct tl_node_call *call, struct tl_recorder *recorder)
{
    return UNLESS_FAILED(tl_recorder_new_epoch(recorder));
}

static enum tl_code leave(struct tl_node_call *call, struct tl_recorder *recorder)
{
    call->has_failed = call->has_failed || !tl_recorder_close(recorder, &call->error);
    return TL_OK;
}

/* Each of these gives an object's fields. */
typedef void asking(struct tl_node_call *call, struct tl_recorder *recorder, struct tl_node_object answer);

static void status(struct tl_node_call *call, struct tl_recorder *recorder, struct tl_node_object answer)
{
    (void)call;
    struct tl_recorder_status all;
    tl_recorder_status_of(recorder, &all);
    tl_node_set_flag(answer, "recovered", all.recovered);
    tl_node_set_number(answer, "epoch", all.epoch);
    tl_node_set_number(answer, "synced", all.synced);
    tl_node_set_number(answer, "uploaded", all.uploaded);
    tl_node_set_number(answer, "dropped_frames", all.dropped_frames);
    tl_node_set_number(answer, "dropped_events", all.dropped_events);
    tl_node_set_number(answer, "mended_labels", all.mended_labels);
    tl_node_set_health(answer, all.disk, all.upload);
    tl_node_set_error(answer, "disk_error", &all.disk_error);
    tl_node_set_error(answer, "upload_error", &all.upload_error);
    tl_node_set_error(answer, "drop_error", &all.drop_error);
}

static void now(struct tl_node_call *call, struct tl_recorder *recorder, struct tl_node_object answer)
{
    (void)call;
    struct tl_instant instant = tl_recorder_now(recorder);
    tl_node_set_number(answer, "epoch", instant.epoch);
    tl_node_set_number(answer, "session_us", instant.session.us);
}

static void time_reply(struct tl_node_call *call, struct tl_recorder *recorder, struct tl_node_object answer)
{
    int64_t request = tl_node_whole(call, call->arguments[1], "the request", TL_UNKNOWN);
    struct tl_instant received = {tl_node_whole(call, call->arguments[2], "the epoch", TL_UNKNOWN),
                                  {tl_node_whole(call, call->arguments[3], "session_us", TL_UNKNOWN)}};
    struct tl_time_reply reply;
    tl_recorder_answer(recorder, request, received, &reply);
    tl_node_set_number(answer, "request", reply.request);
    tl_node_set_number(answer, "epoch", reply.epoch);
    tl_node_set_number(answer, "received_us", reply.received.us);
    tl_node_set_number(answer, "sent_us", reply.sent.us);
}

static void snapshot(struct tl_node_call *call, struct tl_recorder *recorder, struct tl_node_object answer)
{
    (void)call;
    struct tl_match_snapshot all;
    tl_recorder_match_snapshot(recorder, &all);
    tl_node_set_number(answer, "epoch", all.snapshot.epoch);
    tl_node_set_number(answer, "server_us", all.snapshot.server.us);
    tl_node_set_number(answer, "frame", all.snapshot.frame);
    tl_node_set_number(answer, "match_us", all.snapshot.match.us);
    tl_node_set_number(answer, "restores", all.snapshot.restores);
    tl_node_set_flag(answer, "paused", all.snapshot.paused);
    tl_node_set_number(answer, "match_id", all.match_id);
    tl_node_set_text(answer, "phase", tl_phase_name(all.phase));
    tl_node_set_text(answer, "period", all.period);
    tl_node_set_number(answer, "hud_us", all.hud.us);
    tl_node_set_text(answer, "hud_label", all.hud_label);
    tl_node_set_text(answer, "hud_runs", RUNS[all.hud_runs]);
    tl_node_set_flag(answer, "hud_paused", all.hud_paused);
    tl_node_set_number(answer, "hud_setting", all.hud_setting);
}

/* clang-format off */
#define EVENT_ROW(name) {#name, event_##name},
static const struct row {
    const char *name;
    recording *record;
    asking *ask;
} CALLS[] = {
    EACH_EVENT(EVENT_ROW)
    {"frame", frame},
    {"restore", restore},
    {"restore_to_frame", restore_to_frame},
    {"restore_to_period", restore_to_period},
    {"hud", hud},
    {"tag", tag},
    {"set_tick_rate", set_tick_rate},
    {"new_epoch", new_epoch},
    {"leave", leave},
    {"status", .ask = status},
    {"now", .ask = now},
    {"answer", .ask = time_reply},
    {"snapshot", .ask = snapshot},
};
/* clang-format on */

static napi_value on_call(napi_env env, napi_callback_info info)
{
    struct tl_node_call call;
    tl_node_begin(&call, env, info);
    const struct row *row = call.data;
    struct tl_recorder *recorder = tl_node_handle(&call);
    struct tl_node_object answer = {0};
    if (recorder != NULL && row->ask != NULL) {
        answer = tl_node_new_object(env);
        row->ask(&call, recorder, answer);
    } else if (recorder != NULL && row->record(&call, recorder) != TL_OK) {
        call.error = recorder->game.dropped.latest;
        call.has_failed = true;
    }
    return tl_node_end(&call, answer.value);
}

void tl_node_add_recorder_calls(struct tl_node_object module)
{
    for (const struct row *row = CALLS; row < CALLS + TL_COUNT(CALLS); row++)
        tl_node_set_function(module, row->name, on_call, (void *)row);
}
