#include "report/summary/phrases.h"

#include "base/pattern.h"

enum { LONGEST_NAME_BYTES = 300 };

void phrase_shortened(struct buf *out, const char *text, size_t most_bytes)
{
    str all = str_of(text);

    while (most_bytes < all.len && (all.ptr[most_bytes] & 0xC0) == 0x80)
        most_bytes--;
    buf_add(out, str_head(all, most_bytes));
    buf_add(out, most_bytes < all.len ? S("…") : S(""));
}

size_t phrase_width(str text)
{
    size_t width = 0;

    for (size_t i = 0; i < text.len; i++)
        width += (text.ptr[i] & 0xC0) != 0x80;
    return width;
}

void phrase_function(struct buf *out, const char *function, size_t most_bytes)
{
    str name = str_of(function ? function : "?");
    size_t depth = 0, end = name.len;

    str_take_suffix(&name, S(" const"));
    for (size_t i = name.len; str_ends(name, S(")")) && i-- && end >= name.len;) {
        depth += name.ptr[i] == ')';
        if (name.ptr[i] == '(' && !--depth && i)
            end = i;
    }

    char *bare = alloc_format("%.*s", (int)end, name.ptr);
    phrase_shortened(out, bare, most_bytes);
    free(bare);
}

void phrase_counted(struct buf *out, int64_t count, const char *noun)
{
    buf_add(out, str_of(units_count(count).text));
    buf_add_char(out, ' ');
    buf_add(out, str_of(noun));
    buf_add(out, str_of(text_plural(count)));
}

void phrase_more(struct buf *out, size_t count, const char *noun)
{
    buf_printf(out, "%s more %s%s", units_count((int64_t)count).text, noun,
               text_plural((int64_t)count));
}

const char *phrase_kind_noun(enum finding_kind kind)
{
    static const char *const nouns[KIND_COUNT] = {"note", "leak", "out-of-memory failure",
                                                  "memory error"};

    return nouns[kind];
}

void phrase_uri_path(struct buf *out, str path)
{
    for (size_t i = 0; i < path.len; i++) {
        char c = path.ptr[i];

        if (char_is_letter(c) || char_is_digit(c) || strchr("/-._~", c))
            buf_add_char(out, c);
        else
            buf_printf(out, "%%%02X", (unsigned char)c);
    }
}

struct figure phrase_fingerprint(const struct finding *finding)
{
    struct figure digits = {0};

    for (int i = 0; i < 16; i++)
        digits.text[i] = "0123456789abcdef"[finding->cause->fingerprint >> (60 - 4 * i) & 15];
    return digits;
}

void phrase_standing(struct buf *out, const struct finding *finding)
{
    static const char *const kinds[KIND_COUNT] = {"Note", " leak", " OOM", " error"};
    static const char *const statuses[FINDING_STATUS_COUNT] = {"New",   "Grown",     "Known",
                                                               "Fixed", "Unchecked", "Suppressed"};

    if (finding->cause->kind != KIND_NOTE)
        buf_add(out, str_of(statuses[finding->status]));
    buf_add(out, str_of(kinds[finding->cause->kind]));
}

static bool is_sized(enum finding_kind kind, struct amount amount)
{
    return amount.bytes && (kind == KIND_LEAK || kind == KIND_NOTE);
}

void phrase_size(struct buf *out, const struct finding *finding, struct amount amount,
                 bool is_per_step)
{
    enum finding_kind kind = finding->cause->kind;

    if (is_sized(kind, amount))
        buf_add(out, str_of(units_bytes(amount.bytes).text));
    else if (kind != KIND_LEAK && amount.count == 1)
        buf_add(out, S("once"));
    else
        phrase_counted(out, amount.count, kind == KIND_LEAK ? "block" : "time");
    if (is_per_step && finding->cause->tool->soak)
        buf_printf(out, " per %d %ss", SAMPLES_PER_RATE, finding->cause->tool->sample_noun);
    else if (is_per_step)
        buf_add(out, S(" a step"));
}

void phrase_amount(struct buf *out, const struct finding *finding)
{
    if (!finding->place_count) {
        buf_add(out, S("baseline: "));
        phrase_size(out, finding, finding->accepted, finding->is_per_step);
        return;
    }
    phrase_size(out, finding, finding->total, false);
    if (is_sized(finding->cause->kind, finding->total)) {
        buf_add(out, S(" in "));
        phrase_counted(out, finding->total.count, "block");
    }
    if (!finding->in_baseline)
        return;
    buf_add(out, S(" ("));
    if (finding->judged.bytes != finding->total.bytes ||
        finding->judged.count != finding->total.count) {
        buf_add(out, finding->is_per_step ? S("") : S("at worst: "));
        phrase_size(out, finding, finding->judged, finding->is_per_step);
        buf_add(out, S(", "));
    }
    buf_add(out, S("baseline: "));
    if (finding->accepted.count || finding->accepted.bytes)
        phrase_size(out, finding, finding->accepted, finding->is_per_step);
    else
        buf_add(out, S("none there"));
    buf_add_char(out, ')');
}

void phrase_place(struct buf *out, const char *source, int64_t line)
{
    phrase_shortened(out, source, LONGEST_NAME_BYTES);
    if (line) {
        buf_add_char(out, ':');
        buf_add_int(out, line);
    }
}

void phrase_location(struct buf *out, const struct frame *frame)
{
    phrase_place(out, frame->file ? frame->file : frame->module, frame->file ? frame->line : 0);
}

void phrase_outcome(struct buf *out, const struct subject *subject)
{
    buf_add(out, str_of(outcome_names[subject->outcome]));
    if (subject->ending) {
        buf_add(out, S(" ("));
        buf_add(out, str_of(subject->ending));
        buf_add_char(out, ')');
    }
}

bool metric_is_unproven(const struct run *run, const struct metric *metric)
{
    return run->is_unproven && metric != &run_metrics[METRIC_LOGS] &&
           metric != &run_metrics[METRIC_BYTES];
}

void phrase_value(struct buf *out, const struct metric *metric, int64_t value, bool is_unproven)
{
    if (value == NUMBER_NONE)
        return;
    if (is_unproven)
        buf_add(out, metric->combine == COMBINE_MIN ? S("at most ") : S("at least "));
    buf_add(out, str_of(metric_figure(metric, value).text));
}

bool metric_is_peak(const struct metric *metric)
{
    return metric->combine != COMBINE_SUM && metric->unit == UNIT_BYTES;
}

bool metric_is_worse(const struct metric *metric, int64_t value, int64_t before)
{
    return before != NUMBER_NONE && metric_exceeds(metric, value, before);
}

static const char *sign_of(int64_t amount)
{
    return amount > 0 ? "+" : amount ? "−" : "";
}

void phrase_difference(struct buf *out, const struct metric *metric, int64_t amount)
{
    buf_add(out, str_of(sign_of(amount)));
    buf_add(out, str_of(metric_figure(metric, llabs(amount)).text));
}

void phrase_percent(struct buf *out, int64_t amount, int64_t before)
{
    double percent = 100 * (double)llabs(amount) / (double)before;

    buf_printf(out, "%s%.*f%%", sign_of(amount), amount && percent < 10, percent);
}

void phrase_change(struct buf *out, const struct metric *metric, int64_t value, int64_t before,
                   bool is_unproven)
{
    if (before == NUMBER_NONE)
        return;

    int64_t amount = number_add(value, -before);
    if (is_unproven && !metric_is_worse(metric, value, before)) {
        buf_add(out, S("not proven"));
    } else if (!amount) {
        buf_add(out, S("no change"));
    } else {
        phrase_difference(out, metric, amount);
        /* Past ten times, a percentage says nothing more. */
        if (llabs(amount) / 10 < before && metric->unit != UNIT_PERCENT) {
            buf_add(out, S(" ("));
            phrase_percent(out, amount, before);
            buf_add_char(out, ')');
        }
    }
}

static bool has_earlier_parts(const struct subject_figure *figure)
{
    for (size_t i = 0; i < figure->breakdown_count; i++) {
        if (figure->breakdowns[i].now->use == BREAKDOWN_EXPLAINS && figure->breakdowns[i].before)
            return true;
    }
    return false;
}

struct explanation figure_explain(const struct subject_figure *figure, bool by_growth)
{
    struct explanation explanation = {.is_growth = by_growth && has_earlier_parts(figure)};

    explanation.count = (explanation.is_growth ? subject_figure_growth : subject_figure_holders)(
        figure, explanation.parts, MOST_EXPLAINING_PARTS);
    return explanation;
}

const struct frame *part_blame(const struct part *part)
{
    str place, file;
    int64_t line;

    if (!str_cut_last(str_of(part->name), S(" ("), NULL, &place) ||
        !pattern_take(&place, "%s:%d)%$", &file, &line))
        return NULL;
    for (size_t i = 0; i < part->stack.frame_count; i++) {
        const struct frame *frame = &part->stack.frames[i];

        if (frame->line == line && str_eq(str_base_name(str_of(frame->file)), str_base_name(file)))
            return frame;
    }
    return NULL;
}

static bool is_same_text(const char *a, const char *b)
{
    return a == b || str_eq(str_of(a), str_of(b));
}

size_t stack_find(const struct stack *stack, const struct frame *frame)
{
    for (size_t i = 0; frame && i < stack->frame_count; i++) {
        const struct frame *other = &stack->frames[i];

        if (other->line == frame->line && is_same_text(other->function, frame->function) &&
            is_same_text(other->file, frame->file) && is_same_text(other->module, frame->module))
            return i;
    }
    return stack->frame_count;
}

const struct stack *cause_blamed_stack(const struct cause *cause)
{
    for (size_t i = 0; i < cause->stack_count; i++) {
        if (stack_find(&cause->stacks[i], &cause->blame) < cause->stacks[i].frame_count)
            return &cause->stacks[i];
    }
    return NULL;
}

size_t stack_first_shown(const struct stack *stack, const struct frame *blame, size_t most_frames)
{
    size_t blamed = stack_find(stack, blame), before = most_frames / 2;

    if (blamed == stack->frame_count || blamed <= before || stack->frame_count <= most_frames)
        return 0;
    return MIN(blamed - before, stack->frame_count - most_frames);
}

void phrase_frames(struct buf *out, const struct stack *stack, const struct frame *blame,
                   size_t most_frames)
{
    size_t first = stack_first_shown(stack, blame, most_frames);
    size_t end = first + MIN(stack->frame_count - first, most_frames);

    if (first)
        buf_printf(out, "  after %zu inner frame%s\n", first, text_plural((int64_t)first));
    for (size_t i = first; i < end; i++) {
        const struct frame *frame = &stack->frames[i];

        buf_add(out, i ? S("  by ") : S("  at "));
        phrase_shortened(out, frame->function ? frame->function : "?", LONGEST_NAME_BYTES);
        if (frame->file || frame->module) {
            buf_add(out, S(" ("));
            phrase_location(out, frame);
            buf_add_char(out, ')');
        }
        buf_add_char(out, '\n');
    }
    if (end < stack->frame_count)
        buf_printf(out, "  and %zu more frame%s\n", stack->frame_count - end,
                   text_plural((int64_t)(stack->frame_count - end)));
}
