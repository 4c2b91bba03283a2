#include "analyzers/valgrind/text.h"

#include "analyzers/common/mention.h"
#include "base/hash.h"
#include "base/pattern.h"

/* "==4121== " or "==00:00:00:01.234 4121== ", which the program's own output can precede. */
static bool take_prefix(str *text, str fence, int64_t *pid)
{
    for (str rest = *text; str_cut(rest, fence, NULL, &rest);) {
        while (str_take(&rest, str_head(fence, 1)))
            continue;

        str after = rest;
        pattern_take(&after, "%d:%d:%d:%d.%d ", NULL, NULL, NULL, NULL, NULL);
        if (number_take(&after, pid) && str_take(&after, fence) &&
            (!after.len || str_take(&after, S(" ")))) {
            *text = after;
            return true;
        }
    }
    return false;
}

/* A process that has no banner, while one with a banner runs, was forked by it. */
static void note_parent(struct text_reader *reader, size_t index, uint64_t origin)
{
    struct text_writer *writer = reader->writers.items[index];

    if (writer->banner_line) {
        map_put(&reader->last_started, origin, index);
        return;
    }

    size_t started = map_get(&reader->last_started, origin);
    if (started == MAP_ABSENT || started == index || writer->process.is_forked)
        return;

    const struct text_writer *parent = reader->writers.items[started];
    writer->process.is_forked = parent->banner_line;
    if (reader->log->running == 1 && writer->process.is_forked) {
        writer->process.command = parent->process.command;
        writer->process.parent_pid = parent->pid;
    }
}

static void read_from(struct text_reader *reader, int64_t pid, uint64_t origin, str text,
                      int64_t line)
{
    size_t index =
        map_intern(&reader->index, hash_int(origin, (uint64_t)pid), reader->writers.count);

    if (index == reader->writers.count) {
        vec_push(&reader->writers, alloc_zeroed(1, sizeof(struct text_writer)));
        *reader->writers.items[index] = (struct text_writer){{reader->log}, .pid = pid};
    }
    writer_read(reader->writers.items[index], text, line);
    note_parent(reader, index, origin);
}

static bool read_prefixed(struct text_reader *reader, str line, uint64_t origin, int64_t number)
{
    str text = line;
    int64_t pid;

    if (!take_prefix(&text, S("=="), &pid) || (*line.ptr != '=' && mention_only(line, text)))
        return false;
    read_from(reader, pid, origin, text, number);
    return true;
}

/* The stack of a "--4121--" warning or a "**4121**" message has the usual prefix. */
static bool read_aside(struct text_reader *reader, const struct line *line)
{
    str text = line->text;
    int64_t pid;

    if (!line->triggers && *text.ptr != '*' && *text.ptr != '-')
        return false;
    if (!(take_prefix(&text, S("**"), &pid) || take_prefix(&text, S("--"), &pid)) ||
        mention_only(line->text, text))
        return false;
    if (is_failed_new(text)) {
        read_from(reader, pid, line->origin, text, line->number);
        return true;
    }

    size_t index = map_get(&reader->index, hash_int(line->origin, (uint64_t)pid));
    if (index != MAP_ABSENT)
        writer_note_aside(reader->writers.items[index]);
    return false;
}

bool text_read(struct text_reader *reader, const struct line *line, bool was_asleep)
{
    /* With -q, a record's first frame can be the first thing that wakes us. */
    if (was_asleep && str_contains(line->text, S("==    at 0x")))
        read_prefixed(reader, line->previous(line), line->origin, line->number - 1);
    return read_prefixed(reader, line->text, line->origin, line->number) ||
           read_aside(reader, line) ||
           (line->triggers && writer_read_refusal(line, reader->log->out));
}

void text_finish(struct text_reader *reader)
{
    VEC_EACH (struct text_writer *const, writer, &reader->writers) {
        writer_finish(*writer);
        free(*writer);
    }
    vec_release(&reader->writers);
    map_release(&reader->index);
    map_release(&reader->last_started);
}
