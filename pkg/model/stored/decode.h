/*
 * Turns the records of our JSON files into the model. The first fault sets `err` and `has_failed`,
 * and every function then goes on with harmless values, so a reader checks once for each record.
 */
#ifndef MEMGATE_MODEL_STORED_DECODE_H
#define MEMGATE_MODEL_STORED_DECODE_H

#include "base/json_stream.h"
#include "model/run.h"

/* Start from {catalog, arena, err}. The context of a route starts with one. */
struct decoder {
    const struct catalog *catalog;
    struct arena *arena; /* For texts and arrays. */
    struct error *err;
    bool has_failed;
    enum { FILE_UNKNOWN, FILE_RESULTS, FILE_BASELINE } file;
    int64_t version;
    struct interned names;
};

/* The routes of "format" and "version". */
bool decode_format(void *decoder, const struct json *value);
bool decode_version(void *decoder, const struct json *value);
/* Reads the text along the routes, and fails unless it is a whole file of ours. */
bool decode_file(struct decoder *decoder, const struct json_route *routes, str text);
void decoder_release(struct decoder *decoder);
PRINTF_LIKE(2) void decode_fail(struct decoder *decoder, const char *format, ...);

/* The member, which must be there. */
const struct json *decode_need(struct decoder *decoder, const struct json *object, const char *key);

/* In these, a NULL value gives NULL, 0 or false; a value of the wrong type is a fault. */

const struct json *decode_array(struct decoder *decoder, const struct json *value);
/* A clean copy. decode_name keeps equal texts once. */
const char *decode_text(struct decoder *decoder, const struct json *value);
const char *decode_name(struct decoder *decoder, const struct json *value);
int64_t decode_whole(struct decoder *decoder, const struct json *value);
/* From 0 up. */
int64_t decode_count(struct decoder *decoder, const struct json *value);
/* From 0 to `most`. */
size_t decode_index(struct decoder *decoder, const struct json *value, size_t most);
bool decode_flag(const struct json *value);
uint64_t decode_hash(struct decoder *decoder, const struct json *value);
/* Its place among `names`. */
int decode_choice(struct decoder *decoder, const struct json *value, const char *const *names,
                  size_t count);

/* Neither of these returns NULL. */
const struct tool *decode_tool(struct decoder *decoder, const struct json *value);
const struct metric *decode_metric(struct decoder *decoder, str name);
/* NULL and null give NUMBER_NONE. */
int64_t decode_value(struct decoder *decoder, const struct metric *metric,
                     const struct json *value);
/* From a member of an object of metrics by name. */
struct measure decode_measure(struct decoder *decoder, const struct json *member);
const struct measure *decode_measures(struct decoder *decoder, const struct json *object,
                                      size_t *count);
/* From the "count" and "bytes" of an object. */
struct amount decode_amount(struct decoder *decoder, const struct json *object);
/* What encode_cause_name and encode_cause_top wrote. */
struct cause decode_cause_name(struct decoder *decoder, const struct json *object);
/* Format version 2 kept the hash of a build in the name of its program. */
struct command_name decode_command_name(struct decoder *decoder, struct command_name stored);
/* The source's test of this number; NULL for 0. */
const struct test_try *decode_test(struct decoder *decoder, const struct source *source,
                                   const struct json *value);

#endif
