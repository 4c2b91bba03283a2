#include "analyzers/runtime/frames.h"

#include "base/pattern.h"

/* Each reader returns whether more frames may follow. */

/* "	at java.base/java.nio.Bits.reserveMemory(Bits.java:178)", also as an item of a JSON array.
 */
static bool read_java(struct frame_reader *reader, struct trace *trace, str line)
{
    str function, place, file = {0};
    int64_t number = 0;

    (void)reader;
    if (pattern_take(&line, " \""))
        str_take(&line, S("\\t"));
    if (!pattern_take(&line, " at %s(%s)", &function, &place))
        return false;
    str_cut(function, S("$$Lambda"), &function, NULL);
    if (!pattern_take(&place, "%s:%g", &file, &number))
        file = str_contains(place, S(".")) ? place : S("");
    trace_add(trace, str_base_name(function), file, number, S(""));
    return true;
}

/* "   at Acme.Rows.Load(Int32 count) in /src/Rows.cs:line 41"; xUnit's "Rows.cs(41,0): at ..." */
static bool read_dotnet(struct frame_reader *reader, struct trace *trace, str line)
{
    enum { MOST_LINES_BEFORE = 2 };
    str function, file = {0};
    int64_t number = 0;

    if (!pattern_take(&line, " %s(%g): at ", &file, &number))
        file = (str){0};
    if (file.len ? !pattern_take(&line, "%s(", &function)
                 : !str_starts(str_trim_left(line), S("at ")) ||
                       !pattern_take(&line, " at %s(", &function))
        return !trace->frames.count && reader->other_lines++ < MOST_LINES_BEFORE;
    if (!file.len && !pattern_find(&line, ") in %s:line %g", &file, &number))
        file = (str){0};
    trace_add(trace, function, file, file.len ? number : 0, S(""));
    return true;
}

/* "main.(*Cache).grow(0xc000010000)", then "	/src/app/cache.go:41 +0x1d" */
static bool read_go(struct frame_reader *reader, struct trace *trace, str line)
{
    str file;
    int64_t number;

    if (!reader->has_begun) {
        reader->has_begun = pattern_take(&line, "goroutine %g%s[running", NULL, NULL);
    } else if (reader->function.len && pattern_take(&line, " %s.go:%g", &file, &number)) {
        file.len += S(".go").len;
        trace_add(trace, buf_str(&reader->function), file, number, S(""));
        reader->function.len = 0;
    } else if (str_ends(line, S(")")) && str_cut_last(line, S("("), &line, NULL)) {
        buf_set(&reader->function, line);
    } else {
        return str_contains(line, S(".s:"));
    }
    return true;
}

/* "   9: rows::load" or "   9:     0x55d0 - rows::load", and perhaps "     at ./rows.rs:41:25" */
static bool read_rust(struct frame_reader *reader, struct trace *trace, str line)
{
    str file;
    int64_t number;

    if (!reader->has_begun)
        return reader->has_begun = str_starts(line, S("stack backtrace:"));
    if (reader->function.len && pattern_take(&line, " at %s.rs:%g", &file, &number)) {
        file.len += S(".rs").len;
        trace->frames.count -= !trace->is_too_deep;
        trace_add(trace, buf_str(&reader->function), file, number, S(""));
        reader->function.len = 0;
    } else if (pattern_take(&line, " %d: ", NULL)) {
        pattern_take(&line, "0x%x - ", NULL);
        buf_set(&reader->function, line);
        trace_add(trace, line, S(""), 0, S(""));
    } else {
        return str_starts(str_trim_left(line), S("at "));
    }
    return true;
}

/* "Fatal Python error: Aborted", then each thread's '  File "grid.py", line 9 in fill' */
static bool read_python_crash(struct frame_reader *reader, struct trace *trace, str line)
{
    str file;
    int64_t number;

    if (!reader->other_lines++)
        return str_starts(line, S("Fatal Python error: Aborted"));
    if (!reader->has_begun) {
        reader->has_begun = str_starts(line, S("Current thread 0x"));
        return true;
    }
    if (!pattern_take(&line, " File \"%s\", line %g in ", &file, &number))
        return false;
    trace_add(trace, line, file, number, S(""));
    return true;
}

void frames_start(struct frame_reader *reader, enum stack_style style)
{
    reader->function.len = 0;
    *reader = (struct frame_reader){style, .function = reader->function};
}

void frames_read(struct frame_reader *reader, struct trace *trace, str line)
{
    static bool (*const readers[])(struct frame_reader *, struct trace *,
                                   str) = {[STACK_PYTHON_CRASH] = read_python_crash,
                                           [STACK_JAVA] = read_java,
                                           [STACK_DOTNET] = read_dotnet,
                                           [STACK_GO] = read_go,
                                           [STACK_RUST] = read_rust,
                                           [STACK_BODY] = NULL};
    bool goes_on = readers[reader->style] && readers[reader->style](reader, trace, line);

    if (!goes_on)
        reader->style = STACK_NONE;
}
