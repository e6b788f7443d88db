/* An option such as --move begins an edit, and those that follow it, such as --to, belong to that edit. */
#include "cli/commands/match/correction_options.h"

#include <string.h>

#include "cli/stream.h"
#include "formats/records/edits.h"
#include "formats/text/fields.h"

static bool is(const struct cli_given *given, const char *name)
{
    return strcmp(given->name, name) == 0;
}

static bool set_text(json_t *object, struct tl_slice key, const char *value, struct tl_error *error)
{
    if (json_object_getn(object, key.at, key.length) != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "%.*s is given twice in one edit; give it once", TL_QUOTE(key));
    return json_object_setn_new(object, key.at, key.length, json_string(value)) == 0 ||
           tl_fail(error, TL_BAD_REQUEST, "%.*s is not UTF-8; convert it", TL_QUOTE(key));
}

/* Takes NAME=VALUE. Any value may be a string, but for a record's true and false. */
static bool set_pair(json_t *object, const struct cli_given *given, struct tl_error *error)
{
    struct tl_slice name = {given->value, strcspn(given->value, "=")};
    const struct tl_field *field = tl_field_named(name, false);
    if (name.at[name.length] == '\0')
        return tl_fail(error, TL_BAD_REQUEST, "--%s %.48s is malformed; write NAME=VALUE, like match=26:31",
                       given->name, given->value);
    const char *value = name.at + name.length + 1;
    if (field != NULL && field->form == TL_AS_TRUTH && (strcmp(value, "true") == 0 || strcmp(value, "false") == 0))
        return json_object_setn_new(object, name.at, name.length, json_boolean(*value == 't')) == 0;
    return set_text(object, name, value, error);
}

static bool read_number(const struct cli_given *given, json_t *object, struct tl_error *error)
{
    int64_t number = 0;
    return tl_read_bounded(given->name, given->value, 0, TL_MAX_VALUE, &number, error) &&
           json_object_set_new(object, given->name, json_integer(number)) == 0;
}

static bool begin_edit(const struct cli_given *given, json_t *edits, struct tl_error *error)
{
    json_t *edit = is(given, "add")    ? json_pack("{s{} s{}}", "add", "at")
                   : is(given, "move") ? json_pack("{sn s{}}", "move", "to")
                                       : json_object();
    json_array_append_new(edits, edit);
    if (is(given, "settle"))
        return set_text(edit, tl_slice_of("settle"), given->value, error);
    if (!is(given, "add"))
        return read_number(given, edit, error);
    json_t *record = json_object_get(edit, "add");
    return strchr(given->value, '=') != NULL ? set_pair(record, given, error)
                                             : set_text(record, tl_slice_of("event"), given->value, error);
}

static bool go_on_with_edit(const struct cli_given *given, json_t *edit, struct tl_error *error)
{
    json_t *record = json_object_get(edit, "add");
    json_t *seek = json_object_get(edit, record != NULL ? "at" : "to");
    json_t *labelled = json_object_get(edit, "relabel") != NULL ? edit : record;
    json_t *object = is(given, "label") ? labelled : is(given, "with") ? record : seek;
    if (object == NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "--%s does not go with what is before it; write --relabel N --label TEXT, "
                       "--move N --to SEEK, or --add EVENT --at SEEK",
                       given->name);
    return is(given, "label") ? set_text(object, tl_slice_of("label"), given->value, error)
                              : set_pair(object, given, error);
}

/* The file has an array of edits, or a whole correction. */
static json_t *read_file(const char *path, struct tl_error *error)
{
    struct cli_stream stream = {0};
    json_t *value = NULL;
    if (cli_stream_open(&stream, path, 0, error) && cli_stream_read_all(&stream, error)) {
        tl_input_skip_mark(&stream.input);
        value = tl_parse_correction(stream.input.window, error);
    }
    cli_stream_close(&stream);
    if (value == NULL)
        tl_error_prefix(error, "%s", cli_name_of(path));
    return value == NULL || json_is_object(value) ? value : json_pack("{so}", "edits", value);
}

static bool read_option(const struct cli_given *given, json_t *correction, json_t *edits, struct tl_error *error)
{
    if (is(given, "drop") || is(given, "relabel") || is(given, "move") || is(given, "add") || is(given, "settle"))
        return begin_edit(given, edits, error);
    if (is(given, "label") || is(given, "to") || is(given, "at") || is(given, "with"))
        return go_on_with_edit(given, json_array_get(edits, json_array_size(edits) - 1), error);
    if (is(given, "reason"))
        json_object_del(correction, "reason");
    return is(given, "revert")
               ? read_number(given, correction, error)
               : !is(given, "reason") || set_text(correction, tl_slice_of("reason"), given->value, error);
}

static bool check_whole(json_t *correction, json_t *edits, bool has_file, struct tl_error *error)
{
    int ways = has_file + (json_array_size(edits) > 0) + (!has_file && json_object_get(correction, "revert") != NULL);
    if (ways != 1)
        return tl_fail(error, TL_BAD_REQUEST,
                       "say what to change in one way: with --drop, --relabel, --move, --add and --settle, or --edits, "
                       "or --revert");
    if (json_array_size(edits) > 0)
        json_object_set(correction, "edits", edits);
    return json_object_get(correction, "reason") != NULL ||
           tl_fail(error, TL_BAD_REQUEST, "say why, with --reason TEXT");
}

json_t *cli_correction_of(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *path = cli_option(arguments, "edits");
    json_t *correction = path != NULL ? read_file(path, error) : json_object();
    json_t *edits = json_array();
    bool ok = correction != NULL;
    for (size_t i = 0; ok && i < arguments->given_count; i++)
        ok = read_option(&arguments->given[i], correction, edits, error);
    ok = ok && check_whole(correction, edits, path != NULL, error);
    json_decref(edits);
    if (ok)
        return correction;
    json_decref(correction);
    return NULL;
}
