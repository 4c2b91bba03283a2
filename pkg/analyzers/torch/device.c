#include "analyzers/torch/device.h"

#include <inttypes.h>

#include "analyzers/common/peak.h"
#include "analyzers/torch/replay.h"
#include "base/hash.h"

/* A pickle can share one stack among all its events, so its size does not bound this work. */
enum { MOST_TRACED_FRAMES = 1000000 };

const struct metric torch_metrics[TORCH_METRIC_COUNT + 1] = {
    [TORCH_PEAK_USED] = {"torch.peak_used_bytes", "The most that live tensors had requested",
                         UNIT_BYTES, COMBINE_MAX, .verb = "peaks at"},
    [TORCH_PEAK_RESERVED] = {"torch.peak_reserved_bytes", "The most that the allocator held",
                             UNIT_BYTES, COMBINE_MAX, .verb = "reserves"},
    [TORCH_GROWTH] = {"torch.growth_bytes_per_step",
                      "Mean rise of a device's use over the judged steps", UNIT_BYTES, COMBINE_MAX,
                      .verb = "grows each step by", .is_quiet = true},
    [TORCH_STEPS] = {"torch.steps", "Completed steps", UNIT_COUNT, COMBINE_MAX},
    [TORCH_LEAKED] = {"torch.unfreed_bytes",
                      "Blocks that outlive the steps, and use that keeps rising", UNIT_BYTES,
                      COMBINE_SUM, KIND_LEAK, .verb = "leaks"},
    [TORCH_OOMS] = {"torch.oom_events", "Allocations that a device refused", UNIT_COUNT,
                    COMBINE_SUM, KIND_OOM},
};

static const struct table_kind step_table = STEP_TABLE("torch.steps", "PyTorch steps");

#define HEAP_TABLE(name, title, label, type)                                                       \
    {                                                                                              \
        name, title,                                                                               \
            "What live tensors had requested; where events were many, the highest of each span.",  \
            CHART_SERIES,                                                                          \
            COLUMNS({label, type, ROLE_LABEL}, {"Used", COLUMN_BYTES, ROLE_VALUE},                 \
                    {"Mark", COLUMN_TEXT, ROLE_MARK})                                              \
    }

static const struct table_kind heap_table =
    HEAP_TABLE("torch.heap", "PyTorch heap over time", "Time", COLUMN_DURATION);
static const struct table_kind event_table =
    HEAP_TABLE("torch.events", "PyTorch heap by event", "Event", COLUMN_ID);

static const struct table_kind peak_table = {
    "torch.peak", "PyTorch live at peak",
    "What was live when use was highest, by the function that allocated it.", CHART_BARS,
    COLUMNS({"Function", COLUMN_CODE, ROLE_LABEL}, {"Live", COLUMN_BYTES, ROLE_VALUE},
            {"Share of peak", COLUMN_PERCENT})};

struct device_scope {
    struct snapshot_analysis *analysis;
    const char *name; /* "device 0" */
    struct replay replay;
    struct observation *observation;
};

/* "rank3_memory_snapshot.pickle" or "rank_3/snapshot.pickle"; else NUMBER_NONE. */
static int64_t rank_in(str path)
{
    int64_t rank;

    for (str rest; str_cut_last(path, S("rank"), &path, &rest);) {
        (void)(str_take(&rest, S("_")) || str_take(&rest, S("-")));
        if (!(path.len && char_is_letter(path.ptr[path.len - 1])) && number_take(&rest, &rank))
            return rank;
    }
    return NUMBER_NONE;
}

/* A pickle has no lines, so a device's number stands for one, which ties its charts to it. */
static void observe(struct device_scope *scope, size_t number)
{
    const struct replay *replay = &scope->replay;
    struct source *out = scope->analysis->out;
    struct observation *observation =
        source_observe(out, scope->analysis->tool, (int64_t)number + 1);
    int64_t rank = rank_in(str_of(out->name));
    const char *program =
        rank == NUMBER_NONE ? "PyTorch" : source_format(out, "rank %" PRId64, rank);

    observation->command =
        (struct command_name){program, source_format(out, "%s %s", program, scope->name)};
    /* Without a trace a peak is only the use at the dump, so one that is lost must be `missing`. */
    observation->steps = replay->heap.count > 0;
    observation->end = END_PASSED;
    observation->leak_check = replay->steps.could_flag ? LEAK_CHECK_SEEN : LEAK_CHECK_UNSEEN;
    observation->is_expected_again = true;
    observation->last_us = replay->last_us;
    observation_measure(observation, &torch_metrics[TORCH_PEAK_USED], replay->meter.peak);
    observation_measure(observation, &torch_metrics[TORCH_PEAK_RESERVED], replay->peak_reserved);
    observation_measure(observation, &torch_metrics[TORCH_STEPS],
                        (int64_t)replay->meter.completed.count);
    observation_measure(observation, &torch_metrics[TORCH_OOMS], 0);
    scope->observation = observation;
}

static void add_holder(struct peak *peak, const struct trace *trace, int64_t bytes)
{
    uint32_t path[PEAK_DEEPEST];
    size_t depth = MIN(trace->frames.count, PEAK_DEEPEST);

    for (size_t i = 0; i < depth; i++) {
        const struct frame *frame = &trace->frames.items[i];

        path[i] = peak_frame(peak, str_of(frame->function), str_of(frame->file), frame->line,
                             str_of(frame->module));
    }
    peak_add(peak, path, depth, bytes, false);
}

static void report_holders(struct device_scope *scope)
{
    struct snapshot_analysis *analysis = scope->analysis;
    struct peak peak = {analysis->out, &torch_metrics[TORCH_PEAK_USED], analysis->wrappers};
    uint32_t peak_id = scope->replay.meter.peak_id;
    VEC(int64_t) by_site = {0};
    struct trace trace = {0};
    int64_t untraced = 0;

    VEC_EACH (const struct traced_block, block, &scope->replay.blocks) {
        if (block->id > peak_id || block->free_id <= peak_id)
            continue;

        uint32_t site = stack_sites_number(&analysis->sites, block->frames);
        while (by_site.count <= site)
            vec_push(&by_site, 0);

        int64_t *sum = site || block->id ? &by_site.items[site] : &untraced;
        *sum = number_add(*sum, block->bytes);
    }
    trace_add(&trace, S(""), S(""), 0, S("blocks from before the trace"));
    add_holder(&peak, &trace, untraced);
    for (uint32_t site = 0; site < by_site.count; site++) {
        trace_clear(&trace);
        stack_sites_trace(&analysis->sites, by_site.items[site] ? site : 0, &trace);
        add_holder(&peak, &trace, by_site.items[site]);
    }
    peak_report(&peak, scope->observation, 0);
    trace_release(&trace);
    vec_release(&by_site);
}

/* Gives the occurrence's cause its stack, its blame, and the title "WHAT in PLACE". */
static void add_finding(struct device_scope *scope, struct occurrence occurrence, const char *what,
                        struct pickle_value frames)
{
    struct snapshot_analysis *analysis = scope->analysis;
    struct cause *cause = &occurrence.cause;
    struct trace trace = {0};

    if (analysis->traced_frames > MOST_TRACED_FRAMES)
        return;
    analysis->traced_frames +=
        stack_sites_trace(&analysis->sites, stack_sites_number(&analysis->sites, frames), &trace);
    if (analysis->traced_frames > MOST_TRACED_FRAMES)
        source_problem(analysis->out, PROBLEM_LIMIT, 0,
                       "the stacks of the PyTorch snapshot's findings have more than the limit of "
                       "%s frames, so later ones are unread; mend those that are shown",
                       units_count(MOST_TRACED_FRAMES).text);

    const char *place = trace_attribute(&trace, analysis->wrappers, cause);
    struct stack stack =
        trace_stack(&trace, cause->kind == KIND_OOM ? "Requested at" : "Allocated at");
    cause->title =
        text_format(&trace.arena, "PyTorch %s%s%s", what, place ? " in " : "", place ? place : "");
    cause->stacks = &stack;
    cause->stack_count = stack.frame_count > 0;
    occurrence.observation = scope->observation;
    source_add(analysis->out, &occurrence);
    trace_check_depth(&trace, analysis->out, 0);
    trace_release(&trace);
}

/*
 * A full queue frees a block from before the trace for each that it takes in. So for each such free
 * in a judged step, one block of that size that outlives the steps has only taken its place.
 */
static void add_blocks(struct leak_search *search, struct device_scope *scope)
{
    const struct replay *replay = &scope->replay;
    const struct steps *steps = &replay->steps;
    struct map places = {0};

    VEC_EACH (const struct traced_block, block, &replay->blocks) {
        if (!block->id && block->free_id <= steps->last_end_id &&
            steps_span_at(steps, block->free_id)->is_judged)
            map_put(&places, (uint64_t)block->bytes,
                    map_intern(&places, (uint64_t)block->bytes, 0) + 1);
    }
    VEC_EACH (const struct traced_block, block, &replay->blocks) {
        if (!block->id)
            continue;
        if (block->free_id > steps->last_end_id && steps_span_at(steps, block->id)->is_judged) {
            size_t left = map_intern(&places, (uint64_t)block->bytes, 0);

            if (left) {
                map_put(&places, (uint64_t)block->bytes, left - 1);
                continue;
            }
        }

        uint32_t site = stack_sites_number(&scope->analysis->sites, block->frames);
        leak_search_add(search,
                        (struct step_block){(uint32_t)(block - replay->blocks.items), block->id,
                                            block->free_id, .may_flag = true, .bytes = block->bytes,
                                            .origin = site, .stack = site ? hash_int(0, site) : 0});
    }
    map_release(&places);
}

static void add_held(struct device_scope *scope, const struct held_memory *held)
{
    const struct tool *tool = scope->analysis->tool;
    struct occurrence occurrence = {{tool, held_memory_kind(held), held_memory_seed(held, tool),
                                     .detail = held->detail, .advice = held->advice},
                                    .count = held->count,
                                    .bytes = held->bytes,
                                    .bytes_per_step = held->rate.bytes_per_step,
                                    .rate_noise = held->rate.noise};

    if (held->fate == FATE_LEAK)
        occurrence.adds[0] = (struct measure){&torch_metrics[TORCH_LEAKED], held->bytes};
    add_finding(scope, occurrence, held_memory_noun(held),
                held->handle == NO_BLOCK ? (struct pickle_value){0}
                                         : scope->replay.blocks.items[held->handle].frames);
}

static void report_steps(struct device_scope *scope)
{
    struct leak_search search = {&scope->replay.steps, &scope->replay.meter, scope->name};
    struct table *table =
        source_table(scope->analysis->out, &step_table, scope->observation->command.name);

    add_blocks(&search, scope);
    leak_search_finish(&search);
    VEC_EACH (const struct held_memory, held, &search.held)
        add_held(scope, held);
    scope->observation->samples = (int64_t)search.meter->completed.count;
    observation_measure(scope->observation, &torch_metrics[TORCH_GROWTH],
                        use_meter_growth(search.meter, NUMBER_NONE));
    observation_measure(scope->observation, &torch_metrics[TORCH_LEAKED], 0);
    use_meter_add_rows(search.meter, search.growth_step, table);
    leak_search_release(&search);
}

static void note_too_few_steps(struct device_scope *scope)
{
    const struct snapshot_analysis *analysis = scope->analysis;
    int64_t steps = (int64_t)scope->replay.meter.completed.count;
    struct cause cause = {
        analysis->tool,
        KIND_NOTE,
        hash_str(cause_seed(analysis->tool, KIND_NOTE, 1), S("steps")),
        .title = "A PyTorch snapshot was judged by its peaks alone",
        .advice = "To find leaks too, record ten or more steps of the optimizer.",
        .detail =
            source_format(analysis->out, "It marks %" PRId64 " step%s, and leaks need %" PRId64 ".",
                          steps, text_plural(steps), steps_needed(analysis->rule))};

    source_add(analysis->out,
               &(struct occurrence){cause, .count = 1, .observation = scope->observation});
}

static void add_oom(struct device_scope *scope, const struct device_event *event)
{
    const struct pickle *pickle = scope->analysis->sites.pickle;
    const struct tool *tool = scope->analysis->tool;
    int64_t free_bytes = pickle_number(pickle_get(pickle, event->dict, WORD_DEVICE_FREE));
    int64_t time = pickle_number(pickle_get(pickle, event->dict, WORD_TIME));
    struct buf detail = {0};

    buf_printf(&detail, "A request for %s failed on %s", units_bytes(event->bytes).text,
               scope->name);
    if (free_bytes >= 0)
        buf_printf(&detail, ", which had %s free", units_bytes(free_bytes).text);
    buf_add_char(&detail, '.');

    struct occurrence occurrence = {{tool, KIND_OOM, cause_seed(tool, KIND_OOM, 1),
                                     .detail = buf_cstr(&detail), .advice = STEPS_OOM_ADVICE},
                                    .count = 1,
                                    .bytes = event->bytes,
                                    .adds = {{&torch_metrics[TORCH_OOMS], 1}}};
    /* A job that dumps several times has the same event in each snapshot. */
    if (time > 0)
        occurrence.identity = hash_str(hash_int((uint64_t)time, (uint64_t)event->bytes),
                                       str_of(scope->observation->command.name));
    add_finding(scope, occurrence, "out of memory", pickle_get(pickle, event->dict, WORD_FRAMES));
    buf_release(&detail);
}

static void add_heap(struct device_scope *scope)
{
    struct table *table =
        source_table(scope->analysis->out, scope->replay.is_timed ? &heap_table : &event_table,
                     scope->observation->command.name);

    table->line = scope->observation->line;
    timeline_add_rows(&scope->replay.heap, table);
}

static void add_peak_table(struct device_scope *scope)
{
    VEC_EACH (const struct breakdown, breakdown, &scope->observation->breakdowns) {
        if (breakdown->use != BREAKDOWN_EXPLAINS || !breakdown->part_count)
            continue;

        struct table *table =
            source_table(scope->analysis->out, &peak_table, scope->observation->command.name);
        for (const struct part *part = breakdown->parts;
             part < breakdown->parts + breakdown->part_count; part++)
            TABLE_ROW(table, cell_text(part->name), cell_whole(part->bytes),
                      cell_share(part->bytes, scope->replay.meter.peak));
    }
}

void device_report(struct snapshot_analysis *analysis, size_t number)
{
    struct device_scope scope = {analysis, source_format(analysis->out, "device %zu", number)};

    replay_device(&scope.replay, analysis->snapshot, number, analysis->sites.pickle,
                  analysis->rule);
    observe(&scope, number);
    report_holders(&scope);
    if (scope.replay.steps.could_flag)
        report_steps(&scope);
    else
        note_too_few_steps(&scope);
    add_peak_table(&scope);
    if (scope.replay.heap.count > 1)
        add_heap(&scope);
    VEC_EACH (const struct device_event, event, &analysis->snapshot->devices[number].events) {
        if (event->action == WORD_OOM)
            add_oom(&scope, event);
    }
    replay_release(&scope.replay);
}
