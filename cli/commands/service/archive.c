/* Brings an archive up to a service. It keeps no state of its own: it lists the service, compares digests with the
 * archive's rows, and rewrites the days that differ. So it sees all that was acknowledged, and can be killed at any
 * time.
 */
#include <unistd.h>

#include "base/id.h"
#include "cli/archive/day.h"
#include "cli/archive/folder.h"
#include "cli/archive/match.h"
#include "cli/archive/report.h"
#include "cli/archive/tables.h"
#include "cli/archive/views.h"
#include "cli/progress.h"
#include "system/disk.h"

static bool note_match(void *context, json_t *summary, struct tl_error *error)
{
    struct archive *archive = context;
    const char *id = text_at(summary, "id");
    const char *day = text_at(summary, "day");
    if (!tl_check_id(tl_slice_of(id), "match id", error) ||
        (*day != '\0' && !tl_read_day(tl_slice_of(day), &(int64_t){0}, error)))
        return tl_fail_as(error, TL_BAD_RECORD);
    if (json_object_get(archive->unreadable, id) != NULL)
        return json_object_set_new(archive->damaged, id, json_true()) == 0 || tl_no_memory(error);
    day = *day != '\0' ? day : CLI_NO_DAY;
    json_object_set_new(archive->served, id, is_wanted(archive, day) ? cli_archive_row(summary, id) : json_null());
    if (is_wanted(archive, day))
        json_object_set_new(object_at(archive->days, day), id, json_true());
    return true;
}

/* Every match is listed whatever the range, so that one which moved out of it is not taken for deleted. */
static bool list_both_sides(struct archive *archive, struct tl_error *error)
{
    struct cli_listing listing = {.visit = note_match, .context = archive, .damaged = archive->damaged};
    json_t *reply = NULL;
    json_t *on_disk = cli_names_in(archive->folder, "day=", error);
    bool ok = on_disk != NULL && cli_each_match(&archive->client, &(struct cli_path){"/v1/matches"}, &listing, error) &&
              tl_client_json(&archive->client, &(struct tl_call){.path = "/v1/days"}, &reply, error);
    json_t *reports = json_object_get(reply, "days");
    for (size_t i = 0; ok && i < json_array_size(reports); i++) {
        const char *day = text_at(json_array_get(reports, i), "day");
        ok = tl_read_day(tl_slice_of(day), &(int64_t){0}, error);
        json_object_set(archive->reports, day, json_array_get(reports, i));
        object_at(archive->days, day);
    }
    for (size_t i = 0; ok && i < json_array_size(on_disk); i++) {
        const char *day = json_string_value(json_array_get(on_disk, i)) + strlen("day=");
        if (strcmp(day, CLI_NO_DAY) == 0 || tl_read_day(tl_slice_of(day), &(int64_t){0}, NULL))
            object_at(archive->days, day);
    }
    json_decref(listing.next);
    json_decref(reply);
    json_decref(on_disk);
    return ok;
}

static bool list_deleted(struct archive *archive, struct tl_error *error)
{
    enum { PAGE = 1000 };
    json_t *page = NULL;
    bool ok;
    do {
        struct cli_path path = cli_path("/v1/changes?limit=%d", PAGE);
        cli_add_argument(&path, "after", tl_text_at(page, "next"));
        json_decref(page);
        ok = tl_client_json(&archive->client, &(struct tl_call){.path = path.text}, &page, error);
        for (size_t i = 0; i < json_array_size(json_object_get(page, "changes")); i++) {
            const json_t *change = json_array_get(json_object_get(page, "changes"), i);
            if (json_is_true(json_object_get(change, "deleted")))
                json_object_set_new(archive->deleted, text_at(change, "id"), json_true());
        }
    } while (ok && json_array_size(json_object_get(page, "changes")) == PAGE);
    json_decref(page);
    return ok;
}

static bool update(struct archive *archive, struct tl_error *error)
{
    const char *day;
    json_t *ids;
    int64_t done = 0;
    json_object_clear(archive->days);
    json_object_clear(archive->reports);
    json_object_clear(archive->served);
    json_object_clear(archive->orphans);
    json_object_clear(archive->damaged);
    json_object_clear(archive->kept);
    bool ok = (!archive->prunes || list_deleted(archive, error)) && list_both_sides(archive, error);
    json_object_foreach(archive->days, day, ids) ok = ok && cli_settle_day(archive, day, error);
    json_object_foreach(archive->days, day, ids)
    {
        ok = ok && cli_archive_day(archive, day, error);
        cli_progress_step("archiving", (int64_t)json_object_size(archive->days));
        cli_progress_at(++done);
    }
    return ok;
}

/* A match that is deleted or corrected meanwhile changes its days' figures too, so the service is listed again. So it
 * is for one that turns out to be damaged. What is done stays done. */
static bool update_until_steady(struct archive *archive, struct tl_error *error)
{
    enum { MOST_PASSES = 100 };
    for (size_t passes = 1, unreadable = 0; !update(archive, error);
         unreadable = json_object_size(archive->unreadable)) {
        if (json_object_size(archive->unreadable) > unreadable)
            continue;
        if (error->code != TL_NO_SUCH_MATCH && error->code != TL_WRONG_VERSION)
            return false;
        if (passes++ == MOST_PASSES)
            return tl_fail_within(error,
                                  "matches keep being deleted or corrected during the run, so run it again later");
    }
    return cli_check_undamaged(archive->damaged, "archived", error);
}

/* A run that was killed may have left one with the user's files still in it. */
static bool clear_swapped_days(const struct archive *archive, struct tl_error *error)
{
    json_t *names = cli_names_in(archive->work.text, "day=", error);
    bool ok = names != NULL;
    for (size_t i = 0; ok && i < json_array_size(names); i++)
        ok = cli_archive_clear_swapped(archive, json_string_value(json_array_get(names, i)) + strlen("day="), error);
    json_decref(names);
    return ok;
}

/* The work folders lie two levels down, where a pattern for the days' rows does not reach. */
static bool update_in_workspace(struct archive *archive, struct tl_error *error)
{
    struct tl_path_lock path_lock = {0};
    archive->work = cli_path("%s/.work", archive->folder);
    archive->fetched = cli_path("%s/fetched", archive->work.text);
    archive->staged = cli_path("%s/staged", archive->work.text);
    if (!cli_make_folder(archive->folder, error) ||
        !(tl_disk_lock_path(archive->work.text, &path_lock, error) || tl_fail_within(error, "%s", archive->folder)))
        return false;
    bool ok = cli_make_folder(archive->work.text, error) && clear_swapped_days(archive, error) &&
              cli_remove_folder(archive->fetched.text, error) && cli_make_folder(archive->fetched.text, error) &&
              update_until_steady(archive, error);
    /* Also after a failure, since the days that were written stay. */
    ok = cli_write_views(archive, ok ? error : &(struct tl_error){0}) && ok;
    cli_remove_folder(archive->fetched.text, NULL);
    cli_remove_folder(archive->staged.text, NULL);
    rmdir(archive->work.text);
    tl_disk_unlock_path(&path_lock);
    return ok;
}

static bool check_day(const char *day, struct tl_error *error)
{
    return day == NULL || tl_read_day(tl_slice_of(day), &(int64_t){0}, error) || tl_fail_as(error, TL_BAD_REQUEST);
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct archive archive = {arguments->operands[1],      cli_option(arguments, "from"),
                              cli_option(arguments, "to"), cli_option(arguments, "prune") != NULL,
                              .days = json_object(),       .reports = json_object(),
                              .served = json_object(),     .damaged = json_object(),
                              .unreadable = json_object(), .orphans = json_object(),
                              .deleted = json_object(),    .kept = json_object()};
    cli_progress_step("listing", 0);
    bool ok = check_day(archive.from, error) && check_day(archive.to, error) &&
              cli_connect(&archive.client, arguments->operands[0], error) && update_in_workspace(&archive, error);
    cli_progress_end();
    if (ok)
        printf("Fetched %s, and rewrote %s day%s.\n", cli_matches(archive.downloads).text,
               cli_count(archive.rewritten).text, cli_plural(archive.rewritten));
    json_decref(archive.days);
    json_decref(archive.reports);
    json_decref(archive.served);
    json_decref(archive.unreadable);
    json_decref(archive.orphans);
    json_decref(archive.deleted);
    json_decref(archive.kept);
    json_decref(archive.damaged);
    tl_client_close(&archive.client);
    return ok;
}

const struct cli_command CLI_ARCHIVE = {
    .name = "archive",
    .synopsis = "SERVICE_URL DIR",
    .operands = 2,
    .summary = "Copy a service into a folder for each UTC day, or bring such a copy up to date",
    .details = CLI_REMOTE_HELP,
    .example = "tickline archive http://127.0.0.1:8420 archive --from 2026-03-01",
    .options = (const struct cli_option[]){{"from", "DAY", "only from this UTC day on", 0, false},
                                           {"to", "DAY", "only up to and including this one", 0, false},
                                           {"prune", .help = "drop the matches that the service says were deleted"},
                                           {0}},
    .run = run,
};
