#include "analyzers/tizenrt/analyse/usage.h"

static const struct table_kind pid_table = {
    "tizenrt.pids", "TizenRT PIDs",
    "Allocated blocks by task, summed over the tables of all failures.", CHART_BARS,
    COLUMNS({"PID", COLUMN_ID, ROLE_LABEL}, {"Task"}, {"Blocks", COLUMN_COUNT},
            {"Allocated", COLUMN_BYTES, ROLE_VALUE}, {"Share", COLUMN_PERCENT},
            {"Stack", COLUMN_BYTES}, {"Heap", COLUMN_BYTES})};

static const struct table_kind owner_table = {
    "tizenrt.owners", "TizenRT owners",
    "Allocated blocks by the code that asked for them, summed over the tables of all failures.",
    CHART_BARS,
    COLUMNS({"Owner", COLUMN_CODE, ROLE_LABEL}, {"Function", COLUMN_CODE}, {"Blocks", COLUMN_COUNT},
            {"Allocated", COLUMN_BYTES, ROLE_VALUE}, {"Share", COLUMN_PERCENT}, {"PIDs"})};

static struct usage_share *add_share(struct usage_shares *shares, uint64_t id,
                                     struct block_sums sums)
{
    size_t index = map_intern(&shares->index, id, shares->list.count);

    if (index == shares->list.count)
        vec_push(&shares->list, (struct usage_share){id, .order = index});
    block_sums_add(&shares->list.items[index].sums, sums);
    return &shares->list.items[index];
}

struct usage_share *usage_add(struct failure_usage *usage, uint64_t owner, int64_t pid,
                              struct block_sums sums)
{
    struct usage_share *share = add_share(&usage->owners, owner, sums);

    vec_push(&share->pids, pid);
    add_share(&usage->pids, (uint64_t)pid, sums);
    usage->bytes = number_add(usage->bytes, sums.bytes);
    return share;
}

void usage_name(struct usage_shares *shares, uint64_t id, const char *name)
{
    struct usage_share *share = &shares->list.items[map_get(&shares->index, id)];

    if (share->naming == UNNAMED_SO_FAR)
        share->naming = NAMED_ALIKE;
    else if (!str_eq(str_of(share->name), str_of(name)))
        share->naming = NAMED_OTHERWISE;
    share->name = share->name ? share->name : name;
}

static struct cell name_cell(const struct usage_share *share, struct source *out)
{
    return cell_text(share->naming == NAMED_OTHERWISE
                         ? source_format(out, "%s, but not in every boot", share->name)
                         : share->name);
}

static int largest_first(const void *left, const void *right)
{
    const struct usage_share *a = left, *b = right;

    return a->sums.bytes != b->sums.bytes ? COMPARE(b->sums.bytes, a->sums.bytes)
                                          : COMPARE(a->order, b->order);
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

void usage_sort(struct failure_usage *usage)
{
    vec_sort(&usage->pids.list, largest_first);
    vec_sort(&usage->owners.list, largest_first);
    VEC_EACH (struct usage_share, owner, &usage->owners.list) {
        size_t kept = 0;

        vec_sort(&owner->pids, as_text);
        VEC_EACH (const int64_t, pid, &owner->pids) {
            if (!kept || owner->pids.items[kept - 1] != *pid)
                owner->pids.items[kept++] = *pid;
        }
        owner->pids.count = kept;
    }
}

const char *share_pids(const struct usage_share *owner, struct arena *arena)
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

void usage_add_tables(const struct failure_usage *usage, struct source *out)
{
    struct table *pids = source_table(out, &pid_table, NULL);
    struct table *owners = source_table(out, &owner_table, NULL);

    VEC_EACH (const struct usage_share, pid, &usage->pids.list)
        TABLE_ROW(pids, cell_whole((int64_t)pid->id), name_cell(pid, out),
                  cell_whole(pid->sums.count), cell_whole(pid->sums.bytes),
                  cell_share(pid->sums.bytes, usage->bytes), cell_whole(pid->sums.stack_bytes),
                  cell_whole(pid->sums.bytes - pid->sums.stack_bytes));
    VEC_EACH (const struct usage_share, owner, &usage->owners.list)
        TABLE_ROW(owners, cell_text(owner->owner), name_cell(owner, out),
                  cell_whole(owner->sums.count), cell_whole(owner->sums.bytes),
                  cell_share(owner->sums.bytes, usage->bytes),
                  cell_text(share_pids(owner, &out->arena)));
}

static void release_shares(struct usage_shares *shares)
{
    VEC_EACH (struct usage_share, share, &shares->list)
        vec_release(&share->pids);
    vec_release(&shares->list);
    map_release(&shares->index);
}

void usage_release(struct failure_usage *usage)
{
    release_shares(&usage->pids);
    release_shares(&usage->owners);
}
