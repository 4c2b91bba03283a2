/* What the sections of report.html are made of. Text that is pending is in `page->html.text`. */
#ifndef MEMGATE_REPORT_PAGE_PARTS_H
#define MEMGATE_REPORT_PAGE_PARTS_H

#include "report/formats/markup.h"
#include "report/summary/failure_groups.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"

enum { MOST_PAGE_COLUMNS = 72 };

struct card {
    const struct subject_figure *figure;
    bool breaks_level, breaks_increase; /* A max or a min is explained by who holds the memory. */
};

/* The subjects' figures that get a card, the most urgent first. The n-th has the id "figure-n". */
struct figure_choice {
    VEC(struct card) cards;
    struct map index_of; /* From a figure to its card. */
    size_t full_count;   /* The cards after these are short, and folded away. */
    size_t left_out;
};

struct page {
    struct markup html;
    const struct summary *summary;
    const struct run *run;
    /* Chosen before anything is written, since the first screen links to their cards. */
    struct failure_groups failures;
    struct figure_choice figures;
    struct map linked_logs; /* From a source to the number in its id. Each must be on the page. */
    size_t shown_findings;  /* The first so many of the summary's have an id. */
    /* Of the open table. On a phone, each cell carries its heading. */
    const char *headings[MOST_PAGE_COLUMNS];
    size_t heading_count, column;
};

void page_open_section(struct page *page, const char *id, const char *title, size_t count);
/* The pending text as a coloured tag. */
void page_tag(struct page *page, enum tone tone);
/* The pending text and then `text`, so that no line ends within a size or an option. */
void page_sentence(struct page *page, const char *text);
/* A link with the pending text, to an id of this page. */
void page_link(struct page *page, const char *id);
/* "unit.log:41", as a link to that log's analysis. */
void page_log_link(struct page *page, const struct source *source, int64_t line);
/* Makes the pending text a link to the figure's card. Leaves it pending if there is none. */
bool page_card_link(struct page *page, const struct subject_figure *figure);
/* It may wrap between its words. */
void page_metric_name(struct page *page, const char *name);
/* A link to the card of the item's figure. Returns false if it has none. */
bool page_figure_link(struct page *page, const struct item *item);
/*
 * Each step's name beside its sentence. Also releases the steps. Keeping options from wrapping
 * costs too much for hundreds of cards.
 */
void page_steps(struct page *page, struct steps steps, bool keeps_options_whole);
/* "And 3 more rows; results.json has them all.", unless the count is 0. */
void page_left_out(struct page *page, size_t count, const char *noun);
/* A frame in each row, with links to the source. `blame` may be NULL. */
void page_stack(struct page *page, const struct stack *stack, const struct frame *blame);

/* In this order: page_open_table, each page_heading, page_open_body, rows, page_close_table. */
void page_open_table(struct page *page, const char *name);
void page_heading(struct page *page, const char *title, bool is_number);
void page_open_body(struct page *page);
void page_open_row(struct page *page, const char *classes);
/* Opens the next cell, for markup_close. */
void page_open_cell(struct page *page, const char *classes);
/* Each holds the pending text. A number sorts by `key`. */
void page_text_cell(struct page *page, const char *classes, const char *text);
void page_number_cell(struct page *page, double key);
void page_close_table(struct page *page);

/* Adds the change from the baseline in a <span> whose colour says which way it went. */
void page_change(struct page *page, const struct metric *metric, int64_t value, int64_t before,
                 bool is_unproven);

#endif
