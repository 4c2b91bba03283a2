/* What the sanitizers print to one writer's stderr: stream_read for each line, then stream_end. */
#ifndef MEMGATE_ANALYZERS_SANITIZER_STREAM_H
#define MEMGATE_ANALYZERS_SANITIZER_STREAM_H

#include "analyzers/sanitizer/overlap.h"
#include "analyzers/sanitizer/processes.h"

/* Zero is empty, once `log` is set. */
struct sanitizer_stream {
    struct sanitizer_log *log;
    const struct test_try *test; /* Whose output it is at present, or NULL. */
    int64_t last_line;
    struct sanitized_processes processes;
    struct sanitized_process *checking, *faulty; /* Of the last leak check and the last fault. */

    struct overlap overlap;
    int64_t check_id;
    int64_t tracer, traced;          /* The PIDs of the last leak check that named its threads. */
    struct sanitizer_report current; /* A fault stays here until it is known to be fatal or not. */
    struct sanitizer_report aside;   /* UBSan's, or one of a line: they can stand amid another. */
    int64_t undefined_frames;        /* How many of its frames have come. */
    bool is_undefined_stack;         /* The frames at hand are UBSan's. */
    /* UBSan's last bad access, which the next fault may show again. */
    uint64_t access_site;
    int64_t access_line;
    bool is_null_access;

    /* A DEADLYSIGNAL that no report has followed yet. */
    int64_t signal_line, signal_count;
    bool is_signal_explained;
};

/* Returns whether the line is a part of a report. */
bool stream_read(struct sanitizer_stream *stream, const struct line *line);
/* Leaves it empty. */
void stream_end(struct sanitizer_stream *stream);

#endif
