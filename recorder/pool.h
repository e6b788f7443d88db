/* The parts of a pool's life that a pool of one shares. `error` is never NULL here. */
#pragma once

#include "recorder/state.h"

/* It touches no disk. `folder` is NULL for a pool of one. */
struct tl_pool *tl_pool_new(const char *folder, struct tl_pool_options options, struct tl_error *error);
/* Starts its threads, unless it is manual. */
bool tl_pool_start(struct tl_pool *pool, struct tl_error *error);
void tl_pool_free(struct tl_pool *pool);
/* Tries for up to `close_wait_ms` to send the rest. False if some is left. */
bool tl_pool_send_rest(struct tl_pool *pool);
/* `error` has what is known to be wrong, and is replaced if a write hangs. */
enum tl_disk_state tl_disk_state_of(const struct tl_pool *pool, struct tl_error *error);
