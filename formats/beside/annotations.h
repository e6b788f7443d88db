/* An annotation: something that somebody else knows about an instant of a match. A batch of them is kept packed. */
#pragma once

#include <jansson.h>

#include "base/array.h"
#include "base/time_text.h"
#include "base/wire.h"

enum { TL_MAX_ANNOTATIONS = 100000, TL_MAX_SETS = 32, TL_MAX_DATA_BYTES = 2048 };

struct tl_annotation {
    struct tl_instant instant;
    int64_t number;       /* Among those of its set, in the order in which they came. It is not packed. */
    const char *label;    /* May be NULL. */
    struct tl_slice data; /* JSON as it was written, without white space. Empty for null. */
};

struct tl_annotation_batch {
    tl_bytes packed;
    int64_t count;
    uint64_t digest; /* A sum, so that it does not depend on how a set was cut into batches. */
};

bool tl_check_data_length(size_t length, struct tl_error *error);
bool tl_add_annotation(struct tl_annotation_batch *batch, const struct tl_annotation *annotation,
                       struct tl_error *error);
/* The label and the data point into the wire's bytes. It sets the wire's `bad` if they are malformed. */
struct tl_annotation tl_get_annotation(struct tl_wire *packed);

typedef TL_ARRAY(struct tl_annotation) tl_annotations;

/* Fills an empty array with a set's annotations, in order of time. They point into `packed`. */
bool tl_unpack_annotations(struct tl_wire packed, tl_annotations *annotations, struct tl_error *error);
/* The same for a set in a file. */
bool tl_annotations_in(const struct tl_timeline *file, const char *set, tl_annotations *annotations,
                       struct tl_error *error);
/* Adds a set that somebody has sent packed, and checks each annotation as if it were new. */
bool tl_add_packed_annotations(struct tl_annotation_batch *batch, struct tl_wire packed, struct tl_error *error);
bool tl_no_such_set(const char *name, struct tl_error *error);

/* Appends `object`, which it releases, with the label and the data added. False if memory runs out. */
bool tl_write_annotation(json_t *object, const struct tl_annotation *annotation, tl_bytes *out);
