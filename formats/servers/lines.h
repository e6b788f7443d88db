/* Turns the lines of a Source-engine server's log into facts. The Valve Developer Community's "HL Log Standard" has
 * their form. A log may be read in any pieces, so long as each has whole lines.
 */
#pragma once

#include "formats/servers/facts.h"
#include "formats/text/dates.h"
#include "formats/text/input.h"

struct tl_line_reader {
    struct tl_facts *facts;
    struct tl_calendar *calendar; /* Without a zone, times stay as the log has them. */
    bool is_growing;              /* Then a last line without its end is left in the input. */
    bool takes_any_time;          /* Even one that the zone's clocks jumped past, which then ends in a doubt. */
    uint64_t bytes;
    int64_t line;    /* How many have been read. */
    int64_t stamped; /* How many of those had a stamp. */

    /* Most lines have the minute of the one before. */
    char minute[sizeof "03/01/2026 - 21:00"];
    int64_t minute_us;
};

/* The time of the first line, as the log has it. False if these bytes do not begin a server's log. */
bool tl_first_stamp(struct tl_slice start, int64_t *local_us);
/* The same for a stamp alone, as in a header. */
bool tl_read_stamp(struct tl_slice stamp, int64_t *local_us);

bool tl_read_lines(struct tl_line_reader *reader, struct tl_input *input, struct tl_error *error);

/* Notes where the game's tick counter stood. It becomes a fact if `must_keep`, or once a straight line would miss it.
 * False if memory runs out. */
bool tl_note_tick(struct tl_facts *facts, int64_t us, int32_t tick, bool must_keep);
