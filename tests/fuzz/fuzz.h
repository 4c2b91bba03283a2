/* libFuzzer's entry point, and how a target says that a property broke. */
#ifndef MEMGATE_TESTS_FUZZ_H
#define MEMGATE_TESTS_FUZZ_H

#include <stdio.h>

#include "../support/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds, const char *property)
{
    if (!holds) {
        fprintf(stderr, "broken: %s\n", property);
        abort();
    }
}

#endif
