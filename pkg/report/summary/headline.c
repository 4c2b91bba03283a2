#include "report/summary/headline.h"

#include "report/summary/item.h"
#include "report/summary/phrases.h"

enum { MOST_NAMED_SUBJECTS = 3, LONGEST_NAME = 60, MOST_NOUNS = 12 };

/* Adds "a", "a and b" or "a, b and c", and returns the sum of the counts. */
static int64_t add_list(struct buf *out, const int64_t *counts, const char *const *nouns,
                        size_t size)
{
    size_t left = 0;
    int64_t sum = 0;

    for (size_t i = 0; i < size; i++)
        left += counts[i] > 0;
    for (size_t i = 0; i < size; i++) {
        if (!counts[i])
            continue;
        if (sum)
            buf_add(out, left == 1 ? S(" and ") : S(", "));
        phrase_counted(out, counts[i], nouns[i]);
        sum += counts[i];
        left--;
    }
    return sum;
}

static void add_headline(struct buf *out, const struct summary *summary)
{
    enum { ERRORS, OOMS, LEAKS, INDIRECT_LEAKS, LIMITS, COMMANDS };
    const char *nouns[] = {phrase_kind_noun(KIND_ERROR), phrase_kind_noun(KIND_OOM),
                           phrase_kind_noun(KIND_LEAK),  "indirect leak",
                           item_noun(ITEM_LIMIT),        "failed command"};
    int64_t counts[] = {summary->failing[KIND_ERROR],
                        summary->failing[KIND_OOM],
                        summary->failing[KIND_LEAK],
                        0,
                        0,
                        0};

    VEC_EACH (const struct item, item, &summary->items[ITEM_FINDING]) {
        bool is_held = item->listed->finding->fails && item->listed->finding->cause->is_indirect;

        counts[LEAKS] -= is_held;
        counts[INDIRECT_LEAKS] += is_held;
    }
    VEC_EACH (const struct item, item, &summary->items[ITEM_LIMIT])
        counts[item->check->metric ? LIMITS : COMMANDS]++;

    int64_t problems = (int64_t)summary->items[ITEM_PROBLEM].count;
    int64_t failures = add_list(out, counts, nouns, COUNT_OF(counts));

    if (failures)
        buf_printf(out, " fail%s the gate.%s", failures == 1 ? "s" : "", problems ? " " : "");
    if (problems)
        buf_printf(out, "%s problem%s the result %s.", units_count(problems).text,
                   problems == 1 ? " leaves" : "s leave", failures ? "incomplete" : "unproven");
    if (!failures && !problems)
        buf_add(out, S("Nothing fails the gate."));
}

static void add_changes(struct buf *out, const struct summary *summary)
{
    int64_t counts[FINDING_STATUS_COUNT] = {0};
    const char *joint = "Against the baseline: ";

    VEC_EACH (const struct listed_finding, listed, &summary->findings)
        counts[listed->finding->status] += listed->finding->cause->kind != KIND_NOTE;
    if (summary->run->baseline_use != BASELINE_USED && !counts[FINDING_KNOWN]) {
        buf_add(out, summary->run->baseline_use == BASELINE_ABSENT
                         ? S("The baseline is absent, so every finding is new.")
                         : S("No baseline was given, so every finding is new."));
        return;
    }
    for (size_t status = 0; status < FINDING_STATUS_COUNT; status++) {
        if (!counts[status] && status != FINDING_NEW)
            continue;
        buf_printf(out, "%s%s %s", joint, units_count(counts[status]).text,
                   finding_status_names[status]);
        joint = ", ";
    }
    buf_add_char(out, '.');
}

static void add_names(struct buf *out, const struct run *run, enum outcome outcome)
{
    size_t count = 0;

    VEC_EACH (struct subject *const, subject, &run->subjects) {
        if ((*subject)->outcome != outcome || count++ >= MOST_NAMED_SUBJECTS)
            continue;
        buf_add(out, count == 1 ? S(" (") : S(", "));
        phrase_shortened(out, (*subject)->name, LONGEST_NAME);
    }
    buf_add(out, count > MOST_NAMED_SUBJECTS ? S(" and more)") : S(")"));
}

/* A log with no word of an end is no news beside tests or boards; "Read 8 logs" counts it. */
static bool is_only_a_log(const struct subject *subject)
{
    return subject->outcome == OUTCOME_UNKNOWN && !strcmp(subject->noun, "log");
}

static bool has_more_than_logs(const struct run *run)
{
    VEC_EACH (struct subject *const, subject, &run->subjects) {
        if (!is_only_a_log(*subject))
            return true;
    }
    return false;
}

/* "12 tests and 1 board". Returns their sum. */
static int64_t add_subject_counts(struct buf *out, const struct run *run, bool counts_logs)
{
    const char *nouns[MOST_NOUNS] = {0};
    int64_t counts[MOST_NOUNS] = {0};
    size_t size = 0;

    VEC_EACH (struct subject *const, subject, &run->subjects) {
        const char *noun = (*subject)->noun;
        size_t i = 0;

        if (!counts_logs && is_only_a_log(*subject))
            continue;
        while (i < size && i + 1 < MOST_NOUNS && strcmp(nouns[i], noun) != 0)
            i++;
        if (i == size)
            nouns[size++] = noun;
        counts[i] += 1 + (*subject)->more_alike;
    }
    return add_list(out, counts, nouns, size);
}

static void add_outcomes(struct buf *out, const struct run *run)
{
    static const enum outcome order[] = {OUTCOME_FINISHED, OUTCOME_CUT_SHORT, OUTCOME_UNKNOWN};
    int64_t counts[OUTCOME_COUNT] = {0};
    const char *joint = ": ";
    bool counts_logs = !has_more_than_logs(run);

    /* Logs that are named alike have the outcome of their worst, so only one is surely cut short.
     */
    VEC_EACH (struct subject *const, subject, &run->subjects) {
        if (counts_logs || !is_only_a_log(*subject))
            counts[(*subject)->outcome] +=
                1 + ((*subject)->outcome == OUTCOME_CUT_SHORT ? 0 : (*subject)->more_alike);
    }

    int64_t all = add_subject_counts(out, run, counts_logs);
    if (counts[OUTCOME_FINISHED] == all || counts[OUTCOME_UNKNOWN] == all) {
        buf_add(out, counts[OUTCOME_FINISHED] ? S(" finished.") : S(" of unknown outcome."));
        return;
    }
    for (const enum outcome *outcome = order; outcome < order + COUNT_OF(order); outcome++) {
        if (!counts[*outcome])
            continue;
        buf_printf(out, "%s%s %s", joint, units_count(counts[*outcome]).text,
                   *outcome == OUTCOME_UNKNOWN ? "of unknown outcome" : outcome_names[*outcome]);
        if (*outcome == OUTCOME_CUT_SHORT)
            add_names(out, run, *outcome);
        joint = ", ";
    }
    buf_add_char(out, '.');
}

static const char *keep(struct summary *summary, struct buf *text)
{
    const char *kept = arena_str(&summary->arena, buf_str(text)).ptr;

    buf_release(text);
    *text = (struct buf){0};
    return kept;
}

void headline_write(struct summary *summary)
{
    struct buf text = {0};

    add_headline(&text, summary);
    summary->headline = keep(summary, &text);
    add_changes(&text, summary);
    summary->changes = keep(summary, &text);
    if (summary->run->subjects.count) {
        add_outcomes(&text, summary->run);
        summary->endings = arena_str(&summary->arena, buf_str(&text)).ptr;
        if (summary->leak_checks)
            buf_printf(&text, " %s", summary->leak_checks);
        summary->outcomes = keep(summary, &text);
    }
}
