#include "formats/beside/kinship.h"

#include "formats/beside/annotations.h"
#include "formats/beside/doubts.h"
#include "formats/beside/trail.h"
#include "formats/text/json.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/add_entry.h"
#include "timeline/tkl/parts.h"
#include "timeline/tkl/tags.h"

static bool have_same_account(const struct tl_timeline *file, const struct tl_timeline *other, int64_t version)
{
    json_t *own = tl_account_in(file, version, NULL);
    json_t *others = tl_account_in(other, version, NULL);
    bool is_same = true;
    for (const char *const *key = (const char *[]){"reason", "made_utc", "by", NULL}; *key != NULL; key++)
        is_same &= json_equal(json_object_get(own, *key), json_object_get(others, *key)) != 0;
    json_decref(own);
    json_decref(others);
    return is_same;
}

bool tl_has_accounts_of(const struct tl_timeline *file, const struct tl_timeline *other)
{
    bool has = tl_version_of(other) <= tl_version_of(file);
    for (int64_t version = 1; has && version <= tl_version_of(other); version++)
        has = have_same_account(file, other, version);
    return has;
}

/* An account's digest is only what its file says, so the records themselves are compared. */
static bool have_same_records(const struct tl_timeline *file, const struct tl_timeline *other, int64_t version,
                              bool *is_same, struct tl_error *error)
{
    struct tl_timeline own = tl_timeline_empty();
    struct tl_timeline others = tl_timeline_empty();
    bool ok = tl_load_version(file, version, &own, error) && tl_load_version(other, version, &others, error);
    *is_same = ok && tl_digest_of(&own) == tl_digest_of(&others);
    tl_timeline_release(&own);
    tl_timeline_release(&others);
    return ok;
}

static bool begins_with(const struct tl_timeline *file, int64_t version, const struct tl_timeline *other, bool *found,
                        struct tl_cursor *rest, struct tl_error *error)
{
    struct tl_summary summary;
    struct tl_timeline timeline = tl_timeline_empty();
    tl_summary_of(other, &summary);
    *rest = (struct tl_cursor){0};
    bool ok = tl_load_version(file, version, &timeline, error) &&
              tl_find_prefix(&timeline, (struct tl_prefix){summary.stored, summary.digest, other->epoch.to_us}, rest,
                             found, error);
    tl_timeline_release(&timeline);
    return ok;
}

bool tl_descends_from(const struct tl_timeline *file, const struct tl_timeline *other, bool *descends,
                      struct tl_cursor *rest, struct tl_error *error)
{
    bool ok = true;
    *descends = tl_has_accounts_of(file, other);
    for (int64_t version = 0; ok && *descends && version < tl_version_of(other); version++)
        ok = have_same_records(file, other, version, descends, error);
    return ok && (!*descends || begins_with(file, tl_version_of(other), other, descends, rest, error));
}

bool tl_holds_records_of(const struct tl_timeline *file, const struct tl_timeline *other, bool *holds,
                         struct tl_cursor *rest, struct tl_error *error)
{
    return tl_descends_from(file, other, holds, rest, error) &&
           (*holds || tl_version_of(other) > 0 || tl_version_of(file) == 0 ||
            begins_with(file, tl_version_of(file), other, holds, rest, error));
}

static uint64_t digest_in_trail(const struct tl_timeline *file, int64_t version)
{
    json_t *account = tl_account_in(file, version, NULL);
    uint64_t digest = tl_digest_at(account, "digest");
    json_decref(account);
    return digest;
}

static uint64_t digest_when_full(const struct tl_timeline *file)
{
    struct tl_thinning thinning;
    return tl_thinning_of(file, &thinning) ? thinning.digest : tl_digest_of(file);
}

static int64_t version_with(const struct tl_timeline *file, uint64_t digest)
{
    int64_t latest = tl_version_of(file);
    for (int64_t version = 0; version <= latest; version++) {
        if (digest != 0 && digest_in_trail(file, version) == digest)
            return version;
    }
    return digest == tl_digest_of(file) || digest == digest_when_full(file) ? latest : TL_UNKNOWN;
}

int64_t tl_version_with_records_of(const struct tl_timeline *file, const struct tl_timeline *other)
{
    int64_t version = version_with(file, tl_digest_of(other));
    if (version != TL_UNKNOWN)
        return version;
    return version_with(file, other->trail.count > 0 ? digest_in_trail(other, tl_version_of(other))
                                                     : digest_when_full(other));
}

int64_t tl_shared_version(const struct tl_timeline *file, const struct tl_timeline *other)
{
    int64_t shared = tl_version_with_records_of(file, other);
    for (int64_t version = tl_version_of(other); shared == TL_UNKNOWN && version >= 0; version--)
        shared = version_with(file, digest_in_trail(other, version));
    return shared != TL_UNKNOWN ? shared : version_with(file, digest_when_full(other));
}

static bool holds_tag(const struct tl_timeline *file, struct tl_tag wanted)
{
    struct tl_tag tag;
    bool found = false;
    for (size_t at = 0; tl_next_tag(file->tags, &at, &tag);)
        found |= strcmp(tag.name, wanted.name) == 0 && strcmp(tag.value, wanted.value) == 0;
    return found;
}

static bool holds_doubts(const struct tl_timeline *file, const struct tl_timeline *other)
{
    json_t *own = tl_doubts_in(file, NULL);
    json_t *others = tl_doubts_in(other, NULL);
    bool holds = others != NULL;
    for (size_t i = 0; i < json_array_size(others); i++)
        holds &= tl_has_doubt(own, json_array_get(others, i));
    json_decref(own);
    json_decref(others);
    return holds;
}

/* An archive of an earlier release has a set in order of time, and not as it came. */
static bool is_same_set(struct tl_wire one, struct tl_wire other)
{
    struct tl_annotation_batch sums[2] = {0};
    bool is_same = one.left == other.left && tl_add_packed_annotations(&sums[0], one, NULL) &&
                   tl_add_packed_annotations(&sums[1], other, NULL) && sums[0].digest == sums[1].digest;
    TL_RELEASE(sums[0].packed);
    TL_RELEASE(sums[1].packed);
    return is_same;
}

/* Annotations and claims are added at the end. */
bool tl_holds_part(const struct tl_timeline *file, struct tl_part wanted)
{
    struct tl_part part;
    if (!tl_find_part(file->parts, wanted.type, wanted.name, &part))
        return false;
    bool begins_so = part.content.left >= wanted.content.left &&
                     memcmp(part.content.at, wanted.content.at, wanted.content.left) == 0;
    return begins_so || (part.type == TL_BLOCK_ANNOTATIONS && is_same_set(part.content, wanted.content));
}

bool tl_holds_beside_of(const struct tl_timeline *file, const struct tl_timeline *other)
{
    struct tl_tag tag;
    struct tl_part part;
    bool holds = holds_doubts(file, other);
    for (size_t at = 0; holds && tl_next_tag(other->tags, &at, &tag);)
        holds = holds_tag(file, tag);
    for (size_t at = 0; holds && tl_next_part(other->parts, &at, &part);)
        holds = part.type == TL_BLOCK_DOUBTS || tl_holds_part(file, part);
    return holds;
}
