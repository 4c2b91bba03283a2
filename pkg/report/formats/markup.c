#include "report/formats/markup.h"

#include <libxml/parser.h>
#include <libxml/xmlwriter.h>

#include "base/number.h"

static int on_bytes(void *context, const char *bytes, int length)
{
    struct markup *markup = context;

    buf_add(&markup->sink.buf, (str){bytes, (size_t)length});
    markup->bytes += (size_t)length;
    sink_relieve(&markup->sink);
    return length;
}

void markup_prepare(void)
{
    xmlInitParser();
}

void markup_start(struct markup *markup, const char *path, const char *prologue)
{
    *markup = (struct markup){0};
    sink_open(&markup->sink, path);
    markup->writer = alloc_checked(
        xmlNewTextWriter(alloc_checked(xmlOutputBufferCreateIO(on_bytes, NULL, markup, NULL))));
    buf_add(&markup->sink.buf, str_of(prologue));
}

bool markup_finish(struct markup *markup, struct error *err)
{
    xmlTextWriterEndDocument(markup->writer);
    xmlFreeTextWriter(markup->writer);
    buf_release(&markup->value);
    buf_release(&markup->text);
    return sink_close(&markup->sink, err);
}

void markup_open(struct markup *markup, const char *tag, const char *classes)
{
    xmlTextWriterStartElement(markup->writer, (const xmlChar *)tag);
    if (classes)
        markup_attribute(markup, "class", classes);
}

void markup_attribute(struct markup *markup, const char *name, const char *value)
{
    xmlTextWriterWriteAttribute(markup->writer, (const xmlChar *)name, (const xmlChar *)value);
}

void markup_attributef(struct markup *markup, const char *name, const char *format, ...)
{
    va_list args;

    markup->value.len = 0;
    va_start(args, format);
    buf_vprintf(&markup->value, format, args);
    va_end(args);
    markup_attribute(markup, name, buf_cstr(&markup->value));
}

void markup_attribute_number(struct markup *markup, const char *name, double value, int decimals,
                             const char *unit)
{
    markup->value.len = 0;
    if (value == (double)number_round(value))
        buf_add_int(&markup->value, number_round(value));
    else
        buf_add_fixed(&markup->value, value, decimals);
    buf_add(&markup->value, str_of(unit));
    markup_attribute(markup, name, buf_cstr(&markup->value));
}

void markup_text(struct markup *markup, const char *text)
{
    if (text && *text)
        xmlTextWriterWriteString(markup->writer, (const xmlChar *)text);
}

void markup_put(struct markup *markup)
{
    markup_text(markup, buf_cstr(&markup->text));
    markup->text.len = 0;
}

void markup_raw(struct markup *markup, const char *trusted)
{
    xmlTextWriterWriteRaw(markup->writer, (const xmlChar *)trusted);
}

void markup_close(struct markup *markup)
{
    xmlTextWriterFullEndElement(markup->writer);
}

void markup_close_empty(struct markup *markup)
{
    xmlTextWriterEndElement(markup->writer);
}

void markup_leaf(struct markup *markup, const char *tag, const char *classes, const char *text)
{
    markup_open(markup, tag, classes);
    markup_put(markup);
    markup_text(markup, text);
    markup_close(markup);
}
