#include "cli/commands/push/push_server.h"

#include <inttypes.h>

#include "cli/commands/push/pushing.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/server_logs.h"
#include "cli/source.h"
#include "formats/games/game.h"
#include "formats/records/formats.h"
#include "formats/servers/match.h"
#include "formats/servers/server_log.h"
#include "formats/text/json.h"
#include "system/clocks.h"
#include "system/disk.h"

enum { POLL_MS = 250 };

struct pushing {
    struct tl_reading settings; /* It has the options and the calendar, and reads nothing. */
    struct cli_server_logs logs;
    bool sends_each;
    struct tl_client service;
    const char *id;
    int64_t ids_before; /* Those whose matches were over before these logs begin. */

    /* What the service has been told. */
    struct tl_server_verdict sent;
    size_t facts_sent;
    bool is_done;
};

static struct cli_path id_at(const struct pushing *pushing, int64_t index)
{
    struct cli_path id;
    snprintf(id.text, sizeof id.text, pushing->sends_each ? "%s-%" PRId64 : "%s", pushing->id,
             pushing->ids_before + index + 1);
    return id;
}

/* A follower sits out any outage, since its file loses nothing meanwhile. */
static bool should_retry(struct pushing *pushing, int *failures, const struct tl_error *error)
{
    if (!pushing->logs.follows || error->code != TL_UNAVAILABLE)
        return false;
    if (*failures == 0)
        cli_note("retrying: %s", error->detail);
    cli_back_off(&pushing->service, (int)tl_min((*failures)++, 4));
    return true;
}

/* `reply` is NULL if the service has no such match, or if that is another log's. */
static bool ask(struct pushing *pushing, const char *method, int64_t index, const char *route, json_t **reply,
                struct tl_error *error)
{
    struct cli_path path;
    tl_bytes body = {0};
    bool ok;
    snprintf(path.text, sizeof path.text, "/v1/matches/%.200s%.200s", id_at(pushing, index).text, route);
    for (int failures = 0;
         !(ok = tl_client_call(&pushing->service, &(struct tl_call){method, path.text}, &body, error)) &&
         should_retry(pushing, &failures, error);)
        body.count = 0;
    *reply = !ok ? NULL : body.count > 0 ? tl_json_from(body.items, body.count) : json_null();
    TL_RELEASE(body);
    return ok || error->code == TL_NO_SUCH_MATCH || error->code == TL_CONFLICT;
}

/* A follower that starts again may find that its oldest files have been removed. Their matches keep their ids. */
static bool pass_earlier_ids(struct pushing *pushing, struct tl_error *error)
{
    struct tl_text first = tl_format_utc((struct tl_utc){pushing->logs.facts.list.items[0].us});
    for (;; pushing->ids_before++) {
        json_t *summary;
        if (!ask(pushing, NULL, 0, "", &summary, error))
            return false;
        const char *start = tl_text_at(summary, "start_utc");
        bool is_earlier = start != NULL && strcmp(start, first.text) < 0;
        json_decref(summary);
        if (!is_earlier)
            return true;
    }
}

static bool withdraw_from(struct pushing *pushing, int64_t index, struct tl_error *error)
{
    struct tl_log_source source = tl_source_of_facts(&pushing->logs.facts);
    char route[96];
    snprintf(route, sizeof route, "/withdraw?source=%" PRId64 "&latest_us=%" PRId64, source.log, source.latest_us);
    for (json_t *reply;; index++) {
        if (!ask(pushing, "POST", index, route, &reply, error))
            return false;
        if (reply == NULL)
            return true;
        json_decref(reply);
        cli_note("%s was no match of its own after all, and is withdrawn", id_at(pushing, index).text);
    }
}

static bool send_match(struct pushing *pushing, const struct tl_server_verdict *verdict, size_t index,
                       struct tl_error *error)
{
    const struct tl_server_match *match = tl_shown_match(verdict, index);
    struct cli_path id = id_at(pushing, (int64_t)index);
    struct tl_timeline file = tl_timeline_empty();
    struct tl_reading reading = {.batch.draft = &file, .adapter.calendar = pushing->settings.adapter.calendar};
    bool is_final = !pushing->logs.follows || match->outcome != TL_NO_OUTCOME;
    bool is_told = index < pushing->sent.matches.count && pushing->sent.matches.items[index].outcome == match->outcome;
    json_t *receipt = NULL;
    reading.adapter.calendar.is_unsure &= index + 1 >= verdict->matches.count;
    bool ok = tl_write_server_match(&reading, &pushing->logs.facts, verdict, match, error);
    if (ok && is_final && tl_end_game(&reading, false))
        tl_warn_of_whole(&reading);
    for (int failures = 0; ok && (receipt = cli_merge(&pushing->service, id.text, &file, error)) == NULL;)
        ok = should_retry(pushing, &failures, error) || tl_fail_within(error, "%s", id.text);
    if (ok && is_final && !is_told) {
        cli_progress_end();
        cli_note_warnings(id.text, "line", reading.warnings);
        flockfile(stdout);
        printf("%s: ", id.text);
        cli_print_receipt(id.text, receipt);
        funlockfile(stdout);
    }
    json_decref(receipt);
    tl_reading_release(&reading);
    tl_timeline_release(&file);
    return ok;
}

static bool send_each(struct pushing *pushing, const struct tl_server_verdict *verdict, struct tl_error *error)
{
    const struct tl_server_verdict *sent = &pushing->sent;
    bool is_first = pushing->facts_sent == 0;
    size_t count = pushing->logs.follows ? tl_count_shown(verdict) : verdict->matches.count;
    if (is_first && pushing->logs.follows && !pass_earlier_ids(pushing, error))
        return false;
    for (size_t i = (size_t)tl_max(pushing->settings.adapter.options.pick - 1, 0); i < count; i++) {
        if (tl_may_have_changed(&pushing->logs.facts, tl_shown_match(verdict, i),
                                i < sent->matches.count ? &sent->matches.items[i] : NULL, pushing->facts_sent) &&
            !send_match(pushing, verdict, i, error))
            return false;
    }
    if (count == 0 && !pushing->logs.follows)
        return tl_fail(error, TL_EMPTY_BATCH, "the log has no match; tickline info shows what it has");
    return (!is_first && tl_count_shown(sent) <= count) ||
           withdraw_from(pushing, (int64_t)tl_count_shown(verdict), error);
}

static bool send_picked(struct pushing *pushing, const struct tl_server_verdict *verdict, struct tl_error *error)
{
    size_t picked = tl_picked_match(verdict, pushing->settings.adapter.options.pick);
    if (picked >= tl_count_shown(verdict))
        return true;
    enum tl_outcome outcome = tl_shown_match(verdict, picked)->outcome;
    pushing->is_done = outcome == TL_ENDED || (outcome == TL_ABANDONED && pushing->settings.adapter.options.pick > 0);
    return send_match(pushing, verdict, picked, error);
}

static bool send_news(struct pushing *pushing, struct tl_error *error)
{
    struct tl_facts *facts = &pushing->logs.facts;
    int64_t latest_us = facts->state.latest_us;
    struct tl_server_verdict verdict;
    if (!cli_read_server_logs(&pushing->logs, error))
        return false;
    if (facts->list.count == pushing->facts_sent && facts->state.latest_us == latest_us)
        return true;
    bool ok = (tl_judge(facts, &verdict) || tl_no_memory(error)) &&
              (pushing->sends_each ? send_each : send_picked)(pushing, &verdict, error);
    tl_server_verdict_release(&pushing->sent);
    pushing->sent = verdict;
    pushing->facts_sent = facts->list.count;
    return ok;
}

static bool prepare(struct pushing *pushing, const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_reading *settings = &pushing->settings;
    struct tl_log_options *options = &settings->adapter.options;
    if (!cli_read_log_options(arguments, options, error) ||
        !cli_connect_to_match(&pushing->service, arguments->operands[1], error))
        return false;
    pushing->id = tl_client_leave_match(&pushing->service);
    settings->adapter.calendar.zone = options->zone;
    settings->lacks_zone = options->zone == NULL;
    bool is_log = pushing->logs.follows || strcmp(pushing->logs.path, "-") == 0 || cli_is_folder(pushing->logs.path) ||
                  cli_is_server_log(pushing->logs.path);
    return !is_log || (tl_check_log_options(options, TL_GAMES_FILE, error) && tl_check_storable(settings, error)) ||
           tl_fail_within(error, "%s", cli_name_of(pushing->logs.path));
}

bool cli_push_server_logs(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct pushing pushing = {.sends_each = cli_option(arguments, "each") != NULL};
    const char *path = arguments->operands[0];
    pushing.logs =
        (struct cli_server_logs){path, &pushing.settings.adapter.calendar, cli_option(arguments, "follow") != NULL};
    if (cli_option(arguments, "whole-match") != NULL || (pushing.logs.follows && strcmp(path, "-") == 0))
        return tl_fail(error, TL_BAD_REQUEST, "--follow needs a named file, and a server's log takes no --whole-match");
    bool ok = prepare(&pushing, arguments, error) &&
              (!pushing.logs.follows || tl_disk_has(path) ||
               tl_fail(error, TL_BAD_FILE, "%.600s: there is no such file or folder", path));
    while (ok && (ok = send_news(&pushing, error)) && pushing.logs.follows && !pushing.is_done)
        tl_sleep_ms(POLL_MS);
    tl_client_close(&pushing.service);
    tl_server_verdict_release(&pushing.sent);
    cli_close_server_logs(&pushing.logs);
    tl_reading_release(&pushing.settings);
    return ok;
}
