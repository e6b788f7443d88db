/* A client's gain is its own clock less the server's at receipt. Delay only lowers it, and a wrong rate tilts it. So
 * the audit keeps the highest gain of each second, and looks for five equal parts of the log whose highest gains rise
 * or fall in every move. A step, such as a reconnect or a better route, makes one move only.
 *
 * To bound memory, level n keeps the latest buckets of 2^n seconds, and tries parts of 8 to 15 buckets.
 */
#include "tickline_audit.h"

enum {
    SECOND_US = 1000000,
    LEVELS = 10, /* The longest five parts span over ten hours. */
    PARTS = 5,
    SHORTEST_PART = 2, /* In level 0. */
    LONGEST_PART = 15,
    BUCKETS = PARTS * LONGEST_PART,

    LEAST_CLAIMS = 10,
    LEAST_LOG_US = 10 * SECOND_US,
    MOST_AHEAD_US = 2 * SECOND_US,
    BACKLOG_US = 500000, /* A second this far below the last was held up on its way, */
    LONGEST_BACKLOG_US = 30 * SECOND_US,
    FAST_RISE_US = 700000, /* More than a route can plausibly improve by. */
    SLOW_FALL_US = 3 * SECOND_US,
    US_PER_US_OF_DRIFT = 2000, /* 500 ppm is never held against a client. */
    LEAST_SHARE = 8,           /* Each move has at least an eighth of the whole. */
};

static const int64_t MAX_VALUE = (INT64_C(1) << 53) - 1;
static const int64_t EMPTY = INT64_MIN;

struct point {
    int64_t at_us, gain_us;
};

struct level {
    int64_t newest; /* Buckets are numbered from the epoch's first claim. */
    struct point buckets[BUCKETS];
};

struct tl_audit {
    struct tl_finding finding;
    struct tl_client_claim first, latest, not_ahead;
    int64_t claims_in_epoch;
    struct point second, kept; /* The highest of the second under way, and of the last that was no backlog. */
    struct level levels[LEVELS];
};

_Static_assert(sizeof(struct tl_audit) <= sizeof(struct tl_audit_memory), "an audit fits its memory");

static bool in_range(int64_t value)
{
    return value >= -MAX_VALUE && value <= MAX_VALUE;
}

static int64_t whole(double value)
{
    double most = (double)MAX_VALUE;
    return (int64_t)(value > most ? most : value < -most ? -most : value < 0 ? value - 0.5 : value + 0.5);
}

static double rate_between(struct point from, struct point to)
{
    return to.at_us == from.at_us ? 0 : (double)(to.gain_us - from.gain_us) / (double)(to.at_us - from.at_us);
}

static void find(struct tl_audit *audit, enum tl_audit_verdict verdict, double rate, int64_t since_us)
{
    if (verdict > audit->finding.verdict)
        audit->finding =
            (struct tl_finding){verdict, whole(rate * 1e6), audit->latest.epoch, since_us, audit->finding.claims};
}

/* `sign` is 1 for a rise, and -1 for a fall. */
static bool moves_steadily(const struct point *parts, int64_t sign, int64_t least_us)
{
    int64_t whole_us = sign * (parts[PARTS - 1].gain_us - parts[0].gain_us);
    bool steady = whole_us > least_us + (parts[PARTS - 1].at_us - parts[0].at_us) / US_PER_US_OF_DRIFT;
    for (int i = 1; i < PARTS; i++)
        steady &= sign * (parts[i].gain_us - parts[i - 1].gain_us) * LEAST_SHARE >= whole_us;
    return steady;
}

/* The first part may lie before the change, so it gives the start and has no say in the rate. */
static void judge_parts(struct tl_audit *audit, const struct point *parts)
{
    bool fast = moves_steadily(parts, 1, FAST_RISE_US);
    if (!fast && !moves_steadily(parts, -1, SLOW_FALL_US))
        return;
    struct point last = parts[PARTS - 1];
    double rate = rate_between(parts[1], last);
    int64_t since_us = last.at_us - whole((double)(last.gain_us - parts[0].gain_us) / rate);
    find(audit, fast ? TL_AUDIT_FAST : TL_AUDIT_SLOW, rate,
         since_us > audit->first.received_us ? since_us : audit->first.received_us);
}

static struct point highest(const struct level *level, int64_t from, int64_t count)
{
    struct point best = {0, EMPTY};
    for (int64_t i = from; i < from + count; i++) {
        if (level->buckets[i % BUCKETS].gain_us > best.gain_us)
            best = level->buckets[i % BUCKETS];
    }
    return best;
}

static void judge_level(struct tl_audit *audit, const struct level *level)
{
    int64_t shortest = level == audit->levels ? SHORTEST_PART : LONGEST_PART / 2 + 1;
    for (int64_t length = shortest; length <= LONGEST_PART && PARTS * length <= level->newest + 1; length++) {
        struct point parts[PARTS];
        bool full = true;
        for (int i = 0; i < PARTS; i++) {
            parts[i] = highest(level, level->newest + 1 - (PARTS - i) * length, length);
            full &= parts[i].gain_us != EMPTY;
        }
        if (full)
            judge_parts(audit, parts);
    }
}

static int64_t second_of(const struct tl_audit *audit, int64_t at_us)
{
    return (at_us - audit->first.received_us) / SECOND_US;
}

/* A level is judged when its newest bucket is complete. */
static void add_to_level(struct tl_audit *audit, struct level *level, int64_t bucket, struct point point)
{
    if (bucket > level->newest)
        judge_level(audit, level);
    for (int64_t i = bucket; i > level->newest && i > bucket - BUCKETS; i--)
        level->buckets[i % BUCKETS].gain_us = EMPTY;
    level->newest = bucket;
    if (point.gain_us > level->buckets[bucket % BUCKETS].gain_us)
        level->buckets[bucket % BUCKETS] = point;
}

static void close_second(struct tl_audit *audit)
{
    struct point second = audit->second;
    if (second.gain_us + BACKLOG_US < audit->kept.gain_us && second.at_us - audit->kept.at_us <= LONGEST_BACKLOG_US)
        return;
    audit->kept = second;
    for (int i = 0; i < LEVELS; i++)
        add_to_level(audit, &audit->levels[i], second_of(audit, second.at_us) >> i, second);
}

static void watch_gain(struct tl_audit *audit, struct tl_client_claim claim)
{
    struct point point = {claim.received_us, claim.claimed_us - claim.offset_us - claim.received_us};
    bool same_second =
        audit->claims_in_epoch > 0 && second_of(audit, point.at_us) == second_of(audit, audit->second.at_us);
    if (!same_second && audit->claims_in_epoch > 0)
        close_second(audit);
    if (!same_second || point.gain_us > audit->second.gain_us)
        audit->second = point;
}

static struct point lead_of(struct tl_client_claim claim)
{
    return (struct point){claim.received_us, claim.claimed_us - claim.received_us};
}

/* This needs no offset, so a forged one does not hide it. */
static void watch_lead(struct tl_audit *audit, struct tl_client_claim claim)
{
    if (lead_of(claim).gain_us <= 0)
        audit->not_ahead = claim;
    else if (lead_of(claim).gain_us > MOST_AHEAD_US)
        find(audit, TL_AUDIT_FAST, rate_between(lead_of(audit->not_ahead), lead_of(claim)),
             audit->not_ahead.received_us);
}

static void begin_epoch(struct tl_audit *audit, struct tl_client_claim claim)
{
    audit->first = audit->not_ahead = claim;
    audit->claims_in_epoch = 0;
    audit->kept.gain_us = EMPTY;
    for (int i = 0; i < LEVELS; i++)
        audit->levels[i].newest = -1;
}

struct tl_audit *tl_audit_init(struct tl_audit_memory *memory)
{
    struct tl_audit *audit = (struct tl_audit *)memory;
    *audit = (struct tl_audit){.latest.epoch = -1};
    return audit;
}

bool tl_audit_add(struct tl_audit *audit, struct tl_client_claim claim)
{
    bool opens_epoch = claim.epoch > audit->latest.epoch;
    bool follows = claim.epoch == audit->latest.epoch && claim.received_us >= audit->latest.received_us;
    if (claim.epoch < 0 || !(opens_epoch || follows) || !in_range(claim.epoch) || !in_range(claim.received_us) ||
        !in_range(claim.claimed_us) || !in_range(claim.offset_us))
        return false;
    if (opens_epoch)
        begin_epoch(audit, claim);
    audit->latest = claim;
    audit->finding.claims++;
    watch_gain(audit, claim);
    watch_lead(audit, claim);
    if (++audit->claims_in_epoch >= LEAST_CLAIMS && claim.received_us - audit->first.received_us >= LEAST_LOG_US)
        find(audit, TL_AUDIT_CLEAN, 0, 0);
    return true;
}

void tl_audit_finding_sized(const struct tl_audit *audit, struct tl_finding *finding, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)finding)[i] = i < sizeof audit->finding ? ((const unsigned char *)&audit->finding)[i] : 0;
}
