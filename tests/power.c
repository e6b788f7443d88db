#include "tests/power.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/faults.h"
#include "tests/support.h"

struct name {
    char text[256];
    ino_t inode;
};
typedef TL_ARRAY(struct name) names;

struct synced_file {
    ino_t inode;
    int pin; /* Keeps the inode's number from being used again. */
    tl_bytes bytes;
};

static struct {
    char folder[512];
    void (*before_sync)(void);
    names names;
    TL_ARRAY(struct synced_file) files;
} disk;

static names names_in(const char *folder)
{
    names found = {0};
    DIR *entries = opendir(folder);
    require(entries != NULL);
    for (struct dirent *entry; (entry = readdir(entries)) != NULL;) {
        struct name name = {.inode = entry->d_ino};
        snprintf(name.text, sizeof name.text, "%s", entry->d_name);
        require(*name.text == '.' || TL_PUSH(found, name));
    }
    closedir(entries);
    return found;
}

/* The pins stay open until the end, since closing one would drop the process's locks on its file. */
static void note_sync(int file)
{
    char path[32];
    struct stat status;
    disk.before_sync();
    require(fstat(file, &status) == 0);
    if (S_ISDIR(status.st_mode)) {
        TL_RELEASE(disk.names);
        disk.names = names_in(disk.folder);
        return;
    }
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct synced_file synced = {status.st_ino, open(path, O_RDONLY)};
    require(TL_APPEND(synced.bytes, NULL, (size_t)status.st_size) &&
            pread(synced.pin, synced.bytes.items, synced.bytes.count, 0) == status.st_size &&
            TL_PUSH(disk.files, synced));
}

void watch_power(const char *folder, void (*before_sync)(void))
{
    require(mkdir(folder, 0700) == 0);
    snprintf(disk.folder, sizeof disk.folder, "%s", folder);
    disk.before_sync = before_sync;
    on_sync = note_sync;
}

void stop_watching_power(void)
{
    on_sync = (void (*)(int))NULL;
    for (size_t i = 0; i < disk.files.count; i++) {
        close(disk.files.items[i].pin);
        TL_RELEASE(disk.files.items[i].bytes);
    }
    TL_RELEASE(disk.files);
    TL_RELEASE(disk.names);
}

static void write_survivor(const char *copy, const struct name *name)
{
    char path[1024];
    struct tl_wire bytes = tl_wire_over("", 0);
    for (size_t i = 0; i < disk.files.count; i++) {
        if (disk.files.items[i].inode == name->inode)
            bytes = tl_wire_over(disk.files.items[i].bytes.items, disk.files.items[i].bytes.count);
    }
    snprintf(path, sizeof path, "%s/%s", copy, name->text);
    write_file(path, bytes.at, bytes.left);
}

void after_power_cut(const char *copy, bool keeps_names, void (*visit)(void))
{
    names latest = names_in(disk.folder);
    names kept = keeps_names ? latest : disk.names;
    remove_tree(copy);
    require(mkdir(copy, 0700) == 0);
    for (size_t i = 0; i < kept.count; i++)
        write_survivor(copy, &kept.items[i]);
    TL_RELEASE(latest);
    on_sync = (void (*)(int))NULL;
    visit();
    on_sync = note_sync;
}
