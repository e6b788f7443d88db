#include "http/routes.h"

#define MATCH "/v1/matches/{id}"
#define FILTERS " day from to tag+ phase outcome idle_for idle_for_s idle_for_ms idle_for_us idle_for_ns "

const struct tl_route TL_ROUTES[] = {
    {"GET", MATCH "/seek", TL_READER, NULL, .read = tl_get_seek},
    {"POST", MATCH "/records", TL_RECORDER, " seq backwards ", .edit = tl_post_records},
    {"GET", MATCH "/records", TL_READER, "", .read = tl_get_records},
    {"GET", MATCH, TL_READER_OR_RECORDER, "", .read = tl_get_summary},
    {"DELETE", MATCH, TL_WRITER, "", .edit = tl_delete_match},
    {"GET", MATCH "/durations", TL_READER, "", .read = tl_get_durations},
    {"GET", MATCH "/spans", TL_READER, "", .read = tl_get_spans},
    {"GET", MATCH "/marks", TL_READER, "", .read = tl_get_marks},
    {"GET", MATCH "/periods", TL_READER, "", .read = tl_get_periods},
    {"GET", MATCH "/pauses", TL_READER, "", .read = tl_get_pauses},
    {"GET", MATCH "/intervals", TL_READER, " buckets from_us to_us ", .study = tl_get_intervals},
    {"GET", MATCH "/chapters", TL_READER, " format in ", .read = tl_get_chapters},
    {"POST", MATCH "/seek", TL_READER, " snap in ", .study = tl_post_seeks},
    {"GET", MATCH "/tags", TL_READER, "", .read = tl_get_tags},
    {"PUT", MATCH "/tags", TL_WRITER, "", .edit = tl_put_tags},
    {"GET", MATCH "/videos/{name}", TL_READER, "", .read = tl_get_video},
    {"PUT", MATCH "/videos/{name}", TL_WRITER, "", .edit = tl_put_video},
    {"DELETE", MATCH "/videos/{name}", TL_WRITER, "", .edit = tl_delete_video},
    {"POST", MATCH "/clients/{client}/claims", TL_RECORDER, " seq epoch ", .edit = tl_post_claims},
    {"GET", MATCH "/clients/{client}/claims", TL_READER, "", .read = tl_get_claims},
    {"GET", MATCH "/clients", TL_READER, "", .study = tl_get_clients},
    {"GET", MATCH "/live", TL_READER, "", .answer = tl_get_live},
    {"GET", "/v1/time", TL_READER, "", .answer = tl_get_time},
    {"GET", "/v1/matches", TL_READER, FILTERS "order limit after ", .survey = tl_get_matches},
    {"GET", "/v1/durations", TL_READER, FILTERS, .survey = tl_get_totals},
    {"GET", "/v1/changes", TL_READER, " after limit ", .survey = tl_get_changes},
    {"GET", "/v1/days/{day}", TL_READER, "", .survey = tl_get_day},
    {"GET", "/v1/days", TL_READER, " from to ", .survey = tl_get_days},
    {"GET", "/openapi.json", TL_READER, "", .answer = tl_get_openapi},
    {"GET", "/healthz", TL_ANYONE, "", .answer = tl_get_health},
    {"GET", "/metrics", TL_READER, "", .answer = tl_get_metrics},
    {"GET", "/", TL_ANYONE, NULL, .answer = tl_get_page},
    {"GET", "/overlay/{id}", TL_ANYONE, NULL, .answer = tl_get_overlay},
    {"GET", "/page/{name}", TL_ANYONE, NULL, .answer = tl_get_page_file},
};

const size_t TL_ROUTE_COUNT = TL_COUNT(TL_ROUTES);
