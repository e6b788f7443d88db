#include "http/request/list.h"

#include "base/error.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/reply.h"

bool tl_end_json_array(json_t *more_fields, tl_bytes *out)
{
    if (more_fields == NULL)
        return tl_append_text(out, "]}\n");
    size_t brace = out->count + 1;
    bool ok = tl_append_text(out, "]");
    if (!tl_json_write(more_fields, out) || !ok)
        return false;
    out->items[brace] = ','; /* So the two objects become one. */
    return tl_append_text(out, "\n");
}

static bool end_list(struct tl_list *list, tl_bytes *out)
{
    return tl_end_json_array(list->listing.kind != NULL ? tl_json_list_totals(&list->listing) : NULL, out);
}

static bool next_of_list(struct tl_stream *stream, tl_bytes *out)
{
    struct tl_list *list = (struct tl_list *)stream;
    bool first = !list->begun;
    list->begun = true;
    if (first && !(tl_append_text(out, "{\"") && tl_append_text(out, list->key) && tl_append_text(out, "\":[")))
        return tl_no_memory(list->seeker.lookup.error);
    json_t *item = list->next(list);
    stream->done = item == NULL;
    bool ok = stream->done ? end_list(list, out) : tl_append_text(out, first ? "" : ",");
    ok &= stream->done || tl_json_write_exactly(item, out);
    return !list->seeker.lookup.failed && (ok || tl_no_memory(list->seeker.lookup.error));
}

static void close_list(struct tl_stream *stream)
{
    struct tl_list *list = (struct tl_list *)stream;
    tl_seeker_end(&list->seeker);
    tl_array_release(&list->items);
    json_decref(list->listing.totals);
    free(list);
}

bool tl_reply_list(struct tl_request *request, struct tl_list list, struct tl_error *error)
{
    struct tl_list *copy = malloc(sizeof *copy);
    if (copy == NULL) {
        tl_array_release(&list.items);
        tl_seeker_end(&list.seeker);
        return tl_no_memory(error);
    }
    *copy = list;
    copy->request = request;
    copy->stream = (struct tl_stream){.next = next_of_list, .close = close_list};
    copy->seeker.lookup.error = error;
    copy->listing.seeker = &copy->seeker;
    return tl_reply_stream(request, TL_JSON_TYPE, &copy->stream, error);
}
