#include "model/accepted.h"

int64_t accepted_value(const struct accepted *accepted, const struct metric *metric,
                       const char *sources)
{
    VEC_EACH (const struct accepted_figure, figure, &accepted->figures) {
        if (figure->metric == metric && str_eq(str_of(figure->sources), str_of(sources)))
            return figure->value;
    }
    return NUMBER_NONE;
}

static int by_fingerprint(const void *left, const void *right)
{
    const struct accepted_finding *a = left, *b = right;

    return COMPARE(a->cause->fingerprint, b->cause->fingerprint);
}

const struct accepted_finding *accepted_find(const struct accepted *accepted,
                                             const struct cause *cause)
{
    struct accepted_finding key = {cause};

    if (!accepted->findings.count)
        return NULL;
    return bsearch(&key, accepted->findings.items, accepted->findings.count, sizeof key,
                   by_fingerprint);
}

void accepted_sort(struct accepted *accepted)
{
    vec_sort(&accepted->findings, by_fingerprint);
}

void accepted_release(struct accepted *accepted)
{
    vec_release(&accepted->tools);
    vec_release(&accepted->figures);
    vec_release(&accepted->findings);
}
