#include "base/utf8.h"
#include "formats/records/formats.h"
#include "tests/fuzz/fuzz.h"
#include "timeline/model/walk.h"

/* Each game's reader has a target of its own, and the other formats share one. */
#ifndef GAME
#define GAME NULL
#endif

/* No record can carry one, so a copy that is made of records has another digest. */
static bool has_optional_note(const struct tl_timeline *timeline)
{
    struct tl_entry note;
    for (size_t at = 0; tl_next_note(timeline, &at, &note);) {
        if (note.kind == TL_KIND_OPTIONAL)
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    for (const struct tl_format *const *format = TL_FORMATS; *format != NULL; format++) {
        const struct tl_format *game = GAME;
        if (game != NULL ? *format != game : (*format)->is_game)
            continue;
        struct tl_error error;
        struct tl_timeline timeline = tl_timeline_empty();
        struct tl_timeline exported = tl_timeline_empty();
        struct tl_reading reading = {.batch = {.draft = &timeline, .backwards = (enum tl_backwards)(length % 2)}};
        struct tl_input input = {.window = {(const char *)bytes, length}};
        if (tl_read_records(&reading, *format, &input, &error)) {
            question(&timeline);
            require(tl_each_record(&timeline, append_one, &exported, NULL));
            if (!has_optional_note(&timeline))
                assert_same_answers(&timeline, &exported);
        } else {
            require(error.code != TL_OK && tl_is_utf8(error.detail, strlen(error.detail)));
        }
        tl_reading_release(&reading);
        tl_timeline_release(&timeline);
        tl_timeline_release(&exported);
    }
    return 0;
}
