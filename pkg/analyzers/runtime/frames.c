#include "analyzers/runtime/frames.h"

#include "base/pattern.h"

/* '  File "/srv/train/model.py", line 91, in forward' */
bool frames_read_python(struct trace *trace, str line)
{
    str file;
    int64_t number;

    if (!pattern_find(&line, "File \"%s\", line %g, in ", &file, &number))
        return false;
    trace_add(trace, str_trim(line), file, number, S(""));
    return true;
}

/* "	at java.base/java.nio.Bits.reserveMemory(Bits.java:178)" */
bool frames_read_java(struct trace *trace, str line)
{
    str function, place, file = {0};
    int64_t number = 0;

    if (!pattern_take(&line, " at %s(%s)", &function, &place))
        return false;
    str_cut(function, S("$$Lambda"), &function, NULL);
    if (!pattern_take(&place, "%s:%g", &file, &number))
        file = str_contains(place, S(".")) ? place : S("");
    trace_add(trace, str_base_name(function), file, number, S(""));
    return true;
}

/* "main.(*Cache).grow(0xc000010000)", then "	/src/app/cache.go:41 +0x1d" */
bool frames_read_go(struct trace *trace, struct go_reader *reader, str line)
{
    str file;
    int64_t number;

    if (reader->stage == GO_BEFORE) {
        if (pattern_take(&line, "goroutine %g%s[running", NULL, NULL))
            reader->stage = GO_RUNNING;
    } else if (reader->function.len && pattern_take(&line, " %s.go:%g", &file, &number)) {
        file.len += S(".go").len;
        trace_add(trace, buf_str(&reader->function), file, number, S(""));
        reader->function.len = 0;
    } else if (str_ends(line, S(")")) && str_cut_last(line, S("("), &line, NULL)) {
        buf_set(&reader->function, line);
    } else if (!str_contains(line, S(".s:"))) {
        reader->stage = GO_DONE;
    }
    return reader->stage != GO_DONE;
}
