/* `max_increase: auto` in a seeded simulation of many subjects over many nights. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../support/support.h"
#include "gate/rules/noise.h"

enum { SUBJECTS = 200, QUIET_NIGHTS = 30 };

#define LEVEL 500e6

static const struct metric heap = {"test.peak_heap_bytes", "", UNIT_BYTES, COMBINE_MAX};

struct simulated {
    struct series series;
    struct arena arena;
    uint64_t seed;
    double noise;
};

static double uniform(uint64_t *seed)
{
    return ((double)support_random(seed, 1U << 30) + 0.5) / (1U << 30);
}

/* One run in a thousand is an outlier of up to eight times the noise. */
static int64_t draw(struct simulated *subject, double factor)
{
    double radius = sqrt(-2 * log(uniform(&subject->seed)));
    double normal = radius * cos(2 * M_PI * uniform(&subject->seed));

    if (uniform(&subject->seed) < 0.001)
        normal = 8 * uniform(&subject->seed);
    return (int64_t)(LEVEL * factor * (1 + subject->noise * normal));
}

static enum check_status play(struct simulated *subject, double factor)
{
    int64_t value = draw(subject, factor);
    enum check_status status = noise_judge(&subject->series, value).status;

    subject->series = noise_extend(&subject->series, value, &subject->arena);
    return status;
}

static struct simulated accept_first_run(uint64_t seed, double noise)
{
    struct simulated subject = {
        {.metric = &heap, .level = NUMBER_NONE, .noise = NUMBER_NONE}, .seed = seed, noise};

    subject.series.accepted = draw(&subject, 1);
    subject.series = noise_extend(&subject.series, subject.series.accepted, &subject.arena);
    return subject;
}

static struct simulated settled(uint64_t seed)
{
    struct simulated subject = accept_first_run(seed, 0.01);

    for (int night = 0; night < QUIET_NIGHTS; night++)
        play(&subject, 1);
    return subject;
}

static void few_nights_have_a_false_alarm(void **state)
{
    enum { CHAINS = 5, NIGHTS = 100 };
    static const double noises[] = {0.01, 0.03};

    (void)state;
    for (size_t kind = 0; kind < COUNT_OF(noises); kind++) {
        bool has_alarm[CHAINS][NIGHTS] = {{0}};
        int alarms = 0;

        for (uint64_t index = 0; index < (uint64_t)CHAINS * SUBJECTS; index++) {
            struct simulated subject = accept_first_run(index + 10000 * kind, noises[kind]);

            for (int night = 0; night < NIGHTS; night++)
                has_alarm[index / SUBJECTS][night] |= play(&subject, 1) == CHECK_FAIL;
            arena_release(&subject.arena);
        }
        for (int i = 0; i < CHAINS * NIGHTS; i++)
            alarms += has_alarm[i / NIGHTS][i % NIGHTS];
        print_message("noise %.0f%%: %d of %d nights\n", 100 * noises[kind], alarms,
                      CHAINS * NIGHTS);
        assert_in_range(alarms, 0, CHAINS * NIGHTS / 50 - 1);
    }
}

static void a_step_fails_soon(void **state)
{
    int late = 0;

    (void)state;
    for (uint64_t seed = 0; seed < SUBJECTS; seed++) {
        struct simulated large = settled(seed), small = settled(seed);
        int runs = 1;
        enum check_status status = play(&large, 1.3);

        assert_int_not_equal(status, CHECK_PASS);
        while (runs < 99 && play(&small, 1.08) != CHECK_FAIL)
            runs++;
        assert_in_range(runs, 1, 10);
        late += runs > 5 || status != CHECK_FAIL;
        arena_release(&large.arena);
        arena_release(&small.arena);
    }
    /* A history can by chance look twice as noisy as its subject is. */
    assert_in_range(late, 0, SUBJECTS / 100);
}

static void a_creep_fails_and_keeps_failing(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SUBJECTS; seed++) {
        struct simulated subject = settled(seed);
        int first = 0;

        for (int run = 1; run <= 120; run++) {
            bool fails = play(&subject, pow(1.003, run)) == CHECK_FAIL;

            first = first ? first : fails * run;
            assert_true(fails || run < 40);
        }
        assert_in_range(first, 1, 30);
        arena_release(&subject.arena);
    }
}

static void the_level_falls_after_ten_lower_runs(void **state)
{
    struct simulated subject = settled(1);

    (void)state;
    for (int run = 0; run < SETTLING_RUNS - 1; run++)
        play(&subject, 0.5);
    assert_int_equal(noise_judge(&subject.series, (int64_t)LEVEL).status, CHECK_PASS);
    play(&subject, 0.5);
    assert_int_equal(noise_judge(&subject.series, (int64_t)LEVEL).status, CHECK_FAIL);
    arena_release(&subject.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_nights_have_a_false_alarm),
        cmocka_unit_test(a_step_fails_soon),
        cmocka_unit_test(a_creep_fails_and_keeps_failing),
        cmocka_unit_test(the_level_falls_after_ten_lower_runs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
