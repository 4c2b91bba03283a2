/*
 * Damage makes no finding. Where output is cut, its last record may be cut too, and half a stack
 * has another fingerprint. Such a record is passed over if what is left fits an accepted finding.
 */
#include "gate/compare/steps.h"

/* The frame in which the cut fell may be half a name, or half a file's. */
static bool fits(const struct stored_occurrence *left, const struct accepted_finding *accepted)
{
    const struct cause *cause = left->cause, *whole = accepted->cause;
    size_t count = MIN(cause->top.frame_count, MIN(whole->top.frame_count, FINGERPRINT_FRAMES));

    if (cause->tool != whole->tool || cause->kind != whole->kind || !whole->site ||
        (cause->kind == KIND_LEAK && left->bytes > accepted->judged.bytes))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &cause->top.frames[i], *known = &whole->top.frames[i];

        if (i + 1 < cause->top.frame_count
                ? !frame_is_same_function(frame, known)
                : !cause->is_stack_cut && !str_eq(str_of(frame->function), str_of(known->function)))
            return false;
    }
    return true;
}

static void try_record(struct comparison *comparison, const struct entry *last)
{
    const struct cause *cause = last->occurrence->cause;

    /* Nothing that matters is lost of one that has an accepted fingerprint and its stack's start.
     */
    if (!cause->is_stack_cut && accepted_find(comparison->accepted, cause->fingerprint))
        return;
    VEC_EACH (const struct accepted_finding, accepted, &comparison->accepted->findings) {
        if (fits(last->occurrence, accepted))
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
