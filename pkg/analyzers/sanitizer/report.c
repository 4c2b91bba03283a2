#include "analyzers/sanitizer/report.h"

#include "analyzers/common/death_test.h"
#include "analyzers/sanitizer/tools.h"
#include "analyzers/sanitizer/undefined.h"
#include "base/hash.h"
#include "base/pattern.h"

enum finding_kind report_kind(const struct sanitizer_log *log, enum fault_class fault)
{
    if (fault <= FAULT_RACE)
        return log->fails_on[fault] ? KIND_ERROR : KIND_NOTE;
    return fault == FAULT_ERROR ? KIND_ERROR : fault == FAULT_OOM ? KIND_OOM : KIND_NOTE;
}

void report_begin(struct sanitizer_report *report, const struct headline *headline,
                  const struct test_try *test, int64_t line)
{
    struct record *record = &report->record;
    str words = headline->words;

    record_clear(record);
    record->line = line;
    report->headline = *headline;
    report->site = 0;
    report->test_key =
        headline->type == HEADLINE_LEAK ? 0 : hash_str(0, str_of(test ? test->name : NULL));
    report->go_function.len = report->places.len = report->place_count = 0;
    if (headline->type == HEADLINE_LEAK) {
        buf_printf(&record->detail, "%s leak of %s in %s object%s.",
                   headline->is_direct ? "Direct" : "Indirect",
                   units_bytes(headline->amount.bytes).text,
                   units_count(headline->amount.count).text, text_plural(headline->amount.count));
        return;
    }
    buf_set(&report->what, headline->what);
    if (*report->what.ptr >= 'a' && *report->what.ptr <= 'z')
        *report->what.ptr = (char)(*report->what.ptr - 'a' + 'A');
    report->next_title = headline->fault == FAULT_OOM ? "Asked for at" : "Happened at";
    str_cut(words, S(" at pc "), &words, NULL);
    str_cut(words, S(" (pc "), &words, NULL);
    record_add_detail(record, words);
    if (headline->type == HEADLINE_UNDEFINED) {
        buf_set(&report->message, headline->words);
        record->key = undefined_key(headline->file, headline->words);
        report->site = undefined_site(headline->file, headline->line);
        record_open_stack(record, report->next_title);
        record_add_frame(record, 0, S(""), headline->file, headline->line, S(""));
    }
}

bool report_starts_at(struct sanitizer_report *report, const struct printed_frame *frame)
{
    const struct trace *trace = &report->record.traces[0];
    uint64_t site = undefined_site(frame->file, frame->line);

    /* The program's unfinished output may touch a name that has no folder. */
    if (site != report->site && frame->line == report->headline.line && trace->frames.count &&
        frame->file.len &&
        str_ends(str_of(trace->frames.items->file), str_base_name(frame->file)) &&
        !str_contains(str_of(trace->frames.items->file), S("/"))) {
        report->record.key = undefined_key(frame->file, buf_str(&report->message));
        report->site = site;
    }
    return site == report->site;
}

void report_add_frame(struct sanitizer_report *report, struct printed_frame *frame)
{
    struct record *record = &report->record;
    enum headline_type type = report->headline.type;

    if (type == HEADLINE_LEAK && report->place_count++ <= TRACE_DEEPEST) {
        record->addresses = hash_int(record->addresses, frame->address);
        buf_add(&report->places, frame->place);
        buf_add_char(&report->places, '\n');
    }
    if (type == HEADLINE_LEAK || report->headline.form == FORM_NO_STACK)
        return;
    printed_frame_split(frame);
    /* UBSan's stack takes the place of the site that stood for it. */
    if (type == HEADLINE_UNDEFINED && !frame->file.len)
        return;
    if (type == HEADLINE_UNDEFINED && !frame->number)
        trace_clear(&record->traces[0]);
    if (!record->stack_count || (!frame->number && type == HEADLINE_FAULT))
        record_open_stack(record, report->next_title);
    if (!report->site && record->stack_count == 1 && frame->line)
        report->site = undefined_site(frame->file, frame->line);
    record_add_frame(record, frame->address, frame->function, frame->file, frame->line,
                     frame->module);
}

static const char *title_for(const struct sanitizer_report *report, str words)
{
    if (str_contains(words, S("freed by")))
        return "Freed at";
    if (str_contains(words, S("allocated by")))
        return "Allocated at";
    if (str_starts(words, S("Previous ")))
        return report->headline.fault == FAULT_RACE ? "Raced with" : "Freed at";
    return str_contains(words, S("created by")) || str_ends(words, S("created at:")) ? "Created at"
                                                                                     : "See also";
}

/* "main.(*Cache).Put()", and on the next line "/src/cache.go:41 +0x64" */
static bool add_go_line(struct sanitizer_report *report, str text)
{
    str file = text;
    int64_t line;

    str_cut_last(file, S(" +0x"), &file, NULL);
    if (report->go_function.len && printed_frame_take_line(&file, &line)) {
        record_add_frame(&report->record, 0, buf_str(&report->go_function), file, line, S(""));
        report->go_function.len = 0;
    } else if (str_ends(text, S("()"))) {
        buf_set(&report->go_function, text);
    } else if (str_ends(text, S(":")) && str_contains(text, S("oroutine"))) {
        if (report->record.stack_count < 2)
            record_add_detail(&report->record, text);
        record_open_stack(&report->record, report->record.stack_count ? title_for(report, text)
                                                                      : report->next_title);
    } else {
        return false;
    }
    return true;
}

bool report_add_words(struct sanitizer_report *report, str text)
{
    struct record *record = &report->record;

    if (report->headline.type != HEADLINE_FAULT)
        return false;
    text = str_trim(text);
    if (report->headline.form == FORM_GO)
        return add_go_line(report, text);
    if (str_starts(text, S("[failed to restore the stack"))) {
        record_open_stack(record, report->next_title);
        return true;
    }

    bool is_access = str_starts(text, S("READ of size")) || str_starts(text, S("WRITE of size")) ||
                     pattern_take(&(str){text.ptr, text.len}, "0x%x is located", NULL);
    if (is_access || str_starts(text, S("Location is ")) ||
        (str_contains(text, S(" of size ")) && str_ends(text, S(":"))))
        record_add_detail(record, text);
    if (record->stack_count && !is_access)
        report->next_title = title_for(report, text);
    return false;
}

/* Whether this process has shown the same before. Timing decides how often a race is reported. */
static bool is_repeat(struct sanitizer_report *report, struct sanitizer_log *log)
{
    enum fault_form form = report->headline.form;
    uint64_t key = hash_str((uint64_t)report->process, buf_str(&report->what));

    if (form == FORM_PAIR || form == FORM_GO) {
        record_order_pair(&report->record, log->wrappers);
        return !map_add(&log->counted, hash_int(key, report->record.key));
    }
    if (report->headline.type != HEADLINE_UNDEFINED)
        return false;
    /* GCC checks the bounds of one access, and then the size of its object. */
    if (report->headline.fault == FAULT_ERROR)
        key = (uint64_t)report->process;
    else
        key = hash_int(key, (uint64_t)report->headline.column);
    return !map_add(&log->counted, hash_int(key, report->site));
}

static const struct tool *finder_of(const struct headline *headline, str what)
{
    if (headline->type == HEADLINE_UNDEFINED)
        return &ubsan_tool;
    if (headline->fault == FAULT_RACE)
        return &tsan_tool;
    return str_eq_nocase(what, S("use-of-uninitialized-value")) ? &msan_tool : NULL;
}

static struct occurrence occurrence_of(const struct sanitizer_report *report,
                                       const struct sanitizer_log *log)
{
    const struct headline *headline = &report->headline;
    const struct metric *metrics = sanitizer_analyzer.tool.metrics;
    struct occurrence occurrence = {
        {&sanitizer_analyzer.tool, KIND_LEAK},
        .process = report->process,
        headline->amount.count,
        headline->amount.bytes,
        .adds = {{&metrics[SANITIZER_LEAKED_BYTES], headline->amount.bytes}},
        .observation = report->observation};

    occurrence.cause.is_indirect = headline->type == HEADLINE_LEAK && !headline->is_direct;
    if (headline->type == HEADLINE_LEAK)
        return occurrence;

    enum finding_kind kind = occurrence.cause.kind = report_kind(log, headline->fault);
    occurrence.cause.found_by = finder_of(headline, buf_str(&report->what));
    if (kind == KIND_NOTE && occurrence.cause.found_by)
        occurrence.cause.advice = "To fail on such reports, give memgate.yml "
                                  "analyzers: {sanitizer: {fail_on: [undefined, race]}}";
    occurrence.count = 1;
    occurrence.is_fatal = headline->is_fatal && kind != KIND_NOTE;
    occurrence.adds[0] =
        kind == KIND_NOTE
            ? (struct measure){0}
            : (struct measure){&metrics[kind == KIND_OOM ? SANITIZER_OOMS : SANITIZER_ERRORS], 1};
    return occurrence;
}

uint64_t report_stack_key(const struct sanitizer_report *report)
{
    return hash_str(report->headline.is_direct, buf_str(&report->places));
}

static uint64_t add_leak(struct sanitizer_report *report, struct sanitizer_log *log)
{
    struct record *record = &report->record;
    struct occurrence occurrence = occurrence_of(report, log);

    record->text_key = hash_int(report_stack_key(report), (uintptr_t)&sanitizer_analyzer);

    uint64_t fingerprint = record_report_again(record, occurrence, log->out);
    if (fingerprint)
        return fingerprint;
    if (!report->headline.is_direct)
        occurrence.cause.advice = "Only other leaked blocks point to this one, so mend the direct "
                                  "leaks first. If there is none, break the cycle that they form.";
    if (report->place_count)
        record_open_stack(record, "Allocated at");
    for (str places = buf_str(&report->places); places.len;) {
        struct printed_frame frame = {.has_address = true, .place = str_take_field(&places, '\n')};

        printed_frame_split(&frame);
        record_add_frame(record, 0, frame.function, frame.file, frame.line, frame.module);
    }
    return record_report(record, S("Leak"), log->wrappers, occurrence, log->out);
}

/* Tells two sites of one file apart by what stays when lines are added above them. */
static void place_undefined(struct sanitizer_report *report, const struct sanitizer_log *log)
{
    struct record *record = &report->record;
    struct trace *trace = &record->traces[0];

    if (trace->frames.count && trace->frames.items->function) {
        record->key = hash_int(record->key, record_site(trace, log->wrappers));
        return;
    }
    /* The same in another column of the same line has only moved, as when it is indented. */
    record->site_key = hash_int(record->key, report->site);
    record->key = hash_int(record->key, (uint64_t)report->headline.column);
}

/* GoogleTest keeps a child's stderr to itself, so only a file of log_path has its report. */
static void note_death_test(struct sanitizer_report *report)
{
    const struct record *record = &report->record;
    uint64_t key = 0;

    for (size_t i = 0; !key && record->stack_count && i < record->traces[0].frames.count; i++)
        key = death_test_key(str_of(record->traces[0].frames.items[i].function));
    if (!key)
        return;
    report->headline.fault = FAULT_CRASH;
    report->observation->superseded_by = key;
    report->observation->ending = "was ended by its sanitizer in a death test, and no log has "
                                  "GoogleTest's line that the case came to its end";
}

static uint64_t add_fault(struct sanitizer_report *report, struct sanitizer_log *log)
{
    if (report->headline.is_fatal && !source_test_at(log->out, report->record.line))
        note_death_test(report);

    struct occurrence occurrence = occurrence_of(report, log);
    if (report->headline.fault == FAULT_ERROR && report->site) {
        uint64_t access = hash_int(report->test_key, report->site);

        if (report->headline.type == HEADLINE_UNDEFINED)
            occurrence.superseded_by = access;
        else
            source_supersede(log->out, access);
    }
    if (is_repeat(report, log))
        return 0;
    if (report->headline.type == HEADLINE_UNDEFINED)
        place_undefined(report, log);
    return record_report(&report->record, buf_str(&report->what), log->wrappers, occurrence,
                         log->out);
}

uint64_t report_end(struct sanitizer_report *report, struct sanitizer_log *log)
{
    if (!report->record.line)
        return 0;

    uint64_t fingerprint =
        (report->headline.type == HEADLINE_LEAK ? add_leak : add_fault)(report, log);
    record_clear(&report->record);
    return fingerprint;
}

void report_unlisted(struct sanitizer_report *report, struct amount amount, int64_t line,
                     struct sanitizer_log *log)
{
    report->headline = (struct headline){HEADLINE_LEAK, .amount = amount};

    struct occurrence occurrence = occurrence_of(report, log);
    occurrence.cause.advice = "Take max_leaks out of LSAN_OPTIONS, and keep the whole report.";
    report->record.line = line;
    record_add_detail(&report->record, S("The summary counts more than its records show"));
    record_report(&report->record, S("Unlisted leaks"), NULL, occurrence, log->out);
    record_clear(&report->record);
}

void report_release(struct sanitizer_report *report)
{
    record_release(&report->record);
    buf_release(&report->what);
    buf_release(&report->message);
    buf_release(&report->places);
    buf_release(&report->go_function);
}
