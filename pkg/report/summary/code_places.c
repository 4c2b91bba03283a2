/* The places in the project's code that an item leads to. */
#include "report/summary/item.h"
#include "report/summary/phrases.h"

enum { MOST_CALLERS = 3, LONGEST_FUNCTION = 60 };

static bool has_file_name(struct stack stack, str name)
{
    for (size_t i = 0; i < stack.frame_count; i++) {
        if (str_eq(str_base_name(str_of(stack.frames[i].file)), name))
            return true;
    }
    return false;
}

/* In a file that its reader took for the project's, or beside the blamed one. */
static bool is_own_frame(const struct cause *cause, const struct frame *frame)
{
    str file = str_of(frame->file), name = str_base_name(file), blamed = str_of(cause->blame.file);
    str folder = str_head(file, file.len - name.len);

    if (!file.len)
        return false;
    return has_file_name(cause->top, name) || has_file_name(cause->callers, name) ||
           str_eq(file, blamed) ||
           (folder.len && str_eq(folder, str_head(blamed, blamed.len - str_base_name(blamed).len)));
}

bool item_add_own_frames(struct buf *out, const struct summary *summary, const struct cause *cause,
                         struct stack stack)
{
    size_t count = 0;

    for (size_t i = 0; i < stack.frame_count && count < MOST_CALLERS; i++) {
        const struct frame *frame = &stack.frames[i];

        /* Without symbols for files, the names are all that there is. */
        if (cause->blame.file ? !is_own_frame(cause, frame) : !frame->function)
            continue;
        buf_add(out, count++ ? S(" ← ") : S(""));
        phrase_function(out, frame->function, LONGEST_FUNCTION);
        if (frame->file) {
            buf_add(out, S(" ("));
            checkout_add_location(summary->checkout, frame, out);
            buf_add_char(out, ')');
        }
    }
    return count;
}

/* The part that explains a limit, as a cause. It has no stack if there is no such code. */
static struct cause cause_of_limit(const struct check *check)
{
    struct explanation explanation = {0};

    if (check->figure_count)
        explanation = figure_explain(check->figures[0], check->is_increase);

    const struct part *part = explanation.count ? explanation.parts[0].part : NULL;
    const struct frame *blame = part ? part_blame(part) : NULL;
    if (!blame || !blame->file)
        return (struct cause){0};
    return (struct cause){.blame = *blame, .stacks = &part->stack, .stack_count = 1};
}

void item_add_callers(struct buf *out, const struct summary *summary, const struct item *item)
{
    struct cause cause = item->listed ? *item->listed->finding->cause : cause_of_limit(item->check);
    const struct stack *stack = cause_blamed_stack(&cause);

    if (!stack)
        return;

    size_t first = stack_find(stack, &cause.blame) + 1;
    item_add_own_frames(out, summary, &cause,
                        (struct stack){NULL, stack->frames + first, stack->frame_count - first});
}

struct frame item_place_to_annotate(const struct summary *summary, const struct item *item)
{
    if (item->listed)
        return checkout_frame_to_annotate(summary->checkout, item->listed->finding->cause);
    if (!item->check)
        return (struct frame){0};

    struct frame rule = {.file = item->check->policy_line ? summary->run->policy_path : NULL,
                         .line = item->check->policy_line};
    if (checkout_path(summary->checkout, rule.file))
        rule.file = checkout_path(summary->checkout, rule.file);

    struct cause cause = cause_of_limit(item->check);
    return cause.stack_count ? checkout_frame_to_annotate(summary->checkout, &cause) : rule;
}
