#include "model/stored/encode.h"

void encode_value(struct json_writer *json, const char *key, const struct metric *metric,
                  int64_t value)
{
    if (value == NUMBER_NONE && !key)
        json_put_text(json, NULL, NULL);
    else if (value != NUMBER_NONE && metric->unit == UNIT_PERCENT)
        json_put_real(json, key, (double)value / PERCENT_SCALE);
    else if (value != NUMBER_NONE)
        json_put_whole(json, key, value);
}

void encode_measures(struct json_writer *json, const char *key, const struct measure *measures,
                     size_t count)
{
    json_put_object(json, key, JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        encode_value(json, measures[i].metric->name, measures[i].metric, measures[i].value);
    json_put_end(json);
}

void encode_amount(struct json_writer *json, const char *key, struct amount amount)
{
    if (key)
        json_put_object(json, key, JSON_ONE_LINE);
    json_put_whole(json, "count", amount.count);
    json_put_whole(json, "bytes", amount.bytes);
    json_put_some_whole(json, "bytes_per_step", amount.bytes_per_step);
    json_put_some_whole(json, "rate_noise", amount.rate_noise);
    json_put_some_whole(json, "later_runs", amount.later_runs);
    if (key)
        json_put_end(json);
}

void encode_names(struct json_writer *json, const char *key, struct names names,
                  enum json_layout layout)
{
    if (!names.count)
        return;
    json_put_array(json, key, layout);
    for (size_t i = 0; i < names.count; i++)
        json_put_text(json, NULL, names.items[i]);
    json_put_end(json);
}

void encode_tools(struct json_writer *json, const struct tool *const *tools, size_t count)
{
    json_put_array(json, "analyzers", JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        json_put_text(json, NULL, tools[i]->name);
    json_put_end(json);
}

void encode_frame(struct json_writer *json, const char *key, const struct frame *frame)
{
    if (key && !frame->function && !frame->file && !frame->module)
        return;
    json_put_object(json, key, JSON_ONE_LINE);
    json_put_some_text(json, "function", frame->function);
    json_put_some_text(json, "file", frame->file);
    json_put_some_whole(json, "line", frame->line);
    json_put_some_text(json, "module", frame->module);
    json_put_end(json);
}

int64_t stack_number(const struct stack_numbers *numbers, const struct stack *stack)
{
    size_t index = map_get(&numbers->by_frames, (uintptr_t)stack->frames);

    return index == MAP_ABSENT ? 0 : (int64_t)index + 1;
}

void encode_stack(struct json_writer *json, struct stack_numbers *numbers,
                  const struct stack *stack)
{
    size_t next = numbers->by_frames.count;

    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_some_text(json, "title", stack->title);
    if (stack->frame_count &&
        map_intern(&numbers->by_frames, (uintptr_t)stack->frames, next) == next)
        json_put_whole(json, "id", (int64_t)next + 1);
    json_put_array(json, "frames", JSON_ONE_LINE);
    for (size_t i = 0; i < stack->frame_count; i++)
        encode_frame(json, NULL, &stack->frames[i]);
    json_put_end(json);
    json_put_end(json);
}

void encode_cause_name(struct json_writer *json, const struct cause *cause)
{
    json_put_hash(json, "fingerprint", cause->fingerprint);
    json_put_text(json, "analyzer", cause->tool->name);
    json_put_some_text(json, "found_by", cause->found_by ? cause->found_by->name : NULL);
    json_put_text(json, "kind", finding_kind_names[cause->kind]);
    json_put_text(json, "title", cause->title);
    json_put_some_hash(json, "site", cause->site);
}

void encode_cause_top(struct json_writer *json, const struct cause *cause)
{
    json_put_some_hash(json, "sort", cause->sort);
    if (!cause->top.frame_count)
        return;
    json_put_array(json, "top", JSON_TIGHT);
    for (size_t i = 0; i < cause->top.frame_count; i++) {
        json_put_text(json, NULL, cause->top.frames[i].function);
        json_put_text(json, NULL, cause->top.frames[i].file);
    }
    json_put_end(json);
}

void encode_problems(struct json_writer *json, const struct problem *problems, size_t count)
{
    json_put_array(json, "problems", JSON_LINES);
    for (const struct problem *problem = problems; count && problem < problems + count; problem++) {
        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_text(json, "kind", problem_kind_names[problem->kind]);
        json_put_text(json, "source", problem->source);
        json_put_some_whole(json, "line", problem->line);
        json_put_some_text(json, "subject", problem->subject);
        json_put_some_whole(json, "test", problem->test ? problem->test->number : 0);
        json_put_text(json, "message", problem->message);
        json_put_some_flag(json, "allowed", problem->allowed);
        json_put_end(json);
    }
    json_put_end(json);
}
