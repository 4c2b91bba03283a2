/* heaptrack's data file, versions 1 to 3: one record a line, in hexadecimal. */
#include "analyzers/common/timeline.h"
#include "analyzers/profile/file_reader.h"
#include "analyzers/profile/heaptrack_heap.h"
#include "analyzers/profile/heaptrack_stacks.h"
#include "base/pattern.h"

#define WHAT "heaptrack profile"

enum { NEWEST_VERSION = 3, LONGEST_LINE_BYTES = 16 << 20 };
/* From this release on, the clock and the resident size are the last that a clean exit writes. */
enum { FIRST_RELEASE_WITH_LAST_WORDS = 0x10100 };

struct heaptrack {
    const struct profile_context *context;
    struct buf unfinished;
    int64_t first_line, lines;
    bool has_failed;

    uint64_t release, version;
    struct buf command;
    bool in_command;  /* Whose arguments may hold line feeds. */
    char last_record; /* Comments aside. */
    bool has_end_mark;
    int64_t page_bytes, most_pages;
    struct heaptrack_stacks stacks;
    struct heaptrack_heap heap;
    VEC(uint32_t) kind_nodes; /* The stack of each kind. */
    struct timeline timeline;
};

static bool take_amount(str *fields, int64_t *amount)
{
    uint64_t value;

    if (!heaptrack_take_field(fields, &value) || value > INT64_MAX)
        return false;
    *amount = (int64_t)value;
    return true;
}

/* "a 11c00 4": a size and a stack. */
static bool read_kind(struct heaptrack *file, str fields)
{
    struct heaptrack_kind kind = {0};
    uint64_t node;

    if (!take_amount(&fields, &kind.bytes) || !heaptrack_take_field(&fields, &node) ||
        node > file->stacks.nodes.count)
        return false;
    vec_push(&file->heap.kinds, kind);
    vec_push(&file->kind_nodes, (uint32_t)node);
    return true;
}

static bool read_clock(struct heaptrack *file, str fields)
{
    struct heaptrack_totals *totals = &file->heap.totals;
    int64_t milliseconds;

    if (!take_amount(&fields, &milliseconds))
        return false;
    if (!file->timeline.count)
        timeline_add(&file->timeline, 0, 0);
    timeline_add(&file->timeline, milliseconds, totals->recent_high_bytes);
    totals->recent_high_bytes = totals->live_bytes;
    return true;
}

/* In a job's log, other writers' lines may stand between ours, so only the first is certain. */
static int64_t line_at_hand(const struct heaptrack *file)
{
    return file->first_line > 1 ? file->first_line : file->lines;
}

static void refuse(struct heaptrack *file, const char *message)
{
    source_problem(file->context->out, PROBLEM_UNREADABLE, line_at_hand(file), "%s", message);
    file->has_failed = true;
}

/* "v 10400 3": heaptrack's release, and the file's version. */
static bool read_version(struct heaptrack *file, str fields)
{
    file->version = 1;
    if (file->lines > 1 || !heaptrack_take_field(&fields, &file->release) ||
        (fields.len && !heaptrack_take_field(&fields, &file->version)))
        return false;
    if (file->version > NEWEST_VERSION)
        refuse(file, "the heaptrack profile has a newer format than version 3; upgrade memgate");
    return true;
}

static bool read_record(struct heaptrack *file, char letter, str fields)
{
    uint64_t kind;
    int64_t pages = 0;

    switch (letter) {
    case '+':
    case '-':
        return heaptrack_take_field(&fields, &kind) && !fields.len &&
               heaptrack_heap_apply(&file->heap, kind, letter == '+');
    case 'a':
        return read_kind(file, fields);
    case 's':
        return heaptrack_add_string(&file->stacks, fields, file->version >= 3);
    case 'i':
        return heaptrack_add_address(&file->stacks, fields);
    case 't':
        return heaptrack_add_node(&file->stacks, fields);
    case 'c':
        return read_clock(file, fields);
    case 'R':
        take_amount(&fields, &pages);
        file->most_pages = MAX(file->most_pages, pages);
        return !fields.len;
    case 'I':
        return take_amount(&fields, &file->page_bytes);
    case 'S':
        heaptrack_add_suppression(&file->stacks, fields);
        return true;
    case 'X':
        buf_set(&file->command, fields);
        file->in_command = file->version > 1;
        return true;
    case 'v':
        return read_version(file, fields);
    case 'x':
    case 'm':
        refuse(file, "the heaptrack profile is raw; run it through heaptrack_interpret on the "
                     "machine that has its binaries, or record it without --raw");
        return true;
    default:
        return letter == 'A'; /* It attached to a process that was running. */
    }
}

/* The system's size, or the first string where that is left out. */
static bool follows_command(str line)
{
    return pattern_take(&line, "I %x %x%$", NULL, NULL) || str_starts(line, S("s /")) ||
           (str_starts(line, S("s ")) && pattern_take(&line, "s %x", NULL) &&
            str_starts(line, S(" ")));
}

static void read_line(struct heaptrack *file, str line)
{
    file->lines++;
    while (str_take_suffix(&line, S("\r")) || str_take_suffix(&line, S(" ")))
        continue;
    if (file->lines == 1)
        str_take(&line, S("\xEF\xBB\xBF"));
    if (file->in_command && !follows_command(line)) {
        buf_add_char(&file->command, ' ');
        buf_add(&file->command,
                str_head(line, file->command.len < LONGEST_LINE_BYTES ? line.len : 0));
        return;
    }
    file->in_command = false;
    if (!line.len || *line.ptr == '#') {
        file->has_end_mark |= str_starts(line, S("# ips: "));
        return;
    }
    file->last_record = *line.ptr;
    if (file->has_end_mark || (line.len > 1 && line.ptr[1] != ' ') ||
        !read_record(file, *line.ptr, str_skip(line, 2))) {
        profile_report_damage(file->context->out, line_at_hand(file), WHAT,
                              "a record is malformed, or refers to one that is not there");
        file->has_failed = true;
    }
}

static bool heaptrack_feed(void *state, str bytes)
{
    struct heaptrack *file = state;

    while (bytes.len && !file->has_failed) {
        bool is_event = *bytes.ptr == '+' || *bytes.ptr == '-';

        if (is_event && !file->unfinished.len && !file->in_command && !file->has_end_mark) {
            int64_t lines = heaptrack_heap_take_lines(&file->heap, &bytes);

            file->lines += lines;
            if (lines)
                file->last_record = '+';
        }

        size_t left = bytes.len;
        str line = str_take_field(&bytes, '\n');
        if (file->unfinished.len + line.len > LONGEST_LINE_BYTES) {
            refuse(file, "a line of the heaptrack profile is longer than 16 MiB; record it again");
        } else if (line.len == left) {
            buf_add(&file->unfinished, line);
        } else if (file->unfinished.len) {
            buf_add(&file->unfinished, line);
            read_line(file, buf_str(&file->unfinished));
            file->unfinished.len = 0;
        } else {
            read_line(file, line);
        }
    }
    return !file->has_failed;
}

static void add_breakdowns(struct heaptrack *file, struct observation *observation)
{
    size_t node_count = file->stacks.nodes.count + 1;
    int64_t *bytes = alloc_zeroed(node_count, sizeof *bytes);
    struct peak peak = profile_peak(file->context);

    for (size_t i = 0; i < file->heap.kinds.count; i++) {
        const struct heaptrack_kind *kind = &file->heap.kinds.items[i];

        bytes[file->kind_nodes.items[i]] +=
            kind->bytes * heaptrack_blocks_at_peak(&file->heap, kind);
    }
    for (size_t node = 0; node < node_count; node++) {
        if (bytes[node])
            heaptrack_add_to_peak(&file->stacks, (uint32_t)node, bytes[node], &peak);
    }
    peak_report(&peak, observation, 0);
    free(bytes);
}

static int64_t unfreed_bytes(const struct heaptrack *file)
{
    bool *is_suppressed = heaptrack_suppressed_nodes(&file->stacks);
    int64_t bytes = 0;

    for (size_t i = 0; i < file->heap.kinds.count; i++) {
        if (!is_suppressed[file->kind_nodes.items[i]])
            bytes += file->heap.kinds.items[i].bytes * file->heap.kinds.items[i].blocks;
    }
    free(is_suppressed);
    return bytes;
}

static void set_end(const struct heaptrack *file, struct observation *observation)
{
    /* A version 1 file may claim a release that was yet to come. */
    bool lacks_last_words = file->release >= FIRST_RELEASE_WITH_LAST_WORDS && file->version > 1 &&
                            file->last_record != (file->most_pages ? 'R' : 'c');

    if (file->has_failed)
        return;
    if (!file->has_end_mark) {
        profile_report_cut(file->context->out, file->first_line, WHAT);
    } else if (!lacks_last_words && file->release) {
        observation->end = END_PASSED;
    } else if (!lacks_last_words || !file->heap.totals.allocations) {
        /* After events it stays unseen, since a healthy program that calls _exit leaves the same.
         */
        observation->end = END_DIED;
        observation->ending = "was killed, crashed or called _exit before heaptrack wrote an event";
    }
}

static void report(struct heaptrack *file)
{
    const struct heaptrack_totals *totals = &file->heap.totals;
    struct observation *observation =
        profile_observe(file->context, "heaptrack", buf_str(&file->command), file->first_line);

    set_end(file, observation);
    if (observation->end != END_PASSED && !totals->allocations)
        return;
    profile_measure(observation, PROFILE_PEAK_HEAP, totals->peak_bytes);
    if (file->most_pages && file->page_bytes)
        profile_measure(observation, PROFILE_PEAK_RSS,
                        number_multiply(file->most_pages, file->page_bytes));
    profile_measure(observation, PROFILE_ALLOCATIONS, totals->allocations);
    profile_measure(observation, PROFILE_ALLOCATED, totals->allocated_bytes);
    /* Unlike the others, this figure is too high when the file is cut. */
    if (file->has_end_mark && !file->has_failed)
        profile_measure(observation, PROFILE_UNFREED, unfreed_bytes(file));
    add_breakdowns(file, observation);
    profile_report_heap(&file->timeline, observation, "ms", file->context->out);
}

static void heaptrack_close(void *state)
{
    struct heaptrack *file = state;

    file->has_end_mark |= str_starts(buf_str(&file->unfinished), S("# ips: "));
    report(file);
    heaptrack_stacks_release(&file->stacks);
    vec_release(&file->heap.kinds);
    vec_release(&file->kind_nodes);
    buf_release(&file->unfinished);
    buf_release(&file->command);
    free(file);
}

static bool heaptrack_claims(str head)
{
    enum { FIRST_RELEASE = 0x10000, LAST_RELEASE = 0xFFFFF };
    uint64_t release;

    str_take(&head, S("\xEF\xBB\xBF"));
    /* A program that died before its first events were flushed leaves only the closing comments. */
    if (str_starts(head, S("\n# strings: 0\n")))
        return true;
    if (!str_take(&head, S("v ")) || !number_take_hex(&head, &release) || release < FIRST_RELEASE ||
        release > LAST_RELEASE)
        return false;
    pattern_take(&head, " %x", NULL);
    str_take(&head, S("\r"));
    return head.len < 3 || (*head.ptr == '\n' && (head.ptr[2] == ' ' || head.ptr[2] == '\n'));
}

static void *heaptrack_open(const struct profile_context *context, int64_t line)
{
    struct heaptrack *file = alloc_zeroed(1, sizeof *file);

    file->context = context;
    file->first_line = line;
    return file;
}

const struct file_reader heaptrack_reader = {heaptrack_claims, heaptrack_open, heaptrack_feed,
                                             heaptrack_close};
