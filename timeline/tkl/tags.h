/* Tags: what a game says about a match, such as its map. They lie beside the records, and change no answer or digest.
 * In memory and in a file they are the same bytes: each name and each value, ended by a zero byte. */
#pragma once

#include "base/array.h"
#include "base/wire.h"
#include "tickline/timeline.h"

enum { TL_MAX_TAGS = 64, TL_MAX_TAG_NAME = 64, TL_MAX_TAG_VALUE = 256 };

struct tl_tag {
    const char *name, *value;
};

bool tl_check_tag(struct tl_tag tag, struct tl_error *error);
bool tl_fail_with_too_many_tags(struct tl_error *error);
/* Gives the tag at `at`, which begins at 0, and moves that on. False after the last. */
bool tl_next_tag(tl_bytes tags, size_t *at, struct tl_tag *tag);
/* False if there is none of that name. */
bool tl_has_other_value(tl_bytes tags, struct tl_tag tag);
/* It makes a new array if anything changes, so copies stay as they were. */
bool tl_set_tag(tl_bytes *tags, struct tl_tag tag, struct tl_error *error);
bool tl_are_tags(struct tl_wire bytes);
/* Replaces them with bytes that tl_are_tags has passed. */
bool tl_load_tags(tl_bytes *tags, struct tl_wire bytes, struct tl_error *error);
