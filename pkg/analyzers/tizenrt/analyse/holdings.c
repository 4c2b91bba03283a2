#include "analyzers/tizenrt/analyse/holdings.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/trend.h"

struct holding_trend {
    uint64_t id;
    struct level_sums sums;
};

/* Zero is empty. */
struct holding_sums {
    VEC(struct part) parts;
    struct map index;
    struct arena arena;
    int64_t largest_unnamed_bytes;
};

void holdings_copy(struct holdings *into, const struct holdings *from)
{
    struct holdings copy = *from;

    copy.list.items = into->list.items;
    copy.list.capacity = into->list.capacity;
    copy.list.count = 0;
    VEC_EACH (const struct holding, holding, &from->list)
        vec_push(&copy.list, *holding);
    *into = copy;
}

void holding_trends_add(struct holding_trends *trends, const struct holdings *holdings)
{
    VEC_EACH (const struct holding, holding, &holdings->list) {
        size_t index = map_intern(&trends->index, holding->id, trends->list.count);

        if (index == trends->list.count)
            vec_push(&trends->list, (struct holding_trend){holding->id});
        trend_add_level(&trends->list.items[index].sums, trends->count, (double)holding->bytes);
    }
    trends->count++;
}

void holding_trends_end(struct holding_trends *trends, struct holdings *gains)
{
    if (gains) {
        gains->list.count = 0;
        VEC_EACH (const struct holding_trend, trend, &trends->list)
            vec_push(&gains->list,
                     (struct holding){trend->id, trend_line_rise(trend->sums, trends->count)});
    }
    vec_release(&trends->list);
    map_release(&trends->index);
    trends->count = 0;
}

/* Returns whether its key is a name, and so the same in every build. */
static bool name_owner(struct part *part, uint64_t address, int64_t boot, struct arena *arena,
                       struct board *board, struct source *out)
{
    struct code_site site = code_map_site(&board->code, address, boot, out);

    part->key = site.function ? hash_str(0, str_of(site.function)) : address;
    part->name = site.function ? site.text
                               : text_format(arena, "owner %s",
                                             site.text ? site.text : address_text(address, arena));
    return site.function != NULL;
}

static bool name_task(struct part *part, uint64_t pid, int64_t boot, struct arena *arena,
                      const struct board *board)
{
    const char *task = board_task(board, (int64_t)pid, boot);

    part->name = pid == ENDED_THREADS ? "threads that have ended"
                 : task               ? text_format(arena, "task %s", task)
                                      : text_format(arena, "PID %" PRIu64, pid);
    part->key = hash_str(0, str_of(part->name));
    return task || pid == ENDED_THREADS;
}

static void add_holdings(struct holding_sums *sums, const struct holdings *holdings,
                         struct board *board, struct source *out)
{
    VEC_EACH (const struct holding, holding, &holdings->list) {
        struct part part = {0};
        bool is_named =
            holdings->of_owners
                ? name_owner(&part, holding->id, holdings->boot, &sums->arena, board, out)
                : name_task(&part, holding->id, holdings->boot, &sums->arena, board);
        size_t index = map_intern(&sums->index, part.key, sums->parts.count);

        if (index == sums->parts.count)
            vec_push(&sums->parts, part);

        int64_t *bytes = &sums->parts.items[index].bytes;
        *bytes = number_add(*bytes, holding->bytes);
        if (!is_named)
            sums->largest_unnamed_bytes = MAX(sums->largest_unnamed_bytes, *bytes);
    }
}

void holdings_explain(const struct holdings *holdings, const struct metric *metric,
                      struct observation *observation, struct board *board, struct source *out)
{
    struct holding_sums sums = {0};
    size_t count = 0;

    add_holdings(&sums, holdings, board, out);
    VEC_EACH (const struct part, part, &sums.parts) {
        if (part->bytes > 0)
            sums.parts.items[count++] = *part;
    }
    /* An address or a PID is another in the next build, which must not pass for growth. */
    if (count)
        observation_add_breakdown(observation,
                                  (struct breakdown){metric, holdings->of_owners ? "owner" : "task",
                                                     BREAKDOWN_EXPLAINS, sums.largest_unnamed_bytes,
                                                     sums.parts.items, count},
                                  out);
    vec_release(&sums.parts);
    map_release(&sums.index);
    arena_release(&sums.arena);
}
