#include "analyzers/tizenrt/read/dump_reader.h"

#include "analyzers/common/mention.h"
#include "base/pattern.h"

enum { LINES_OF_ONE_FAILURE = 4 };

static struct alloc_failure *open_failure(const struct dump_reader *reader)
{
    return reader->dumps.is_of_failure ? vec_last(&reader->failures.list) : NULL;
}

void dump_reader_end_dump(struct dump_reader *reader, struct source *out)
{
    struct alloc_failure *failure = open_failure(reader);

    summaries_end_listing(&reader->summaries, out);

    struct dump_totals totals = dumps_end(&reader->dumps, out);
    if (failure)
        failure->dump = totals;
}

void dump_reader_end_boot(struct dump_reader *reader, struct source *out)
{
    dump_reader_end_dump(reader, out);
    dumps_end_boot(&reader->dumps, reader->board->boot);
    growth_end_boot(&reader->summaries.tasks, "Living threads", false, reader->board->boot,
                    &reader->dumps.rises);
    reader->awaits_assert = false;
}

static struct alloc_failure *begin_failure(struct dump_reader *reader, enum heap_kind heap,
                                           int64_t line, struct source *out)
{
    struct alloc_failure *open = open_failure(reader);

    if (reader->retries && line - reader->last_retry_line <= LINES_OF_ONE_FAILURE)
        reader->retries--;
    reader->last_retry_line = -LINES_OF_ONE_FAILURE;
    reader->awaits_assert = true;
    if (open && heap && reader->awaits_header && line - open->line <= LINES_OF_ONE_FAILURE) {
        reader->awaits_header = false;
        open->heap = heap;
        return open;
    }
    dump_reader_end_dump(reader, out);
    reader->awaits_header = false;
    reader->dumps.is_of_failure = true;
    map_release(&reader->summaries.heaps_of_failure);
    board_saw(reader->board, line, out);
    return failures_add(&reader->failures, heap, line, reader->board->boot, out);
}

static void claim_map(struct dump_reader *reader, struct source *out)
{
    if (reader->dumps.is_of_failure && !reader->dumps.heap)
        reader->dumps.map_caption = failures_claim_map(&reader->failures, out);
}

/* "REGION #0 Start=0x0x60280a30, End=0x0x6077fff0, Size=5240272" */
static bool read_region(struct dump_reader *reader, str text, int64_t line, struct source *out)
{
    int64_t number;
    uint64_t start, end;

    if (!pattern_find(&text, "REGION #%d Start=0x", &number))
        return false;
    str_take(&text, S("0x"));
    if (!pattern_take(&text, "%x, End=0x", &start))
        return false;
    str_take(&text, S("0x"));
    if (!pattern_take(&text, "%x, Size=", &end))
        return false;
    if (dumps_has_region(&reader->dumps, start) || (!number && !reader->dumps.is_of_failure))
        dump_reader_end_dump(reader, out);
    claim_map(reader, out);
    dumps_open_region(&reader->dumps, start, end, line, out);
    return true;
}

static void note_rows(struct dump_reader *reader, int64_t line, struct source *out)
{
    board_saw(reader->board, line, out);
    reader->has_snapshot_rows |= !reader->dumps.is_of_failure;
}

static bool read_blocks(struct dump_reader *reader, str *text, int64_t line, struct source *out)
{
    bool has_any = false;

    for (struct heap_block block; text->len && block_take(text, &block); has_any = true)
        dumps_add(&reader->dumps, &block, line, out);
    if (has_any)
        note_rows(reader, line, out);
    return has_any;
}

/* A header whose first lines were overwritten still has its function's name, or its last two. */
static bool read_header(struct dump_reader *reader, const struct line *line, str text,
                        struct source *out)
{
    struct alloc_failure *failure = open_failure(reader);
    str rest = text;

    bool is_first =
        pattern_find(&rest, "- requested size %g", NULL) &&
        (!failure || (failure->requested_bytes != NUMBER_NONE && !reader->awaits_header));
    if (is_first || ((!failure || reader->dumps.heap) && line->triggers &&
                     pattern_find(&rest, "- total free size%s: %g", NULL, NULL))) {
        bool is_marked = str_contains(text, S("mm_manage_alloc_fail")) ||
                         (!is_first && str_contains(line->previous(line), S("- largest ")));

        if (!is_marked || mention_only(line->text, rest))
            return false;
        failure = begin_failure(reader, HEAP_UNKNOWN, line->number, out);
    }
    return failure && !reader->dumps.heap && failure_read_header(failure, text);
}

/* Lines that are glued together come here piece by piece, each with at most one header. */
static bool read_dump_piece(struct dump_reader *reader, const struct line *line, str text,
                            struct source *out)
{
    bool is_ours = read_header(reader, line, text, out);

    is_ours |= read_region(reader, text, line->number, out);
    if (reader->dumps.is_of_failure || reader->dumps.region.is_open ||
        str_contains(text, S("MemAddr=")))
        is_ours |= read_blocks(reader, &text, line->number, out);
    if (str_contains(text, S("** PID(S) in Pid colum"))) {
        dumps_close_region(&reader->dumps, true, out);
        return true;
    }
    if (!reader->dumps.region.is_open &&
        (str_contains(text, S("MemAddr |   Size")) || str_contains(text, S("MemAddr    Size")))) {
        if (!reader->dumps.is_of_failure)
            dump_reader_end_dump(reader, out);
        dumps_open_region(&reader->dumps, 0, 0, line->number, out);
        return true;
    }
    return is_ours;
}

bool dump_reader_rows(struct dump_reader *reader, const struct line *line, struct source *out)
{
    str text = line->text;

    if (!reader->dumps.region.is_open || line->triggers ||
        !read_blocks(reader, &text, line->number, out))
        return false;
    if (text.len)
        read_dump_piece(reader, line, text, out);
    return true;
}

bool dump_reader_take_rows(struct dump_reader *reader, struct dense_text *dense, struct source *out)
{
    int64_t line = dense->number;

    if (!reader->dumps.region.is_open || !dumps_take_rows(&reader->dumps, dense))
        return false;
    note_rows(reader, line, out);
    return true;
}

/* "mm_manage_alloc_fail_dump: Allocation failed from user heap." */
bool dump_reader_table(struct dump_reader *reader, const struct line *line, struct source *out)
{
    str piece = line->text, rest = piece, before;
    bool is_ours = false, is_quoted = false;

    while (!is_quoted && str_cut(rest, S("Allocation failed from "), &before, &rest)) {
        enum heap_kind heap = str_starts(rest, S("user heap."))     ? HEAP_USER
                              : str_starts(rest, S("kernel heap.")) ? HEAP_KERNEL
                                                                    : HEAP_UNKNOWN;

        is_quoted = heap && !is_ours && mention_only(line->text, rest);
        if (!heap || is_quoted)
            continue;
        read_dump_piece(reader, line, str_head(piece, piece.len - rest.len), out);
        begin_failure(reader, heap, line->number, out);
        piece = rest;
        is_ours = true;
    }
    return read_dump_piece(reader, line, piece, out) || is_ours;
}

static bool is_from_allocator(str line, str message)
{
    str before = str_trim(str_head(line, (size_t)(message.ptr - line.ptr)));

    return !before.len || str_ends(before, S("mm_malloc:")) || str_ends(before, S("mm_memalign:"));
}

bool dump_reader_notice(struct dump_reader *reader, const struct line *line, struct source *out)
{
    str rest = line->text, before;
    int64_t bytes = NUMBER_NONE;

    if (pattern_find(&rest, "Allocation failed!!! We dont have enough memory.")) {
        if (mention_only(line->text, rest))
            return false;
        board_saw(reader->board, line->number, out);
        reader->last_retry_line = line->number;
        if (!reader->retries++)
            reader->first_retry_line = line->number;
        return true;
    }

    bool is_old = str_cut(line->text, S("Allocation failed, size "), &before, &rest) &&
                  is_from_allocator(line->text, str_skip(line->text, before.len)) &&
                  pattern_take(&rest, "%g", &bytes) &&
                  (str_trim(before).len || !str_trim(rest).len);
    if (!(is_old || pattern_find(&rest, "Because of mm_allocnode, %g cannot be", &bytes) ||
          pattern_find(&rest, "Fail to call mm_manage_allocfail, errno %d", NULL)) ||
        mention_only(line->text, rest))
        return false;
    begin_failure(reader, HEAP_UNKNOWN, line->number, out)->requested_bytes = bytes;
    reader->awaits_header = !is_old;
    return true;
}

/* A snapshot's table ends at its summary, which then says whose it is. */
static void begin_listing(struct dump_reader *reader, struct source *out)
{
    struct heap_summaries *summaries = &reader->summaries;

    dumps_close_region(&reader->dumps, true, out);
    reader->awaits_summary &= !summaries->listing;
    summaries->is_of_failure = reader->dumps.is_of_failure;
    if (summaries->listing == LISTING_FIGURES && !summaries->is_of_failure) {
        struct dump_totals table = dumps_end(&reader->dumps, out);

        summaries->table_owners = table.owners;
        summaries->table_pids = table.pids;
    }
}

bool dump_reader_summary(struct dump_reader *reader, const struct line *line, struct source *out)
{
    struct alloc_failure *failure = open_failure(reader);
    int64_t dead_bytes = NUMBER_NONE;

    if (line->triggers && summaries_read_heading(&reader->summaries, line, reader->board, out)) {
        begin_listing(reader, out);
        return true;
    }
    if (!summaries_read(&reader->summaries, line, reader->board, &dead_bytes, out))
        return false;
    /* The heap that failed comes first. */
    if (failure && failure->dead_bytes == NUMBER_NONE)
        failure->dead_bytes = dead_bytes;
    return true;
}

void dump_reader_assertion(struct dump_reader *reader, int64_t line, struct source *out)
{
    /* In the secure state this is all that a failure prints. */
    if (!reader->awaits_assert)
        begin_failure(reader, HEAP_UNKNOWN, line, out);
    reader->awaits_assert = false;
    vec_last(&reader->failures.list)->is_fatal = true;
    board_explain_crash(reader->board);
}

static void add_retry_note(const struct dump_reader *reader, struct source *out)
{
    struct cause cause = board_cause(reader->board, KIND_NOTE, "retry");

    cause.title = "An allocation had to be tried again";
    cause.detail = "The heap was full until the stacks of dead tasks were freed.";
    cause.advice = "See how full the heap gets, by heapinfo's peak.";
    board_add(reader->board,
              (struct occurrence){cause, reader->first_retry_line, .count = reader->retries}, out);
}

void dump_reader_finish(struct dump_reader *reader, struct source *out)
{
    if (reader->retries)
        add_retry_note(reader, out);
    failures_finish(&reader->failures, reader->board, out);
    dumps_finish(&reader->dumps, reader->board, out);
}
