/* Counts a death once that the kernel and another witness both report (model/kill_report.h). */
#include "gate/facts/steps.h"

/* Past so many kills of other times a report stays unpaired, which can only count too much. */
enum { MOST_KILLS_TRIED = 1000 };

/* One of the kernel's kills under one of its keys. Those with equal keys are chained. */
struct keyed_kill {
    size_t entry, next;
};

struct pairing {
    struct entry *entries;
    VEC(struct keyed_kill) links;
    struct map first_link; /* By key. */
    struct map taken;      /* By entry. */
    bool *keeps;
};

static const struct kill_report *report_of(const struct entry *entry)
{
    return entry->occurrence->extras->kill;
}

/* A suppressed kill takes a witness with it only if that is surely the same death. */
static void link_kills(struct pairing *pairing, size_t count)
{
    pairing->links.count = 0;
    for (size_t i = count; i--;) {
        const struct kill_report *kill = report_of(&pairing->entries[i]);

        if (!kill || kill->witness)
            continue;

        size_t keys = pairing->entries[i].suppression ? kill->sure_count : kill->key_count;
        for (size_t k = 0; k < keys; k++) {
            vec_push(&pairing->links,
                     (struct keyed_kill){i, map_get(&pairing->first_link, kill->keys[k])});
            map_put(&pairing->first_link, kill->keys[k], pairing->links.count - 1);
        }
    }
}

static bool times_overlap(const struct kill_report *a, const struct kill_report *b)
{
    return !a->latest_ms || !b->latest_ms ||
           (a->earliest_ms <= b->latest_ms && b->earliest_ms <= a->latest_ms);
}

static struct entry *take_kill(struct pairing *pairing, const struct kill_report *report,
                               uint64_t key)
{
    size_t first = map_get(&pairing->first_link, key), index = first;

    for (int tried = 0; index < pairing->links.count && tried < MOST_KILLS_TRIED; tried++) {
        const struct keyed_kill *link = &pairing->links.items[index];
        struct entry *kill = &pairing->entries[link->entry];
        bool is_taken =
            times_overlap(report_of(kill), report) && map_add(&pairing->taken, link->entry);

        if (is_taken && index == first)
            map_put(&pairing->first_link, key, MIN(link->next, pairing->links.count));
        if (is_taken)
            return kill;
        index = link->next;
    }
    return NULL;
}

static void pair(struct pairing *pairing, size_t index, size_t from_key, size_t to_key)
{
    const struct entry *witness = &pairing->entries[index];
    const struct kill_report *report = report_of(witness);

    for (size_t k = from_key; k < to_key && pairing->keeps[index]; k++) {
        struct entry *kill = take_kill(pairing, report, report->keys[k]);

        pairing->keeps[index] = !kill;
        /* The kill is then known to be that test's, and can explain the end of no other. */
        if (kill && witness->occurrence->test) {
            kill->subject = witness->subject;
            kill->in_case = witness->in_case;
        }
    }
}

static void pair_witnesses(struct pairing *pairing, size_t count, size_t witness)
{
    link_kills(pairing, count);
    for (int is_sure = 1; is_sure >= 0 && pairing->links.count; is_sure--) {
        for (size_t i = 0; i < count; i++) {
            const struct kill_report *report = report_of(&pairing->entries[i]);

            if (report && report->witness == witness && !pairing->entries[i].suppression)
                pair(pairing, i, is_sure ? 0 : report->sure_count,
                     is_sure ? report->sure_count : report->key_count);
        }
    }
    map_release(&pairing->first_link);
    map_release(&pairing->taken);
}

void kill_pairs_join(struct facts *facts)
{
    struct pairing pairing = {facts->entries.items};
    size_t count = facts->entries.count;
    unsigned witnesses = 0;

    VEC_EACH (const struct entry, entry, &facts->entries)
        witnesses |= report_of(entry) ? 1U << report_of(entry)->witness : 0;
    if (!(witnesses & 1) || witnesses == 1)
        return;
    pairing.keeps = memset(arena_new(&facts->scratch, bool, count), true, count);
    for (size_t witness = 1; witness < MOST_KILL_WITNESSES; witness++) {
        if (witnesses >> witness & 1)
            pair_witnesses(&pairing, count, witness);
    }
    vec_release(&pairing.links);
    entries_keep(facts, pairing.keeps);
}
