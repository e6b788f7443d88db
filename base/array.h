/* Growable arrays that are copied in constant time.
 *
 * Copies share their items, and an item never changes while a copy can see it. One copy at a time may grow: it does so
 * in place if it ends where the shared items end, and on items of its own if not. Other threads may read and release
 * the other copies meanwhile. To shorten an array, lower its `count`. A zeroed array is empty.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct tl_array {
    void *items;
    size_t count;
};

#define TL_ARRAY(type) \
    union { \
        struct tl_array untyped; \
        struct { \
            __typeof__(type) *items; \
            size_t count; \
        }; \
    }

typedef TL_ARRAY(uint8_t) tl_bytes;

/* Adds `count` items, copied from `items` unless that is NULL. False if memory runs out. */
bool tl_array_append(struct tl_array *array, size_t size, const void *items, size_t count);
/* Call once for each copy made by assignment. */
void tl_array_share(struct tl_array array);
void tl_array_release(struct tl_array *array);
/* Gives back the room for growth, if memory allows. */
void tl_array_trim(struct tl_array *array, size_t size);
/* The memory behind the array, in bytes. */
size_t tl_array_weight(struct tl_array array);

#define TL_APPEND(array, from, n) tl_array_append(&(array).untyped, sizeof *(array).items, from, n)
#define TL_PUSH(array, ...) (TL_APPEND(array, NULL, 1) && ((array).items[(array).count - 1] = (__VA_ARGS__), true))
#define TL_RELEASE(array) tl_array_release(&(array).untyped)
#define TL_TRIM(array) tl_array_trim(&(array).untyped, sizeof *(array).items)
#define TL_SORT(array, order) \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, order) : (void)0)
/* Without its NUL. */
bool tl_append_text(tl_bytes *out, const char *text);
bool tl_append_varint(tl_bytes *out, uint64_t value);
/* An order for structs that begin with an int64_t. */
int tl_by_first_field(const void *a, const void *b);
#define TL_LAST(array) (&(array).items[(array).count - 1])

/* A binary search among items that are in order of a key. It gives the index of the first item, from `from` to before
 * `to`, whose key is greater than `value`, or `to` if there is none. So the item before that is the last one with a key
 * of at most `value`.
 */
static inline size_t tl_rank(const void *items, size_t size, size_t key_offset, size_t from, size_t to, int64_t value)
{
    while (from < to) {
        size_t middle = from + (to - from) / 2;
        const int64_t *key = (const void *)((const char *)items + middle * size + key_offset);
        if (*key <= value)
            from = middle + 1;
        else
            to = middle;
    }
    return from;
}

/* Where a field lies in an array's items. It does not compile unless that field is an int64_t. */
#define TL_KEY_OFFSET(array, key) _Generic((array).items->key, int64_t : offsetof(__typeof__(*(array).items), key))
#define TL_RANK_IN(array, from, to, key, value) \
    tl_rank((array).items, sizeof *(array).items, TL_KEY_OFFSET(array, key), from, to, value)
#define TL_RANK(array, key, value) TL_RANK_IN(array, 0, (array).count, key, value)

static inline void *tl_item_with(void *items, size_t size, size_t key_offset, size_t count, int64_t value)
{
    size_t rank = tl_rank(items, size, key_offset, 0, count, value);
    char *item = rank > 0 ? (char *)items + (rank - 1) * size : NULL;
    return item != NULL && *(const int64_t *)(void *)(item + key_offset) == value ? item : NULL;
}

/* The item whose key is just this value, or NULL, in an array that is sorted by that key. */
#define TL_FIND(array, key, value) \
    ((__typeof__((array).items))tl_item_with((array).items, sizeof *(array).items, TL_KEY_OFFSET(array, key), \
                                             (array).count, value))

#define TL_COUNT(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))
