/* A 64 Hz game server for one client: it records, answers time requests, broadcasts snapshots and audits claims.
 *
 *   udp_server FILE.tkl PORT     Type start, round, pause, resume or end. Kill it and run it again for a crash.
 */
#include <tickline/recorder.h>
#include <tickline_audit.h>
#include <unistd.h>

#include "udp.h"

struct server {
    struct tl_recorder *recorder;
    struct tl_audit *audit;
    int socket;
    struct sockaddr_in client;
};

static void send_text(const struct server *server, const char *text)
{
    sendto(server->socket, text, strlen(text), 0, (const struct sockaddr *)&server->client, sizeof server->client);
}

static void serve(const struct server *server, const char *message)
{
    struct tl_instant received = tl_recorder_now(server->recorder);
    struct tl_time_reply reply;
    int64_t n[MOST_NUMBERS];
    char text[MESSAGE_BYTES];
    if (parse(message, "time", n, 1)) {
        tl_recorder_answer(server->recorder, n[0], received, &reply);
        snprintf(text, sizeof text, "reply" NUMBER NUMBER NUMBER NUMBER, reply.request, reply.epoch, reply.received.us,
                 reply.sent.us);
        send_text(server, text);
    }
    /* A claim made on an earlier epoch's clock means nothing on this one. */
    if (parse(message, "claim", n, 3) && n[0] == received.epoch)
        tl_audit_add(server->audit, (struct tl_client_claim){received.epoch, received.session.us, n[1], n[2]});
}

static void broadcast(const struct server *server)
{
    struct tl_match_snapshot all;
    const struct tl_snapshot *now = &all.snapshot;
    char text[MESSAGE_BYTES];
    tl_recorder_match_snapshot(server->recorder, &all);
    snprintf(text, sizeof text,
             "snapshot" NUMBER NUMBER NUMBER NUMBER NUMBER " %d" NUMBER " %d" NUMBER " %d %d" NUMBER " %s", now->epoch,
             now->server.us, now->frame, now->match.us, now->restores, now->paused, all.match_id, (int)all.phase,
             all.hud.us, (int)all.hud_runs, all.hud_paused, all.hud_setting, all.period);
    send_text(server, text);
}

/* The snapshot knows the round that is on, also after a crash. */
static void begin_round(const struct server *server)
{
    struct tl_match_snapshot now;
    int64_t round = 0;
    tl_recorder_match_snapshot(server->recorder, &now);
    parse(now.period, "round", &round, 1);
    snprintf(now.period, sizeof now.period, "round" NUMBER, round + 1);
    tl_recorder_period(server->recorder, now.period);
    tl_recorder_hud(server->recorder, (struct tl_hud_time){115000000}, TL_HUD_DOWN, TL_HUD_BY_TIME, NULL);
}

/* False at the end of the input. */
static bool obey(const struct server *server)
{
    char word[32];
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0)
        return true;
    if (fgets(word, sizeof word, stdin) == NULL)
        return false;
    if (strcmp(word, "start\n") == 0)
        tl_recorder_start(server->recorder, NULL);
    if (strcmp(word, "start\n") == 0 || strcmp(word, "round\n") == 0)
        begin_round(server);
    else if (strcmp(word, "pause\n") == 0)
        tl_recorder_pause(server->recorder, NULL);
    else if (strcmp(word, "resume\n") == 0)
        tl_recorder_resume(server->recorder, NULL);
    else if (strcmp(word, "end\n") == 0)
        tl_recorder_end(server->recorder, NULL);
    broadcast(server);
    return true;
}

int main(int argc, char **argv)
{
    struct tl_audit_memory memory;
    struct tl_error error = {.detail = "usage: udp_server FILE.tkl PORT, with a port that is free"};
    struct sockaddr_in address = loopback(argc == 3 ? argv[2] : "0");
    struct server server = {.audit = tl_audit_init(&memory), .socket = socket(AF_INET, SOCK_DGRAM, 0)};
    if (argc == 3 && bind(server.socket, (struct sockaddr *)&address, sizeof address) == 0)
        server.recorder = tl_recorder_open(argv[1], &(struct tl_recorder_options){.tick_rate = 64}, &error);
    if (server.recorder == NULL)
        return fprintf(stderr, "%s\n", error.detail), 1;
    setvbuf(stdin, NULL, _IONBF, 0);

    struct tl_local_time tick = local_time();
    for (int64_t frame = 0; obey(&server); frame++) {
        tl_recorder_frame(server.recorder, frame);
        if (frame % 16 == 0)
            broadcast(&server);
        tick.us += 1000000 / 64;
        for (char message[MESSAGE_BYTES]; receive(server.socket, tick, message, &server.client);)
            serve(&server, message);
    }
    struct tl_finding finding;
    tl_audit_finding(server.audit, &finding);
    printf("%" PRId64 " claims, %s\n", finding.claims, finding.verdict >= TL_AUDIT_SLOW ? "flagged" : "not flagged");
    return !tl_recorder_close(server.recorder, &error);
}
