#include "cli/archive/match.h"

#include <unistd.h>

#include "base/hash.h"
#include "cli/archive/report.h"
#include "cli/archive/side_files.h"
#include "formats/answers/file.h"
#include "formats/answers/table.h"
#include "formats/beside/kinship.h"
#include "formats/beside/trail.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/add_entry.h"
#include "timeline/tkl/file_write.h"

/* A row has this only if its file is thinned. It is the digest from before that. */
#define THINNED_FROM "thinned_from"

/* Objects go in as JSON text. DuckDB infers an object's keys from the first files, and fails on a later one's. Most
 * matches have no correction, annotation, doubt or claim, and their rows leave those out.
 */
json_t *cli_archive_row(json_t *summary, const char *stem)
{
    json_t *row = tl_flat_match(summary);
    json_object_del(row, "day");
    json_object_set_new(row, "id", json_stringn(stem, strcspn(stem, "~")));
    for (const char *const *key = (const char *[]){"tags", "videos", "annotations", NULL}; *key != NULL; key++) {
        char *text = json_dumps(json_object_get(summary, *key), JSON_COMPACT | JSON_SORT_KEYS);
        json_object_set_new(row, *key, json_string(text != NULL ? text : "{}"));
        free(text);
    }
    if (json_object_size(json_object_get(summary, "annotations")) == 0)
        json_object_del(row, "annotations");
    json_object_set(row, THINNED_FROM, json_object_get(json_object_get(summary, "thinned"), "digest"));
    for (const char *const *key = (const char *[]){"version", "doubts", "claims", NULL}; *key != NULL; key++)
        json_object_set(row, *key, tl_number_at(summary, *key) > 0 ? json_object_get(summary, *key) : NULL);
    json_object_set_new(row, CLI_FILE_COLUMN, json_sprintf("%s.tkl", stem));
    return row;
}

static bool same_at(const json_t *one, const json_t *other, const char *key)
{
    return json_object_get(one, key) == json_object_get(other, key) ||
           json_equal(json_object_get(one, key), json_object_get(other, key));
}

/* The service does not list the claims that it took before release 0.3, so their count stays as it was listed. */
static bool describe(json_t *row, const char *stem, const struct tl_timeline *file, struct tl_error *error)
{
    json_t *summary = tl_json_file_summary(file, error);
    if (summary == NULL)
        return false;
    json_object_set_new(summary, "claims", json_integer(tl_number_at(row, "claims")));
    json_t *fresh = cli_archive_row(summary, stem);
    json_object_clear(row);
    json_object_update_new(row, fresh);
    json_decref(summary);
    return true;
}

/* Fetching */

static struct cli_path fetched_path(const struct archive *archive, const char *day, const char *stem)
{
    return cli_path("%s/%s=%s.tkl", archive->fetched.text, day, stem);
}

/* A download that has begun can only break off. Tick health reads every chunk before it answers, and so can say why. */
static void explain_failure(struct archive *archive, const char *id, struct tl_error *error)
{
    enum { HTTP_DAMAGED = 500 };
    struct tl_error cause = {TL_OK};
    tl_bytes reply = {0};
    if (error->code == TL_UNAVAILABLE)
        tl_client_call(&archive->client,
                       &(struct tl_call){.path = cli_path("/v1/matches/%s/intervals?buckets=1", id).text}, &reply,
                       &cause);
    if (archive->client.status == HTTP_DAMAGED)
        json_object_set_new(archive->unreadable, id, json_true());
    if (cause.code == TL_NO_SUCH_MATCH)
        *error = cause;
    tl_error_prefix(error, "%s", id);
    TL_RELEASE(reply);
}

/* Downloads a match once in a run. The caller frees it. A correction changes its days' figures, so then the run starts
 * over. */
static struct tl_timeline *fetch(struct archive *archive, const char *id, struct tl_error *error)
{
    struct cli_path path = fetched_path(archive, "", id);
    bool is_at_hand = cli_exists(path.text);
    struct tl_timeline *file =
        is_at_hand ? tl_timeline_open(path.text, error)
                   : cli_download_from(&archive->client, cli_path("/v1/matches/%s/records", id).text, error);
    if (file == NULL) {
        explain_failure(archive, id, error);
        return NULL;
    }
    bool ok = tl_version_of(file) == tl_number_at(json_object_get(archive->served, id), "version") ||
              tl_fail(error, TL_WRONG_VERSION, "%s was corrected during the run", id);
    archive->downloads += ok && !is_at_hand;
    if (ok && (is_at_hand || tl_timeline_save(file, path.text, error)))
        return file;
    unlink(path.text);
    tl_timeline_free(file);
    return NULL;
}

/* Settling */

static bool keep_row(struct archive *archive, const char *day, const char *stem, json_t *row)
{
    return json_object_set(object_at(archive->kept, day), stem, row) == 0;
}

/* The service has dropped such a match from its days' figures, and the archive does not. */
static bool keep_as_orphan(struct archive *archive, const char *day, const char *stem, const struct tl_timeline *file,
                           const json_t *old, struct tl_error *error)
{
    json_t *row = json_copy((json_t *)old);
    bool ok = describe(row, stem, file, error) && keep_row(archive, day, stem, row);
    json_decref(row);
    return ok && tl_timeline_save(file, fetched_path(archive, day, stem).text, error) &&
           cli_count_orphan(archive, file, error);
}

static bool make_earlier_folder(const struct archive *archive, const char *day, struct cli_path *folder,
                                struct tl_error *error)
{
    struct cli_path earlier = cli_path("%s/earlier", archive->folder);
    *folder = cli_path("%s/%s", earlier.text, day);
    return cli_make_folder(earlier.text, error) && cli_make_folder(folder->text, error);
}

/* What is left of an earlier release's side files cannot go into one file, so it is kept as it is. */
static bool keep_side_files(const struct archive *archive, const char *day, const char *stem, const json_t *row,
                            struct tl_error *error)
{
    struct cli_path earlier;
    json_t *rows = json_pack("{sO}", stem, row);
    json_t *names = cli_names_in(folder_of(archive, day).text, stem, error);
    bool ok = names != NULL && make_earlier_folder(archive, day, &earlier, error);
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        struct cli_path kept = cli_path("%s/%s~incomplete%s", earlier.text, stem, name + strlen(stem));
        if (cli_is_archives_file(name, rows) && !cli_exists(kept.text))
            ok = cli_link(cli_path("%s/%s", folder_of(archive, day).text, name).text, kept.text, error);
    }
    if (ok)
        cli_note("one of the files of %s is missing or cut; the others are kept in %s", stem, earlier.text);
    json_decref(names);
    json_decref(rows);
    return ok;
}

static bool open_archived(const struct archive *archive, const char *day, const char *stem, const json_t *row,
                          struct tl_timeline *file, struct tl_error *error)
{
    bool is_whole;
    return cli_open_archived(folder_of(archive, day).text, stem, row, file, &is_whole, error) &&
           (is_whole || keep_side_files(archive, day, stem, row, error));
}

/* It is named by its bytes, so that keeping it twice makes one file. */
static bool keep_copy(const struct archive *archive, const char *day, const char *id, const struct tl_timeline *file,
                      struct tl_error *error)
{
    struct cli_path folder;
    tl_bytes bytes = {0};
    bool ok = tl_write_file(file, &bytes, error) && make_earlier_folder(archive, day, &folder, error);
    ok = ok &&
         cli_place_bytes(
             archive->fetched.text,
             cli_path("%s/%s~%016" PRIx64 ".tkl", folder.text, id, tl_hash_bytes(0, bytes.items, bytes.count)).text,
             bytes, error);
    TL_RELEASE(bytes);
    return ok;
}

/* Where the service has only thinned the archived records, they stay, and get what now lies beside them. */
static bool keep_full_frames(const struct archive *archive, const char *id, const struct tl_timeline *before,
                             struct tl_timeline *now, struct tl_error *error)
{
    struct tl_timeline full = tl_timeline_copy(before);
    tl_timeline_inherit(&full, now);
    return tl_timeline_adopt(now, &full, tl_timeline_save(&full, fetched_path(archive, "", id).text, error));
}

static bool is_only_thinned(const json_t *old, const json_t *row)
{
    return json_equal(json_object_get(row, THINNED_FROM), json_object_get(old, "digest")) &&
           same_at(old, row, "version") && same_at(old, row, "recorded_us");
}

/* The service has less of the match than the archive, as after a backup was restored. The archive's stays in place. */
static bool keep_archived(struct archive *archive, const char *day, const char *id, json_t *old,
                          const struct tl_timeline *before, const struct tl_timeline *now, struct tl_error *error)
{
    const char *name;
    json_t *ids;
    json_object_foreach(archive->days, name, ids) json_object_del(ids, id);
    json_object_set_new(archive->served, id, json_null());
    cli_note("the service has less of %s than the archive, which keeps its own; unarchive gives it back", id);
    return keep_row(archive, day, id, old) && cli_count_orphan(archive, before, error) &&
           cli_discount_served(archive, now, error) &&
           (tl_holds_beside_of(before, now) || keep_copy(archive, day, id, now, error));
}

static bool compare(struct archive *archive, const char *day, const char *id, json_t *old,
                    const struct tl_timeline *before, struct tl_timeline *now, struct tl_error *error)
{
    const json_t *row = json_object_get(archive->served, id);
    bool holds;
    bool is_held;
    if (tl_is_thinned(now) && !tl_is_thinned(before) && same_at(old, row, "digest") &&
        !keep_full_frames(archive, id, before, now, error))
        return false;
    if (!tl_holds_records_of(now, before, &holds, &(struct tl_cursor){0}, error) ||
        !tl_holds_records_of(before, now, &is_held, &(struct tl_cursor){0}, error))
        return false;
    if (holds && tl_holds_beside_of(now, before))
        return true;
    if (is_held && !holds && !is_pruned(archive, day, id))
        return keep_archived(archive, day, id, old, before, now, error);
    /* Records that have grown and then been thinned cannot be compared, so there the start tells. */
    bool is_same = holds || is_held || tl_shared_version(now, before) != TL_UNKNOWN ||
                   (tl_is_thinned(now) && !tl_is_thinned(before) && *text_at(old, "start_utc") != '\0' &&
                    same_at(old, row, "start_utc"));
    if (is_same)
        return keep_copy(archive, day, id, before, error);
    return is_pruned(archive, day, id) ||
           keep_as_orphan(archive, day, cli_path("%s~%016" PRIx64, id, tl_digest_of(before)).text, before, old, error);
}

static bool settle_served(struct archive *archive, const char *day, const char *id, json_t *old, json_t *row,
                          struct tl_error *error)
{
    if (is_only_thinned(old, row)) {
        json_object_del(row, THINNED_FROM);
        json_object_set(row, "digest", json_object_get(old, "digest"));
        json_object_set(row, "frames", json_object_get(old, "frames"));
    }
    if (json_equal(old, row))
        return true;
    struct tl_timeline before = tl_timeline_empty();
    struct tl_timeline *now = open_archived(archive, day, id, old, &before, error) ? fetch(archive, id, error) : NULL;
    bool ok = now != NULL && (tl_is_empty(&before) || compare(archive, day, id, old, &before, now, error));
    tl_timeline_free(now);
    tl_timeline_release(&before);
    return ok;
}

bool cli_settle_row(struct archive *archive, const char *day, const char *stem, json_t *old, struct tl_error *error)
{
    struct cli_path folder = folder_of(archive, day);
    struct cli_path path = cli_path("%s/%s.tkl", folder.text, stem);
    json_t *row = json_object_get(archive->served, stem);
    if (json_is_object(row))
        return !cli_exists(path.text) || settle_served(archive, day, stem, old, row, error);
    /* A match that is damaged, or that has moved to a day outside the range, stays as it is. */
    bool is_served = row != NULL || json_object_get(archive->damaged, stem) != NULL;
    if (!is_served && is_pruned(archive, day, text_at(old, "id")))
        return true;
    keep_row(archive, day, stem, old);
    if (is_served)
        return true;
    if (!cli_exists(path.text)) {
        cli_count_orphan_row(archive, day, old);
        return true;
    }
    struct tl_timeline *file = tl_timeline_open(path.text, error);
    bool ok = file != NULL && cli_count_orphan(archive, file, error);
    tl_timeline_free(file);
    return ok;
}

/* Staging */

static bool stage_kept(const struct archive *archive, const char *day, const char *stem, json_t *row,
                       const char *staged, struct tl_error *error)
{
    struct cli_path folder = folder_of(archive, day);
    struct cli_path own = cli_path("%s/%s.tkl", folder.text, stem);
    if (cli_exists(fetched_path(archive, day, stem).text))
        return cli_link(fetched_path(archive, day, stem).text, staged, error);
    /* A file that the user has removed stays removed. */
    if (!cli_exists(own.text) || json_object_get(row, CLI_FILE_COLUMN) != NULL)
        return !cli_exists(own.text) || cli_link(own.text, staged, error);
    struct tl_timeline file = tl_timeline_empty();
    bool ok = open_archived(archive, day, stem, row, &file, error) && describe(row, stem, &file, error) &&
              tl_timeline_save(&file, staged, error);
    tl_timeline_release(&file);
    return ok;
}

bool cli_stage_match(struct archive *archive, const char *day, const char *stem, const json_t *old, json_t *row,
                     struct tl_error *error)
{
    struct cli_path own = cli_path("%s/%s.tkl", folder_of(archive, day).text, stem);
    struct cli_path staged = cli_path("%s/%s.tkl", archive->staged.text, stem);
    if (row != json_object_get(archive->served, stem))
        return stage_kept(archive, day, stem, row, staged.text, error);
    if (cli_exists(own.text) && old == NULL)
        return tl_fail(error, TL_CONFLICT, "%.600s is not the archive's own, but a match needs its name; move it away",
                       own.text);
    if (cli_exists(own.text) && json_equal(old, row))
        return cli_link(own.text, staged.text, error);
    /* The match may have grown since it was listed. */
    struct tl_timeline *file = fetch(archive, stem, error);
    bool ok = file != NULL && describe(row, stem, file, error) &&
              cli_link(fetched_path(archive, "", stem).text, staged.text, error);
    tl_timeline_free(file);
    return ok;
}

/* Pruning */

/* Under an id that is in use again, a copy may be of the match that is there now. It goes only if it plainly is not. */
static bool is_of_deleted_match(struct archive *archive, const char *id, const char *path)
{
    const json_t *row = json_object_get(archive->served, id);
    if (row == NULL)
        return json_object_get(archive->damaged, id) == NULL;
    if (!json_is_object(row) || json_object_get(row, THINNED_FROM) != NULL)
        return false;
    struct tl_error error = {TL_OK};
    struct tl_timeline *copy = tl_timeline_open(path, &error);
    struct tl_timeline *now = copy != NULL ? fetch(archive, id, &error) : NULL;
    bool holds;
    bool is_held;
    bool is_other = now != NULL && tl_holds_records_of(now, copy, &holds, &(struct tl_cursor){0}, &error) &&
                    tl_holds_records_of(copy, now, &is_held, &(struct tl_cursor){0}, &error) && !holds && !is_held &&
                    tl_shared_version(now, copy) == TL_UNKNOWN;
    tl_timeline_free(copy);
    tl_timeline_free(now);
    return is_other;
}

static bool prune_in(struct archive *archive, const char *day, const char *folder, const char *after_id,
                     struct tl_error *error)
{
    json_t *names = cli_names_in(folder, "", error);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const char *end = strstr(name, after_id);
        struct cli_path id = cli_path("%.*s", end != NULL ? (int)(end - name) : 0, name);
        struct cli_path path = cli_path("%s/%s", folder, name);
        if (is_pruned(archive, day, id.text) && is_of_deleted_match(archive, id.text, path.text))
            unlink(path.text);
    }
    json_decref(names);
    return names != NULL;
}

/* Before release 0.3 full frames were kept in the day's folder, as ID@full-DIGEST.tkl. */
bool cli_prune_copies(struct archive *archive, const char *day, struct tl_error *error)
{
    struct cli_path earlier = cli_path("%s/earlier/%s", archive->folder, day);
    bool ok = prune_in(archive, day, earlier.text, "~", error) &&
              prune_in(archive, day, folder_of(archive, day).text, "@full-", error);
    rmdir(earlier.text);
    rmdir(cli_path("%s/earlier", archive->folder).text);
    return ok;
}
