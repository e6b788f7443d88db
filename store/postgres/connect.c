/* Connects to PostgreSQL with a limit on every wait, and keeps the URL's password out of every error. */
#include <limits.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "store/postgres/postgres.h"

enum { FIRST_PATIENCE_MS = 5000, GRACE_MS = 1000 };

static const char *const SESSION_SETUP[] = {
    /* Time limits, each set only if the operator has set none. The limit on idle transactions frees the rows of a node
     * that froze in one. */
    "SELECT set_config(name, usual, false) FROM (VALUES ('statement_timeout', '4s'), ('lock_timeout', '2s'),"
    "  ('idle_in_transaction_session_timeout', '5s')) AS limits (name, usual) WHERE current_setting(name) = '0'",
    /* Keepalives let the server notice a node that was cut off, and free the rows that it had locked. */
    "SELECT set_config(name, usual, false) FROM (VALUES ('tcp_keepalives_idle', '5'), ('tcp_keepalives_interval', '1'),"
    "  ('tcp_keepalives_count', '5'), ('tcp_user_timeout', '10000')) AS limits (name, usual)",
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
    /* Only a warning tells of a commit whose wait for the standby was cut short. */
    "SELECT set_config('client_min_messages', 'warning', false)",
    /* A plan that was prepared while a table was small must still be good once it is large. */
    "SELECT set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false)",
};

static bool has_sound_ports(const PQconninfoOption *option)
{
    while (strcmp(option->keyword, "port") != 0)
        option++;
    return option->val == NULL || option->val[strspn(option->val, "0123456789,")] == '\0';
}

/* libpq's own errors quote a malformed URL. And with a raw / or @ in the password, or no host after it, it would take a
 * part of that for the host, port or database, which later errors name.
 */
static bool check_url(const char *url, struct tl_error *error)
{
    const char *rest = strstr(url, "://") + 3;
    size_t credentials = strcspn(rest, "@/");
    bool has_credentials = rest[credentials] == '@';
    bool is_misread = has_credentials && memchr(rest, '?', credentials) != NULL;
    rest += has_credentials ? credentials + 1 : 0;
    PQconninfoOption *options = !is_misread && rest[strcspn(rest, "@?")] != '@' ? PQconninfoParse(url, NULL) : NULL;
    bool ok = options != NULL && has_sound_ports(options);
    PQconninfoFree(options);
    return ok ||
           tl_fail(error, TL_BAD_REQUEST,
                   "the PostgreSQL URL is malformed; write postgresql://USER@HOST:PORT/DATABASE?NAME=VALUE, and put "
                   "the password in PGPASSWORD or percent-encode it");
}

static bool open_handle(struct tl_postgres *self, const char *url, struct tl_error *error)
{
    /* Options that are listed before the URL are defaults, which the URL may override. */
    const char *const options[][2] = {
        {"connect_timeout", "2"},
        {"tcp_user_timeout", "10000"},
        {"keepalives_idle", "10"},
        {"target_session_attrs", "read-write"},
        {"fallback_application_name", "tickline"},
        {"dbname", url},
        {"client_encoding", "UTF8"},
    };
    const char *names[TL_COUNT(options) + 1] = {0};
    const char *values[TL_COUNT(options) + 1] = {0};
    for (size_t i = 0; i < TL_COUNT(options); i++) {
        names[i] = options[i][0];
        values[i] = options[i][1];
    }
    self->handle = PQconnectdbParams(names, values, 1);
    if (PQstatus(self->handle) != CONNECTION_OK)
        return tl_postgres_fail(error, PQerrorMessage(self->handle), "check the server and the store's URL");
    const char *encoding = PQparameterStatus(self->handle, "server_encoding");
    return (encoding != NULL && (strcmp(encoding, "UTF8") == 0 || strcmp(encoding, "SQL_ASCII") == 0)) ||
           tl_postgres_fail(error, "the database's encoding cannot hold every tag", "create one with ENCODING UTF8");
}

/* The server gives up on a statement first, so silence for longer means that it is gone. */
static bool set_session(struct tl_postgres *self, struct tl_error *error)
{
    int64_t limit_ms = 0;
    for (size_t i = 0; i < TL_COUNT(SESSION_SETUP); i++)
        tl_sql_send(&self->base, SESSION_SETUP[i]);
    tl_sql_send(&self->base,
                "SELECT (extract(epoch FROM current_setting('statement_timeout')::interval) * 1000)::bigint",
                .on_row = tl_sql_keep_integer, &limit_ms);
    bool ok = tl_sql_wait(&self->base, error);
    self->patience_ms = (int)tl_min(limit_ms + GRACE_MS, INT_MAX);
    return ok;
}

static bool set_up(struct tl_postgres *self, const char *url, enum tl_use use, struct tl_error *error)
{
    if (!check_url(url, error))
        return false;
    if (!open_handle(self, url, error))
        return false;
    if (!tl_postgres_begin(self, error))
        return false;
    if (!set_session(self, error))
        return false;
    return use == TL_TO_READ || tl_postgres_migrate(self, use, error);
}

struct tl_connection *tl_postgres_connect(const char *url, enum tl_use use, struct tl_error *error)
{
    struct tl_postgres *self = malloc(sizeof *self);
    if (self == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    *self = (struct tl_postgres){.base.driver = &TL_POSTGRES, .patience_ms = FIRST_PATIENCE_MS};
    if (set_up(self, url, use, error))
        return &self->base;
    TL_POSTGRES.close(&self->base);
    return NULL;
}
