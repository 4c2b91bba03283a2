/* The JUnit XML of CTest and of Meson, whose names are those of the runner's other files. */
#include "base/pattern.h"
#include "runners/ctest/record.h"
#include "runners/meson/result.h"
#include "runners/xml_reader.h"

struct junit_state {
    struct xml_reader xml;
    struct decoded_sink *sink;
    bool is_meson, has_case;
    struct buf suite;
    struct test_try *test;
};

/* Meson 1.0 writes a time-out like a pass and the file names no release, so a pass is unseen. */
static struct test_try *add_meson_test(struct junit_state *state, str name, int64_t line,
                                       struct source *out)
{
    return meson_set_rerun(
        out, stored_begin(state->sink, out, name, FORM_JUNIT, (struct rerun){0}, line));
}

/* The suite of a TAP test is "PROJECT.NAME". The project may hold dots, and may start the name. */
static str suite_test_name(str suite)
{
    for (size_t dot = 0; dot < suite.len; dot++) {
        if (suite.ptr[dot] == '.' && str_starts(str_skip(suite, dot + 1), str_head(suite, dot)))
            return str_skip(suite, dot + 1);
    }
    str_cut(suite, S("."), NULL, &suite);
    return suite;
}

/* Of a test with the gtest protocol Meson copies the cases, as "PROJECT.NAME.SUITE", and no output.
 */
static void note_gtest_suite(struct junit_state *state, int64_t line, struct source *out)
{
    str name = buf_str(&state->suite);

    str_cut_last(name, S("."), &name, NULL);
    name = suite_test_name(name);
    if (out->tests.count && str_eq(name, str_of((*vec_last(&out->tests))->name)))
        return;

    struct test_try *test = add_meson_test(state, name, line, out);
    test->output = OUTPUT_ABSENT;
    stored_end(state->sink, out, test);
}

static void begin_case(struct junit_state *state, const struct xml_element *element,
                       struct source *out)
{
    str name = xml_attribute(element, "name"), status = xml_attribute(element, "status");

    if (state->is_meson && status.len) {
        note_gtest_suite(state, element->line, out);
        return;
    }
    /* The results within a TAP test have no time. */
    if (!xml_attribute(element, "time").len)
        return;
    if (state->is_meson) {
        state->test = add_meson_test(state, name, element->line, out);
        return;
    }
    state->test = stored_begin(state->sink, out, name, FORM_JUNIT, RERUN_CTEST, element->line);
    state->test->end = str_eq(status, S("disabled")) ? END_SKIPPED : END_PASSED;
}

static void read_mark(struct junit_state *state, const struct xml_element *element)
{
    str message = xml_attribute(element, "message");
    struct test_try *test = state->test;
    bool is_failure = str_eq(element->name, S("failure")) || str_eq(element->name, S("error"));

    if (str_eq(element->name, S("skipped")))
        ctest_set_not_run(test, state->is_meson ? S("Disabled") : message);
    else if (is_failure && state->is_meson)
        process_not_passed(test, "give all of meson-logs");
    else if (is_failure)
        ctest_set_failure(test, message);
}

static void on_begin(void *context, const struct xml_element *element, struct source *out)
{
    struct junit_state *state = context;

    if (state->test) {
        read_mark(state, element);
    } else if (str_eq(element->name, S("testsuites"))) {
        state->is_meson = true;
    } else if (str_eq(element->name, S("testsuite"))) {
        buf_set(&state->suite, xml_attribute(element, "name"));
    } else if (str_eq(element->name, S("testcase"))) {
        state->has_case = true;
        begin_case(state, element, out);
    }
}

static void read_output(struct junit_state *state, const struct xml_element *element,
                        struct source *out)
{
    bool is_of_suite = !state->test && state->is_meson && state->suite.len;

    if (is_of_suite)
        state->test =
            add_meson_test(state, suite_test_name(buf_str(&state->suite)), element->line, out);
    if (state->test)
        ctest_note_cut(state->test, element->text);
    stored_give(state->sink, element->text, element->line);
}

static void on_end(void *context, const struct xml_element *element, struct source *out)
{
    struct junit_state *state = context;

    if (str_starts(element->name, S("system-"))) {
        read_output(state, element, out);
    } else if (!str_starts(element->name, S("test"))) {
        if (state->test && str_starts(element->text, S("Test did not finish before")))
            state->test->end = END_TIMED_OUT;
        stored_give(state->sink, element->text, element->line);
    } else if (state->test) {
        stored_end(state->sink, out, state->test);
        state->test = NULL;
    }
}

static bool claims(str head)
{
    str root = xml_root_of(head);

    if (str_starts(root, S("<testsuite name=")))
        return str_contains(root, S("\tdisabled=\"")) && str_contains(root, S("\thostname=\""));
    return pattern_take(&root, "<testsuites tests=\"%d\" errors=\"%d\" failures=\"%d\">", NULL,
                        NULL, NULL);
}

static void on_start(void *context, const struct analyzer_setup *setup)
{
    struct junit_state *state = context;

    state->xml = (struct xml_reader){on_begin, on_end, state};
    state->sink = setup->decoded;
}

static void on_bytes(void *context, str bytes, struct source *out)
{
    xml_reader_feed(&((struct junit_state *)context)->xml, bytes, out);
}

static void on_finish(void *context, struct source *out)
{
    struct junit_state *state = context;

    xml_reader_finish(&state->xml, "the runner's JUnit XML", out);
    if (!out->tests.count && !state->has_case)
        process_add_unnamed(out, END_SKIPPED, 1);
    buf_release(&state->suite);
}

const struct analyzer junit_analyzer = {
    .tool = {"junit"},
    .is_runner = true,
    .state_size = sizeof(struct junit_state),
    .start = on_start,
    .claims = claims,
    .bytes = on_bytes,
    .finish = on_finish,
};
