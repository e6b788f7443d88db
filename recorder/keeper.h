/* A pool's slow work on its folder, away from the writer. The keeper abandons the matches that nobody resumes, packs
 * the files of those that are over, lets them go once the service has them, and keeps the redo log short. In an outage
 * it leaves such matches on the disk alone, so that memory does not grow. */
#pragma once

#include "recorder/state.h"

/* Takes the folder, and loads the matches that may go on. */
bool tl_keeper_begin(struct tl_pool *pool, struct tl_error *error);
/* Does what is due. While the pool closes, every match is over for now. It fails if any of it does. */
bool tl_keep(struct tl_pool *pool, bool is_closing, struct tl_error *error);
/* Call it last, once every file is packed. */
bool tl_keeper_end(struct tl_pool *pool, struct tl_error *error);
