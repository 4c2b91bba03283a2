#include "analyzers/valgrind/elements.h"

#include <libxml/parser.h>
#include <pthread.h>

#include "base/hash.h"
#include "base/pattern.h"

/* clang-format off */
enum tag {
    /* In the order of enum frame_part. */
    TAG_FN, TAG_DIR, TAG_FILE, TAG_OBJ,
    TAG_KNOWN, TAG_IP, TAG_LINE, TAG_FRAME, TAG_STACK, TAG_ERROR, TAG_KIND, TAG_WHAT, TAG_XWHAT, TAG_TEXT,
    TAG_LEAKED_BYTES, TAG_LEAKED_BLOCKS, TAG_AUXWHAT, TAG_SIGNAL, TAG_SIGNAL_NAME, TAG_STATE,
    TAG_PROTOCOL, TAG_TOOL, TAG_PID, TAG_PPID, TAG_ARGV, TAG_EXE, TAG_ARG, TAG_SUMMARY, TAG_BYTES, TAG_BLOCKS,
    TAG_ALL_FREED, TAG_ALLOCS, TAG_BYTES_ALLOCATED, TAG_ERROR_COUNTS, TAG_MESSAGE,
    /* In the order of enum loss. */
    TAG_DEFINITE, TAG_INDIRECT, TAG_POSSIBLE, TAG_REACHABLE,
    TAG_OTHER
};

static const char *const tag_names[TAG_OTHER] = {
    "fn", "dir", "file", "obj",
    "known", "ip", "line", "frame", "stack", "error", "kind", "what", "xwhat", "text",
    "leakedbytes", "leakedblocks", "auxwhat", "fatal_signal", "signame", "state",
    "protocolversion", "protocoltool", "pid", "ppid", "argv", "exe", "arg", "leak_summary", "bytes", "blocks",
    "all_heap_blocks_freed", "allocs", "bytes_allocated", "errorcounts", "clientmsg",
    "definitely_lost", "indirectly_lost", "possibly_lost", "still_reachable"};
/* clang-format on */

static enum tag tag_named(const char *name)
{
    enum tag tag = 0;

    while (tag < TAG_OTHER && (*name != *tag_names[tag] || strcmp(name, tag_names[tag]) != 0))
        tag++;
    return tag;
}

/* libxml2 keeps each name once, so its address tells it. */
static enum tag tag_of(struct elements *elements, const xmlChar *name)
{
    size_t tag = map_get(&elements->tags, (uintptr_t)name);

    if (tag == MAP_ABSENT)
        map_put(&elements->tags, (uintptr_t)name, tag = tag_named((const char *)name));
    return (enum tag)tag;
}

static int64_t number_in(str text)
{
    int64_t value = 0;

    number_take_grouped(&text, &value);
    return value;
}

/* Without the words that split direct from indirect bytes, the whole counts as direct. */
static bool read_loss(const struct elements *elements, struct loss_record *loss)
{
    static const char *const kinds[LOSS_COUNT] = {"Leak_DefinitelyLost", "Leak_IndirectlyLost",
                                                  "Leak_PossiblyLost", "Leak_StillReachable"};

    if (loss_record_read(loss, buf_str(&elements->what)))
        return true;
    *loss = (struct loss_record){.direct = elements->leaked};
    while (loss->loss < LOSS_COUNT && !str_eq(buf_str(&elements->kind), str_of(kinds[loss->loss])))
        loss->loss++;
    return loss->loss < LOSS_COUNT && elements->leaked.count;
}

static void end_record(struct elements *elements, enum tag tag)
{
    struct loss_record loss;

    if (tag == TAG_SIGNAL)
        process_add_signal(&elements->process, &elements->record);
    else if (is_failed_new(buf_str(&elements->what)))
        process_add_failed_new(&elements->process, &elements->record);
    else if (elements->finds_races)
        process_add_race(&elements->process, &elements->record, buf_str(&elements->what));
    else if (read_loss(elements, &loss))
        process_add_leak(&elements->process, &elements->record, &loss);
    else
        process_add_error(&elements->process, &elements->record,
                          buf_str(elements->what.len ? &elements->what : &elements->kind));
    record_clear(&elements->record);
    elements->what.len = 0;
}

static void add_frame(struct elements *elements, const struct known_frame *frame)
{
    record_add_frame(&elements->record, frame->address, frame->function, frame->file, frame->line,
                     frame->module);
}

static void end_frame(struct elements *elements)
{
    struct buf *path = &elements->parts[PART_FOLDER];
    str file = buf_str(&elements->parts[PART_FILE]);

    if (path->len && file.len && *file.ptr != '/') {
        buf_add_char(path, '/');
        buf_add(path, file);
        file = buf_str(path);
    }

    struct known_frame frame = {elements->address, elements->frame_line,
                                buf_str(&elements->parts[PART_FUNCTION]), file,
                                buf_str(&elements->parts[PART_MODULE])};
    add_frame(elements, &frame);
    if (elements->keeps_frame)
        vec_push(&elements->known_frames,
                 (struct known_frame){frame.address, frame.line,
                                      arena_str(&elements->arena, frame.function),
                                      arena_str(&elements->arena, frame.file),
                                      arena_str(&elements->arena, frame.module)});
    elements->keeps_frame = false;
}

static void open_summary(struct elements *elements)
{
    process_open_summary(&elements->process, elements->line);
    elements->run.has_summary = true;
    elements->process.check.hides_possible = elements->unshown >> LOSS_POSSIBLE & 1;
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int default_count, const xmlChar **attributes)
{
    struct elements *elements = context;
    enum tag tag = tag_of(elements, name);

    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces;
    (void)attribute_count, (void)default_count, (void)attributes;
    if (elements->depth == XML_DEEPEST) {
        elements->is_too_deep = true;
        xmlStopParser(elements->parser);
        return;
    }
    elements->path[elements->depth++] = (uint8_t)tag;
    elements->text.len = 0;
    if (tag == TAG_FRAME) {
        for (size_t i = 0; i < PART_COUNT; i++)
            elements->parts[i].len = 0;
        elements->frame_line = 0;
    } else if (tag == TAG_STACK && elements->record.line) {
        record_open_stack(&elements->record, elements->next_title);
    } else if ((tag == TAG_ERROR || tag == TAG_SIGNAL) && !elements->is_other_tool) {
        if (elements->record.line)
            end_record(elements, TAG_ERROR);
        elements->record.line = elements->line;
        elements->next_title = "Happened at";
        elements->kind.len = elements->what.len = 0;
        elements->leaked = (struct amount){0};
    } else if (tag == TAG_SUMMARY) {
        open_summary(elements);
    }
}

static void end_in_frame(struct elements *elements, enum tag tag, str text)
{
    if (tag <= TAG_OBJ)
        buf_set(&elements->parts[tag], text);
    else if (tag == TAG_KNOWN)
        elements->keeps_frame = (size_t)number_in(text) == elements->known_frames.count;
    else if (tag == TAG_LINE)
        elements->frame_line = number_in(text);
    else if (tag == TAG_IP && str_take(&text, S("0x")))
        number_take_hex(&text, &elements->address);
}

static void end_in_record(struct elements *elements, enum tag tag, enum tag parent, str text)
{
    if (tag == TAG_KNOWN && (size_t)number_in(text) < elements->known_frames.count) {
        add_frame(elements, &elements->known_frames.items[number_in(text)]);
    } else if (tag == TAG_ERROR || tag == TAG_SIGNAL || tag == TAG_MESSAGE) {
        end_record(elements, tag);
    } else if (tag == TAG_KIND) {
        buf_set(&elements->kind, text);
        elements->next_title = str_starts(text, S("Leak_")) ? "Allocated at" : elements->next_title;
    } else if ((tag == TAG_WHAT && parent == TAG_ERROR) ||
               (tag == TAG_TEXT && parent == TAG_XWHAT)) {
        buf_set(&elements->what, text);
        str_cut(text, S(" in loss record"), &text, NULL);
        record_add_detail(&elements->record, text);
    } else if (tag == TAG_AUXWHAT || tag == TAG_TEXT || tag == TAG_SIGNAL_NAME) {
        elements->next_title =
            elements->record.stack_count ? stack_title_for(text) : elements->next_title;
        if (!str_contains(text, S("Block was alloc'd at")))
            record_add_detail(&elements->record, text);
    } else if (tag == TAG_LEAKED_BYTES || tag == TAG_LEAKED_BLOCKS) {
        *(tag == TAG_LEAKED_BYTES ? &elements->leaked.bytes : &elements->leaked.count) =
            number_in(text);
    }
}

/* Of "definite,possible", "all" or "none": a bit for each loss that it leaves out. */
static unsigned losses_outside(str kinds)
{
    if (str_eq(kinds, S("all")))
        return 0;
    return (str_contains(kinds, S("definite")) ? 0 : 1U << LOSS_DEFINITE) |
           (str_contains(kinds, S("possible")) ? 0 : 1U << LOSS_POSSIBLE);
}

static void read_option(struct elements *elements, str option)
{
    if (str_take(&option, S("--show-leak-kinds=")))
        elements->unshown = losses_outside(option);
    else if (str_eq(option, S("--show-possibly-lost=no")))
        elements->unshown |= 1U << LOSS_POSSIBLE;
    else if (str_eq(option, S("--show-possibly-lost=yes")))
        elements->unshown &= ~(1U << LOSS_POSSIBLE);
    else if (str_eq(option, S("--show-reachable=yes")))
        elements->unshown = 0;
    else if (str_take(&option, S("--xtree-leak=")))
        elements->has_xtree = str_eq(option, S("yes"));
}

static void read_state(struct elements *elements, str state)
{
    if (elements->is_other_tool)
        return;
    elements->process.finds_races = elements->finds_races;
    process_observe(&elements->process, elements->line);
    elements->run.has_started |= str_eq(state, S("RUNNING"));
    if (str_eq(state, S("FINISHED"))) {
        /* Any check so far was one in mid-run. */
        process_end_check(&elements->process);
        elements->run.finish_line = elements->line;
        elements->run.has_summary = false;
    }
}

static void read_argument(struct elements *elements, enum tag tag, str text)
{
    elements->command = hash_str(elements->command, text);
    if (tag == TAG_EXE) {
        elements->process.program = source_text(elements->out, text);
        elements->arguments.len = 0;
    } else {
        buf_add_char(&elements->arguments, ' ');
        buf_add(&elements->arguments, text);
    }
}

static void end_elsewhere(struct elements *elements, enum tag tag, enum tag parent, str text)
{
    struct memcheck_process *process = &elements->process;

    if (tag == TAG_PROTOCOL) {
        elements->has_protocol = process->is_one_process = true;
        elements->unshown = 0;
        elements->has_xtree = false;
    } else if (tag == TAG_TOOL) {
        elements->finds_races = str_eq(text, S("helgrind")) || str_eq(text, S("drd"));
        elements->is_other_tool = !elements->finds_races && !str_eq(text, S("memcheck"));
        process->finds_races = elements->finds_races;
        if (!elements->is_other_tool)
            process_observe(process, elements->line);
    } else if (tag == TAG_PID || tag == TAG_PPID) {
        *(tag == TAG_PID ? &process->pid : &process->parent_pid) = number_in(text);
    } else if (tag == TAG_STATE) {
        read_state(elements, text);
    } else if (tag == TAG_ARG && parent != TAG_ARGV) {
        read_option(elements, text);
    } else if (parent == TAG_ARGV) {
        read_argument(elements, tag, text);
    } else if (tag == TAG_ARGV) {
        process_name(process, buf_str(&elements->arguments));
    } else if (tag == TAG_TEXT && parent == TAG_MESSAGE && is_failed_new(text)) {
        buf_set(&elements->what, text);
    } else if (tag == TAG_TEXT && parent == TAG_MESSAGE &&
               is_failed_new(buf_str(&elements->what))) {
        /* The stack comes with the second half of the sentence. */
        elements->record.line = elements->line;
        elements->next_title = "Happened at";
    } else if (tag == TAG_ALL_FREED && str_eq(text, S("true"))) {
        open_summary(elements);
    } else if (tag == TAG_ERROR_COUNTS) {
        elements->run.has_last_counts = elements->run.finish_line;
    } else if (tag == TAG_ALLOCS) {
        elements->run.allocations = number_in(text);
    } else if (tag == TAG_BYTES_ALLOCATED) {
        process_add_heap_usage(process, (struct amount){elements->run.allocations, number_in(text)},
                               elements->line);
    } else if (parent >= TAG_DEFINITE && parent <= TAG_REACHABLE && process->check.has_summary) {
        struct amount *amount = &process->check.summary[parent - TAG_DEFINITE];

        if (tag == TAG_BYTES || tag == TAG_BLOCKS)
            *(tag == TAG_BYTES ? &amount->bytes : &amount->count) = number_in(text);
    }
}

static str trimmed(str text)
{
    while (text.len && (unsigned char)*text.ptr <= ' ')
        text = str_skip(text, 1);
    while (text.len && (unsigned char)text.ptr[text.len - 1] <= ' ')
        text.len--;
    return text;
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    struct elements *elements = context;
    str text = trimmed(buf_str(&elements->text));

    (void)name, (void)prefix, (void)uri;
    if (elements->depth < 2)
        return;

    enum tag tag = elements->path[--elements->depth], parent = elements->path[elements->depth - 1];
    if (parent == TAG_FRAME)
        end_in_frame(elements, tag, text);
    else if (tag == TAG_FRAME)
        end_frame(elements);
    else if (elements->record.line)
        end_in_record(elements, tag, parent, text);
    else
        end_elsewhere(elements, tag, parent, text);
    elements->text.len = 0;
}

static void on_text(void *context, const xmlChar *text, int length)
{
    struct elements *elements = context;

    if (elements->text.len < TEXT_LONGEST_BYTES)
        buf_add(&elements->text, (str){(const char *)text, (size_t)length});
}

static void ignore_error(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

void elements_start(struct elements *elements)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .error = ignore_error};

    pthread_once(&once, xmlInitParser);
    elements->parser = alloc_checked(xmlCreatePushParserCtxt(&handler, elements, NULL, 0, NULL));
    xmlCtxtUseOptions(elements->parser, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    elements->fed_bytes = 0;
    elements->depth = 0;
    elements->is_too_deep = false;
    /* No prolog is ever passed on, so a document can declare no entity. */
    elements_feed(elements, S("<valgrindoutput>"));
}

bool elements_feed(struct elements *elements, str bytes)
{
    enum { PIECE_BYTES = 1 << 20 }; /* libxml2 refuses 10 MB at once. */
    xmlParserCtxt *parser = elements->parser;

    elements->fed_bytes += bytes.len;
    for (; bytes.len; bytes = str_skip(bytes, PIECE_BYTES))
        xmlParseChunk(parser, bytes.ptr, (int)MIN(bytes.len, PIECE_BYTES), 0);
    elements->unread_bytes = elements->fed_bytes - (size_t)xmlByteConsumed(parser);
    return parser->wellFormed && !elements->is_too_deep;
}

bool elements_stop(struct elements *elements)
{
    /* Before its words are there, a record cannot be told to be a leak or an error. */
    if (elements->record.line && elements->what.len)
        end_record(elements, TAG_ERROR);
    record_clear(&elements->record);
    xmlFreeParserCtxt(elements->parser);
    elements->parser = NULL;
    map_release(&elements->tags);
    vec_release(&elements->known_frames);
    arena_release(&elements->arena);
    return elements->depth <= 1;
}

void elements_end_last_check(struct elements *elements)
{
    struct memcheck_process *process = &elements->process;
    unsigned unshown = elements->has_xtree ? 1U << LOSS_DEFINITE : elements->unshown;
    int64_t line = elements->run.finish_line;

    if (elements->finds_races)
        return;
    for (enum loss loss = 0; loss < LOSS_COUNT && !elements->run.has_summary; loss++) {
        if (unshown >> loss & 1)
            process_hide(process, loss, line);
    }
    /* With XML, Valgrind always checks at exit. No record before the counts means no leak. */
    if (!process->check.id && !process->hides_leaks && elements->run.has_last_counts)
        process_open_summary(process, line);
}

void elements_release(struct elements *elements)
{
    buf_release(&elements->arguments);
    for (size_t i = 0; i < PART_COUNT; i++)
        buf_release(&elements->parts[i]);
    buf_release(&elements->text);
    buf_release(&elements->kind);
    buf_release(&elements->what);
    record_release(&elements->record);
}
