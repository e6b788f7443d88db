#include "cli/archive/folder.h"
#include "cli/progress.h"
#include "client/uploader.h"

static bool put_json(struct tl_client *client, const char *path, const json_t *value, struct tl_error *error)
{
    char *body = json_dumps(value, JSON_COMPACT);
    tl_bytes reply = {0};
    bool ok = body != NULL
                  ? tl_client_call(client,
                                   &(struct tl_call){"PUT", path, "Content-Type: application/json", body, strlen(body),
                                                     NULL, NULL},
                                   &reply, error)
                  : tl_fail(error, TL_BAD_FILE, "its tags or videos are not objects; restore the archive from a copy");
    TL_RELEASE(reply);
    free(body);
    return ok;
}

static bool send_extras(struct tl_client *client, const char *path, struct tl_error *error)
{
    json_error_t complaint;
    json_t *extras = json_load_file(path, 0, &complaint);
    json_t *tags = json_object_get(extras, "tags");
    const char *name;
    json_t *video;
    bool ok = (extras != NULL || tl_fail(error, TL_BAD_FILE, "%s; restore the archive from a copy", complaint.text)) &&
              (json_object_size(tags) == 0 || put_json(client, "/tags", tags, error));
    json_object_foreach(json_object_get(extras, "videos"), name, video) ok =
        ok && put_json(client, cli_path("/videos/%s", name).text, video, error);
    json_decref(extras);
    return ok;
}

static bool send_match(const char *service, const char *folder, const char *id, struct tl_error *error)
{
    struct tl_uploader uploader = {0};
    struct tl_timeline *timeline = tl_timeline_open(cli_path("%s/%s.tkl", folder, id).text, error);
    bool ok = timeline != NULL &&
              tl_uploader_open(&uploader, cli_path("%s/v1/matches/%s", service, id).text, cli_credentials(), error) &&
              cli_upload(&uploader, timeline, false, error) &&
              send_extras(&uploader.client, cli_path("%s/%s" CLI_EXTRAS_SUFFIX, folder, id).text, error);
    tl_uploader_close(&uploader);
    tl_timeline_free(timeline);
    return ok || tl_fail_within(error, "%s/%s", folder, id);
}

static bool send_day(const char *service, const char *folder, int64_t *sent, struct tl_error *error)
{
    json_t *rows = cli_read_rows(folder, error);
    const char *id;
    json_t *row;
    bool ok = rows != NULL;
    json_object_foreach(rows, id, row) ok = ok && send_match(service, folder, id, error);
    *sent += (int64_t)json_object_size(rows);
    json_decref(rows);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *archive = arguments->operands[0];
    struct tl_client client;
    int64_t sent = 0;
    json_t *days = cli_connect(&client, arguments->operands[1], error) ? cli_names_in(archive, "day=", error) : NULL;
    bool ok = days != NULL &&
              (json_array_size(days) > 0 ||
               tl_fail(error, TL_BAD_FILE, "%s has no day= folders; name one that tickline archive wrote", archive));
    for (size_t i = 0; ok && i < json_array_size(days); i++)
        ok = send_day(client.base, cli_path("%s/%s", archive, json_string_value(json_array_get(days, i))).text, &sent,
                      error);
    cli_progress_end();
    if (ok)
        printf("The service has the archive's %s match%s.\n", cli_count(sent).text, sent == 1 ? "" : "es");
    json_decref(days);
    tl_client_close(&client);
    return ok;
}

const struct cli_command CLI_UNARCHIVE = {
    .name = "unarchive",
    .synopsis = "DIR SERVICE_URL",
    .operands = 2,
    .summary = "Fill a service from an archive",
    .details = "If it is interrupted, run it again: what the service has is not sent twice.\n" CLI_REMOTE_HELP,
    .example = "tickline unarchive archive http://127.0.0.1:8420",
    .options = (const struct cli_option[]){{0}},
    .run = run,
};
