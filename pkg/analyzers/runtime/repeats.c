#include "analyzers/runtime/repeats.h"

#include "base/hash.h"
#include "base/number.h"

#define SWAP(type, a, b)                                                                           \
    do {                                                                                           \
        type kept = (a);                                                                           \
        (a) = (b);                                                                                 \
        (b) = kept;                                                                                \
    } while (0)

static size_t frame_count(const struct incident *incident)
{
    return incident->record.traces[0].frames.count;
}

static bool has_other_stack(const struct incident *a, const struct incident *b)
{
    for (size_t i = 0; i < MIN(frame_count(a), frame_count(b)); i++) {
        const struct frame *left = &a->record.traces[0].frames.items[i];
        const struct frame *right = &b->record.traces[0].frames.items[i];

        if (left->line != right->line ||
            (left->function && right->function && strcmp(left->function, right->function) != 0))
            return true;
    }
    return false;
}

static bool has_other_victim(const struct incident *a, const struct incident *b)
{
    if (a->kill.sure_count && b->kill.sure_count)
        return a->kill.keys[0] != b->kill.keys[0];
    return a->site.len && b->site.len && !str_eq(buf_str(&a->site), buf_str(&b->site));
}

/* A job's runner and systemd repeat a kill in their own words. */
static bool has_same_subject(const struct incident *first, const struct incident *next)
{
    bool has_echo = first->role == FORM_ECHO || next->role == FORM_ECHO;

    if ((first->test && next->test && first->test != next->test) ||
        (!first->is_in_span && next->is_in_span && next->role != FORM_ECHO))
        return false;
    if (first->family != next->family)
        return first->family->killed && next->family->spans_writers && next->family->killed &&
               (next->role == FORM_ECHO || first->family->killed == KILLED_COMPILER ||
                (next->family->killed == KILLED_UNIT && first->family->killed != KILLED_UNPAIRED));
    if (has_other_victim(first, next))
        return false;
    if (first->writer != next->writer && !first->family->spans_writers)
        return false;
    return str_eq(buf_str(&first->reason), buf_str(&next->reason)) ||
           (has_echo && !(first->role == FORM_ECHO ? first : next)->reason.len);
}

static bool is_sequel(const struct incident *first, const struct incident *next)
{
    return first->sequel == SEQUEL_THROWN || (first->sequel == SEQUEL_CAUSE && next->is_cause);
}

static bool is_retold(const struct incident *first, const struct incident *next)
{
    const struct family *family = next->family;

    if (first->family != family)
        return true;
    if (!family->lines_apart || next->record.line - first->last_line > family->lines_apart ||
        (first->identity && next->identity && first->identity != next->identity))
        return false;
    /* Ranks fail together at different places, and are known by the size that they ask for. */
    if (family->spans_writers)
        return first->bytes == next->bytes &&
               (first->bytes != NUMBER_NONE || family == &torch_family ||
                !has_other_stack(first, next));
    return !(first->is_fatal && next->is_fatal) && !has_other_stack(first, next);
}

static void absorb_names(struct incident *first, struct incident *next)
{
    if (!first->identity)
        first->identity = next->identity;
    if (!first->site.len)
        SWAP(struct buf, first->site, next->site);
    if (next->kill.sure_count > first->kill.sure_count)
        first->kill = next->kill;
}

/* The better informed of the two gives each part. */
static void absorb(struct incident *first, struct incident *next)
{
    bool replaces = (first->role == FORM_ECHO && next->role != FORM_ECHO) || is_sequel(first, next);

    if (frame_count(next) && (replaces || !frame_count(first)))
        SWAP(struct trace, first->record.traces[0], next->record.traces[0]);
    if (replaces) {
        SWAP(struct buf, first->reason, next->reason);
        first->role = next->role;
        first->sequel = next->sequel;
        first->teller = next->teller;
    }
    if (first->bytes == NUMBER_NONE || (first->family == &torch_family &&
                                        torch_cause(&next->torch) && !torch_cause(&first->torch))) {
        first->bytes = next->bytes;
        first->torch = next->torch;
    }
    if (first->family == next->family)
        absorb_names(first, next);
    /* The lines that name the process follow the second line of a crash report. */
    if (first->is_fatal)
        first->superseded_by = next->superseded_by;
    first->is_fatal |= next->is_fatal;
    first->last_line = next->last_line;
    incident_release(next);
}

static struct incident *find_repeated(struct repeats *repeats, const struct incident *next)
{
    for (size_t age = 1; age <= MIN(repeats->count, OPEN_INCIDENTS); age++) {
        struct incident *first = &repeats->open[(repeats->count - age) % OPEN_INCIDENTS];
        /* Maven and Gradle have their last word when the whole build has ended. */
        bool is_last_word = next->role == FORM_ECHO && next->family->stack == STACK_JAVA;

        if ((next->record.line - first->last_line > LINES_FAR && !is_last_word) ||
            !has_same_subject(first, next))
            continue;
        if (first->role == FORM_ECHO || next->role == FORM_ECHO || is_sequel(first, next))
            return first;
        if (is_retold(first, next))
            return first->teller != next->teller && map_add(&first->other_tellers, next->teller)
                       ? first
                       : NULL;
    }
    return NULL;
}

static void close_incident(struct repeats *repeats, struct incident *incident, struct source *out)
{
    if (incident->test && incident->is_fatal && !incident->family->killed)
        vec_push(&repeats->deaths_in_tests, *incident);
    else
        incident_report(incident, &repeats->reporter, out);
}

void repeats_add(struct repeats *repeats, struct incident *incident, struct source *out)
{
    /* A try that is followed by another must not stand for the last. */
    if (!incident->family || incident->excuse) {
        incident_report(incident, &repeats->reporter, out);
        return;
    }

    size_t *without_summary = &repeats->without_summary[incident->family->stack == STACK_JAVA];
    /* A summary is often cut short, and then reads as another family than the failure's. */
    if (incident->role == FORM_SUMMARY && *without_summary) {
        (*without_summary)--;
        incident_release(incident);
        return;
    }

    struct incident *first =
        incident->role == FORM_SUMMARY ? NULL : find_repeated(repeats, incident);
    if (first) {
        absorb(first, incident);
        return;
    }

    struct incident *oldest = &repeats->open[repeats->count++ % OPEN_INCIDENTS];
    *without_summary +=
        incident->role != FORM_SUMMARY && incident->family->kind == KIND_OOM && !incident->is_fatal;
    close_incident(repeats, oldest, out);
    *oldest = *incident;
    *incident = (struct incident){0};
}

/* "DeathTest" is GoogleTest's name for suites whose children are meant to die. */
static bool is_meant_to_die(const struct test_try *test)
{
    bool is_death_test = test->is_case && test->end == END_PASSED &&
                         str_contains(str_of(test->name), S("DeathTest"));

    return is_death_test || test->is_expected || (test->process && is_meant_to_die(test->process));
}

void repeats_finish(struct repeats *repeats, struct source *out)
{
    for (size_t i = 0; i < OPEN_INCIDENTS; i++)
        close_incident(repeats, &repeats->open[(repeats->count + i) % OPEN_INCIDENTS], out);
    VEC_EACH (struct incident, death, &repeats->deaths_in_tests) {
        /* Of a runner's copies of the test, the JUnit file may not say that it was expected. */
        uint64_t key =
            hash_str(hash_str(0, str_of(death->family->title)), str_of(death->test->name));

        if (is_meant_to_die(death->test)) {
            death->excuse = "In a test that is meant to fail: ";
            source_supersede(out, key);
        } else if (!death->superseded_by && death->test->name) {
            death->superseded_by = key;
        }
        incident_report(death, &repeats->reporter, out);
    }
    vec_release(&repeats->deaths_in_tests);
}
