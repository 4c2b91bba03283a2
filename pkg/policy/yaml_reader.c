#include "policy/yaml_reader.h"

#include "base/buf.h"
#include "base/nearest.h"

enum { DEEPEST_NESTING = 16 };

static bool blame_line(struct yaml_reader *reader, size_t line_from_zero)
{
    return error_prefix(reader->err, "%s:%zu", reader->file_name, line_from_zero + 1);
}

bool yaml_blame(struct yaml_reader *reader, const yaml_node_t *node)
{
    return blame_line(reader, node->start_mark.line);
}

bool yaml_fail(struct yaml_reader *reader, const yaml_node_t *node, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(reader->err->message, sizeof reader->err->message, format, args);
    va_end(args);
    return yaml_blame(reader, node);
}

static bool report_syntax(struct yaml_reader *reader, const yaml_parser_t *parser, str text)
{
    const char *problem = parser->problem ? parser->problem : "bad YAML";
    bool is_alias =
        strstr(problem, "alias") || (parser->context && strstr(parser->context, "alias"));
    size_t line = parser->problem_mark.line;

    if (parser->error == YAML_READER_ERROR) {
        line = 0;
        for (size_t i = 0; i < MIN(parser->problem_offset, text.len); i++)
            line += text.ptr[i] == '\n';
        error_set(reader->err, "%s; save the file as UTF-8", problem);
    } else if (is_alias) {
        error_set(reader->err, "%s; put a glob that starts with * in quotes", problem);
    } else if (strstr(problem, "cannot start any token") || strstr(problem, "tab character")) {
        error_set(reader->err, "%s; indent with spaces, not tabs, and put odd text in quotes",
                  problem);
    } else if (strstr(problem, "expected key")) {
        error_set(reader->err,
                  "%s; see to this line's indentation, as accept: and its like have none", problem);
    } else {
        error_set(reader->err, "%s", problem);
    }
    return blame_line(reader, line);
}

static void start_parser(yaml_parser_t *parser, str text)
{
    alloc_checked(yaml_parser_initialize(parser) ? parser : NULL);
    yaml_parser_set_input_string(parser, (const unsigned char *)(text.len ? text.ptr : ""),
                                 text.len);
}

/* libyaml's loader would ignore a second document, and takes quadratic time on deep nesting. */
static bool check_shape(struct yaml_reader *reader, str text)
{
    yaml_parser_t parser;
    yaml_event_t event;
    int depth = 0, documents = 0;
    bool ok = true, ended = false;

    start_parser(&parser, text);
    while (ok && !ended) {
        if (!yaml_parser_parse(&parser, &event)) {
            ok = report_syntax(reader, &parser, text);
            break;
        }
        depth += event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
        depth -= event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        documents += event.type == YAML_DOCUMENT_START_EVENT;
        ended = event.type == YAML_STREAM_END_EVENT;
        if (depth > DEEPEST_NESTING || documents > 1) {
            error_set(reader->err, "%s",
                      documents > 1 ? "a second YAML document starts here; remove the ---"
                                    : "lists and maps are nested too deep");
            ok = blame_line(reader, event.start_mark.line);
        }
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

bool yaml_open(struct yaml_reader *reader, str text, yaml_node_t **root)
{
    yaml_parser_t parser;

    if (!check_shape(reader, text))
        return false;
    start_parser(&parser, text);
    bool ok = yaml_parser_load(&parser, &reader->document) || report_syntax(reader, &parser, text);
    yaml_parser_delete(&parser);
    *root = ok ? yaml_document_get_root_node(&reader->document) : NULL;
    return ok;
}

static str scalar_of(const yaml_node_t *node)
{
    return (str){(const char *)node->data.scalar.value, node->data.scalar.length};
}

static bool is_empty(const yaml_node_t *node)
{
    return !node ||
           (node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            (!scalar_of(node).len || str_eq(scalar_of(node), S("~")) ||
             str_eq(scalar_of(node), S("null"))));
}

bool yaml_text(struct yaml_reader *reader, const yaml_node_t *node, str *text)
{
    if (node->type != YAML_SCALAR_NODE)
        return yaml_fail(reader, node, "one value belongs here, not a list or a map");
    *text = scalar_of(node);
    str_take_suffix(text, S("\n"));
    *text = str_trim(*text);
    return (text->len && !is_empty(node)) || yaml_fail(reader, node, "a value is missing");
}

bool yaml_fields(struct yaml_reader *reader, const yaml_node_t *node, const char *const *keys,
                 size_t count, const char *what, yaml_node_t **values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    if (is_empty(node))
        return true;
    if (node->type != YAML_MAPPING_NODE)
        return yaml_fail(reader, node, "lines such as '%s: ...' belong here",
                         count ? keys[0] : "key");
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reader->document, pair->key);
        str name = {0};

        if (!yaml_text(reader, key, &name))
            return false;

        int index = nearest_pick(name, keys, count, what, reader->err);
        if (index < 0)
            return yaml_blame(reader, key);
        if (values[index])
            return yaml_fail(reader, key, "'%s' is given twice; join the two", keys[index]);
        values[index] = yaml_document_get_node(&reader->document, pair->value);
    }
    return true;
}

size_t yaml_item_count(const yaml_node_t *node)
{
    if (is_empty(node) || node->type != YAML_SEQUENCE_NODE)
        return !is_empty(node);
    return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

yaml_node_t *yaml_item(struct yaml_reader *reader, yaml_node_t *node, size_t index)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return node;
    return yaml_document_get_node(&reader->document, node->data.sequence.items.start[index]);
}
