/* A game client at 30 frames a second. Of Tickline it needs tickline_clock.c alone.
 *
 *   udp_client PORT     Prints each frame's epoch, local time, server time, bound, timer and countdown, in
 *                       microseconds, and then the round and the countdown as players see them.
 */
#include "udp.h"

static void take(struct tl_client_clock *clock, const char *message)
{
    int64_t n[MOST_NUMBERS];
    if (parse(message, "reply", n, 4))
        tl_clock_reply(clock, local_time(), (struct tl_time_reply){n[0], n[1], {n[2]}, {n[3]}});
    const char *period = parse(message, "snapshot", n, 12);
    if (period == NULL)
        return;
    struct tl_match_snapshot snapshot = {{n[0], {n[1]}, n[2], {n[3]}, n[4], n[5] != 0},
                                         n[6],
                                         (enum tl_phase)n[7],
                                         {n[8]},
                                         (enum tl_hud_runs)n[9],
                                         n[10] != 0,
                                         n[11],
                                         "",
                                         ""};
    snprintf(snapshot.period, sizeof snapshot.period, "%s", period);
    tl_clock_match_snapshot(clock, local_time(), &snapshot);
}

/* A countdown is rounded up, so that it shows 0:00 only when it is over. */
static void draw(const struct tl_clock_reading *now)
{
    printf(NUMBER NUMBER NUMBER NUMBER NUMBER NUMBER, now->epoch, now->local.us, now->server.us, now->bound_us,
           now->match.us, now->hud.us);
    int seconds = (int)((now->hud.us + 999999) / 1000000);
    if (now->period != NULL && now->hud.us != TL_UNKNOWN)
        printf("  %s, %d:%02d", now->period, seconds / 60, seconds % 60);
    putchar('\n');
}

int main(int argc, char **argv)
{
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    struct sockaddr_in address = loopback(argc == 2 ? argv[1] : "0");
    int server = socket(AF_INET, SOCK_DGRAM, 0);
    if (argc != 2 || connect(server, (struct sockaddr *)&address, sizeof address) != 0)
        return fputs("usage: udp_client PORT\n", stderr), 1;

    struct tl_local_time tick = local_time();
    for (int64_t frame = 0; fflush(stdout) == 0; frame++) {
        struct tl_clock_reading now;
        tl_clock_draw(clock, local_time(), &now);
        if (now.synced && now.match.us != TL_UNKNOWN)
            draw(&now);
        if (frame % 6 == 0 && now.synced)
            dprintf(server, "claim" NUMBER NUMBER NUMBER, now.epoch, now.server.us, now.applied_us);
        if (frame % (now.synced ? 30 : 3) == 0) {
            tl_clock_sent(clock, local_time(), frame);
            dprintf(server, "time" NUMBER, frame);
        }
        tick.us += 1000000 / 30;
        for (char message[MESSAGE_BYTES]; receive(server, tick, message, &address);)
            take(clock, message);
    }
    return 0;
}
