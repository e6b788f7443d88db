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
static const char INSERT_ROW[] = "INSERT INTO matches (id, incarnation, " TL_ROW_COLUMNS ", day, start_utc) "
                                 "VALUES ($1, $2, " ROW_VALUES ", $28, $29) ON CONFLICT (id) DO NOTHING RETURNING 1";
static const char REFILE_ROW[] =
    "UPDATE matches SET (" TL_ROW_COLUMNS ", day, start_utc) = (" ROW_VALUES ", $28, $29)" AS_READ;
static const char UPDATE_ROW[] = "UPDATE matches SET (" TL_ROW_COLUMNS ") = (" ROW_VALUES ")" AS_READ;
static const char DELETE_ROW[] = "DELETE FROM matches" AS_READ;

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

bool tl_change_prepare(struct tl_change *change, struct tl_error *error)
{
    const struct tl_timeline *after = &change->after->timeline;
    const struct tl_document *extras = tl_match_document(change->after, TL_EXTRAS);
    if (after->log.count > change->before->timeline.log.count)
        change->after->log_revision = change->after->revision;
    tl_summary_of(&change->before->timeline, &change->old_summary);
    tl_summary_of(after, &change->summary);
    if (extras != NULL && has_changed(change, TL_EXTRAS))
        change->extras = json_loadb((const char *)extras->body.items, extras->body.count, 0, NULL);
    return change->verdict == TL_DELETE ||
           (tl_put_head(after, &change->head) && tl_day_changes(&change->before->timeline, after, &change->days)) ||
           tl_no_memory(error);
}

void tl_change_release(struct tl_change *change)
{
    tl_match_release(change->before);
    tl_match_release(change->after);
    TL_RELEASE(change->head);
    TL_RELEASE(change->days);
    json_decref(change->extras);
    *change = (struct tl_change){0};
}

void tl_change_send_row(struct tl_connection *connection, struct tl_change *change)
{
    const struct tl_match *match = change->after;
    struct tl_summary old = change->old_summary;
    struct tl_summary summary = change->summary;
    struct tl_durations durations;
    tl_durations_of(&match->timeline, &durations);
#define DURATION_VALUE(name) tl_sql_integer(durations.name),
    struct tl_value values[] = {
        tl_sql_text(match->id),
        tl_sql_integer(match->incarnation),
        tl_sql_integer(change->before->revision),
        tl_sql_integer(match->revision),
        tl_sql_integer(match->next_seq),
        tl_sql_integer((int64_t)match->last_body),
        tl_sql_integer(match->arrival.at_us),
        tl_sql_integer(match->arrival.latest_us),
        tl_sql_blob(change->head.items, change->head.count),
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
    struct tl_statement statement = {REFILE_ROW, values, TL_COUNT(values), tl_sql_keep_integer, &change->applied};
    if (change->verdict == TL_DELETE) {
        statement.sql = DELETE_ROW;
        statement.count = 3;
    } else if (change->before->revision == 0) {
        statement.sql = INSERT_ROW;
    } else if (old.day == summary.day && old.start_utc.us == summary.start_utc.us) {
        statement.sql = UPDATE_ROW;
        statement.count -= 2;
    }
    change->applied = 0;
    tl_sql_send_statement(connection, &statement);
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
    for (size_t i = 0; i < change->days.count; i++) {
        const struct tl_day_part *part = &change->days.items[i];
        tl_sql_send(connection, ADD_TO_DAY,
                    TL_PARAMETERS(incarnation, tl_sql_integer(part->day), tl_sql_integer(part->matches),
                                  tl_sql_integer(part->ended), tl_sql_integer(part->timed),
                                  tl_sql_integer(part->match_us), tl_sql_integer(part->played_us),
                                  tl_sql_integer(part->paused_us)));
    }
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
                              tl_sql_integer(change->old_summary.day != day ? change->old_summary.day : TL_UNKNOWN)));
}
