/* A timeline's life: making, copying and freeing it. */
#include "timeline/model.h"

#include <stdlib.h>
#include <string.h>

#define ARRAYS_OF_INDEX(index) (index).levels[0].untyped, (index).levels[1].untyped, (index).levels[2].untyped
#define ARRAYS_OF(timeline) \
    { \
        (timeline)->log.untyped, (timeline)->closed_epochs.untyped, (timeline)->states.untyped, \
            (timeline)->anchors.untyped, (timeline)->marks.untyped, (timeline)->periods.untyped, \
            (timeline)->settings.untyped, (timeline)->edges.untyped, (timeline)->counts.untyped, \
            (timeline)->chunks.untyped, (timeline)->packed.untyped, (timeline)->tail.untyped, \
            ARRAYS_OF_INDEX((timeline)->utc_index), ARRAYS_OF_INDEX((timeline)->period_index) \
    }

struct tl_timeline tl_timeline_empty(void)
{
    return (struct tl_timeline){.start = TL_UNKNOWN, .end = TL_UNKNOWN};
}

struct tl_timeline tl_timeline_copy(const struct tl_timeline *timeline)
{
    struct tl_array arrays[] = ARRAYS_OF(timeline);
    for (size_t i = 0; i < TL_COUNT(arrays); i++)
        tl_array_share(arrays[i]);
    if (timeline->source != NULL)
        atomic_fetch_add(&timeline->source->users, 1);
    return *timeline;
}

void tl_timeline_release(struct tl_timeline *timeline)
{
    struct tl_array arrays[] = ARRAYS_OF(timeline);
    for (size_t i = 0; i < TL_COUNT(arrays); i++)
        tl_array_release(&arrays[i]);
    if (timeline->source != NULL && atomic_fetch_sub(&timeline->source->users, 1) == 1)
        timeline->source->close(timeline->source);
    *timeline = tl_timeline_empty();
}

bool tl_timeline_adopt(struct tl_timeline *timeline, struct tl_timeline *draft, bool keep)
{
    tl_timeline_release(keep ? timeline : draft);
    if (keep)
        *timeline = *draft;
    return keep;
}

size_t tl_timeline_weight(const struct tl_timeline *timeline)
{
    struct tl_array arrays[] = ARRAYS_OF(timeline);
    size_t weight = sizeof *timeline;
    for (size_t i = 0; i < TL_COUNT(arrays); i++)
        weight += tl_array_weight(arrays[i]);
    return weight;
}

void tl_timeline_unload(struct tl_timeline *timeline)
{
    timeline->chunks_in_source = timeline->chunks.count;
    TL_RELEASE(timeline->packed);
}

void tl_copy_sized(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    memcpy(to, from, to_size < from_size ? to_size : from_size);
}

struct tl_timeline *tl_timeline_new(struct tl_error *error)
{
    struct tl_timeline *timeline = malloc(sizeof *timeline);
    if (timeline == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    *timeline = tl_timeline_empty();
    return timeline;
}

void tl_timeline_free(struct tl_timeline *timeline)
{
    if (timeline != NULL)
        tl_timeline_release(timeline);
    free(timeline);
}
