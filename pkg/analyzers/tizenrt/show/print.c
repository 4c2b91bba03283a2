#include "analyzers/tizenrt/show/print.h"

#include <inttypes.h>
#include <stdio.h>

#include "analyzers/tizenrt/analyse/usage.h"
#include "analyzers/tizenrt/show/tables.h"
#include "base/hash.h"

enum { TOP_COUNT = 5 };

struct failure_summary {
    int64_t failures, requests, requested_bytes;
    const struct cell *largest; /* Or NULL. */
    struct failure_usage usage;
};

static void add_owner_pid(struct failure_usage *usage, const struct cell *row)
{
    const char *owner = row[OWNER_PID_OWNER].text;
    struct block_sums sums = {row[OWNER_PID_BLOCKS].whole, row[OWNER_PID_BYTES].whole};

    usage_add(usage, hash_str(0, str_of(owner)), row[OWNER_PID_PID].whole, sums)->owner = owner;
}

static void add_row(struct failure_summary *summary, const struct table_kind *kind,
                    const struct cell *row)
{
    if (kind == &tizenrt_failure_table) {
        int64_t bytes = row[FAILURE_REQUESTED].type ? row[FAILURE_REQUESTED].whole : 0;

        summary->failures++;
        summary->requests += bytes > 0;
        summary->requested_bytes = number_add(summary->requested_bytes, bytes);
    } else if (kind == &tizenrt_largest_table) {
        if (!summary->largest || row[LARGEST_BYTES].whole > summary->largest[LARGEST_BYTES].whole)
            summary->largest = row;
    } else if (kind == &tizenrt_owner_pid_table) {
        add_owner_pid(&summary->usage, row);
    }
}

static struct failure_summary summary_of(const struct run *run)
{
    struct failure_summary summary = {0};

    VEC_EACH (struct source *const, source, &run->sources) {
        VEC_EACH (struct table *const, table, &(*source)->tables) {
            for (size_t i = 0, rows = table_row_count(*table); i < rows; i++)
                add_row(&summary, (*table)->kind, table_row(*table, i));
        }
    }
    usage_sort(&summary.usage);
    return summary;
}

static double average_request(const struct failure_summary *summary)
{
    return summary->requests ? (double)summary->requested_bytes / (double)summary->requests : 0;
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

static void print_totals(struct buf *out, const struct failure_summary *summary)
{
    buf_printf(out, "%s===== MEMORY ALLOCATION FAILURE SUMMARY =====\n\n", out->len ? "\n" : "");
    buf_printf(out, "Total failures analyzed: %" PRId64 "\n", summary->failures);
    print_bytes(out, "Total requested memory", summary->requested_bytes);
    buf_printf(out, "Average request size: %.2f bytes (%s)\n", average_request(summary),
               human(average_request(summary)).text);
    print_bytes(out, "Total allocated memory", summary->usage.bytes);
    if (!summary->largest)
        return;
    print_bytes(out, "\nLargest allocation:\n  Size", summary->largest[LARGEST_BYTES].whole);
    buf_printf(out, "  PID: %" PRId64 "\n  Owner: %s\n  Address: %s\n",
               summary->largest[LARGEST_PID].whole, summary->largest[LARGEST_OWNER].text,
               summary->largest[LARGEST_ADDRESS].text);
}

static void print_heading(struct buf *out, const char *heading, size_t rule_width)
{
    buf_add(out, str_of(heading));
    buf_add_repeated(out, '-', rule_width);
    buf_add_char(out, '\n');
}

static void print_figures(struct buf *out, const struct usage_share *share, int64_t total)
{
    struct cell percent = cell_share(share->sums.bytes, total);

    buf_printf(out, " %-8" PRId64 " %-12" PRId64 " (%-6s) %-12.2f", share->sums.count,
               share->sums.bytes, human((double)share->sums.bytes).text, cell_number(&percent));
}

static void print_shares(struct buf *out, const struct failure_summary *summary,
                         struct arena *arena)
{
    print_heading(out,
                  "\n----- PID SUMMARY -----\n"
                  "PID      Count    Total Size           % of Memory \n",
                  60);
    VEC_EACH (const struct usage_share, pid, &summary->usage.pids.list) {
        buf_printf(out, "%-8" PRIu64, pid->id);
        print_figures(out, pid, summary->usage.bytes);
        buf_add_char(out, '\n');
    }
    print_heading(out,
                  "\n----- OWNER SUMMARY -----\n"
                  "Owner                Count    Total Size           % of Memory  PIDs\n",
                  90);
    VEC_EACH (const struct usage_share, owner, &summary->usage.owners.list) {
        buf_printf(out, "%-20s", owner->owner);
        print_figures(out, owner, summary->usage.bytes);
        buf_printf(out, " %s\n", share_pids(owner, arena));
    }
}

static void print_top(struct buf *out, const struct failure_usage *usage)
{
    buf_add(out, S("\n----- CRITICAL COMPONENTS -----\nTop memory-intensive PIDs:\n"));
    for (size_t i = 0; i < MIN(usage->pids.list.count, TOP_COUNT); i++) {
        const struct usage_share *share = &usage->pids.list.items[i];

        buf_printf(out, "%zu. PID %" PRIu64 " with %" PRId64 " bytes allocated (%s)\n", i + 1,
                   share->id, share->sums.bytes, human((double)share->sums.bytes).text);
    }
    buf_add(out, S("\nTop memory-intensive Owners:\n"));
    for (size_t i = 0; i < MIN(usage->owners.list.count, TOP_COUNT); i++) {
        const struct usage_share *share = &usage->owners.list.items[i];

        buf_printf(out, "%zu. %s with %" PRId64 " bytes allocated (%s) across %zu PID%s\n", i + 1,
                   share->owner, share->sums.bytes, human((double)share->sums.bytes).text,
                   share->pids.count, text_plural((int64_t)share->pids.count));
    }
}

static void print(const struct run *run, bool verbose, struct buf *out)
{
    struct failure_summary summary = summary_of(run);
    struct arena arena = {0};

    (void)verbose;
    print_totals(out, &summary);
    print_shares(out, &summary, &arena);
    print_top(out, &summary.usage);
    arena_release(&arena);
    usage_release(&summary.usage);
}

static bool covers(const struct table_kind *kind)
{
    return kind == &tizenrt_largest_table || kind == &tizenrt_owner_pid_table;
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

static struct cell human_cell(double bytes, struct source *workbook)
{
    return cell_text(source_text(workbook, str_of(human(bytes).text)));
}

static void add_bytes_row(struct table *sheet, const char *label, int64_t bytes,
                          struct source *workbook)
{
    TABLE_ROW(sheet, cell_text(label), cell_whole(bytes), human_cell((double)bytes, workbook));
}

static void add_section(struct table *sheet, const char *title)
{
    TABLE_ROW(sheet, {0});
    TABLE_ROW(sheet, cell_text(title));
}

static struct cell id_cell(const struct usage_share *share)
{
    return share->owner ? cell_text(share->owner) : cell_whole((int64_t)share->id);
}

static void add_top_rows(struct table *sheet, const struct usage_shares *shares, bool of_owners,
                         struct source *workbook)
{
    add_section(sheet, of_owners ? "Top 5 Memory-Intensive Owners" : "Top 5 Memory-Intensive PIDs");
    TABLE_ROW(sheet, cell_text("#"), cell_text(of_owners ? "Owner" : "PID"),
              cell_text("Total Allocated (bytes)"), cell_text("Human Readable Size"),
              cell_text(of_owners ? "# of PIDs" : NULL));
    for (size_t i = 0; i < MIN(shares->list.count, TOP_COUNT); i++) {
        const struct usage_share *share = &shares->list.items[i];

        TABLE_ROW(sheet, cell_whole((int64_t)i + 1), id_cell(share), cell_whole(share->sums.bytes),
                  human_cell((double)share->sums.bytes, workbook),
                  cell_whole(of_owners ? (int64_t)share->pids.count : NUMBER_NONE));
    }
}

static void add_summary_sheet(const struct failure_summary *summary, struct source *workbook)
{
    struct table *sheet = source_table(workbook, &summary_sheet, NULL);

    TABLE_ROW(sheet, cell_text("Total failures"), cell_whole(summary->failures));
    add_bytes_row(sheet, "Total requested memory", summary->requested_bytes, workbook);
    TABLE_ROW(sheet, cell_text("Average request size"), cell_real(average_request(summary)),
              human_cell(average_request(summary), workbook));
    add_bytes_row(sheet, "Total allocated memory", summary->usage.bytes, workbook);
    if (summary->largest) {
        add_section(sheet, "Largest Allocation");
        add_bytes_row(sheet, "Size", summary->largest[LARGEST_BYTES].whole, workbook);
        TABLE_ROW(sheet, cell_text("PID"), summary->largest[LARGEST_PID]);
        TABLE_ROW(sheet, cell_text("Owner"), summary->largest[LARGEST_OWNER]);
        TABLE_ROW(sheet, cell_text("Address"), summary->largest[LARGEST_ADDRESS]);
    }
    add_top_rows(sheet, &summary->usage.pids, false, workbook);
    add_top_rows(sheet, &summary->usage.owners, true, workbook);
}

static void add_share_sheet(const struct failure_usage *usage, bool of_owners,
                            struct source *workbook)
{
    struct table *sheet = source_table(workbook, of_owners ? &owner_sheet : &pid_sheet, NULL);
    const struct usage_shares *shares = of_owners ? &usage->owners : &usage->pids;

    VEC_EACH (const struct usage_share, share, &shares->list) {
        struct cell row[] = {id_cell(share),
                             cell_whole(share->sums.count),
                             cell_whole(share->sums.bytes),
                             human_cell((double)share->sums.bytes, workbook),
                             cell_share(share->sums.bytes, usage->bytes),
                             cell_text(share_pids(share, &workbook->arena))};

        table_add_row(sheet, row, sheet->kind->column_count);
    }
}

static void sheets(const struct run *run, struct source *workbook)
{
    struct failure_summary summary = summary_of(run);

    add_summary_sheet(&summary, workbook);
    add_share_sheet(&summary.usage, false, workbook);
    add_share_sheet(&summary.usage, true, workbook);
    usage_release(&summary.usage);
}

const struct printer tizenrt_printer = {print, covers, sheets};
