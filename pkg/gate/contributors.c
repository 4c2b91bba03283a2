#include "gate/contributors.h"

enum { LONGEST_NAME_IN_A_SENTENCE = 200 };

void contributors_offer(struct contributors *contributors, const struct metric *metric,
                        struct contributor offered)
{
    if (metric && offered.value < (metric->combine != COMBINE_MIN))
        return;
    contributors->count++;
    for (size_t i = 0; offered.name && i < TOP_CONTRIBUTORS; i++) {
        struct contributor held = contributors->top[i];

        if (!held.name || (metric && metric_exceeds(metric, offered.value, held.value))) {
            for (size_t k = TOP_CONTRIBUTORS - 1; k > i; k--)
                contributors->top[k] = contributors->top[k - 1];
            contributors->top[i] = offered;
            return;
        }
    }
}

/* Two leaks in one allocation helper have one title, and only their callers differ. */
static const char *telling_caller(const struct contributors *contributors, size_t place)
{
    const struct contributor *contributor = &contributors->top[place];

    for (size_t i = 0; contributor->cause && i < MIN(contributors->count, TOP_CONTRIBUTORS); i++) {
        if (i != place && !strcmp(contributors->top[i].name, contributor->name))
            return cause_caller(contributor->cause, 1);
    }
    return NULL;
}

const char *contributors_text(struct arena *arena, const struct contributors *contributors,
                              const struct metric *metric, const char *quote)
{
    size_t shown = MIN(contributors->count, TOP_CONTRIBUTORS);
    struct buf text = {0};

    for (size_t i = 0; i < shown; i++) {
        const char *joint = !i ? "" : i + 1 == contributors->count ? " and " : ", ";
        const char *caller = telling_caller(contributors, i);

        buf_printf(&text, "%s%s%.*s", joint, quote, LONGEST_NAME_IN_A_SENTENCE,
                   contributors->top[i].name);
        if (caller)
            buf_printf(&text, ", called by %.*s", LONGEST_NAME_IN_A_SENTENCE, caller);
        buf_add(&text, str_of(quote));
        if (metric)
            buf_printf(&text, " (%s)", metric_figure(metric, contributors->top[i].value).text);
    }
    if (shown < contributors->count)
        buf_printf(&text, " and %s more", units_count((int64_t)(contributors->count - shown)).text);

    const char *kept = text_clean(arena, buf_str(&text));
    buf_release(&text);
    return kept;
}
