#include "client/batches.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/id.h"

/* Well inside the service's limits, and the 1 MB that proxies often allow. */
enum { MOST_BATCHES = 1000, MOST_BYTES = 512 << 10, MOST_RECORDS = 1000000 };

bool tl_batches_add(struct tl_batches *batches, const struct tl_uploader *uploader, struct tl_error *error)
{
    tl_bytes batch = uploader->batch.body;
    char line[TL_MAX_ID + 48];
    size_t before = batches->body.count;
    int length =
        snprintf(line, sizeof line, "%s %" PRId64 " %zu\n", uploader->id, uploader->held.next_seq, batch.count);
    if (!TL_APPEND(batches->body, line, (size_t)length) || !TL_APPEND(batches->body, batch.items, batch.count)) {
        batches->body.count = before;
        return tl_no_memory(error);
    }
    batches->count++;
    batches->records += uploader->batch.cursor.entries - uploader->cursor.entries;
    return true;
}

bool tl_batches_are_full(const struct tl_batches *batches)
{
    return batches->count >= MOST_BATCHES || batches->body.count >= MOST_BYTES || batches->records >= MOST_RECORDS;
}

json_t *tl_batches_send(struct tl_batches *batches, struct tl_client *client, struct tl_error *error)
{
    struct tl_call call = {"POST", "/v1/batches", "Content-Type: application/vnd.tickline.batches", batches->body.items,
                           batches->body.count};
    json_t *reply;
    bool ok = tl_client_json(client, &call, &reply, error) &&
              (json_array_size(json_object_get(reply, "results")) == batches->count || tl_fail_as_foreign(200, error));
    json_t *results = ok ? json_incref(json_object_get(reply, "results")) : NULL;
    json_decref(reply);
    TL_RELEASE(batches->body);
    *batches = (struct tl_batches){0};
    return results;
}

bool tl_batches_settle(struct tl_uploader *uploader, json_t *result, struct tl_error *error)
{
    if (!tl_read_problem(result, error))
        return tl_uploader_settle(uploader, result, error);
    if (error->code != TL_UNAVAILABLE)
        return tl_uploader_settle(uploader, NULL, error);
    tl_uploader_put_off(uploader);
    return false;
}
