/* A card for each finding. Past the first share of bytes, a card has only its stack's files. */
#include "report/page/sections.h"
#include "report/summary/phrases.h"

#define BYTES_WITH_STACKS (2048 * KIB)
#define BYTES_OF_CARDS (3584 * KIB)
enum { OPEN_CARDS = 3, MOST_PLACES = 5, MOST_SUBJECTS = 200, LONGEST_NAME = 400 };

static bool is_urgent(const struct listed_finding *listed)
{
    return listed->finding->fails || listed->is_over_budget;
}

static void put_where(struct page *page, const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    struct buf *text = &page->html.text;

    item_add_origin(text, page->summary, listed);
    buf_add(text, text->len ? S(" · ") : S(""));
    for (const struct listed_finding *twin = listed; twin; twin = twin->twin) {
        if (twin->is_held)
            continue;
        buf_add(text, twin == listed ? S("") : S(" and "));
        buf_add(text, str_of(twin->finding->cause->tool->title));
    }
    item_add_since(text, page->run, finding, " · ");
    if (finding->since_run == page->run->number && page->run->history.count)
        buf_add(text, finding->status == FINDING_GROWN ? S(" · grew in this run")
                                                       : S(" · first seen in this run"));
    buf_add(text, listed->is_over_budget ? S(" · over its budget") : S(""));
    markup_leaf(&page->html, "span", "where", " ");
}

static void put_heading(struct page *page, const struct listed_finding *listed)
{
    struct markup *html = &page->html;
    struct item item = item_of_finding(listed);

    markup_open(html, "summary", NULL);
    item_add_label(&html->text, &item);
    page_tag(page, item_tone(&item));
    phrase_shortened(&html->text, listed->title, LONGEST_NAME);
    markup_leaf(html, "span", "title", " ");
    item_add_amount(&html->text, listed);
    markup_leaf(html, "span", "amount", " ");
    put_where(page, listed);
    markup_close(html);
}

static void put_next_steps(struct page *page, const struct listed_finding *listed, bool has_steps)
{
    struct item item = item_of_finding(listed);
    const char *advice =
        is_urgent(listed) ? next_step_advice(&item) : listed->finding->cause->advice;

    /* The first screen has just said the same. */
    if (page->failures.count == 1 && page->failures.list->count == 1 &&
        page->failures.list->named[0]->listed == listed)
        return;
    if (advice)
        markup_leaf(&page->html, "p", "next", advice);
    if (has_steps && is_urgent(listed))
        page_steps(page, next_steps_of_item(page->summary, &item), false);
}

static void put_subject_names(struct page *page, const char *title, struct names names)
{
    struct markup *html = &page->html;

    if (!names.count)
        return;
    markup_open(html, "details", "numbers");
    markup_leaf(html, "summary", NULL, title);
    for (size_t i = 0; i < MIN(names.count, MOST_SUBJECTS); i++) {
        phrase_shortened(&html->text, names.items[i], LONGEST_NAME);
        markup_leaf(html, "code", "subject", NULL);
        markup_text(html, " ");
    }
    if (names.count > MOST_SUBJECTS) {
        markup_open(html, "div", "unsearched");
        page_left_out(page, names.count - MOST_SUBJECTS, "subject");
        markup_close(html);
    }
    markup_close(html);
}

/* Every subject is named, so that a search for a test finds all its findings. */
static void put_more_subjects(struct page *page, const struct finding *finding, size_t first)
{
    VEC(const char *) names = {0};
    struct map seen = {0};

    for (size_t i = 0; i < finding->place_count; i++) {
        const struct subject *subject = finding->places[i].subject;

        if (subject && map_add(&seen, (uintptr_t)subject) && i >= first)
            vec_push(&names, subject->name);
    }
    put_subject_names(page, "Its other subjects", (struct names){names.items, names.count});
    vec_release(&names);
    map_release(&seen);
}

static void put_places(struct page *page, const struct finding *finding, size_t most)
{
    struct markup *html = &page->html;
    size_t shown = MIN(finding->place_count, most);

    if (!shown) {
        put_subject_names(page, "Who had it", finding->subjects);
        return;
    }
    markup_open(html, "ul", "places");
    for (size_t i = 0; i < shown; i++) {
        const struct place *place = &finding->places[i];

        markup_open(html, "li", NULL);
        markup_text(html, "In ");
        if (place->subject) {
            phrase_shortened(&html->text, place->subject->name, LONGEST_NAME);
            markup_leaf(html, "code", "subject", NULL);
            markup_text(html, ", at ");
        }
        page_log_link(page, place->source, place->occurrence->line);
        markup_close(html);
    }
    markup_close(html);
    page_left_out(page, finding->place_count - shown, "place");
    if (shown < finding->place_count)
        put_more_subjects(page, finding, shown);
}

/* Each cause has figures and advice of its own. */
static void put_details(struct page *page, const struct listed_finding *listed)
{
    struct markup *html = &page->html;

    if (!listed->cause_count && listed->finding->cause->detail) {
        item_add_detail(&html->text, listed->finding, listed->finding->places);
        markup_leaf(html, "p", NULL, NULL);
    }
    for (size_t i = 0; i < MIN(listed->cause_count, MOST_NAMED_CAUSES); i++) {
        const struct place *place = listed->causes[i].first;
        const struct cause *cause = place->occurrence->cause;

        markup_open(html, "p", "cause");
        item_add_cause(&html->text, listed, i);
        markup_leaf(html, "strong", NULL, ". ");
        if (cause->detail)
            item_add_detail(&html->text, listed->finding, place);
        if (i && cause->advice)
            buf_printf(&html->text, " %s", cause->advice);
        markup_put(html);
        markup_close(html);
    }
    page_left_out(page, listed->cause_count - MIN(listed->cause_count, MOST_NAMED_CAUSES), "cause");
}

static void put_stacks(struct page *page, const struct cause *cause)
{
    for (const struct stack *stack = cause->stacks;
         stack && stack < cause->stacks + cause->stack_count; stack++) {
        markup_leaf(&page->html, "p", "label", stack->title ? stack->title : "Stack");
        page_stack(page, stack, &cause->blame);
    }
    if (!cause->stack_count && cause->top.frame_count) {
        markup_leaf(&page->html, "p", "label", "Its frames in the baseline");
        page_stack(page, &cause->top, NULL);
    }
}

static void put_file_names(struct page *page, const struct cause *cause)
{
    struct buf *text = &page->html.text;
    struct map seen = {0};

    buf_add(text, S("Its stack is in results.json. Files:"));
    for (size_t i = 0; i < cause->stack_count; i++) {
        for (size_t k = 0; k < cause->stacks[i].frame_count && text->len < TEXT_LONGEST_BYTES;
             k++) {
            const char *file = cause->stacks[i].frames[k].file;

            if (file && map_add(&seen, (uintptr_t)file)) {
                buf_add_char(text, ' ');
                phrase_shortened(text, file, LONGEST_NAME);
            }
        }
    }
    markup_leaf(&page->html, "p", "quiet", NULL);
    map_release(&seen);
}

/* The id is inside the card, because a link then opens it, without script too. */
static void put_body(struct page *page, const struct listed_finding *listed, bool is_twin,
                     bool has_stacks)
{
    struct markup *html = &page->html;
    const struct finding *finding = listed->finding;
    struct figure fingerprint = phrase_fingerprint(finding);

    markup_open(html, "div", "body");
    markup_attribute(html, "id", fingerprint.text);
    if (is_twin) {
        if (listed->is_held)
            buf_add(&html->text, S("It holds: "));
        else
            buf_printf(&html->text, "%s reports it too: ", finding->cause->tool->title);
        markup_leaf(html, "h3", NULL, listed->title);
    }
    if (finding->remark)
        markup_leaf(html, "p", "remark", finding->remark);
    if (has_stacks)
        put_details(page, listed);
    if (has_stacks)
        put_stacks(page, finding->cause);
    else
        put_file_names(page, finding->cause);
    put_places(page, finding, has_stacks ? MOST_PLACES : 1);
    if (!is_twin)
        put_next_steps(page, listed, has_stacks);
    markup_open(html, "p", "quiet");
    markup_text(html, "Link to it by its fingerprint: ");
    buf_add(&html->text, str_of(fingerprint.text));
    page_link(page, fingerprint.text);
    markup_close(html);
    markup_close(html);
}

static void put_card(struct page *page, const struct listed_finding *listed, bool is_open,
                     bool has_stacks)
{
    struct markup *html = &page->html;
    const struct finding *finding = listed->finding;

    markup_raw(html, "\n");
    markup_open(html, "details", is_urgent(listed) ? "card finding fails" : "card finding");
    markup_attribute(html, "data-status",
                     finding->cause->kind == KIND_NOTE ? "note"
                                                       : finding_status_names[finding->status]);
    markup_attribute_number(html, "data-bytes", (double)finding->total.bytes, 0, NULL);
    markup_attribute_number(html, "data-count", (double)finding->total.count, 0, NULL);
    if (is_open)
        markup_attribute(html, "open", "");
    put_heading(page, listed);
    for (const struct listed_finding *twin = listed; twin; twin = twin->twin)
        put_body(page, twin, twin != listed, has_stacks);
    markup_close(html);
}

static bool is_on_first_screen(const struct page *page, const struct listed_finding *listed)
{
    for (size_t i = 0; i < page->failures.count; i++) {
        const struct failure_group *group = &page->failures.list[i];

        for (size_t k = 0; k < group->named_count; k++) {
            if (group->named[k]->listed == listed)
                return true;
        }
    }
    return false;
}

void page_findings(struct page *page)
{
    const struct summary *summary = page->summary;
    struct markup *html = &page->html;
    size_t start = html->bytes, count = summary->findings.count, left_out = 0;
    /* A few failures are shown whole; of many, the list says more than one stack. */
    bool has_few = count <= OPEN_CARDS || !is_urgent(&summary->findings.items[OPEN_CARDS]);

    if (!count)
        return;
    page_open_section(page, "findings", "Findings", count);
    markup_open(html, "div", "list");
    VEC_EACH (const struct listed_finding, listed, &summary->findings) {
        bool has_room = html->bytes - start < BYTES_OF_CARDS;
        bool has_stacks =
            html->bytes - start < BYTES_WITH_STACKS || is_on_first_screen(page, listed);

        page->shown_findings += has_room;
        if (has_room || has_stacks)
            put_card(page, listed, has_few && is_urgent(listed), has_stacks);
        else
            left_out++;
    }
    markup_close(html);
    if (left_out) {
        phrase_more(&html->text, left_out, "finding");
        markup_leaf(html, "p", "remark unlisted",
                    " did not fit on this page, and a search here does not see them; "
                    "results.json has them all.");
    }
    markup_close(html);
}
