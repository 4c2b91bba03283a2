#include "runners/xml_reader.h"

#include <libxml/SAX2.h>
#include <pthread.h>

#include "runners/process.h"

/* XML cannot hold the byte that starts a colour code. CTest writes this for it. */
#define ESCAPE_IN_XML S("[NON-XML-CHAR-0x1B]")
/* Meson writes this from version 1.1 on, and the byte itself before. */
#define ESCAPE_IN_PYTHON S("\\x1b")

enum { PIECE_BYTES = 1 << 16, DEEPEST = 256 };

str xml_root_of(str head)
{
    str_take(&head, S("\xEF\xBB\xBF"));
    if (!str_starts(head, S("<?xml ")) || !str_cut(head, S("?>"), NULL, &head))
        return S("");
    while (head.len && strchr(" \t\r\n", *head.ptr))
        head = str_skip(head, 1);
    return head;
}

str xml_attribute(const struct xml_element *element, const char *name)
{
    enum { NAME, VALUE = 3, VALUE_END, FIELDS };

    for (size_t i = 0; i < element->attribute_count; i++) {
        const xmlChar **field = element->attributes + i * FIELDS;

        if (!strcmp((const char *)field[NAME], name))
            return (str){(const char *)field[VALUE], (size_t)(field[VALUE_END] - field[VALUE])};
    }
    return S("");
}

static void on_begin(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    struct xml_reader *reader = context;

    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    if (++reader->depth > DEEPEST) {
        xmlStopParser(reader->parser);
        return;
    }
    reader->line = xmlSAX2GetLineNumber(reader->parser);
    reader->text.len = 0;
    reader->begin(reader->context,
                  &(struct xml_element){str_of((const char *)name), reader->line, S(""), attributes,
                                        (size_t)attribute_count},
                  reader->out);
}

static void on_text(void *context, const xmlChar *text, int length)
{
    buf_add(&((struct xml_reader *)context)->text, (str){(const char *)text, (size_t)length});
}

static void restore_escapes(struct buf *to, str text, str spelling)
{
    to->len = 0;
    for (str before; str_cut(text, spelling, &before, &text);) {
        buf_add(to, before);
        buf_add_char(to, '\x1B');
    }
    buf_add(to, text);
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    struct xml_reader *reader = context;

    (void)prefix, (void)uri;
    reader->depth--;
    restore_escapes(&reader->restored, buf_str(&reader->text), ESCAPE_IN_XML);
    restore_escapes(&reader->text, buf_str(&reader->restored), ESCAPE_IN_PYTHON);
    reader->end(
        reader->context,
        &(struct xml_element){str_of((const char *)name), reader->line, buf_str(&reader->text)},
        reader->out);
    reader->text.len = 0;
}

/* Without callbacks for a DTD, a document can declare no entity. */
static void start_parser(struct xml_reader *reader)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_begin,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .cdataBlock = on_text};

    pthread_once(&once, xmlInitParser);
    reader->parser = alloc_checked(xmlCreatePushParserCtxt(&handler, reader, NULL, 0, NULL));
    xmlCtxtUseOptions(reader->parser, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                          XML_PARSE_NOENT | XML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
}

static void add_without_controls(struct buf *to, str bytes)
{
    size_t start = 0;

    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.ptr[i];

        if ((unsigned char)c >= ' ' || c == '\n' || c == '\t' || c == '\r')
            continue;
        buf_add(to, str_skip(str_head(bytes, i), start));
        buf_add(to, c == '\x1B' ? ESCAPE_IN_XML : S(""));
        start = i + 1;
    }
    buf_add(to, str_skip(bytes, start));
}

static bool is_sound(const struct xml_reader *reader)
{
    return reader->parser->wellFormed && reader->depth <= DEEPEST;
}

static void parse_piece(struct xml_reader *reader)
{
    reader->given_bytes += (int64_t)reader->piece.len;
    xmlParseChunk(reader->parser, reader->piece.ptr, (int)reader->piece.len, 0);
    reader->piece.len = 0;
}

/*
 * libxml2 searches an unfinished value from its start for each piece. So within a long one, pieces
 * wait until they are as long as what it has of it, which keeps the time linear.
 */
void xml_reader_feed(struct xml_reader *reader, str bytes, struct source *out)
{
    enum { LONGEST_PIECE_BYTES = 1 << 28 };

    reader->out = out;
    if (!reader->parser)
        start_parser(reader);
    while (bytes.len && is_sound(reader)) {
        str part = str_head(bytes, PIECE_BYTES - reader->fed_bytes % PIECE_BYTES);

        bytes = str_skip(bytes, part.len);
        add_without_controls(&reader->piece, part);
        /* Whether libxml2 sees a fault before the end depends on its pieces, so they are fixed. */
        if ((reader->fed_bytes += part.len) % PIECE_BYTES)
            break;

        int64_t unread = reader->given_bytes - xmlByteConsumed(reader->parser);
        if ((int64_t)reader->piece.len >= MIN(unread, (int64_t)LONGEST_PIECE_BYTES))
            parse_piece(reader);
    }
}

void xml_reader_finish(struct xml_reader *reader, const char *what, struct source *out)
{
    if (reader->piece.len && is_sound(reader))
        parse_piece(reader);
    if (!is_sound(reader)) {
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "%s is malformed, so tests may be lost; give the file as it was written",
                       what);
    } else {
        xmlParseChunk(reader->parser, NULL, 0, 1);
        if (!reader->parser->wellFormed)
            report_early_end(out, what);
    }
    xmlFreeParserCtxt(reader->parser);
    buf_release(&reader->piece);
    buf_release(&reader->text);
    buf_release(&reader->restored);
}
