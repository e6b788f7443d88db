/* What a store keeps of a game server that posts its log: its facts, and what tells a post that is sent again.
 *
 * They are the documents of a match without records, under an unlisted id. So they are committed, cached, checked,
 * copied and shared among nodes as any match is.
 */
#pragma once

#include "formats/servers/facts.h"
#include "store/matches/match.h"

enum { TL_MAX_SERVER_NAME = 64, TL_MAX_SERVERS = 10000, TL_REMEMBERED_POSTS = 8 };

/* These are numbers of one size, as are the next, since they are stored as such. */
struct tl_post {
    int64_t offset; /* In the server's log, or -1 if it does not say. */
    int64_t length, hash, first_line_hash;
    int64_t facts_before, shown_before;
};

struct tl_server_status {
    int64_t posted_us; /* By the service's calendar. */
    int64_t shown;     /* The number of its latest match, or 0. */
};

struct tl_game_server {
    struct tl_facts facts;
    struct tl_server_status status;
    struct tl_post posts[TL_REMEMBERED_POSTS]; /* The latest first. */
    size_t stored_facts;                       /* Those that the documents have, as they are here. */
};

struct tl_server_id {
    char text[TL_MAX_ID + 1];
};

struct tl_server_id tl_id_of_server(const char *name);
struct tl_server_id tl_id_of_servers_match(const char *name, int64_t number);

/* Release the facts whatever the result. One that does not exist has none. */
bool tl_load_game_server(const struct tl_match *match, struct tl_game_server *server, struct tl_error *error);
bool tl_save_game_server(const struct tl_game_server *server, struct tl_match *draft, struct tl_error *error);

struct tl_store;

struct tl_listed_server {
    const char *name;
    int64_t posted_us, shown;
    const char *map;
};

/* In the order of their names. */
bool tl_each_game_server(struct tl_store *store, void (*visit)(void *context, const struct tl_listed_server *server),
                         void *context, struct tl_error *error);
/* The greatest N of any match NAME-N, or 0. */
bool tl_last_number_of(struct tl_store *store, const char *name, int64_t *number, struct tl_error *error);
bool tl_count_game_servers(struct tl_store *store, int64_t *count, struct tl_error *error);
