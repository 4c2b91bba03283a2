/* Reads what a failure or `heapinfo` prints, and decides which of the two a table belongs to. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_DUMP_READER_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_DUMP_READER_H

#include "analyzers/tizenrt/analyse/failures.h"
#include "analyzers/tizenrt/read/summaries.h"

/* Start from {.board}. */
struct dump_reader {
    struct board *board;
    struct alloc_failures failures;
    struct heap_dumps dumps;
    struct heap_summaries summaries;
    bool awaits_header; /* The open failure is known only from a line that a header may follow. */
    bool awaits_assert;
    bool awaits_summary; /* Of a heapinfo command, which the caller notes. */
    bool has_snapshot_rows;
    int64_t retries, first_retry_line, last_retry_line;
};

/* Each returns whether the line is of its sort. The first two go through an open table. */
bool dump_reader_rows(struct dump_reader *reader, const struct line *line, struct source *out);
bool dump_reader_take_rows(struct dump_reader *reader, struct dense_text *dense,
                           struct source *out);
/* Failures that come without a header, and the notice that the allocator will try again. */
bool dump_reader_notice(struct dump_reader *reader, const struct line *line, struct source *out);
/* A failure's header, or any part of a table. */
bool dump_reader_table(struct dump_reader *reader, const struct line *line, struct source *out);
bool dump_reader_summary(struct dump_reader *reader, const struct line *line, struct source *out);
/* The board asserted because an allocation failed. */
void dump_reader_assertion(struct dump_reader *reader, int64_t line, struct source *out);

/* What follows belongs to no earlier failure or table. */
void dump_reader_end_dump(struct dump_reader *reader, struct source *out);
void dump_reader_end_boot(struct dump_reader *reader, struct source *out);
/* Adds the findings and tables of failures and dumps, and releases them. The summaries stay. */
void dump_reader_finish(struct dump_reader *reader, struct source *out);

#endif
