#include "cli/remote.h"

#include "cli/parallel.h"
#include "cli/progress.h"
#include "client/uploader.h"
#include "formats/answers/question.h"
#include "formats/text/media_types.h"
#include "system/clocks.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/file_write.h"
#include "timeline/tkl/parts.h"

/* A service that has never answered is more likely a wrong URL than an outage. */
enum { UNREACHED_PATIENCE_MS = 4000, PATIENCE_MS = 60000, HTTP_TOO_LARGE = 413 };

bool cli_upload(struct tl_uploader *uploader, const struct tl_timeline *timeline, bool patient, struct tl_error *error)
{
    for (int64_t worked_ms = tl_system_ms();;) {
        enum tl_progress progress = tl_uploader_step(uploader, timeline, error);
        cli_progress_at(uploader->held.stored);
        if (progress == TL_CAUGHT_UP || progress == TL_GAVE_UP)
            return progress == TL_CAUGHT_UP;
        if (progress == TL_MORE_TO_SEND) {
            worked_ms = tl_system_ms();
            continue;
        }
        int64_t backoff_ms = tl_uploader_backoff_ms(uploader);
        int64_t patience_ms = uploader->client->has_reached ? PATIENCE_MS : UNREACHED_PATIENCE_MS;
        if (error->code == TL_UNAUTHORIZED || (!patient && tl_system_ms() + backoff_ms - worked_ms > patience_ms))
            return false;
        if (uploader->failures == 1 && (patient || uploader->client->has_reached))
            cli_note("retrying: %s", error->detail);
        tl_sleep_ms(backoff_ms);
    }
}

/* For a proxy that takes only small bodies. Batches add records, tags and doubts as a merge would, but cannot be
 * trusted with more than that. */
static bool fits_in_batches(const struct tl_timeline *file)
{
    struct tl_part part;
    bool fits = file->trail.count == 0;
    for (size_t at = 0; tl_next_part(file->parts, &at, &part);)
        fits &= part.type == TL_BLOCK_DOUBTS || part.type == TL_BLOCK_SOURCE;
    return fits;
}

static json_t *send_in_batches(struct tl_client *client, const char *id, const struct tl_timeline *file,
                               struct tl_error *error)
{
    struct tl_uploader uploader = {client, id};
    bool ok = (fits_in_batches(file) ||
               tl_fail(error, TL_TOO_LARGE,
                       "a proxy refuses a body of this size, and a match with corrections, videos, annotations or "
                       "claims travels in one piece; raise the proxy's limit to 32 MiB")) &&
              cli_upload(&uploader, file, false, error);
    TL_RELEASE(uploader.batch.body);
    return ok ? json_pack("{sI sI sI si}", "records", (json_int_t)uploader.sent, "stored",
                          (json_int_t)uploader.held.stored, "version", (json_int_t)uploader.version, "file_version", 0)
              : NULL;
}

/* Sending the same file again is safe. */
static bool post_patiently(struct tl_client *client, const struct tl_call *call, json_t **receipt,
                           struct tl_error *error)
{
    int64_t began_ms = tl_system_ms();
    for (int failures = 0; !tl_client_json(client, call, receipt, error); failures++) {
        json_decref(*receipt);
        *receipt = NULL;
        if (error->code != TL_UNAVAILABLE || client->status == HTTP_TOO_LARGE ||
            tl_system_ms() - began_ms > (client->has_reached ? PATIENCE_MS : UNREACHED_PATIENCE_MS / 2))
            return false;
        if (failures == 0 && client->has_reached)
            cli_note("retrying: %s", error->detail);
        cli_back_off(client, (int)tl_min(failures, 4));
    }
    return json_is_integer(json_object_get(*receipt, "file_version")) || tl_fail_as_foreign(client->status, error);
}

json_t *cli_merge_bytes(struct tl_client *client, const char *id, const struct tl_timeline *file, tl_bytes body,
                        struct tl_error *error)
{
    struct cli_path path;
    json_t *receipt = NULL;
    snprintf(path.text, sizeof path.text, "%s%s/merge", id != NULL ? "/v1/matches/" : "", id != NULL ? id : "");
    bool ok = post_patiently(client,
                             &(struct tl_call){"POST", path.text, "Content-Type: " TL_TKL_TYPE, body.items, body.count},
                             &receipt, error);
    if (!ok && client->status == HTTP_TOO_LARGE && !client->sent_problem)
        return send_in_batches(client, id, file, error);
    if (!ok && error->code == TL_NO_SUCH_ROUTE)
        tl_error_set(error, TL_NO_SUCH_ROUTE,
                     "the service takes no whole matches at this URL; check the URL, or upgrade the service to 0.3");
    return tl_json_if(ok, receipt);
}

json_t *cli_merge(struct tl_client *client, const char *id, const struct tl_timeline *file, struct tl_error *error)
{
    tl_bytes body = {0};
    json_t *receipt = tl_write_file(file, &body, error) ? cli_merge_bytes(client, id, file, body, error) : NULL;
    TL_RELEASE(body);
    return receipt;
}

void cli_back_off(const struct tl_client *client, int failures)
{
    int64_t longest_ms = tl_min(INT64_C(500) << tl_min(failures, 8), PATIENCE_MS);
    /* The clock's last digits keep followers that failed together from coming back together. */
    tl_sleep_ms(tl_max(longest_ms / 2, client->retry_after_ms) + tl_monotonic_us() % (longest_ms / 2));
}

bool cli_connect(struct tl_client *client, const char *url, struct tl_error *error)
{
    if (!tl_client_open(client, url, cli_credentials(), error))
        return false;
    char *api = strstr(client->base + strlen("http://") + 1, "/v1");
    if (api != NULL && (strcmp(api, "/v1") == 0 || strcmp(api, "/v1/matches") == 0 || strcmp(api, "/v1/days") == 0))
        *api = '\0';
    return true;
}

bool cli_connect_each(struct tl_client *clients, const char *url, struct tl_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < CLI_MOST_THREADS; i++)
        ok = cli_connect(&clients[i], url, error);
    return ok;
}

void cli_close_each(struct tl_client *clients)
{
    for (size_t i = 0; i < CLI_MOST_THREADS; i++)
        tl_client_close(&clients[i]);
}

bool cli_connect_to_match(struct tl_client *client, const char *url, struct tl_error *error)
{
    return tl_client_open(client, url, cli_credentials(), error) && tl_check_match_url(client, error);
}

bool cli_call_match(const char *url, const struct tl_call *call, json_t **reply, struct tl_error *error)
{
    struct tl_client client;
    *reply = NULL;
    bool ok = cli_connect_to_match(&client, url, error) && tl_client_json(&client, call, reply, error);
    tl_client_close(&client);
    return ok;
}

bool cli_ask_match(const char *url, const char *path, json_t **reply, struct tl_error *error)
{
    return cli_call_match(url, &(struct tl_call){.path = path}, reply, error);
}

struct tl_timeline *cli_download_from(struct tl_client *client, const char *records_path, struct tl_error *error)
{
    tl_bytes bytes = {0};
    struct tl_timeline *timeline = tl_timeline_new(error);
    bool ok =
        timeline != NULL &&
        tl_client_call(client, &(struct tl_call){.path = records_path, .header = "Accept: application/vnd.tickline"},
                       &bytes, error) &&
        tl_scan_bytes(&(struct tl_scan){0}, tl_wire_over(bytes.items, bytes.count), timeline, error);
    TL_RELEASE(bytes);
    if (ok)
        return timeline;
    tl_timeline_free(timeline);
    return NULL;
}

struct tl_timeline *cli_download(const char *url, struct tl_error *error)
{
    struct tl_client client;
    cli_progress_step("downloading", 0);
    struct tl_timeline *timeline =
        cli_connect_to_match(&client, url, error) ? cli_download_from(&client, "/records", error) : NULL;
    tl_client_close(&client);
    return timeline;
}

void cli_add_argument(struct cli_path *path, const char *name, const char *value)
{
    if (value == NULL)
        return;
    char mark = strchr(path->text, '?') != NULL ? '&' : '?';
    FILE *out = fmemopen(path->text, sizeof path->text, "a");
    if (out == NULL) {
        *path = (struct cli_path){"/out-of-memory"};
        return;
    }
    for (fputc(mark, out); *name != '\0'; name++)
        fputc(*name == '-' ? '_' : *name, out);
    fputc('=', out);
    tl_print_percent_encoded(out, value);
    fclose(out);
}

void cli_add_options(struct cli_path *path, const struct cli_option *options, const struct cli_arguments *arguments)
{
    for (; options->name != NULL; options++) {
        for (size_t i = 0; options->is_argument && i < arguments->given_count; i++) {
            if (strcmp(arguments->given[i].name, options->name) == 0)
                cli_add_argument(path, options->name, options->value != NULL ? arguments->given[i].value : "true");
        }
    }
}

void cli_note_damaged(json_t *damaged)
{
    const char *id;
    json_t *unused;
    json_object_foreach(damaged, id, unused) cli_note("the match %s is damaged, and is left out", id);
}

bool cli_check_undamaged(json_t *damaged, const char *done, struct tl_error *error)
{
    return json_object_size(damaged) == 0 ||
           tl_fail(error, TL_BAD_FILE,
                   "all else is %s, but the service's match \"%s\" is damaged; delete it, and push its file again",
                   done, json_object_iter_key(json_object_iter(damaged)));
}

bool cli_each_match(struct tl_client *client, const struct cli_path *list, struct cli_listing *listing,
                    struct tl_error *error)
{
    enum { PAGE = 1000 };
    bool ok = true;
    int64_t left = listing->limit > 0 ? listing->limit : INT64_MAX;
    do {
        struct cli_path path = *list;
        char size[24];
        json_t *page;
        snprintf(size, sizeof size, "%" PRId64, tl_min(left, PAGE));
        cli_add_argument(&path, "limit", size);
        cli_add_argument(&path, "after", json_string_value(listing->next));
        ok = tl_client_json(client, &(struct tl_call){.path = path.text}, &page, error);
        json_t *matches = json_object_get(page, "matches");
        json_t *damaged = json_object_get(page, "damaged");
        for (size_t i = 0; ok && i < json_array_size(matches); i++, left--)
            ok = listing->visit(listing->context, json_array_get(matches, i), error);
        for (size_t i = 0; i < json_array_size(damaged); i++)
            json_object_set_new(listing->damaged, json_string_value(json_array_get(damaged, i)), json_true());
        json_decref(listing->next);
        listing->next = json_incref(json_object_get(page, "next"));
        json_decref(page);
    } while (ok && left > 0 && json_is_string(listing->next));
    return ok;
}
