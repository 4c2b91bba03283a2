/* What a subject's evidence means. docs/policy.md shows the same table. */
#ifndef MEMGATE_GATE_TABLE_H
#define MEMGATE_GATE_TABLE_H

#include "model/source.h"

/* All that the table asks about one subject. */
struct standing {
    struct evidence now;
    const struct evidence *before; /* The baseline's, or NULL. */
    bool has_runner;
    bool is_expected;         /* Its runner expected it to end badly. */
    bool has_problem;         /* A reader found its log damaged, or wanting. */
    bool has_failing_finding; /* This changes no row's proof. */
    uint32_t mute_checkers;   /* Their leak check shows only while they find a leak. */
};

/* Which of its accepted findings are fixed if they are absent. */
enum proof {
    PROVES_NOTHING,
    PROVES_MESSAGES, /* Those that a program prints by itself, such as an OOM. */
    PROVES_ALL,      /* Also those of each checker whose check was seen. */
};

enum { NO_PROBLEM = PROBLEM_KIND_COUNT };

struct decision {
    const char *when; /* As the manual words it. */
    bool (*fits)(const struct standing *standing);
    int problem;           /* A problem_kind, or NO_PROBLEM. */
    bool is_from_baseline; /* So --accept clears the problem. */
    enum proof proof;
    const char *says; /* Follows the subject's name in a sentence; NULL stands for how it ended. */
};

extern const struct decision decisions[];
extern const size_t decision_count;

/* The first row that fits. */
const struct decision *table_decide(const struct standing *standing);
/* Whether it is the row for a subject that may have died, and is no problem. */
bool table_doubts_end(const struct decision *row);

#endif
