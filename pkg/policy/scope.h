/* The logs and subjects that an entry of the policy is about. */
#ifndef MEMGATE_POLICY_SCOPE_H
#define MEMGATE_POLICY_SCOPE_H

#include "base/arena.h"

struct policy_glob {
    const char *text; /* NULL matches all. */
    str literal;      /* A part that every match holds, which rules most names out quickly. */
};

struct policy_glob policy_glob_of(const char *text);
/* `*` also takes slashes, as in a function's or a test's name. */
bool policy_glob_matches(const struct policy_glob *glob, const char *name);

/* Zero takes in all. */
struct scope {
    struct policy_glob sources;
    const char *subjects; /* The globs as one text, for messages and baselines. */
    const struct policy_glob *subject_globs; /* The last that matches decides; "!" leaves out. */
    size_t subject_glob_count;
};

extern const struct scope everything;

bool scope_has_source(const struct scope *scope, const char *name);
/* By either name, since a case also goes by that of its process. Each may be NULL. */
bool scope_has_subject(const struct scope *scope, const char *name, const char *other_name);

static inline bool scope_is_narrow(const struct scope *scope)
{
    return scope->sources.text || scope->subjects;
}

/* "", " in asan/" or " of net_*", for a sentence. */
const char *scope_text(struct arena *arena, const struct scope *scope);

#endif
