#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/command.h"
#include "client/client.h"
#include "http/server/server.h"
#include "http/signing/token.h"
#include "store/store.h"
#include "system/disk.h"

enum {
    USUAL_CACHE_MIB = 128,
    USUAL_CONNECTIONS = 4096,
    USUAL_TIMEOUT_S = 30,
    MOST_ORIGINS = 64,
    MOST_PEM_BYTES = 1 << 20,
    OTHER_FILES = 1024, /* Connections that are being refused, and the store's. */
};

struct setup {
    struct tl_server_options server;
    const char *store;
    int64_t cache_mib;
    const char *origins[MOST_ORIGINS];
    tl_bytes cert, key;
};

static const char *tokens_in(const char *variable)
{
    const char *tokens = getenv(variable);
    return tokens != NULL && tokens[strspn(tokens, ", \t")] != '\0' ? tokens : NULL;
}

static bool check_tokens(const char *tokens, struct tl_error *error)
{
    return tokens == NULL || tl_check_token(tokens, error);
}

static bool read_pem(const char *path, tl_bytes *text, struct tl_error *error)
{
    int file = TL_NO_FILE;
    bool ok = tl_disk_open(path, TL_READ, &file, error) && tl_disk_read(file, 0, MOST_PEM_BYTES, text, error) &&
              (TL_APPEND(*text, "", 1) || tl_no_memory(error));
    tl_disk_close(&file);
    return ok || tl_fail_within(error, "%s", path);
}

static bool read_tls(const struct cli_arguments *arguments, struct setup *setup, struct tl_error *error)
{
    const char *cert = cli_option(arguments, "tls-cert");
    const char *key = cli_option(arguments, "tls-key");
    if (cert == NULL || key == NULL)
        return cert == key || tl_fail(error, TL_BAD_REQUEST, "HTTPS needs both --tls-cert and --tls-key");
    if (!read_pem(cert, &setup->cert, error) || !read_pem(key, &setup->key, error))
        return false;
    setup->server.tls_cert = (const char *)setup->cert.items;
    setup->server.tls_key = (const char *)setup->key.items;
    return true;
}

static bool read_origins(const struct cli_arguments *arguments, struct setup *setup, struct tl_error *error)
{
    setup->server.cors_origins = setup->origins;
    for (const struct cli_given *given = arguments->given; given < arguments->given + arguments->given_count; given++) {
        if (strcmp(given->name, "cors-origin") != 0)
            continue;
        const char *site = strstr(given->value, "://");
        bool is_origin = strcmp(given->value, "*") == 0 || (site != NULL && strpbrk(site + 3, "/, ") == NULL);
        if (!is_origin || setup->server.cors_origin_count == MOST_ORIGINS)
            return tl_fail(error, TL_BAD_REQUEST, "--cors-origin %s: give up to 64, each like https://example.org or *",
                           given->value);
        setup->origins[setup->server.cors_origin_count++] = given->value;
    }
    return true;
}

/* Raises the limit on open files as far as it goes, and gives the connections that then fit. */
static unsigned make_room_for(int64_t connections)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return (unsigned)connections;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_max >= (rlim_t)connections + OTHER_FILES)
        return (unsigned)connections;
    int64_t fit = tl_min(connections, tl_max((int64_t)files.rlim_max - OTHER_FILES, (int64_t)files.rlim_max / 4));
    cli_note("the limit on open files allows only %" PRId64 " connections; raise it with ulimit -n", fit);
    return (unsigned)fit;
}

static bool read_setup(const struct cli_arguments *arguments, struct setup *setup, struct tl_error *error)
{
    const char *listen = cli_option(arguments, "listen");
    const char *store = cli_option(arguments, "store");
    int64_t connections = USUAL_CONNECTIONS;
    int64_t timeout_s = USUAL_TIMEOUT_S;
    setup->store = store != NULL ? store : "tickline.db";
    setup->cache_mib = USUAL_CACHE_MIB;
    if (!cli_integer_option(arguments, "cache-mib", 0, 1 << 20, &setup->cache_mib, error) ||
        !cli_integer_option(arguments, "max-connections", 1, 1000000, &connections, error) ||
        !cli_integer_option(arguments, "timeout", 1, 86400, &timeout_s, error))
        return false;
    setup->server = (struct tl_server_options){
        .listen = listen != NULL ? listen : "127.0.0.1:8420",
        .write_tokens = tokens_in("TICKLINE_WRITE_TOKEN"),
        .read_tokens = tokens_in("TICKLINE_READ_TOKEN"),
        .append_tokens = tokens_in("TICKLINE_APPEND_TOKEN"),
        .signing_keys = tokens_in("TICKLINE_SIGNING_KEY"),
        .has_public_reads = cli_option(arguments, "public-reads") != NULL,
        .max_connections = make_room_for(connections),
        .timeout_s = (unsigned)timeout_s,
        .log_file = cli_option(arguments, "quiet") != NULL ? -1 : STDERR_FILENO,
    };
    return tl_check_signing_keys(setup->server.signing_keys, error) &&
           check_tokens(setup->server.write_tokens, error) && check_tokens(setup->server.read_tokens, error) &&
           check_tokens(setup->server.append_tokens, error) && read_origins(arguments, setup, error) &&
           read_tls(arguments, setup, error);
}

static bool serve(const struct setup *setup, struct tl_error *error)
{
    /* Blocked before any thread starts, so that they all leave these to sigwait. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    /* Fixed, so that the memory of a large body goes back to the system when it is freed. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    /* Or small frees would keep giving back pages that the next request needs again. */
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
    /* Fast bins are merged at every large allocation, and each request makes one. */
    mallopt(M_MXFAST, 0);

    struct tl_server *server = tl_server_new(&setup->server, error);
    struct tl_store *store = server != NULL ? tl_store_open(setup->store, (size_t)setup->cache_mib << 20, error) : NULL;
    bool ok = store != NULL && tl_server_start(server, store, error);
    if (ok) {
        printf("listening on %s\n", tl_server_url(server));
        fflush(stdout);
        sigwait(&stops, &(int){0});
    }
    tl_server_free(server);
    tl_store_close(store);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct setup setup = {0};
    bool ok = read_setup(arguments, &setup, error) && serve(&setup, error);
    TL_RELEASE(setup.cert);
    TL_RELEASE(setup.key);
    return ok;
}

const struct cli_command CLI_SERVE = {
    .name = "serve",
    .synopsis = "[--listen HOST:PORT] [--store PATH | postgresql://...]",
    .summary = "Run the HTTP service",
    .details =
        "TICKLINE_WRITE_TOKEN may do everything, and TICKLINE_READ_TOKEN read. TICKLINE_APPEND_TOKEN is for game\n"
        "servers. With TICKLINE_SIGNING_KEY it also takes tokens with a scope, as tickline token makes them.\n"
        "Each may list several, with commas. Once any of them is set, reads and changes need a token.\n"
        "Listening beyond loopback needs a write token or a signing key.",
    .example = "tickline serve --listen 127.0.0.1:8420 --store matches.db",
    .options =
        (const struct cli_option[]){
            {"listen", "HOST:PORT", "the address (127.0.0.1:8420); port 0 picks a free one", 0, false},
            {"store", "STORE", "an SQLite file (tickline.db), or a postgresql:// URL that nodes share", 0, false},
            {"public-reads", .help = "let anybody read every match without a token, but not /metrics"},
            {"cors-origin", "ORIGIN", "admit web pages from here, or from anywhere for *; repeatable", .repeats = true},
            {"tls-cert", "PEM", "serve HTTPS with this certificate chain", 0, false},
            {"tls-key", "PEM", "and this private key", 0, false},
            {"cache-mib", "N", "memory for matches and chunks (128)", 0, false},
            {"max-connections", "N", "answer 503 beyond this many (4096)", 0, false},
            {"timeout", "SECONDS", "close idle or stalled connections after this long (30)", 0, false},
            {"quiet", .help = "write no access log on standard error"},
            {0},
        },
    .run = run,
};
