/* A game client at 30 frames a second. Of Tickline it needs tickline_clock.c alone.
 *
 *   udp_client PORT     Prints each frame's epoch, local time, server time, bound and timer.
 */
#include "udp.h"

static void take(struct tl_client_clock *clock, const char *message)
{
    int64_t n[MOST_NUMBERS];
    if (parse(message, "reply", n, 4))
        tl_clock_reply(clock, local_time(), (struct tl_time_reply){n[0], n[1], {n[2]}, {n[3]}});
    if (parse(message, "snapshot", n, 6))
        tl_clock_snapshot(clock, local_time(), (struct tl_snapshot){n[0], {n[1]}, n[2], {n[3]}, n[4], n[5] != 0});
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
            printf(NUMBER NUMBER NUMBER NUMBER NUMBER "\n", now.epoch, now.local.us, now.server.us, now.bound_us,
                   now.match.us);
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
