/*
 * What the logs tell of one run of a subject. Each fact is the stated word of a runner, a tool or a
 * shell. None is guessed from a run time, from prose, from counts that match or from a file's name.
 *
 * Readers state an end, an output and a leak check in their tries and observations. The gate makes
 * a `struct evidence` of each, and joins those that are copies.
 */
#ifndef MEMGATE_MODEL_EVIDENCE_H
#define MEMGATE_MODEL_EVIDENCE_H

#include "model/cause.h"

/* In each of these enums, a later value is better knowledge and wins a join. */

enum end {
    END_UNSEEN,
    END_PASSED, /* Also a process whose checker came to its end. */
    END_SKIPPED,
    END_NOT_PASSED, /* It failed, died or timed out, and the log does not say which. */
    END_FAILED,     /* It ran to its end, and failed. */
    END_DIED,       /* Also a program that could not be started. */
    END_TIMED_OUT,
    END_COUNT
};
extern const char *const end_names[END_COUNT];

enum output {
    OUTPUT_ABSENT, /* The log does not have its standard error. */
    OUTPUT_CUT,    /* The runner says that it left a part out. */
    OUTPUT_WHOLE,
    OUTPUT_COUNT
};
extern const char *const output_names[OUTPUT_COUNT];

enum leak_check_state {
    LEAK_CHECK_UNSEEN,
    LEAK_CHECK_OFF,      /* The log states that it was turned off. */
    LEAK_CHECK_REPORTED, /* It shows only by the leaks that it found. */
    LEAK_CHECK_SEEN,     /* It ran to its end, and the log would say so without any leak too. */
    LEAK_CHECK_COUNT
};
extern const char *const leak_check_names[LEAK_CHECK_COUNT];

/* Each is a set of catalog_bit. */
struct checkers {
    uint32_t leaks[LEAK_CHECK_COUNT]; /* Those whose leak check is in this state. */
    uint32_t errors;                  /* Those that were seen to look for errors. */
};

struct evidence {
    enum end end;
    enum output output;
    struct checkers checked_by;
    const struct cause *died_of; /* NULL if nothing is known. */
};

/* Of two copies of one run, the best knowledge. Their order never matters. */
struct evidence evidence_join(struct evidence a, struct evidence b);

/* Those whose leak check was seen to run. */
static inline uint32_t evidence_leak_checkers(const struct evidence *evidence)
{
    return evidence->checked_by.leaks[LEAK_CHECK_REPORTED] |
           evidence->checked_by.leaks[LEAK_CHECK_SEEN];
}

static inline bool end_is_reached(enum end end)
{
    return end == END_PASSED || end == END_FAILED;
}

static inline bool end_is_early(enum end end)
{
    return end == END_DIED || end == END_TIMED_OUT;
}

#endif
