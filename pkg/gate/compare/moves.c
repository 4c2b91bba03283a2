/*
 * A new finding takes the place of one that is gone from the same subject, but only on evidence:
 * they have one path, or one stack is the other with frames inlined, or they are leaks of equal
 * size whose stacks differ in one renamed frame or file.
 */
#include "base/hash.h"
#include "gate/compare/move_evidence.h"
#include "gate/compare/move_groups.h"
#include "gate/compare/paths.h"
#include "gate/compare/steps.h"

/* Past this many findings under one key, the rest are not tried, so that time stays linear. */
enum { MOST_TRIED = 64 };

/* A finding that went, under one of its keys. Those of one key are chained. */
struct chained_finding {
    const struct accepted_finding *went;
    size_t next;
};

struct moves {
    struct comparison *comparison;
    VEC(struct chained_finding) links;
    struct map first_link, fixed;
    struct frames_in_use in_use;
    VEC(struct move_edge) edges;
};

/* Whether the one is only in today's run, and the other only in the baseline. */
static bool is_free(const struct comparison *comparison, const struct move_edge *edge)
{
    return !edge->came->before && !fate_of(comparison, edge->went)->candidate;
}

static bool has_same_first_frame(const struct move_edge *edge)
{
    struct stack went = edge->went->cause->top, came = edge->came->today.cause->top;

    return !went.frame_count || !came.frame_count ||
           frame_is_same_function(went.frames, came.frames);
}

/* Inlining changes no size, so a leak with other blocks is a new one below the same callers. */
static bool has_fitting_size(const struct move_edge *edge)
{
    struct amount now = edge->came->today.judged, before = edge->went->judged;

    return edge->is_equal || edge->went->cause->kind != KIND_LEAK ||
           (now.bytes >= before.bytes && has_same_first_frame(edge)) ||
           now.bytes / MAX(now.count, 1) == before.bytes / MAX(before.count, 1);
}

/* Whether only test code differs. */
static bool has_same_path(const struct comparison *comparison, const struct move_edge *edge)
{
    const char *path = path_of(comparison->paths, edge->came->entries[0]->occurrence->cause);

    return path && !path_is_cut(path) && names_has(edge->went->paths, path);
}

static bool has_evidence(const struct moves *moves, struct move_edge *edge)
{
    const struct cause *went = edge->went->cause, *came = edge->came->today.cause;

    edge->may_pair = has_fitting_size(edge);
    /* A leak in a callee does not take over a part of its caller's. */
    if (!is_free(moves->comparison, edge) && !has_same_first_frame(edge))
        return false;
    /* Format version 1 kept no frames but the first. */
    if (!went->top.frame_count || !came->top.frame_count)
        return edge->is_equal && went->site == came->site;
    return went->sort == came->sort &&
           (move_is_inlined(went, came, edge->is_equal) ||
            (is_free(moves->comparison, edge) && has_same_path(moves->comparison, edge)) ||
            (edge->is_equal && came->kind == KIND_LEAK && is_free(moves->comparison, edge) &&
             move_is_renamed(&moves->in_use, went->top, came->top)));
}

/* A move needs less than a fix does, since the finding may be the very reason why its test fails.
 */
static bool has_looked(const struct comparison *comparison, const struct subject_facts *subject,
                       const struct cause *cause)
{
    return match_is_sample(match_of(comparison, subject)) ||
           (!subject->has_problem &&
            (cause->kind != KIND_LEAK || evidence_leak_checkers(&subject->evidence)));
}

/* Also tells whether they are of equal size there. */
static bool is_gone_from_same_subject(const struct comparison *comparison, struct move_edge *edge)
{
    const struct candidate *came = edge->came;
    bool is_shard = comparison->facts->run->is_shard, has_matched = false, is_shared = false;

    edge->is_equal = amount_equals(came->today.judged, edge->went->judged);
    if (!edge->went->share_count)
        return is_shard || has_looked(comparison, came->shares->subject, came->today.cause);
    for (size_t first = 0, span; first < came->share_count; first += span) {
        const struct subject_facts *subject = came->shares[first].subject;
        struct amount now = {0}, before = {0};
        size_t count = 0;
        const struct accepted_subject *known = match_of(comparison, subject)->before;
        const struct accepted_share *old = shares_before(comparison, subject, edge->went, &count);

        span = shares_of_one_subject(came->shares + first, came->share_count - first);
        has_matched |= known != NULL;
        if (!count || !known || !(is_shard || has_looked(comparison, subject, came->today.cause)))
            continue;
        for (size_t i = 0; i < span; i++)
            amount_add(&now, came->shares[first + i].amount);
        for (size_t i = 0; i < count; i++)
            amount_add(&before, old[i].amount);
        is_shared = true;
        /* Of logs that share a name, another shard may have the worst. */
        edge->is_equal |= amount_equals(now, before) ||
                          (is_shard && known->runs > 1 && now.bytes <= before.bytes);
    }
    /* Its subject has a new name, which could not be paired with the old one. */
    return is_shared ||
           (!has_matched &&
            (is_shard || (edge->is_equal && !comparison->successors[edge->went->shares->subject])));
}

static uint64_t sized_key(uint64_t key, struct amount amount)
{
    return hash_int(hash_int(key, (uint64_t)amount.bytes), (uint64_t)amount.count);
}

static void add_link(struct moves *moves, uint64_t key, const struct accepted_finding *went)
{
    vec_push(&moves->links, (struct chained_finding){went, map_get(&moves->first_link, key)});
    map_put(&moves->first_link, key, moves->links.count - 1);
}

static void add_edges(struct moves *moves, struct candidate *came)
{
    uint64_t keys[MOST_MOVE_KEYS];
    size_t count = move_keys_of(came->today.cause, false, keys), first_edge = moves->edges.count;
    int64_t size = move_size_today(moves->comparison, came);

    for (size_t i = 0; i < 2 * count; i++) {
        uint64_t key = i < count ? sized_key(keys[i], came->today.judged) : keys[i - count];
        size_t index = map_get(&moves->first_link, key);

        for (size_t tried = 0; index < moves->links.count && tried < MOST_TRIED;
             index = moves->links.items[index].next, tried++) {
            struct move_edge edge = {came, moves->links.items[index].went};
            bool is_repeat = false;

            for (size_t k = first_edge; k < moves->edges.count; k++)
                is_repeat |= moves->edges.items[k].went == edge.went;
            if (!is_repeat && edge.went != came->before &&
                is_gone_from_same_subject(moves->comparison, &edge) && has_evidence(moves, &edge)) {
                edge.is_whole =
                    edge.is_equal && (!edge.went->share_count ||
                                      size == move_size_before(moves->comparison, edge.went));
                vec_push(&moves->edges, edge);
            }
        }
    }
}

static void pair(struct comparison *comparison, const struct move_edge *edge)
{
    edge->came->before = edge->went;
    edge->came->has_moved = true;
    fate_set(comparison, edge->went, edge->came);
}

enum pairing { IF_WHOLE, IF_EQUAL, IF_FITTING };

static void pair_free(struct moves *moves, enum pairing pairing)
{
    VEC_EACH (const struct move_edge, edge, &moves->edges) {
        bool fits = pairing == IF_WHOLE   ? edge->is_whole
                    : pairing == IF_EQUAL ? edge->is_equal
                                          : edge->may_pair;

        if (fits && is_free(moves->comparison, edge))
            pair(moves->comparison, edge);
    }
}

/* A wrapper that came or went above a leak of equal size may do so above leaks of any size. */
static void allow_proven_wrappers(struct moves *moves)
{
    struct map proven = {0};

    VEC_EACH (const struct move_edge, edge, &moves->edges) {
        if (edge->is_equal && edge->came->before && edge->came->before == edge->went)
            map_add(&proven, move_wrapper_of(edge->went->cause->top, edge->came->today.cause->top));
    }
    VEC_EACH (struct move_edge, edge, &moves->edges) {
        uint64_t wrapper = move_wrapper_of(edge->went->cause->top, edge->came->today.cause->top);

        edge->may_pair |= wrapper && map_get(&proven, wrapper) != MAP_ABSENT;
    }
    map_release(&proven);
}

/* For a finding that both runs have: today's size less the baseline's, in sign. */
static int change_of(const struct comparison *comparison, const struct candidate *candidate)
{
    return candidate->before->share_count ? COMPARE(move_size_today(comparison, candidate),
                                                    move_size_before(comparison, candidate->before))
                                          : 0;
}

/* One that was fixed and is back has not moved there. */
static bool may_have_taken(const struct moves *moves, const struct candidate *candidate)
{
    const struct cause *cause = candidate->today.cause;

    if (!cause->site)
        return false;
    return candidate->before ? change_of(moves->comparison, candidate) > 0
                             : map_get(&moves->fixed, cause->fingerprint) == MAP_ABSENT;
}

static void index_what_went(struct moves *moves)
{
    const struct comparison *comparison = moves->comparison;

    VEC_EACH (const struct accepted_finding, finding, &comparison->accepted->findings) {
        const struct candidate *now = fate_of(comparison, finding)->candidate;
        uint64_t keys[MOST_MOVE_KEYS];

        move_note_frames(&moves->in_use.before, finding->cause);
        if (!finding->cause->site || (now && change_of(comparison, now) >= 0))
            continue;
        for (size_t i = 0, count = move_keys_of(finding->cause, true, keys); i < count; i++) {
            add_link(moves, keys[i], finding);
            add_link(moves, sized_key(keys[i], finding->judged), finding);
        }
    }
}

void moves_match(struct comparison *comparison)
{
    struct moves moves = {comparison};
    bool has_taker = false;

    VEC_EACH (const struct candidate, candidate, &comparison->candidates)
        has_taker |= may_have_taken(&moves, candidate);
    if (!has_taker)
        return;
    VEC_EACH (const struct fix, fix, &comparison->accepted->fixes) {
        if (!fix->subject)
            map_add(&moves.fixed, fix->fingerprint);
    }
    index_what_went(&moves);
    VEC_EACH (const struct candidate, candidate, &comparison->candidates)
        move_note_frames(&moves.in_use.today, candidate->today.cause);
    VEC_EACH (struct candidate, candidate, &comparison->candidates) {
        if (moves.links.count && may_have_taken(&moves, candidate))
            add_edges(&moves, candidate);
    }
    pair_free(&moves, IF_WHOLE);
    move_regroup(comparison, moves.edges.items, moves.edges.count);
    pair_free(&moves, IF_EQUAL);
    allow_proven_wrappers(&moves);
    pair_free(&moves, IF_FITTING);
    vec_release(&moves.links);
    vec_release(&moves.edges);
    map_release(&moves.first_link);
    map_release(&moves.fixed);
    map_release(&moves.in_use.before);
    map_release(&moves.in_use.today);
}
