/* Adds checks and problems to the run. */
#ifndef MEMGATE_GATE_RULES_CHECKS_H
#define MEMGATE_GATE_RULES_CHECKS_H

#include "gate/contributors.h"
#include "gate/rules/rules.h"

/* Takes `check` with any name, and makes that unique. */
PRINTF_LIKE(3)
void checks_add(struct judgement *judgement, struct check check, const char *format, ...);
/* Applies `allow`, and returns whether the problem is allowed. `subject` may be NULL. */
bool checks_add_problem(struct judgement *judgement, struct problem problem,
                        const struct subject_facts *subject, enum problem_origin origin);

/* Something that should be among the logs and is not. */
struct absence {
    struct check check;
    const char *source; /* For `allow`, which also takes the subject. */
    const struct subject_facts *subject;
    enum problem_origin origin;
};

/* Adds a `missing` problem and its check; a shard leaves both to `merge`. */
PRINTF_LIKE(3)
void checks_add_missing(struct judgement *judgement, struct absence absence, const char *format,
                        ...);

/* Ends the advice of a problem that comes from the baseline. */
#define WAY_OUT "if that is on purpose, pass --accept"

/* Named "WORD NAME". */
struct check evidence_check(struct judgement *judgement, const char *word, const char *name);
/* How to get logs with the tool's output; it ends a sentence. */
const char *advice_to_see(const struct tool *tool);
/* Its name, or the real name of the log if it stands for several. */
const char *subject_label(const struct subject_facts *subject);
/* Two sizes that round to the same text are told apart in bytes. */
const char *checks_figure_beside(struct arena *arena, const struct metric *metric, int64_t value,
                                 int64_t other);

#endif
