/* CTest's Test.xml, DynamicAnalysis.xml and DynamicAnalysis-Test.xml. */
#include "runners/command.h"
#include "runners/ctest/packed_text.h"
#include "runners/ctest/record.h"
#include "runners/xml_reader.h"

/* What the next <Value> is. */
enum value { VALUE_OTHER, VALUE_EXIT_CODE, VALUE_COMPLETION, VALUE_ENVIRONMENT, VALUE_OUTPUT };

struct ctest_xml_state {
    struct xml_reader xml;
    struct decoded_sink *sink;
    bool lists_defects; /* DynamicAnalysis.xml, which does not say why a test failed. */
    bool awaits_name, is_packed, lists_tests;
    enum end status;
    enum value value;
    struct test_try *test;
    struct buf unpacked, untagged, command;
};

static void on_begin(void *context, const struct xml_element *element, struct source *out)
{
    struct ctest_xml_state *state = context;
    str status = xml_attribute(element, "Status"), name = xml_attribute(element, "name");

    (void)out;
    state->lists_tests |= str_eq(element->name, S("Test"));
    state->is_packed = xml_attribute(element, "compression").len > 0;
    if (str_eq(element->name, S("DynamicAnalysis"))) {
        state->lists_defects = true;
    } else if (str_eq(element->name, S("Test")) && status.len) {
        state->awaits_name = !state->test;
        state->status = str_eq(status, S("passed"))   ? END_PASSED
                        : str_eq(status, S("notrun")) ? END_SKIPPED
                                                      : END_NOT_PASSED;
    } else if (str_eq(element->name, S("Measurement"))) {
        state->value = VALUE_OUTPUT;
    } else if (str_eq(element->name, S("NamedMeasurement"))) {
        state->value = str_eq(name, S("Exit Code"))           ? VALUE_EXIT_CODE
                       : str_eq(name, S("Completion Status")) ? VALUE_COMPLETION
                       : str_eq(name, S("Environment"))       ? VALUE_ENVIRONMENT
                                                              : VALUE_OTHER;
    }
}

/* CTest puts "<b>Direct leak</b> " before the line on which it counted a defect. */
static str without_tags(struct buf *untagged, str text)
{
    untagged->len = 0;
    while (text.len) {
        str line = str_take_field(&text, '\n');

        if (str_starts(line, S("<b>")))
            str_cut(line, S("</b> "), NULL, &line);
        buf_add(untagged, line);
        buf_add_char(untagged, '\n');
    }
    return buf_str(untagged);
}

static str unpacked(struct ctest_xml_state *state, const struct xml_element *element,
                    struct source *out)
{
    if (packed_text_open(&state->unpacked, element->text))
        return buf_str(&state->unpacked);
    if (state->unpacked.len >= PACKED_TEXT_LONGEST_BYTES)
        source_problem(out, PROBLEM_LIMIT, state->test->line,
                       "a test's packed output is larger than %d MiB, and was not read; give "
                       "Testing/Temporary in place of this file",
                       PACKED_TEXT_LONGEST_BYTES >> 20);
    else
        source_problem(out, PROBLEM_UNREADABLE, state->test->line,
                       "a test's packed output is damaged; give the file as CTest wrote it");
    return S("");
}

static void read_output(struct ctest_xml_state *state, const struct xml_element *element,
                        struct source *out)
{
    str text = state->is_packed ? unpacked(state, element, out) : element->text;

    if (state->lists_defects)
        text = without_tags(&state->untagged, text);
    ctest_note_cut(state->test, text);
    stored_give(state->sink, text, element->line);
}

/* The test's ENVIRONMENT comes after its command, which is then read again. */
static void read_command(struct ctest_xml_state *state, str environment, struct source *out)
{
    struct test_try *test = state->test;
    struct buf inherited = {0};

    while (environment.len)
        command_keep_variable(&inherited, str_take_field(&environment, '\n'));
    command_read(out, test, buf_str(&inherited), buf_str(&state->command));
    buf_release(&inherited);
    test->has_report = command_is_memcheck(test);
    if (test->has_report)
        ctest_set_memcheck(out, test,
                           state->lists_defects ? FORM_MEMCHECK_DEFECTS : FORM_MEMCHECK_RECORDS);
}

static void read_value(struct ctest_xml_state *state, const struct xml_element *element,
                       struct source *out)
{
    if (state->value == VALUE_OUTPUT)
        read_output(state, element, out);
    else if (state->value == VALUE_EXIT_CODE && state->status == END_NOT_PASSED)
        ctest_set_failure(state->test, element->text);
    else if (state->value == VALUE_COMPLETION && state->status == END_SKIPPED)
        ctest_set_not_run(state->test, element->text);
    else if (state->value == VALUE_ENVIRONMENT && str_contains(element->text, S("_OPT")))
        read_command(state, element->text, out);
}

static void on_end(void *context, const struct xml_element *element, struct source *out)
{
    struct ctest_xml_state *state = context;

    if (state->awaits_name && str_eq(element->name, S("Name"))) {
        state->awaits_name = false;
        state->test = stored_begin(state->sink, out, element->text,
                                   state->lists_defects ? FORM_MEMCHECK_DEFECTS : FORM_RECORDS,
                                   RERUN_CTEST, element->line);
        state->test->end = state->status;
        state->command.len = 0;
        if (state->status == END_NOT_PASSED)
            ctest_set_failure(state->test, S(""));
    } else if (!state->test) {
        return;
    } else if (str_eq(element->name, S("FullCommandLine"))) {
        buf_set(&state->command, element->text);
        read_command(state, S(""), out);
    } else if (str_eq(element->name, S("Value"))) {
        read_value(state, element, out);
    } else if (str_eq(element->name, S("Log"))) {
        read_output(state, element, out);
    } else if (str_eq(element->name, S("Test"))) {
        stored_end(state->sink, out, state->test);
        state->test = NULL;
    }
}

static bool claims(str head)
{
    str root = xml_root_of(head);

    return str_starts(root, S("<Site ")) &&
           (str_contains(root, S("<Testing>")) || str_contains(root, S("<DynamicAnalysis ")));
}

static void on_start(void *context, const struct analyzer_setup *setup)
{
    struct ctest_xml_state *state = context;

    state->xml = (struct xml_reader){on_begin, on_end, state};
    state->sink = setup->decoded;
}

static void on_bytes(void *context, str bytes, struct source *out)
{
    xml_reader_feed(&((struct ctest_xml_state *)context)->xml, bytes, out);
}

static void on_finish(void *context, struct source *out)
{
    struct ctest_xml_state *state = context;

    xml_reader_finish(&state->xml, "CTest's XML", out);
    if (!state->lists_tests)
        process_add_unnamed(out, END_SKIPPED, 1);
    buf_release(&state->command);
    buf_release(&state->unpacked);
    buf_release(&state->untagged);
}

const struct analyzer ctest_xml_analyzer = {
    .tool = {"ctest_xml"},
    .is_runner = true,
    .state_size = sizeof(struct ctest_xml_state),
    .start = on_start,
    .claims = claims,
    .bytes = on_bytes,
    .finish = on_finish,
};
