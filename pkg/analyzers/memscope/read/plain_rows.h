/*
 * Reads the rows that come by the million, in bulk, where they are exactly as the collector writes
 * them. It stops before any other row, which csv.h then reads with the same result.
 */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_PLAIN_ROWS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_PLAIN_ROWS_H

#include "analyzers/analyzer.h"
#include "analyzers/memscope/read/events.h"

/* The header that says that the columns are in the collector's order. */
#define PLAIN_HEADER                                                                               \
    "ID,Event,Event Type,Name,Timestamp(ns),Process Id,Thread Id,Device Id,Ptr,Attr,"              \
    "Call Stack(Python),Call Stack(C)"

void plain_rows_take(struct dense_text *dense, struct events *events);

#endif
