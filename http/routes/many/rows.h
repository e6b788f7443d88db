/* What replies about many matches share: CSV, and naming the matches that are damaged. */
#pragma once

#include "formats/text/media_types.h"
#include "http/request/request.h"

#define TL_CSV_REPLY_TYPE TL_CSV_TYPE "; charset=utf-8"

/* Appends the answer's header or its row. It releases the answer. */
bool tl_write_flat(json_t *answer, json_t *(*flatten)(json_t *answer), bool is_header, tl_bytes *out);

/* A damaged match has no figures that can be trusted. It is named instead, so that nobody takes it for absent. The
 * list is NULL until it has one. */
void tl_note_damaged(json_t **damaged, const char *id);
bool tl_check_fit_for_csv(const json_t *damaged, struct tl_error *error);
