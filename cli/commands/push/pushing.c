#include "cli/commands/push/pushing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "formats/text/json.h"

static void print_count(int64_t sent, int64_t stored)
{
    cli_progress_end();
    printf("Sent %s record%s; the service has all %s.\n", cli_count(sent).text, cli_plural(sent),
           cli_count(stored).text);
}

void cli_print_sent(const struct tl_uploader *uploader)
{
    print_count(uploader->sent, uploader->held.stored);
    if (uploader->version > 0 && !uploader->follows_corrections)
        printf("This is the match's original. It has been corrected, and is at version %" PRId64 ".\n",
               uploader->version);
    fflush(stdout);
}

void cli_print_receipt(const char *id, const json_t *receipt)
{
    int64_t version = tl_number_at(receipt, "version");
    print_count(tl_number_at(receipt, "records"), tl_number_at(receipt, "stored"));
    if (tl_number_at(receipt, "file_version") < version)
        printf("This is version %" PRId64 " of the match. It has been corrected, and is at version %" PRId64 ".\n",
               tl_number_at(receipt, "file_version"), version);
    fflush(stdout);
    cli_note_warnings(id, "line", json_object_get(receipt, "warnings"));
}

bool cli_push_whole(const struct tl_timeline *file, const char *url, struct tl_error *error)
{
    struct tl_client client;
    cli_progress_step("uploading", 0);
    json_t *receipt = cli_connect_to_match(&client, url, error) ? cli_merge(&client, NULL, file, error) : NULL;
    tl_client_close(&client);
    if (receipt == NULL)
        return false;
    cli_print_receipt(strrchr(url, '/') + 1, receipt);
    json_decref(receipt);
    return true;
}
