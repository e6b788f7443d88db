/* Summaries and days as flat rows, for tables: CSV and the archive. */
#pragma once

#include <jansson.h>

#include "base/array.h"

/* A summary with its durations lifted out of their object. */
json_t *tl_flat_match(json_t *summary);
/* A day with the same done to its match_us: match_total_us, match_min_us and so on. */
json_t *tl_flat_day(json_t *day);

/* A group's totals with the same done to each duration, and a column tag:NAME for each tag. */
json_t *tl_flat_totals(json_t *totals);

enum { TL_TEXT_CELL_BYTES = 3 * 256 + 8 };
/* A user's text of up to 256 bytes, as a cell. It is quoted where a separator could cut it, and a spreadsheet is told
 * by an apostrophe not to take it, or any part after a separator, for a formula. NULL gives NULL. */
const char *tl_text_cell(const char *text, char out[TL_TEXT_CELL_BYTES]);

/* Appends a flat object's keys or its values as a row of CSV. No text in it can become a spreadsheet's formula. */
bool tl_write_csv_header(json_t *row, tl_bytes *out);
bool tl_write_csv_row(json_t *row, tl_bytes *out);
