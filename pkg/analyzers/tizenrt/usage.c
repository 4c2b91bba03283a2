#include "analyzers/tizenrt/usage.h"

#include <inttypes.h>

#include "analyzers/tizenrt/tizenrt.h"

const struct table_kind tizenrt_pid_table = {
    "tizenrt.pids", "TizenRT PIDs",
    "Allocated blocks by task, summed over the tables of all failures.", CHART_BARS,
    COLUMNS({"PID", COLUMN_ID, ROLE_LABEL}, {"Task"}, {"Blocks", COLUMN_COUNT},
            {"Allocated", COLUMN_BYTES, ROLE_VALUE}, {"Share", COLUMN_PERCENT},
            {"Stack", COLUMN_BYTES}, {"Heap", COLUMN_BYTES})};

const struct table_kind tizenrt_owner_table = {
    "tizenrt.owners", "TizenRT owners",
    "Allocated blocks by the code that asked for them, summed over the tables of all failures.",
    CHART_BARS,
    COLUMNS({"Owner", COLUMN_CODE, ROLE_LABEL}, {"Function", COLUMN_CODE}, {"Blocks", COLUMN_COUNT},
            {"Allocated", COLUMN_BYTES, ROLE_VALUE}, {"Share", COLUMN_PERCENT}, {"PIDs"})};

struct share *shares_add(struct shares *shares, uint64_t id, int64_t count, int64_t bytes)
{
    size_t index = map_intern(&shares->index, id, shares->list.count);

    if (index == shares->list.count)
        vec_push(&shares->list, (struct share){id, .order = index});

    struct share *share = &shares->list.items[index];
    share->count += count;
    share->bytes = number_add(share->bytes, bytes);
    return share;
}

int64_t shares_bytes(const struct shares *shares)
{
    int64_t bytes = 0;

    VEC_EACH (const struct share, share, &shares->list)
        bytes = number_add(bytes, share->bytes);
    return bytes;
}

static int largest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;

    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : COMPARE(a->order, b->order);
}

static int64_t left_aligned(int64_t pid)
{
    while (pid && pid < 10000000)
        pid *= 10;
    return pid;
}

/* heapfailanalyzer lists 10 before 9. */
static int as_text(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    int order = COMPARE(left_aligned(a), left_aligned(b));

    return order ? order : COMPARE(a, b);
}

void usage_sort(struct usage *usage)
{
    vec_sort(&usage->pids.list, largest_first);
    vec_sort(&usage->owners.list, largest_first);
    VEC_EACH (struct share, owner, &usage->owners.list) {
        size_t kept = 0;

        vec_sort(&owner->pids, as_text);
        VEC_EACH (const int64_t, pid, &owner->pids) {
            if (!kept || owner->pids.items[kept - 1] != *pid)
                owner->pids.items[kept++] = *pid;
        }
        owner->pids.count = kept;
    }
}

const char *share_pids(const struct share *owner, struct arena *arena)
{
    struct buf text = {0};

    VEC_EACH (const int64_t, pid, &owner->pids) {
        buf_add(&text, text.len ? S(", ") : S(""));
        buf_add_int(&text, *pid);
    }

    const char *kept = arena_str(arena, buf_str(&text)).ptr;
    buf_release(&text);
    return kept;
}

const char *address_text(uint64_t address, struct arena *arena)
{
    return text_format(arena, "0x%08" PRIx64, address);
}

void usage_add_tables(const struct usage *usage, const struct board *board, struct source *out)
{
    if (!usage->pids.list.count)
        return;

    struct table *pids = source_table(out, &tizenrt_pid_table, NULL);
    struct table *owners = source_table(out, &tizenrt_owner_table, NULL);
    int64_t total = shares_bytes(&usage->pids);

    VEC_EACH (const struct share, it, &usage->pids.list)
        TABLE_ROW(pids, cell_whole((int64_t)it->id),
                  cell_text(board_task(board, (int64_t)it->id, ANY_BOOT)), cell_whole(it->count),
                  cell_whole(it->bytes), cell_share(it->bytes, total), cell_whole(it->stack_bytes),
                  cell_whole(it->bytes - it->stack_bytes));
    VEC_EACH (const struct share, it, &usage->owners.list)
        TABLE_ROW(owners, cell_text(address_text(it->id, &out->arena)),
                  cell_text(board_site(board, it->id, board->boot, out)), cell_whole(it->count),
                  cell_whole(it->bytes), cell_share(it->bytes, total),
                  cell_text(share_pids(it, &out->arena)));
}

static void release_shares(struct shares *shares)
{
    VEC_EACH (struct share, share, &shares->list)
        vec_release(&share->pids);
    vec_release(&shares->list);
    map_release(&shares->index);
}

void usage_release(struct usage *usage)
{
    release_shares(&usage->pids);
    release_shares(&usage->owners);
}
