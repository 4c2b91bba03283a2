/*
 * Reads our JSON files a record at a time. Brackets alone find where a value ends, so jansson
 * parses only the records that are wanted, and never holds more than one.
 */
#ifndef MEMGATE_MODEL_JSON_READER_H
#define MEMGATE_MODEL_JSON_READER_H

#include <jansson.h>

#include "base/error.h"
#include "model/run.h"

/* Every function that returns false or NULL has set `err`. Text is cleaned into `arena`. */
struct json_reader {
    const struct catalog *catalog;
    struct arena *arena;
    struct error *err;
};

/* A member to look for. `text` is empty afterwards if the object lacks it. */
struct json_member {
    const char *key;
    str text;
};

bool json_find_members(struct json_reader *reader, str object, struct json_member *members,
                       size_t count);
/* The caller drops the reference. */
json_t *json_parse(struct json_reader *reader, const struct json_member *member);
/* Calls `take` with the text of each item; an absent member counts as empty if it is `optional`. */
bool json_each_text(struct json_reader *reader, const struct json_member *array, bool optional,
                    bool (*take)(struct json_reader *reader, str item, void *context),
                    void *context);
/* The same, with each item parsed. */
bool json_each(struct json_reader *reader, const struct json_member *array, bool optional,
               bool (*take)(struct json_reader *reader, json_t *item, void *context),
               void *context);
/* Checks "format" and "version"; *is_results tells results.json from a written baseline. */
bool json_check_format(struct json_reader *reader, const struct json_member *format,
                       const struct json_member *version, bool *is_results);

/* json_unpack, with its error. */
bool json_take(struct json_reader *reader, json_t *value, const char *format, ...);
/* NULL stays NULL. */
const char *json_keep_text(struct json_reader *reader, const char *text);
/* NULL gives 0. */
bool json_take_hash(struct json_reader *reader, const char *text, uint64_t *hash);
/* The index of `text` in `names`, or -1. */
int json_take_name(struct json_reader *reader, const char *text, const char *const *names,
                   size_t count);
const struct tool *json_take_tool(struct json_reader *reader, const char *name);
bool json_take_measure(struct json_reader *reader, const char *name, json_t *value,
                       struct measure *measure);
/* From an object of metrics by name. */
bool json_take_measures(struct json_reader *reader, json_t *object, const struct measure **measures,
                        size_t *count);
/* From the "count" and "bytes" of an object. */
bool json_take_amount(struct json_reader *reader, json_t *object, struct amount *amount);
/* The tool, kind, fingerprint, site and title, which stays borrowed from `object`. */
bool json_take_cause_name(struct json_reader *reader, json_t *object, struct cause *cause);

#endif
