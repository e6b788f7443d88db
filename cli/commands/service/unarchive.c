#include "cli/archive/folder.h"
#include "cli/archive/restore.h"
#include "cli/progress.h"

static bool send_day(const char *service, const char *folder, int64_t *sent, struct tl_error *error)
{
    json_t *rows = cli_read_rows(folder, error);
    const char *id;
    json_t *row;
    bool ok = rows != NULL;
    json_object_foreach(rows, id, row) ok = ok && cli_restore_match(service, folder, id, error);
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
        printf("The service has the archive's %s.\n", cli_matches(sent).text);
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
