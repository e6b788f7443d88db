#include "recorder/folder.h"

#include <inttypes.h>

#include "base/arithmetic.h"

#define MATCH ".tkl"
#define SENT ".sent"
#define LOG ".redo"

static void replace_all(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from)) != NULL;)
        *at = to;
}

static char *path_in(const char *folder, const char *stem, const char *ending, struct tl_error *error)
{
    size_t size = strlen(folder) + strlen(stem) + strlen(ending) + 2;
    char *path = malloc(size);
    if (path == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    snprintf(path, size, "%s/%s%s", folder, stem, ending);
    replace_all(path + strlen(folder), ':', '+');
    return path;
}

char *tl_path_of_match(const char *folder, const char *id, struct tl_error *error)
{
    return path_in(folder, id, MATCH, error);
}

char *tl_path_of_log(const char *folder, int64_t number, struct tl_error *error)
{
    char stem[24];
    snprintf(stem, sizeof stem, "%" PRId64, number);
    return path_in(folder, stem, LOG, error);
}

static bool remove_in(const char *folder, const char *stem, const char *ending, struct tl_error *error)
{
    char *path = path_in(folder, stem, ending, error);
    bool ok = path != NULL && tl_disk_remove(path, error);
    free(path);
    return ok;
}

static bool has_stem(const char *name, const char *ending, struct tl_id *stem)
{
    size_t length = strlen(name) - strlen(ending);
    if (strlen(name) <= strlen(ending) || length > TL_MAX_ID || strcmp(name + length, ending) != 0)
        return false;
    snprintf(stem->text, sizeof stem->text, "%.*s", (int)length, name);
    replace_all(stem->text, '+', ':');
    return tl_check_id(tl_slice_of(stem->text), "match id", NULL);
}

static bool is_temporary(const char *name)
{
    const char *rest = strstr(name, MATCH ".");
    rest = rest != NULL ? rest + sizeof MATCH : "";
    size_t digits = strspn(rest, "0123456789-");
    return digits > 0 && strcmp(rest + digits, ".tmp") == 0;
}

bool tl_is_pools_file(const char *name)
{
    struct tl_id stem;
    return has_stem(name, MATCH, &stem) || has_stem(name, SENT, &stem) || has_stem(name, LOG, &stem) ||
           has_stem(name, ".lock", &stem) || is_temporary(name);
}

static bool remove_if_temporary(void *folder, const char *name, int64_t size, struct tl_error *error)
{
    (void)size;
    return !is_temporary(name) || remove_in(folder, name, "", error);
}

bool tl_folder_lock(const char *folder, struct tl_path_lock *lock, struct tl_error *error)
{
    char *path = path_in(folder, "pool", "", error);
    bool ok = path != NULL && tl_disk_lock_path(path, lock, error) &&
              tl_disk_list(folder, remove_if_temporary, (void *)folder, error);
    free(path);
    return ok;
}

struct listing {
    const char *folder;
    struct tl_folder_contents *contents;
};

static bool is_sent(const char *folder, const char *id)
{
    char *mark = path_in(folder, id, SENT, NULL);
    int file = TL_NO_FILE;
    bool is = mark != NULL && tl_disk_open(mark, TL_READ, &file, NULL);
    tl_disk_close(&file);
    free(mark);
    return is;
}

static bool note_file(void *context, const char *name, int64_t size, struct tl_error *error)
{
    const struct listing *listing = context;
    struct tl_folder_contents *contents = listing->contents;
    struct tl_id stem;
    int64_t number;
    bool is_match = has_stem(name, MATCH, &stem);
    bool was_sent = is_match && is_sent(listing->folder, stem.text);
    bool ok = true;
    *(was_sent ? &contents->sent_bytes : &contents->bytes) += size;
    if (is_match && !was_sent)
        ok = TL_PUSH(contents->unsent, stem) && TL_PUSH(contents->used, tl_hash_of_id(stem.text));
    else if (has_stem(name, SENT, &stem))
        ok = TL_PUSH(contents->used, tl_hash_of_id(stem.text));
    else if (has_stem(name, LOG, &stem) && tl_read_integer(tl_slice_of(stem.text), &number, NULL))
        ok = TL_PUSH(contents->logs, number);
    return ok || tl_no_memory(error);
}

static int by_number(const void *a, const void *b)
{
    return tl_compare(*(const int64_t *)a, *(const int64_t *)b);
}

bool tl_folder_read(const char *folder, struct tl_folder_contents *contents, struct tl_error *error)
{
    *contents = (struct tl_folder_contents){0};
    bool ok = tl_disk_list(folder, note_file, &(struct listing){folder, contents}, error);
    TL_SORT(contents->logs, by_number);
    return ok;
}

void tl_folder_contents_release(struct tl_folder_contents *contents)
{
    TL_RELEASE(contents->unsent);
    TL_RELEASE(contents->logs);
    TL_RELEASE(contents->used);
}

/* Neither is synced. After a power cut the match is only compared with the service's once more. */
bool tl_folder_mark_sent(const char *folder, const char *id, bool removes, struct tl_error *error)
{
    if (removes)
        return remove_in(folder, id, MATCH, error);
    int file = TL_NO_FILE;
    char *mark = path_in(folder, id, SENT, error);
    bool ok = mark != NULL && tl_disk_open(mark, TL_READ_WRITE_CREATE, &file, error);
    tl_disk_close(&file);
    free(mark);
    return ok;
}

struct clearing {
    const char *folder;
    int64_t *bytes;
};

static bool remove_if_sent(void *context, const char *name, int64_t size, struct tl_error *error)
{
    const struct clearing *clearing = context;
    struct tl_id stem;
    if (*clearing->bytes <= 0 || !has_stem(name, MATCH, &stem) || !is_sent(clearing->folder, stem.text))
        return true;
    *clearing->bytes -= size;
    return remove_in(clearing->folder, stem.text, MATCH, error);
}

bool tl_folder_make_way(const char *folder, int64_t *bytes, struct tl_error *error)
{
    return tl_disk_list(folder, remove_if_sent, &(struct clearing){folder, bytes}, error);
}
