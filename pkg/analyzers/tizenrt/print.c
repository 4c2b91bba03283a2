/* The text and the sheets that users of heapfailanalyzer.py know, over all logs. */
#include <inttypes.h>
#include <stdio.h>

#include "analyzers/tizenrt/tizenrt.h"
#include "analyzers/tizenrt/usage.h"
#include "base/pattern.h"

enum { TOP_COUNT = 5 };

struct summary {
    int64_t failures, requests, requested_bytes, allocated_bytes;
    const struct cell *largest; /* Or NULL. */
    struct usage usage;
};

static void add_owner_row(struct usage *usage, const struct cell *row)
{
    str text = str_of(row[SHARE_ID].text);
    uint64_t address = 0;
    int64_t pid;

    pattern_take(&text, "0x%x", &address);

    struct share *owner =
        shares_add(&usage->owners, address, row[SHARE_COUNT].whole, row[SHARE_BYTES].whole);
    for (text = str_of(row[SHARE_PIDS].text); number_take(&text, &pid); text = str_skip(text, 2))
        vec_push(&owner->pids, pid);
}

static void add_row(struct summary *summary, const struct table_kind *kind, const struct cell *row)
{
    if (kind == &tizenrt_failure_table) {
        int64_t bytes = row[FAILURE_REQUESTED].type ? row[FAILURE_REQUESTED].whole : 0;

        summary->failures++;
        summary->requests += bytes > 0;
        summary->requested_bytes = number_add(summary->requested_bytes, bytes);
    } else if (kind == &tizenrt_largest_table) {
        if (!summary->largest || row[LARGEST_BYTES].whole > summary->largest[LARGEST_BYTES].whole)
            summary->largest = row;
    } else if (kind == &tizenrt_pid_table) {
        shares_add(&summary->usage.pids, (uint64_t)row[SHARE_ID].whole, row[SHARE_COUNT].whole,
                   row[SHARE_BYTES].whole);
    } else if (kind == &tizenrt_owner_table) {
        add_owner_row(&summary->usage, row);
    }
}

static struct summary summary_of(const struct run *run)
{
    struct summary summary = {0};

    VEC_EACH (struct source *const, source, &run->sources) {
        VEC_EACH (struct table *const, table, &(*source)->tables) {
            for (size_t i = 0, rows = table_row_count(*table); i < rows; i++)
                add_row(&summary, (*table)->kind, table_row(*table, i));
        }
    }
    usage_sort(&summary.usage);
    summary.allocated_bytes = shares_bytes(&summary.usage.pids);
    return summary;
}

static double average_request(const struct summary *it)
{
    return it->requests ? (double)it->requested_bytes / (double)it->requests : 0;
}

static struct figure human(double bytes)
{
    static const char *const units[] = {"B", "KB", "MB", "GB"};
    struct figure figure;
    size_t unit = 0;

    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    snprintf(figure.text, sizeof figure.text, "%.2f %s", bytes, units[unit]);
    return figure;
}

static void print_bytes(struct buf *out, const char *label, int64_t bytes)
{
    buf_printf(out, "%s: %" PRId64 " bytes (%s)\n", label, bytes, human((double)bytes).text);
}

static void print_totals(struct buf *out, const struct summary *it)
{
    buf_printf(out, "%s===== MEMORY ALLOCATION FAILURE SUMMARY =====\n\n", out->len ? "\n" : "");
    buf_printf(out, "Total failures analyzed: %" PRId64 "\n", it->failures);
    print_bytes(out, "Total requested memory", it->requested_bytes);
    buf_printf(out, "Average request size: %.2f bytes (%s)\n", average_request(it),
               human(average_request(it)).text);
    print_bytes(out, "Total allocated memory", it->allocated_bytes);
    if (!it->largest)
        return;
    print_bytes(out, "\nLargest allocation:\n  Size", it->largest[LARGEST_BYTES].whole);
    buf_printf(out, "  PID: %" PRId64 "\n  Owner: %s\n  Address: %s\n",
               it->largest[LARGEST_PID].whole, it->largest[LARGEST_OWNER].text,
               it->largest[LARGEST_ADDRESS].text);
}

static void print_heading(struct buf *out, const char *heading, size_t rule_width)
{
    buf_add(out, str_of(heading));
    buf_add_repeated(out, '-', rule_width);
    buf_add_char(out, '\n');
}

static void print_figures(struct buf *out, const struct share *share, int64_t total)
{
    struct cell percent = cell_share(share->bytes, total);

    buf_printf(out, " %-8" PRId64 " %-12" PRId64 " (%-6s) %-12.2f", share->count, share->bytes,
               human((double)share->bytes).text, cell_number(&percent));
}

static void print_shares(struct buf *out, const struct summary *it, struct arena *arena)
{
    print_heading(out,
                  "\n----- PID SUMMARY -----\n"
                  "PID      Count    Total Size           % of Memory \n",
                  60);
    VEC_EACH (const struct share, pid, &it->usage.pids.list) {
        buf_printf(out, "%-8" PRIu64, pid->id);
        print_figures(out, pid, it->allocated_bytes);
        buf_add_char(out, '\n');
    }
    print_heading(out,
                  "\n----- OWNER SUMMARY -----\n"
                  "Owner                Count    Total Size           % of Memory  PIDs\n",
                  90);
    VEC_EACH (const struct share, owner, &it->usage.owners.list) {
        buf_printf(out, "%-20s", address_text(owner->id, arena));
        print_figures(out, owner, it->allocated_bytes);
        buf_printf(out, " %s\n", share_pids(owner, arena));
    }
}

static void print_top(struct buf *out, const struct usage *usage, struct arena *arena)
{
    buf_add(out, S("\n----- CRITICAL COMPONENTS -----\nTop memory-intensive PIDs:\n"));
    for (size_t i = 0; i < MIN(usage->pids.list.count, TOP_COUNT); i++) {
        const struct share *it = &usage->pids.list.items[i];

        buf_printf(out, "%zu. PID %" PRIu64 " with %" PRId64 " bytes allocated (%s)\n", i + 1,
                   it->id, it->bytes, human((double)it->bytes).text);
    }
    buf_add(out, S("\nTop memory-intensive Owners:\n"));
    for (size_t i = 0; i < MIN(usage->owners.list.count, TOP_COUNT); i++) {
        const struct share *it = &usage->owners.list.items[i];

        buf_printf(out, "%zu. %s with %" PRId64 " bytes allocated (%s) across %zu PID%s\n", i + 1,
                   address_text(it->id, arena), it->bytes, human((double)it->bytes).text,
                   it->pids.count, text_plural((int64_t)it->pids.count));
    }
}

static void print(const struct run *run, bool verbose, struct buf *out)
{
    struct summary summary = summary_of(run);
    struct arena arena = {0};

    (void)verbose;
    print_totals(out, &summary);
    print_shares(out, &summary, &arena);
    print_top(out, &summary.usage, &arena);
    arena_release(&arena);
    usage_release(&summary.usage);
}

static bool covers(const struct table_kind *kind)
{
    return kind == &tizenrt_largest_table;
}

#define FIGURE_COLUMNS                                                                             \
    {"Count", COLUMN_COUNT}, {"Total Allocated (bytes)", COLUMN_COUNT}, {"Human Readable Size"},   \
    {                                                                                              \
        "% of Memory", COLUMN_PERCENT                                                              \
    }

static const struct table_kind summary_sheet = {
    .title = "Summary", COLUMNS({"Metric"}, {"Value"}, {"Human Readable"}, {""}, {""})};
static const struct table_kind pid_sheet = {.title = "PID Summary",
                                            COLUMNS({"PID", COLUMN_ID}, FIGURE_COLUMNS)};
static const struct table_kind owner_sheet = {
    .title = "Owner Summary", COLUMNS({"Owner", COLUMN_CODE}, FIGURE_COLUMNS, {"PIDs"})};

static struct cell human_cell(double bytes, struct source *book)
{
    return cell_text(source_text(book, str_of(human(bytes).text)));
}

static void add_bytes_row(struct table *sheet, const char *label, int64_t bytes,
                          struct source *book)
{
    TABLE_ROW(sheet, cell_text(label), cell_whole(bytes), human_cell((double)bytes, book));
}

static void add_section(struct table *sheet, const char *title)
{
    TABLE_ROW(sheet, {0});
    TABLE_ROW(sheet, cell_text(title));
}

static struct cell id_cell(const struct share *share, bool is_owner, struct source *book)
{
    return is_owner ? cell_text(address_text(share->id, &book->arena))
                    : cell_whole((int64_t)share->id);
}

static void add_top_rows(struct table *sheet, const struct shares *shares, bool of_owners,
                         struct source *book)
{
    add_section(sheet, of_owners ? "Top 5 Memory-Intensive Owners" : "Top 5 Memory-Intensive PIDs");
    TABLE_ROW(sheet, cell_text("#"), cell_text(of_owners ? "Owner" : "PID"),
              cell_text("Total Allocated (bytes)"), cell_text("Human Readable Size"),
              cell_text(of_owners ? "# of PIDs" : NULL));
    for (size_t i = 0; i < MIN(shares->list.count, TOP_COUNT); i++) {
        const struct share *it = &shares->list.items[i];

        TABLE_ROW(sheet, cell_whole((int64_t)i + 1), id_cell(it, of_owners, book),
                  cell_whole(it->bytes), human_cell((double)it->bytes, book),
                  cell_whole(of_owners ? (int64_t)it->pids.count : NUMBER_NONE));
    }
}

static void add_summary_sheet(const struct summary *it, struct source *book)
{
    struct table *sheet = source_table(book, &summary_sheet, NULL);

    TABLE_ROW(sheet, cell_text("Total failures"), cell_whole(it->failures));
    add_bytes_row(sheet, "Total requested memory", it->requested_bytes, book);
    TABLE_ROW(sheet, cell_text("Average request size"), cell_real(average_request(it)),
              human_cell(average_request(it), book));
    add_bytes_row(sheet, "Total allocated memory", it->allocated_bytes, book);
    if (it->largest) {
        add_section(sheet, "Largest Allocation");
        add_bytes_row(sheet, "Size", it->largest[LARGEST_BYTES].whole, book);
        TABLE_ROW(sheet, cell_text("PID"), it->largest[LARGEST_PID]);
        TABLE_ROW(sheet, cell_text("Owner"), it->largest[LARGEST_OWNER]);
        TABLE_ROW(sheet, cell_text("Address"), it->largest[LARGEST_ADDRESS]);
    }
    add_top_rows(sheet, &it->usage.pids, false, book);
    add_top_rows(sheet, &it->usage.owners, true, book);
}

static void add_share_sheet(const struct shares *shares, bool of_owners, struct source *book)
{
    struct table *sheet = source_table(book, of_owners ? &owner_sheet : &pid_sheet, NULL);
    int64_t total = shares_bytes(shares);

    VEC_EACH (const struct share, it, &shares->list) {
        struct cell row[] = {id_cell(it, of_owners, book), cell_whole(it->count),
                             cell_whole(it->bytes),        human_cell((double)it->bytes, book),
                             cell_share(it->bytes, total), cell_text(share_pids(it, &book->arena))};

        table_add_row(sheet, row, sheet->kind->column_count);
    }
}

static void sheets(const struct run *run, struct source *book)
{
    struct summary summary = summary_of(run);

    add_summary_sheet(&summary, book);
    add_share_sheet(&summary.usage.pids, false, book);
    add_share_sheet(&summary.usage.owners, true, book);
    usage_release(&summary.usage);
}

const struct printer tizenrt_printer = {print, covers, sheets};
