/*
 * record.log of `memgate run`. Its lines are a word and fields, with tabs between. Sanitizers'
 * reports stand among them, for their own analyzer.
 */
#include "analyzers/common/record.h"
#include "analyzers/analyzer.h"
#include "analyzers/profile/figures.h"
#include "base/hash.h"
#include "base/pattern.h"

#define OPENING "memgate record, version "

extern const struct analyzer record_analyzer, profile_analyzer;

/* A runner's console tells of the same tests, and knows less. */
enum { VERSION = 1, FORM_RECORD = 100 };

static const struct setting settings[] = {TRACE_WRAPPERS_SETTING, {0}};

static const struct metric metrics[] = {
    {"record.bad_frees", "Double and invalid frees under memgate run", UNIT_COUNT, COMBINE_SUM,
     KIND_ERROR},
    {0},
};

struct known_frame {
    str function, file, module;
    int64_t line;
    const struct observation *numbered_for; /* The peak that `number` is of. */
    uint32_t number;
};

struct state {
    const char *const *wrappers;
    struct source *out;
    int64_t line;
    bool is_open, has_checker;
    int64_t checked, loaded; /* Programs. */
    const char *last_reason;
    struct arena arena;
    VEC(struct known_frame) frames;
    VEC(uint32_t) path;
    struct test_try *test;
    struct observation *program;
    struct peak peak; /* Of the program, if `out` is set. */
};

static str take_text(str *fields)
{
    return str_take_field(fields, '\t');
}

static int64_t take_number(str *fields)
{
    str text = take_text(fields);
    int64_t number = 0;

    pattern_take(&text, "%d", &number);
    return MAX(number, 0);
}

/* The first name stands for any that is not known. */
static int take_choice(str *fields, const char *const *names, int count)
{
    str text = take_text(fields);

    while (--count && !str_eq(text, str_of(names[count])))
        continue;
    return count;
}

static struct command_name take_command(str *fields, struct source *out)
{
    str program = take_text(fields);

    return source_command_name(out, program, take_text(fields));
}

/* NULL at the end of the stack. */
static struct known_frame *take_frame(struct state *state, str *stack)
{
    int64_t index;

    return pattern_take(stack, " %d", &index) && (uint64_t)index < state->frames.count
               ? &state->frames.items[index]
               : NULL;
}

static void add_note(struct state *state, const char *title, const char *advice)
{
    const struct tool *tool = &record_analyzer.tool;
    struct occurrence note = {{tool, KIND_NOTE,
                               hash_str(cause_seed(tool, KIND_NOTE, 1), str_of(title)),
                               .title = title, .advice = advice},
                              state->line,
                              .count = 1,
                              .observation = state->program};

    source_add(state->out, &note);
}

static void end_program(struct state *state)
{
    if (state->peak.out)
        peak_report(&state->peak, state->program, 0);
    state->peak = (struct peak){0};
    state->program = NULL;
}

static void end_test(struct state *state)
{
    end_program(state);
    if (!state->test)
        return;
    source_leave_test(state->out, state->test, TEST_ANY_WRITER, state->line - 1);
    /* A case's own command would run it without a checker. */
    for (size_t i = state->test->number; i < state->out->tests.count; i++)
        state->out->tests.items[i]->rerun = state->test->rerun;
    state->test = NULL;
}

static void read_checker(struct state *state, str fields)
{
    state->has_checker = str_eq(fields, S("on"));
    if (state->has_checker)
        source_measure(state->out, &metrics[0], 0);
}

static void read_frame(struct state *state, str fields)
{
    struct known_frame frame = {0};

    if ((uint64_t)take_number(&fields) != state->frames.count)
        return;
    frame.line = take_number(&fields);
    fields = arena_str(&state->arena, fields);
    frame.function = take_text(&fields);
    frame.file = take_text(&fields);
    frame.module = take_text(&fields);
    vec_push(&state->frames, frame);
}

static void read_test(struct state *state, str fields)
{
    struct source *out = state->out;
    str name = take_text(&fields);
    struct command_name command = take_command(&fields, out);

    end_test(state);
    if (!name.len && !command.name)
        return;

    struct test_try *test =
        source_add_test(out, name.len ? name : str_of(command.name), false, state->line);
    test->command = command;
    test->is_program = !name.len;
    test->form = FORM_RECORD;
    test->output = OUTPUT_WHOLE;
    test->job = (int)(take_number(&fields) % INT32_MAX);
    test->end = (enum end)take_choice(&fields, end_names, END_COUNT);

    str how = take_text(&fields);
    test->how_it_ended = test->end == END_DIED ? source_text(out, how) : NULL;
    test->rerun = source_text(out, take_text(&fields));
    source_enter_test(out, state->test = test, TEST_ANY_WRITER, state->line);
}

/* A program that was to have no checker has only figures, as under GNU time. */
static void read_program(struct state *state, str fields)
{
    struct command_name command = take_command(&fields, state->out);
    enum end end = (enum end)take_choice(&fields, end_names, END_COUNT);
    str checker = take_text(&fields);

    end_program(state);
    /* Its own report, in the command's output, tells the rest. */
    if (str_eq(checker, S("Valgrind"))) {
        state->checked++;
        return;
    }

    struct observation *program = state->program = source_observe(
        state->out, checker.len ? &record_analyzer.tool : &profile_analyzer.tool, state->line);
    program->command = command;
    program->end = end;
    program->leak_check =
        (enum leak_check_state)take_choice(&fields, leak_check_names, LEAK_CHECK_COUNT);
    /* A checker's own memory is in the resident peak. */
    program->method = !state->has_checker              ? "memgate run --no-checker"
                      : str_eq(checker, S("built in")) ? "memgate run with a sanitizer"
                                                       : "memgate run";
    state->checked += !state->has_checker || program->leak_check == LEAK_CHECK_SEEN ||
                      str_eq(checker, S("built in"));
    state->loaded += str_eq(checker, S("loaded"));
    if (checker.len && !state->last_reason)
        state->last_reason = "none came to its end";

    int64_t resident_bytes = take_number(&fields);
    if (resident_bytes && (checker.len || !state->has_checker)) {
        source_saw(state->out, &profile_analyzer.tool);
        profile_measure(program, PROFILE_PEAK_RSS, resident_bytes);
    }
}

static void read_unchecked(struct state *state, str fields)
{
    str what = take_text(&fields);
    const char *name = state->program->command.program;

    state->last_reason =
        source_format(state->out, "%s %.*s. %.*s", name, STR_ARG(what), STR_ARG(fields));
    add_note(
        state,
        source_format(state->out, "%s was not checked for leaks: it %.*s", name, STR_ARG(what)),
        source_text(state->out, fields));
}

static void read_stripped(struct state *state, str fields)
{
    (void)fields;
    add_note(state,
             source_format(state->out, "%s is stripped, so its stacks have no names",
                           state->program->command.program),
             "Build it with -g, and do not strip it.");
}

static void read_death_test(struct state *state, str fields)
{
    (void)fields;
    add_note(state, "A death test's child ended at a memory error", NULL);
}

static void read_heap(struct state *state, str fields)
{
    profile_measure(state->program, PROFILE_PEAK_HEAP, take_number(&fields));
    profile_measure(state->program, PROFILE_ALLOCATIONS, take_number(&fields));
    profile_measure(state->program, PROFILE_ALLOCATED, take_number(&fields));
}

static void read_peak(struct state *state, str fields)
{
    int64_t bytes = take_number(&fields);

    if (!state->peak.out)
        state->peak =
            (struct peak){state->out, &profile_metrics[PROFILE_PEAK_HEAP], state->wrappers};
    state->path.count = 0;
    for (struct known_frame *frame; (frame = take_frame(state, &fields));) {
        if (frame->numbered_for != state->program)
            frame->number =
                peak_frame(&state->peak, frame->function, frame->file, frame->line, frame->module);
        frame->numbered_for = state->program;
        vec_push(&state->path, frame->number);
    }
    peak_add(&state->peak, state->path.items, state->path.count, bytes, false);
}

static void read_bad_free(struct state *state, str fields)
{
    enum { INVALID, DOUBLE, OVERRUN, FAULTS };
    static const char *const names[FAULTS] = {"invalid", "double", "overrun"};
    static const char *const whats[FAULTS] = {"Invalid free", "Double free",
                                              "Write past a block allocated"};
    int fault = take_choice(&fields, names, FAULTS);
    str what = str_of(whats[fault]), freed = take_text(&fields), allocated = take_text(&fields);
    struct record record = {state->line};

    /* An overrun only shows at the free, so the allocation is nearer to its cause. */
    for (int i = 0; i < 2; i++) {
        bool is_allocation = i != (fault == OVERRUN);
        str stack = is_allocation ? allocated : freed;

        record_open_stack(&record, is_allocation ? "Allocated at" : i ? "Freed at" : "Happened at");
        for (const struct known_frame *frame; (frame = take_frame(state, &stack));)
            record_add_frame(&record, 0, frame->function, frame->file, frame->line, frame->module);
    }
    record.traces[0].callee = fault == OVERRUN ? "malloc" : "free";
    record_report(&record, what, state->wrappers,
                  (struct occurrence){{&record_analyzer.tool, KIND_ERROR},
                                      .process = state->line,
                                      .count = 1,
                                      .adds = {{&metrics[0], 1}},
                                      .observation = state->program,
                                      .is_fatal = true},
                  state->out);
    record_release(&record);
    state->checked++;
}

static void read_end(struct state *state, str fields)
{
    end_test(state);
    state->is_open = false;
    if (fields.len)
        state->out->failure = source_format(state->out, "the command %.*s", STR_ARG(fields));
    if (!state->checked)
        source_problem(state->out, PROBLEM_MISSING, 0, "no program was checked: %s",
                       state->last_reason
                           ? state->last_reason
                           : "none of the project's ran; name others with --programs");
    if (state->loaded)
        state->out->blind_spot = "invalid reads and writes need an ASan build";
}

static const struct {
    str word;
    void (*read)(struct state *state, str fields);
    bool needs_program;
} lines[] = {
    {S_INIT("peak"), read_peak, true},
    {S_INIT("frame"), read_frame},
    {S_INIT("test"), read_test},
    {S_INIT("program"), read_program},
    {S_INIT("heap"), read_heap, true},
    {S_INIT("unchecked"), read_unchecked, true},
    {S_INIT("stripped"), read_stripped, true},
    {S_INIT("bad free"), read_bad_free},
    {S_INIT("death test"), read_death_test},
    {S_INIT("checker"), read_checker},
    {S_INIT("end of the record"), read_end},
};

static void report_if_open(struct state *state)
{
    end_test(state);
    if (state->is_open)
        source_problem(state->out, PROBLEM_TRUNCATED, 0,
                       "the record has no end, as when memgate run is killed or the disk is full; "
                       "run it again");
    state->is_open = false;
}

static void open_record(struct state *state, int64_t version)
{
    report_if_open(state);
    source_saw(state->out, &record_analyzer.tool);
    state->is_open = version == VERSION;
    state->frames.count = 0;
    state->checked = state->loaded = 0;
    state->last_reason = NULL;
    if (!state->is_open)
        source_problem(state->out, PROBLEM_UNREADABLE, state->line,
                       "the record is of a later version; upgrade memgate");
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct state *state = context;
    str fields = line->text;
    int64_t version;

    state->out = out;
    state->line = line->number;
    if (line->triggers && pattern_take(&fields, OPENING "%d%$", &version))
        open_record(state, version);

    str word = take_text(&fields);
    for (size_t i = 0; state->is_open && i < COUNT_OF(lines); i++) {
        if (str_eq(word, lines[i].word) &&
            (!lines[i].needs_program || (state->program && state->program->command.program))) {
            lines[i].read(state, fields);
            break;
        }
    }
    return state->is_open ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_start(void *context, const struct analyzer_setup *setup)
{
    ((struct state *)context)->wrappers = settings_list(setup->settings, &settings[0]);
}

static void on_finish(void *context, struct source *out)
{
    struct state *state = context;

    state->out = out;
    state->line++;
    report_if_open(state);
    vec_release(&state->frames);
    vec_release(&state->path);
    arena_release(&state->arena);
}

const struct analyzer record_analyzer = {
    .tool = {"record", "Record", "the record of memgate run", metrics, settings,
             .checker = &(const struct checker){.finds_errors = true}},
    .triggers = (const char *const[]){OPENING, NULL},
    .state_size = sizeof(struct state),
    .start = on_start,
    .line = on_line,
    .finish = on_finish,
};
