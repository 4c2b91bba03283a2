#include "analyzers/sanitizer/stream.h"

#include "analyzers/sanitizer/headline_read.h"
#include "base/hash.h"

/* UBSan prints no PID, so all its lines count as one process, which no PID can name. */
#define UNDEFINED_PID INT64_MIN

/* A line without a PID goes with the last fault. Gives NULL for a process that printed none. */
static struct sanitized_process *find_process(struct sanitizer_stream *stream, int64_t pid)
{
    return pid ? processes_find(&stream->processes, pid) : stream->faulty;
}

/* Without symbols, or through a null reference, ASan does not name the line that UBSan did. */
static void supersede_last_access(struct sanitizer_stream *stream)
{
    enum { SAME_ACCESS_LINES = 100 };
    const struct sanitizer_report *fault = &stream->current;
    int64_t distance = fault->record.line - stream->access_line;

    if (stream->access_site && distance > 0 && distance < SAME_ACCESS_LINES &&
        (!fault->site || (stream->is_null_access && str_eq(buf_str(&fault->what), S("SEGV")))))
        source_supersede(stream->log->out, hash_int(fault->test_key, stream->access_site));
}

static void end_current(struct sanitizer_stream *stream)
{
    struct sanitizer_report *report = &stream->current;
    bool is_leak = report->record.line && report->headline.type == HEADLINE_LEAK;

    if (report->record.line && report->headline.fault == FAULT_ERROR)
        supersede_last_access(stream);
    if (is_leak && !stream->overlap.is_shared)
        rechecks_note(&stream->checking->rechecks, report->record.addresses);

    uint64_t fingerprint = report_end(report, stream->log);
    if (is_leak)
        overlap_note_leak(&stream->overlap, fingerprint, report_stack_key(report));
}

/* Amid other reports it is not known whose a leak is, so each counts as a process of its own. */
static void begin_awaited_leak(struct sanitizer_stream *stream)
{
    struct overlap *overlap = &stream->overlap;

    end_current(stream);
    report_begin(&stream->current, &overlap->awaited_leak, stream->test, overlap->awaited_line);
    stream->current.process = overlap->is_shared ? ++stream->log->last_id : stream->check_id;
    stream->current.observation = *vec_last(&overlap->observations);
    if (rechecks_are_many(&stream->checking->rechecks))
        buf_set(&stream->current.record.detail,
                overlap->awaited_leak.is_direct ? S("Direct leak.") : S("Indirect leak."));
    if (overlap->is_shared)
        vec_push(&overlap->processes, stream->current.process);
}

static void end_stackless_leak(struct sanitizer_stream *stream)
{
    if (stream->overlap.awaited && !stream->overlap.is_shared) {
        begin_awaited_leak(stream);
        stream->overlap.awaited = 0;
    }
}

static void settle(struct sanitizer_stream *stream)
{
    struct overlap *overlap = &stream->overlap;
    bool is_lone_check = !overlap->is_shared && !overlap->has_fault;

    if (!overlap->first_line)
        return;
    end_stackless_leak(stream);
    if (overlap->is_shared || !overlap->has_fault)
        end_current(stream);
    if (overlap->promised.bytes > overlap->listed.bytes) {
        stream->current.process = stream->check_id;
        stream->current.observation = *vec_last(&overlap->observations);
        report_unlisted(&stream->current, amount_beyond(overlap->promised, overlap->listed),
                        overlap->first_line, stream->log);
    }

    bool is_whole = overlap_settle(overlap, stream->log->out);
    if (!stream->checking)
        return;

    struct rechecks *rechecks = &stream->checking->rechecks;
    if (is_whole && is_lone_check && rechecks->new_leaks.count)
        rechecks_close(rechecks, stream->check_id, false, &sanitizer_analyzer.tool,
                       stream->log->out);
    rechecks->new_leaks.count = 0;
}

static void open_check(struct sanitizer_stream *stream, int64_t pid, int64_t line)
{
    if (!stream->overlap.first_line)
        end_current(stream);
    else if (stream->checking)
        stream->checking->rechecks.new_leaks.count = 0;
    /* Without its first line a report has no PID, and is no later check of any process. */
    stream->checking = processes_get(&stream->processes, pid ? pid : -line);
    overlap_open(&stream->overlap, sanitized_observe(stream->checking, stream->log, line), false,
                 true, line);
    stream->check_id = ++stream->log->last_id;
    vec_push(&stream->overlap.processes, stream->check_id);
}

/* A helper process runs the check and names each thread. The first has the program's own PID. */
static void read_check(struct sanitizer_stream *stream, const struct headline *check, int64_t line)
{
    if (check->pid == stream->tracer && check->thread != stream->traced)
        return;
    stream->tracer = check->pid;
    stream->traced = check->thread;

    struct observation *observation =
        sanitized_observe(processes_get(&stream->processes, check->thread), stream->log, line);
    observation->end = END_PASSED;
    observation->leak_check = LEAK_CHECK_SEEN;
}

static void read_leak(struct sanitizer_stream *stream, const struct headline *headline,
                      int64_t line)
{
    struct overlap *overlap = &stream->overlap;

    if (!overlap->open_leaks)
        open_check(stream, 0, line);
    end_stackless_leak(stream);
    if (headline->type == HEADLINE_LEAK) {
        overlap_await_stack(overlap, headline, line);
        return;
    }
    amount_add(&overlap->promised, headline->amount);
    if (!--overlap->open_leaks && !overlap->open_faults)
        settle(stream);
}

static void close_fault(struct sanitizer_stream *stream)
{
    if (!--stream->overlap.open_faults && !stream->overlap.open_leaks)
        settle(stream);
}

static void report_silent_signal(struct sanitizer_stream *stream)
{
    source_saw(stream->log->out, &sanitizer_analyzer.tool);
    source_problem(stream->log->out, PROBLEM_INCONCLUSIVE, stream->signal_line,
                   "the sanitizer caught a deadly signal and could not report on it, as when it "
                   "crashes at start-up; lower vm.mmap_rnd_bits to 28, or run under setarch -R");
}

/* A few threads may crash at once, but hundreds of signals are a sanitizer that could not start. */
static void answer_signal(struct sanitizer_stream *stream, struct headline *fault)
{
    enum { MOST_SIGNALS_OF_A_CRASH = 64 };

    if (stream->signal_count > MOST_SIGNALS_OF_A_CRASH)
        report_silent_signal(stream);
    if (stream->is_signal_explained && str_eq(fault->what, S("ABRT")))
        fault->fault = FAULT_CRASH;
    stream->signal_count = 0;
    stream->is_signal_explained = false;
}

static void open_fault(struct sanitizer_stream *stream, struct headline fault, int64_t line)
{
    bool has_end = fault.type == HEADLINE_FAULT && fault.form != FORM_LINE;
    /* A fault of one line must not disturb a report that another process is printing. */
    bool is_aside = !has_end && stream->overlap.first_line;
    struct sanitizer_report *report = is_aside ? &stream->aside : &stream->current;

    if (!is_aside) {
        end_stackless_leak(stream);
        end_current(stream);
    }
    report_end(&stream->aside, stream->log);
    if (fault.is_fatal)
        answer_signal(stream, &fault);
    stream->faulty =
        processes_get(&stream->processes, fault.pid || fault.form == FORM_GO ? fault.pid : -line);

    struct sanitized_process *process = stream->faulty;
    if (fault.fault == FAULT_OOM && !has_end && sanitized_has_run_out(process, line))
        return;
    process->oom_line = fault.fault == FAULT_OOM ? line : 0;
    report_begin(report, &fault, stream->test, line);
    report->observation = sanitized_observe(process, stream->log, line);
    report->process = process->id;
    if (fault.is_fatal)
        sanitized_cut_short(process, fault.fault == FAULT_CRASH
                                         ? source_format(stream->log->out, "ended with \"%.*s\"",
                                                         STR_ARG(fault.what))
                                         : "was ended by its sanitizer");
    if (is_aside)
        report_end(report, stream->log);
    else if (!has_end)
        end_current(stream);
    if (!has_end)
        return;
    overlap_open(&stream->overlap, report->observation, true,
                 fault.is_fatal || report_kind(stream->log, fault.fault) != KIND_NOTE, line);
    vec_push(&stream->overlap.processes, report->process);
}

static void read_abort(struct sanitizer_stream *stream, struct sanitized_process *process)
{
    struct sanitizer_report *report = &stream->current;

    /* If another report has begun meanwhile, the fault can no longer be marked as the cause. */
    if (process->observation && report->record.line &&
        report->observation == process->observation && report->headline.type == HEADLINE_FAULT) {
        report->headline.is_fatal = true;
        sanitized_cut_short(process, "was ended by its sanitizer");
    }
    /* With print_summary=0 nothing else ends a fault. */
    if (stream->overlap.open_faults == 1 && !stream->overlap.is_shared &&
        report->process == process->id)
        close_fault(stream);
    stream->signal_count = 0;
}

static void read_undefined(struct sanitizer_stream *stream, const struct headline *headline,
                           int64_t line)
{
    struct sanitizer_report *report = &stream->aside;
    struct sanitized_process *process = processes_get(&stream->processes, UNDEFINED_PID);

    report_end(report, stream->log);
    report_begin(report, headline, stream->test, line);
    report->observation = sanitized_observe(process, stream->log, line);
    report->process = process->id;
    if (headline->is_fatal)
        sanitized_cut_short(process, "was ended by its sanitizer");
    stream->access_site = headline->fault == FAULT_ERROR ? report->site : 0;
    stream->access_line = line;
    stream->is_null_access = str_contains(headline->what, S("null"));
    stream->is_undefined_stack = !stream->overlap.first_line;
    stream->undefined_frames = 0;
    /* Its stack could be taken for that of the fault which another process is printing. */
    stream->overlap.is_shared |= stream->overlap.open_faults > 0;
}

static void read_refusal(struct sanitizer_stream *stream, const struct headline *headline,
                         int64_t line)
{
    if (sanitized_has_run_out(find_process(stream, headline->pid), line))
        return;
    stream->signal_count = 0;
    source_saw(stream->log->out, &sanitizer_analyzer.tool);
    source_problem(stream->log->out, PROBLEM_INCONCLUSIVE, line,
                   "the sanitizer could not check the program (%.*s); %s",
                   STR_ARG(str_head(headline->words, 200)), headline->remedy);
}

static void read_headline(struct sanitizer_stream *stream, const struct headline *headline,
                          int64_t line)
{
    struct sanitized_process *process = find_process(stream, headline->pid);

    stream->is_undefined_stack = false;
    switch (headline->type) {
    case HEADLINE_CHECK:
        read_check(stream, headline, line);
        break;
    case HEADLINE_LEAKS:
        open_check(stream, headline->pid, line);
        break;
    case HEADLINE_LEAK:
    case HEADLINE_LEAK_SUMMARY:
        read_leak(stream, headline, line);
        break;
    case HEADLINE_FAULT_SUMMARY:
    case HEADLINE_FAULT:
        /* A summary alone is all that is left in a log that keeps only its last lines. */
        if (headline->type == HEADLINE_FAULT_SUMMARY && stream->overlap.open_faults)
            close_fault(stream);
        else if (headline->what.len)
            open_fault(stream, *headline, line);
        break;
    case HEADLINE_UNDEFINED:
        read_undefined(stream, headline, line);
        break;
    case HEADLINE_SIGNAL:
        if (!stream->overlap.open_faults && !stream->signal_count++)
            stream->signal_line = line;
        stream->is_signal_explained = headline->fault == FAULT_CRASH;
        break;
    case HEADLINE_ABORTING:
        if (process)
            read_abort(stream, process);
        break;
    case HEADLINE_EXIT:
        /* TSan's count has no PID, and may follow UBSan's lines alone. */
        process = process ? process : processes_find(&stream->processes, UNDEFINED_PID);
        if (process && process->observation)
            process->observation->end = END_PASSED;
        break;
    case HEADLINE_REFUSAL:
        read_refusal(stream, headline, line);
        break;
    }
}

/* UBSan's stack begins at its site, and its frames follow one another. */
static bool take_undefined_frame(struct sanitizer_stream *stream, struct printed_frame *frame)
{
    struct sanitizer_report *report = &stream->aside;

    if (!report->record.line || frame->number != stream->undefined_frames)
        return stream->is_undefined_stack = false;
    printed_frame_split(frame);
    if (!frame->number && frame->line)
        stream->is_undefined_stack = report_starts_at(report, frame);
    if (!stream->is_undefined_stack)
        return false;
    stream->overlap.has_mixed_frames |= stream->overlap.first_line && stream->overlap.next_frame;
    stream->undefined_frames++;
    report_add_frame(report, frame);
    return true;
}

static void read_frame(struct sanitizer_stream *stream, struct printed_frame *frame)
{
    if (take_undefined_frame(stream, frame) || !stream->overlap.first_line)
        return;

    enum frame_owner owner = overlap_frame(&stream->overlap, frame->number);
    if (owner == OWNER_AWAITED_LEAK)
        begin_awaited_leak(stream);
    if (owner == OWNER_UNKNOWN)
        end_current(stream);
    if (stream->current.record.line)
        report_add_frame(&stream->current, frame);
}

/* Returns whether the line is surely a part of a fault's report. */
static bool read_words(struct sanitizer_stream *stream, str text)
{
    struct sanitizer_report *report = &stream->current;

    if (!report->record.line || report->headline.type != HEADLINE_FAULT)
        return false;
    /* MSan's word for ABORTING. */
    if (str_ends(text, S("Exiting")))
        read_abort(stream, find_process(stream, 0));
    if (!stream->overlap.open_faults)
        return false;
    /* TSan prints no summary of a report whose first stack it has lost, and Go none at all. */
    if (str_ends(text, S("==================")) && !str_ends(text, S("===================")) &&
        (report->headline.form == FORM_GO ||
         (report->record.stack_count && !report->record.traces[0].frames.count))) {
        close_fault(stream);
        return true;
    }
    return report_add_words(report, text);
}

bool stream_read(struct sanitizer_stream *stream, const struct line *line)
{
    const struct test_try *test = record_test_process(stream->log->out, line->number);
    struct headline headline;
    struct printed_frame frame;

    if (test != stream->test)
        stream_end(stream);
    stream->test = test;
    if (line->number > stream->last_line + 1)
        stream->overlap.next_frame = 0;
    stream->last_line = line->number;
    if (line->triggers && headline_read(&headline, line)) {
        read_headline(stream, &headline, line->number);
        return headline.type != HEADLINE_CHECK;
    }
    if ((stream->overlap.first_line || stream->aside.record.line) &&
        printed_frame_read(&frame, line->text))
        read_frame(stream, &frame);
    else
        return read_words(stream, line->text);
    return true;
}

void stream_end(struct sanitizer_stream *stream)
{
    report_end(&stream->aside, stream->log);
    settle(stream);
    end_current(stream);
    if (stream->signal_count)
        report_silent_signal(stream);
    processes_release(&stream->processes);
    report_release(&stream->current);
    report_release(&stream->aside);
    *stream = (struct sanitizer_stream){stream->log};
}
