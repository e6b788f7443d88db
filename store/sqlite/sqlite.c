/* The embedded database. One process serves a file, and in it one connection writes and checkpoints. */
#include "store/sqlite/sqlite.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "store/sql/prepared.h"
#include "store/sqlite/schema.h"
#include "system/disk.h"

enum { APPLICATION_ID = 0x544B4C53 /* "TKLS" */, BUSY_TIMEOUT_MS = 5000 };

/* Writes wait for a checkpoint, so each is kept to some tens of milliseconds. More frequent ones would copy the busiest
 * pages again and again. */
enum { CHECKPOINT_PAGES = 8192, LONG_LOG_PAGES = 2 * CHECKPOINT_PAGES };

struct connection {
    struct tl_connection base;
    char *path;
    sqlite3 *handle;           /* NULL in a writer that has yet to find room on the disk. */
    bool is_frozen;            /* It reads the file alone, without SQLite's log and locks. */
    struct timespec frozen_at; /* When that file was last changed. */
    bool lacks_room;           /* The latest failure may have been for want of it. */
    struct tl_prepared *prepared;
    struct tl_path_lock path_lock;
    int log_pages;
    int64_t wait_at_pages;
};

bool tl_sqlite_fail(sqlite3 *handle, struct tl_error *error)
{
    int code = sqlite3_errcode(handle);
    const char *remedy =
        code == SQLITE_NOTADB    ? "name a Tickline store, or restore a backup"
        : code == SQLITE_CORRUPT ? "a service repairs that by itself, so try again, and restore a backup if it goes on"
        : code == SQLITE_CANTOPEN || code == SQLITE_READONLY ? tl_remedy_for(sqlite3_system_errno(handle))
                                                             : "check its disk and its free space, and try again";
    return tl_fail(error, TL_UNAVAILABLE, "the store failed: %s; %s", sqlite3_errmsg(handle), remedy);
}

static bool failed(struct connection *self, struct tl_error *error)
{
    int code = sqlite3_errcode(self->handle);
    self->base.met_damage |= code == SQLITE_CORRUPT;
    self->lacks_room = code == SQLITE_FULL || code == SQLITE_IOERR || sqlite3_system_errno(self->handle) == ENOSPC;
    return tl_sqlite_fail(self->handle, error);
}

sqlite3 *tl_sqlite_handle(struct tl_connection *connection)
{
    return ((struct connection *)connection)->handle;
}

static bool compile(struct connection *self, struct tl_prepared *entry)
{
    char *sql = strdup(entry->sql);
    if (sql == NULL)
        return tl_no_memory(&self->base.error);
    /* To SQLite, $2 is a name and ?2 is a number. */
    for (char *dollar = sql; (dollar = strchr(dollar, '$')) != NULL;)
        *dollar = '?';
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v3(self->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    entry->statement = statement;
    free(sql);
    return code == SQLITE_OK || failed(self, &self->base.error);
}

static int bind(sqlite3_stmt *statement, int number, const struct tl_value *value)
{
    switch (value->type) {
    case TL_SQL_INTEGER:
        return sqlite3_bind_int64(statement, number, value->integer);
    case TL_SQL_TEXT:
        return sqlite3_bind_text64(statement, number, value->bytes, value->length, SQLITE_STATIC, SQLITE_UTF8);
    case TL_SQL_BLOB:
        return sqlite3_bind_blob64(statement, number, value->bytes, value->length, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, number);
    }
}

/* False if memory runs out. */
static bool read_row(sqlite3_stmt *statement, int columns, struct tl_value *row)
{
    for (int i = 0; i < columns; i++) {
        sqlite3_value *value = sqlite3_column_value(statement, i);
        int type = sqlite3_value_type(value);
        if (type == SQLITE_INTEGER) {
            /* Field by field: copying a struct that was just built stalls the processor, and a day is many rows. */
            row[i].type = TL_SQL_INTEGER;
            row[i].integer = sqlite3_value_int64(value);
            continue;
        }
        row[i] = tl_sql_integer(TL_UNKNOWN);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
            row[i].type = type == SQLITE_TEXT ? TL_SQL_TEXT : TL_SQL_BLOB;
            row[i].bytes = type == SQLITE_TEXT ? sqlite3_column_text(statement, i) : sqlite3_column_blob(statement, i);
            row[i].length = (size_t)sqlite3_column_bytes(statement, i);
            if (row[i].bytes == NULL && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
                return false;
            /* SQLite gives an empty blob no address, and would take that back as NULL. */
            row[i].bytes = row[i].bytes != NULL ? row[i].bytes : "";
        }
    }
    return true;
}

static bool run(struct connection *self, sqlite3_stmt *prepared, const struct tl_statement *statement)
{
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < statement->count; i++)
        code = bind(prepared, (int)i + 1, &statement->parameters[i]);
    while ((code == SQLITE_OK || code == SQLITE_ROW) && (code = sqlite3_step(prepared)) == SQLITE_ROW) {
        struct tl_value row[TL_MAX_COLUMNS];
        if (statement->on_row != NULL &&
            (!read_row(prepared, sqlite3_column_count(prepared), row) || !statement->on_row(statement->context, row)))
            return tl_no_memory(&self->base.error);
    }
    return code == SQLITE_DONE || failed(self, &self->base.error);
}

static int note_log(void *connection, sqlite3 *handle, const char *name, int pages)
{
    (void)handle, (void)name;
    ((struct connection *)connection)->log_pages = pages;
    return SQLITE_OK;
}

/* Waits for readers to leave the write-ahead log, so that SQLite can reuse it. In one long wait, SQLite would stay on
 * one reader's slot even after newer readers had taken it over, so there are many short ones. */
static void restart_log(struct connection *self)
{
    enum { WAIT_MS = 5, PAGES_A_WAIT = 256, MOST_WAITS = 400 };
    sqlite3_busy_timeout(self->handle, WAIT_MS);
    for (int i = 0; i < tl_min(self->log_pages / PAGES_A_WAIT, MOST_WAITS); i++) {
        if (sqlite3_wal_checkpoint_v2(self->handle, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL) != SQLITE_BUSY)
            break;
    }
    sqlite3_busy_timeout(self->handle, BUSY_TIMEOUT_MS);
}

/* SQLite can reuse its write-ahead log only at a moment when nobody reads from it, and busy readers may leave none. So
 * once that log is long, the writer waits for them. It does so only each time that the log has doubled, since a backup
 * may read for minutes.
 */
static void checkpoint(struct connection *self)
{
    if (self->log_pages < LONG_LOG_PAGES)
        self->wait_at_pages = 0;
    if (self->log_pages < tl_max(self->wait_at_pages, LONG_LOG_PAGES)) {
        sqlite3_wal_checkpoint(self->handle, NULL);
        return;
    }
    self->wait_at_pages = 2 * (int64_t)self->log_pages;
    restart_log(self);
}

static bool open_to_write(struct connection *self, int flags, struct tl_error *error);

static void send(struct tl_connection *connection, const struct tl_statement *statement)
{
    struct connection *self = (struct connection *)connection;
    connection->failed = self->handle == NULL && !open_to_write(self, 0, &connection->error);
    if (connection->failed)
        return;
    /* Checkpoint before the next write. SQLite's own checkpoint would run inside COMMIT, and so delay our learning of a
     * commit that readers can already see. */
    if (self->log_pages >= CHECKPOINT_PAGES)
        checkpoint(self);
    self->log_pages = 0;
    struct tl_prepared *entry = tl_prepared_for(&self->prepared, statement->sql);
    bool ready = entry != NULL ? entry->statement != NULL || compile(self, entry) : tl_no_memory(&connection->error);
    connection->failed = !ready || !run(self, entry->statement, statement);
    if (ready)
        sqlite3_reset(entry->statement);
}

static struct timespec changed_at(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return status.st_mtim;
}

/* Statements run as they are sent. All that is left is to see that nobody wrote under a reader that takes no locks. */
static void wait_for_results(struct tl_connection *connection)
{
    const struct connection *self = (struct connection *)connection;
    struct timespec now = self->is_frozen ? changed_at(self->path) : self->frozen_at;
    if (connection->failed || (now.tv_sec == self->frozen_at.tv_sec && now.tv_nsec == self->frozen_at.tv_nsec))
        return;
    connection->failed = true;
    tl_error_set(&connection->error, TL_UNAVAILABLE, "the store changed as it was read; try again");
}

/* Some errors have already ended the transaction. */
static void roll_back(struct tl_connection *connection)
{
    sqlite3 *handle = ((struct connection *)connection)->handle;
    if (handle != NULL && !sqlite3_get_autocommit(handle))
        connection->lost |= sqlite3_exec(handle, "ROLLBACK", NULL, NULL, NULL) != SQLITE_OK;
}

static void close_handle(struct connection *self)
{
    for (const struct tl_prepared *entry = self->prepared; entry != NULL; entry = entry->hh.next)
        sqlite3_finalize(entry->statement);
    tl_forget_prepared(&self->prepared);
    sqlite3_close(self->handle);
    self->handle = NULL;
}

static void disconnect(struct tl_connection *connection)
{
    struct connection *self = (struct connection *)connection;
    close_handle(self);
    tl_disk_unlock_path(&self->path_lock);
    free(self->path);
    free(self);
}

static bool execute(struct connection *self, const char *sql, struct tl_error *error)
{
    return sqlite3_exec(self->handle, sql, NULL, NULL, NULL) == SQLITE_OK || failed(self, error);
}

/* Writes nothing, so that a file that is refused stays untouched. */
static bool read_version(struct connection *self, int64_t *version, struct tl_error *error)
{
    int64_t application = 0;
    int64_t tables = 0;
    tl_sql_send(&self->base, "PRAGMA application_id", .on_row = tl_sql_keep_integer, &application);
    tl_sql_send(&self->base, "PRAGMA user_version", .on_row = tl_sql_keep_integer, version);
    tl_sql_send(&self->base, "SELECT count(*) FROM sqlite_schema", .on_row = tl_sql_keep_integer, &tables);
    if (!tl_sql_wait(&self->base, error))
        return false;
    if ((application != APPLICATION_ID && (application | *version | tables) != 0) || *version < 0)
        return tl_fail(error, TL_BAD_FILE, "this is another program's database; name a Tickline store or a new file");
    return tl_check_version(*version, TL_SQLITE_VERSION, error);
}

static bool keep_is_wal(void *is_wal, const struct tl_value *row)
{
    *(bool *)is_wal = row[0].type == TL_SQL_TEXT && strcmp(row[0].bytes, "wal") == 0;
    return true;
}

static bool migrate(struct connection *self, struct tl_error *error)
{
    int64_t version = 0;
    bool is_wal = false;
    if (!read_version(self, &version, error))
        return false;
    tl_sql_send(&self->base, "PRAGMA journal_mode = WAL", .on_row = keep_is_wal, &is_wal);
    if (!tl_sql_wait(&self->base, error))
        return false;
    if (!is_wal)
        return tl_fail(error, TL_UNAVAILABLE, "SQLite cannot keep a write-ahead log here; use a file on a local disk");
    for (size_t next = (size_t)version; next < TL_SQLITE_VERSION; next++) {
        char set_version[96];
        snprintf(set_version, sizeof set_version, "PRAGMA application_id = %d; PRAGMA user_version = %zu; COMMIT",
                 APPLICATION_ID, next + 1);
        if (!execute(self, "BEGIN IMMEDIATE", error) || !execute(self, TL_SQLITE_MIGRATIONS[next], error) ||
            !execute(self, set_version, error))
            return false;
    }
    return true;
}

static bool open_handle(struct connection *self, const char *name, int flags, struct tl_error *error)
{
    if (sqlite3_open_v2(name, &self->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return failed(self, error);
    sqlite3_busy_timeout(self->handle, BUSY_TIMEOUT_MS);
    sqlite3_wal_hook(self->handle, note_log, self);
    return true;
}

/* `synchronous` must be FULL: with a write-ahead log, lower levels do not sync each commit. */
static bool open_to_write(struct connection *self, int flags, struct tl_error *error)
{
    bool ok = open_handle(self, self->path, SQLITE_OPEN_READWRITE | flags, error);
    if (ok)
        ok = execute(self,
                     "PRAGMA synchronous = FULL; PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 134217728",
                     error);
    if (ok)
        ok = migrate(self, error);
    if (!ok)
        close_handle(self);
    return ok;
}

static bool log_is_empty(const char *path)
{
    struct stat status;
    char *log = sqlite3_mprintf("%s-wal", path);
    bool is_empty = log != NULL && (stat(log, &status) == 0 ? status.st_size == 0 : errno == ENOENT);
    sqlite3_free(log);
    return is_empty;
}

/* Even to read, SQLite makes an index of its log beside the store, and on a full disk it cannot. But while the log is
 * empty, as it is after a clean stop, the file has everything. Such a connection is used once, so that the next one
 * finds out whether there is room again.
 */
static bool open_frozen(struct connection *self, struct tl_error *error)
{
    char *path = realpath(self->path, NULL);
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (const char *at = path; at != NULL && *at != '\0'; at++)
        sqlite3_str_appendf(uri, strchr("%?#", *at) != NULL ? "%%%02X" : "%c", *at);
    sqlite3_str_appendall(uri, "?immutable=1");
    char *name = sqlite3_str_finish(uri);
    close_handle(self);
    self->frozen_at = changed_at(self->path);
    self->is_frozen = self->base.lost = true;
    bool ok = path != NULL && name != NULL && log_is_empty(path) &&
              open_handle(self, name, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
    sqlite3_free(name);
    free(path);
    return ok;
}

static bool open_to_read(struct connection *self, struct tl_error *error)
{
    if (open_handle(self, self->path, SQLITE_OPEN_READWRITE, error) && execute(self, "PRAGMA user_version", error))
        return true;
    return self->lacks_room && open_frozen(self, error);
}

/* A store that needs no migration is served on a full disk too. Its writer tries the file again at each change. */
static bool put_off_writing(struct connection *self, struct tl_error *error)
{
    int64_t version = 0;
    bool is_readable = self->lacks_room && open_frozen(self, &(struct tl_error){0}) &&
                       read_version(self, &version, &(struct tl_error){0});
    close_handle(self);
    self->is_frozen = self->base.lost = false;
    if (is_readable && version > 0 && version < (int64_t)TL_SQLITE_VERSION)
        return tl_fail_within(error,
                              "it must be migrated, so free some space, or back it up to another disk and serve that");
    return version == (int64_t)TL_SQLITE_VERSION;
}

static bool open_file(struct connection *self, const char *path, enum tl_use use, struct tl_error *error)
{
    self->path = strdup(path);
    if (self->path == NULL)
        return tl_no_memory(error);
    if (use == TL_TO_READ)
        return open_to_read(self, error);
    if (!tl_disk_lock_path(path, &self->path_lock, error))
        return false;
    if (open_to_write(self, use == TL_TO_WRITE ? SQLITE_OPEN_CREATE : 0, error))
        return true;
    return put_off_writing(self, error);
}

/* Counting memory takes a lock that every thread shares, at each allocation. */
static void stop_counting_memory(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static struct tl_connection *connect_to(const char *path, enum tl_use use, struct tl_error *error)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, stop_counting_memory);
    struct connection *self = calloc(1, sizeof *self);
    if (self == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    self->base.driver = &TL_SQLITE;
    if (open_file(self, path, use, error))
        return &self->base;
    tl_error_prefix(error, "%s", path);
    disconnect(&self->base);
    return NULL;
}

/* VACUUM INTO copies one snapshot, and takes an empty file. It does not sync it, which tl_disk_replace does. */
static bool vacuum_into(void *connection, int file, const char *path, struct tl_error *error)
{
    (void)file;
    tl_sql_send(connection, "VACUUM INTO $1", TL_PARAMETERS(tl_sql_text(path)));
    return tl_sql_wait(connection, error);
}

static bool back_up(const char *location, const char *out, struct tl_error *error)
{
    if (access(out, F_OK) == 0)
        return tl_fail(error, TL_CONFLICT, "%s exists already; name a new file", out);
    struct tl_connection *connection = connect_to(location, TL_TO_READ, error);
    int64_t version = 0;
    if (connection == NULL)
        return false;
    bool ok = (read_version((struct connection *)connection, &version, error) &&
               (version > 0 || tl_fail(error, TL_BAD_FILE, "it is empty; name a Tickline store"))) ||
              tl_fail_within(error, "%s", location);
    ok = ok && (tl_disk_replace(out, vacuum_into, connection, error) || tl_fail_within(error, "%s", out));
    disconnect(connection);
    return ok;
}

const struct tl_driver TL_SQLITE = {
    .begin_read = "BEGIN",
    .begin_write = "BEGIN IMMEDIATE",
    .sum_days = TL_SQLITE_SUM_DAYS,
    .note_change = TL_SQLITE_NOTE_CHANGE,
    .note_era = TL_SQLITE_NOTE_ERA,
    .connect = connect_to,
    .send = send,
    .wait = wait_for_results,
    .roll_back = roll_back,
    .close = disconnect,
    .back_up = back_up,
    .journal = &TL_SQLITE_JOURNAL,
};
