#include "analyzers/common/mark.h"

#include "analyzers/common/mention.h"

static const str signals[] = {[1] = S_INIT("Hangup"),
                              [3] = S_INIT("Quit"),
                              [4] = S_INIT("Illegal instruction"),
                              [6] = S_INIT("Aborted"),
                              [7] = S_INIT("Bus error"),
                              [8] = S_INIT("Floating point exception"),
                              [9] = S_INIT("Killed"),
                              [11] = S_INIT("Segmentation fault"),
                              [15] = S_INIT("Terminated")};

bool mark_find(str *line, str words)
{
    str before;

    if (!str_cut_last(*line, words, &before, NULL) ||
        (before.len && mention_only(*line, str_skip(*line, before.len))))
        return false;
    *line = str_skip(*line, before.len);
    return true;
}

bool mark_take(str *line, str words)
{
    return mark_find(line, words) && str_take(line, words);
}

bool mark_is_in_prose(str line, str message)
{
    str before = str_head(line, (size_t)(message.ptr - line.ptr));

    return str_take_suffix(&before, S(" ")) && before.len &&
           char_is_letter(before.ptr[before.len - 1]);
}

bool mark_find_outside_prose(str *line, str words)
{
    str message = *line;

    if (!mark_find(&message, words) || mark_is_in_prose(*line, message))
        return false;
    *line = message;
    return true;
}

int mark_take_signal(str *text)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (signals[i].len && str_take(text, signals[i]))
            return (int)i;
    }
    return 0;
}
