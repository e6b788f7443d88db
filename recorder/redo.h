/* A pool's redo log, which makes a round of writes to a thousand files durable with one sync.
 *
 * Each round is one block, framed as in a .tkl. It has an item for each block that a match's file is about to get: the
 * match's id and a zero byte, the digest that the match had before as a u64, a varint length, and that block. The round
 * is synced, and only then are the files written. They are not synced, so a power cut may leave any of those writes
 * out.
 *
 * Replaying reads a file as far as it is whole, and appends each item whose digest is the one that the file has come
 * to. So what the file has is passed over, even if it was packed since, and replaying twice does no harm. A file's name
 * is durable before its first item is, so one that is missing was removed on purpose.
 *
 * Now and then the pool begins a new log, syncs its files, and removes the old one (keeper.h).
 */
#pragma once

#include "recorder/folder.h"
#include "recorder/spool.h"

/* Creates it durably. Close it whatever the result. */
bool tl_redo_create(const char *folder, int64_t number, struct tl_growing_file *log, struct tl_error *error);
/* Adds a staged write to a round. If memory runs out, it is false and adds nothing. */
bool tl_redo_add(tl_bytes *round, const char *id, const struct tl_timeline *before, const struct tl_staged *staged);
bool tl_redo_commit(struct tl_growing_file *log, tl_bytes round, struct tl_error *error);
bool tl_redo_remove(const char *folder, int64_t number, struct tl_error *error);
/* Locks a folder, brings its files up to its logs, removes those, and reads what it then has. Release the lock and the
 * contents whatever the result. */
bool tl_take_folder(const char *folder, struct tl_path_lock *lock, struct tl_folder_contents *contents,
                    struct tl_error *error);
