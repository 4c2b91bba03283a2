/* The night on which a climb begins, in exact chains and in seeded noisy ones. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../support/support.h"
#include "model/series.h"

enum { CHAINS = 1000, NO_NIGHT = 0 };

#define LEVEL (4 * 1024 * 1024)
#define NONE NUMBER_NONE

static const struct metric heap = {"test.peak_bytes", "", UNIT_BYTES, COMBINE_MAX};
static const struct metric free_heap = {"test.free_bytes", "", UNIT_BYTES, COMBINE_MIN};

/* Nights count from 1. */
static size_t night_of(const struct metric *metric, const int64_t *values, size_t count,
                       int64_t accepted)
{
    struct climb climb = series_find_climb(metric, values, count - 1, values[count - 1], accepted);

    return climb.exists ? count - climb.runs_ago : NO_NIGHT;
}

#define VALUES(...) {__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)

static void exact_chains_name_their_night(void **state)
{
    static const struct {
        size_t night;
        int64_t accepted, values[20];
        size_t count;
    } chains[] = {
        {NO_NIGHT, 40, VALUES(80)},
        {NO_NIGHT, 40, VALUES(80, 80, 80)},
        {NO_NIGHT, NONE, VALUES(90, 80, 70, 60)},
        {NO_NIGHT, NONE, VALUES(40, 40, 90, 40, 40, 40)},
        {2, 40, VALUES(40, 80)},
        {3, 40, VALUES(40, 40, 80)},
        {3, 40, VALUES(40, 40, 80, 80, 80, 80, 80)},
        {5, 40, VALUES(40, NONE, 40, NONE, 80, NONE, 80)},
        {4, 40, VALUES(40, 40, 40, 50, 60, 70, 70, 70, 70, 70)},
        {4, 40, VALUES(40, 40, 40, 90, 91, 92, 93, 94)},
        {6, 40, VALUES(40, 40, 40, 40, 40, 43, 51, 52, 52, 66, 64, 80)},
        {7, 40, VALUES(40, 40, 90, 40, 40, 40, 60, 60)},
        {4, 40, VALUES(40, 40, 40, 50, 60, 60, 60, 70, 80, 90, 100, 110, 110, 110, 120)},
        {6, 400, VALUES(400, 400, 400, 420, 420, 900)},
        /* An accept in the middle of a climb does not move its start. */
        {4, 70, VALUES(40, 40, 40, 50, 60, 70, 80, 90)},
        /* A large old step is the answer until it is accepted. */
        {3, 40, VALUES(40, 40, 900, 900, 900, 900, 910, 920)},
        {7, 900, VALUES(40, 40, 900, 900, 900, 900, 910, 920)},
        {7, 40, VALUES(90, 90, 90, 40, 40, 40, 50, 60)},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        size_t night = night_of(&heap, chains[i].values, chains[i].count, chains[i].accepted);

        if (night != chains[i].night)
            fail_msg("chain %zu begins on night %zu, not %zu", i, chains[i].night, night);
    }
    assert_int_equal(night_of(&free_heap, (int64_t[]){90, 90, 90, 80, 70}, 5, 90), 4);
    assert_true(series_find_climb(&heap, (int64_t[]){10, 20, 30, 40}, 4, 50, 30).may_be_older);
    assert_false(series_find_climb(&heap, (int64_t[]){10, 50, 50, 50}, 4, 50, 10).may_be_older);
}

static double normal(uint64_t *seed)
{
    double a = ((double)support_random(seed, 1U << 30) + 0.5) / (1U << 30);
    double b = (double)support_random(seed, 1U << 30) / (1U << 30);

    return sqrt(-2 * log(a)) * cos(2 * M_PI * b);
}

struct shape {
    size_t nights, start, accepted_night;
    double step, slope, noise;
    double old_step; /* On night 4. */
    size_t slack;    /* Noise hides the first nights of a slow creep, so it may be this far off. */
};

/* Each chain also gains 16 bytes on its second night. */
static int count_right(struct shape shape)
{
    uint64_t seed = 1;
    int right = 0;

    for (int chain = 0; chain < CHAINS; chain++) {
        int64_t values[SERIES_RUNS];

        for (size_t night = 1; night <= shape.nights; night++) {
            double value = LEVEL + 16 * (night >= 2) + shape.old_step * (night >= 4);

            if (shape.start && night >= shape.start)
                value += shape.step + shape.slope * (double)(night - shape.start + 1);
            values[night - 1] = (int64_t)(value + shape.noise * normal(&seed));
        }

        size_t night = night_of(&heap, values, shape.nights, values[shape.accepted_night - 1]);
        right += MAX(night, shape.start) - MIN(night, shape.start) <= shape.slack;
    }
    return right;
}

static void noisy_chains_name_the_right_night_95_times_in_100(void **state)
{
    static const struct shape shapes[] = {
        {15, 9, 1, .slope = 60e3},
        {15, 9, 1, .slope = 60e3, .noise = 4e3},
        {15, 9, 1, .slope = 60e3, .noise = 12e3},
        {15, 9, 12, .slope = 60e3, .noise = 12e3},
        {15, 9, 6, .slope = 60e3, .noise = 8e3, .old_step = 400e3},
        {15, 9, 1, .step = 400e3, .noise = 40e3},
        {15, 15, 1, .step = 400e3, .noise = 40e3},
        {60, 25, 56, .slope = 60e3, .noise = 12e3},
        {56, 17, 1, .slope = 12e3, .noise = 40e3, .slack = 7},
        {60, 12, 50, .slope = 12e3, .noise = 40e3, .slack = 7},
        {40, 21, 1, .slope = 20e3, .noise = 20e3, .slack = 2},
        {30, NO_NIGHT, 1, .noise = 12e3},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        int right = count_right(shapes[i]);

        print_message("shape %zu: %d of %d\n", i, right, CHAINS);
        assert_in_range(right, CHAINS * 95 / 100, CHAINS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_chains_name_their_night),
        cmocka_unit_test(noisy_chains_name_the_right_night_95_times_in_100),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
