#include "record/reports.h"

#include <inttypes.h>

#include "base/pattern.h"
#include "base/text.h"

struct heap_totals heap_take_totals(str *fields, struct frame_table *table)
{
    struct heap_totals totals;

    frames_take_modules(table, fields);
    totals.peak_bytes = field_number(fields);
    totals.allocations = field_number(fields);
    totals.allocated_bytes = field_number(fields);
    return totals;
}

struct site_figures heap_take_site(str *fields)
{
    struct site_figures figures = {0};

    memcpy(&figures, fields->ptr, MIN(fields->len, sizeof figures));
    *fields = str_skip(*fields, sizeof figures);
    return figures;
}

/* A frame's index stands for its address, which differs in each run and tells a reader nothing. */
static void add_frames(struct buf *out, const struct frame_table *table, int64_t *number)
{
    VEC_EACH (const size_t, index, &table->stack) {
        const struct frame *frame = &table->frames.list.items[*index];

        buf_printf(out, "    #%" PRId64 " 0x%zx %s%s ", (*number)++, *index + 1,
                   frame->function ? "in " : "", frame->function ? frame->function : "");
        if (frame->function && frame->file) {
            buf_printf(out, "%s:%" PRId64 "\n", frame->file, frame->line);
        } else {
            buf_add_char(out, '(');
            text_add_clean(out, str_of(frame->module));
            buf_add(out, *frame->module ? S("+0x0)\n") : S("<unknown module>)\n"));
        }
    }
}

/* "    #1 0x55d0c1a4b1c8  (/src/build/parser+0x11c8)", where clang finds no llvm-symbolizer. */
static bool take_bare_frame(str line, int64_t *number, str *module, uint64_t *offset)
{
    return pattern_take(&line, " #%d 0x%x (%s+0x%x)", number, NULL, module, offset);
}

void reports_add_files(struct buf *out, const struct program *program, struct frame_table *table)
{
    struct buf text = {0};
    struct error ignored;
    int64_t printed, number = 0;
    uint64_t offset;
    str module;

    VEC_EACH (char *const, path, &program->report_files)
        workspace_read(&text, *path, &ignored);
    for (str rest = buf_str(&text); rest.len;) {
        str line = str_take_field(&rest, '\n');

        if (take_bare_frame(line, &printed, &module, &offset)) {
            number = printed ? number : 0;
            frames_find(table, module, offset);
            add_frames(out, table, &number);
        } else {
            buf_add(out, line);
            buf_add_char(out, '\n');
        }
    }
    buf_release(&text);
}

static void add_leak(struct buf *out, const char *how, struct leaked leaked,
                     const struct frame_table *table, struct leaked *total)
{
    if (!leaked.blocks)
        return;
    buf_printf(out, "%s leak of %" PRIu64 " byte(s) in %" PRIu64 " object(s) allocated from:\n",
               how, leaked.bytes, leaked.blocks);
    add_frames(out, table, &(int64_t){0});
    buf_add_char(out, '\n');
    total->bytes += leaked.bytes;
    total->blocks += leaked.blocks;
}

void reports_add_leaks(struct buf *out, const struct program *program, struct frame_table *table)
{
    struct leaked total = {0};
    str fields = program->heap;

    if (program->leak_check != CHECK_DONE)
        return;
    buf_printf(out, "==%d==Processing thread %d.\n", program->pid, program->pid);
    for (heap_take_totals(&fields, table); fields.len;) {
        struct site_figures site = heap_take_site(&fields);

        if (!site.direct.blocks && !site.indirect.blocks) {
            frames_skip_stack(&fields);
            continue;
        }
        if (!total.blocks)
            buf_printf(out, "==%d==ERROR: LeakSanitizer: detected memory leaks\n\n", program->pid);
        frames_take_stack(table, &fields);
        add_leak(out, "Direct", site.direct, table, &total);
        add_leak(out, "Indirect", site.indirect, table, &total);
    }
    if (total.blocks)
        buf_printf(out,
                   "SUMMARY: LeakSanitizer: %" PRIu64 " byte(s) leaked in %" PRIu64
                   " allocation(s).\n",
                   total.bytes, total.blocks);
}
