#include "formats/records/edits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/answers/answers.h"
#include "formats/beside/doubts.h"
#include "formats/records/json_records.h"
#include "formats/text/json.h"
#include "timeline/ingest/rules.h"
#include "timeline/ingest/script.h"
#include "timeline/model/states.h"

enum { MOST_WARNINGS = 100 };

/* Each kind of edit is named by one key, and some need one more. */
static const char *const KEYS[][3] = {[TL_EDIT_DROP] = {"drop"},
                                      [TL_EDIT_RELABEL] = {"relabel", "label"},
                                      [TL_EDIT_MOVE] = {"move", "to"},
                                      [TL_EDIT_ADD] = {"add", "at"},
                                      [TL_EDIT_ELSEWHERE] = {"settle"}};

/* A key that is passed over could be a mistyped part of the ruling. */
static bool check_keys(json_t *object, const char *const *known, const char *what, struct tl_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        const char *const *name = known;
        while (*name != NULL && strcmp(*name, key) != 0)
            name++;
        if (*name == NULL && !json_is_null(value) && !tl_is_users_name(key))
            return tl_fail(error, TL_BAD_RECORD, "\"%.48s\" does not go with %s; correct it, or leave it out", key,
                           what);
    }
    return true;
}

/* NULL if it is absent or null. */
static json_t *given(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool read_number(const json_t *object, const char *key, int64_t *number, struct tl_error *error)
{
    struct tl_text buffer;
    struct tl_slice text;
    return (tl_json_scalar_text(json_object_get(object, key), &buffer, &text) &&
            tl_read_value(text, TL_AS_WHOLE, number, error) && *number >= 0) ||
           tl_fail(error, TL_BAD_RECORD, "%s has a wrong value; give a whole number, from 0", key);
}

json_t *tl_parse_correction(struct tl_slice text, struct tl_error *error)
{
    if (text.length <= TL_MAX_CORRECTION_BYTES)
        return tl_json_parse_long(text, TL_MAX_CORRECTION_BYTES, error);
    tl_error_set(error, TL_TOO_LARGE, "a correction holds at most 4 MiB; make several");
    return NULL;
}

bool tl_check_correction(json_t *correction, int64_t *revert, struct tl_error *error)
{
    size_t reason_bytes = json_string_length(json_object_get(correction, "reason"));
    json_t *edits = given(correction, "edits");
    bool reverts = given(correction, "revert") != NULL;
    *revert = TL_UNKNOWN;
    if (reason_bytes == 0 || reason_bytes > TL_MAX_REASON_BYTES || tl_is_blank(tl_text_at(correction, "reason")))
        return tl_fail(error, TL_BAD_RECORD, "a correction needs its reason; give one as text, of 1 to 1,024 bytes");
    if (reverts ? edits != NULL : json_array_size(edits) == 0)
        return tl_fail(error, TL_BAD_RECORD,
                       "a correction has either edits or revert; give an array like [{\"drop\": 7}], or a version");
    return check_keys(correction, (const char *[]){"reason", "edits", "revert", NULL}, "a correction", error) &&
           (!reverts || read_number(correction, "revert", revert, error));
}

static bool read_instant(json_t *object, const char *key, struct tl_seeker *seeker, struct tl_instant *instant)
{
    struct tl_question question = {0};
    struct tl_places found;
    if (!tl_question_add_object(&question, json_object_get(object, key), seeker->lookup.error) ||
        !tl_question_finish(&question, seeker->lookup.error) || !tl_seeker_find(seeker, &question, &found))
        return false;
    *instant = tl_instant_at(seeker->lookup.timeline, found.items[0]);
    if (question.given & TL_ASKS_IN)
        json_object_set_new(object, key, tl_json_instant(*instant));
    return true;
}

static bool read_added(json_t *object, struct tl_fields *fields, struct tl_error *error)
{
    const struct tl_record *record = &fields->record;
    if (!tl_read_json_record(object, fields, error))
        return false;
    if (record->label != NULL && record->event == TL_NO_EVENT && !tl_has(record, TL_HAS_PAUSED))
        return tl_fail(error, TL_BAD_RECORD, "label goes only with an event; name a HUD clock with hud_label");
    return !tl_has(record, TL_HAS_MATCH) || tl_record_sets_clock(record) ||
           tl_fail(error, TL_BAD_RECORD,
                   "match goes only with an event that sets the clock; say where this one goes with at");
}

static bool read_edit(json_t *object, struct tl_seeker *seeker, struct tl_edit *edit, struct tl_fields *fields)
{
    struct tl_error *error = seeker->lookup.error;
    for (size_t kind = TL_EDIT_DROP; kind < TL_COUNT(KEYS); kind++)
        edit->kind =
            KEYS[kind][0] != NULL && given(object, KEYS[kind][0]) != NULL ? (enum tl_edit_kind)kind : edit->kind;
    const char *const *keys = KEYS[edit->kind];
    if (keys[0] == NULL)
        return tl_fail(error, TL_BAD_RECORD,
                       "this is not an edit; give an object with drop, relabel, move, add or settle");
    if (!check_keys(object, keys, keys[0], error))
        return false;
    if (edit->kind == TL_EDIT_ELSEWHERE)
        return tl_text_at(object, "settle") != NULL ||
               tl_fail(error, TL_BAD_RECORD, "settle has the wrong type; give a doubt's code");
    if (keys[1] != NULL && json_object_get(object, keys[1]) == NULL)
        return tl_fail(error, TL_BAD_RECORD, "%s has no \"%s\"; add it", keys[0], keys[1]);
    edit->record = &fields->record;
    if (!(edit->kind == TL_EDIT_ADD ? read_added(given(object, "add"), fields, error)
                                    : read_number(object, keys[0], &edit->number, error)))
        return false;
    if (edit->kind != TL_EDIT_RELABEL)
        return keys[1] == NULL || read_instant(object, keys[1], seeker, &edit->instant);
    edit->label = json_string_value(given(object, "label"));
    return edit->label != NULL || given(object, "label") == NULL ||
           tl_fail(error, TL_BAD_RECORD, "label has the wrong type; give a string, or null for none");
}

/* An edit before the one that could not be read may be wrong too, and the first is the one to name. */
static bool fail_at_edit(const struct tl_timeline *timeline, const struct tl_edit *edits, size_t index,
                         struct tl_error *error)
{
    struct tl_script script;
    if (tl_write_script(timeline, edits, index, &script, error))
        tl_fail_at_line(error, (int64_t)index + 1);
    tl_script_release(&script);
    return false;
}

bool tl_apply_edits(json_t *edits, struct tl_seeker *seeker, struct tl_corrected *corrected, struct tl_error *error)
{
    const struct tl_timeline *timeline = seeker->lookup.timeline;
    size_t count = json_array_size(edits);
    *corrected = (struct tl_corrected){tl_timeline_empty()};
    if (!tl_check_correctable(timeline, count, error))
        return false;
    struct tl_edit *read = calloc(count + 1, sizeof *read);
    struct tl_fields *fields = calloc(count + 1, sizeof *fields);
    bool ok = (read != NULL && fields != NULL) || tl_no_memory(error);
    for (size_t i = 0; ok && i < count; i++)
        ok =
            read_edit(json_array_get(edits, i), seeker, &read[i], &fields[i]) || fail_at_edit(timeline, read, i, error);
    ok = ok && tl_correct(timeline, read, count, corrected, error);
    free(read);
    free(fields);
    return ok;
}

bool tl_correct_doubts(const json_t *correction, int64_t revert, json_t *doubts, int64_t version,
                       struct tl_error *error)
{
    const json_t *edits = given(correction, "edits");
    if (revert != TL_UNKNOWN)
        tl_revert_doubts(doubts, revert);
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const char *code = tl_text_at(json_array_get(edits, i), "settle");
        if (code != NULL && !tl_settle_doubts(doubts, code, version, error))
            return tl_fail_at_line(error, (int64_t)i + 1);
    }
    return true;
}

json_t *tl_account_of(const json_t *correction, int64_t revert)
{
    json_t *account = tl_blank_account();
    for (const char *const *key = (const char *[]){"reason", "made_utc", "by", "edits", NULL}; *key != NULL; key++)
        json_object_set(account, *key, json_object_get(correction, *key));
    json_object_set_new(account, "revert", tl_json_number(revert));
    if (revert != TL_UNKNOWN)
        json_object_set_new(account, "edits", json_array());
    return account;
}

bool tl_check_next_version(int64_t version, int64_t revert, struct tl_error *error)
{
    if (revert > version)
        return tl_fail(error, TL_WRONG_VERSION, "there is no version %" PRId64 "; revert to one from 0 to %" PRId64,
                       revert, version);
    return version + 1 < TL_MAX_VERSIONS ||
           tl_fail(error, TL_TOO_LARGE,
                   "a match has at most %d versions; export it as JSON Lines, and go on with that under another id",
                   TL_MAX_VERSIONS);
}

bool tl_refuse_revert(int64_t revert, struct tl_error *error)
{
    return tl_fail(error, TL_WRONG_VERSION,
                   "records were appended since version %" PRId64
                   ", and would be lost; undo its changes with edits instead",
                   revert);
}

static json_t *json_left_out(const struct tl_left_out *event)
{
    char which[40] = "the added event";
    char detail[160];
    if (event->number != TL_UNKNOWN)
        snprintf(which, sizeof which, "event %" PRId64, event->number);
    snprintf(detail, sizeof detail, "%s (%s) changes nothing where it now stands, so it is left out", which,
             event->event != TL_NO_EVENT ? tl_event_name(event->event) : "paused");
    return tl_json_warning("left_out", event->line > 0 ? event->line : TL_UNKNOWN, detail);
}

json_t *tl_json_correction(int64_t version, const struct tl_timeline *before, const struct tl_timeline *after,
                           const struct tl_corrected *corrected)
{
    json_t *warnings = json_array();
    for (size_t i = 0; i < corrected->left_out.count && i < MOST_WARNINGS; i++)
        json_array_append_new(warnings, json_left_out(&corrected->left_out.items[i]));
    return json_pack("{so so so so}", "version", tl_json_number(version), "before", tl_json_durations_of(before),
                     "after", tl_json_durations_of(after), "warnings", warnings);
}
