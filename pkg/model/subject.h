/* What was run, as the gate judged it: a test, a command, a rank, a board or a database node. */
#ifndef MEMGATE_MODEL_SUBJECT_H
#define MEMGATE_MODEL_SUBJECT_H

#include "model/source.h"

enum outcome { OUTCOME_UNKNOWN, OUTCOME_FINISHED, OUTCOME_CUT_SHORT, OUTCOME_COUNT };
extern const char *const outcome_names[OUTCOME_COUNT];

enum check_status { CHECK_PASS, CHECK_WARN, CHECK_FAIL, CHECK_ERROR, CHECK_STATUS_COUNT };
extern const char *const check_status_names[CHECK_STATUS_COUNT];

/* A breakdown beside the baseline's. */
struct breakdown_change {
    const struct breakdown *now;
    const struct breakdown *before; /* Or NULL. It may list only its largest parts. */
    /* For each part of `now`: what it held, or else the most that it can have held unlisted. */
    const int64_t *bytes_before;
};

/* That of the subject's worst process or try. */
struct subject_figure {
    const struct subject *subject;
    const struct metric *metric;
    const char *method; /* "massif", or NULL. */
    int64_t value;
    int64_t accepted;  /* NUMBER_NONE if the baseline has nothing to compare it with. */
    bool is_unmatched; /* `accepted` is not its own, but the worst that any subject had. */
    bool is_usual;     /* Of a rank, board or node: it varies this much from night to night. */
    /* By the rules that judge subjects one by one. The limit is NUMBER_NONE without such a rule. */
    enum check_status status;
    int64_t limit;
    int64_t rising_since; /* The number of the run in which its rise began, or 0. */
    /* One for each of the last runs of the history, oldest first; NUMBER_NONE if it was no sample.
     */
    const int64_t *samples;
    size_t sample_count;
    const struct source *source;
    int64_t line;
    const struct breakdown_change *breakdowns;
    size_t breakdown_count;
    bool shows_end; /* The profile that gave it came to its end, whatever a runner says. */
};

/* Against the baseline. Without one, every subject is SUBJECT_SAME. */
enum subject_change { SUBJECT_SAME, SUBJECT_ADDED, SUBJECT_RENAMED, SUBJECT_CHANGE_COUNT };
extern const char *const subject_change_names[SUBJECT_CHANGE_COUNT];

/* Who named a subject; the better name comes later. */
enum naming { NAMED_BY_LOG, NAMED_BY_TOOL, NAMED_BY_RUNNER, NAMING_COUNT };

struct subject {
    const char *name;
    const struct subject *process; /* Of a case, the subject that it ran in; else NULL. */
    const char *program;           /* Or NULL. */
    const char *rerun;             /* As in struct test_try. */
    enum naming naming;
    const char *noun;         /* What users call it: "test", "program", "board", "log". */
    int64_t more_alike;       /* Logs that share its name but for a number, beyond the first. */
    bool is_test;             /* A runner named it. */
    struct evidence evidence; /* Of its worst run, with the checks of all. */
    bool has_problem;         /* A reader found its log damaged, or wanting. */
    enum outcome outcome;
    const char *ending; /* "passed", "failed", "timed out", "was killed by SIGTERM"; or NULL. */
    enum subject_change change;
    const char *former_name;     /* If it was renamed. */
    const struct source *source; /* Where it first shows. */
    int64_t line;
    struct subject_figure *figures;
    size_t figure_count;
};

/* Among those of several methods; NULL if it has none. */
const struct subject_figure *subject_worst_figure(const struct subject *subject,
                                                  const struct metric *metric);

/* Whether it is only a lower bound, as its subject was cut short or its log is damaged. */
bool subject_figure_is_unproven(const struct subject_figure *figure);

/* A part of a figure that grew. */
struct grown_part {
    const struct breakdown *breakdown;
    const struct part *part;
    int64_t bytes; /* At least. */
};

/* Fills `top` from the breakdowns that explain the figure, largest first. Returns how many. */
size_t subject_figure_growth(const struct subject_figure *figure, struct grown_part *top,
                             size_t most);
/* The same for those that hold the most, whatever the baseline had. */
size_t subject_figure_holders(const struct subject_figure *figure, struct grown_part *top,
                              size_t most);

#endif
