#include "model/accepted.h"

static bool is_same_text(const char *a, const char *b)
{
    return a == b || (a && b && !strcmp(a, b));
}

bool accepted_is_same_figure(struct accepted_figure a, struct accepted_figure b)
{
    return a.metric == b.metric && is_same_text(a.sources, b.sources) &&
           is_same_text(a.subjects, b.subjects);
}

int64_t accepted_value(const struct accepted *accepted, struct accepted_figure key)
{
    VEC_EACH (const struct accepted_figure, figure, &accepted->figures) {
        if (accepted_is_same_figure(*figure, key))
            return figure->value;
    }
    return NUMBER_NONE;
}

static int by_fingerprint(const void *left, const void *right)
{
    const struct accepted_finding *a = left, *b = right;

    return COMPARE(a->cause->fingerprint, b->cause->fingerprint);
}

const struct accepted_finding *accepted_find(const struct accepted *accepted, uint64_t fingerprint)
{
    struct accepted_finding key = {&(struct cause){.fingerprint = fingerprint}};

    if (!accepted->findings.count)
        return NULL;
    return bsearch(&key, accepted->findings.items, accepted->findings.count, sizeof key,
                   by_fingerprint);
}

/* Also for a struct that starts with its name. */
static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const struct accepted_subject *accepted_find_subject(const struct accepted *accepted,
                                                     const char *name)
{
    if (!accepted->subjects.count)
        return NULL;
    return bsearch((const void *)&name, accepted->subjects.items, accepted->subjects.count,
                   sizeof(struct accepted_subject), by_name);
}

const struct accepted_subject_figure *
accepted_subject_figure(const struct accepted_subject *subject, const struct metric *metric,
                        const char *method)
{
    for (size_t i = 0; i < subject->figure_count; i++) {
        if (subject->figures[i].metric == metric &&
            is_same_text(subject->figures[i].method, method))
            return &subject->figures[i];
    }
    return NULL;
}

const struct accepted_share *accepted_shares_of(const struct accepted_finding *finding,
                                                size_t subject, size_t *count)
{
    size_t low = 0, high = finding->share_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (finding->shares[middle].subject < subject)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < finding->share_count && finding->shares[high].subject == subject)
        high++;
    *count = high - low;
    return *count ? &finding->shares[low] : NULL;
}

void accepted_sort_findings(struct accepted *accepted)
{
    vec_sort(&accepted->findings, by_fingerprint);
}

static int by_subject_and_case(const void *left, const void *right)
{
    const struct accepted_share *a = left, *b = right;
    int order = COMPARE(a->subject, b->subject);

    if (!order)
        order = str_compare(str_of(a->case_name), str_of(b->case_name));
    if (!order)
        order = COMPARE(a->amount.bytes, b->amount.bytes);
    return order ? order : COMPARE(a->amount.count, b->amount.count);
}

void shares_sort(struct accepted_share *shares, size_t count)
{
    sort_items(shares, count, sizeof *shares, by_subject_and_case);
}

int instance_by_name(const void *left, const void *right)
{
    return strcmp(((const struct instance *)left)->name, ((const struct instance *)right)->name);
}

struct names names_of(const char **items, size_t count)
{
    struct names names = {items};

    sort_items((void *)items, count, sizeof *items, by_name);
    for (size_t i = 0; i < count; i++) {
        if (!i || strcmp(items[i], items[names.count - 1]) != 0)
            items[names.count++] = items[i];
    }
    return names;
}

bool names_has(struct names names, const char *name)
{
    return names.count && bsearch((const void *)&name, (const void *)names.items, names.count,
                                  sizeof name, by_name);
}

void accepted_release(struct accepted *accepted)
{
    vec_release(&accepted->tools);
    vec_release(&accepted->figures);
    vec_release(&accepted->findings);
    vec_release(&accepted->subjects);
    vec_release(&accepted->fixes);
    map_release(&accepted->logs_by_metric);
    accepted->exists = false;
}
