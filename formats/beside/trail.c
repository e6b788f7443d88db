#include "formats/beside/trail.h"

#include <inttypes.h>

#include "base/id.h"
#include "formats/text/json.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/add_entry.h"
#include "timeline/model/load.h"
#include "timeline/model/stretches.h"
#include "timeline/model/walk.h"
#include "timeline/tkl/parts.h"

/* In the account of the latest version: the digest of the records that it was written for. */
#define OWN_DIGEST "records"

int64_t tl_version_of(const struct tl_timeline *file)
{
    int64_t count = 0;
    for (size_t at = 0; tl_next_part(file->trail, &at, &(struct tl_part){0});)
        count++;
    return tl_max(count - 1, 0);
}

static bool is_malformed(int64_t version, struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE,
                   "version %" PRId64 " in the match's trail is malformed; restore the file from a copy", version);
}

/* Gives the account's text, and leaves what follows it in `rest`. Both are empty if the file has no trail. */
static struct tl_wire find_version(const struct tl_timeline *file, int64_t version, struct tl_wire *rest)
{
    struct tl_part part = {0};
    size_t at = 0;
    while (tl_next_part(file->trail, &at, &part) && version > 0)
        version--;
    *rest = part.content;
    return tl_take(rest, tl_get_varint(rest));
}

json_t *tl_blank_account(void)
{
    return json_pack("{sn sn sn sn s[] sn si}", "reason", "made_utc", "by", "brought", "edits", "revert",
                     "batches_since", 0);
}

static bool is_text_or_null(const json_t *object, const char *key, size_t most)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) || (json_is_string(value) && json_string_length(value) <= most);
}

static bool is_date_or_null(const json_t *object, const char *key)
{
    const char *text = tl_text_at(object, key);
    return text != NULL ? tl_read_utc(tl_slice_of(text), &(int64_t){0}, NULL)
                        : json_is_null(json_object_get(object, key));
}

static bool is_sound(const json_t *account)
{
    const json_t *brought = json_object_get(account, "brought");
    const json_t *revert = json_object_get(account, "revert");
    return is_text_or_null(account, "reason", TL_MAX_REASON_BYTES) && is_text_or_null(account, "by", TL_MAX_ID) &&
           is_date_or_null(account, "made_utc") && json_is_array(json_object_get(account, "edits")) &&
           (json_is_null(revert) || json_is_integer(revert)) && tl_number_at(account, "batches_since") >= 0 &&
           (json_is_null(brought) || (is_text_or_null(brought, "by", TL_MAX_ID) && is_date_or_null(brought, "utc")));
}

json_t *tl_account_in(const struct tl_timeline *file, int64_t version, struct tl_error *error)
{
    struct tl_wire text = find_version(file, version, &(struct tl_wire){0});
    json_t *written = text.left <= (size_t)2 * TL_MAX_CORRECTION_BYTES ? tl_json_from(text.at, text.left) : NULL;
    json_t *account = tl_blank_account();
    json_object_update_existing(account, written);
    json_object_set(account, "original", json_object_get(written, "original"));

    /* A recorder may have gone on with the file since its trail was written. */
    bool has_grown = version == tl_version_of(file) && tl_digest_at(written, OWN_DIGEST) != tl_digest_of(file);
    json_object_set_new(account, "digest",
                        tl_json_digest(has_grown ? tl_digest_of(file) : tl_digest_at(written, "digest")));
    bool ok = file->trail.count == 0 || (json_is_object(written) && is_sound(account));
    json_decref(written);
    if (ok)
        return account;
    json_decref(account);
    is_malformed(version, error);
    return NULL;
}

json_t *tl_json_version(int64_t version, json_t *account, json_t *durations)
{
    json_t *listed = json_pack("{sI}", "version", (json_int_t)version);
    json_object_update_new(listed, account);
    json_object_del(listed, "batches_since");
    json_object_del(listed, "original");
    json_object_set_new(listed, "durations", durations);
    return listed;
}

/* Loading */

struct joining {
    struct tl_walk frames; /* Through the file. */
    int64_t count;
    struct tl_frame last;
    struct tl_timeline *timeline;
};

/* Thinning may have left an earlier version a last frame record that the file does without. */
static bool load_frames_up_to(struct joining *joining, int64_t count, struct tl_error *error)
{
    struct tl_timeline *timeline = joining->timeline;
    while (timeline->frame_records < count) {
        struct tl_entry entry = {.session_us = joining->last.session_us, .value = joining->last.frame};
        if (timeline->frame_records + 1 < joining->count && !tl_walk_next(&joining->frames, &entry))
            return false;
        if (entry.kind == TL_KIND_FRAME && !tl_load_entry(timeline, &entry, error))
            return false;
    }
    return true;
}

static bool join(struct joining *joining, struct tl_wire bytes, struct tl_error *error)
{
    joining->count = (int64_t)(tl_get_varint(&bytes) & INT32_MAX);
    joining->last.frame = tl_get_signed(&bytes);
    joining->last.session_us = tl_get_signed(&bytes);
    struct tl_entry latest = {.kind = TL_KIND_TIME, .session_us = tl_get_signed(&bytes)};
    while (bytes.left > 0) {
        struct tl_entry note = tl_get_note(&bytes);
        if (bytes.bad || note.frames_before < joining->timeline->frame_records || note.frames_before > joining->count)
            return false;
        if (!load_frames_up_to(joining, note.frames_before, error) || !tl_load_entry(joining->timeline, &note, error))
            return false;
    }
    if (bytes.bad || !load_frames_up_to(joining, joining->count, error))
        return false;
    return tl_load_entry(joining->timeline, &latest, error) && tl_update_stretches(joining->timeline, error);
}

bool tl_load_version(const struct tl_timeline *file, int64_t version, struct tl_timeline *timeline,
                     struct tl_error *error)
{
    if (version == tl_version_of(file)) {
        *timeline = tl_timeline_copy(file);
        TL_RELEASE(timeline->tags);
        TL_RELEASE(timeline->parts);
        TL_RELEASE(timeline->trail);
        return true;
    }
    struct tl_wire bytes;
    struct tl_error cause = {TL_BAD_FILE};
    struct joining joining = {.timeline = timeline};
    find_version(file, version, &bytes);
    tl_walk_begin(&joining.frames, file, (struct tl_cursor){0}, error);
    bool is_joined = join(&joining, bytes, &cause);
    if (!tl_walk_end(&joining.frames))
        return false;
    return is_joined || (cause.code == TL_UNAVAILABLE ? tl_no_memory(error) : is_malformed(version, error));
}

/* Writing */

static bool put_notes(const struct tl_timeline *timeline, tl_bytes *out)
{
    struct tl_frame last = {0};
    for (size_t i = 0; i < tl_epoch_count(timeline); i++)
        last = tl_epoch_row(timeline, i)->frames > 0 ? tl_epoch_row(timeline, i)->last : last;
    uint8_t bytes[TL_MAX_NOTE_BYTES];
    uint8_t *end = tl_put_varint(bytes, (uint64_t)timeline->frame_records);
    end = tl_put_signed(tl_put_signed(tl_put_signed(end, last.frame), last.session_us), timeline->epoch.to_us);
    bool ok = TL_APPEND(*out, bytes, (size_t)(end - bytes));
    struct tl_entry note;
    for (size_t at = 0; ok && tl_next_note(timeline, &at, &note);)
        ok = TL_APPEND(*out, bytes, (size_t)(tl_put_note(bytes, &note) - bytes));
    return ok;
}

bool tl_add_version(tl_bytes *trail, json_t *account, const struct tl_timeline *timeline, bool is_latest,
                    struct tl_error *error)
{
    tl_bytes text = {0};
    tl_bytes content = {0};
    json_t *written = json_copy(account);
    if (is_latest)
        json_object_set_new(written, OWN_DIGEST, tl_json_digest(tl_digest_of(timeline)));
    bool ok = tl_json_write_exactly(written, &text) && tl_append_varint(&content, text.count) &&
              TL_APPEND(content, text.items, text.count);
    ok = ok && (is_latest || put_notes(timeline, &content));
    ok = ok && tl_add_part(trail, (struct tl_part){TL_BLOCK_VERSION, "", tl_wire_over(content.items, content.count)});
    TL_RELEASE(text);
    TL_RELEASE(content);
    return ok || tl_no_memory(error);
}

bool tl_extend_trail(const struct tl_timeline *file, struct tl_timeline *corrected, json_t *account,
                     struct tl_error *error)
{
    size_t earlier_bytes = 0;
    int64_t version = tl_version_of(file);
    for (int64_t i = 0; i < version; i++)
        tl_next_part(file->trail, &earlier_bytes, &(struct tl_part){0});
    if (earlier_bytes > 0 && !TL_APPEND(corrected->trail, file->trail.items, earlier_bytes))
        return tl_no_memory(error);

    json_t *replaced = tl_account_in(file, version, error);
    json_object_set_new(account, "digest", tl_json_digest(tl_digest_of(corrected)));
    json_object_set(account, "original", json_object_get(replaced, "original"));
    json_object_del(replaced, "original");
    bool ok = replaced != NULL && tl_add_version(&corrected->trail, replaced, file, false, error) &&
              tl_add_version(&corrected->trail, account, corrected, true, error);
    json_decref(replaced);
    return ok;
}
