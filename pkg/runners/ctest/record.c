#include "runners/ctest/record.h"

static enum end failure_end(str exit_code)
{
    static const char *const crashes[] = {"SEGFAULT",  "ILLEGAL",     "INTERRUPT",
                                          "NUMERICAL", "OTHER_FAULT", "Subprocess ",
                                          "Child ",    "Bus error",   "SIG"};

    if (str_eq(exit_code, S("Failed")))
        return END_FAILED;
    if (str_eq(exit_code, S("Timeout")))
        return END_TIMED_OUT;
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        if (str_starts(exit_code, str_of(crashes[i])))
            return END_DIED;
    }
    return END_NOT_PASSED;
}

void ctest_set_failure(struct test_try *test, str exit_code)
{
    test->end = failure_end(exit_code);
    test->advice = NULL;
    if (str_eq(exit_code, S("BAD_COMMAND")))
        process_not_started(test);
    else if (test->end == END_NOT_PASSED)
        process_not_passed(test, "give CTest's console too, or the Test.xml of `ctest -T test`");
}

void ctest_set_not_run(struct test_try *test, str reason)
{
    if (str_eq(reason, S("Disabled")) || str_starts(reason, S("SKIP_")))
        test->end = END_SKIPPED;
    else
        process_not_started(test);
}

void ctest_note_cut(struct test_try *test, str output)
{
    if (str_contains(output, S("test output was removed since it exceeds the threshold")) ||
        str_contains(output, S("Test Output for this test has been truncated")))
        process_cut_output(test, "give the whole Testing folder, whose Temporary has all output");
}

void ctest_set_memcheck(struct source *out, struct test_try *test, enum form form)
{
    if (test->is_case)
        return;
    test->form = (int)form;
    test->rerun =
        rerun_command(out, (struct rerun){"ctest -T memcheck -R ", true}, str_of(test->name));
}
