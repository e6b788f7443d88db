/* Statements over libpq. They are prepared, pipelined and binary, so a transaction costs a few round trips however
 * many batches it holds. The socket never blocks: every wait has a limit.
 */
#include "store/postgres/postgres.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "store/sql/prepared.h"

enum { BYTEA_OID = 17, INT8_OID = 20, INT4_OID = 23, TEXT_OID = 25, BINARY = 1 };

bool tl_postgres_fail(struct tl_error *error, const char *cause, const char *remedy)
{
    char line[sizeof error->detail / 2];
    size_t length = 0;
    for (; *cause != '\0' && length + 1 < sizeof line; cause++) {
        /* Lines that begin with a tab are libpq's own advice. */
        if (*cause == '\t')
            cause += strcspn(cause, "\n") - 1;
        else if (*cause != '\n' || (length > 0 && line[length - 1] != ' '))
            line[length++] = (char)(*cause == '\n' ? ' ' : *cause);
    }
    length -= length > 0 && line[length - 1] == ' ';
    return tl_fail(error, TL_UNAVAILABLE, "PostgreSQL: %.*s; %s", (int)length, line, remedy);
}

static void fail(struct tl_postgres *self, const char *cause, const char *remedy)
{
    if (!self->base.failed)
        tl_postgres_fail(&self->base.error, cause, remedy);
    self->base.failed = true;
}

static void lose(struct tl_postgres *self, const char *cause)
{
    fail(self, cause, "check the database server, and try again");
    self->base.lost = true;
}

/* Sending */

struct parameters {
    Oid types[TL_MAX_COLUMNS];
    const char *values[TL_MAX_COLUMNS];
    int lengths[TL_MAX_COLUMNS], formats[TL_MAX_COLUMNS];
    uint64_t integers[TL_MAX_COLUMNS];
};

/* Only integers are ever NULL. */
static void encode(const struct tl_statement *statement, struct parameters *out)
{
    for (size_t i = 0; i < statement->count; i++) {
        const struct tl_value *value = &statement->parameters[i];
        out->formats[i] = BINARY;
        if (value->type == TL_SQL_TEXT || value->type == TL_SQL_BLOB) {
            out->types[i] = value->type == TL_SQL_TEXT ? TEXT_OID : BYTEA_OID;
            out->values[i] = value->length > 0 ? value->bytes : "";
            out->lengths[i] = (int)value->length;
        } else {
            out->types[i] = INT8_OID;
            out->integers[i] = htobe64((uint64_t)value->integer);
            out->values[i] = value->type == TL_SQL_NULL ? NULL : (const char *)&out->integers[i];
            out->lengths[i] = sizeof *out->integers;
        }
    }
}

static void send(struct tl_connection *connection, const struct tl_statement *statement)
{
    struct tl_postgres *self = (struct tl_postgres *)connection;
    struct tl_prepared *entry = tl_prepared_for(&self->prepared, statement->sql);
    if (entry == NULL || !TL_APPEND(self->awaited, NULL, *entry->name != '\0' ? 1 : 2)) {
        tl_sql_no_memory(&self->base);
        return;
    }
    struct parameters parameters;
    int count = (int)statement->count;
    bool sent = true;
    encode(statement, &parameters);
    if (*entry->name == '\0') {
        snprintf(entry->name, sizeof entry->name, "s%u", entry->number);
        TL_LAST(self->awaited)[-1] = (struct tl_awaited){.prepares = entry};
        sent = PQsendPrepare(self->handle, entry->name, entry->sql, count, parameters.types);
    }
    *TL_LAST(self->awaited) =
        (struct tl_awaited){NULL, strcmp(entry->sql, "COMMIT") == 0, statement->on_row, statement->context};
    if (!sent || !PQsendQueryPrepared(self->handle, entry->name, count, parameters.values, parameters.lengths,
                                      parameters.formats, BINARY))
        lose(self, PQerrorMessage(self->handle));
}

/* Receiving */

/* A read of every match may take this many times as long as another statement. */
#define LONG_READ_FACTOR 30
#define QUOTED(text) #text
#define TEXT_OF(number) QUOTED(number)

/* TLS is decrypted a record at a time, and libpq 15 may take only a part of one. The socket does not show the rest, so
 * on such a connection it is asked for before each wait, and no wait is long. Gives what poll does.
 */
static int await_socket(struct tl_postgres *self, short events)
{
    enum { TLS_WAIT_MS = 20 };
    struct pollfd socket = {.fd = PQsocket(self->handle), .events = events};
    int64_t patience_ms = self->patience_ms * (int64_t)(self->base.reads_long ? LONG_READ_FACTOR : 1);
    if (!PQsslInUse(self->handle))
        return poll(&socket, 1, (int)tl_min(patience_ms, INT_MAX));
    int ready = 0;
    for (int64_t waited_ms = 0; ready == 0 && (patience_ms < 0 || waited_ms < patience_ms); waited_ms += TLS_WAIT_MS)
        ready = !PQconsumeInput(self->handle) || !PQisBusy(self->handle) ? 1 : poll(&socket, 1, TLS_WAIT_MS);
    return ready;
}

static void exchange_bytes(struct tl_postgres *self)
{
    int unsent = PQflush(self->handle);
    if (unsent >= 0 && !PQisBusy(self->handle))
        return; /* Flushing also reads. */
    int ready = unsent < 0 ? 1 : await_socket(self, unsent > 0 ? POLLIN | POLLOUT : POLLIN);
    self->base.silent = ready == 0;
    if (ready == 0)
        lose(self, "the server does not answer");
    else if (unsent < 0 || (ready < 0 && errno != EINTR) || !PQconsumeInput(self->handle))
        lose(self, PQerrorMessage(self->handle));
}

/* NULL after a statement's last result, and once the connection is lost. */
static PGresult *next_result(struct tl_postgres *self)
{
    while (!self->base.lost && PQisBusy(self->handle))
        exchange_bytes(self);
    return self->base.lost ? NULL : PQgetResult(self->handle);
}

static struct tl_value decode(const PGresult *result, int column)
{
    const char *bytes = PQgetvalue(result, 0, column);
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (PQgetisnull(result, 0, column))
        return tl_sql_integer(TL_UNKNOWN);
    switch (PQftype(result, column)) {
    case INT8_OID:
        memcpy(&wide, bytes, sizeof wide);
        return tl_sql_integer((int64_t)be64toh(wide));
    case INT4_OID:
        memcpy(&narrow, bytes, sizeof narrow);
        return tl_sql_integer((int32_t)be32toh(narrow));
    case TEXT_OID:
        return tl_sql_text(bytes);
    default:
        return tl_sql_blob(bytes, (size_t)PQgetlength(result, 0, column));
    }
}

static void take_row(struct tl_postgres *self, const struct tl_awaited *awaited, const PGresult *result)
{
    struct tl_value row[TL_MAX_COLUMNS];
    for (int i = 0; i < PQnfields(result); i++)
        row[i] = decode(result, i);
    if (!self->base.failed && !awaited->on_row(awaited->context, row))
        tl_sql_no_memory(&self->base);
}

static void take_error(struct tl_postgres *self, const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    self->met_lock |= state != NULL && strcmp(state, "55P03") == 0;
    if (state == NULL || cause == NULL)
        lose(self, PQresultErrorMessage(result));
    else if (strcmp(state, "25006") == 0 || strncmp(state, "57P", 3) == 0) /* It is a standby now, or is stopping. */
        lose(self, cause);
    else if (strcmp(state, "42P07") == 0)
        fail(self, cause, "give Tickline an empty database or schema of its own");
    else if (strcmp(state, "42501") == 0 || strcmp(state, "3F000") == 0)
        fail(self, cause, "connect as the owner of the database, or of a schema in its search_path");
    else
        fail(self, cause, "try again, and see the database's log if it goes on");
}

/* COMMIT also succeeds when it rolls back, and only warns when its wait for a synchronous standby is cut short. */
static void check_commit(struct tl_postgres *self, PGresult *result)
{
    if (self->warned || strcmp(PQcmdStatus(result), "COMMIT") != 0)
        fail(self, "a commit was not confirmed", "retry with the same seq");
}

static void take_results(struct tl_postgres *self, const struct tl_awaited *awaited)
{
    /* A row at a time, so that a long answer is never held whole. */
    if (awaited->on_row != NULL)
        PQsetSingleRowMode(self->handle);
    for (PGresult *result; (result = next_result(self)) != NULL; PQclear(result)) {
        ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_FATAL_ERROR)
            take_error(self, result);
        else if (awaited->on_row != NULL && PQntuples(result) > 1)
            lose(self, "rows came all at once");
        else if (awaited->on_row != NULL && PQntuples(result) == 1)
            take_row(self, awaited, result);
        else if (awaited->commits)
            check_commit(self, result);
        if (awaited->prepares != NULL && status != PGRES_COMMAND_OK)
            *awaited->prepares->name = '\0';
    }
}

static void wait_for_results(struct tl_connection *connection)
{
    struct tl_postgres *self = (struct tl_postgres *)connection;
    if (self->awaited.count == 0)
        return;
    self->warned = false;
    if (!connection->lost && !PQpipelineSync(self->handle))
        lose(self, PQerrorMessage(self->handle));
    for (size_t i = 0; i < self->awaited.count && !connection->lost; i++)
        take_results(self, &self->awaited.items[i]);
    self->awaited.count = 0;
    PGresult *end = next_result(self);
    if (PQresultStatus(end) != PGRES_PIPELINE_SYNC)
        lose(self, PQerrorMessage(self->handle));
    PQclear(end);
}

/* A node that freezes partway through sending a transaction keeps its row locks, and none of the server's time limits
 * applies to it. So the node that has to wait for those rows ends the frozen node's session. */
static const char END_FROZEN_NODES[] =
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() "
    "AND usename = session_user AND application_name = current_setting('application_name') "
    "AND state = 'active' AND wait_event = 'ClientRead' AND backend_xid IS NOT NULL "
    "AND state_change < now() - current_setting('idle_in_transaction_session_timeout')::interval";

static void roll_back(struct tl_connection *connection)
{
    struct tl_postgres *self = (struct tl_postgres *)connection;
    if (connection->lost || PQtransactionStatus(self->handle) == PQTRANS_IDLE)
        return;
    connection->failed = false;
    tl_sql_send(connection, "ROLLBACK");
    if (self->met_lock)
        tl_sql_send(connection, END_FROZEN_NODES);
    self->met_lock = false;
    wait_for_results(connection);
    connection->lost |= connection->failed;
}

/* Connections */

static void on_notice(void *connection, const PGresult *notice)
{
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    ((struct tl_postgres *)connection)->warned |= severity != NULL && strcmp(severity, "WARNING") == 0;
}

bool tl_postgres_begin(struct tl_postgres *self, struct tl_error *error)
{
    PQsetNoticeReceiver(self->handle, on_notice, self);
    return (PQsetnonblocking(self->handle, 1) == 0 && PQenterPipelineMode(self->handle)) ||
           tl_postgres_fail(error, PQerrorMessage(self->handle), "try again");
}

/* On an idle connection a server sends only the notice that it is closing, so any input means that it has. */
static bool was_dropped(struct tl_connection *connection)
{
    struct pollfd socket = {.fd = PQsocket(((struct tl_postgres *)connection)->handle), .events = POLLIN};
    return poll(&socket, 1, 0) != 0;
}

static void disconnect(struct tl_connection *connection)
{
    struct tl_postgres *self = (struct tl_postgres *)connection;
    tl_forget_prepared(&self->prepared);
    PQfinish(self->handle);
    TL_RELEASE(self->awaited);
    free(self);
}

const struct tl_driver TL_POSTGRES = {
    .shared = true,
    .begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    .begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED",
    .allow_long_read = "SELECT set_config('statement_timeout', least(" TEXT_OF(
        LONG_READ_FACTOR) " * 1000 * extract(epoch FROM "
                          "current_setting('statement_timeout')::interval), 2147483647)::bigint::text, true)",
    .plan_for_values = "SELECT set_config('plan_cache_mode', 'force_custom_plan', true)",
    .avoid_sorting = "SELECT set_config('enable_sort', 'off', true)",
    .await_writer = "SELECT pg_advisory_lock($1)",
    .sum_days = TL_POSTGRES_SUM_DAYS,
    .note_change = TL_POSTGRES_NOTE_CHANGE,
    .note_era = TL_POSTGRES_NOTE_ERA,
    .lock_feed = TL_POSTGRES_LOCK_FEED,
    .number_changes = TL_POSTGRES_NUMBER_CHANGES,
    .number_ends = TL_POSTGRES_NUMBER_ENDS,
    .count_due = "SELECT count(*) FROM changes WHERE due IS NOT NULL",
    .pulse = "SELECT hashtextextended(txid_current_snapshot()::text, 0)",
    .connect = tl_postgres_connect,
    .was_dropped = was_dropped,
    .send = send,
    .wait = wait_for_results,
    .roll_back = roll_back,
    .close = disconnect,
};
