/* The text and the sheets that users of heapfailanalyzer.py know, over all logs. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_SHOW_PRINT_H
#define MEMGATE_ANALYZERS_TIZENRT_SHOW_PRINT_H

#include "analyzers/analyzer.h"

extern const struct printer tizenrt_printer;

#endif
