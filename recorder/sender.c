#include "recorder/sender.h"

#include "client/batches.h"
#include "recorder/members.h"
#include "system/clocks.h"

enum {
    INTERVAL_MS = 1000,
    FIRST_REST_MS = 100,
    MOST_SHARED_RECORDS = 4096, /* A match that is further behind gets requests of its own. */
    MOST_UPLOAD_IDS = 1000,
    MOST_LANES = 3,
};

struct lane {
    struct tl_sender *sender;
    size_t number;
    struct tl_client client;
    struct tl_worker worker;
    int64_t due_ms;
    int failures; /* In a row. */
    size_t first; /* The member that its next pass begins with, so that failures do not always spare the same ones. */
};

struct tl_sender {
    struct tl_pool *pool;
    struct lane lanes[MOST_LANES];
    size_t lane_count;
    atomic_bool is_stopping;
};

/* A match, as it was when its upload's step began. */
struct turn {
    struct tl_recorder *recorder;
    struct tl_timeline timeline;
    int64_t writes;
};

static struct turn begin_turn(struct lane *lane, struct tl_recorder *recorder)
{
    recorder->uploader.client = &lane->client;
    tl_lock(&recorder->report_lock);
    struct turn turn = {recorder, tl_timeline_copy(&recorder->report.synced), recorder->report.writes};
    tl_unlock(&recorder->report_lock);
    return turn;
}

static bool can_share(const struct tl_sender *sender, const struct turn *turn)
{
    const struct tl_uploader *uploader = &turn->recorder->uploader;
    return sender->lane_count > 1 && uploader->in_step && (uploader->is_confirmed || uploader->held.stored == 0) &&
           tl_cursor_at_end(&turn->timeline).entries - uploader->cursor.entries <= MOST_SHARED_RECORDS;
}

/* After this the match may be another lane's. */
static void end_turn(struct tl_sender *sender, struct turn *turn)
{
    struct tl_recorder *recorder = turn->recorder;
    size_t lane =
        sender->lane_count == 1 || can_share(sender, turn) ? 0 : 1 + recorder->uploader.jitter % (MOST_LANES - 1);
    tl_timeline_release(&turn->timeline);
    recorder->lane = lane;
}

static void report(struct lane *lane, const struct turn *turn, enum tl_progress progress, const struct tl_error *error)
{
    struct tl_recorder *recorder = turn->recorder;
    struct tl_report *report = &recorder->report;
    bool ok = progress == TL_CAUGHT_UP || progress == TL_MORE_TO_SEND;
    recorder->upload_due_ms = progress == TL_FAILED ? tl_system_ms() + tl_uploader_backoff_ms(&recorder->uploader) : 0;
    if (progress == TL_GAVE_UP)
        tl_note_late_refusal(lane->sender->pool, recorder->id.text, error);
    tl_lock(&recorder->report_lock);
    report->upload = ok ? TL_UPLOAD_OK : progress == TL_FAILED ? TL_UPLOAD_RETRYING : TL_UPLOAD_STOPPED;
    report->uploaded = recorder->uploader.held.stored;
    report->sent_writes = progress == TL_CAUGHT_UP ? turn->writes : report->sent_writes;
    report->upload_error = ok ? (struct tl_error){TL_OK} : *error;
    tl_unlock(&recorder->report_lock);
}

static void note_request(struct lane *lane, const struct tl_error *failure)
{
    struct tl_pool *pool = lane->sender->pool;
    lane->failures = failure != NULL ? lane->failures + 1 : 0;
    tl_note_trouble(pool, &pool->status.upload_error, failure);
}

/* One pass of a lane over the pool's matches. */
struct pass {
    struct lane *lane;
    int64_t next_ms; /* When the lane has more to do. */
    bool stops;
    struct tl_batches batches;
    TL_ARRAY(struct turn) turns; /* Theirs. */
};

/* The pool knows only the ids that its own folder has had. If the service has another match under one, both are kept.
 * The numbers are tried in order, so the next pool finds the same one. */
static bool take_next_id(struct tl_pool *pool, struct tl_recorder *recorder, const struct tl_error *error)
{
    int number = recorder->upload_number > 0 ? recorder->upload_number + 1 : 2;
    if (error->code != TL_CONFLICT || pool->folder == NULL || recorder->uploader.held.stored > 0 ||
        number > MOST_UPLOAD_IDS)
        return false;
    snprintf(recorder->upload_id.text, sizeof recorder->upload_id.text, "%.*s.%d", TL_MAX_ID - (int)sizeof ".1000",
             recorder->id.text, number % 10000);
    recorder->upload_number = number;
    recorder->uploader.follows_corrections = false;
    tl_uploader_recheck(&recorder->uploader);
    tl_lock(&pool->members_lock);
    pool->status.renamed += number == 2;
    tl_unlock(&pool->members_lock);
    return true;
}

/* A failure is mostly the service's, so the lane rests before it tries the next match. */
static void send_alone(struct pass *pass, struct turn *turn)
{
    struct lane *lane = pass->lane;
    struct tl_error error;
    enum tl_progress progress = tl_uploader_step(&turn->recorder->uploader, &turn->timeline, &error);
    if (progress == TL_GAVE_UP && take_next_id(lane->sender->pool, turn->recorder, &error))
        progress = TL_MORE_TO_SEND;
    report(lane, turn, progress, &error);
    note_request(lane, progress == TL_FAILED ? &error : NULL);
    pass->stops = progress == TL_FAILED;
    if (pass->stops)
        pass->next_ms = tl_system_ms() + tl_min(FIRST_REST_MS << tl_min(lane->failures - 1, 4), INTERVAL_MS);
    else if (progress == TL_MORE_TO_SEND)
        pass->next_ms = 0;
    end_turn(lane->sender, turn);
}

static void conclude_shared(struct pass *pass, struct turn *turn, bool ok, const struct tl_error *error)
{
    enum tl_progress progress = tl_uploader_conclude(&turn->recorder->uploader, &turn->timeline, ok, error);
    report(pass->lane, turn, progress, error);
    pass->next_ms = progress == TL_MORE_TO_SEND ? 0 : pass->next_ms;
    end_turn(pass->lane->sender, turn);
}

static void send_together(struct pass *pass)
{
    struct tl_error error;
    json_t *results = tl_batches_send(&pass->batches, &pass->lane->client, &error);
    note_request(pass->lane, results == NULL ? &error : NULL);
    for (size_t i = 0; i < pass->turns.count; i++) {
        struct turn *turn = &pass->turns.items[i];
        bool ok = results != NULL && tl_batches_settle(&turn->recorder->uploader, json_array_get(results, i), &error);
        if (results == NULL && pass->lane->client.sent_problem)
            tl_uploader_put_off(&turn->recorder->uploader);
        conclude_shared(pass, turn, ok, &error);
    }
    pass->turns.count = 0;
    pass->stops = results == NULL;
    json_decref(results);
}

static void share(struct pass *pass, struct turn *turn)
{
    struct tl_uploader *uploader = &turn->recorder->uploader;
    struct tl_error error;
    bool ok = tl_uploader_make_batch(uploader, &turn->timeline, &error);
    if (!ok || uploader->batch.body.count == 0) {
        conclude_shared(pass, turn, ok, &error);
    } else if (!TL_PUSH(pass->turns, *turn)) {
        end_turn(pass->lane->sender, turn);
    } else if (!tl_batches_add(&pass->batches, uploader, &error)) {
        pass->turns.count--;
        end_turn(pass->lane->sender, turn);
    } else if (tl_batches_are_full(&pass->batches)) {
        send_together(pass);
    }
}

static void visit(struct pass *pass, struct tl_recorder *recorder)
{
    struct tl_sender *sender = pass->lane->sender;
    if (recorder->lane != pass->lane->number || tl_is_settled(recorder))
        return;
    if (recorder->upload_due_ms > tl_system_ms()) {
        pass->next_ms = tl_min(pass->next_ms,
                               pass->lane->number == 0 && sender->lane_count > 1 ? INT64_MAX : recorder->upload_due_ms);
        return;
    }
    struct turn turn = begin_turn(pass->lane, recorder);
    if (sender->lane_count == 1 || pass->lane->number > 0)
        send_alone(pass, &turn);
    else if (can_share(sender, &turn))
        share(pass, &turn);
    else
        end_turn(sender, &turn);
}

static bool has_ended(struct tl_recorder *recorder)
{
    tl_lock(&recorder->report_lock);
    bool has = recorder->report.synced.outcome != TL_NO_OUTCOME;
    tl_unlock(&recorder->report_lock);
    return has;
}

static void sweep(struct pass *pass, tl_members members, bool only_ended)
{
    struct lane *lane = pass->lane;
    for (size_t i = 0; i < members.count && !pass->stops && !lane->sender->is_stopping; i++) {
        size_t index = (lane->first + i) % members.count;
        struct tl_recorder *recorder = members.items[index].recorder;
        if (!only_ended || (recorder->lane == lane->number && has_ended(recorder)))
            visit(pass, recorder);
        if (pass->stops)
            lane->first = index + 1;
    }
}

static int64_t run_lane(void *context)
{
    struct lane *lane = context;
    struct pass pass = {lane, tl_system_ms() + INTERVAL_MS};
    tl_members members;
    tl_members_copy(lane->sender->pool, &members, NULL);
    /* An overloaded service still takes ends, so a lane that stops at each refusal offers those first. */
    if (lane->number > 0 && lane->failures > 0)
        sweep(&pass, members, true);
    sweep(&pass, members, false);
    if (pass.turns.count > 0)
        send_together(&pass);
    TL_RELEASE(pass.turns);
    TL_RELEASE(pass.batches.body);
    tl_members_release(&members);
    lane->due_ms = pass.next_ms;
    return pass.next_ms - tl_system_ms();
}

static bool check_url(const struct tl_pool *pool, const struct tl_client *client, struct tl_error *error)
{
    if (pool->folder == NULL)
        return tl_check_match_url(client, error);
    return strstr(client->base, "/v1/") == NULL ||
           tl_fail(error, TL_BAD_REQUEST, "a pool takes the service's own URL; write it like http://127.0.0.1:8420");
}

struct tl_sender *tl_sender_new(struct tl_pool *pool, struct tl_error *error)
{
    const struct tl_pool_options *options = &pool->options;
    struct tl_sender *sender = calloc(1, sizeof *sender);
    if (sender == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    sender->pool = pool;
    sender->lane_count = pool->folder != NULL ? MOST_LANES : 1;
    bool ok = true;
    for (size_t i = 0; ok && i < sender->lane_count; i++) {
        struct lane *lane = &sender->lanes[i];
        lane->sender = sender;
        lane->number = i;
        ok = tl_client_open(&lane->client, options->url, (struct tl_credentials){options->token, options->ca_file},
                            error) &&
             check_url(pool, &lane->client, error);
    }
    if (ok)
        return sender;
    tl_sender_free(sender);
    return NULL;
}

bool tl_sender_start(struct tl_sender *sender, struct tl_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < sender->lane_count; i++)
        ok = tl_worker_start(&sender->lanes[i].worker, run_lane, &sender->lanes[i], error);
    return ok;
}

int64_t tl_sender_pump(struct tl_sender *sender)
{
    int64_t due_ms = INT64_MAX;
    for (struct lane *lane = sender->lanes; lane < sender->lanes + sender->lane_count; lane++) {
        /* In a hurry only a failure makes a lane wait. */
        if (tl_system_ms() >= lane->due_ms || (lane->client.deadline_ms != 0 && lane->failures == 0))
            run_lane(lane);
        due_ms = tl_min(due_ms, lane->due_ms);
    }
    return due_ms - tl_system_ms();
}

static void stop(struct tl_sender *sender, int64_t deadline_ms)
{
    sender->is_stopping = true;
    for (size_t i = 0; i < sender->lane_count; i++)
        sender->lanes[i].client.deadline_ms = deadline_ms;
    for (size_t i = 0; i < sender->lane_count; i++) {
        tl_worker_stop(&sender->lanes[i].worker);
        sender->lanes[i].failures = 0;
    }
    sender->is_stopping = false;
}

void tl_sender_hurry(struct tl_sender *sender, int64_t deadline_ms)
{
    stop(sender, deadline_ms);
    for (size_t i = 0; i < sender->pool->members.count; i++) {
        sender->pool->members.items[i].recorder->upload_due_ms = 0;
        sender->pool->members.items[i].recorder->uploader.failures = 0;
    }
}

void tl_sender_free(struct tl_sender *sender)
{
    if (sender == NULL)
        return;
    stop(sender, tl_system_ms());
    for (size_t i = 0; i < sender->lane_count; i++)
        tl_client_close(&sender->lanes[i].client);
    free(sender);
}
