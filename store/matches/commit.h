/* Turns jobs into changes, and changes into transactions. A change holds no lock while it is worked out: it is written
 * on condition that its match is still as it was read.
 */
#pragma once

#include "store/matches/change.h"
#include "store/matches/state.h"

/* Runs a job's edit on a draft of its match. Unless that is `checked`, a change may turn out not to be applied. */
enum tl_action tl_edit_draft(struct tl_store *store, struct tl_job *job, bool checked, struct tl_change *change);

enum tl_fate { TL_COMMITTED, TL_ROLLED_BACK, TL_IN_DOUBT };

/* Writes the changes, which are in order of id, in one transaction. For the one thread that writes. */
enum tl_fate tl_commit(struct tl_store *store, struct tl_change *const *changes, size_t count, struct tl_error *error);
/* Edits and commits with the match's row locked, so that no other node can get in first. False if that fails. */
bool tl_edit_under_lock(struct tl_store *store, struct tl_job *job, struct tl_change *change);

/* Empties the journal into the matches' own rows. Nothing else may be writing. */
bool tl_store_fold(struct tl_store *store, struct tl_error *error);
