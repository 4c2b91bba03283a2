#include "analyzers/memscope/read/host_heap.h"

#include <inttypes.h>

#include "analyzers/memscope/metrics.h"
#include "analyzers/memscope/read/file_name.h"
#include "base/pattern.h"
#include "base/trend.h"

enum { LONGEST_STACK_BYTES = 1 << 20 };

/* A window has no steps, so a second stands for one, and a longer window is no faster leak. */
static void add_leak(const struct host_overview *overview, struct cause cause,
                     const struct host_site *site, struct source *out)
{
    int64_t rate =
        overview->window_ns > 0
            ? MAX(number_round((double)site->bytes * 1e9 / (double)overview->window_ns), 1)
            : 0;

    if (rate)
        cause.detail = source_format(
            out, "Not freed in a window of %.0f s, each second of which counts as a step.",
            (double)overview->window_ns / 1e9);
    source_add(out, &(struct occurrence){
                        cause, site->line, overview->observation->pid, site->blocks, site->bytes,
                        .adds = {{&memscope_metrics[MEMSCOPE_UNFREED], site->bytes}},
                        .observation = overview->observation, .bytes_per_step = rate,
                        .rate_noise = trend_events_noise(rate, site->blocks)});
}

static void close_site(struct host_overview *overview, const struct memscope_setup *setup,
                       struct source *out)
{
    struct host_site *site = &overview->site;

    if (site->is_suspected && site->bytes > 0) {
        struct cause cause = {setup->tool, KIND_LEAK,
                              hash_str(cause_seed(setup->tool, KIND_LEAK, 1), S("host heap")),
                              .advice = "msMemScope suspects this site, since what it holds keeps "
                                        "growing. Free it, or bound it."};
        struct trace trace = {0};
        const char *place =
            site_attribute((struct site){buf_str(&site->stack), buf_str(&site->stack)},
                           setup->wrappers, &trace, &cause);
        struct stack stack = trace_stack(&trace, "Allocated at");

        cause.title = text_format(&trace.arena, "Host heap leak%s%s", place ? " in " : "",
                                  place ? place : "");
        cause.stacks = &stack;
        cause.stack_count = stack.frame_count > 0;
        add_leak(overview, cause, site, out);
        trace_check_depth(&trace, out, site->line);
        trace_release(&trace);
    }
    /* A site whose size was cut off rates nothing. */
    overview->has_rated_site |= site->bytes > 0;
    buf_release(&site->stack);
    *site = (struct host_site){0};
}

/*
 *    1. [suspected_leak] LSI 82  Growth 1.00  Release 1.00  ...
 *       unfreed 101000B(101 blocks) | alloc 101x1000B, freed 0x0B
 *       growth 1000B/beat  pts 96  degraded -  stack 0x5
 *       libdata.so(load_batch+0x1c) [0x7f3a1c2d]
 */
static bool read_sites(struct host_overview *overview, const struct line *line,
                       const struct memscope_setup *setup, struct source *out)
{
    struct host_site *site = &overview->site;
    str text = str_trim(line->text), status;

    if (pattern_take(&text, "%d. [%s] LSI ", NULL, &status)) {
        close_site(overview, setup, out);
        *site = (struct host_site){line->number, str_starts(status, S("suspected_leak"))};
    } else if (!char_is_blank(*line->text.ptr)) {
        return str_starts(text, S("Series: ")) || str_starts(text, S("Resident baselines ("));
    } else if (site->line &&
               !pattern_take(&text, "unfreed %dB(%d blocks)", &site->bytes, &site->blocks) &&
               !str_starts(text, S("growth ")) && site->stack.len < LONGEST_STACK_BYTES) {
        buf_add(&site->stack, text);
        buf_add_char(&site->stack, '\n');
    }
    return true;
}

static void read_totals(struct host_overview *overview, str text)
{
    int64_t start, end;

    if (pattern_take(&text, "Window: %d -> %d", &start, &end) && start >= 0 && end > start)
        overview->window_ns = end - start;
    else if (pattern_take(&text, "Total unfreed: %d bytes in %d blocks", &overview->bytes,
                          &overview->blocks))
        overview->has_total = overview->bytes >= 0;
    else if (pattern_take(&text, "--- TOP %d Leak Sites", NULL))
        overview->part = OVERVIEW_SITES;
    else if (str_contains(text, S("[window data incomplete")) ||
             str_starts(text, S("Snapshot: unavailable")) ||
             str_contains(text, S("process exit before window closed")))
        overview->is_incomplete = true;
}

bool host_overview_read(struct host_overview *overview, const struct line *line,
                        const struct memscope_setup *setup, struct source *out)
{
    str text = line->text;
    int64_t stage, pid;

    if (line->triggers &&
        pattern_take(&text, "====== Host Leak Overview: stage=%d, pid=%d ======%$", &stage, &pid)) {
        host_overview_finish(overview, setup, out);

        struct observation *observation = source_observe(out, setup->tool, line->number);
        observation->command = (struct command_name){
            "host heap", source_format(out, "host heap window %" PRId64, stage)};
        observation->is_expected_again = true;
        observation->instance = file_name_node(out);
        observation->pid = MAX(pid, 0);
        *overview = (struct host_overview){OVERVIEW_TOTALS, observation};
    } else if (overview->part == OVERVIEW_TOTALS) {
        read_totals(overview, text);
    } else if (overview->part == OVERVIEW_SITES && !read_sites(overview, line, setup, out)) {
        host_overview_finish(overview, setup, out);
    }
    return overview->part != OVERVIEW_NONE;
}

/* Without the collector's ratings nothing tells a leak from a cache, so all of it counts. */
static void add_total(const struct host_overview *overview, const struct tool *tool,
                      struct source *out)
{
    struct cause cause = {tool,
                          KIND_LEAK,
                          hash_str(cause_seed(tool, KIND_LEAK, 1), S("host heap in all")),
                          .is_coarse = true,
                          .title = "Host heap that was never freed",
                          .advice = "The overview rates no site. Give the whole file, from a "
                                    "collector that prints their LSI."};

    add_leak(overview, cause,
             &(struct host_site){overview->observation->line, true, overview->bytes,
                                 MAX(overview->blocks, 1)},
             out);
}

void host_overview_finish(struct host_overview *overview, const struct memscope_setup *setup,
                          struct source *out)
{
    struct observation *observation = overview->observation;

    if (!observation)
        return;
    close_site(overview, setup, out);
    if (!overview->has_total) {
        source_problem(
            out, PROBLEM_TRUNCATED, observation->line,
            "msMemScope's overview of the host heap ends before its total; copy the file again");
    } else if (overview->is_incomplete) {
        source_problem(out, PROBLEM_INCONCLUSIVE, observation->line,
                       "msMemScope says that its overview of the host heap is incomplete; shorten "
                       "the window, and close it before the job exits");
    } else {
        observation->end = END_PASSED;
        observation->leak_check = LEAK_CHECK_SEEN;
        observation_measure(observation, &memscope_metrics[MEMSCOPE_UNFREED], 0);
        observation_measure(observation, &memscope_metrics[MEMSCOPE_HOST_UNFREED], overview->bytes);
        if (overview->bytes && !overview->has_rated_site)
            add_total(overview, setup->tool, out);
    }
    *overview = (struct host_overview){0};
}
