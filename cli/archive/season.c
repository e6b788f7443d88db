#include "cli/archive/season.h"

#include "cli/archive/folder.h"
#include "cli/archive/side_files.h"
#include "formats/text/json.h"

static bool file_day(struct cli_season *season, json_t *folder, struct tl_error *error)
{
    json_t *rows = cli_read_rows(json_string_value(folder), error);
    const char *stem;
    json_t *row;
    json_object_foreach(rows, stem, row) json_object_set_new(season->filed, stem, json_pack("[OO]", folder, row));
    json_decref(rows);
    return rows != NULL;
}

bool cli_open_season(struct cli_season *season, const char *place, struct tl_error *error)
{
    *season = (struct cli_season){0};
    if (cli_is_url(place))
        return cli_connect_each(season->clients, place, error);
    season->filed = json_object();
    json_t *days = cli_days_in(place, error);
    bool ok = days != NULL;
    for (size_t i = 0; ok && i < json_array_size(days); i++)
        ok = file_day(season, json_array_get(days, i), error);
    json_decref(days);
    return ok;
}

struct tl_timeline *cli_open_of_season(struct cli_season *season, size_t thread, const char *id, struct tl_error *error)
{
    const json_t *filed = json_object_get(season->filed, id);
    if (cli_season_is_served(season))
        return cli_download_from(&season->clients[thread], cli_path("/v1/matches/%s/records", id).text, error);
    const char *folder = filed != NULL ? json_string_value(json_array_get(filed, 0)) : "";
    struct cli_path path = cli_path("%s/%s.tkl", folder, id);
    /* A match keeps its row when the user removes its file. */
    if (filed == NULL || !cli_exists(path.text)) {
        tl_error_set(error, TL_NO_SUCH_MATCH, "the archive has no match \"%s\"; check the id, or run archive again",
                     id);
        return NULL;
    }
    const json_t *row = json_array_get(filed, 1);
    if (json_object_get(row, CLI_FILE_COLUMN) != NULL)
        return tl_timeline_open(path.text, error);

    /* An older archive has a match's videos in a file beside it. */
    struct tl_timeline *timeline = tl_timeline_new(error);
    if (timeline != NULL && cli_open_archived(folder, id, row, timeline, &(bool){false}, error))
        return timeline;
    tl_timeline_free(timeline);
    return NULL;
}

void cli_close_season(struct cli_season *season)
{
    cli_close_each(season->clients);
    json_decref(season->filed);
}
