/* The elements of memcheck's XML, as a stream of bytes below the root. */
#ifndef MEMGATE_ANALYZERS_VALGRIND_ELEMENTS_H
#define MEMGATE_ANALYZERS_VALGRIND_ELEMENTS_H

#include "analyzers/valgrind/process.h"

enum { XML_DEEPEST = 64 };

enum frame_part { PART_FUNCTION, PART_FOLDER, PART_FILE, PART_MODULE, PART_COUNT };

struct known_frame {
    uint64_t address;
    int64_t line;
    str function, file, module;
};

/* How far the process at hand has come. */
struct xml_run {
    int64_t finish_line, allocations;
    bool has_started, has_summary, has_last_counts;
};

/* Zero is empty, once `out` and the process's log are set. */
struct elements {
    struct source *out;
    struct memcheck_process process;
    struct xml_run run;
    bool is_other_tool, finds_races, has_protocol, has_xtree;
    struct buf arguments;
    uint64_t command;
    unsigned unshown; /* A bit for each loss that Valgrind's options leave out. */

    void *parser; /* NULL until elements_start. */
    size_t fed_bytes, unread_bytes;
    struct map tags;
    int64_t line; /* Where the bytes at hand start. */
    bool is_too_deep;
    int depth;
    uint8_t path[XML_DEEPEST];
    struct buf text, kind, what, parts[PART_COUNT];
    struct record record;
    const char *next_title;
    uint64_t address;
    int64_t frame_line;
    struct amount leaked;

    /* A frame that ends with <known>N</known> is kept, and later that element alone stands for it.
     */
    VEC(struct known_frame) known_frames;
    struct arena arena;
    bool keeps_frame;
};

void elements_start(struct elements *elements);
/* Returns false if the XML is malformed; the parser must then be stopped. */
bool elements_feed(struct elements *elements, str bytes);
/* Keeps a record that was cut. Returns whether every element was closed. */
bool elements_stop(struct elements *elements);
/* For a process that finished and whose document was closed. */
void elements_end_last_check(struct elements *elements);
void elements_release(struct elements *elements);

#endif
