#include "analyzers/runtime/matcher.h"

#include <assert.h>

#include "analyzers/common/mention.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/regex.h"

/* A line may mention a message before it states it. */
enum { MOST_MATCHES_IN_LINE = 8, MOST_TIMES_OVER_LIMIT = 3 };

/* "test_grow ... ", " 45%", tqdm's bar, "test_a.py .F", "test_a.py::test_b " and "ok ". */
static const char progress_pattern[] =
    "^(?:(?:\\S+\\.py )?[FEsx]*+\\.[.FEsx]*(?<=[.FE])|.{0,1000}?(?:\\.{2,}+(?!/)|…|it/s\\]|s/it\\])"
    "|\\s*\\d+%|\\S+\\.py::\\S+ |(?:ok|OK) ) *";

struct compiled_form {
    struct form form;
    struct family own_family; /* Of a signature. */
    struct regex *regex;      /* NULL for a signature without a pattern. */
    int times_over_limit;
};

const char *matcher_trigger(const struct settings *settings, size_t number)
{
    if (number < settings->signature_count)
        return settings->signatures[number].text;
    number -= settings->signature_count;
    return known_form(number) ? known_form(number)->text : NULL;
}

static struct compiled_form *compiled(struct matcher *matcher, size_t number)
{
    size_t signature_count = matcher->settings->signature_count;
    struct error err;

    if (!matcher->forms)
        matcher->forms =
            alloc_zeroed(signature_count + known_form_count(), sizeof(struct compiled_form *));
    if (matcher->forms[number])
        return matcher->forms[number];

    struct compiled_form *entry = matcher->forms[number] = alloc_zeroed(1, sizeof *entry);
    if (number < signature_count) {
        const struct signature *signature = &matcher->settings->signatures[number];

        entry->own_family = (struct family){signature->title, signature->kind, signature->advice,
                                            .is_signature = true};
        entry->form =
            (struct form){&entry->own_family, signature->text, signature->pattern, LEAD_NOT_CODE};
    } else {
        entry->form = *known_form(number - signature_count);
    }
    if (entry->form.pattern) {
        entry->regex = regex_compile(entry->form.pattern, &err);
        assert(entry->regex);
    }
    return entry;
}

/* What a logger puts before a message, as opposed to the words of a sentence. */
static bool is_label(str lead)
{
    lead = str_trim(lead);
    if (!lead.len || str_ends(lead, S("ERROR")) || str_ends(lead, S("FATAL")) ||
        str_ends(lead, S("\\n")) || str_ends(lead, S("Uncaught")) || str_eq(lead, S("E")))
        return true;
    return strchr(":]->|\"", lead.ptr[lead.len - 1]) && !str_ends(lead, S("::"));
}

static bool is_list_item(str lead)
{
    return lead.len && str_trim(lead).len <= 1 && !str_eq(str_trim(lead), S("E"));
}

/* The policy may be among the logs, or be printed into one. */
static bool is_policy_line(str text)
{
    while (str_take(&text, S(" ")) || str_take(&text, S("-")) || str_take(&text, S("{")))
        continue;
    return str_starts(text, S("title: ")) || str_starts(text, S("text: ")) ||
           str_starts(text, S("pattern: ")) || str_starts(text, S("advice: "));
}

/* Perl's manual, for one, has an "=item" for each of its messages. */
static bool is_manuals_heading(str text)
{
    return str_starts(text, S("=item ")) || pattern_take(&text, "=head%d ", NULL) ||
           str_starts(text, S("@item "));
}

/* `lead` is the part of `text` before the message, less any progress marks. */
static bool is_stated(const struct form *form, str text, str lead, str message, bool ends_traceback)
{
    /* A sentence would have left a space, so this is output that lacked its newline. */
    bool is_joined =
        form->lead == LEAD_LABEL && form->role != FORM_ECHO && lead.len &&
        (char_is_letter(lead.ptr[lead.len - 1]) || char_is_digit(lead.ptr[lead.len - 1]));

    if (is_manuals_heading(text))
        return false;
    if (form->lead == LEAD_NOT_CODE)
        return !mention_in_code(text, message) && !is_policy_line(text);
    if (form->lead == LEAD_NO_LIST && !ends_traceback && is_list_item(lead))
        return false;
    return (form->lead == LEAD_ANY || is_joined || is_label(lead)) && !mention_only(text, message);
}

/* compute-sanitizer groups digits as its locale does, and no count of bytes has a fraction. */
static bool read_dotted(str text, int64_t *number)
{
    int64_t group;

    if (!number_take(&text, number))
        return false;
    for (str digits; str_take(&text, S(".")); text = str_skip(text, 3)) {
        digits = str_head(text, 3);
        if (digits.len < 3 || !number_take(&digits, &group) || digits.len)
            return false;
        *number = number_add(number_multiply(*number, 1000), group);
    }
    return !text.len;
}

static int64_t size_of(str text)
{
    uint64_t hex;
    int64_t bytes;

    /* Go prints a size above INT64_MAX as a negative one. */
    if (str_starts(text, S("-")))
        return NUMBER_OVERFLOW;
    if (str_take(&text, S("0x")) && number_take_hex(&text, &hex))
        return (int64_t)MIN(hex, (uint64_t)NUMBER_OVERFLOW);
    return read_dotted(text, &bytes) || units_take_bytes(&text, &bytes) ? bytes : NUMBER_NONE;
}

static void read_groups(const struct compiled_form *entry, struct form_match *match)
{
    str file_line = regex_group(entry->regex, "line"), count = regex_group(entry->regex, "count");
    int64_t more_bytes = size_of(regex_group(entry->regex, "more_bytes"));

    match->bytes = size_of(str_trim(regex_group(entry->regex, "bytes")));
    match->site = regex_group(entry->regex, "site");
    if (entry->form.family->is_signature)
        return;
    if (!match->reason.len)
        match->reason = regex_group(entry->regex, "reason");
    match->id = regex_group(entry->regex, "id");
    match->victim = regex_group(entry->regex, "victim");
    match->file = regex_group(entry->regex, "file");
    number_take(&file_line, &match->file_line);
    if (count.len)
        match->count = MAX(size_of(count), 0);
    if (more_bytes > 0)
        match->bytes = number_add(match->bytes, more_bytes);
}

static enum regex_result find(const struct compiled_form *entry, str text, size_t from,
                              str *message)
{
    str literal = str_of(entry->form.text);
    bool is_first = !from;

    if (entry->regex)
        return regex_find(entry->regex, text, from, message);
    for (; from + literal.len <= text.len; from++) {
        *message = str_head(str_skip(text, from), literal.len);
        if (str_eq_nocase(*message, literal))
            return REGEX_MATCH;
    }
    /* The filter saw it, so it is in a prefix that was removed, such as the program's name. */
    *message = text;
    return is_first ? REGEX_MATCH : REGEX_NO_MATCH;
}

/* The pattern sees the line without its first `skipped` bytes. */
static bool match_text(struct compiled_form *entry, str line, size_t skipped, bool ends_traceback,
                       struct form_match *match)
{
    str text = str_skip(line, skipped);
    size_t from = 0;
    str message;

    for (int i = 0; i < MOST_MATCHES_IN_LINE && from < text.len; i++) {
        enum regex_result result = find(entry, text, from, &message);

        entry->times_over_limit += result == REGEX_OVER_LIMIT;
        if (result != REGEX_MATCH)
            return false;

        size_t start = (size_t)(message.ptr - text.ptr);
        if (is_stated(&entry->form, line, str_head(text, start), message, ends_traceback)) {
            *match = (struct form_match){&entry->form,
                                         message,
                                         str_skip(text, start),
                                         str_head(text, start),
                                         str_of(entry->form.reason),
                                         .bytes = NUMBER_NONE,
                                         .count = 1};
            if (entry->regex)
                read_groups(entry, match);
            return true;
        }
        from = start + MAX(message.len, 1);
    }
    return false;
}

/* How much of the text is a test's progress, which had no newline yet when the message came. */
static size_t progress_length(struct matcher *matcher, const struct form *form, str text)
{
    struct error err;
    str progress;

    /* Echoes start their own lines, and their few words also stand in tables with dotted leaders.
     */
    if (form->role == FORM_ECHO)
        return 0;
    if (!matcher->progress)
        matcher->progress = regex_compile(progress_pattern, &err);
    if (regex_find(matcher->progress, text, 0, &progress) != REGEX_MATCH ||
        (form->lead == LEAD_NO_LIST && str_ends(progress, S(" "))))
        return 0;
    return progress.len;
}

/*
 * These quotes are no literal's: those of one line of a stack that is logged as a JSON array, and
 * those in which Maven's Surefire repeats what the JVM itself wrote.
 */
static str without_quotes(const struct line *line)
{
    str text = str_trim_left(line->text), written = text;

    if (pattern_find(&written, "native stream in forked JVM %d. Stream '", NULL) &&
        str_take_suffix(&written, S("'.")))
        return written;
    return str_take(&text, S("\"")) && mention_precedes_logged_item(line->previous(line))
               ? text
               : line->text;
}

bool matcher_match(struct matcher *matcher, size_t number, const struct line *line,
                   bool ends_traceback, struct form_match *match, struct source *out)
{
    struct compiled_form *entry = compiled(matcher, number);
    int times_over_limit = entry->times_over_limit;

    if (times_over_limit >= MOST_TIMES_OVER_LIMIT)
        return false;

    str text = without_quotes(line);
    if (match_text(entry, text, 0, ends_traceback, match))
        return true;

    size_t progress = entry->times_over_limit > times_over_limit
                          ? 0
                          : progress_length(matcher, &entry->form, text);
    if (progress && match_text(entry, text, progress, ends_traceback, match))
        return true;
    if (entry->times_over_limit > times_over_limit)
        source_problem(
            out, PROBLEM_LIMIT, line->number,
            "the pattern of '%s' reached its match limit, so a failure may be unread; %s",
            entry->form.family->title,
            entry->form.family->is_signature
                ? "remove nested repeats from it, and start it with a literal"
                : "if this file is no log, leave it out with --exclude");
    return false;
}

void matcher_release(struct matcher *matcher)
{
    size_t count = matcher->forms ? matcher->settings->signature_count + known_form_count() : 0;

    for (size_t i = 0; i < count; i++) {
        if (matcher->forms[i])
            regex_destroy(matcher->forms[i]->regex);
        free(matcher->forms[i]);
    }
    free((void *)matcher->forms);
    regex_destroy(matcher->progress);
}
