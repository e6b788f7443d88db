#include "cli/archive/folder.h"
#include "cli/archive/side_files.h"
#include "cli/progress.h"
#include "cli/source.h"

struct run {
    struct tl_client client;
    int64_t sent, failed, earlier;
};

static bool send_match(struct run *run, const char *folder, const char *id, const json_t *row, struct tl_error *error)
{
    struct tl_timeline file = tl_timeline_empty();
    bool is_whole;
    bool ok = cli_open_archived(folder, id, row, &file, &is_whole, error) &&
              (is_whole ||
               tl_fail(error, TL_BAD_FILE, "one of its files is missing or cut; restore the archive from a copy"));
    json_t *receipt = ok ? cli_merge(&run->client, id, &file, error) : NULL;
    tl_timeline_release(&file);
    /* One match's trouble does not stop the others, but the service's does. */
    if (receipt == NULL && (!ok || error->code == TL_CONFLICT)) {
        cli_note("%s: %s", id, error->detail);
        run->failed++;
        return true;
    }
    cli_note_warnings(id, "line", json_object_get(receipt, "warnings"));
    cli_progress_at(++run->sent);
    json_decref(receipt);
    return receipt != NULL || tl_fail_within(error, "%s/%s", folder, id);
}

static bool send_day(struct run *run, const char *folder, struct tl_error *error)
{
    json_t *rows = cli_read_rows(folder, error);
    const char *stem;
    json_t *row;
    bool ok = rows != NULL;
    json_object_foreach(rows, stem, row)
    {
        run->earlier += cli_is_earlier_match(stem);
        ok = ok && (cli_is_earlier_match(stem) || send_match(run, folder, stem, row, error));
    }
    json_decref(rows);
    return ok;
}

static bool unarchive(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct run run = {0};
    json_t *days =
        cli_connect(&run.client, arguments->operands[1], error) ? cli_days_in(arguments->operands[0], error) : NULL;
    bool ok = days != NULL;
    cli_progress_step("uploading", 0);
    for (size_t i = 0; ok && i < json_array_size(days); i++)
        ok = send_day(&run, json_string_value(json_array_get(days, i)), error);
    cli_progress_end();
    if (ok)
        printf("The service has the archive's %s.\n", cli_matches(run.sent).text);
    if (ok && run.earlier > 0)
        printf("Left out: %s whose id was used again. Push each ID~DIGEST.tkl under an id of its own.\n",
               cli_matches(run.earlier).text);
    if (ok && cli_exists(cli_path("%s/earlier", arguments->operands[0]).text))
        printf(
            "Left out: the copies in earlier/, which have what a match has since lost. Push one to bring that back.\n");
    json_decref(days);
    tl_client_close(&run.client);
    return ok && (run.failed == 0 || tl_fail(error, TL_CONFLICT, "%s could not be restored, for the causes above",
                                             cli_matches(run.failed).text));
}

const struct cli_command CLI_UNARCHIVE = {
    .name = "unarchive",
    .synopsis = "DIR SERVICE_URL",
    .operands = 2,
    .summary = "Fill a service from an archive",
    .details = "It adds what the service lacks, replaces nothing, and says what differs. It can be run "
               "again.\n" CLI_REMOTE_HELP,
    .example = "tickline unarchive archive http://127.0.0.1:8420",
    .options = (const struct cli_option[]){{0}},
    .run = unarchive,
};
