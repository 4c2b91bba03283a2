/*
 * One leak or fault, from its headline until it becomes an occurrence: report_begin, then
 * report_add_frame and report_add_words for its lines, and report_end.
 */
#ifndef MEMGATE_ANALYZERS_SANITIZER_REPORT_H
#define MEMGATE_ANALYZERS_SANITIZER_REPORT_H

#include "analyzers/common/record.h"
#include "analyzers/sanitizer/frame.h"
#include "analyzers/sanitizer/headline.h"

extern const struct analyzer sanitizer_analyzer;

enum { SANITIZER_LEAKED_BYTES, SANITIZER_ERRORS, SANITIZER_OOMS };

/* What the reports of one log share. */
struct sanitizer_log {
    struct source *out;
    const char *const *wrappers;
    bool fails_on[FAULT_RACE + 1];
    int64_t last_id;
    struct map counted; /* The races and UBSan's sites, each with its process. */
};

/* Zero is empty. */
struct sanitizer_report {
    struct record record;
    struct headline headline; /* Without its texts. */
    struct buf what, go_function;
    struct buf message; /* UBSan's. */
    /* A leak's frames as printed, a line each. They are only split if the run has not met them. */
    struct buf places;
    size_t place_count;
    const char *next_title;
    int64_t process;
    struct observation *observation;
    uint64_t test_key; /* With `site`, the key under which a fault supersedes UBSan's report. */
    uint64_t site; /* Where UBSan says that it happened, or else the first frame that has a line. */
};

enum finding_kind report_kind(const struct sanitizer_log *log, enum fault_class fault);
void report_begin(struct sanitizer_report *report, const struct headline *headline,
                  const struct test_try *test, int64_t line);
/* Whether UBSan's site is that of this first frame, which then has the better name for the file. */
bool report_starts_at(struct sanitizer_report *report, const struct printed_frame *frame);
void report_add_frame(struct sanitizer_report *report, struct printed_frame *frame);
/* For a line that is no frame. Returns whether it surely belongs to the report. */
bool report_add_words(struct sanitizer_report *report, str text);
/* A hash of a leak's frames without their addresses, which change from run to run. */
uint64_t report_stack_key(const struct sanitizer_report *report);
/* Does nothing if none has begun. Returns the fingerprint, or 0. */
uint64_t report_end(struct sanitizer_report *report, struct sanitizer_log *log);
/* For leaks that a summary counts and no record shows. */
void report_unlisted(struct sanitizer_report *report, struct amount amount, int64_t line,
                     struct sanitizer_log *log);
void report_release(struct sanitizer_report *report);

#endif
