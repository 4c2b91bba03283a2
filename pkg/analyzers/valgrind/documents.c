#include "analyzers/valgrind/documents.h"

#include "base/hash.h"

enum { MOST_KNOWN_FRAMES = 1 << 16, CHUNK_BYTES = 64 << 10 };

static bool is_plain(char c)
{
    return (signed char)c >= ' ';
}

/* In runs of a fixed length, which compilers vectorize. */
static bool is_all_plain(str text)
{
    enum { RUN = 32 };
    unsigned char odd = 0;

    for (; text.len >= RUN; text = str_skip(text, RUN)) {
        for (size_t i = 0; i < RUN; i++)
            odd |= !is_plain(text.ptr[i]);
    }
    for (size_t i = 0; i < text.len; i++)
        odd |= !is_plain(text.ptr[i]);
    return !odd;
}

/* Valgrind copies names and arguments as they are, but one bad byte is fatal to XML. */
static void clean_chunk(struct buf *chunk)
{
    struct buf clean = {0};

    if (is_all_plain(buf_str(chunk)))
        return;
    for (size_t start = 0, end = 0; start < chunk->len; start = end) {
        bool is_plain_run = is_plain(chunk->ptr[start]);

        while (end < chunk->len && is_plain(chunk->ptr[end]) == is_plain_run)
            end++;
        (is_plain_run ? buf_add : text_add_clean)(&clean, (str){chunk->ptr + start, end - start});
    }
    buf_release(chunk);
    *chunk = clean;
}

static void report_damage(const struct elements *elements, int64_t line)
{
    if (elements->is_too_deep)
        source_problem(elements->out, PROBLEM_LIMIT, line,
                       "Valgrind's XML is nested deeper than the limit of %d; give the file as "
                       "Valgrind wrote it",
                       XML_DEEPEST);
    else
        source_problem(elements->out, PROBLEM_UNREADABLE, line,
                       "Valgrind's XML is malformed here, so records may be lost; if several "
                       "processes wrote to it, put %%p in the name of --xml-file");
}

static void flush(struct documents *documents)
{
    clean_chunk(&documents->chunk);

    bool is_sound =
        !documents->chunk.len || elements_feed(&documents->elements, buf_str(&documents->chunk));
    documents->chunk.len = 0;
    documents->frame_start = 0;
    if (!is_sound) {
        report_damage(&documents->elements, documents->elements.line);
        elements_stop(&documents->elements);
        documents->is_damaged = true;
    }
}

static void start_parser(struct documents *documents)
{
    elements_start(&documents->elements);
    map_release(&documents->known_frames);
}

/* Most of a large file is the same frames again, and parsing each once halves the time. */
static void abbreviate_frame(struct documents *documents)
{
    size_t count = documents->known_frames.count;
    uint64_t key = hash_str(0, str_skip(buf_str(&documents->chunk), documents->frame_start));
    size_t index = count < MOST_KNOWN_FRAMES ? map_intern(&documents->known_frames, key, count)
                                             : map_get(&documents->known_frames, key);

    if (index < count)
        documents->chunk.len = documents->frame_start - S("<frame>").len;
    if (index != MAP_ABSENT) {
        buf_add(&documents->chunk, S("<known>"));
        buf_add_int(&documents->chunk, (int64_t)index);
        buf_add(&documents->chunk, S("</known>"));
    }
    buf_add(&documents->chunk, index < count ? S("") : S("</frame>"));
    documents->frame_start = 0;
}

/* A traced exec starts a new document for the same PID, and never closes the old one. */
static void note_identity(struct documents *documents)
{
    const struct elements *elements = &documents->elements;
    struct open_document *last = documents->unclosed.count ? vec_last(&documents->unclosed) : NULL;

    if (!last || !elements->has_protocol)
        return;
    *last = (struct open_document){last->line, elements->process.pid, elements->command,
                                   elements->is_other_tool, elements->process.command};
    if (documents->unclosed.count > 1 && last[-1].pid == last->pid && last[-1].command &&
        last->command && last[-1].command != last->command) {
        last[-1] = *last;
        documents->unclosed.count--;
    }
}

/*
 * Forks that share a file close its document once each, and none says who it is. The last end
 * stands for them all, but cannot show that the command passed if one of the others was killed.
 */
static void note_end(struct documents *documents, struct observation *ended)
{
    struct observation *earlier = documents->last_ended;

    documents->had_death = earlier && (documents->had_death || earlier->end == END_DIED);
    if (earlier) {
        ended->steps = earlier->steps + 1;
        ended->pid = earlier->pid;
        ended->parent_pid = earlier->parent_pid;
        earlier->parent_pid = ended->pid;
        earlier->pid = earlier->steps = 0;
        earlier->end = END_UNSEEN;
        earlier->ending = NULL;
        earlier->leak_check = LEAK_CHECK_UNSEEN;
    }
    if (documents->had_death && ended->end == END_PASSED)
        ended->end = END_UNSEEN;
    documents->last_ended = ended;
}

/* Returns whether no element was left open. */
static bool end_process(struct documents *documents, bool is_closed)
{
    struct elements *elements = &documents->elements;
    struct memcheck_process *process = &elements->process;

    if (elements->parser)
        flush(documents);

    bool is_balanced = !elements->parser || elements_stop(elements);
    bool has_finished = is_closed && elements->run.finish_line;

    note_identity(documents);
    if (has_finished)
        elements_end_last_check(elements);
    else if (is_closed && process->observation && is_balanced && !documents->is_damaged)
        process_report_early_exit(process, process->observation->line);
    /* A fork that has a file of its own begins it without the state RUNNING. */
    process->is_forked |=
        elements->has_protocol && !elements->run.has_started && !elements->is_other_tool;

    struct observation *ended = process_close(process, has_finished ? REPORT_ENDED : REPORT_CUT);
    if (ended && has_finished)
        note_end(documents, ended);
    elements->run = (struct xml_run){0};
    elements->has_protocol = documents->is_damaged = false;
    elements->command = 0;
    return is_balanced;
}

static void open_document(struct documents *documents, int64_t line)
{
    end_process(documents, false);
    documents->elements.is_other_tool = documents->elements.finds_races = false;
    documents->last_ended = NULL;
    vec_push(&documents->unclosed, (struct open_document){line});
    start_parser(documents);
}

static void close_document(struct documents *documents, int64_t line)
{
    struct elements *elements = &documents->elements;

    if (!end_process(documents, true))
        report_damage(elements, line);
    documents->has_any = true;
    if (!documents->unclosed.count)
        return;
    /* What follows is of the document around this one, or else of a fork. */
    if (--documents->unclosed.count)
        documents->last_ended = NULL;

    const struct open_document *next =
        &documents->unclosed.items[MAX(documents->unclosed.count, 1) - 1];
    elements->is_other_tool = next->is_other_tool;
    elements->process.command = next->name;
}

static bool starts_record(str text)
{
    return str_starts(text, S("<error>")) || str_starts(text, S("<status>")) ||
           str_starts(text, S("<leak_summary>")) || str_starts(text, S("<fatal_signal>"));
}

/* After a closing tag or damage, the next whole element starts the parser again. */
static bool resume(struct documents *documents, str text, int64_t line)
{
    if (!starts_record(text))
        return false;
    if (!documents->unclosed.count)
        vec_push(&documents->unclosed,
                 (struct open_document){line, .is_other_tool = documents->elements.is_other_tool,
                                        documents->elements.process.command});
    documents->elements.process.is_one_process = !documents->elements.is_other_tool;
    start_parser(documents);
    return true;
}

/* Valgrind escapes neither the name of a thread nor the path of a descriptor. */
static bool add_unescaped(struct buf *chunk, str text)
{
    if (str_ends(text, S("</threadname>")) || str_ends(text, S("</path>")))
        return str_starts(text, S("<threadname>")) || str_starts(text, S("<path>"));
    if (!str_take(&text, S("<what>")) || !str_take_suffix(&text, S("</what>")) ||
        !str_contains(text, S("ile descriptor")))
        return false;
    buf_add(chunk, S("<what>"));
    for (; text.len; text = str_skip(text, 1)) {
        bool is_escaped = str_starts(text, S("&amp;")) || str_starts(text, S("&lt;")) ||
                          str_starts(text, S("&gt;"));

        if (*text.ptr == '<' || (*text.ptr == '&' && !is_escaped))
            buf_add(chunk, *text.ptr == '<' ? S("&lt;") : S("&amp;"));
        else
            buf_add_char(chunk, *text.ptr);
    }
    buf_add(chunk, S("</what>"));
    return true;
}

/* Valgrind 3.26.0 does not close this part of its summary when nothing is still reachable. */
static void close_reachable(struct documents *documents, str text)
{
    if (str_eq(text, S("<still_reachable>"))) {
        documents->is_in_reachable = true;
    } else if (documents->is_in_reachable && !str_starts(text, S("<b"))) {
        documents->is_in_reachable = false;
        if (str_starts(text, S("<suppressed>")))
            buf_add(&documents->chunk, S("</still_reachable>"));
    }
}

static void add_text(struct documents *documents, str text, int64_t line)
{
    /*
     * Damage costs the rest of its chunk, so each record gets one of its own. But libxml2 searches
     * an unfinished value from its start for each chunk, so within one they double.
     */
    if (documents->chunk.len > documents->elements.unread_bytes &&
        (documents->chunk.len > CHUNK_BYTES || starts_record(text)))
        flush(documents);
    if (!text.len ||
        (!documents->elements.parser && !(documents->has_any && resume(documents, text, line))))
        return;
    if (!documents->chunk.len)
        documents->elements.line = line;
    else if (*text.ptr != '<')
        buf_add_char(&documents->chunk, ' ');

    if (documents->frame_start && str_eq(text, S("</frame>"))) {
        abbreviate_frame(documents);
        return;
    }
    if (!documents->frame_start && add_unescaped(&documents->chunk, text))
        return;

    close_reachable(documents, text);

    size_t start = documents->chunk.len;
    buf_add(&documents->chunk, text);
    if (str_eq(text, S("<frame>")))
        documents->frame_start = documents->chunk.len;
    /* With --xml-fd, the program's own output stands between the elements. */
    for (size_t i = start; *text.ptr != '<' && !str_ends(text, S(">")) && i < documents->chunk.len;
         i++) {
        if (documents->chunk.ptr[i] == '<' || documents->chunk.ptr[i] == '&')
            documents->chunk.ptr[i] = ' ';
    }
}

/* Source code and prose name the root too, but a document goes on with its protocol. */
static bool confirm(struct documents *documents, str text)
{
    if (!documents->is_tentative || !text.len)
        return true;
    documents->is_tentative = false;
    documents->has_any |= str_starts(text, S("<protocol")) || str_starts(S("<protocol"), text) ||
                          str_starts(text, S("<error>")) || str_starts(text, S("<preamble>")) ||
                          str_starts(text, S("<pid>")) || str_starts(text, S("<status>"));
    if (!documents->has_any) {
        elements_stop(&documents->elements);
        documents->unclosed.count = 0;
    }
    return documents->has_any;
}

static void read_piece(struct documents *documents, str text, int64_t line)
{
    text = str_trim(text);
    if (!str_starts(text, S("<?xml")) && confirm(documents, text))
        add_text(documents, text, line);
}

static void read_roots(struct documents *documents, str text, int64_t line)
{
    for (str before, after; str_cut(text, S("valgrindoutput>"), &before, &after); text = after) {
        bool is_closing = str_take_suffix(&before, S("</"));

        if (!is_closing && !str_take_suffix(&before, S("<")))
            continue;
        before = str_trim(before);
        if (!documents->has_any && !documents->is_tentative && before.len &&
            !str_starts(before, S("<?xml")) && !str_starts(before, S("<!--")))
            return;
        if (!is_closing)
            str_cut(before, S("<?xml"), &before, NULL);
        if (documents->has_any || documents->is_tentative)
            read_piece(documents, before, line);
        if (!is_closing) {
            open_document(documents, line);
            documents->is_tentative = !documents->has_any;
        } else if (documents->has_any) {
            close_document(documents, line);
        }
    }
    read_piece(documents, text, line);
}

bool documents_read(struct documents *documents, const struct line *line)
{
    if (line->triggers)
        read_roots(documents, line->text, line->number);
    else if (documents->has_any || documents->is_tentative)
        read_piece(documents, line->text, line->number);
    return documents->has_any || documents->is_tentative;
}

void documents_finish(struct documents *documents)
{
    end_process(documents, false);
    VEC_EACH (const struct open_document, document, &documents->unclosed) {
        if (!document->is_other_tool)
            source_problem(documents->elements.out, PROBLEM_TRUNCATED, document->line,
                           "Valgrind's XML has no end, so its leak check is missing; the process "
                           "was killed or the file is cut. If it called exec, add "
                           "--trace-children=yes, or allow 'truncated' for this log");
    }
    elements_release(&documents->elements);
    vec_release(&documents->unclosed);
    map_release(&documents->known_frames);
    buf_release(&documents->chunk);
}
