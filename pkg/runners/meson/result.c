#include "runners/meson/result.h"

#include "base/pattern.h"

static const struct {
    str word;
    enum end end;
} ends[] = {
    {S_INIT("OK"), END_PASSED},           {S_INIT("FAIL"), END_FAILED},
    {S_INIT("SKIP"), END_SKIPPED},        {S_INIT("IGNORED"), END_SKIPPED},
    {S_INIT("TIMEOUT"), END_TIMED_OUT},   {S_INIT("ERROR"), END_FAILED},
    {S_INIT("EXPECTEDFAIL"), END_FAILED}, {S_INIT("UNEXPECTEDPASS"), END_FAILED},
    {S_INIT("INTERRUPT"), END_UNSEEN},    {S_INIT("RUNNING"), END_UNSEEN},
};

static enum end end_of(str word)
{
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (str_eq(word, ends[i].word))
            return ends[i].end;
    }
    return END_NOT_PASSED;
}

struct test_try *meson_set_rerun(struct source *out, struct test_try *test)
{
    str name = str_of(test->name), rest = name;

    /* "unit - shop:parser", or before Meson 1.10 "shop:unit / parser". */
    str_take_word(&rest);
    if (pattern_take(&rest, " - ") && str_contains(rest, S(":")))
        name = rest;
    else
        str_cut(name, S(" / "), NULL, &name);
    if (!test->is_case)
        test->rerun = rerun_command(out, (struct rerun){"meson test "}, name);
    return test;
}

int64_t meson_status_of(str details)
{
    int64_t number;

    str_take(&details, S("("));
    if (pattern_take(&details, "killed by signal %d", &number))
        return -number;
    return pattern_take(&details, "exit status %d", &number) ? number : 0;
}

bool meson_result_read(str line, struct meson_result *result)
{
    if (!pattern_take(&line, " %d/%d", &result->number, &result->total) || !str_take(&line, S(" ")))
        return false;
    line = str_trim(line);

    /* A name may hold any word, but only the result is followed by a time. */
    str rest = line;
    str_take_word(&rest);
    while ((result->word = str_take_word(&rest)).len) {
        bool is_result =
            str_eq(result->word, S("RUNNING"))
                ? !rest.len
                : end_of(result->word) != END_NOT_PASSED && pattern_take(&rest, " %f s ", NULL);

        if (is_result) {
            result->name = str_trim(str_head(line, (size_t)(result->word.ptr - line.ptr)));
            result->status = meson_status_of(rest);
            return true;
        }
    }
    return false;
}

void meson_set_end(struct test_try *test, str word, int64_t status)
{
    enum { STATUS_SKIPPED = 77 };
    enum end said = word.len ? end_of(word) : END_SKIPPED;

    process_end_by_status(test, status);
    if (word.len ? said != END_FAILED || test->end != END_DIED : status == STATUS_SKIPPED)
        test->end = said;
    test->is_expected = str_eq(word, S("EXPECTEDFAIL"));
}

bool meson_is_totals(str line)
{
    return (str_cut(line, S("Ok:     "), NULL, &line) || str_take(&line, S("OK:     "))) &&
           pattern_take(&line, " %d%$", NULL);
}
