#include "store/matches/match.h"

#include <assert.h>
#include <stdio.h>

#include "base/error.h"

void tl_match_drop_attachments(struct tl_match *match)
{
    for (size_t i = 0; i < match->attachments.count; i++)
        TL_RELEASE(match->attachments.items[i].bytes);
    TL_RELEASE(match->attachments);
}

static void destroy(struct tl_cached *cached)
{
    struct tl_match *match = (struct tl_match *)cached;
    tl_timeline_release(&match->timeline);
    for (size_t i = 0; i < match->documents.count; i++)
        TL_RELEASE(match->documents.items[i].body);
    TL_RELEASE(match->documents);
    tl_match_drop_attachments(match);
    free(match);
}

struct tl_match *tl_match_new(const char *id)
{
    struct tl_match *match = calloc(1, sizeof *match);
    if (match == NULL)
        return NULL;
    snprintf(match->id, sizeof match->id, "%s", id);
    match->cached =
        (struct tl_cached){.users = 1, .destroy = destroy, .key = match->id, .key_length = strlen(match->id)};
    match->timeline = tl_timeline_empty();
    return match;
}

struct tl_match *tl_match_copy(const struct tl_match *match)
{
    struct tl_match *copy = tl_match_new(match->id);
    if (copy == NULL)
        return NULL;
    copy->incarnation = match->incarnation;
    copy->revision = match->revision;
    copy->version = match->version;
    copy->log_revision = match->log_revision;
    copy->log_crc = match->log_crc;
    copy->next_seq = match->next_seq;
    copy->last_body = match->last_body;
    copy->arrival = match->arrival;
    copy->timeline = tl_timeline_copy(&match->timeline);
    if (match->documents.count > 0 && !TL_APPEND(copy->documents, match->documents.items, match->documents.count)) {
        tl_match_release(copy);
        return NULL;
    }
    for (size_t i = 0; i < copy->documents.count; i++)
        tl_array_share(copy->documents.items[i].body.untyped);
    return copy;
}

const struct tl_document *tl_match_document(const struct tl_match *match, const char *name)
{
    for (size_t i = 0; i < match->documents.count; i++) {
        if (strcmp(match->documents.items[i].name, name) == 0)
            return &match->documents.items[i];
    }
    return NULL;
}

bool tl_match_set_document(struct tl_match *draft, const char *name, const void *body, size_t length)
{
    struct tl_document *old = (struct tl_document *)tl_match_document(draft, name);
    if (old != NULL) {
        TL_RELEASE(old->body);
        *old = draft->documents.items[--draft->documents.count];
    }
    struct tl_document document = {.checksum = tl_document_checksum(TL_CRC, name, (struct tl_slice){body, length})};
    snprintf(document.name, sizeof document.name, "%s", name);
    if (length == 0 || (TL_APPEND(document.body, body, length) && TL_PUSH(draft->documents, document)))
        return true;
    TL_RELEASE(document.body);
    return false;
}

bool tl_match_set_numbers(struct tl_match *draft, const char *name, const int64_t *numbers, size_t count)
{
    enum { MOST_NUMBERS = 8 };
    uint8_t bytes[MOST_NUMBERS * TL_VARINT_MAX];
    uint8_t *end = bytes;
    assert(count <= MOST_NUMBERS);
    for (size_t i = 0; i < count; i++)
        end = tl_put_signed(end, numbers[i]);
    return tl_match_set_document(draft, name, bytes, (size_t)(end - bytes));
}

bool tl_get_numbers(const struct tl_document *document, int64_t *numbers, size_t count)
{
    if (document == NULL)
        return false;
    struct tl_wire bytes = tl_wire_over(document->body.items, document->body.count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = tl_get_signed(&bytes);
    return true;
}

bool tl_match_attach(struct tl_match *draft, enum tl_attached kind, const char *name, int64_t number, tl_bytes bytes)
{
    struct tl_attachment attachment = {kind, .number = number, .bytes = bytes};
    snprintf(attachment.name, sizeof attachment.name, "%s", name);
    if (!TL_PUSH(draft->attachments, attachment))
        return false;
    tl_array_share(bytes.untyped);
    return true;
}

struct tl_match *tl_match_share(struct tl_match *match)
{
    if (match != NULL)
        atomic_fetch_add(&match->cached.users, 1);
    return match;
}

void tl_match_release(struct tl_match *match)
{
    tl_cached_release((struct tl_cached *)match);
}

struct tl_cached *tl_match_weighed(struct tl_match *match)
{
    match->cached.weight = sizeof *match + tl_timeline_weight(&match->timeline);
    for (size_t i = 0; i < match->documents.count; i++)
        match->cached.weight += sizeof(struct tl_document) + match->documents.items[i].body.count;
    return &match->cached;
}

bool tl_no_such_match(const char *id, struct tl_error *error)
{
    return tl_fail(error, TL_NO_SUCH_MATCH, "there is no match \"%s\"; GET /v1/matches lists those that there are", id);
}
