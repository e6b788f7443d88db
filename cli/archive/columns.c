#include "cli/archive/columns.h"

#include "base/time_text.h"
#include "formats/answers/answers.h"

/* clang-format off */
#define TEXT(name) {#name, "VARCHAR"},
#define NUMBER(name) {#name, "BIGINT"},
#define REAL(name) {#name, "DOUBLE"},
#define FLAG(name) {#name, "BOOLEAN"},
#define UTC(name) {#name, "TIMESTAMP"},
#define DAY(name) {#name, "DATE"},
#define JSON(name) {#name, "VARCHAR", .is_json = true},
#define COUNT(name) {#name, "BIGINT", "coalesce(" #name ", 0)"},
#define FILE_NAME {"file", "VARCHAR", "coalesce(file, id || '.tkl')"},
/* An earlier match whose id was used again goes by its file's name, or a join on the id would count each event twice. */
#define ID {"id", "VARCHAR", "coalesce(left(file, length(file) - 4), id)"},
#define COLUMNS(list) (const struct cli_column[]){ID list FILE_NAME {0}}
#define PLACE NUMBER(epoch) NUMBER(session_us) NUMBER(frame) NUMBER(match_us) UTC(utc)
#define STATE TEXT(phase) FLAG(paused) FLAG(superseded) TEXT(period)

const struct cli_table_columns CLI_TABLE_COLUMNS[CLI_TABLES] = {
    [CLI_MATCHES] = {"matches",
        COLUMNS(TEXT(phase) TEXT(outcome) UTC(start_utc) UTC(end_utc) NUMBER(frames) TL_EACH_DURATION(NUMBER)
                TEXT(digest) JSON(tags) JSON(videos) COUNT(version) TEXT(annotations) TEXT(thinned_from)
                COUNT(doubts) COUNT(claims))},
    [CLI_PERIODS] = {"periods",
        COLUMNS(TEXT(label) PLACE NUMBER(played_us) NUMBER(paused_us) NUMBER(played_logic_us))},
    [CLI_PAUSES] = {"pauses", COLUMNS(TEXT(label) PLACE TEXT(period) NUMBER(length_us))},
    [CLI_ANNOTATIONS] = {"annotations",
        COLUMNS(TEXT(set) TEXT(label) JSON(data) PLACE STATE NUMBER(logic_us) NUMBER(elapsed_us) NUMBER(hud_us)
                TEXT(hud_label))},
    [CLI_SHARES] = {"shares", COLUMNS(DAY(utc_day) NUMBER(played_us) NUMBER(paused_us))},
    [CLI_SEGMENTS] = {"segments",
        COLUMNS(NUMBER(epoch) NUMBER(first_frame) NUMBER(last_frame) STATE NUMBER(session_us) NUMBER(match_us)
                NUMBER(utc_us) REAL(us_per_frame) REAL(match_us_per_frame))},
};
/* clang-format on */

bool cli_is_table(const char *file_name)
{
    bool is = false;
    for (int table = 0; table < CLI_TABLES; table++) {
        struct tl_slice rest = tl_slice_of(file_name);
        is |= tl_accept(&rest, CLI_TABLE_COLUMNS[table].name) && tl_slice_is(rest, CLI_TABLE_ENDING);
    }
    return is;
}
