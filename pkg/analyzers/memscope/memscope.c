#include "analyzers/analyzer.h"

const struct analyzer memscope_analyzer = {
    .tool = {"memscope", "memscope", "", (const struct metric[]){{0}}},
    .triggers = (const char *const[]){NULL},
};
