#include "analyzers/profile/heaptrack_console.h"

#include "analyzers/common/mark.h"
#include "analyzers/common/mention.h"
#include "base/pattern.h"

enum { LONGEST_SIGNAL_NAME = 32 };

static int64_t signal_at(const struct line *line)
{
    str text = str_trim(line->text);

    /* bash: "/usr/bin/heaptrack: line N: PID Killed   LD_PRELOAD=... DUMP_HEAPTRACK_OUTPUT=..."
     */
    if (pattern_find(&text, "heaptrack: line %d: %d ", NULL, NULL))
        return mention_only(line->text, text) ? 0 : mark_take_signal(&text);
    if (!mark_find(&text, S("heaptrack stats:")) && !mark_find(&text, S("Heaptrack finished!")))
        return 0;
    /* dash prints the word just before the statistics or just after them, behind any open line. */
    text = str_trim(line->previous(line));
    str_take_suffix(&text, S(" (core dumped)"));
    for (text = str_skip(text, text.len - MIN(text.len, LONGEST_SIGNAL_NAME)); text.len;
         text = str_skip(text, 1)) {
        str rest = text;
        int signal = mark_take_signal(&rest);

        if (signal && !rest.len)
            return signal;
    }
    return 0;
}

void heaptrack_console_read(const struct profile_context *context, const struct line *line)
{
    int64_t signal = signal_at(line);

    if (signal)
        profile_note_signal(profile_observe(context, "heaptrack", S(""), line->number), signal,
                            context->out);
}
