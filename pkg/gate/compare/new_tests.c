/*
 * In a new test, a finding is an accepted one only if it is on an accepted path: one that the
 * baseline stores, or that the baseline's tests show today. Where an accepted finding has no path,
 * its fingerprint decides.
 */
#include "base/hash.h"
#include "gate/compare/paths.h"
#include "gate/compare/steps.h"

struct accepted_path {
    const char *path;
    const struct accepted_finding *finding;
    size_t next; /* Of the same finding. */
};

struct accepted_paths {
    const struct comparison *comparison;
    VEC(struct accepted_path) list;
    struct map by_finding; /* The first of its chain. */
    struct map seen;       /* By finding and path. */
    struct map by_bug;     /* By bug_key. */
};

/* `sort` holds the tool, the kind of fault and the library function that the project called. */
static uint64_t bug_key(const struct cause *cause, const char *path)
{
    return hash_str(cause->sort, str_of(path));
}

static void add_path(struct accepted_paths *paths, const struct accepted_finding *finding,
                     const struct cause *cause, const char *path)
{
    if (!path || !map_add(&paths->seen, hash_str((uintptr_t)finding, str_of(path))))
        return;
    if (!path_is_cut(path))
        map_intern(&paths->by_bug, bug_key(cause, path), paths->list.count);
    vec_push(&paths->list, (struct accepted_path){path, finding,
                                                  map_get(&paths->by_finding, (uintptr_t)finding)});
    map_put(&paths->by_finding, (uintptr_t)finding, paths->list.count - 1);
}

/* A log that names no test holds a new one too, if more of its processes have the finding. */
static bool may_hold_new_test(const struct comparison *comparison,
                              const struct candidate *candidate, const struct seen_share *share)
{
    size_t count;
    const struct accepted_share *before =
        shares_before(comparison, share->subject, candidate->before, &count);

    return share->is_in_new_test ||
           (subject_is_bare_log(share->subject) && before && share->processes > before->processes &&
            candidate->before->paths.count && !candidate->has_moved);
}

static void add_shown_paths(struct accepted_paths *paths, const struct candidate *candidate)
{
    for (size_t i = 0; i < candidate->share_count; i++) {
        const struct seen_share *share = &candidate->shares[i];

        /* Format version 1 names no tests, so any may be one of its own. */
        if (may_hold_new_test(paths->comparison, candidate, share) &&
            candidate->before->share_count)
            continue;
        for (size_t k = 0; k < share->entry_count; k++) {
            const struct cause *cause = share->entries[k]->occurrence->cause;

            add_path(paths, candidate->before, cause, path_of(paths->comparison->paths, cause));
        }
    }
}

static void gather(struct accepted_paths *paths)
{
    const struct comparison *comparison = paths->comparison;

    VEC_EACH (const struct accepted_finding, finding, &comparison->accepted->findings) {
        const struct candidate *now = fate_of(comparison, finding)->candidate;

        /* The paths of one that has moved are those of its old frames. */
        for (size_t i = 0; !(now && now->has_moved) && i < finding->paths.count; i++)
            add_path(paths, finding, finding->cause, finding->paths.items[i]);
    }
    VEC_EACH (const struct candidate, candidate, &comparison->candidates) {
        if (candidate->before && !candidate->entries[0]->suppression)
            add_shown_paths(paths, candidate);
    }
}

/* The accepted finding that this is, or NULL. `own` is the one of its fingerprint, or NULL. */
static const struct accepted_finding *bug_of(const struct accepted_paths *paths,
                                             const struct accepted_finding *own,
                                             const struct cause *cause)
{
    const char *path = path_of(paths->comparison->paths, cause);
    size_t first = own ? map_get(&paths->by_finding, (uintptr_t)own) : MAP_ABSENT;

    if (!path ||
        (own && (first == MAP_ABSENT ||
                 map_get(&paths->seen, hash_str((uintptr_t)own, str_of(path))) != MAP_ABSENT)))
        return own;
    for (size_t i = first; i < paths->list.count; i = paths->list.items[i].next) {
        if (paths_agree(path, paths->list.items[i].path))
            return own;
    }

    /* In a short stack the test's own function is part of the fingerprint. */
    size_t other = map_get(&paths->by_bug, bug_key(cause, path));
    return other < paths->list.count ? paths->list.items[other].finding : NULL;
}

static void place(const struct accepted_paths *paths, struct candidate *candidate)
{
    const struct accepted_finding *twin = NULL;
    bool is_all_accepted = true;

    for (size_t i = 0; i < candidate->share_count; i++) {
        struct seen_share *share = &candidate->shares[i];
        bool is_judged_by_path = may_hold_new_test(paths->comparison, candidate, share);

        for (size_t k = 0; is_judged_by_path && k < share->entry_count; k++) {
            const struct accepted_finding *bug =
                bug_of(paths, candidate->before, share->entries[k]->occurrence->cause);

            share->is_on_new_path |=
                paths->comparison
                    ->links[share->entries[k] - paths->comparison->facts->entries.items]
                    .is_on_new_path = !bug;
            twin = twin ? twin : bug;
        }
        is_all_accepted &= share->is_in_new_test && !share->is_on_new_path;
    }
    candidate->twin = !candidate->before && is_all_accepted ? twin : NULL;
}

void new_tests_place(struct comparison *comparison)
{
    struct accepted_paths paths = {comparison};
    bool has_any = false;

    VEC_EACH (struct candidate, candidate, &comparison->candidates) {
        for (struct seen_share *share = candidate->shares;
             share < candidate->shares + candidate->share_count; share++) {
            share->is_in_new_test = !baseline_knows_share(comparison, share, candidate->before);
            has_any |= may_hold_new_test(comparison, candidate, share);
        }
    }
    if (!has_any)
        return;
    gather(&paths);
    VEC_EACH (struct candidate, candidate, &comparison->candidates)
        place(&paths, candidate);
    vec_release(&paths.list);
    map_release(&paths.by_finding);
    map_release(&paths.seen);
    map_release(&paths.by_bug);
}
