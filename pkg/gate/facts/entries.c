/*
 * Which occurrences, observations and problems count. One event counts once, though runners copy a
 * test's output into several files, and several tools report one death.
 */
#include "base/hash.h"
#include "gate/facts/steps.h"

/* Above every runner's: the file that the tool itself wrote. */
enum { FORM_ORIGINAL = INT16_MAX + 1 };

struct copies {
    struct map superseded;
    struct map whole;      /* By whole_key: the test has a copy with its whole output. */
    struct map tried_last; /* The tests of which a log has more than an earlier try. */
    struct map best_observations, problem_forms;
    bool has_retries;
    bool exist; /* Some test is in files of two forms. */
};

/* 0 for what is no copy of anything. */
static int form_of(const struct log *log, const struct test_try *test)
{
    test = outer_test(test);
    return test ? test->form : log->is_report_file ? FORM_ORIGINAL : 0;
}

/* A plain run of a test is no copy of its run under a checker. */
static uint64_t whole_key(const struct subject_facts *subject, bool has_report_file)
{
    return hash_int((uintptr_t)subject, has_report_file);
}

static void survey_log(struct copies *copies, const struct log *log, struct map *first_forms)
{
    const struct source *source = log->source;

    VEC_EACH (const uint64_t, key, &source->supersedes)
        map_add(&copies->superseded, *key);
    VEC_EACH (struct test_try *const, each, &source->tests) {
        const struct test_try *test = *each;
        uint64_t subject = (uintptr_t)log->test_subjects[test->number - 1];

        if (outer_test(test) != test)
            continue;
        if (test->is_earlier_try)
            copies->exist = true;
        else
            map_add(&copies->tried_last, subject);
        copies->exist |= map_intern(first_forms, subject, (size_t)test->form) != (size_t)test->form;
        copies->has_retries |= !map_add(
            first_forms, hash_int(hash_int(subject, (uintptr_t)log), (uint64_t)test->form));
        if (test->output == OUTPUT_WHOLE && (!test->report_file || test->has_report))
            map_add(&copies->whole,
                    whole_key(log->test_subjects[test->number - 1], test->report_file));
    }
    if (log->is_report_file) {
        copies->exist = true;
        map_add(&copies->whole, whole_key(log->own, true));
    }
}

/* One log can hold two copies of a run, as when a job prints a runner's log after its console. */
static uint64_t try_key(const struct log *log, const struct test_try *test)
{
    const uint64_t parts[] = {(uintptr_t)log->test_subjects[test->number - 1],
                              (uintptr_t)outer_test(test->process), (uint64_t)test->form,
                              (uint64_t)test->job};

    return hash_str(hash_str(0, (str){(const char *)parts, sizeof parts}),
                    str_of(test->command.name));
}

/* A later try of a test replaces an earlier one, with all that stood in it. */
static void find_last_tries(struct facts *facts, const struct copies *copies, struct log *log)
{
    struct test_try *const *tests = log->source->tests.items;
    size_t count = log->source->tests.count;
    struct map later = {0};
    int64_t retries = 0;

    log->is_last_try = arena_new(&facts->scratch, bool, count);
    for (size_t i = count; i--;) {
        uint64_t key = try_key(log, tests[i]);

        log->is_last_try[i] = !tests[i]->name || map_get(&later, key) == MAP_ABSENT;
        if (tests[i]->is_earlier_try)
            log->is_last_try[i] &=
                map_get(&copies->tried_last, (uintptr_t)log->test_subjects[i]) == MAP_ABSENT;
        if (tests[i]->name && tests[i]->end != END_SKIPPED)
            map_add(&later, key);
        retries += !log->is_last_try[i] && !tests[i]->is_case;
    }
    facts->retries = MAX(facts->retries, retries);
    map_release(&later);
}

/* What a runner has cut short would give half a stack, and a report without its end. */
static bool is_needless_part(const struct copies *copies, const struct log *log,
                             const struct test_try *test)
{
    test = outer_test(test);
    return test && test->output != OUTPUT_WHOLE &&
           map_get(&copies->whole, whole_key(log->test_subjects[test->number - 1],
                                             test->report_file)) != MAP_ABSENT;
}

static bool is_superseded(const struct copies *copies, uint64_t key)
{
    return key && map_get(&copies->superseded, key) != MAP_ABSENT;
}

static void add_entries(struct facts *facts, const struct copies *copies, struct log *log)
{
    VEC_EACH (const struct stored_occurrence, occurrence, &log->source->occurrences) {
        if (is_superseded(copies, occurrence->extras->superseded_by) ||
            is_needless_part(copies, log, occurrence->test))
            continue;

        struct entry entry = {log->source, occurrence,
                              subject_of(facts, log, occurrence->test, occurrence->observation)};
        entry.in_case = case_of(facts, log, entry.subject, occurrence);
        entry.subject->is_listed = true;
        vec_push(&facts->entries, entry);
    }
}

void entries_keep(struct facts *facts, const bool *keeps)
{
    struct log *log = facts->logs;
    size_t kept = 0;

    for (size_t i = 0; i < facts->log_count; i++)
        facts->logs[i].entry_count = 0;
    for (size_t i = 0; i < facts->entries.count; i++) {
        while (log->source != facts->entries.items[i].source)
            log++;
        if (!keeps[i])
            continue;
        log->first_entry = log->entry_count++ ? log->first_entry : kept;
        facts->entries.items[kept++] = facts->entries.items[i];
    }
    facts->entries.count = kept;
}

/* How much of one finding one copy, or one try, shows in one test. */
struct version_size {
    uint64_t finding;
    int version; /* 0 for what has no other versions. */
    int64_t size;
};

static struct version_size version_of(const struct facts *facts, const struct log *log,
                                      const struct entry *entry, bool is_by_try)
{
    const struct test_try *test = outer_test(entry->occurrence->test);
    uint64_t finding = hash_int(entry->occurrence->cause->fingerprint, (uintptr_t)entry->subject);

    if (!is_by_try && test && test->is_earlier_try)
        return (struct version_size){finding, -1 - (int)(log - facts->logs)};
    if (!is_by_try || !test)
        return (struct version_size){finding, is_by_try ? 0 : form_of(log, test)};
    finding = hash_int(hash_int(finding, (uintptr_t)log), (uint64_t)test->job);
    return (struct version_size){hash_int(finding, (uint64_t)test->form), (int)test->number};
}

/*
 * For each test and finding, the try and then the form of copy that shows the most of it counts.
 * Choosing one form for a whole test would lose findings if the files were of two jobs after all.
 */
static void mark_lesser_versions(const struct facts *facts, bool *keeps, bool is_by_try)
{
    size_t *size_of_entry = alloc_zeroed(facts->entries.count + 1, sizeof *size_of_entry);
    const struct log *log = facts->logs;
    VEC(struct version_size) sizes = {0};
    struct map by_version = {0}, best = {0};

    for (size_t i = 0; i < facts->entries.count; i++) {
        const struct entry *entry = &facts->entries.items[i];
        int64_t size =
            keeps[i] ? number_add(entry->occurrence->count, entry->occurrence->bytes) : 0;

        while (log->source != entry->source)
            log++;

        struct version_size version = version_of(facts, log, entry, is_by_try);
        size_t index = map_intern(&by_version, hash_int(version.finding, (uint64_t)version.version),
                                  sizes.count);
        if (index >= sizes.count)
            vec_push(&sizes, version);
        sizes.items[index].size = number_add(sizes.items[index].size, size);
        size_of_entry[i] = index;
    }
    for (size_t i = 0; i < sizes.count; i++) {
        const struct version_size *version = &sizes.items[i];
        const struct version_size *held =
            version->version ? &sizes.items[map_intern(&best, version->finding, i)] : version;

        if (version->size > held->size ||
            (version->size == held->size && version->version > held->version))
            map_put(&best, version->finding, i);
    }
    for (size_t i = 0; sizes.count && i < facts->entries.count; i++) {
        const struct version_size *version = &sizes.items[size_of_entry[i]];

        keeps[i] &= !version->version || map_get(&best, version->finding) == size_of_entry[i];
    }
    free(size_of_entry);
    vec_release(&sizes);
    map_release(&by_version);
    map_release(&best);
}

/* Of the occurrences with one identity, the first of the highest rank stays. */
static void mark_repeats(const struct facts *facts, bool *keeps)
{
    const struct entry *entries = facts->entries.items;
    struct map best = {0};

    for (size_t i = 0; i < facts->entries.count; i++) {
        const struct stored_occurrence *occurrence = entries[i].occurrence;

        if (keeps[i] && occurrence->extras->identity &&
            occurrence->extras->rank > entries[map_intern(&best, occurrence->extras->identity, i)]
                                           .occurrence->extras->rank)
            map_put(&best, occurrence->extras->identity, i);
    }
    for (size_t i = 0; best.count && i < facts->entries.count; i++) {
        uint64_t identity = entries[i].occurrence->extras->identity;

        keeps[i] &= !identity || map_get(&best, identity) == i;
    }
    map_release(&best);
}

static uint64_t observer_key(const struct subject_facts *subject,
                             const struct observation *observation)
{
    return hash_str(hash_int((uintptr_t)subject, (uintptr_t)observation->tool),
                    str_of(observation->method));
}

/* The first pass finds each tool's best copy of each test, and the second takes it. */
static void pass_observations(struct facts *facts, struct copies *copies, struct log *log,
                              bool takes)
{
    log->first_observation = facts->observations.count;
    VEC_EACH (struct observation *const, each, &log->source->observations) {
        const struct observation *observation = *each;

        if (is_superseded(copies, observation->superseded_by) ||
            is_needless_part(copies, log, observation->test))
            continue;

        struct subject_facts *subject = subject_of(facts, log, NULL, observation);
        size_t form = (size_t)form_of(log, observation->test);
        uint64_t key = observer_key(subject, observation);
        size_t best = form ? map_intern(&copies->best_observations, key, form) : 0;
        subject->is_listed = true;
        if (!takes && form > best)
            map_put(&copies->best_observations, key, form);
        if (takes && form == best)
            vec_push(&facts->observations,
                     (struct counted_observation){log->source, observation, subject,
                                                  !try_is_current(log, observation->test)});
    }
    log->observation_count = facts->observations.count - log->first_observation;
}

/* That of the test around it, or else of the last process that began before it. */
static struct subject_facts *subject_of_problem(struct facts *facts, struct log *log,
                                                const struct problem *problem)
{
    const struct counted_observation *observations = facts->observations.items;
    struct subject_facts *subject = log->own, *named = NULL;

    if (outer_test(problem->test))
        return subject_of(facts, log, problem->test, NULL);
    for (size_t i = log->first_observation; i < log->first_observation + log->observation_count;
         i++) {
        if (outer_test(observations[i].observation->test))
            continue;
        if (!named || observations[i].observation->line <= problem->line)
            subject = named = observations[i].subject;
        /* Damage to the whole log leaves none of its processes proven. */
        observations[i].subject->has_problem |= !problem->line;
    }
    return subject;
}

static void add_problems(struct facts *facts, struct copies *copies, struct log *log)
{
    VEC_EACH (const struct problem, problem, &log->source->problems) {
        if (is_needless_part(copies, log, problem->test))
            continue;

        struct subject_facts *subject = subject_of_problem(facts, log, problem);
        size_t form = (size_t)form_of(log, problem->test);
        uint64_t key = hash_str((uintptr_t)subject, str_of(problem->message));
        if (subject)
            subject->has_problem = subject->is_listed = true;
        if (!form || map_intern(&copies->problem_forms, key, form) == form)
            vec_push(&facts->problems, (struct stated_problem){problem, subject});
    }
}

static bool has_own_figures(const struct source *source)
{
    VEC_EACH (const struct measure, measure, &source->measures) {
        if (measure->value)
            return true;
    }
    return false;
}

void entries_gather(struct facts *facts)
{
    struct log *logs = facts->logs, *end = logs + facts->log_count;
    struct copies copies = {0};
    struct map first_forms = {0};
    size_t most = 0;

    for (struct log *log = logs; log < end; log++) {
        survey_log(&copies, log, &first_forms);
        most += log->source->occurrences.count;
    }
    vec_reserve(&facts->entries, most);
    for (struct log *log = logs; log < end; log++) {
        find_last_tries(facts, &copies, log);
        add_entries(facts, &copies, log);
        pass_observations(facts, &copies, log, false);
        if (has_own_figures(log->source))
            subject_of(facts, log, NULL, NULL)->is_listed = true;
    }
    for (struct log *log = logs; log < end; log++) {
        pass_observations(facts, &copies, log, true);
        add_problems(facts, &copies, log);
    }

    bool *keeps = memset(alloc_zeroed(most + 1, sizeof *keeps), true, most);
    if (copies.has_retries)
        mark_lesser_versions(facts, keeps, true);
    if (copies.exist)
        mark_lesser_versions(facts, keeps, false);
    mark_repeats(facts, keeps);
    entries_keep(facts, keeps);
    free(keeps);
    map_release(&first_forms);
    map_release(&copies.superseded);
    map_release(&copies.whole);
    map_release(&copies.tried_last);
    map_release(&copies.best_observations);
    map_release(&copies.problem_forms);
}
