#include "store/matches/change.h"

#include <assert.h>

#include <jansson.h>
#include <stdio.h>
#include <zlib.h>

#include "base/error.h"
#include "store/matches/attachments.h"
#include "store/matches/row.h"
#include "store/matches/tables.h"
#include "timeline/model/frames.h"
#include "timeline/tkl/tags.h"

#define PART_CHECKSUM TL_DAY_CHECKSUM("$2", "$3", "$4", "$5", "$6", "$7", "$8")

static const char ADD_TO_DAY[] =
    "INSERT INTO days (incarnation, day, matches, ended, timed, match_us, played_us, paused_us, checksum) "
    "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, " PART_CHECKSUM ") "
    "ON CONFLICT (day, incarnation) DO UPDATE SET matches = days.matches + $3, "
    "ended = days.ended + $4, timed = days.timed + $5, match_us = days.match_us + $6, "
    "played_us = days.played_us + $7, paused_us = days.paused_us + $8, "
    "checksum = (days.checksum + excluded.checksum) %" TL_DAY_PRIME;

/* Tags have their match's rank too, so that those with one tag can be read newest first. */
#define RANK_OF_MATCH "(SELECT " TL_RANK_OF_ROW " FROM matches WHERE id = $2)"

/* Documents that a draft left alone still share their bytes with the match that it came from. */
static bool has_changed(const struct tl_change *change, const char *name)
{
    const struct tl_document *before = tl_match_document(change->before, name);
    const struct tl_document *after = tl_match_document(change->after, name);
    return before == NULL || after == NULL ? before != after : before->body.items != after->body.items;
}

/* Whether the table `documents` changes for this name. The extras are not there, but in the row of the match. */
static bool changes_documents(const struct tl_change *change, const char *name)
{
    return strcmp(name, TL_EXTRAS) != 0 && has_changed(change, name);
}

static bool is_correction(const struct tl_change *change)
{
    return change->after->version != change->before->version;
}

static bool replaces_chunks(const struct tl_change *change)
{
    return has_changed(change, TL_REWRITTEN);
}

static bool replaces_log(const struct tl_change *change)
{
    return is_correction(change) || replaces_chunks(change);
}

/* The part of the new log that is not stored yet. */
static struct tl_wire new_log(const struct tl_change *change)
{
    const tl_bytes *log = &change->after->timeline.log;
    struct tl_wire rest = tl_wire_over(log->items, log->count);
    tl_take(&rest, replaces_log(change) ? 0 : change->before->timeline.log.count);
    assert(!rest.bad);
    return rest;
}

bool tl_change_only_grows(const struct tl_change *change)
{
    const struct tl_match *before = change->before;
    const struct tl_match *after = change->after;
    bool same = change->action == TL_WRITE && before->revision > 0 &&
                after->timeline.log.count == before->timeline.log.count && after->timeline.outcome == TL_NO_OUTCOME &&
                after->attachments.count == 0 && after->documents.count == before->documents.count;
    for (size_t i = 0; same && i < after->documents.count; i++)
        same = !has_changed(change, after->documents.items[i].name);
    return same;
}

bool tl_change_prepare(struct tl_change *change, struct tl_error *error)
{
    const struct tl_timeline *before = &change->before->timeline;
    const struct tl_timeline *after = &change->after->timeline;
    const struct tl_document *extras = tl_match_document(change->after, TL_EXTRAS);
    struct tl_wire log = new_log(change);
    assert(replaces_chunks(change) || after->chunks.count >= before->chunks.count);
    change->row_revision = change->before->revision;
    if (log.left > 0) {
        change->after->log_revision = change->after->revision;
        change->after->log_crc =
            (uint32_t)crc32_z(replaces_log(change) ? 0 : change->before->log_crc, log.at, log.left);
    }
    tl_match_weighed(change->after); /* The journal needs the weight, and it is cheapest to find now. */
    tl_summary_of(before, &change->old_summary);
    tl_summary_of(after, &change->summary);
    if (extras != NULL && has_changed(change, TL_EXTRAS))
        change->extras = json_loadb((const char *)extras->body.items, extras->body.count, 0, NULL);
    return change->action == TL_DELETE ||
           (replaces_log(change) ? tl_day_differences : tl_day_changes)(before, after, &change->days) ||
           tl_no_memory(error);
}

void tl_change_release(struct tl_change *change)
{
    tl_match_release(change->before);
    tl_match_release(change->after);
    TL_RELEASE(change->days);
    json_decref(change->extras);
    *change = (struct tl_change){0};
}

static enum tl_row_write row_write_for(const struct tl_change *change)
{
    const struct tl_summary *old = &change->old_summary;
    if (change->action == TL_DELETE)
        return TL_DELETE_ROW;
    if (change->before->revision == 0)
        return TL_INSERT_ROW;
    bool is_filed_alike = old->day == change->summary.day && old->start_utc.us == change->summary.start_utc.us;
    return is_filed_alike && !has_changed(change, TL_EXTRAS) ? TL_UPDATE_ROW : TL_REFILE_ROW;
}

void tl_change_send_row(struct tl_connection *connection, struct tl_change *change)
{
    change->applied = 0;
    tl_send_row(connection, row_write_for(change), change->after, change->row_revision, &change->applied);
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
    struct tl_wire log = new_log(change);
    if (replaces_chunks(change))
        tl_sql_send(connection, "DELETE FROM chunks WHERE incarnation = $1", TL_PARAMETERS(incarnation));
    if (replaces_log(change))
        tl_sql_send(connection, "DELETE FROM skeletons WHERE incarnation = $1", TL_PARAMETERS(incarnation));
    if (log.left > 0)
        tl_sql_send(connection, "INSERT INTO skeletons (incarnation, revision, log) VALUES ($1, $2, $3)",
                    TL_PARAMETERS(incarnation, tl_sql_integer(change->after->revision), tl_sql_blob(log.at, log.left)));
    for (size_t i = replaces_chunks(change) ? 0 : before->chunks.count; i < after->chunks.count; i++) {
        struct tl_wire packed = tl_packed_chunk(after, i);
        tl_sql_send(connection, "INSERT INTO chunks (incarnation, number, packed, checksum) VALUES ($1, $2, $3, $4)",
                    TL_PARAMETERS(incarnation, tl_sql_integer((int64_t)i), tl_sql_blob(packed.at, packed.left),
                                  tl_sql_integer(tl_blob_checksum(i, packed.at, packed.left))));
    }
    for (size_t i = 0; i < change->days.count; i++)
        tl_send_day_part(connection, incarnation.integer, &change->days.items[i]);
}

static void send_tag(struct tl_connection *connection, const struct tl_match *match, const char *tag)
{
    tl_sql_send(connection, "INSERT INTO tags (incarnation, id, tag, rank) VALUES ($1, $2, $3, " RANK_OF_MATCH ")",
                TL_PARAMETERS(tl_sql_integer(match->incarnation), tl_sql_text(match->id), tl_sql_text(tag)));
}

void tl_send_tags(struct tl_connection *connection, const struct tl_match *match, json_t *extras)
{
    const char *name;
    json_t *value;
    tl_sql_send(connection, "DELETE FROM tags WHERE incarnation = $1",
                TL_PARAMETERS(tl_sql_integer(match->incarnation)));
    if (json_integer_value(json_object_get(extras, "doubts")) > 0)
        send_tag(connection, match, TL_DOUBTED);
    json_object_foreach(json_object_get(extras, "tags"), name, value)
    {
        char tag[TL_MAX_TAG_NAME + TL_MAX_TAG_VALUE + 2];
        snprintf(tag, sizeof tag, "%s:%s", name, json_string_value(value));
        send_tag(connection, match, tag);
    }
}

static void send_documents(struct tl_connection *connection, const struct tl_change *change,
                           struct tl_value incarnation)
{
    for (size_t i = 0; i < change->before->documents.count; i++) {
        const char *name = change->before->documents.items[i].name;
        if (changes_documents(change, name))
            tl_sql_send(connection, "DELETE FROM documents WHERE incarnation = $1 AND name = $2",
                        TL_PARAMETERS(incarnation, tl_sql_text(name)));
    }
    for (size_t i = 0; i < change->after->documents.count; i++) {
        const struct tl_document *document = &change->after->documents.items[i];
        if (changes_documents(change, document->name))
            tl_sql_send(connection, "INSERT INTO documents (incarnation, name, body) VALUES ($1, $2, $3)",
                        TL_PARAMETERS(incarnation, tl_sql_text(document->name),
                                      tl_sql_blob(document->body.items, document->body.count)));
    }
    if (has_changed(change, TL_EXTRAS))
        tl_send_tags(connection, change->after, change->extras);
    else if (row_write_for(change) == TL_REFILE_ROW)
        tl_sql_send(connection, "UPDATE tags SET rank = " RANK_OF_MATCH " WHERE incarnation = $1",
                    TL_PARAMETERS(incarnation, tl_sql_text(change->after->id)));
}

/* The feed goes on telling which days the match has left. */
static void send_deletion(struct tl_connection *connection, struct tl_value incarnation)
{
    tl_sql_send(connection,
                "INSERT INTO deleted_days (incarnation, day) SELECT incarnation, day FROM days WHERE incarnation = $1",
                TL_PARAMETERS(incarnation));
    for (const struct tl_table *table = TL_TABLES; table < TL_TABLES + TL_TABLE_COUNT; table++) {
        char sql[96];
        snprintf(sql, sizeof sql, "DELETE FROM %s WHERE incarnation = $1", table->name);
        if (table->hangs_from_match)
            tl_sql_send(connection, sql, TL_PARAMETERS(incarnation));
    }
}

/* As by a new verdict on its log. Thinning replaces the chunks too, but leaves the duration. */
static bool is_retimed(const struct tl_change *change)
{
    struct tl_durations before;
    struct tl_durations after;
    if (!replaces_chunks(change))
        return false;
    tl_durations_of(&change->before->timeline, &before);
    tl_durations_of(&change->after->timeline, &after);
    return before.match_us != after.match_us;
}

/* The last parameter of the driver's `note_change` (sql/database.h): 1 moves the match to the end of the feed of ends,
 * 0 leaves it where it is, and TL_UNKNOWN takes it out. */
static int64_t place_among_ends(const struct tl_change *change)
{
    bool is_over = change->summary.outcome != TL_NO_OUTCOME;
    if (change->action == TL_DELETE)
        return TL_UNKNOWN;
    return change->old_summary.outcome != change->summary.outcome ||
           (is_over && (is_correction(change) || is_retimed(change)));
}

void tl_change_send_rest(struct tl_connection *connection, const struct tl_change *change)
{
    struct tl_value incarnation = tl_sql_integer(change->after->incarnation);

    bool deletes = change->action == TL_DELETE;
    int64_t old_day = change->old_summary.day;
    int64_t day = deletes ? TL_UNKNOWN : change->summary.day;
    if (deletes) {
        send_deletion(connection, incarnation);
    } else {
        send_records(connection, change, incarnation);
        send_documents(connection, change, incarnation);
        tl_send_attachments(connection, change->after);
    }
    tl_sql_send(connection, connection->driver->note_change,
                TL_PARAMETERS(incarnation, tl_sql_text(change->after->id), tl_sql_integer(deletes), tl_sql_integer(day),
                              tl_sql_integer(old_day != day ? old_day : TL_UNKNOWN),
                              tl_sql_integer(place_among_ends(change))));
}
