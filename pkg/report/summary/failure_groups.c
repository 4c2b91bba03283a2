#include "report/summary/failure_groups.h"

#include "base/hash.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"

enum { LINES_OF_A_LIMIT = 3 };

/* Limits, errors, OOMs and leaks are never in one group. */
static uint64_t coarse_key(const struct item *item)
{
    return item->listed ? item->listed->finding->cause->kind : KIND_COUNT;
}

static uint64_t fault_key(const struct item *item)
{
    return hash_str(coarse_key(item), str_of(next_step_advice(item)));
}

/* On the page, where it is goes below a title that leaves no room for it. */
static int lines_of(const struct item *item, int width)
{
    enum { WIDTH_OF_AN_AMOUNT = 30 };

    if (item->check)
        return LINES_OF_A_LIMIT;

    const struct finding *finding = item->listed->finding;
    const struct place *place = finding->place_count ? finding->places : NULL;
    const char *name = !place ? "" : place->subject ? place->subject->name : place->source->name;
    size_t length = strlen(item->listed->title) + str_of(finding->cause->blame.file).len +
                    strlen(name) + WIDTH_OF_AN_AMOUNT;
    return 1 + (width && (length > (size_t)width || item->listed->cause_count));
}

/* With the gap after it. A mixed group has more to say around its advice. */
static int lines_of_advice(const char *advice, bool is_mixed, int width)
{
    return width ? 2 + is_mixed + (int)str_of(advice).len / width : 0;
}

/* The kinds of fault, ranked in the order in which they show. */
struct faults {
    VEC(const struct item *) firsts;
    struct map rank_of;
};

static struct faults rank_faults(const struct summary *summary)
{
    struct faults faults = {0};

    for (enum item_kind kind = ITEM_LIMIT; kind <= ITEM_FINDING; kind++) {
        VEC_EACH (const struct item, item, &summary->items[kind]) {
            if (map_intern(&faults.rank_of, fault_key(item), faults.firsts.count) ==
                faults.firsts.count)
                vec_push(&faults.firsts, item);
        }
    }
    return faults;
}

/* Whether the first `own` kinds can have a group each, if the others share one by coarse key. */
static bool has_room(const struct faults *faults, size_t own, int lines, int advice_width)
{
    bool is_shared[KIND_COUNT + 1] = {0};
    size_t groups = 0;

    for (size_t rank = 0; rank < faults->firsts.count; rank++) {
        const struct item *first = faults->firsts.items[rank];

        if (is_shared[coarse_key(first)])
            continue;
        is_shared[coarse_key(first)] = rank >= own;
        lines -= lines_of(first, advice_width) +
                 lines_of_advice(next_step_advice(first), rank >= own, advice_width);
        groups++;
    }
    return lines >= 0 && groups <= MOST_FAILURE_GROUPS;
}

static void add_to_group(struct failure_group *group, const struct item *item)
{
    if (!group->count) {
        group->advice = next_step_advice(item);
        group->noun = item->listed ? phrase_kind_noun(item->listed->finding->cause->kind)
                                   : item_noun(item->kind);
    } else if (!group->is_mixed && !str_eq(str_of(group->advice), str_of(next_step_advice(item)))) {
        group->advice = next_step_general_advice(item);
        group->is_mixed = true;
    }
    if (group->count < MOST_NAMED_FAILURES)
        group->named[group->count] = item;
    group->count++;
}

/* Each group names one, and then they take turns. */
static void share_lines(struct failure_groups *groups, int lines, int width)
{
    for (size_t turn = 0; turn < MOST_NAMED_FAILURES; turn++) {
        for (size_t i = 0; i < groups->count; i++) {
            struct failure_group *group = &groups->list[i];

            if (turn >= group->count || turn > group->named_count)
                continue;

            int needed = lines_of(group->named[turn], width);
            if (!turn || needed <= lines) {
                group->named_count++;
                lines -= needed;
            }
        }
    }
}

struct failure_groups failure_groups_of(const struct summary *summary, int lines, int advice_width)
{
    struct failure_groups groups = {0};
    struct faults faults = rank_faults(summary);
    struct map index_of = {0};
    size_t own = MOST_FAILURE_GROUPS;

    while (own && !has_room(&faults, own, lines, advice_width))
        own--;
    for (enum item_kind kind = ITEM_LIMIT; kind <= ITEM_FINDING; kind++) {
        VEC_EACH (const struct item, item, &summary->items[kind]) {
            size_t rank = map_get(&faults.rank_of, fault_key(item));
            uint64_t key = rank < own ? rank : own + coarse_key(item);

            add_to_group(&groups.list[map_intern(&index_of, key, index_of.count)], item);
        }
    }
    groups.count = index_of.count;
    for (size_t i = 0; i < groups.count; i++)
        lines -= lines_of_advice(groups.list[i].advice, groups.list[i].is_mixed, advice_width);
    share_lines(&groups, lines, advice_width);
    vec_release(&faults.firsts);
    map_release(&faults.rank_of);
    map_release(&index_of);
    return groups;
}

void failure_group_add_name(struct buf *out, const struct failure_group *group, size_t most_bytes)
{
    const struct item *first = group->named[0];

    buf_add(out, first->check && first->check->metric ? S("the limit on ") : S(""));
    phrase_shortened(out, first->check ? first->check->name : first->listed->title, most_bytes);
    if (group->count > 1) {
        buf_add(out, S(" and "));
        phrase_more(out, group->count - 1, group->noun);
    }
}
