/* What the parts of a board's night add up to. */
#include "base/hash.h"
#include "base/trend.h"
#include "gate/facts/steps.h"

/* The observations of one night, oldest first. They are copies, which may be changed. */
struct night {
    VEC(struct observation *) list;
    int64_t longest_boot; /* In samples. */
};

static struct night night_of(struct facts *facts, struct log *first)
{
    struct night night = {0};
    struct log *closing = NULL;

    for (struct log *log = first; log; log = log->next_part) {
        for (size_t i = 0; i < log->observation_count; i++) {
            struct counted_observation *counted =
                &facts->observations.items[log->first_observation + i];

            if (!counted->observation->tool->soak)
                continue;

            struct observation *copy =
                arena_copy(&facts->scratch, counted->observation, 1, sizeof *copy);
            struct measure *measures =
                arena_new(&facts->scratch, struct measure, copy->measures.count + 1);
            for (size_t k = 0; k < copy->measures.count; k++)
                measures[k] = copy->measures.items[k];
            copy->measures.items = measures;
            copy->instance = log->board;
            counted->observation = copy;
            vec_push(&night.list, copy);
            closing = copy->is_expected_again ? log : closing;
        }
    }
    for (struct log *log = first; log; log = log->next_part)
        log->closing_part = closing;
    return night;
}

/* Of one heap in its parts, only the worst keeps the figure. Returns that one's, or NULL. */
static struct measure *keep_worst(struct observation *const *parts, size_t count,
                                  const struct metric *metric)
{
    struct observation *holder = NULL;
    int64_t worst = 0;

    for (size_t i = 0; i < count; i++) {
        VEC_EACH (struct measure, measure, &parts[i]->measures) {
            if (measure->metric != metric)
                continue;
            if (!holder || !metric_exceeds(metric, worst, measure->value)) {
                holder = parts[i];
                worst = measure->value;
            }
            *measure = parts[i]->measures.items[--parts[i]->measures.count];
            break;
        }
    }
    if (!holder)
        return NULL;
    holder->measures.items[holder->measures.count++] = (struct measure){metric, worst};
    return vec_last(&holder->measures);
}

static bool has_levels(const struct observation *observation)
{
    return observation->soak && observation->soak->level_count;
}

static bool is_of_heap(const struct observation *part, const struct observation *heap)
{
    return has_levels(part) && str_eq(str_of(part->method), str_of(heap->method));
}

/* Gives what the heap's trend adds in its worst boot, or NUMBER_NONE. */
static int64_t follow_levels(struct night *night, const struct observation *heap,
                             int64_t *unseen_restarts)
{
    VEC(int64_t) levels = {0};
    int64_t worst = NUMBER_NONE, peak = 0;

    VEC_EACH (struct observation *const, part, &night->list) {
        const struct soak *soak = (*part)->soak;

        if (soak && soak->last_boot && !soak->level_count)
            vec_push(&levels, NUMBER_NONE);
        if (!soak || !is_of_heap(*part, heap))
            continue;
        /* Only a restart lowers the peak. */
        if (levels.count && soak->first_peak && soak->first_peak < peak &&
            *vec_last(&levels) != NUMBER_NONE && *soak->levels != NUMBER_NONE) {
            vec_push(&levels, NUMBER_NONE);
            ++*unseen_restarts;
        }
        for (size_t i = 0; i < soak->level_count; i++)
            vec_push(&levels, soak->levels[i]);
        peak = soak->last_peak;
    }
    for (size_t first = 0, end; first < levels.count; first = end + 1) {
        for (end = first; end < levels.count && levels.items[end] != NUMBER_NONE;)
            end++;
        if (end - first > 1)
            worst = MAX(worst, trend_of(levels.items + first, end - first).rise);
        night->longest_boot = MAX(night->longest_boot, (int64_t)(end - first));
    }
    vec_release(&levels);
    return worst;
}

/* The first part then stands for the heap. Returns how many restarts only its peaks show. */
static int64_t join_heap(struct night *night, struct observation *const *parts, size_t count)
{
    const struct tool *tool = parts[0]->tool;
    int64_t restarts = 0, growth = follow_levels(night, parts[0], &restarts);

    for (size_t i = 1; i < count; i++) {
        parts[0]->samples = number_add(parts[0]->samples, parts[i]->samples);
        parts[0]->is_expected_again |= parts[i]->is_expected_again;
        parts[i]->is_expected_again = false;
    }
    for (const struct metric *metric = tool->metrics; count > 1 && metric->name; metric++) {
        struct measure *kept = keep_worst(parts, count, metric);

        if (kept && metric == tool->soak->samples)
            kept->value = parts[0]->samples;
        if (metric == tool->soak->growth && growth != NUMBER_NONE)
            *(kept ? kept : &parts[0]->measures.items[parts[0]->measures.count++]) =
                (struct measure){metric, growth};
    }
    return restarts;
}

/* Returns the restarts that only the peaks show. An app's heap also starts anew with its app. */
static int64_t join_heaps(struct night *night, const struct observation *first_heap)
{
    struct map seen = {0};
    int64_t restarts = 0;

    VEC_EACH (struct observation *const, heap, &night->list) {
        VEC(struct observation *) parts = {0};

        if (!has_levels(*heap) || !map_add(&seen, hash_str(0, str_of((*heap)->method))))
            continue;
        vec_push(&parts, *heap);
        VEC_EACH (struct observation *const, part, &night->list) {
            if (part > heap && is_of_heap(*part, *heap))
                vec_push(&parts, *part);
        }

        int64_t unseen = join_heap(night, parts.items, parts.count);
        restarts += *heap == first_heap ? unseen : 0;
        vec_release(&parts);
    }
    map_release(&seen);
    return restarts;
}

/* The first heap, or else the first part with results, gets what is of the whole board. */
static void join_night(struct night *night)
{
    struct observation *board = NULL;
    int64_t steps = 0, restarts = 0, last_us = 0;
    bool has_begun = false;

    VEC_EACH (struct observation *const, each, &night->list) {
        if (board ? has_levels(*each) && !has_levels(board) : (*each)->is_expected_again)
            board = *each;
    }
    if (!board)
        return;
    VEC_EACH (struct observation *const, each, &night->list) {
        struct observation *part = *each;

        if (has_begun && part->soak)
            restarts = number_add(restarts, part->soak->opening_boots);
        has_begun |= part->is_expected_again;
        if (has_begun || !has_levels(board))
            restarts = number_add(restarts, part->restarts);
        steps = number_add(steps, part->steps);
        last_us = MAX(last_us, part->last_us);
        part->steps = part->restarts = 0;
        part->is_expected_again &= has_levels(part) || part == board;
    }
    board->restarts = number_add(restarts, join_heaps(night, board));
    board->steps = steps;
    VEC_EACH (struct observation *const, each, &night->list)
        (*each)->last_us = last_us;
}

static int64_t last_boot_of(const struct facts *facts, const struct log *log)
{
    int64_t boot = 0;

    for (size_t i = 0; i < log->observation_count; i++) {
        const struct soak *soak =
            facts->observations.items[log->first_observation + i].observation->soak;

        boot = soak ? MAX(boot, soak->last_boot) : boot;
    }
    return boot;
}

static const struct stored_occurrence *leak_of_boot(const struct entry *entry, int64_t boot)
{
    const struct stored_occurrence *leak = entry->occurrence;

    return leak->cause->kind == KIND_LEAK && leak->cause->tool->soak && leak->process == boot
               ? leak
               : NULL;
}

/* Each leak check lists all that its boot has lost so far, so the last part's list counts. */
static void mark_repeated_leaks(const struct facts *facts, const struct log *first, bool *keeps)
{
    struct map open = {0}; /* The entries of the boot that goes on, by their cause. */

    for (const struct log *log = first; log; log = log->next_part) {
        int64_t last_boot = last_boot_of(facts, log);
        size_t end = log->first_entry + log->entry_count;

        for (size_t i = log->first_entry; i < end; i++) {
            const struct stored_occurrence *leak = leak_of_boot(&facts->entries.items[i], 0);
            size_t earlier = leak ? map_get(&open, cause_hash(leak->cause)) : MAP_ABSENT;

            if (earlier != MAP_ABSENT)
                keeps[earlier] = false;
        }
        if (last_boot)
            map_release(&open);
        for (size_t i = log->first_entry; i < end; i++) {
            const struct stored_occurrence *leak =
                leak_of_boot(&facts->entries.items[i], last_boot);

            if (leak)
                map_put(&open, cause_hash(leak->cause), i);
        }
    }
    map_release(&open);
}

void nights_join(struct facts *facts)
{
    bool *keeps = NULL;

    /* This stays for the boards that a runner drives. */
    VEC_EACH (const struct counted_observation, counted, &facts->observations) {
        if (counted->observation->soak)
            map_intern(&facts->longest_boots, (uintptr_t)counted->source,
                       (size_t)counted->observation->samples);
    }
    for (struct log *first = facts->logs; first < facts->logs + facts->log_count; first++) {
        if (!first->board || first->is_later_part)
            continue;

        struct night night = night_of(facts, first);
        join_night(&night);
        for (const struct log *log = first; log; log = log->next_part)
            map_put(&facts->longest_boots, (uintptr_t)log->source, (size_t)night.longest_boot);
        vec_release(&night.list);
        if (first->next_part && !keeps)
            keeps = memset(alloc_zeroed(facts->entries.count + 1, sizeof *keeps), true,
                           facts->entries.count);
        if (first->next_part)
            mark_repeated_leaks(facts, first, keeps);
    }
    if (keeps)
        entries_keep(facts, keeps);
    free(keeps);
}
