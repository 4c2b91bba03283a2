/* What a snapshot's pickle holds: for each device its state at the dump, and the events before. */
#ifndef MEMGATE_ANALYZERS_TORCH_SNAPSHOT_H
#define MEMGATE_ANALYZERS_TORCH_SNAPSHOT_H

#include "analyzers/torch/pickle.h"

enum { SNAPSHOT_MOST_DEVICES = 256 };

/* The keys and the values that matter. */
enum word {
    WORD_SEGMENTS = 1,
    WORD_DEVICE_TRACES,
    WORD_ANNOTATIONS,
    WORD_SETTINGS,
    WORD_DEVICE,
    WORD_TOTAL_SIZE,
    WORD_BLOCKS,
    WORD_ADDRESS,
    WORD_ADDR,
    WORD_SIZE,
    WORD_REQUESTED_SIZE,
    WORD_STATE,
    WORD_INACTIVE,
    WORD_FRAMES,
    WORD_NAME,
    WORD_FILENAME,
    WORD_LINE,
    WORD_TIME,
    WORD_DEVICE_FREE,
    WORD_STAGE,
    WORD_END,
    WORD_ACTION,
    /* The actions that are kept. */
    WORD_ALLOC,
    WORD_FREE,
    WORD_SEGMENT_ALLOC,
    WORD_SEGMENT_MAP,
    WORD_SEGMENT_FREE,
    WORD_SEGMENT_UNMAP,
    WORD_OOM,
    WORD_COUNT
};
extern const char *const snapshot_words[WORD_COUNT];

struct device_event {
    struct pickle_value
        dict; /* For its address, time and frames, which few events are asked for. */
    int64_t bytes;
    enum word action;
};

/* A block that was in use at the dump. */
struct active_block {
    uint64_t address;
    int64_t bytes; /* As requested. */
    struct pickle_value frames;
};

struct snapshot_device {
    VEC(struct device_event) events;
    VEC(struct active_block) blocks;
    int64_t reserved_bytes; /* At the dump. */
};

/* Zero is empty. It borrows from the pickle. */
struct snapshot {
    struct snapshot_device devices[SNAPSHOT_MOST_DEVICES];
    VEC(int64_t) step_ends; /* Their times, in microseconds. */
};

/* For a whole pickle. Returns NULL, or what is wrong, in words that follow "the snapshot". */
const char *snapshot_read(struct snapshot *snapshot, const struct pickle *pickle);
void snapshot_release(struct snapshot *snapshot);

#endif
