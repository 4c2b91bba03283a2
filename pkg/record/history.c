#include "record/history.h"

#include <dirent.h>

#include "base/hash.h"
#include "base/pattern.h"

struct event {
    struct event_head head;
    str fields;
};

struct reading {
    struct history *history;
    struct map by_pid; /* The latest program of each. */
};

uint64_t field_number(str *fields)
{
    uint64_t number = 0;

    if (fields->len >= sizeof number)
        memcpy(&number, fields->ptr, sizeof number);
    *fields = str_skip(*fields, sizeof number);
    return number;
}

const char *field_text(str *fields)
{
    bool is_whole = fields->len && memchr(fields->ptr, '\0', fields->len);
    str text = str_take_field(fields, '\0');

    return is_whole ? text.ptr : "";
}

static str field_keys(str *fields)
{
    size_t size = field_number(fields) * sizeof(uint64_t);
    str keys = str_head(*fields, size);

    *fields = str_skip(*fields, size);
    return keys;
}

static struct program *latest(const struct reading *reading, uint64_t pid)
{
    size_t index = map_get(&reading->by_pid, pid);

    return index == MAP_ABSENT ? NULL : reading->history->programs.items[index];
}

/* A PID comes again once its process is over. */
static struct program *running(const struct reading *reading, int pid)
{
    struct program *program = latest(reading, (uint64_t)pid);

    return program && program->status == STATUS_UNSEEN && !program->exit ? program : NULL;
}

static struct program *add(struct reading *reading, int pid, struct program *parent)
{
    struct history *history = reading->history;
    struct program *program = arena_new(&history->arena, struct program, 1);

    *program = (struct program){pid, parent, .path = "", .reports = "", .status = STATUS_UNSEEN};
    map_put(&reading->by_pid, (uint64_t)pid, history->programs.count);
    vec_push(&history->programs, program);
    return program;
}

static struct program *add_executed(struct reading *reading, int pid, uint64_t parent_pid)
{
    struct program *replaced = running(reading, pid);

    if (replaced)
        replaced->exit = EXIT_REPLACED;
    return add(reading, pid, replaced ? replaced : latest(reading, parent_pid));
}

static void take_fork(struct reading *reading, int pid, str fields)
{
    struct program *parent = latest(reading, field_number(&fields));
    struct program *program = add(reading, pid, parent);

    program->is_fork = true;
    if (parent) {
        program->path = parent->path;
        program->watch = parent->watch;
        program->arguments_key = parent->arguments_key;
        program->reports = parent->reports;
    }
}

static void take_exec(struct reading *reading, int pid, str fields)
{
    struct program *program = add_executed(reading, pid, field_number(&fields));

    program->path = field_text(&fields);
    program->watch = field_number(&fields) ? WATCH_UNSTARTED : WATCH_FOLLOWED;
    program->arguments_key = field_number(&fields);
    program->folder = field_text(&fields);
    program->argument_keys = field_keys(&fields);
    program->variable_keys = field_keys(&fields);
    program->reports = NULL;
}

/* Its exec was seen, and no start yet. For a script, the start is that of another path. */
static bool awaits_start(const struct program *program)
{
    return program && !program->reports;
}

static void take_start(struct reading *reading, int pid, str fields)
{
    struct program *program = running(reading, pid);
    uint64_t parent_pid = field_number(&fields);
    const char *path = field_text(&fields);

    if (!awaits_start(program) || strcmp(program->path, path) != 0)
        program = add_executed(reading, pid, parent_pid);
    program->path = path;
    program->watch = (enum watch)(field_number(&fields) % WATCH_COUNT);
    program->arguments_key = field_number(&fields);
    program->reports = field_text(&fields);
    program->is_death_test = field_number(&fields);
}

/* The program that sends an event has started, so any exec since then has failed. */
static struct program *sender(struct reading *reading, int pid)
{
    struct program *program = latest(reading, (uint64_t)pid);

    while (awaits_start(program) && program->parent && program->parent->pid == pid) {
        program->watch = WATCH_FOLLOWED;
        program->path = "";
        program = program->parent;
    }
    return program;
}

static void take_status(struct program *program, int status, uint64_t resident_peak_bytes)
{
    /* A program without the recorder, such as a static one, cannot tell its own. */
    if (awaits_start(program))
        program->resident_peak_bytes = resident_peak_bytes;
    for (int pid = program ? program->pid : 0; program && program->pid == pid;
         program = program->parent)
        program->status = status;
}

static void take_reaped(struct program *program, str fields)
{
    int status = (int)field_number(&fields);

    take_status(program, status, field_number(&fields));
}

static void take_fact(struct program *program, enum event_kind kind, str fields)
{
    if (kind == EVENT_RUNNER) {
        program->runner = (enum runner)(field_number(&fields) % RUNNER_COUNT);
        program->build = field_text(&fields);
        program->options = fields;
    } else if (kind == EVENT_EXIT) {
        program->exit = field_number(&fields) ? EXIT_ABRUPT : EXIT_ORDERLY;
        program->resident_peak_bytes = field_number(&fields);
    } else if (kind == EVENT_CHECKED) {
        program->leak_check = field_number(&fields) ? CHECK_DONE : CHECK_OFF;
    } else {
        *(kind == EVENT_HEAP       ? &program->heap
          : kind == EVENT_BAD_FREE ? &program->bad_free
                                   : &program->forked_at) = fields;
    }
}

static void take_event(struct reading *reading, struct event event)
{
    int pid = event.head.pid;
    struct program *program;

    if (event.head.kind == EVENT_FORK)
        take_fork(reading, pid, event.fields);
    else if (event.head.kind == EVENT_EXEC)
        take_exec(reading, pid, event.fields);
    else if (event.head.kind == EVENT_START)
        take_start(reading, pid, event.fields);
    else if (event.head.kind == EVENT_REAPED)
        take_reaped(latest(reading, (uint64_t)pid), event.fields);
    else if ((program = sender(reading, pid)))
        take_fact(program, (enum event_kind)event.head.kind, event.fields);
}

static int by_time(const void *left, const void *right)
{
    const struct event *a = left, *b = right;

    return a->head.time_ns != b->head.time_ns ? COMPARE(a->head.time_ns, b->head.time_ns)
                                              : COMPARE(a->fields.ptr, b->fields.ptr);
}

static void take_events(struct reading *reading)
{
    VEC(struct event) events = {0};
    str rest = buf_str(&reading->history->events);

    for (struct event_head head; rest.len >= sizeof head; rest = str_skip(rest, head.size)) {
        memcpy(&head, rest.ptr, sizeof head);
        if (head.size < sizeof head || head.size > rest.len ||
            (uint32_t)head.kind >= EVENT_KIND_COUNT)
            break;
        vec_push(&events, (struct event){head, str_skip(str_head(rest, head.size), sizeof head)});
    }
    reading->history->is_damaged = rest.len;
    vec_sort(&events, by_time);
    VEC_EACH (const struct event, event, &events)
        take_event(reading, *event);
    vec_release(&events);
}

static uint64_t reports_key(str name, int64_t pid)
{
    return hash_str((uint64_t)pid, name);
}

/* "START.PID", or "START-leaks.PID". A fork that was not seen has its reports go to its program. */
static void take_report_files(struct history *history, const struct workspace *workspace)
{
    char *folder = alloc_format("%s/" REPORTS_FOLDER, workspace->folder);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    struct map owners = {0};

    for (size_t i = 0; i < history->programs.count; i++) {
        const struct program *program = history->programs.items[i];

        if (program->reports && *program->reports) {
            map_put(&owners, reports_key(str_of(program->reports), program->pid), i);
            map_intern(&owners, reports_key(str_of(program->reports), 0), i);
        }
    }
    for (int i = 0; i < count; i++) {
        str rest = str_of(entries[i]->d_name), name = str_take_field(&rest, '.');
        int64_t pid = 0;

        name = str_take_field(&name, '-');
        pattern_take(&rest, "%d", &pid);

        size_t owner = map_get(&owners, reports_key(name, pid));
        owner = owner == MAP_ABSENT ? map_get(&owners, reports_key(name, 0)) : owner;
        if (owner != MAP_ABSENT)
            vec_push(&history->programs.items[owner]->report_files,
                     alloc_format("%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    map_release(&owners);
    free((void *)entries);
    free(folder);
}

bool history_read(struct history *history, const struct workspace *workspace, struct launched first,
                  struct error *err)
{
    char *path = alloc_format("%s/" EVENTS_FILE, workspace->folder);
    bool ok = workspace_read(&history->events, path, err);
    struct reading reading = {history};

    take_events(&reading);
    take_status(latest(&reading, (uint64_t)first.pid), first.status, first.resident_peak_bytes);
    take_report_files(history, workspace);
    /* The first program is the launcher's starter. */
    for (size_t i = 1; i < history->programs.count && !history->command; i++) {
        if (history->programs.items[i]->pid == first.pid && *history->programs.items[i]->path)
            history->command = history->programs.items[i];
    }
    map_release(&reading.by_pid);
    free(path);
    return ok;
}

void history_read_output(struct history *history, const char *path)
{
    struct map by_pid = {0};
    struct buf output = {0};
    struct error ignored;
    int64_t pid;

    for (size_t i = 0; i < history->programs.count; i++) {
        if (history->programs.items[i]->watch == WATCH_VALGRIND)
            map_put(&by_pid, (uint64_t)history->programs.items[i]->pid, i);
    }
    if (by_pid.count)
        workspace_read(&output, path, &ignored);
    for (str rest = buf_str(&output); rest.len;) {
        str line = str_take_field(&rest, '\n');
        size_t index = pattern_find(&line, "==%d== HEAP SUMMARY:", &pid)
                           ? map_get(&by_pid, (uint64_t)pid)
                           : MAP_ABSENT;

        if (index != MAP_ABSENT)
            history->programs.items[index]->leak_check = CHECK_BY_VALGRIND;
    }
    buf_release(&output);
    map_release(&by_pid);
}

void history_release(struct history *history)
{
    VEC_EACH (struct program *const, program, &history->programs) {
        VEC_EACH (char *, file, &(*program)->report_files)
            free(*file);
        vec_release(&(*program)->report_files);
    }
    vec_release(&history->programs);
    vec_release(&history->tests);
    buf_release(&history->events);
    arena_release(&history->arena);
}
