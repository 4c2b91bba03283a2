/* The kinds of memory that msMemScope records, and how it names them and their blocks. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_POOLS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_POOLS_H

#include <stdbool.h>

#include "base/hash.h"

/* A framework's pools come first. They take their memory from HAL, which is the driver.
 * The last two are on the host: pinned memory, and the data of other CPU tensors. */
enum pool_kind { POOL_PTA, POOL_ATB, POOL_MINDSPORE, POOL_HAL, POOL_PINNED, POOL_HOST, POOL_COUNT };

extern const struct pool_name {
    const char *in_dump, *on_console;
} pool_names[POOL_COUNT];

/* Devices that have no number. A row with device N/A holds for all of its process's devices. */
enum { ANY_DEVICE = -1, HOST_DEVICE = -2 };

static inline bool pool_is_of_framework(enum pool_kind kind)
{
    return kind < POOL_HAL;
}

/* Names a block as both a dump and a console do. For HAL, `step` is the ID of its row. */
static inline uint64_t pool_block_key(int64_t device, uint64_t address, int64_t step)
{
    return hash_int(hash_int(address, (uint64_t)device), (uint64_t)step);
}

#endif
