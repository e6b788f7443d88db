#include "http/live/hub.h"

#include <sys/socket.h>

#include "base/error.h"
#include "http/live/events.h"
#include "http/live/waiting.h"
#include "store/sql/hashing.h"
#include "store/store.h"
#include "system/clocks.h"

enum {
    LEAST_REST_MS = 100,
    MOST_REST_MS = 500,
    RESTS_PER_ROUND = 20,     /* With many streams, rounds grow rarer, so that they stay a small share of one core. */
    SEND_BUFFER_BYTES = 4096, /* Or the system would queue stale events for a slow client. */
};
static const int64_t HEARTBEAT_US = 5 * TL_SECOND_US;

struct viewer {
    struct tl_stream stream;
    struct tl_request *request;
    struct topic *topic;
    tl_bytes unsent;
    size_t sent;
    size_t opening; /* How much of `unsent` is what the stream began with. */
    bool waiting, ends;
    int64_t told_us;
    struct viewer *prev, *next;
};

/* Only the hub's thread frees one, so it can look at a match without the lock. */
struct topic {
    char id[TL_MAX_ID + 1];
    uint8_t key[16];     /* The incarnation, and the time until it is idle. */
    struct tl_told told; /* Only the hub's thread touches it. */
    int64_t published_news;
    bool repeat;
    struct viewer *viewers;
    UT_hash_handle hh;
};

struct tl_hub {
    struct tl_store *store;
    pthread_mutex_t lock;
    pthread_t thread;
    atomic_bool stopping;
    atomic_size_t streams;
    struct tl_waiting waiting;
    struct topic *topics;
};

static void wake(struct viewer *viewer)
{
    struct tl_request *request = viewer->request;
    if (!viewer->waiting)
        return;
    viewer->waiting = false;
    request->watched->deadline_us = tl_monotonic_us() + request->server->options->timeout_s * TL_SECOND_US;
    tl_loop_resume(request->loop, request->connection);
}

/* A viewer that has not taken the last news finishes the event that it is in, and then gets only the newest. */
static void send_to(struct viewer *viewer, struct tl_slice news, size_t newest_at, int64_t now_us)
{
    tl_bytes *unsent = &viewer->unsent;
    size_t end = viewer->sent > viewer->opening ? viewer->sent : viewer->opening;
    size_t from = end < unsent->count ? newest_at : 0;
    while (end > 0 && end < unsent->count && (end < 2 || memcmp(unsent->items + end - 2, "\n\n", 2) != 0))
        end++;
    unsent->count = end;
    viewer->ends |= !TL_APPEND(*unsent, news.at + from, news.length - from);
    viewer->told_us = now_us;
    wake(viewer);
}

static void publish(struct topic *topic, struct tl_slice news, bool ends)
{
    int64_t now_us = tl_monotonic_us();
    int64_t utc_us = tl_calendar_us();
    for (struct viewer *viewer = topic->viewers; viewer != NULL; viewer = viewer->next) {
        if (tl_has_expired(&viewer->request->grant, utc_us)) {
            viewer->ends = true;
            wake(viewer);
        }
        if (viewer->ends)
            continue;
        viewer->ends = ends;
        if (news.length > 0)
            send_to(viewer, news, ends ? 0 : topic->told.newest_at, now_us);
        else if (viewer->waiting && now_us - viewer->told_us > HEARTBEAT_US)
            send_to(viewer, tl_slice_of(":\n\n"), 0, now_us);
    }
}

/* While the store is away, viewers get heartbeats. */
static void look_at(struct tl_hub *hub, struct topic *topic, tl_bytes *news)
{
    struct tl_error error;
    struct tl_match *match = tl_store_get(hub->store, topic->id, &error);
    bool deleted = match != NULL ? match->incarnation != topic->told.incarnation : error.code == TL_NO_SUCH_MATCH;
    news->count = 0;
    if (match != NULL && !deleted && !tl_tell(match, tl_calendar_us(), &topic->told, news, &error))
        news->count = 0;
    tl_match_release(match);
    pthread_mutex_lock(&hub->lock);
    publish(topic,
            deleted ? tl_slice_of("event: deleted\ndata: {}\n\n") : (struct tl_slice){(char *)news->items, news->count},
            deleted);
    topic->published_news = topic->told.news;
    topic->told.news -= topic->repeat;
    topic->repeat = false;
    pthread_mutex_unlock(&hub->lock);
}

/* The topic after this one, or the first. It drops those that nobody watches. */
static struct topic *next_topic(struct tl_hub *hub, const struct topic *after)
{
    pthread_mutex_lock(&hub->lock);
    struct topic *topic = after != NULL ? after->hh.next : hub->topics;
    while (hub->topics != NULL && topic != NULL && topic->viewers == NULL) {
        struct topic *next = topic->hh.next;
        HASH_DELETE(hh, hub->topics, topic); /* NOLINT(clang-analyzer-unix.Malloc): it loses track of the links. */
        free(topic);
        topic = next;
    }
    pthread_mutex_unlock(&hub->lock);
    return topic;
}

static void *run(void *context)
{
    struct tl_hub *hub = context;
    tl_bytes news = {0};
    while (!hub->stopping) {
        int64_t began_us = tl_monotonic_us();
        for (struct topic *topic = NULL; !hub->stopping && (topic = next_topic(hub, topic)) != NULL;)
            look_at(hub, topic, &news);
        tl_waiting_look(&hub->waiting, hub->store);
        int64_t rest_ms = (tl_monotonic_us() - began_us) * RESTS_PER_ROUND / 1000;
        poll(NULL, 0, (int)tl_min(LEAST_REST_MS + rest_ms, MOST_REST_MS));
    }
    TL_RELEASE(news);
    return NULL;
}

static ssize_t read_events(void *context, uint64_t position, char *out, size_t room)
{
    (void)position;
    struct viewer *viewer = context;
    struct tl_hub *hub = viewer->request->server->hub;
    pthread_mutex_lock(&hub->lock);
    ssize_t length = tl_min((int64_t)room, (int64_t)(viewer->unsent.count - viewer->sent));
    if (length > 0) {
        memcpy(out, viewer->unsent.items + viewer->sent, (size_t)length);
        viewer->sent += (size_t)length;
    } else if (viewer->ends || hub->stopping) {
        length = MHD_CONTENT_READER_END_OF_STREAM;
    } else {
        viewer->sent = viewer->opening = viewer->unsent.count = 0;
        viewer->waiting = true;
        viewer->request->watched->deadline_us = 0;
        MHD_suspend_connection(viewer->request->connection);
    }
    pthread_mutex_unlock(&hub->lock);
    return length;
}

static void leave(struct tl_stream *stream)
{
    struct viewer *viewer = (struct viewer *)stream;
    struct tl_hub *hub = viewer->request->server->hub;
    pthread_mutex_lock(&hub->lock);
    if (viewer->topic != NULL)
        DL_DELETE(viewer->topic->viewers, viewer);
    pthread_mutex_unlock(&hub->lock);
    hub->streams--;
    TL_RELEASE(viewer->unsent);
    free(viewer);
}

/* A match that is created again under its id is another topic. */
static struct topic *topic_for(struct tl_hub *hub, const char *id, const struct tl_told *told)
{
    struct topic *topic;
    uint8_t key[sizeof topic->key] = {0};
    tl_put_fixed(tl_put_fixed(key, (uint64_t)told->incarnation, 8), (uint64_t)told->idle_after_us, 8);
    HASH_FIND(hh, hub->topics, key, sizeof key, topic);
    if (topic != NULL || (topic = calloc(1, sizeof *topic)) == NULL)
        return topic;
    memcpy(topic->id, id, strlen(id) + 1);
    topic->told = *told;
    topic->published_news = told->news;
    memcpy(topic->key, key, sizeof key);
    HASH_ADD(hh, hub->topics, key, sizeof topic->key, topic);
    if (TL_WAS_ADDED(topic))
        return topic;
    free(topic);
    return NULL;
}

/* A viewer that joins behind its topic has missed the last news, and is sent it again. */
static bool join(struct tl_hub *hub, struct viewer *viewer, const struct tl_told *told)
{
    pthread_mutex_lock(&hub->lock);
    viewer->topic = topic_for(hub, viewer->request->id, told);
    if (viewer->topic != NULL) {
        DL_APPEND(viewer->topic->viewers, viewer);
        if (viewer->topic->published_news > told->news)
            viewer->topic->repeat = true;
    }
    pthread_mutex_unlock(&hub->lock);
    return viewer->topic != NULL;
}

struct tl_hub *tl_hub_start(struct tl_store *store, struct tl_error *error)
{
    struct tl_hub *hub = malloc(sizeof *hub);
    if (hub != NULL) {
        *hub = (struct tl_hub){
            .store = store, .lock = PTHREAD_MUTEX_INITIALIZER, .waiting.lock = PTHREAD_MUTEX_INITIALIZER};
        if (pthread_create(&hub->thread, NULL, run, hub) == 0)
            return hub;
    }
    free(hub);
    tl_no_thread(error);
    return NULL;
}

void tl_hub_stop(struct tl_hub *hub)
{
    if (hub == NULL)
        return;
    hub->stopping = true;
    pthread_join(hub->thread, NULL);
    tl_waiting_close(&hub->waiting);
    pthread_mutex_lock(&hub->lock);
    for (struct topic *topic = hub->topics; topic != NULL; topic = topic->hh.next) {
        for (struct viewer *viewer = topic->viewers; viewer != NULL; viewer = viewer->next)
            wake(viewer);
    }
    pthread_mutex_unlock(&hub->lock);
}

void tl_hub_free(struct tl_hub *hub)
{
    if (hub != NULL)
        next_topic(hub, NULL);
    free(hub);
}

size_t tl_hub_streams(const struct tl_hub *hub)
{
    return hub->streams;
}

struct tl_waiting *tl_hub_waiting(struct tl_hub *hub)
{
    return &hub->waiting;
}

bool tl_hub_check_room(const struct tl_request *request, struct tl_error *error)
{
    const struct tl_hub *hub = request->server->hub;
    return hub->streams + hub->waiting.count < request->server->options->max_connections * 3 / 4 ||
           tl_fail(error, TL_UNAVAILABLE,
                   "the service has all the event streams and waiting requests that it allows; retry shortly");
}

bool tl_hub_subscribe(struct tl_request *request, int64_t delay_us, int64_t idle_after_us, struct tl_error *error)
{
    struct tl_hub *hub = request->server->hub;
    if (!tl_hub_check_room(request, error))
        return false;
    struct viewer *viewer = malloc(sizeof *viewer);
    if (viewer == NULL)
        return tl_no_memory(error);
    hub->streams++;
    *viewer = (struct viewer){{.close = leave, .read = read_events}, request, .told_us = tl_monotonic_us()};
    request->reply.stream = &viewer->stream;
    request->reply.type = "text/event-stream";
    setsockopt(request->watched->socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    struct tl_told told = {.idle_after_us = idle_after_us};
    int64_t now_us = tl_calendar_us();
    bool ok = (delay_us == 0 || tl_tell_past(request->match, now_us - delay_us, &told, &viewer->unsent, error)) &&
              tl_tell(request->match, now_us, &told, &viewer->unsent, error);
    viewer->opening = viewer->unsent.count;
    /* A stream lasts for hours, and must not keep this revision of the match in memory. */
    tl_match_release(request->match);
    request->match = NULL;
    return ok && (join(hub, viewer, &told) || tl_no_memory(error));
}
