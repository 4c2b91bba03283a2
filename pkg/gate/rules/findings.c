/* The run's list of findings: today's, and the accepted ones that are fixed or unchecked. */
#include <inttypes.h>

#include "base/log_time.h"
#include "gate/compare/paths.h"
#include "gate/rules/steps.h"

static int64_t run_of(const struct map *runs, uint64_t fingerprint)
{
    size_t number = map_get(runs, fingerprint);

    return number == MAP_ABSENT ? NUMBER_NONE : (int64_t)number;
}

/* `before` is what the baseline has for it, or NULL. */
static void set_runs(const struct judgement *judgement, struct finding *finding,
                     const struct accepted_finding *before)
{
    static const struct baseline no_history;
    const struct baseline *baseline = judgement->terms->baseline,
                          *history = terms_history(judgement->terms);
    uint64_t fingerprint = finding->cause->fingerprint;

    history = history ? history : &no_history;
    if (before && run_of(&history->since_run, fingerprint) == NUMBER_NONE)
        fingerprint = before->cause->fingerprint;

    /* Only one that had grown has both. */
    int64_t first = run_of(&history->first_run, fingerprint),
            since = run_of(&history->since_run, fingerprint);
    bool is_old = judgement->has_just_accepted
                      ? baseline && accepted_find(&baseline->accepted, fingerprint)
                      : before != NULL;
    finding->first_run = first != NUMBER_NONE   ? first
                         : since != NUMBER_NONE ? since
                         : is_old               ? 0
                                                : judgement->run->number;
    finding->since_run = finding->status != FINDING_GROWN ? finding->first_run
                         : first != NUMBER_NONE           ? since
                                                          : judgement->run->number;
}

static struct names holders_of(struct judgement *judgement, const struct accepted_finding *before)
{
    const char **names = arena_new(&judgement->run->arena, const char *, before->share_count);

    for (size_t i = 0; i < before->share_count; i++) {
        const struct accepted_share *share = &before->shares[i];

        names[i] = share->case_name
                       ? share->case_name
                       : judgement->comparison->accepted->subjects.items[share->subject].name;
    }
    return names_of(names, before->share_count);
}

/* Returns whether it is fixed. */
static bool list_absent(struct judgement *judgement, const struct accepted_finding *before)
{
    const struct fate *fate = fate_of(judgement->comparison, before);
    bool is_proven = !fate->doubt && judgement_is_complete(judgement);
    bool is_fixed = is_proven && !before->is_intermittent;
    struct finding finding = {before->cause, is_fixed ? FINDING_FIXED : FINDING_UNCHECKED,
                              .in_baseline = true,
                              .accepted = {before->judged.count, before->judged.bytes},
                              .subjects = holders_of(judgement, before)};

    if (!is_fixed) {
        finding.remark = is_proven
                             ? "It is intermittent, so it stays accepted until the next --accept."
                             : text_format(&judgement->run->arena, "Not proven gone: %s.",
                                           fate->doubt ? fate->doubt : "the run has a problem");
        set_runs(judgement, &finding, before);
    }
    if (before->cause->kind != KIND_NOTE)
        vec_push(&judgement->run->findings, finding);
    return is_fixed;
}

struct ranked_entry {
    const struct entry *entry;
    int rank; /* Reports name the first place, so that is where it grew, and no budget judges it. */
};

static int worst_first(const void *left, const void *right)
{
    const struct ranked_entry *a = left, *b = right;
    const struct stored_occurrence *of_a = a->entry->occurrence, *of_b = b->entry->occurrence;
    int order = COMPARE(a->rank, b->rank);

    /* The line to mend is that of the leaked object, not of a string in it. */
    if (!order)
        order = COMPARE(of_a->cause->is_indirect, of_b->cause->is_indirect);
    if (!order)
        order = COMPARE(of_b->bytes, of_a->bytes);
    if (!order)
        order = COMPARE(of_b->count, of_a->count);
    /* No time comes last. */
    if (!order)
        order = COMPARE((uint64_t)of_a->extras->first_ms - 1, (uint64_t)of_b->extras->first_ms - 1);
    return order ? order : COMPARE(a->entry, b->entry);
}

/* For a finding that has grown: the callers that its accepted paths lack. */
static struct stack other_path(const struct judgement *judgement, const struct candidate *candidate,
                               const struct cause *cause)
{
    const struct comparison *comparison = judgement->comparison;
    const struct accepted_finding *before = accepted_find(comparison->accepted, cause->fingerprint);

    return before && !candidate->has_moved ? path_parting(comparison->paths, cause, before->paths)
                                           : (struct stack){0};
}

/* Returns the entry of the first. */
static const struct entry *add_places(struct judgement *judgement,
                                      const struct candidate *candidate, struct finding *finding)
{
    const struct seen_share *grown = candidate->growth.kind ? candidate->growth.share : NULL;
    struct ranked_entry *ranked = alloc_zeroed(candidate->entry_count, sizeof *ranked);
    struct place *places = arena_new(&judgement->run->arena, struct place, candidate->entry_count);

    for (size_t i = 0; i < candidate->entry_count; i++) {
        const struct entry *entry = candidate->entries[i];
        const struct rule *budget = link_of(judgement->comparison, entry)->budget;
        bool is_where_it_grew = grown && &candidate->entries[i] >= grown->entries &&
                                &candidate->entries[i] < grown->entries + grown->entry_count;
        bool is_on_other_path =
            is_where_it_grew &&
            other_path(judgement, candidate, entry->occurrence->cause).frame_count;

        ranked[i] = (struct ranked_entry){entry, 4 * !is_where_it_grew + 2 * (budget != NULL) +
                                                     !is_on_other_path};
        finding->budget = budget ? budget->metric : finding->budget;
        finding->is_over_budget |= !entry->suppression && map_get(&judgement->failed_rules,
                                                                  (uintptr_t)budget) != MAP_ABSENT;
    }
    sort_items(ranked, candidate->entry_count, sizeof *ranked, worst_first);
    for (size_t i = 0; i < candidate->entry_count; i++) {
        const struct entry *entry = ranked[i].entry;
        const struct subject_facts *named = !entry->in_case ? entry->subject
                                            : case_is_whole_process(entry->in_case)
                                                ? entry->in_case->process
                                                : entry->in_case;

        places[i] =
            (struct place){entry->source, entry->occurrence, &judgement->subjects[named->index]};
    }
    finding->places = places;
    finding->place_count = candidate->entry_count;
    finding->cause = places->occurrence->cause;

    const struct entry *lead = ranked->entry;
    free(ranked);
    return lead;
}

/* Only the whole stack has lines, and there a function may have its parameters. */
static void add_line_of(struct buf *out, const struct cause *cause, const struct frame *caller)
{
    for (size_t i = 0; cause->stack_count && i < cause->stacks->frame_count; i++) {
        const struct frame *frame = &cause->stacks->frames[i];
        str function = str_of(frame->function);

        if (frame->file && frame->line &&
            str_eq(str_take_field(&function, '('), str_of(caller->function))) {
            buf_printf(out, " (%s:%" PRId64 ")", str_base_name(str_of(frame->file)).ptr,
                       frame->line);
            return;
        }
    }
}

/* The frames that make the fingerprint are the same, so it is those further out that tell. */
static void add_path(struct buf *out, const struct cause *cause, struct stack callers)
{
    enum { AT_EACH_END = 3 };

    for (size_t i = 0; i < callers.frame_count; i++) {
        const char *function = callers.frames[i].function;

        if (i < AT_EACH_END || i + AT_EACH_END >= callers.frame_count)
            buf_printf(out, "%s %.80s", i ? "," : "", function ? function : "?");
        else if (i == AT_EACH_END)
            buf_add(out, S(", ..."));
    }
    if (callers.frame_count)
        add_line_of(out, cause, &callers.frames[callers.frame_count - 1]);
    buf_add_char(out, '.');
}

static void add_other_path(struct buf *out, const struct judgement *judgement,
                           const struct candidate *candidate, const struct cause *cause)
{
    struct stack callers = other_path(judgement, candidate, cause);

    if (candidate->growth.kind == GROWTH_NEW_PATH) {
        buf_add(out, S(" An accepted finding has the same innermost frames, but a new test comes "
                       "there by another path:"));
        add_path(out, cause, callers.frame_count ? callers : cause->callers);
        buf_add(out,
                S(" If that differs only in test code, name it under test_code in the policy."));
    } else if (callers.frame_count) {
        buf_add(out, S(" This part comes by a path that the baseline lacks:"));
        add_path(out, cause, callers);
    }
}

static void add_growth(struct buf *out, const struct growth *growth, const struct finding *finding)
{
    const struct subject *subject = finding->places->subject;
    const char *name =
        subject->naming == NAMED_BY_LOG ? finding->places->source->short_name : subject->name;

    if (growth->kind == GROWTH_SPREAD)
        buf_printf(out, " It has spread to %s, which was clean.", name);
    else if (growth->kind == GROWTH_OVER_ALL)
        buf_printf(out, " %s is new, and has more of it than any had in the baseline.", name);
    else if (growth->kind == GROWTH_IN_TRY)
        buf_printf(out, " It has grown in the processes of %s together.", name);
    else if (growth->kind == GROWTH_MORE_PROCESSES)
        buf_add(out, S(" More processes have it than in the baseline, beyond those that were added "
                       "or retried."));
    else if (growth->kind == GROWTH_IN_OTHER_PROCESS)
        buf_add(out, S(" It has sped up in another process than this, the worst one; the rates are "
                       "those of all processes together."));
    else if (growth->kind == GROWTH_ON_MORE_PATHS)
        buf_add(out, S(" There is more of it in all, on several paths, and a baseline of format "
                       "version 1 cannot say which are old."));
    else if (!growth->kind && growth->new_test)
        buf_printf(out, " %s is new, and reaches it too.", growth->new_test);
}

static const char *remark_on(struct judgement *judgement, const struct candidate *candidate,
                             const struct finding *finding, const struct entry *lead)
{
    const struct rule *budget = link_of(judgement->comparison, lead)->budget;
    const struct fix *fix = candidate->returns_after;
    struct buf text = {0};

    if (lead->suppression)
        buf_printf(&text, " Suppressed%s%s: %s", lead->suppression->until ? " until " : "",
                   lead->suppression->until ? lead->suppression->until : "",
                   lead->suppression->reason);
    else if (budget)
        buf_printf(&text, " Judged by the rule on %s.", budget->metric->name);
    else if (candidate->has_suppressed_part)
        buf_add(&text, S(" A suppression matches only some of its places; these are the rest."));
    if (candidate->has_moved && candidate->before && !lead->suppression)
        buf_printf(&text, " Moved: the baseline has it as \"%s\", with frames renamed or inlined.",
                   candidate->before->cause->title);
    add_growth(&text, &candidate->growth, finding);
    if (candidate->growth.kind)
        add_other_path(&text, judgement, candidate, finding->cause);
    if (fix)
        buf_printf(&text, " It was fixed%s in %s, and is back.%s", fix->subject ? " there" : "",
                   fix->run_name,
                   finding->cause->kind == KIND_OOM ? " Accepting it once more keeps it accepted."
                                                    : "");

    const char *remark =
        text.len ? text_clean(&judgement->run->arena, str_skip(buf_str(&text), 1)) : NULL;
    buf_release(&text);
    return remark;
}

/* A cause tells of one log, and the events may be in many. */
static void add_times(struct arena *arena, struct finding *finding)
{
    int64_t first_ms = 0, last_ms = 0;

    for (size_t i = 0; i < finding->place_count; i++) {
        first_ms = earlier_ms(first_ms, finding->places[i].occurrence->extras->first_ms);
        last_ms = MAX(last_ms, finding->places[i].occurrence->extras->last_ms);
    }
    if (!first_ms || first_ms >= last_ms)
        return;

    struct cause *cause = arena_copy(arena, finding->cause, 1, sizeof *cause);
    cause->detail = text_format(arena, "First at %s, and last at %s.%s%s",
                                log_time_text(first_ms).text, log_time_text(last_ms).text,
                                cause->detail ? " " : "", cause->detail ? cause->detail : "");
    finding->cause = cause;
}

/* The part of it that is another bug than the accepted one. */
static struct candidate on_new_paths(const struct comparison *comparison,
                                     const struct candidate *whole)
{
    struct candidate part = *whole;

    part.entries = arena_new(comparison->kept, const struct entry *, whole->entry_count);
    part.entry_count = 0;
    part.total = (struct amount){0};
    part.before = part.twin = NULL;
    part.growth.share = NULL;
    for (size_t i = 0; i < whole->entry_count; i++) {
        const struct stored_occurrence *occurrence = whole->entries[i]->occurrence;

        if (!link_of(comparison, whole->entries[i])->is_on_new_path)
            continue;
        part.entries[part.entry_count++] = whole->entries[i];
        amount_add(&part.total, (struct amount){occurrence->count, occurrence->bytes});
    }
    return part;
}

static void list_present(struct judgement *judgement, struct candidate candidate)
{
    struct amount now = candidate.growth.now, before = candidate.growth.before;
    struct finding finding = {.status = candidate.status,
                              .fails = candidate.fails,
                              .total = candidate.total,
                              .has_moved = candidate.has_moved,
                              .in_baseline = (candidate.before || candidate.twin) &&
                                             candidate.status != FINDING_NEW};
    const struct entry *lead = add_places(judgement, &candidate, &finding);

    finding.is_per_step = now.bytes_per_step && (before.bytes_per_step || !finding.in_baseline);
    finding.judged =
        (struct amount){now.count, finding.is_per_step ? now.bytes_per_step : now.bytes};
    finding.accepted =
        (struct amount){before.count, finding.is_per_step ? before.bytes_per_step : before.bytes};
    finding.remark = remark_on(judgement, &candidate, &finding, lead);
    set_runs(judgement, &finding, candidate.before ? candidate.before : candidate.twin);
    if (candidate.growth.kind == GROWTH_NEW_PATH)
        finding.first_run = finding.since_run = 0;
    add_times(&judgement->run->arena, &finding);
    vec_push(&judgement->run->findings, finding);
}

static int weight_of(const struct finding *finding)
{
    if (finding->fails)
        return 0;
    if (finding->cause->kind == KIND_NOTE)
        return 1 + FINDING_STATUS_COUNT;
    return 1 + (int)finding->status;
}

/* Small, so that sorting 100,000 of them stays in the cache. */
struct sort_key {
    int weight;
    uint32_t index;
    int64_t size, size_before;
    uint64_t fingerprint;
};

static int by_severity(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    int order = COMPARE(a->weight, b->weight);

    if (!order)
        order = COMPARE(b->size, a->size);
    if (!order)
        order = COMPARE(b->size_before, a->size_before);
    return order ? order : COMPARE(a->fingerprint, b->fingerprint);
}

static void sort_findings(struct run *run)
{
    VEC(struct sort_key) keys = {0};
    struct finding *sorted = alloc_resize(NULL, run->findings.count + 1, sizeof *sorted);

    VEC_EACH (const struct finding, finding, &run->findings) {
        enum finding_kind kind = finding->cause->kind;

        vec_push(&keys, (struct sort_key){weight_of(finding) * KIND_COUNT - (int)kind,
                                          (uint32_t)keys.count, amount_size(kind, finding->total),
                                          finding->accepted.bytes, finding->cause->fingerprint});
    }
    vec_sort(&keys, by_severity);
    for (size_t i = 0; i < keys.count; i++)
        sorted[i] = run->findings.items[keys.items[i].index];
    free(run->findings.items);
    run->findings.items = sorted;
    run->findings.capacity = run->findings.count;
    vec_release(&keys);
}

/* A test that has long been gone no longer makes the figures fall. */
static bool is_unproven(const struct judgement *judgement)
{
    const struct comparison *comparison = judgement->comparison;
    const struct accepted *accepted = judgement->run->is_shard ? NULL : comparison->accepted;
    bool has_gap = !judgement_is_complete(judgement);

    VEC_EACH (struct subject_facts *const, subject, &judgement->facts->processes) {
        const struct accepted_subject *before = match_of(comparison, *subject)->before;

        has_gap |= end_is_early((*subject)->evidence.end) && !(*subject)->word.is_expected &&
                   !(before && before->never_finished);
    }
    for (size_t i = 0; accepted && i < accepted->findings.count; i++)
        has_gap |= comparison->fates[i].is_newly_unproven &&
                   accepted->findings.items[i].cause->kind != KIND_NOTE;
    return has_gap;
}

void findings_list(struct judgement *judgement)
{
    const struct comparison *comparison = judgement->comparison;
    size_t accepted_count = comparison->accepted ? comparison->accepted->findings.count : 0;
    struct run *run = judgement->run;

    judgement->is_fixed = arena_new(&run->arena, bool, accepted_count);
    /* A shard cannot tell what is absent from what is in the other shards. */
    for (size_t i = 0; !run->is_shard && i < accepted_count; i++) {
        if (!comparison->fates[i].candidate)
            judgement->is_fixed[i] =
                list_absent(judgement, &comparison->accepted->findings.items[i]);
    }
    vec_reserve(&run->findings, comparison->candidates.count);
    VEC_EACH (const struct candidate, candidate, &comparison->candidates)
        list_present(judgement, candidate->growth.kind == GROWTH_NEW_PATH
                                    ? on_new_paths(comparison, candidate)
                                    : *candidate);
    sort_findings(run);
    run->is_unproven = is_unproven(judgement);
    /* Bounds are never shown as gains, so they can stand beside all that the baseline has. */
    for (size_t i = 0; run->is_unproven && i < run->metrics.count; i++)
        run->metrics.items[i].accepted =
            totals_in_baseline(comparison, run->metrics.items[i].metric, &everything);
}
