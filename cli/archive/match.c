#include "cli/archive/match.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/answers/answers.h"
#include "formats/answers/table.h"
#include "timeline/model/walk.h"

/* A row has this only if its file is thinned. It is the digest from before that. */
#define THINNED_FROM "thinned_from"

static int64_t version_of(const json_t *row)
{
    return json_integer_value(json_object_get(row, "version"));
}

/* Objects go in as JSON text. DuckDB infers an object's keys from the first files, and fails on a later one's. Most
 * matches have no correction and no annotation, and their rows leave those out.
 */
json_t *cli_archive_row(json_t *summary)
{
    json_t *row = tl_flat_match(summary);
    json_object_del(row, "day");
    for (const char *const *key = (const char *[]){"tags", "videos", "annotations", NULL}; *key != NULL; key++) {
        char *text = json_dumps(json_object_get(summary, *key), JSON_COMPACT | JSON_SORT_KEYS);
        json_object_set_new(row, *key, json_string(text != NULL ? text : "{}"));
        free(text);
    }
    if (json_object_size(json_object_get(summary, "annotations")) == 0)
        json_object_del(row, "annotations");
    if (json_is_object(json_object_get(summary, "thinned")))
        json_object_set(row, THINNED_FROM, json_object_get(json_object_get(summary, "thinned"), "digest"));
    if (version_of(summary) > 0)
        json_object_set(row, "version", json_object_get(summary, "version"));
    return row;
}

/* The suffixes of a row's files, for `index` = 0, 1 ..., and then "". */
static struct tl_text suffix_of(const json_t *row, int64_t index)
{
    int64_t versions = version_of(row);
    if (index < 2)
        return index == 0 ? (struct tl_text){".tkl"} : (struct tl_text){CLI_EXTRAS_SUFFIX};
    if (index - 2 < versions)
        return cli_version_suffix(index - 2);
    return index - 2 == versions && json_object_get(row, "annotations") != NULL
               ? (struct tl_text){CLI_ANNOTATIONS_SUFFIX}
               : (struct tl_text){""};
}

static bool has_file(const char *folder, const char *name, const char *suffix)
{
    return cli_exists(cli_path("%s/%s%s", folder, name, suffix).text);
}

bool cli_has_files_of(const char *folder, const json_t *row)
{
    int64_t index = 0;
    while (*suffix_of(row, index).text != '\0' && has_file(folder, text_at(row, "id"), suffix_of(row, index).text))
        index++;
    return *suffix_of(row, index).text == '\0';
}

bool cli_stage_file(const struct archive *archive, const char *folder, const char *name, const char *as,
                    const char *suffix, struct tl_error *error)
{
    return !has_file(folder, name, suffix) ||
           cli_link(cli_path("%s/%s%s", folder, name, suffix).text,
                    cli_path("%s/%s%s", archive->staged.text, as, suffix).text, error);
}

static bool stage_files(const struct archive *archive, const char *folder, const json_t *row, const char *as,
                        struct tl_error *error)
{
    bool ok = true;
    for (int64_t i = 0; ok && *suffix_of(row, i).text != '\0'; i++)
        ok = cli_stage_file(archive, folder, text_at(row, "id"), as, suffix_of(row, i).text, error);
    return ok;
}

/* A service of an earlier release takes no `version`, and needs none. */
static struct cli_path path_of(const char *id, const char *route, const json_t *row, int64_t version)
{
    return version_of(row) > 0 ? cli_path("/v1/matches/%s%s?version=%" PRId64, id, route, version)
                               : cli_path("/v1/matches/%s%s", id, route);
}

/* A download that breaks off does not say why, so the match is asked for again. If it was deleted or corrected, or a
 * correction came just before a download that could name no version, the run starts over.
 */
static struct tl_timeline *download(struct archive *archive, const char *id, int64_t version, struct tl_error *error)
{
    const json_t *row = json_object_get(archive->served, id);
    struct tl_timeline *timeline =
        cli_download_from(&archive->client, path_of(id, "/records", row, version).text, error);
    struct tl_summary own = {0};
    struct tl_error cause = {TL_OK};
    json_t *summary = NULL;
    if (timeline != NULL)
        tl_summary_of(timeline, &own);
    if (timeline == NULL || (version == version_of(row) && own.digest != strtoull(text_at(row, "digest"), NULL, 16)))
        tl_client_json(&archive->client, &(struct tl_call){.path = cli_path("/v1/matches/%s", id).text}, &summary,
                       &cause);
    if (cause.code == TL_OK && summary != NULL && version_of(summary) != version_of(row))
        tl_error_set(&cause, TL_WRONG_VERSION, "it was corrected during the run");
    json_decref(summary);
    if (cause.code == TL_NO_SUCH_MATCH || cause.code == TL_WRONG_VERSION) {
        *error = cause;
        tl_timeline_free(timeline);
        timeline = NULL;
    }
    if (timeline == NULL)
        tl_error_prefix(error, "%s", id);
    return timeline;
}

/* A version that was the latest when it was fetched may have grown before it was replaced, so the two are kept apart.
 */
static struct cli_path fetched_path(const struct archive *archive, const char *id, int64_t version)
{
    return cli_path("%s/%s@%" PRId64 "-of-%" PRId64 ".tkl", archive->fetched.text, id, version,
                    version_of(json_object_get(archive->served, id)));
}

/* Downloads a version once in a run. The caller frees it. */
static struct tl_timeline *fetch(struct archive *archive, const char *id, int64_t version, struct tl_error *error)
{
    bool is_latest = version == version_of(json_object_get(archive->served, id));
    struct cli_path path = fetched_path(archive, id, version);
    if (cli_exists(path.text))
        return tl_timeline_open(path.text, error);
    struct tl_timeline *timeline = download(archive, id, version, error);
    archive->downloads += timeline != NULL && is_latest;
    if (timeline == NULL || tl_timeline_save(timeline, path.text, error))
        return timeline;
    tl_timeline_free(timeline);
    return NULL;
}

/* The match may have grown since it was listed, so its row is made to describe the file. */
static void refresh_row(json_t *row, const struct tl_timeline *timeline)
{
    json_t *summary = tl_json_summary(text_at(row, "id"), TL_UNKNOWN, timeline);
    json_t *fresh = cli_archive_row(summary);
    json_object_del(fresh, "id"); /* Callers hold its text. */
    json_object_del(fresh, "tags");
    json_object_del(fresh, "videos");
    json_object_update_new(row, fresh);
    json_decref(summary);
}

static bool stage_version(struct archive *archive, const char *id, int64_t version, struct tl_error *error)
{
    json_t *row = json_object_get(archive->served, id);
    bool is_latest = version == version_of(row);
    struct tl_text suffix = cli_version_suffix(version);
    struct tl_timeline *timeline = fetch(archive, id, version, error);
    if (timeline == NULL)
        return false;
    if (is_latest)
        refresh_row(row, timeline);
    tl_timeline_free(timeline);
    return cli_link(fetched_path(archive, id, version).text,
                    cli_path("%s/%s%s", archive->staged.text, id, is_latest ? ".tkl" : suffix.text).text, error);
}

static bool add_videos(struct archive *archive, const json_t *row, json_t *extras, struct tl_error *error)
{
    json_t *videos = json_loads(text_at(row, "videos"), 0, NULL);
    const char *name;
    json_t *digest;
    bool ok = true;
    json_object_foreach(videos, name, digest)
    {
        json_t *video = NULL;
        struct cli_path path = cli_path("/v1/matches/%s/videos/%s", text_at(row, "id"), name);
        ok = ok && tl_client_json(&archive->client, &(struct tl_call){.path = path.text}, &video, error);
        if (video != NULL)
            json_object_set_new(videos, name, video);
    }
    json_object_set_new(extras, "videos", videos);
    return ok;
}

static bool stage_extras(struct archive *archive, const json_t *row, struct tl_error *error)
{
    const char *id = text_at(row, "id");
    json_t *extras = json_pack("{so}", "tags", json_loads(text_at(row, "tags"), 0, NULL));
    json_t *trail = NULL;
    bool ok =
        add_videos(archive, row, extras, error) &&
        (version_of(row) == 0 ||
         tl_client_json(&archive->client,
                        &(struct tl_call){.path = path_of(id, "/versions", row, version_of(row)).text}, &trail, error));
    json_object_update_new(extras, trail);
    if (json_object_get(row, "annotations") != NULL)
        json_object_set_new(extras, "annotations", json_loads(text_at(row, "annotations"), 0, NULL));
    ok = ok && cli_write_json(cli_path("%s/%s" CLI_EXTRAS_SUFFIX, archive->staged.text, id).text, extras, error);
    json_decref(extras);
    return ok;
}

/* Lines are copied as text, so that their data stays as it was written. */
static bool add_set(struct archive *archive, const char *id, const char *name, tl_bytes *out, struct tl_error *error)
{
    struct cli_path path = cli_path("/v1/matches/%s/annotations/%s", id, name);
    struct cli_path opening = cli_path(CLI_SET_OPENING, name);
    tl_bytes lines = {0};
    bool ok =
        tl_client_call(&archive->client, &(struct tl_call){.path = path.text, .header = "Accept: application/x-ndjson"},
                       &lines, error);
    for (size_t at = 0; ok && at < lines.count;) {
        const uint8_t *end = memchr(lines.items + at, '\n', lines.count - at);
        size_t length = end != NULL ? (size_t)(end - lines.items) - at : 0;
        ok = length > 0 ? (TL_APPEND(*out, opening.text, strlen(opening.text)) &&
                           TL_APPEND(*out, lines.items + at + 1, length)) ||
                              tl_no_memory(error)
                        : tl_fail_as_foreign(200, error);
        at += length + 1;
    }
    TL_RELEASE(lines);
    return ok;
}

static bool stage_annotations(struct archive *archive, const json_t *row, struct tl_error *error)
{
    json_t *sets = json_loads(text_at(row, "annotations"), 0, NULL);
    tl_bytes lines = {0};
    const char *name;
    json_t *digest;
    bool ok = true;
    json_object_foreach(sets, name, digest) ok = ok && add_set(archive, text_at(row, "id"), name, &lines, error);
    ok = ok && cli_write_bytes(cli_path("%s/%s" CLI_ANNOTATIONS_SUFFIX, archive->staged.text, text_at(row, "id")).text,
                               lines, error);
    TL_RELEASE(lines);
    json_decref(sets);
    return ok;
}

static bool same_at(const json_t *old, const json_t *row, const char *key)
{
    const json_t *before = json_object_get(old, key);
    const json_t *now = json_object_get(row, key);
    return old != NULL && (before == now || json_equal(before, now));
}

static bool same_records(const json_t *old, const json_t *row)
{
    return same_at(old, row, "digest") && same_at(old, row, "version");
}

void cli_overlook_thinning(const char *folder, const json_t *old, json_t *row)
{
    if (json_equal(json_object_get(row, THINNED_FROM), json_object_get(old, "digest")) &&
        same_at(old, row, "version") && same_at(old, row, "recorded_us") && cli_has_files_of(folder, old)) {
        json_object_del(row, THINNED_FROM);
        json_object_set(row, "digest", json_object_get(old, "digest"));
        json_object_set(row, "frames", json_object_get(old, "frames"));
    }
}

static bool is_newly_thinned(const json_t *old, const json_t *row)
{
    return json_object_get(row, THINNED_FROM) != NULL && json_object_get(old, THINNED_FROM) == NULL;
}

bool cli_stage_if_thinned(const struct archive *archive, const char *folder, const json_t *old, struct tl_error *error)
{
    const char *id = text_at(old, "id");
    struct cli_path kept = cli_path("%s@full-%.16s", id, text_at(old, "digest"));
    return !is_newly_thinned(old, json_object_get(archive->served, id)) || strchr(kept.text, '/') != NULL ||
           has_file(folder, kept.text, ".tkl") || cli_stage_file(archive, folder, id, kept.text, ".tkl", error);
}

static bool is_unchanged(const json_t *old, const json_t *row, const char *suffix)
{
    if (strcmp(suffix, CLI_ANNOTATIONS_SUFFIX) == 0)
        return same_at(old, row, "annotations");
    if (strcmp(suffix, CLI_EXTRAS_SUFFIX) != 0)
        return same_records(old, row);
    /* The trail has the latest version's figures too. */
    return same_at(old, row, "tags") && same_at(old, row, "videos") && same_at(old, row, "annotations") &&
           (version_of(old) + version_of(row) == 0 || same_records(old, row));
}

static bool check_name_is_free(const char *folder, const json_t *old, const char *id, const char *suffix,
                               struct tl_error *error)
{
    bool is_ours = false;
    for (int64_t i = 0; old != NULL && *suffix_of(old, i).text != '\0'; i++)
        is_ours |= strcmp(suffix_of(old, i).text, suffix) == 0;
    return is_ours || !has_file(folder, id, suffix) ||
           tl_fail(error, TL_CONFLICT, "%.600s/%s%s is not the archive's own, but a match needs its name; move it away",
                   folder, id, suffix);
}

static bool stage_part(struct archive *archive, const char *folder, const json_t *old, const json_t *row, int64_t index,
                       struct tl_error *error)
{
    const char *id = text_at(row, "id");
    struct tl_text suffix = suffix_of(row, index);
    if (is_unchanged(old, row, suffix.text) && has_file(folder, id, suffix.text))
        return cli_stage_file(archive, folder, id, id, suffix.text, error);
    if (!check_name_is_free(folder, old, id, suffix.text, error))
        return false;
    if (strcmp(suffix.text, CLI_EXTRAS_SUFFIX) == 0)
        return stage_extras(archive, row, error);
    if (strcmp(suffix.text, CLI_ANNOTATIONS_SUFFIX) == 0)
        return stage_annotations(archive, row, error);
    return stage_version(archive, id, index == 0 ? version_of(row) : index - 2, error);
}

/* The timeline comes last, so that it has every instant that the match's other files name. */
bool cli_stage_match(struct archive *archive, const char *folder, const json_t *old, const json_t *row,
                     struct tl_error *error)
{
    if (old == row)
        return stage_files(archive, folder, row, text_at(row, "id"), error);
    bool ok = true;
    for (int64_t i = 1; ok && *suffix_of(row, i).text != '\0'; i++)
        ok = stage_part(archive, folder, old, row, i, error);
    return ok && stage_part(archive, folder, old, row, 0, error);
}

/* A download that has begun can only break off. Tick health reads every chunk before it answers, and so can say why. */
bool cli_fail_at_match(struct archive *archive, const char *id, const struct tl_error *error)
{
    enum { HTTP_DAMAGED = 500 };
    tl_bytes reply = {0};
    if (error->code == TL_UNAVAILABLE)
        tl_client_call(&archive->client,
                       &(struct tl_call){.path = cli_path("/v1/matches/%s/intervals?buckets=1", id).text}, &reply,
                       &(struct tl_error){0});
    if (archive->client.status == HTTP_DAMAGED)
        json_object_set_new(archive->unreadable, id, json_true());
    TL_RELEASE(reply);
    return false;
}

/* It is the same match if the version that was archived, as the service now has it, begins with that file. */
static bool is_same_match(struct archive *archive, const char *id, int64_t version, const struct tl_timeline *before,
                          bool *is_same, struct tl_error *error)
{
    struct tl_summary summary;
    tl_summary_of(before, &summary);
    *is_same = false;
    if (version > version_of(json_object_get(archive->served, id)))
        return true;
    struct tl_timeline *now = fetch(archive, id, version, error);
    bool ok =
        now != NULL && tl_find_prefix(now, (struct tl_prefix){summary.stored, summary.digest, before->epoch.to_us},
                                      &(struct tl_cursor){0}, is_same, error);
    tl_timeline_free(now);
    return ok;
}

bool cli_stage_if_replaced(struct archive *archive, const char *folder, const json_t *old, struct tl_error *error)
{
    const char *id = text_at(old, "id");
    const json_t *row = json_object_get(archive->served, id);
    if (archive->prunes || row == NULL || !has_file(folder, id, ".tkl") || same_records(old, row))
        return true;
    /* Thinned records cannot be compared with the full ones, which cli_stage_if_thinned keeps in any case. */
    if (is_newly_thinned(old, row) && (same_at(old, row, "start_utc") ||
                                       json_equal(json_object_get(row, THINNED_FROM), json_object_get(old, "digest"))))
        return true;
    struct tl_timeline *before = tl_timeline_open(cli_path("%s/%s.tkl", folder, id).text, error);
    struct tl_summary summary = {0};
    bool is_same = false;
    if (before != NULL)
        tl_summary_of(before, &summary);
    bool ok = before != NULL && is_same_match(archive, id, version_of(old), before, &is_same, error);
    tl_timeline_free(before);
    return ok &&
           (is_same || stage_files(archive, folder, old, cli_path("%s~%016" PRIx64, id, summary.digest).text, error));
}
