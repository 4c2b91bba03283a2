#include "analyzers/analyzer.h"

const struct analyzer runtime_analyzer = {
    .tool = {"runtime", "runtime", "", (const struct metric[]){{0}}},
    .triggers = (const char *const[]){NULL},
};
