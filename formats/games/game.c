#include "formats/games/game.h"

#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/tags.h"

void tl_tag_game(struct tl_reading *reading, const char *name, struct tl_slice value)
{
    char text[128];
    if (value.length == 0)
        return;
    snprintf(text, sizeof text, "%.*s", (int)tl_min((int64_t)value.length, sizeof text), value.at);
    tl_make_printable(text);
    tl_set_tag(&reading->batch.draft->tags, (struct tl_tag){name, text}, NULL);
}

bool tl_date_game(struct tl_reading *reading, struct tl_slice date, int64_t after_us, struct tl_error *error)
{
    int64_t us;
    bool has_zone;
    if (!tl_read_date_time(date, &us, &has_zone, NULL) || us < TL_EARLIEST_UTC_US + TL_DAY_US) {
        tl_warn(reading, "no_date",
                "its date cannot be read, or is that of a clock that was never set, so the match has none");
        return true;
    }
    reading->lacks_zone = !has_zone && reading->adapter.calendar.zone == NULL;
    if (reading->lacks_zone)
        return true;
    return (has_zone || tl_to_utc(&reading->adapter.calendar, us, &us, error)) &&
           TL_ADD(reading, error, TL_HAS_UTC, .utc = {us + after_us});
}

struct retelling {
    bool (*add)(void *context, const struct tl_record *record);
    void *context;
    bool ok;
};

static void retell(void *context, const struct tl_record *record)
{
    struct retelling *retelling = context;
    retelling->ok = retelling->ok && retelling->add(retelling->context, record);
}

bool tl_retell_game(struct tl_reading *reading, bool (*add)(void *context, const struct tl_record *record),
                    void *context, struct tl_error *error)
{
    struct tl_timeline *draft = reading->batch.draft;
    if (!tl_update_stretches(draft, error))
        return false;
    struct tl_timeline told = *draft;
    *draft = tl_timeline_empty();
    tl_timeline_inherit(draft, &told);
    reading->batch.records = 0;
    struct retelling retelling = {add, context, true};
    bool ok = tl_each_record(&told, retell, &retelling, error) && retelling.ok;
    tl_timeline_release(&told);
    return ok;
}

bool tl_end_game(struct tl_reading *reading, bool is_cut)
{
    bool is_over = reading->batch.draft->outcome != TL_NO_OUTCOME;
    reading->line = 0;
    if (is_cut)
        tl_warn(reading, "cut", "the file is cut short%s, and this is what it has",
                is_over ? " after the match's end" : "");
    else if (!is_over)
        tl_warn(reading, "cut", "the file stops before the match's end, so it is cut short or still being written");
    return true;
}

void tl_warn_of_joined(struct tl_reading *reading)
{
    tl_warn(reading, "more_replays",
            "another replay follows this one in the file, and was not read; give each a file of its own");
}

bool tl_look_for_joined(struct tl_reading *reading, struct tl_input *input, const char *magic, struct tl_error *error)
{
    /* What is kept of each window could be the beginning of the magic. */
    while (!tl_has_part(input->window, magic)) {
        if (input->window.length < strlen(magic))
            return true;
        tl_input_skip(input, input->window.length - strlen(magic) + 1);
        if (!tl_input_fill(input, error))
            return false;
    }
    tl_warn_of_joined(reading);
    return true;
}

struct tl_slice tl_take_until(struct tl_slice *text, char end)
{
    const char *found = text->length > 0 ? memchr(text->at, end, text->length) : NULL;
    struct tl_slice taken = {text->at, found != NULL ? (size_t)(found - text->at) : text->length};
    size_t passed = taken.length + (found != NULL);
    *text = (struct tl_slice){text->at + passed, text->length - passed};
    return taken;
}

bool tl_pass_to(struct tl_slice *text, const char *part)
{
    const char *found = text->length > 0 ? memmem(text->at, text->length, part, strlen(part)) : NULL;
    if (found != NULL)
        *text = (struct tl_slice){found + strlen(part), text->length - (size_t)(found - text->at) - strlen(part)};
    return found != NULL;
}
