#include "analyzers/memscope/read/csv.h"

#include "analyzers/memscope/read/plain_rows.h"
#include "base/bytes.h"
#include "base/pattern.h"

enum { LONGEST_ROW_BYTES = 4 << 20, MOST_TITLE_LINES = 5, FEWEST_KNOWN_TITLES = 5 };

enum split { SPLIT_WHOLE, SPLIT_OPEN, SPLIT_SHORT, SPLIT_LONG };

static bool read_layout(struct csv_layout *layout, str text, char separator)
{
    *layout =
        (struct csv_layout){separator, str_contains(text, (str){(char[]){separator, ' '}, 2})};
    for (size_t field = 0; field < FIELD_OTHER; field++)
        layout->columns[field] = MOST_COLUMNS;
    for (bool has_more = true; has_more && layout->count < MOST_COLUMNS;) {
        has_more = str_contains(text, (str){&separator, 1});

        enum field field = field_titled(str_take_field(&text, separator));

        layout->count++;
        if (field == FIELD_OTHER || layout->present >> field & 1)
            continue;
        layout->columns[field] = layout->count - 1;
        layout->present |= 1U << field;
        if (field <= FIELD_POINTER)
            layout->needed = layout->count;
    }
    return layout->present >> FIELD_EVENT & 1 && layout->present >> FIELD_TYPE & 1 &&
           layout->present >> FIELD_DEVICE & 1 &&
           __builtin_popcount(layout->present) >= FEWEST_KNOWN_TITLES;
}

static void report_held_fault(struct csv *csv, struct source *out)
{
    if (csv->fault)
        row_report(csv->fault, csv->fault_line, out);
    csv->fault = NULL;
}

static void drop_open_row(struct csv *csv, struct source *out)
{
    if (csv->open_row.len)
        row_report("has a quote that never closes", csv->open_line, out);
    csv->open_row.len = 0;
}

static bool is_header(struct csv_layout *layout, str text)
{
    return read_layout(layout, text, ',') || read_layout(layout, text, ';') ||
           read_layout(layout, text, '\t');
}

bool csv_read_header(struct csv *csv, const struct line *line, struct source *out)
{
    struct csv_layout layout;

    if (!is_header(&layout, line->text))
        return false;
    report_held_fault(csv, out);
    drop_open_row(csv, out);
    csv->layout = layout;
    csv->header_line = line->number;
    csv->foreign_line = 0;
    csv->starts_file |= line->number == 1;
    csv->has_plain_header = str_eq(line->text, S(PLAIN_HEADER));
    return true;
}

static bool is_event(str name)
{
    return str_eq(name, S("MALLOC")) || str_eq(name, S("FREE")) || str_eq(name, S("SYSTEM")) ||
           str_eq(name, S("MSTX")) || str_eq(name, S("OP_LAUNCH")) ||
           str_eq(name, S("KERNEL_LAUNCH")) || str_eq(name, S("ACCESS")) ||
           str_eq(name, S("SNAPSHOT")) || str_eq(name, S("OOM_DETAIL"));
}

static bool is_collected_row(str text)
{
    enum { COLUMNS_BEFORE_TIME = 2 };
    int64_t number;

    if (!number_take(&text, &number) || !str_take(&text, S(",")) ||
        !is_event(str_take_field(&text, ',')))
        return false;
    for (int i = 0; i < COLUMNS_BEFORE_TIME; i++)
        str_take_field(&text, ',');
    return pattern_take(&text, "%d,%d,%d,", NULL, NULL, NULL);
}

void csv_inspect(str head, struct source *out)
{
    str rest = head, first = str_take_field(&rest, '\n');
    struct csv_layout layout;
    /* Such a header can be read only once the scanner has cleaned it. */
    bool is_decorated = str_contains(first, S("\x1B")) || str_contains(first, S("\0")) ||
                        str_contains(first, S("\xC2\xA0"));

    if (str_starts(head, S("ID,Event")) && first.len == head.len && !str_contains(head, S("\r")) &&
        !is_header(&layout, first))
        source_problem(out, PROBLEM_TRUNCATED, 1,
                       "the msMemScope dump ends within its header; copy the file again");
    if ((!is_collected_row(first) && !is_collected_row(rest)) || is_decorated ||
        is_header(&layout, str_trim(first)))
        return;
    source_problem(out, PROBLEM_UNREADABLE, 1,
                   "these are rows of an msMemScope dump, but its header is not above them; give "
                   "the file as the collector wrote it");
}

/* Quotes inside a field are not escaped, so a field ends at a quote that a separator follows. */
static const char *closing_quote(const char *at, const char *end, char separator, bool before_time)
{
    for (; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        if (at + 1 == end || (at[1] == separator && (!before_time || at + 2 == end ||
                                                     char_is_digit(at[2]) || at[2] == '"')))
            return at;
    }
    return NULL;
}

/* Sets *count to the number of whole cells. */
static enum split split_cells(const struct csv_layout *layout, str text, str *cells, size_t *count)
{
    struct byte_finder separators = byte_finder_at(text, 0, layout->separator);
    size_t column = 0, end = 0;

    for (size_t start = 0; start <= text.len && column < layout->count; start = end + 1, column++) {
        start += layout->is_spaced && start < text.len && text.ptr[start] == ' ';
        if (start == text.len || text.ptr[start] != '"') {
            end = byte_finder_next(&separators);
            cells[column] = (str){text.ptr + start, end - start};
            continue;
        }

        bool before_time =
            column == layout->columns[FIELD_NAME] && column + 1 == layout->columns[FIELD_TIME];
        const char *first = text.ptr + start + 1;
        const char *quote =
            closing_quote(first, text.ptr + text.len, layout->separator, before_time);
        if (!quote) {
            *count = column;
            return SPLIT_OPEN;
        }
        cells[column] = (str){first, (size_t)(quote - first)};
        end = (size_t)(quote + 1 - text.ptr);
        separators = byte_finder_at(text, MIN(end + 1, text.len), layout->separator);
    }
    *count = column;
    if (end < text.len)
        return SPLIT_LONG;
    /* A spreadsheet may drop the empty cells at the end of a row, but then all of them. */
    return column == layout->count || (column >= layout->needed && cells[column - 1].len)
               ? SPLIT_WHOLE
               : SPLIT_SHORT;
}

static enum split split(const struct csv_layout *layout, str text, str fields[FIELD_OTHER])
{
    str cells[MOST_COLUMNS];
    size_t count;
    enum split outcome = split_cells(layout, text, cells, &count);

#pragma GCC unroll 16
    for (size_t field = 0; field < FIELD_OTHER; field++) {
        size_t column = layout->columns[field];

        fields[field] = column < count ? cells[column] : (str){0};
        if (field <= FIELD_DEVICE && field != FIELD_NAME)
            fields[field] = str_trim(fields[field]);
    }
    return outcome;
}

static bool is_empty_row(const struct csv_layout *layout, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != layout->separator && text.ptr[i] != '"' && !char_is_blank(text.ptr[i]))
            return false;
    }
    return true;
}

/* Tells a row, even a damaged one, from a line of a stack or from other output. */
static bool resembles_row(const struct csv_layout *layout, str text)
{
    str fields[FIELD_OTHER];
    int64_t id;

    if (split(layout, text, fields) == SPLIT_OPEN && !fields[FIELD_ID].len &&
        layout->columns[FIELD_ID])
        return true;

    str number = field_unquoted(fields[FIELD_ID]), event = fields[FIELD_EVENT];
    return (number_take(&number, &id) && (!number.len || str_eq(number, S(".0")))) ||
           is_event(event);
}

static bool take_row(struct csv *csv, str text, int64_t line, struct events *events)
{
    str fields[FIELD_OTHER];
    struct event_row row;
    enum split outcome = split(&csv->layout, text, fields);
    const char *fault = outcome == SPLIT_SHORT  ? "has too few columns"
                        : outcome == SPLIT_LONG ? "has too many columns"
                                                : NULL;

    if (outcome == SPLIT_OPEN)
        return false;
    row.line = line;
    if (!fault && !(fault = row_read_identity(&row, fields)) &&
        !(fault = row_read_event(&row, fields)))
        events_add(events, &row);
    if (fault) {
        csv->fault = fault;
        csv->is_short = outcome == SPLIT_SHORT;
        csv->fault_line = line;
    }
    return true;
}

static void continue_row(struct csv *csv, str text, struct events *events, struct source *out)
{
    const char closing[] = {'"', csv->layout.separator};

    if (csv->open_row.len + text.len > LONGEST_ROW_BYTES) {
        source_problem(out, PROBLEM_LIMIT, csv->open_line,
                       "a row of the msMemScope dump is longer than %d MiB; collect fewer frames",
                       LONGEST_ROW_BYTES >> 20);
        csv->open_row.len = 0;
        return;
    }
    buf_add_char(&csv->open_row, '\n');
    buf_add(&csv->open_row, text);
    if ((str_ends(text, S("\"")) || str_contains(text, (str){closing, sizeof closing})) &&
        take_row(csv, buf_str(&csv->open_row), csv->open_line, events))
        csv->open_row.len = 0;
}

/* The first line after a header decides whether this is a dump. */
static bool confirm(struct csv *csv, str text, struct source *out)
{
    const char *lacking = field_lacking(csv->layout.present);
    /* Source code that holds a dump has more than a title before its first column. */
    bool is_likely = resembles_row(&csv->layout, text)
                         ? !lacking || csv->header_line <= MOST_TITLE_LINES
                         : !lacking && csv->starts_file;

    if (!csv->is_dump && !is_likely) {
        csv->header_line = 0;
        return false;
    }
    csv->is_dump = true;
    if (lacking) {
        field_report_lacking(lacking, csv->header_line, out);
        csv->header_line = 0;
    }
    return !lacking;
}

bool csv_read(struct csv *csv, const struct line *line, struct events *events, struct source *out)
{
    const struct csv_layout *layout = &csv->layout;
    str text = line->text;

    if (csv->open_row.len) {
        if (!char_is_digit(*text.ptr) || !resembles_row(layout, text)) {
            continue_row(csv, text, events, out);
            return true;
        }
        drop_open_row(csv, out);
    }
    if (is_empty_row(layout, text))
        return true;
    if ((!csv->is_dump || ~layout->present & ((1U << REQUIRED_FIELDS) - 1)) &&
        !confirm(csv, text, out))
        return false;
    report_held_fault(csv, out);

    bool is_whole = take_row(csv, text, line->number, events);
    if ((csv->fault || !is_whole) && !resembles_row(layout, text)) {
        csv->fault = NULL;
        csv->foreign_line = csv->foreign_line ? csv->foreign_line : line->number;
        return false;
    }
    if (csv->foreign_line)
        row_report("is no row at all", csv->foreign_line, out);
    csv->foreign_line = 0;
    if (!is_whole) {
        buf_set(&csv->open_row, text);
        csv->open_line = line->number;
    }
    return true;
}

bool csv_expects_plain_row(const struct csv *csv)
{
    return csv->header_line && csv->has_plain_header && csv->is_dump && !csv->open_row.len &&
           !csv->fault && !csv->foreign_line;
}

void csv_finish(struct csv *csv, const struct tool *tool, struct source *out)
{
    bool is_cut = csv->open_row.len || (csv->fault && csv->is_short);
    bool has_other_tools = out->tools.count > source_has(out, tool);

    if (csv->header_line && csv->header_line <= MOST_TITLE_LINES)
        csv->is_dump = true;
    if (is_cut)
        source_problem(out, PROBLEM_TRUNCATED, csv->open_row.len ? csv->open_line : csv->fault_line,
                       "the msMemScope dump ends within a row; let the job finish, or copy the "
                       "file again");
    else
        report_held_fault(csv, out);
    /* Other output may follow a dump that was printed into a log, but not one that is a file. */
    if (csv->foreign_line && csv->starts_file && !has_other_tools)
        row_report("is no row at all", csv->foreign_line, out);
    buf_release(&csv->open_row);
}
