#include "analyzers/analyzer.h"

const struct analyzer singlestore_analyzer = {
    .tool = {"singlestore", "singlestore", "", (const struct metric[]){{0}}},
    .triggers = (const char *const[]){NULL},
};
