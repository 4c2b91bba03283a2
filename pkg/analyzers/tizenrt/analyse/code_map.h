/*
 * Names the code addresses of one log, with the ELF files of --symbols that are of its build.
 *
 * While reading, pass on each placement, commit and return address. A log may place a binary only
 * after it names an address there, so call code_map_check_build at its end, and only then ask for
 * names.
 */
#ifndef MEMGATE_ANALYZERS_TIZENRT_ANALYSE_CODE_MAP_H
#define MEMGATE_ANALYZERS_TIZENRT_ANALYSE_CODE_MAP_H

#include "analyzers/common/symbols.h"

/* Zero is empty. */
struct code_map {
    struct symbols *symbols; /* Or NULL. */
    VEC(struct loading) loadings;
    VEC(struct logged_call) calls;
    VEC(struct code_site) sites;
    struct map loading_index, call_index, site_index;
    const char *commit;
    uint64_t other_builds; /* A bit for each file of --symbols whose names would be wrong. */
};

/* Each part may be NULL. */
struct code_site {
    const char *function;
    const char *text; /* "wifi_scan (scan.c:41)", else "app1+0x1a4". */
};

/* Reads "[app1] Text Addr : ..." and "Commit Hash: ...". Returns whether it was the former. */
bool code_map_read(struct code_map *code, str text, int64_t boot, struct source *out);
/* `is_blamed` if a finding will be named after it. */
void code_map_note_call(struct code_map *code, uint64_t return_address, int64_t boot,
                        bool is_blamed);
/* Adds a problem for each file that is of another build, and returns whether there was none. */
bool code_map_check_build(struct code_map *code, struct source *out);

void code_map_trace(const struct code_map *code, uint64_t address, int64_t boot,
                    struct trace *trace);
struct code_site code_map_site(struct code_map *code, uint64_t address, int64_t boot,
                               struct source *out);
/* What to do about an address that has no name. */
const char *code_map_advice(const struct code_map *code);
void code_map_release(struct code_map *code);

/* "0x0e001234" */
const char *address_text(uint64_t address, struct arena *arena);

#endif
