#include "http/routes/table.h"

#include "http/routes/handlers.h"
#include "store/attached/extras.h"

#define MATCH "/v1/matches/{id}"
#define SET MATCH "/annotations/{set}"
#define TABLE " by+ label snap "
#define TIME(name) name " " name "_s " name "_ms " name "_us " name "_ns "
#define WHOSE " prefix tag+ " TIME("active_within")
#define FILTERS WHOSE "day from to zone phase outcome doubts " TIME("idle_for")

const struct tl_route TL_ROUTES[] = {
    {"GET", MATCH "/seek", TL_MAY_READ, NULL, .on_loop_with_match = tl_get_seek, .is_slow = tl_is_slow_seek},
    {"POST", MATCH "/records", TL_MAY_APPEND, " seq stamp ", .on_editor = tl_post_records, .takes_log_options = true,
     .can_wait = true},
    {"POST", MATCH "/merge", TL_MAY_APPEND, " finished ", .on_editor = tl_post_merge, .takes_log_options = true,
     .takes_whole_file = true},
    {"POST", "/v1/batches", TL_MAY_APPEND, "", .submits_jobs = tl_post_batches, .keeps_scope = true},
    {"POST", "/v1/servers/{server}/log", TL_MAY_APPEND, " zone token ", .submits_jobs = tl_post_server_log,
     .keeps_scope = true, .is_for_game = true},
    {"POST", MATCH "/withdraw", TL_MAY_APPEND, " source latest_us ", .on_editor = tl_post_withdrawal},
    {"POST", "/v1/inspect", TL_MAY_APPEND, "", .on_lister = tl_post_inspection, .takes_log_options = true,
     .keeps_scope = true},
    {"POST", MATCH "/confirm", TL_MAY_APPEND, "", .on_editor = tl_post_confirm},
    {"GET", MATCH "/records", TL_MAY_READ, " after ", .on_reader = tl_get_records},
    {"GET", MATCH, TL_MAY_READ_OR_APPEND, "", .on_reader = tl_get_summary},
    {"DELETE", MATCH, TL_MAY_WRITE, "", .on_editor = tl_delete_match, .takes_damaged = true},
    {"GET", MATCH "/durations", TL_MAY_READ, "", .on_loop_with_match = tl_get_durations},
    {"GET", MATCH "/spans", TL_MAY_READ, "", .on_reader = tl_get_list},
    {"GET", MATCH "/marks", TL_MAY_READ, " in ", .on_reader = tl_get_list},
    {"GET", MATCH "/periods", TL_MAY_READ, " in ", .on_reader = tl_get_list},
    {"GET", MATCH "/pauses", TL_MAY_READ, "", .on_reader = tl_get_list},
    {"GET", MATCH "/intervals", TL_MAY_READ, " buckets from_us to_us ", .on_reader = tl_get_intervals},
    {"GET", MATCH "/chapters", TL_MAY_READ, " format in from ", .on_reader = tl_get_chapters},
    {"POST", MATCH "/seek", TL_MAY_READ, " snap in ", .on_reader = tl_post_seeks},
    {"POST", MATCH "/map", TL_MAY_READ, " to snap ", .on_reader = tl_post_map},
    {"GET", MATCH "/events", TL_MAY_READ, "", .on_reader = tl_get_list},
    {"POST", MATCH "/corrections", TL_MAY_WRITE, " dry_run if_version made_utc by ", .on_editor = tl_post_correction,
     .prepare = tl_try_on_copy, .is_heavy = true},
    {"POST", MATCH "/thin", TL_MAY_WRITE, " dry_run if_digest " TIME("within"), .on_editor = tl_post_thinning,
     .prepare = tl_try_on_copy, .is_heavy = true},
    {"GET", MATCH "/versions", TL_MAY_READ, "", .on_reader = tl_get_versions},
    {"GET", MATCH "/annotations", TL_MAY_READ, "", .on_loop_with_match = tl_get_sets},
    {"GET", SET, TL_MAY_READ, " from_us to_us label limit after in ", .on_reader = tl_get_annotations},
    {"PUT", SET, TL_MAY_WRITE, TABLE, .on_editor = tl_put_annotations, .prepare = tl_prepare_annotations,
     .has_part = tl_has_set},
    {"POST", SET, TL_MAY_APPEND, TABLE "seq ", .on_editor = tl_post_annotations, .prepare = tl_prepare_annotations,
     .has_part = tl_has_set},
    {"DELETE", SET, TL_MAY_WRITE, "", .on_editor = tl_delete_annotations, .has_part = tl_has_set},
    {"GET", MATCH "/tags", TL_MAY_READ, "", .on_loop_with_match = tl_get_tags},
    {"PUT", MATCH "/tags", TL_MAY_WRITE, "", .on_editor = tl_put_tags},
    {"PATCH", MATCH "/tags", TL_MAY_WRITE, "", .on_editor = tl_patch_tags},
    {"GET", MATCH "/videos/{name}", TL_MAY_READ, "", .on_loop_with_match = tl_get_video},
    {"PUT", MATCH "/videos/{name}", TL_MAY_WRITE, "", .on_editor = tl_put_video, .has_part = tl_has_video},
    {"DELETE", MATCH "/videos/{name}", TL_MAY_WRITE, "", .on_editor = tl_delete_video, .has_part = tl_has_video},
    {"POST", MATCH "/clients/{client}/claims", TL_MAY_APPEND, " seq epoch ", .on_editor = tl_post_claims,
     .has_part = tl_has_client},
    {"GET", MATCH "/clients/{client}/claims", TL_MAY_READ, "", .on_reader = tl_get_claims},
    {"GET", MATCH "/clients", TL_MAY_READ, "", .on_reader = tl_get_clients},
    {"GET", MATCH "/live", TL_MAY_READ, " " TIME("delay") TIME("idle_after"), .on_loop_with_match = tl_get_live},
    {"GET", "/v1/time", TL_MAY_READ, "", .on_loop = tl_get_time, .keeps_scope = true},
    {"GET", "/v1/matches", TL_MAY_READ, FILTERS "order limit after ", .on_lister = tl_get_matches, .keeps_scope = true},
    {"GET", "/v1/durations", TL_MAY_READ, FILTERS "group_by+ ", .on_lister = tl_get_totals, .keeps_scope = true,
     .is_heavy = true},
    {"GET", "/v1/changes", TL_MAY_READ, " after limit prefix only wait ", .on_lister = tl_get_changes,
     .keeps_scope = true},
    {"GET", "/v1/days/{day}", TL_MAY_READ, WHOSE "zone ", .on_lister = tl_get_day, .keeps_scope = true,
     .is_slow = tl_asks_for_local_days},
    {"GET", "/v1/days", TL_MAY_READ, WHOSE "from to zone ", .on_lister = tl_get_days, .keeps_scope = true,
     .is_slow = tl_asks_for_local_days},
    {"GET", "/v1/servers", TL_MAY_READ, "", .on_lister = tl_get_servers, .keeps_scope = true},
    {"DELETE", "/v1/servers/{server}", TL_MAY_WRITE, "", .submits_jobs = tl_delete_server, .keeps_scope = true},
    {"GET", "/openapi.json", TL_MAY_READ, "", .on_loop = tl_get_openapi, .keeps_scope = true},
    {"GET", "/healthz", TL_ANYONE, "", .on_loop = tl_get_health},
    {"GET", "/metrics", TL_MAY_MONITOR, "", .on_loop = tl_get_metrics},
    {"GET", "/", TL_ANYONE, NULL, .on_loop = tl_get_page},
    {"GET", "/overlay/", TL_ANYONE, NULL, .on_loop = tl_get_overlay},
    {"GET", "/overlay/{id}", TL_ANYONE, NULL, .on_loop = tl_get_overlay},
    {"GET", "/page/log-options.json", TL_ANYONE, NULL, .on_loop = tl_get_log_options},
    {"GET", "/page/{name}", TL_ANYONE, NULL, .on_loop = tl_get_page_file},
};

const size_t TL_ROUTE_COUNT = TL_COUNT(TL_ROUTES);
