/* Records a whole match in a moment, on scripted clocks: a lobby, rounds that count down from 10:00, a timeout,
 * a real crash, and a restore from a backup. Its official duration is 32:41.5.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <tickline/recorder.h>

enum { TICK_RATE = 64, SECOND_US = 1000000, TICK_US = SECOND_US / TICK_RATE };

struct server {
    struct tl_recorder *recorder;
    int64_t booted_utc_us, uptime_us, late_us, frame;
};

static struct tl_session_time session_clock(void *context)
{
    const struct server *server = context;
    return (struct tl_session_time){server->uptime_us + server->late_us};
}

static struct tl_utc utc_clock(void *context)
{
    return (struct tl_utc){((const struct server *)context)->booted_utc_us + session_clock(context).us};
}

static void check(bool ok, const struct tl_error *error)
{
    if (!ok) {
        fprintf(stderr, "sample_match: %s\n", error->detail);
        exit(EXIT_FAILURE);
    }
}

static void boot(struct server *server, int64_t utc_s, const char *path, const char *url)
{
    struct tl_error error;
    struct tl_recorder_options options = {.tick_rate = TICK_RATE,
                                          .session_clock = session_clock,
                                          .utc_clock = utc_clock,
                                          .clock_context = server,
                                          .manual = true,
                                          .url = url,
                                          .token = getenv("TICKLINE_TOKEN")};
    *server = (struct server){.booted_utc_us = utc_s * SECOND_US};
    server->recorder = tl_recorder_open(path, &options, &error);
    check(server->recorder != NULL, &error);
    tl_recorder_frame(server->recorder, 0);
}

/* Every tick but the last wakes a little late, as in a real loop. */
static void run_for(struct server *server, double seconds)
{
    struct tl_error error;
    for (int64_t left = (int64_t)(seconds * TICK_RATE); left > 0; left--) {
        server->frame++;
        server->uptime_us += TICK_US;
        server->late_us = left == 1 ? 0 : server->frame * server->frame % 181;
        tl_recorder_frame(server->recorder, server->frame);
    }
    check(tl_recorder_pump(server->recorder, &error), &error);
}

static void play_round(struct server *server, const char *name, double seconds)
{
    tl_recorder_period(server->recorder, name);
    tl_recorder_hud(server->recorder, (struct tl_hud_time){INT64_C(600) * SECOND_US}, TL_HUD_DOWN, TL_HUD_BY_TIME,
                    "round");
    run_for(server, seconds);
}

static void play_until_crash(struct server *server)
{
    run_for(server, 180);
    tl_recorder_start(server->recorder, NULL);
    play_round(server, "round 1", 450);
    tl_recorder_pause(server->recorder, "tactical timeout");
    run_for(server, 60);
    tl_recorder_resume(server->recorder, NULL);
    play_round(server, "round 2", 450);
    play_round(server, "round 3", 100);
    raise(SIGKILL);
}

static void play_from_backup(struct server *server)
{
    run_for(server, 20);
    tl_recorder_restore(server->recorder, (struct tl_match_time){INT64_C(900) * SECOND_US}, "backup of round 3");
    run_for(server, 25);
    tl_recorder_resume(server->recorder, NULL);
    play_round(server, "round 3", 540);
    play_round(server, "round 4", 400);
    tl_recorder_mark(server->recorder, "match point");
    run_for(server, 121.5);
    tl_recorder_end(server->recorder, NULL);
    run_for(server, 45);
}

int main(int argc, char **argv)
{
    enum { CRASH_S = 1240, OUTAGE_S = 150 };
    struct server server;
    struct tl_error error = {.detail = "usage: sample_match NEW_FILE.tkl [URL]"};
    check((argc == 2 || argc == 3) && access(argv[1], F_OK) != 0, &error);
    int64_t began_s = time(NULL) - 3600;
    pid_t first_server = fork();
    if (first_server == 0) {
        boot(&server, began_s, argv[1], argv[2]);
        play_until_crash(&server);
    }
    int status = 0;
    if (first_server < 0 || waitpid(first_server, &status, 0) < 0 || !WIFSIGNALED(status))
        return EXIT_FAILURE;
    boot(&server, began_s + CRASH_S + OUTAGE_S, argv[1], argv[2]);
    play_from_backup(&server);
    check(tl_recorder_close(server.recorder, &error), &error);
    return EXIT_SUCCESS;
}
