/* The page's pictures, each with its legend and its numbers. */
#ifndef MEMGATE_REPORT_PAGE_CHARTS_H
#define MEMGATE_REPORT_PAGE_CHARTS_H

#include "report/page/parts.h"

/*
 * An analyzer's table: its title, the chart that its kind asks for, and its rows. `subject` is a
 * better name than the caption has for what it is of, or NULL.
 */
void page_table(struct page *page, const struct table *table, const char *subject);

/* Callers above what they call. What is not proven never gets the colour of a gain. */
void flame_draw(struct page *page, const struct breakdown_change *change, bool is_unproven);

/* One figure over the history and this run. */
struct trend {
    const struct metric *metric;
    /* For the last runs of the history, oldest first, and then this one. NUMBER_NONE if absent. */
    const int64_t *values;
    size_t count;
    bool is_of_subject;      /* Then a past value is proven even if its run is not. */
    bool is_unproven;        /* This run's value. */
    int64_t accepted, limit; /* Or NUMBER_NONE. */
    bool is_minimum;
    int64_t rising_since; /* A run's number; with 0, it is found from the values. */
};

void trend_draw(struct page *page, const struct trend *trend);

#endif
