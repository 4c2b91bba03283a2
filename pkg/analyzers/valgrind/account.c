#include "analyzers/valgrind/account.h"

#include "base/pattern.h"

const char *const loss_words[LOSS_COUNT] = {"definitely lost", "indirectly lost", "possibly lost",
                                            "still reachable"};

static const struct table_kind process_table = {
    "valgrind.processes", "Valgrind processes", "Each process, as its last leak check left it.",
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
bool loss_record_read(struct loss_record *it, str text)
{
    *it = (struct loss_record){0};
    if (!take_figure(&text, &it->direct.bytes))
        return false;
    if (str_take(&text, S(" (")) &&
        !(take_figure(&text, &it->direct.bytes) && str_take(&text, S(" direct,")) &&
          take_figure(&text, &it->indirect_bytes) && str_take(&text, S(" indirect)"))))
        return false;
    if (!str_take(&text, S(" bytes in")) || !take_figure(&text, &it->direct.count) ||
        !str_take(&text, S(" blocks are ")))
        return false;
    while (it->loss < LOSS_COUNT && !str_take(&text, str_of(loss_words[it->loss])))
        it->loss++;
    pattern_find(&text, "loss record %g of %g", &it->number, &it->count);
    return it->loss < LOSS_COUNT;
}

const char *stack_title_for(str words)
{
    if (str_ends(words, S("free'd")))
        return "Freed at";
    if (str_contains(words, S("alloc'd")))
        return "Allocated at";
    return str_contains(words, S("was created")) ? "Created at" : "See also";
}

static int64_t id_of(struct account *account, struct books *books, struct source *out)
{
    if (!account->id) {
        account->id = ++books->last_id;
        source_saw(out, &valgrind_analyzer.tool);
    }
    return account->id;
}

static void open_check(struct account *account, struct books *books, int64_t line,
                       struct source *out)
{
    id_of(account, books, out);
    if (!account->check.id)
        account->check = (struct leak_check){++books->last_id, line};
}

static struct occurrence occurrence_of(const struct leak_check *check, const struct books *books,
                                       enum loss loss, struct amount amount)
{
    const struct tool *tool = &valgrind_analyzer.tool;
    struct occurrence it = {{tool}, .process = check->id, amount.count, amount.bytes};

    if (books->is_leak[loss]) {
        it.cause.kind = KIND_LEAK;
        it.adds[0] = (struct measure){&tool->metrics[loss], amount.bytes};
    }
    return it;
}

static str name_of(const struct occurrence *occurrence, enum loss loss)
{
    if (occurrence->cause.kind == KIND_LEAK)
        return S("Leak");
    return loss == LOSS_REACHABLE ? S("Reachable memory") : S("Tolerated loss");
}

void account_add_leak(struct account *account, struct books *books, struct record *record,
                      const struct loss_record *it, struct source *out)
{
    struct leak_check *check = &account->check;

    if (check->id && (check->is_ending || (it->number && (it->number <= check->last_record ||
                                                          it->count != check->record_count))))
        account_end_check(account, books, out);
    open_check(account, books, record->line, out);
    check->last_record = it->number;
    check->record_count = it->count;
    /* The record of the block that holds them has these bytes already. */
    if (it->loss == LOSS_INDIRECT) {
        check->indirect_record_bytes = number_add(check->indirect_record_bytes, it->direct.bytes);
        return;
    }
    amount_add(&check->listed[it->loss], it->direct);
    amount_add(&check->listed[LOSS_INDIRECT], (struct amount){0, it->indirect_bytes});
    if (it->loss != LOSS_REACHABLE)
        rechecks_note(&account->rechecks, record->addresses);

    struct occurrence occurrence = occurrence_of(check, books, it->loss, it->direct);
    if (it->indirect_bytes && books->is_leak[LOSS_INDIRECT]) {
        occurrence.bytes = number_add(occurrence.adds[0].value, it->indirect_bytes);
        occurrence.cause.kind = KIND_LEAK;
        occurrence.adds[1] =
            (struct measure){&valgrind_analyzer.tool.metrics[LOSS_INDIRECT], it->indirect_bytes};
    }
    record_report(record, name_of(&occurrence, it->loss), books->wrappers, occurrence, out);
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

void account_add_error(struct account *account, struct books *books, struct record *record,
                       str what, struct source *out)
{
    const struct tool *tool = &valgrind_analyzer.tool;

    account->errors++;
    books->errors++;
    account->last_error_address = record->top_address;
    record_report(record, kind_of(what), books->wrappers,
                  (struct occurrence){{tool, KIND_ERROR},
                                      .process = id_of(account, books, out),
                                      .count = 1,
                                      .adds = {{&tool->metrics[VALGRIND_ERRORS], 1}}},
                  out);
}

void account_add_signal(struct account *account, struct books *books, struct record *record,
                        struct source *out)
{
    str words = buf_str(&record->detail);
    bool is_explained = account->errors && account->last_error_address == record->top_address;

    /* Memcheck has no error for a write to read-only memory, or for a stack overflow. */
    if (!is_explained && (str_contains(words, S("SIGSEGV")) || str_contains(words, S("SIGBUS")))) {
        account_add_error(account, books, record, S("Fatal invalid access"), out);
        return;
    }
    record_report(record, S("Fatal signal"), books->wrappers,
                  (struct occurrence){
                      {&valgrind_analyzer.tool}, .process = id_of(account, books, out), .count = 1},
                  out);
}

void account_hide(struct account *account, struct books *books, enum loss loss, int64_t line,
                  struct source *out)
{
    static const char advice[] = "Run Valgrind without --show-leak-kinds and --show-possibly-lost.";
    struct record record = {line};

    if (!books->is_leak[loss])
        return;
    if (loss == LOSS_DEFINITE) {
        source_problem(
            out, PROBLEM_INCONCLUSIVE, line,
            "Valgrind was told to hide definite leaks; run it without --show-leak-kinds");
        return;
    }
    buf_printf(&record.detail, "Valgrind was told to hide what is %s.", loss_words[loss]);
    record_report(&record, S("Hidden leaks"), NULL,
                  (struct occurrence){{&valgrind_analyzer.tool, .advice = advice},
                                      .process = id_of(account, books, out),
                                      .count = 1},
                  out);
    record_release(&record);
}

void account_open_summary(struct account *account, struct books *books, int64_t line,
                          struct source *out)
{
    if (account->check.is_ending)
        account_end_check(account, books, out);
    open_check(account, books, line, out);
    account->check.has_summary = account->check.is_ending = true;
}

static void add_unlisted(const struct leak_check *check, const struct books *books, enum loss loss,
                         struct amount amount, struct source *out)
{
    struct occurrence occurrence = occurrence_of(check, books, loss, amount);
    struct record record = {check->line};

    buf_printf(&record.detail, "Valgrind counts %s as %s that its records do not show.",
               units_bytes(amount.bytes).text, loss_words[loss]);
    if (occurrence.cause.kind == KIND_LEAK)
        occurrence.cause.advice = "Run Valgrind with --leak-check=full and "
                                  "--show-leak-kinds=definite,indirect,possible to see where.";
    record_report(&record,
                  occurrence.cause.kind == KIND_LEAK ? S("Unlisted leaks")
                                                     : name_of(&occurrence, loss),
                  NULL, occurrence, out);
    record_release(&record);
}

void account_end_check(struct account *account, struct books *books, struct source *out)
{
    struct leak_check *check = &account->check;

    if (!check->id)
        return;
    if (!check->has_summary)
        check->summary[LOSS_INDIRECT].bytes = check->indirect_record_bytes;

    bool replaces = rechecks_close(&account->rechecks, check->id, account->is_whole,
                                   &valgrind_analyzer.tool, out);
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
        struct amount listed = check->listed[loss], summary = check->summary[loss];

        if (summary.bytes > listed.bytes)
            add_unlisted(check, books, loss,
                         (struct amount){MAX(summary.count - listed.count, 1),
                                         summary.bytes -
                                             (summary.bytes == NUMBER_OVERFLOW ? 0 : listed.bytes)},
                         out);
        account->lost_bytes[loss] =
            number_add(replaces ? 0 : account->lost_bytes[loss], MAX(summary.bytes, listed.bytes));
        account->had_losses |= account->lost_bytes[loss] > 0;
    }
    account->was_checked = true;
    *check = (struct leak_check){0};
}

void account_close(struct account *account, struct books *books, struct source *out)
{
    account_end_check(account, books, out);
    if (account->id || account->is_whole) {
        id_of(account, books, out);
        if (!books->table)
            books->table = source_table(out, &process_table, NULL);
        TABLE_ROW(books->table, cell_whole(account->pid ? account->pid : NUMBER_NONE),
                  cell_text(account->program), cell_whole(account->errors),
                  cell_whole(account->lost_bytes[LOSS_DEFINITE]),
                  cell_whole(account->lost_bytes[LOSS_INDIRECT]),
                  cell_whole(account->lost_bytes[LOSS_POSSIBLE]),
                  cell_whole(account->lost_bytes[LOSS_REACHABLE]));
    }
    rechecks_release(&account->rechecks);
    *account = (struct account){0};
}
