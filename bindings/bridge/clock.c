/* The client clock, with the names of a live stream's snapshots. */
#include "base/error.h"
#include "base/time_text.h"
#include "base/utf8.h"
#include "bindings/bridge/answer.h"
#include "bindings/bridge/bridge.h"
#include "formats/text/json.h"

static const char *const RUNS[] = {[TL_HUD_UP] = "up", [TL_HUD_DOWN] = "down", [TL_HUD_STILL] = "no"};

struct tl_client_clock *tl_bridge_new_clock(void)
{
    struct tl_clock_memory *memory = malloc(sizeof *memory);
    return memory != NULL ? tl_clock_init(memory) : NULL;
}

/* A browser's clock has fractions. What is absent is unknown, which the clock refuses where it needs a value. */
static int64_t number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    return json_is_number(value) && number >= -(double)TL_MAX_VALUE && number <= (double)TL_MAX_VALUE ? (int64_t)number
                                                                                                      : TL_UNKNOWN;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static bool take_snapshot(struct tl_client_clock *clock, struct tl_local_time now, const json_t *given)
{
    struct tl_match_snapshot all = {{number_at(given, "epoch"),
                                     {number_at(given, "server_us")},
                                     number_at(given, "frame"),
                                     {number_at(given, "match_us")},
                                     number_at(given, "restores"),
                                     json_is_true(json_object_get(given, "paused"))},
                                    .match_id = tl_max(0, number_at(given, "match_id")),
                                    .hud = {number_at(given, "hud_us")},
                                    .hud_paused = json_is_true(json_object_get(given, "hud_paused")),
                                    .hud_setting = tl_max(0, number_at(given, "hud_setting"))};
    for (enum tl_phase phase = TL_LOBBY; phase <= TL_POST; phase++)
        all.phase = strcmp(text_at(given, "phase"), tl_phase_name(phase)) == 0 ? phase : all.phase;
    for (enum tl_hud_runs runs = TL_HUD_UP; runs <= TL_HUD_STILL; runs++)
        all.hud_runs = strcmp(text_at(given, "hud_runs"), RUNS[runs]) == 0 ? runs : all.hud_runs;
    tl_mend_text(text_at(given, "period"), all.period, sizeof all.period);
    tl_mend_text(text_at(given, "hud_label"), all.hud_label, sizeof all.hud_label);
    return tl_clock_match_snapshot(clock, now, &all);
}

static json_t *draw(struct tl_client_clock *clock, struct tl_local_time now)
{
    struct tl_clock_reading at;
    tl_clock_draw(clock, now, &at);
    const struct {
        const char *name;
        int64_t value;
    } numbers[] = {{"local_us", at.local.us},     {"epoch", at.epoch},
                   {"rejected", at.rejected},     {"steps", at.steps},
                   {"raw_us", at.raw_us},         {"delay_us", at.delay_us},
                   {"spread_us", at.spread_us},   {"filtered_us", at.filtered_us},
                   {"applied_us", at.applied_us}, {"server_us", at.server.us},
                   {"bound_us", at.bound_us},     {"input_us", at.input.us},
                   {"display_us", at.display.us}, {"match_us", at.match.us},
                   {"frame", at.frame},           {"snapshot_age_us", at.snapshot_age_us},
                   {"match_id", at.match_id},     {"hud_us", at.hud.us}};
    json_t *reading = json_pack("{sb ss ss? ss? ss?}", "synced", at.synced, "phase", tl_phase_name(at.phase), "period",
                                at.period, "hud_label", at.hud_label, "hud_runs", RUNS[at.hud_runs]);
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        json_object_set_new(reading, numbers[i].name, tl_json_number(numbers[i].value));
    return reading;
}

static json_t *call_clock(struct tl_client_clock *clock, const char *call, const json_t *given)
{
    struct tl_local_time now = {number_at(given, "local_us")};
    if (strcmp(call, "draw") == 0)
        return draw(clock, now);
    if (strcmp(call, "snapshot") == 0)
        return json_boolean(take_snapshot(clock, now, given));
    if (strcmp(call, "reply") == 0)
        return json_boolean(tl_clock_reply(clock, now,
                                           (struct tl_time_reply){number_at(given, "request"),
                                                                  number_at(given, "epoch"),
                                                                  {number_at(given, "received_us")},
                                                                  {number_at(given, "sent_us")}}));
    if (strcmp(call, "sent") == 0)
        tl_clock_sent(clock, now, number_at(given, "request"));
    else if (strcmp(call, "margins") == 0)
        tl_clock_set_margins(clock, number_at(given, "lead_us"), number_at(given, "lag_us"));
    else
        tl_clock_reset(clock, now);
    return json_null();
}

char *tl_bridge_call_clock(struct tl_client_clock *clock, const char *call, const char *arguments)
{
    struct tl_error error;
    tl_bridge_begin();
    json_t *given = tl_json_parse_all(tl_slice_of(arguments), &error);
    bool ok = given != NULL && (number_at(given, "local_us") != TL_UNKNOWN ||
                                tl_fail(&error, TL_BAD_REQUEST, "the local time is no number; give microseconds"));
    json_t *answer = ok ? call_clock(clock, call, given) : NULL;
    json_decref(given);
    return tl_bridge_answer(answer, &error);
}
