/* The pool's writer: a round empties every queue, and makes all of that durable. A match that fails keeps its records
 * queued for the next round, and the others go on. */
#pragma once

#include "recorder/state.h"

/* For all matches, or for `only` that one. It fails if any does. `error` is never NULL here. */
bool tl_write_round(struct tl_pool *pool, struct tl_recorder *only, struct tl_error *error);
/* Fails unless the folder is below so many tenths of its bound. */
bool tl_check_folder_room(const struct tl_pool *pool, int tenths, struct tl_error *error);
