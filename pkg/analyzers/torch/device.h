/* Makes a subject of a snapshot's device: its peaks and who holds them, its leaks and its OOMs. */
#ifndef MEMGATE_ANALYZERS_TORCH_DEVICE_H
#define MEMGATE_ANALYZERS_TORCH_DEVICE_H

#include "analyzers/common/steps/steps.h"
#include "analyzers/torch/sites.h"

enum {
    TORCH_PEAK_USED,
    TORCH_PEAK_RESERVED,
    TORCH_GROWTH,
    TORCH_STEPS,
    TORCH_LEAKED,
    TORCH_OOMS,
    TORCH_METRIC_COUNT
};
extern const struct metric torch_metrics[TORCH_METRIC_COUNT + 1];

/* What the devices of a snapshot share. */
struct snapshot_analysis {
    const struct tool *tool;
    struct step_rule rule;
    const char *const *wrappers; /* Or NULL. */
    const struct snapshot *snapshot;
    struct stack_sites sites;
    struct source *out;
    size_t traced_frames; /* Of all its findings so far. */
};

void device_report(struct snapshot_analysis *analysis, size_t number);

#endif
