#include "report/summary/titles.h"

#include <inttypes.h>

#include "base/hash.h"

enum { FRAMES_OF_A_FAULT = 3 };

/* In the order in which they are tried. The last always tells findings apart. */
enum addition { ADD_CALLER, ADD_TWO_CALLERS, ADD_FILE, ADD_SUBJECT, ADD_TOOL, ADD_FINGERPRINT };

static const char *title_at(const struct place *place)
{
    return place->occurrence->cause->title;
}

static int largest_cause_first(const void *left, const void *right)
{
    const struct listed_cause *a = left, *b = right;
    enum finding_kind kind = a->first->occurrence->cause->kind;
    int order = COMPARE(amount_size(kind, b->amount), amount_size(kind, a->amount));

    return order ? order : COMPARE(a->first, b->first);
}

static str take_clause(str *title)
{
    str clause = *title;

    if (!str_cut(clause, S(", "), &clause, title))
        *title = (str){0};
    return clause;
}

static bool has_clause(const char *title, str clause)
{
    for (str rest = str_of(title); rest.len;) {
        if (str_eq(take_clause(&rest), clause))
            return true;
    }
    return false;
}

/* The clauses of the title that all the causes have, or else the others. May be empty. */
static const char *clauses_of(struct arena *arena, const struct listed_finding *listed,
                              const char *title, bool are_shared)
{
    struct buf clauses = {0};

    for (str rest = str_of(title); rest.len;) {
        str clause = take_clause(&rest);
        bool is_shared = true;

        for (size_t i = 0; is_shared && i < listed->cause_count; i++)
            is_shared = has_clause(title_at(listed->causes[i].first), clause);
        if (is_shared == are_shared)
            buf_printf(&clauses, "%s%.*s", clauses.len ? ", " : "", STR_ARG(clause));
    }

    const char *kept = arena_str(arena, str_of(buf_cstr(&clauses))).ptr;
    buf_release(&clauses);
    return kept;
}

static void name_causes(struct arena *arena, struct listed_finding *listed,
                        struct listed_cause *causes)
{
    const char *title = title_at(causes->first), *shared = clauses_of(arena, listed, title, true);
    str rest = str_of(title);
    bool start_alike = has_clause(shared, take_clause(&rest));

    listed->title = start_alike ? shared : title;
    for (size_t i = 0; i < MIN(listed->cause_count, MOST_NAMED_CAUSES); i++) {
        const char *own = clauses_of(arena, listed, title_at(causes[i].first), false);

        causes[i].name = start_alike && *own ? own : title_at(causes[i].first);
    }
}

void titles_count_causes(struct summary *summary, struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    VEC(struct listed_cause) causes = {0};
    struct map index_of = {0};

    for (size_t i = 0; finding->place_count > 1 && i < finding->place_count; i++) {
        const struct place *place = &finding->places[i];
        size_t index = map_intern(&index_of, hash_str(0, str_of(title_at(place))), causes.count);

        if (index >= causes.count)
            vec_push(&causes, (struct listed_cause){place});
        amount_add(&causes.items[index].amount,
                   (struct amount){place->occurrence->count, place->occurrence->bytes});
    }
    if (causes.count > 1) {
        vec_sort(&causes, largest_cause_first);

        struct listed_cause *kept =
            arena_copy(&summary->arena, causes.items, causes.count, sizeof *kept);
        listed->causes = kept;
        listed->cause_count = causes.count;
        name_causes(&summary->arena, listed, kept);
    }
    vec_release(&causes);
    map_release(&index_of);
}

static uint64_t fault_key(const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    const struct cause *cause = finding->cause;
    uint64_t key = hash_int(hash_int(cause->kind, finding->status), (uint64_t)cause->blame.line);

    key = hash_int(key, finding->fails * 2U + listed->is_over_budget);
    for (size_t i = 0; i < MIN(cause->top.frame_count, FRAMES_OF_A_FAULT); i++) {
        key = hash_str(key, str_of(cause->top.frames[i].function));
        key = hash_str(key, str_of(cause->top.frames[i].file));
    }
    return key;
}

static bool has_several_tools(const struct summary *summary)
{
    VEC_EACH (const struct listed_finding, listed, &summary->findings) {
        if (listed->finding->cause->tool != summary->findings.items->finding->cause->tool)
            return true;
    }
    return false;
}

static bool add_twin(struct arena *arena, struct listed_finding *first,
                     const struct listed_finding *twin)
{
    for (; first->finding->cause->tool != twin->finding->cause->tool; first = first->twin) {
        if (!first->twin) {
            first->twin = arena_copy(arena, twin, 1, sizeof *twin);
            return true;
        }
    }
    return false;
}

void titles_join_twins(struct summary *summary)
{
    struct listed_finding *list = summary->findings.items;
    struct map first_of = {0};
    size_t kept = 0;

    if (!has_several_tools(summary))
        return;
    VEC_EACH (const struct listed_finding, listed, &summary->findings) {
        const struct cause *cause = listed->finding->cause;
        bool has_line = cause->top.frame_count && cause->blame.line;
        size_t first = has_line ? map_intern(&first_of, fault_key(listed), kept) : kept;

        if (first == kept || !add_twin(&summary->arena, &list[first], listed))
            list[kept++] = *listed;
    }
    summary->findings.count = kept;
    map_release(&first_of);
}

/* Returns false if the finding has nothing of this sort. */
static bool set_title(struct buf *title, const struct listed_finding *listed,
                      enum addition addition)
{
    const struct finding *finding = listed->finding;
    const struct cause *cause = finding->cause;
    const struct subject *subject = finding->place_count ? finding->places->subject : NULL;
    const char *caller = cause_caller(cause, 1);
    size_t length = strlen(listed->title);

    buf_set(title, str_of(listed->title));
    if (addition == ADD_CALLER && caller)
        buf_printf(title, ", called by %s", caller);
    else if (addition == ADD_TWO_CALLERS && cause_caller(cause, 2))
        buf_printf(title, ", called by %s from %s", caller, cause_caller(cause, 2));
    else if (addition == ADD_FILE && cause->blame.file)
        buf_printf(title, " (%.*s)", STR_ARG(str_base_name(str_of(cause->blame.file))));
    else if (addition == ADD_SUBJECT && subject)
        buf_printf(title, " (%s)", subject->name);
    else if (addition == ADD_TOOL)
        buf_printf(title, " (%s)", cause->tool->title);
    else if (addition == ADD_FINGERPRINT)
        buf_printf(title, " (%08" PRIx64 ")", cause->fingerprint >> 32);
    return title->len > length;
}

static void count_use(struct map *uses, str title)
{
    uint64_t key = hash_str(0, title);

    if (!map_add(uses, key))
        map_put(uses, key, 2);
}

static bool is_shared(const struct map *uses, str title)
{
    return map_get(uses, hash_str(0, title)) == 2;
}

struct unclear {
    VEC(struct listed_finding *) list;
};

/* Keeps in the list those that this addition does not tell apart. */
static void try_addition(struct summary *summary, struct unclear *unclear, enum addition addition,
                         struct map *uses)
{
    struct buf title = {0};
    size_t kept = 0;

    VEC_EACH (struct listed_finding *const, listed, &unclear->list) {
        if (set_title(&title, *listed, addition))
            count_use(uses, buf_str(&title));
    }
    VEC_EACH (struct listed_finding *const, listed, &unclear->list) {
        if (set_title(&title, *listed, addition) &&
            (addition == ADD_FINGERPRINT || !is_shared(uses, buf_str(&title))))
            (*listed)->title = arena_str(&summary->arena, buf_str(&title)).ptr;
        else
            unclear->list.items[kept++] = *listed;
    }
    unclear->list.count = kept;
    buf_release(&title);
}

void titles_tell_apart(struct summary *summary)
{
    struct unclear unclear = {0};
    struct map uses = {0};

    VEC_EACH (const struct listed_finding, listed, &summary->findings)
        count_use(&uses, str_of(listed->title));
    VEC_EACH (struct listed_finding, listed, &summary->findings) {
        if (is_shared(&uses, str_of(listed->title)) || name_is_of_lambda(listed->title))
            vec_push(&unclear.list, listed);
    }
    for (enum addition addition = 0; addition <= ADD_FINGERPRINT; addition++)
        try_addition(summary, &unclear, addition, &uses);
    vec_release(&unclear.list);
    map_release(&uses);
}
