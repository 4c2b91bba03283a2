/* Names the subjects of a run, and joins runners' records with the logs that their tests wrote. */
#include "base/hash.h"
#include "gate/facts/steps.h"

/* In a map of subjects: the key fits several. */
#define AMBIGUOUS (SIZE_MAX - 1)

static uint64_t name_key(const struct subject_facts *process, str name)
{
    return hash_str((uintptr_t)process, name);
}

struct subject_facts *facts_find_subject(const struct facts *facts,
                                         const struct subject_facts *process, const char *name)
{
    size_t index = map_get(&facts->subject_by_name, name_key(process, str_of(name)));

    return index == MAP_ABSENT ? NULL : facts->subjects.items[index];
}

/* Where a subject is first met. */
struct origin {
    struct subject_facts *process;
    const char *name;
    enum naming naming;
    const struct source *source;
    int64_t line;
};

static size_t add_subject(struct facts *facts, struct origin origin)
{
    size_t count = facts->subjects.count;
    size_t index =
        map_intern(&facts->subject_by_name, name_key(origin.process, str_of(origin.name)), count);

    if (index == count) {
        struct subject_facts *subject = arena_new(&facts->scratch, struct subject_facts, 1);

        *subject = (struct subject_facts){origin.name, origin.process, .source = origin.source,
                                          .line = origin.line, .index = index};
        vec_push(&facts->subjects, subject);
        if (origin.process)
            vec_push(&origin.process->cases, subject);
        else
            vec_push(&facts->processes, subject);
    }

    struct subject_facts *subject = facts->subjects.items[index];
    subject->naming = MAX(subject->naming, origin.naming);
    subject->is_listed |= origin.naming != NAMED_BY_LOG;
    return index;
}

static struct subject_facts *subject_at(struct facts *facts, struct origin origin)
{
    size_t index = add_subject(facts, origin);

    return facts->subjects.items[index];
}

str log_name_without_compression(str name)
{
    static const str endings[] = {S_INIT(".gz"),  S_INIT(".zst"), S_INIT(".xz"),
                                  S_INIT(".bz2"), S_INIT(".lz4"), S_INIT(".lzma")};

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        str_take_suffix(&name, endings[i]);
    return name;
}

/*
 * PIDs, dates and counters differ from run to run, so each number becomes "#". In a board's name,
 * four digits or more after a letter are its chip's, as in "rtl8721".
 */
static void add_log_name(struct buf *out, str name, bool keeps_chips)
{
    enum { FEWEST_CHIP_DIGITS = 4 };

    for (size_t i = 0, end; i < name.len; i = MAX(end, i + 1)) {
        for (end = i; end < name.len && char_is_digit(name.ptr[end]);)
            end++;
        if (end == i)
            buf_add_char(out, name.ptr[i]);
        else if (keeps_chips && i && char_is_letter(name.ptr[i - 1]) &&
                 end - i >= FEWEST_CHIP_DIGITS)
            buf_add(out, (str){name.ptr + i, end - i});
        else
            buf_add_char(out, '#');
    }
}

static struct subject_facts *own_subject(struct facts *facts, struct log *log)
{
    struct buf name = {0};

    if (log->own)
        return log->own;
    add_log_name(&name,
                 log->board ? str_of(log->board)
                            : log_name_without_compression(str_of(log->source->short_name)),
                 log->board != NULL);
    log->own = facts_find_subject(facts, NULL, buf_cstr(&name));
    if (!log->own)
        log->own = subject_at(facts, (struct origin){NULL, text_clean(facts->kept, buf_str(&name)),
                                                     NAMED_BY_LOG, log->source});
    /* By this, the one board that replaces another of its kind is compared with it. */
    if (log->board && !log->own->command.name) {
        name.len = 0;
        add_log_name(&name, str_of(log->board), false);
        log->own->command.name = text_clean(facts->kept, buf_str(&name));
    }
    buf_release(&name);
    return log->own;
}

static void note_unique(struct facts *facts, struct map *map, uint64_t key, size_t index)
{
    size_t held = map_intern(map, key, index);

    if (held != AMBIGUOUS &&
        strcmp(facts->subjects.items[held]->name, facts->subjects.items[index]->name) != 0)
        map_put(map, key, AMBIGUOUS);
}

static struct subject_facts *find_unique(const struct facts *facts, const struct map *map,
                                         uint64_t key)
{
    size_t index = map_get(map, key);

    return index >= AMBIGUOUS ? NULL : facts->subjects.items[index];
}

struct subject_facts *subject_of(struct facts *facts, struct log *log, const struct test_try *test,
                                 const struct observation *observation)
{
    test = outer_test(test);
    if (!test && observation)
        test = outer_test(observation->test);
    if (test)
        return log->test_subjects[test->number - 1];
    if (log->is_report_file || !observation || !observation->command.name)
        return own_subject(facts, log);

    struct subject_facts *subject =
        find_unique(facts, &facts->test_by_command, hash_str(0, str_of(observation->command.name)));
    if (!subject)
        subject = subject_at(facts, (struct origin){NULL, observation->command.name, NAMED_BY_TOOL,
                                                    log->source, observation->line});
    if (!subject->command.name)
        subject->command = observation->command;
    return subject;
}

/* "shop::Cart_Adds_Test<int>::TestBody()" gives the key of "Cart_Adds_Test::TestBody". */
static uint64_t function_key(const struct subject_facts *process, str function)
{
    str scope = {0};

    str_take_suffix(&function, S("()"));
    if (str_cut_last(function, S("::"), &scope, &function)) {
        str_cut(scope, S("<"), &scope, NULL);
        str_cut_last(scope, S("::"), NULL, &scope);
    }
    return hash_str(name_key(process, scope), function);
}

struct subject_facts *case_of(const struct facts *facts, const struct log *log,
                              const struct subject_facts *subject,
                              const struct stored_occurrence *occurrence)
{
    const struct cause *cause = occurrence->cause;
    const struct test_try *test = occurrence->test;
    bool is_at_exit = cause->kind == KIND_LEAK || (cause->kind == KIND_NOTE && occurrence->bytes);

    if (test && test->is_case && test->name && !is_at_exit)
        return log->test_subjects[test->number - 1];
    if (!facts->case_by_function.count || !cause->stack_count)
        return NULL;
    for (size_t i = cause->stacks->frame_count; i--;) {
        struct subject_facts *in_case =
            find_unique(facts, &facts->case_by_function,
                        function_key(subject->cases.count ? subject : NULL,
                                     str_of(cause->stacks->frames[i].function)));

        if (in_case)
            return in_case;
    }
    return NULL;
}

static void add_named_tests(struct facts *facts, struct log *log)
{
    const struct source *source = log->source;

    log->test_subjects = arena_new(&facts->scratch, struct subject_facts *, source->tests.count);
    VEC_EACH (struct test_try *const, each, &source->tests) {
        const struct test_try *test = *each;

        if (outer_test(test) != test || test->is_program)
            continue;

        size_t index = add_subject(
            facts, (struct origin){NULL, test->name, NAMED_BY_RUNNER, source, test->line});
        struct subject_facts *subject = facts->subjects.items[index];
        log->test_subjects[test->number - 1] = subject;
        facts->names_tests = true;
        if (test->rerun && (!subject->rerun || test->form > subject->best_form))
            subject->rerun = test->rerun;
        subject->best_form = MAX(subject->best_form, test->form);
        if (test->command.name) {
            subject->command = subject->command.name ? subject->command : test->command;
            note_unique(facts, &facts->test_by_command, hash_str(0, str_of(test->command.name)),
                        index);
        }
    }
}

/* Each is the test that a lesser copy names by its program alone, or else a subject of its own. */
static void add_programs(struct facts *facts, struct log *log)
{
    VEC_EACH (struct test_try *const, each, &log->source->tests) {
        const struct test_try *test = *each;

        if (outer_test(test) != test || !test->is_program)
            continue;

        struct subject_facts *subject =
            find_unique(facts, &facts->test_by_command, hash_str(0, str_of(test->command.program)));
        if (!subject || subject->best_form >= test->form)
            subject = subject_at(
                facts, (struct origin){NULL, test->name, NAMED_BY_RUNNER, log->source, test->line});
        log->test_subjects[test->number - 1] = subject;
        facts->names_tests = true;
        subject->rerun = test->rerun ? test->rerun : subject->rerun;
        subject->command = subject->command.name ? subject->command : test->command;
    }
}

static void add_cases(struct facts *facts, struct log *log)
{
    VEC_EACH (struct test_try *const, each, &log->source->tests) {
        const struct test_try *test = *each;
        struct subject_facts *process = subject_of(facts, log, test, NULL);

        log->test_subjects[test->number - 1] = process;
        process->is_listed |= outer_test(test) != test && !test_is_empty_run(test);
        if (!test->is_case || !test->name)
            continue;

        size_t index = add_subject(
            facts, (struct origin){process, test->name, NAMED_BY_RUNNER, log->source, test->line});
        log->test_subjects[test->number - 1] = facts->subjects.items[index];
        facts->subjects.items[index]->rerun = test->rerun;
        facts->names_tests = true;
        if (test->function) {
            struct map *map = &facts->case_by_function;

            note_unique(facts, map, function_key(process, str_of(test->function)), index);
            note_unique(facts, map, function_key(NULL, str_of(test->function)), index);
        }
    }
}

/* A try that names a report file. Those that name the same one are chained. */
struct claim {
    struct subject_facts *subject;
    const char *source_name;
    size_t next;
};

struct claims {
    VEC(struct claim) list;
    struct map by_file;
};

static size_t shared_folders(const char *a, const char *b)
{
    size_t folders = 0;

    for (; *a && *a == *b; a++, b++)
        folders += *a == '/';
    return folders;
}

/* Several build folders can each hold a MemoryChecker.1.log, so the nearest record wins. */
static struct subject_facts *claimant_of(const struct claims *claims, const char *source_name)
{
    str file = log_name_without_compression(str_base_name(str_of(source_name))), stem, pid;
    size_t index = map_get(&claims->by_file, hash_str(0, file)), nearest = 0;
    struct subject_facts *claimant = NULL;
    int64_t number;

    if (index == MAP_ABSENT && str_cut_last(file, S("."), &stem, &pid) &&
        number_take(&pid, &number) && !pid.len)
        index = map_get(&claims->by_file, hash_str(0, stem));
    for (; index < claims->list.count; index = claims->list.items[index].next) {
        const struct claim *claim = &claims->list.items[index];
        size_t folders = shared_folders(claim->source_name, source_name);

        if (!claimant || folders > nearest) {
            claimant = claim->subject;
            nearest = folders;
        }
    }
    return claimant;
}

static void link_report_files(struct log *logs, size_t count)
{
    struct claims claims = {0};

    for (const struct log *log = logs; log < logs + count; log++) {
        VEC_EACH (struct test_try *const, test, &log->source->tests) {
            if (!(*test)->report_file || outer_test(*test) != *test)
                continue;

            uint64_t key = hash_str(0, str_of((*test)->report_file));
            vec_push(&claims.list,
                     (struct claim){log->test_subjects[(*test)->number - 1], log->source->name,
                                    map_get(&claims.by_file, key)});
            map_put(&claims.by_file, key, claims.list.count - 1);
        }
    }
    for (struct log *log = logs; claims.list.count && log < logs + count; log++) {
        log->own = log->source->skipped ? NULL : claimant_of(&claims, log->source->name);
        log->is_report_file = log->own != NULL;
    }
    vec_release(&claims.list);
    map_release(&claims.by_file);
}

static bool has_named_process(const struct source *source)
{
    VEC_EACH (struct observation *const, observation, &source->observations) {
        if ((*observation)->command.name && !outer_test((*observation)->test))
            return true;
    }
    return false;
}

void subjects_gather(struct facts *facts)
{
    struct log *logs = facts->logs, *end = logs + facts->log_count;
    bool has_runner = false;

    for (struct log *log = logs; log < end; log++)
        add_named_tests(facts, log);
    for (struct log *log = logs; log < end; log++)
        add_programs(facts, log);
    link_report_files(logs, facts->log_count);
    for (struct log *log = logs; log < end; log++) {
        add_cases(facts, log);
        VEC_EACH (struct test_try *const, test, &log->source->tests)
            has_runner |= (*test)->name || test_is_empty_run(*test);
    }
    /* A silent log is listed too, unless a runner or a tool names what ran. */
    for (struct log *log = logs; log < end; log++) {
        if (!log->source->skipped)
            own_subject(facts, log)->is_listed |= !has_runner && !has_named_process(log->source);
    }
}

static int by_name(const void *left, const void *right)
{
    const struct subject_facts *const *a = left, *const *b = right;

    return strcmp((*a)->name, (*b)->name);
}

void subjects_sort(struct facts *facts)
{
    size_t order = 0;

    vec_sort(&facts->processes, by_name);
    VEC_EACH (struct subject_facts *const, process, &facts->processes) {
        (*process)->order = order++;
        vec_sort(&(*process)->cases, by_name);
    }
}
