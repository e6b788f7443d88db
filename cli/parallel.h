/* Does many like steps on several threads. */
#pragma once

#include "tickline/timeline.h"

enum { CLI_MOST_THREADS = 16 };

/* `thread` is below CLI_MOST_THREADS, so that a caller can keep something for each. */
typedef bool cli_step(void *context, size_t thread, size_t index, struct tl_error *error);

struct cli_steps {
    size_t count;
    cli_step *work;
    cli_step *then; /* Optional. It follows each `work` on the same thread, and waits for those before it. */
    void *context;
    bool mostly_wait; /* They wait for a service, so there are more threads than cores. */
};

/* After a failure no more steps are begun, and the error is that of the earliest step that failed. Each step that is
 * done adds one to the line of progress. */
bool cli_in_parallel(struct cli_steps steps, struct tl_error *error);
