/* The functions behind the routes. */
#pragma once

#include "http/request.h"
#include "timeline/text/reading.h"
#include "timeline/text/seeker.h"

typedef bool tl_handler(struct tl_request *request, struct tl_error *error);
typedef enum tl_verdict tl_editor(struct tl_request *request, struct tl_match *draft, struct tl_error *error);

/* batch.c */

/* A body that is appended to a sequence, where `seq` makes a retry safe. */
struct tl_posted {
    enum tl_format format;
    tl_bytes body; /* Inflated. The caller releases it. */
    uint64_t hash;
};

/* TL_WRITE if it is the next batch, and TL_LEAVE if it is the last one again. */
enum tl_verdict tl_take_batch(struct tl_request *request, int64_t next_seq, uint64_t last_hash,
                              struct tl_posted *posted, struct tl_error *error);
json_t *tl_json_ignored(const struct tl_reading *reading);

/* records.c */
tl_editor tl_post_records, tl_post_confirm;
tl_handler tl_get_records;

/* matches.c */
tl_handler tl_get_summary, tl_get_durations, tl_get_spans, tl_get_marks, tl_get_periods, tl_get_pauses,
    tl_get_intervals, tl_get_chapters;
tl_editor tl_delete_match;

/* seeks.c */
tl_handler tl_get_seek, tl_post_seeks;

/* claims.c */
tl_editor tl_post_claims;
tl_handler tl_get_claims, tl_get_clients;
bool tl_has_client(const struct tl_match *match, const char *name);

/* live.c */
tl_handler tl_get_time, tl_get_live;

/* extras.c */
tl_handler tl_get_tags, tl_get_video;
tl_editor tl_put_tags, tl_put_video, tl_delete_video;
bool tl_has_video(const struct tl_match *match, const char *name);
/* Adds a match's tags and videos to its summary, and returns that. */
json_t *tl_with_extras(json_t *summary, struct tl_slice extras);
struct tl_slice tl_extras_of(const struct tl_match *match);
/* A seeker for a match, which finds its videos by name. */
struct tl_seeker tl_seeker_of(const struct tl_match *match, struct tl_error *error);

/* changes.c */
tl_handler tl_get_changes;

/* lists.c */
tl_handler tl_get_matches, tl_get_totals, tl_get_day, tl_get_days;

/* assets.c */
tl_handler tl_get_openapi, tl_get_page, tl_get_overlay, tl_get_page_file;

/* metrics.c */
tl_handler tl_get_health, tl_get_metrics;
