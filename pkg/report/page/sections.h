/* The sections of report.html. Each stops at its share of the page's 10 MB, and counts the rest. */
#ifndef MEMGATE_REPORT_PAGE_SECTIONS_H
#define MEMGATE_REPORT_PAGE_SECTIONS_H

#include "report/page/parts.h"

struct failure_groups page_group_failures(const struct summary *summary);
struct figure_choice page_choose_figures(const struct summary *summary);
/* The breakdown that a flame graph is drawn from, or NULL. */
const struct breakdown_change *flame_of(const struct subject_figure *figure);

/* Only if something fails. */
void page_to_do(struct page *page);
/* The first items of each of these kinds, and links to the rest. Not for failures. */
void page_items(struct page *page, enum item_kind first, enum item_kind last);
void page_figures(struct page *page);
void page_findings(struct page *page);
/* After the findings, to which it links. */
void page_subjects(struct page *page);
void page_trends(struct page *page);
/* After every section that links to a log. */
void page_logs(struct page *page);
void page_problems(struct page *page);
void page_checks(struct page *page);
void page_metrics(struct page *page);

#endif
