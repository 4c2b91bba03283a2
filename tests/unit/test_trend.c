/* Trends and rates, on exact levels and in seeded simulations. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../support/support.h"
#include "base/trend.h"

enum { RESULTS = 36, NIGHTS = 2000, SCATTER = 15000 };

static void exact_levels_rise_by_their_line(void **state)
{
    static const struct {
        int64_t levels[8];
        size_t count;
        int64_t rise;
    } cases[] = {
        {{0}, 0, 0},
        {{500}, 1, 0},
        {{500, 800}, 2, 300},
        {{800, 500}, 2, 0},
        {{500, 500, 500}, 3, 0},
        {{100, 200, 300, 400}, 4, 300},
        {{100, 900, 100, 900, 100, 900}, 6, 0},
        /* A leak that starts late is not its own noise. */
        {{0, 0, 0, 0, 0, 0, 0, 1200}, 8, 700},
        {{0, INT64_MAX}, 2, INT64_MAX},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(trend_of(cases[i].levels, cases[i].count).rise, cases[i].rise);
}

/* Close to normal, with a deviation of 1. */
static double chance(uint64_t *seed)
{
    double sum = -6;

    for (int i = 0; i < 12; i++)
        sum += (double)support_random(seed, 1U << 20) / (1U << 20);
    return sum;
}

/* `likeness` is how much of its excess a level keeps of the one before. */
static int nights_that_rise(double added, double likeness)
{
    uint64_t seed = 1;
    int nights = 0;

    for (int night = 0; night < NIGHTS; night++) {
        int64_t levels[RESULTS];
        double off = chance(&seed);

        for (int i = 0; i < RESULTS; i++) {
            off = likeness * off + sqrt(1 - likeness * likeness) * chance(&seed);
            levels[i] = llrint(340000 + SCATTER * off + added * i / (RESULTS - 1));
        }
        nights += trend_of(levels, RESULTS).rise > 0;
    }
    return nights;
}

static void chance_is_seldom_a_rise(void **state)
{
    (void)state;
    assert_in_range(nights_that_rise(0, 0), 0, NIGHTS / 1000);
    assert_in_range(nights_that_rise(0, 0.5), 0, NIGHTS / 50);
}

static void four_times_the_scatter_is_a_rise(void **state)
{
    (void)state;
    assert_in_range(nights_that_rise(4 * SCATTER, 0), NIGHTS * 98 / 100, NIGHTS);
    assert_in_range(nights_that_rise(2.2 * SCATTER, 0), NIGHTS * 40 / 100, NIGHTS * 60 / 100);
}

static void a_steady_leak_has_a_rate_without_noise(void **state)
{
    struct losses losses = {0};

    (void)state;
    for (int64_t step = 3; step <= 30; step += 3)
        trend_add_loss(&losses, step, 600);
    assert_int_equal(trend_loss_rate(&losses, 31).bytes_per_step, 200);
    assert_int_equal(trend_loss_rate(&losses, 31).noise, 0);
    assert_int_equal(trend_loss_rate(&losses, 90).bytes_per_step, 0);
}

static void more_events_have_less_noise(void **state)
{
    (void)state;
    assert_int_equal(trend_events_noise(1, 1), 0);
    assert_int_equal(trend_events_noise(1000, 2), 900);
    assert_int_equal(trend_events_noise(1000, 10000), 28);
    assert_int_equal(trend_events_noise(1000, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_levels_rise_by_their_line),
        cmocka_unit_test(chance_is_seldom_a_rise),
        cmocka_unit_test(four_times_the_scatter_is_a_rise),
        cmocka_unit_test(a_steady_leak_has_a_rate_without_noise),
        cmocka_unit_test(more_events_have_less_noise),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
