#include "base/array.h"

#include "base/arithmetic.h"
#include "base/wire.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Sits just before the items. */
struct header {
    _Alignas(max_align_t) atomic_size_t copies;
    size_t capacity; /* In bytes. */
    size_t used;     /* The bytes that any copy can see. Only the copy that grows looks at it. */
};

static struct header *header_of(struct tl_array array)
{
    return (struct header *)array.items - 1;
}

static bool grows_in_place(struct tl_array array, size_t used, size_t needed)
{
    if (array.items == NULL)
        return false;
    struct header *header = header_of(array);
    return needed <= header->capacity && (header->used == used || atomic_load(&header->copies) == 1);
}

static bool move(struct tl_array *array, size_t used, size_t capacity)
{
    struct header *header = malloc(sizeof *header + capacity);
    if (header == NULL)
        return false;
    atomic_init(&header->copies, 1);
    header->capacity = capacity;
    header->used = used;
    if (array->items != NULL)
        memcpy(header + 1, array->items, used);
    size_t count = array->count;
    tl_array_release(array);
    *array = (struct tl_array){header + 1, count};
    return true;
}

bool tl_array_append(struct tl_array *array, size_t size, const void *items, size_t count)
{
    size_t used = array->count * size;
    size_t needed = used + count * size;
    if (!grows_in_place(*array, used, needed) && !move(array, used, needed + used / 2))
        return false;
    if (items != NULL)
        memcpy((char *)array->items + used, items, count * size);
    header_of(*array)->used = needed;
    array->count += count;
    return true;
}

void tl_array_trim(struct tl_array *array, size_t size)
{
    if (array->items != NULL)
        move(array, array->count * size, array->count * size);
}

void tl_array_share(struct tl_array array)
{
    if (array.items != NULL)
        atomic_fetch_add(&header_of(array)->copies, 1);
}

void tl_array_release(struct tl_array *array)
{
    if (array->items != NULL && atomic_fetch_sub(&header_of(*array)->copies, 1) == 1)
        free(header_of(*array));
    *array = (struct tl_array){0};
}

size_t tl_array_weight(struct tl_array array)
{
    return array.items == NULL ? 0 : sizeof(struct header) + header_of(array)->capacity;
}

bool tl_append_text(tl_bytes *out, const char *text)
{
    return TL_APPEND(*out, text, strlen(text));
}

bool tl_append_varint(tl_bytes *out, uint64_t value)
{
    uint8_t bytes[TL_VARINT_MAX];
    return TL_APPEND(*out, bytes, (size_t)(tl_put_varint(bytes, value) - bytes));
}

int tl_by_first_field(const void *a, const void *b)
{
    return tl_compare(*(const int64_t *)a, *(const int64_t *)b);
}
