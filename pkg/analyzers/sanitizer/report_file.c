#include "analyzers/sanitizer/report_file.h"

#include "base/pattern.h"

/* "asan.4121", "ubsan.parser.4121", or CTest's "MemoryChecker.2.log.4121". */
static bool has_report_name(str name)
{
    static const str starts[] = {S_INIT("asan."),         S_INIT("lsan."),  S_INIT("msan."),
                                 S_INIT("tsan."),         S_INIT("ubsan."), S_INIT("hwasan."),
                                 S_INIT("MemoryChecker.")};
    str pid;

    if (!str_cut_last(name, S("."), NULL, &pid) || pid.len < 2 || !char_is_digit(*pid.ptr) ||
        !pattern_take(&pid, "%d%$", NULL))
        return false;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (str_starts(name, starts[i]))
            return true;
    }
    return false;
}

/* Only blank lines and rules have come to their end. */
static bool lacks_whole_line(str head)
{
    while (head.len && strchr("= \r\n", *head.ptr))
        head = str_skip(head, 1);
    return !str_contains(head, S("\n"));
}

void report_file_inspect(str head, struct source *out)
{
    enum { LONGEST_HEADLINE_BYTES = 1024 };

    if (head.len < LONGEST_HEADLINE_BYTES && has_report_name(str_base_name(str_of(out->name))) &&
        lacks_whole_line(head))
        source_problem(
            out, PROBLEM_TRUNCATED, 0,
            "this file of a sanitizer has no whole line, as on a full disk, so it proves "
            "nothing; make room, and run the tests again");
}
