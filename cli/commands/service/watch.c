/* Three threads share a viewer: one reads the event stream, one asks the time, and the first draws. */
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/id.h"
#include "cli/remote.h"
#include "cli/viewer.h"
#include "formats/answers/question.h"
#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "system/clocks.h"
#include "system/threads.h"

enum { MOST_LINE_BYTES = 1 << 16, LOST_AFTER_MS = 12000, RETRY_MS = 1000, QUICK_REQUESTS = 8 };

struct watch {
    struct tl_client feed, time;
    struct tl_worker reader, asker;
    tl_bytes line;
    int64_t requests, idle_after_us;

    struct tl_lock lock; /* For what follows. */
    struct cli_viewer viewer;
    bool connected, was_connected, stopping;
    struct tl_error trouble;
};

static struct tl_local_time local_time(void)
{
    return (struct tl_local_time){tl_system_session_clock(NULL).us};
}

static void set_deadline(struct watch *watch, struct tl_client *client, int64_t ms)
{
    tl_lock(&watch->lock);
    client->deadline_ms = watch->stopping ? 1 : tl_system_ms() + ms;
    tl_unlock(&watch->lock);
}

static void take_line(struct watch *watch, struct tl_slice line)
{
    if (tl_accept(&line, "data:") && line.length > 0)
        cli_viewer_hold(&watch->viewer, json_loadb(line.at, line.length, 0, NULL));
    else if (tl_slice_is(line, "event: deleted"))
        tl_error_set(&watch->trouble, TL_NO_SUCH_MATCH, "the match was deleted");
}

static bool take_bytes(void *context, const char *bytes, size_t length)
{
    struct watch *watch = context;
    bool ok = true;
    set_deadline(watch, &watch->feed, LOST_AFTER_MS);
    tl_lock(&watch->lock);
    if (!watch->connected && watch->was_connected)
        tl_clock_reset(watch->viewer.clock, local_time());
    watch->connected = watch->was_connected = true;
    for (size_t i = 0; ok && i < length; i++) {
        ok = watch->line.count < MOST_LINE_BYTES && TL_APPEND(watch->line, &bytes[i], 1);
        if (ok && bytes[i] == '\n') {
            take_line(watch, (struct tl_slice){(const char *)watch->line.items, watch->line.count - 1});
            watch->line.count = 0;
        }
    }
    tl_unlock(&watch->lock);
    return ok;
}

static int64_t read_feed(void *context)
{
    struct watch *watch = context;
    struct tl_error error = {.code = TL_UNAVAILABLE, .detail = "the service ended the stream"};
    tl_bytes problem = {0};
    char path[96];
    int length = snprintf(path, sizeof path, "/live?delay_us=%" PRId64, watch->viewer.delay_us);
    if (watch->idle_after_us != TL_UNKNOWN)
        snprintf(path + length, sizeof path - (size_t)length, "&idle_after_us=%" PRId64, watch->idle_after_us);
    watch->line.count = 0;
    set_deadline(watch, &watch->feed, LOST_AFTER_MS);
    tl_client_call(&watch->feed, &(struct tl_call){.path = path, .sink = take_bytes, .context = watch}, &problem,
                   &error);
    TL_RELEASE(problem);
    tl_lock(&watch->lock);
    watch->connected = false;
    if (watch->trouble.code != TL_NO_SUCH_MATCH)
        watch->trouble = error;
    tl_unlock(&watch->lock);
    return RETRY_MS;
}

static int64_t ask_time(void *context)
{
    struct watch *watch = context;
    json_t *answer;
    json_int_t received_us = TL_UNKNOWN;
    json_int_t sent_us = TL_UNKNOWN;
    set_deadline(watch, &watch->time, 2 * RETRY_MS);
    tl_lock(&watch->lock);
    tl_clock_sent(watch->viewer.clock, local_time(), ++watch->requests);
    tl_unlock(&watch->lock);
    bool answered = tl_client_json(&watch->time, &(struct tl_call){.path = "/v1/time"}, &answer, &(struct tl_error){0});
    json_unpack(answer, "{sI sI}", "received_us", &received_us, "sent_us", &sent_us);
    json_decref(answer);
    tl_lock(&watch->lock);
    if (answered)
        tl_clock_reply(watch->viewer.clock, local_time(),
                       (struct tl_time_reply){watch->requests, 0, {received_us}, {sent_us}});
    tl_unlock(&watch->lock);
    return watch->requests < QUICK_REQUESTS ? RETRY_MS / 10 : RETRY_MS;
}

static const char *state_of(const struct watch *watch)
{
    const json_t *shown = watch->viewer.shown;
    const char *outcome = tl_text_at(shown, "outcome");
    const char *phase = tl_text_at(shown, "phase");
    if (outcome != NULL)
        return strcmp(outcome, "ended") == 0 ? "ended" : "abandoned";
    if (!watch->connected && watch->was_connected)
        return "feed lost";
    if (shown == NULL)
        return "connecting";
    if (json_is_true(json_object_get(shown, "idle")))
        return "no uploads";
    if (phase != NULL && strcmp(phase, "lobby") == 0)
        return "lobby";
    return json_is_true(json_object_get(shown, "paused")) ? "paused" : "playing";
}

static struct tl_text time_of_day(int64_t utc_us)
{
    struct tl_text text = {"-"};
    if (utc_us != TL_UNKNOWN)
        snprintf(text.text, sizeof text.text, "%.10s",
                 tl_format_utc((struct tl_utc){utc_us}).text + strlen("2026-03-01T"));
    return text;
}

struct cues_text {
    char text[2 * sizeof(struct cli_label) + 64];
};

/* "  round 2  bomb 0:31.2", with only what the match has. */
static struct cues_text cues_of(const struct cli_viewer *viewer)
{
    struct cues_text out = {""};
    char *end = out.text;
    const char *period = tl_text_at(viewer->shown, "period");
    const char *label = tl_text_at(viewer->shown, "hud_label");
    if (period != NULL)
        end = stpcpy(stpcpy(end, "  "), cli_label(period).text);
    if (viewer->hud_us != TL_UNKNOWN) {
        end = stpcpy(stpcpy(end, "  "), label != NULL ? cli_label(label).text : "HUD");
        stpcpy(stpcpy(end, " "), tl_format_clock(viewer->hud_us, 1).text);
    }
    return out;
}

static struct tl_text milliseconds(const char *sign, int64_t us)
{
    struct tl_text text = {"-"};
    if (us != TL_UNKNOWN)
        snprintf(text.text, sizeof text.text, "%s%.1f ms", us < 0 ? "" : sign, (double)us / 1000);
    return text;
}

/* People know their wall clock, so the offset is shown from that, and not from the monotonic clock. */
static void print_state(const struct watch *watch, bool as_json, bool in_place)
{
    const struct tl_clock_reading *at = &watch->viewer.reading;
    int64_t timer_us = watch->viewer.timer_us;
    int64_t local_us = tl_system_utc_clock(NULL).us - (local_time().us - at->local.us);
    int64_t offset_us = at->server.us == TL_UNKNOWN ? TL_UNKNOWN : at->server.us - local_us;
    if (as_json)
        cli_print_json(json_pack(
            "{ss so so sI so so so sI ss? so ss?}", "state", state_of(watch), "match_us", tl_json_number(timer_us),
            "server_us", tl_json_number(at->server.us), "local_us", (json_int_t)local_us, "offset_us",
            tl_json_number(offset_us), "bound_us", tl_json_number(at->bound_us), "snapshot_age_us",
            tl_json_number(at->snapshot_age_us), "rejected", (json_int_t)at->rejected + watch->viewer.malformed,
            "period", tl_text_at(watch->viewer.shown, "period"), "hud_us", tl_json_number(watch->viewer.hud_us),
            "hud_label", tl_text_at(watch->viewer.shown, "hud_label")));
    else
        printf(in_place
                   ? "\r\033[K\033[1m%9s\033[0m  %s%s\n\033[Kserver %s  local %s  offset %s  bound %s  age %s\033[A\r"
                   : "%9s  %-10s%s  server %s  local %s  offset %s  bound %s  age %s\n",
               timer_us == TL_UNKNOWN ? "-:--" : tl_format_clock(timer_us, 1).text, state_of(watch),
               cues_of(&watch->viewer).text, time_of_day(at->server.us).text, time_of_day(local_us).text,
               milliseconds("+", offset_us).text, milliseconds("", at->bound_us).text,
               milliseconds("", at->snapshot_age_us).text);
    fflush(stdout);
}

/* A service that was never reached is more likely a wrong URL than an outage. */
static bool may_go_on(const struct watch *watch, struct tl_error *error)
{
    *error = watch->trouble;
    return error->code == TL_OK || (error->code == TL_UNAVAILABLE && watch->was_connected);
}

static bool draw_until_over(struct watch *watch, bool as_json, struct tl_error *error)
{
    enum { FRAME_MS = 50, LINE_MS = 1000 };
    bool in_place = !as_json && isatty(STDOUT_FILENO);
    const char *last_state = "connecting";
    bool ok = true;
    bool over = false;
    for (int64_t line_due_ms = tl_system_ms() + LINE_MS; ok && !over && !ferror(stdout); tl_sleep_ms(FRAME_MS)) {
        tl_lock(&watch->lock);
        cli_viewer_draw(&watch->viewer, local_time());
        const char *state = state_of(watch);
        ok = may_go_on(watch, error);
        over = json_is_string(json_object_get(watch->viewer.shown, "outcome"));
        if (ok && (in_place || strcmp(state, last_state) != 0 || tl_system_ms() >= line_due_ms)) {
            print_state(watch, as_json, in_place);
            line_due_ms = tl_system_ms() + LINE_MS;
        }
        last_state = state;
        tl_unlock(&watch->lock);
    }
    fputs(in_place ? "\n\n" : "", stdout);
    return ok;
}

static bool connect_twice(struct watch *watch, const char *url, struct tl_error *error)
{
    if (!tl_client_open(&watch->feed, url, cli_credentials(), error) || !tl_check_match_url(&watch->feed, error) ||
        !tl_client_open(&watch->time, url, cli_credentials(), error))
        return false;
    tl_client_leave_match(&watch->time);
    return true;
}

static bool watch_match(const char *url, const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *delay = cli_option(arguments, "delay");
    int64_t delay_us = 2 * TL_SECOND_US;
    if (delay != NULL && !tl_read_argument("--delay", tl_slice_of(delay), TL_AS_CLOCK, &delay_us, error))
        return false;
    if (delay_us < 0 || delay_us > 600 * TL_SECOND_US)
        return tl_fail(error, TL_BAD_REQUEST, "--delay is out of range; give 0 to 10:00");
    const char *idle_after = cli_option(arguments, "idle-after");
    struct watch watch = {.idle_after_us = TL_UNKNOWN};
    if (idle_after != NULL &&
        !tl_read_argument("--idle-after", tl_slice_of(idle_after), TL_AS_CLOCK, &watch.idle_after_us, error))
        return false;
    tl_lock_init(&watch.lock);
    cli_viewer_init(&watch.viewer, delay_us);
    bool ok = connect_twice(&watch, url, error) && tl_worker_start(&watch.asker, ask_time, &watch, error) &&
              tl_worker_start(&watch.reader, read_feed, &watch, error) &&
              draw_until_over(&watch, cli_option(arguments, "json") != NULL, error);
    tl_lock(&watch.lock);
    watch.stopping = true;
    watch.feed.deadline_ms = watch.time.deadline_ms = 1;
    tl_unlock(&watch.lock);
    tl_worker_stop(&watch.reader);
    tl_worker_stop(&watch.asker);
    tl_client_close(&watch.feed);
    tl_client_close(&watch.time);
    TL_RELEASE(watch.line);
    cli_viewer_release(&watch.viewer);
    return ok;
}

/* An outage is sat out once the service has answered. The id is left empty if no match is live. */
static bool find_live(struct tl_client *service, const char *prefix, struct cli_path *id, struct tl_error *error)
{
    struct cli_path path = {"/v1/matches?order=newest&limit=1&active_within=6:00:00"};
    json_t *page;
    cli_add_argument(&path, "prefix", prefix);
    bool ok = tl_client_json(service, &(struct tl_call){.path = path.text}, &page, error);
    const char *found = tl_text_at(json_array_get(json_object_get(page, "matches"), 0), "id");
    snprintf(id->text, sizeof id->text, "%s", found != NULL && tl_check_id(tl_slice_of(found), "", NULL) ? found : "");
    json_decref(page);
    return ok || (error->code == TL_UNAVAILABLE && service->has_reached);
}

static bool watch_series(const char *prefix, const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_client service;
    struct cli_path id;
    struct cli_path url;
    bool ok = cli_connect(&service, arguments->operands[0], error);
    for (; ok && !ferror(stdout) && (ok = find_live(&service, prefix, &id, error)); tl_sleep_ms(RETRY_MS)) {
        if (*id.text == '\0')
            continue;
        cli_note("watching %s", id.text);
        snprintf(url.text, sizeof url.text, "%.800s/v1/matches/%.128s", service.base, id.text);
        ok =
            watch_match(url.text, arguments, error) || error->code == TL_NO_SUCH_MATCH || error->code == TL_UNAVAILABLE;
    }
    tl_client_close(&service);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *prefix = cli_option(arguments, "prefix");
    return prefix != NULL ? watch_series(prefix, arguments, error)
                          : watch_match(arguments->operands[0], arguments, error);
}

const struct cli_command CLI_WATCH = {
    .name = "watch",
    .synopsis = "URL",
    .operands = 1,
    .summary = "Show a live match's timer until the match ends",
    .details =
        "It also shows the period and the HUD clock, the service's time and this machine's in UTC, their offset, the\n"
        "bound on its error, and the age of the last snapshot. If the feed is lost it says so, and "
        "reconnects.\n" CLI_REMOTE_HELP,
    .example = "tickline watch http://127.0.0.1:8420/v1/matches/final",
    .options =
        (const struct cli_option[]){
            {"delay", "T", "run this far behind, so as to stop on a pause's value (2)", 0, false},
            {"idle-after", "T", "stop the timers once there has been no upload for this long (1:00)", 0, false},
            {"prefix", "TEXT", "go from match to match among the ids that begin so; URL is then the service's own", 0,
             false},
            {"json", .help = "print a line of JSON each second and at each change"},
            {0}},
    .run = run,
};
