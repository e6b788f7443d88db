#include "http/request/overload.h"

#include <string.h>

#include "store/store.h"
#include "timeline/tkl/block.h"

/* The first is a fraction of a second's work for SQLite, and about a second's for PostgreSQL. */
enum { MOST_WAITING = 16000, MOST_WAITING_WITH_ENDS = 3 * MOST_WAITING };

enum tl_load tl_load_of(const struct tl_server *server)
{
    size_t waiting = tl_store_waiting_jobs(server->store);
    return waiting < MOST_WAITING ? TL_TAKES_ALL : waiting < MOST_WAITING_WITH_ENDS ? TL_TAKES_ENDS : TL_TAKES_NONE;
}

static bool has_word(struct tl_slice text, const char *word)
{
    size_t length = strlen(word);
    for (size_t i = 0; i + length <= text.length; i++) {
        if ((text.at[i] | ' ') == *word && strncasecmp(text.at + i, word, length) == 0)
            return true;
    }
    return false;
}

/* Text is not parsed for this, so a label may pass for an end. That only lets one more batch in. */
static bool may_end_match(struct tl_slice body)
{
    enum { MOST_SEARCHED = 256 << 10 };
    struct tl_wire bytes = tl_wire_over(body.at, body.length);
    if (body.length > MOST_SEARCHED)
        return false;
    return tl_has_magic(bytes) ? tl_blocks_end_match(bytes) : has_word(body, "end") || has_word(body, "abandon");
}

bool tl_check_load(enum tl_load load, struct tl_slice body, struct tl_error *error)
{
    return load == TL_TAKES_ALL || (load == TL_TAKES_ENDS && may_end_match(body)) ||
           tl_fail(error, TL_UNAVAILABLE, "the service is offered more than it can store; retry with the same seq");
}
