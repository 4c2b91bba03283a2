#include "base/hash.h"
#include "gate/compare/paths.h"
#include "gate/compare/steps.h"

/* Both lists are sorted by fingerprint. */
static void match_fingerprints(struct comparison *comparison)
{
    const struct accepted_finding *accepted = comparison->accepted->findings.items;
    size_t count = comparison->accepted->findings.count, next = 0;

    comparison->fates = arena_new(comparison->scratch, struct fate, count);
    VEC_EACH (struct candidate, candidate, &comparison->candidates) {
        uint64_t fingerprint = candidate->today.cause->fingerprint;

        while (next < count && accepted[next].cause->fingerprint < fingerprint)
            next++;
        if (next < count && accepted[next].cause->fingerprint == fingerprint) {
            candidate->before = &accepted[next];
            comparison->fates[next].candidate = candidate;
        }
    }
}

/* Of a board's leak that only its size tells apart, and of those `off` roundings larger; else 0. */
static uint64_t size_key(const struct accepted_finding *leak, int off)
{
    const struct cause *cause = leak->cause;

    if (!cause->tool->soak || cause->kind != KIND_LEAK || cause->top.frame_count || !cause->sort ||
        !leak->judged.count)
        return 0;
    return hash_int(cause->sort, (uint64_t)(leak->judged.bytes / leak->judged.count /
                                                cause->tool->soak->rounding_bytes +
                                            off));
}

/* Such a leak has another fingerprint on a night when all its blocks are rounded the other way. */
static void match_rounded(struct comparison *comparison)
{
    const struct accepted_finding *accepted = comparison->accepted->findings.items;
    struct map absent = {0};

    for (size_t i = 0; i < comparison->accepted->findings.count; i++) {
        if (!comparison->fates[i].candidate && size_key(&accepted[i], 0))
            map_put(&absent, size_key(&accepted[i], 0), i);
    }
    VEC_EACH (struct candidate, candidate, &comparison->candidates) {
        for (int off = -1; absent.count && off <= 1 && !candidate->before; off++) {
            size_t i = map_get(&absent, size_key(&candidate->today, off));

            if (i == MAP_ABSENT || comparison->fates[i].candidate ||
                !amounts_are_of_one_request(accepted[i].cause->tool, accepted[i].judged,
                                            candidate->today.judged))
                continue;
            candidate->before = &accepted[i];
            comparison->fates[i].candidate = candidate;
        }
    }
    map_release(&absent);
}

/* The fixes of the history and of the baseline, by fingerprint and subject. */
struct fixes {
    VEC(const struct fix *) list;
    struct map index_of;
};

static void index_fixes(struct fixes *fixes, const struct accepted *accepted)
{
    VEC_EACH (const struct fix, fix, &accepted->fixes) {
        map_put(&fixes->index_of, hash_str(fix->fingerprint, str_of(fix->subject)),
                fixes->list.count);
        vec_push(&fixes->list, fix);
    }
}

static const struct fix *find_fix(const struct fixes *fixes, const struct candidate *candidate,
                                  const char *subject)
{
    size_t index =
        map_get(&fixes->index_of, hash_str(candidate->today.cause->fingerprint, str_of(subject)));

    return index < fixes->list.count ? fixes->list.items[index] : NULL;
}

static void decide(const struct comparison *comparison, const struct fixes *fixes,
                   struct candidate *candidate)
{
    struct growth *growth = &candidate->growth;

    *growth = (struct growth){.now = candidate->today.judged};
    if (candidate->entries[0]->suppression) {
        candidate->status = FINDING_SUPPRESSED;
        growth->before = candidate->before ? candidate->before->judged : growth->before;
        return;
    }
    candidate->fails = candidate->today.cause->kind != KIND_NOTE && candidate->has_unexcused_part;
    if (!candidate->before && !candidate->twin) {
        candidate->status = FINDING_NEW;
        candidate->returns_after = find_fix(fixes, candidate, NULL);
        return;
    }
    *growth = growth_of_candidate(comparison, candidate);
    candidate->fails &= growth->fails;
    candidate->status = growth->kind == GROWTH_NEW_PATH ? FINDING_NEW
                        : growth->kind                  ? FINDING_GROWN
                                                        : FINDING_KNOWN;
    if (growth->kind == GROWTH_SPREAD || growth->kind == GROWTH_MORE_PROCESSES)
        candidate->returns_after = find_fix(fixes, candidate, growth->share->subject->name);
}

static void decide_all(struct comparison *comparison)
{
    const struct baseline *history = terms_history(comparison->terms);
    struct fixes fixes = {0};

    if (history)
        index_fixes(&fixes, &history->accepted);
    if (comparison->accepted)
        index_fixes(&fixes, comparison->accepted);
    VEC_EACH (struct candidate, candidate, &comparison->candidates)
        decide(comparison, &fixes, candidate);
    vec_release(&fixes.list);
    map_release(&fixes.index_of);
}

struct comparison compare_facts(const struct facts *facts, const struct accepted *accepted)
{
    struct comparison comparison = {facts, facts->terms, accepted, facts->kept,
                                    alloc_zeroed(1, sizeof(struct arena))};

    comparison.matches = arena_new(comparison.scratch, struct match, facts->subjects.count);
    comparison.links = arena_new(comparison.scratch, struct entry_link, facts->entries.count);
    comparison.paths = path_cache_create(facts->terms->policy, facts->kept);
    if (accepted) {
        subjects_match(&comparison);
        instances_regroup(&comparison);
        stale_logs_mark(&comparison);
        remnants_mark(&comparison);
    }
    proof_decide(&comparison);
    budgets_assign(&comparison);
    group_entries(&comparison);
    if (accepted) {
        match_fingerprints(&comparison);
        match_rounded(&comparison);
        moves_match(&comparison);
        new_tests_place(&comparison);
        proof_weigh_absences(&comparison);
    }
    decide_all(&comparison);
    figures_gather(&comparison);
    figures_compare(&comparison);
    if (accepted)
        arguments_compare(&comparison);
    return comparison;
}

void comparison_release(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->facts->subjects.count; i++) {
        vec_release(&comparison->matches[i].figures);
        vec_release(&comparison->matches[i].process_figures);
    }
    vec_release(&comparison->candidates);
    vec_release(&comparison->suppressed);
    map_release(&comparison->names_before);
    map_release(&comparison->names_today);
    path_cache_destroy(comparison->paths);
    arena_release(comparison->scratch);
    free(comparison->scratch);
}
