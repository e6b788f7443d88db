/* A corrected match lives its life again: each version's records are sent, and then the correction that replaced it.
 * The uploader then proves that the correction gave what it gave the first time.
 */
#include "cli/archive/restore.h"

#include <inttypes.h>
#include <string.h>

#include "cli/stream.h"
#include "client/uploader.h"
#include "formats/text/json.h"

enum { BATCH_BYTES = 512 << 10 };

static bool send_text(struct tl_client *client, struct tl_call call, struct tl_error *error)
{
    tl_bytes reply = {0};
    bool ok = tl_client_call(client, &call, &reply, error);
    TL_RELEASE(reply);
    return ok;
}

static bool send_json(struct tl_client *client, const char *method, const char *path, json_t *value,
                      struct tl_error *error)
{
    tl_bytes body = {0};
    bool ok =
        json_is_object(value) && tl_json_write_exactly(json_incref(value), &body)
            ? send_text(client,
                        (struct tl_call){method, path, "Content-Type: application/json", body.items, body.count}, error)
            : tl_fail(error, TL_BAD_FILE,
                      "its tags, videos or versions are malformed; restore the archive from a copy");
    TL_RELEASE(body);
    return ok;
}

static bool send_records(struct tl_uploader *uploader, const char *path, struct tl_error *error)
{
    struct tl_timeline *timeline = tl_timeline_open(path, error);
    tl_uploader_doubt(uploader);
    bool ok = timeline != NULL && cli_upload(uploader, timeline, false, error);
    tl_timeline_free(timeline);
    return ok;
}

static bool send_correction(struct tl_client *client, int64_t replaces, const json_t *version, struct tl_error *error)
{
    struct cli_path path = cli_path("/corrections?if_version=%" PRId64, replaces);
    const char *key = json_is_integer(json_object_get(version, "revert")) ? "revert" : "edits";
    json_t *correction =
        json_pack("{sO sO}", "reason", json_object_get(version, "reason"), key, json_object_get(version, key));
    cli_add_argument(&path, "made_utc", cli_text_at(version, "made_utc"));
    cli_add_argument(&path, "by", cli_text_at(version, "by"));
    bool ok = send_json(client, "POST", path.text, correction, error);
    json_decref(correction);
    return ok;
}

/* An earlier run may have come part of the way. */
static bool read_version(struct tl_client *client, int64_t *version, struct tl_error *error)
{
    json_t *summary;
    bool ok = tl_client_json(client, &(struct tl_call){.path = ""}, &summary, error) || error->code == TL_NO_SUCH_MATCH;
    *version = json_integer_value(json_object_get(summary, "version"));
    json_decref(summary);
    return ok;
}

static bool send_versions(struct tl_uploader *uploader, const char *stem, const json_t *trail, struct tl_error *error)
{
    int64_t latest = (int64_t)json_array_size(trail) - 1;
    int64_t version = 0;
    bool ok = latest < 1 || read_version(uploader->client, &version, error);
    uploader->follows_corrections = latest >= 1;
    for (; ok && version < latest; version++)
        ok = send_records(uploader, cli_path("%s%s", stem, cli_version_suffix(version).text).text, error) &&
             send_correction(uploader->client, version, json_array_get(trail, (size_t)version + 1), error);
    return ok && send_records(uploader, cli_path("%s.tkl", stem).text, error);
}

/* Takes as many of a set's lines as make one batch. A set's lines follow one another. */
static struct tl_slice take_batch(struct tl_input *lines, const char *name)
{
    struct cli_path opening = cli_path(CLI_SET_OPENING, name);
    struct tl_slice batch = {lines->window.at, 0};
    while (batch.length < BATCH_BYTES && tl_input_starts_with(lines, opening.text)) {
        const char *end = memchr(lines->window.at, '\n', lines->window.length);
        tl_input_skip(lines, end != NULL ? (size_t)(end - lines->window.at) + 1 : lines->window.length);
        batch.length = (size_t)(lines->window.at - batch.at);
    }
    return batch;
}

/* The first batch replaces the set, so a second run does not add to it. */
static bool send_set(struct tl_client *client, const char *name, struct tl_input *lines, struct tl_error *error)
{
    struct cli_path path = cli_path("/annotations/%s", name);
    struct tl_slice batch = take_batch(lines, name);
    batch = batch.length > 0 ? batch : tl_slice_of("[]");
    bool ok = true;
    for (const char *method = "PUT"; ok && batch.length > 0; method = "POST", batch = take_batch(lines, name))
        ok = send_text(
            client, (struct tl_call){method, path.text, "Content-Type: application/x-ndjson", batch.at, batch.length},
            error);
    return ok;
}

static bool send_annotations(struct tl_client *client, const char *stem, json_t *sets, struct tl_error *error)
{
    struct cli_path path = cli_path("%s" CLI_ANNOTATIONS_SUFFIX, stem);
    struct cli_stream stream = {0};
    const char *name;
    json_t *digest;
    bool ok = cli_stream_open(&stream, path.text, 0, error) && cli_stream_read_all(&stream, error);
    json_object_foreach(sets, name, digest) ok = ok && send_set(client, name, &stream.input, error);
    ok = ok && (stream.input.window.length == 0 ||
                tl_fail(error, TL_BAD_FILE, "it has lines that the archive did not write; restore it from a copy"));
    cli_stream_close(&stream);
    return ok || tl_fail_within(error, "its annotations");
}

static bool send_extras(struct tl_client *client, const char *stem, json_t *extras, struct tl_error *error)
{
    json_t *tags = json_object_get(extras, "tags");
    json_t *sets = json_object_get(extras, "annotations");
    const char *name;
    json_t *video;
    bool ok = json_object_size(tags) == 0 || send_json(client, "PUT", "/tags", tags, error);
    json_object_foreach(json_object_get(extras, "videos"), name, video) ok =
        ok && send_json(client, "PUT", cli_path("/videos/%s", name).text, video, error);
    return ok && (sets == NULL || send_annotations(client, stem, sets, error));
}

bool cli_restore_match(const char *service, const char *folder, const char *id, struct tl_error *error)
{
    struct cli_path stem = cli_path("%s/%s", folder, id);
    struct tl_uploader uploader = {0};
    json_error_t complaint;
    json_t *extras = json_load_file(cli_path("%s" CLI_EXTRAS_SUFFIX, stem.text).text, 0, &complaint);
    bool ok = (extras != NULL || tl_fail(error, TL_BAD_FILE, "%s; restore the archive from a copy", complaint.text)) &&
              tl_uploader_open(&uploader, cli_path("%s/v1/matches/%s", service, id).text, cli_credentials(), error) &&
              send_versions(&uploader, stem.text, json_object_get(extras, "versions"), error) &&
              send_extras(uploader.client, stem.text, extras, error);
    tl_uploader_close(&uploader);
    json_decref(extras);
    return ok || tl_fail_within(error, "%s", stem.text);
}
