#include "recorder/redo.h"

#include "timeline/model/add_entry.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_scan.h"

bool tl_redo_create(const char *folder, int64_t number, struct tl_growing_file *log, struct tl_error *error)
{
    *log = (struct tl_growing_file){TL_NO_FILE};
    char *path = tl_path_of_log(folder, number, error);
    bool ok = path != NULL && tl_disk_open(path, TL_READ_WRITE_CREATE, &log->file, error) &&
              tl_disk_sync_folder_of(path, error);
    free(path);
    return ok;
}

bool tl_redo_remove(const char *folder, int64_t number, struct tl_error *error)
{
    char *path = tl_path_of_log(folder, number, error);
    bool ok = path != NULL && tl_disk_remove(path, error);
    free(path);
    return ok;
}

bool tl_redo_add(tl_bytes *round, const char *id, const struct tl_timeline *before, const struct tl_staged *staged)
{
    size_t start = round->count;
    bool ok = true;
    for (const tl_bytes *block = staged->blocks; ok && block < staged->blocks + TL_COUNT(staged->blocks); block++) {
        uint8_t numbers[8 + TL_VARINT_MAX];
        uint8_t *end = tl_put_varint(tl_put_fixed(numbers, tl_digest_of(before), 8), block->count);
        ok = block->count == 0 ||
             (TL_APPEND(*round, id, strlen(id) + 1) && TL_APPEND(*round, numbers, (size_t)(end - numbers)) &&
              TL_APPEND(*round, block->items, block->count));
    }
    round->count = ok ? round->count : start;
    return ok;
}

bool tl_redo_commit(struct tl_growing_file *log, tl_bytes round, struct tl_error *error)
{
    tl_bytes block = {0};
    bool ok = round.count == 0 ||
              (tl_put_block(&block, TL_BLOCK_OPTIONAL, round) ? tl_grow(log, block, true, error) : tl_no_memory(error));
    TL_RELEASE(block);
    return ok;
}

struct item {
    const char *id;
    uint64_t digest;
    struct tl_wire block;
};
typedef TL_ARRAY(struct item) items;

/* A last round that is not whole was never synced, so no file has any of it. */
static bool read_items(tl_bytes log, items *found)
{
    struct tl_wire rest = tl_wire_over(log.items, log.count);
    for (struct tl_block round; (round = tl_block_at(rest)).valid; tl_take(&rest, round.size)) {
        for (struct tl_wire *wire = &round.content; wire->left > 0 && !wire->bad;) {
            struct item item = {(const char *)wire->at};
            tl_take(wire, strnlen(item.id, wire->left) + 1);
            item.digest = tl_get_fixed(wire, 8);
            item.block = tl_take(wire, tl_get_varint(wire));
            if (!wire->bad && tl_check_id(tl_slice_of(item.id), "match id", NULL) && !TL_PUSH(*found, item))
                return false;
        }
    }
    return true;
}

static int by_match(const void *a, const void *b)
{
    const struct item *first = a;
    const struct item *second = b;
    int order = strcmp(first->id, second->id);
    return order != 0 ? order : (first->id > second->id) - (first->id < second->id);
}

static bool read_whole_part(struct tl_spool *spool, struct tl_error *error)
{
    struct tl_scan scan = {0};
    bool ok = tl_disk_open(spool->path, TL_READ, &spool->out.file, error) &&
              (tl_scan_file(&scan, spool->out.file, &spool->timeline, error) || error->code == TL_BAD_FILE);
    tl_disk_close(&spool->out.file);
    spool->out = (struct tl_growing_file){TL_NO_FILE, scan.offset, .torn = true};
    return ok;
}

static bool redo_match(struct tl_spool *spool, const struct item *item, const struct item *end, struct tl_error *error)
{
    tl_bytes missing = {0};
    bool ok = read_whole_part(spool, error);
    for (; ok && item < end; item++) {
        if (item->digest == tl_digest_of(&spool->timeline))
            ok = tl_scan_bytes(&(struct tl_scan){.offset = TL_FILE_HEADER_BYTES}, item->block, &spool->timeline,
                               error) &&
                 (TL_APPEND(missing, item->block.at, item->block.left) || tl_no_memory(error));
    }
    ok = ok && (missing.count == 0 || tl_spool_write(spool, &missing, 1, error)) && tl_sync_path(spool->path, error);
    TL_RELEASE(missing);
    return ok || tl_fail_within(error, "%s", spool->path);
}

static bool redo_items(const char *folder, items all, struct tl_error *error)
{
    bool ok = true;
    TL_SORT(all, by_match);
    for (size_t first = 0, end = 0; ok && first < all.count; first = end) {
        while (end < all.count && strcmp(all.items[end].id, all.items[first].id) == 0)
            end++;
        struct tl_spool spool = tl_spool_at(tl_path_of_match(folder, all.items[first].id, error));
        ok = spool.path != NULL &&
             (!tl_disk_has(spool.path) || redo_match(&spool, all.items + first, all.items + end, error));
        tl_spool_release(&spool);
    }
    return ok;
}

static bool replay(const char *folder, int64_t number, struct tl_error *error)
{
    char *path = tl_path_of_log(folder, number, error);
    int file = TL_NO_FILE;
    int64_t size;
    tl_bytes log = {0};
    items all = {0};
    bool ok = path != NULL && tl_disk_open(path, TL_READ, &file, error) && tl_disk_size(file, &size, error) &&
              tl_disk_read(file, 0, size, &log, error) && (read_items(log, &all) || tl_no_memory(error)) &&
              redo_items(folder, all, error);
    tl_disk_close(&file);
    ok = ok && tl_disk_remove(path, error) && tl_disk_sync_folder_of(path, error);
    TL_RELEASE(all);
    TL_RELEASE(log);
    free(path);
    return ok;
}

bool tl_take_folder(const char *folder, struct tl_path_lock *lock, struct tl_folder_contents *contents,
                    struct tl_error *error)
{
    struct tl_folder_contents before = {0};
    *contents = before;
    bool ok = tl_folder_lock(folder, lock, error) && tl_folder_read(folder, &before, error);
    for (size_t i = 0; ok && i < before.logs.count; i++)
        ok = replay(folder, before.logs.items[i], error);
    tl_folder_contents_release(&before);
    return ok && tl_folder_read(folder, contents, error);
}
