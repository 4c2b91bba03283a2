/* The "accepted" member: sorted, with a line for each thing, so that it diffs well. */
#include "model/stored/evidence.h"

enum { MOST_ON_ONE_LINE = 2, LEAST_FOR_A_USUAL_SHARE = 8 };

static bool is_plain(const struct accepted_share *share)
{
    return !share->case_name && share->processes <= 1;
}

/* The amount that most subjects have, as of a leak in start-up code; or NULL. */
static const struct amount *usual_amount(const struct accepted *accepted,
                                         const struct accepted_finding *finding)
{
    const struct accepted_share *end = finding->shares + finding->share_count,
                                *leader = finding->shares;
    size_t lead = 0, count = 0;

    if (finding->share_count < LEAST_FOR_A_USUAL_SHARE)
        return NULL;
    for (const struct accepted_share *share = finding->shares; share < end; share++) {
        leader = lead ? leader : share;
        lead = amount_equals(share->amount, leader->amount) ? lead + 1 : lead - 1;
    }
    for (const struct accepted_share *share = finding->shares; share < end; share++)
        count += is_plain(share) && amount_equals(share->amount, leader->amount);
    return 2 * count > accepted->subjects.count ? &leader->amount : NULL;
}

static int by_amount(const struct accepted_share *a, const struct accepted_share *b)
{
    int order = COMPARE(b->amount.bytes, a->amount.bytes);

    if (!order)
        order = COMPARE(b->amount.count, a->amount.count);
    if (!order)
        order = COMPARE(b->amount.bytes_per_step, a->amount.bytes_per_step);
    if (!order)
        order = COMPARE(b->amount.rate_noise, a->amount.rate_noise);
    if (!order)
        order = COMPARE(b->amount.later_runs, a->amount.later_runs);
    if (!order)
        order = COMPARE(b->processes, a->processes);
    if (!order && a->processes > 1)
        order = COMPARE(b->all_per_step, a->all_per_step);
    if (!order && a->processes > 1)
        order = COMPARE(b->all_in_try, a->all_in_try);
    return order || a->case_name == b->case_name
               ? order
               : str_compare(str_of(a->case_name), str_of(b->case_name));
}

static int by_amount_and_subject(const void *left, const void *right)
{
    const struct accepted_share *a = left, *b = right;
    int order = by_amount(a, b);

    return order ? order : COMPARE(a->subject, b->subject);
}

struct listed_shares {
    VEC(struct accepted_share) list;
};

/* Beside a usual amount, a subject without the finding is listed too, with nothing. */
static struct listed_shares shares_to_list(const struct accepted *accepted,
                                           const struct accepted_finding *finding,
                                           const struct amount *usual)
{
    const struct accepted_share *next = finding->shares, *end = next + finding->share_count;
    struct listed_shares listed = {0};

    for (uint32_t subject = 0; usual && subject < accepted->subjects.count; subject++) {
        const struct accepted_share *first = next;

        while (next < end && next->subject == subject)
            next++;
        if (next == first)
            vec_push(&listed.list, (struct accepted_share){subject, 1});
        if (next == first + 1 && is_plain(first) && amount_equals(first->amount, *usual))
            continue;
        for (; first < next; first++)
            vec_push(&listed.list, *first);
    }
    for (; next < end; next++)
        vec_push(&listed.list, *next);
    vec_sort(&listed.list, by_amount_and_subject);
    return listed;
}

/* Subjects that have the same amount are listed together. */
static void put_shares(struct json_writer *json, const struct accepted *accepted,
                       const struct accepted_finding *finding, enum json_layout layout)
{
    const struct amount *usual = usual_amount(accepted, finding);
    struct listed_shares listed = shares_to_list(accepted, finding, usual);
    const struct accepted_share *shares = listed.list.items;

    if (usual)
        encode_amount(json, "in_all_others", *usual);
    json_put_array(json, "in", listed.list.count > MOST_ON_ONE_LINE ? layout : JSON_ONE_LINE);
    for (size_t first = 0, end = 0; first < listed.list.count; first = end) {
        while (end < listed.list.count && !by_amount(&shares[first], &shares[end]))
            end++;
        json_put_object(json, NULL, JSON_ONE_LINE);
        encode_amount(json, NULL, shares[first].amount);
        if (shares[first].processes > 1) {
            json_put_whole(json, "processes", shares[first].processes);
            json_put_some_whole(json, "all_per_step", shares[first].all_per_step);
            json_put_some_whole(json, "all_in_try", shares[first].all_in_try);
        }
        json_put_some_text(json, "case", shares[first].case_name);
        json_put_array(json, "subjects", end - first > MOST_ON_ONE_LINE ? layout : JSON_ONE_LINE);
        for (size_t i = first; i < end; i++)
            json_put_text(json, NULL, accepted->subjects.items[shares[i].subject].name);
        json_put_end(json);
        json_put_end(json);
    }
    json_put_end(json);
    vec_release(&listed.list);
}

static void put_finding(struct json_writer *json, const struct accepted *accepted,
                        const struct accepted_finding *finding, enum json_layout layout)
{
    json_put_object(json, NULL, JSON_ONE_LINE);
    encode_cause_name(json, finding->cause);
    encode_amount(json, NULL, finding->judged);
    json_put_some_flag(json, "intermittent", finding->is_intermittent);
    if (finding->has_unexcused)
        encode_amount(json, "unexcused", finding->unexcused);
    encode_measures(json, "adds", finding->adds, finding->add_count);
    encode_cause_top(json, finding->cause);
    /* Without its line, which would change the file whenever code above it does. */
    encode_frame(json, "blame",
                 &(struct frame){finding->cause->blame.function, finding->cause->blame.file});
    encode_names(json, "paths", finding->paths, JSON_TIGHT);
    if (finding->share_count)
        put_shares(json, accepted, finding, layout);
    json_put_end(json);
}

static void put_extent(struct json_writer *json, struct extent extent)
{
    json_put_text(json, "expected_of", extent.tool->name);
    json_put_some_whole(json, "steps", extent.steps);
    if (!extent.instances)
        return;
    json_put_array(json, "instances", JSON_ONE_LINE);
    for (const struct instance *each = extent.list; each < extent.list + extent.instances; each++) {
        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_text(json, "name", each->name);
        json_put_some_whole(json, "steps", each->steps);
        json_put_some_whole(json, "samples", each->samples);
        json_put_some_whole(json, "restarts", each->restarts);
        json_put_some_whole(json, "last_us", each->last_us);
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_names(struct json_writer *json, const char *key, struct names names)
{
    encode_names(json, key, names, names.count > MOST_ON_ONE_LINE ? JSON_LINES : JSON_ONE_LINE);
}

static void put_breakdown(struct json_writer *json, const struct breakdown *breakdown)
{
    json_put_object(json, NULL, JSON_TIGHT);
    json_put_text(json, "by", breakdown->by);
    json_put_some_whole(json, "unlisted", breakdown->unlisted_bytes);
    json_put_array(json, "parts", JSON_TIGHT);
    for (size_t i = 0; i < breakdown->part_count; i++) {
        json_put_hash(json, NULL, breakdown->parts[i].key);
        json_put_whole(json, NULL, breakdown->parts[i].bytes);
    }
    json_put_end(json);
    json_put_end(json);
}

static bool is_bare(const struct accepted_subject_figure *figure)
{
    return !figure->method && !figure->breakdown_count;
}

static void put_subject_figures(struct json_writer *json, const struct accepted_subject *subject)
{
    json_put_array(json, "figures", JSON_ONE_LINE);
    for (size_t i = 0; i < subject->figure_count; i++) {
        const struct accepted_subject_figure *figure = &subject->figures[i];

        json_put_array(json, NULL, JSON_ONE_LINE);
        json_put_text(json, NULL, figure->metric->name);
        encode_value(json, NULL, figure->metric, figure->value);
        if (!is_bare(figure))
            json_put_text(json, NULL, figure->method);
        if (figure->shows_end)
            json_put_text(json, NULL, "ended");
        for (size_t k = 0; k < figure->breakdown_count; k++)
            put_breakdown(json, &figure->breakdowns[k]);
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_subject(struct json_writer *json, const struct accepted_subject *subject,
                        const struct catalog *catalog)
{
    static const char *const keys[NAMING_COUNT] = {"log", "run", "test"};
    const char *program = subject->command.program, *command = subject->command.name;

    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, keys[subject->naming], subject->name);
    if (subject->naming != NAMED_BY_TOOL)
        json_put_some_text(json, "command", command);
    if (program && !str_eq(str_of(program), command_program(command)))
        json_put_text(json, "program", program);
    encode_evidence(json, &subject->evidence, catalog);
    encode_names(json, "checked_programs", subject->checked_programs, JSON_ONE_LINE);
    json_put_some_whole(json, "leak_checks",
                        subject->nameless_checks > 1 ? subject->nameless_checks : 0);
    json_put_some_whole(json, "lone_totals", subject->lone_totals > 1 ? subject->lone_totals : 0);
    json_put_some_flag(json, "never_finished", subject->never_finished);
    json_put_some_whole(json, "runs", subject->runs > 1 ? subject->runs : 0);
    json_put_some_whole(json, "absent_runs", subject->absent_runs);
    if (subject->extent.tool)
        put_extent(json, subject->extent);
    if (subject->figure_count)
        put_subject_figures(json, subject);
    put_names(json, "cases", subject->cases);
    put_names(json, "absent_cases", subject->absent_cases);
    json_put_end(json);
}

static void put_fixes(struct json_writer *json, const struct accepted *accepted)
{
    json_put_array(json, "fixed", JSON_LINES);
    VEC_EACH (const struct fix, fix, &accepted->fixes) {
        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_hash(json, "fingerprint", fix->fingerprint);
        json_put_some_text(json, "subject", fix->subject);
        json_put_text(json, "run", fix->run_name);
        json_put_end(json);
    }
    json_put_end(json);
}

void encode_accepted(struct json_writer *json, const struct accepted *accepted,
                     const struct catalog *catalog, enum json_layout long_lists)
{
    if (!accepted->exists) {
        json_put_text(json, "accepted", NULL);
        return;
    }
    json_put_object(json, "accepted", JSON_LINES);
    encode_tools(json, accepted->tools.items, accepted->tools.count);
    json_put_array(json, "figures", JSON_LINES);
    VEC_EACH (const struct accepted_figure, figure, &accepted->figures) {
        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_text(json, "metric", figure->metric->name);
        json_put_some_text(json, "sources", figure->sources);
        json_put_some_text(json, "subjects", figure->subjects);
        encode_value(json, "value", figure->metric, figure->value);
        json_put_end(json);
    }
    json_put_end(json);
    json_put_array(json, "findings", JSON_LINES);
    VEC_EACH (const struct accepted_finding, finding, &accepted->findings)
        put_finding(json, accepted, finding, long_lists);
    json_put_end(json);
    json_put_array(json, "subjects", JSON_LINES);
    VEC_EACH (const struct accepted_subject, subject, &accepted->subjects)
        put_subject(json, subject, catalog);
    json_put_end(json);
    if (accepted->fixes.count)
        put_fixes(json, accepted);
    json_put_end(json);
}
