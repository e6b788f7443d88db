#include "timeline/tkl/tags.h"

#include <string.h>

#include "base/error.h"
#include "base/utf8.h"

static bool is_text(const char *text, size_t most)
{
    return strlen(text) <= most && tl_is_utf8(text, strlen(text));
}

bool tl_check_tag(struct tl_tag tag, struct tl_error *error)
{
    if (tag.name == NULL || tag.value == NULL) {
        tl_error_set(error, TL_BAD_RECORD, "a tag lacks its name or its value; give both, as strings");
        return false;
    }
    if (!is_text(tag.name, TL_MAX_TAG_NAME) || *tag.name == '\0' || strchr(tag.name, ':') != NULL)
        return tl_fail(error, TL_BAD_RECORD, "\"%.48s\" is not a tag's name; use 1 to 64 bytes, without a colon",
                       tag.name);
    return is_text(tag.value, TL_MAX_TAG_VALUE) ||
           tl_fail(error, TL_BAD_RECORD, "the tag \"%s\" has a wrong value; give a string of up to 256 bytes",
                   tag.name);
}

bool tl_fail_with_too_many_tags(struct tl_error *error)
{
    return tl_fail(error, TL_TOO_LARGE, "a match has at most %d tags; give fewer", TL_MAX_TAGS);
}

static const char *take_text(struct tl_wire *bytes)
{
    size_t length = bytes->left > 0 ? strnlen((const char *)bytes->at, bytes->left) : 0;
    return (const char *)tl_take(bytes, length + 1).at;
}

static struct tl_tag take_tag(struct tl_wire *bytes)
{
    const char *name = take_text(bytes);
    return (struct tl_tag){name, take_text(bytes)};
}

bool tl_next_tag(tl_bytes tags, size_t *at, struct tl_tag *tag)
{
    if (*at == tags.count)
        return false;
    struct tl_wire rest = tl_wire_over(tags.items + *at, tags.count - *at);
    *tag = take_tag(&rest);
    *at = tags.count - rest.left;
    return tag->name != NULL && tag->value != NULL;
}

static bool put_tag(tl_bytes *out, struct tl_tag tag)
{
    return TL_APPEND(*out, tag.name, strlen(tag.name) + 1) && TL_APPEND(*out, tag.value, strlen(tag.value) + 1);
}

bool tl_has_other_value(tl_bytes tags, struct tl_tag tag)
{
    struct tl_tag own;
    for (size_t at = 0; tl_next_tag(tags, &at, &own);) {
        if (strcmp(own.name, tag.name) == 0)
            return strcmp(own.value, tag.value) != 0;
    }
    return false;
}

bool tl_set_tag(tl_bytes *tags, struct tl_tag tag, struct tl_error *error)
{
    tl_bytes changed = {0};
    struct tl_tag old;
    size_t others = 0;
    bool is_there = false;
    bool ok = tl_check_tag(tag, error);
    for (size_t at = 0; ok && tl_next_tag(*tags, &at, &old);) {
        bool is_other = strcmp(old.name, tag.name) != 0;
        is_there |= !is_other && strcmp(old.value, tag.value) == 0;
        others += is_other;
        ok = !is_other || put_tag(&changed, old) || tl_no_memory(error);
    }
    ok = ok && (others < TL_MAX_TAGS || tl_fail_with_too_many_tags(error)) &&
         (put_tag(&changed, tag) || tl_no_memory(error));
    tl_array_release(ok && !is_there ? &tags->untyped : &changed.untyped);
    if (ok && !is_there)
        *tags = changed;
    return ok;
}

bool tl_are_tags(struct tl_wire bytes)
{
    for (int count = 0; bytes.left > 0; count++) {
        if (count == TL_MAX_TAGS || !tl_check_tag(take_tag(&bytes), NULL))
            return false;
    }
    return true;
}

bool tl_load_tags(tl_bytes *tags, struct tl_wire bytes, struct tl_error *error)
{
    TL_RELEASE(*tags);
    return TL_APPEND(*tags, bytes.at, bytes.left) || tl_no_memory(error);
}
