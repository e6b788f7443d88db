/* What a match, or something that belongs to one, may be called. */
#pragma once

#include "base/time_text.h"

enum { TL_MAX_ID = 128 };

/* `what` names it in the error, such as "match id". */
bool tl_check_id(struct tl_slice id, const char *what, struct tl_error *error);

/* Writes a part of a URL as the text that it stands for, which is no longer, and ends that with a NUL. False for %00
 * and for a broken escape. */
bool tl_percent_decode(struct tl_slice raw, bool in_query, char *out);

/* The ids from `first` to `last` in byte order. That can be one id, or all that begin alike. Zeroed, it is all ids. */
struct tl_ids {
    char first[TL_MAX_ID + 2], last[TL_MAX_ID + 2];
};

/* Each takes what tl_check_id does. A prefix may also be empty. */
struct tl_ids tl_ids_only(const char *id);
struct tl_ids tl_ids_beginning(struct tl_slice prefix);
struct tl_ids tl_ids_after(const char *id);
/* Leaves in `ids` those that are in both. */
void tl_ids_narrow(struct tl_ids *ids, const struct tl_ids *other);
bool tl_ids_hold(const struct tl_ids *ids, const char *id);
/* Its `last`, or for all ids something beyond them. */
const char *tl_ids_end(const struct tl_ids *ids);

static inline bool tl_ids_are_all(const struct tl_ids *ids)
{
    return *ids->first == '\0' && *ids->last == '\0';
}

/* What a store keeps under an id with this before it is no match. No range of ids reaches so far, and a user can give
 * no such id. */
#define TL_UNLISTED "~"
