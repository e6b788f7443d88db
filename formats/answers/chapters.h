/* Chapters from a match's official periods, marks, pauses and annotations, as video tools read them. */
#pragma once

#include "formats/answers/seeker.h"
#include "formats/beside/annotations.h"

enum tl_chapter_format { TL_YOUTUBE, TL_WEBVTT, TL_FFMETADATA };

struct tl_chapter {
    int64_t ms;
    size_t order;
    /* Where two are too close to keep both, the later kind in this list wins. */
    enum { TL_CHAPTER_OPENING, TL_CHAPTER_PAUSE, TL_CHAPTER_PLAY, TL_CHAPTER_MARK, TL_CHAPTER_PERIOD } kind;
    const char *label;   /* In the timeline, or in a set of annotations. */
    const char *heading; /* NULL, or what tells its match from the others of a series. */
};

enum { TL_FROM_PERIODS = 1 << 0, TL_FROM_MARKS = 1 << 1, TL_FROM_PAUSES = 1 << 2 };

/* An annotation, which makes a chapter as a mark does. */
struct tl_chapter_point {
    int64_t place;
    const char *label;
};

struct tl_chapters {
    enum tl_chapter_format format;
    unsigned sources;
    TL_ARRAY(struct tl_chapter_point) points; /* The caller fills it, and releases it. */
    TL_ARRAY(struct tl_chapter) list;         /* The caller releases it. It is never empty. */
    int64_t end_ms;
};

bool tl_read_chapter_format(const char *name, enum tl_chapter_format *format, struct tl_error *error);

/* Reads a list such as "periods,annotations:kills", or NULL for the usual. `add_set` is called for each set in it. */
bool tl_read_chapter_sources(const char *list, struct tl_chapters *chapters,
                             bool (*add_set)(void *context, const char *name, struct tl_error *error), void *context,
                             struct tl_error *error);
/* For `add_set`. The annotations' labels must outlast the chapters. */
bool tl_add_chapter_points(struct tl_chapters *chapters, const struct tl_timeline *timeline, tl_annotations annotations,
                           struct tl_error *error);
/* All of this for each seeker's file, in the video that it has in use. Several are the matches of a series, which are
 * all in the one video. `format` and `from` are as the route takes them. */
bool tl_write_file_chapters(const struct tl_seeker *seekers, size_t count, const char *format, const char *from,
                            tl_bytes *out);
/* On a video's clock, or on recorded time if `video` is NULL. `chapters` comes with its format and its sources. */
bool tl_list_chapters(const struct tl_timeline *timeline, const struct tl_video *video, struct tl_chapters *chapters,
                      struct tl_error *error);
/* Appends one chapter, and before the first the format's heading. False if memory runs out. */
bool tl_write_chapter(const struct tl_chapters *chapters, size_t index, tl_bytes *out);
