#include "cli/archive/side_files.h"

#include <string.h>

#include "cli/archive/folder.h"
#include "cli/stream.h"
#include "formats/beside/trail.h"
#include "formats/records/annotation_reading.h"
#include "system/disk.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/parts.h"
#include "timeline/tkl/tags.h"

struct opening {
    struct cli_path stem; /* With its folder. */
    struct tl_timeline *file;
    bool *is_whole;
    struct tl_error *error;
};

static bool scan(const struct opening *opening, const char *ending, struct tl_timeline *timeline)
{
    struct cli_path path = cli_path("%s%s", opening->stem.text, ending);
    struct tl_scan scan = {0};
    int file = TL_NO_FILE;
    bool ok =
        tl_disk_open(path.text, TL_READ, &file, opening->error) && tl_scan_file(&scan, file, timeline, opening->error);
    tl_disk_close(&file);
    *opening->is_whole &= scan.closed;
    return ok || tl_fail_within(opening->error, "%s", path.text);
}

static bool has_side_file(const struct opening *opening, const char *ending)
{
    bool has = cli_exists(cli_path("%s%s", opening->stem.text, ending).text);
    *opening->is_whole &= has;
    return has;
}

static bool add_part(const struct opening *opening, enum tl_block_type type, const char *name, tl_bytes content)
{
    return tl_add_part(&opening->file->parts,
                       (struct tl_part){type, name, tl_wire_over(content.items, content.count)}) ||
           tl_no_memory(opening->error);
}

static bool add_tags_and_videos(const struct opening *opening, json_t *extras)
{
    const char *name;
    json_t *value;
    bool ok = true;
    json_object_foreach(json_object_get(extras, "tags"), name, value) ok =
        ok && tl_set_tag(&opening->file->tags, (struct tl_tag){name, json_string_value(value)}, opening->error);
    json_object_foreach(json_object_get(extras, "videos"), name, value)
    {
        tl_bytes text = {0};
        ok = ok && (tl_json_write_sorted(json_incref(value), &text) || tl_no_memory(opening->error)) &&
             add_part(opening, TL_BLOCK_VIDEO, name, text);
        TL_RELEASE(text);
    }
    return ok;
}

static bool add_version(const struct opening *opening, json_t *listed, int64_t version, bool is_latest, tl_bytes *trail)
{
    const struct tl_timeline *file = opening->file;
    struct tl_timeline earlier = tl_timeline_empty();
    json_t *account = tl_blank_account();
    json_object_update_existing(account, listed);
    json_object_set(account, "digest", json_object_get(listed, "digest"));
    bool ok = is_latest || scan(opening, cli_path("@%" PRId64 ".tkl", version).text, &earlier);
    bool has_grown =
        !is_latest && (earlier.frame_records != file->frame_records || earlier.epoch.to_us != file->epoch.to_us);
    json_object_set_new(account, "batches_since", json_integer(has_grown));
    ok = ok && tl_add_version(trail, account, is_latest ? file : &earlier, is_latest, opening->error);
    json_decref(account);
    tl_timeline_release(&earlier);
    return ok;
}

static bool add_trail(const struct opening *opening, const json_t *versions)
{
    int64_t count = (int64_t)json_array_size(versions);
    for (int64_t version = 0; version < count - 1; version++) {
        if (!has_side_file(opening, cli_path("@%" PRId64 ".tkl", version).text))
            return true;
    }
    bool ok = true;
    for (int64_t version = 0; ok && version < count; version++)
        ok = add_version(opening, json_array_get(versions, (size_t)version), version, version == count - 1,
                         &opening->file->trail);
    return ok;
}

/* A set's lines follow one another, and each begins with the set's name. */
static bool add_set(const struct opening *opening, const char *name, struct tl_input *lines)
{
    struct cli_path beginning = cli_path("{\"set\":\"%s\",", name);
    struct tl_input set = {.window = {lines->window.at, 0}};
    while (tl_input_starts_with(lines, beginning.text)) {
        const char *end = memchr(lines->window.at, '\n', lines->window.length);
        tl_input_skip(lines, end != NULL ? (size_t)(end - lines->window.at) + 1 : lines->window.length);
    }
    set.window.length = (size_t)(lines->window.at - set.window.at);
    struct tl_annotation_reading self = {.seeker.lookup = tl_lookup_for_seeks(opening->file, opening->error)};
    bool ok = tl_read_json_annotations(&self.reading, &set, opening->error) &&
              add_part(opening, TL_BLOCK_ANNOTATIONS, name, self.batch.packed);
    tl_reading_release(&self.reading);
    tl_seeker_end(&self.seeker);
    TL_RELEASE(self.batch.packed);
    return ok;
}

static bool add_sets(const struct opening *opening, json_t *sets)
{
    if (sets == NULL || !has_side_file(opening, CLI_ANNOTATIONS_ENDING))
        return true;
    struct cli_path path = cli_path("%s" CLI_ANNOTATIONS_ENDING, opening->stem.text);
    struct cli_stream stream = {0};
    const char *name;
    json_t *digest;
    bool ok = cli_stream_open(&stream, path.text, 0, opening->error) && cli_stream_read_all(&stream, opening->error);
    json_object_foreach(sets, name, digest) ok = ok && add_set(opening, name, &stream.input);
    ok = ok &&
         (stream.input.window.length == 0 ||
          tl_fail(opening->error, TL_BAD_FILE, "it has lines that the archive did not write; restore it from a copy"));
    cli_stream_close(&stream);
    return ok || tl_fail_within(opening->error, "%s", path.text);
}

static bool add_side_files(const struct opening *opening)
{
    if (!has_side_file(opening, CLI_EXTRAS_ENDING))
        return true;
    json_error_t complaint;
    struct cli_path path = cli_path("%s" CLI_EXTRAS_ENDING, opening->stem.text);
    json_t *extras = json_load_file(path.text, 0, &complaint);
    bool ok = extras != NULL || tl_fail(opening->error, TL_BAD_FILE, "%.600s: %s; restore the archive from a copy",
                                        path.text, complaint.text);
    ok = ok && add_tags_and_videos(opening, extras) && add_sets(opening, json_object_get(extras, "annotations"));
    ok = ok && add_trail(opening, json_object_get(extras, "versions"));
    json_decref(extras);
    return ok;
}

bool cli_open_archived(const char *folder, const char *stem, const json_t *row, struct tl_timeline *file,
                       bool *is_whole, struct tl_error *error)
{
    struct opening opening = {cli_path("%s/%s", folder, stem), file, is_whole, error};
    *is_whole = true;
    return scan(&opening, ".tkl", file) && (json_object_get(row, CLI_FILE_COLUMN) != NULL || add_side_files(&opening));
}
