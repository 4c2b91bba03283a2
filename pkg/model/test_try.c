#include "base/hash.h"
#include "model/source.h"

struct test_try *source_add_test(struct source *source, str name, bool is_case, int64_t line)
{
    struct test_try *test = arena_new(&source->arena, struct test_try, 1);

    vec_push(&source->tests, test);
    *test = (struct test_try){source_text(source, name), line, is_case, .form = 1,
                              .number = (uint32_t)source->tests.count};
    return test;
}

const struct test_try *source_test_of(const struct source *source, uint64_t writer)
{
    const struct test_lines *lines = &source->test_lines;
    size_t index = map_get(&lines->by_writer, writer);

    if (index == MAP_ABSENT || !lines->entered.items[index])
        index = map_get(&lines->by_writer, TEST_ANY_WRITER);
    return index == MAP_ABSENT ? NULL : lines->entered.items[index];
}

static void set_test_of(struct test_lines *lines, uint64_t writer, const struct test_try *test)
{
    size_t index = map_intern(&lines->by_writer, writer, lines->entered.count);

    if (index == lines->entered.count)
        vec_push(&lines->entered, test);
    lines->entered.items[index] = test;
}

static void forget_writers(struct test_lines *lines)
{
    map_release(&lines->by_writer);
    lines->entered.count = 0;
}

static void begin_span(struct test_lines *lines, int64_t line, const struct test_try *test)
{
    while (lines->spans.count && vec_last(&lines->spans)->line >= line)
        lines->spans.count--;
    if (test != (lines->spans.count ? vec_last(&lines->spans)->test : NULL))
        vec_push(&lines->spans, (struct test_span){line, test});
}

void source_enter_test(struct source *source, struct test_try *test, uint64_t writer, int64_t line)
{
    const struct test_try *outer = source_test_of(source, writer);

    /* What ran before is over, though no mark may have said so. */
    if (writer == TEST_ANY_WRITER)
        forget_writers(&source->test_lines);
    if (test->is_case && outer)
        test->process = outer->is_case ? outer->process : outer;
    set_test_of(&source->test_lines, writer, test);
    begin_span(&source->test_lines, line, test);
}

void source_leave_test(struct source *source, const struct test_try *test, uint64_t writer,
                       int64_t line)
{
    struct test_lines *lines = &source->test_lines;
    size_t any = map_get(&lines->by_writer, TEST_ANY_WRITER);

    /* A case that crashed is never left by its own runner. */
    if (writer == TEST_ANY_WRITER && !test->is_case) {
        forget_writers(lines);
    } else {
        bool is_shared = writer != TEST_ANY_WRITER && any != MAP_ABSENT &&
                         lines->entered.items[any] == test->process;

        set_test_of(lines, writer, is_shared ? NULL : test->process);
    }
    begin_span(lines, line + 1, test->process);
}

static const struct test_try *or_named(const struct test_try *held, const struct test_try *test)
{
    return held && held->name ? held : test;
}

static void give_spans(struct test_lines *lines, const struct test_try *test, int64_t first,
                       int64_t last)
{
    VEC(struct test_span) later = {0};

    while (lines->spans.count && vec_last(&lines->spans)->line >= first)
        vec_push(&later, lines->spans.items[--lines->spans.count]);
    begin_span(lines, first, test);
    for (size_t i = later.count; i--;)
        begin_span(lines, later.items[i].line, or_named(later.items[i].test, test));
    vec_release(&later);
    forget_writers(lines);
    begin_span(lines, last + 1, NULL);
}

/* Each list is read from its end, back to what an earlier test has, so that the time stays linear.
 */
void source_give_earlier_lines(struct source *source, struct test_try *test, int64_t first,
                               int64_t last)
{
    test->line = first;
    for (size_t i = test->number - 1; i-- && source->tests.items[i]->line >= first;) {
        struct test_try *inner = source->tests.items[i];

        if (inner->is_case || !inner->name)
            inner->process = or_named(inner->process, test);
    }
    for (size_t i = source->occurrences.count; i-- > source->test_lines.given_occurrences;) {
        struct stored_occurrence *occurrence = &source->occurrences.items[i];

        if (occurrence->line >= first)
            occurrence->test = or_named(occurrence->test, test);
    }
    for (size_t i = source->observations.count;
         i-- && source->observations.items[i]->line >= first;)
        source->observations.items[i]->test = or_named(source->observations.items[i]->test, test);
    VEC_EACH (struct problem, problem, &source->problems) {
        if (problem->line >= first)
            problem->test = or_named(problem->test, test);
    }
    source->test_lines.given_occurrences = source->occurrences.count;
    /* A later occurrence must not join one that is now another test's. */
    map_release(&source->alike);
    give_spans(&source->test_lines, test, first, last);
}

void source_note_line(struct source *source, uint64_t writer, int64_t line)
{
    begin_span(&source->test_lines, line, source_test_of(source, writer));
}

str program_without_build_hash(str program)
{
    enum { CARGO_HASH_DIGITS = 16 };
    str stem, digits;
    uint64_t hash;

    return str_cut_last(program, S("-"), &stem, &digits) && stem.len &&
                   digits.len == CARGO_HASH_DIGITS && number_take_hex(&digits, &hash) && !digits.len
               ? stem
               : program;
}

struct command_name source_command_name(struct source *source, str program, str arguments)
{
    enum { HASH_DIGITS = 10 };
    const char *base = source_text(source, program_without_build_hash(str_base_name(program)));
    uint64_t hash = 0;

    for (str word; (word = str_take_word(&arguments)).len;)
        hash = hash_str(hash, word);
    if (!base || !hash)
        return (struct command_name){base, base};

    /* By hand, since printf would take a fifth of the time of reading a test. */
    char *name = arena_new(&source->arena, char, strlen(base) + HASH_DIGITS + 2);
    char *end = stpcpy(name, base);
    *end++ = '#';
    for (int i = 0; i < HASH_DIGITS; i++, hash <<= 4)
        *end++ = "0123456789abcdef"[hash >> 60];
    return (struct command_name){base, name};
}
