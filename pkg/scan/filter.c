/*
 * Only every fourth position is looked at. Each trigger puts four overlapping windows of seven
 * bytes into a hash table, so wherever it stands, one of them falls on such a position. A window
 * may reach one byte past a short trigger, and is then entered with every value of that byte.
 *
 * Triggers that are too short even for that have tables of smaller windows. Each costs another
 * pass, which is skipped while its table is empty. One that ends in a tab is found from the tabs.
 */
#include "scan/filter.h"

#include <assert.h>
#include <endian.h>

#include "scan/envelope.h"
#include "scan/vectors.h"

enum { LOAD_BYTES = 8, SIEVE_BITS = 13, SLOT_BITS = 12, COMMON_BITS = 16 };
/* Positions are STEP bytes apart. They are sieved a BATCH at a time. */
enum { STEP = 4, BATCH = 256, BATCH_BYTES = BATCH * STEP };
/* Keys keep few bits of a window's first and last byte, so that every value is few values. */
enum { EDGE_MASK = 0x1F };
enum { NO_ANALYZER = UINT16_MAX };

struct shape {
    size_t shortest_trigger, window_bytes;
    size_t stride; /* Half a STEP takes two passes. */
    uint64_t mask; /* Also drops the bit that tells upper from lower case. */
};

static const struct shape shapes[] = {{TRIGGER_SHORTEST_FAST, 7, STEP, 0x001FDFDFDFDFDF1FU},
                                      {5, 4, STEP, 0x1FDFDF1FU},
                                      {TRIGGER_SHORTEST, 4, STEP / 2, 0x1FDFDF1FU}};
static const struct shape *const long_shape = &shapes[0];

struct window {
    uint64_t key;
    str literal;
    uint32_t second; /* Where its second byte is in the literal; the first may be outside. */
    uint32_t next;   /* In the same slot, plus one. */
    uint16_t analyzer, trigger;
};

struct window_table {
    uint32_t sieve[1 << SIEVE_BITS]; /* A Bloom filter that fits the first cache. */
    uint32_t slots[1 << SLOT_BITS];  /* The first window, plus one. */
    VEC(struct window) windows;
};

struct filter {
    struct window_table tables[COUNT_OF(shapes)];
    VEC(struct window) before_tabs;           /* Each is a whole trigger. */
    uint8_t is_common[1 << COMMON_BITS >> 3]; /* A bit for each hash of ordinary text. */
};

static uint64_t key_of(str bytes, uint64_t mask)
{
    uint64_t word = 0;

    if (bytes.len >= LOAD_BYTES)
        memcpy(&word, bytes.ptr, LOAD_BYTES);
    else
        memcpy(&word, bytes.ptr, bytes.len);
    return le64toh(word) & mask;
}

/* In halves, since vectors multiply only those quickly. */
static ALWAYS_INLINE uint32_t hash_halves(uint32_t low, uint32_t high)
{
    return (low * 0x9E3779B1U + high) * 0x85EBCA6BU;
}

static uint32_t hash_of(uint64_t key, int bits)
{
    return hash_halves((uint32_t)key, (uint32_t)(key >> 32)) >> (32 - bits);
}

/* The two bits that a window has in its word of the sieve. */
static ALWAYS_INLINE uint32_t tag_of(uint32_t hash)
{
    return 1U << (hash >> (27 - SIEVE_BITS) & 31) | 1U << (hash >> (22 - SIEVE_BITS) & 31);
}

/* Windows that ordinary logs are full of. Avoiding them only affects speed. */
static void note_common_windows(struct filter *filter)
{
    static const str ordinary = S_INIT(
        " allocation, allocation . failed to allocate allocated memory usage heap size bytes of "
        " error . error: warning: _manager cannot could not unable to create exceeded limit "
        "thread process request requested finished current total connection with the for from "
        "default runtime exception message status container kernel: java.lang. detected reason "
        "test tests passed running failed: failure resource service invalid terminated memory: "
        "command directory completed with failed to compile backend native memory pressure daemon "
        "with status with signal segment after skipped ] should testing: tests failed  passed  "
        "warning ] start "
        "result errors        at stack of the for the ResourceException total "
        "            ============------------************");

    for (str rest = ordinary; rest.len; rest = str_skip(rest, 1)) {
        size_t hash = hash_of(key_of(rest, long_shape->mask), COMMON_BITS);

        filter->is_common[hash / 8] |= (uint8_t)(1 << hash % 8);
    }
}

/* One word is more common than the end of one and the start of the next, or than punctuation. */
static int commonness(const struct filter *filter, str window)
{
    size_t hash = hash_of(key_of(window, long_shape->mask), COMMON_BITS);
    int run = 0, longest_run = 0;
    bool is_plain = true;

    for (size_t i = 0; i < long_shape->window_bytes; i++) {
        run = char_is_letter(window.ptr[i]) ? run + 1 : 0;
        longest_run = MAX(longest_run, run);
        is_plain &= run || window.ptr[i] == ' ';
    }
    return (filter->is_common[hash / 8] >> hash % 8 & 1) * 20 + is_plain * 2 +
           MAX(longest_run - 4, 0) * 2;
}

/* Where the four windows start that ordinary logs hold least often. */
static size_t rarest_span(const struct filter *filter, str literal)
{
    int scores[4] = {0}, sum = 0, least = INT32_MAX;
    size_t best = 0;

    for (size_t at = 0; at + long_shape->window_bytes <= literal.len; at++) {
        sum -= scores[at % COUNT_OF(scores)];
        sum += scores[at % COUNT_OF(scores)] = commonness(filter, str_skip(literal, at));
        if (at + 1 >= COUNT_OF(scores) && sum < least) {
            least = sum;
            best = at + 1 - COUNT_OF(scores);
        }
    }
    return best;
}

static void add_window(struct window_table *table, struct shape shape, struct window window)
{
    bool starts_outside = !window.second;
    bool ends_outside = window.second + shape.window_bytes - 1 > window.literal.len;
    uint64_t key = starts_outside ? key_of(window.literal, UINT64_MAX) << 8
                                  : key_of(str_skip(window.literal, window.second - 1), shape.mask);

    for (uint64_t edge = 0; edge <= (starts_outside || ends_outside ? EDGE_MASK : 0); edge++) {
        window.key = (key | edge << (ends_outside ? 8 * (shape.window_bytes - 1) : 0)) & shape.mask;

        uint32_t *slot = &table->slots[hash_of(window.key, SLOT_BITS)];
        window.next = *slot;
        vec_push(&table->windows, window);
        table->sieve[hash_of(window.key, SIEVE_BITS)] |= tag_of(hash_of(window.key, 32));
        *slot = (uint32_t)table->windows.count;
    }
}

static void add_trigger(struct filter *filter, str literal, size_t analyzer, size_t trigger)
{
    assert(literal.len >= TRIGGER_SHORTEST && trigger <= UINT16_MAX);

    struct window window = {0, literal, 0, 0, (uint16_t)analyzer, (uint16_t)trigger};
    if (literal.len < TRIGGER_SHORTEST_FAST && *literal.ptr != '\n' && str_ends(literal, S("\t"))) {
        vec_push(&filter->before_tabs, window);
        return;
    }

    size_t table = 0;
    while (literal.len < shapes[table].shortest_trigger)
        table++;

    struct shape shape = shapes[table];
    bool holds_all_windows = literal.len >= shape.window_bytes + shape.stride - 1;
    size_t second = holds_all_windows ? rarest_span(filter, literal) + 1 : 0;

    for (size_t i = 0; i < shape.stride; i++) {
        window.second = (uint32_t)(second + i);
        add_window(&filter->tables[table], shape, window);
    }
}

struct filter *filter_create(const struct analyzer *const *analyzers, size_t count,
                             const struct settings *settings)
{
    static const char *const marks[] = {ENVELOPE_MARKS};
    struct filter *filter = alloc_zeroed(1, sizeof *filter);

    note_common_windows(filter);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        add_trigger(filter, str_of(marks[i]), NO_ANALYZER, i);
    for (size_t i = 0; i < count; i++) {
        const struct analyzer *analyzer = analyzers[i];
        size_t number = 0;
        const char *more;

        for (; analyzer->triggers && analyzer->triggers[number]; number++)
            add_trigger(filter, str_of(analyzer->triggers[number]), i, number);
        for (size_t k = 0; analyzer->more_triggers && (more = analyzer->more_triggers(settings, k));
             k++)
            add_trigger(filter, str_of(more), i, number + k);
    }
    return filter;
}

void filter_destroy(struct filter *filter)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        vec_release(&filter->tables[i].windows);
    vec_release(&filter->before_tabs);
    free(filter);
}

/* Triggers that share a window mostly differ at their end, which spares the call. */
static inline bool starts_with(str text, str literal)
{
    size_t last = literal.len - 1;

    return text.len > last && !((text.ptr[last] ^ literal.ptr[last]) & ~0x20) &&
           str_eq_nocase(str_head(text, literal.len), literal);
}

static void verify(const struct window_table *table, const struct shape *shape, str text, size_t at,
                   struct hits *hits)
{
    uint64_t key = key_of(str_skip(text, at), shape->mask);
    size_t second = at + 1;

    for (size_t next = table->slots[hash_of(key, SLOT_BITS)]; next;) {
        const struct window *window = &table->windows.items[next - 1];

        next = window->next;
        if (window->key != key)
            continue;

        /* A line feed at a trigger's start is of the line before, or not in the text at all. */
        size_t lead = *window->literal.ptr == '\n', start = second + lead - window->second;
        if (second + lead < window->second ||
            !starts_with(str_skip(text, start), str_skip(window->literal, lead)))
            continue;
        if (window->analyzer == NO_ANALYZER)
            hits->has_envelope_mark = true;
        else
            vec_push(&hits->list,
                     (struct hit){(uint32_t)MAX(second, start), window->analyzer, window->trigger});
    }
}

/* Sets a byte for each window of a batch that passes the sieve. Each loop is a pass of its own, so
 * that the first and the last are vectorized. */
WIDEST_VECTORS static void sieve_batch(uint8_t *restrict passes, const char *restrict bytes,
                                       const uint32_t *restrict sieve, uint64_t mask)
{
    uint32_t words[BATCH], tags[BATCH];

    for (size_t i = 0; i < BATCH; i++) {
        uint32_t low, high;

        memcpy(&low, bytes + i * STEP, sizeof low);
        memcpy(&high, bytes + i * STEP + sizeof low, sizeof high);

        uint32_t hash =
            hash_halves(le32toh(low) & (uint32_t)mask, le32toh(high) & (uint32_t)(mask >> 32));
        words[i] = hash >> (32 - SIEVE_BITS);
        tags[i] = tag_of(hash);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH; i++)
        words[i] = sieve[words[i]];
    for (size_t i = 0; i < BATCH; i++)
        passes[i] = !(tags[i] & ~words[i]);
}

/* Looks at every STEP-th position from `at`. */
static void find_in_table(const struct window_table *table, const struct shape *shape, str text,
                          size_t at, struct hits *hits)
{
    uint8_t passes[BATCH];

    for (; at + BATCH_BYTES + LOAD_BYTES <= text.len; at += BATCH_BYTES) {
        sieve_batch(passes, text.ptr + at, table->sieve, shape->mask);
        for (const uint8_t *pass = passes;
             (pass = memchr(pass, 1, (size_t)(passes + BATCH - pass))); pass++)
            verify(table, shape, text, at + (size_t)(pass - passes) * STEP, hits);
    }
    for (; at + shape->window_bytes - 1 <= text.len; at += STEP)
        verify(table, shape, text, at, hits);
}

/* Whether one of BATCH positions has the literal's first byte, last letter and tab. */
WIDEST_VECTORS static bool may_start_in_batch(const char *bytes, str literal)
{
    size_t last = literal.len - 1;
    uint8_t found = 0;

    for (size_t i = 0; i < BATCH; i++) {
        uint8_t differs =
            (uint8_t)((bytes[i] ^ literal.ptr[0]) | (bytes[i + last - 1] ^ literal.ptr[last - 1]));

        found |= (uint8_t)(!(differs & 0xDF) & (bytes[i + last] == '\t'));
    }
    return found;
}

static void find_before_tabs(const struct window *window, str text, struct hits *hits)
{
    size_t last = window->literal.len - 1;

    for (size_t at = last; at < text.len; at++) {
        const char *tab = memchr(text.ptr + at, '\t', text.len - at);

        if (!tab)
            return;
        at = (size_t)(tab - text.ptr);
        /* Some logs have several tabs in every line. */
        if (at + BATCH <= text.len && !may_start_in_batch(tab - last, window->literal))
            at += BATCH - 1;
        else if (str_eq_nocase((str){tab - last, last + 1}, window->literal))
            vec_push(&hits->list, (struct hit){(uint32_t)at, window->analyzer, window->trigger});
    }
}

static int earliest_first(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;

    return COMPARE(a->offset, b->offset);
}

void filter_find(const struct filter *filter, str text, struct hits *hits)
{
    hits->list.count = 0;
    hits->has_envelope_mark = false;
    find_in_table(filter->tables, long_shape, text, 0, hits);

    size_t long_count = hits->list.count;
    for (size_t i = 1; i < COUNT_OF(shapes); i++) {
        for (size_t at = 0; at < STEP && filter->tables[i].windows.count; at += shapes[i].stride)
            find_in_table(&filter->tables[i], &shapes[i], text, at, hits);
    }
    VEC_EACH (const struct window, window, &filter->before_tabs)
        find_before_tabs(window, text, hits);
    if (hits->list.count > long_count)
        vec_sort(&hits->list, earliest_first);
}
