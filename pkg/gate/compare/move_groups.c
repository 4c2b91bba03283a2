#include "gate/compare/move_groups.h"

#include "gate/compare/steps.h"

static void add_sizes(int64_t *sum, enum finding_kind kind, struct amount amount, int64_t processes)
{
    *sum = number_add(*sum, number_multiply(amount_size(kind, amount), processes));
}

int64_t move_size_today(const struct comparison *comparison, const struct candidate *candidate)
{
    int64_t size = 0;

    for (size_t i = 0; i < candidate->share_count; i++)
        add_sizes(&size, candidate->today.cause->kind, candidate->shares[i].amount,
                  match_of(comparison, candidate->shares[i].subject)->before != NULL);
    return size;
}

int64_t move_size_before(const struct comparison *comparison,
                         const struct accepted_finding *finding)
{
    int64_t size = 0;

    for (size_t i = 0; i < finding->share_count; i++)
        add_sizes(&size, finding->cause->kind, finding->shares[i].amount,
                  comparison->successors[finding->shares[i].subject] != NULL);
    return size;
}

static int by_subject(const void *left, const void *right)
{
    const struct seen_share *a = left, *b = right;

    return COMPARE(a->subject->order, b->subject->order);
}

/* Findings that edges connect: today's, and then the baseline's. */
struct group {
    VEC(struct candidate *) came;
    VEC(const struct accepted_finding *) went;
};

/* Inlining can split one stack into several, or join several, also with one that stays. */
static bool is_unchanged(const struct comparison *comparison, const struct group *group)
{
    struct accepted_finding before = {group->went.items[0]->cause};
    VEC(struct seen_share) now = {0};
    VEC(struct accepted_share) old = {0};
    int64_t sum_now = 0, sum_before = 0;

    VEC_EACH (struct candidate *const, came, &group->came) {
        sum_now = number_add(sum_now, move_size_today(comparison, *came));
        for (size_t i = 0; i < (*came)->share_count; i++)
            vec_push(&now, (*came)->shares[i]);
    }
    VEC_EACH (const struct accepted_finding *const, went, &group->went) {
        sum_before = number_add(sum_before, move_size_before(comparison, *went));
        amount_add(&before.judged, (*went)->judged);
        for (size_t i = 0; i < (*went)->share_count; i++)
            vec_push(&old, (*went)->shares[i]);
    }
    vec_sort(&now, by_subject);
    shares_sort(old.items, old.count);
    before.shares = old.items;
    before.share_count = old.count;

    bool is_same = (!old.count || sum_now == sum_before) &&
                   growth_of(comparison, now.items, now.count, &before).kind == GROWTH_NONE;
    vec_release(&now);
    vec_release(&old);
    return is_same;
}

static void regroup(struct comparison *comparison, const struct group *group)
{
    if (group->came.count + group->went.count < 3 ||
        group->went.items[0]->cause->kind == KIND_OOM || !is_unchanged(comparison, group))
        return;
    VEC_EACH (struct candidate *const, came, &group->came) {
        (*came)->before = (*came)->before ? (*came)->before : group->went.items[0];
        (*came)->is_regrouped = (*came)->has_moved = true;
    }
    VEC_EACH (const struct accepted_finding *const, went, &group->went) {
        if (!fate_of(comparison, *went)->candidate)
            fate_set(comparison, *went, group->came.items[0]);
    }
}

static size_t root_of(size_t *parents, size_t node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

/* A finding that both runs have is one node, that of its candidate. */
static size_t node_of(const struct comparison *comparison, const struct accepted_finding *went)
{
    const struct fate *fate = fate_of(comparison, went);

    return fate->candidate ? (size_t)(fate->candidate - comparison->candidates.items)
                           : comparison->candidates.count + (size_t)(fate - comparison->fates);
}

static void add_member(const struct comparison *comparison, struct group *group, size_t node)
{
    struct candidate *came =
        node < comparison->candidates.count ? &comparison->candidates.items[node] : NULL;

    if (came)
        vec_push(&group->came, came);
    if (!came || came->before)
        vec_push(&group->went,
                 came ? came->before
                      : &comparison->accepted->findings.items[node - comparison->candidates.count]);
}

void move_regroup(struct comparison *comparison, const struct move_edge *edges, size_t edge_count)
{
    if (!edge_count)
        return;

    size_t count = comparison->candidates.count + comparison->accepted->findings.count;
    size_t *parents = arena_new(comparison->scratch, size_t, count);
    VEC(struct group) groups = {0};
    struct map group_of = {0};

    for (size_t i = 0; i < count; i++)
        parents[i] = i;
    for (const struct move_edge *edge = edges; edge < edges + edge_count; edge++) {
        const struct candidate *taker = fate_of(comparison, edge->went)->candidate;
        size_t root = root_of(parents, node_of(comparison, edge->went));

        if (!edge->came->has_moved && !(taker && taker->has_moved))
            parents[root_of(parents, (size_t)(edge->came - comparison->candidates.items))] = root;
    }
    for (size_t i = 0; i < count; i++) {
        size_t root = root_of(parents, i);
        size_t index = root == i ? MAP_ABSENT : map_intern(&group_of, root, groups.count);

        if (index == groups.count) {
            vec_push(&groups, (struct group){0});
            add_member(comparison, vec_last(&groups), root);
        }
        if (index < groups.count)
            add_member(comparison, &groups.items[index], i);
    }
    VEC_EACH (struct group, group, &groups) {
        if (group->came.count && group->went.count)
            regroup(comparison, group);
        vec_release(&group->came);
        vec_release(&group->went);
    }
    vec_release(&groups);
    map_release(&group_of);
}
