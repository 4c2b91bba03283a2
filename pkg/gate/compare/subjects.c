/*
 * Lines today's subjects up with the baseline's: by name, or else by a command that one subject of
 * each side has. Nothing else is taken for a rename.
 */
#include "base/hash.h"
#include "gate/compare/steps.h"

/* A subject that only one side has. */
struct stray {
    uint64_t key;
    const struct subject_facts *came;    /* Either this, */
    const struct accepted_subject *went; /* or this. */
    size_t order;
};

static void pair(struct comparison *comparison, const struct subject_facts *now,
                 const struct accepted_subject *before, enum subject_change change)
{
    comparison->successors[accepted_index(comparison, before)] = now;
    comparison->matches[now->index].before = before;
    comparison->matches[now->index].change = change;
}

static int by_key_and_side(const void *left, const void *right)
{
    const struct stray *a = left, *b = right;
    int order =
        a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->came != NULL, b->came != NULL);

    return order ? order : COMPARE(a->order, b->order);
}

enum likeness { SAME_COMMAND, SAME_PROGRAM, ANY_PROGRAM };

/* 0 if it takes no part. */
static uint64_t key_of(enum likeness likeness, struct command_name command, enum naming naming)
{
    const char *text = likeness == SAME_COMMAND ? command.name : command.program;

    return likeness == ANY_PROGRAM ? naming == NAMED_BY_TOOL : text ? hash_str(0, str_of(text)) : 0;
}

static void pair_strays(struct comparison *comparison, enum likeness likeness)
{
    VEC(struct stray) strays = {0};

    VEC_EACH (struct subject_facts *const, now, &comparison->facts->processes) {
        if (!match_of(comparison, *now)->before)
            vec_push(&strays, (struct stray){key_of(likeness, (*now)->command, (*now)->naming),
                                             *now, NULL, (*now)->order});
    }
    for (size_t i = 0, came = strays.count; came && i < comparison->accepted->subjects.count; i++) {
        const struct accepted_subject *before = &comparison->accepted->subjects.items[i];

        if (!comparison->successors[i])
            vec_push(&strays, (struct stray){key_of(likeness, before->command, before->naming),
                                             NULL, before, i});
    }
    vec_sort(&strays, by_key_and_side);
    for (size_t first = 0, end = 0; first < strays.count; first = end) {
        const struct stray *group = strays.items + first;
        size_t went = 0;

        for (; end < strays.count && strays.items[end].key == group->key; end++)
            went += !strays.items[end].came;
        if (!group->key || 2 * went != end - first || (went > 1 && !comparison->terms->is_diff))
            continue;
        for (size_t i = 0; i < went && group[went + i].came; i++)
            pair(comparison, group[went + i].came, group[i].went, SUBJECT_RENAMED);
    }
    vec_release(&strays);
}

static bool has_name(const struct map *names, const char *name)
{
    return map_get(names, hash_str(0, str_of(name))) != MAP_ABSENT;
}

bool case_ran_today(const struct comparison *comparison, const struct subject_facts *process,
                    const char *name)
{
    if (!process || !process->cases.count)
        return has_name(&comparison->names_today, name);

    const struct subject_facts *in_case = facts_find_subject(comparison->facts, process, name);
    return in_case && !subject_was_skipped(in_case);
}

bool case_was_known(const struct comparison *comparison, const struct subject_facts *process,
                    const char *name)
{
    const struct accepted_subject *before =
        process && process->cases.count ? match_of(comparison, process)->before : NULL;

    if (before && before->cases.count)
        return names_has(before->cases, name) || names_has(before->absent_cases, name);
    /* A baseline that names no test cannot tell which are new. */
    return !comparison->names_before.count || has_name(&comparison->names_before, name);
}

static void index_names(struct comparison *comparison)
{
    VEC_EACH (struct subject_facts *const, each, &comparison->facts->subjects) {
        const struct subject_facts *subject = *each;
        uint64_t key = hash_str(0, str_of(subject->name));

        /* Of several with one name, one that did not pass speaks for all. */
        if (subject->naming == NAMED_BY_RUNNER && !subject_was_skipped(subject) &&
            map_intern(&comparison->names_today, key, subject->index) != subject->index &&
            subject->evidence.end != END_PASSED)
            map_put(&comparison->names_today, key, subject->index);
    }
    VEC_EACH (const struct accepted_subject, subject, &comparison->accepted->subjects) {
        const struct names lists[] = {subject->cases,
                                      subject->absent_cases,
                                      {&subject->name, subject->naming == NAMED_BY_RUNNER}};

        comparison->tests_before += subject->naming == NAMED_BY_RUNNER;
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            for (size_t k = 0; k < lists[i].count; k++)
                map_add(&comparison->names_before, hash_str(0, str_of(lists[i].items[k])));
        }
    }
}

static bool lacks_any(const struct comparison *comparison, const struct subject_facts *process,
                      struct names cases)
{
    for (size_t i = 0; i < cases.count; i++) {
        if (!case_ran_today(comparison, process, cases.items[i]))
            return true;
    }
    return false;
}

static void match_cases(struct comparison *comparison, const struct subject_facts *process)
{
    struct match *match = &comparison->matches[process->index];

    comparison->tests_added += process->naming == NAMED_BY_RUNNER &&
                               !subject_was_skipped(process) &&
                               (!match->before || match->before->never_finished);
    VEC_EACH (struct subject_facts *const, each, &process->cases) {
        const struct subject_facts *in_case = *each;

        if (subject_was_skipped(in_case) || case_is_whole_process(in_case) ||
            case_was_known(comparison, NULL, in_case->name))
            continue;
        comparison->matches[in_case->index].change = SUBJECT_ADDED;
        comparison->tests_added++;
    }
    match->lacks_cases =
        match->before && (lacks_any(comparison, process, match->before->cases) ||
                          lacks_any(comparison, process, match->before->absent_cases));
}

void subjects_match(struct comparison *comparison)
{
    const struct accepted *accepted = comparison->accepted;
    const struct facts *facts = comparison->facts;

    comparison->successors =
        arena_new(comparison->scratch, const struct subject_facts *, accepted->subjects.count);
    VEC_EACH (struct subject_facts *const, now, &facts->processes) {
        const struct accepted_subject *before = accepted_find_subject(accepted, (*now)->name);

        if (before)
            pair(comparison, *now, before, SUBJECT_SAME);
        else if (accepted->subjects.count)
            comparison->matches[(*now)->index].change = SUBJECT_ADDED;
    }
    /* What a shard lacks is in the other shards. */
    if (!facts->run->is_shard)
        pair_strays(comparison, SAME_COMMAND);
    /* Whoever asks for a diff says that its two sides belong together. */
    if (comparison->terms->is_diff) {
        pair_strays(comparison, SAME_PROGRAM);
        pair_strays(comparison, ANY_PROGRAM);
    }
    index_names(comparison);
    VEC_EACH (struct subject_facts *const, process, &facts->processes)
        match_cases(comparison, *process);
}
