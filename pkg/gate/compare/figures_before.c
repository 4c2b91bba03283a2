/* What each figure is compared with: its subject's own, or else the worst that any subject had. */
#include "base/hash.h"
#include "gate/compare/places.h"
#include "gate/compare/steps.h"

/* The baseline's figures of one metric and method. */
struct accepted_column {
    int64_t worst;       /* Of any subject. */
    int64_t *by_subject; /* For a metric that findings make up. */
};

struct columns {
    VEC(struct accepted_column) list;
    struct map index_of;
};

/* Shares are in bytes or events of the whole finding, which may add to several metrics. */
static void add_shares(const struct accepted_finding *finding, const struct metric *metric,
                       int64_t *by_subject)
{
    enum finding_kind kind = finding->cause->kind;
    int64_t part = measures_sum(finding->adds, finding->add_count, metric);
    int64_t whole =
        kind ? measures_sum(finding->adds, finding->add_count, metric_total_of(kind)) : 0;

    for (size_t i = 0; part > 0 && whole > 0 && i < finding->share_count; i++) {
        const struct accepted_share *share = &finding->shares[i];
        int64_t size = amount_size(kind, share->amount);

        size = part == whole ? size : number_round((double)size * (double)part / (double)whole);
        by_subject[share->subject] = number_add(by_subject[share->subject], size);
    }
}

static struct accepted_column column_of(const struct comparison *comparison,
                                        const struct subject_figure *like)
{
    const struct accepted *accepted = comparison->accepted;
    struct accepted_column column = {NUMBER_NONE};
    bool lacks_shares = false, is_known_by_method = false;

    if (metric_is_of_findings(like->metric)) {
        column.by_subject = arena_new(comparison->scratch, int64_t, accepted->subjects.count);
        VEC_EACH (const struct accepted_finding, finding, &accepted->findings) {
            const struct candidate *now = fate_of(comparison, finding)->candidate;

            if (now && now->status == FINDING_SUPPRESSED)
                continue;
            add_shares(finding, like->metric, column.by_subject);
            lacks_shares |= !finding->share_count &&
                            measures_sum(finding->adds, finding->add_count, like->metric) > 0;
        }
    }
    for (size_t i = 0; i < accepted->subjects.count; i++) {
        const struct accepted_subject *subject = &accepted->subjects.items[i];
        const struct accepted_subject_figure *figure =
            accepted_subject_figure(subject, like->metric, like->method);
        int64_t value = column.by_subject ? column.by_subject[i]
                        : figure          ? figure->value
                                          : NUMBER_NONE;

        for (size_t k = 0; k < subject->figure_count; k++)
            is_known_by_method |=
                subject->figures[k].metric == like->metric && subject->figures[k].method;
        if (value != NUMBER_NONE &&
            (column.worst == NUMBER_NONE || metric_exceeds(like->metric, value, column.worst)))
            column.worst = value;
    }
    /* A baseline of format version 1 has only the figure of the whole run. */
    if (lacks_shares || (column.worst == NUMBER_NONE && !is_known_by_method))
        column = (struct accepted_column){totals_accepted(comparison, like->metric, &everything)};
    return column;
}

static struct accepted_column column_for(const struct comparison *comparison,
                                         struct columns *columns,
                                         const struct subject_figure *figure)
{
    /* A process that was added is held to the worst of any, whatever its place. */
    str method = places_own_method(figure->method);
    uint64_t key = hash_str((uintptr_t)figure->metric, method);
    size_t index = map_intern(&columns->index_of, key, columns->list.count);

    if (index >= columns->list.count)
        vec_push(&columns->list,
                 column_of(comparison,
                           &(struct subject_figure){
                               .metric = figure->metric,
                               .method = method.len ? arena_str(comparison->scratch, method).ptr
                                                    : NULL}));
    return columns->list.items[index];
}

static void compare_breakdown(struct arena *arena, struct breakdown_change *change,
                              const struct accepted_subject_figure *before)
{
    int64_t *bytes = arena_new(arena, int64_t, change->now->part_count);
    struct map by_key = {0};

    change->bytes_before = bytes;
    for (size_t i = 0; before && i < before->breakdown_count; i++) {
        if (!strcmp(before->breakdowns[i].by, change->now->by))
            change->before = &before->breakdowns[i];
    }
    if (!change->before)
        return;
    for (size_t i = 0; i < change->before->part_count; i++)
        map_put(&by_key, change->before->parts[i].key, i);
    for (size_t i = 0; i < change->now->part_count; i++) {
        size_t index = map_get(&by_key, change->now->parts[i].key);

        bytes[i] = index == MAP_ABSENT ? change->before->unlisted_bytes
                                       : change->before->parts[index].bytes;
    }
    map_release(&by_key);
}

static void compare_figure(const struct comparison *comparison, struct columns *columns,
                           const struct subject_facts *subject, struct subject_figure *figure)
{
    const struct match *match = match_of(comparison, subject);
    const struct accepted_subject *before = match->before;
    const struct accepted_subject_figure *own =
        before ? accepted_subject_figure(before, figure->metric, figure->method) : NULL;
    const int64_t *shares =
        before && !own ? column_for(comparison, columns, figure).by_subject : NULL;

    for (size_t i = 0; i < figure->breakdown_count; i++)
        compare_breakdown(comparison->kept, (struct breakdown_change *)&figure->breakdowns[i], own);
    figure->accepted = own      ? own->value
                       : shares ? shares[accepted_index(comparison, before)]
                                : NUMBER_NONE;
    /* What it had when it died is only a lower bound. */
    if (!comparison->accepted ||
        (figure->accepted != NUMBER_NONE &&
         !(before->never_finished && (own ? match_is_sample(match) : !figure->accepted))))
        return;

    int64_t worst = column_for(comparison, columns, figure).worst;
    figure->is_unmatched = !own || metric_exceeds(figure->metric, worst, own->value);
    figure->accepted = figure->is_unmatched ? worst : figure->accepted;
}

void figures_compare(struct comparison *comparison)
{
    struct columns columns = {0};

    VEC_EACH (struct subject_facts *const, subject, &comparison->facts->processes) {
        VEC_EACH (struct subject_figure, figure, &comparison->matches[(*subject)->index].figures)
            compare_figure(comparison, &columns, *subject, figure);
    }
    vec_release(&columns.list);
    map_release(&columns.index_of);
}
