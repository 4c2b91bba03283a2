#include "runners/command.h"

#define CTEST_REPORT S("MemoryChecker.")

enum { MOST_KEPT_BYTES = 1 << 14 };

const char *const command_variables[] = {"VALGRIND_OPTS", "ASAN_OPTIONS", "LSAN_OPTIONS", NULL};

struct valgrind_options {
    bool is_other_tool, is_quiet, is_xml, checks_fully, hides_definite, reports_elsewhere;
    str log_file, xml_file;
};

static void read_option(struct valgrind_options *options, str word)
{
    if (str_eq(word, S("-q")) || str_eq(word, S("--quiet")))
        options->is_quiet = true;
    else if (str_take(&word, S("--tool=")))
        options->is_other_tool = !str_eq(word, S("memcheck"));
    else if (str_take(&word, S("--leak-check=")))
        options->checks_fully = str_eq(word, S("full")) || str_eq(word, S("yes"));
    else if (str_take(&word, S("--show-leak-kinds=")))
        options->hides_definite = !str_eq(word, S("all")) && !str_contains(word, S("definite"));
    else if (str_take(&word, S("--xml=")))
        options->is_xml = str_eq(word, S("yes"));
    else if (str_take(&word, S("--log-file=")))
        options->log_file = word;
    else if (str_take(&word, S("--xml-file=")))
        options->xml_file = word;
    else if (str_starts(word, S("--log-")) || str_starts(word, S("--xml-socket")))
        options->reports_elsewhere |=
            !str_eq(word, S("--log-fd=1")) && !str_eq(word, S("--log-fd=2"));
}

static void apply_options(struct source *out, struct test_try *test,
                          const struct valgrind_options *options)
{
    str file = str_base_name(options->is_xml ? options->xml_file : options->log_file);
    bool shows_leaks = (options->checks_fully || options->is_xml) && !options->hides_definite;
    /* With %p in its name, nothing says which file is this test's, or whether it was kept. */
    bool can_find_report = !options->reports_elsewhere && !str_contains(file, S("%"));

    if (options->is_other_tool)
        return;
    if (can_find_report)
        test->report_file = source_text(out, file);
    /* Without -q, Valgrind says itself what it checked. */
    if (shows_leaks ? can_find_report : options->is_quiet) {
        test->checker = "valgrind";
        test->leak_check = shows_leaks ? LEAK_CHECK_SEEN : LEAK_CHECK_OFF;
    }
}

/* What the words before the program have set so far. A variable that is set again is replaced. */
struct launch {
    struct valgrind_options valgrind;
    str asan_flags, lsan_flags;
};

/* The last value counts, and LSAN_OPTIONS is read after ASAN_OPTIONS. */
static bool is_flag_off(const struct launch *launch, str name)
{
    str value = {0};

    if (!str_cut_last(launch->lsan_flags, name, NULL, &value))
        str_cut_last(launch->asan_flags, name, NULL, &value);
    if (!str_take(&value, S("'")))
        str_take(&value, S("\""));
    return str_starts(value, S("0")) || str_starts(value, S("false")) || str_starts(value, S("no"));
}

/* ASAN_OPTIONS=log_path='/build/Testing/Temporary/MemoryChecker.2.log':halt_on_error=1 */
static void read_variable(struct source *out, struct test_try *test, str name, str value,
                          struct launch *launch)
{
    if (str_eq(name, S("VALGRIND_OPTS"))) {
        launch->valgrind = (struct valgrind_options){0};
        for (str word; (word = str_take_word(&value)).len;)
            read_option(&launch->valgrind, word);
    } else if (str_eq(name, S("ASAN_OPTIONS"))) {
        launch->asan_flags = value;
    } else if (str_eq(name, S("LSAN_OPTIONS"))) {
        launch->lsan_flags = value;
    }
    if (!str_ends(name, S("SAN_OPTIONS")) || !str_cut(value, S("log_path='"), NULL, &value))
        return;

    /* Any other log_path is the same for all tests. */
    str file = str_base_name(str_take_field(&value, '\''));
    if (str_starts(file, CTEST_REPORT))
        test->report_file = source_text(out, file);
}

/* Takes the words of a program that only starts the test, up to those that begin with a dash. */
static bool take_wrapper(str program, str *words)
{
    if (str_eq(program, S("cmake")))
        return str_take(words, S("-E\0env\0"));
    return str_eq(program, S("env")) || str_eq(program, S("time")) ||
           str_eq(program, S("heaptrack"));
}

static void name_command(struct source *out, struct test_try *test, str program, str words)
{
    struct buf arguments = {0};

    buf_reserve(&arguments, words.len + 1);
    while (words.len) {
        buf_add(&arguments, str_take_field(&words, '\0'));
        buf_add_char(&arguments, ' ');
    }
    test->command = source_command_name(out, program, buf_str(&arguments));
    buf_release(&arguments);
}

static bool takes_value(str option)
{
    static const char *const options[] = {
        "-o",       "-f",       "-u",      "-C",      "-S",
        "--output", "--format", "--unset", "--chdir", "--split-string"};

    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (str_eq(option, str_of(options[i])))
            return true;
    }
    return false;
}

void command_read_words(struct source *out, struct test_try *test, str words)
{
    struct launch launch = {0};
    bool is_valgrind = false, may_be_value = false, has_program = false;

    test->command = (struct command_name){0};
    test->checker = test->report_file = NULL;
    test->leak_check = LEAK_CHECK_UNSEEN;
    while (words.len && !has_program) {
        str word = str_take_field(&words, '\0'), program = str_base_name(word), name, value;

        if (takes_value(word)) {
            str_take_field(&words, '\0');
            may_be_value = true;
        } else if (str_starts(word, S("-"))) {
            read_option(&launch.valgrind, word);
            may_be_value |= !is_valgrind;
        } else if (str_cut(word, S("="), &name, &value) && !str_contains(name, S("/"))) {
            read_variable(out, test, name, value, &launch);
            may_be_value = true;
        } else if (str_eq(program, S("valgrind")) || str_eq(program, S("valgrind.bin"))) {
            is_valgrind = true;
            may_be_value = false;
        } else if (word.len && !take_wrapper(program, &words)) {
            has_program = true;
            /* Runners do not always quote a value, and its second word may be a secret. */
            if (!may_be_value || str_starts(word, S("/")) || str_starts(word, S("./")))
                name_command(out, test, word, words);
        }
    }
    if (is_flag_off(&launch, S("detect_leaks=")) ||
        is_flag_off(&launch, S("leak_check_at_exit="))) {
        test->checker = "sanitizer";
        test->leak_check = LEAK_CHECK_OFF;
    }
    if (is_valgrind && has_program)
        apply_options(out, test, &launch.valgrind);
}

/* Adds the words of a shell's command, with a NUL byte between them. */
static void add_words(struct buf *words, str text)
{
    char *to = buf_reserve(words, text.len), quote = 0;
    size_t length = 0;

    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];

        if (quote ? c == quote : c == '"' || c == '\'')
            quote = (char)(quote ? 0 : c);
        else if (c == ' ' && !quote)
            to[length++] = '\0';
        else if (c == '\\' && !quote && i + 1 < text.len)
            to[length++] = text.ptr[++i];
        else
            to[length++] = c;
    }
    words->len += length;
}

bool command_keep_variable(struct buf *inherited, str assignment)
{
    for (const char *const *name = command_variables; *name; name++) {
        str value = assignment;

        if (str_take(&value, str_of(*name)) && str_starts(value, S("=")) &&
            inherited->len < MOST_KEPT_BYTES) {
            buf_add(inherited, assignment);
            buf_add_char(inherited, '\0');
            return true;
        }
    }
    return false;
}

/* Each is sought by name, since the text may start within the quotes of another value. */
void command_keep_variables(struct buf *inherited, str assignments)
{
    struct buf words = {0};

    for (const char *const *name = command_variables; *name; name++) {
        str rest = assignments, before;

        while (str_cut(rest, str_of(*name), &before, &rest)) {
            if ((before.len && !str_ends(before, S(" "))) || !str_starts(rest, S("=")))
                continue;
            words.len = 0;
            add_words(&words, str_head(rest, MOST_KEPT_BYTES));
            rest = buf_str(&words);
            rest = str_take_field(&rest, '\0');
            if (inherited->len < MOST_KEPT_BYTES)
                buf_printf(inherited, "%s%.*s%c", *name, STR_ARG(rest), '\0');
            break;
        }
    }
    buf_release(&words);
}

void command_read(struct source *out, struct test_try *test, str inherited, str command_line)
{
    struct buf words = {0};

    buf_add(&words, inherited);
    add_words(&words, str_trim(command_line));
    command_read_words(out, test, buf_str(&words));
    buf_release(&words);
}

bool command_is_memcheck(const struct test_try *test)
{
    return str_starts(str_of(test->report_file), CTEST_REPORT);
}
