#include "formats/beside/doubts.h"

#include "formats/text/json.h"
#include "timeline/tkl/parts.h"

enum { MOST_CODE_BYTES = 64, MOST_DETAIL_BYTES = 1024, MOST_BYTES = 1 << 20 };

static bool is_sound(json_t *doubt)
{
    const char *code;
    const char *detail;
    json_t *at;
    json_t *settled;
    json_int_t epoch = 0;
    json_int_t session_us = 0;
    if (json_unpack(doubt, "{ss ss so so}", "code", &code, "detail", &detail, "at", &at, "settled", &settled) != 0)
        return false;
    bool has_instant = json_unpack(at, "{sI sI}", "epoch", &epoch, "session_us", &session_us) == 0;
    return strlen(code) <= MOST_CODE_BYTES && strlen(detail) <= MOST_DETAIL_BYTES &&
           (json_is_null(settled) || json_integer_value(settled) > 0) &&
           (json_is_null(at) || (has_instant && tl_in_range(epoch) && tl_in_range(session_us)));
}

json_t *tl_doubts_in(const struct tl_timeline *file, struct tl_error *error)
{
    struct tl_part part;
    if (!tl_find_part(file->parts, TL_BLOCK_DOUBTS, "", &part))
        return json_array();
    json_t *doubts = part.content.left <= MOST_BYTES ? tl_json_from(part.content.at, part.content.left) : NULL;
    bool ok = json_is_array(doubts) && json_array_size(doubts) <= TL_MAX_DOUBTS;
    for (size_t i = 0; ok && i < json_array_size(doubts); i++)
        ok = is_sound(json_array_get(doubts, i));
    if (ok)
        return doubts;
    json_decref(doubts);
    tl_error_set(error, TL_BAD_FILE, "the match's doubts are malformed; restore it from a copy");
    return NULL;
}

bool tl_put_doubts(struct tl_timeline *file, json_t *doubts, struct tl_error *error)
{
    tl_bytes text = {0};
    bool ok = json_array_size(doubts) == 0 ||
              (tl_json_write_sorted(json_incref(doubts), &text) &&
               tl_set_part(&file->parts, (struct tl_part){TL_BLOCK_DOUBTS, "", tl_wire_over(text.items, text.count)}));
    TL_RELEASE(text);
    return ok || tl_no_memory(error);
}

/* Another release may word the same doubt differently. */
bool tl_has_doubt(const json_t *doubts, const json_t *doubt)
{
    bool found = false;
    for (size_t i = 0; i < json_array_size(doubts); i++) {
        const json_t *other = json_array_get(doubts, i);
        found |= json_equal(json_object_get(other, "code"), json_object_get(doubt, "code")) &&
                 json_equal(json_object_get(other, "at"), json_object_get(doubt, "at"));
    }
    return found;
}

bool tl_add_doubt(json_t *doubts, json_t *doubt)
{
    return json_array_size(doubts) < TL_MAX_DOUBTS && !tl_has_doubt(doubts, doubt) &&
           json_array_append(doubts, doubt) == 0;
}

bool tl_doubt_is_open(const json_t *doubt, int64_t version)
{
    int64_t settled = tl_number_at(doubt, "settled");
    return settled == 0 || settled > version;
}

int64_t tl_count_open_doubts(const json_t *doubts, int64_t version)
{
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(doubts); i++)
        count += tl_doubt_is_open(json_array_get(doubts, i), version);
    return count;
}

void tl_forget_outgrown(json_t *doubts, const json_t *later)
{
    for (size_t i = json_array_size(doubts); i-- > 0;) {
        const json_t *doubt = json_array_get(doubts, i);
        bool is_about_all =
            json_is_null(json_object_get(doubt, "at")) || tl_json_is(json_object_get(doubt, "code"), "cut");
        if (is_about_all && !tl_has_doubt(later, doubt))
            json_array_remove(doubts, i);
    }
}

bool tl_settle_doubts(json_t *doubts, const char *code, int64_t version, struct tl_error *error)
{
    bool found = false;
    for (size_t i = 0; i < json_array_size(doubts); i++) {
        json_t *doubt = json_array_get(doubts, i);
        if (tl_doubt_is_open(doubt, version - 1) && tl_json_is(json_object_get(doubt, "code"), code))
            found = json_object_set_new(doubt, "settled", json_integer(version)) == 0;
    }
    return found || tl_fail(error, TL_BAD_RECORD,
                            "the match has no open doubt \"%.64s\"; take a code from its summary's warnings that has "
                            "\"doubt\": true",
                            code);
}

void tl_revert_doubts(json_t *doubts, int64_t version)
{
    for (size_t i = 0; i < json_array_size(doubts); i++) {
        if (tl_doubt_is_open(json_array_get(doubts, i), version))
            json_object_set_new(json_array_get(doubts, i), "settled", json_null());
    }
}
