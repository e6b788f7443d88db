/* A timeline's life: making, copying and freeing it. */
#include "timeline/model/model.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "timeline/model/decoded.h"

/* A timeline begins with its shared arrays, and has nothing else before `source`. */
enum { ARRAYS = offsetof(struct tl_timeline, source) / sizeof(struct tl_array) };
_Static_assert(offsetof(struct tl_timeline, source) % sizeof(struct tl_array) == 0, "only arrays come before `source`");

static struct tl_array array_of(const struct tl_timeline *timeline, size_t index)
{
    struct tl_array array;
    memcpy(&array, (const char *)timeline + index * sizeof array, sizeof array);
    return array;
}

struct tl_timeline tl_timeline_empty(void)
{
    return (struct tl_timeline){.start = TL_UNKNOWN, .end = TL_UNKNOWN};
}

struct tl_timeline tl_timeline_copy(const struct tl_timeline *timeline)
{
    for (size_t i = 0; i < ARRAYS; i++)
        tl_array_share(array_of(timeline, i));
    if (timeline->source != NULL)
        atomic_fetch_add(&timeline->source->users, 1);
    struct tl_timeline copy = *timeline;
    copy.decoded = NULL;
    return copy;
}

void tl_timeline_inherit(struct tl_timeline *replayed, const struct tl_timeline *original)
{
    replayed->timing = original->timing;
    TL_RELEASE(replayed->tags);
    TL_RELEASE(replayed->parts);
    replayed->tags = original->tags;
    replayed->parts = original->parts;
    tl_array_share(original->tags.untyped);
    tl_array_share(original->parts.untyped);
}

void tl_timeline_release(struct tl_timeline *timeline)
{
    for (size_t i = 0; i < ARRAYS; i++) {
        struct tl_array array = array_of(timeline, i);
        tl_array_release(&array);
    }
    if (timeline->source != NULL && atomic_fetch_sub(&timeline->source->users, 1) == 1)
        timeline->source->close(timeline->source);
    tl_decoded_clear(timeline->decoded);
    free(timeline->decoded);
    *timeline = tl_timeline_empty();
}

bool tl_timeline_adopt(struct tl_timeline *timeline, struct tl_timeline *draft, bool keep)
{
    if (keep) {
        struct tl_timeline old = *timeline;
        tl_decoded_clear(old.decoded);
        *timeline = *draft;
        *draft = old;
        draft->decoded = timeline->decoded;
        timeline->decoded = old.decoded;
    }
    tl_timeline_release(draft);
    return keep;
}

size_t tl_timeline_weight(const struct tl_timeline *timeline)
{
    size_t weight = sizeof *timeline;
    for (size_t i = 0; i < ARRAYS; i++)
        weight += tl_array_weight(array_of(timeline, i));
    return weight;
}

void tl_timeline_unload(struct tl_timeline *timeline)
{
    timeline->chunks_in_source = timeline->chunks.count;
    TL_RELEASE(timeline->packed);
}

struct tl_timeline *tl_timeline_new(struct tl_error *error)
{
    struct tl_timeline *timeline = malloc(sizeof *timeline);
    struct tl_decoded *decoded = timeline != NULL ? calloc(1, sizeof *decoded) : NULL;
    if (decoded == NULL) {
        free(timeline);
        tl_no_memory(error);
        return NULL;
    }
    *timeline = tl_timeline_empty();
    timeline->decoded = decoded;
    return timeline;
}

void tl_timeline_free(struct tl_timeline *timeline)
{
    if (timeline != NULL)
        tl_timeline_release(timeline);
    free(timeline);
}
