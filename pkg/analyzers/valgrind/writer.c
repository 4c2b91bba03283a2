#include "analyzers/valgrind/writer.h"

#include <inttypes.h>

#include "analyzers/common/valgrind_frame.h"
#include "base/hash.h"
#include "base/pattern.h"

struct text_position {
    struct text_writer *writer;
    struct memcheck_log *log;
    struct source *out;
    int64_t line;
};

static bool starts_with_any(str text, const char *const *words)
{
    while (*words && !str_starts(text, str_of(*words)))
        words++;
    return *words;
}

/* Any other words with a stack are an error, so that a newer Valgrind cannot slip one past. */
static bool is_error(str headline, bool has_stack)
{
    /* The last only explain a record of Helgrind or DRD. */
    static const char *const others[] = {
        "Warning",        "WARNING",       "valgrind:",      "(action ",   "More than ", "Lock at ",
        "This conflicts", "Other segment", "Required order", "Address 0x", NULL};

    return is_error_headline(headline) ||
           (has_stack && !starts_with_any(headline, others) &&
            !str_ends(headline, S(" was created")) && !str_ends(headline, S("observed at:")));
}

/* With -q, no banner says that Helgrind or DRD is the tool. */
static bool is_of_threads(const struct text_writer *writer, str headline)
{
    static const char *const words[] = {"Thread #",          "Observed (incorrect)", "Mutex ",
                                        "Recursive locking", "Destroying locked",    NULL};

    return writer->process.finds_races || is_race_headline(headline) ||
           starts_with_any(headline, words);
}

static void add_error(struct text_writer *writer, str headline)
{
    if (str_starts(headline, S("Open "))) {
        if (!writer->ignores_descriptors)
            process_add_error(&writer->process, &writer->record, headline);
    } else if (is_of_threads(writer, headline)) {
        process_add_race(&writer->process, &writer->record, headline);
    } else {
        process_add_error(&writer->process, &writer->record, headline);
    }
}

static void end_record(const struct text_position *at)
{
    struct text_writer *writer = at->writer;
    struct record *record = &writer->record;
    str headline = buf_str(&writer->headline);
    struct loss_record loss;

    if (!record->line)
        return;
    if (writer->is_repeat)
        writer->is_repeat = false;
    else if (loss_record_read(&loss, headline))
        process_add_leak(&writer->process, record, &loss);
    else if (is_failed_new(headline))
        process_add_failed_new(&writer->process, record);
    else if (str_starts(headline, S("Process terminating")))
        process_add_signal(&writer->process, record);
    else if (is_error(headline, record->stack_count))
        add_error(writer, headline);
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

static void end_run(const struct text_position *at, enum report_end end)
{
    struct text_writer *writer = at->writer;

    end_record(at);
    if (writer->abandoned_line)
        report_unended(at->out, writer->abandoned_line, writer->pid);
    at->log->running -= writer->banner_line != 0;
    writer->process.pid = writer->pid;
    process_close(&writer->process, end);
    record_release(&writer->record);
    buf_release(&writer->headline);
    *writer = (struct text_writer){{at->log}, .pid = writer->pid, .test = writer->test};
}

static void read_banner(const struct text_position *at, str banner)
{
    struct text_writer *writer = at->writer, before = *writer;
    bool is_checker = str_contains(banner, S(" error detector"));

    end_run(at, REPORT_QUIET);
    writer->process.finds_races = str_contains(banner, S(" thread error"));
    if (is_checker)
        process_observe(&writer->process, at->line);
    writer->is_other_tool = !is_checker;
    writer->process.is_one_process = is_checker;
    writer->banner_line = is_checker ? at->line : 0;
    at->log->running += is_checker;
    writer->abandoned_line = before.banner_line;
    writer->abandoned_command = before.command;
}

/* Valgrind puts a backslash before a word's blanks and angle brackets. Takes up to a bare `end`. */
static void take_unescaped(str *command, char end, struct buf *text)
{
    while (command->len && *command->ptr != end) {
        if (command->len > 1 && *command->ptr == '\\')
            *command = str_skip(*command, 1);
        buf_add_char(text, *command->ptr);
        *command = str_skip(*command, 1);
    }
}

static void read_command(const struct text_position *at, str command)
{
    struct text_writer *writer = at->writer;
    struct buf words = {0};

    writer->command = hash_str(0, command);
    /* A traced exec starts again under the same PID, with another command. */
    if (writer->abandoned_command && writer->abandoned_command != writer->command)
        writer->abandoned_line = 0;
    /* Arguments can hold secrets, so only their hash is kept. */
    take_unescaped(&command, ' ', &words);
    writer->process.program = source_text(at->out, buf_str(&words));
    words.len = 0;
    take_unescaped(&command, '\n', &words);
    process_name(&writer->process, buf_str(&words));
    buf_release(&words);
}

/* "ERROR SUMMARY: 2 errors from 2 contexts (suppressed: 0 from 0)" */
static void read_ending(const struct text_position *at, int64_t contexts)
{
    enum { MOST_UNLISTED_ERRORS = 1000 };
    struct text_writer *writer = at->writer;
    struct memcheck_process *process = &writer->process;

    if (writer->has_ended)
        return;
    process_end_check(process);
    if (writer->heap_summary_line && !process->was_checked)
        source_problem(at->out, PROBLEM_INCONCLUSIVE, writer->heap_summary_line,
                       "Valgrind made no leak check of process %" PRId64
                       "; run it with --leak-check=full",
                       writer->pid);
    /* The count includes leaks, and what a parent had found, in this file or its own. */
    if (!at->log->errors && !process->had_losses && !writer->has_own_file) {
        for (int64_t i = 0; i < MIN(contexts, MOST_UNLISTED_ERRORS); i++) {
            writer->record.line = at->line;
            record_add_detail(&writer->record,
                              S("Valgrind counts errors that this log does not show"));
            process_add_error(process, &writer->record, S("Unlisted errors"));
        }
    }
    process_observe(process, at->line);
    end_run(at, REPORT_ENDED);
    writer->has_ended = true;
}

/* "   definitely lost: 3,200 bytes in 100 blocks" */
static bool read_total(const struct text_position *at, str text)
{
    struct memcheck_process *process = &at->writer->process;
    struct amount amount;
    enum loss loss = 0;

    text = str_trim_left(text);
    if (pattern_take(&text, "total heap usage: %g allocs, %g frees, %g bytes", &amount.count, NULL,
                     &amount.bytes)) {
        process_add_heap_usage(process, amount, at->line);
        return true;
    }
    while (loss < LOSS_COUNT && !str_take(&text, str_of(loss_words[loss])))
        loss++;
    if (loss == LOSS_COUNT || !str_take(&text, S(":")) || !take_figure(&text, &amount.bytes) ||
        !str_take(&text, S(" bytes in")) || !take_figure(&text, &amount.count))
        return false;
    if (!process->check.has_summary)
        process_open_summary(process, at->line);
    process->check.summary[loss] = amount;
    return true;
}

/* "   by 0x400577: main (leak.c:5)" or "   at 0x4C2DB8F: ??? (in /usr/lib/libfoo.so)" */
static bool read_frame(struct text_writer *writer, str text)
{
    struct valgrind_frame frame;

    text = str_trim(text);

    bool is_first = str_take(&text, S("at "));
    if (!(is_first || str_take(&text, S("by "))) || !valgrind_frame_read(text, &frame))
        return false;
    if (!writer->record.line)
        return true;
    if (is_first)
        record_open_stack(&writer->record, writer->next_title);
    record_add_frame(&writer->record, frame.address, frame.function, frame.file, frame.line,
                     frame.module);
    return true;
}

/* Returns false for words that may head a record. */
static bool read_heading(const struct text_position *at, str text)
{
    struct text_writer *writer = at->writer;
    int64_t contexts, major, minor;

    if (str_take(&text, S("Command: "))) {
        read_command(at, text);
    } else if (pattern_take(&text, "Using Valgrind-%g.%g", &major, &minor)) {
        /* Before 3.24, what --track-fds finds is no error, and is not in the XML. */
        writer->ignores_descriptors = major == 3 && minor < 24;
    } else if (pattern_take(&text, "Parent PID: %d", &writer->process.parent_pid)) {
        writer->has_own_file = writer->banner_line;
    } else if (str_starts(text, S("HEAP SUMMARY:"))) {
        process_end_check(&writer->process);
        writer->process.was_checked = false;
        writer->heap_summary_line = at->line;
    } else if (str_starts(text, S("LEAK SUMMARY:")) ||
               str_starts(text, S("All heap blocks were freed"))) {
        process_open_summary(&writer->process, at->line);
        /* A whole report of a full check lists each kind of loss that was asked for. */
        writer->process.check.hides_possible = writer->banner_line && writer->heap_summary_line;
    } else if (str_starts(text, S("Rerun with --leak-check=full"))) {
        writer->process.check.hides_possible = false;
    } else if (pattern_take(&text, "ERROR SUMMARY: %g errors from %g contexts", NULL, &contexts)) {
        read_ending(at, contexts);
        return true;
    } else if (str_starts(text, S("Exit program on first error"))) {
        process_report_early_exit(&writer->process, at->line);
        end_run(at, REPORT_CUT);
    } else if (pattern_take(&text, "%g errors in context %g of", NULL, NULL)) {
        writer->is_repeat = true;
        return true;
    } else {
        return false;
    }
    writer->has_ended = false;
    return true;
}

static void report_stop(struct source *out, int64_t line, str words)
{
    source_problem(out, PROBLEM_TRUNCATED, line,
                   "Valgrind stopped before it could check the program (%.*s); mend that, "
                   "and run it again",
                   STR_ARG(str_head(str_trim(words), 200)));
}

/* Helgrind's report of a race has blank lines, and words that are not indented. */
static bool continues_race(struct text_writer *writer, str text)
{
    if (!writer->record.line || !is_race_headline(buf_str(&writer->headline)))
        return false;
    if (str_starts(text, S("This conflicts")))
        writer->next_title = stack_title_for(text);
    return str_starts(text, S("This conflicts")) || str_starts(text, S("Locks held")) ||
           (!str_trim(text).len && writer->record.stack_count == 1);
}

static void read_message(const struct text_position *at, str text)
{
    struct text_writer *writer = at->writer;
    bool is_indented = str_trim(text).len && char_is_blank(*text.ptr);

    if (str_starts(text, S("Memcheck, a memory error detector")) ||
        pattern_take(&(str){text.ptr, text.len}, "%s, a thread error detector", NULL) ||
        str_starts(text, S("DHAT, a dynamic heap")) ||
        pattern_take(&(str){text.ptr, text.len}, "%s, a%sprofiler%$", NULL, NULL)) {
        read_banner(at, text);
        return;
    }
    if (!writer->is_other_tool &&
        (str_starts(text, S("Valgrind: I can't recover")) || str_starts(text, S("FATAL: ")) ||
         str_starts(str_trim_left(text), S("Valgrind's memory management: out of"))))
        report_stop(at->out, at->line, text);
    /* This one can stand between a fatal signal and its stack. */
    if (str_starts(text, S("Stack overflow in thread")))
        return;
    if (writer->is_other_tool || continues_race(writer, text) ||
        (is_indented && (read_frame(writer, text) || read_total(at, text))))
        return;
    if (is_indented) {
        writer->next_title =
            writer->record.stack_count ? stack_title_for(text) : writer->next_title;
        if (writer->record.line && !str_contains(text, S("Block was alloc'd at")))
            record_add_detail(&writer->record, text);
        return;
    }
    end_record(at);
    if (pattern_take(&(str){text.ptr, text.len},
                     "More than %g %w errors detected.  I'm not reporting", NULL, NULL))
        source_problem(at->out, PROBLEM_INCONCLUSIVE, at->line,
                       "Valgrind stopped reporting errors here; run it with --error-limit=no");
    if (str_starts(text, S("valgrind: Unrecognised instr"))) {
        process_observe(&writer->process, at->line);
        writer->process.met_unknown_instruction = true;
    }
    if (!str_trim(text).len || read_heading(at, text))
        return;
    writer->record.line = at->line;
    writer->next_title = char_is_digit(*text.ptr) ? "Allocated at" : "Happened at";
    buf_set(&writer->headline, text);
    str_cut(text, S(" in loss record"), &text, NULL);
    record_add_detail(&writer->record, text);
}

/* "valgrind:  Fatal error at startup: a function redirection" */
bool writer_read_refusal(const struct line *line, struct source *out)
{
    static const char *const reasons[] = {"Fatal error at startup",
                                          "failed to start tool",
                                          "No such file or directory",
                                          "command not found",
                                          "Permission denied",
                                          "'impossible' happened",
                                          "Unknown option",
                                          "Bad option",
                                          "cannot execute binary file",
                                          "no program specified",
                                          "fatal error: ",
                                          "bad ELF magic",
                                          "wrong ELF executable",
                                          "m_ume.c: ",
                                          "could not execute",
                                          "executable is not for",
                                          "executable has wrong",
                                          "not an executable",
                                          "Cannot create",
                                          "cannot initialize data",
                                          "bad interpreter",
                                          "Is a directory",
                                          "is a directory",
                                          "You cannot run",
                                          "failed in UME",
                                          "Assertion '"};
    str text = str_trim_left(line->text);

    /* A script's "Checking parser... " may come first. Behind other words it is a file's name. */
    if (!str_take(&text, S("valgrind: ")) && !str_cut(text, S("..valgrind: "), NULL, &text) &&
        !str_cut(text, S(".. valgrind: "), NULL, &text))
        return false;
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (str_contains(text, str_of(reasons[i]))) {
            report_stop(out, line->number, text);
            return true;
        }
    }
    return false;
}

void writer_read(struct text_writer *writer, str text, int64_t line)
{
    struct memcheck_log *log = writer->process.log;
    struct text_position at = {writer, log, log->out, line};
    const struct test_try *test = record_test_process(log->out, line);

    /* Containers give the processes of different tests one PID. */
    if (test != writer->test && writer->test && !writer->banner_line)
        end_run(&at, REPORT_QUIET);
    writer->test = test;
    read_message(&at, text);
}

void writer_note_aside(struct text_writer *writer)
{
    str headline = buf_str(&writer->headline);

    if (!writer->record.stack_count && !is_error(headline, false) && !is_failed_new(headline))
        record_clear(&writer->record);
}

void writer_finish(struct text_writer *writer)
{
    struct memcheck_log *log = writer->process.log;
    int64_t unended_line = writer->banner_line ? writer->banner_line : writer->heap_summary_line;
    bool is_cut = unended_line || (writer->record.line && !writer->process.met_unknown_instruction);

    end_run(&(struct text_position){writer, log, log->out}, is_cut ? REPORT_CUT : REPORT_QUIET);
    if (unended_line)
        report_unended(log->out, unended_line, writer->pid);
}
