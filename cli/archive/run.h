/* One run of `tickline archive`: what it was asked for, and what it has learnt of the service. */
#pragma once

#include "cli/archive/folder.h"

struct archive {
    const char *folder;
    const char *from, *to; /* Days, or NULL. */
    bool prunes;
    struct tl_client client;
    struct cli_path work, fetched,
        staged;         /* A folder for the run, and in it those for downloads and for the day being made. */
    json_t *days;       /* By name: the ids that the service files there. */
    json_t *reports;    /* By name: the service's figures. */
    json_t *served;     /* By id: the row that the service's list gives, or null outside the range. */
    json_t *damaged;    /* The ids that the service has, but cannot give. */
    json_t *unreadable; /* Those of them that it lists as sound. They outlast a pass. */
    json_t *deleted;    /* For a prune: the ids that the service's feed says were deleted. */
    json_t *kept;       /* By name: the day's rows that stay in it, though the service does not list them there. */
    json_t *orphans;    /* By name: the time of matches that only the archive has. */
    int64_t downloads, rewritten;
};

static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = tl_text_at(object, key);
    return text != NULL ? text : "";
}

static inline json_t *object_at(json_t *parent, const char *key)
{
    if (json_object_get(parent, key) == NULL)
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static inline bool is_wanted(const struct archive *archive, const char *day)
{
    if (strcmp(day, CLI_NO_DAY) == 0)
        return archive->from == NULL && archive->to == NULL;
    return (archive->from == NULL || strcmp(day, archive->from) >= 0) &&
           (archive->to == NULL || strcmp(day, archive->to) <= 0);
}

/* That a match is not listed shows nothing, since a token may see only some. */
static inline bool is_pruned(const struct archive *archive, const char *day, const char *id)
{
    return is_wanted(archive, day) && json_object_get(archive->deleted, id) != NULL;
}

static inline struct cli_path folder_of(const struct archive *archive, const char *day)
{
    return cli_path("%s/day=%s", archive->folder, day);
}
