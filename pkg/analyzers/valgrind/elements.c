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
    TAG_PROTOCOL, TAG_TOOL, TAG_PID, TAG_ARGV, TAG_EXE, TAG_ARG, TAG_SUMMARY, TAG_BYTES, TAG_BLOCKS,
    /* In the order of enum loss. */
    TAG_DEFINITE, TAG_INDIRECT, TAG_POSSIBLE, TAG_REACHABLE,
    TAG_OTHER
};

static const char *const tag_names[TAG_OTHER] = {
    "fn", "dir", "file", "obj",
    "known", "ip", "line", "frame", "stack", "error", "kind", "what", "xwhat", "text",
    "leakedbytes", "leakedblocks", "auxwhat", "fatal_signal", "signame", "state",
    "protocolversion", "protocoltool", "pid", "argv", "exe", "arg", "leak_summary", "bytes", "blocks",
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
static enum tag tag_of(struct elements *it, const xmlChar *name)
{
    size_t tag = map_get(&it->tags, (uintptr_t)name);

    if (tag == MAP_ABSENT)
        map_put(&it->tags, (uintptr_t)name, tag = tag_named((const char *)name));
    return (enum tag)tag;
}

static int64_t number_in(str text)
{
    int64_t value = 0;

    number_take_grouped(&text, &value);
    return value;
}

/* Without the words that split direct from indirect bytes, the whole counts as direct. */
static bool read_loss(const struct elements *it, struct loss_record *loss)
{
    static const char *const kinds[LOSS_COUNT] = {"Leak_DefinitelyLost", "Leak_IndirectlyLost",
                                                  "Leak_PossiblyLost", "Leak_StillReachable"};

    if (loss_record_read(loss, buf_str(&it->what)))
        return true;
    *loss = (struct loss_record){.direct = it->leaked};
    while (loss->loss < LOSS_COUNT && !str_eq(buf_str(&it->kind), str_of(kinds[loss->loss])))
        loss->loss++;
    return loss->loss < LOSS_COUNT && it->leaked.count;
}

static void end_record(struct elements *it, enum tag tag)
{
    struct loss_record loss;

    if (tag == TAG_SIGNAL)
        account_add_signal(&it->account, it->books, &it->record, it->out);
    else if (read_loss(it, &loss))
        account_add_leak(&it->account, it->books, &it->record, &loss, it->out);
    else
        account_add_error(&it->account, it->books, &it->record,
                          buf_str(it->what.len ? &it->what : &it->kind), it->out);
    record_clear(&it->record);
}

static void add_frame(struct elements *it, const struct known_frame *frame)
{
    record_add_frame(&it->record, frame->address, frame->function, frame->file, frame->line,
                     frame->module);
}

static void end_frame(struct elements *it)
{
    struct buf *path = &it->parts[PART_FOLDER];
    str file = buf_str(&it->parts[PART_FILE]);

    if (path->len && file.len && *file.ptr != '/') {
        buf_add_char(path, '/');
        buf_add(path, file);
        file = buf_str(path);
    }

    struct known_frame frame = {it->address, it->frame_line, buf_str(&it->parts[PART_FUNCTION]),
                                file, buf_str(&it->parts[PART_MODULE])};
    add_frame(it, &frame);
    if (it->keeps_frame)
        vec_push(&it->known_frames, (struct known_frame){frame.address, frame.line,
                                                         arena_str(&it->arena, frame.function),
                                                         arena_str(&it->arena, frame.file),
                                                         arena_str(&it->arena, frame.module)});
    it->keeps_frame = false;
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int default_count, const xmlChar **attributes)
{
    struct elements *it = context;
    enum tag tag = tag_of(it, name);

    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces;
    (void)attribute_count, (void)default_count, (void)attributes;
    if (it->depth == XML_DEEPEST) {
        it->is_too_deep = true;
        xmlStopParser(it->parser);
        return;
    }
    it->path[it->depth++] = (uint8_t)tag;
    it->text.len = 0;
    if (tag == TAG_FRAME) {
        for (size_t i = 0; i < PART_COUNT; i++)
            it->parts[i].len = 0;
        it->frame_line = 0;
    } else if (tag == TAG_STACK && it->record.line) {
        record_open_stack(&it->record, it->next_title);
    } else if ((tag == TAG_ERROR || tag == TAG_SIGNAL) && !it->is_other_tool) {
        if (it->record.line)
            end_record(it, TAG_ERROR);
        it->record.line = it->line;
        it->next_title = "Happened at";
        it->kind.len = it->what.len = 0;
        it->leaked = (struct amount){0};
    } else if (tag == TAG_SUMMARY) {
        account_open_summary(&it->account, it->books, it->line, it->out);
    }
}

static void end_in_frame(struct elements *it, enum tag tag, str text)
{
    if (tag <= TAG_OBJ)
        buf_set(&it->parts[tag], text);
    else if (tag == TAG_KNOWN)
        it->keeps_frame = (size_t)number_in(text) == it->known_frames.count;
    else if (tag == TAG_LINE)
        it->frame_line = number_in(text);
    else if (tag == TAG_IP && str_take(&text, S("0x")))
        number_take_hex(&text, &it->address);
}

static void end_in_record(struct elements *it, enum tag tag, enum tag parent, str text)
{
    if (tag == TAG_KNOWN && (size_t)number_in(text) < it->known_frames.count) {
        add_frame(it, &it->known_frames.items[number_in(text)]);
    } else if (tag == TAG_ERROR || tag == TAG_SIGNAL) {
        end_record(it, tag);
    } else if (tag == TAG_KIND) {
        buf_set(&it->kind, text);
        it->next_title = str_starts(text, S("Leak_")) ? "Allocated at" : it->next_title;
    } else if (tag == TAG_WHAT || (tag == TAG_TEXT && parent == TAG_XWHAT)) {
        buf_set(&it->what, text);
        str_cut(text, S(" in loss record"), &text, NULL);
        record_add_detail(&it->record, text);
    } else if (tag == TAG_AUXWHAT || tag == TAG_TEXT || tag == TAG_SIGNAL_NAME) {
        it->next_title = it->record.stack_count ? stack_title_for(text) : it->next_title;
        if (!str_contains(text, S("Block was alloc'd at")))
            record_add_detail(&it->record, text);
    } else if (tag == TAG_LEAKED_BYTES || tag == TAG_LEAKED_BLOCKS) {
        *(tag == TAG_LEAKED_BYTES ? &it->leaked.bytes : &it->leaked.count) = number_in(text);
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

static void read_option(struct elements *it, str option)
{
    if (str_take(&option, S("--show-leak-kinds=")))
        it->unshown = losses_outside(option);
    else if (str_eq(option, S("--show-possibly-lost=no")))
        it->unshown |= 1U << LOSS_POSSIBLE;
    else if (str_eq(option, S("--show-possibly-lost=yes")))
        it->unshown &= ~(1U << LOSS_POSSIBLE);
    else if (str_eq(option, S("--show-reachable=yes")))
        it->unshown = 0;
}

static void read_finish(struct elements *it)
{
    it->account.check.is_ending = it->account.check.id;
    for (enum loss loss = 0; loss < LOSS_COUNT && !it->is_other_tool; loss++) {
        if (it->unshown >> loss & 1)
            account_hide(&it->account, it->books, loss, it->line, it->out);
    }
}

static void end_elsewhere(struct elements *it, enum tag tag, enum tag parent, str text)
{
    struct account *account = &it->account;

    if (tag == TAG_PROTOCOL) {
        it->has_protocol = account->is_whole = true;
        it->unshown = 0;
    } else if (tag == TAG_TOOL) {
        it->is_other_tool = !str_eq(text, S("memcheck"));
        account->is_whole = !it->is_other_tool;
    } else if (tag == TAG_PID) {
        account->pid = number_in(text);
    } else if (tag == TAG_STATE && str_eq(text, S("FINISHED"))) {
        read_finish(it);
    } else if (tag == TAG_ARG && parent != TAG_ARGV) {
        read_option(it, text);
    } else if (parent == TAG_ARGV) {
        it->command = hash_str(it->command, text);
        account->program = tag == TAG_EXE ? source_text(it->out, text) : account->program;
    } else if (parent >= TAG_DEFINITE && parent <= TAG_REACHABLE && account->check.has_summary) {
        struct amount *amount = &account->check.summary[parent - TAG_DEFINITE];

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
    struct elements *it = context;
    str text = trimmed(buf_str(&it->text));

    (void)name, (void)prefix, (void)uri;
    if (it->depth < 2)
        return;

    enum tag tag = it->path[--it->depth], parent = it->path[it->depth - 1];
    if (parent == TAG_FRAME)
        end_in_frame(it, tag, text);
    else if (tag == TAG_FRAME)
        end_frame(it);
    else if (it->record.line)
        end_in_record(it, tag, parent, text);
    else
        end_elsewhere(it, tag, parent, text);
    it->text.len = 0;
}

static void on_text(void *context, const xmlChar *text, int length)
{
    struct elements *it = context;

    if (it->text.len < TEXT_LONGEST_BYTES)
        buf_add(&it->text, (str){(const char *)text, (size_t)length});
}

static void ignore_error(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

void elements_start(struct elements *it)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .error = ignore_error};

    pthread_once(&once, xmlInitParser);
    it->parser = alloc_checked(xmlCreatePushParserCtxt(&handler, it, NULL, 0, NULL));
    xmlCtxtUseOptions(it->parser, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    it->depth = 0;
    it->is_too_deep = false;
    /* No prolog is ever passed on, so a document can declare no entity. */
    elements_feed(it, S("<valgrindoutput>"));
}

bool elements_feed(struct elements *it, str bytes)
{
    xmlParserCtxt *parser = it->parser;

    for (; bytes.len; bytes = str_skip(bytes, XML_CHUNK_BYTES))
        xmlParseChunk(parser, bytes.ptr, (int)MIN(bytes.len, XML_CHUNK_BYTES), 0);
    return parser->wellFormed && !it->is_too_deep;
}

bool elements_stop(struct elements *it)
{
    /* Before its words are there, a record cannot be told to be a leak or an error. */
    if (it->record.line && it->what.len)
        end_record(it, TAG_ERROR);
    record_clear(&it->record);
    xmlFreeParserCtxt(it->parser);
    it->parser = NULL;
    map_release(&it->tags);
    vec_release(&it->known_frames);
    arena_release(&it->arena);
    return it->depth <= 1;
}

void elements_release(struct elements *it)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        buf_release(&it->parts[i]);
    buf_release(&it->text);
    buf_release(&it->kind);
    buf_release(&it->what);
    record_release(&it->record);
}
