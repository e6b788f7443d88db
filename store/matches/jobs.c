#include "store/matches/jobs.h"

#include <assert.h>
#include <sys/resource.h>

#include "base/error.h"
#include "store/matches/commit.h"
#include "store/matches/journaling.h"
#include "store/sql/hashing.h"

enum {
    EDITORS = 4, /* More than a small machine has cores, so that a huge batch does not hold up live ones. */
    EDITORS_NICENESS = 5,
    MOST_IN_COMMIT = 4096,    /* Bounds how long a commit takes. */
    RACES_BEFORE_LOCKING = 2, /* After losing this many, a job locks the row, or a busier node could starve it. */
    MOST_LOST_RACES = 32,
    /* The most weight of heavy jobs that may be between their edit and their commit at once. It bounds memory, and
     * leaves editors free for light jobs. */
    MOST_WEIGHT = 64 << 20,
    LIGHT_WEIGHT = 64 << 10,
    REPAIR_AGAIN_AFTER_S = 60,
};

struct task {
    struct tl_change change; /* First, so that a change leads to its task. */
    struct tl_job *job;
    int lost_races;
    uint64_t repairs; /* The store's count when its edit began. What was read before a repair is read again. */
    bool met_damage;
    size_t weight; /* What it adds to the queue's. */
    struct task *prev, *next;
    /* While it is its match's turn: */
    UT_hash_handle hh;
    struct task *waiting;
};

struct tl_job_queue {
    struct tl_store *store;
    pthread_mutex_t
        lock; /* Guards the lists, `turns`, `weight` and `stopping`. A task is the thread's that took it off a list. */
    pthread_cond_t can_edit, can_write, is_idle;
    struct task *to_edit, *to_write;
    struct task *turns; /* By id. */
    size_t weight;
    bool stopping;
    time_t failed_repair_at; /* The writer's own. */
    pthread_t threads[1 + EDITORS];
    size_t thread_count;
};

static void enqueue(struct task **list, pthread_cond_t *condition, struct task *task)
{
    DL_APPEND(*list, task);
    pthread_cond_signal(condition);
}

static struct task *dequeue(struct task **list)
{
    struct task *task = *list;
    if (task != NULL)
        DL_DELETE(*list, task);
    return task;
}

static bool take_turn_or_wait(struct tl_job_queue *queue, struct task *task)
{
    const char *id = task->job->id;
    unsigned length = (unsigned)strlen(id);
    unsigned hash = tl_seeded_hash(queue->store->cache.seed, id, length);
    struct task *ahead;
    HASH_FIND_BYHASHVALUE(hh, queue->turns, id, length, hash, ahead);
    if (ahead != NULL) {
        DL_APPEND(ahead->waiting, task);
        return true;
    }
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, queue->turns, id, length, hash, task);
    if (TL_WAS_ADDED(task))
        enqueue(&queue->to_edit, &queue->can_edit, task);
    return TL_WAS_ADDED(task);
}

bool tl_jobs_submit(struct tl_store *store, struct tl_job *job)
{
    struct task *task = calloc(1, sizeof *task);
    if (task == NULL)
        return tl_no_memory(&job->error);
    task->job = job;
    pthread_mutex_lock(&store->queue->lock);
    bool ok = take_turn_or_wait(store->queue, task);
    store->waiting_jobs += ok;
    pthread_mutex_unlock(&store->queue->lock);
    if (!ok)
        free(task);
    return ok || tl_no_memory(&job->error);
}

/* The task is reused for the match's next job, which keeps its turn without an allocation that could fail. */
static void finish(struct tl_job_queue *queue, struct task *task, bool ok)
{
    struct tl_job *job = task->job;
    tl_change_release(&task->change);
    pthread_mutex_lock(&queue->lock);
    if (task->weight > 0)
        pthread_cond_broadcast(&queue->can_edit);
    assert(queue->weight >= task->weight);
    queue->weight -= task->weight;
    queue->store->waiting_jobs--;
    task->weight = 0;
    struct task *next = dequeue(&task->waiting);
    if (next != NULL) {
        task->job = next->job;
        task->hh.key = next->job->id;
        task->lost_races = 0;
        task->met_damage = false;
        enqueue(&queue->to_edit, &queue->can_edit, task);
    } else {
        HASH_DELETE(hh, queue->turns, task);
        pthread_cond_signal(&queue->is_idle);
    }
    pthread_mutex_unlock(&queue->lock);
    free(next != NULL ? next : task);
    job->ok = ok;
    job->done(job);
}

static void hand_on(struct tl_job_queue *queue, struct task **list, pthread_cond_t *condition, struct task *task)
{
    pthread_mutex_lock(&queue->lock);
    enqueue(list, condition, task);
    pthread_mutex_unlock(&queue->lock);
}

static struct task *admit(struct tl_job_queue *queue)
{
    for (struct task *task = queue->to_edit; task != NULL; task = task->next) {
        size_t more = task->job->weight > LIGHT_WEIGHT ? task->job->weight - task->weight : 0;
        if (more == 0 || queue->weight == 0 || queue->weight + more <= MOST_WEIGHT) {
            task->weight += more;
            queue->weight += more;
            DL_DELETE(queue->to_edit, task);
            return task;
        }
    }
    return NULL;
}

/* These wait for work, and give none when the queue stops. */
static struct task *next_to_edit(struct tl_job_queue *queue)
{
    struct task *task;
    pthread_mutex_lock(&queue->lock);
    while ((task = admit(queue)) == NULL && !queue->stopping)
        pthread_cond_wait(&queue->can_edit, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return task;
}

/* A repair reads the whole store, so one that did not help is not tried again at once. */
static bool needs_repair(const struct tl_job_queue *queue)
{
    return queue->store->database.is_damaged && llabs(time(NULL) - queue->failed_repair_at) >= REPAIR_AGAIN_AFTER_S;
}

/* Waits for changes, which it puts in `group`, or for damage to repair. False when the queue stops. */
static bool next_to_write(struct tl_job_queue *queue, struct tl_change **group, size_t *count)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->to_write == NULL && !queue->stopping && !needs_repair(queue))
        pthread_cond_wait(&queue->can_write, &queue->lock);
    for (*count = 0; *count < MOST_IN_COMMIT && queue->to_write != NULL;)
        group[(*count)++] = &dequeue(&queue->to_write)->change;
    bool goes_on = !queue->stopping;
    pthread_mutex_unlock(&queue->lock);
    return goes_on;
}

static void wake_writer(void *context)
{
    struct tl_job_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    pthread_cond_signal(&queue->can_write);
    pthread_mutex_unlock(&queue->lock);
}

/* A task that fails while the store is damaged gets one more try, after the repair. */
static bool waits_for_repair(struct tl_job_queue *queue, struct task *task)
{
    struct tl_store *store = queue->store;
    if (task->met_damage || !(store->database.is_damaged || store->repairing || task->repairs != store->repairs))
        return false;
    task->met_damage = true;
    task->change.action = TL_REFUSE;
    hand_on(queue, &queue->to_write, &queue->can_write, task);
    return true;
}

static void conclude(struct tl_job_queue *queue, struct task *task, bool committed)
{
    struct tl_job *job = task->job;
    bool lost_race = committed && !task->change.applied;
    if (!committed && waits_for_repair(queue, task))
        return;
    if (lost_race && ++task->lost_races <= MOST_LOST_RACES)
        hand_on(queue, &queue->to_edit, &queue->can_edit, task);
    else
        finish(queue, task,
               lost_race ? tl_fail(&job->error, TL_UNAVAILABLE, "other nodes keep changing this match; try again")
                         : committed);
}

static void edit(struct tl_job_queue *queue, struct task *task)
{
    struct tl_change *change = &task->change;
    bool locks = task->lost_races >= RACES_BEFORE_LOCKING;
    task->repairs = queue->store->repairs;
    bool ok = true;
    if (locks)
        ok = tl_edit_under_lock(queue->store, task->job, change);
    else
        tl_edit_draft(queue->store, task->job, task->lost_races > 0, change);
    if (ok && change->action == TL_REFUSE && waits_for_repair(queue, task))
        return;
    if (ok && !tl_writes(change->action))
        finish(queue, task, change->action == TL_LEAVE);
    else if (locks)
        conclude(queue, task, ok);
    else
        hand_on(queue, &queue->to_write, &queue->can_write, task);
}

static void *run_editor(void *queue)
{
    /* An editor that is woken then lets the thread that woke it finish its round, and finds several jobs waiting. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    /* Every change waits for the one writer, so that gets a core before the editors do. On Linux, 0 means this thread.
     */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + EDITORS_NICENESS);
    for (struct task *task; (task = next_to_edit(queue)) != NULL;)
        edit(queue, task);
    return NULL;
}

static int by_id(const void *a, const void *b)
{
    return strcmp((*(struct tl_change *const *)a)->after->id, (*(struct tl_change *const *)b)->after->id);
}

static void write_group(struct tl_job_queue *queue, struct tl_change **group, size_t count)
{
    struct tl_error error;
    /* Nodes that lock rows in one order cannot deadlock. */
    qsort(group, count, sizeof(struct tl_change *), by_id);
    enum tl_fate fate = tl_commit(queue->store, group, count, &error);
    bool try_each = fate == TL_ROLLED_BACK && count > 1;
    for (size_t i = 0; i < count; i++) {
        struct task *task = (struct task *)group[i];
        if (try_each) {
            fate = tl_commit(queue->store, &group[i], 1, &error);
            try_each = fate != TL_IN_DOUBT;
        }
        if (fate != TL_COMMITTED)
            task->job->error = error;
        conclude(queue, task, fate == TL_COMMITTED);
    }
}

/* Sends back to the editors the tasks that are not fit to write, and gives how many are left. */
static size_t keep_current(struct tl_job_queue *queue, struct tl_change **group, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct task *task = (struct task *)group[i];
        if (tl_writes(task->change.action) && task->repairs == queue->store->repairs)
            group[kept++] = group[i];
        else
            hand_on(queue, &queue->to_edit, &queue->can_edit, task);
    }
    return kept;
}

static void *run_writer(void *context)
{
    struct tl_job_queue *queue = context;
    struct tl_change *group[MOST_IN_COMMIT];
    for (size_t count; next_to_write(queue, group, &count);) {
        if (needs_repair(queue) && !tl_journal_repair(queue->store, &(struct tl_error){0}))
            queue->failed_repair_at = time(NULL);
        count = keep_current(queue, group, count);
        if (count > 0)
            write_group(queue, group, count);
    }
    return NULL;
}

struct tl_job_queue *tl_jobs_start(struct tl_store *store, struct tl_error *error)
{
    struct tl_job_queue *queue = malloc(sizeof *queue);
    if (queue == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    *queue = (struct tl_job_queue){.store = store,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .can_edit = PTHREAD_COND_INITIALIZER,
                                   .can_write = PTHREAD_COND_INITIALIZER,

                                   .is_idle = PTHREAD_COND_INITIALIZER};
    store->database.on_damage = wake_writer;
    store->database.damage_context = queue;
    for (; queue->thread_count < TL_COUNT(queue->threads); queue->thread_count++) {
        void *(*run)(void *) = queue->thread_count == 0 ? run_writer : run_editor;
        if (pthread_create(&queue->threads[queue->thread_count], NULL, run, queue) != 0) {
            tl_no_thread(error);
            tl_jobs_stop(queue);
            return NULL;
        }
    }
    return queue;
}

void tl_jobs_stop(struct tl_job_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->turns != NULL)
        pthread_cond_wait(&queue->is_idle, &queue->lock);
    queue->stopping = true;
    pthread_cond_broadcast(&queue->can_edit);
    pthread_cond_broadcast(&queue->can_write);

    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < queue->thread_count; i++)
        pthread_join(queue->threads[i], NULL);
    queue->store->database.on_damage = NULL;
    free(queue);
}
