#include "record/write.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "base/text.h"
#include "record/reports.h"
#include "record/tests.h"
#include "record/unchecked.h"

struct writer {
    struct sink *sink;
    struct buf *out;
    struct frame_table table;
    size_t written_frames;
    bool has_checker;
    struct buf line, reports;
};

static void add_field(struct buf *line, const char *text)
{
    buf_add_char(line, '\t');
    text_add_clean(line, str_of(text));
}

static void add_number(struct buf *line, uint64_t number)
{
    buf_add_char(line, '\t');
    buf_add_int(line, (int64_t)number);
}

/* libtool's script executes .libs/lt-NAME. */
static const char *name_of(const struct program *program)
{
    str name = str_base_name(str_of(program->path));

    if (strstr(program->path, "/.libs/"))
        str_take(&name, S("lt-"));
    return name.ptr;
}

static void add_command(struct buf *line, const struct program *program)
{
    add_field(line, name_of(program));
    buf_printf(line, "\t%.0" PRIx64, program->arguments_key);
}

static void add_status(struct buf *line, int status)
{
    if (status == STATUS_UNSEEN || (WIFEXITED(status) && !WEXITSTATUS(status)))
        buf_add_char(line, '\t');
    else if (WIFEXITED(status))
        buf_printf(line, "\tended with status %d", WEXITSTATUS(status));
    else if (sigabbrev_np(WTERMSIG(status)))
        buf_printf(line, "\twas killed by SIG%s", sigabbrev_np(WTERMSIG(status)));
    else
        buf_printf(line, "\twas killed by signal %d", WTERMSIG(status));
}

static void add_stack(struct writer *writer, str *fields)
{
    frames_take_stack(&writer->table, fields);
    buf_add_char(&writer->line, '\t');
    VEC_EACH (const size_t, frame, &writer->table.stack) {
        buf_add_int(&writer->line, (int64_t)*frame);
        buf_add_char(&writer->line, ' ');
    }
}

/* A frame is written once, before the first line that names it. */
static void end_line(struct writer *writer)
{
    for (; writer->written_frames < writer->table.frames.list.count; writer->written_frames++) {
        const struct frame *frame = &writer->table.frames.list.items[writer->written_frames];

        buf_add(writer->out, S("frame"));
        add_number(writer->out, writer->written_frames);
        add_number(writer->out, (uint64_t)frame->line);
        add_field(writer->out, frame->function);
        add_field(writer->out, frame->file);
        add_field(writer->out, frame->module);
        buf_add_char(writer->out, '\n');
    }
    buf_add(writer->out, buf_str(&writer->line));
    buf_add_char(writer->out, '\n');
    writer->line.len = 0;
    sink_relieve(writer->sink);
}

static enum end end_of(const struct program *program)
{
    if (program->status != STATUS_UNSEEN && WIFSIGNALED(program->status))
        return END_DIED;
    if (program->status != STATUS_UNSEEN)
        return WEXITSTATUS(program->status) ? END_FAILED : END_PASSED;
    return program->exit == EXIT_ORDERLY || program->exit == EXIT_ABRUPT ? END_PASSED : END_UNSEEN;
}

/* The programs of one test, in the order of their starts. */
struct members {
    VEC(struct program *) list;
};

/* automake's driver says only FAIL of the child that it ran. */
static const struct program *decisive_program(const struct test *test,
                                              const struct members *members)
{
    VEC_EACH (struct program *const, program, &members->list) {
        if (test->stated == END_FAILED && (*program)->parent == test->first &&
            end_of(*program) == END_DIED)
            return *program;
    }
    return test->first;
}

/* What a status other than 0 means is the runner's to say, as with a test that should fail. */
static enum end end_of_test(const struct test *test, const struct program *decisive)
{
    enum end end = end_of(decisive);

    if (test->first->runner == RUNNER_AUTOMAKE && end != END_DIED)
        return test->stated;
    return end != END_FAILED ? end : test->name ? END_UNSEEN : END_PASSED;
}

static void write_test(struct writer *writer, const struct test *test,
                       const struct members *members)
{
    const struct program *decisive = decisive_program(test, members);

    buf_add(&writer->line, S("test"));
    add_field(&writer->line, test->name);
    add_command(&writer->line, test->first);
    add_number(&writer->line, test->job);
    add_field(&writer->line, end_names[end_of_test(test, decisive)]);
    add_status(&writer->line, decisive->status);
    add_field(&writer->line, test->rerun);
    end_line(writer);
    buf_add(writer->out, test->cases);
}

static void write_heap(struct writer *writer, const struct program *program)
{
    str fields = program->heap;
    struct heap_totals totals = heap_take_totals(&fields, &writer->table);

    buf_add(&writer->line, S("heap"));
    add_number(&writer->line, totals.peak_bytes);
    add_number(&writer->line, totals.allocations);
    add_number(&writer->line, totals.allocated_bytes);
    end_line(writer);
    while (fields.len) {
        struct site_figures site = heap_take_site(&fields);

        if (!site.peak_bytes) {
            frames_skip_stack(&fields);
            continue;
        }
        buf_add(&writer->line, S("peak"));
        add_number(&writer->line, site.peak_bytes);
        add_stack(writer, &fields);
        end_line(writer);
    }
}

static const char *checker_of(const struct program *program, bool has_checker)
{
    if (!has_checker || !program_is_chosen(program))
        return "";
    if (program->leak_check == CHECK_BY_VALGRIND)
        return "Valgrind";
    if (program->watch == WATCH_LOADED)
        return "loaded";
    return program->watch == WATCH_ASAN || program->watch == WATCH_NO_LEAK_CHECK ||
                   program->report_files.count
               ? "built in"
               : "none";
}

/* Its error or its test's death says already why it had no leak check. */
static bool has_other_message(const struct program *program)
{
    return program->exit == EXIT_UNSEEN &&
           (program->bad_free.len || program->report_files.count ||
            (program == program->test->first && end_of(program) == END_DIED));
}

static void write_program(struct writer *writer, const struct program *program)
{
    static const enum leak_check_state states[] = {[CHECK_UNSEEN] = LEAK_CHECK_UNSEEN,
                                                   [CHECK_OFF] = LEAK_CHECK_OFF,
                                                   [CHECK_DONE] = LEAK_CHECK_SEEN,
                                                   [CHECK_BY_VALGRIND] = LEAK_CHECK_SEEN};
    const char *checker = checker_of(program, writer->has_checker);
    /* A sanitizer that is linked statically checks by itself. */
    bool has_own_check = program->watch == WATCH_OWN_ALLOCATOR &&
                         str_contains(buf_str(&writer->reports), S("==Processing thread "));
    enum leak_check_state check = has_own_check ? LEAK_CHECK_SEEN : states[program->leak_check];

    buf_add(&writer->line, S("program"));
    add_command(&writer->line, program);
    add_field(&writer->line, end_names[end_of(program)]);
    add_field(&writer->line, checker);
    add_field(&writer->line, leak_check_names[check]);
    add_number(&writer->line, program->resident_peak_bytes);
    end_line(writer);
    if (*checker && check != LEAK_CHECK_SEEN && !has_other_message(program)) {
        struct reason reason = unchecked_reason(program);

        buf_add(&writer->line, S("unchecked"));
        if (reason.what)
            add_field(&writer->line, reason.what);
        else
            add_status(&writer->line, program->status);
        add_field(&writer->line, reason.remedy);
        end_line(writer);
    }
    if (program->heap.len && frames_is_stripped(&writer->table, str_of(program->path))) {
        buf_add(&writer->line, S("stripped"));
        end_line(writer);
    }
    if (program->heap.len)
        write_heap(writer, program);
}

static void write_bad_free(struct writer *writer, str fields)
{
    static const char *const names[FREE_COUNT] = {
        [FREE_INVALID] = "invalid", [FREE_DOUBLE] = "double", [FREE_OVERRUN] = "overrun"};

    frames_take_modules(&writer->table, &fields);
    buf_printf(&writer->line, "bad free\t%s", names[field_number(&fields) % FREE_COUNT]);
    add_stack(writer, &fields);
    add_stack(writer, &fields);
    end_line(writer);
}

static bool was_forked_by_death_test(struct frame_table *table, str fields)
{
    frames_take_modules(table, &fields);
    frames_take_stack(table, &fields);
    VEC_EACH (const size_t, frame, &table->stack) {
        if (str_contains(str_of(table->frames.list.items[*frame].function),
                         S("DeathTest::AssumeRole")))
            return true;
    }
    return false;
}

static void write_member(struct writer *writer, struct program *program)
{
    program->is_death_test |= (program->parent && program->parent->is_death_test) ||
                              was_forked_by_death_test(&writer->table, program->forked_at);
    writer->reports.len = 0;
    reports_add_files(&writer->reports, program, &writer->table);
    if (program->is_death_test) {
        if (program->bad_free.len || str_contains(buf_str(&writer->reports), S("==ERROR: "))) {
            buf_add(&writer->line, S("death test"));
            end_line(writer);
        }
        return;
    }
    reports_add_leaks(&writer->reports, program, &writer->table);
    if (program_is_chosen(program) || program == program->test->first ||
        (!writer->has_checker && !program->is_fork && program->resident_peak_bytes))
        write_program(writer, program);
    if (program->bad_free.len)
        write_bad_free(writer, program->bad_free);
    buf_add(writer->out, buf_str(&writer->reports));
}

void write_record(struct sink *sink, const struct history *history, bool has_checker, int status)
{
    struct writer writer = {sink, &sink->buf, .has_checker = has_checker};
    struct members *members = alloc_zeroed(history->tests.count + 1, sizeof *members);

    buf_printf(writer.out, "checker\t%s\n", has_checker ? "on" : "off");
    VEC_EACH (struct program *const, program, &history->programs) {
        if ((*program)->test)
            vec_push(&members[(*program)->test->number].list, *program);
    }
    for (size_t i = 0; i < history->tests.count; i++) {
        write_test(&writer, history->tests.items[i], &members[i]);
        VEC_EACH (struct program *const, program, &members[i].list)
            write_member(&writer, *program);
        vec_release(&members[i].list);
    }
    /* Without its end, a record proves nothing. */
    if (!history->is_damaged) {
        buf_add(&writer.line, S("end of the record"));
        add_status(&writer.line, status);
        end_line(&writer);
    }
    free(members);
    frames_release(&writer.table);
    buf_release(&writer.line);
    buf_release(&writer.reports);
}
