#include "analyzers/runtime/totals.h"

#include "base/hash.h"

/* In bytes for a family of leaks, and else in records. */
struct total {
    const struct family *family;
    int64_t stated, listed;
    int64_t open_runs;
    int64_t line; /* Of the latest summary or banner. */
};

/* A checker sums up a whole process, after its last case. */
static uint64_t key_in_process(const void *what, const struct test_try *test)
{
    test = test && test->is_case ? test->process : test;
    return hash_int((uintptr_t)what, test && test->name ? (uintptr_t)test : 0);
}

static struct total *total_of(struct totals *totals, const struct family *family,
                              const struct test_try *test)
{
    size_t index = map_intern(&totals->index, key_in_process(family, test), totals->list.count);

    if (index == totals->list.count)
        vec_push(&totals->list, (struct total){family});
    return &totals->list.items[index];
}

static int64_t amount_of(const struct incident *incident, const struct family *total)
{
    return total->kind == KIND_LEAK ? MAX(incident->bytes, 0) : incident->count;
}

static struct observation *observe(struct totals *totals, const struct incident *incident,
                                   struct source *out)
{
    const struct tool *tool = incident->family->tool;
    size_t index = map_intern(&totals->observation_index, key_in_process(tool, incident->test),
                              totals->observations.count);

    if (index == totals->observations.count) {
        vec_push(&totals->observations, source_observe(out, tool, incident->record.line));
        totals->observations.items[index]->test = incident->test;
    }
    return totals->observations.items[index];
}

/* A banner and a last line do not say what was checked, as a total does. */
static void note_evidence(struct totals *totals, const struct incident *incident,
                          struct source *out)
{
    const struct family *family = incident->family;
    bool is_total = incident->role == FORM_TOTAL;

    if (incident->role == FORM_GAP)
        source_problem(out, PROBLEM_INCONCLUSIVE, incident->record.line,
                       "%s says that it could not check a part of the program; mend what this "
                       "line names",
                       family->tool->title);
    if (!family->tool || incident->role == FORM_OPENING || incident->role == FORM_CLOSING)
        return;

    struct observation *observation = observe(totals, incident, out);
    bool is_mute = family->tool->checker->traits & CHECKER_HIDES_CLEAN_LEAK_CHECK;

    if (family->kind == KIND_LEAK)
        observation->leak_check = MAX(observation->leak_check,
                                      is_total && !is_mute ? LEAK_CHECK_SEEN : LEAK_CHECK_REPORTED);
    if (is_total && !is_mute)
        observation->end = MAX(observation->end, END_PASSED);
    if (incident->role == FORM_DEATH)
        observation->end = END_DIED;
}

void totals_add(struct totals *totals, const struct incident *incident, struct source *out)
{
    const struct family *family = incident->family;

    if (!incident->is_in_span)
        return;
    note_evidence(totals, incident, out);
    if (role_sums_up(incident->role)) {
        struct total *total = total_of(totals, family, incident->test);

        if (incident->role == FORM_TOTAL)
            total->stated = number_add(total->stated, amount_of(incident, family));
        else if (incident->role == FORM_OPENING || incident->role == FORM_CLOSING)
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
    vec_release(&totals->observations);
    map_release(&totals->observation_index);
}
