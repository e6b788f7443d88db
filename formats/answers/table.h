/* Summaries and days as flat rows, for tables: CSV and the archive. */
#pragma once

#include <jansson.h>

#include "base/array.h"

/* A summary with its durations lifted out of their object. */
json_t *tl_flat_match(json_t *summary);
/* A day with the same done to its match_us: match_total_us, match_min_us and so on. */
json_t *tl_flat_day(json_t *day);

/* Appends a flat object's keys or its values as a row of CSV. No text in it can become a spreadsheet's formula. */
bool tl_write_csv_header(json_t *row, tl_bytes *out);
bool tl_write_csv_row(json_t *row, tl_bytes *out);
