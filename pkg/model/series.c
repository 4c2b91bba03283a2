/*
 * Finds where a climb begins. The figures are first fitted with as few pieces as their noise
 * allows, each a level and then perhaps a straight slope, and the climbs are read from that fit.
 */
#include "model/series.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_POINTS = SERIES_RUNS + 1, FEWEST_TO_SHOW_NOISE = 5, LONGEST_REST = 2 };
/* What a new level or a slope must gain in squared errors, in units of the noise's variance. */
#define PRICE_OF_A_CHANGE 14.0
/* A wobble this much smaller than the rise is noise, also where most runs repeat exactly. */
#define LEAST_NOISE_OF_RISE 0.005
#define SMALL_SHARE_OF_RISE 0.05

/* The runs that were samples. Higher is worse, and this run's figure is 0. */
struct points {
    double y[MOST_POINTS];
    size_t runs_ago[MOST_POINTS], count;
    /* Sums over the points before an index: of y, of its square, and of y times its index. */
    double sum[MOST_POINTS + 1], squares[MOST_POINTS + 1], moments[MOST_POINTS + 1];
};

/* Level from `first` to before `bend`, and sloping from there to before `end`. */
struct piece {
    size_t first, bend, end;
    double level, slope;
    double cost; /* Of the best fit of all points before `end`. */
};

static void add_point(struct points *points, double y, size_t runs_ago)
{
    size_t i = points->count++;

    points->y[i] = y;
    points->runs_ago[i] = runs_ago;
    points->sum[i + 1] = points->sum[i] + y;
    points->squares[i + 1] = points->squares[i] + y * y;
    points->moments[i + 1] = points->moments[i] + y * (double)i;
}

static int smallest_first(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* A standard deviation. Differences of differences hide a slope, and their median hides a step. */
static double noise_of(const struct points *points)
{
    const double median_of_unit_noise = 0.6745 * sqrt(6);
    double bends[MOST_POINTS];
    size_t count = 0, repeats = 0;

    for (size_t i = 1; i < points->count; i++)
        repeats += points->y[i] == points->y[i - 1];
    /* A figure that often repeats exactly has changes, and no noise. */
    if (points->count < FEWEST_TO_SHOW_NOISE || 3 * repeats >= points->count - 1)
        return 0;
    for (size_t i = 2; i < points->count; i++)
        bends[count++] = fabs(points->y[i] - 2 * points->y[i - 1] + points->y[i - 2]);
    qsort(bends, count, sizeof *bends, smallest_first);
    return bends[(count - 1) / 2] / median_of_unit_noise;
}

/* By least squares. The cost is the sum of the squared errors. */
static struct piece fit_piece(const struct points *points, size_t first, size_t bend, size_t end)
{
    double count = (double)(end - first), sloping = (double)(end - bend);
    double y = points->sum[end] - points->sum[first], x = sloping * (sloping + 1) / 2;
    double xx = x * (2 * sloping + 1) / 3 - x * x / count;
    double xy = points->moments[end] - points->moments[bend] -
                ((double)bend - 1) * (points->sum[end] - points->sum[bend]) - x * y / count;
    double yy = points->squares[end] - points->squares[first] - y * y / count;
    double slope = bend < end ? xy / xx : 0;

    return (struct piece){first, bend, end, (y - slope * x) / count, slope, yy - slope * xy};
}

static void keep_cheaper(struct piece *best, struct piece piece, double cost_before)
{
    piece.cost += cost_before;
    if (!best->end || piece.cost < best->cost)
        *best = piece;
}

static void fit_points(const struct points *points, double noise, double *fitted)
{
    /* For each end: the last piece of the best fit, and of the best that ends level. */
    struct piece best[MOST_POINTS + 1] = {0}, level[MOST_POINTS + 1] = {0};
    double price = PRICE_OF_A_CHANGE * noise * noise;

    for (size_t end = 1; end <= points->count; end++) {
        for (size_t first = 0; first < end; first++)
            keep_cheaper(&level[end], fit_piece(points, first, end, end), best[first].cost + price);
        best[end] = level[end];
        for (size_t bend = 1; bend + 1 < end; bend++) {
            size_t first = level[bend].first;

            keep_cheaper(&best[end], fit_piece(points, first, bend, end),
                         best[first].cost + 2 * price);
        }
    }
    for (const struct piece *piece = &best[points->count]; piece->end;
         piece = &best[piece->first]) {
        for (size_t i = piece->first; i < piece->end; i++)
            fitted[i] = piece->level + piece->slope * fmax((double)i + 1 - (double)piece->bend, 0);
    }
}

/*
 * The first point of the climb that added most between `least` and this run's figure, or 0. A climb
 * ends when it has come all the way back, or rests for longer than a weekend. One that has hardly
 * begun ends at its first rest.
 */
static size_t largest_climb(const double *fitted, size_t count, double least, double noise)
{
    size_t largest = 0, start = 0, rest = 0;
    double most_added = 0;

    for (size_t i = 1; i < count; i++) {
        if (start ? fitted[i] < fitted[i - 1] && fitted[i] <= fitted[start - 1] + noise
                  : fitted[i] <= fitted[i - 1]) {
            start = 0;
            continue;
        }
        start = start ? start : i;
        rest = fitted[i] == fitted[i - 1] ? rest + 1 : 0;

        double foot = fitted[start - 1], top = fmin(fitted[i], 0), added = top - fmax(foot, least);
        size_t longest_rest = top - foot < -least * SMALL_SHARE_OF_RISE ? 0 : LONGEST_REST;
        if (i + 1 < count && rest <= longest_rest)
            continue;
        if (added > most_added && top - foot > 3 * noise) {
            largest = start;
            most_added = added;
        }
        start = 0;
    }
    return largest;
}

struct climb series_find_climb(const struct metric *metric, const int64_t *samples,
                               size_t sample_count, int64_t value, int64_t accepted)
{
    double sign = metric->combine == COMBINE_MIN ? -1 : 1, least = 0, fitted[MOST_POINTS];
    struct points points = {0};

    for (size_t ago = MIN(sample_count, SERIES_RUNS); ago; ago--) {
        if (samples[sample_count - ago] != NUMBER_NONE)
            add_point(&points, sign * ((double)samples[sample_count - ago] - (double)value), ago);
    }
    add_point(&points, 0, 0);
    for (size_t i = 0; i < points.count; i++)
        least = fmin(least, points.y[i]);
    if (accepted != NUMBER_NONE && metric_exceeds(metric, value, accepted))
        least = fmax(least, sign * ((double)accepted - (double)value));
    if (value == NUMBER_NONE || least == 0)
        return (struct climb){0};

    double noise = fmax(noise_of(&points), -least * LEAST_NOISE_OF_RISE);
    fit_points(&points, noise, fitted);

    size_t start = largest_climb(fitted, points.count, least, noise);
    if (!start)
        return (struct climb){0};
    return (struct climb){true, points.runs_ago[start],
                          start == 1 && points.count > 2 && fitted[2] > fitted[1]};
}
