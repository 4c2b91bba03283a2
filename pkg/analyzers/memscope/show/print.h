/* The lines that users know from msMemScope's console and from check_leaks. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_SHOW_PRINT_H
#define MEMGATE_ANALYZERS_MEMSCOPE_SHOW_PRINT_H

#include "analyzers/analyzer.h"

extern const struct printer memscope_printer;

#endif
