/* The recorder inside a game's process: across a fork, and with a resolver that hangs. */
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/clocks.h"
#include "tests/support.h"
#include "tickline/recorder.h"

static struct tl_recorder *open_with(const char *name, struct tl_recorder_options options)
{
    struct tl_error error;
    struct tl_recorder *recorder = tl_recorder_open(scratch(name), &options, &error);
    assert_ok(recorder != NULL, error);
    return recorder;
}

struct child {
    pid_t pid;
    int line;
};

/* Runs `play` in a child, once go_on says so. It gives the child's exit status. */
static struct child fork_to(int (*play)(struct tl_recorder *recorder), struct tl_recorder *recorder)
{
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct child child = {fork(), ends[0]};
    if (child.pid == 0)
        _exit(write(ends[1], "", 1) == 1 && read(ends[1], &(char){0}, 1) == 1 ? play(recorder) : 99);
    require(read(child.line, &(char){0}, 1) == 1);
    close(ends[1]);
    return child;
}

static int go_on(struct child child)
{
    int status = 0;
    require(write(child.line, "", 1) == 1 && waitpid(child.pid, &status, 0) == child.pid && WIFEXITED(status));
    close(child.line);
    return WEXITSTATUS(status);
}

static int count_refusals(struct tl_recorder *recorder)
{
    struct tl_recorder_status status;
    struct tl_error error;
    tl_recorder_status_of(recorder, &status);
    return (tl_recorder_frame(recorder, 5) == TL_CONFLICT) + (tl_recorder_end(recorder, NULL) == TL_CONFLICT) +
           (tl_recorder_restore_to_frame(recorder, 0, 0, NULL) == TL_CONFLICT) + (status.disk == TL_DISK_FAILING) +
           !tl_recorder_pump(recorder, NULL) +
           (!tl_recorder_close(recorder, &error) && strstr(error.detail, "fork") != NULL);
}

static int64_t frames_in(const char *name)
{
    struct tl_timeline *timeline = tl_timeline_open(scratch(name), NULL);
    require(timeline != NULL);
    int64_t frames = timeline->frames;
    tl_timeline_free(timeline);
    return frames;
}

static void a_child_is_refused_and_holds_no_lock(void **state)
{
    (void)state;
    struct tl_recorder *recorder = open_with("threads.tkl", (struct tl_recorder_options){0});
    struct child child = fork_to(count_refusals, recorder);
    require(link(scratch("threads.tkl"), scratch("same.tkl")) == 0);
    require(tl_recorder_frame(recorder, 0) == TL_OK && tl_recorder_close(recorder, NULL));
    require(tl_recorder_close(open_with("same.tkl", (struct tl_recorder_options){0}), NULL));
    assert_number(go_on(child), 6);
    assert_number(frames_in("threads.tkl"), 1);
}

static int record_two_frames(struct tl_recorder *recorder)
{
    struct tl_error error = {TL_OK};
    tl_recorder_frame(recorder, 1);
    tl_recorder_frame(recorder, 2);
    tl_recorder_close(recorder, &error);
    return (int)error.code;
}

/* The parent that leaves is a child itself here, so that the test outlives it. */
static int become_a_daemon(struct tl_recorder *unused)
{
    (void)unused;
    struct tl_recorder *recorder = open_with("daemon.tkl", (struct tl_recorder_options){.manual = true});
    tl_recorder_frame(recorder, 0);
    if (fork() != 0)
        return 0;
    for (int waited_ms = 0; !tl_recorder_pump(recorder, NULL) && waited_ms < 20000; waited_ms++)
        tl_sleep_ms(1);
    return record_two_frames(recorder);
}

static void a_manual_recorder_goes_on_only_once_its_parent_has_gone(void **state)
{
    (void)state;
    struct tl_recorder *recorder = open_with("manual.tkl", (struct tl_recorder_options){.manual = true});
    assert_number(go_on(fork_to(record_two_frames, recorder)), TL_CONFLICT);
    require(access(scratch("manual.tkl.lock"), F_OK) == 0 && tl_recorder_close(recorder, NULL));
    assert_number(frames_in("manual.tkl"), 0);

    assert_number(go_on(fork_to(become_a_daemon, NULL)), 0);
    for (int waited_ms = 0; frames_in("daemon.tkl") != 3 || access(scratch("daemon.tkl.lock"), F_OK) == 0;
         waited_ms++) {
        require(waited_ms < 20000);
        tl_sleep_ms(1);
    }
}

static int service_port;

static int count_connections(struct tl_recorder *unused)
{
    (void)unused;
    int count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++) {
        struct sockaddr_in peer = {0};
        count += getpeername(descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
                 peer.sin_port == service_port;
    }
    return count;
}

static void a_child_has_none_of_the_uploads_connections(void **state)
{
    (void)state;
    char url[64];
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    require(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 8) == 0 &&
            getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    service_port = address.sin_port;
    snprintf(url, sizeof url, "http://127.0.0.1:%d/v1/matches/m", ntohs(address.sin_port));
    struct tl_recorder *recorder =
        open_with("upload.tkl", (struct tl_recorder_options){.url = url, .close_wait_ms = 1});
    int served = accept(listener, NULL, NULL);
    assert_number(count_connections(NULL), 1);
    assert_number(go_on(fork_to(count_connections, NULL)), 0);
    close(served);
    close(listener);
    assert_false(tl_recorder_close(recorder, NULL));
}

static void an_id_that_no_service_takes_fails_at_open(void **state)
{
    (void)state;
    static const char *const URLS[] = {"http://127.0.0.1:1/v1/matches/a%20b", "http://127.0.0.1:1/v1/matches/_a",
                                       "http://127.0.0.1:1/v1/matches/a+b"};
    for (size_t i = 0; i < TL_COUNT(URLS); i++) {
        struct tl_error error;
        assert_null(tl_recorder_open(scratch("id.tkl"), &(struct tl_recorder_options){.url = URLS[i]}, &error));
        assert_refused(&error, TL_BAD_REQUEST, 0, "not a match id");
    }
}

static _Atomic int lookups_begun, lookups_ended;
static _Atomic bool resolver_is_back;

/* It takes the place of the C library's, so no name is ever really looked up. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req, struct addrinfo **pai)
{
    (void)name, (void)service, (void)req, (void)pai;
    lookups_begun++;
    for (int waited_ms = 0; !resolver_is_back && waited_ms < 20000; waited_ms++)
        tl_sleep_ms(1);
    lookups_ended++;
    return EAI_AGAIN;
}

static void closing_does_not_wait_for_a_resolver_that_hangs(void **state)
{
    (void)state;
    struct tl_error error;
    setenv("no_proxy", "*", 1);
    struct tl_recorder *recorder = open_with(
        "dns.tkl", (struct tl_recorder_options){.url = "http://service.test/v1/matches/m", .close_wait_ms = 100});
    for (int waited_ms = 0; lookups_begun == 0; waited_ms++) {
        require(waited_ms < 20000);
        tl_sleep_ms(1);
    }
    assert_false(tl_recorder_close(recorder, &error));
    assert_number(lookups_ended, 0);
    assert_refused(&error, TL_UNAVAILABLE, 0, "the file is whole");
    resolver_is_back = true;
    tl_sleep_ms(100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_is_refused_and_holds_no_lock),
        cmocka_unit_test(a_manual_recorder_goes_on_only_once_its_parent_has_gone),
        cmocka_unit_test(a_child_has_none_of_the_uploads_connections),
        cmocka_unit_test(an_id_that_no_service_takes_fails_at_open),
        cmocka_unit_test(closing_does_not_wait_for_a_resolver_that_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
