/* Judges which matches a server's facts hold, by the game's own score.
 *
 * Each round that was decided goes on from an earlier one, or from 0:0. So rounds make trees, and a tree may be a
 * match. Its official rounds are those that lead to its tip, the round on which it last stood. A backup moves the tip,
 * in whichever tree has a round with its score.
 */
#pragma once

#include "formats/servers/facts.h"

/* Facts and rounds are named by their places in their arrays. */
enum { TL_NOWHERE = -1 };

/* What the server has been told to do, as of some fact. */
struct tl_conditions {
    int32_t settings[TL_SERVER_SETTINGS]; /* -1 if the log has not said. */
    int32_t map;
    unsigned pauses; /* The enum tl_pause_cause of each that has been called and not lifted. */
    bool is_warm_up;
};

/* Those at a log's beginning, where no setting is known. */
struct tl_conditions tl_first_conditions(void);
void tl_follow_conditions(struct tl_conditions *conditions, struct tl_fact fact);

struct tl_round {
    int32_t begin, end; /* Facts. The end is TL_NOWHERE until something follows the result. */
    int32_t before;     /* The round that it goes on from. */
    int32_t number, score, tree;
};

struct tl_server_match {
    int32_t first; /* The fact at which its lobby begins. */
    int32_t start; /* That at which its first round does, or TL_NOWHERE. */
    int32_t last;  /* That at which it ended or was left, or TL_NOWHERE while it is being played. */
    int32_t tip;
    int32_t undecided; /* Where a round without a result begins that follows the tip, or TL_NOWHERE. */
    int32_t fights;    /* The rounds in which somebody was killed. */
    int32_t map;
    enum tl_outcome outcome;
    bool lacks_start;
    struct tl_conditions conditions; /* Just before its start. */
};

struct tl_server_verdict {
    TL_ARRAY(struct tl_round) rounds;
    TL_ARRAY(struct tl_server_match) matches; /* In the order of their starts. */
    /* What has come since the last match, and is none so far. A live server shows it if it `looks_like_one`. */
    struct tl_server_match latest;
    bool looks_like_one;
};

/* False if memory runs out. Release the verdict in any case. */
bool tl_judge(const struct tl_facts *facts, struct tl_server_verdict *verdict);
void tl_server_verdict_release(struct tl_server_verdict *verdict);

/* How many a live server shows. */
static inline size_t tl_count_shown(const struct tl_server_verdict *verdict)
{
    return verdict->matches.count + verdict->looks_like_one;
}

/* The first that is not shown is what has come since the last match. */
static inline const struct tl_server_match *tl_shown_match(const struct tl_server_verdict *verdict, size_t index)
{
    return index < verdict->matches.count ? &verdict->matches.items[index] : &verdict->latest;
}
