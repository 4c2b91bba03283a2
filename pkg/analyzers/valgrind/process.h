/*
 * One process under memcheck. The XML and the text both end up here, and so give the same totals.
 *
 * A reader calls process_observe at the process's start, if the log shows it; process_add_* and
 * process_open_summary for what it prints; and process_close once, at its end or the log's.
 */
#ifndef MEMGATE_ANALYZERS_VALGRIND_PROCESS_H
#define MEMGATE_ANALYZERS_VALGRIND_PROCESS_H

#include "analyzers/analyzer.h"
#include "analyzers/common/rechecks.h"
#include "analyzers/common/record.h"

extern const struct analyzer valgrind_analyzer;
/* Helgrind or DRD. Neither makes a check of Memcheck's. */
extern const struct tool helgrind_tool;

/* The first three are also the indexes of their metrics. */
enum loss { LOSS_DEFINITE, LOSS_INDIRECT, LOSS_POSSIBLE, LOSS_REACHABLE, LOSS_COUNT };
enum {
    VALGRIND_ERRORS = LOSS_REACHABLE,
    VALGRIND_OOMS,
    VALGRIND_ALLOCATIONS,
    VALGRIND_ALLOCATED_BYTES
};
/* "definitely lost" and so on. */
extern const char *const loss_words[LOSS_COUNT];

/* What the processes of one log share. */
struct memcheck_log {
    struct source *out;
    const char *const *wrappers;
    bool is_leak[LOSS_COUNT]; /* The policy can turn a kind of loss into notes. */
    bool fails_on_races;
    bool has_memcheck;
    int64_t last_id, errors;
    int64_t running; /* Processes whose banner has come, and not yet their end. */
    struct table *table;
};

struct leak_check {
    int64_t id; /* 0 while none is open. */
    int64_t line, last_record, record_count;
    bool is_ending, has_summary;
    bool hides_possible; /* Valgrind was told to list no block that is possibly lost. */
    struct amount listed[LOSS_COUNT], summary[LOSS_COUNT];
    int64_t indirect_record_bytes;
};

enum report_end {
    REPORT_ENDED,
    REPORT_QUIET, /* With -q, or at an exec, Valgrind prints none. */
    REPORT_CUT,   /* The report is cut, so it proves nothing. */
};

/* Zero is empty, once `log` is set. */
struct memcheck_process {
    struct memcheck_log *log;
    struct observation *observation;
    int64_t id, pid, parent_pid, errors;
    const char *program, *signal;
    struct command_name command;
    bool is_one_process; /* Its start was seen, so its lines are not those of a reused PID. */
    bool is_forked;      /* Its end says nothing about the command. */
    bool finds_races;    /* It runs under Helgrind or DRD, which check no leaks. */
    struct map races;    /* Those that it has shown. */
    bool was_checked, had_losses, hides_leaks, met_unknown_instruction, ran_out;
    /* Held back until what follows shows whether it was fatal. */
    struct record last_error;
    struct buf last_error_kind;
    int64_t lost_bytes[LOSS_COUNT];
    struct leak_check check;
    struct rechecks rechecks;
};

/* A line such as "48 bytes in 1 blocks are definitely lost in loss record 2 of 3". */
struct loss_record {
    enum loss loss;
    struct amount direct;
    int64_t indirect_bytes, number, count;
};

bool loss_record_read(struct loss_record *record, str text);
/* Takes a number, and the "(+100)" that follows it in a check of changes. */
bool take_figure(str *text, int64_t *value);
/* Whether the words are those of one of the common errors. */
bool is_error_headline(str words);
/* The same for a data race. */
bool is_race_headline(str words);
/* Valgrind cannot throw bad_alloc, and ends the program with these words. */
bool is_failed_new(str words);
/* Of a stack after the first, from the words before it. */
const char *stack_title_for(str words);

struct observation *process_observe(struct memcheck_process *process, int64_t line);
/* Needs `program`. */
void process_name(struct memcheck_process *process, str arguments);
/* These five may empty the record. */
void process_add_leak(struct memcheck_process *process, struct record *record,
                      const struct loss_record *lost);
void process_add_error(struct memcheck_process *process, struct record *record, str what);
/* For any record of Helgrind or DRD. */
void process_add_race(struct memcheck_process *process, struct record *record, str what);
void process_add_signal(struct memcheck_process *process, struct record *record);
void process_add_failed_new(struct memcheck_process *process, struct record *record);
/* For --exit-on-first-error. Close the process with REPORT_CUT. */
void process_report_early_exit(struct memcheck_process *process, int64_t line);
void process_add_heap_usage(struct memcheck_process *process, struct amount usage, int64_t line);
/* For XML without a summary, which has no trace of a loss that the options hide. */
void process_hide(struct memcheck_process *process, enum loss loss, int64_t line);
/* Starts a summary, which says that nothing was lost until `check.summary` is set. */
void process_open_summary(struct memcheck_process *process, int64_t line);
/* What comes next is another check. */
void process_end_check(struct memcheck_process *process);
/* Leaves it empty for the next process. Returns its observation, or NULL if it printed nothing. */
struct observation *process_close(struct memcheck_process *process, enum report_end end);

#endif
