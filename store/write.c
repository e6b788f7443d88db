/* The rows that a change to a match writes. An append adds what is new, and rewrites only the match's own row. */
#include <jansson.h>
#include <stdio.h>

#include "store/internal.h"
#include "timeline/frames.h"
#include "timeline/stored.h"

#define ROW_VALUES \
    "$4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27"
#define AS_READ " WHERE id = $1 AND incarnation = $2 AND revision = $3 RETURNING 1"

/* The last two columns are indexed, and set apart so that most appends leave the indexes alone. */
static const struct tl_statement INSERT_ROW = {
    "INSERT INTO matches (id, incarnation, " TL_ROW_COLUMNS ", day, start_utc) "
    "VALUES ($1, $2, " ROW_VALUES ", $28, $29) ON CONFLICT (id) DO NOTHING RETURNING 1",
    .count = 29};
static const struct tl_statement REFILE_ROW = {
    "UPDATE matches SET (" TL_ROW_COLUMNS ", day, start_utc) = (" ROW_VALUES ", $28, $29)" AS_READ, .count = 29};
static const struct tl_statement UPDATE_ROW = {"UPDATE matches SET (" TL_ROW_COLUMNS ") = (" ROW_VALUES ")" AS_READ,
                                               .count = 27};
static const struct tl_statement DELETE_ROW = {"DELETE FROM matches" AS_READ, .count = 3};

static const char ADD_TO_DAY[] =
    "INSERT INTO days (incarnation, day, matches, ended, timed, match_us, played_us, paused_us) "
    "VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (day, incarnation) DO UPDATE SET matches = days.matches + $3, "
    "ended = days.ended + $4, timed = days.timed + $5, match_us = days.match_us + $6, "
    "played_us = days.played_us + $7, paused_us = days.paused_us + $8";

static const char DELETE_TAGS[] = "DELETE FROM tags WHERE incarnation = $1";
static const char *const DELETE_REST[] = {
    "DELETE FROM skeletons WHERE incarnation = $1",
    "DELETE FROM chunks WHERE incarnation = $1",
    "DELETE FROM documents WHERE incarnation = $1",
    "DELETE FROM claims WHERE incarnation = $1",
    DELETE_TAGS,
    "INSERT INTO deleted_days (incarnation, day) SELECT incarnation, day FROM days WHERE incarnation = $1",
    "DELETE FROM days WHERE incarnation = $1",
};

/* Documents that a draft left alone still share their bytes with the match that it came from. */
static bool has_changed(const struct tl_change *change, const char *name)
{
    const struct tl_document *before = tl_match_document(change->before, name);
    const struct tl_document *after = tl_match_document(change->after, name);
    return before == NULL || after == NULL ? before != after : before->body.items != after->body.items;
}

bool tl_change_only_grows(const struct tl_change *change)
{
    const struct tl_match *before = change->before;
    const struct tl_match *after = change->after;
    bool same = change->verdict == TL_WRITE && before->revision > 0 &&
                after->timeline.log.count == before->timeline.log.count && after->timeline.outcome == TL_NO_OUTCOME &&
                after->claims == NULL && after->documents.count == before->documents.count;
    for (size_t i = 0; same && i < after->documents.count; i++)
        same = !has_changed(change, after->documents.items[i].name);
    return same;
}

bool tl_change_prepare(struct tl_change *change, struct tl_error *error)
{
    const struct tl_timeline *before = &change->before->timeline;
    const struct tl_timeline *after = &change->after->timeline;
    const struct tl_document *extras = tl_match_document(change->after, TL_EXTRAS);
    change->row_revision = change->before->revision;
    if (after->log.count > before->log.count)
        change->after->log_revision = change->after->revision;
    tl_summary_of(before, &change->old_summary);
    tl_summary_of(after, &change->summary);
    if (extras != NULL && has_changed(change, TL_EXTRAS))
        change->extras = json_loadb((const char *)extras->body.items, extras->body.count, 0, NULL);
    return change->verdict == TL_DELETE || tl_day_changes(before, after, &change->days) || tl_no_memory(error);
}

void tl_change_release(struct tl_change *change)
{
    tl_match_release(change->before);
    tl_match_release(change->after);
    TL_RELEASE(change->days);
    json_decref(change->extras);
    *change = (struct tl_change){0};
}

/* `statement` has all but its parameters, and takes the first `count` of them. */
static void send_row(struct tl_connection *connection, struct tl_statement statement, const struct tl_match *match,
                     struct tl_summary summary, int64_t row_revision)
{
    tl_bytes head = {0};
    if (!tl_put_head(&match->timeline, 0, &head))
        tl_sql_no_memory(connection);
    struct tl_durations durations;
    tl_durations_of(&match->timeline, &durations);
#define DURATION_VALUE(name) tl_sql_integer(durations.name),
    struct tl_value values[] = {
        tl_sql_text(match->id),
        tl_sql_integer(match->incarnation),
        tl_sql_integer(row_revision),
        tl_sql_integer(match->revision),
        tl_sql_integer(match->next_seq),
        tl_sql_integer((int64_t)match->last_body),
        tl_sql_integer(match->arrival.at_us),
        tl_sql_integer(match->arrival.latest_us),
        tl_sql_blob(head.items, head.count),
        tl_sql_integer(summary.phase),
        tl_sql_integer(summary.paused),
        tl_sql_integer(summary.outcome),
        tl_sql_integer(summary.frames),
        tl_sql_integer(summary.stored),
        tl_sql_integer((int64_t)summary.digest),
        tl_sql_integer(summary.end_utc.us),
        TL_EACH_DURATION(DURATION_VALUE) tl_sql_integer(summary.day),
        tl_sql_integer(summary.start_utc.us),
    };
    statement.parameters = values;
    tl_sql_send_statement(connection, &statement);
    TL_RELEASE(head);
}

static struct tl_statement row_statement(const struct tl_change *change)
{
    const struct tl_summary *old = &change->old_summary;
    if (change->verdict == TL_DELETE)
        return DELETE_ROW;
    if (change->before->revision == 0)
        return INSERT_ROW;
    return old->day == change->summary.day && old->start_utc.us == change->summary.start_utc.us ? UPDATE_ROW
                                                                                                : REFILE_ROW;
}

void tl_change_send_row(struct tl_connection *connection, struct tl_change *change)
{
    struct tl_statement statement = row_statement(change);
    statement.on_row = tl_sql_keep_integer;
    statement.context = &change->applied;
    change->applied = 0;
    send_row(connection, statement, change->after, change->summary, change->row_revision);
}

void tl_send_grown_row(struct tl_connection *connection, const struct tl_match *match, int64_t row_revision)
{
    struct tl_summary summary;
    tl_summary_of(&match->timeline, &summary);
    send_row(connection, UPDATE_ROW, match, summary, row_revision);
}

void tl_send_day_part(struct tl_connection *connection, int64_t incarnation, const struct tl_day_part *part)
{
    tl_sql_send(connection, ADD_TO_DAY,
                TL_PARAMETERS(tl_sql_integer(incarnation), tl_sql_integer(part->day), tl_sql_integer(part->matches),
                              tl_sql_integer(part->ended), tl_sql_integer(part->timed), tl_sql_integer(part->match_us),
                              tl_sql_integer(part->played_us), tl_sql_integer(part->paused_us)));
}

static void send_records(struct tl_connection *connection, const struct tl_change *change, struct tl_value incarnation)
{
    const struct tl_timeline *before = &change->before->timeline;
    const struct tl_timeline *after = &change->after->timeline;
    if (after->log.count > before->log.count)
        tl_sql_send(
            connection, "INSERT INTO skeletons (incarnation, revision, log) VALUES ($1, $2, $3)",
            TL_PARAMETERS(incarnation, tl_sql_integer(change->after->revision),
                          tl_sql_blob(after->log.items + before->log.count, after->log.count - before->log.count)));
    for (size_t i = before->chunks.count; i < after->chunks.count; i++) {
        struct tl_wire packed = tl_packed_chunk(after, i);
        tl_sql_send(connection, "INSERT INTO chunks (incarnation, number, packed) VALUES ($1, $2, $3)",
                    TL_PARAMETERS(incarnation, tl_sql_integer((int64_t)i), tl_sql_blob(packed.at, packed.left)));
    }
    for (size_t i = 0; i < change->days.count; i++)
        tl_send_day_part(connection, incarnation.integer, &change->days.items[i]);
}

static void send_tags(struct tl_connection *connection, const struct tl_change *change, struct tl_value incarnation)
{
    const char *name;
    json_t *value;
    tl_sql_send(connection, DELETE_TAGS, TL_PARAMETERS(incarnation));
    json_object_foreach(json_object_get(change->extras, "tags"), name, value)
    {
        char tag[TL_MAX_TAG_NAME + TL_MAX_TAG_VALUE + 2];
        snprintf(tag, sizeof tag, "%s:%s", name, json_string_value(value));
        tl_sql_send(connection, "INSERT INTO tags (tag, id, incarnation) VALUES ($1, $2, $3)",
                    TL_PARAMETERS(tl_sql_text(tag), tl_sql_text(change->after->id), incarnation));
    }
}

static void send_documents(struct tl_connection *connection, const struct tl_change *change,
                           struct tl_value incarnation)
{
    for (size_t i = 0; i < change->before->documents.count; i++) {
        const char *name = change->before->documents.items[i].name;
        if (has_changed(change, name))
            tl_sql_send(connection, "DELETE FROM documents WHERE incarnation = $1 AND name = $2",
                        TL_PARAMETERS(incarnation, tl_sql_text(name)));
    }
    for (size_t i = 0; i < change->after->documents.count; i++) {
        const struct tl_document *document = &change->after->documents.items[i];
        if (has_changed(change, document->name))
            tl_sql_send(connection, "INSERT INTO documents (incarnation, name, body) VALUES ($1, $2, $3)",
                        TL_PARAMETERS(incarnation, tl_sql_text(document->name),
                                      tl_sql_blob(document->body.items, document->body.count)));
    }
    if (has_changed(change, TL_EXTRAS))
        send_tags(connection, change, incarnation);
}

void tl_change_send_rest(struct tl_connection *connection, const struct tl_change *change)
{
    struct tl_value incarnation = tl_sql_integer(change->after->incarnation);
    const struct tl_claim_batch *claims = change->after->claims;
    bool deletes = change->verdict == TL_DELETE;
    int64_t old_day = change->old_summary.day;
    int64_t day = deletes ? TL_UNKNOWN : change->summary.day;
    if (!deletes) {
        send_records(connection, change, incarnation);
        send_documents(connection, change, incarnation);
    }
    if (claims != NULL)
        tl_sql_send(connection, "INSERT INTO claims (incarnation, client, number, packed) VALUES ($1, $2, $3, $4)",
                    TL_PARAMETERS(incarnation, tl_sql_text(claims->client), tl_sql_integer(claims->number),
                                  tl_sql_blob(claims->packed, claims->length)));
    for (size_t i = 0; deletes && i < TL_COUNT(DELETE_REST); i++)
        tl_sql_send(connection, DELETE_REST[i], TL_PARAMETERS(incarnation));
    tl_sql_send(connection, connection->driver->note_change,
                TL_PARAMETERS(incarnation, tl_sql_text(change->after->id), tl_sql_integer(deletes), tl_sql_integer(day),
                              tl_sql_integer(old_day != day ? old_day : TL_UNKNOWN)));
}
