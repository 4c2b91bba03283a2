#include "analyzers/valgrind/documents.h"

#include "base/hash.h"

enum { MOST_KNOWN_FRAMES = 1 << 16 };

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

static void flush(struct documents *it)
{
    clean_chunk(&it->chunk);

    bool is_sound = !it->chunk.len || elements_feed(&it->elements, buf_str(&it->chunk));
    it->chunk.len = 0;
    it->frame_start = 0;
    if (!is_sound) {
        report_damage(&it->elements, it->elements.line);
        elements_stop(&it->elements);
    }
}

static void start_parser(struct documents *it)
{
    elements_start(&it->elements);
    map_release(&it->known_frames);
}

/* Most of a large file is the same frames again, and parsing each once halves the time. */
static void abbreviate_frame(struct documents *it)
{
    size_t count = it->known_frames.count;
    uint64_t key = hash_str(0, str_skip(buf_str(&it->chunk), it->frame_start));
    size_t index = count < MOST_KNOWN_FRAMES ? map_intern(&it->known_frames, key, count)
                                             : map_get(&it->known_frames, key);

    if (index < count)
        it->chunk.len = it->frame_start - S("<frame>").len;
    if (index != MAP_ABSENT) {
        buf_add(&it->chunk, S("<known>"));
        buf_add_int(&it->chunk, (int64_t)index);
        buf_add(&it->chunk, S("</known>"));
    }
    buf_add(&it->chunk, index < count ? S("") : S("</frame>"));
    it->frame_start = 0;
}

/* A traced exec starts a new document for the same PID, and never closes the old one. */
static void note_identity(struct documents *it)
{
    const struct elements *elements = &it->elements;
    struct open_document *last = it->unclosed.count ? vec_last(&it->unclosed) : NULL;

    if (!last || !elements->has_protocol)
        return;
    *last = (struct open_document){last->line, elements->account.pid, elements->command,
                                   elements->is_other_tool};
    if (it->unclosed.count > 1 && last[-1].pid == last->pid && last[-1].command && last->command &&
        last[-1].command != last->command) {
        last[-1] = *last;
        it->unclosed.count--;
    }
}

/* Returns whether no element was left open. */
static bool end_process(struct documents *it)
{
    struct elements *elements = &it->elements;

    if (elements->parser)
        flush(it);

    bool is_balanced = !elements->parser || elements_stop(elements);
    note_identity(it);
    account_close(&elements->account, elements->books, elements->out);
    elements->has_protocol = false;
    elements->command = 0;
    return is_balanced;
}

static void open_document(struct documents *it, int64_t line)
{
    end_process(it);
    it->elements.is_other_tool = false;
    vec_push(&it->unclosed, (struct open_document){line});
    start_parser(it);
}

static void close_document(struct documents *it, int64_t line)
{
    if (!end_process(it))
        report_damage(&it->elements, line);
    it->unclosed.count -= it->unclosed.count > 0;
    it->has_any = true;
    if (it->unclosed.count)
        it->elements.is_other_tool = vec_last(&it->unclosed)->is_other_tool;
}

static bool starts_record(str text)
{
    return str_starts(text, S("<error>")) || str_starts(text, S("<status>")) ||
           str_starts(text, S("<leak_summary>")) || str_starts(text, S("<fatal_signal>"));
}

/* After a closing tag or damage, the next whole element starts the parser again. */
static bool resume(struct documents *it, str text, int64_t line)
{
    if (!starts_record(text))
        return false;
    if (!it->unclosed.count)
        vec_push(&it->unclosed,
                 (struct open_document){line, .is_other_tool = it->elements.is_other_tool});
    it->elements.account.is_whole = !it->elements.is_other_tool;
    start_parser(it);
    return true;
}

static void add_text(struct documents *it, str text, int64_t line)
{
    /* Damage costs the rest of its chunk, so each record gets one of its own. */
    if (it->chunk.len > XML_CHUNK_BYTES || (it->chunk.len && starts_record(text)))
        flush(it);
    if (!text.len || (!it->elements.parser && !(it->has_any && resume(it, text, line))))
        return;
    if (!it->chunk.len)
        it->elements.line = line;
    else if (*text.ptr != '<')
        buf_add_char(&it->chunk, ' ');

    if (it->frame_start && str_eq(text, S("</frame>"))) {
        abbreviate_frame(it);
        return;
    }

    size_t start = it->chunk.len;
    buf_add(&it->chunk, text);
    if (str_eq(text, S("<frame>")))
        it->frame_start = it->chunk.len;
    /* With --xml-fd, the program's own output stands between the elements. */
    for (size_t i = start; *text.ptr != '<' && !str_ends(text, S(">")) && i < it->chunk.len; i++) {
        if (it->chunk.ptr[i] == '<' || it->chunk.ptr[i] == '&')
            it->chunk.ptr[i] = ' ';
    }
}

/* Source code and prose name the root too, but a document goes on with its protocol. */
static bool confirm(struct documents *it, str text)
{
    if (!it->is_tentative || !text.len)
        return true;
    it->is_tentative = false;
    it->has_any |= str_starts(text, S("<protocol")) || str_starts(S("<protocol"), text) ||
                   str_starts(text, S("<error>")) || str_starts(text, S("<preamble>")) ||
                   str_starts(text, S("<pid>")) || str_starts(text, S("<status>"));
    if (!it->has_any) {
        elements_stop(&it->elements);
        it->unclosed.count = 0;
    }
    return it->has_any;
}

static void read_piece(struct documents *it, str text, int64_t line)
{
    text = str_trim(text);
    if (!str_starts(text, S("<?xml")) && confirm(it, text))
        add_text(it, text, line);
}

static void read_roots(struct documents *it, str text, int64_t line)
{
    for (str before, after; str_cut(text, S("valgrindoutput>"), &before, &after); text = after) {
        bool is_closing = str_take_suffix(&before, S("</"));

        if (!is_closing && !str_take_suffix(&before, S("<")))
            continue;
        before = str_trim(before);
        if (!it->has_any && !it->is_tentative && before.len && !str_starts(before, S("<?xml")) &&
            !str_starts(before, S("<!--")))
            return;
        if (!is_closing)
            str_cut(before, S("<?xml"), &before, NULL);
        if (it->has_any || it->is_tentative)
            read_piece(it, before, line);
        if (!is_closing) {
            open_document(it, line);
            it->is_tentative = !it->has_any;
        } else if (it->has_any) {
            close_document(it, line);
        }
    }
    read_piece(it, text, line);
}

bool documents_read(struct documents *it, const struct line *line)
{
    if (line->triggers)
        read_roots(it, line->text, line->number);
    else if (it->has_any || it->is_tentative)
        read_piece(it, line->text, line->number);
    return it->has_any || it->is_tentative;
}

void documents_finish(struct documents *it)
{
    end_process(it);
    VEC_EACH (const struct open_document, document, &it->unclosed) {
        if (!document->is_other_tool)
            source_problem(it->elements.out, PROBLEM_TRUNCATED, document->line,
                           "Valgrind's XML has no end, so its leak check is missing; the process "
                           "was killed or the file is cut. If it called exec, add "
                           "--trace-children=yes, or allow 'truncated' for this log");
    }
    elements_release(&it->elements);
    vec_release(&it->unclosed);
    map_release(&it->known_frames);
    buf_release(&it->chunk);
}
