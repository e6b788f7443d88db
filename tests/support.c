#include "tests/support.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "formats/answers/answers.h"
#include "formats/answers/lists.h"
#include "formats/records/formats.h"
#include "store/sql/database.h"
#include "timeline/model/walk.h"

void fail_here(const char *what, const char *why, const char *file, int line)
{
    print_error("%s: %s\n", what, why);
    _fail(file, line);
    abort();
}

void check_number(int64_t got, int64_t want, const char *what, const char *file, int line)
{
    if (got != want) {
        print_error("%s is %" PRId64 ", and should be %" PRId64 "\n", what, got, want);
        _fail(file, line);
    }
}

void assert_refused(const struct tl_error *error, enum tl_code code, int64_t line, const char *detail_has)
{
    if (error->code != code || error->line != line || strstr(error->detail, detail_has) == NULL)
        fail_msg("got %s at line %" PRId64 " (%s), and wanted %s at line %" PRId64 " with \"%s\"",
                 tl_code_name(error->code), error->line, error->detail, tl_code_name(code), line, detail_has);
}

static char folder[] = "/tmp/tickline-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_folder(void)
{
    remove_tree(folder);
}

static const char *path_in(const char *parent, const char *name)
{
    static char paths[8][512];
    static size_t next;
    char *path = paths[next++ % TL_COUNT(paths)];
    snprintf(path, sizeof *paths, "%s/%s", parent, name);
    return path;
}

const char *scratch(const char *name)
{
    if (strstr(folder, "XXXXXX") != NULL)
        require(mkdtemp(folder) != NULL && atexit(remove_folder) == 0);
    return path_in(folder, name);
}

const char *scratch_store(const char *name)
{
    static char location[512];
    char create[128];
    const char *url = getenv("POSTGRES_URL");
    if (url == NULL)
        return scratch(name);
    struct tl_error error;
    struct tl_connection *connection = TL_POSTGRES.connect(url, TL_TO_READ, &error);
    assert_ok(connection != NULL, error);
    snprintf(create, sizeof create, "CREATE SCHEMA IF NOT EXISTS %s", name);
    tl_sql_send(connection, create);
    assert_ok(tl_sql_wait(connection, &error), error);
    TL_POSTGRES.close(connection);
    snprintf(location, sizeof location, "%s?options=-csearch_path%%3D%s", url, name);
    return location;
}

const char *fixture(const char *name)
{
    require(getenv("FIXTURES") != NULL);
    return path_in(getenv("FIXTURES"), name);
}

tl_bytes read_file(const char *path)
{
    tl_bytes bytes = {0};
    char piece[4096];
    FILE *file = fopen(path, "rb");
    require(file != NULL);
    for (size_t got = 1; got > 0;)
        require(TL_APPEND(bytes, piece, got = fread(piece, 1, sizeof piece, file)));
    fclose(file);
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t length)
{
    remove(path);
    FILE *file = fopen(path, "wb");
    require(file != NULL && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}

int64_t draw(uint64_t *seed, int64_t bound)
{
    return (int64_t)(tl_hash_word(tl_hash_word(1, ++*seed), 2) % (uint64_t)bound);
}

char *with_double_quotes(const char *text)
{
    char *copy = strdup(text);
    require(copy != NULL);
    for (char *at = copy; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    return copy;
}

bool append_text(struct tl_timeline *timeline, const struct tl_format *format, const char *text,
                 enum tl_backwards backwards, struct tl_error *error)
{
    char *copy = with_double_quotes(text);
    struct tl_timeline draft = tl_timeline_copy(timeline);
    struct tl_reading reading = {.batch = {.draft = &draft, .backwards = backwards}};
    bool ok = tl_read_records(&reading, format, &(struct tl_input){.window = tl_slice_of(copy)}, error);
    tl_reading_release(&reading);
    free(copy);
    return tl_timeline_adopt(timeline, &draft, ok);
}

struct tl_timeline *timeline_of(const char *json_lines)
{
    struct tl_error error;
    struct tl_timeline *timeline = tl_timeline_new(&error);
    assert_ok(append_text(timeline, &TL_JSON_VALUES, json_lines, TL_BACKWARDS_REFUSE, &error), error);
    return timeline;
}

static json_t *ask_days(const struct tl_timeline *timeline)
{
    struct tl_timeline nothing = tl_timeline_empty();
    tl_day_parts parts = {0};
    json_t *days = json_object();
    require(tl_day_changes(&nothing, timeline, &parts));
    for (size_t i = 0; i < parts.count; i++) {
        struct tl_day day = {parts.items[i], tl_spread_of(&parts.items[i].match_us, (size_t)parts.items[i].timed)};
        json_object_set_new(days, tl_format_day(day.sum.day).text, tl_json_day_report(&day));
    }
    TL_RELEASE(parts);
    return days;
}

static json_t *ask_seek(const struct tl_timeline *timeline, const char *query)
{
    struct tl_error error;
    struct tl_question question = {0};
    char copy[256];
    snprintf(copy, sizeof copy, "%s", query);
    for (char *rest = copy, *value; (value = strsep(&rest, "&")) != NULL;) {
        const char *name = strsep(&value, "=");
        assert_ok(tl_question_add(&question, name, tl_slice_of(value), &error), error);
    }
    assert_ok(tl_question_finish(&question, &error), error);
    struct tl_seeker seeker = {.lookup = tl_lookup_in(timeline, &error)};
    json_t *answer;
    tl_seeker_answer(&seeker, &question, &answer);
    tl_seeker_end(&seeker);
    return answer;
}

json_t *ask(const struct tl_timeline *timeline, const char *route)
{
    struct tl_error error;
    struct tl_durations durations;
    tl_durations_of(timeline, &durations);
    if (*route == '\0')
        return tl_json_summary(NULL, TL_UNKNOWN, timeline);
    if (strcmp(route, "durations") == 0)
        return tl_json_durations(&durations);
    if (strcmp(route, "days") == 0)
        return ask_days(timeline);
    if (strncmp(route, "seek?", 5) == 0)
        return ask_seek(timeline, route + 5);
    struct tl_seeker seeker = {.lookup = tl_lookup_in(timeline, &error)};
    json_t *answer = tl_json_list(&seeker, route);
    json_t *list = json_incref(json_object_get(answer, route));
    assert_ok(list != NULL, error);
    json_decref(answer);
    tl_seeker_end(&seeker);
    return list;
}

/* NOLINTNEXTLINE(misc-no-recursion): JSON nests. */
static bool includes(json_t *got, json_t *want)
{
    const char *key;
    size_t index;
    json_t *value;
    bool all = got != NULL && json_typeof(got) == json_typeof(want) && json_array_size(got) == json_array_size(want);
    json_object_foreach(want, key, value) all &= includes(json_object_get(got, key), value);
    json_array_foreach(want, index, value) all &= includes(json_array_get(got, index), value);
    return json_is_object(want) || json_is_array(want) ? all : json_equal(got, want);
}

void assert_answer(const struct tl_timeline *timeline, const char *route, const char *expected)
{
    char *text = with_double_quotes(expected);
    json_t *want = json_loads(text, 0, NULL);
    json_t *got = ask(timeline, route);
    require(want != NULL);
    if (!includes(got, want))
        fail_msg("\"%s\" answers %s\nand should have %s", route, json_dumps(got, 0), text);
    json_decref(want);
    json_decref(got);
    free(text);
}

static void assert_same_answer(const struct tl_timeline *a, const struct tl_timeline *b, const char *route)
{
    json_t *first = ask(a, route);
    json_t *second = ask(b, route);
    if (!json_equal(first, second))
        fail_msg("\"%s\" answers %s\nand also %s", route, json_dumps(first, 0), json_dumps(second, 0));
    json_decref(first);
    json_decref(second);
}

void assert_same_answers(const struct tl_timeline *a, const struct tl_timeline *b)
{
    static const char *const ROUTES[] = {"", "spans", "marks", "days"};
    struct tl_durations durations;
    tl_durations_of(a, &durations);
    for (size_t i = 0; i < TL_COUNT(ROUTES); i++)
        assert_same_answer(a, b, ROUTES[i]);
    for (int64_t i = 0; i < 12; i++) {
        char route[64];
        snprintf(route, sizeof route, "seek?%s_us=%" PRId64, i % 2 ? "logic" : "match", durations.match_us * i / 10);
        assert_same_answer(a, b, route);
    }
}

struct tl_timeline *timeline_from(record_list records, size_t count)
{
    struct tl_error error;
    struct tl_timeline *timeline = tl_timeline_new(&error);
    assert_ok(tl_timeline_append(timeline, records.items, count, TL_BACKWARDS_REFUSE, &error), error);
    return timeline;
}

void append_one(void *timeline, const struct tl_record *record)
{
    require(tl_timeline_append(timeline, record, 1, TL_BACKWARDS_REFUSE, NULL));
}

bool is_prefix(const struct tl_timeline *part, const struct tl_timeline *whole)
{
    struct tl_walk walk;
    struct tl_entry entry;
    struct tl_cursor end = tl_cursor_at_end(part);
    tl_walk_begin(&walk, whole, (struct tl_cursor){0}, NULL);
    while (walk.at.entries < end.entries && tl_walk_next(&walk, &entry))
        continue;
    return tl_walk_end(&walk) && walk.at.entries == end.entries && walk.at.digest == end.digest;
}
