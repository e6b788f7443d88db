#include "store/attached/versions.h"

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/text/json.h"
#include "store/matches/attachments.h"
#include "store/matches/chunks.h"
#include "store/matches/row.h"
#include "store/matches/state.h"
#include "timeline/model/stored.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/file_write.h"

/* The parts of a version. ACCOUNT is written when it is made, and RECORDS and FIGURES when it is replaced. */
#define RECORDS "records" /* Its next_seq, the length of its log, its log and its head. */
#define WHOLE "whole"     /* In place of that, once the match is thinned: its next_seq, and a .tkl. */
#define FIGURES "figures"
#define ACCOUNT "account"

#define ORIGINAL "original"

/* Where a walk through the original stands. Its trailing time is kept apart, as in a timeline. */
struct original {
    int64_t entries, digest, last_entry_us, to_us;
};

static bool keep_original(struct tl_match *draft, struct original original)
{
    const int64_t numbers[] = {original.entries, original.digest, original.last_entry_us, original.to_us};
    return tl_match_set_numbers(draft, ORIGINAL, numbers, TL_COUNT(numbers));
}

static bool read_original(const struct tl_match *match, struct original *original)
{
    int64_t numbers[4] = {0};
    bool found = tl_get_numbers(tl_match_document(match, ORIGINAL), numbers, TL_COUNT(numbers));
    *original = (struct original){numbers[0], numbers[1], numbers[2], numbers[3]};
    return found;
}

static void count_entry(struct original *original, const struct tl_entry *entry)
{
    original->entries++;
    original->digest = (int64_t)tl_digest_entry((uint64_t)original->digest, entry);
    original->last_entry_us = original->to_us = entry->session_us;
}

static void count_trailing_time(struct original *original)
{
    if (original->to_us > original->last_entry_us)
        count_entry(original, &(struct tl_entry){.kind = TL_KIND_TIME, .session_us = original->to_us});
}

bool tl_extend_original(struct tl_match *draft, struct tl_cursor from, struct tl_error *error)
{
    struct original original;
    struct tl_walk walk;
    struct tl_entry entry;
    if (!read_original(draft, &original))
        return true;
    for (tl_walk_begin(&walk, &draft->timeline, from, error); tl_walk_next(&walk, &entry);) {
        if (entry.kind == TL_KIND_EPOCH)
            count_trailing_time(&original);
        if (entry.kind == TL_KIND_TIME)
            original.to_us = entry.session_us;
        else
            count_entry(&original, &entry);
    }
    return tl_walk_end(&walk) && (keep_original(draft, original) || tl_no_memory(error));
}

bool tl_original_of(const struct tl_match *match, struct tl_prefix *prefix)
{
    struct original original;
    bool found = read_original(match, &original);
    count_trailing_time(&original);
    *prefix = (struct tl_prefix){original.entries, (uint64_t)original.digest, original.to_us};
    return found;
}

static json_t *figures_of(const struct tl_timeline *timeline)
{
    struct tl_summary summary;
    tl_summary_of(timeline, &summary);
    return json_pack("{so so}", "digest", tl_json_digest(summary.digest), "durations", tl_json_durations_of(timeline));
}

/* It releases the value. */
static bool attach_json(struct tl_match *draft, const char *part, int64_t version, json_t *value)
{
    tl_bytes text = {0};
    bool ok = tl_json_write_exactly(value, &text) && tl_match_attach(draft, TL_ATTACHED_VERSIONS, part, version, text);
    TL_RELEASE(text);
    return ok;
}

static bool attach_records(struct tl_match *draft, const struct tl_timeline *timeline)
{
    uint8_t start[2 * TL_VARINT_MAX];
    uint8_t *end = tl_put_varint(tl_put_signed(start, draft->next_seq), timeline->log.count);
    tl_bytes bytes = {0};
    bool ok = TL_APPEND(bytes, start, (size_t)(end - start)) &&
              TL_APPEND(bytes, timeline->log.items, timeline->log.count) && tl_put_head(timeline, 0, &bytes) &&
              tl_match_attach(draft, TL_ATTACHED_VERSIONS, RECORDS, draft->version, bytes);
    TL_RELEASE(bytes);
    return ok;
}

bool tl_match_begin_version(struct tl_match *draft, const struct tl_timeline *replaced, json_t *account,
                            struct tl_error *error)
{
    struct tl_cursor end = tl_cursor_at_end(replaced);
    struct original original = {end.entries, (int64_t)end.digest, replaced->last_entry_us, replaced->epoch.to_us};
    bool ok = (draft->version > 0 || keep_original(draft, original)) && attach_records(draft, replaced) &&
              attach_json(draft, FIGURES, draft->version, figures_of(replaced)) &&
              attach_json(draft, ACCOUNT, draft->version + 1, json_incref(account));
    draft->version++;
    return ok || tl_no_memory(error);
}

static bool read_part(struct tl_store *store, const struct tl_match *match, const char *part, int64_t version,
                      tl_bytes *bytes, struct tl_error *error)
{
    struct tl_attachment_range row = {match->incarnation, TL_ATTACHED_VERSIONS, part, version, version};
    return tl_read_all_attachments(&store->database, row, bytes, error);
}

bool tl_match_drop_logs(struct tl_match *draft)
{
    return tl_match_attach(draft, TL_ATTACHED_VERSIONS, RECORDS, 0, (tl_bytes){0});
}

bool tl_match_keep_whole(struct tl_match *draft, const struct tl_match *earlier, const struct tl_timeline *thinned,
                         struct tl_error *error)
{
    uint8_t start[TL_VARINT_MAX];
    struct tl_file_writer writer;
    tl_bytes bytes = {0};
    bool ok = TL_APPEND(bytes, start, (size_t)(tl_put_signed(start, earlier->next_seq) - start)) || tl_no_memory(error);
    for (tl_file_writer_begin(&writer, thinned, error); ok && !writer.done;)
        ok = tl_file_writer_next(&writer, &bytes);
    tl_file_writer_end(&writer);
    ok = ok && (tl_match_attach(draft, TL_ATTACHED_VERSIONS, WHOLE, earlier->version, bytes) || tl_no_memory(error));
    TL_RELEASE(bytes);
    return ok;
}

static bool load_whole(struct tl_timeline *timeline, struct tl_wire file, struct tl_error *error)
{
    tl_timeline_release(timeline);
    return tl_scan_bytes(&(struct tl_scan){0}, file, timeline, error);
}

static bool load_log(struct tl_timeline *timeline, struct tl_wire records, struct tl_error *error)
{
    struct tl_wire log = tl_take(&records, tl_get_varint(&records));
    return tl_reload(timeline, log, records, error);
}

static bool turn_back(struct tl_store *store, struct tl_match *copy, int64_t version, struct tl_error *error)
{
    tl_bytes bytes = {0};
    int64_t whole_versions = 0;
    bool is_thinned = tl_get_numbers(tl_match_document(copy, TL_THINNED), &whole_versions, 1);
    bool is_whole = version < whole_versions;
    bool ok = read_part(store, copy, is_whole ? WHOLE : RECORDS, version, &bytes, error) ||
              (!is_thinned && tl_fail_if_thinned_since(store, copy->incarnation, error));
    struct tl_wire rest = tl_wire_over(bytes.items, bytes.count);
    copy->version = version;
    copy->next_seq = tl_get_signed(&rest);
    tl_match_set_document(copy, ORIGINAL, "", 0);
    ok = ok && (is_whole ? load_whole : load_log)(&copy->timeline, rest, error);
    TL_RELEASE(bytes);
    return ok;
}

struct tl_match *tl_read_version(struct tl_store *store, const struct tl_match *match, int64_t version,
                                 struct tl_error *error)
{
    struct tl_match *copy = tl_match_copy(match);
    if (copy != NULL ? version == match->version || turn_back(store, copy, version, error) : tl_no_memory(error))
        return copy;
    tl_match_release(copy);
    return NULL;
}

static bool add_part(struct tl_store *store, const struct tl_match *match, const char *part, int64_t version,
                     json_t *object, struct tl_error *error)
{
    tl_bytes text = {0};
    bool ok = read_part(store, match, part, version, &text, error) &&
              (json_object_update_new(object, json_loadb((const char *)text.items, text.count, 0, NULL)) == 0 ||
               tl_fail_as_damaged(error));
    TL_RELEASE(text);
    return ok;
}

json_t *tl_describe_version(struct tl_store *store, const struct tl_match *match, int64_t version,
                            struct tl_error *error)
{
    json_t *object = json_pack("{sI sn sn sn s[] sn}", "version", (json_int_t)version, "reason", "made_utc", "by",
                               "edits", "revert");
    if (version == match->version)
        json_object_update_new(object, figures_of(&match->timeline));
    if ((version == 0 || add_part(store, match, ACCOUNT, version, object, error)) &&
        (version == match->version || add_part(store, match, FIGURES, version, object, error)))
        return object;
    json_decref(object);
    return NULL;
}
