#include "cli/progress.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "system/clocks.h"
#include "system/threads.h"

enum { QUIET_MS = 1000, REDRAW_MS = 100 };

/* There is one terminal, so there is one of these. */
static struct {
    struct tl_worker worker;
    int64_t began_ms;
    const char *_Atomic doing;
    _Atomic int64_t done, total;
    atomic_bool drawn;
} line;

static _Thread_local bool is_muted;

static int64_t draw(void *unused)
{
    (void)unused;
    int64_t elapsed_ms = tl_system_ms() - line.began_ms;
    int64_t total = line.total;
    if (elapsed_ms < QUIET_MS)
        return REDRAW_MS;
    if (total > 0)
        fprintf(stderr, "\r%s: %" PRId64 "%% (%" PRId64 " s)\033[K", line.doing, line.done * 100 / total,
                elapsed_ms / 1000);
    else
        fprintf(stderr, "\r%s (%" PRId64 " s)\033[K", line.doing, elapsed_ms / 1000);
    line.drawn = true;
    return REDRAW_MS;
}

void cli_progress_step(const char *doing, int64_t total)
{
    if (is_muted)
        return;
    line.doing = doing;
    line.done = 0;
    line.total = total;
    if (line.worker.running || !isatty(STDERR_FILENO))
        return;
    line.began_ms = tl_system_ms();
    tl_worker_start(&line.worker, draw, NULL, NULL);
}

void cli_progress_at(int64_t done)
{
    if (!is_muted)
        line.done = done;
}

void cli_progress_one_more(void)
{
    line.done++;
}

void cli_progress_mute_thread(void)
{
    is_muted = true;
}

void cli_progress_make_room(void)
{
    if (atomic_exchange(&line.drawn, false))
        fputs("\r\033[K", stderr);
}

void cli_progress_end(void)
{
    if (!is_muted)
        tl_worker_stop(&line.worker);
    cli_progress_make_room();
}
