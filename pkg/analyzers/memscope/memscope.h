/* What the parts of the msMemScope analyzer share. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_MEMSCOPE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_MEMSCOPE_H

#include "analyzers/analyzer.h"
#include "base/hash.h"

extern const struct analyzer memscope_analyzer;
extern const struct printer memscope_printer;

enum {
    MEMSCOPE_STEPS,
    MEMSCOPE_LEAKED,
    MEMSCOPE_LEAKED_BLOCKS,
    MEMSCOPE_UNFREED,
    MEMSCOPE_PEAK_USED,
    MEMSCOPE_MIN_GAP,
    MEMSCOPE_MAX_GAP,
    MEMSCOPE_OOMS,
};

static inline const struct metric *memscope_metric(int index)
{
    return &memscope_analyzer.tool.metrics[index];
}

/* Steps judge the first three. HAL is the driver's memory, which marks judge. */
enum memory_pool {
    POOL_PTA,
    POOL_ATB,
    POOL_MINDSPORE,
    POOL_HAL,
    POOL_COUNT,
    STEP_POOLS = POOL_HAL
};
extern const struct pool_name {
    const char *in_dump, *on_console;
} pool_names[POOL_COUNT];

struct memscope_settings {
    int64_t skip_steps, duration_steps, mark_index;
    const char *mark; /* Or NULL. */
    const char *const *wrappers;
};

/* Names a block as both a dump and a console do. For HAL, `step` is the ID of its row. */
static inline uint64_t memscope_block_key(int64_t device, uint64_t address, int64_t step)
{
    return hash_int(hash_int(address, (uint64_t)device), (uint64_t)step);
}

extern const struct table_kind memscope_flagged_table, memscope_gap_table, memscope_mark_table,
    memscope_hal_table;
/* Each of them starts with these. */
enum { AT_PROCESS, AT_DEVICE, AT_POOL };
enum { FLAGGED_ADDRESS = AT_POOL + 1, FLAGGED_BYTES, FLAGGED_KERNEL, FLAGGED_STEP };
enum { GAP_LOWEST = AT_POOL + 1, GAP_HIGHEST = GAP_LOWEST + 3 };
enum { MARK_LEAKS = AT_DEVICE + 1 };
enum { HAL_ADDRESS = AT_DEVICE + 1, HAL_BYTES, HAL_INDEX };

#endif
