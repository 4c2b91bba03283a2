#include "scan/scanner.h"

void scanner_start(struct scanner *scanner, const struct scan_setup *setup, struct source *source,
                   str head)
{
    *scanner = (struct scanner){.dispatch = {.setup = setup, .source = source}};
    for (size_t i = 0; i < setup->count; i++) {
        if (setup->analyzers[i]->claims && setup->analyzers[i]->claims(head))
            scanner->binary_taker = i + 1;
        if (setup->analyzers[i]->inspect)
            setup->analyzers[i]->inspect(head, source);
        if (setup->analyzers[i]->wakes && setup->analyzers[i]->wakes(head)) {
            dispatch_state(&scanner->dispatch, i);
            scanner->dispatch.awake |= 1U << i;
        }
    }
    scanner->is_enveloped = envelope_is_in(head);
}

static void report_overlong_line(struct scanner *scanner)
{
    source_problem(scanner->dispatch.source, PROBLEM_LIMIT, scanner->dispatch.line_feeds + 1,
                   "a line is longer than %d MiB, and was not read; if this file is no log, leave "
                   "it out with --exclude",
                   SCANNER_LONGEST_LINE_BYTES >> 20);
}

static str without_escapes(struct scanner *scanner, str text, struct survey survey)
{
    if (!survey.has_escape)
        return text;
    scanner->without_escapes.len = 0;
    scrub_escapes(&scanner->without_escapes, text);
    return buf_str(&scanner->without_escapes);
}

static void take_scrubbed(struct scanner *scanner, str text, struct survey survey,
                          const struct preview *preview)
{
    if (text.len)
        dispatch_text(&scanner->dispatch, text, survey, preview);
}

static void take_from_envelope(struct scanner *scanner)
{
    struct survey survey = scrub_survey(buf_str(&scanner->opened));

    take_scrubbed(scanner, without_escapes(scanner, buf_str(&scanner->opened), survey), survey,
                  NULL);
    scanner->opened.len = 0;
}

static void take_records(struct scanner *scanner, str lines)
{
    /* Only in the piece where the records begin, a CR may have been taken for a line's end. */
    if (scanner->cut_record.len || str_ends(lines, S("\r"))) {
        buf_add(&scanner->cut_record, lines);
        if (str_ends(buf_str(&scanner->cut_record), S("\r")))
            return;
        lines = buf_str(&scanner->cut_record);
        scanner->cut_record.len = 0;
    }
    envelope_open(&scanner->envelope, lines, &scanner->opened);
    if (envelope_held_bytes(&scanner->envelope) > SCANNER_LONGEST_LINE_BYTES) {
        report_overlong_line(scanner);
        envelope_flush(&scanner->envelope, &scanner->opened);
    }
    take_from_envelope(scanner);
}

/* NULL if the text may hold records, whose text is yet to be filtered. */
static struct preview *preview_of(const struct scan_setup *setup, str text, struct survey survey)
{
    struct hits hits = {0};
    struct preview *preview = NULL;

    filter_find(setup->filter, text, &hits);
    if (!hits.has_envelope_mark) {
        preview = alloc_zeroed(1, sizeof *preview + hits.list.count * sizeof(struct hit));
        *preview = (struct preview){text.ptr, survey};
        VEC_EACH (const struct hit, hit, &hits.list)
            preview->hits[preview->hit_count++] = *hit;
    }
    vec_release(&hits.list);
    return preview;
}

static void take_lines(struct scanner *scanner, str lines, struct survey survey,
                       const struct preview *preview)
{
    struct preview *own_preview = NULL;

    if (scanner->is_enveloped) {
        take_records(scanner, lines);
        return;
    }
    lines = without_escapes(scanner, lines, survey);
    if (!preview)
        preview = own_preview = preview_of(scanner->dispatch.setup, lines, survey);

    str plain = preview ? lines : str_head(lines, envelope_find_split(lines));
    scanner->is_enveloped = plain.len < lines.len;
    take_scrubbed(scanner, plain, scanner->is_enveloped ? scrub_survey(plain) : survey, preview);
    if (scanner->is_enveloped)
        take_records(scanner, str_skip(lines, plain.len));
    free(own_preview);
}

static void add_to_unfinished(struct scanner *scanner, str more)
{
    if (!scanner->in_overlong_line &&
        scanner->unfinished.len + more.len > SCANNER_LONGEST_LINE_BYTES) {
        report_overlong_line(scanner);
        scanner->in_overlong_line = true;
        scanner->unfinished.len = 0;
    }
    if (!scanner->in_overlong_line)
        buf_add(&scanner->unfinished, more);
}

static void take_unfinished(struct scanner *scanner)
{
    str line = buf_str(&scanner->unfinished);

    take_lines(scanner, line, scrub_survey(line), NULL);
    scanner->unfinished.len = 0;
    scanner->in_overlong_line = false;
}

/* The first line ends an unfinished one, and the last starts one. The rest is read in place. */
static void split_lines(struct scanner *scanner, str text, struct survey survey,
                        const struct preview *preview)
{
    bool returns_break = survey.has_return && !scanner->is_enveloped;
    const char *first = memchr(text.ptr, '\n', text.len), *last = memrchr(text.ptr, '\n', text.len);

    if (returns_break) {
        const char *first_return = memchr(text.ptr, '\r', text.len);
        const char *last_return = memrchr(text.ptr, '\r', text.len);

        first = first && first < first_return ? first : first_return;
        last = last && last > last_return ? last : last_return;
    }
    if (first) {
        add_to_unfinished(scanner, (str){text.ptr, (size_t)(first - text.ptr)});
        buf_add_char(&scanner->unfinished, *first);
        take_unfinished(scanner);
        survey.line_feeds -= *first == '\n';
        take_lines(scanner, (str){first + 1, (size_t)(last - first)}, survey, preview);
        text = str_skip(text, (size_t)(last + 1 - text.ptr));
    }
    add_to_unfinished(scanner, text);
}

void *scanner_preview(const void *setup, str bytes)
{
    struct survey survey = scrub_survey(bytes);

    return survey.has_nul || survey.has_escape ? NULL : preview_of(setup, bytes, survey);
}

void scanner_feed(struct scanner *scanner, str bytes, const struct preview *preview)
{
    struct dispatch *dispatch = &scanner->dispatch;

    if (scanner->binary_taker) {
        size_t taker = scanner->binary_taker - 1;

        scanner->has_text = true;
        dispatch->setup->analyzers[taker]->bytes(dispatch_state(dispatch, taker), bytes,
                                                 dispatch->source);
        return;
    }

    struct survey survey = preview ? preview->survey : scrub_survey(bytes);
    if (survey.has_nul) {
        scanner->without_nuls.len = 0;
        scrub_nuls(&scanner->without_nuls, bytes);
        bytes = buf_str(&scanner->without_nuls);
    }
    if (bytes.len) {
        scanner->has_text = true;
        split_lines(scanner, bytes, survey, preview);
    }
}

void scanner_finish(struct scanner *scanner)
{
    take_unfinished(scanner);
    envelope_open(&scanner->envelope, buf_str(&scanner->cut_record), &scanner->opened);
    envelope_flush(&scanner->envelope, &scanner->opened);
    take_from_envelope(scanner);
    dispatch_finish(&scanner->dispatch);
    buf_release(&scanner->unfinished);
    buf_release(&scanner->without_nuls);
    buf_release(&scanner->cut_record);
    buf_release(&scanner->opened);
    buf_release(&scanner->without_escapes);
}
