/* A line of progress on standard error, shown only on a terminal and only once the work has lasted a second. */
#pragma once

#include <stdint.h>

/* Begins a step of the work. `total` is 0 if it is unknown, and then the time taken is shown alone. */
void cli_progress_step(const char *doing, int64_t total);
void cli_progress_at(int64_t done);
void cli_progress_one_more(void);
/* For a thread that does a part of the work. Its own steps are not shown, and it only adds to the count. */
void cli_progress_mute_thread(void);
/* Wipes the line, so that another can be printed. */
void cli_progress_make_room(void);
void cli_progress_end(void);
