/*
 * Reads a runner's XML in pieces. Start from {.begin, .end, .context}, call xml_reader_feed for
 * each piece, and xml_reader_finish once. Damage becomes a problem of the source.
 */
#ifndef MEMGATE_RUNNERS_XML_READER_H
#define MEMGATE_RUNNERS_XML_READER_H

#include <libxml/parser.h>

#include "model/source.h"

/* Expires when the callback returns. */
struct xml_element {
    str name;
    int64_t line; /* Where the last element began, which for one with text is this one. */
    str text;     /* At its end: what follows its last child, with terminal escapes restored. */
    const xmlChar **attributes; /* At its beginning. */
    size_t attribute_count;
};

struct xml_reader {
    void (*begin)(void *context, const struct xml_element *element, struct source *out);
    void (*end)(void *context, const struct xml_element *element, struct source *out);
    void *context;
    struct source *out;
    xmlParserCtxt *parser;
    int64_t line;
    size_t depth;
    int64_t given_bytes; /* To the parser. */
    size_t fed_bytes;
    struct buf piece, text, restored;
};

/* The start of the file from its root element on, or the empty text if it is no XML. */
str xml_root_of(str head);
/* The value, or the empty text. */
str xml_attribute(const struct xml_element *element, const char *name);
void xml_reader_feed(struct xml_reader *reader, str bytes, struct source *out);
/* `what` names the file in messages: "CTest's XML". */
void xml_reader_finish(struct xml_reader *reader, const char *what, struct source *out);

#endif
