#include "report/page/parts.h"

#include "report/summary/phrases.h"

enum { MOST_FRAMES = 32, LONGEST_NAME = 400, LONGEST_OPTION = 30, COLUMNS_OF_A_WIDE_TABLE = 9 };

void page_open_section(struct page *page, const char *id, const char *title, size_t count)
{
    struct markup *html = &page->html;

    markup_raw(html, "\n");
    markup_open(html, "section", NULL);
    markup_attribute(html, "id", id);
    markup_open(html, "h2", NULL);
    markup_text(html, title);
    if (count) {
        markup_text(html, " ");
        markup_leaf(html, "span", "count", units_count((int64_t)count).text);
    }
    markup_close(html);
}

void page_tag(struct page *page, enum tone tone)
{
    static const char *const classes[TONE_COUNT] = {"tag", "tag pass", "tag warn", "tag fail"};

    markup_leaf(&page->html, "span", classes[tone], " ");
}

/* The length of a size such as "12.5 MiB" at the start of the text, or 0. */
static size_t size_length(str text)
{
    size_t digits = strspn(text.ptr, "0123456789.,"), end = digits + 1;

    if (!char_is_digit(*text.ptr) || text.ptr[digits] != ' ')
        return 0;
    while (char_is_letter(text.ptr[end]))
        end++;

    str unit = str_skip(str_head(text, end), digits + 1);
    return str_ends(unit, S("B")) && units_factor(unit) ? end : 0;
}

/* The same for the name of an option, such as "--track-origins". */
static size_t option_length(str text)
{
    size_t length = str_starts(text, S("--")) ? strspn(text.ptr, "-abcdefghijklmnopqrstuvwxyz") : 0;

    return length <= LONGEST_OPTION ? length : 0;
}

/* Up to the next word, since sizes and options are words of their own. */
static size_t plain_length(str text)
{
    return MIN(strcspn(text.ptr, " (+") + 1, text.len);
}

void page_sentence(struct page *page, const char *text)
{
    struct markup *html = &page->html;
    struct buf sentence = html->text;

    html->text = (struct buf){0};
    buf_add(&sentence, str_of(text));
    for (str rest = str_of(buf_cstr(&sentence)); rest.len;) {
        size_t whole = char_is_digit(*rest.ptr) ? size_length(rest) : option_length(rest);
        size_t length = whole ? whole : plain_length(rest);

        if (whole)
            markup_put(html);
        buf_add(&html->text, str_head(rest, length));
        if (whole)
            markup_leaf(html, "span", "size", NULL);
        rest = str_skip(rest, length);
    }
    markup_put(html);
    buf_release(&sentence);
}

void page_link(struct page *page, const char *id)
{
    markup_open(&page->html, "a", NULL);
    buf_set(&page->html.value, S("#"));
    buf_add(&page->html.value, str_of(id));
    markup_attribute(&page->html, "href", buf_cstr(&page->html.value));
    markup_put(&page->html);
    markup_close(&page->html);
}

void page_log_link(struct page *page, const struct source *source, int64_t line)
{
    size_t number = map_intern(&page->linked_logs, (uintptr_t)source, page->linked_logs.count + 1);

    markup_open(&page->html, "a", NULL);
    markup_attributef(&page->html, "href", "#log-%zu", number);
    phrase_place(&page->html.text, source->name, line);
    markup_put(&page->html);
    markup_close(&page->html);
}

bool page_card_link(struct page *page, const struct subject_figure *figure)
{
    size_t index = map_get(&page->figures.index_of, (uintptr_t)figure);

    if (index == MAP_ABSENT)
        return false;
    markup_open(&page->html, "a", NULL);
    markup_attributef(&page->html, "href", "#figure-%zu", index + 1);
    markup_put(&page->html);
    markup_close(&page->html);
    return true;
}

bool page_figure_link(struct page *page, const struct item *item)
{
    const struct subject_figure *figure =
        item->check && item->check->figure_count ? item->check->figures[0] : item->figure;

    markup_text(&page->html, " ");
    buf_set(&page->html.text, figure && figure->breakdown_count ? S("See why") : S("See more"));

    bool has_card = page_card_link(page, figure);
    page->html.text.len = 0;
    return has_card;
}

void page_metric_name(struct page *page, const char *name)
{
    for (size_t length; name[length = strcspn(name, "._")]; name += length + 1) {
        buf_add(&page->html.text, (str){name, length + 1});
        markup_put(&page->html);
        markup_raw(&page->html, "<wbr>");
    }
    markup_text(&page->html, name);
}

static void put_code(struct page *page, const char *code, bool keeps_options_whole)
{
    markup_open(&page->html, "kbd", NULL);
    if (keeps_options_whole)
        page_sentence(page, code);
    else
        markup_text(&page->html, code);
    markup_close(&page->html);
}

void page_steps(struct page *page, struct steps steps, bool keeps_options_whole)
{
    struct markup *html = &page->html;

    if (!steps.count)
        return;
    markup_open(html, "dl", "steps");
    for (const struct step *step = steps.list; step < steps.list + steps.count; step++) {
        markup_leaf(html, "dt", NULL, step->name);
        markup_open(html, "dd", NULL);
        markup_text(html, step->before);
        if (step->code)
            put_code(page, step->code, keeps_options_whole);
        if (step->after)
            page_sentence(page, step->after);
        markup_close(html);
    }
    markup_close(html);
    next_steps_release(&steps);
}

void page_left_out(struct page *page, size_t count, const char *noun)
{
    if (!count)
        return;
    buf_add(&page->html.text, S("And "));
    phrase_more(&page->html.text, count, noun);
    markup_leaf(&page->html, "p", "quiet", "; results.json has them all.");
}

static void put_frame(struct page *page, const struct frame *frame, bool is_blamed)
{
    struct markup *html = &page->html;

    markup_open(html, "li", is_blamed ? "blame" : NULL);
    phrase_shortened(&html->text, frame->function ? frame->function : "?", LONGEST_NAME);
    markup_leaf(html, is_blamed ? "strong" : "code", NULL, " ");

    bool has_link = checkout_add_link(page->summary->checkout, frame, &html->text);
    if (has_link) {
        markup_open(html, "a", NULL);
        markup_attribute(html, "href", buf_cstr(&html->text));
        html->text.len = 0;
    }
    checkout_add_location(page->summary->checkout, frame, &html->text);
    markup_put(html);
    if (has_link)
        markup_close(html);
    markup_close(html);
}

void page_stack(struct page *page, const struct stack *stack, const struct frame *blame)
{
    size_t first = stack_first_shown(stack, blame, MOST_FRAMES), blamed = stack_find(stack, blame);
    size_t end = MIN(stack->frame_count, first + MOST_FRAMES);

    if (first) {
        buf_add(&page->html.text, S("After "));
        phrase_counted(&page->html.text, (int64_t)first, "inner frame");
        markup_leaf(&page->html, "p", "quiet", ":");
    }
    markup_open(&page->html, "ol", "stack");
    for (size_t i = first; i < end; i++)
        put_frame(page, &stack->frames[i], i == blamed);
    markup_close(&page->html);
    page_left_out(page, stack->frame_count - end, "frame");
}

void page_open_table(struct page *page, const char *name)
{
    struct markup *html = &page->html;

    markup_open(html, "div", "scroll");
    markup_attribute(html, "tabindex", "0");
    markup_attribute(html, "role", "group");
    markup_attribute(html, "aria-label", name);
    markup_open(html, "table", NULL);
    markup_open(html, "thead", NULL);
    markup_open(html, "tr", NULL);
    page->heading_count = 0;
}

void page_heading(struct page *page, const char *title, bool is_number)
{
    page->headings[page->heading_count++] = title;
    markup_open(&page->html, *title ? "th" : "td", is_number ? "n" : NULL);
    page_metric_name(page, title);
    markup_close(&page->html);
}

void page_open_body(struct page *page)
{
    markup_close(&page->html);
    markup_close(&page->html);
    markup_open(&page->html, "tbody",
                page->heading_count >= COLUMNS_OF_A_WIDE_TABLE ? "wide" : NULL);
}

void page_open_row(struct page *page, const char *classes)
{
    markup_open(&page->html, "tr", classes);
    page->column = 0;
}

void page_open_cell(struct page *page, const char *classes)
{
    markup_open(&page->html, "td", classes);
    if (*page->headings[page->column])
        markup_attribute(&page->html, "data-h", page->headings[page->column]);
    page->column++;
}

void page_text_cell(struct page *page, const char *classes, const char *text)
{
    page_open_cell(page, classes);
    markup_put(&page->html);
    markup_text(&page->html, text);
    markup_close(&page->html);
}

void page_number_cell(struct page *page, double key)
{
    page_open_cell(page, "n");
    markup_attribute_number(&page->html, "data-key", key, 4, NULL);
    markup_put(&page->html);
    markup_close(&page->html);
}

void page_close_table(struct page *page)
{
    markup_close(&page->html);
    markup_close(&page->html);
    markup_close(&page->html);
}

void page_change(struct page *page, const struct metric *metric, int64_t value, int64_t before,
                 bool is_unproven)
{
    const char *tone = value == before || is_unproven ? "quiet" : "size better";

    if (before == NUMBER_NONE)
        return;
    phrase_change(&page->html.text, metric, value, before, is_unproven);
    markup_leaf(&page->html, "span", metric_is_worse(metric, value, before) ? "size worse" : tone,
                NULL);
}
