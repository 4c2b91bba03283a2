/* A line of a sanitizer's stack. */
#ifndef MEMGATE_ANALYZERS_SANITIZER_FRAME_H
#define MEMGATE_ANALYZERS_SANITIZER_FRAME_H

#include <stdint.h>

#include "base/str.h"

struct printed_frame {
    int64_t number, line;
    uint64_t address;
    str function, file, module;
};

bool printed_frame_read(struct printed_frame *frame, str text);

#endif
