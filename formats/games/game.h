/* What the readers of games' own files share. Each reads timing alone, and keeps nothing that a player wrote. */
#pragma once

#include "base/wire.h"
#include "formats/records/reading.h"

/* Its arguments are the fields of a struct tl_record. */
#define TL_ADD(reading, error, ...) tl_batch_add(&(reading)->batch, &(struct tl_record){__VA_ARGS__}, error)

static inline struct tl_wire tl_wire_of(const struct tl_input *input)
{
    return tl_wire_over(input->window.at, input->window.length);
}

void tl_tag_game(struct tl_reading *reading, const char *name, struct tl_slice value);

/* Dates the latest instant, at `after_us` past a date. One that is not a date, or has no zone, is only warned of. */
bool tl_date_game(struct tl_reading *reading, struct tl_slice date, int64_t after_us, struct tl_error *error);

/* For what a file tells only after the records that it bears on. It begins the draft anew, and `add` adds each of the
 * old one's records as it now sees fit. */
bool tl_retell_game(struct tl_reading *reading, bool (*add)(void *context, const struct tl_record *record),
                    void *context, struct tl_error *error);

/* Call it last. It warns if the file is cut, or stops before the match does. */
bool tl_end_game(struct tl_reading *reading, bool is_cut);

/* Warns that another replay follows the one that was read. */
void tl_warn_of_joined(struct tl_reading *reading);
/* Reads the rest of the input, and does that if it has these first bytes of a replay. */
bool tl_look_for_joined(struct tl_reading *reading, struct tl_input *input, const char *magic, struct tl_error *error);

/* Each of these passes what it finds at the start of the text. */
/* Up to `end`, which is passed too, or else all. */
struct tl_slice tl_take_until(struct tl_slice *text, char end);
/* Up to and including `part`, wherever that is. */
bool tl_pass_to(struct tl_slice *text, const char *part);

static inline bool tl_has_part(struct tl_slice text, const char *part)
{
    return tl_pass_to(&text, part);
}
