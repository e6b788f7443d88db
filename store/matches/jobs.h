/* Group commit. Editor threads turn jobs into changes, and one writer thread commits all the changes that wait in one
 * transaction. So a sync, which is slow, is shared by many matches.
 *
 *   submit -> to_edit -> an editor -> to_write -> the writer -> done
 *
 * Only one job of a match is on that path at a time. The others wait behind it, in order.
 */
#pragma once

#include "store/matches/job.h"
#include "store/matches/state.h"

struct tl_job_queue *tl_jobs_start(struct tl_store *store, struct tl_error *error);
void tl_jobs_stop(struct tl_job_queue *queue);
/* Any thread may call it. */
bool tl_jobs_submit(struct tl_store *store, struct tl_job *job);
