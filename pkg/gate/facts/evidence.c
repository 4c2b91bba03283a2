/*
 * Gives each subject its evidence.
 *
 * 1. Each try, each process that a tool names, and each log makes one statement.
 * 2. Statements of different forms are copies. The worst of each form are joined as one run, the
 *    second worst as another, and so on, so that one job's copy cannot excuse another job.
 * 3. The subject has the end and the output of its worst run, and the checks of all.
 */
#include "base/hash.h"
#include "gate/facts/steps.h"

struct statement {
    struct subject_facts *subject;
    uint64_t form;
    bool is_run; /* Else it only adds to a run that a runner tells of, as a report file does. */
    struct evidence evidence;
    struct end_word word;
    enum end first_process;    /* Its end, by a tool's word. */
    uint32_t claimed_checkers; /* Those that the runner's record says it ran under. */
    int64_t nameless_checks;
    bool has_report; /* Whatever those printed is in this log. */
};

struct executed {
    struct subject_facts *subject;
    const char *program;
    bool is_checked;
};

struct statements {
    struct facts *facts;
    VEC(struct statement) list;
    VEC(struct executed) programs;
    struct map processes; /* By process_key. */
    /* Of the log at hand: its own, and those of its tries and its observations. */
    size_t of_log;
    struct map by_address;
};

/* How bad each end is among different runs. What is not known to be over may have died. */
static const int badness[END_COUNT] = {
    [END_SKIPPED] = 0,    [END_PASSED] = 1, [END_FAILED] = 2,   [END_UNSEEN] = 3,
    [END_NOT_PASSED] = 4, [END_DIED] = 5,   [END_TIMED_OUT] = 6};
static const int output_badness[OUTPUT_COUNT] = {[OUTPUT_ABSENT] = 1, [OUTPUT_CUT] = 2};

static int worst_first(const struct statement *a, const struct statement *b)
{
    const struct cause *of_a = a->evidence.died_of, *of_b = b->evidence.died_of;
    int order = COMPARE(badness[b->evidence.end], badness[a->evidence.end]);

    if (!order)
        order = COMPARE(a->word.is_expected, b->word.is_expected);
    if (!order)
        order = COMPARE(of_b ? of_b->kind : KIND_COUNT, of_a ? of_a->kind : KIND_COUNT);
    return order ? order
                 : COMPARE(output_badness[b->evidence.output], output_badness[a->evidence.output]);
}

static size_t add(struct statements *all, const void *address, struct statement statement)
{
    if (address)
        map_put(&all->by_address, (uintptr_t)address, all->list.count);
    vec_push(&all->list, statement);
    return all->list.count - 1;
}

/* That of the test around the try, or else of the process, or else of the log. */
static struct statement *statement_at(struct statements *all, const struct test_try *test,
                                      const struct observation *observation)
{
    const void *address = outer_test(test);

    if (!address && observation)
        address = outer_test(observation->test) ? (const void *)outer_test(observation->test)
                                                : observation;

    size_t index = map_get(&all->by_address, (uintptr_t)address);
    return &all->list.items[index == MAP_ABSENT ? all->of_log : index];
}

/* A log may tell of several programs, and ends as the worst of them. */
static void note_end(struct statement *statement, enum end end, struct end_word word)
{
    enum end held = statement->evidence.end;

    if (end != END_UNSEEN && (held == END_UNSEEN || badness[end] > badness[held])) {
        statement->evidence.end = end;
        statement->word = word;
    }
}

static void note_checks(struct statement *statement, struct checkers checkers)
{
    statement->evidence =
        evidence_join(statement->evidence, (struct evidence){.checked_by = checkers});
}

static struct end_word word_of(const struct log *log, const struct test_try *test)
{
    return (struct end_word){log->source, test->line, test->how_it_ended, test->advice,
                             test->is_expected};
}

static void add_try(struct statements *all, const struct log *log, const struct test_try *test)
{
    const struct catalog *catalog = all->facts->run->catalog;
    const struct test_try *outer = outer_test(test);
    uint32_t checker =
        test->checker ? catalog_bit(catalog, catalog_tool(catalog, str_of(test->checker))) : 0;
    struct statement statement = {log->test_subjects[test->number - 1],
                                  (uint64_t)(outer ? outer : test)->form,
                                  true,
                                  {test->end, test->output},
                                  word_of(log, test)};

    if (test->leak_check == LEAK_CHECK_OFF)
        statement.evidence.checked_by.leaks[LEAK_CHECK_OFF] = checker;
    if (test->leak_check == LEAK_CHECK_SEEN)
        statement.claimed_checkers = checker;
    statement.has_report = statement.claimed_checkers && test->output == OUTPUT_WHOLE &&
                           (test->has_report || !test->report_file);
    add(all, test, statement);
}

/* A case's death is its process's. An inner runner or a shell fills in what is left open. */
static void note_inner_try(struct statements *all, const struct log *log,
                           const struct test_try *test)
{
    struct statement *around = statement_at(all, test, NULL);
    enum end stated = around->evidence.end;

    if (test->name) {
        if (end_is_early(test->end) && !test->is_expected && !around->word.is_expected)
            note_end(around, test->end, word_of(log, test));
    } else if (outer_test(test)) {
        if (stated == END_NOT_PASSED)
            around->evidence.end = MAX(stated, test->end);
    } else if (!test_is_empty_run(test) && !log->is_report_file) {
        note_end(around, test->end, word_of(log, test));
        around->subject->lone_totals += test->output == OUTPUT_ABSENT && end_is_reached(test->end);
    }
}

static uint64_t process_key(const struct counted_observation *counted, int64_t pid)
{
    return hash_str(hash_int((uintptr_t)counted->subject, (uint64_t)pid),
                    str_of(counted->observation->command.name));
}

/* A fork without exec needs no leak check, and its end is its parent's business. */
static bool is_fork(const struct statements *all, const struct counted_observation *counted)
{
    const struct observation *observation = counted->observation;

    return observation->parent_pid && observation->parent_pid != observation->pid &&
           map_get(&all->processes, process_key(counted, observation->parent_pid)) != MAP_ABSENT;
}

static void note_observation(struct statements *all, const struct log *log,
                             const struct counted_observation *counted)
{
    const struct observation *observation = counted->observation;
    const struct checker *checker = observation->tool->checker;
    struct subject_facts *subject = counted->subject;
    struct end_word word = {log->source, observation->line, observation->ending};
    bool is_of_test = subject->naming == NAMED_BY_RUNNER;
    uint32_t tool = facts_bit(all->facts, observation->tool);
    struct checkers checkers = {.errors = checker && checker->finds_errors ? tool : 0};

    if (!outer_test(observation->test) && subject != log->own)
        add(all, observation,
            (struct statement){
                subject,
                hash_str(tool, str_of(observation->method)),
                !is_of_test,
                {.output = !is_of_test || checkers.errors ? OUTPUT_WHOLE : OUTPUT_ABSENT},
                word});

    struct statement *statement = statement_at(all, NULL, observation);
    /* Its leak check stands for the family's chief, unless the log says that it ran alone. */
    if (checker && (checker->traits & CHECKER_IS_FAMILY) &&
        (!observation->leak_check || log->source->blind_spot))
        checkers.errors = 0;
    checkers.leaks[observation->leak_check] = tool;
    note_checks(statement, checkers);
    statement->nameless_checks +=
        observation->leak_check == LEAK_CHECK_SEEN && !observation->command.name;
    if (!is_of_test)
        note_end(statement, observation->end, word);
    else if (subject->command.name &&
             str_eq(str_of(observation->command.name), str_of(subject->command.name)))
        statement->first_process = MAX(statement->first_process, observation->end);
    if (is_of_test && checker && observation->command.program)
        vec_push(&all->programs, (struct executed){subject, observation->command.program,
                                                   observation->leak_check >= LEAK_CHECK_REPORTED});
}

static void note_death(struct statement *statement, const struct entry *entry)
{
    const struct cause *cause = entry->occurrence->cause;
    struct evidence death = {.died_of = cause};

    /* This is the one thing that overrules a runner. */
    if (cause_is_of_checker(cause) || !subject_has_runner(entry->subject))
        death.end = END_DIED;
    if (death.end > statement->evidence.end)
        statement->word = (struct end_word){entry->source, entry->occurrence->line,
                                            .is_expected = statement->word.is_expected};
    statement->evidence = evidence_join(statement->evidence, death);
}

static void note_entry(struct statements *all, const struct entry *entry)
{
    const struct stored_occurrence *occurrence = entry->occurrence;
    const struct cause *cause = occurrence->cause;
    struct statement *statement = statement_at(all, occurrence->test, occurrence->observation);

    /* The kernel's log tells of a kill that another log has tied to a test. */
    if (statement->subject != entry->subject) {
        size_t index = add(all, NULL, (struct statement){entry->subject, UINT64_MAX});

        statement = &all->list.items[index];
    }
    if (cause->tool->checker && cause->tool->checker->finds_errors)
        statement->evidence.checked_by.errors |= facts_bit(all->facts, cause_checker(cause));
    if (!occurrence->is_fatal || cause->kind == KIND_NOTE)
        return;
    note_death(statement, entry);

    size_t of_case =
        entry->in_case ? map_get(&all->by_address, (uintptr_t)occurrence->test) : MAP_ABSENT;
    if (of_case != MAP_ABSENT)
        note_death(&all->list.items[of_case], entry);
}

static void read_log(struct statements *all, const struct log *log)
{
    const struct facts *facts = all->facts;

    all->of_log = add(
        all, NULL,
        (struct statement){
            log->own,
            0,
            !log->is_report_file,
            {log->closing_part && log->closing_part != log ? END_PASSED : END_UNSEEN, OUTPUT_WHOLE},
            {log->source},
            .has_report = log->is_report_file});
    /* Format version 1 kept only which tools a log held. */
    for (size_t i = 0; log->source->is_of_version_1 && i < log->source->tools.count; i++) {
        if (log->source->tools.items[i]->checker)
            vec_last(&all->list)->evidence.checked_by.leaks[LEAK_CHECK_REPORTED] |=
                facts_bit(facts, log->source->tools.items[i]);
    }
    VEC_EACH (struct test_try *const, test, &log->source->tests) {
        if ((*test)->name && try_is_current(log, *test))
            add_try(all, log, *test);
    }
    VEC_EACH (struct test_try *const, test, &log->source->tests) {
        if (outer_test(*test) != *test && try_is_current(log, *test))
            note_inner_try(all, log, *test);
    }
    for (size_t i = 0; i < log->observation_count; i++) {
        const struct counted_observation *counted =
            &facts->observations.items[log->first_observation + i];

        if (!counted->is_replaced && !is_fork(all, counted))
            note_observation(all, log, counted);
    }
    for (size_t i = 0; i < log->entry_count; i++) {
        const struct entry *entry = &facts->entries.items[log->first_entry + i];

        if (try_is_current(log, entry->occurrence->test))
            note_entry(all, entry);
    }
    map_release(&all->by_address);
}

static void join_copy(struct statement *run, const struct statement *copy)
{
    bool is_expected = run->word.is_expected || copy->word.is_expected;
    const char *advice = run->word.advice ? run->word.advice : copy->word.advice;

    if (copy->word.source && (!run->word.source || copy->evidence.end > run->evidence.end))
        run->word = copy->word;
    run->word.is_expected = is_expected;
    run->word.advice = run->word.advice ? run->word.advice : advice;
    run->evidence = evidence_join(run->evidence, copy->evidence);
    run->first_process = MAX(run->first_process, copy->first_process);
    run->claimed_checkers |= copy->claimed_checkers;
    run->has_report |= copy->has_report;
    run->nameless_checks = copy->is_run ? MAX(run->nameless_checks, copy->nameless_checks)
                                        : run->nameless_checks + copy->nameless_checks;
}

/* A test's end is its runner's word, or else that of its first process. */
static void settle(struct statement *run)
{
    struct evidence *evidence = &run->evidence;
    bool is_open = evidence->end == END_UNSEEN || evidence->end == END_NOT_PASSED;

    if (is_open && evidence->died_of)
        evidence->end = END_DIED;
    else if (evidence->end == END_NOT_PASSED && end_is_reached(run->first_process))
        evidence->end = END_FAILED;
    else if (is_open)
        evidence->end = MAX(evidence->end, run->first_process);
    if (!end_is_early(evidence->end))
        evidence->died_of = NULL;
    /* A quiet checker prints nothing when all is well, so only the runner shows that it ran. */
    if (run->has_report && end_is_reached(evidence->end))
        note_checks(run, (struct checkers){.leaks[LEAK_CHECK_SEEN] = run->claimed_checkers,
                                           .errors = run->claimed_checkers});
    if (run->word.is_expected && (evidence->end == END_FAILED || evidence->end == END_NOT_PASSED))
        evidence->end = END_PASSED;
}

/* The statements are of one subject, and those of each form lie together, worst first. */
static void decide(const struct statement *first, const struct statement *end)
{
    struct subject_facts *subject = first->subject;
    size_t count = 1, place = 0;

    for (const struct statement *each = first; each < end; each++) {
        place = each > first && each[-1].form == each->form ? place + 1 : 0;
        count = each->is_run ? MAX(count, place + 1) : count;
    }

    struct statement *runs = alloc_zeroed(count, sizeof *runs), *worst = runs, checks = {0};
    for (const struct statement *each = first; each < end; each++) {
        place = each > first && each[-1].form == each->form ? place + 1 : 0;
        join_copy(&runs[MIN(place, count - 1)], each);
    }
    for (struct statement *run = runs; run < runs + count; run++) {
        settle(run);
        note_checks(&checks, run->evidence.checked_by);
        if (end_is_reached(run->evidence.end))
            subject->lost_reports |= run->claimed_checkers & ~run->evidence.checked_by.errors;
        subject->runs += run->evidence.end != END_SKIPPED;
        subject->checked_runs +=
            evidence_leak_checkers(&run->evidence) && !end_is_early(run->evidence.end);
        subject->nameless_checks = subject->naming == NAMED_BY_LOG
                                       ? subject->nameless_checks + run->nameless_checks
                                       : MAX(subject->nameless_checks, run->nameless_checks);
        worst = worst_first(run, worst) < 0 ? run : worst;
    }
    subject->evidence = worst->evidence;
    subject->evidence.checked_by = checks.evidence.checked_by;
    subject->word =
        worst->word.source ? worst->word : (struct end_word){subject->source, subject->line};
    for (const struct statement *run = runs; run < runs + count; run++) {
        if (run->evidence.output == OUTPUT_CUT)
            subject->evidence.output = OUTPUT_CUT;
    }
    free(runs);
}

static size_t index_of(const struct statement *statement)
{
    return statement->subject ? statement->subject->index : SIZE_MAX;
}

static int by_subject_and_form(const void *left, const void *right)
{
    const struct statement *a = left, *b = right;
    int order =
        a->subject == b->subject ? COMPARE(a->form, b->form) : COMPARE(index_of(a), index_of(b));

    if (!order)
        order = worst_first(a, b);
    if (!order && a->word.source && b->word.source)
        order = strcmp(a->word.source->name, b->word.source->name);
    return order ? order : COMPARE(a->word.line, b->word.line);
}

static int by_subject_unchecked_first(const void *left, const void *right)
{
    const struct executed *a = left, *b = right;

    return a->subject != b->subject ? COMPARE(a->subject->index, b->subject->index)
                                    : COMPARE(a->is_checked, b->is_checked);
}

/* A program counts as checked if each of its processes was. */
static void list_programs(struct statements *all)
{
    const struct executed *list = all->programs.items;

    vec_sort(&all->programs, by_subject_unchecked_first);
    for (size_t first = 0, end = 0; first < all->programs.count; first = end) {
        struct subject_facts *subject = list[first].subject;
        size_t count = 0, unchecked = 0;

        while (end < all->programs.count && list[end].subject == subject)
            end++;

        const char **names = arena_new(all->facts->kept, const char *, end - first);
        for (; first < end && !list[first].is_checked; first++)
            names[unchecked++] = list[first].program;
        subject->unchecked_programs = names_of(names, unchecked);
        for (; first < end; first++) {
            if (!names_has(subject->unchecked_programs, list[first].program))
                names[unchecked + count++] = list[first].program;
        }
        subject->checked_programs = names_of(names + unchecked, count);
    }
}

static void sum_up_checks(struct facts *facts)
{
    struct statement all = {0};

    VEC_EACH (struct subject_facts *const, subject, &facts->processes)
        note_checks(&all, (*subject)->evidence.checked_by);
    facts->checked_by = all.evidence.checked_by;
    facts->tools |= facts->checked_by.errors;
    for (struct log *log = facts->logs; log < facts->logs + facts->log_count; log++) {
        VEC_EACH (struct test_try *const, test, &log->source->tests) {
            if ((*test)->leak_check == LEAK_CHECK_SEEN)
                log->quiet_checkers |= log->test_subjects[(*test)->number - 1]
                                           ->evidence.checked_by.leaks[LEAK_CHECK_SEEN];
        }
        if (log->is_report_file)
            log->quiet_checkers |= log->own->evidence.checked_by.leaks[LEAK_CHECK_SEEN];
    }
}

void evidence_gather(struct facts *facts)
{
    struct statements all = {facts};

    VEC_EACH (const struct counted_observation, counted, &facts->observations) {
        if (counted->observation->pid)
            map_add(&all.processes, process_key(counted, counted->observation->pid));
    }
    LOG_EACH (log, facts)
        read_log(&all, log);
    vec_sort(&all.list, by_subject_and_form);
    for (size_t first = 0, end = 0; first < all.list.count && all.list.items[first].subject;
         first = end) {
        while (end < all.list.count && all.list.items[end].subject == all.list.items[first].subject)
            end++;
        decide(all.list.items + first, all.list.items + end);
    }
    list_programs(&all);
    sum_up_checks(facts);
    vec_release(&all.list);
    vec_release(&all.programs);
    map_release(&all.processes);
}
