/* What the libFuzzer targets share. */
#pragma once

#include "tests/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static inline void ignore_record(void *context, const struct tl_record *record)
{
    (void)context, (void)record;
}

static inline void seek_back(void *timeline, const struct tl_span *span)
{
    const struct tl_position *at = &span->start;
    struct tl_query queries[] = {tl_by_match(at->match), tl_by_logic(at->logic), tl_by_utc(at->utc),
                                 tl_by_frame(TL_ANY_EPOCH, at->next_frame)};
    for (size_t i = 0; i < TL_COUNT(queries); i++)
        tl_seek(timeline, queries[i], &(struct tl_position){0}, NULL);
}

/* Whatever was accepted must be safe to question. */
static inline void question(struct tl_timeline *timeline)
{
    json_decref(ask(timeline, ""));
    json_decref(ask(timeline, "days"));
    tl_each_span(timeline, seek_back, timeline, NULL);
    if (timeline->frame_records < 100000)
        tl_each_record(timeline, ignore_record, NULL, NULL);
}
