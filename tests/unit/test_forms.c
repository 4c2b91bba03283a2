/* Each row of the table of known messages: its example is read, and the manual lists its family. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "../support/support.h"
#include "analyzers/runtime/forms/forms.h"
#include "base/regex.h"
#include "input/input.h"

static size_t count_findings(const struct scan_setup *setup, const char *format,
                             const struct form *form)
{
    struct run run = {.catalog = &registry_catalog};
    struct buf log = {0};
    str before, after;
    size_t count = 0;

    str_cut(str_of(format), S("@"), &before, &after);
    buf_printf(&log, "%.*s%s%.*s", STR_ARG(before), form->example, STR_ARG(after));
    support_scan(&run, setup, buf_str(&log), log.len);
    VEC_EACH (const struct stored_occurrence, found, &run.sources.items[0]->occurrences) {
        if (!str_starts(str_of(found->cause->title), str_of(form->family->title)))
            fail_msg("%s gives \"%s\"", buf_cstr(&log), found->cause->title);
        count += (size_t)found->count;
    }
    run_release(&run);
    buf_release(&log);
    return count;
}

static void test_each_example_is_one_finding_unless_it_is_quoted(void **state)
{
    static const struct {
        const char *format;
        size_t findings;
    } places[] = {
        {"@\n", 1},
        {"Mar  3 10:00:01 ci7 rowsd[900]: @\n", 1},
        {"2027-03-03T10:00:01+0100 ci7 rowsd[900]: @\n", 1},
        {"// @\n", 0},
        {"✔ reports @ (1.3ms)\n", 0},
        {"ok 3 - @\n", 0},
        {"[  DEATH   ] @\n", 0},
        {"pool.cc:41:9: note: @\n", 0},
        {"   41 |     @\n", 0},
    };
    struct scan_setup setup = support_scan_setup(NULL);

    (void)state;
    for (size_t number = 0; number < known_form_count(); number++) {
        const struct form *form = known_form(number);

        for (size_t i = 0; form->role < FORM_OPENING && i < COUNT_OF(places); i++) {
            if (count_findings(&setup, places[i].format, form) != places[i].findings)
                fail_msg("%s is misread in %s", form->example, places[i].format);
        }
    }
    support_scan_setup_release(&setup);
}

/* Else an earlier row could pass the test above for it. */
static void test_each_example_has_its_own_trigger_and_pattern(void **state)
{
    (void)state;
    for (size_t number = 0; number < known_form_count(); number++) {
        const struct form *form = known_form(number);
        struct error err;
        struct regex *regex = regex_compile(form->pattern, &err);
        str match;

        if (!regex || regex_find(regex, str_of(form->example), 0, &match) != REGEX_MATCH ||
            !strcasestr(form->example, form->text) || strlen(form->text) < TRIGGER_SHORTEST_FAST)
            fail_msg("the row of %s is wrong: %s", form->example, regex ? "" : err.message);
        regex_destroy(regex);
    }
}

/* The manual has the first few forms of a family, and those that name a runtime or a cause. */
static void add_manual_row(struct buf *list, size_t *number)
{
    enum { FIRST_FEW = 2 };
    const struct family *family = known_form(*number)->family;
    const char *reason = NULL;

    buf_printf(list, "| %s | ", family->title);
    for (size_t i = 0; known_form(*number) && known_form(*number)->family == family; i++) {
        const struct form *form = known_form((*number)++);
        bool is_other = form->reason && !str_eq(str_of(form->reason), str_of(reason));
        const char *quote = strchr(form->example, '`') ? "``" : "`";

        if (i < FIRST_FEW || is_other)
            buf_printf(list, "%s%s%.*s%s", i ? " <br> " : "", quote,
                       STR_ARG(str_trim(str_of(form->example))), quote);
        reason = form->reason;
    }
    buf_add(list, S(" |\n"));
}

static void test_the_manual_lists_every_family(void **state)
{
    struct buf manual = {0}, list = {0};
    struct error err;

    (void)state;
    buf_add(&list, S("| Finding | Messages |\n|---|---|\n"));
    for (size_t number = 0; number < known_form_count();) {
        if (known_form(number)->role < FORM_OPENING)
            add_manual_row(&list, &number);
        else
            number++;
    }
    assert_true(input_read_file(&manual, "docs/messages.md", &err));
    if (!str_contains(buf_str(&manual), buf_str(&list))) {
        fputs(buf_cstr(&list), stdout);
        fail_msg("%s", "put the list above into docs/messages.md");
    }
    buf_release(&manual);
    buf_release(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_example_has_its_own_trigger_and_pattern),
        cmocka_unit_test(test_each_example_is_one_finding_unless_it_is_quoted),
        cmocka_unit_test(test_the_manual_lists_every_family),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
