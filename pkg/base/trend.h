/*
 * The statistics of a soak, which is a sample and never repeats exactly: how fast something grows,
 * in a way that does not depend on how long it ran, and how much of that chance explains.
 */
#ifndef MEMGATE_BASE_TREND_H
#define MEMGATE_BASE_TREND_H

#include <stddef.h>
#include <stdint.h>

/* The straight line that best fits a level, such as a heap's use, taken at even steps. */
struct trend {
    double first, per_step; /* The line's value at the first step, and its slope. */
    double chance_per_step; /* The steepest slope that the levels' scatter explains. */
    int64_t rise;           /* What it adds from first to last; 0 if chance explains that. */
};

/* Levels that never fall have no scatter, so any rise of theirs counts. */
struct trend trend_of(const int64_t *levels, size_t count);

/* For one of many parts of a level, whose history is not kept. Zero is a level of 0 so far. */
struct level_sums {
    double levels, levels_by_step;
};

/* Steps count from 0. One that is left out has the level 0. */
static inline void trend_add_level(struct level_sums *sums, size_t step, double level)
{
    sums->levels += level;
    sums->levels_by_step += level * (double)step;
}

/* What its line adds over so many steps, chance or not. The parts' add up to that of the whole. */
int64_t trend_line_rise(struct level_sums sums, size_t count);

struct leak_rate {
    int64_t bytes_per_step;
    /* How much higher it can be in another run by chance: 0 if steady, and at most half of it. */
    int64_t noise;
};

/* What a leak lost, step by step. Zero is empty. */
struct losses {
    int64_t steps, first_step, last_step, longest_pause;
    int64_t bytes;
    double last_bytes, last_pause;
    /* Over all steps but the first: sums of products of a step's bytes and the pause before it. */
    double bytes_squared, bytes_by_pause, pause_squared;
};

/* In rising order; a step may come again. */
void trend_add_loss(struct losses *losses, int64_t step, int64_t bytes);
/*
 * Zero for a leak that happened once or has stopped, whose size says more. `last_chance` is the
 * last step in which a loss would have been seen.
 */
struct leak_rate trend_loss_rate(const struct losses *losses, int64_t last_chance);
/* The same, for a rate that is known in another way. */
struct leak_rate trend_with_rate(const struct losses *losses, int64_t bytes_per_step);

/*
 * For a total, or a rate, that is made of so many events whose times are not known: how much higher
 * it can be in another run by chance. Less than itself, so that twice as much is never chance.
 */
int64_t trend_events_noise(int64_t total, int64_t events);

#endif
