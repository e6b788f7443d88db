#include "formats/adapter/spacing.h"

enum { FEWEST_STEPS = 3, FEWEST_EVENTS = 20, MOST_JITTER = 3, BREAK_IN_STEPS = 10, SHORTEST_BREAK_S = 5 };

void tl_note_step(struct tl_spacing *spacing, int64_t step_us)
{
    spacing->steps += step_us > 0;
    spacing->total_us += step_us;
    spacing->longest_us = tl_max(spacing->longest_us, step_us);
}

static int64_t usual_us(const struct tl_spacing *spacing)
{
    return (spacing->total_us + spacing->steps / 2) / spacing->steps;
}

static bool is_steady(const struct tl_spacing *spacing)
{
    return spacing->steps >= FEWEST_STEPS && spacing->longest_us <= MOST_JITTER * usual_us(spacing);
}

/* A table in several batches has only its frames to tell how it went on before this one. */
int64_t tl_step_between_laps(const struct tl_spacing *spacing, const struct tl_timeline *draft)
{
    const struct tl_epoch_row *epoch = &draft->epoch;
    struct tl_spacing frames = {epoch->frames - 1, epoch->to_us - epoch->from_us};
    const struct tl_spacing *known = spacing->steps < FEWEST_STEPS ? &frames : spacing;
    return is_steady(known) && usual_us(known) <= TL_SECOND_US ? usual_us(known) : 0;
}

/* Events may cluster, as kills do in a round. So among those it takes many, over a longer time than the gap. */
bool tl_is_break(const struct tl_spacing *spacing, int64_t gap_us)
{
    bool is_telling = is_steady(spacing) || (spacing->steps >= FEWEST_EVENTS && spacing->total_us > gap_us);
    return is_telling && gap_us >= SHORTEST_BREAK_S * TL_SECOND_US && gap_us / BREAK_IN_STEPS >= usual_us(spacing) &&
           gap_us / 2 > spacing->longest_us;
}
