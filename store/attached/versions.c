#include "store/attached/versions.h"

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/beside/trail.h"
#include "store/matches/attachments.h"
#include "store/matches/chunks.h"
#include "store/matches/row.h"
#include "store/matches/state.h"
#include "timeline/model/add_entry.h"
#include "timeline/model/stored.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/file_write.h"

/* The parts of a version. ACCOUNT is written when it is made, and RECORDS and FIGURES when it is replaced. */
#define RECORDS "records" /* Its next_seq, the length of its log, its log and its head. */
#define WHOLE "whole"     /* In place of that, once the chunks are replaced: its next_seq, and a .tkl. */
#define FIGURES "figures"
#define ACCOUNT "account"

#define ORIGINAL "original"
/* A document: the digest of the latest version's records, and the one that its trail has for it from before thinning.
 */
#define TRAIL_DIGEST "trail_digest"

/* Each version that comes in a file is kept with frames of its own. */
static const int64_t MOST_FRAMES_IN_VERSIONS = 100000000;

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

json_t *tl_json_original(const struct tl_match *match)
{
    struct tl_prefix original;
    return tl_original_of(match, &original)
               ? json_pack("{sI so}", "stored", (json_int_t)original.stored, "digest", tl_json_digest(original.digest))
               : NULL;
}

static struct original original_at_end(const struct tl_timeline *timeline)
{
    struct tl_cursor end = tl_cursor_at_end(timeline);
    return (struct original){end.entries, (int64_t)end.digest, timeline->last_entry_us, timeline->epoch.to_us};
}

static json_t *figures_of(const struct tl_timeline *timeline, uint64_t digest)
{
    return json_pack("{so so}", "digest", tl_json_digest(digest), "durations", tl_json_durations_of(timeline));
}

static json_t *figures_of_latest(const struct tl_match *match, const struct tl_timeline *timeline)
{
    int64_t digests[2];
    bool is_kept = tl_get_numbers(tl_match_document(match, TRAIL_DIGEST), digests, 2) &&
                   (uint64_t)digests[0] == tl_digest_of(timeline);
    return figures_of(timeline, is_kept ? (uint64_t)digests[1] : tl_digest_of(timeline));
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
    bool ok = (draft->version > 0 || keep_original(draft, original_at_end(replaced))) &&
              attach_records(draft, replaced) &&
              attach_json(draft, FIGURES, draft->version, figures_of_latest(draft, replaced)) &&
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
    tl_get_numbers(tl_match_document(copy, TL_REWRITTEN), &whole_versions, 1);
    bool is_whole = version < whole_versions;
    bool ok = read_part(store, copy, is_whole ? WHOLE : RECORDS, version, &bytes, error) ||
              tl_fail_if_rewritten(store, copy->incarnation, tl_rewriting_of(copy), error);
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
    json_t *account = tl_blank_account();
    if (version == match->version)
        json_object_update_new(account, figures_of_latest(match, &match->timeline));
    return tl_json_if((version == 0 || add_part(store, match, ACCOUNT, version, account, error)) &&
                          (version == match->version || add_part(store, match, FIGURES, version, account, error)),
                      account);
}

/* To and from a file */

static bool export_version(struct tl_store *store, const struct tl_match *match, int64_t version, tl_bytes *trail,
                           struct tl_error *error)
{
    struct original original;
    struct tl_match *then = tl_read_version(store, match, version, error);
    json_t *account = then != NULL ? tl_describe_version(store, match, version, error) : NULL;
    if (account != NULL) {
        json_object_del(account, "durations");
        json_object_set_new(account, "batches_since", json_integer(match->next_seq - then->next_seq));
    }
    if (version == match->version && read_original(match, &original))
        json_object_set_new(account, ORIGINAL,
                            json_pack("{sI so sI sI}", "entries", (json_int_t)original.entries, "digest",
                                      tl_json_digest((uint64_t)original.digest), "last_entry_us",
                                      (json_int_t)original.last_entry_us, "to_us", (json_int_t)original.to_us));
    bool ok = account != NULL && tl_add_version(trail, account, &then->timeline, version == match->version, error);
    json_decref(account);
    tl_match_release(then);
    return ok;
}

bool tl_export_trail(struct tl_store *store, const struct tl_match *match, struct tl_timeline *file,
                     struct tl_error *error)
{
    bool ok = true;
    for (int64_t version = 0; ok && match->version > 0 && version <= match->version; version++)
        ok = export_version(store, match, version, &file->trail, error);
    return ok;
}

static bool attach_whole(struct tl_match *draft, int64_t version, const json_t *account,
                         const struct tl_timeline *timeline, struct tl_error *error)
{
    uint8_t start[TL_VARINT_MAX];
    int64_t next_seq = draft->next_seq - tl_min(tl_number_at(account, "batches_since"), TL_MAX_VALUE);
    tl_bytes bytes = {0};
    bool ok = (TL_APPEND(bytes, start, (size_t)(tl_put_signed(start, next_seq) - start)) || tl_no_memory(error)) &&
              tl_write_file(timeline, &bytes, error);
    ok = ok && (tl_match_attach(draft, TL_ATTACHED_VERSIONS, WHOLE, version, bytes) || tl_no_memory(error));
    TL_RELEASE(bytes);
    return ok;
}

static bool take_earlier(struct tl_match *draft, int64_t version, const json_t *account,
                         const struct tl_timeline *timeline, struct tl_error *error)
{
    bool ok = version < draft->version ||
              attach_json(draft, FIGURES, version, figures_of(timeline, tl_digest_at(account, "digest")));
    ok = ok && (version > 0 || draft->version > 0 || keep_original(draft, original_at_end(timeline)));
    return (ok || tl_no_memory(error)) && attach_whole(draft, version, account, timeline, error);
}

static bool take_latest(struct tl_match *draft, const json_t *account, const struct tl_timeline *timeline,
                        struct tl_error *error)
{
    const json_t *given = json_object_get(account, ORIGINAL);
    struct original original = {tl_number_at(given, "entries"), (int64_t)tl_digest_at(given, "digest"),
                                tl_number_at(given, "last_entry_us"), tl_number_at(given, "to_us")};
    const int64_t digests[] = {(int64_t)tl_digest_of(timeline), (int64_t)tl_digest_at(account, "digest")};
    return ((original.entries <= 0 || !tl_in_range(original.entries) || keep_original(draft, original)) &&
            tl_match_set_numbers(draft, TRAIL_DIGEST, digests, 2)) ||
           tl_no_memory(error);
}

static bool take_account(struct tl_match *draft, int64_t version, json_t *account, json_t *brought)
{
    json_object_set(account, "brought", brought);
    for (const char *const *key = (const char *[]){"digest", "batches_since", ORIGINAL, NULL}; *key != NULL; key++)
        json_object_del(account, *key);
    return attach_json(draft, ACCOUNT, version, json_incref(account));
}

static bool take_version(struct tl_match *draft, const struct tl_timeline *file, int64_t version, json_t *brought,
                         struct tl_error *error)
{
    struct tl_timeline timeline = tl_timeline_empty();
    json_t *account = tl_load_version(file, version, &timeline, error) ? tl_account_in(file, version, error) : NULL;
    bool ok =
        account != NULL && (version < tl_version_of(file) ? take_earlier(draft, version, account, &timeline, error)
                                                          : take_latest(draft, account, &timeline, error));
    ok = ok && (version <= draft->version || take_account(draft, version, account, brought) || tl_no_memory(error));
    json_decref(account);
    tl_timeline_release(&timeline);
    return ok;
}

bool tl_match_rewrite(struct tl_store *store, struct tl_match *draft, const struct tl_timeline *file, json_t *brought,
                      struct tl_error *error)
{
    int64_t latest = tl_version_of(file);
    const int64_t rewriting[] = {latest, draft->revision};
    assert(latest >= draft->version && file->source == NULL);
    if (latest >= TL_MAX_VERSIONS || latest * file->frame_records > MOST_FRAMES_IN_VERSIONS)
        return tl_fail(
            error, TL_TOO_LARGE,
            "a trail brings at most 100 versions, and 100 million frames in all of them; thin the file first");
    if (!tl_match_attach(draft, TL_ATTACHED_VERSIONS, RECORDS, 0, (tl_bytes){0}) ||
        !tl_match_attach(draft, TL_ATTACHED_VERSIONS, WHOLE, 0, (tl_bytes){0}) ||
        !tl_match_set_numbers(draft, TL_REWRITTEN, rewriting, TL_COUNT(rewriting)))
        return tl_no_memory(error);
    for (int64_t version = 0; latest > 0 && version <= latest; version++) {
        if (!take_version(draft, file, version, brought, error))
            return false;
    }
    draft->version = latest;
    tl_timeline_release(&draft->timeline);
    return tl_load_version(file, latest, &draft->timeline, error) && tl_attach_chunks(store, draft, error);
}
