/* Reads the journal back when a store is opened (journal.h, "After a crash"). */
#pragma once

#include "store/matches/state.h"

/* Fills the backlog from what an earlier process left. It writes only to mark matches as damaged. */
bool tl_journal_replay(struct tl_store *store, struct tl_error *error);
