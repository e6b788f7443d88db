/* A folder on a disk that keeps only what was synced. A file's bytes last once the file is synced, and its name once
 * the folder is.
 */
#pragma once

#include <stdbool.h>

/* Makes the folder, and watches it. `before_sync` runs before each sync takes effect, on the thread that syncs. */
void watch_power(const char *folder, void (*before_sync)(void));
void stop_watching_power(void);

/* Fills a new folder with what a power cut would leave now. With `keeps_names`, the disk happened to write the folder's
 * latest names, though not the bytes behind them. Syncs are not watched until `visit` has returned.
 */
void after_power_cut(const char *copy, bool keeps_names, void (*visit)(void));
