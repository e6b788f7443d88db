/* What the tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "formats/records/reading.h"

#define SECONDS(n) ((n)*INT64_C(1000000))

/* cmocka's own comparisons are unsigned, and its failures do not tell an analyser that they never return. */
_Noreturn void fail_here(const char *what, const char *why, const char *file, int line);
#define require(condition) ((condition) ? (void)0 : fail_here(#condition, "not true", __FILE__, __LINE__))
#define assert_number(got, want) check_number(got, want, #got, __FILE__, __LINE__)
void check_number(int64_t got, int64_t want, const char *what, const char *file, int line);
#define assert_ok(call, error) ((call) ? (void)0 : fail_here(#call, (error).detail, __FILE__, __LINE__))
void assert_refused(const struct tl_error *error, enum tl_code code, int64_t line, const char *detail_has);

/* A path in a folder that is removed when the program ends. It lasts for the next few calls. */
const char *scratch(const char *name);
/* The same for a store, which under tests/postgres.py is a schema. */
const char *scratch_store(const char *name);
const char *fixture(const char *name);
void remove_tree(const char *path);
tl_bytes read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t length);

/* A seeded number from 0 to below `bound`. */
int64_t draw(uint64_t *seed, int64_t bound);

/* For the caller to free. */
char *with_double_quotes(const char *text);
/* Reads text into a timeline, whole or not at all. JSON may be written with single quotes. */
bool append_text(struct tl_timeline *timeline, const struct tl_format *format, const char *text,
                 enum tl_backwards backwards, struct tl_error *error);
struct tl_timeline *timeline_of(const char *json_lines);

/* What a route under a match would answer: "", "durations", "spans", "pauses", "marks", "days" or
 * "seek?NAME=VALUE&...". */
json_t *ask(const struct tl_timeline *timeline, const char *route);
/* The answer has all that `expected` has, and may have more fields. */
void assert_answer(const struct tl_timeline *timeline, const char *route, const char *expected);
void assert_same_answers(const struct tl_timeline *a, const struct tl_timeline *b);

/* Records that a timeline accepts, dense with ties, restores and restarts, and with runs of frames that fill chunks. */
typedef TL_ARRAY(struct tl_record) record_list;
record_list random_match(uint64_t seed);
/* The first of them whose second half fills a chunk. */
record_list long_match(void);
struct tl_timeline *timeline_from(record_list records, size_t count);
/* A visitor for tl_each_record that copies each record into `timeline`. */
void append_one(void *timeline, const struct tl_record *record);
/* Whether the records of `part` are the first of `whole`'s. */
bool is_prefix(const struct tl_timeline *part, const struct tl_timeline *whole);
