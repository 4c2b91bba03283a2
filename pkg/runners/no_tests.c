/* Signs that a runner ran no test. The gate heeds them only if no log tells of any test. */
#include "base/pattern.h"
#include "runners/process.h"

static const char checker_advice[] = "for `ctest -T memcheck`, put include(CTest) in the top "
                                     "CMakeLists.txt, and install the checker";

static bool says_no_tests(str text)
{
    return str_ends(text, S("No tests were found!!!")) || str_eq(text, S("No tests defined.")) ||
           str_eq(text, S("No suitable tests defined.")) ||
           str_starts(text, S("Memory checker (MemoryCheckCommand) not set"));
}

static enum want on_line(void *state, const struct line *line, struct source *out)
{
    (void)state;
    if (says_no_tests(line->text) && !process_at(out, line->number))
        process_add_unnamed(out, END_SKIPPED, line->number)->advice =
            str_starts(line->text, S("Memory")) ? checker_advice : NULL;
    return WANT_TRIGGER;
}

/* CTest's TAG and Meson's meson-log.txt are all that a results folder holds if no test ran. */
static void inspect(str head, struct source *out)
{
    str text = head;
    bool is_tag = head.len < 200 && pattern_take(&text, "%d-%d", NULL, NULL) &&
                  head.len - text.len == strlen("20300102-0930") &&
                  (str_contains(text, S("\nExperimental")) || str_contains(text, S("\nNightly")) ||
                   str_contains(text, S("\nContinuous")));

    if (is_tag ||
        (str_starts(head, S("Build started at ")) && str_contains(head, S("\nMain binary: "))))
        process_add_unnamed(out, END_SKIPPED, 1)->advice = is_tag ? checker_advice : NULL;
}

const struct analyzer no_tests_analyzer = {
    .tool = {"no_tests"},
    .is_runner = true,
    .triggers = (const char *const[]){"No tests were found", " tests defined.",
                                      "(MemoryCheckCommand)", NULL},
    .line = on_line,
    .inspect = inspect,
};
