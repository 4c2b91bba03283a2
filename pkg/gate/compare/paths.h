/*
 * A finding's path is its stack through the project's code, without the test code at its outer end.
 * It is written as eight hexadecimal digits for each function and file, innermost first, and ends
 * in "+" if a depth limit cut the stack.
 */
#ifndef MEMGATE_GATE_COMPARE_PATHS_H
#define MEMGATE_GATE_COMPARE_PATHS_H

#include "model/accepted.h"
#include "policy/policy.h"

struct path_cache *path_cache_create(const struct policy *policy, struct arena *kept);
void path_cache_destroy(struct path_cache *cache);

/* For a cause of the run's pool; NULL if it has none. Equal paths have one address. */
const char *path_of(struct path_cache *cache, const struct cause *cause);
bool path_is_cut(const char *path);
/* One that is cut compares as far as it goes. */
bool paths_agree(const char *a, const char *b);
/*
 * The callers from the first that no accepted path has there, up to the test's own. Empty if it is
 * on such a path, or there is none.
 */
struct stack path_parting(struct path_cache *cache, const struct cause *cause,
                          struct names accepted);

#endif
