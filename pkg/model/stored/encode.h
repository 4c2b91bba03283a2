/* The pieces that the writers of results.json and of baselines share. */
#ifndef MEMGATE_MODEL_STORED_ENCODE_H
#define MEMGATE_MODEL_STORED_ENCODE_H

#include "base/json_writer.h"
#include "model/run.h"

/* Numbers each stack, so that its frames are written once. Zero is empty. */
struct stack_numbers {
    struct map by_frames;
};

/* Leaves out NUMBER_NONE; in an array that is null. */
void encode_value(struct json_writer *json, const char *key, const struct metric *metric,
                  int64_t value);
/* As an object of metrics by name. */
void encode_measures(struct json_writer *json, const char *key, const struct measure *measures,
                     size_t count);
/* As "count" and "bytes": in an object of their own, or with a NULL key in the open one. */
void encode_amount(struct json_writer *json, const char *key, struct amount amount);
/* Leaves out an empty list. */
void encode_names(struct json_writer *json, const char *key, struct names names,
                  enum json_layout layout);
void encode_tools(struct json_writer *json, const struct tool *const *tools, size_t count);
/* Leaves out an empty frame that has a key. */
void encode_frame(struct json_writer *json, const char *key, const struct frame *frame);
/* With its frames, and an "id" if these have none yet. */
void encode_stack(struct json_writer *json, struct stack_numbers *numbers,
                  const struct stack *stack);
/* From 1; 0 for a stack that is empty or was not written yet. */
int64_t stack_number(const struct stack_numbers *numbers, const struct stack *stack);
/* The fingerprint, analyzer, kind, title and site. */
void encode_cause_name(struct json_writer *json, const struct cause *cause);
/* What recognises it after a move. */
void encode_cause_top(struct json_writer *json, const struct cause *cause);
void encode_problems(struct json_writer *json, const struct problem *problems, size_t count);

/* Each adds members to the open object. */
void encode_accepted(struct json_writer *json, const struct accepted *accepted,
                     const struct catalog *catalog, enum json_layout long_lists);
void encode_sources(struct json_writer *json, const struct run *run, struct stack_numbers *numbers);

#endif
