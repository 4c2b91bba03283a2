/*
 * Broken limits and failing findings by kind of fault, so that a summary of a fixed size has
 * advice for every one of them. Those that get the same advice are one kind of fault.
 */
#ifndef MEMGATE_REPORT_SUMMARY_FAILURE_GROUPS_H
#define MEMGATE_REPORT_SUMMARY_FAILURE_GROUPS_H

#include "report/summary/summary.h"

enum { MOST_FAILURE_GROUPS = 8, MOST_NAMED_FAILURES = 10 };

struct failure_group {
    const char *advice; /* Or NULL. */
    const char *noun;   /* "leak", "broken limit". */
    /* Of several kinds of fault that had no room for a group each. Its advice is general. */
    bool is_mixed;
    size_t count, named_count;
    const struct item *named[MOST_NAMED_FAILURES]; /* The first ones; at least one. */
};

struct failure_groups {
    struct failure_group list[MOST_FAILURE_GROUPS]; /* In the summary's order. */
    size_t count;
};

/*
 * Makes as many groups, and then names as many failures, as fit into `lines`. A finding takes a
 * line and a limit three. Unless `advice_width` is 0, a long finding takes two, and advice one for
 * each `advice_width` bytes.
 */
struct failure_groups failure_groups_of(const struct summary *summary, int lines, int advice_width);
/* "Leak in parse and 2 more leaks", "the limit on leaks.bytes". */
void failure_group_add_name(struct buf *out, const struct failure_group *group, size_t most_bytes);

#endif
