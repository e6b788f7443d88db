/* The functions behind the routes, by the file that has them. */
#pragma once

#include "http/request/request.h"

typedef bool tl_handler(struct tl_request *request, struct tl_error *error);
typedef enum tl_action tl_editor(struct tl_request *request, struct tl_match *draft, struct tl_error *error);

/* records.c */
tl_editor tl_post_records, tl_post_confirm;
tl_handler tl_get_records;

/* merge.c */
tl_editor tl_post_merge, tl_post_withdrawal;
tl_handler tl_post_inspection;

/* batches.c */
tl_handler tl_post_batches;

/* matches.c */
tl_handler tl_get_summary, tl_get_durations, tl_get_list, tl_get_intervals, tl_get_chapters;
tl_editor tl_delete_match;

/* corrections.c */
tl_handler tl_get_versions;
tl_editor tl_post_correction;
/* A `prepare` for `dry_run`. It edits a copy, and so answers without a job. */
tl_handler tl_try_on_copy;

/* thinning.c */
tl_editor tl_post_thinning;
/* annotations.c */
tl_handler tl_get_sets, tl_get_annotations, tl_prepare_annotations;
tl_editor tl_put_annotations, tl_post_annotations, tl_delete_annotations;
bool tl_has_set(const struct tl_match *match, const char *name);
/* seeks.c */
tl_handler tl_get_seek, tl_post_seeks, tl_post_map;
bool tl_is_slow_seek(const struct tl_request *request);

/* claims.c */
tl_editor tl_post_claims;
tl_handler tl_get_claims, tl_get_clients;
bool tl_has_client(const struct tl_match *match, const char *name);

/* live.c */
tl_handler tl_get_time, tl_get_live;

/* extras.c */
tl_handler tl_get_tags, tl_get_video;
tl_editor tl_put_tags, tl_patch_tags, tl_put_video, tl_delete_video;
/* In many/: changes.c, lists.c, totals.c and days.c */
tl_handler tl_get_changes, tl_get_matches, tl_get_totals, tl_get_day, tl_get_days;
bool tl_asks_for_local_days(const struct tl_request *request);

/* assets.c */
tl_handler tl_get_page, tl_get_overlay, tl_get_page_file;

/* openapi.c */
tl_handler tl_get_openapi, tl_get_log_options;

/* operations.c */
tl_handler tl_get_health, tl_get_metrics;

/* many/servers.c */
tl_handler tl_post_server_log, tl_delete_server, tl_get_servers;
