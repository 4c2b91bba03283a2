/* A YAML document, read strictly: every mistake is an error that says "FILE:LINE: ". */
#ifndef MEMGATE_POLICY_YAML_READER_H
#define MEMGATE_POLICY_YAML_READER_H

#include <yaml.h>

#include "base/error.h"
#include "base/str.h"

struct yaml_reader {
    const char *file_name;
    struct error *err;
    yaml_document_t document;
};

/* On success, call yaml_document_delete. A NULL node, here and below, is an empty value. */
bool yaml_open(struct yaml_reader *reader, str text, yaml_node_t **root);
/* Puts the node's place before the error that is already set, and returns false. */
bool yaml_blame(struct yaml_reader *reader, const yaml_node_t *node);
PRINTF_LIKE(3)
bool yaml_fail(struct yaml_reader *reader, const yaml_node_t *node, const char *format, ...);

/* One value that is not empty. */
bool yaml_text(struct yaml_reader *reader, const yaml_node_t *node, str *text);
/* Sets values[i] for keys[i], or to NULL. Other keys, and keys given twice, are errors. */
bool yaml_fields(struct yaml_reader *reader, const yaml_node_t *node, const char *const *keys,
                 size_t count, const char *what, yaml_node_t **values);
/* A single value counts as a list of one. */
size_t yaml_item_count(const yaml_node_t *node);
yaml_node_t *yaml_item(struct yaml_reader *reader, yaml_node_t *node, size_t index);

#endif
