/* Loads a server on loopback from one thread, checks every answer, and prints the rate and latencies as JSON.
 *
 *   bench_load WORK PORT TICKS PREFIX CONNECTIONS MATCHES SECONDS
 *
 * seek      random match times in half-hour matches
 * constant  the same requests, to a server whose answer is always that for time 0
 * live      each match sends 64 frames once a second, and latency counts from when a batch was due
 * append    the same SECONDS of play, as fast as they are taken
 *
 * flood     live and pooled. A pool that gets 503 waits a second or two, and then sends all that it owes in one batch
 * for each match, as a real one does. Its rate is of seconds of play, and its latency is that of the refusals.
 *
 * After live or append, "-pooled" makes each connection a pool, which sends the batches of all its matches in one
 * request. Two PORTs, with a comma, are nodes that share the connections.
 *
 * Batches are what a recorder sends: the same .tkl blocks, under the same headers. They are packed before the timing
 * begins, as real recorders have their own processors.
 *
 * TICKS is a file of native 64-bit times. Matches are PREFIX0, PREFIX1 ... and begin at different places in it.
 */
#include <arpa/inet.h>
#include <err.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/hash.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_write.h"

enum { RATE = 64, HALF_HOUR = 1800 * RATE, VARIANTS = 20, VARIANT_STEP = 977, MOST_TICKS = 1 << 20, MOST_LEAD = 1024 };

enum { LARGE_PRIME = 104729 }; /* Matches take their turns in another order than they were stored in. */

enum { REPLY_ROOM = 1 << 19 };
enum { PLAYS = 50 * VARIANTS }; /* Matches whose numbers differ by this send the same batches. */

struct client {
    int socket;
    int64_t port;
    int64_t next;                       /* Its next batch, counted over all matches and seconds. */
    int64_t due_us, want, first, count; /* A pool's request has `count` batches, from `first` on. */
    int64_t seq, seconds;               /* Those of its matches' batches: which they are, and how much play each has. */
    int64_t sent_us, rests_until_us;
    bool busy;
    size_t received;
    char *reply;
};

static struct {
    bool seeks, constant, paced, pooled, floods;
    const char *prefix;
    int64_t connections, matches, seconds;
    int64_t ticks[MOST_TICKS], tick_count;
    int64_t began_us, first_batch, end_batch;
    uint64_t seed;
    int64_t *latencies, latency_count, answered, answered_in_time;
    tl_bytes *batches[PLAYS];
} run;

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * TL_SECOND_US + now.tv_nsec / 1000;
}

static int64_t draw(int64_t below)
{
    return (int64_t)((run.seed = tl_hash_word(run.seed, 1)) % (uint64_t)below);
}

/* As in ticks.py. The last tick is where the log begins again. */
static int64_t time_of(int64_t match, int64_t frame)
{
    int64_t length = run.tick_count - 1;
    int64_t first = match % VARIANTS * VARIANT_STEP;
    int64_t tick = first + frame;
    return (tick / length - first / length) * run.ticks[length] + run.ticks[tick % length] - run.ticks[first % length];
}

static void transmit(struct client *client, const char *text, int length)
{
    client->busy = true;
    if (write(client->socket, text, (size_t)length) != length)
        err(1, "write");
}

static void send_seek(struct client *client)
{
    char request[256];
    int64_t match = draw(run.matches);
    int64_t frame = draw(HALF_HOUR - 1);
    while (time_of(match, frame + 1) == time_of(match, frame))
        frame = draw(HALF_HOUR - 1);
    int64_t at_us = time_of(match, frame) + draw(time_of(match, frame + 1) - time_of(match, frame));
    client->want = run.constant ? 0 : frame;
    client->due_us = now_us();
    transmit(client, request,
             snprintf(request, sizeof request,
                      "GET /v1/matches/%s%" PRId64 "/seek?match_us=%" PRId64 " HTTP/1.1\r\nHost: localhost\r\n\r\n",
                      run.prefix, match, at_us));
}

/* A match's first batch is not timed. Its length varies, as real matches do not all begin in the same second. */
static int64_t frames_by_end_of(int64_t match, int64_t seq)
{
    return 1 + match % PLAYS * 389 % MOST_LEAD + seq * RATE;
}

static void record_frame(struct tl_timeline *timeline, int64_t match, int64_t frame)
{
    struct tl_error error;
    struct tl_record record = {.has = TL_HAS_FRAME | TL_HAS_SESSION, .frame = frame};
    record.session.us = time_of(match, frame);
    if (frame == 0) {
        record.has |= TL_HAS_UTC | TL_HAS_TICK_RATE;
        record.event = TL_START;
        record.tick_rate = RATE;
        record.utc.us = INT64_C(1772366400) * TL_SECOND_US; /* 2026-03-01T12:00:00Z */
    }
    if (!tl_timeline_append(timeline, &record, 1, TL_BACKWARDS_REFUSE, &error))
        errx(1, "%s", error.detail);
}

static tl_bytes *pack_batches(int64_t match)
{
    struct tl_error error;
    struct tl_timeline *timeline = tl_timeline_new(&error);
    tl_bytes *batches = calloc((size_t)run.seconds + 1, sizeof *batches);
    struct tl_walk walk = {0};
    for (int64_t seq = 0, frame = 0; seq <= run.seconds; seq++) {
        while (frame < frames_by_end_of(match, seq))
            record_frame(timeline, match, frame++);
        tl_walk_begin(&walk, timeline, walk.at, &error);
        if (!TL_APPEND(batches[seq], TL_FILE_HEADER, TL_FILE_HEADER_BYTES) ||
            !tl_write_records(&walk, MOST_LEAD + 1, &batches[seq], &error))
            errx(1, "a batch could not be packed");
        tl_walk_end(&walk);
    }
    tl_timeline_free(timeline);
    return batches;
}

static int64_t match_in_turn(int64_t batch)
{
    return batch < run.matches ? batch : batch % run.matches * LARGE_PRIME % run.matches;
}

static void send_batch(struct client *client)
{
    static char request[32 << 10];
    int64_t turn = client->next % run.matches;
    int64_t seq = client->next / run.matches;
    int64_t match = match_in_turn(client->next);
    tl_bytes body = run.batches[match % PLAYS][seq];
    int length = snprintf(request, sizeof request,
                          "POST /v1/matches/%s%" PRId64 "/records?seq=%" PRId64 " HTTP/1.1\r\nHost: localhost\r\n"
                          "Accept: */*\r\nAccept-Encoding: gzip\r\nContent-Type: application/vnd.tickline\r\n"
                          "Content-Length: %zu\r\n\r\n",
                          run.prefix, match, seq, body.count);
    if (body.items == NULL || (size_t)length + body.count > sizeof request)
        errx(1, "a batch does not fit");
    memcpy(request + length, body.items, body.count);
    client->want = frames_by_end_of(match, seq) + 4; /* With the epoch, the anchor, the rate and the start. */
    client->next +=
        turn + run.connections < run.matches ? run.connections : run.matches - turn + turn % run.connections;
    transmit(client, request, length + (int)body.count);
}

static char *put_batch(char *out, const struct client *client, int64_t match)
{
    const tl_bytes *seconds = run.batches[match % PLAYS] + client->first / run.matches;
    size_t length = TL_FILE_HEADER_BYTES;
    for (int64_t i = 0; i < client->seconds; i++)
        length += seconds[i].count - TL_FILE_HEADER_BYTES;
    out += sprintf(out, "%s%" PRId64 " %" PRId64 " %zu\n", run.prefix, match, client->seq, length);
    out = mempcpy(out, TL_FILE_HEADER, TL_FILE_HEADER_BYTES);
    for (int64_t i = 0; i < client->seconds; i++)
        out = mempcpy(out, seconds[i].items + TL_FILE_HEADER_BYTES, seconds[i].count - TL_FILE_HEADER_BYTES);
    return out;
}

static void send_pooled(struct client *client)
{
    enum { MOST_SECONDS = 24 }; /* So that a request stays within the service's limit on frames. */
    static char body[8 << 20];
    char head[256];
    char *end = body;
    client->first = client->next;
    client->count = run.matches / run.connections;
    client->sent_us = now_us();
    int64_t owed = run.floods ? 1 + (client->sent_us - client->due_us) / TL_SECOND_US : 1;
    client->seconds = tl_min(tl_min(owed, MOST_SECONDS), run.end_batch / run.matches - client->first / run.matches);
    for (int64_t batch = client->first; batch < client->first + client->count; batch++)
        end = put_batch(end, client, match_in_turn(batch));
    size_t length = (size_t)(end - body);
    client->next += run.matches * client->seconds;
    transmit(client, head,
             sprintf(head,
                     "POST /v1/batches HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\nAccept-Encoding: gzip\r\n"
                     "Content-Type: application/vnd.tickline.batches\r\nContent-Length: %zu\r\n\r\n",
                     length));
    transmit(client, body, (int)length);
}

/* False once the client has nothing more to do. */
static bool go_on(struct client *client, int64_t at_us)
{
    if (run.seeks ? at_us >= run.began_us + run.seconds * TL_SECOND_US : client->next >= run.end_batch)
        return false;
    bool waits = run.paced && run.first_batch > 0;
    client->due_us = waits ? run.began_us + (client->next - run.first_batch) * TL_SECOND_US / run.matches : at_us;
    if (run.seeks)
        send_seek(client);
    else if (client->due_us <= at_us && client->rests_until_us <= at_us)
        (run.pooled ? send_pooled : send_batch)(client);
    return true;
}

static void check_answers(struct client *client)
{
    const char *field = client->reply;
    int64_t more = run.pooled ? client->seconds - 1 : 0;
    for (int64_t batch = client->first; batch < client->first + tl_max(client->count, 1); batch++) {
        int64_t want =
            run.pooled ? frames_by_end_of(match_in_turn(batch), batch / run.matches + more) + 4 : client->want;
        field = strstr(field + 1, run.seeks ? "\"frame\":" : "\"stored\":");
        if (strncmp(client->reply, "HTTP/1.1 200", 12) != 0 || field == NULL ||
            strtoll(strchr(field, ':') + 1, NULL, 10) != want)
            errx(1, "wanted %" PRId64 ", and got %.2000s", want, client->reply);
        if (!run.seeks && !run.floods)
            run.latencies[run.latency_count++] = now_us() - client->due_us;
        run.answered += 1 + more;
    }
    if (now_us() <= run.began_us + run.seconds * TL_SECOND_US)
        run.answered_in_time = run.answered;
    client->seq++;
}

/* Only in a flood is the wait as long as the service asks. Elsewhere the batch is late, and its latency shows that. */
static void put_off(struct client *client)
{
    client->next = client->first;
    client->rests_until_us = now_us() + (run.floods ? TL_SECOND_US + draw(TL_SECOND_US) : TL_SECOND_US / 20);
    if (run.floods)
        run.latencies[run.latency_count++] = now_us() - client->sent_us;
}

static void join(int poller, struct client *client)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)client->port), {htonl(INADDR_LOOPBACK)}};
    client->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(client->socket, (struct sockaddr *)&address, sizeof address) != 0)
        err(1, "connect");
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    epoll_ctl(poller, EPOLL_CTL_ADD, client->socket, &(struct epoll_event){EPOLLIN, {.ptr = client}});
}

/* The service closes a connection that is idle, or whose body it has refused unread. A real client opens another. */
static void rejoin(int poller, struct client *client)
{
    close(client->socket);
    join(poller, client);
}

/* Every body here is one line. */
static void receive(int poller, struct client *client)
{
    ssize_t got = read(client->socket, client->reply + client->received, REPLY_ROOM - 1 - client->received);
    if (got <= 0 && client->busy)
        errx(1, "the server closed a connection without a reply");
    if (got <= 0) {
        rejoin(poller, client);
        return;
    }
    client->received += (size_t)got;
    client->reply[client->received] = '\0';
    if (client->received < 2 || strcmp(client->reply + client->received - 2, "}\n") != 0)
        return;
    if (run.pooled && strncmp(client->reply, "HTTP/1.1 503", 12) == 0)
        put_off(client);
    else
        check_answers(client);
    if (run.pooled && strstr(client->reply, "Connection: close") != NULL)
        rejoin(poller, client);
    client->received = 0;
    client->busy = false;
}

static void drive(int poller, struct client *clients)
{
    run.began_us = now_us();
    run.answered = run.latency_count = 0;
    for (bool active = true; active;) {
        struct epoll_event events[256];
        int64_t at_us = now_us();
        active = false;
        for (struct client *client = clients; client < clients + run.connections; client++)
            active |= client->busy || go_on(client, at_us);
        int count = active ? epoll_wait(poller, events, sizeof events / sizeof *events, 1) : 0;
        for (int i = 0; i < count; i++)
            receive(poller, events[i].data.ptr);
    }
}

static int compare(const void *a, const void *b)
{
    return tl_compare(*(const int64_t *)a, *(const int64_t *)b);
}

int main(int argc, char **argv)
{
    static struct client clients[1024];
    FILE *ticks = argc == 8 ? fopen(argv[3], "rb") : NULL;
    if (ticks == NULL)
        errx(2, "run this through ./dev bench");
    run.tick_count = (int64_t)fread(run.ticks, sizeof *run.ticks, MOST_TICKS, ticks);
    fclose(ticks);
    run.constant = strcmp(argv[1], "constant") == 0;
    run.seeks = run.constant || strcmp(argv[1], "seek") == 0;
    run.floods = strcmp(argv[1], "flood") == 0;
    run.paced = run.floods || strncmp(argv[1], "live", 4) == 0;
    run.pooled = run.floods || strstr(argv[1], "-pooled") != NULL;
    run.prefix = argv[4];
    run.connections = tl_min(strtoll(argv[5], NULL, 10), sizeof clients / sizeof *clients);
    run.matches = run.end_batch = strtoll(argv[6], NULL, 10);
    run.seconds = strtoll(argv[7], NULL, 10);
    run.seed = (uint64_t)now_us();
    run.latencies = calloc((size_t)(run.matches * run.seconds), sizeof *run.latencies);
    for (int64_t match = 0; !run.seeks && match < tl_min(run.matches, PLAYS); match++)
        run.batches[match] = pack_batches(match);
    int poller = epoll_create1(0);
    for (int64_t i = 0; i < run.connections; i++) {
        const char *other = strchr(argv[2], ',');
        clients[i].next = run.pooled ? i * (run.matches / run.connections) : i;
        clients[i].port = strtoll(other != NULL && i % 2 == 1 ? other + 1 : argv[2], NULL, 10);
        clients[i].reply = malloc(REPLY_ROOM);
        join(poller, &clients[i]);
    }
    if (!run.seeks)
        drive(poller, clients);
    run.first_batch = run.matches;
    run.end_batch = run.matches * (1 + run.seconds);
    drive(poller, clients);
    printf("{\"rate\": %.0f", (double)run.answered * 1e6 / (double)(now_us() - run.began_us));
    if (run.floods)
        printf(", \"rate_in_time\": %" PRId64 ", \"refusals\": %" PRId64 ", \"late_s\": %.1f",
               run.answered_in_time / run.seconds, run.latency_count,
               (double)(now_us() - run.began_us) / 1e6 - (double)run.seconds);
    if (!run.seeks) {
        qsort(run.latencies, (size_t)run.latency_count, sizeof *run.latencies, compare);
        int64_t p99_us = run.latencies[run.latency_count * 99 / 100];
        printf(", \"p99_ms\": %.1f", (double)p99_us / 1e3);
    }
    puts("}");
}
