#include "formats/answers/chapters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/id.h"
#include "base/utf8.h"
#include "timeline/model/states.h"
#include "timeline/query/find.h"
#include "timeline/query/spans.h"
#include "timeline/tkl/tags.h"

enum {
    YOUTUBE_LEAST_MS = 10000,
    YOUTUBE_MOST_BYTES = 5000, /* In a video's description. */
    HEADING_BYTES = 48,
    MOST_TITLE_BYTES = 16 + 5 * (TL_MAX_LABEL + HEADING_BYTES),
    MOST_CHAPTER_BYTES = MOST_TITLE_BYTES + 160,
};

struct gathering {
    const struct tl_timeline *timeline;
    const struct tl_video *video;
    struct tl_chapters *chapters;
    bool ok;
};

bool tl_read_chapter_format(const char *name, enum tl_chapter_format *format, struct tl_error *error)
{
    static const char *const NAMES[] = {"youtube", "webvtt", "ffmetadata"};
    for (size_t i = 0; name != NULL && i < TL_COUNT(NAMES); i++) {
        *format = (enum tl_chapter_format)i;
        if (strcmp(name, NAMES[i]) == 0)
            return true;
    }
    return tl_fail(error, TL_BAD_REQUEST, "format is missing or unknown; give youtube, webvtt or ffmetadata");
}

bool tl_read_chapter_sources(const char *list, struct tl_chapters *chapters,
                             bool (*add_set)(void *context, const char *name, struct tl_error *error), void *context,
                             struct tl_error *error)
{
    static const char SET[] = "annotations:";
    for (const char *at = list != NULL ? list : "periods,marks,pauses";; at++) {
        char name[sizeof SET + TL_MAX_ID + 1];
        size_t length = strcspn(at, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, at);
        unsigned source = strcmp(name, "periods") == 0  ? TL_FROM_PERIODS
                          : strcmp(name, "marks") == 0  ? TL_FROM_MARKS
                          : strcmp(name, "pauses") == 0 ? TL_FROM_PAUSES
                                                        : 0;
        chapters->sources |= source;
        if (source == 0 && strncmp(name, SET, sizeof SET - 1) != 0)
            return tl_fail(error, TL_BAD_REQUEST,
                           "from has \"%.48s\"; list periods, marks, pauses or annotations:SET, with commas", name);
        if (source == 0 && !add_set(context, name + sizeof SET - 1, error))
            return false;
        at += length;
        if (*at == '\0')
            return true;
    }
}

/* YouTube counts whole seconds. */
static int64_t ms_of(const struct tl_chapters *chapters, int64_t us)
{
    return chapters->format == TL_YOUTUBE ? us / TL_SECOND_US * 1000 : us / 1000;
}

static int64_t least_ms(const struct tl_chapters *chapters)
{
    return chapters->format == TL_YOUTUBE ? YOUTUBE_LEAST_MS : 1;
}

/* Something that lasts from `place` to `last_place` begins where the video first shows it. */
static void add(struct gathering *gathering, int64_t place, int64_t last_place, unsigned kind, const char *label)
{
    struct tl_chapters *chapters = gathering->chapters;
    int64_t shown = gathering->video != NULL ? tl_next_in_video(gathering->video, place) : place;
    if (shown == TL_UNKNOWN || (shown > last_place && shown > place))
        return;
    int64_t us = gathering->video != NULL ? tl_video_at(gathering->video, shown)
                                          : tl_recorded_before(tl_epoch_at(gathering->timeline, shown), shown);
    gathering->ok &=
        TL_PUSH(chapters->list, (struct tl_chapter){ms_of(chapters, us), chapters->list.count, kind, label});
}

/* When play goes on after a pause, it takes the name of its period. */
static void add_pauses(struct gathering *gathering, struct tl_lookup *lookup)
{
    const struct tl_timeline *timeline = gathering->timeline;
    struct tl_span pause;
    for (int64_t end = 0; tl_next_pause(lookup, &end, &pause);) {
        /* A pause in which a backup was loaded begins in superseded play, and ends in official play. */
        if (tl_is_superseded(timeline, tl_state_at(timeline, end - 1), end - 1) ||
            pause.length_us < least_ms(gathering->chapters) * 1000)
            continue;
        size_t periods = TL_RANK(timeline->periods, place, end);
        add(gathering, tl_find_instant(timeline, pause.start.instant), end - 1, TL_CHAPTER_PAUSE, pause.label);
        if (end < tl_last_place(&timeline->epoch) && tl_is_running(tl_state_at(timeline, end)))
            add(gathering, end, end, TL_CHAPTER_PLAY,
                periods > 0 ? tl_label(timeline, timeline->periods.items[periods - 1].label) : NULL);
    }
}

static void add_periods(struct gathering *gathering)
{
    const struct tl_timeline *timeline = gathering->timeline;
    for (size_t i = 0; i < timeline->periods.count; i++) {
        const struct tl_moment *period = &timeline->periods.items[i];
        int64_t last = i + 1 < timeline->periods.count ? period[1].place - 1 : tl_last_place(&timeline->epoch);
        add(gathering, period->place, last, TL_CHAPTER_PERIOD, tl_label(timeline, period->label));
    }
}

static void add_marks(struct gathering *gathering)
{
    const struct tl_timeline *timeline = gathering->timeline;
    for (size_t i = 0; i < timeline->marks.count; i++) {
        const struct tl_moment *mark = &timeline->marks.items[i];
        if (!tl_moment_is_superseded(timeline, mark))
            add(gathering, mark->place, mark->place, TL_CHAPTER_MARK, tl_label(timeline, mark->label));
    }
}

static void add_points(struct gathering *gathering)
{
    const struct tl_timeline *timeline = gathering->timeline;
    for (size_t i = 0; i < gathering->chapters->points.count; i++) {
        struct tl_chapter_point point = gathering->chapters->points.items[i];
        if (!tl_is_superseded(timeline, tl_state_at(timeline, point.place), point.place))
            add(gathering, point.place, point.place, TL_CHAPTER_MARK, point.label);
    }
}

static bool gather(struct gathering *gathering, struct tl_error *error)
{
    const struct tl_timeline *timeline = gathering->timeline;
    unsigned sources = gathering->chapters->sources;
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    gathering->ok = TL_PUSH(gathering->chapters->list, (struct tl_chapter){.kind = TL_CHAPTER_OPENING});
    if (timeline->start != TL_UNKNOWN && (sources & TL_FROM_PAUSES))
        add(gathering, timeline->start, timeline->start, TL_CHAPTER_PLAY, NULL);
    if (sources & TL_FROM_PERIODS)
        add_periods(gathering);
    if (sources & TL_FROM_MARKS)
        add_marks(gathering);
    add_points(gathering);
    if (sources & TL_FROM_PAUSES)
        add_pauses(gathering, &lookup);
    return tl_lookup_end(&lookup) && (gathering->ok || tl_no_memory(error));
}

static int by_time(const void *a, const void *b)
{
    const struct tl_chapter *first = a;
    const struct tl_chapter *second = b;
    return first->ms != second->ms ? (first->ms > second->ms ? 1 : -1) : (first->order > second->order ? 1 : -1);
}

/* Leaves the first chapter at 0, and each at least this long. */
static void thin_out(struct tl_chapters *chapters, int64_t shortest_ms)
{
    struct tl_chapter *list = chapters->list.items;
    size_t kept = 1;
    for (size_t i = 1; i < chapters->list.count && list[i].ms + shortest_ms <= chapters->end_ms; i++) {
        if (list[i].ms - list[kept - 1].ms >= shortest_ms)
            list[kept++] = list[i];
        else if (list[i].kind > list[kept - 1].kind)
            list[kept - 1] = list[i];
        list[0].ms = 0;
    }
    chapters->list.count = kept;
}

/* What stands for a label's character, or NULL if it may stand for itself. A title is always one line. */
static const char *escape_of(enum tl_chapter_format format, const char *at)
{
    static const char *const ESCAPES[][128] = {
        [TL_YOUTUBE] = {['<'] = "(", ['>'] = ")"},
        [TL_WEBVTT] = {['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;"},
        [TL_FFMETADATA] = {['='] = "\\=", [';'] = "\\;", ['#'] = "\\#", ['\\'] = "\\\\"},
    };
    unsigned char byte = (unsigned char)*at;
    return tl_is_control(at) ? " " : byte < 0x80 ? ESCAPES[format][byte] : NULL;
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static char *write_escaped(enum tl_chapter_format format, const char *text, char *out)
{
    for (const char *at = text; *at != '\0'; at++) {
        const char *escape = escape_of(format, at);
        out = stpcpy(out, escape != NULL ? escape : (char[]){*at, '\0'});
        at += escape != NULL && is_continuation(at[1]);
    }
    return out;
}

static void write_title(enum tl_chapter_format format, const struct tl_chapter *chapter, char *out)
{
    static const char *const UNLABELLED[] = {"Start", "Pause", "Play", "Mark", "Period"};
    bool has_label = false;
    for (const char *at = chapter->label; at != NULL && *at != '\0'; at++)
        has_label |= *at != ' ' && !tl_is_control(at) && !is_continuation(*at);
    if (chapter->heading != NULL)
        out = stpcpy(write_escaped(format, chapter->heading, out), ": ");
    out = stpcpy(out, !has_label ? UNLABELLED[chapter->kind] : chapter->kind == TL_CHAPTER_PAUSE ? "Pause: " : "");
    out = write_escaped(format, has_label ? chapter->label : "", out);
    /* ffmpeg takes the line end after a backslash as escaped, even if the backslash itself was. */
    if (format == TL_FFMETADATA && out[-1] == '\\')
        stpcpy(out, " ");
}

static struct tl_text time_text(enum tl_chapter_format format, int64_t ms)
{
    struct tl_text out;
    int minutes = (int)(ms / 60000 % 60);
    int seconds = (int)(ms / 1000 % 60);
    if (format == TL_WEBVTT)
        snprintf(out.text, sizeof out.text, "%02" PRId64 ":%02d:%02d.%03d", ms / 3600000, minutes, seconds,
                 (int)(ms % 1000));
    else if (ms < 3600000)
        snprintf(out.text, sizeof out.text, "%02d:%02d", minutes, seconds);
    else
        out = tl_format_clock(ms * 1000, 0);
    return out;
}

static void write_chapter(const struct tl_chapters *chapters, size_t index, char *text)
{
    enum tl_chapter_format format = chapters->format;
    const struct tl_chapter *chapter = &chapters->list.items[index];
    int64_t end_ms = index + 1 < chapters->list.count ? chapter[1].ms : chapters->end_ms;
    char title[MOST_TITLE_BYTES];

    write_title(format, chapter, title);
    if (format == TL_YOUTUBE)
        snprintf(text, MOST_CHAPTER_BYTES, "%s %s\n", time_text(format, chapter->ms).text, title);
    else if (format == TL_WEBVTT)
        snprintf(text, MOST_CHAPTER_BYTES, "%s\n%s --> %s\n%s\n", index == 0 ? "WEBVTT\n" : "",
                 time_text(format, chapter->ms).text, time_text(format, end_ms).text, title);
    else
        snprintf(text, MOST_CHAPTER_BYTES,
                 "%s\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=%" PRId64 "\nEND=%" PRId64 "\ntitle=%s\n",
                 index == 0 ? ";FFMETADATA1\n" : "", chapter->ms, end_ms, title);
}

bool tl_write_chapter(const struct tl_chapters *chapters, size_t index, tl_bytes *out)
{
    char text[MOST_CHAPTER_BYTES];
    write_chapter(chapters, index, text);
    return TL_APPEND(*out, text, strlen(text));
}

static bool is_too_long(const struct tl_chapters *chapters)
{
    size_t bytes = 0;
    for (size_t i = 0; chapters->format == TL_YOUTUBE && i < chapters->list.count && bytes <= YOUTUBE_MOST_BYTES; i++) {
        char text[MOST_CHAPTER_BYTES];
        write_chapter(chapters, i, text);
        bytes += strlen(text);
    }
    return bytes > YOUTUBE_MOST_BYTES;
}

static bool add_chapters_of(const struct tl_timeline *timeline, const struct tl_video *video,
                            struct tl_chapters *chapters, struct tl_error *error)
{
    const struct tl_epoch_row *epoch = &timeline->epoch;
    int64_t end_us = video != NULL ? tl_video_end(video) : tl_recorded_before(epoch, tl_last_place(epoch));
    chapters->end_ms = tl_max(tl_max(chapters->end_ms, 1), ms_of(chapters, end_us));
    return gather(&(struct gathering){timeline, video, chapters, true}, error);
}

static void put_in_order(struct tl_chapters *chapters)
{
    TL_SORT(chapters->list, by_time);
    int64_t shortest_ms = least_ms(chapters);
    do {
        thin_out(chapters, shortest_ms);
        shortest_ms += shortest_ms / 8;
    } while (is_too_long(chapters));
}

bool tl_list_chapters(const struct tl_timeline *timeline, const struct tl_video *video, struct tl_chapters *chapters,
                      struct tl_error *error)
{
    if (!add_chapters_of(timeline, video, chapters, error))
        return false;
    put_in_order(chapters);
    return true;
}

bool tl_add_chapter_points(struct tl_chapters *chapters, const struct tl_timeline *timeline, tl_annotations annotations,
                           struct tl_error *error)
{
    for (size_t i = 0; i < annotations.count; i++) {
        struct tl_chapter_point point = {tl_find_instant(timeline, annotations.items[i].instant),
                                         annotations.items[i].label};
        if (point.place != TL_UNKNOWN && !TL_PUSH(chapters->points, point))
            return tl_no_memory(error);
    }
    return true;
}

struct file_chapters {
    const struct tl_timeline *file;
    struct tl_chapters chapters;
};

static bool add_set_of_file(void *context, const char *name, struct tl_error *error)
{
    struct file_chapters *self = context;
    tl_annotations annotations = {0};
    bool ok = tl_annotations_in(self->file, name, &annotations, error) &&
              tl_add_chapter_points(&self->chapters, self->file, annotations, error);
    TL_RELEASE(annotations);
    return ok;
}

struct heading {
    char text[HEADING_BYTES];
};

/* A match of a series goes by its map, or else by its number. */
static void head_chapters(struct file_chapters *self, size_t first, size_t number, struct heading *heading)
{
    struct tl_tag tag;
    snprintf(heading->text, sizeof heading->text, "Match %zu", number);
    for (size_t at = 0; tl_next_tag(self->file->tags, &at, &tag);) {
        if (strcmp(tag.name, "map") == 0 && *tag.value != '\0' && strlen(tag.value) < sizeof heading->text)
            snprintf(heading->text, sizeof heading->text, "%s", tag.value);
    }
    for (size_t i = first; i < self->chapters.list.count; i++)
        self->chapters.list.items[i].heading =
            self->chapters.list.items[i].kind != TL_CHAPTER_OPENING ? heading->text : NULL;
}

bool tl_write_file_chapters(const struct tl_seeker *seekers, size_t count, const char *format, const char *from,
                            tl_bytes *out)
{
    struct tl_error *error = seekers->lookup.error;
    struct file_chapters self = {0};
    struct heading *headings = calloc(count, sizeof *headings);
    bool ok = (headings != NULL || tl_no_memory(error)) && tl_read_chapter_format(format, &self.chapters.format, error);
    for (size_t i = 0; ok && i < count; i++) {
        size_t first = self.chapters.list.count;
        self.file = seekers[i].lookup.timeline;
        self.chapters.points.count = 0;
        ok = tl_read_chapter_sources(from, &self.chapters, add_set_of_file, &self, error) &&
             add_chapters_of(self.file, seekers[i].link.video, &self.chapters, error);
        if (count > 1)
            head_chapters(&self, first, i + 1, &headings[i]);
    }
    if (ok)
        put_in_order(&self.chapters);
    for (size_t i = 0; ok && i < self.chapters.list.count; i++)
        ok = tl_write_chapter(&self.chapters, i, out) || tl_no_memory(error);
    TL_RELEASE(self.chapters.points);
    TL_RELEASE(self.chapters.list);
    free(headings);
    return ok;
}
