/*
 * The lines of memcheck's text under one PID, without their prefix: writer_read for each, and
 * writer_finish at the end of the log.
 */
#ifndef MEMGATE_ANALYZERS_VALGRIND_WRITER_H
#define MEMGATE_ANALYZERS_VALGRIND_WRITER_H

#include "analyzers/valgrind/process.h"

/* Zero is empty, once `pid` and the process's log are set. */
struct text_writer {
    struct memcheck_process process;
    struct record record;
    struct buf headline;
    const char *next_title;
    int64_t pid, banner_line, heap_summary_line;
    /* A run that had not ended when another banner came. */
    int64_t abandoned_line;
    uint64_t command, abandoned_command;
    const struct test_try *test; /* In whose output its last line was. */
    bool ignores_descriptors, is_other_tool, is_repeat, has_ended, has_own_file;
};

void writer_read(struct text_writer *writer, str text, int64_t line);
/* Says that Valgrind printed a message under another prefix, whose stack is no record. */
void writer_note_aside(struct text_writer *writer);
/* Also releases what it holds. */
void writer_finish(struct text_writer *writer);
/* For Valgrind's own "valgrind: ..." at start-up, which has no PID. Returns whether it was that. */
bool writer_read_refusal(const struct line *line, struct source *out);

#endif
