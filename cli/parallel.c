#include "cli/parallel.h"

#include <glib.h>
#include <pthread.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "cli/progress.h"

struct team {
    struct cli_steps steps;
    pthread_mutex_t lock; /* Over all that follows. */
    pthread_cond_t has_moved;
    size_t threads, begun, followed;
    size_t failed; /* The earliest step that has, or SIZE_MAX. */
    struct tl_error *error;
};

static bool take_step(struct team *team, size_t *index)
{
    pthread_mutex_lock(&team->lock);
    *index = team->begun++;
    bool is_taken = *index < team->steps.count && team->failed == SIZE_MAX;
    pthread_mutex_unlock(&team->lock);
    return is_taken;
}

/* False if an earlier step has failed, so that the turn never comes. */
static bool await_turn(struct team *team, size_t index)
{
    pthread_mutex_lock(&team->lock);
    while (team->followed < index && team->failed > index)
        pthread_cond_wait(&team->has_moved, &team->lock);
    bool has_turn = team->failed > index;
    pthread_mutex_unlock(&team->lock);
    return has_turn;
}

static void end_step(struct team *team, size_t index, const struct tl_error *failure)
{
    pthread_mutex_lock(&team->lock);
    if (failure == NULL) {
        team->followed++;
    } else if (index < team->failed) {
        team->failed = index;
        *team->error = *failure;
    }
    pthread_cond_broadcast(&team->has_moved);
    pthread_mutex_unlock(&team->lock);
    cli_progress_one_more();
}

static void *take_steps(void *context)
{
    struct team *team = context;
    const struct cli_steps *steps = &team->steps;
    struct tl_error error;
    pthread_mutex_lock(&team->lock);
    size_t thread = team->threads++;
    pthread_mutex_unlock(&team->lock);

    cli_progress_mute_thread();
    for (size_t index; take_step(team, &index);) {
        bool ok = steps->work(steps->context, thread, index, &error);
        if (ok && steps->then != NULL && await_turn(team, index))
            ok = steps->then(steps->context, thread, index, &error);
        end_step(team, index, ok ? NULL : &error);
    }
    return NULL;
}

bool cli_in_parallel(struct cli_steps steps, struct tl_error *error)
{
    struct team team = {steps, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .failed = SIZE_MAX, error};
    int64_t wanted = steps.mostly_wait ? CLI_MOST_THREADS : tl_min(g_get_num_processors(), CLI_MOST_THREADS);
    pthread_t threads[CLI_MOST_THREADS];
    int64_t started = 0;
    while (started < tl_min(wanted, (int64_t)steps.count) &&
           pthread_create(&threads[started], NULL, take_steps, &team) == 0)
        started++;
    if (started == 0 && steps.count > 0)
        return tl_no_thread(error);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return team.failed == SIZE_MAX;
}
