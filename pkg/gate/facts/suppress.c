/* Finds the suppression of each entry. Each name and each cause is matched against the globs once.
 */
#include "base/hash.h"
#include "gate/facts/steps.h"

/* A run of `matcher.matches`. */
struct span {
    size_t first, count;
};

struct suppression_matcher {
    struct arena *scratch;
    const struct suppression *all;
    VEC(size_t) with_globs; /* Those in force, by their place in `all`. */
    struct map by_fingerprint;
    size_t *next_with_fingerprint;
    VEC(size_t) matches;
    VEC(struct span) spans;
    struct map span_by_key; /* Of a name's address, or of a cause's identity. */
};

static bool find_span(struct suppression_matcher *matcher, uint64_t key, struct span *span)
{
    size_t index = map_get(&matcher->span_by_key, key);

    *span = index < matcher->spans.count ? matcher->spans.items[index]
                                         : (struct span){matcher->matches.count};
    return index < matcher->spans.count;
}

static struct span keep_span(struct suppression_matcher *matcher, uint64_t key, struct span span)
{
    span.count = matcher->matches.count - span.first;
    map_put(&matcher->span_by_key, key, matcher->spans.count);
    vec_push(&matcher->spans, span);
    return span;
}

static struct span matches_of_name(struct suppression_matcher *matcher, const char *name,
                                   bool is_path)
{
    uint64_t key = hash_int((uintptr_t)name, is_path);
    struct span span = {0};

    if (!name || find_span(matcher, key, &span))
        return span;

    const char *base_name = is_path ? str_base_name(str_of(name)).ptr : name;
    VEC_EACH (const size_t, index, &matcher->with_globs) {
        const struct policy_glob *glob = &matcher->all[*index].match;

        if (policy_glob_matches(glob, name) ||
            (base_name != name && policy_glob_matches(glob, base_name)))
            vec_push(&matcher->matches, *index);
    }
    return keep_span(matcher, key, span);
}

struct spans {
    VEC(struct span) list;
};

static void add_frame_matches(struct suppression_matcher *matcher, const struct frame *frame,
                              struct spans *out)
{
    vec_push(&out->list, matches_of_name(matcher, frame->function, false));
    vec_push(&out->list, matches_of_name(matcher, frame->file, true));
    vec_push(&out->list, matches_of_name(matcher, frame->module, true));
}

static struct span matches_of_cause(struct suppression_matcher *matcher, const struct cause *cause)
{
    uint64_t key = cause_identity(cause);
    struct spans names = {0};
    struct span span;
    str fault;

    if (find_span(matcher, key, &span))
        return span;
    vec_push(&names.list, matches_of_name(matcher, cause->title, false));
    /* A title may also be known by the wrapper that the blame passes over. */
    if (cause_wrapper_count(cause) && str_cut_last(str_of(cause->title), S(" in "), &fault, NULL))
        vec_push(&names.list,
                 matches_of_name(matcher,
                                 text_format(matcher->scratch, "%.*s in %s", STR_ARG(fault),
                                             cause->top.frames->function),
                                 false));
    add_frame_matches(matcher, &cause->blame, &names);
    for (size_t i = 0; i < cause->stack_count; i++) {
        for (size_t k = 0; k < cause->stacks[i].frame_count; k++)
            add_frame_matches(matcher, &cause->stacks[i].frames[k], &names);
    }
    span.first = matcher->matches.count;
    VEC_EACH (const struct span, name, &names.list) {
        for (size_t i = name->first; i < name->first + name->count; i++) {
            size_t index = matcher->matches.items[i];

            vec_push(&matcher->matches, index);
        }
    }
    vec_release(&names.list);
    return keep_span(matcher, key, span);
}

/* One by its fingerprint comes first, and then the policy's first glob. */
static void suppress(struct suppression_matcher *matcher, struct entry *entry, bool *is_used)
{
    const struct cause *cause = entry->occurrence->cause;
    struct span span =
        matcher->with_globs.count ? matches_of_cause(matcher, cause) : (struct span){0};
    size_t found = MAP_ABSENT;

    for (size_t i = span.first; i < span.first + span.count; i++) {
        size_t index = matcher->matches.items[i];

        if (scope_has_entry(&matcher->all[index].scope, entry)) {
            is_used[index] = true;
            found = MIN(found, index);
        }
    }
    for (size_t index = map_get(&matcher->by_fingerprint, cause->fingerprint); index != MAP_ABSENT;
         index = matcher->next_with_fingerprint[index]) {
        if (scope_has_entry(&matcher->all[index].scope, entry)) {
            is_used[found = index] = true;
            break;
        }
    }
    entry->suppression = found == MAP_ABSENT ? NULL : &matcher->all[found];
}

static void prepare(struct suppression_matcher *matcher, struct facts *facts, size_t count)
{
    matcher->all = facts->terms->policy->suppressions.items;
    matcher->next_with_fingerprint = arena_new(&facts->scratch, size_t, count);
    for (size_t i = count; i--;) {
        const struct suppression *suppression = &matcher->all[i];

        if (terms_has_expired(facts->terms, suppression))
            continue;
        if (suppression->match.text) {
            vec_push(&matcher->with_globs, i);
        } else {
            matcher->next_with_fingerprint[i] =
                map_get(&matcher->by_fingerprint, suppression->fingerprint);
            map_put(&matcher->by_fingerprint, suppression->fingerprint, i);
        }
    }
}

void suppress_entries(struct facts *facts)
{
    size_t count = facts->terms->policy->suppressions.count;
    bool *is_used = arena_new(&facts->scratch, bool, count);
    struct suppression_matcher matcher = {&facts->scratch};

    facts->is_suppression_used = is_used;
    if (!count)
        return;
    prepare(&matcher, facts, count);
    VEC_EACH (struct entry, entry, &facts->entries)
        suppress(&matcher, entry, is_used);
    vec_release(&matcher.with_globs);
    vec_release(&matcher.matches);
    vec_release(&matcher.spans);
    map_release(&matcher.by_fingerprint);
    map_release(&matcher.span_by_key);
}
