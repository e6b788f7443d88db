#include "store/queries/eras.h"

static bool keep_era(void *eras, const struct tl_value *row)
{
    return TL_PUSH(*(tl_eras *)eras, (struct tl_era){row[0].integer, row[1].integer});
}

void tl_ask_for_eras(struct tl_connection *connection, int64_t serial, tl_eras *eras)
{
    tl_sql_send(connection,
                "SELECT after_serial, tag FROM eras WHERE after_serial >= "
                "(SELECT coalesce(max(after_serial), 0) FROM eras WHERE after_serial < $1) ORDER BY after_serial",
                TL_PARAMETERS(tl_sql_integer(serial)), keep_era, eras);
}

struct tl_feed_cursor tl_cursor_in(tl_eras eras, int64_t serial)
{
    size_t begun = TL_RANK(eras, after_serial, serial - 1);
    return (struct tl_feed_cursor){serial, begun > 0 ? eras.items[begun - 1].tag : 0};
}

bool tl_copy_eras(struct tl_database *from, struct tl_database *to, struct tl_error *error)
{
    tl_eras eras = {0};
    tl_ask_for_eras(from->writer, 0, &eras);
    bool ok = tl_sql_wait(from->writer, error);
    if (ok) {
        tl_sql_send(to->writer, to->driver->begin_write);
        tl_sql_send(to->writer, "DELETE FROM eras");
        for (size_t i = 0; i < eras.count; i++)
            tl_sql_send(to->writer, "INSERT INTO eras VALUES ($1, $2)",
                        TL_PARAMETERS(tl_sql_integer(eras.items[i].after_serial), tl_sql_integer(eras.items[i].tag)));
        tl_sql_send(to->writer, "COMMIT");
    }
    TL_RELEASE(eras);
    return ok && tl_sql_wait(to->writer, error);
}
