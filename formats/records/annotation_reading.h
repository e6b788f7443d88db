/* Reads annotations from JSON or from a table, and pins each to the instant that its seek finds. */
#pragma once

#include "formats/answers/seek_columns.h"
#include "formats/answers/seeker.h"
#include "formats/beside/annotations.h"
#include "formats/records/reading.h"
#include "timeline/model/states.h"

struct tl_annotation_reading {
    struct tl_reading reading; /* For the keys that are ignored. */
    struct tl_seeker seeker;
    struct tl_annotation_batch batch;
    /* For a table. Without any columns, those are taken that are named as a seek's arguments are. */
    struct tl_seek_columns columns;
    const char *label_column; /* If it is NULL, the one called label, if there is one. */
};

/* Both read all of an input that is in memory. The first takes an array, or objects one after another. */
bool tl_read_json_annotations(struct tl_reading *reading, struct tl_input *input, struct tl_error *error);
bool tl_read_csv_annotations(struct tl_reading *reading, struct tl_input *input, struct tl_error *error);

static inline bool tl_pin_annotation(struct tl_annotation_reading *self, const struct tl_question *question,
                                     const char *label, struct tl_slice data, struct tl_error *error)
{
    struct tl_places found;
    if (!tl_seeker_find(&self->seeker, question, &found))
        return false;
    struct tl_instant instant = tl_instant_at(self->seeker.lookup.timeline, found.items[0]);
    return tl_add_annotation(&self->batch, &(struct tl_annotation){instant, .label = label, .data = data}, error);
}
