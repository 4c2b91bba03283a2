#include "analyzers/runtime/incidents.h"

#include "base/hash.h"

/* How far apart the lines about one failure can be. Each rank prints a whole traceback. */
enum { TORCH_LINES_APART = 500, OTHER_LINES_APART = 5 };

static const struct table_kind torch_table = {
    "runtime.torch", "PyTorch failures",
    "Each failure. It is fragmentation if free and idle memory together would have been enough.",
    CHART_NONE,
    COLUMNS({"Line", COLUMN_ID}, {"Backend"}, {"Device", COLUMN_ID}, {"Requested", COLUMN_BYTES},
            {"Capacity", COLUMN_BYTES}, {"Free", COLUMN_BYTES}, {"Allocated", COLUMN_BYTES},
            {"Reserved but idle", COLUMN_BYTES}, {"Cause"})};

static const struct {
    const char *name, *advice;
} runtimes[] = {
    [RUNTIME_TORCH] = {"PyTorch", "Lower the batch size, or free tensors that outlive their step."},
    [RUNTIME_JVM] = {"JVM", "Add -XX:+HeapDumpOnOutOfMemoryError to see what fills the memory, or "
                            "raise the limit that the error names."},
    [RUNTIME_NODE] = {"Node", "Add --heapsnapshot-near-heap-limit=1 to see what fills the heap, or "
                              "raise --max-old-space-size."},
    [RUNTIME_GO] = {"Go",
                    "Take a heap profile with pprof, or set GOMEMLIMIT below the job's limit."},
};

static const char *torch_cause(const struct failure *it)
{
    const struct device_memory *device = &it->device;

    if (device->idle == NUMBER_NONE || device->free == NUMBER_NONE)
        return NULL;
    return device->idle && device->free < it->requested_bytes &&
                   it->requested_bytes <= number_add(device->free, device->idle)
               ? "fragmentation"
               : "exhaustion";
}

static void add_size(struct buf *text, const char *before, int64_t bytes, const char *after)
{
    if (bytes != NUMBER_NONE)
        buf_printf(text, "%s%s%s%s", text->len && *before != ',' && *before != ' ' ? " " : "",
                   before, bytes == NUMBER_OVERFLOW ? "an absurd size" : units_bytes(bytes).text,
                   after);
}

static int64_t known(int64_t bytes)
{
    return bytes == NUMBER_OVERFLOW ? NUMBER_NONE : bytes;
}

static const char *describe_torch(struct incidents *incidents, struct incident *incident,
                                  struct source *out)
{
    const struct failure *it = &incident->failure;
    const char *cause = torch_cause(it);
    struct buf *detail = &incident->record.detail;

    if (!incidents->torch_table)
        incidents->torch_table = source_table(out, &torch_table, NULL);
    TABLE_ROW(incidents->torch_table, cell_whole(incident->record.line), cell_text(it->reason),
              cell_whole(it->device.index), cell_whole(known(it->requested_bytes)),
              cell_whole(known(it->device.capacity)), cell_whole(known(it->device.free)),
              cell_whole(known(it->device.allocated)), cell_whole(known(it->device.idle)),
              cell_text(cause));
    add_size(detail, "The device has ", it->device.capacity, ".");
    add_size(detail, "Tensors held ", it->device.allocated, ".");
    if (!cause)
        return runtimes[RUNTIME_TORCH].advice;
    add_size(detail, "With ", it->device.free, " free and");
    add_size(detail, "", it->device.idle, " reserved but idle,");
    buf_printf(detail, " the cause is %s.", cause);
    return *cause == 'f' ? "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True, or its like for "
                           "this backend, so that idle memory can be used."
                         : runtimes[RUNTIME_TORCH].advice;
}

static void conclude(struct incidents *incidents, struct incident *incident, struct source *out)
{
    const struct tool *tool = &runtime_analyzer.tool;
    const struct failure *it = &incident->failure;
    struct cause cause = {tool, KIND_OOM, .advice = runtimes[it->runtime].advice};
    struct buf what = {0};

    if (!incident->record.line)
        return;
    buf_printf(&what, "%s ran out of memory", runtimes[it->runtime].name);
    if (*it->reason)
        buf_printf(&what, " (%s)", it->reason);
    add_size(&incident->record.detail, "A request for ", it->requested_bytes, " failed.");
    if (it->runtime == RUNTIME_TORCH)
        cause.advice = describe_torch(incidents, incident, out);
    record_report(&incident->record, buf_str(&what), incidents->wrappers,
                  (struct occurrence){cause, .count = 1,
                                      .bytes = MAX(known(it->requested_bytes), 0),
                                      .adds = {{tool->metrics, 1}}},
                  out);
    buf_release(&what);
    record_release(&incident->record);
    map_release(&incident->voices);
    *incident = (struct incident){0};
}

static bool may_repeat(const struct incident *incident, const struct failure *it,
                       const struct line *line)
{
    const struct failure *first = &incident->failure;
    int64_t distance = line->number - incident->last_line;

    if (!incident->record.line || first->runtime != it->runtime ||
        strcmp(first->reason, it->reason) != 0)
        return false;
    if (it->runtime == RUNTIME_TORCH)
        return first->requested_bytes == it->requested_bytes && distance <= TORCH_LINES_APART;
    if (incident->origin != line->origin)
        return false;
    if (incident->will_be_thrown)
        return distance <= TORCH_LINES_APART;
    /* Go and the JVM's crash report take two lines each. */
    return distance <= OTHER_LINES_APART &&
           (it->runtime == RUNTIME_GO ? it->voice
                                      : !strcmp(it->reason, "native memory") && !it->voice);
}

struct incident *incidents_add(struct incidents *incidents, const struct failure *failure,
                               const struct line *line, struct source *out)
{
    uint64_t voice = hash_int(line->origin, failure->voice);

    for (size_t age = 1; age <= MIN(incidents->count, OPEN_INCIDENTS); age++) {
        struct incident *incident = &incidents->open[(incidents->count - age) % OPEN_INCIDENTS];

        if (!may_repeat(incident, failure, line))
            continue;
        if (!map_add(&incident->voices, voice))
            break;
        if (incident->failure.requested_bytes == NUMBER_NONE ||
            (incident->failure.runtime == RUNTIME_TORCH && !torch_cause(&incident->failure)))
            incident->failure = *failure;
        incident->last_line = line->number;
        incident->will_be_thrown = false;
        return incident;
    }

    struct incident *incident = &incidents->open[incidents->count++ % OPEN_INCIDENTS];
    conclude(incidents, incident, out);
    *incident = (struct incident){*failure, {line->number}, .origin = line->origin, line->number};
    map_add(&incident->voices, voice);
    return incident;
}

void incidents_finish(struct incidents *incidents, struct source *out)
{
    for (size_t i = 0; i < OPEN_INCIDENTS; i++)
        conclude(incidents, &incidents->open[(incidents->count + i) % OPEN_INCIDENTS], out);
}
