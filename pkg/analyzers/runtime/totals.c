#include "analyzers/runtime/totals.h"

#include "base/hash.h"

/* In bytes for a family of leaks, and else in records. */
struct total {
    const struct family *family;
    int64_t stated, listed;
    int64_t open_runs;
    int64_t line; /* Of the latest summary or banner. */
};

static struct total *total_of(struct totals *totals, const struct family *family,
                              const struct test_try *test)
{
    /* A checker sums up a whole process, after its last case. */
    test = test && test->is_case ? test->process : test;

    uint64_t key = hash_int((uintptr_t)family, test && test->name ? (uintptr_t)test : 0);
    size_t index = map_intern(&totals->index, key, totals->list.count);
    if (index == totals->list.count)
        vec_push(&totals->list, (struct total){family});
    return &totals->list.items[index];
}

static int64_t amount_of(const struct incident *incident, const struct family *total)
{
    return total->kind == KIND_LEAK ? MAX(incident->bytes, 0) : incident->count;
}

void totals_add(struct totals *totals, const struct incident *incident)
{
    const struct family *family = incident->family;

    if (!incident->is_in_span)
        return;
    if (role_sums_up(incident->role)) {
        struct total *total = total_of(totals, family, incident->test);

        if (incident->role == FORM_TOTAL)
            total->stated = number_add(total->stated, amount_of(incident, family));
        else
            total->open_runs = MAX(total->open_runs + (incident->role == FORM_OPENING ? 1 : -1), 0);
        total->line = incident->record.line;
    }
    for (size_t i = 0; i < COUNT_OF(family->totals) && family->totals[i]; i++) {
        struct total *total = total_of(totals, family->totals[i], incident->test);

        total->listed = number_add(total->listed, amount_of(incident, total->family));
    }
}

void totals_finish(struct totals *totals, struct incident_reporter *reporter, struct source *out)
{
    VEC_EACH (const struct total, total, &totals->list) {
        int64_t rest = total->stated - (total->stated == NUMBER_OVERFLOW ? 0 : total->listed);
        bool is_leak = total->family->kind == KIND_LEAK;
        struct incident unlisted = {total->family, .record.line = total->line,
                                    .bytes = is_leak ? rest : NUMBER_NONE,
                                    .count = is_leak ? 1 : rest, .is_in_span = true};

        if (total->open_runs)
            source_problem(out, PROBLEM_TRUNCATED, total->line,
                           "%s has no summary, so it did not check the whole program; let it "
                           "finish, and keep all of its output",
                           total->family->title);
        if (rest > 0)
            incident_report(&unlisted, reporter, out);
    }
    vec_release(&totals->list);
    map_release(&totals->index);
}
