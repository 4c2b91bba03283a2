/* The gate's rules on synthetic logs, and its evidence for a move. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../support/support.h"
#include "analyzers/registry.h"
#include "gate/compare/move_evidence.h"
#include "model/results.h"

struct planned_leak {
    const char *stack; /* "inner<outer"; NULL ends a list. */
    int bytes;
};

#define LEAKS(...) ((const struct planned_leak[]){__VA_ARGS__, {0}})

static void add_report(struct buf *log, const struct planned_leak *leaks)
{
    int bytes = 0, count = 0;

    buf_add(log, S("==7==ERROR: LeakSanitizer: detected memory leaks\n"));
    for (; leaks->stack; leaks++, count++) {
        int depth = 0;

        buf_printf(log, "Direct leak of %d byte(s) in 1 object(s) allocated from:\n", leaks->bytes);
        for (str rest = str_of(leaks->stack); rest.len; depth++) {
            str function = str_take_field(&rest, '<');

            buf_printf(log, "    #%d 0x4d%d%d in %.*s app.c:4\n", depth, count, depth,
                       STR_ARG(function));
        }
        bytes += leaks->bytes;
    }
    buf_printf(log, "SUMMARY: AddressSanitizer: %d byte(s) leaked in %d allocation(s).\n", bytes,
               count);
}

static void judge(struct run *run, const struct planned_leak *leaks,
                  const struct baseline *baseline)
{
    struct scan_setup setup = support_scan_setup("sanitizer");
    struct buf log = {0};

    add_report(&log, leaks);
    support_scan(run, &setup, buf_str(&log), log.len);
    support_judge(run, baseline);
    support_scan_setup_release(&setup);
    buf_release(&log);
}

/* Asserts today's verdict, and how many findings have the status. */
static void expect(const struct planned_leak *before, const struct planned_leak *today,
                   enum verdict verdict, enum finding_status status, int count)
{
    struct run first = {.catalog = &registry_catalog}, second = {.catalog = &registry_catalog};
    struct baseline baseline = {0};
    struct buf json = {0};
    struct error err;
    int found = 0;

    judge(&first, before, NULL);
    support_results(&json, &first);
    assert_true(baseline_read(&baseline, &registry_catalog, buf_str(&json), &err));
    judge(&second, today, &baseline);
    VEC_EACH (const struct finding, finding, &second.findings)
        found += finding->status == status;
    assert_int_equal(second.verdict, verdict);
    assert_int_equal(found, count);
    run_release(&second);
    run_release(&first);
    baseline_release(&baseline);
    buf_release(&json);
}

static void one_more_byte_is_growth(void **state)
{
    const struct planned_leak *known = LEAKS({"parse<load<main", 100});

    (void)state;
    expect(known, known, VERDICT_PASS, FINDING_KNOWN, 1);
    expect(known, LEAKS({"parse<load<main", 99}), VERDICT_PASS, FINDING_KNOWN, 1);
    expect(known, LEAKS({"parse<load<main", 101}), VERDICT_FAIL, FINDING_GROWN, 1);
}

static void a_fix_excuses_no_other_caller(void **state)
{
    const struct planned_leak *before = LEAKS({"grow<load<main", 100});
    const struct planned_leak *today = LEAKS({"grow<save<main", 60});

    (void)state;
    expect(before, today, VERDICT_FAIL, FINDING_NEW, 1);
    expect(before, today, VERDICT_FAIL, FINDING_FIXED, 1);
}

static void inlining_may_split_and_join_but_not_add(void **state)
{
    const struct planned_leak *joined = LEAKS({"parse<load<main", 30});
    const struct planned_leak *split =
        LEAKS({"parse<head<load<main", 20}, {"parse<body<load<main", 10});

    (void)state;
    expect(joined, split, VERDICT_PASS, FINDING_KNOWN, 2);
    expect(split, joined, VERDICT_PASS, FINDING_KNOWN, 1);
    expect(split, LEAKS({"parse<load<main", 31}), VERDICT_FAIL, FINDING_KNOWN, 0);
}

static void a_name_that_is_still_in_use_was_not_renamed(void **state)
{
    const struct frame old[] = {{"load_index", "a.c"}, {"main", "a.c"}};
    const struct frame new[] = {{"read_index", "a.c"}, {"main", "a.c"}};
    struct cause went = {.top = {NULL, old, 2}}, came = {.top = {NULL, new, 2}};
    struct frames_in_use in_use = {0};

    (void)state;
    move_note_frames(&in_use.before, &went);
    move_note_frames(&in_use.today, &came);
    assert_true(move_is_renamed(&in_use, went.top, came.top));
    move_note_frames(&in_use.today, &went);
    assert_false(move_is_renamed(&in_use, went.top, came.top));
    map_release(&in_use.before);
    map_release(&in_use.today);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_more_byte_is_growth),
        cmocka_unit_test(a_fix_excuses_no_other_caller),
        cmocka_unit_test(inlining_may_split_and_join_but_not_add),
        cmocka_unit_test(a_name_that_is_still_in_use_was_not_renamed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
