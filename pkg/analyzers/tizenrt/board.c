#include "analyzers/tizenrt/board.h"

#include <inttypes.h>

#include "base/hash.h"

struct loading {
    struct placement placement;
    int64_t first_boot, last_boot;
};

static uint64_t task_key(int64_t pid, int64_t boot)
{
    return hash_int((uint64_t)pid, (uint64_t)boot);
}

void board_name_task(struct board *board, int64_t pid, str name, struct source *out)
{
    size_t index = map_get(&board->task_index, task_key(pid, ANY_BOOT));

    if (index == MAP_ABSENT || !str_eq(name, str_of(board->task_names.items[index]))) {
        index = board->task_names.count;
        vec_push(&board->task_names, source_text(out, name));
    }
    map_put(&board->task_index, task_key(pid, ANY_BOOT), index);
    map_put(&board->task_index, task_key(pid, board->boot), index);
}

const char *board_task(const struct board *board, int64_t pid, int64_t boot)
{
    size_t index = map_get(&board->task_index, task_key(pid, boot));

    return index == MAP_ABSENT ? NULL : board->task_names.items[index];
}

void board_place(struct board *board, str name, uint64_t start, uint64_t size, struct source *out)
{
    enum { MOST_LOADINGS = 1024 };
    uint64_t key = hash_int(hash_str(start, name), size);
    size_t index = map_get(&board->loading_index, key);

    if (index != MAP_ABSENT) {
        board->loadings.items[index].last_boot = board->boot;
    } else if (name.len && board->loadings.count < MOST_LOADINGS) {
        map_put(&board->loading_index, key, board->loadings.count);
        vec_push(&board->loadings,
                 (struct loading){{source_text(out, name), start, size}, board->boot, board->boot});
    }
}

/* That of the same boot if the log has it; a binary is mostly loaded to the same place. */
static const struct placement *placement_of(const struct board *board, uint64_t address,
                                            int64_t boot)
{
    const struct placement *found = NULL;

    VEC_EACH (const struct loading, it, &board->loadings) {
        if (address - it->placement.start < it->placement.size &&
            (!found || (it->first_boot <= boot && boot <= it->last_boot)))
            found = &it->placement;
    }
    return found;
}

void board_trace(const struct board *board, uint64_t address, int64_t boot, struct trace *trace)
{
    if (board->symbols && address)
        symbols_trace(board->symbols, address, placement_of(board, address, boot), trace);
}

const char *board_site(const struct board *board, uint64_t address, int64_t boot,
                       struct source *out)
{
    const struct placement *placement = placement_of(board, address, boot);
    struct trace trace = {0};
    const char *site = NULL;

    board_trace(board, address, boot, &trace);
    if (trace.frames.count) {
        const struct frame *frame = trace.frames.items;

        site = frame->file ? source_format(out, "%s (%s:%" PRId64 ")", frame->function,
                                           str_base_name(str_of(frame->file)).ptr, frame->line)
                           : source_text(out, str_of(frame->function));
    } else if (placement) {
        site = source_format(out, "%s+0x%" PRIx64, placement->name, address - placement->start);
    }
    trace_release(&trace);
    return site;
}

void board_release(struct board *board)
{
    vec_release(&board->loadings);
    vec_release(&board->task_names);
    map_release(&board->task_index);
    map_release(&board->loading_index);
}
