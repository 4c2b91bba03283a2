#include "analyzers/memscope/show/print.h"

#include <inttypes.h>
#include <stdio.h>

#include "analyzers/memscope/pools.h"
#include "analyzers/memscope/show/tables.h"

struct table_rows {
    VEC(const struct cell *) list;
};

static struct table_rows rows_of(const struct source *source, const struct table_kind *kind)
{
    struct table_rows rows = {0};

    VEC_EACH (struct table *const, table, &source->tables) {
        for (size_t i = 0; (*table)->kind == kind && i < table_row_count(*table); i++)
            vec_push(&rows.list, table_row(*table, i));
    }
    return rows;
}

static double megabytes(const struct cell *bytes)
{
    return cell_number(bytes) / (double)MIB;
}

static const char *pool_of(const struct cell *row)
{
    enum pool_kind pool = POOL_HAL;

    while (pool && strcmp(row[AT_POOL].text, pool_names[pool].in_dump) != 0)
        pool--;
    return pool_names[pool].on_console;
}

static int by_device(const struct cell *a, const struct cell *b)
{
    int order = COMPARE(a[AT_PROCESS].whole, b[AT_PROCESS].whole);

    return order ? order : COMPARE(a[AT_DEVICE].whole, b[AT_DEVICE].whole);
}

static int by_device_and_step(const void *left, const void *right)
{
    const struct cell *a = *(const struct cell *const *)left,
                      *b = *(const struct cell *const *)right;
    int order = by_device(a, b);

    if (!order)
        order = COMPARE(a[FLAGGED_STEP].whole, b[FLAGGED_STEP].whole);
    if (!order)
        order = strcmp(a[AT_POOL].text, b[AT_POOL].text);
    return order ? order : COMPARE(a, b);
}

static void print_heading(struct buf *out, const struct cell *row)
{
    buf_printf(out, "====== ERROR: Detected memory leaks on device %" PRId64 " ======\n",
               row[AT_DEVICE].whole);
}

static void print_unlisted(struct buf *out, int64_t blocks)
{
    if (blocks)
        buf_printf(out, "... and %s more, which memgate counts but does not list.\n",
                   units_count(blocks).text);
}

static void print_flagged(struct buf *out, const struct source *source)
{
    struct table_rows rows = rows_of(source, &memscope_flagged_table);
    struct table_rows unlisted = rows_of(source, &memscope_unlisted_table);
    int64_t count = 0;
    double sum = 0;

    vec_sort(&rows.list, by_device_and_step);
    for (size_t i = 0; i < rows.list.count; i++) {
        const struct cell *row = rows.list.items[i];

        if (!count++)
            print_heading(out, row);
        sum += megabytes(&row[FLAGGED_BYTES]);
        buf_printf(out,
                   "Direct %s leak of %f Mb(s) at %s in kernel_%" PRId64 " at step %" PRId64 ".\n",
                   pool_of(row), megabytes(&row[FLAGGED_BYTES]), row[FLAGGED_ADDRESS].text,
                   row[FLAGGED_KERNEL].whole, row[FLAGGED_STEP].whole);
        if (i + 1 < rows.list.count && !by_device(row, rows.list.items[i + 1]))
            continue;
        VEC_EACH (const struct cell *, more, &unlisted.list) {
            if (by_device(row, *more))
                continue;
            print_unlisted(out, (*more)[UNLISTED_BLOCKS].whole);
            count = number_add(count, (*more)[UNLISTED_BLOCKS].whole);
            sum += megabytes(&(*more)[UNLISTED_BYTES]);
        }
        buf_printf(out, "====== SUMMARY: %g Mb(s) leaked in %" PRId64 " allocation(s) ======\n",
                   sum, count);
        count = 0;
        sum = 0;
    }
    vec_release(&unlisted.list);
    vec_release(&rows.list);
}

static void print_gap(struct buf *out, const char *label, const struct cell *gap)
{
    buf_printf(out, "%s\t%-25.4f%-25.4f%" PRId64 "\n", label, gap[0].real, megabytes(&gap[1]),
               gap[2].whole);
}

static void print_gaps(struct buf *out, const struct source *source)
{
    struct table_rows rows = rows_of(source, &memscope_gap_table);

    VEC_EACH (const struct cell *, row, &rows.list) {
        buf_printf(out, "======= %s Gap Analysis of Device %" PRId64 " =======\n\t%-25s%-25s%s\n",
                   pool_of(*row), (*row)[AT_DEVICE].whole, "MinAlloc/MaxAlloc(%)",
                   "MinAllocMem(MB)", "StepId");
        print_gap(out, "MinGap", *row + GAP_LOWEST);
        print_gap(out, "MaxGap", *row + GAP_HIGHEST);
    }
    vec_release(&rows.list);
}

/* As Python prints a real: the fewest digits that give it back. */
static struct figure python_real(double value)
{
    struct figure figure;

    for (int digits = 15; digits <= 17; digits++) {
        snprintf(figure.text, sizeof figure.text, "%.*g", digits, value);
        if (strtod(figure.text, NULL) == value)
            break;
    }
    if (!strpbrk(figure.text, ".e"))
        snprintf(figure.text, sizeof figure.text, "%.1f", value);
    return figure;
}

static void print_marks(struct buf *out, const struct source *source)
{
    struct table_rows devices = rows_of(source, &memscope_mark_table);
    struct table_rows leaks = rows_of(source, &memscope_hal_table);
    size_t next = 0;

    if (devices.list.count)
        buf_add(out, S("\nLeak Analysis Results for the Custom Range:\n"));
    VEC_EACH (const struct cell *, device, &devices.list) {
        if ((*device)[MARK_LEAKS].whole)
            print_heading(out, *device);
        else
            buf_printf(out, "No hal memory leaks detected on device %" PRId64 ".\n",
                       (*device)[AT_DEVICE].whole);
        for (; next < leaks.list.count && !by_device(*device, leaks.list.items[next]); next++) {
            const struct cell *row = leaks.list.items[next];

            buf_printf(out, "Direct Hal memory leak of %s Mb(s) at %s in Index %" PRId64 ".\n",
                       python_real(megabytes(&row[HAL_BYTES])).text, row[HAL_ADDRESS].text,
                       row[HAL_INDEX].whole);
        }
        print_unlisted(out,
                       MAX((*device)[MARK_LEAKS].whole, MOST_LISTED_BLOCKS) - MOST_LISTED_BLOCKS);
    }
    vec_release(&devices.list);
    vec_release(&leaks.list);
}

static bool is_dump(const struct source *source)
{
    VEC_EACH (struct table *const, table, &source->tables) {
        if ((*table)->kind == &memscope_pool_table || (*table)->kind == &memscope_mark_table)
            return true;
    }
    return false;
}

static void print(const struct run *run, bool verbose, struct buf *out)
{
    (void)verbose;
    VEC_EACH (struct source *const, source, &run->sources) {
        if (!is_dump(*source))
            continue;
        if (run->sources.count > 1)
            buf_printf(out, "%sIn %s:\n", out->len ? "\n" : "", (*source)->name);
        print_flagged(out, *source);
        print_gaps(out, *source);
        print_marks(out, *source);
    }
}

static bool covers(const struct table_kind *kind)
{
    return kind == &memscope_gap_table || kind == &memscope_hal_table ||
           kind == &memscope_mark_table || kind == &memscope_unlisted_table;
}

const struct printer memscope_printer = {print, covers};
