/* Puts the parts of the journal behind the calls that the rest of the store knows. */
#include "base/error.h"
#include "store/sqlite/backlog.h"
#include "store/sqlite/journal.h"
#include "store/sqlite/repair.h"

static bool open_journal(struct tl_store *store, struct tl_error *error)
{
    store->backlog = tl_backlog_new(store->cache.seed);
    return store->backlog != NULL ? tl_recover(store, error) : tl_no_memory(error);
}

const struct tl_journal TL_SQLITE_JOURNAL = {
    .open = open_journal,
    .close = tl_backlog_free,
    .write = tl_write_journal,
    .conclude = tl_backlog_conclude,
    .is_empty = tl_backlog_is_empty,
    .get = tl_backlog_get,
    .view = tl_backlog_view,
    .repair = tl_repair,
};
