/*
 * Finds memcheck's XML in a log. It is often no single well-formed document: forks add closing
 * tags, children add documents, and a kill cuts one. Reading goes on after each of these.
 */
#ifndef MEMGATE_ANALYZERS_VALGRIND_DOCUMENTS_H
#define MEMGATE_ANALYZERS_VALGRIND_DOCUMENTS_H

#include "analyzers/valgrind/elements.h"

struct open_document {
    int64_t line, pid;
    uint64_t command;
    bool is_other_tool;
    struct command_name name;
};

/* Zero is empty, once `elements` has its log and source. */
struct documents {
    struct elements elements;
    VEC(struct open_document) unclosed;
    bool has_any, is_tentative, is_damaged, is_in_reachable;
    struct observation *last_ended; /* Of the processes that share the document at hand. */
    bool had_death;                 /* One of those was killed. */
    struct buf chunk;
    size_t frame_start; /* In the chunk, after the tag of the frame that is open; or 0. */
    struct map known_frames;
};

/* Returns whether later lines may hold more. */
bool documents_read(struct documents *documents, const struct line *line);
/* Also releases them. */
void documents_finish(struct documents *documents);

#endif
