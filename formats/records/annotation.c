/* Packed, each is its epoch, its session time, its label with a NUL, and its data. The last two follow their lengths.
 */
#include "formats/records/annotation.h"

#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "formats/text/json.h"
#include "timeline/model/entry.h"

static bool put_sized(const void *bytes, size_t length, tl_bytes *out)
{
    return tl_append_varint(out, length) && (length == 0 || TL_APPEND(*out, bytes, length));
}

bool tl_check_data_length(size_t length, struct tl_error *error)
{
    return length <= TL_MAX_DATA_BYTES ||
           tl_fail(error, TL_TOO_LARGE, "data holds at most 2 KiB of JSON; keep less, or a link to it");
}

bool tl_add_annotation(struct tl_annotation_batch *batch, const struct tl_annotation *annotation,
                       struct tl_error *error)
{
    size_t label_bytes = annotation->label != NULL ? strlen(annotation->label) + 1 : 0;
    if (label_bytes > TL_MAX_LABEL + 1)
        return tl_fail(error, TL_BAD_RECORD, "the label has over %d bytes; shorten it, or put it in data",
                       TL_MAX_LABEL);
    if (!tl_check_data_length(annotation->data.length, error))
        return false;
    if (batch->count == TL_MAX_ANNOTATIONS)
        return tl_fail(error, TL_TOO_LARGE, "a match holds at most 100,000 annotations; send fewer");
    uint8_t when[2 * TL_VARINT_MAX];
    uint8_t *end = tl_put_signed(tl_put_signed(when, annotation->instant.epoch), annotation->instant.session.us);
    size_t start = batch->packed.count;
    if (!TL_APPEND(batch->packed, when, (size_t)(end - when)) ||
        !put_sized(annotation->label, label_bytes, &batch->packed) ||
        !put_sized(annotation->data.at, annotation->data.length, &batch->packed))
        return tl_no_memory(error);
    batch->count++;
    batch->digest += tl_hash_bytes(0, batch->packed.items + start, batch->packed.count - start);
    return true;
}

struct tl_annotation tl_get_annotation(struct tl_wire *packed)
{
    struct tl_annotation annotation = {0};
    annotation.instant.epoch = tl_get_signed(packed);
    annotation.instant.session.us = tl_get_signed(packed);
    struct tl_wire label = tl_take(packed, tl_get_varint(packed));
    struct tl_wire data = tl_take(packed, tl_get_varint(packed));
    packed->bad |= label.left > TL_MAX_LABEL + 1 || (label.left > 0 && label.at[label.left - 1] != '\0');
    annotation.label = label.left > 0 ? (const char *)label.at : NULL;
    annotation.data = (struct tl_slice){(const char *)data.at, data.left};
    return annotation;
}

/* The data is put in as text, since a JSON library would round its numbers. */
bool tl_write_annotation(json_t *object, const struct tl_annotation *annotation, tl_bytes *out)
{
    static const char KEY[] = ",\"data\":";
    struct tl_slice data = annotation->data.length > 0 ? annotation->data : tl_slice_of("null");
    json_object_set_new(object, "label", tl_json_text(annotation->label));
    if (!tl_json_write(object, out))
        return false;
    out->count--; /* Its closing brace. */
    return TL_APPEND(*out, KEY, sizeof KEY - 1) && TL_APPEND(*out, data.at, data.length) && TL_APPEND(*out, "}", 1);
}
