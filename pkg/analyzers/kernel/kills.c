#include "analyzers/kernel/kills.h"

#include <inttypes.h>

#include "analyzers/common/killed.h"
#include "analyzers/common/line_time.h"
#include "analyzers/common/mention.h"
#include "base/hash.h"
#include "base/pattern.h"

enum { LARGEST_TASKS = 10, FEATURED_TASK_TABLES = 5 };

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

/* "Killed process 6576 (mysqld) total-vm:33914892kB, anon-rss:20629004kB, file-rss:0kB" */
static bool read_victim(struct victim *victim, const struct invocation *invocation,
                        const struct kernel_message *message)
{
    str rest = message->text, figures = {0};
    int64_t kb;

    *victim = (struct victim){.virtual_bytes = NUMBER_NONE, .resident_bytes = NUMBER_NONE};
    if (!pattern_find(&rest, "Killed process %g", &victim->pid) ||
        mention_only(message->in_line->text, rest))
        return false;
    pattern_take(&rest, ", UID %d,", NULL);

    bool has_figures = str_cut_last(rest, S(" total-vm:"), &rest, &figures);
    if (!str_take(&rest, S(" (")) || !str_cut_last(rest, S(")"), &victim->name, &rest))
        return false;
    /* Old kernels print no figures, and any program may say that it killed a process. */
    if (!has_figures)
        return rest.len <= 1 &&
               (message->is_from_kernel || (invocation->line && !invocation->has_kill) ||
                str_contains(message->text, S("ut of memory: Killed")));
    if (pattern_take(&figures, "%gkB", &kb))
        victim->virtual_bytes = number_multiply(kb, KIB);
    while (pattern_find(&figures, "-rss:%gkB", &kb))
        victim->resident_bytes =
            number_add(MAX(victim->resident_bytes, 0), number_multiply(kb, KIB));
    return true;
}

static int largest_first(const void *left, const void *right)
{
    const struct kernel_task *a = left, *b = right;
    int order = COMPARE(b->resident_pages, a->resident_pages);

    return order ? order : COMPARE(a->pid, b->pid);
}

/* The table has pages and the kill line has bytes, so the victim's row gives the page size. */
static int64_t page_bytes(const struct invocation *invocation, const struct victim *victim)
{
    VEC_EACH (const struct kernel_task, task, &invocation->tasks) {
        int64_t ratio = victim->virtual_bytes / MAX(task->virtual_pages, 1);

        if (task->pid == victim->pid && (ratio == 16 * KIB || ratio == 64 * KIB))
            return ratio;
    }
    return 4 * KIB;
}

static void add_tasks(struct kills *kills, const struct victim *victim, struct buf *detail,
                      struct source *out)
{
    struct invocation *invocation = &kills->invocation;
    int64_t page = page_bytes(invocation, victim);
    struct table *table = source_table(
        out, &task_table,
        source_format(out, "Kill of %.*s (%" PRId64 ")", STR_ARG(victim->name), victim->pid));

    table->line = invocation->line;
    table->weight = victim->resident_bytes;
    vec_sort(&invocation->tasks, largest_first);
    invocation->tasks.count = MIN(invocation->tasks.count, LARGEST_TASKS);
    VEC_EACH (const struct kernel_task, task, &invocation->tasks) {
        int64_t resident = number_multiply(task->resident_pages, page);

        TABLE_ROW(table, cell_text(source_text(out, str_of(task->name))), cell_whole(task->pid),
                  cell_whole(resident), cell_whole(number_multiply(task->virtual_pages, page)));
        if (task == invocation->tasks.items && task->pid != victim->pid)
            buf_printf(detail, " The largest task was %s, with %s.", task->name,
                       units_bytes(resident).text);
    }
    invocation->tasks.count = 0;
}

static void add_kill(struct kills *kills, const struct victim *victim, struct occurrence kill,
                     struct source *out)
{
    const struct invocation *invocation = &kills->invocation;
    const struct tool *tool = kills->tool;
    uint64_t seed = hash_int(cause_seed(tool, KIND_OOM, 1), invocation->constraint);
    struct cause cause = {tool, KIND_OOM, hash_str(seed, victim->name),
                          .advice = constraints[invocation->constraint].advice};
    struct buf title = {0}, detail = {0};

    kill.rank = (invocation->trigger != NULL) + (invocation->constraint > 0) +
                (invocation->tasks.count > 0) + (invocation->chosen_cgroup != NULL);
    if (!kills->table)
        kills->table = source_table(out, &kill_table, NULL);
    TABLE_ROW(kills->table, cell_whole(kill.line), cell_text(source_text(out, victim->name)),
              cell_whole(victim->pid), cell_whole(victim->resident_bytes),
              cell_whole(victim->virtual_bytes),
              cell_text(constraints[invocation->constraint].name),
              cell_whole(invocation->limit_bytes ? invocation->limit_bytes : NUMBER_NONE),
              cell_text(invocation->trigger), cell_text(invocation->cgroup));
    buf_printf(&title, "%s %.*s", constraints[invocation->constraint].title, STR_ARG(victim->name));
    buf_printf(&detail, "Process %" PRId64 " was killed", victim->pid);
    if (victim->resident_bytes != NUMBER_NONE)
        buf_printf(&detail, " with %s resident", units_bytes(victim->resident_bytes).text);
    if (invocation->limit_bytes)
        buf_printf(&detail, ", under a limit of %s", units_bytes(invocation->limit_bytes).text);
    if (invocation->trigger)
        buf_printf(&detail, ", when %s asked for memory", invocation->trigger);
    buf_add_char(&detail, '.');
    if (invocation->tasks.count)
        add_tasks(kills, victim, &detail, out);
    cause.title = buf_cstr(&title);
    cause.detail = buf_cstr(&detail);
    kill.cause = cause;
    kill.count = 1;
    kill.adds[0] = (struct measure){&tool->metrics[KERNEL_KILLS], 1};
    kill.is_fatal = true;
    source_add(out, &kill);
    buf_release(&title);
    buf_release(&detail);
}

/* A victim without figures, from the constraint line alone, yields to its kill line in any log. */
static void count_kill(struct kills *kills, const struct victim *victim, int64_t line,
                       struct source *out)
{
    const struct invocation *invocation = &kills->invocation;
    uint64_t process = hash_str((uint64_t)victim->pid, victim->name);
    struct kill_report report = killed_by_kernel(
        victim->name,
        str_of(invocation->chosen_cgroup ? invocation->chosen_cgroup : invocation->cgroup),
        invocation->constraint == CONSTRAINT_CGROUP, invocation->time);
    struct occurrence kill = {.line = line,
                              .kill = &report,
                              .identity = hash_int(process, (uint64_t)victim->virtual_bytes)};
    bool is_new = map_add(&kills->seen, kill.identity);

    if (invocation->is_outside_span)
        return;
    if (invocation->has_kill)
        source_supersede(out, process);
    else
        kill.superseded_by = process;
    /* A repeat may be the better informed one, which the model then keeps. */
    if (is_new || invocation->tasks.count)
        add_kill(kills, victim, kill, out);
}

static void end_invocation(struct kills *kills, struct source *out)
{
    struct invocation *invocation = &kills->invocation;
    struct cause cause = {kills->tool, KIND_NOTE, cause_seed(kills->tool, KIND_NOTE, 1),
                          .title = "The OOM killer was invoked, but killed nothing",
                          .detail = "Memory came free in time, or no task could be killed."};

    if (invocation->chosen_name && !invocation->has_kill)
        count_kill(kills,
                   &(struct victim){invocation->chosen_pid, NUMBER_NONE, NUMBER_NONE,
                                    str_of(invocation->chosen_name)},
                   invocation->chosen_line, out);
    else if (invocation->line && !invocation->has_kill && !invocation->is_outside_span)
        source_add(out, &(struct occurrence){cause, invocation->line, .count = 1});
    vec_release(&invocation->tasks);
    *invocation = (struct invocation){0};
}

static void start_invocation(struct kills *kills, const struct kernel_message *message,
                             struct source *out)
{
    end_invocation(kills, out);
    kills->invocation = (struct invocation){message->line, line_time(message->in_line),
                                            .is_outside_span = !message->is_in_span};
}

/* "php-fpm invoked oom-killer: gfp_mask=0x1100cca(GFP_HIGHUSER_MOVABLE), order=0, ..." */
static bool read_invocation(struct kills *kills, const struct kernel_message *message,
                            struct source *out)
{
    struct invocation *invocation = &kills->invocation;
    str rest = message->text, name;

    if (!pattern_take(&rest, "%s invoked oom-killer: gfp_mask=0x%x", &name, NULL) ||
        mention_only(message->in_line->text, rest))
        return false;
    start_invocation(kills, message, out);
    invocation->trigger =
        source_text(out, str_skip(name, name.len - MIN(name.len, LONGEST_TASK_NAME)));
    if (str_contains(rest, S("order=-1")))
        invocation->constraint = CONSTRAINT_SYSRQ;
    return true;
}

/* "Memory cgroup out of memory: Kill process 13536 (monster) score 996 or sacrifice child" */
static bool read_choice(struct kills *kills, const struct kernel_message *message,
                        struct source *out)
{
    struct invocation *invocation = &kills->invocation;
    str rest = message->text;
    int64_t pid;

    if (!pattern_find(&rest, "ill process %g (%s) score", &pid, NULL) ||
        !str_contains(message->text, S("ut of memory")) ||
        mention_only(message->in_line->text, rest))
        return false;
    if (invocation->has_kill || !invocation->line)
        start_invocation(kills, message, out);
    invocation->chosen_pid = pid;
    if (str_contains(message->text, S("Memory cgroup out of memory")))
        invocation->constraint = CONSTRAINT_CGROUP;
    return true;
}

static bool read_kill(struct kills *kills, const struct kernel_message *message, struct source *out)
{
    struct invocation *invocation = &kills->invocation;
    struct victim victim;

    if (!read_victim(&victim, invocation, message))
        return false;
    if (invocation->has_kill && !invocation->kills_group)
        end_invocation(kills, out);
    invocation->has_kill = true;
    if (!invocation->line)
        invocation->is_outside_span = !message->is_in_span;
    invocation->time = line_time(message->in_line);
    if (str_contains(message->text, S("Memory cgroup out of memory")))
        invocation->constraint = CONSTRAINT_CGROUP;
    count_kill(kills, &victim, message->line, out);
    return true;
}

/* With nothing left to kill, or with panic_on_oom, the whole machine dies. */
static bool read_panic(struct kills *kills, const struct kernel_message *message,
                       struct source *out)
{
    const struct tool *tool = kills->tool;
    str rest = message->text;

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
    if (message->is_in_span)
        source_add(out, &(struct occurrence){cause, message->line, .count = 1, .is_fatal = true});
    kills->invocation.has_kill = true;
    return true;
}

/* "oom-kill:constraint=CONSTRAINT_NONE,...,task_memcg=/ci,task=indexer,pid=4242,uid=1001" */
static bool read_constraint(struct kills *kills, const struct kernel_message *message,
                            struct source *out)
{
    struct invocation *invocation = &kills->invocation;
    str rest = message->text, cgroup, name;
    int64_t pid;

    if (!pattern_find(&rest, "oom-kill:constraint=CONSTRAINT_") ||
        mention_only(message->in_line->text, rest))
        return false;
    if (!invocation->line || invocation->has_kill || invocation->chosen_name)
        start_invocation(kills, message, out);
    invocation_read_context(invocation, message->text, out);
    if (pattern_find(&(str){rest.ptr, rest.len}, ",task_memcg=%s,task=", &cgroup))
        invocation->chosen_cgroup = source_text(out, cgroup);
    if (pattern_find(&rest, ",task=%s,pid=%g,uid=", &name, &pid)) {
        invocation->chosen_name = source_text(out, name);
        invocation->chosen_pid = pid;
        invocation->chosen_line = message->line;
    }
    return true;
}

bool kills_read(struct kills *kills, const struct kernel_message *message, struct source *out)
{
    struct invocation *invocation = &kills->invocation;

    if (invocation->line && !invocation->has_kill &&
        invocation_read_tasks(invocation, message->text))
        return true;
    if (read_invocation(kills, message, out) || read_kill(kills, message, out) ||
        read_choice(kills, message, out) || read_panic(kills, message, out) ||
        read_constraint(kills, message, out))
        return true;
    if (!invocation->line && !invocation->has_kill)
        return false;
    if (invocation_read_context(invocation, message->text, out))
        return true;
    /* The first may be the line that names the constraint, or a row that was cut. */
    invocation->is_over |= invocation->task_columns && ++invocation->lines_after_tasks > 2;
    return false;
}

void kills_finish(struct kills *kills, struct source *out)
{
    const struct invocation *invocation = &kills->invocation;

    if (invocation->line && !invocation->has_kill && !invocation->chosen_name &&
        !invocation->is_outside_span &&
        (invocation->chosen_pid || (invocation->has_body && !invocation->is_over)))
        source_problem(out, PROBLEM_TRUNCATED, invocation->line,
                       "the log ends within a report of the OOM killer, before its kill line; "
                       "capture the kernel's log again");
    end_invocation(kills, out);
    tables_feature_heaviest(out->tables.items, out->tables.count, &task_table,
                            FEATURED_TASK_TABLES);
    map_release(&kills->seen);
}
