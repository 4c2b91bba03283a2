#include "analyzers/analyzer.h"

const struct analyzer kernel_analyzer = {
    .tool = {"kernel", "kernel", "", (const struct metric[]){{0}}},
    .triggers = (const char *const[]){NULL},
};
