#include "http/routes/many/rows.h"

#include "base/error.h"
#include "base/utf8.h"
#include "formats/answers/table.h"
#include "formats/text/media_types.h"
#include "http/request/headers.h"

bool tl_write_flat(json_t *answer, json_t *(*flatten)(json_t *answer), bool is_header, tl_bytes *out)
{
    json_t *row = flatten(answer);
    bool ok = (is_header ? tl_write_csv_header : tl_write_csv_row)(row, out);
    json_decref(row);
    json_decref(answer);
    return ok;
}

void tl_note_damaged(json_t **damaged, const char *id)
{
    char printable[TL_MAX_ID + 1];
    snprintf(printable, sizeof printable, "%s", id);
    tl_make_printable(printable);
    if (*damaged == NULL)
        *damaged = json_array();
    json_array_append_new(*damaged, json_string(printable));
}

bool tl_check_fit_for_csv(const json_t *damaged, struct tl_error *error)
{
    return damaged == NULL ||
           tl_fail(error, TL_BAD_FILE,
                   "the match \"%s\" is damaged, which CSV cannot show; ask for JSON, or delete that match",
                   json_string_value(json_array_get(damaged, 0)));
}
