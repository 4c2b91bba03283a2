/* What went wrong and where in the code. A run keeps each cause and each stack once. */
#ifndef MEMGATE_MODEL_CAUSE_H
#define MEMGATE_MODEL_CAUSE_H

#include <pthread.h>

#include "base/intern.h"
#include "model/tool.h"

/* Any part may be NULL or 0. */
struct frame {
    const char *function, *file, *module;
    int64_t line;
};

static inline bool frame_is_same_function(const struct frame *a, const struct frame *b)
{
    return str_eq(str_of(a->function), str_of(b->function)) &&
           str_eq(str_of(a->file), str_of(b->file));
}

struct stack {
    const char *title;          /* "Allocated at", "Freed at". */
    const struct frame *frames; /* Innermost first. */
    size_t frame_count;
};

/* Of the project's frames, so many make a fingerprint, and so many are kept in `top`. */
enum { FINGERPRINT_FRAMES = 3, MOST_TOP_FRAMES = 6 };

struct cause {
    const struct tool *tool;
    enum finding_kind kind;
    uint64_t fingerprint; /* Starts from cause_seed. */
    /* A hash of the kind and the responsible function, or 0 without a code site. */
    uint64_t site;
    /* The fingerprint lacks a code site that symbols would give, so it may cover other causes. */
    bool is_coarse;
    const char *title;  /* "Leak in parse_header". Holds no size, address, PID or line. */
    const char *detail; /* A sentence or two with this occurrence's figures. May be NULL. */
    const char *advice; /* What to do, such as a flag to change. May be NULL. */
    struct frame blame; /* The responsible frame, for annotations. */
    const struct stack *stacks;
    size_t stack_count;
    /*
     * The project's innermost frames as the fingerprint sees them: a bare function and a file's
     * base name. Baselines keep them, to recognise a finding that was renamed or inlined.
     */
    struct stack top;
    /*
     * All of the project's frames, each with its scoped function and its file. The gate makes the
     * finding's path of them.
     */
    struct stack callers;
    bool is_indirect;  /* A leak that only another leaked block points to. */
    bool is_stack_cut; /* It ends before the start of its program or thread. */
    /* What the fingerprint holds besides frames: the tool, the kind and the sort of error. */
    uint64_t sort;
    /* If the tool is a family of checkers: the one that alone looks for this. Else NULL. */
    const struct tool *found_by;
};

/* The causes and stacks of a run. Zero is empty. Any thread may add to it. */
struct cause_pool {
    pthread_mutex_t lock;
    struct arena arena;
    struct interned names;
    VEC(const void *) kept;
    struct map index;
};

/* Whether a checker has to look for it. Any other is a message that a program prints by itself. */
static inline bool cause_is_of_checker(const struct cause *cause)
{
    const struct checker *checker = cause->tool->checker;

    return checker && (cause->kind == KIND_LEAK || checker->finds_errors);
}

/* The tool that must be seen to run before it can be called fixed. */
static inline const struct tool *cause_checker(const struct cause *cause)
{
    return cause->found_by ? cause->found_by : cause->tool;
}

/* The start of a fingerprint. Raise `recipe` when the parts that are hashed onto it change. */
uint64_t cause_seed(const struct tool *tool, enum finding_kind kind, int recipe);
/* Of all but the detail and the advice, so of all that a policy can tell apart. */
uint64_t cause_hash(const struct cause *cause);
/* The same for a cause of a pool, much faster, but different in each run of memgate. */
uint64_t cause_identity(const struct cause *kept);

/* Of a function's name, or of a title that ends in one. It may be NULL. */
bool name_is_of_lambda(const char *name);
/* How many of its top frames the blame passes over. */
size_t cause_wrapper_count(const struct cause *cause);
/* The project's function that is so many calls above the blamed one, or NULL. */
const char *cause_caller(const struct cause *cause, int calls);

/*
 * Each returns a clean copy that lives as long as the pool. Equal causes get one address, and so do
 * the frames of equal stacks. `hash` is the cause's cause_hash.
 */
const struct cause *cause_pool_keep(struct cause_pool *pool, const struct cause *cause,
                                    uint64_t hash);
struct stack cause_pool_keep_stack(struct cause_pool *pool, struct stack stack);
/*
 * An analyzer may keep a cause under a hash of the text that it came from, so that the next log
 * with that text need not work it out again. Recalling gives NULL for a key that is new.
 */
void cause_pool_remember(struct cause_pool *pool, uint64_t key, const struct cause *cause);
const struct cause *cause_pool_recall(struct cause_pool *pool, uint64_t key);
void cause_pool_release(struct cause_pool *pool);

#endif
