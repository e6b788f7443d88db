#include <time.h>

#include "tests/support.h"

struct example {
    const char *text;
    int form;
    int64_t value;
};

static void times_are_read_exactly(void **state)
{
    (void)state;
    static const struct example EXAMPLES[] = {
        {"12:34.5", TL_AS_CLOCK, 754500000},
        {"1:02:03", TL_AS_CLOCK, 3723000000},
        {"-1:30", TL_AS_CLOCK, -90000000},
        {"90", TL_AS_CLOCK, 90000000},
        {"100:00", TL_AS_CLOCK, 6000000000},
        {"-0:00.0000005", TL_AS_CLOCK, 0},
        {"-0:00.00000050001", TL_AS_CLOCK, -1},
        {"4.0000005", 6, 4000001},
        {"1772409000.123456", 6, 1772409000123456},
        {"2500", -3, 3},
        {"-2500", -3, -2},
        {"1.5e3", 3, 1500000},
        {"1e-99999999999999999999", 6, 0},
        {"0e99999999999999999999", 6, 0},
        {"5.0", TL_AS_WHOLE, 5},
        {"-9007199254740991", TL_AS_WHOLE, -9007199254740991},
        {"2026-03-01T23:50:00Z", TL_AS_RFC_3339, 1772409000000000},
        {"2026-03-02 07:50:00.25+08:00", TL_AS_RFC_3339, 1772409000250000},
        {"2016-12-31t23:59:60z", TL_AS_RFC_3339, 1483228800000000},
        {"2024-02-29T00:00:00-00:30", TL_AS_RFC_3339, 1709166600000000},
    };
    for (const struct example *example = EXAMPLES; example < EXAMPLES + TL_COUNT(EXAMPLES); example++) {
        struct tl_error error;
        int64_t value;
        assert_ok(tl_read_value(tl_slice_of(example->text), example->form, &value, &error), error);
        assert_number(value, example->value);
    }
}

static void what_is_no_time_is_refused(void **state)
{
    (void)state;
    static const struct example EXAMPLES[] = {
        {"", TL_AS_CLOCK},
        {"1:60", TL_AS_CLOCK},
        {"1:60:00", TL_AS_CLOCK},
        {"1:2:3:4", TL_AS_CLOCK},
        {":30", TL_AS_CLOCK},
        {"1.5:30", TL_AS_CLOCK},
        {"nan", TL_AS_CLOCK},
        {"99999999999999999999:00:00", TL_AS_CLOCK},
        {"1e", 6},
        {"0x10", 6},
        {"1 000", 6},
        {"1e300", 6},
        {"1.5", TL_AS_WHOLE},
        {"9007199254740992", TL_AS_WHOLE},
        {"2026-02-29T00:00:00Z", TL_AS_RFC_3339},
        {"2026-00-10T00:00:00Z", TL_AS_RFC_3339},
        {"2026-03-00T00:00:00Z", TL_AS_RFC_3339},
        {"2026-03-01T24:00:00Z", TL_AS_RFC_3339},
        {"2026-03-01T12:00:00", TL_AS_RFC_3339},
        {"2026-03-01", TL_AS_RFC_3339},
        {"9999-01-01T00:00:00Z", TL_AS_RFC_3339},
    };
    for (const struct example *example = EXAMPLES; example < EXAMPLES + TL_COUNT(EXAMPLES); example++) {
        struct tl_error error;
        assert_false(tl_read_value(tl_slice_of(example->text), example->form, &(int64_t){0}, &error));
        assert_refused(&error, TL_BAD_RECORD, 0, example->text);
    }
}

static void a_spreadsheets_time_of_day_is_a_length_unless_it_may_be_minutes_and_seconds(void **state)
{
    (void)state;
    struct tl_error error;
    int64_t us;
    require(tl_parse_clock("12:00:00 AM", &us, &error) && us == 0);
    require(tl_parse_clock("12:13:30 AM", &us, &error) && us == SECONDS(810));
    require(tl_parse_clock("12:00:01.5 PM", &us, &error) && us == SECONDS(43201) + 500000);
    require(!tl_parse_clock("13:00:01 PM", &us, &error) && !tl_parse_clock("12:34:00 PM", &us, &error));
    assert_refused(&error, TL_BAD_RECORD, 0, "spreadsheet");
}

static void clock_text_is_written_as_people_read_it(void **state)
{
    (void)state;
    assert_string_equal(tl_format_clock(1961599999, 1).text, "32:41.5");
    assert_string_equal(tl_format_clock(6426000000, 6).text, "1:47:06");
    assert_string_equal(tl_format_clock(-30000001, 6).text, "-0:30.000001");
    assert_string_equal(tl_format_clock(600900000, 0).text, "10:00");
    assert_string_equal(tl_format_clock(0, 3).text, "0:00");
}

static void the_calendar_agrees_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        time_t seconds = draw(&seed, 9000000000);
        char expected[40];
        struct tl_utc utc;
        strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S.000007Z", gmtime(&seconds));
        assert_string_equal(tl_format_utc((struct tl_utc){seconds * 1000000 + 7}).text, expected);
        require(tl_parse_utc(expected, &utc, NULL));
        assert_number(utc.us, seconds * 1000000 + 7);
    }
    /* Every day of more than 400 years, on both sides of 1970. */
    for (int64_t day = -104000; day <= 104000; day++) {
        char expected[40];
        strftime(expected, sizeof expected, "%Y-%m-%d", gmtime(&(time_t){day * 86400}));
        assert_string_equal(tl_format_day(day).text, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_exactly),
        cmocka_unit_test(what_is_no_time_is_refused),
        cmocka_unit_test(a_spreadsheets_time_of_day_is_a_length_unless_it_may_be_minutes_and_seconds),
        cmocka_unit_test(clock_text_is_written_as_people_read_it),
        cmocka_unit_test(the_calendar_agrees_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
