/*
 * The failures that are one line and perhaps a stack, as data. A family is one finding's title and
 * advice; a form is one way in which a log says it. A user's signature is a family with one form.
 */
#ifndef MEMGATE_ANALYZERS_RUNTIME_FORMS_FORMS_H
#define MEMGATE_ANALYZERS_RUNTIME_FORMS_FORMS_H

#include "analyzers/common/killed.h"
#include "model/tool.h"

/* Python's traceback stands before the message, and the other stacks after it. */
enum stack_style {
    STACK_NONE,
    STACK_PYTHON,
    STACK_PYTHON_CRASH, /* What faulthandler prints when native code aborts. */
    STACK_JAVA,
    STACK_DOTNET,
    STACK_GO,
    STACK_RUST,
    STACK_BODY, /* As the family's `body` says, or only a frame in the message. */
};

enum body_role {
    BODY_FRAME,  /* With any of the groups `function`, `file`, `line` and `module`. */
    BODY_CALLEE, /* The same, in a stack that is printed outermost first. */
    BODY_PLACE,  /* Right below the message or a frame, it is where that is. */
    BODY_BLOCK,  /* Its `bytes` add to the size. */
    BODY_OTHER,
};

/* A line below a message. Of a list, which ends with a zero, the first that matches counts. */
struct body_form {
    enum body_role role;
    const char *pattern;
};

/* How far a line can be from the failure that it repeats. Each rank prints a whole traceback. */
enum { LINES_NEAR = 5, LINES_FAR = 500 };

struct family {
    const char *title; /* Part of the fingerprint. */
    enum finding_kind kind;
    const char *advice;
    enum stack_style stack;
    /* Within so many lines, another form or logger that says the same repeats the failure. */
    int lines_apart;
    bool spans_writers; /* So does another rank, worker or daemon. */
    enum killed killed;
    bool is_signature;
    const struct body_form *body;   /* Or NULL. */
    const struct family *totals[2]; /* Those whose FORM_TOTAL counts it too. */
    const struct tool *tool;        /* The checker that has to look for it, or NULL. */
};

/* What may stand before the message on its line. A mere mention never counts. */
enum lead {
    LEAD_ANY,
    LEAD_LABEL,    /* Nothing, or what a logger puts there: "ERROR: ", "[main] ", "> ". */
    LEAD_NO_LIST,  /* The same for a bare name, which indented or after a dash is a list's item. */
    LEAD_NOT_CODE, /* For users' messages, which may well be logged in quotes. */
};

enum form_role {
    FORM_FAILURE,
    FORM_FATAL,   /* It ends its process. */
    FORM_ECHO,    /* It counts only if no other line within LINES_FAR tells of the failure. */
    FORM_SUMMARY, /* A runner's last word on one test; counts if no failure above is left for it. */
    FORM_TOTAL,   /* A checker's sum; its `bytes` or `count` counts less what the records show. */
    FORM_OPENING, /* A checker's banner. The log is cut unless a closing of its family follows. */
    FORM_CLOSING,
    FORM_CHECKED, /* It checked a part of the program, and has no word for the end. */
    FORM_DEATH,   /* The program died under it. */
    FORM_GAP,     /* It says that it missed a part. */
};

struct form {
    const struct family *family;
    const char *text; /* The trigger. */
    /*
     * PCRE2, matching from the message's first byte. The group `reason` or `site` joins the title;
     * `bytes` with `more_bytes` is a size; `file` and `line` are a frame; equal `id`s are one event
     * in any log. `victim` names what was killed, as the path of its cgroup does.
     */
    const char *pattern;
    enum lead lead;
    enum form_role role;
    const char *example; /* For the tests, which hold the manual to it. */
    const char *reason;  /* Where the pattern has no such group. */
};

/* Whether it tells of a checker's whole run, and of no one failure. */
static inline bool role_sums_up(enum form_role role)
{
    return role >= FORM_TOTAL;
}

extern const struct family torch_family;

/* NULL past the last. Of the forms that match a line, the first of each kind counts. */
const struct form *known_form(size_t number);
size_t known_form_count(void);

#endif
