#include "analyzers/common/record.h"

#include "analyzers/common/advice.h"
#include "base/hash.h"

void record_open_stack(struct record *record, const char *title)
{
    if (record->stack_count < MOST_STACKS)
        record->titles[record->stack_count] = title;
    record->stack_count++;
}

void record_add_frame(struct record *record, uint64_t address, str function, str file, int64_t line,
                      str module)
{
    if (record->stack_count == 1 && !record->addresses)
        record->top_address = address;
    if (record->stack_count == 1)
        record->addresses = hash_int(record->addresses, address);
    if (record->stack_count && record->stack_count <= MOST_STACKS)
        trace_add(&record->traces[record->stack_count - 1], function, file, line, module);
}

void record_add_detail(struct record *record, str words)
{
    words = str_trim(words);
    str_take_suffix(&words, S(":"));
    str_take_suffix(&words, S("."));
    if (!words.len || record->detail.len > TEXT_LONGEST_BYTES)
        return;
    buf_add(&record->detail, record->detail.len ? S(" ") : S(""));
    buf_add(&record->detail, words);
    buf_add_char(&record->detail, '.');
}

uint64_t record_site(struct trace *trace, const char *const *wrappers)
{
    struct cause cause = {0};

    trace_attribute(trace, wrappers, &cause);
    return cause.site ? cause.site : cause.fingerprint;
}

void record_order_pair(struct record *record, const char *const *wrappers)
{
    uint64_t first = record_site(&record->traces[0], wrappers),
             second = record_site(&record->traces[1], wrappers);

    if (second > first) {
        struct trace trace = record->traces[0];

        record->traces[0] = record->traces[1];
        record->traces[1] = trace;
    }
    record->key = hash_int(MIN(first, second), MAX(first, second));
}

static const char *advice_of(const struct record *record, const struct cause *cause, str what)
{
    if (cause->site || !record->stack_count || cause->kind == KIND_NOTE)
        return cause->kind == KIND_LEAK ? NULL : advice_for_fault(what);
    return cause->is_coarse
               ? "The stack has no symbols, so findings are grouped by module. Build "
                 "with -g, do not strip, and keep the tool's symbolizer on."
               : "The stack ends in a library, before your own code. Set fast_unwind_on_malloc=0 "
                 "for a sanitizer, or have the tool keep more frames.";
}

uint64_t record_report(struct record *record, str what, const char *const *wrappers,
                       struct occurrence occurrence, struct source *out)
{
    struct cause *cause = &occurrence.cause;
    struct stack stacks[MOST_STACKS];
    struct buf title = {0};

    for (size_t i = 1; i < MIN(record->stack_count, MOST_STACKS); i++) {
        if (str_eq(str_of(record->titles[i]), S("Allocated at")))
            record->traces[0].block_source = &record->traces[i];
    }

    /* Some tools leave out the allocator's own frame. */
    if (cause->kind == KIND_LEAK)
        record->traces[0].callee = "malloc";

    uint64_t sort = cause->fingerprint = hash_str(cause_seed(cause->tool, cause->kind, 1), what);
    const char *place = trace_attribute(&record->traces[0], wrappers, cause);

    if (record->key) {
        cause->fingerprint = hash_int(sort, record->key);
        /* Otherwise a fixed finding of that function or file would pass for having moved. */
        cause->site = cause->site
                          ? hash_int(cause->site, record->site_key ? record->site_key : record->key)
                          : 0;
        cause->top = cause->callers = (struct stack){0};
    }
    buf_add(&title, what);
    buf_add(&title, place ? S(" in ") : S(""));
    buf_add(&title, str_of(place));
    cause->title = buf_cstr(&title);
    cause->detail = buf_cstr(&record->detail);
    cause->advice = cause->advice ? cause->advice : advice_of(record, cause, what);
    cause->stacks = stacks;
    for (size_t i = 0; i < MIN(record->stack_count, MOST_STACKS); i++) {
        if (record->traces[i].frames.count)
            stacks[cause->stack_count++] = trace_stack(&record->traces[i], record->titles[i]);
        trace_check_depth(&record->traces[i], out, record->line);
    }
    occurrence.line = record->line;
    source_add(out, &occurrence);
    if (record->text_key && !record->traces[0].is_too_deep)
        cause_pool_remember(out->causes, record->text_key, cause);
    buf_release(&title);
    return cause->fingerprint;
}

uint64_t record_report_again(struct record *record, struct occurrence occurrence,
                             struct source *out)
{
    const struct cause *known = cause_pool_recall(out->causes, record->text_key);

    if (!known)
        return 0;
    occurrence.cause = *known;
    occurrence.cause.detail = buf_cstr(&record->detail);
    occurrence.line = record->line;
    source_add(out, &occurrence);
    return known->fingerprint;
}

const struct test_try *record_test_process(const struct source *source, int64_t line)
{
    const struct test_try *test = source_test_at(source, line);

    test = test && test->is_case ? test->process : test;
    return test && test->name ? test : NULL;
}

void record_clear(struct record *record)
{
    for (size_t i = 0; i < MOST_STACKS; i++)
        trace_clear(&record->traces[i]);
    record->line = 0;
    record->detail.len = record->stack_count = 0;
    record->addresses = record->top_address = record->key = record->site_key = record->text_key = 0;
}

void record_release(struct record *record)
{
    record_clear(record);
    for (size_t i = 0; i < MOST_STACKS; i++)
        trace_release(&record->traces[i]);
    buf_release(&record->detail);
}
