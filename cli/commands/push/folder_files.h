/* Which files of a folder are matches, and under which ids. */
#pragma once

#include "recorder/folder.h"

struct cli_folder_file {
    char *path;
    struct tl_id id;
    bool is_owed; /* It is a pool's, and is marked or removed once the service has it. */
};

/* Zeroed but for its first two fields, it is empty. */
struct cli_folder_files {
    const char *folder;
    bool removes;

    TL_ARRAY(struct cli_folder_file) all;
    int64_t refused; /* Files that can have no id. Each has been named, with the cause. */
    bool has_logs, has_sent;
    bool is_in_use; /* By a pool, which may go on writing. Otherwise a pool's folder is ours until it is released. */
    struct tl_path_lock lock;
};

/* Nothing is written in a folder that is no pool's. Release the files whatever the result. */
bool cli_list_folder_files(struct cli_folder_files *files, struct tl_error *error);
void cli_folder_files_release(struct cli_folder_files *files);
