/*
 * Damage makes no finding. Where output is cut, its last record may be cut too, and half a stack
 * has another fingerprint. Such a record is passed over if what is left fits an accepted finding.
 */
#include "gate/compare/steps.h"

/* The frame in which the cut fell may be half a name, so the last one says nothing. */
static bool fits(const struct stored_occurrence *left, const struct accepted_finding *accepted)
{
    const struct cause *cause = left->cause, *whole = accepted->cause;
    size_t sure = cause->top.frame_count -
                  (cause->top.frame_count && cause->callers.frame_count <= cause->top.frame_count);

    if (cause->tool != whole->tool || cause->kind != whole->kind ||
        (cause->kind == KIND_LEAK && left->bytes > accepted->judged.bytes))
        return false;
    for (size_t i = 0; i < MIN(sure, MIN(whole->top.frame_count, FINGERPRINT_FRAMES)); i++) {
        if (!frame_is_same_function(&cause->top.frames[i], &whole->top.frames[i]))
            return false;
    }
    return true;
}

static void try_record(struct comparison *comparison, const struct entry *last)
{
    const struct cause *cause = last->occurrence->cause;

    /* One that came to the start of its stack is whole. */
    if (cause->callers.frame_count && !cause->is_stack_cut)
        return;
    VEC_EACH (const struct accepted_finding, accepted, &comparison->accepted->findings) {
        /* With no stack at all, the same fingerprint shows that nothing of it was lost. */
        if (fits(last->occurrence, accepted) &&
            (cause->top.frame_count || cause->fingerprint != accepted->cause->fingerprint) &&
            (accepted->cause->top.frame_count || accepted->cause->site))
            comparison->links[last - comparison->facts->entries.items].is_remnant = true;
    }
}

/* The last record of the test, or for NULL of the whole log. */
static void try_last(struct comparison *comparison, const struct log *log,
                     const struct test_try *test)
{
    const struct entry *last = NULL;

    for (size_t i = 0; i < log->entry_count; i++) {
        const struct entry *entry = &comparison->facts->entries.items[log->first_entry + i];

        if ((!test || outer_test(entry->occurrence->test) == test) &&
            (!last || entry->occurrence->line >= last->occurrence->line))
            last = entry;
    }
    if (last)
        try_record(comparison, last);
}

void remnants_mark(struct comparison *comparison)
{
    LOG_EACH (log, comparison->facts) {
        const struct test_try *tried = NULL;

        VEC_EACH (const struct problem, problem, &log->source->problems) {
            if (problem->kind == PROBLEM_TRUNCATED)
                try_last(comparison, log, outer_test(problem->test));
        }
        for (size_t i = 0; i < log->entry_count; i++) {
            const struct test_try *test =
                outer_test(comparison->facts->entries.items[log->first_entry + i].occurrence->test);

            if (test && test != tried && test->output == OUTPUT_CUT)
                try_last(comparison, log, tried = test);
        }
    }
}
