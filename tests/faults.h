/* Makes the Nth allocation, write or sync fail. Allocations are our own code's; writes and syncs are SQLite's too. */
#pragma once

#include <stdbool.h>

enum fault { FAIL_ALLOCATION, FAIL_WRITE, FAIL_SYNC, FAULT_KINDS };

/* Counts from 1. If `lasting`, every later one fails too. */
void arm_fault(enum fault kind, long nth, bool lasting);
/* Says whether anything failed. */
bool disarm_fault(void);
/* Counts an allocation that is made elsewhere, and says whether it is to fail. */
bool allocation_fails(void);

/* Calls `attempt` for each of the first `kinds` kinds of fault, once and lasting, with N = 1, 2 ... until it meets
 * none. `attempt` arms the fault where it is to begin, and returns what disarm_fault said. Gives the number of faults
 * met. The test fails if some kind never occurs: code that never syncs cannot fail to.
 */
long for_every_fault(bool (*attempt)(enum fault kind, long nth, bool lasting), int kinds);

/* If it is set, this runs in place of each sync that does not fail. */
extern void (*_Atomic on_sync)(int file);

/* While this is set, writes wait. */
extern _Atomic bool writes_stall;
