/*
 * Which logs are of one board. A terminal splits a console at
 * midnight or by size, so logs whose names differ only in a date or a rotation's ending are parts.
 */
#include "base/folders.h"
#include "base/hash.h"
#include "gate/facts/steps.h"

/* Adds "b.log" for "b-20260302.log" or "b.log.2.gz". The higher its result, the older the part. */
static int64_t add_board_name(struct buf *out, const char *log)
{
    struct buf undated = {0};
    str whole = log_name_without_compression(str_of(log)), stem, ending;
    int64_t age = 0;

    folders_add_undated(&undated, whole);

    str name = buf_str(&undated);
    while (name.len < whole.len && str_take(&name, S("/")))
        continue;
    if (str_cut_last(name, S("."), &stem, &ending) &&
        (str_ends(stem, S(".log")) || str_ends(stem, S(".txt"))) && number_take(&ending, &age) &&
        !ending.len)
        name = stem;
    else
        age = -(undated.len == whole.len);
    buf_add(out, name);
    buf_release(&undated);
    return age;
}

/* A board that a runner drives belongs to the runner's tests. */
static bool is_of_board(const struct source *source)
{
    VEC_EACH (const struct tool *const, tool, &source->tools) {
        if ((*tool)->soak)
            return !source->tests.count;
    }
    return false;
}

struct night_part {
    struct log *log;
    uint64_t night;
    int64_t age;
};

static int by_night_oldest_first(const void *left, const void *right)
{
    const struct night_part *a = left, *b = right;

    if (a->night != b->night)
        return COMPARE(a->night, b->night);
    return a->age != b->age ? COMPARE(b->age, a->age) : COMPARE(a->log, b->log);
}

/* Jobs that each check their own board give logs of one name, which are no parts of each other. */
static struct night_part part_of(struct log *log, struct map *copies)
{
    struct buf name = {0};
    uint64_t key = hash_str(0, str_of(log->source->name));
    size_t copy = map_intern(copies, key, 0);
    int64_t age = add_board_name(&name, log->source->name);
    struct night_part part = {log, hash_str(copy, buf_str(&name)), age};

    map_put(copies, key, copy + 1);
    buf_release(&name);
    return part;
}

static void link_parts(struct facts *facts, const struct night_part *parts, size_t count)
{
    struct buf name = {0};

    add_board_name(&name, parts->log->source->short_name);

    const char *board = text_clean(facts->kept, buf_str(&name));
    for (size_t i = 0; i < count; i++) {
        parts[i].log->board = board;
        parts[i].log->is_later_part = i > 0;
        parts[i].log->next_part = i + 1 < count ? parts[i + 1].log : NULL;
    }
    buf_release(&name);
}

void boards_find(struct facts *facts)
{
    VEC(struct night_part) parts = {0};
    struct map copies = {0};
    bool has_any = false;

    LOG_EACH (log, facts)
        has_any |= is_of_board(log->source);
    for (size_t i = 0; has_any && i < facts->log_count; i++) {
        if (!facts->logs[i].source->skipped && !facts->logs[i].source->tests.count)
            vec_push(&parts, part_of(&facts->logs[i], &copies));
    }
    vec_sort(&parts, by_night_oldest_first);
    for (size_t first = 0, end = 0; first < parts.count; first = end) {
        bool is_board = false;

        for (; end < parts.count && parts.items[end].night == parts.items[first].night; end++)
            is_board |= is_of_board(parts.items[end].log->source);
        if (is_board)
            link_parts(facts, parts.items + first, end - first);
    }
    vec_release(&parts);
    map_release(&copies);
}

/* A board that hung at once leaves a log that nothing shows to be a board's. */
void boards_index_silent_logs(struct facts *facts)
{
    struct buf name = {0};

    if (!facts->longest_boots.count)
        return;
    LOG_EACH (log, facts) {
        if (log->source->skipped || log->closing_part)
            continue;
        name.len = 0;
        add_board_name(&name, log->source->short_name);
        map_intern(&facts->silent_logs, hash_str(0, buf_str(&name)), (size_t)(log - facts->logs));
    }
    buf_release(&name);
}

const struct log *facts_find_silent_log(const struct facts *facts, const char *board)
{
    size_t index = map_get(&facts->silent_logs, hash_str(0, str_of(board)));

    return index == MAP_ABSENT ? NULL : &facts->logs[index];
}
