/* The functions behind the routes. */
#pragma once

#include "http/request.h"

typedef bool tl_handler(struct tl_request *request, struct tl_error *error);
typedef enum tl_verdict tl_editor(struct tl_request *request, struct tl_match *draft, struct tl_error *error);

/* records.c */
tl_editor tl_post_records;
tl_handler tl_get_records;

/* matches.c */
tl_handler tl_get_summary, tl_get_durations, tl_get_seek, tl_get_spans, tl_get_marks;
tl_editor tl_delete_match;

/* lists.c */
tl_handler tl_get_matches, tl_get_day, tl_get_days;

/* assets.c */
tl_handler tl_get_openapi;

/* metrics.c */
tl_handler tl_get_health, tl_get_metrics;
