#include "store/servers/posting.h"

#include "formats/servers/forget.h"
#include "formats/servers/lines.h"
#include "formats/servers/match.h"
#include "formats/servers/phrases.h"
#include "store/attached/judged.h"
#include "store/attached/merge.h"

enum { MOST_FACTS = 20000, MOST_FACTS_IN_POST = 100000 };

void tl_posting_release(struct tl_posting *posting)
{
    tl_facts_release(&posting->server.facts);
    tl_server_verdict_release(&posting->verdict);
    TL_RELEASE(posting->due);
}

/* Posts that are sent again */

static int64_t hash_of(struct tl_slice lines, size_t length)
{
    return (int64_t)(tl_hash_bytes(0, lines.at, length) >> 1);
}

static struct tl_post post_of(const struct tl_posting *posting)
{
    struct tl_slice lines = posting->lines;
    const char *end = memchr(lines.at, '\n', lines.length);
    const struct tl_game_server *server = &posting->server;
    return (struct tl_post){posting->offset,
                            (int64_t)lines.length,
                            hash_of(lines, lines.length),
                            hash_of(lines, end != NULL ? (size_t)(end - lines.at) : lines.length),
                            (int64_t)server->facts.list.count,
                            server->status.shown};
}

/* A server that got no reply sends the same bytes again, with more after them. Offsets begin again with each map, and
 * some servers send none, so it is the bytes that tell. A shorter post at the same offset is one that was overtaken. */
static bool repeats(const struct tl_posting *posting, const struct tl_post *post, const struct tl_post *earlier)
{
    if (earlier->length == 0 || earlier->first_line_hash != post->first_line_hash)
        return false;
    if (post->length < earlier->length)
        return post->offset > 0 && post->offset == earlier->offset;
    return (post->offset <= 0 || post->offset == earlier->offset) &&
           hash_of(posting->lines, (size_t)earlier->length) == earlier->hash;
}

/* Gives the post since whose beginning the matches may not have been written. That is the one before this, since the
 * service may have stopped between a post's facts and its matches. */
static struct tl_post skip_repeated(struct tl_posting *posting, struct tl_post *post)
{
    const struct tl_post *posts = posting->server.posts;
    posting->skipped_bytes = 0;
    for (const struct tl_post *earlier = posts; earlier < posts + TL_REMEMBERED_POSTS; earlier++) {
        if (!repeats(posting, post, earlier))
            continue;
        posting->skipped_bytes = (size_t)tl_max((int64_t)posting->skipped_bytes, tl_min(earlier->length, post->length));
        post->facts_before = tl_min(post->facts_before, earlier->facts_before);
        post->shown_before = tl_max(post->shown_before, earlier->shown_before);
    }
    return (struct tl_post){.facts_before = tl_min(post->facts_before, posts->facts_before),
                            .shown_before = tl_max(post->shown_before, posts->shown_before)};
}

/* Reading */

static bool read_tick(const struct tl_posting *posting, struct tl_facts *facts, struct tl_calendar calendar,
                      bool has_news)
{
    enum { LONGEST_HELD_S = 60 };
    int64_t us = facts->state.latest_us;
    int64_t stamped_us;
    if (posting->last_tick < 0)
        return true;
    calendar.latest_us = us;
    if (tl_read_stamp(posting->stamp, &stamped_us) && tl_to_utc(&calendar, stamped_us, &stamped_us, NULL) &&
        stamped_us >= us && stamped_us <= us + LONGEST_HELD_S * TL_SECOND_US)
        us = stamped_us;
    return tl_note_tick(facts, us, (int32_t)posting->last_tick, has_news);
}

static bool read_post(struct tl_posting *posting, struct tl_error *error)
{
    struct tl_facts *facts = &posting->server.facts;
    struct tl_calendar calendar = {posting->zone};
    struct tl_line_reader reader = {facts, &calendar, .takes_any_time = true};
    struct tl_input input = {.window = posting->lines};
    size_t count = facts->list.count;
    tl_input_skip(&input, posting->skipped_bytes);
    if (!tl_read_lines(&reader, &input, error))
        return false;
    if (reader.stamped == 0)
        return true;
    if (facts->list.count - count > MOST_FACTS_IN_POST)
        return tl_fail(error, TL_TOO_LARGE, "a post tells of at most 100,000 events; push the server's log as a file");
    return ((facts->state.map != 0 || tl_note_map(facts, posting->map)) &&
            read_tick(posting, facts, calendar, facts->list.count > count)) ||
           tl_no_memory(error);
}

/* Judging */

static bool make_room(struct tl_game_server *server)
{
    int64_t dropped = (int64_t)server->facts.list.count;
    if (dropped <= MOST_FACTS)
        return true;
    if (!tl_forget_oldest(&server->facts, MOST_FACTS / 2))
        return false;
    dropped -= (int64_t)server->facts.list.count;
    server->stored_facts = 0;
    for (struct tl_post *post = server->posts; post < server->posts + TL_REMEMBERED_POSTS; post++)
        post->facts_before = tl_max(0, post->facts_before - dropped);
    return true;
}

static bool list_due(struct tl_posting *posting, struct tl_post since)
{
    const struct tl_facts *facts = &posting->server.facts;
    struct tl_facts then = *facts;
    struct tl_server_verdict was = {0};
    then.list.count = (size_t)since.facts_before;
    then.state.latest_us = then.list.count > 0 ? TL_LAST(then.list)->us : 0;
    bool ok = tl_judge(facts, &posting->verdict) && tl_judge(&then, &was);
    size_t shown = tl_count_shown(&posting->verdict);
    int64_t number = facts->state.matches_before + 1;
    for (size_t i = 0; ok && i < shown; i++, number++) {
        if (tl_may_have_changed(facts, tl_shown_match(&posting->verdict, i),
                                i < was.matches.count ? &was.matches.items[i] : NULL, then.list.count))
            ok = TL_PUSH(posting->due, number);
    }
    posting->server.status.shown = number - 1;
    for (; ok && number <= since.shown_before; number++)
        ok = TL_PUSH(posting->due, number);
    tl_server_verdict_release(&was);
    return ok;
}

/* A post that tells nothing, in the same second as the last, leaves nothing to keep. If it is sent again, it is as new.
 */
enum tl_action tl_take_post(struct tl_posting *posting, struct tl_match *draft, struct tl_error *error)
{
    struct tl_game_server *server = &posting->server;
    struct tl_log_state *state = &server->facts.state;
    tl_posting_release(posting);
    if (!tl_load_game_server(draft, server, error) || !(make_room(server) || tl_no_memory(error)))
        return TL_REFUSE;
    if (draft->revision == 0)
        state->matches_before = server->status.shown = posting->taken_ids;
    struct tl_log_state before = *state;
    size_t count = server->facts.list.count;
    struct tl_post post = post_of(posting);
    struct tl_post since = skip_repeated(posting, &post);
    if (!read_post(posting, error))
        return TL_REFUSE;
    bool is_news = server->facts.list.count > count ||
                   state->latest_us / TL_SECOND_US != before.latest_us / TL_SECOND_US || state->game != before.game ||
                   state->is_closed != before.is_closed;
    if (!is_news && posting->skipped_bytes == 0)
        return TL_LEAVE;
    if (!list_due(posting, since)) {
        tl_no_memory(error);
        return TL_REFUSE;
    }
    if (!is_news)
        return TL_LEAVE;
    memmove(server->posts + 1, server->posts, sizeof server->posts - sizeof *server->posts);
    server->posts[0] = post;
    server->status.posted_us = posting->now_us;
    return tl_save_game_server(server, draft, error) ? TL_WRITE : TL_REFUSE;
}

enum tl_action tl_give_verdict(const struct tl_posting *posting, int64_t number, struct tl_store *store,
                               struct tl_match *draft, struct tl_error *error)
{
    const struct tl_facts *facts = &posting->server.facts;
    if (number > posting->server.status.shown)
        return draft->revision == 0 ? TL_LEAVE : tl_withdraw(draft, tl_source_of_facts(facts), error);
    struct tl_timeline file = tl_timeline_empty();
    struct tl_reading reading = {.batch.draft = &file, .unfinished = true};
    struct tl_merge merge = {store, draft, .error = error};
    const struct tl_server_match *match =
        tl_shown_match(&posting->verdict, (size_t)(number - facts->state.matches_before - 1));
    bool ok = tl_write_server_match(&reading, facts, &posting->verdict, match, error) &&
              tl_merge_file(&merge, &file, posting->now_us);
    tl_merge_release(&merge);
    tl_reading_release(&reading);
    tl_timeline_release(&file);
    return !ok ? TL_REFUSE : merge.has_changed ? TL_WRITE : TL_LEAVE;
}
