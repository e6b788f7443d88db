#include "formats/records/formats.h"

#include <strings.h>

#include "base/error.h"
#include "timeline/model/stretches.h"

/* A file is taken for the first that knows its extension or its first bytes. */
const struct tl_format *const TL_FORMATS[] = {&TL_TKL, &TL_CSV, &TL_JSON_VALUES, &TL_JSON_LINES, &TL_JSON, NULL};

bool tl_has_extension_of(const struct tl_format *format, const char *path)
{
    size_t length = strlen(path);
    length -= length > 3 && strcasecmp(path + length - 3, ".gz") == 0 ? 3 : 0;
    for (const char *const *extension = format->extensions; *extension != NULL; extension++) {
        size_t size = strlen(*extension);
        if (length > size && strncasecmp(path + length - size, *extension, size) == 0)
            return true;
    }
    return false;
}

const struct tl_format *tl_format_of_file(const char *path, struct tl_slice start)
{
    for (const struct tl_format *const *format = TL_FORMATS; *format != NULL; format++) {
        if (tl_has_extension_of(*format, path) || ((*format)->begins != NULL && (*format)->begins(start)))
            return *format;
    }
    return &TL_CSV;
}

/* A missing time is often a column under a name that we do not know. */
static bool mention_ignored(const struct tl_reading *reading, struct tl_error *error)
{
    char names[TL_NAMES_IN_MESSAGE_BYTES];
    struct tl_error cause = *error;
    tl_list_ignored(reading, names, sizeof names);
    if (cause.code == TL_MISSING_TIME && *names != '\0')
        tl_error_set(error, cause.code,
                     "%s. If one of these holds the time, rename it or use --column; they were ignored: %s",
                     cause.detail, names);
    error->line = cause.line;
    return false;
}

bool tl_read_text(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                  struct tl_error *error)
{
    if (!tl_input_fill(input, error))
        return false;
    if (tl_input_starts_with(input, "\xFF\xFE") || tl_input_starts_with(input, "\xFE\xFF")) {
        tl_error_set(error, TL_BAD_RECORD, "the text is UTF-16; save it as UTF-8, or convert it with iconv -f UTF-16");
        return tl_fail_at_line(error, 1);
    }
    tl_input_skip_mark(input);
    return format->read(reading, input, error);
}

bool tl_read_records(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                     struct tl_error *error)
{
    struct tl_batch *batch = &reading->batch;
    if (!(format->is_binary ? format->read(reading, input, error) : tl_read_text(reading, format, input, error)))
        return mention_ignored(reading, error);
    if (batch->records + batch->skipped == 0)
        return tl_fail(error, TL_EMPTY_BATCH,
                       "there are no records in it; give at least one, such as a frame and its time");
    return (reading->unfinished || tl_check_columns_found(reading, error)) &&
           (!reading->whole_match || tl_batch_add(batch, &(struct tl_record){.event = TL_END}, error)) &&
           tl_update_stretches(batch->draft, error);
}
