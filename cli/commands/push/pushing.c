#include "cli/commands/push/pushing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "formats/text/json.h"
#include "system/disk.h"
#include "timeline/tkl/block.h"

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

/* Leaves `bytes` empty unless the file is a closed timeline. What goes up must survive a power cut here, or the service
 * would hold more than the file, so it is synced in any case. */
static bool read_if_closed(const char *path, tl_bytes *bytes, struct tl_error *error)
{
    enum { MOST_AS_IT_IS = 32 << 20 }; /* A larger one may come under the service's limit once it is packed again. */
    int file = TL_NO_FILE;
    int64_t size = 0;
    bool ok = tl_disk_open(path, TL_READ, &file, error) && tl_disk_size(file, &size, error) &&
              tl_disk_read(file, 0, size <= MOST_AS_IT_IS ? size : 0, bytes, error) && tl_disk_sync(file, error);
    tl_disk_close(&file);
    if (!ok || bytes->count < TL_FOOTER_BYTES) {
        bytes->count = 0;
        return ok || tl_fail_as(error, TL_BAD_FILE);
    }
    struct tl_block last = tl_block_at(tl_wire_over(bytes->items + bytes->count - TL_FOOTER_BYTES, TL_FOOTER_BYTES));
    bytes->count = last.valid && last.type == TL_BLOCK_FOOTER ? bytes->count : 0;
    return true;
}

/* Packing the frames again would take most of the time, so a closed timeline goes as it is. */
json_t *cli_merge_from(struct tl_client *client, const char *id, const char *path, const struct tl_timeline *file,
                       struct tl_error *error)
{
    tl_bytes bytes = {0};
    json_t *receipt = NULL;
    if (!cli_is_timeline(path) || read_if_closed(path, &bytes, error))
        receipt =
            bytes.count > 0 ? cli_merge_bytes(client, id, file, bytes, error) : cli_merge(client, id, file, error);
    TL_RELEASE(bytes);
    return receipt;
}

bool cli_push_whole(const char *path, const struct tl_timeline *file, const char *url, struct tl_error *error)
{
    struct tl_client client;
    cli_progress_step("uploading", 0);
    json_t *receipt =
        cli_connect_to_match(&client, url, error) ? cli_merge_from(&client, NULL, path, file, error) : NULL;
    tl_client_close(&client);
    if (receipt == NULL)
        return false;
    cli_print_receipt(strrchr(url, '/') + 1, receipt);
    json_decref(receipt);
    return true;
}
