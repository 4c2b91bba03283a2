#include "runners/cases/pytest_marks.h"

#include "base/pattern.h"

/* "ERROR" is last, as loggers print it too. */
static const struct {
    str word;
    enum end end;
} outcomes[] = {{S_INIT("FAILED"), END_FAILED}, {S_INIT("XFAIL"), END_PASSED},
                {S_INIT("RERUN"), END_FAILED},  {S_INIT("SKIPPED"), END_SKIPPED},
                {S_INIT("PASSED"), END_PASSED}, {S_INIT("XPASS"), END_PASSED},
                {S_INIT("ERROR"), END_FAILED}};

enum end pytest_end_of(str word)
{
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (str_eq(word, outcomes[i].word))
            return outcomes[i].end;
    }
    return END_UNSEEN;
}

enum end pytest_end_within(str text)
{
    /* Each of the words has one of these letters, and most output has neither. */
    if (!text.len || (!memchr(text.ptr, 'A', text.len) && !memchr(text.ptr, 'E', text.len)))
        return END_UNSEEN;
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (str_contains(text, outcomes[i].word))
            return outcomes[i].end;
    }
    return END_UNSEEN;
}

/*
 * Parameters may hold brackets and spaces, and with -s any output follows them. So they end where
 * their brackets first balance, or at a bracket too many that stands before the outcome.
 */
static size_t end_of_parameters(str text)
{
    size_t end = text.len;
    int64_t depth = 0, least = INT64_MAX;

    for (size_t i = 0; i < text.len; i++) {
        depth += (text.ptr[i] == '[') - (text.ptr[i] == ']');
        if (text.ptr[i] != ']' || depth >= least)
            continue;

        str rest = str_skip(text, i + 1);
        if (!rest.len || (*rest.ptr == ' ' && (least > 0 || pytest_end_of(str_take_word(&rest))))) {
            least = depth;
            end = i + 1;
        }
    }
    return end;
}

bool pytest_take_name(str *text, str *name)
{
    str rest = *text, word = str_take_word(&rest), path;

    if (word.ptr != text->ptr || !str_cut(word, S("::"), &path, NULL) || !str_ends(path, S(".py")))
        return false;
    *name = str_contains(word, S("[")) ? str_head(*text, end_of_parameters(*text)) : word;
    *text = str_skip(*text, name->len);
    return true;
}

bool pytest_take_title(str *text, char rule)
{
    str title = str_trim(*text);

    if (!title.len || *title.ptr != rule || title.ptr[title.len - 1] != rule)
        return false;
    while (title.len && *title.ptr == rule)
        title = str_skip(title, 1);
    while (title.len && title.ptr[title.len - 1] == rule)
        title.len--;
    if (!str_take(&title, S(" ")) || !str_take_suffix(&title, S(" ")))
        return false;
    *text = title;
    return true;
}

bool pytest_is_node_down(str text, str *worker)
{
    str reason;

    return str_cut(text, S("] node down: "), &text, &reason) &&
           str_cut_last(text, S("["), NULL, worker) &&
           (str_eq(reason, S("Not properly terminated")) ||
            str_eq(reason, S("keyboard-interrupt")) || str_starts(reason, S("Traceback (")));
}

enum end pytest_interruption(str text)
{
    /* pytest-timeout's last words, before it ends the process. */
    if (str_ends(text, S("+++")) && str_contains(text, S("+++++ Timeout +++++")))
        return END_TIMED_OUT;
    if (str_ends(text, S("INTERNALERROR> Traceback (most recent call last):")))
        return END_DIED;
    /* "!!!! KeyboardInterrupt !!!!", as when a CI system stops the job. The totals still follow. */
    if (!pytest_take_title(&text, '!'))
        return END_UNSEEN;
    if (str_eq(text, S("KeyboardInterrupt")) || str_starts(text, S("_pytest.outcomes.Exit: ")))
        return END_DIED;
    return str_ends(text, S(" during collection")) ? END_DIED : END_UNSEEN;
}

/* The messages of xdist, pytest-forked and pytest-timeout. The short summary may cut them. */
static enum end end_of_message(str text)
{
    if (pattern_take(&text, "worker '%s' crashed ", NULL))
        return END_DIED;
    /* The place in the source comes first, or with the last of these an "E". */
    if (!str_take(&text, S("E  ")) && !str_starts(text, S("Failed: ")))
        str_cut(text, S(": "), NULL, &text);
    if (str_starts(text, S("running the test CRASHE")))
        return END_DIED;
    return pattern_take(&text, " Failed: Timeout >%f", NULL) ||
                   pattern_take(&text, " Failed: Timeout (>%f", NULL)
               ? END_TIMED_OUT
               : END_UNSEEN;
}

enum end pytest_reported_end(str text, str *name)
{
    str quoted, lead;

    *name = S("");
    /* "FAILED test_cart.py::test_adds - Failed: Timeout >3.0s" */
    if (str_take(&text, S("FAILED ")) || str_take(&text, S("ERROR ")))
        return pytest_take_name(&text, name) && str_take(&text, S(" - ")) ? end_of_message(text)
                                                                          : END_UNSEEN;
    /* Outside the summary, pytest puts an "E" or a place in the source before these words. */
    if (str_cut(text, S("Failed: Timeout "), &lead, NULL) && !str_starts(lead, S("E  ")) &&
        !str_contains(lead, S(".py:")))
        return END_UNSEEN;
    /* "worker 'gw1' crashed while running 'test_cart.py::test_adds'" */
    if (str_cut(text, S("' crashed while running "), NULL, &quoted) && quoted.len > 2 &&
        *quoted.ptr == quoted.ptr[quoted.len - 1])
        *name = str_skip(str_head(quoted, quoted.len - 1), 1);
    return end_of_message(text);
}
