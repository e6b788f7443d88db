/* The matches of an archive or of a service, each to be had by its id. */
#pragma once

#include "cli/parallel.h"
#include "cli/remote.h"

struct cli_season {
    struct tl_client clients[CLI_MOST_THREADS];
    json_t *filed; /* NULL for a service. Otherwise, by id, each match's day folder and its row. */
};

/* `place` is an archive's folder or a service's URL. Close it whatever the result. */
bool cli_open_season(struct cli_season *season, const char *place, struct tl_error *error);
/* Gives a timeline to free, or NULL after an error such as TL_NO_SUCH_MATCH. Each thread gives its own number. */
struct tl_timeline *cli_open_of_season(struct cli_season *season, size_t thread, const char *id,
                                       struct tl_error *error);
void cli_close_season(struct cli_season *season);

static inline bool cli_season_is_served(const struct cli_season *season)
{
    return season->filed == NULL;
}
