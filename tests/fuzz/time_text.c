#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct tl_slice text = {(const char *)bytes, length};
    int64_t value;
    int64_t again;
    if (tl_read_clock(text, &value, NULL))
        require(tl_read_clock(tl_slice_of(tl_format_clock(value, 6).text), &again, NULL) && again == value);
    if (tl_read_utc(text, &value, NULL))
        require(tl_read_utc(tl_slice_of(tl_format_utc((struct tl_utc){value}).text), &again, NULL) && again == value);
    if (tl_read_day(text, &value, NULL))
        require(tl_slice_is(text, tl_format_day(value).text));
    if (tl_read_decimal(text, (int)(length % 10) - 3, &value, &(struct tl_error){0}))
        require(tl_in_range(value));
    return 0;
}
