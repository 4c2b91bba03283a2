/* junit.xml: a case for each check, failing finding and problem, named the same on every run. */
#include <inttypes.h>

#include "base/hash.h"
#include "report/formats/job_log.h"
#include "report/formats/markup.h"
#include "report/reporter.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"

#define PROLOGUE "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

/* GitLab refuses a file of 30 MB. Past the first share, findings lose their stacks. */
#define BYTES_WITH_STACKS (4 * MIB)
#define BYTES_OF_A_SUITE (11 * MIB)
enum { BYTES_OF_A_CASE = 160, LONGEST_NAME = 160, MOST_FRAMES = 20 };
enum { MOST_SUBJECTS = 200, MOST_GROWN = 10 };

enum case_result { CASE_PASS, CASE_FAILURE, CASE_ERROR, CASE_SKIPPED, CASE_COUNT };

struct test_case {
    const char *class_name, *name, *type, *message, *body;
    enum case_result outcome;
};

struct suite {
    const char *name;
    VEC(struct test_case) cases;
    size_t counts[CASE_COUNT];
    int64_t bytes;
    size_t left_out[CASE_COUNT];
};

struct plan {
    const struct summary *summary;
    struct arena arena;
    struct buf text;
    struct suite checks, findings, problems;
};

/* Readers echo messages into a job's log, and Jenkins attaches the files that a marker names. */
static const char *keep(struct plan *plan)
{
    job_log_make_inert(&plan->text);

    const char *kept = arena_str(&plan->arena, buf_str(&plan->text)).ptr;
    plan->text.len = 0;
    return kept;
}

static const char *keep_text(struct plan *plan, const char *text)
{
    buf_add(&plan->text, str_of(text));
    return keep(plan);
}

static int64_t escaped_size(const char *text)
{
    int64_t size = 0;

    for (; text && *text; text++)
        size +=
            *text & 0x80 || *text == '"' || *text == '&' || *text == '<' || *text == '>' ? 6 : 1;
    return size;
}

static void add_case(struct suite *suite, struct test_case test)
{
    suite->bytes += BYTES_OF_A_CASE + escaped_size(test.name) + escaped_size(test.message) * 2 +
                    escaped_size(test.body);
    suite->counts[test.outcome]++;
    vec_push(&suite->cases, test);
}

static bool is_full(struct suite *suite, int64_t bytes, enum case_result outcome)
{
    suite->left_out[outcome] += suite->bytes > bytes;
    return suite->bytes > bytes;
}

static void add_subjects(struct buf *out, const struct summary *summary)
{
    size_t shown = MIN(summary->subjects.count, MOST_SUBJECTS);

    buf_printf(out, "%s\n", summary->outcomes);
    for (size_t i = 0; i < shown; i++) {
        buf_add(out, S("Subject: "));
        phrase_shortened(out, summary->subjects.items[i].subject->name, LONGEST_NAME);
        buf_add(out, S(", "));
        phrase_outcome(out, summary->subjects.items[i].subject);
        buf_add_char(out, '\n');
    }
    if (shown < summary->subjects.count)
        buf_add(out, S("The others are in results.json.\n"));
    for (size_t i = 0; i < MIN(summary->items[ITEM_GROWTH].count, MOST_GROWN); i++)
        item_add_evidence(out, summary->run, &summary->items[ITEM_GROWTH].items[i], 0);
}

static void plan_checks(struct plan *plan)
{
    static const enum case_result results[CHECK_STATUS_COUNT] = {
        [CHECK_FAIL] = CASE_FAILURE, [CHECK_ERROR] = CASE_ERROR};
    const struct run *run = plan->summary->run;

    VEC_EACH (const struct check, check, &run->checks) {
        struct test_case test = {"memgate.checks", .type = "check",
                                 .outcome = results[check->status]};
        struct item item = {check->status == CHECK_FAIL ? ITEM_LIMIT : ITEM_WARNING, check};

        if (is_full(&plan->checks, MIB * 2, test.outcome))
            continue;
        test.name = keep_text(plan, check->name);
        buf_add(&plan->text, check->status == CHECK_WARN ? S("Warning: ") : S(""));
        test.message = keep_text(plan, check->message);
        item_add_evidence(&plan->text, run, &item, MOST_FRAMES);
        next_step_add_all(&plan->text, plan->summary, &item);
        if (check->kind == CHECK_INPUT && plan->summary->outcomes)
            add_subjects(&plan->text, plan->summary);
        test.body = plan->text.len ? keep(plan) : NULL;
        add_case(&plan->checks, test);
    }
}

/* The name keeps the cause's own title, which other findings do not change. */
static void plan_finding(struct plan *plan, const struct listed_finding *listed)
{
    const struct cause *cause = listed->finding->cause;
    struct test_case test = {.type = finding_kind_names[cause->kind], .outcome = CASE_FAILURE};
    struct item item = item_of_finding(listed);

    if (is_full(&plan->findings, 2 * BYTES_OF_A_SUITE - plan->problems.bytes, CASE_FAILURE))
        return;
    buf_add(&plan->text, S("memgate."));
    test.class_name = keep_text(plan, cause->tool->name);
    phrase_shortened(&plan->text, cause->title, LONGEST_NAME);
    buf_printf(&plan->text, " [%s]", phrase_fingerprint(listed->finding).text);
    test.name = keep(plan);
    item_add_label(&plan->text, &item);
    buf_add(&plan->text, S(": "));
    item_add_text(&plan->text, &item);
    buf_add(&plan->text, S(", "));
    item_add_where(&plan->text, plan->summary, &item);
    test.message = keep(plan);
    if (plan->findings.bytes < BYTES_WITH_STACKS) {
        item_add_evidence(&plan->text, plan->summary->run, &item, MOST_FRAMES);
        next_step_add_all(&plan->text, plan->summary, &item);
        test.body = keep(plan);
    } else {
        test.body = "Its stack is in results.json.";
    }
    add_case(&plan->findings, test);
}

static void plan_problems(struct plan *plan, const struct run *run)
{
    struct map uses = {0};

    VEC_EACH (const struct problem, problem, &run->problems) {
        enum case_result outcome = problem->allowed ? CASE_SKIPPED : CASE_ERROR;

        if (is_full(&plan->problems, BYTES_OF_A_SUITE - 2 * MIB, outcome))
            continue;
        buf_printf(&plan->text, "%s: ", problem_kind_names[problem->kind]);
        phrase_place(&plan->text, problem->subject ? problem->subject : problem->source, 0);

        uint64_t key = hash_str(0, buf_str(&plan->text));
        size_t use = map_intern(&uses, key, 0) + 1;
        map_put(&uses, key, use);
        if (use > 1)
            buf_printf(&plan->text, " (%zu)", use);

        const char *name = keep(plan);
        buf_add(&plan->text, problem->allowed ? S("Allowed, ") : S(""));
        item_add_text(&plan->text, &(struct item){ITEM_PROBLEM, .problem = problem});
        add_case(&plan->problems,
                 (struct test_case){"memgate.problems", name, problem_kind_names[problem->kind],
                                    keep(plan), NULL, outcome});
    }
    map_release(&uses);
}

static void plan_rest(struct plan *plan, struct suite *suite)
{
    static const char *const names[CASE_COUNT] = {"more passes", "more failures", "more errors",
                                                  "more allowed"};

    for (enum case_result outcome = 0; outcome < CASE_COUNT; outcome++) {
        if (!suite->left_out[outcome])
            continue;
        buf_printf(&plan->text,
                   "%s more are left out to keep this file small; results.json has them.",
                   units_count((int64_t)suite->left_out[outcome]).text);
        add_case(suite, (struct test_case){suite->name, names[outcome], "more", keep(plan), NULL,
                                           outcome});
    }
}

static void put_counts(struct markup *xml, const char *name, const size_t *counts)
{
    markup_attribute(xml, "name", name);
    markup_attributef(xml, "tests", "%zu", counts[0] + counts[1] + counts[2] + counts[3]);
    markup_attributef(xml, "failures", "%zu", counts[CASE_FAILURE]);
    markup_attributef(xml, "errors", "%zu", counts[CASE_ERROR]);
    markup_attribute(xml, "time", "0.000");
}

static void put_case(struct markup *xml, const struct test_case *test)
{
    static const char *const tags[CASE_COUNT] = {"system-out", "failure", "error", "skipped"};

    markup_raw(xml, "\n    ");
    markup_open(xml, "testcase", NULL);
    markup_attribute(xml, "classname", test->class_name);
    markup_attribute(xml, "name", test->name);
    markup_attribute(xml, "time", "0.000");
    markup_open(xml, tags[test->outcome], NULL);
    if (test->outcome == CASE_FAILURE || test->outcome == CASE_ERROR)
        markup_attribute(xml, "type", test->type);
    if (test->outcome != CASE_PASS)
        markup_attribute(xml, "message", test->message);
    markup_text(xml, test->message);
    markup_text(xml, test->body ? "\n" : NULL);
    markup_text(xml, test->body);
    markup_close(xml);
    markup_close(xml);
}

static void put_metrics(struct markup *xml, const struct run *run)
{
    markup_raw(xml, "\n    ");
    markup_open(xml, "properties", NULL);
    VEC_EACH (const struct run_metric, figures, &run->metrics) {
        markup_open(xml, "property", NULL);
        markup_attribute(xml, "name", figures->metric->name);
        if (figures->metric->unit == UNIT_PERCENT)
            markup_attributef(xml, "value", "%.4f", (double)figures->value / PERCENT_SCALE);
        else
            markup_attributef(xml, "value", "%" PRId64, figures->value);
        markup_close_empty(xml);
    }
    markup_close(xml);
}

static void put_suite(struct markup *xml, const struct suite *suite, const struct run *with_metrics)
{
    if (!suite->cases.count)
        return;
    markup_raw(xml, "\n  ");
    markup_open(xml, "testsuite", NULL);
    put_counts(xml, suite->name, suite->counts);
    markup_attributef(xml, "skipped", "%zu", suite->counts[CASE_SKIPPED]);
    if (with_metrics)
        put_metrics(xml, with_metrics);
    VEC_EACH (const struct test_case, test, &suite->cases)
        put_case(xml, test);
    markup_raw(xml, "\n  ");
    markup_close(xml);
}

static bool write_junit(const struct summary *summary, const char *path, struct error *err)
{
    const struct run *run = summary->run;
    struct plan plan = {summary, .checks.name = "memgate.checks",
                        .findings.name = "memgate.findings", .problems.name = "memgate.problems"};
    struct suite *suites[] = {&plan.checks, &plan.findings, &plan.problems};
    size_t counts[CASE_COUNT] = {0};
    struct markup xml;

    plan_checks(&plan);
    plan_problems(&plan, run);
    VEC_EACH (const struct item, item, &summary->items[ITEM_FINDING]) {
        for (const struct listed_finding *twin = item->listed; twin && twin->finding->fails;
             twin = twin->twin)
            plan_finding(&plan, twin);
    }
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        plan_rest(&plan, suites[i]);
        for (size_t k = 0; k < CASE_COUNT; k++)
            counts[k] += suites[i]->counts[k];
    }
    markup_start(&xml, path, PROLOGUE);
    markup_open(&xml, "testsuites", NULL);
    put_counts(&xml, "memgate", counts);
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        put_suite(&xml, suites[i], i ? NULL : run);
        vec_release(&suites[i]->cases);
    }
    markup_raw(&xml, "\n");
    arena_release(&plan.arena);
    buf_release(&plan.text);
    return markup_finish(&xml, err);
}

const struct reporter junit_reporter = {
    "junit", {{"junit.xml", PROLOGUE "<testsuites name=\"memgate\"", write_junit}}};
