#include "analyzers/valgrind/process.h"

#include "base/hash.h"
#include "base/pattern.h"

#define CONFLICT_TITLE "Conflicts with"

const char *const loss_words[LOSS_COUNT] = {"definitely lost", "indirectly lost", "possibly lost",
                                            "still reachable"};

static const struct table_kind process_table = {
    "valgrind.processes", "Valgrind processes", "Each process, as its last leak check left record.",
    CHART_NONE,
    COLUMNS({"PID", COLUMN_ID}, {"Program", COLUMN_CODE}, {"Errors", COLUMN_COUNT},
            {"Definitely lost", COLUMN_BYTES}, {"Indirectly lost", COLUMN_BYTES},
            {"Possibly lost", COLUMN_BYTES}, {"Still reachable", COLUMN_BYTES})};

bool take_figure(str *text, int64_t *value)
{
    if (!pattern_take(text, " %g", value))
        return false;
    if (str_starts(*text, S(" (+")) || str_starts(*text, S(" (-")))
        str_take_field(text, ')');
    return true;
}

/* "240 (48 direct, 192 indirect) bytes in 1 blocks are definitely lost in loss record 2 of 3" */
bool loss_record_read(struct loss_record *record, str text)
{
    *record = (struct loss_record){0};
    if (!take_figure(&text, &record->direct.bytes))
        return false;
    if (str_take(&text, S(" (")) &&
        !(take_figure(&text, &record->direct.bytes) && str_take(&text, S(" direct,")) &&
          take_figure(&text, &record->indirect_bytes) && str_take(&text, S(" indirect)"))))
        return false;
    if (!str_take(&text, S(" bytes in")) || !take_figure(&text, &record->direct.count) ||
        !str_take(&text, S(" blocks are ")))
        return false;
    while (record->loss < LOSS_COUNT && !str_take(&text, str_of(loss_words[record->loss])))
        record->loss++;
    pattern_find(&text, "loss record %g of %g", &record->number, &record->count);
    return record->loss < LOSS_COUNT;
}

bool is_error_headline(str words)
{
    static const str errors[] = {S_INIT("Invalid read of"), S_INIT("Invalid write of"),
                                 S_INIT("Invalid free()"),  S_INIT("Mismatched free()"),
                                 S_INIT("Syscall param "),  S_INIT("Conditional jump "),
                                 S_INIT("Use of uninit")};

    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (str_starts(words, errors[i]))
            return true;
    }
    return false;
}

bool is_race_headline(str words)
{
    return str_starts(words, S("Possible data race")) || str_starts(words, S("Conflicting "));
}

bool is_failed_new(str words)
{
    return str_starts(words, S("new/new[] ")) && str_contains(words, S("failed and should throw"));
}

const char *stack_title_for(str words)
{
    if (str_starts(words, S("This conflicts")))
        return CONFLICT_TITLE;
    if (str_ends(words, S("free'd")))
        return "Freed at";
    if (str_contains(words, S("alloc'd")))
        return "Allocated at";
    return str_contains(words, S("was created")) ? "Created at" : "See also";
}

struct observation *process_observe(struct memcheck_process *process, int64_t line)
{
    if (!process->observation) {
        process->id = ++process->log->last_id;
        process->observation =
            source_observe(process->log->out,
                           process->finds_races ? &helgrind_tool : &valgrind_analyzer.tool, line);
    }
    return process->observation;
}

void process_name(struct memcheck_process *process, str arguments)
{
    process->command = source_command_name(process->log->out, str_of(process->program), arguments);
    /* A death test may run the program again, only for it to die. */
    process->is_forked = str_contains(arguments, S("--gtest_internal_run_death_test"));
}

static void report(struct memcheck_process *process, struct record *record, str what,
                   struct occurrence occurrence)
{
    occurrence.observation = process_observe(process, record->line);
    occurrence.cause.tool = process->finds_races ? &helgrind_tool : &valgrind_analyzer.tool;
    occurrence.process = occurrence.process ? occurrence.process : process->id;
    record_report(record, what, process->log->wrappers, occurrence, process->log->out);
}

/* GoogleTest has users name such a suite "...DeathTest", and its test is then "Suite_Name_Test". */
static bool is_in_death_test(const struct record *record)
{
    VEC_EACH (const struct frame, frame, &record->traces[0].frames) {
        if (str_contains(str_of(frame->function), S("DeathTest_")))
            return true;
    }
    return false;
}

static void report_last_error(struct memcheck_process *process, bool is_fatal)
{
    const struct metric *errors = process->finds_races
                                      ? helgrind_tool.metrics
                                      : &valgrind_analyzer.tool.metrics[VALGRIND_ERRORS];
    struct occurrence error = {
        {.kind = KIND_ERROR}, .count = 1, .adds = {{errors, 1}}, .is_fatal = is_fatal};

    if (!process->last_error.line)
        return;
    /* If it was not the child that died, the process's end still says so. */
    if (is_fatal && is_in_death_test(&process->last_error))
        error = (struct occurrence){.count = 1};
    report(process, &process->last_error, buf_str(&process->last_error_kind), error);
    record_clear(&process->last_error);
}

static void open_check(struct memcheck_process *process, int64_t line)
{
    process_observe(process, line);
    if (!process->check.id)
        process->check = (struct leak_check){++process->log->last_id, line};
}

static struct occurrence occurrence_of(const struct memcheck_process *process, enum loss loss,
                                       struct amount amount)
{
    struct occurrence occurrence = {.process = process->check.id, amount.count, amount.bytes};

    if (process->log->is_leak[loss]) {
        occurrence.cause.kind = KIND_LEAK;
        occurrence.adds[0] = (struct measure){&valgrind_analyzer.tool.metrics[loss], amount.bytes};
    }
    return occurrence;
}

static str name_of(const struct occurrence *occurrence, enum loss loss)
{
    if (occurrence->cause.kind == KIND_LEAK)
        return S("Leak");
    return loss == LOSS_REACHABLE ? S("Reachable memory") : S("Tolerated loss");
}

void process_add_leak(struct memcheck_process *process, struct record *record,
                      const struct loss_record *lost)
{
    struct leak_check *check = &process->check;
    bool starts_again =
        lost->number && (lost->number <= check->last_record || lost->count != check->record_count);

    report_last_error(process, false);
    if (check->id && (check->is_ending || starts_again))
        process_end_check(process);
    open_check(process, record->line);
    check->last_record = lost->number;
    check->record_count = lost->count;
    /* The record of the block that holds them has these bytes already. */
    if (lost->loss == LOSS_INDIRECT) {
        check->indirect_record_bytes = number_add(check->indirect_record_bytes, lost->direct.bytes);
        return;
    }
    amount_add(&check->listed[lost->loss], lost->direct);
    amount_add(&check->listed[LOSS_INDIRECT], (struct amount){0, lost->indirect_bytes});
    if (lost->loss != LOSS_REACHABLE)
        rechecks_note(&process->rechecks, record->addresses);
    if (rechecks_are_many(&process->rechecks)) {
        record->detail.len = 0;
        buf_printf(&record->detail, "The blocks are %s.", loss_words[lost->loss]);
    }

    struct occurrence occurrence = occurrence_of(process, lost->loss, lost->direct);
    if (lost->indirect_bytes && process->log->is_leak[LOSS_INDIRECT]) {
        occurrence.bytes = number_add(occurrence.adds[0].value, lost->indirect_bytes);
        occurrence.cause.kind = KIND_LEAK;
        occurrence.adds[1] =
            (struct measure){&valgrind_analyzer.tool.metrics[LOSS_INDIRECT], lost->indirect_bytes};
    }
    report(process, record, name_of(&occurrence, lost->loss), occurrence);
}

/* Leaves out sizes and addresses, and joins what the optimizer turns into one another. */
static str kind_of(str what)
{
    static const str cuts[] = {S_INIT(" of size "), S_INIT("(0x"), S_INIT(" / "), S_INIT(": ")};
    size_t length = 0;

    if (str_starts(what, S("Conditional jump or move")))
        return S("Use of uninitialised value");
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        str_cut(what, cuts[i], &what, NULL);
    while (length < what.len &&
           !(char_is_digit(what.ptr[length]) && (!length || what.ptr[length - 1] == ' ')))
        length++;
    what = str_trim(str_head(what, length));
    return what.len ? what : S("Memory error");
}

void process_add_error(struct memcheck_process *process, struct record *record, str what)
{
    struct record empty;

    report_last_error(process, false);
    process_observe(process, record->line);
    process->errors++;
    process->log->errors++;
    buf_set(&process->last_error_kind, kind_of(what));
    empty = process->last_error;
    process->last_error = *record;
    *record = empty;
}

void process_add_race(struct memcheck_process *process, struct record *record, str what)
{
    const char *const *wrappers = process->log->wrappers;
    struct occurrence occurrence = {.count = 1};
    bool is_order = str_contains(what, S("lock order")) || str_starts(what, S("Observed "));
    str title = is_race_headline(what) ? S("Data race")
                : is_order             ? S("Lock-order inversion")
                                       : S("Misuse of threads");

    process->finds_races = true;
    process->log->errors++;
    if (record->stack_count > 1 && str_eq(str_of(record->titles[1]), S(CONFLICT_TITLE)))
        record_order_pair(record, wrappers);
    if (process->log->fails_on_races) {
        occurrence.cause.kind = KIND_ERROR;
        occurrence.adds[0] = (struct measure){helgrind_tool.metrics, 1};
    }
    /* Timing decides how often a race is reported. */
    if (map_add(&process->races,
                hash_str(record->key ? record->key : record_site(record->traces, wrappers), title)))
        report(process, record, title, occurrence);
}

void process_add_signal(struct memcheck_process *process, struct record *record)
{
    const char *name = strstr(buf_cstr(&record->detail), "SIG");
    bool is_explained =
        process->last_error.line && process->last_error.top_address == record->top_address;

    process->signal =
        name ? source_text(process->log->out, (str){name, strcspn(name, ").: ")}) : "a signal";

    bool is_bad_access = !strcmp(process->signal, "SIGSEGV") || !strcmp(process->signal, "SIGBUS");
    /* Memcheck has no error for a write to read-only memory, or for a stack overflow. */
    if (is_bad_access && !is_explained)
        process_add_error(process, record, S("Fatal invalid access"));
    report_last_error(process, is_bad_access || is_explained);
    if (record->line)
        report(process, record, S("Fatal signal"), (struct occurrence){.count = 1});
}

void process_add_failed_new(struct memcheck_process *process, struct record *record)
{
    const struct metric *ooms = &valgrind_analyzer.tool.metrics[VALGRIND_OOMS];

    report_last_error(process, false);
    process->ran_out = true;
    buf_set(&record->detail, S("Operator new failed, and Valgrind ended the program."));
    report(
        process, record, S("Out of memory"),
        (struct occurrence){{.kind = KIND_OOM}, .count = 1, .adds = {{ooms, 1}}, .is_fatal = true});
}

void process_report_early_exit(struct memcheck_process *process, int64_t line)
{
    source_problem(process->log->out, PROBLEM_TRUNCATED, line,
                   "Valgrind's report ends before the program finished, so its leak check is "
                   "missing; run it without --exit-on-first-error");
}

void process_add_heap_usage(struct memcheck_process *process, struct amount usage, int64_t line)
{
    const struct metric *metrics = valgrind_analyzer.tool.metrics;
    struct observation *observation = process_observe(process, line);

    observation_measure(observation, &metrics[VALGRIND_ALLOCATIONS], usage.count);
    observation_measure(observation, &metrics[VALGRIND_ALLOCATED_BYTES], usage.bytes);
}

void process_hide(struct memcheck_process *process, enum loss loss, int64_t line)
{
    static const char advice[] = "Run Valgrind without --show-leak-kinds and --show-possibly-lost.";
    struct record record = {line};

    if (!process->log->is_leak[loss])
        return;
    if (loss == LOSS_DEFINITE) {
        process->hides_leaks = true;
        source_problem(process->log->out, PROBLEM_INCONCLUSIVE, line,
                       "Valgrind was told to hide definite leaks; run it without "
                       "--show-leak-kinds and --xtree-leak");
        return;
    }
    buf_printf(&record.detail, "Valgrind was told to hide what is %s.", loss_words[loss]);
    report(process, &record, S("Hidden leaks"),
           (struct occurrence){{.advice = advice}, .count = 1});
    record_release(&record);
}

void process_open_summary(struct memcheck_process *process, int64_t line)
{
    if (process->check.is_ending)
        process_end_check(process);
    open_check(process, line);
    process->check.has_summary = process->check.is_ending = true;
}

static void add_unlisted(struct memcheck_process *process, enum loss loss, struct amount amount)
{
    struct occurrence occurrence = occurrence_of(process, loss, amount);
    struct record record = {process->check.line};
    bool is_leak = occurrence.cause.kind == KIND_LEAK;

    buf_printf(&record.detail, "Valgrind counts %s as %s that its records do not show.",
               rechecks_are_many(&process->rechecks) ? "blocks" : units_bytes(amount.bytes).text,
               loss_words[loss]);
    if (is_leak)
        occurrence.cause.advice = "Run Valgrind with --leak-check=full and "
                                  "--show-leak-kinds=definite,indirect,possible to see where.";
    report(process, &record, is_leak ? S("Unlisted leaks") : name_of(&occurrence, loss),
           occurrence);
    record_release(&record);
}

void process_end_check(struct memcheck_process *process)
{
    struct leak_check *check = &process->check;

    report_last_error(process, false);
    if (!check->id)
        return;
    if (!check->has_summary)
        check->summary[LOSS_INDIRECT].bytes = check->indirect_record_bytes;

    bool replaces = rechecks_close(&process->rechecks, check->id, process->is_one_process,
                                   &valgrind_analyzer.tool, process->log->out);
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
        struct amount listed = check->listed[loss], summary = check->summary[loss];

        if (summary.bytes && !listed.bytes && loss == LOSS_POSSIBLE && check->hides_possible)
            process_hide(process, loss, check->line);
        else if (summary.bytes > listed.bytes)
            add_unlisted(process, loss, amount_beyond(summary, listed));
        process->lost_bytes[loss] =
            number_add(replaces ? 0 : process->lost_bytes[loss], MAX(summary.bytes, listed.bytes));
        process->had_losses |= process->lost_bytes[loss] > 0;
    }
    process->was_checked = true;
    *check = (struct leak_check){0};
}

static const char *ending_of(const struct memcheck_process *process)
{
    if (process->ran_out)
        return "ran out of memory";
    if (process->met_unknown_instruction &&
        (!process->signal || !strcmp(process->signal, "SIGILL")))
        return "was killed at an instruction that Valgrind does not know";
    return source_format(process->log->out, "was killed by %s", process->signal);
}

static void set_end(const struct memcheck_process *process, enum report_end end)
{
    struct observation *observation = process->observation;

    observation->command = process->command;
    observation->pid = process->pid;
    observation->parent_pid = process->parent_pid;
    if (process->is_forked || end == REPORT_CUT)
        return;
    /* A program that probes its processor catches the SIGILL, and comes to its end. */
    if (process->ran_out || process->signal ||
        (process->met_unknown_instruction && end != REPORT_ENDED)) {
        observation->end = END_DIED;
        observation->ending = ending_of(process);
        return;
    }
    if (process->was_checked && !process->hides_leaks)
        observation->leak_check = end == REPORT_ENDED ? LEAK_CHECK_SEEN : LEAK_CHECK_REPORTED;
    observation->end = end == REPORT_ENDED ? END_PASSED : END_UNSEEN;
}

struct observation *process_close(struct memcheck_process *process, enum report_end end)
{
    struct memcheck_log *log = process->log;
    struct observation *observation = process->observation;

    process_end_check(process);
    if (observation)
        set_end(process, end);
    if (observation && !process->finds_races) {
        log->has_memcheck = true;
        if (!log->table)
            log->table = source_table(log->out, &process_table, NULL);
        TABLE_ROW(log->table, cell_whole(process->pid ? process->pid : NUMBER_NONE),
                  cell_text(process->program), cell_whole(process->errors),
                  cell_whole(process->lost_bytes[LOSS_DEFINITE]),
                  cell_whole(process->lost_bytes[LOSS_INDIRECT]),
                  cell_whole(process->lost_bytes[LOSS_POSSIBLE]),
                  cell_whole(process->lost_bytes[LOSS_REACHABLE]));
    }
    map_release(&process->races);
    rechecks_release(&process->rechecks);
    record_release(&process->last_error);
    buf_release(&process->last_error_kind);
    *process = (struct memcheck_process){log};
    return observation;
}
