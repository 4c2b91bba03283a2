#include "model/stored/accepted_read.h"

#include "model/stored/evidence.h"

bool accepted_take_tool(void *context, const struct json *value)
{
    struct accepted_reader *reader = context;
    const struct tool *tool = decode_tool(context, value);

    vec_push(&reader->accepted->tools, tool);
    return !reader->decoder.has_failed;
}

bool accepted_take_figure(void *context, const struct json *object)
{
    struct accepted_reader *reader = context;
    struct accepted_figure figure = {decode_metric(context, json_member_text(object, "metric"))};

    figure.sources = decode_text(context, json_member(object, "sources"));
    figure.subjects = decode_text(context, json_member(object, "subjects"));
    figure.value = decode_value(context, figure.metric, decode_need(context, object, "value"));
    vec_push(&reader->accepted->figures, figure);
    return !reader->decoder.has_failed;
}

static struct names decode_names(struct decoder *decoder, const struct json *value)
{
    const struct json *list = decode_array(decoder, value);
    const char **items = arena_new(decoder->arena, const char *, list ? list->count : 0);
    size_t count = 0;

    JSON_EACH (item, list) {
        items[count] = decode_name(decoder, item);
        count += items[count] != NULL;
    }
    return names_of(items, count);
}

static struct accepted_share *decode_shares(struct decoder *decoder, const struct json *groups,
                                            size_t *count)
{
    size_t most = 0;

    JSON_EACH (group, groups) {
        const struct json *names = decode_array(decoder, decode_need(decoder, group, "subjects"));

        most += names ? names->count : 0;
    }

    struct accepted_share *shares = arena_new(decoder->arena, struct accepted_share, most);
    JSON_EACH (group, groups) {
        struct accepted_share share = {.amount = decode_amount(decoder, group)};

        share.processes =
            (uint32_t)decode_index(decoder, json_member(group, "processes"), UINT32_MAX);
        share.processes = MAX(share.processes, 1);
        share.all_per_step = decode_count(decoder, json_member(group, "all_per_step"));
        share.all_in_try = decode_count(decoder, json_member(group, "all_in_try"));
        share.case_name = decode_name(decoder, json_member(group, "case"));
        JSON_EACH (name, decode_array(decoder, json_member(group, "subjects"))) {
            share.subject = (uint32_t)intern_index(&decoder->names, decoder->arena, name->text);
            shares[(*count)++] = share;
        }
    }
    return shares;
}

bool accepted_take_finding(void *context, const struct json *object)
{
    struct accepted_reader *reader = context;
    struct decoder *decoder = context;
    struct cause cause = decode_cause_name(decoder, object);
    const struct json *blame = json_member(object, "blame");
    struct accepted_finding finding = {.paths =
                                           decode_names(decoder, json_member(object, "paths"))};
    const struct json *unexcused = json_member(object, "unexcused");
    const struct json *usual = json_member(object, "in_all_others");
    const struct json *list = decode_array(decoder, json_member(object, "in"));
    struct named_shares named = {decode_shares(decoder, list, &finding.share_count), usual != NULL};

    if (blame)
        cause.blame = (struct frame){decode_name(decoder, json_member(blame, "function")),
                                     decode_name(decoder, json_member(blame, "file"))};
    else if (cause.top.frame_count)
        cause.blame = *cause.top.frames;
    finding.cause = arena_copy(decoder->arena, &cause, 1, sizeof cause);
    finding.judged = decode_amount(decoder, object);
    finding.is_intermittent = decode_flag(json_member(object, "intermittent"));
    finding.has_unexcused = unexcused != NULL;
    if (unexcused)
        finding.unexcused = decode_amount(decoder, unexcused);
    finding.adds =
        decode_measures(decoder, decode_need(decoder, object, "adds"), &finding.add_count);
    if (usual)
        named.usual = decode_amount(decoder, usual);
    vec_push(&reader->shares, named);
    vec_push(&reader->accepted->findings, finding);
    return !decoder->has_failed;
}

static struct breakdown decode_breakdown(struct decoder *decoder, const struct json *object)
{
    const struct json *list = decode_array(decoder, decode_need(decoder, object, "parts"));
    struct breakdown breakdown = {.part_count = list ? list->count / 2 : 0};
    struct part *parts = arena_new(decoder->arena, struct part, breakdown.part_count);
    const struct json *item = json_first(list);

    breakdown.by = decode_name(decoder, decode_need(decoder, object, "by"));
    breakdown.unlisted_bytes = decode_count(decoder, json_member(object, "unlisted"));
    for (size_t i = 0; i < breakdown.part_count; i++, item = item->next->next) {
        parts[i].key = decode_hash(decoder, item);
        parts[i].bytes = decode_whole(decoder, item->next);
    }
    breakdown.parts = parts;
    return breakdown;
}

/* ["profile.peak_heap_bytes", 4096, "massif", "ended", {breakdown}...] */
static struct accepted_subject_figure decode_subject_figure(struct decoder *decoder,
                                                            const struct json *row)
{
    struct accepted_subject_figure figure = {run_metrics};

    if (row->kind != JSON_IS_ARRAY || row->count < 2 || row->first->next->kind != JSON_IS_NUMBER) {
        decode_fail(decoder, "a subject's figure needs a metric and a value");
        return figure;
    }

    const struct json *method = row->first->next->next;
    struct breakdown *breakdowns =
        arena_new(decoder->arena, struct breakdown, method ? row->count - 3 : 0);
    figure.metric = decode_metric(decoder, row->first->text);
    figure.value = decode_value(decoder, figure.metric, row->first->next);
    figure.method = decode_name(decoder, method);
    figure.breakdowns = breakdowns;

    const struct json *item = method ? method->next : NULL;
    figure.shows_end = item && str_eq(item->text, S("ended"));
    for (item = figure.shows_end ? item->next : item; item; item = item->next) {
        breakdowns[figure.breakdown_count] = decode_breakdown(decoder, item);
        breakdowns[figure.breakdown_count++].metric = figure.metric;
    }
    return figure;
}

static void decode_subject_name(struct decoder *decoder, const struct json *object,
                                struct accepted_subject *subject)
{
    const struct json *log = json_member(object, "log"), *run = json_member(object, "run");
    struct command_name *command = &subject->command;

    subject->naming = log ? NAMED_BY_LOG : run ? NAMED_BY_TOOL : NAMED_BY_RUNNER;
    subject->name = decode_name(decoder, log ? log : run ? run : json_member(object, "test"));
    if (!subject->name)
        decode_fail(decoder, "a subject has no name");
    command->name = run ? subject->name : decode_name(decoder, json_member(object, "command"));
    command->program = decode_name(decoder, json_member(object, "program"));
    if (!command->program)
        command->program =
            intern_text(&decoder->names, decoder->arena, command_program(command->name));
    *command = decode_command_name(decoder, *command);
}

static struct extent decode_extent(struct decoder *decoder, const struct json *object)
{
    const struct json *expected_of = json_member(object, "expected_of");
    const struct json *items = decode_array(decoder, json_member(object, "instances"));
    struct instance *list = arena_new(decoder->arena, struct instance, items ? items->count : 0);
    struct extent extent = {expected_of ? decode_tool(decoder, expected_of) : NULL, 0, list,
                            decode_count(decoder, json_member(object, "steps"))};

    JSON_EACH (item, items) {
        const char *name = decode_name(decoder, json_member(item, "name"));

        list[extent.instances++] =
            (struct instance){name ? name : "", decode_count(decoder, json_member(item, "steps")),
                              decode_count(decoder, json_member(item, "samples")),
                              decode_count(decoder, json_member(item, "restarts")),
                              decode_count(decoder, json_member(item, "last_us"))};
    }
    sort_items(list, (size_t)extent.instances, sizeof *list, instance_by_name);
    return extent;
}

bool accepted_take_subject(void *context, const struct json *object)
{
    struct accepted_reader *reader = context;
    struct decoder *decoder = context;
    const struct json *rows = decode_array(decoder, json_member(object, "figures"));
    struct accepted_subject_figure *figures =
        arena_new(decoder->arena, struct accepted_subject_figure, rows ? rows->count : 0);
    struct accepted_subject subject = {.figures = figures};

    decode_subject_name(decoder, object, &subject);
    decode_subject_evidence(decoder, object, &subject);
    subject.checked_programs = decode_names(decoder, json_member(object, "checked_programs"));
    subject.nameless_checks = decode_count(decoder, json_member(object, "leak_checks"));
    subject.lone_totals = decode_count(decoder, json_member(object, "lone_totals"));
    subject.runs =
        decode_count(decoder, json_member(object, decoder->version < 3 ? "logs" : "runs"));
    subject.absent_runs = decode_count(decoder, json_member(object, "absent_runs"));
    subject.extent = decode_extent(decoder, object);
    JSON_EACH (row, rows)
        figures[subject.figure_count++] = decode_subject_figure(decoder, row);
    subject.cases = decode_names(decoder, json_member(object, "cases"));
    subject.absent_cases = decode_names(decoder, json_member(object, "absent_cases"));
    vec_push(&reader->accepted->subjects, subject);
    return !decoder->has_failed;
}

bool accepted_take_fix(void *context, const struct json *object)
{
    struct accepted_reader *reader = context;
    struct fix fix = {decode_hash(context, decode_need(context, object, "fingerprint"))};

    fix.subject = decode_name(context, json_member(object, "subject"));
    fix.run_name = decode_name(context, decode_need(context, object, "run"));
    vec_push(&reader->accepted->fixes, fix);
    return !reader->decoder.has_failed;
}

static int by_name(const void *left, const void *right)
{
    const struct accepted_subject *a = left, *b = right;

    return strcmp(a->name, b->name);
}

/* Gives every subject that is not listed the usual amount, and drops those listed with nothing. */
static void fill_in_shares(struct arena *arena, struct accepted_finding *finding,
                           struct amount usual, size_t subject_count)
{
    struct accepted_share *all =
        arena_new(arena, struct accepted_share, finding->share_count + subject_count);
    size_t count = 0, next = 0;

    for (uint32_t subject = 0; subject < subject_count; subject++) {
        if (next == finding->share_count || finding->shares[next].subject != subject)
            all[count++] = (struct accepted_share){subject, 1, NULL, usual};
        for (; next < finding->share_count && finding->shares[next].subject == subject; next++) {
            if (!amount_equals(finding->shares[next].amount, (struct amount){0}))
                all[count++] = finding->shares[next];
        }
    }
    finding->shares = all;
    finding->share_count = count;
}

static void link_shares(struct accepted_reader *reader, struct accepted *accepted)
{
    struct decoder *decoder = &reader->decoder;
    struct map by_name_kept = {0};

    vec_sort(&accepted->subjects, by_name);
    for (size_t i = 0; i < accepted->subjects.count; i++) {
        const char *name = accepted->subjects.items[i].name;

        if (map_intern(&by_name_kept, (uintptr_t)name, i) != i)
            decode_fail(decoder, "it lists the subject %.200s twice; keep one", name);
    }
    for (size_t i = 0; i < accepted->findings.count && !decoder->has_failed; i++) {
        struct accepted_finding *finding = &accepted->findings.items[i];
        struct named_shares *named = &reader->shares.items[i];

        for (struct accepted_share *share = named->shares;
             share < named->shares + finding->share_count; share++) {
            const char *name = decoder->names.texts.items[share->subject];
            size_t index = map_get(&by_name_kept, (uintptr_t)name);

            if (index == MAP_ABSENT)
                decode_fail(decoder, "a finding is in '%.200s', which \"subjects\" lacks", name);
            share->subject = (uint32_t)index;
        }
        shares_sort(named->shares, finding->share_count);
        finding->shares = named->shares;
        if (named->has_usual && !decoder->has_failed)
            fill_in_shares(decoder->arena, finding, named->usual, accepted->subjects.count);
    }
    map_release(&by_name_kept);
}

void accepted_reader_finish(struct accepted_reader *reader)
{
    struct accepted *accepted = reader->accepted;

    accepted->exists = accepted->figures.count || accepted->findings.count;
    if (!accepted->exists && reader->decoder.file == FILE_BASELINE)
        decode_fail(&reader->decoder, "it has nothing in \"accepted\"");
    link_shares(reader, accepted);
    accepted_sort_findings(accepted);
    for (size_t i = 1; i < accepted->findings.count; i++) {
        uint64_t fingerprint = accepted->findings.items[i].cause->fingerprint;

        if (fingerprint == accepted->findings.items[i - 1].cause->fingerprint)
            decode_fail(&reader->decoder, "it lists the finding %016llx twice; keep one",
                        (unsigned long long)fingerprint);
    }
}

void accepted_reader_release(struct accepted_reader *reader)
{
    vec_release(&reader->shares);
    decoder_release(&reader->decoder);
}
