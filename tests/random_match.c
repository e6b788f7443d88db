/* Seeded matches for the property and fault tests. */
#include "tests/support.h"

static struct tl_record random_record(uint64_t *seed, const struct tl_timeline *so_far)
{
    static const enum tl_event EVENTS[] = {TL_START,    TL_START,    TL_PAUSE,   TL_PAUSE, TL_RESUME,
                                           TL_RESUME,   TL_RESUME,   TL_RESTORE, TL_MARK,  TL_PERIOD,
                                           TL_NO_EVENT, TL_NO_EVENT, TL_NO_EVENT};
    static const int64_t STEPS_US[] = {0, 0, 1, 15625, 1000000, 47000000};
    struct tl_durations durations;
    tl_durations_of(so_far, &durations);
    struct tl_record record = {.has = (draw(seed, 12) == 0 ? TL_HAS_EPOCH : 0) |
                                      (draw(seed, 6) > 0 ? TL_HAS_SESSION : 0) | (draw(seed, 2) ? TL_HAS_FRAME : 0) |
                                      (draw(seed, 5) == 0 ? TL_HAS_UTC : 0) | TL_HAS_MATCH |
                                      (tl_is_empty(so_far) || draw(seed, 12) == 0 ? TL_HAS_TICK_RATE : 0)};
    record.event = draw(seed, 60) == 0 ? TL_END : EVENTS[draw(seed, TL_COUNT(EVENTS))];
    record.label = draw(seed, 3) == 0 ? "r\xC3\xA9sum\xC3\xA9" : NULL;
    record.epoch = so_far->epoch.number + 1;
    record.session.us = so_far->epoch.to_us + STEPS_US[draw(seed, TL_COUNT(STEPS_US))];
    record.frame = so_far->epoch.last.frame + draw(seed, 3) * draw(seed, 200);
    record.utc.us = SECONDS(1772409500) + record.session.us + SECONDS(40) * draw(seed, 3);
    record.tick_rate = draw(seed, 2) ? 64 : 22.4;
    record.match.us = durations.match_us * draw(seed, 6) / 4;
    return record;
}

static struct tl_record with_cues(uint64_t *seed, struct tl_record record)
{
    record.event = record.event == TL_START && draw(seed, 3) == 0 ? TL_RESTART : record.event;
    record.has |= draw(seed, 3) == 0 ? TL_HAS_HUD : 0;
    record.hud.us = SECONDS(draw(seed, 4) * 40 - 40);
    record.hud_runs = (enum tl_hud_runs)draw(seed, TL_HUD_STILL + 1);
    record.hud_by = (enum tl_hud_by)draw(seed, TL_HUD_BY_FRAMES + 1);
    record.hud_label = (const char *[]){NULL, NULL, "round", "\"bomb\""}[draw(seed, 4)];
    return record;
}

static void offer(record_list *records, struct tl_timeline *so_far, struct tl_record record)
{
    if (tl_timeline_append(so_far, &record, 1, TL_BACKWARDS_REFUSE, NULL))
        require(TL_PUSH(*records, record));
}

record_list random_match(uint64_t seed)
{
    record_list records = {0};
    struct tl_timeline so_far = tl_timeline_empty();
    bool has_cues = seed % 2 == 1;
    uint64_t cue_seed = ~seed << 32;
    seed <<= 32;
    for (int64_t left = 5 + draw(&seed, 35); left > 0 || records.count == 0; left--) {
        struct tl_record record = random_record(&seed, &so_far);
        offer(&records, &so_far, has_cues ? with_cues(&cue_seed, record) : record);
        int64_t jitter_us = 1 + draw(&seed, 2) * 300;
        for (int64_t run = draw(&seed, 16) == 0 ? draw(&seed, 5000) : 0; run > 0; run--)
            offer(&records, &so_far,
                  (struct tl_record){.has = TL_HAS_FRAME | TL_HAS_SESSION,
                                     .frame = so_far.epoch.last.frame + 1,
                                     .session = {so_far.epoch.to_us + 15625 + draw(&seed, jitter_us)}});
    }
    tl_timeline_release(&so_far);
    return records;
}

record_list long_match(void)
{
    for (uint64_t seed = 0;; seed++) {
        record_list records = random_match(seed);
        if (records.count > 9000)
            return records;
        TL_RELEASE(records);
    }
}
