#include "analyzers/runtime/incident.h"

#include "analyzers/common/line_time.h"
#include "analyzers/runtime/retries.h"
#include "analyzers/runtime/surefire.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/pattern.h"

enum { LONGEST_SITE = 200, LONGEST_QUOTE = 200, LONGEST_LOGGER = 40 };

/* The letters before the message, since one logger's times and PIDs differ from line to line. */
static uint64_t hash_logger(uint64_t hash, str lead)
{
    lead = str_head(lead, LONGEST_LOGGER);
    for (size_t i = 0; i < lead.len; i++) {
        if (char_is_letter(lead.ptr[i]))
            hash = hash_int(hash, (uint64_t)lead.ptr[i]);
    }
    return hash;
}

static void read_torch(struct incident *incident, const struct form_match *match)
{
    enum { BY_LOG, BY_EXCEPTION, BY_PYTEST, BY_RAY };
    uint64_t teller = str_contains(match->rest, S("x across cluster]")) ? BY_RAY
                      : str_starts(str_trim_left(match->lead), S("E ")) ? BY_PYTEST
                      : str_contains(match->lead, S("Error: "))         ? BY_EXCEPTION
                                                                        : BY_LOG;

    incident->torch = torch_read_figures(match->rest, match->bytes);
    incident->bytes = incident->torch.requested;
    incident->teller = hash_int(teller, (uint64_t)incident->torch.device);
}

/* Threads fail one after another with the same words, so each line is a failure of its own. */
static void read_java(struct incident *incident, const struct form_match *match)
{
    /* Only Maven says it again, at the end of the build. */
    incident->teller = str_starts(match->lead, S("[ERROR] "));
    incident->is_cause = str_contains(match->lead, S("Caused by: "));
    if (str_ends(match->lead, S("Exception: ")) || str_ends(match->lead, S("Error: ")))
        incident->sequel = SEQUEL_CAUSE;
}

/* Kubernetes ends names with letters that are no vowels, and systemd with numbers. */
static bool is_generated(str word)
{
    enum { SHORTEST_SUFFIX = 5 };
    bool has_vowel = false;

    for (size_t i = 0; i < word.len; i++) {
        if (char_is_digit(word.ptr[i]))
            return true;
        has_vowel |= strchr("aeiouy", word.ptr[i]) != NULL;
    }
    return !has_vowel && word.len >= SHORTEST_SUFFIX;
}

/* The site of "indexer-5d8f7-xk2pq" or "indexer@3.service" is "indexer", in every run. */
static void read_kill(struct incident *incident, const struct form_match *match,
                      const struct line *line)
{
    enum killed what = incident->family->killed;
    str site = str_head(match->site, LONGEST_SITE);

    site = str_take_field(&site, '@');
    if (what == KILLED_UNIT && !str_take_suffix(&site, S(".service")))
        str_take_suffix(&site, S(".scope"));
    buf_set(&incident->site, str_take_field(&site, '-'));
    while (site.len) {
        str word = str_take_field(&site, '-');

        if (!is_generated(word))
            buf_printf(&incident->site, "-%.*s", STR_ARG(word));
    }
    if (what != KILLED_UNPAIRED)
        incident->kill = killed_by_witness(
            what, what == KILLED_COMPILER ? match->reason : match->victim, line_time(line));
}

/* "FAILED tests/test_grid.py::test_big - MemoryError" */
static bool is_pytest_summary(str lead)
{
    lead = str_trim_left(lead);
    return (str_starts(lead, S("FAILED ")) || str_starts(lead, S("ERROR "))) &&
           pattern_find(&lead, ".py%s - ", NULL);
}

static enum form_role role_of(const struct form_match *match)
{
    if (match->form->family->is_signature || role_sums_up(match->form->role))
        return match->form->role;
    if (is_pytest_summary(match->lead))
        return FORM_SUMMARY;
    /* Android's crash report repeats the last words of the process. */
    return str_contains(match->lead, S("Abort message: ")) ? FORM_ECHO : match->form->role;
}

struct incident incident_of(const struct form_match *match, size_t number, const struct line *line,
                            const struct source *source)
{
    const struct family *family = match->form->family;
    struct incident incident = {
        family,
        role_of(match),
        {line->number},
        .bytes = match->bytes,
        .count = match->count,
        .writer = line->origin,
        .identity = match->id.len ? hash_str(hash_str(0, str_of(family->title)), match->id) : 0,
        .test = source_test_of(source, line->origin),
        .teller = hash_logger(number, match->lead),
        .last_line = line->number,
        /* Only std::terminate prints "what():". */
        .is_fatal = match->form->role == FORM_FATAL || family->killed ||
                    str_contains(str_head(line->text, LONGEST_LOGGER), S("what():  ")),
    };

    if (family->kind == KIND_OOM && !family->is_signature && !incident.is_fatal &&
        retries_announced(line))
        incident.excuse = "Tried again: ";
    buf_set(&incident.reason, match->reason);
    if (family->killed)
        read_kill(&incident, match, line);
    else
        buf_set(&incident.site, str_head(str_trim(match->site), LONGEST_SITE));
    if (family == &torch_family)
        read_torch(&incident, match);
    else if (family->stack == STACK_JAVA)
        read_java(&incident, match);
    if (family->killed || family->is_signature)
        record_add_detail(&incident.record, str_head(match->rest, LONGEST_QUOTE));
    if (family->stack)
        record_open_stack(&incident.record,
                          family->kind == KIND_LEAK ? "Allocated at" : "Failed at");
    if (match->file.len)
        trace_add(&incident.record.traces[0], S(""), match->file, match->file_line, S(""));
    incident.teller = hash_int(incident.teller, line->origin);
    return incident;
}

/* A leak of unknown size adds to no metric, so that no budget can excuse it. */
static struct measure measure_of(const struct incident *incident, const struct tool *tool)
{
    enum finding_kind kind = incident->family->kind;

    if (kind == KIND_NOTE || (kind == KIND_LEAK && incident->bytes == NUMBER_NONE))
        return (struct measure){0};
    if (kind == KIND_LEAK)
        return (struct measure){&tool->metrics[RUNTIME_LEAKED], incident->bytes};
    return (struct measure){&tool->metrics[kind == KIND_OOM ? RUNTIME_OOMS : RUNTIME_ERRORS],
                            incident->count};
}

/* A signature has no stack, and its site is all the place there is. */
static void report_signature(struct incident *incident, const char *title,
                             struct occurrence occurrence, struct source *out)
{
    struct cause *cause = &occurrence.cause;

    cause->fingerprint = hash_str(cause_seed(cause->tool, cause->kind, 1), str_of(title));
    cause->is_coarse = cause->kind == KIND_OOM && !incident->site.len;
    cause->title = title;
    cause->detail = buf_cstr(&incident->record.detail);
    cause->blame.function = buf_cstr(&incident->site);
    occurrence.line = incident->record.line;
    source_add(out, &occurrence);
}

void incident_report(struct incident *incident, struct incident_reporter *reporter,
                     struct source *out)
{
    const struct family *family = incident->family;
    struct buf what = {0}, *detail = &incident->record.detail;

    if (!incident->is_in_span) {
        incident_release(incident);
        return;
    }

    struct occurrence occurrence = {
        {family->tool ? family->tool : reporter->tool, family->kind, .advice = family->advice},
        .count = incident->count,
        .bytes = incident->bytes == NUMBER_OVERFLOW ? 0 : MAX(incident->bytes, 0),
        .adds = {measure_of(incident, reporter->tool)},
        .identity = incident->identity,
        .superseded_by = incident->superseded_by,
        .is_fatal = incident->is_fatal,
        .kill = incident->kill.witness ? &incident->kill : NULL};
    if (incident->excuse) {
        occurrence = (struct occurrence){{reporter->tool, KIND_NOTE}, .count = 1};
        buf_add(&what, str_of(incident->excuse));
    }
    buf_add(&what, str_of(family->title));
    if (incident->reason.len)
        buf_printf(&what, " (%s)", buf_cstr(&incident->reason));
    if (incident->site.len)
        buf_printf(&what, " in %s", buf_cstr(&incident->site));
    if (family->kind == KIND_OOM && incident->bytes != NUMBER_NONE)
        buf_printf(detail, "%sA request for %s failed.", detail->len ? " " : "",
                   incident->bytes == NUMBER_OVERFLOW ? "an absurd size"
                                                      : units_bytes(incident->bytes).text);
    if (family == &torch_family && !incident->excuse) {
        const char *advice = torch_describe(&incident->torch, detail);

        occurrence.cause.advice = advice ? advice : family->advice;
        torch_add_row(&reporter->torch_table, incident->record.line, buf_str(&incident->reason),
                      &incident->torch, out);
    }
    if (incident->is_outermost_first)
        trace_reverse(&incident->record.traces[0]);
    if (family->stack == STACK_JAVA)
        surefire_join_copies(&occurrence, buf_str(&what), out);
    if (family->is_signature)
        report_signature(incident, buf_cstr(&what), occurrence, out);
    else
        record_report(&incident->record, buf_str(&what), reporter->wrappers, occurrence, out);
    buf_release(&what);
    incident_release(incident);
}

void incident_release(struct incident *incident)
{
    record_release(&incident->record);
    buf_release(&incident->reason);
    buf_release(&incident->site);
    map_release(&incident->other_tellers);
    *incident = (struct incident){0};
}
