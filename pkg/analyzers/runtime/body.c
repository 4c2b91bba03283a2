#include "analyzers/runtime/body.h"

#include <assert.h>

#include "base/regex.h"

void body_start(struct body_reader *reader, const struct body_form *forms)
{
    reader->forms = forms;
    reader->awaits_place = true;
}

static struct regex *compiled(struct body_reader *reader, const struct body_form *form)
{
    size_t index = map_intern(&reader->index, (uintptr_t)form, reader->compiled.count);
    struct error err;

    if (index == reader->compiled.count)
        vec_push(&reader->compiled, regex_compile(form->pattern, &err));
    assert(reader->compiled.items[index]);
    return reader->compiled.items[index];
}

static int64_t number_of(const struct regex *regex, const char *group)
{
    str digits = regex_group(regex, group);
    int64_t number = 0;

    number_take(&digits, &number);
    return number;
}

/* Miri gives the innermost place first, and then again with its function. */
static void drop_bare_place(struct trace *trace)
{
    struct frame *frames = trace->frames.items;

    if (trace->frames.count == 2 && !frames[0].function && frames[1].function &&
        frames[0].line == frames[1].line && str_eq(str_of(frames[0].file), str_of(frames[1].file)))
        frames[0] = frames[--trace->frames.count];
}

static void add_frame(struct trace *trace, const struct regex *regex, enum body_role role)
{
    struct frame above = {0};

    if (role == BODY_PLACE && trace->frames.count && !trace->is_too_deep)
        above = trace->frames.items[--trace->frames.count];
    trace_add(trace, above.function ? str_of(above.function) : regex_group(regex, "function"),
              above.file ? str_of(above.file) : regex_group(regex, "file"),
              above.file ? above.line : number_of(regex, "line"), regex_group(regex, "module"));
    drop_bare_place(trace);
}

bool body_read(struct body_reader *reader, struct incident *incident, str line)
{
    for (const struct body_form *form = reader->forms; form && form->pattern; form++) {
        struct regex *regex = compiled(reader, form);
        bool is_frame = form->role == BODY_FRAME || form->role == BODY_CALLEE;

        if (regex_find(regex, line, 0, &(str){0}) != REGEX_MATCH)
            continue;
        if (is_frame || (form->role == BODY_PLACE && reader->awaits_place))
            add_frame(&incident->record.traces[0], regex, form->role);
        if (form->role == BODY_BLOCK)
            incident->bytes = number_add(MAX(incident->bytes, 0), number_of(regex, "bytes"));
        incident->is_outermost_first |= form->role == BODY_CALLEE;
        reader->awaits_place = is_frame;
        return true;
    }
    reader->forms = NULL;
    return false;
}

void body_release(struct body_reader *reader)
{
    VEC_EACH (struct regex *const, regex, &reader->compiled)
        regex_destroy(*regex);
    vec_release(&reader->compiled);
    map_release(&reader->index);
}
