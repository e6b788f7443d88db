#include "store/sql/prepared.h"

#include "store/sql/hashing.h"

struct tl_prepared *tl_prepared_for(struct tl_prepared **table, const char *sql)
{
    size_t length = strlen(sql);
    struct tl_prepared *entry;
    HASH_FIND(hh, *table, sql, (unsigned)length, entry);
    if (entry != NULL || (entry = calloc(1, sizeof *entry + length + 1)) == NULL)
        return entry;
    entry->number = HASH_COUNT(*table);
    memcpy(entry->sql, sql, length + 1);
    HASH_ADD_KEYPTR(hh, *table, entry->sql, (unsigned)length, entry);
    if (TL_WAS_ADDED(entry))
        return entry;
    free(entry);
    return NULL;
}

void tl_forget_prepared(struct tl_prepared **table)
{
    struct tl_prepared *entry = *table;
    HASH_CLEAR(hh, *table);
    for (struct tl_prepared *next = NULL; entry != NULL; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
}
