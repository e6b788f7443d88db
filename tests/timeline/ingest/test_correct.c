/* A corrected match against one that was recorded rightly in the first place. */
#include "tests/support.h"
#include "timeline/ingest/append.h"
#include "timeline/model/stretches.h"

enum { MATCHES = 500, MOST_EDITS = 4 };

/* A record as a game would send it. A restore knows the instant that it goes back to. */
struct sent {
    struct tl_record record;
    struct tl_instant instant, target;
    bool has_target;
    int64_t number; /* TL_UNKNOWN unless it is a stored event. */
};

struct model {
    TL_ARRAY(struct sent) log;
    struct tl_timeline *so_far;
    int64_t events;
};

static void append(struct tl_timeline *timeline, struct tl_record record)
{
    struct tl_error error;
    assert_ok(tl_timeline_append(timeline, &record, 1, TL_BACKWARDS_REFUSE, &error), error);
}

static struct tl_record bare_time(struct tl_instant instant)
{
    return (struct tl_record){.has = TL_HAS_SESSION, .session = instant.session};
}

static void note_sent(void *context, const struct tl_record *record)
{
    struct model *model = context;
    bool is_event = record->event != TL_NO_EVENT || (record->has & TL_HAS_HUD);
    int64_t epoch = record->has & TL_HAS_EPOCH ? record->epoch : model->so_far->epoch.number;
    struct sent sent = {*record, {epoch, record->session}, .number = is_event ? model->events++ : TL_UNKNOWN};
    struct tl_summary summary;
    struct tl_position target;
    tl_summary_of(model->so_far, &summary);
    if (record->paused == (record->event == TL_RESTORE && summary.paused))
        sent.record.has &= ~(unsigned)TL_HAS_PAUSED;
    if (record->event == TL_RESTORE) {
        append(model->so_far, bare_time(sent.instant));
        sent.has_target = tl_seek(model->so_far, tl_by_match(record->match), &target, NULL);
        sent.target = sent.has_target ? target.instant : sent.instant;
    }
    append(model->so_far, *record);
    require(TL_PUSH(model->log, sent));
}

static int compare(struct tl_instant a, struct tl_instant b)
{
    return a.epoch != b.epoch ? tl_compare(a.epoch, b.epoch) : tl_compare(a.session.us, b.session.us);
}

static bool goes_before(struct tl_instant instant, const struct sent *other)
{
    int order = compare(instant, other->instant);
    return order < 0 || (order == 0 && (other->record.event == TL_END || other->record.event == TL_ABANDON));
}

static void insert(struct model *model, struct sent sent, struct tl_instant instant)
{
    size_t at = 0;
    while (at < model->log.count && !goes_before(instant, &model->log.items[at]))
        at++;
    sent.instant = instant;
    sent.number = TL_UNKNOWN;
    sent.record.has |= TL_HAS_SESSION;
    sent.record.session = instant.session;
    require(TL_PUSH(model->log, sent));
    memmove(model->log.items + at + 1, model->log.items + at, (model->log.count - 1 - at) * sizeof sent);
    model->log.items[at] = sent;
}

/* Gives what an edit leaves to be put in at its instant. */
static struct sent take_out(struct model *model, const struct tl_edit *edit)
{
    if (edit->kind == TL_EDIT_ADD)
        return (struct sent){*edit->record};
    struct sent *sent = model->log.items;
    while (sent->number != edit->number)
        sent++;
    struct sent taken = *sent;
    if (edit->kind == TL_EDIT_RELABEL)
        *(sent->record.event != TL_NO_EVENT ? &sent->record.label : &sent->record.hud_label) = edit->label;
    else
        *sent = (struct sent){bare_time(sent->instant), sent->instant, .number = TL_UNKNOWN};
    return taken;
}

static void edit_model(struct model *model, const struct tl_edit *edits, size_t count)
{
    struct sent taken[MOST_EDITS];
    for (size_t i = 0; i < count; i++)
        taken[i] = take_out(model, &edits[i]);
    for (size_t i = 0; i < count; i++) {
        if (edits[i].kind == TL_EDIT_ADD || edits[i].kind == TL_EDIT_MOVE)
            insert(model, taken[i], edits[i].instant);
    }
}

static bool record_model(const struct model *model, struct tl_timeline *timeline, struct tl_error *error)
{
    for (const struct sent *sent = model->log.items; sent < model->log.items + model->log.count; sent++) {
        struct tl_record record = sent->record;
        struct tl_position target;
        if (sent->has_target)
            append(timeline, bare_time(sent->instant));
        if (sent->has_target &&
            tl_seek(timeline, tl_by_session(sent->target.epoch, sent->target.session), &target, NULL))
            record.match.us = target.phase == TL_LOBBY ? 0 : target.match.us;
        if (!tl_timeline_append(timeline, &record, 1, TL_BACKWARDS_REFUSE, error))
            return false;
    }
    return true;
}

/* Often that of another record, since order at one instant is the hard part. */
static struct tl_instant draw_instant(uint64_t *seed, const struct model *model)
{
    size_t at = (size_t)draw(seed, (int64_t)model->log.count);
    while (draw(seed, 8) > 0 && at + 1 < model->log.count && model->log.items[at].record.has & TL_HAS_FRAME)
        at += (size_t)draw(seed, (int64_t)(model->log.count - at));
    struct tl_instant instant = model->log.items[at].instant;
    if (draw(seed, 2) && at + 1 < model->log.count && model->log.items[at + 1].instant.epoch == instant.epoch)
        instant.session.us += draw(seed, model->log.items[at + 1].instant.session.us - instant.session.us + 1);
    return instant;
}

/* No two edits name one event. */
static size_t draw_edits(uint64_t *seed, const struct model *model, struct tl_edit *edits)
{
    static const struct tl_record ADDED[] = {
        {.event = TL_PAUSE, .label = "technical"},
        {.event = TL_RESUME},
        {.event = TL_START},
        {.event = TL_RESTART},
        {.event = TL_PERIOD, .label = "overtime"},
        {TL_HAS_MATCH, TL_RESTORE, .match = {SECONDS(1)}},
        {TL_HAS_HUD, .hud = {SECONDS(40)}, .hud_runs = TL_HUD_DOWN, .hud_by = TL_HUD_BY_FRAMES, .hud_exact = true}};
    size_t count = (size_t)draw(seed, tl_min(MOST_EDITS, model->events) + 1);
    int64_t first = draw(seed, model->events);
    for (size_t i = 0; i < count; i++) {
        edits[i] =
            (struct tl_edit){(enum tl_edit_kind)(1 + draw(seed, 4)), (first + (int64_t)i) % model->events, "ruled"};
        edits[i].instant = draw_instant(seed, model);
        edits[i].record = &ADDED[draw(seed, TL_COUNT(ADDED))];
    }
    return count;
}

static bool check_match(uint64_t seed)
{
    record_list records = random_match(seed);
    struct tl_timeline *original = timeline_from(records, records.count);
    struct model model = {.so_far = tl_timeline_new(NULL)};
    struct tl_edit edits[MOST_EDITS];
    struct tl_error error;
    struct tl_error refusal;
    require(tl_batch_add_here(&(struct tl_batch){.draft = original}, &(struct tl_record){.event = TL_END}, NULL) &&
            tl_update_stretches(original, NULL));
    assert_ok(tl_each_record(original, note_sent, &model, &error), error);
    seed = ~seed << 24;
    size_t count = draw_edits(&seed, &model, edits);
    edit_model(&model, edits, count);

    struct tl_timeline *right = tl_timeline_new(NULL);
    struct tl_timeline *corrected = tl_timeline_correct(original, edits, count, &error);
    bool is_accepted = record_model(&model, right, &refusal);
    if (is_accepted) {
        assert_ok(corrected != NULL, error);
        assert_same_answers(corrected, right);
        require(corrected->digest == right->digest && (count > 0 || corrected->digest == original->digest));
    } else {
        require(corrected == NULL && error.code == refusal.code && error.line >= 1 && error.line <= (int64_t)count);
    }
    tl_timeline_free(original);
    tl_timeline_free(corrected);
    tl_timeline_free(right);
    tl_timeline_free(model.so_far);
    TL_RELEASE(model.log);
    TL_RELEASE(records);
    return is_accepted;
}

static void a_corrected_match_equals_one_that_was_recorded_rightly(void **state)
{
    (void)state;
    int accepted = 0;
    for (uint64_t seed = 0; seed < MATCHES; seed++)
        accepted += check_match(seed);
    require(accepted > MATCHES / 2 && accepted < MATCHES);
}

static void a_restore_inside_a_dropped_pause_does_not_bring_it_back(void **state)
{
    (void)state;
    struct tl_timeline *original =
        timeline_of("{'session_s':0,'event':'start'}{'session_s':60,'event':'pause'}"
                    "{'session_s':70,'event':'restore','match':30}{'session_s':100,'event':'end'}");
    struct tl_edit drop = {TL_EDIT_DROP, 1};
    struct tl_timeline *corrected = tl_timeline_correct(original, &drop, 1, NULL);
    assert_answer(corrected, "durations", "{'match_us':60000000,'paused_us':0,'superseded_us':40000000}");
    assert_answer(original, "durations", "{'match_us':30000000,'paused_us':40000000}");
    tl_timeline_free(corrected);
    tl_timeline_free(original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_corrected_match_equals_one_that_was_recorded_rightly),
        cmocka_unit_test(a_restore_inside_a_dropped_pause_does_not_bring_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
