#include "analyzers/valgrind/text.h"

#include <inttypes.h>

#include "analyzers/common/mention.h"
#include "base/hash.h"
#include "base/pattern.h"

/* The lines under one PID. */
struct writer {
    struct account account;
    struct record record;
    struct buf headline;
    const char *next_title;
    int64_t pid, banner_line, heap_summary_line;
    /* A run that had not ended when another banner came. */
    int64_t abandoned_line;
    uint64_t command, abandoned_command;
    bool is_other_tool, is_repeat, has_ended, has_own_file;
};

struct hearing {
    struct writer *writer;
    struct books *books;
    struct source *out;
    int64_t line;
};

/* "==4121== " or "==00:00:00:01.234 4121== ", which the program's own output can precede. */
static bool take_prefix(str *text, str fence, int64_t *pid)
{
    for (str rest = *text; str_cut(rest, fence, NULL, &rest);) {
        while (str_take(&rest, str_head(fence, 1)))
            continue;

        str after = rest;
        pattern_take(&after, "%d:%d:%d:%d.%d ", NULL, NULL, NULL, NULL, NULL);
        if (number_take(&after, pid) && str_take(&after, fence) &&
            (!after.len || str_take(&after, S(" ")))) {
            *text = after;
            return true;
        }
    }
    return false;
}

static bool starts_with_any(str text, const char *const *words)
{
    while (*words && !str_starts(text, str_of(*words)))
        words++;
    return *words;
}

/* Any other words with a stack are an error, so that a newer Valgrind cannot slip one past. */
static bool is_error(str headline, bool has_stack)
{
    static const char *const errors[] = {
        "Invalid read of", "Invalid write of",  "Invalid free()", "Mismatched free()",
        "Syscall param ",  "Conditional jump ", "Use of uninit",  NULL};
    /* The last are Helgrind's and DRD's, which print no banner with -q. */
    static const char *const others[] = {"Warning",        "WARNING",
                                         "Open ",          "valgrind:",
                                         "(action ",       "Thread #",
                                         "Locks held",     "Possible data race",
                                         "This conflicts", "Conflicting ",
                                         "Other segment",  "Observed (incorrect)",
                                         "Required order", NULL};

    return starts_with_any(headline, errors) || (has_stack && !starts_with_any(headline, others));
}

static void end_record(const struct hearing *at)
{
    struct writer *it = at->writer;
    struct record *record = &it->record;
    str headline = buf_str(&it->headline);
    struct loss_record loss;

    if (!record->line)
        return;
    if (it->is_repeat)
        it->is_repeat = false;
    else if (loss_record_read(&loss, headline))
        account_add_leak(&it->account, at->books, record, &loss, at->out);
    else if (str_starts(headline, S("Process terminating")))
        account_add_signal(&it->account, at->books, record, at->out);
    else if (is_error(headline, record->stack_count))
        account_add_error(&it->account, at->books, record, headline, at->out);
    record_clear(record);
}

static void report_unended(struct source *out, int64_t line, int64_t pid)
{
    source_problem(out, PROBLEM_TRUNCATED, line,
                   "Valgrind's report on process %" PRId64 " has no end, so its leak check is "
                   "missing; it was killed or the log is cut. If it called exec, add "
                   "--trace-children=yes, or allow 'truncated' for this log",
                   pid);
}

static void end_run(const struct hearing *at)
{
    struct writer *it = at->writer;

    end_record(at);
    if (it->abandoned_line)
        report_unended(at->out, it->abandoned_line, it->pid);
    it->account.pid = it->pid;
    account_close(&it->account, at->books, at->out);
    record_release(&it->record);
    buf_release(&it->headline);
    *it = (struct writer){.pid = it->pid};
}

static void read_banner(const struct hearing *at, bool is_memcheck)
{
    struct writer *it = at->writer, before = *it;

    end_run(at);
    it->is_other_tool = !is_memcheck;
    it->account.is_whole = is_memcheck;
    it->banner_line = is_memcheck ? at->line : 0;
    it->abandoned_line = before.banner_line;
    it->abandoned_command = before.command;
}

static void read_command(const struct hearing *at, str command)
{
    struct writer *it = at->writer;

    it->command = hash_str(0, command);
    /* A traced exec starts again under the same PID, with another command. */
    if (it->abandoned_command && it->abandoned_command != it->command)
        it->abandoned_line = 0;
    /* Arguments can hold secrets. */
    it->account.program = source_text(at->out, str_take_word(&command));
}

/* "ERROR SUMMARY: 2 errors from 2 contexts (suppressed: 0 from 0)" */
static void read_ending(const struct hearing *at, int64_t contexts)
{
    enum { MOST_UNLISTED_ERRORS = 1000 };
    struct writer *it = at->writer;
    struct account *account = &it->account;

    if (it->has_ended)
        return;
    account_end_check(account, at->books, at->out);
    if (it->heap_summary_line && !account->was_checked)
        source_problem(at->out, PROBLEM_INCONCLUSIVE, it->heap_summary_line,
                       "Valgrind made no leak check of process %" PRId64
                       "; run it with --leak-check=full",
                       it->pid);
    /* The count includes leaks, and what a parent had found, in this file or its own. */
    if (!at->books->errors && !account->had_losses && !it->has_own_file) {
        it->record.line = at->line;
        record_add_detail(&it->record, S("Valgrind counts errors that this log does not show"));
        for (int64_t i = 0; i < MIN(contexts, MOST_UNLISTED_ERRORS); i++)
            account_add_error(account, at->books, &it->record, S("Unlisted errors"), at->out);
        record_clear(&it->record);
    }
    account->is_whole = true;
    end_run(at);
    it->has_ended = true;
}

/* "   definitely lost: 3,200 bytes in 100 blocks" */
static bool read_total(const struct hearing *at, str text)
{
    struct account *account = &at->writer->account;
    struct amount amount;
    enum loss loss = 0;

    text = str_trim_left(text);
    while (loss < LOSS_COUNT && !str_take(&text, str_of(loss_words[loss])))
        loss++;
    if (loss == LOSS_COUNT || !str_take(&text, S(":")) || !take_figure(&text, &amount.bytes) ||
        !str_take(&text, S(" bytes in")) || !take_figure(&text, &amount.count))
        return false;
    if (!account->check.has_summary)
        account_open_summary(account, at->books, at->line, at->out);
    account->check.summary[loss] = amount;
    return true;
}

/* "   by 0x400577: main (leak.c:5)" or "   at 0x4C2DB8F: ??? (in /usr/lib/libfoo.so)" */
static bool read_frame(struct writer *it, str text)
{
    str function, place = {0}, file = {0}, number;
    uint64_t address;
    int64_t line = 0;

    text = str_trim(text);

    bool is_first = str_take(&text, S("at "));
    if (!(is_first || str_take(&text, S("by "))) || !pattern_take(&text, "0x%x: ", &address))
        return false;
    if (!it->record.line)
        return true;
    if (is_first)
        record_open_stack(&it->record, it->next_title);
    if (!str_take_suffix(&text, S(")")) || !str_cut(text, S(" (in /"), &function, &place))
        str_cut_last(text, S(" ("), &function, &place);
    else
        place = str_skip(text, function.len + 2);
    function = place.ptr ? function : text;
    if (str_cut_last(place, S(":"), &file, &number) && number_take(&number, &line))
        place = (str){0};
    record_add_frame(&it->record, address, function, place.len ? S("") : file, line,
                     str_take(&place, S("in ")) ? place : S(""));
    return true;
}

/* Returns false for words that may head a record. */
static bool read_landmark(const struct hearing *at, str text)
{
    struct writer *it = at->writer;
    int64_t contexts;

    if (str_take(&text, S("Command: "))) {
        read_command(at, text);
    } else if (str_starts(text, S("Parent PID: "))) {
        it->has_own_file = it->banner_line;
    } else if (str_starts(text, S("HEAP SUMMARY:"))) {
        account_end_check(&it->account, at->books, at->out);
        it->account.was_checked = false;
        it->heap_summary_line = at->line;
    } else if (str_starts(text, S("LEAK SUMMARY:")) ||
               str_starts(text, S("All heap blocks were freed"))) {
        account_open_summary(&it->account, at->books, at->line, at->out);
    } else if (pattern_take(&text, "ERROR SUMMARY: %g errors from %g contexts", NULL, &contexts)) {
        read_ending(at, contexts);
        return true;
    } else if (pattern_take(&text, "%g errors in context %g of", NULL, NULL)) {
        it->is_repeat = true;
        return true;
    } else {
        return false;
    }
    it->has_ended = false;
    return true;
}

static void report_stop(struct source *out, int64_t line, str words)
{
    source_problem(out, PROBLEM_TRUNCATED, line,
                   "Valgrind stopped before it could check the program (%.*s); mend that, "
                   "and run it again",
                   STR_ARG(str_head(str_trim(words), 200)));
}

static void read_message(const struct hearing *at, str text)
{
    struct writer *it = at->writer;
    bool is_indented = str_trim(text).len && char_is_blank(*text.ptr);

    if (str_starts(text, S("Memcheck, a memory error detector")) ||
        pattern_take(&(str){text.ptr, text.len}, "%s, a thread error detector", NULL) ||
        pattern_take(&(str){text.ptr, text.len}, "%s, a%sprofiler%$", NULL, NULL)) {
        read_banner(at, *text.ptr == 'M' && text.ptr[1] == 'e');
        return;
    }
    if (!it->is_other_tool &&
        (str_starts(text, S("Valgrind: I can't recover")) || str_starts(text, S("FATAL: ")) ||
         str_starts(str_trim_left(text), S("Valgrind's memory management: out of"))))
        report_stop(at->out, at->line, text);
    /* This one can stand between a fatal signal and its stack. */
    if (str_starts(text, S("Stack overflow in thread")))
        return;
    if (it->is_other_tool || (is_indented && (read_frame(it, text) || read_total(at, text))))
        return;
    if (is_indented) {
        it->next_title = it->record.stack_count ? stack_title_for(text) : it->next_title;
        if (it->record.line && !str_contains(text, S("Block was alloc'd at")))
            record_add_detail(&it->record, text);
        return;
    }
    end_record(at);
    if (!str_trim(text).len || read_landmark(at, text))
        return;
    it->record.line = at->line;
    it->next_title = char_is_digit(*text.ptr) ? "Allocated at" : "Happened at";
    buf_set(&it->headline, text);
    str_cut(text, S(" in loss record"), &text, NULL);
    record_add_detail(&it->record, text);
}

static bool read_prefixed(struct text_reader *reader, struct hearing at, str whole, uint64_t origin)
{
    str text = whole;
    int64_t pid;

    if (!take_prefix(&text, S("=="), &pid) || mention_only(whole, text))
        return false;

    size_t index =
        map_intern(&reader->index, hash_int(origin, (uint64_t)pid), reader->writers.count);
    if (index == reader->writers.count) {
        vec_push(&reader->writers, alloc_zeroed(1, sizeof(struct writer)));
        reader->writers.items[index]->pid = pid;
    }
    at.writer = reader->writers.items[index];
    read_message(&at, text);
    return true;
}

/* The stack of a "--4121--" warning or a "**4121**" message has the usual prefix, but no record. */
static void read_aside(struct text_reader *reader, str text, uint64_t origin)
{
    str fence = str_head(text, 2);
    int64_t pid;

    if ((!str_eq(fence, S("--")) && !str_eq(fence, S("**"))) || !take_prefix(&text, fence, &pid))
        return;

    size_t index = map_get(&reader->index, hash_int(origin, (uint64_t)pid));
    struct writer *it = index == MAP_ABSENT ? NULL : reader->writers.items[index];
    if (it && !it->record.stack_count && !is_error(buf_str(&it->headline), false))
        record_clear(&it->record);
}

/* "valgrind:  Fatal error at startup: a function redirection" */
static bool read_refusal(const struct line *line, struct source *out)
{
    static const char *const reasons[] = {
        "Fatal error at startup", "failed to start tool", "No such file or directory",
        "command not found",      "Permission denied",    "'impossible' happened",
        "Unknown option",         "Bad option",           "cannot execute binary file",
        "no program specified",   "failed in UME",        "Assertion '"};
    str text = line->text;

    if (!str_take(&text, S("valgrind: ")))
        return false;
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (str_contains(text, str_of(reasons[i]))) {
            report_stop(out, line->number, text);
            return true;
        }
    }
    return false;
}

bool text_read(struct text_reader *reader, struct books *books, const struct line *line,
               bool was_asleep, struct source *out)
{
    struct hearing at = {NULL, books, out, line->number - 1};

    /* With -q, a record's first frame can be the first thing that wakes us. */
    if (was_asleep && str_contains(line->text, S("==    at 0x")))
        read_prefixed(reader, at, line->previous(line), line->origin);
    at.line = line->number;
    read_aside(reader, line->text, line->origin);
    return read_prefixed(reader, at, line->text, line->origin) ||
           (line->triggers && read_refusal(line, out));
}

void text_finish(struct text_reader *reader, struct books *books, struct source *out)
{
    VEC_EACH (struct writer *const, writer, &reader->writers) {
        struct writer *it = *writer;
        int64_t unended_line = it->banner_line ? it->banner_line : it->heap_summary_line;

        end_run(&(struct hearing){it, books, out});
        if (unended_line)
            report_unended(out, unended_line, it->pid);
        free(it);
    }
    vec_release(&reader->writers);
    map_release(&reader->index);
}
