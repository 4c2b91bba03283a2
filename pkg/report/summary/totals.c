/* The words for a figure of the whole run. */
#include "report/summary/item.h"
#include "report/summary/phrases.h"

bool item_is_unchecked(const struct summary *summary, const struct run_metric *figures)
{
    return figures->metric == metric_total_of(KIND_LEAK) && !figures->value &&
           !summary->leak_checks;
}

void item_add_total(struct buf *out, const struct summary *summary,
                    const struct run_metric *figures)
{
    if (item_is_unchecked(summary, figures))
        buf_add(out, S("not checked"));
    else
        phrase_value(out, figures->metric, figures->value,
                     metric_is_unproven(summary->run, figures->metric));
}

void item_add_total_change(struct buf *out, const struct summary *summary,
                           const struct run_metric *figures)
{
    if (!item_is_unchecked(summary, figures))
        phrase_change(out, figures->metric, figures->value, figures->accepted,
                      metric_is_unproven(summary->run, figures->metric));
}
