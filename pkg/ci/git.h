/* Questions to git about the job's checkout. */
#ifndef MEMGATE_CI_GIT_H
#define MEMGATE_CI_GIT_H

#include "base/arena.h"
#include "base/buf.h"

/* Runs a program, adds its output to `out`, and says whether it ended with 0. */
bool program_output(struct buf *out, const char *const *argv);

/* The same for git in the folder `checkout`. The arguments end with NULL. */
__attribute__((sentinel)) bool git_output(struct buf *out, const char *checkout, ...);
/* The first line that git prints, or NULL if it fails or prints nothing. */
__attribute__((sentinel)) const char *git_line(struct arena *arena, const char *checkout, ...);

/* The current folder, or the first on the way to *path that has a .git; *path then starts there. */
const char *git_find_checkout(struct arena *arena, const char **path);
/* Fetches the commit if the checkout lacks it. */
bool git_need_commit(const char *checkout, const char *commit);
/* False unless the commit is at hand and has exactly two parents. */
bool git_merge_parents(struct arena *arena, const char *checkout, const char *commit,
                       const char *parents[2]);

#endif
