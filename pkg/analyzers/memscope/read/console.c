#include "analyzers/memscope/read/console.h"

#include <inttypes.h>
#include <math.h>

#include "analyzers/common/mention.h"
#include "analyzers/memscope/metrics.h"
#include "base/pattern.h"
#include "base/trend.h"

/* Ranks print at the same time, so no line is surely one device's, and the subject is the log. */
static void note_analysis_ran(struct job_console *console, const struct tool *tool, int64_t line,
                              struct source *out)
{
    if (console->observation)
        return;
    console->observation = source_observe(out, tool, line);
    for (int metric = MEMSCOPE_LEAKED; metric <= MEMSCOPE_UNFREED; metric++)
        observation_measure(console->observation, &memscope_metrics[metric], 0);
}

/* "0.014648" or "1.9073486328125e-06". Six decimals can mean two sizes; pools have even ones. */
static bool take_megabytes(str *text, int64_t *bytes)
{
    int64_t exponent = 0;
    double megabytes;

    if (!number_take_real(text, &megabytes) || megabytes < 0)
        return false;
    pattern_take(text, "e%d", &exponent);

    double exact = megabytes * pow(10, (double)exponent) * (double)MIB, even = 2 * rint(exact / 2);
    *bytes = number_round(fabs(exact - even) <= 0.5e-6 * (double)MIB ? even : exact);
    return true;
}

static bool take_address(str *text, uint64_t *address)
{
    int64_t decimal = 0;

    if (pattern_take(text, "0x%x", address))
        return true;
    *address = number_take(text, &decimal) ? (uint64_t)decimal : 0;
    return *address;
}

/*
 * "Direct ATB memory pool leak of 0.014648 Mb(s) at 0x12c06ae00000 in kernel_6284 at step 30."
 * "Direct Hal memory leak of 2.0 Mb(s) at 0x000012c041400000 in Index 57."
 */
static bool read_leak(struct job_console *console, const struct line *line)
{
    str rest = line->text, name;
    enum pool_kind pool = POOL_HAL;
    uint64_t address;
    int64_t bytes, step;

    if (!str_cut(rest, S(" leak of "), &name, &rest) || !str_contains(name, S("Direct ")) ||
        !take_megabytes(&rest, &bytes) || !pattern_take(&rest, " Mb(s) at ") ||
        !take_address(&rest, &address) || mention_only(line->text, rest) ||
        !(pattern_take(&rest, " in kernel_%d at step %d", NULL, &step) ||
          pattern_take(&rest, " in Index %d", &step)))
        return false;
    while (pool && !str_ends(name, str_of(pool_names[pool].on_console)))
        pool--;
    /* check_leaks prints no summary. */
    if (pool == POOL_HAL && console->is_new_list)
        console->open_lists--;
    console->is_new_list = false;
    console->listed += pool != POOL_HAL;
    vec_push(&console->leaks,
             (struct console_leak){pool, line->number, console->device, bytes, step,
                                   pool_block_key(console->device, address, step)});
    return true;
}

/* "MinGap  16.9870   104.1138   19". Step 0 means that no step was judged. */
static void read_gap(struct job_console *console, const struct line *line, const struct tool *tool,
                     struct source *out)
{
    str text = line->text;
    double percent;
    int64_t step;
    bool is_lowest = str_cut(text, S("MinGap"), NULL, &text);

    if (!(is_lowest || str_cut(text, S("MaxGap"), NULL, &text)) ||
        !pattern_take(&text, " %f %f %g", &percent, NULL, &step) || !step)
        return;
    note_analysis_ran(console, tool, line->number, out);
    observation_measure(console->observation,
                        &memscope_metrics[is_lowest ? MEMSCOPE_MIN_GAP : MEMSCOPE_MAX_GAP],
                        number_round(percent * PERCENT_SCALE));
}

/* A rank prints its gaps at exit, so one that died prints none. */
static void observe_device(int64_t device, const struct tool *tool, int64_t line,
                           struct source *out)
{
    struct observation *observation = source_observe(out, tool, line);

    observation->command = (struct command_name){
        "console", source_format(out, "device %" PRId64 " on the console", device)};
    observation->end = END_PASSED;
    observation->is_expected_again = true;
}

void console_read(struct job_console *console, const struct line *line, const struct tool *tool,
                  struct source *out)
{
    str rest = line->text;
    int64_t count, device;

    if (console->gap_lines) {
        console->gap_lines--;
        read_gap(console, line, tool, out);
    }
    if (!line->triggers || read_leak(console, line))
        return;
    if (pattern_find(&rest, "ERROR: Detected memory leaks on device %d ==", &console->device)) {
        if (mention_only(line->text, rest))
            return;
        console->open_lists++;
        console->is_new_list = true;
        console->list_line = line->number;
    } else if (pattern_find(&rest, " Mb(s) leaked in %g allocation(s) ==", &count)) {
        if (mention_only(line->text, rest))
            return;
        console->open_lists--;
        console->promised = number_add(console->promised, count);
        console->list_line = line->number;
    } else if (pattern_find(&rest, " Gap Analysis of Device %d ==", &device)) {
        console->gap_lines = mention_only(line->text, rest) ? 0 : 3;
        if (console->gap_lines && map_add(&console->devices, (uint64_t)device))
            observe_device(device, tool, line->number, out);
    } else if (pattern_find(&rest, "No hal memory leaks detected on device %d.", NULL) &&
               !mention_only(line->text, rest)) {
        note_analysis_ran(console, tool, line->number, out);
    }
}

static void add_leak(const struct job_console *console, const struct console_leak *leak,
                     struct leak_rate rate, struct source *out)
{
    const struct tool *tool = console->observation->tool;
    const struct pool_name *pool = &pool_names[leak->pool];
    char *title = alloc_format("%s leak on msMemScope's console", pool->in_dump);
    struct cause cause = {
        tool,
        KIND_LEAK,
        hash_str(cause_seed(tool, KIND_LEAK, 1), str_of(pool->on_console)),
        .is_coarse = true,
        .title = title,
        .advice =
            "Give the dump too: it tells where blocks come from, and which were freed later."};

    source_add(
        out, &(struct occurrence){cause, leak->line, leak->device, 1, leak->bytes,
                                  .adds = {{&memscope_metrics[MEMSCOPE_LEAKED], leak->bytes},
                                           {&memscope_metrics[MEMSCOPE_LEAKED_BLOCKS], 1},
                                           {&memscope_metrics[MEMSCOPE_UNFREED], leak->bytes}},
                                  .superseded_by = leak->key, .observation = console->observation,
                                  .bytes_per_step = rate.bytes_per_step, .rate_noise = rate.noise});
    free(title);
}

static int by_step(const void *left, const void *right)
{
    const struct console_leak *a = left, *b = right;

    return a->step != b->step ? COMPARE(a->step, b->step) : COMPARE(a->line, b->line);
}

/* A console does not say how long the job ran, so only a leak in several steps has a rate. */
static void add_leaks(const struct job_console *console, enum pool_kind pool, struct source *out)
{
    struct losses losses = {0};
    struct leak_rate rate = {0};
    int64_t count = 0;

    VEC_EACH (const struct console_leak, leak, &console->leaks) {
        if (leak->pool == pool)
            trend_add_loss(&losses, leak->step, leak->bytes);
        count += leak->pool == pool;
    }
    if (pool != POOL_HAL && losses.steps > 1)
        rate = trend_loss_rate(&losses, losses.last_step);
    VEC_EACH (const struct console_leak, leak, &console->leaks) {
        if (leak->pool != pool || !count)
            continue;

        struct leak_rate share = {rate.bytes_per_step / count, rate.noise / count};
        add_leak(console, leak, share, out);
        rate = (struct leak_rate){rate.bytes_per_step - share.bytes_per_step,
                                  rate.noise - share.noise};
        count--;
    }
}

void console_finish(struct job_console *console, const struct tool *tool, struct source *out)
{
    bool is_whole = console->open_lists <= 0 && console->promised <= console->listed;

    map_release(&console->devices);
    if (console->leaks.count || console->list_line)
        note_analysis_ran(console, tool,
                          console->leaks.count ? console->leaks.items->line : console->list_line,
                          out);
    if (!console->observation)
        return;
    console->observation->leak_check = is_whole ? LEAK_CHECK_SEEN : LEAK_CHECK_UNSEEN;
    console->observation->end = is_whole ? END_PASSED : END_UNSEEN;
    vec_sort(&console->leaks, by_step);
    for (enum pool_kind pool = 0; pool <= POOL_HAL; pool++)
        add_leaks(console, pool, out);
    vec_release(&console->leaks);
    if (console->open_lists > 0)
        source_problem(out, PROBLEM_TRUNCATED, console->list_line,
                       "msMemScope's list of leaks ends before its summary; keep the whole log");
    else if (console->promised > console->listed)
        source_problem(out, PROBLEM_UNREADABLE, console->list_line,
                       "msMemScope counts %" PRId64 " leaks, but only %" PRId64
                       " of their lines can be read; give the dump instead",
                       console->promised, console->listed);
}
