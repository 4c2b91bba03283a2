#include "gate/rules/noise.h"

enum { WARN_SIGMAS = 4, FAIL_SIGMAS = 15, EARLY_PERCENT = 25 };

/*
 * So many runs in a row this far above the level fail. The second row catches a small step when
 * a short history has made the noise look larger than it is.
 */
static const struct {
    size_t runs;
    int sigmas;
} streaks[] = {{1, FAIL_SIGMAS}, {3, WARN_SIGMAS}, {5, 3}};

/* For normal noise, this turns the median difference of two runs into the deviation of one. */
#define SIGMAS_PER_DIFFERENCE 1.048

/* The runs that were samples. */
struct samples {
    int64_t values[SERIES_RUNS];
    bool has_failed[SERIES_RUNS];
    size_t count;
};

static struct samples samples_of(const struct series *series)
{
    struct samples samples;

    samples.count = 0;
    for (size_t i = 0; i < series->sample_count; i++) {
        if (series->samples[i] == NUMBER_NONE)
            continue;
        samples.has_failed[samples.count] = series->failed >> (series->sample_count - 1 - i) & 1;
        samples.values[samples.count++] = series->samples[i];
    }
    return samples;
}

/* An insertion sort, which beats qsort on so few. */
static int64_t median_of(const int64_t *values, size_t count)
{
    int64_t sorted[SERIES_RUNS];

    if (!count)
        return 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = i;

        for (; at && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return sorted[(count - 1) / 2] + (sorted[count / 2] - sorted[(count - 1) / 2]) / 2;
}

/*
 * Steps and creep hardly move the differences between successive runs. Runs that failed are left
 * out, so that a regression never widens the limits. NUMBER_NONE while too few have passed.
 */
static int64_t sigma_of(const struct series *series, const struct samples *samples)
{
    int64_t differences[SERIES_RUNS], last = NUMBER_NONE;
    size_t count = 0;

    for (size_t i = 0; i < samples->count; i++) {
        if (samples->has_failed[i])
            continue;
        if (last != NUMBER_NONE)
            differences[count++] = llabs(samples->values[i] - last);
        last = samples->values[i];
    }
    /* Nor may failed runs widen them by pushing those that passed out of the series. */
    if (count + 1 < SETTLING_RUNS ||
        (series->noise != NUMBER_NONE && samples->has_failed[samples->count - 1]))
        return series->noise;
    return number_round(SIGMAS_PER_DIFFERENCE * (double)median_of(differences, count));
}

static int64_t margin_of(const struct series *series, int64_t level, int64_t wanted)
{
    /* Resident memory moves by whole pages and mappings, however steady the program is. */
    int64_t least = strstr(series->metric->name, "rss") ? MIB : 0;

    return MAX(MAX(wanted, level / 100), least);
}

static int64_t level_from(const struct series *series, const int64_t *settling, size_t count,
                          int64_t sigma)
{
    int64_t highest = number_add(series->accepted, number_multiply(WARN_SIGMAS, sigma));

    return count ? MIN(median_of(settling, count), highest) : series->accepted;
}

static struct noise_verdict judge(const struct series *earlier, const struct samples *samples,
                                  int64_t sigma, int64_t value)
{
    struct noise_verdict verdict = {.level = earlier->level, .warn = NUMBER_NONE};

    if (sigma == NUMBER_NONE) {
        verdict.level = earlier->level == NUMBER_NONE ? earlier->accepted : earlier->level;
        verdict.limit = number_add(verdict.level, margin_of(earlier, verdict.level,
                                                            verdict.level / (100 / EARLY_PERCENT)));
    } else {
        if (verdict.level == NUMBER_NONE)
            verdict.level = level_from(earlier, earlier->settling, earlier->settling_count, sigma);
        verdict.warn = number_add(
            verdict.level, margin_of(earlier, verdict.level, number_multiply(WARN_SIGMAS, sigma)));
        for (size_t i = 0; i < COUNT_OF(streaks); i++) {
            int64_t limit =
                number_add(verdict.level, margin_of(earlier, verdict.level,
                                                    number_multiply(streaks[i].sigmas, sigma)));
            size_t runs = 1;

            while (runs < streaks[i].runs && runs <= samples->count &&
                   samples->values[samples->count - runs] > limit)
                runs++;
            if (runs == streaks[i].runs && (!i || limit < verdict.limit)) {
                verdict.limit = limit;
                verdict.runs_in_a_row = runs;
            }
        }
    }
    verdict.status = value > verdict.limit                                 ? CHECK_FAIL
                     : verdict.warn != NUMBER_NONE && value > verdict.warn ? CHECK_WARN
                                                                           : CHECK_PASS;
    return verdict;
}

struct noise_verdict noise_judge(const struct series *earlier, int64_t value)
{
    struct samples samples = samples_of(earlier);

    return judge(earlier, &samples, sigma_of(earlier, &samples), value);
}

static const int64_t *appended(struct arena *arena, const int64_t *values, size_t *count,
                               size_t most, int64_t value)
{
    size_t kept = MIN(*count, most - 1);
    int64_t *longer = arena_new(arena, int64_t, kept + 1);

    if (kept)
        memcpy(longer, values + *count - kept, kept * sizeof *values);
    longer[kept] = value;
    *count = kept + 1;
    return longer;
}

/* A level never rises, so that creep cannot carry it along. */
static void let_level_fall(struct series *series, int64_t sigma)
{
    struct samples samples = samples_of(series);
    int64_t clearly_lower =
        series->level - margin_of(series, series->level, number_multiply(WARN_SIGMAS, sigma));

    if (samples.count < SETTLING_RUNS)
        return;

    const int64_t *last = samples.values + samples.count - SETTLING_RUNS;
    for (size_t i = 0; i < SETTLING_RUNS; i++) {
        if (last[i] >= clearly_lower)
            return;
    }
    series->level = median_of(last, SETTLING_RUNS);
}

struct series noise_extend(const struct series *earlier, int64_t value, struct arena *arena)
{
    struct series series = *earlier;

    series.samples = appended(arena, earlier->samples, &series.sample_count, SERIES_RUNS, value);
    series.failed = series.failed << 1 & ((UINT64_C(1) << SERIES_RUNS) - 1);
    if (value == NUMBER_NONE || series.accepted == NUMBER_NONE)
        return series;

    struct samples samples = samples_of(earlier);
    int64_t sigma = sigma_of(earlier, &samples);
    enum check_status status = judge(earlier, &samples, sigma, value).status;
    series.failed |= status == CHECK_FAIL;
    series.noise = sigma;
    sigma = sigma == NUMBER_NONE ? 0 : sigma;
    if (series.level != NUMBER_NONE) {
        let_level_fall(&series, sigma);
    } else if (status == CHECK_PASS) {
        series.settling =
            appended(arena, series.settling, &series.settling_count, SETTLING_RUNS, value);
    }
    if (series.settling_count == SETTLING_RUNS) {
        samples = samples_of(&series);
        sigma = MAX(sigma_of(&series, &samples), 0);
        series.level = level_from(&series, series.settling, SETTLING_RUNS, sigma);
        series.settling_count = 0;
    }
    return series;
}

void noise_set_accepted(struct series *series, int64_t accepted, bool is_new)
{
    if (is_new || series->accepted != accepted) {
        series->accepted = accepted;
        series->level = NUMBER_NONE;
        series->settling_count = 0;
    }
}
