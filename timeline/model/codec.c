/* Frames and times are each packed as a column: divide by the common factor, subtract the line that the values should
 * follow, split what is left into byte planes, and deflate each. All arithmetic wraps, so any input comes back.
 */
#include "timeline/model/codec.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"

enum {
    SLOPE_BITS = 16,  /* Slopes are fixed point: 128 Hz is 7812.5 microseconds a frame. */
    FROM_LINE = 0x10, /* In a column's mode, beside its count of planes. */
    MOST_PLANES = 8,
    SAMPLES = 63, /* A median of this many values is close enough, and quick. */
    /* A small window and hash table make a deflate stream cheap to set up for each run. */
    WINDOW_BITS = 13,
    MEMORY_LEVEL = 6,
    LEAST_WORTH_DEFLATING = 24,
    MOST_LEFT_FOR_NOW = 256,
    INFLATE_SLACK = 258, /* zlib leaves its fast loop when there is less room for output than this. */
};

/* Predicts a value, in units of `factor`, from its x: the index for a frame, the frames since the first for a time. */
struct model {
    uint64_t factor;
    uint64_t slope;
    uint64_t bias;
    bool from_line; /* A loop that sleeps to a deadline stays near one line. Others drift from the previous value. */
};

struct column {
    size_t count;
    uint64_t *x, *units, *residuals;
};

static uint64_t line_at(const struct model *model, uint64_t x)
{
    return x * model->slope >> SLOPE_BITS;
}

static uint64_t common_factor(const uint64_t *values, size_t count)
{
    uint64_t factor = 0;
    for (size_t i = 1; i < count && factor != 1; i++) {
        for (uint64_t other = values[i]; other != 0;) {
            uint64_t rest = factor % other;
            factor = other;
            other = rest;
        }
    }
    return factor == 0 ? 1 : factor;
}

static uint64_t median(const uint64_t *values, size_t count)
{
    int64_t sorted[SAMPLES] = {0};
    size_t samples = count < SAMPLES ? count : SAMPLES;
    for (size_t i = 0; i < samples; i++) {
        int64_t value = (int64_t)values[i * count / samples];
        size_t at = i;
        for (; at > 0 && sorted[at - 1] > value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    return (uint64_t)sorted[samples / 2];
}

/* Fills in the residuals before the bias. The first value has none. */
static void subtract_line(const struct column *column, const struct model *model)
{
    uint64_t previous = 0;
    for (size_t i = 1; i < column->count; i++) {
        uint64_t distance = column->units[i] - line_at(model, column->x[i]);
        column->residuals[i - 1] = distance - previous;
        previous = model->from_line ? 0 : distance;
    }
}

/* Chooses the bias, leaves the residuals as they are stored, and estimates their size in bits. */
static size_t apply(const struct column *column, struct model *model)
{
    size_t bits = 0;
    subtract_line(column, model);
    model->bias = median(column->residuals, column->count - 1);
    for (size_t i = 0; i < column->count - 1; i++) {
        column->residuals[i] = tl_zigzag(column->residuals[i] - model->bias);
        bits += (size_t)(63 - __builtin_clzll(column->residuals[i] | 1));
    }
    return bits;
}

/* The slope between the medians of the first and the last third, which a late frame at either end does not tilt. */
static uint64_t fit_slope(const struct column *column)
{
    size_t last = column->count - 1;
    size_t third = last / 3;
    uint64_t run = column->x[last];
    if ((int64_t)run <= 0)
        return 0;
    struct model chord = {.slope = (column->units[last] << SLOPE_BITS) / run, .from_line = true};
    int64_t apart = (int64_t)(column->x[last - third / 2] - column->x[third / 2]);
    if (third == 0 || apart <= 0)
        return chord.slope;
    subtract_line(column, &chord);
    uint64_t rise = median(column->residuals + last - third, third) - median(column->residuals, third);
    return chord.slope + (uint64_t)((int64_t)(rise << SLOPE_BITS) / apart);
}

static struct model best_model(const struct column *column, uint64_t factor)
{
    uint64_t slope = fit_slope(column);
    struct model line = {.factor = factor, .slope = slope, .from_line = true};
    struct model steps = {.factor = factor, .slope = slope >> SLOPE_BITS << SLOPE_BITS};
    size_t line_bits = apply(column, &line);
    if (apply(column, &steps) <= line_bits)
        return steps;
    apply(column, &line);
    return line;
}

/* The deflated length, or `limit` if it would be no less. */
static size_t deflate_below(z_stream *stream, int strategy, const uint8_t *plane, size_t count, uint8_t *out,
                            size_t limit)
{
    deflateReset(stream);
    deflateParams(stream, Z_DEFAULT_COMPRESSION, strategy);
    stream->next_in = plane;
    stream->avail_in = (uInt)count;
    stream->next_out = out;
    stream->avail_out = (uInt)limit;
    return deflate(stream, Z_FINISH) == Z_STREAM_END ? limit - stream->avail_out : limit;
}

/* `scratch` holds the plane, and has room for two attempts after it. */
static uint8_t *put_plane(uint8_t *out, z_stream *stream, uint8_t *scratch, size_t count)
{
    static const int STRATEGIES[] = {Z_RLE, Z_DEFAULT_STRATEGY};
    const uint8_t *best = scratch;
    size_t length = count;
    for (size_t i = 0; i < TL_COUNT(STRATEGIES) && stream != NULL; i++) {
        uint8_t *attempt = scratch + (i + 1) * count;
        size_t deflated = deflate_below(stream, STRATEGIES[i], scratch, count, attempt, length);
        if (deflated < length) {
            best = attempt;
            length = deflated;
        }
    }
    out = tl_put_varint(out, length);
    memcpy(out, best, length);
    return out + length;
}

/* `column->units` comes in as each value less the first. */
static uint8_t *put_column(uint8_t *out, z_stream *stream, const struct column *column, uint8_t *scratch)
{
    size_t count = column->count - 1;
    uint64_t factor = common_factor(column->units, column->count);
    for (size_t i = 1; i <= count && factor > 1; i++)
        column->units[i] /= factor;
    struct model model = best_model(column, factor);
    uint64_t all_bits = 0;
    for (size_t i = 0; i < count; i++)
        all_bits |= column->residuals[i];
    unsigned planes = all_bits == 0 ? 0 : (unsigned)(71 - __builtin_clzll(all_bits)) / 8;

    *out++ = (uint8_t)(planes | (model.from_line ? FROM_LINE : 0));
    out = tl_put_varint(out, model.factor);
    out = tl_put_varint(out, model.slope);
    out = tl_put_signed(out, (int64_t)model.bias);
    for (unsigned plane = 0; plane < planes; plane++) {
        for (size_t i = 0; i < count; i++)
            scratch[i] = (uint8_t)(column->residuals[i] >> 8 * plane);
        out = put_plane(out, stream, scratch, count);
    }
    return out;
}

static uint8_t *put_frames(uint8_t *out, z_stream *stream, const struct tl_frame *frames, size_t count, uint64_t *work)
{
    struct column column = {count, work, work + count, work + 2 * count};
    uint8_t *scratch = (uint8_t *)(work + 3 * count);
    out = tl_put_varint(out, count);
    out = tl_put_signed(out, frames[0].frame);
    out = tl_put_signed(out, frames[0].session_us);
    if (count < 2)
        return out;
    for (size_t i = 0; i < count; i++) {
        column.x[i] = i;
        column.units[i] = (uint64_t)frames[i].frame - (uint64_t)frames[0].frame;
    }
    out = put_column(out, stream, &column, scratch);
    for (size_t i = 0; i < count; i++) {
        column.x[i] = (uint64_t)frames[i].frame - (uint64_t)frames[0].frame;
        column.units[i] = (uint64_t)frames[i].session_us - (uint64_t)frames[0].session_us;
    }
    return put_column(out, stream, &column, scratch);
}

static bool pack(const struct tl_frame *frames, size_t count, bool deflates, tl_bytes *out)
{
    enum { WORK_COLUMNS = 4, MOST_FRAMING = 256 };
    z_stream stream = {0};
    uint64_t *work = malloc(WORK_COLUMNS * count * sizeof *work + count * sizeof *frames + MOST_FRAMING);
    bool ok = work != NULL && (!deflates || deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -WINDOW_BITS,
                                                         MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
    if (ok) {
        uint8_t *packed = (uint8_t *)(work + WORK_COLUMNS * count);
        ok = TL_APPEND(*out, packed,
                       (size_t)(put_frames(packed, deflates ? &stream : NULL, frames, count, work) - packed));
    }
    deflateEnd(&stream);
    free(work);
    return ok;
}

bool tl_pack(const struct tl_frame *frames, size_t count, tl_bytes *out)
{
    return pack(frames, count, count > LEAST_WORTH_DEFLATING, out);
}

bool tl_pack_for_now(const struct tl_frame *frames, size_t count, tl_bytes *out)
{
    return pack(frames, count, count > MOST_LEFT_FOR_NOW, out);
}

static const uint8_t *get_plane(struct tl_wire *wire, z_stream *stream, uint8_t *scratch, size_t count)
{
    struct tl_wire plane = tl_take(wire, tl_get_varint(wire));
    if (plane.left >= count)
        return plane.left == count ? plane.at : NULL;
    inflateReset(stream);
    stream->next_in = plane.at;
    stream->avail_in = (uInt)plane.left;
    stream->next_out = scratch;
    stream->avail_out = (uInt)count + INFLATE_SLACK;
    return inflate(stream, Z_FINISH) == Z_STREAM_END && stream->avail_out == INFLATE_SLACK ? scratch : NULL;
}

/* A column as it is read. */
struct inflated {
    struct model model;
    unsigned plane_count;
    const uint8_t *planes[MOST_PLANES];
    uint64_t distance; /* Of the latest value from the line. */
};

/* `scratch` has room for every plane of `count` bytes. */
static struct inflated get_column(struct tl_wire *wire, z_stream *stream, uint8_t *scratch, size_t count)
{
    unsigned mode = (unsigned)tl_get_fixed(wire, 1);
    struct inflated column = {{.from_line = mode & FROM_LINE}, mode & ~(unsigned)FROM_LINE};
    column.model.factor = tl_get_varint(wire);
    column.model.slope = tl_get_varint(wire);
    column.model.bias = (uint64_t)tl_get_signed(wire);
    wire->bad |= column.plane_count > MOST_PLANES;
    for (unsigned plane = 0; plane < column.plane_count && !wire->bad; plane++) {
        column.planes[plane] = get_plane(wire, stream, scratch + plane * count, count);
        wire->bad |= column.planes[plane] == NULL;
    }
    return column;
}

/* A value less the first. */
static inline uint64_t next_value(struct inflated *column, unsigned plane_count, size_t index, uint64_t x)
{
    const struct model *model = &column->model;
    uint64_t residual = 0;
    for (unsigned plane = 0; plane < plane_count; plane++)
        residual |= (uint64_t)column->planes[plane][index] << 8 * plane;
    column->distance = (model->from_line ? 0 : column->distance) + tl_unzigzag(residual) + model->bias;
    return (column->distance + line_at(model, x)) * model->factor;
}

static inline void rebuild(struct inflated numbers, unsigned number_planes, struct inflated times, unsigned time_planes,
                           struct tl_frame *frames, size_t count)
{
    struct tl_frame first = frames[0];
    for (size_t i = 1; i < count; i++) {
        uint64_t x = next_value(&numbers, number_planes, i - 1, i);
        frames[i].frame = (int64_t)((uint64_t)first.frame + x);
        frames[i].session_us = (int64_t)((uint64_t)first.session_us + next_value(&times, time_planes, i - 1, x));
    }
}

static void get_frames(struct tl_wire *wire, z_stream *stream, struct tl_frame *frames, size_t count, uint8_t *scratch)
{
    frames[0].frame = tl_get_signed(wire);
    frames[0].session_us = tl_get_signed(wire);
    if (count == 1)
        return;
    struct inflated numbers = get_column(wire, stream, scratch, count - 1);
    if (wire->bad)
        return;
    struct inflated times = get_column(wire, stream, scratch + numbers.plane_count * count, count - 1);
    /* A real game loop nearly always gives these counts of planes. As constants, they save a tenth of the time. */
    if (!wire->bad && numbers.plane_count == 0 && times.plane_count == 2)
        rebuild(numbers, 0, times, 2, frames, count);
    else if (!wire->bad)
        rebuild(numbers, numbers.plane_count, times, times.plane_count, frames, count);
}

static bool malformed(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE, "packed frames are malformed; restore the data from a copy");
}

bool tl_unpack(struct tl_wire packed, tl_frames *frames, struct tl_error *error)
{
    uint64_t count = tl_get_varint(&packed);
    *frames = (tl_frames){0};
    if (count == 0 || count > TL_MAX_PACKED_FRAMES)
        return malformed(error);
    z_stream stream = {0};
    uint8_t *work = malloc((size_t)count * 2 * MOST_PLANES + INFLATE_SLACK);
    bool ready = work != NULL && TL_APPEND(*frames, NULL, (size_t)count) && inflateInit2(&stream, -MAX_WBITS) == Z_OK;
    if (ready)
        get_frames(&packed, &stream, frames->items, frames->count, work);
    inflateEnd(&stream);
    free(work);
    if (ready && !packed.bad && packed.left == 0)
        return true;
    TL_RELEASE(*frames);
    return ready ? malformed(error) : tl_no_memory(error);
}
