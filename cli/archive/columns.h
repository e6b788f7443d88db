/* The archive's tables, and their columns with DuckDB's types. Each is NAME.jsonl.gz in a day's folder. */
#pragma once

#include <stdbool.h>

#define CLI_TABLE_ENDING ".jsonl.gz"

/* All but the first are worked out from the matches' files. */
enum cli_table { CLI_MATCHES, CLI_PERIODS, CLI_PAUSES, CLI_ANNOTATIONS, CLI_SHARES, CLI_SEGMENTS, CLI_TABLES };

struct cli_table_columns {
    const char *name;
    const struct cli_column {
        const char *name, *type;
        const char *expression; /* NULL, or the SQL for its value in a view. */
        bool is_json;           /* It is stored as text. */
    } * columns;                /* Ended by one without a name. */
};

extern const struct cli_table_columns CLI_TABLE_COLUMNS[CLI_TABLES];

bool cli_is_table(const char *file_name);
