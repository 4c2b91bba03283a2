#include "analyzers/memscope/read/row.h"

#include "base/pattern.h"

static const char *const titles[FIELD_OTHER] = {
    [FIELD_ID] = "ID",
    [FIELD_EVENT] = "Event",
    [FIELD_TYPE] = "Event Type",
    [FIELD_NAME] = "Name",
    [FIELD_PROCESS] = "Process Id",
    [FIELD_DEVICE] = "Device Id",
    [FIELD_ATTR] = "Attr",
    [FIELD_POINTER] = "Ptr",
    [FIELD_TIME] = "Timestamp(ns)",
    [FIELD_PYTHON_STACK] = "Call Stack(Python)",
    [FIELD_C_STACK] = "Call Stack(C)",
};
static const char no_device_fault[] = "names no device";

enum field field_titled(str title)
{
    enum field field = 0;

    while (field < FIELD_OTHER && !str_eq_nocase(field_unquoted(title), str_of(titles[field])))
        field++;
    return field;
}

const char *field_lacking(unsigned present)
{
    for (enum field field = 0; field < REQUIRED_FIELDS; field++) {
        if (!(present >> field & 1))
            return titles[field];
    }
    return NULL;
}

void field_report_lacking(const char *title, int64_t line, struct source *out)
{
    source_problem(
        out, PROBLEM_UNREADABLE, line,
        "the msMemScope dump has no column '%s'; give the file as the collector wrote it", title);
}

void row_report(const char *fault, int64_t line, struct source *out)
{
    source_problem(out, PROBLEM_UNREADABLE, line,
                   "a row of the msMemScope dump %s; give the file as the collector wrote it",
                   fault);
}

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

const char *row_read_identity(struct event_row *row, const str fields[FIELD_OTHER])
{
    if (!read_whole(fields[FIELD_ID], &row->id) || !read_whole(fields[FIELD_PROCESS], &row->pid))
        return field_is_rounded(fields[FIELD_ID]) ? field_rounded_fault
                                                  : "has no readable ID or process";
    return row->id > UINT32_MAX ? "has an ID above the limit of 4,294,967,295" : NULL;
}

static const char *read_device(struct event_row *row, str text)
{
    int64_t number;

    if (read_whole(text, &number) && number <= INT32_MAX)
        row->device = (int32_t)number;
    else if (!text.len || is_word(text, S("N/A")) || str_starts(text, S("-1")))
        row->device = ANY_DEVICE;
    else if (is_word(text, S("host")) || is_word(text, S("cpu")))
        row->device = HOST_DEVICE;
    else
        return no_device_fault;
    return NULL;
}

static enum pool_kind pool_of(str type)
{
    enum pool_kind pool = 0;

    if (is_word(type, S("PTA")))
        return POOL_PTA;
    while (pool < POOL_COUNT && !is_word(type, str_of(pool_names[pool].in_dump)))
        pool++;
    return pool;
}

static const char *read_change(struct event_row *row, const str *fields, enum row_kind kind)
{
    struct attributes *attributes = &row->attributes;

    row->pool = pool_of(fields[FIELD_TYPE]);
    if (row->pool == POOL_COUNT)
        return "names an unknown pool";

    /* Spreadsheets round a long Ptr, but leave the text in Attr alone. */
    const char *fault = attributes_read(attributes, fields[FIELD_ATTR]);
    if (!fault && kind == ROW_MALLOC && attributes->bytes == NUMBER_NONE)
        fault = "has no readable size";
    if (!fault && !attributes->has_address)
        fault = attributes_read_address(attributes, fields[FIELD_POINTER]);
    if (fault || (fault = read_device(row, fields[FIELD_DEVICE])))
        return fault;
    if (pool_is_of_framework(row->pool) && row->device < 0)
        return row->device == ANY_DEVICE ? no_device_fault : NULL;
    if (row->pool == POOL_HOST)
        row->device = HOST_DEVICE;
    /* Pinned memory is HAL on the host in the old layout, and HOST with a key in the newest. */
    if (row->device == HOST_DEVICE && (row->pool == POOL_HAL || attributes->is_pinned))
        row->pool = POOL_PINNED;
    if (row->device == ANY_DEVICE && row->pool == POOL_PINNED && kind == ROW_MALLOC)
        row->device = HOST_DEVICE;
    row->kind = kind;
    return NULL;
}

static enum row_kind mstx_kind(struct event_row *row, str type)
{
    if (is_word(type, S("Range_start")))
        return str_eq(row->name, S("step start")) ? ROW_STEP_RANGE : ROW_RANGE;
    if (!is_word(type, S("Range_end")))
        return is_word(type, S("Mark")) ? ROW_MARK : ROW_UNUSED;
    pattern_take(&row->name, "Range end from id %g", &row->number);
    return ROW_RANGE_END;
}

static enum row_kind rare_kind(struct event_row *row, str event, str type)
{
    if (is_word(event, S("MSTX")))
        return mstx_kind(row, type);
    if (is_word(event, S("SNAPSHOT")))
        return is_word(row->name, S("OOM_Snapshot")) ? ROW_OOM_SNAPSHOT : ROW_SNAPSHOT;
    if (is_word(event, S("SYSTEM")))
        return is_word(type, S("STEP"))          ? ROW_STEP
               : is_word(type, S("START_TRACE")) ? ROW_TRACE_START

                                                 : ROW_UNUSED;
    return is_word(type, S("OOM_TRIGGER"))     ? ROW_OOM_TRIGGER
           : is_word(type, S("OOM_TOP_ALLOC")) ? ROW_OOM_BLOCK
                                               : ROW_UNUSED;
}

static bool is_event_name(str event)
{
    for (size_t i = 0; i < event.len; i++) {
        if (!char_is_letter(event.ptr[i]) && event.ptr[i] != '_')
            return false;
    }
    return event.len;
}

static const char *read_rare_event(struct event_row *row, const str *fields)
{
    row->name = field_unquoted(row->name);
    row->number = 0;
    row->kind = rare_kind(row, fields[FIELD_EVENT], fields[FIELD_TYPE]);
    if (row->kind == ROW_UNUSED)
        return is_event_name(fields[FIELD_EVENT]) ? NULL : "names no event";
    if (row->kind == ROW_STEP && !read_whole(row->name, &row->number))
        return "ends a step that has no number";
    if (!read_whole(str_trim(fields[FIELD_TIME]), &row->time_ns))
        row->time_ns = 0;
    /* An OOM counts, whatever its figures look like. */
    attributes_read(&row->attributes, fields[FIELD_ATTR]);
    return read_device(row, fields[FIELD_DEVICE]);
}

const char *row_read_event(struct event_row *row, const str fields[FIELD_OTHER])
{
    str event = fields[FIELD_EVENT], type = fields[FIELD_TYPE];

    row->kind = ROW_UNUSED;
    row->name = fields[FIELD_NAME];
    row->python_stack = fields[FIELD_PYTHON_STACK];
    row->c_stack = fields[FIELD_C_STACK];
    if (is_word(event, S("MALLOC")) || is_word(event, S("FREE")))
        return read_change(row, fields, event.len == S("FREE").len ? ROW_FREE : ROW_MALLOC);
    if (is_word(event, S("OP_LAUNCH")))
        row->kind =
            str_ends(type, S("END")) || str_ends(type, S("end")) ? ROW_OPERATOR_END : ROW_OPERATOR;
    else if (is_word(event, S("KERNEL_LAUNCH")))
        row->kind = is_word(type, S("KERNEL_LAUNCH")) ? ROW_KERNEL : ROW_UNUSED;
    else
        return read_rare_event(row, fields);
    return NULL;
}

static ALWAYS_INLINE void keep_text(str *text, struct arena *arena)
{
    *text = text->len ? arena_str(arena, *text) : S("");
}

void row_keep_texts(struct event_row *row, struct arena *arena)
{
    if (row->kind == ROW_UNUSED || row->kind == ROW_OPERATOR_END)
        return;
    if (row->kind != ROW_MALLOC && row->kind != ROW_FREE)
        keep_text(&row->name, arena);
    if (row->kind == ROW_FREE || row->kind == ROW_KERNEL || row->kind == ROW_OPERATOR)
        return;
    keep_text(&row->python_stack, arena);
    keep_text(&row->c_stack, arena);
    keep_text(&row->attributes.owner, arena);
    keep_text(&row->attributes.function, arena);
    keep_text(&row->attributes.pool, arena);
}
