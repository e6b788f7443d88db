/* The media types of the formats that are both read and written. */
#pragma once

#define TL_JSON_TYPE "application/json"
#define TL_LINES_TYPE "application/x-ndjson"
#define TL_CSV_TYPE "text/csv"
#define TL_TKL_TYPE "application/vnd.tickline"
#define TL_BATCHES_TYPE "application/vnd.tickline.batches"
#define TL_ANY_FILE_TYPE "application/octet-stream"
