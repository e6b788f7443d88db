/* Tells what two files under one id have to do with each other. An id may be used again, and either file may have been
 * appended to, corrected or thinned since they parted. */
#pragma once

#include "timeline/model/walk.h"
#include "timeline/tkl/parts.h"

/* Whether each correction of `other` was made in `file` too, by the same person, at the same time and for the same
 * reason. */
bool tl_has_accounts_of(const struct tl_timeline *file, const struct tl_timeline *other);
/* Sets `descends` if `file` has every record and every version of `other`. Its version of the same number then begins
 * with the other's records, and `rest` is where those end in it. */
bool tl_descends_from(const struct tl_timeline *file, const struct tl_timeline *other, bool *descends,
                      struct tl_cursor *rest, struct tl_error *error);
/* The same, or else `other` has the latest records of `file` without their trail. */
bool tl_holds_records_of(const struct tl_timeline *file, const struct tl_timeline *other, bool *holds,
                         struct tl_cursor *rest, struct tl_error *error);

/* The first version of `file` that has the latest records of `other`, though either may have been thinned. Otherwise
 * TL_UNKNOWN. */
int64_t tl_version_with_records_of(const struct tl_timeline *file, const struct tl_timeline *other);
/* The same for any version of `other`, from its latest on. If there is one, they are the same match. */
int64_t tl_shared_version(const struct tl_timeline *file, const struct tl_timeline *other);

/* Whether `file` has this video, or all of these annotations or claims. */
bool tl_holds_part(const struct tl_timeline *file, struct tl_part wanted);
/* Whether `file` has each tag, doubt, video, annotation and claim of `other`. */
bool tl_holds_beside_of(const struct tl_timeline *file, const struct tl_timeline *other);
