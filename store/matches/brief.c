#include "store/matches/brief.h"

#include "timeline/model/anchors.h"

union numbers {
    struct tl_brief brief;
    int64_t all[TL_BRIEF_NUMBERS];
};

/* An append must cost in proportion to its batch, so a match with very many anchors goes without. */
static struct tl_range utc_bounds(const struct tl_timeline *timeline)
{
    enum { MOST_ANCHORS = 256 };
    static const struct tl_range UNKNOWN = {TL_UNKNOWN, TL_UNKNOWN};
    if (timeline->outcome == TL_NO_OUTCOME || timeline->anchors.count > MOST_ANCHORS)
        return UNKNOWN;
    for (size_t i = 0; i < tl_epoch_count(timeline); i++) {
        if (!tl_is_anchored(timeline, tl_epoch_row(timeline, i)))
            return UNKNOWN;
    }
    struct tl_range bounds = tl_utc_range(timeline, 0);
    for (size_t i = 1; i < timeline->anchors.count; i++) {
        struct tl_range range = tl_utc_range(timeline, i);
        bounds = (struct tl_range){tl_min(bounds.from, range.from), tl_max(bounds.to, range.to)};
    }
    return bounds;
}

struct tl_brief tl_brief_of(const struct tl_match *match)
{
    struct tl_summary summary;
    struct tl_durations durations;
    tl_summary_of(&match->timeline, &summary);
    tl_durations_of(&match->timeline, &durations);
    struct tl_range bounds = utc_bounds(&match->timeline);
    struct tl_brief brief = {.next_seq = match->next_seq,
                             .version = match->version,
                             .phase = summary.phase,
                             .paused = summary.paused,
                             .outcome = summary.outcome,
                             .frames = summary.frames,
                             .stored = summary.stored,
                             .digest = (int64_t)summary.digest,
                             .end_utc = summary.end_utc.us,
                             .day = summary.day,
                             .start_utc = summary.start_utc.us,
                             .earliest_utc = bounds.from,
                             .latest_utc = bounds.to};
#define WRITE_DURATION(name) brief.name = durations.name;
    TL_EACH_DURATION(WRITE_DURATION)
    return brief;
}

void tl_summary_in(const struct tl_brief *brief, struct tl_summary *summary, struct tl_durations *durations)
{
    *summary = (struct tl_summary){.phase = (enum tl_phase)brief->phase,
                                   .paused = brief->paused != 0,
                                   .outcome = (enum tl_outcome)brief->outcome,
                                   .day = brief->day,
                                   .start_utc = {brief->start_utc},
                                   .end_utc = {brief->end_utc},
                                   .frames = brief->frames,
                                   .stored = brief->stored,
                                   .digest = (uint64_t)brief->digest};
#define READ_DURATION(name) durations->name = brief->name;
    TL_EACH_DURATION(READ_DURATION)
}

struct tl_brief_text tl_write_brief(const struct tl_brief *brief)
{
    union numbers numbers = {*brief};
    struct tl_brief_text out;
    char *end = out.text;
    for (size_t i = 0; i < TL_BRIEF_NUMBERS; i++) {
        end = numbers.all[i] != TL_UNKNOWN ? tl_put_integer(end, numbers.all[i]) : end;
        *end++ = ',';
    }
    *end = '\0';
    return out;
}

struct tl_brief tl_read_brief(struct tl_slice text)
{
    union numbers numbers;
    size_t at = 0;
    for (size_t i = 0; i < TL_BRIEF_NUMBERS; i++, at++) {
        size_t start = at;
        bool is_negative = at < text.length && text.at[at] == '-';
        uint64_t size = 0;
        for (at += is_negative; at < text.length && text.at[at] != ','; at++)
            size = size * 10 + (uint64_t)(text.at[at] - '0');
        numbers.all[i] = at == start ? TL_UNKNOWN : (int64_t)(is_negative ? 0 - size : size);
    }
    return numbers.brief;
}

int64_t tl_brief_checksum(enum tl_checksum_kind kind, const struct tl_brief *brief, const char *id,
                          struct tl_slice extras)
{
    enum { BOUNDS = 2 };
    union numbers numbers = {*brief};
    size_t count = TL_BRIEF_NUMBERS - (brief->earliest_utc == TL_UNKNOWN ? BOUNDS : 0);
    uint64_t sum = extras.length > 0 ? tl_document_checksum(kind, TL_EXTRAS, extras) : 0;
    return tl_checksum_end(kind, tl_checksum_numbers(kind, sum, numbers.all, count), id, strlen(id));
}
