/* Packed, each is its epoch, its session time, its label with a NUL, and its data. The last two follow their lengths.
 */
#include "formats/beside/annotations.h"

#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "formats/text/json.h"
#include "timeline/model/model.h"
#include "timeline/tkl/parts.h"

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

static int by_time(const void *a, const void *b)
{
    const struct tl_annotation *first = a;
    const struct tl_annotation *second = b;
    int order = tl_compare(first->instant.epoch, second->instant.epoch);
    order = order != 0 ? order : tl_compare(first->instant.session.us, second->instant.session.us);
    return order != 0 ? order : tl_compare(first->number, second->number);
}

static bool is_malformed(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE, "a set of annotations is malformed; restore the match from a copy");
}

bool tl_unpack_annotations(struct tl_wire packed, tl_annotations *annotations, struct tl_error *error)
{
    while (packed.left > 0) {
        struct tl_annotation annotation = tl_get_annotation(&packed);
        annotation.number = (int64_t)annotations->count;
        if (packed.bad || annotation.number == TL_MAX_ANNOTATIONS)
            return is_malformed(error);
        if (!TL_PUSH(*annotations, annotation))
            return tl_no_memory(error);
    }
    TL_SORT(*annotations, by_time);
    return true;
}

bool tl_no_such_set(const char *name, struct tl_error *error)
{
    return tl_fail(error, TL_NO_SUCH_SET, "the match has no set \"%.128s\"; its summary lists those that it has", name);
}

bool tl_annotations_in(const struct tl_timeline *file, const char *set, tl_annotations *annotations,
                       struct tl_error *error)
{
    struct tl_part part;
    return tl_find_part(file->parts, TL_BLOCK_ANNOTATIONS, set, &part)
               ? tl_unpack_annotations(part.content, annotations, error)
               : tl_no_such_set(set, error);
}

/* Data goes into replies as it stands, so it must be one JSON value on one line. */
static bool is_sound(const struct tl_annotation *annotation)
{
    struct tl_input data = {annotation->data};
    bool is_json =
        data.window.length == 0 || (memchr(data.window.at, '\n', data.window.length) == NULL &&
                                    tl_json_pass_value(&data, &(struct tl_slice){0}, NULL) && data.window.length == 0);
    return is_json && tl_in_range(annotation->instant.epoch) && tl_in_range(annotation->instant.session.us) &&
           (annotation->label == NULL || tl_is_utf8(annotation->label, strlen(annotation->label)));
}

bool tl_add_packed_annotations(struct tl_annotation_batch *batch, struct tl_wire packed, struct tl_error *error)
{
    while (packed.left > 0) {
        struct tl_annotation annotation = tl_get_annotation(&packed);
        if (packed.bad || !is_sound(&annotation))
            return is_malformed(error);
        if (!tl_add_annotation(batch, &annotation, error))
            return false;
    }
    return true;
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
