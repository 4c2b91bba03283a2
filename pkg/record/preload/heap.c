#include "record/preload/heap.h"

#include <stdlib.h>

#include "record/preload/process.h"

/* Every allocator aligns to 16 bytes, so a table with an entry for each 16 needs no search. */
enum { ALIGNMENT_BITS = 4, REGION_BITS = 24, ADDRESS_BITS = 48 };
enum { SITE_BITS = 22, MOST_SITES = 1 << SITE_BITS, MOST_FRAMES = 1 << 28 };

enum block_state { BLOCK_UNUSED, BLOCK_LIVE, BLOCK_FREED };

struct block {
    __extension__ uint64_t state : 2, is_counted : 1, site : SITE_BITS, size : 39;
};

/* A stack that has allocated. Number 0 stands for any that is not known. */
struct site {
    uint64_t hash, live_bytes;
    /* A site copies its bytes when they first change after a new peak, so a peak costs nothing. */
    uint64_t peak_bytes, peak_number;
    uint32_t first_frame, depth;
};

struct site_leaks {
    struct leaked direct, indirect;
};

static struct {
    struct block **regions;
    struct site *sites;
    struct site_leaks *leaks;
    uint32_t *frames, *slots;
    uint32_t site_count, frame_count, slot_count;
    uint32_t first_own_site; /* Those before it are of the process that forked this one. */
    uint64_t live_bytes, peak_bytes, peak_number, allocations, allocated_bytes;
    bool is_counting;
} heap;

/* Every stack gets a new site from here on. */
static bool start_sites(void)
{
    heap.first_own_site = heap.site_count;
    heap.slot_count = 1024;
    heap.slots = pages_map(heap.slot_count * sizeof *heap.slots);
    return heap.slots;
}

bool heap_prepare(void)
{
    heap.regions = pages_map(sizeof(struct block *) << (ADDRESS_BITS - REGION_BITS));
    heap.sites = pages_map(MOST_SITES * sizeof *heap.sites);
    heap.leaks = pages_map(MOST_SITES * sizeof *heap.leaks);
    heap.frames = pages_map(MOST_FRAMES * sizeof *heap.frames);
    heap.site_count = 1;
    return heap.regions && heap.sites && heap.leaks && heap.frames && start_sites();
}

bool heap_start_fork(void)
{
    heap.allocations = heap.allocated_bytes = 0;
    pages_unmap(heap.slots, heap.slot_count * sizeof *heap.slots);
    return start_sites();
}

void heap_start_counting(void)
{
    heap.is_counting = true;
}

static inline uint32_t *slot_of(uint64_t hash)
{
    uint32_t mask = heap.slot_count - 1, i = (uint32_t)(hash >> 32) & mask;

    while (heap.slots[i] && heap.sites[heap.slots[i]].hash != hash)
        i = (i + 1) & mask;
    return &heap.slots[i];
}

static bool grow_slots(void)
{
    uint32_t *larger = pages_map(2 * sizeof *larger * heap.slot_count);

    if (!larger)
        return false;
    pages_unmap(heap.slots, heap.slot_count * sizeof *heap.slots);
    heap.slots = larger;
    heap.slot_count *= 2;
    for (uint32_t i = heap.first_own_site; i < heap.site_count; i++)
        *slot_of(heap.sites[i].hash) = i;
    return true;
}

__attribute__((noinline)) static uint32_t add_site(struct stack *stack)
{
    stack_read(stack);
    if (heap.site_count == MOST_SITES || heap.frame_count + stack->depth > MOST_FRAMES ||
        (2 * (heap.site_count - heap.first_own_site) >= heap.slot_count && !grow_slots()))
        return 0;
    heap.sites[heap.site_count] =
        (struct site){stack->hash, .first_frame = heap.frame_count, .depth = stack->depth};
    for (uint32_t i = 0; i < stack->depth; i++)
        heap.frames[heap.frame_count++] = stack->places[i];
    return *slot_of(stack->hash) = heap.site_count++;
}

/* NULL for an address that no block has had. */
static inline struct block *entry_of(uintptr_t address)
{
    if (address >> ADDRESS_BITS || address % (1 << ALIGNMENT_BITS))
        return NULL;

    struct block *region = heap.regions[address >> REGION_BITS];
    return region ? &region[address % (1 << REGION_BITS) >> ALIGNMENT_BITS] : NULL;
}

/* Without the entry, a sound free would look invalid, so the program cannot go on. */
__attribute__((noinline)) static struct block *add_region(uintptr_t address)
{
    if (address >> ADDRESS_BITS || heap.regions[address >> REGION_BITS])
        abort();
    heap.regions[address >> REGION_BITS] =
        pages_map(sizeof(struct block) << (REGION_BITS - ALIGNMENT_BITS));

    struct block *entry = entry_of(address);
    if (!entry)
        abort();
    return entry;
}

static inline uint64_t bytes_at_peak(const struct site *site)
{
    return site->peak_number == heap.peak_number ? site->peak_bytes : site->live_bytes;
}

/* A free adds the negative of its size. */
static inline void add_bytes(struct site *site, uint64_t bytes)
{
    site->peak_bytes = bytes_at_peak(site);
    site->peak_number = heap.peak_number;
    site->live_bytes += bytes;
    heap.live_bytes += bytes;
    if (heap.live_bytes > heap.peak_bytes) {
        heap.peak_bytes = heap.live_bytes;
        heap.peak_number++;
    }
}

void heap_add(const void *block, size_t size, struct stack *stack)
{
    struct block *entry = entry_of((uintptr_t)block);
    uint32_t site = *slot_of(stack->hash);

    entry = entry ? entry : add_region((uintptr_t)block);
    site = site ? site : add_site(stack);
    /* The sanitizers and DHAT both take malloc(0) for one byte. */
    size = size ? size : 1;
    *entry = (struct block){BLOCK_LIVE, heap.is_counting, site % MOST_SITES, size & 0x7fffffffff};
    if (!heap.is_counting)
        return;
    heap.allocations++;
    heap.allocated_bytes += size;
    add_bytes(&heap.sites[site], size);
}

bool heap_remove(const void *block, size_t *size)
{
    struct block *entry = entry_of((uintptr_t)block);

    if (!entry || entry->state != BLOCK_LIVE)
        return false;
    *size = entry->size;
    if (entry->is_counted)
        add_bytes(&heap.sites[entry->site], -*size);
    entry->state = BLOCK_FREED;
    return true;
}

size_t heap_size_of(const void *block)
{
    const struct block *entry = entry_of((uintptr_t)block);

    return entry && entry->state == BLOCK_LIVE ? entry->size : 0;
}

void heap_restore(const void *block)
{
    struct block *entry = entry_of((uintptr_t)block);

    if (!entry || entry->state != BLOCK_FREED)
        return;
    entry->state = BLOCK_LIVE;
    if (entry->is_counted)
        add_bytes(&heap.sites[entry->site], entry->size);
}

bool heap_note_leak(uintptr_t block, bool is_direct)
{
    const struct block *entry = entry_of(block);

    if (!entry || entry->state != BLOCK_LIVE)
        return false;
    if (entry->site && entry->site < heap.first_own_site)
        return true;

    struct site_leaks *leaks = &heap.leaks[entry->site];
    struct leaked *leaked = is_direct ? &leaks->direct : &leaks->indirect;
    leaked->bytes += entry->size;
    leaked->blocks++;
    return true;
}

static void add_stack_of(struct bytes *event, const struct site *site)
{
    event_add_stack(event, heap.frames + site->first_frame, site->depth);
}

void heap_send(bool with_leaks)
{
    struct bytes event = {0};

    event_begin(&event, EVENT_HEAP, getpid());
    event_add_modules(&event);
    event_add_number(&event, heap.peak_bytes);
    event_add_number(&event, heap.allocations);
    event_add_number(&event, heap.allocated_bytes);
    for (uint32_t i = 0; i < heap.site_count; i++) {
        struct site_leaks leaks = with_leaks ? heap.leaks[i] : (struct site_leaks){0};
        struct site_figures figures = {bytes_at_peak(&heap.sites[i]), leaks.direct, leaks.indirect};

        if (figures.peak_bytes || figures.direct.blocks || figures.indirect.blocks) {
            bytes_add(&event, &figures, sizeof figures);
            add_stack_of(&event, &heap.sites[i]);
        }
    }
    event_send(&event);
}

enum bad_free heap_send_bad_free(const void *block, bool is_overrun, struct stack *stack)
{
    const struct block *entry = entry_of((uintptr_t)block);
    bool is_known = entry && entry->state != BLOCK_UNUSED;
    enum bad_free fault = is_overrun ? FREE_OVERRUN : is_known ? FREE_DOUBLE : FREE_INVALID;
    struct bytes event = {0};

    event_begin(&event, EVENT_BAD_FREE, getpid());
    event_add_modules(&event);
    event_add_number(&event, fault);
    stack_read(stack);
    event_add_stack(&event, stack->places, stack->depth);
    add_stack_of(&event, &heap.sites[is_known ? entry->site : 0]);
    event_send(&event);
    return fault;
}
