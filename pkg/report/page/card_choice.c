/* Ranks the figures' cards: those that break a rule, then by the bytes that they grew. */
#include "report/page/sections.h"
#include "report/summary/change.h"
#include "report/summary/phrases.h"

/* Cards that neither break a rule nor grew only fill the full ones up to MOST_QUIET_CARDS. */
enum { MOST_QUIET_CARDS = 12, MOST_FULL_CARDS = 40, MOST_CARDS = 1000 };

const struct breakdown_change *flame_of(const struct subject_figure *figure)
{
    for (size_t i = 0; i < figure->breakdown_count; i++) {
        const struct breakdown *now = figure->breakdowns[i].now;

        if (now->use == BREAKDOWN_FLAME && now->part_count)
            return &figure->breakdowns[i];
    }
    return NULL;
}

struct candidate {
    struct card card;
    bool is_linked; /* From the first screen. */
    int64_t bytes;  /* That it grew, or that it is past a max or a min. */
    size_t place;
};

struct candidates {
    VEC(struct candidate) list;
    struct map index;
};

static struct candidate *offer(struct candidates *all, const struct subject_figure *figure)
{
    size_t index = map_intern(&all->index, (uintptr_t)figure, all->list.count);

    if (index >= all->list.count)
        vec_push(&all->list,
                 (struct candidate){{figure}, false, change_worst_bytes(figure), index});
    return &all->list.items[index];
}

static void offer_item(struct candidates *all, const struct item *item, bool is_shown)
{
    for (size_t i = 0; item->check && i < item->check->figure_count; i++) {
        const struct subject_figure *figure = item->check->figures[i];
        struct candidate *candidate = offer(all, figure);

        candidate->is_linked |= is_shown && !i;
        candidate->card.breaks_increase |= item->check->is_increase;
        candidate->card.breaks_level |= !item->check->is_increase;
        if (!item->check->is_increase && figure->limit != NUMBER_NONE &&
            figure->metric->unit == UNIT_BYTES)
            candidate->bytes =
                MAX(candidate->bytes, llabs(number_add(figure->value, -figure->limit)));
    }
    if (item->figure)
        offer(all, item->figure)->is_linked |= is_shown;
}

static int most_urgent_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = COMPARE(b->card.figure->status, a->card.figure->status);

    order = order ? order : COMPARE(b->bytes, a->bytes);
    order = order ? order
                  : COMPARE(subject_figure_is_unproven(b->card.figure),
                            subject_figure_is_unproven(a->card.figure));
    order = order ? order : COMPARE(b->card.figure->value, a->card.figure->value);
    return order ? order : COMPARE(a->place, b->place);
}

static int linked_first(const void *left, const void *right)
{
    int order = COMPARE(((const struct candidate *)right)->is_linked,
                        ((const struct candidate *)left)->is_linked);

    return order ? order : most_urgent_first(left, right);
}

static bool has_something_to_show(const struct subject_figure *figure)
{
    return flame_of(figure) || (figure->limit != NUMBER_NONE && figure->sample_count) ||
           (metric_is_peak(figure->metric) && change_worst_bytes(figure));
}

struct figure_choice page_choose_figures(const struct summary *summary)
{
    struct figure_choice choice = {0};
    struct candidates all = {0};

    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        for (size_t i = 0; i < summary->items[kind].count; i++)
            offer_item(&all, &summary->items[kind].items[i], i < MOST_FAILURE_GROUPS);
    }
    VEC_EACH (struct subject *const, subject, &summary->run->subjects) {
        for (size_t i = 0; i < (*subject)->figure_count; i++) {
            if (has_something_to_show(&(*subject)->figures[i]))
                offer(&all, &(*subject)->figures[i]);
        }
    }
    vec_sort(&all.list, linked_first);
    VEC_EACH (const struct candidate, each, &all.list) {
        bool matters = each->is_linked || each->bytes || each->card.figure->status;

        if (choice.full_count < (matters ? MOST_FULL_CARDS : MOST_QUIET_CARDS))
            choice.full_count++;
    }
    sort_items(all.list.items, choice.full_count, sizeof *all.list.items, most_urgent_first);
    for (size_t i = 0; i < MIN(all.list.count, MOST_CARDS); i++) {
        vec_push(&choice.cards, all.list.items[i].card);
        map_put(&choice.index_of, (uintptr_t)all.list.items[i].card.figure, i);
    }
    choice.left_out = all.list.count - choice.cards.count;
    vec_release(&all.list);
    map_release(&all.index);
    return choice;
}
