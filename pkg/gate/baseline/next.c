#include "gate/baseline/next.h"

#include "base/hash.h"
#include "gate/compare/paths.h"

enum { MOST_FIXES = 1000 };
/* A path beyond these is still accepted while one of the baseline's tests shows it. */
enum { MOST_PATHS = 200 };

#define NO_PLACE UINT32_MAX

struct next_baseline next_begin(const struct judgement *judgement, bool keeps_tools)
{
    static const struct accepted nothing;
    const struct comparison *comparison = judgement->comparison;
    const struct catalog *catalog = judgement->run->catalog;
    struct next_baseline next = {judgement,
                                 comparison,
                                 comparison->accepted ? comparison->accepted : &nothing,
                                 comparison->kept,
                                 {.exists = true}};
    uint32_t tools = judgement->facts->tools;

    for (size_t i = 0; keeps_tools && i < next.before->tools.count; i++)
        tools |= catalog_bit(catalog, next.before->tools.items[i]);
    for (size_t i = 0; i < catalog->count; i++) {
        if (tools >> i & 1)
            vec_push(&next.accepted.tools, catalog->tools[i]);
    }
    return next;
}

void next_add_subject(struct next_baseline *next, struct accepted_subject subject,
                      const struct subject_facts *now, const struct accepted_subject *before)
{
    if (before || now->is_listed)
        vec_push(&next->pending, (struct pending_subject){subject, now, before});
}

static int by_name(const void *left, const void *right)
{
    const struct pending_subject *a = left, *b = right;

    return strcmp(a->subject.name, b->subject.name);
}

static uint32_t *no_places(struct arena *arena, size_t count)
{
    return memset(arena_new(arena, uint32_t, count), 0xFF, count * sizeof(uint32_t));
}

/*
 * Results of format version 1 have no subjects. Those that a merge makes of their logs' names would
 * claim to know all that ran, and a board that hangs later would go unseen.
 */
static bool must_hide_subjects(const struct next_baseline *next)
{
    LOG_EACH (log, next->comparison->facts) {
        if (log->source->is_of_version_1)
            return !next->before->subjects.count && !next->comparison->terms->is_diff;
    }
    return false;
}

void next_end_subjects(struct next_baseline *next)
{
    next->place_of_today =
        no_places(next->comparison->scratch, next->comparison->facts->subjects.count);
    next->place_of_accepted = no_places(next->comparison->scratch, next->before->subjects.count);
    if (must_hide_subjects(next))
        next->pending.count = 0;
    vec_sort(&next->pending, by_name);
    VEC_EACH (const struct pending_subject, pending, &next->pending) {
        uint32_t place = (uint32_t)next->accepted.subjects.count;

        if (pending->now)
            next->place_of_today[pending->now->index] = place;
        if (pending->before)
            next->place_of_accepted[pending->before - next->before->subjects.items] = place;
        vec_push(&next->accepted.subjects, pending->subject);
    }
    vec_release(&next->pending);
}

static void add_share(struct next_baseline *next, struct accepted_share share)
{
    if (share.subject != NO_PLACE)
        vec_push(&next->shares, share);
}

void next_keep_share(struct next_baseline *next, struct accepted_share share)
{
    share.subject = next->place_of_accepted[share.subject];
    add_share(next, share);
}

void next_take_share(struct next_baseline *next, const struct seen_share *share)
{
    add_share(next, (struct accepted_share){next->place_of_today[share->subject->index],
                                            share->processes, share->case_name, share->amount,
                                            share->all_per_step, share->all_in_try});
}

void next_keep_paths(struct next_baseline *next, const struct accepted_finding *finding)
{
    for (size_t i = 0; i < finding->paths.count; i++)
        vec_push(&next->paths, finding->paths.items[i]);
}

void next_take_paths(struct next_baseline *next, const struct seen_share *share)
{
    for (size_t i = 0; i < share->entry_count; i++) {
        const char *path = path_of(next->comparison->paths, share->entries[i]->occurrence->cause);

        if (path && !(next->paths.count && *vec_last(&next->paths) == path))
            vec_push(&next->paths, path);
    }
}

void next_keep_finding(struct next_baseline *next, const struct accepted_finding *finding)
{
    for (size_t i = 0; i < finding->share_count; i++)
        next_keep_share(next, finding->shares[i]);
    next_keep_paths(next, finding);
    next_add_finding(next, *finding);
}

void next_add_finding(struct next_baseline *next, struct accepted_finding finding)
{
    struct accepted_share *shares = next->shares.items;
    size_t count = 0;

    shares_sort(shares, next->shares.count);
    /* Of two shares of one case, the larger stands. A note never fails, so it needs none. */
    for (size_t i = 0; finding.cause->kind != KIND_NOTE && i < next->shares.count; i++) {
        struct accepted_share *last = count ? &shares[count - 1] : NULL;

        if (last && last->subject == shares[i].subject &&
            str_eq(str_of(last->case_name), str_of(shares[i].case_name))) {
            last->all_in_try = MAX(share_all_in_try(last, finding.cause->kind),
                                   share_all_in_try(&shares[i], finding.cause->kind));
            last->amount = amount_max(last->amount, shares[i].amount);
            last->processes = MAX(last->processes, shares[i].processes);
            last->all_per_step = MAX(last->all_per_step, shares[i].all_per_step);
        } else {
            shares[count++] = shares[i];
        }
    }
    finding.shares = arena_copy(next->kept, shares, count, sizeof *shares);
    finding.share_count = count;
    finding.paths = names_of(next->paths.items, next->paths.count);
    finding.paths.count = MIN(finding.paths.count, MOST_PATHS);
    finding.paths.items = arena_copy(next->kept, (const void *)finding.paths.items,
                                     finding.paths.count, sizeof(const char *));
    next->shares.count = next->paths.count = 0;
    vec_push(&next->accepted.findings, finding);
}

void next_set_figure(struct next_baseline *next, struct accepted_figure figure)
{
    VEC_EACH (struct accepted_figure, held, &next->accepted.figures) {
        if (accepted_is_same_figure(*held, figure)) {
            held->value = figure.value;
            return;
        }
    }
    vec_push(&next->accepted.figures, figure);
}

void next_add_fix(struct next_baseline *next, uint64_t fingerprint, const char *subject)
{
    const struct run *run = next->judgement->run;

    if (!next->run_name) {
        struct buf name = {0};

        run_add_name(&name, run, run->number);
        next->run_name = text_clean(next->kept, buf_str(&name));
        buf_release(&name);
    }
    vec_push(&next->fixes, (struct fix){fingerprint, subject, next->run_name});
}

static void carry_fixes(struct next_baseline *next, const struct fix *fixes, size_t count,
                        struct map *seen)
{
    for (size_t i = 0; i < count; i++) {
        const struct accepted_finding *finding =
            accepted_find(&next->accepted, fixes[i].fingerprint);

        if (!(finding && finding->is_intermittent) &&
            map_add(seen, hash_str(fixes[i].fingerprint, str_of(fixes[i].subject))))
            vec_push(&next->accepted.fixes, fixes[i]);
    }
}

struct accepted next_end(struct next_baseline *next)
{
    const struct baseline *history = terms_history(next->judgement->terms);
    struct accepted *accepted = &next->accepted;
    struct map seen = {0};

    accepted_sort_findings(accepted);
    carry_fixes(next, next->before->fixes.items, next->before->fixes.count, &seen);
    if (history)
        carry_fixes(next, history->accepted.fixes.items, history->accepted.fixes.count, &seen);
    carry_fixes(next, next->fixes.items, next->fixes.count, &seen);
    if (accepted->fixes.count > MOST_FIXES) {
        memmove(accepted->fixes.items, accepted->fixes.items + accepted->fixes.count - MOST_FIXES,
                MOST_FIXES * sizeof(struct fix));
        accepted->fixes.count = MOST_FIXES;
    }
    map_release(&seen);
    vec_release(&next->shares);
    vec_release(&next->paths);
    vec_release(&next->fixes);
    return *accepted;
}
