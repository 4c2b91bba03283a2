#include "analyzers/memscope/pools.h"

const struct pool_name pool_names[POOL_COUNT] = {
    [POOL_PTA] = {"PTA", "Pytorch Caching memory pool"},
    [POOL_ATB] = {"ATB", "ATB memory pool"},
    [POOL_MINDSPORE] = {"MINDSPORE", "Mindspore memory pool"},
    [POOL_HAL] = {"HAL", "Hal memory"},
    [POOL_PINNED] = {"HOST_PINNED"},
    [POOL_HOST] = {"HOST"},
};
