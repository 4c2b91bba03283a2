#include "analyzers/valgrind/front_ends.h"

#include <inttypes.h>

#include "analyzers/common/frame_role.h"
#include "base/pattern.h"

/* "leaked 6.5 kiB in 16 blocks", which does not say how they were lost. */
static bool read_cargo_leak(struct loss_record *lost, str text)
{
    *lost = (struct loss_record){LOSS_DEFINITE};
    return str_take(&text, S("leaked ")) && units_take_bytes(&text, &lost->direct.bytes) &&
           pattern_take(&text, " in %g block", &lost->direct.count);
}

/* Without a frame the words are only quoted. */
static void end_record(struct front_end *reader)
{
    str headline = buf_str(&reader->headline);
    struct loss_record lost;

    if (reader->record.traces[0].frames.count) {
        if (read_cargo_leak(&lost, headline) || loss_record_read(&lost, headline)) {
            /* Several runs may be printed as one list, so no record begins a later check. */
            lost.number = 0;
            process_add_leak(&reader->process, &reader->record, &lost);
        } else {
            process_add_error(&reader->process, &reader->record, headline);
        }
    }
    record_clear(&reader->record);
}

static void open_record(struct front_end *reader, str headline, bool is_cargo, int64_t line,
                        uint64_t origin)
{
    bool is_leak = char_is_digit(*headline.ptr) || str_starts(headline, S("leaked "));

    end_record(reader);
    if (reader->process.observation &&
        record_test_process(reader->process.log->out, reader->process.observation->line) !=
            record_test_process(reader->process.log->out, line))
        process_close(&reader->process, REPORT_QUIET);
    reader->record.line = line;
    reader->origin = origin;
    reader->is_cargo = is_cargo;
    buf_set(&reader->headline, headline);
    str_cut(headline, S(" in loss record"), &headline, NULL);
    record_add_detail(&reader->record, headline);
    record_open_stack(&reader->record, is_leak ? "Allocated at" : "Happened at");
}

/* "grow (grid.rs:12)", "malloc (at /usr/lib/vgpreload.so)", or a name alone */
static void add_frame(struct record *record, str text, str module)
{
    str function = text, place = {0}, file = {0}, number;
    int64_t line = 0;

    if (str_take_suffix(&text, S(")")) && str_cut_last(text, S(" ("), &function, &place) &&
        !str_take(&place, S("at "))) {
        if (!str_cut_last(place, S(":"), &file, &number) || !number_take(&number, &line))
            file = place;
        place = (str){0};
    }
    if (str_eq(function, S("unknown")) || str_eq(function, S("<unknown stack frame>")))
        function = S("");
    record_add_frame(record, 0, function, file, line, place.len ? place : module);
}

/* "        Info stack trace (user code at the bottom)", then "             at malloc" */
static bool read_cargo_line(struct record *record, str text)
{
    text = str_trim(text);
    if (str_take(&text, S("Info ")) && !str_starts(text, S("at "))) {
        if (record->traces[0].frames.count) {
            record_open_stack(record, stack_title_for(text));
            record_add_detail(record, text);
        }
        return true;
    }
    if (!str_take(&text, S("at ")))
        return false;
    add_frame(record, text, S(""));
    return true;
}

/* "  ruby_xmalloc (gc.c:12001)", with a star before the extension's own frames */
static bool read_ruby_line(struct record *record, str text)
{
    text = str_trim(text);

    bool is_own = str_take(&text, S("*"));
    bool has_place = str_ends(text, S(")")) && str_contains(text, S(" (")) &&
                     (str_contains(text, S(" (at /")) || char_is_digit(text.ptr[text.len - 2]));
    if (str_starts(text, S("at 0x")) || str_starts(text, S("by 0x")) ||
        !(has_place || str_eq(text, S("<unknown stack frame>"))))
        return false;
    add_frame(record, text, is_own ? S("") : S(MODULE_OUTSIDE_PROJECT));
    return true;
}

static bool opens_record(struct front_end *reader, const struct line *line)
{
    str text = str_trim(line->text), before;
    struct loss_record lost;

    if (str_take(&text, S("Error ")) && read_cargo_leak(&lost, text)) {
        open_record(reader, text, true, line->number, line->origin);
    } else if (str_starts(text, S("Info main stack trace (user code"))) {
        before = str_trim(line->previous(line));
        if (!str_take(&before, S("Error ")))
            return false;
        open_record(reader, before, true, line->number - 1, line->origin);
    } else if (text.ptr == str_trim_left(line->text).ptr &&
               (loss_record_read(&lost, text) || is_error_headline(text))) {
        open_record(reader, text, false, line->number, line->origin);
    } else {
        return false;
    }
    return true;
}

/* "info: no memory error was detected, but the program was terminated by signal 9" */
static void read_cargo_signal(struct front_end *reader, const struct line *line)
{
    str text = line->text;
    int64_t signal;

    if (!str_starts(text, S("info: ")) ||
        !pattern_find(&text, "the program was terminated by signal %d%$", &signal))
        return;
    end_record(reader);
    process_observe(&reader->process, line->number);
    reader->process.signal = source_format(reader->process.log->out, "signal %" PRId64, signal);
    process_close(&reader->process, REPORT_QUIET);
}

bool front_end_read(struct front_end *reader, const struct line *line)
{
    if (line->triggers)
        read_cargo_signal(reader, line);
    if (line->triggers && opens_record(reader, line))
        return true;
    if (reader->record.line && line->origin == reader->origin &&
        !(reader->is_cargo ? read_cargo_line : read_ruby_line)(&reader->record, line->text))
        end_record(reader);
    return reader->record.line;
}

void front_end_finish(struct front_end *reader)
{
    end_record(reader);
    process_close(&reader->process, REPORT_QUIET);
    record_release(&reader->record);
    buf_release(&reader->headline);
}
