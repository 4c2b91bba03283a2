#include "analyzers/memscope/events.h"

#include <inttypes.h>

#include "base/pattern.h"

#define ROUNDED                                                                                    \
    "has a number that a spreadsheet rounded when it saved the file, so blocks cannot be told "    \
    "apart"

enum { HOST_DEVICE = -1, UNKNOWN_DEVICE = -2, DEVICE_PAST_LIMIT = -3 };

const struct pool_name pool_names[POOL_COUNT] = {
    [POOL_PTA] = {"PTA", "Pytorch Caching memory pool"},
    [POOL_ATB] = {"ATB", "ATB memory pool"},
    [POOL_MINDSPORE] = {"MINDSPORE", "Mindspore memory pool"},
    [POOL_HAL] = {"HAL", "Hal memory"},
};

/* A row whose ID and process have been read. */
struct arrival {
    struct events *events;
    const struct row *row;
    struct process *process;
    uint32_t id;
    struct source *out;
};

static ALWAYS_INLINE bool is_word(str field, str word)
{
    return field.len == word.len && (str_eq(field, word) || str_eq_nocase(field, word));
}

/* Data frames write a column with gaps as reals. */
static ALWAYS_INLINE bool read_whole(str text, int64_t *value)
{
    return number_take(&text, value) && *value != NUMBER_OVERFLOW &&
           (!text.len || str_eq(text, S(".0")));
}

static bool is_rounded(str text)
{
    return text.len && char_is_digit(*text.ptr) &&
           (str_contains(text, S("E+")) || str_contains(text, S("e+")));
}

static struct process *process_for(struct events *events, int64_t pid)
{
    if (!events->processes.count || events->processes.items[events->last_process].pid != pid) {
        events->last_process =
            map_intern(&events->process_index, (uint64_t)pid, events->processes.count);
        if (events->last_process == events->processes.count)
            vec_push(&events->processes, (struct process){pid});
    }
    return &events->processes.items[events->last_process];
}

/* The device's index in its process, ANY_DEVICE, or a negative value. */
static int device_of(const struct arrival *at)
{
    str text = at->row->fields[FIELD_DEVICE];
    struct process *process = at->process;
    int64_t number;

    if (!read_whole(text, &number)) {
        if (!text.len || is_word(text, S("N/A")) || str_starts(text, S("-1")))
            return ANY_DEVICE;
        return is_word(text, S("host")) || is_word(text, S("cpu")) ? HOST_DEVICE : UNKNOWN_DEVICE;
    }
    for (size_t i = 0; i < process->devices.count; i++) {
        if (process->devices.items[i].number == number)
            return (int)i;
    }
    if (process->devices.count == MOST_DEVICES) {
        source_problem(at->out, PROBLEM_LIMIT, at->row->line,
                       "a process of the dump has more than %d devices, and the rest were not "
                       "read; give each device's file on its own",
                       MOST_DEVICES);
        return DEVICE_PAST_LIMIT;
    }
    vec_push(&process->devices, (struct device){number});
    return (int)process->devices.count - 1;
}

static const char *read_address(const struct arrival *at, str text, uint64_t *address)
{
    int64_t decimal;

    if (str_take(&text, S("0x")) || str_take(&text, S("0X")))
        return number_take_hex(&text, address) && !text.len ? NULL : "has a malformed address";
    if (!read_whole(text, &decimal))
        return is_rounded(text) ? ROUNDED : "has a malformed address";
    at->events->has_decimal_addresses = true;
    *address = (uint64_t)decimal;
    return NULL;
}

static void note_figures(struct pool_facts *facts, const struct attributes *it, uint32_t id)
{
    facts->is_used = true;
    if (it->used > facts->peak_used || (it->used == facts->peak_used && id < facts->peak_id)) {
        facts->peak_used = it->used;
        facts->peak_id = id;
    }
    if (it->total != NUMBER_NONE && id >= facts->total_id) {
        facts->total = it->total;
        facts->total_id = id;
    }
}

static struct site site_of(const struct row *row, str owner)
{
    return (struct site){row->fields[FIELD_PYTHON_STACK], row->fields[FIELD_C_STACK], owner};
}

static enum memory_pool pool_of(str type)
{
    enum memory_pool pool = 0;

    if (is_word(type, S("PTA")))
        return POOL_PTA;
    while (pool < POOL_COUNT && !is_word(type, str_of(pool_names[pool].in_dump)))
        pool++;
    return pool;
}

static const char *add_change(const struct arrival *at, bool is_free)
{
    const str *fields = at->row->fields;
    enum memory_pool pool = pool_of(fields[FIELD_TYPE]);
    struct attributes it;
    uint64_t address = 0;

    if (pool == POOL_COUNT)
        return str_eq_nocase(str_head(fields[FIELD_TYPE], 4), S("HOST")) ? NULL
                                                                         : "names an unknown pool";
    if (!attributes_read(&it, fields[FIELD_ATTR]) || (!is_free && it.bytes == NUMBER_NONE))
        return "has no readable size";

    /* Spreadsheets round a long Ptr, but leave the text in Attr alone. */
    const char *fault =
        read_address(at, it.address.len ? it.address : fields[FIELD_POINTER], &address);
    int device = device_of(at);
    if (fault || device == UNKNOWN_DEVICE || (device == ANY_DEVICE && pool != POOL_HAL))
        return fault ? fault : "names no device";
    if (device < 0 || (pool == POOL_HAL && !at->events->settings.mark))
        return NULL;
    if (pool != POOL_HAL)
        note_figures(&at->process->devices.items[device].pools[pool], &it, at->id);

    unsigned site = is_free ? 0 : sites_intern(&at->events->sites, site_of(at->row, it.owner));
    vec_push(&at->process->changes,
             (struct change){at->id, it.allocation < 0 ? 0 : (uint32_t)it.allocation + 1,
                             (uint32_t)MIN(at->row->line, UINT32_MAX), site & MOST_SITES,
                             (uint8_t)device, pool & 3U, is_free, it.is_shadow, address,
                             MAX(it.bytes, 0), it.used});
    return NULL;
}

static void add_launch(const struct arrival *at, enum launch_kind kind)
{
    struct site name = {.owner = at->row->fields[FIELD_NAME]};
    unsigned index = kind == LAUNCH_OPERATOR_END ? 0 : sites_intern(&at->events->sites, name);

    vec_push(&at->process->launches, (struct launch){at->id, kind & 3U, index & MOST_SITES});
}

static const char *add_marker(const struct arrival *at, enum marker_kind kind, int64_t number)
{
    int device = device_of(at);

    if (device == UNKNOWN_DEVICE)
        return "names no device";
    vec_push(&at->process->markers,
             (struct marker){at->id, (uint16_t)kind, device < 0 ? ANY_DEVICE : (uint16_t)device,
                             number});
    return NULL;
}

static const char *add_mstx(const struct arrival *at)
{
    str type = at->row->fields[FIELD_TYPE], name = field_unquoted(at->row->fields[FIELD_NAME]);
    const char *mark = at->events->settings.mark;
    int64_t range = 0;

    if (is_word(type, S("Range_start")))
        return add_marker(at, str_eq(name, S("step start")) ? MARKER_STEP_RANGE : MARKER_RANGE, 0);
    if (is_word(type, S("Range_end"))) {
        pattern_take(&name, "Range end from id %g", &range);
        return add_marker(at, MARKER_RANGE_END, range);
    }
    if (mark && is_word(type, S("Mark")) && str_eq(name, field_unquoted(str_of(mark))))
        return add_marker(at, MARKER_MARK, 0);
    return NULL;
}

static const char *add_system(const struct arrival *at)
{
    str type = at->row->fields[FIELD_TYPE];
    int64_t step;

    if (is_word(type, S("START_TRACE")))
        at->process->last_trace_start = MAX(at->process->last_trace_start, at->id);
    if (!is_word(type, S("STEP")))
        return NULL;
    if (!read_whole(field_unquoted(at->row->fields[FIELD_NAME]), &step))
        return "ends a step that has no number";
    return add_marker(at, MARKER_STEP, step);
}

static void add_oom(const struct arrival *at)
{
    const struct tool *tool = &memscope_analyzer.tool;
    struct cause cause = {tool, KIND_OOM, cause_seed(tool, KIND_OOM, 1),
                          .advice = "See what was live at the peak, and whether steps leak."};
    struct trace trace = {0};
    struct attributes it;

    attributes_read(&it, at->row->fields[FIELD_ATTR]);

    const char *place =
        site_attribute(site_of(at->row, S("")), at->events->settings.wrappers, &trace, &cause);
    struct stack stack = trace_stack(&trace, "Requested at");
    str name = place ? str_of(place) : it.function;
    int64_t bytes = MAX(it.bytes, 0);

    if (!place)
        cause.fingerprint = hash_str(cause.fingerprint, it.function);
    cause.title =
        text_format(&trace.arena, "NPU out of memory%s%.*s", name.len ? " in " : "", STR_ARG(name));
    cause.detail = text_format(&trace.arena, "A request for %s failed in process %" PRId64 ".",
                               units_bytes(bytes).text, at->process->pid);
    cause.stacks = &stack;
    cause.stack_count = stack.frame_count > 0;
    /* A row without a device is copied into every file of its process. */
    uint64_t identity = hash_int(hash_int((uint64_t)at->process->pid, at->id), (uint64_t)bytes);
    source_add(at->out,
               &(struct occurrence){cause, at->row->line, at->process->pid, 1, bytes,
                                    .adds = {{memscope_metric(MEMSCOPE_OOMS), 1}},
                                    .identity = device_of(at) == ANY_DEVICE ? identity : 0});
    trace_check_depth(&trace, at->out, at->row->line);
    trace_release(&trace);
}

static bool is_event_name(str event)
{
    for (size_t i = 0; i < event.len; i++) {
        if (!char_is_letter(event.ptr[i]) && event.ptr[i] != '_')
            return false;
    }
    return event.len;
}

const char *events_add(struct events *events, const struct row *row, struct source *out)
{
    str event = row->fields[FIELD_EVENT], type = row->fields[FIELD_TYPE];
    int64_t id, pid;

    if (!read_whole(row->fields[FIELD_ID], &id) || !read_whole(row->fields[FIELD_PROCESS], &pid))
        return is_rounded(row->fields[FIELD_ID]) ? ROUNDED : "has no readable ID or process";
    if (id > UINT32_MAX)
        return "has an ID above the limit of 4,294,967,295";

    struct arrival at = {events, row, process_for(events, pid), (uint32_t)id, out};
    if (is_word(event, S("MALLOC")) || is_word(event, S("FREE")))
        return add_change(&at, event.len == S("FREE").len);
    if (is_word(event, S("MSTX")))
        return add_mstx(&at);
    if (is_word(event, S("SYSTEM")))
        return add_system(&at);
    if (is_word(event, S("OP_LAUNCH")))
        add_launch(&at, str_ends(type, S("END")) || str_ends(type, S("end")) ? LAUNCH_OPERATOR_END
                                                                             : LAUNCH_OPERATOR);
    else if (is_word(event, S("KERNEL_LAUNCH")) && is_word(type, S("KERNEL_LAUNCH")))
        add_launch(&at, LAUNCH_KERNEL);
    else if (is_word(type, S("OOM_TRIGGER")))
        add_oom(&at);
    else if (!is_event_name(event))
        return "names no event";
    return NULL;
}

void events_release(struct events *events)
{
    VEC_EACH (struct process, process, &events->processes) {
        vec_release(&process->devices);
        vec_release(&process->changes);
        vec_release(&process->launches);
        vec_release(&process->markers);
    }
    vec_release(&events->processes);
    map_release(&events->process_index);
    sites_release(&events->sites);
}
