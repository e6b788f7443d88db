/* A match at one revision. Once the store has handed it out, it never changes. */
#pragma once

#include "base/hash.h"
#include "base/id.h"
#include "store/matches/cache.h"
#include "store/matches/checksums.h"
#include "timeline/query/live.h"

/* Something that is kept with a match under a name, such as a video. */
struct tl_document {
    char name[TL_MAX_ID + 16];
    tl_bytes body;
    uint64_t checksum; /* Its CRC, which every write of the match's row needs. */
};

/* Empty for NULL. */
static inline struct tl_slice tl_text_of(const struct tl_document *document)
{
    return document != NULL ? (struct tl_slice){(const char *)document->body.items, document->body.count}
                            : (struct tl_slice){0};
}

static inline uint64_t tl_document_checksum(enum tl_checksum_kind kind, const char *name, struct tl_slice body)
{
    return tl_checksum_bytes(kind, tl_checksum_bytes(kind, 0, name, strlen(name)), body.at, body.length);
}

/* The document that lists show, a JSON object. Its "tags" are what lists can be filtered by. It is kept in the match's
 * own row. */
#define TL_EXTRAS "extras"

/* A match has this document once its chunks have been replaced, as by thinning. Each change to it replaces them again.
 */
#define TL_REWRITTEN "thinned"

/* What is too large to load with a match lies in tables beside it, as numbered rows under a name (attachments.h). */
enum tl_attached { TL_ATTACHED_CLAIMS, TL_ATTACHED_VERSIONS, TL_ATTACHED_ANNOTATIONS };

struct tl_attachment {
    enum tl_attached kind;
    char name[TL_MAX_ID + 1];
    int64_t number;
    tl_bytes bytes; /* With none, it removes every row under the name. */
};

struct tl_match {
    struct tl_cached cached;
    char id[TL_MAX_ID + 1];
    int64_t incarnation;  /* New when the id is created again. */
    int64_t revision;     /* Raised by every change. 0 in the draft of a match that does not exist. */
    int64_t version;      /* Raised by every correction, which replaces the log. */
    int64_t log_revision; /* The latest that wrote to the log. */
    uint32_t log_crc;     /* The CRC-32 of that log. */
    int64_t next_seq;
    uint64_t last_body;        /* The hash of the latest batch, which tells a retry from a clash. */
    struct tl_arrival arrival; /* When that came, by the service's calendar. */
    struct tl_timeline timeline;
    TL_ARRAY(struct tl_document) documents;
    TL_ARRAY(struct tl_attachment) attachments; /* What a draft adds. They are written once, and not copied. */
};

/* Each is NULL if memory runs out. */
struct tl_match *tl_match_new(const char *id);
struct tl_match *tl_match_copy(const struct tl_match *match);

/* Both take NULL too. */
struct tl_match *tl_match_share(struct tl_match *match);
void tl_match_release(struct tl_match *match);

/* NULL if there is none. */
const struct tl_document *tl_match_document(const struct tl_match *match, const char *name);
/* Sets a draft's document, or with no bytes removes it. False if memory runs out. */
bool tl_match_set_document(struct tl_match *draft, const char *name, const void *body, size_t length);

/* The same for a document that is a few numbers. Getting them is false if the document is NULL. */
bool tl_match_set_numbers(struct tl_match *draft, const char *name, const int64_t *numbers, size_t count);
bool tl_get_numbers(const struct tl_document *document, int64_t *numbers, size_t count);

/* Shares the bytes. False if memory runs out. */
bool tl_match_attach(struct tl_match *draft, enum tl_attached kind, const char *name, int64_t number, tl_bytes bytes);

/* Notes how much memory the match takes, and gives it as an item for the cache. Call it after the last edit. */
struct tl_cached *tl_match_weighed(struct tl_match *match);
/* Frees the rows that a draft added, once a commit has written them and the draft has become the match. */
void tl_match_drop_attachments(struct tl_match *match);

bool tl_no_such_match(const char *id, struct tl_error *error);

/* A job's draft may be of a match that does not exist. */
static inline bool tl_check_exists(const struct tl_match *draft, struct tl_error *error)
{
    return draft->revision > 0 || tl_no_such_match(draft->id, error);
}
