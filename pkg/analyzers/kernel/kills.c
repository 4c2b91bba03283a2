#include "analyzers/kernel/kills.h"

#include <inttypes.h>
#include <stdio.h>

#include "analyzers/common/mention.h"
#include "base/hash.h"
#include "base/pattern.h"

enum { LARGEST_TASKS = 10, FEATURED_TASK_TABLES = 5, LONGEST_NAME = 15 };

/* Sizes are in pages. */
struct task {
    int64_t pid, virtual_pages, resident_pages;
    char name[LONGEST_NAME + 1];
};

struct victim {
    int64_t pid, virtual_bytes, resident_bytes;
    str name;
};

static const struct {
    const char *name, *title, *advice;
} constraints[] = {
    [CONSTRAINT_GLOBAL] = {"global", "The kernel ran out of memory and killed",
                           "The whole machine was full. The victim need not be the cause: look at "
                           "the largest tasks, or run fewer jobs at once."},
    [CONSTRAINT_CGROUP] = {"cgroup", "A cgroup ran out of memory and killed",
                           "Raise the memory limit of the container or service, or make its "
                           "largest tasks smaller."},
    [CONSTRAINT_NODES] = {"NUMA nodes", "A set of NUMA nodes ran out of memory and killed",
                          "Widen the cpuset or the memory policy."},
    [CONSTRAINT_SYSRQ] = {"SysRq", "A manual SysRq killed", NULL},
};

static const struct table_kind kill_table = {
    "kernel.kills", "Kernel OOM kills",
    "Each kill. The trigger is the task that asked for memory last.", CHART_NONE,
    COLUMNS({"Line", COLUMN_ID}, {"Victim"}, {"PID", COLUMN_ID}, {"Resident", COLUMN_BYTES},
            {"Virtual", COLUMN_BYTES}, {"Constraint"}, {"Limit", COLUMN_BYTES}, {"Trigger"},
            {"Cgroup", COLUMN_CODE})};

static const struct table_kind task_table = {
    "kernel.tasks", "Kernel largest tasks", "The tasks with the most resident memory at a kill.",
    CHART_BARS,
    COLUMNS({"Task", COLUMN_TEXT, ROLE_LABEL}, {"PID", COLUMN_ID},
            {"Resident", COLUMN_BYTES, ROLE_VALUE}, {"Virtual", COLUMN_BYTES})};

static void end_invocation(struct invocation *it, struct source *out)
{
    const struct tool *tool = &kernel_analyzer.tool;
    struct cause cause = {tool, KIND_NOTE, cause_seed(tool, KIND_NOTE, 1),
                          .title = "The OOM killer was invoked, but killed nothing",
                          .detail = "Memory came free in time, or no task could be killed."};

    if (it->line && !it->has_kill)
        source_add(out, &(struct occurrence){cause, it->line, .count = 1});
    vec_release(&it->tasks);
    *it = (struct invocation){0};
}

/* "php-fpm invoked oom-killer: gfp_mask=0x1100cca(GFP_HIGHUSER_MOVABLE), order=0, ..." */
static bool read_invocation(struct invocation *it, const struct message *at, struct source *out)
{
    str rest = at->text, name;

    if (!pattern_take(&rest, "%s invoked oom-killer: gfp_mask=0x%x", &name, NULL) ||
        mention_only(at->whole, rest))
        return false;
    end_invocation(it, out);
    it->line = at->line;
    it->trigger = source_text(out, str_skip(name, name.len - MIN(name.len, LONGEST_NAME)));
    if (str_contains(rest, S("order=-1")))
        it->constraint = CONSTRAINT_SYSRQ;
    return true;
}

/* "[  pid  ]   uid  tgid total_vm      rss pgtables_bytes swapents oom_score_adj name" */
static bool read_task_header(struct invocation *it, str text)
{
    if (!pattern_take(&text, " [ pid ] uid tgid total_vm rss"))
        return false;
    for (it->task_columns = 3; str_take_word(&text).len;)
        it->task_columns++;
    return true;
}

/* "[    246]     0   246    16404       66   159744      303          -250 systemd-journal" */
static bool read_task(struct invocation *it, str text)
{
    struct task task = {0};

    if (!it->task_columns || !pattern_take(&text, " [ %g] %d %d %g %g", &task.pid, NULL, NULL,
                                           &task.virtual_pages, &task.resident_pages))
        return false;
    for (size_t i = 4; i < it->task_columns; i++)
        str_take_word(&text);
    snprintf(task.name, sizeof task.name, "%.*s", STR_ARG(str_head(str_trim(text), LONGEST_NAME)));
    vec_push(&it->tasks, task);
    return true;
}

static bool read_context(struct invocation *it, str text, struct source *out)
{
    const int64_t no_limit_kb = INT64_C(9007199254740988);
    str cgroup = {0};
    int64_t figure;

    if (pattern_find(&text, "memory: usage %gkB, limit %gkB", NULL, &figure)) {
        it->limit_bytes = figure < no_limit_kb ? figure * KIB : 0;
        it->constraint = CONSTRAINT_CGROUP;
    } else if (pattern_find(&text, " killed as a result of limit of %w", &cgroup) ||
               pattern_find(&text, "oom-kill:constraint=CONSTRAINT_MEMCG%s,oom_memcg=%s,task_memcg",
                            NULL, &cgroup)) {
        it->constraint = CONSTRAINT_CGROUP;
        it->cgroup = source_text(out, cgroup);
    } else if (str_contains(text, S("constraint=CONSTRAINT_CPUSET")) ||
               str_contains(text, S("constraint=CONSTRAINT_MEMORY_POLICY"))) {
        it->constraint = CONSTRAINT_NODES;
    } else if (str_contains(text, S("due to memory.oom.group set"))) {
        it->kills_group = true;
    } else if (str_contains(text, S("Out of memory and no killable processes"))) {
        it->is_over = true;
    } else if (str_contains(text, S("Call Trace:")) || str_contains(text, S("Mem-Info:")) ||
               str_contains(text, S(" Comm: "))) {
        it->has_body = true;
    } else {
        return false;
    }
    return true;
}

/* "Memory cgroup out of memory: Kill process 13536 (monster) score 996 or sacrifice child" */
static bool read_choice(struct invocation *it, const struct message *at, struct source *out)
{
    str rest = at->text;
    int64_t pid;

    if (!pattern_find(&rest, "ill process %g (%s) score", &pid, NULL) ||
        !str_contains(at->text, S("ut of memory")) || mention_only(at->whole, rest))
        return false;
    if (it->has_kill || !it->line) {
        end_invocation(it, out);
        it->line = at->line;
    }
    it->chosen_pid = pid;
    if (str_contains(at->text, S("Memory cgroup out of memory")))
        it->constraint = CONSTRAINT_CGROUP;
    return true;
}

/* "Killed process 6576 (mysqld) total-vm:33914892kB, anon-rss:20629004kB, file-rss:0kB" */
static bool read_victim(struct victim *victim, const struct invocation *it,
                        const struct message *at)
{
    str rest = at->text, figures = {0};
    int64_t kb;

    *victim = (struct victim){.virtual_bytes = NUMBER_NONE, .resident_bytes = NUMBER_NONE};
    if (!pattern_find(&rest, "Killed process %g", &victim->pid) || mention_only(at->whole, rest))
        return false;
    pattern_take(&rest, ", UID %d,", NULL);

    bool has_figures = str_cut_last(rest, S(" total-vm:"), &rest, &figures);
    if (!str_take(&rest, S(" (")) || !str_cut_last(rest, S(")"), &victim->name, &rest))
        return false;
    /* Old kernels print no figures, and any program may say that it killed a process. */
    if (!has_figures)
        return rest.len <= 1 && (at->is_from_kernel || (it->line && !it->has_kill) ||
                                 str_contains(at->text, S("ut of memory: Killed")));
    if (pattern_take(&figures, "%gkB", &kb))
        victim->virtual_bytes = number_multiply(kb, KIB);
    while (pattern_find(&figures, "-rss:%gkB", &kb))
        victim->resident_bytes =
            number_add(MAX(victim->resident_bytes, 0), number_multiply(kb, KIB));
    return true;
}

static int largest_first(const void *left, const void *right)
{
    const struct task *a = left, *b = right;
    int order = COMPARE(b->resident_pages, a->resident_pages);

    return order ? order : COMPARE(a->pid, b->pid);
}

/* The table has pages and the kill line has bytes, so the victim's row gives the page size. */
static int64_t page_bytes(const struct invocation *it, const struct victim *victim)
{
    VEC_EACH (const struct task, task, &it->tasks) {
        int64_t ratio = victim->virtual_bytes / MAX(task->virtual_pages, 1);

        if (task->pid == victim->pid && (ratio == 16 * KIB || ratio == 64 * KIB))
            return ratio;
    }
    return 4 * KIB;
}

static void add_tasks(struct kills *kills, const struct victim *victim, struct buf *detail,
                      struct source *out)
{
    struct invocation *it = &kills->invocation;
    int64_t page = page_bytes(it, victim);
    struct table *table = source_table(
        out, &task_table,
        source_format(out, "Kill of %.*s (%" PRId64 ")", STR_ARG(victim->name), victim->pid));

    table->line = it->line;
    table->repeat = kills->task_tables++ >= FEATURED_TASK_TABLES;
    vec_sort(&it->tasks, largest_first);
    it->tasks.count = MIN(it->tasks.count, LARGEST_TASKS);
    VEC_EACH (const struct task, task, &it->tasks) {
        int64_t resident = number_multiply(task->resident_pages, page);

        TABLE_ROW(table, cell_text(source_text(out, str_of(task->name))), cell_whole(task->pid),
                  cell_whole(resident), cell_whole(number_multiply(task->virtual_pages, page)));
        if (task == it->tasks.items && task->pid != victim->pid)
            buf_printf(detail, " The largest task was %s, with %s.", task->name,
                       units_bytes(resident).text);
    }
    it->tasks.count = 0;
}

static void add_kill(struct kills *kills, const struct victim *victim, uint64_t identity,
                     int64_t line, struct source *out)
{
    const struct invocation *it = &kills->invocation;
    const struct tool *tool = &kernel_analyzer.tool;
    uint64_t seed = hash_int(cause_seed(tool, KIND_OOM, 1), it->constraint);
    struct cause cause = {tool, KIND_OOM, hash_str(seed, victim->name),
                          .advice = constraints[it->constraint].advice};
    int64_t rank = (it->trigger != NULL) + (it->constraint > 0) + (it->tasks.count > 0);
    struct buf title = {0}, detail = {0};

    if (!kills->table)
        kills->table = source_table(out, &kill_table, NULL);
    TABLE_ROW(kills->table, cell_whole(line), cell_text(source_text(out, victim->name)),
              cell_whole(victim->pid), cell_whole(victim->resident_bytes),
              cell_whole(victim->virtual_bytes), cell_text(constraints[it->constraint].name),
              cell_whole(it->limit_bytes ? it->limit_bytes : NUMBER_NONE), cell_text(it->trigger),
              cell_text(it->cgroup));
    buf_printf(&title, "%s %.*s", constraints[it->constraint].title, STR_ARG(victim->name));
    buf_printf(&detail, "Process %" PRId64 " was killed", victim->pid);
    if (victim->resident_bytes != NUMBER_NONE)
        buf_printf(&detail, " with %s resident", units_bytes(victim->resident_bytes).text);
    if (it->limit_bytes)
        buf_printf(&detail, ", under a limit of %s", units_bytes(it->limit_bytes).text);
    if (it->trigger)
        buf_printf(&detail, ", when %s asked for memory", it->trigger);
    buf_add_char(&detail, '.');
    if (it->tasks.count)
        add_tasks(kills, victim, &detail, out);
    cause.title = buf_cstr(&title);
    cause.detail = buf_cstr(&detail);
    source_add(out, &(struct occurrence){cause, line, .count = 1,
                                         .adds = {{&tool->metrics[KERNEL_KILLS], 1}},
                                         .identity = identity, .rank = rank});
    buf_release(&title);
    buf_release(&detail);
}

static bool read_kill(struct kills *kills, const struct message *at, struct source *out)
{
    struct invocation *it = &kills->invocation;
    struct victim victim;

    if (!read_victim(&victim, it, at))
        return false;
    if (it->has_kill && !it->kills_group)
        end_invocation(it, out);
    it->has_kill = true;
    if (str_contains(at->text, S("Memory cgroup out of memory")))
        it->constraint = CONSTRAINT_CGROUP;

    uint64_t identity =
        hash_int(hash_str((uint64_t)victim.pid, victim.name), (uint64_t)victim.virtual_bytes);
    /* A repeat may be the better informed one, which the model then keeps. */
    if (map_add(&kills->seen, identity) || it->tasks.count)
        add_kill(kills, &victim, identity, at->line, out);
    return true;
}

/* With nothing left to kill, or with panic_on_oom, the whole machine dies. */
static bool read_panic(struct invocation *it, const struct message *at, struct source *out)
{
    const struct tool *tool = &kernel_analyzer.tool;
    str rest = at->text;

    if (!str_take(&rest, S("Kernel panic - not syncing: ")) ||
        !(str_starts(rest, S("Out of memory")) ||
          str_starts(rest, S("System is deadlocked on memory"))))
        return false;

    struct cause cause = {tool,
                          KIND_OOM,
                          cause_seed(tool, KIND_OOM, 1),
                          .title = "The kernel ran out of memory and panicked",
                          .detail = source_text(out, rest),
                          .advice = constraints[CONSTRAINT_GLOBAL].advice};
    source_add(out, &(struct occurrence){cause, at->line, .count = 1});
    it->has_kill = true;
    return true;
}

/* The constraint line names the victim, so a kill line must follow. */
static void await_victim(struct invocation *it, const struct message *at)
{
    str rest = at->text;
    int64_t pid;

    if (!it->has_kill && str_take(&rest, S("oom-kill:constraint=")) &&
        pattern_find(&rest, ",pid=%g,uid=%d%$", &pid, NULL)) {
        it->chosen_pid = pid;
        it->line = it->line ? it->line : at->line;
    }
}

bool kills_read(struct kills *kills, const struct message *at, struct source *out)
{
    struct invocation *it = &kills->invocation;

    if (it->line && !it->has_kill && (read_task(it, at->text) || read_task_header(it, at->text)))
        return true;
    if (read_invocation(it, at, out) || read_kill(kills, at, out) || read_choice(it, at, out) ||
        read_panic(it, at, out))
        return true;
    if (it->has_kill && !it->kills_group && str_contains(at->text, S("oom-kill:constraint=")))
        end_invocation(it, out);
    if (!it->line && !it->has_kill && !str_contains(at->text, S("oom-kill:constraint=")))
        return false;
    await_victim(it, at);
    if (read_context(it, at->text, out))
        return true;
    /* The first may be the line that names the constraint, or a row that was cut. */
    it->is_over |= it->task_columns && ++it->lines_after_tasks > 2;
    return false;
}

void kills_finish(struct kills *kills, struct source *out)
{
    const struct invocation *it = &kills->invocation;

    if (it->line && !it->has_kill && (it->chosen_pid || (it->has_body && !it->is_over)))
        source_problem(out, PROBLEM_TRUNCATED, it->line,
                       "the log ends within a report of the OOM killer, before its kill line; "
                       "capture the kernel's log again");
    end_invocation(&kills->invocation, out);
    map_release(&kills->seen);
}
