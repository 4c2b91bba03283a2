/*
 * Finds the forms that a line has. Forms are numbered as their triggers are: the policy's
 * signatures first, then the known ones. A pattern is compiled when a log first needs it.
 */
#ifndef MEMGATE_ANALYZERS_RUNTIME_MATCHER_H
#define MEMGATE_ANALYZERS_RUNTIME_MATCHER_H

#include "analyzers/analyzer.h"
#include "analyzers/runtime/forms/forms.h"

/* The slices are parts of the line, and all but the first two may be empty. */
struct form_match {
    const struct form *form; /* Lives as long as the matcher. */
    str message, rest;       /* `rest` runs from the message to the end of the line. */
    str lead, reason, site, id, victim, file;
    int64_t bytes, count, file_line; /* `bytes` may be NUMBER_NONE. */
};

/* Start from {settings}. */
struct matcher {
    const struct settings *settings;
    struct compiled_form **forms;
    struct regex *progress;
};

/* The trigger of the form with this number, or NULL past the last. */
const char *matcher_trigger(const struct settings *settings, size_t number);
/*
 * Whether the line, which holds that form's trigger, states the failure. `ends_traceback` says that
 * Python's frames stand above it. A pattern that runs into its limit gives `out` a problem.
 */
bool matcher_match(struct matcher *matcher, size_t number, const struct line *line,
                   bool ends_traceback, struct form_match *match, struct source *out);
void matcher_release(struct matcher *matcher);

#endif
