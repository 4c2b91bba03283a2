#include "scan/dispatch.h"

#include "scan/envelope.h"
#include "scan/prefix.h"

enum { LONGEST_PREVIOUS_BYTES = 4096 };

static bool is_break(char c)
{
    return c == '\n' || c == '\r';
}

static str last_line_of(str text)
{
    while (text.len && is_break(text.ptr[text.len - 1]))
        text.len--;

    size_t start = text.len;
    while (start && !is_break(text.ptr[start - 1]) && text.len - start < LONGEST_PREVIOUS_BYTES)
        start--;
    return str_skip(text, start);
}

static str opened_record(str text, bool was_stamped, uint64_t *origin, struct buf *scratch)
{
    return envelope_open_stray(&text, was_stamped, scratch) ? prefix_strip(text, true, origin)
                                                            : text;
}

static ALWAYS_INLINE str undecorated(str raw, bool may_have_tab, uint64_t *origin,
                                     struct buf *scratch)
{
    enum { SHORTEST_STAMP_BYTES = 20 };
    str text = prefix_strip(raw, may_have_tab, origin);
    bool was_stamped = raw.len - text.len >= SHORTEST_STAMP_BYTES;

    return envelope_may_start(text, was_stamped) ? opened_record(text, was_stamped, origin, scratch)
                                                 : text;
}

/* One line on its way to the analyzers. */
struct delivery {
    struct line line; /* First, so that its `previous` callback finds the rest. */
    struct dispatch *dispatch;
    str raw;    /* With its prefixes. */
    str before; /* Of the text at hand, all that precedes it. */
    uint64_t outer_origin;
    const struct hit *hits;
    size_t hit_count;
};

/* A terminal's copy pads its lines with spaces. Tabs stay, since they may part a table's fields. */
static str unpadded(str text)
{
    while (str_take_suffix(&text, S(" ")))
        continue;
    return text;
}

static str previous_line(const struct line *line)
{
    const struct delivery *delivery = (const struct delivery *)line;
    struct dispatch *dispatch = delivery->dispatch;
    str text = last_line_of(delivery->before);
    uint64_t origin = 0;

    return unpadded(undecorated(text.len ? text : buf_str(&dispatch->last_line), true, &origin,
                                &dispatch->opened_previous));
}

/* A line of "3: [rank0]: text" is test 3's, unless that rank has a test of its own. */
static uint64_t writer_in_test(const struct delivery *delivery)
{
    const struct source *source = delivery->dispatch->source;
    uint64_t writer = delivery->line.origin;
    str prefixes = delivery->line.prefix;

    while (writer && !source_test_of(source, writer)) {
        if (!str_cut_last(str_trim(prefixes), S(" "), &prefixes, NULL))
            return writer == delivery->outer_origin ? 0 : delivery->outer_origin;
        writer = delivery->outer_origin;
        prefix_strip(prefixes, true, &writer);
    }
    return writer;
}

static ALWAYS_INLINE enum want give_line(struct delivery *delivery, size_t index)
{
    struct dispatch *dispatch = delivery->dispatch;
    struct line *line = &delivery->line;

    line->triggers = 0;
    dispatch->found.count = 0;
    for (size_t i = 0; i < delivery->hit_count; i++) {
        const struct hit *hit = &delivery->hits[i];

        if (hit->analyzer != index)
            continue;
        line->triggers |= UINT64_C(1) << MIN(hit->trigger, 63);
        vec_push(&dispatch->found, hit->trigger);
    }
    line->found = dispatch->found.items;
    line->found_count = dispatch->found.count;

    enum want want =
        dispatch->setup->analyzers[index]->line(dispatch->states[index], line, dispatch->source);
    dispatch->awake &= ~(1U << index);
    dispatch->awake |= (uint32_t)(want != WANT_TRIGGER) << index;
    return want;
}

/* Returns whether the others get the line. Blanks at its end are no part of a name or a mark. */
static bool give_to_runners(struct delivery *delivery, uint32_t runners)
{
    str *text = &delivery->line.text;
    size_t length = text->len;

    while (text->len && char_is_blank(text->ptr[text->len - 1]))
        text->len--;
    for (; runners && text->len; runners &= runners - 1) {
        if (give_line(delivery, (size_t)__builtin_ctz(runners)) == WANT_LINE_ALONE)
            return false;
    }
    text->len = length;
    return true;
}

static ALWAYS_INLINE void deliver(struct delivery *delivery, bool may_have_tab, struct buf *scratch)
{
    struct dispatch *dispatch = delivery->dispatch;
    struct line *line = &delivery->line;
    uint32_t takers = dispatch->awake;

    line->origin = delivery->outer_origin;
    line->text = unpadded(undecorated(delivery->raw, may_have_tab, &line->origin, scratch));
    if (!line->text.len)
        return;

    /* The text of an opened record is a copy, and then no prefix is known. */
    size_t prefix_bytes = (uintptr_t)line->text.ptr - (uintptr_t)delivery->raw.ptr;
    line->prefix = str_head(delivery->raw, prefix_bytes < delivery->raw.len ? prefix_bytes : 0);
    if (dispatch->source->tests.count)
        source_note_line(dispatch->source, writer_in_test(delivery), line->number);
    for (size_t i = 0; i < delivery->hit_count; i++) {
        takers |= 1U << delivery->hits[i].analyzer;
        dispatch_state(dispatch, delivery->hits[i].analyzer);
    }
    if ((takers & dispatch->runners) && !give_to_runners(delivery, takers & dispatch->runners))
        return;
    for (uint32_t left = takers & ~dispatch->runners; left; left &= left - 1)
        give_line(delivery, (size_t)__builtin_ctz(left));
}

static str scrubbed(struct decoded_text *decoded, str text)
{
    struct survey survey = scrub_survey(text);

    decoded->without_nuls.len = decoded->without_escapes.len = 0;
    if (survey.has_nul) {
        scrub_nuls(&decoded->without_nuls, text);
        text = buf_str(&decoded->without_nuls);
    }
    if (survey.has_escape) {
        scrub_escapes(&decoded->without_escapes, text);
        text = buf_str(&decoded->without_escapes);
    }
    return text;
}

static void deliver_decoded(struct dispatch *dispatch, str text, uint64_t origin)
{
    struct decoded_text *decoded = &dispatch->decoded;
    struct delivery delivery = {{.previous = previous_line}, dispatch, .outer_origin = origin};
    size_t hit = 0;

    filter_find(dispatch->setup->filter, text, &decoded->hits);
    for (size_t at = 0, end; at < text.len; at = end + 1) {
        for (end = at; end < text.len && !is_break(text.ptr[end]);)
            end++;
        delivery.hit_count = 0;
        for (; hit < decoded->hits.list.count && decoded->hits.list.items[hit].offset < end; hit++)
            delivery.hits = &decoded->hits.list.items[hit - delivery.hit_count++];
        delivery.raw = (str){text.ptr + at, end - at};
        delivery.before = str_head(text, at);
        delivery.line.number = decoded->sink.number;
        if (dispatch->awake || delivery.hit_count)
            deliver(&delivery, true, &decoded->opened);
        decoded->sink.number += end == text.len || text.ptr[end] == '\n';
    }
}

static void give_decoded(struct decoded_sink *sink, str lines, uint64_t origin)
{
    struct dispatch *dispatch = (struct dispatch *)sink;

    sink->is_giving = true;
    if (lines.len)
        deliver_decoded(dispatch, scrubbed(&dispatch->decoded, lines), origin);
    sink->is_giving = false;
}

void *dispatch_state(struct dispatch *dispatch, size_t index)
{
    const struct analyzer *analyzer = dispatch->setup->analyzers[index];

    if (dispatch->states[index])
        return dispatch->states[index];
    dispatch->decoded.sink.give = give_decoded;
    dispatch->analyzer_setup = dispatch->setup->analyzer_setup;
    dispatch->analyzer_setup.decoded = &dispatch->decoded.sink;
    dispatch->runners |= (uint32_t)analyzer->is_runner << index;
    dispatch->states[index] = alloc_zeroed(1, analyzer->state_size);
    if (analyzer->start)
        analyzer->start(dispatch->states[index], &dispatch->analyzer_setup);
    return dispatch->states[index];
}

static size_t find_from(str text, size_t from, size_t limit, char c)
{
    const char *at = memchr(text.ptr + from, c, limit - from);

    return at ? (size_t)(at - text.ptr) : limit;
}

static size_t after_last(str text, size_t from, size_t limit, char c)
{
    const char *at = memrchr(text.ptr + from, c, limit - from);

    return at ? (size_t)(at - text.ptr) + 1 : from;
}

static void count_skipped(struct dispatch *dispatch, str skipped, size_t line_feeds)
{
    dispatch->line_feeds += (int64_t)line_feeds;
    for (size_t i = 0; !dispatch->line_feeds && i < skipped.len; i++)
        dispatch->early_returns += skipped.ptr[i] == '\r';
}

/* Returns how many bytes the analyzer that is awake took, if it is the only one. */
static size_t offer_lines(struct dispatch *dispatch, str text)
{
    size_t index = (size_t)__builtin_ctz(dispatch->awake);
    const struct analyzer *analyzer = dispatch->setup->analyzers[index];
    struct dense_text dense = {text, dispatch->line_feeds + 1};

    if (dispatch->awake != 1U << index || !analyzer->take_lines || !dispatch->line_feeds)
        return 0;
    if (dispatch->source->tests.count)
        source_note_line(dispatch->source, 0, dense.number);
    analyzer->take_lines(dispatch->states[index], &dense, dispatch->source);
    dispatch->line_feeds = dense.number - 1;
    return text.len - dense.text.len;
}

static void find_hits(struct dispatch *dispatch, str text, const struct preview *preview)
{
    if (!preview) {
        filter_find(dispatch->setup->filter, text, &dispatch->hits);
        return;
    }
    dispatch->hits.list.count = 0;
    for (size_t i = 0; i < preview->hit_count; i++) {
        struct hit hit = preview->hits[i];

        hit.offset -= (uint32_t)(text.ptr - preview->start);
        if (hit.offset < text.len)
            vec_push(&dispatch->hits.list, hit);
    }
}

static void look_back(struct dispatch *dispatch, bool (*see)(str, struct source *), str text)
{
    for (str raw; see && (raw = last_line_of(text)).len; text.len = (size_t)(raw.ptr - text.ptr)) {
        uint64_t origin = 0;

        if (!see(undecorated(raw, true, &origin, &dispatch->opened), dispatch->source))
            return;
    }
}

static void end_text(struct dispatch *dispatch, str text)
{
    str last = last_line_of(text);

    if (last.len)
        buf_set(&dispatch->last_line, last);
    for (size_t i = 0; i < dispatch->setup->count; i++)
        look_back(dispatch, dispatch->setup->analyzers[i]->look_back, text);
}

void dispatch_text(struct dispatch *dispatch, str text, struct survey survey,
                   const struct preview *preview)
{
    find_hits(dispatch, text, preview);

    const struct hit *hits = dispatch->hits.list.items;
    size_t hit = 0, hit_count = dispatch->hits.list.count, at = 0, line_feed = 0;
    int64_t line_feeds_at_end = dispatch->line_feeds + (int64_t)survey.line_feeds;
    bool may_have_tab = (dispatch->awake || hit_count) && memchr(text.ptr, '\t', text.len);
    struct delivery delivery = {{.previous = previous_line}, dispatch};

    while (at < text.len && (dispatch->awake || hit < hit_count)) {
        if (!dispatch->awake) {
            size_t start = after_last(text, at, hits[hit].offset, '\n');
            str skipped = str_skip(text, at);

            start = after_last(text, start, hits[hit].offset, '\r');
            skipped.len = start - at;
            count_skipped(dispatch, skipped, scrub_count_line_feeds(skipped));
            at = start;
        } else {
            size_t limit = hit < hit_count ? hits[hit].offset : text.len;

            at += offer_lines(dispatch, str_skip(str_head(text, limit), at));
        }
        /* Remembered, because many pieces of a progress bar can stand before one line feed. */
        if (line_feed <= at)
            line_feed = find_from(text, at, text.len, '\n');

        size_t end = survey.has_return ? find_from(text, at, line_feed, '\r') : line_feed;
        size_t first_hit = hit;
        while (hit < hit_count && hits[hit].offset < end)
            hit++;
        delivery.raw = (str){text.ptr + at, end - at};
        delivery.before = str_head(text, at);
        delivery.hits = hit_count ? hits + first_hit : NULL;
        delivery.hit_count = hit - first_hit;
        delivery.line.number =
            1 + (dispatch->line_feeds ? dispatch->line_feeds : dispatch->early_returns);
        if (end > at)
            deliver(&delivery, may_have_tab, &dispatch->opened);
        if (end < text.len)
            *(end == line_feed ? &dispatch->line_feeds : &dispatch->early_returns) += 1;
        at = end + 1;
    }
    count_skipped(dispatch, str_skip(text, at), (size_t)(line_feeds_at_end - dispatch->line_feeds));
    end_text(dispatch, text);
}

static void finish_analyzers(struct dispatch *dispatch, bool runners)
{
    for (size_t i = 0; i < dispatch->setup->count; i++) {
        if (dispatch->states[i] && dispatch->setup->analyzers[i]->is_runner == runners) {
            if (dispatch->setup->analyzers[i]->finish)
                dispatch->setup->analyzers[i]->finish(dispatch->states[i], dispatch->source);
            dispatch->awake &= ~(1U << i);
        }
    }
}

static void inspect_end(struct dispatch *dispatch)
{
    struct line last = {.number = MAX(dispatch->line_feeds, 1)};

    last.text = undecorated(buf_str(&dispatch->last_line), true, &last.origin, &dispatch->opened);
    for (size_t i = 0; last.text.len && i < dispatch->setup->count; i++) {
        if (dispatch->setup->analyzers[i]->inspect_end)
            dispatch->setup->analyzers[i]->inspect_end(&last, dispatch->source);
    }
}

void dispatch_finish(struct dispatch *dispatch)
{
    /* A runner may still have decoded output to give to the others. */
    finish_analyzers(dispatch, true);
    inspect_end(dispatch);
    finish_analyzers(dispatch, false);
    for (size_t i = 0; i < dispatch->setup->count; i++)
        free(dispatch->states[i]);
    buf_release(&dispatch->decoded.without_nuls);
    buf_release(&dispatch->decoded.without_escapes);
    buf_release(&dispatch->decoded.opened);
    vec_release(&dispatch->decoded.hits.list);
    buf_release(&dispatch->last_line);
    buf_release(&dispatch->opened);
    buf_release(&dispatch->opened_previous);
    vec_release(&dispatch->hits.list);
    vec_release(&dispatch->found);
}
