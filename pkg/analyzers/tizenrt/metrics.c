#include "analyzers/tizenrt/metrics.h"

const struct metric tizenrt_metrics[TIZENRT_METRIC_COUNT + 1] = {
    [TIZENRT_FAILURES] = {"tizenrt.failures", "Allocation failures, user and kernel heap",
                          UNIT_COUNT, COMBINE_SUM, KIND_OOM},
    [TIZENRT_REQUESTED] = {"tizenrt.requested_bytes", "Sum of the failed requests", UNIT_BYTES},
    [TIZENRT_MAX_REQUEST] = {"tizenrt.max_request_bytes", "Largest failed request", UNIT_BYTES,
                             COMBINE_MAX},
    [TIZENRT_ALLOCATED] = {"tizenrt.allocated_bytes",
                           "Allocated blocks in the tables of all failures", UNIT_BYTES},
    [TIZENRT_PEAK_ALLOCATED] = {"tizenrt.peak_allocated_bytes",
                                "Allocated blocks at the fullest failure", UNIT_BYTES, COMBINE_MAX},
    [TIZENRT_LARGEST_ALLOCATION] = {"tizenrt.largest_allocation_bytes",
                                    "Largest allocated block at any failure", UNIT_BYTES,
                                    COMBINE_MAX},
    [TIZENRT_LEAKED] = {"tizenrt.leaked_bytes", "Blocks that mem_leak reports", UNIT_BYTES,
                        COMBINE_SUM, KIND_LEAK},
    [TIZENRT_CORRUPTIONS] = {"tizenrt.corruptions", "Corrupt heaps and broken blocks", UNIT_COUNT,
                             COMBINE_SUM, KIND_ERROR},
    [TIZENRT_DOUBLE_FREES] = {"tizenrt.double_frees", "Double frees that mm_free reports",
                              UNIT_COUNT, COMBINE_SUM, KIND_ERROR},
    [TIZENRT_STACK_OVERFLOWS] = {"tizenrt.stack_overflows", "Stacks that overflowed", UNIT_COUNT,
                                 COMBINE_SUM, KIND_ERROR},
    [TIZENRT_PEAK_HEAP] = {"tizenrt.peak_heap_bytes", "Highest peak of a heap in heapinfo",
                           UNIT_BYTES, COMBINE_MAX, .verb = "peaks at"},
    [TIZENRT_MIN_LARGEST_FREE] = {"tizenrt.min_largest_free_bytes",
                                  "Lowest size of a heap's largest free node in heapinfo",
                                  UNIT_BYTES, COMBINE_MIN, .verb = "has a largest free node of"},
    [TIZENRT_GROWTH] = {"tizenrt.growth_bytes",
                        "What the trend of heapinfo adds in a heap's worst boot, unless by chance",
                        UNIT_BYTES, COMBINE_SUM, .verb = "grows within a boot by"},
    [TIZENRT_MIN_SNAPSHOTS] = {"tizenrt.min_snapshots", "Fewest times that heapinfo showed a heap",
                               UNIT_COUNT, COMBINE_MIN, .verb = "has a heapinfo count of"},
};

void tizenrt_measure_silence(struct source *out)
{
    for (int metric = 0; metric < TIZENRT_PEAK_HEAP; metric++) {
        if (metric != TIZENRT_LEAKED)
            source_measure(out, &tizenrt_metrics[metric], 0);
    }
}
