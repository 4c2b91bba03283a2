/* The table of decisions, the manual's copy of it, and the join of evidence. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../support/support.h"
#include "gate/table.h"
#include "input/input.h"

static const struct checker finds_all = {.finds_errors = true};
static const struct tool checker = {"checker", .checker = &finds_all}, program = {"program"};
static const struct cause error = {&checker, KIND_ERROR, 1}, checker_oom = {&checker, KIND_OOM, 2},
                          oom = {&program, KIND_OOM, 3}, corruption = {&program, KIND_ERROR, 4};

#define CHECKED .checked_by.leaks[LEAK_CHECK_SEEN] = 1
#define WAS(...) (&(const struct evidence){__VA_ARGS__})

static const struct {
    struct standing standing;
    size_t row; /* From 1. */
} examples[] = {
    {{{END_SKIPPED}, WAS(END_PASSED, CHECKED)}, 1},
    {{{END_DIED, .died_of = &error}, .has_failing_finding = true}, 2},
    {{{END_NOT_PASSED, OUTPUT_WHOLE}, WAS(END_PASSED), .has_failing_finding = true}, 2},
    {{{END_DIED}, .is_expected = true}, 3},
    {{{END_DIED, .died_of = &oom}}, 4},
    {{{END_DIED, .died_of = &oom}, .has_runner = true}, 5},
    {{{END_DIED, .died_of = &checker_oom}}, 5},
    {{{END_DIED, .died_of = &corruption}}, 5},
    {{{END_DIED, OUTPUT_WHOLE, CHECKED}}, 5},
    {{{END_TIMED_OUT}, .has_problem = true}, 5},
    {{{END_PASSED, OUTPUT_WHOLE, CHECKED}, .has_problem = true}, 6},
    {{{END_PASSED, OUTPUT_CUT}}, 7},
    {{{END_NOT_PASSED, OUTPUT_WHOLE}, WAS(END_PASSED)}, 8},
    {{{END_NOT_PASSED, OUTPUT_WHOLE}, WAS(END_UNSEEN)}, 8},
    {{{END_FAILED, OUTPUT_ABSENT}, WAS(END_PASSED)}, 8},
    {{{END_PASSED, OUTPUT_WHOLE}, WAS(END_PASSED, CHECKED)}, 9},
    {{{END_FAILED, OUTPUT_WHOLE}, WAS(END_FAILED, CHECKED), .has_failing_finding = true}, 9},
    {{{END_UNSEEN, OUTPUT_WHOLE}, WAS(END_FAILED)}, 10},
    {{{END_NOT_PASSED, OUTPUT_WHOLE}, WAS(END_FAILED)}, 11},
    {{{END_NOT_PASSED, OUTPUT_WHOLE}}, 11},
    {{{END_PASSED, OUTPUT_WHOLE, .checked_by.leaks[LEAK_CHECK_REPORTED] = 2},
      WAS(END_PASSED, CHECKED)},
     12},
    {{{END_PASSED, OUTPUT_ABSENT}}, 13},
    {{{END_FAILED, OUTPUT_WHOLE}, WAS(END_PASSED)}, 14},
    {{{END_UNSEEN, OUTPUT_WHOLE}, WAS(END_DIED)}, 15},
};

static void every_row_is_reached_by_what_it_is_for(void **state)
{
    uint64_t reached = 0;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        assert_int_equal(table_decide(&examples[i].standing) - decisions + 1, examples[i].row);
        reached |= UINT64_C(1) << (examples[i].row - 1);
    }
    assert_int_equal(reached, (UINT64_C(1) << decision_count) - 1);
}

static void the_manual_shows_every_row(void **state)
{
    static const char *const proofs[] = {"Nothing", "Messages", "All"};
    struct buf manual = {0}, rows = {0};
    struct error err;

    (void)state;
    assert_true(input_read_file(&manual, "docs/policy.md", &err));
    for (const struct decision *row = decisions; row < decisions + decision_count; row++) {
        buf_printf(&rows, "| %td | %s |", row - decisions + 1, row->when);
        if (row->problem != NO_PROBLEM)
            buf_printf(&rows, " `%s`%s", problem_kind_names[row->problem],
                       row->is_from_baseline ? ", until `--accept`" : "");
        buf_printf(&rows, " | %s |\n", proofs[row->proof]);
    }
    if (!str_contains(buf_str(&manual), buf_str(&rows)))
        fail_msg("docs/policy.md lacks\n%s", buf_cstr(&rows));
    buf_release(&manual);
    buf_release(&rows);
}

static struct evidence any_evidence(uint64_t *seed)
{
    static const struct cause *const causes[] = {NULL,         NULL, &error,
                                                 &checker_oom, &oom, &corruption};
    struct evidence evidence = {(enum end)support_random(seed, END_COUNT),
                                (enum output)support_random(seed, OUTPUT_COUNT),
                                .died_of = causes[support_random(seed, COUNT_OF(causes))]};

    for (uint32_t tool = 1; tool < 8; tool <<= 1)
        evidence.checked_by.leaks[support_random(seed, LEAK_CHECK_COUNT)] |= tool;
    evidence.checked_by.leaks[LEAK_CHECK_UNSEEN] = 0;
    evidence.checked_by.errors = (uint32_t)support_random(seed, 8);
    return evidence;
}

static void assert_same(struct evidence a, struct evidence b)
{
    assert_true(a.end == b.end && a.output == b.output && a.died_of == b.died_of);
    assert_memory_equal(&a.checked_by, &b.checked_by, sizeof a.checked_by);
}

static void the_order_of_copies_never_matters(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int i = 0; i < 10000; i++) {
        struct evidence a = any_evidence(&seed), b = any_evidence(&seed), c = any_evidence(&seed);

        assert_same(evidence_join(a, a), a);
        assert_same(evidence_join(a, b), evidence_join(b, a));
        assert_same(evidence_join(evidence_join(a, b), c), evidence_join(a, evidence_join(b, c)));
    }
}

static void only_a_whole_pass_proves_all_and_no_problem_proves_anything(void **state)
{
    uint64_t seed = 2;

    (void)state;
    for (int i = 0; i < 10000; i++) {
        struct evidence before = any_evidence(&seed);
        uint64_t bits = support_random(&seed, 16);
        struct standing standing = {any_evidence(&seed), bits & 1 ? &before : NULL, bits & 2,
                                    bits & 4, bits & 8};

        standing.now.died_of = end_is_early(standing.now.end) ? standing.now.died_of : NULL;

        const struct decision *row = table_decide(&standing);
        assert_true(row->proof < PROVES_ALL ||
                    (standing.now.end == END_PASSED && standing.now.output == OUTPUT_WHOLE));
        assert_true(row->problem == NO_PROBLEM || row->proof == PROVES_NOTHING);
        standing.has_failing_finding = true;
        assert_int_equal(table_decide(&standing)->proof, row->proof);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_reached_by_what_it_is_for),
        cmocka_unit_test(the_manual_shows_every_row),
        cmocka_unit_test(the_order_of_copies_never_matters),
        cmocka_unit_test(only_a_whole_pass_proves_all_and_no_problem_proves_anything),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
