#include "analyzers/analyzer.h"

const struct analyzer sanitizer_analyzer = {
    .tool = {"sanitizer", "sanitizer", "", (const struct metric[]){{0}}},
    .triggers = (const char *const[]){NULL},
};
