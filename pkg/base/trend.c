#include "base/trend.h"

#include <math.h>

#include "base/number.h"

/* The difference of two runs varies 1.4 times as much as one, and this is three times that. */
#define NOISE_IN_STANDARD_ERRORS 4.25

/* Levels in a row, for which the best curve that never falls is their mean. */
struct stretch {
    double mean;
    size_t count;
};

/* Pools adjacent levels until no stretch lies above the next. Returns how many there are. */
static size_t fit_rising_curve(const int64_t *levels, size_t count, struct stretch *stretches)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        struct stretch last = {(double)levels[i], 1};

        while (kept && stretches[kept - 1].mean >= last.mean) {
            struct stretch before = stretches[--kept];

            last.count += before.count;
            last.mean += (before.mean - last.mean) * (double)before.count / (double)last.count;
        }
        stretches[kept++] = last;
    }
    return kept;
}

/*
 * The variance of one level. It is taken around a curve that never falls, since around a straight
 * line a leak that starts late would count as its own noise.
 */
static double scatter_of(const int64_t *levels, size_t count)
{
    struct stretch *stretches = alloc_zeroed(count, sizeof *stretches);
    size_t stretch_count = fit_rising_curve(levels, count, stretches);
    double squares = 0, products = 0, before = 0;

    for (size_t i = 0; i < stretch_count; i++) {
        for (size_t k = 0; k < stretches[i].count; k++) {
            double off = (double)*levels++ - stretches[i].mean;

            squares += off * off;
            products += off * before;
            before = off;
        }
    }
    free(stretches);
    if (squares <= 0)
        return 0;

    /* Levels that resemble the one before tell less than as many that do not. */
    double likeness = MAX(products / squares, 0);
    return squares / (double)(count - stretch_count) * (1 + likeness) / (1 - likeness);
}

/* Of the steps' distances from the middle one. */
static double step_squares(double count)
{
    return count * (count * count - 1) / 12;
}

static double slope_of(struct level_sums sums, double count)
{
    return (sums.levels_by_step - sums.levels * (count - 1) / 2) / step_squares(count);
}

struct trend trend_of(const int64_t *levels, size_t count)
{
    struct level_sums sums = {0};

    if (count < 2)
        return (struct trend){count ? (double)*levels : 0};
    for (size_t i = 0; i < count; i++)
        trend_add_level(&sums, i, (double)levels[i] - (double)*levels);

    double n = (double)count, slope = slope_of(sums, n);
    double chance = NOISE_IN_STANDARD_ERRORS * sqrt(scatter_of(levels, count) / step_squares(n));
    return (struct trend){(double)*levels + sums.levels / n - slope * (n - 1) / 2, slope, chance,
                          slope > chance ? trend_line_rise(sums, count) : 0};
}

int64_t trend_line_rise(struct level_sums sums, size_t count)
{
    return count < 2 ? 0 : number_round(slope_of(sums, (double)count) * (double)(count - 1));
}

void trend_add_loss(struct losses *losses, int64_t step, int64_t bytes)
{
    double more = (double)bytes;

    if (!losses->steps) {
        *losses = (struct losses){1, step, step};
    } else if (step > losses->last_step) {
        losses->steps++;
        losses->longest_pause = MAX(losses->longest_pause, step - losses->last_step);
        losses->last_pause = (double)(step - losses->last_step);
        losses->pause_squared += losses->last_pause * losses->last_pause;
        losses->last_step = step;
        losses->last_bytes = 0;
    }
    losses->bytes = number_add(losses->bytes, bytes);
    if (losses->steps > 1) {
        losses->bytes_squared += more * (2 * losses->last_bytes + more);
        losses->bytes_by_pause += more * losses->last_pause;
        losses->last_bytes += more;
    }
}

struct leak_rate trend_with_rate(const struct losses *losses, int64_t bytes_per_step)
{
    double rate = (double)bytes_per_step;
    double span = (double)MAX(losses->last_step - losses->first_step, 1);
    /* Of how far each loss is from the rate times its pause. */
    double squares = losses->bytes_squared - 2 * rate * losses->bytes_by_pause +
                     rate * rate * losses->pause_squared;
    double noise = NOISE_IN_STANDARD_ERRORS * sqrt(MAX(squares, 0)) / span;

    return (struct leak_rate){bytes_per_step, (int64_t)MIN(noise, rate / 2)};
}

struct leak_rate trend_loss_rate(const struct losses *losses, int64_t last_chance)
{
    double steps = (double)losses->steps;

    if (!losses->bytes || (last_chance - losses->last_step + 1) / 2 > losses->longest_pause)
        return (struct leak_rate){0};

    /* The mean loss over the mean pause is exact for a leak in every nth step, wherever it ends. */
    double pause = steps > 1 ? (double)(losses->last_step - losses->first_step) / (steps - 1) : 1;
    return trend_with_rate(losses, MAX(number_round((double)losses->bytes / steps / pause), 1));
}

int64_t trend_events_noise(int64_t total, int64_t events)
{
    /* Two deviations of the difference of two such counts. More would hide a steady leak's rise. */
    double share = events > 0 ? MIN(2 * sqrt(2 / (double)events), 0.9) : 0;

    return (int64_t)((double)total * share);
}
