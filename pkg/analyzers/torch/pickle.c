#include "analyzers/torch/pickle.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"

/* A value is 56 bits of content, then the word that is its key in a dict, then its type. */
enum type { TYPE_OTHER, TYPE_NUMBER, TYPE_HUGE_NUMBER, TYPE_TEXT, TYPE_LIST, TYPE_DICT };
enum { TYPE_BITS = 3, TYPE_MASK = 7, CONTENT_SHIFT = 8, WORD_MASK = PICKLE_MOST_WORDS - 1 };

/* Python's pickletools describes these. */
enum opcode {
    MARK = '(',
    EMPTY_TUPLE = ')',
    STOP = '.',
    BINFLOAT = 'G',
    BININT = 'J',
    BININT1 = 'K',
    BININT2 = 'M',
    NONE = 'N',
    BINUNICODE = 'X',
    EMPTY_LIST = ']',
    APPEND = 'a',
    APPENDS = 'e',
    BINGET = 'h',
    LONG_BINGET = 'j',
    BINPUT = 'q',
    LONG_BINPUT = 'r',
    SETITEM = 's',
    TUPLE = 't',
    SETITEMS = 'u',
    EMPTY_DICT = '}',
    PROTO = 0x80,
    TUPLE1 = 0x85,
    TUPLE2,
    TUPLE3,
    NEWTRUE,
    NEWFALSE,
    LONG1,
    SHORT_BINUNICODE = 0x8C,
    MEMOIZE = 0x94,
    FRAME,
};

static const uint8_t argument_bytes[256] = {
    [BINFLOAT] = 8, [BININT] = 4,           [BININT1] = 1, [BININT2] = 2,     [BINUNICODE] = 4,
    [BINGET] = 1,   [LONG_BINGET] = 4,      [BINPUT] = 1,  [LONG_BINPUT] = 4, [PROTO] = 1,
    [LONG1] = 1,    [SHORT_BINUNICODE] = 1, [FRAME] = 8,
};

/* Items that were appended at once. Runs count from 1. */
struct pickle_run {
    uint32_t previous, start, count;
};

static uint64_t value_of(enum type type, uint64_t content)
{
    return content << CONTENT_SHIFT | type;
}

static enum type type_of(uint64_t value)
{
    return (enum type)(value & TYPE_MASK);
}

static unsigned key_of(uint64_t field)
{
    return field >> TYPE_BITS & WORD_MASK;
}

static uint32_t *container_of(const struct pickle *pickle, uint64_t value)
{
    return &pickle->containers.items[value >> CONTENT_SHIFT];
}

static ALWAYS_INLINE uint64_t little_endian(const char *bytes, size_t count)
{
    uint64_t number = 0;

    memcpy(&number, bytes, count);
    return le64toh(number);
}

static uint64_t long_number(str bytes)
{
    uint64_t number = little_endian(bytes.ptr, MIN(bytes.len, sizeof number));

    if (bytes.len >= sizeof number)
        return value_of(TYPE_HUGE_NUMBER, number);
    if (bytes.len && bytes.ptr[bytes.len - 1] & 0x80)
        number |= UINT64_MAX << 8 * bytes.len;
    return value_of(TYPE_NUMBER, number);
}

static uint64_t text_value(struct pickle *pickle, str text)
{
    size_t index = intern_index(&pickle->texts, &pickle->arena, str_head(text, TEXT_LONGEST_BYTES));

    if (index == pickle->text_words.count) {
        size_t word = pickle->word_count - 1;

        while (word && !str_eq(text, str_of(pickle->words[word])))
            word--;
        vec_push(&pickle->text_words, (uint8_t)word);
        pickle->words_seen |= 1U << word;
        pickle->text_bytes += strlen(pickle->texts.texts.items[index]) + sizeof(void *);
    }
    return value_of(TYPE_TEXT, index * PICKLE_MOST_WORDS + pickle->text_words.items[index]);
}

static uint64_t new_container(struct pickle *pickle, enum type type)
{
    vec_push(&pickle->containers, type == TYPE_DICT);
    return value_of(type, pickle->containers.count - 1);
}

static void append(struct pickle *pickle, uint32_t *list, const uint64_t *values, size_t count)
{
    uint64_t hash = hash_quickly(*list, (str){(const char *)values, count * sizeof *values});
    size_t index = map_intern(&pickle->run_index, hash, pickle->runs.count);

    if (index == pickle->runs.count) {
        vec_push(&pickle->runs,
                 (struct pickle_run){*list >> 1, (uint32_t)pickle->items.count, (uint32_t)count});
        for (size_t i = 0; i < count; i++)
            vec_push(&pickle->items, type_of(values[i]) >= TYPE_LIST
                                         ? (uint32_t)(values[i] >> CONTENT_SHIFT) + 1
                                         : 0);
    }
    *list = (uint32_t)(index + 1) << 1;
    pickle->item_count += count;
}

/* The dict moves to the end of the fields. Of a key that comes again, the last value counts. */
static void set_items(struct pickle *pickle, uint32_t *dict, const uint64_t *pairs, size_t count)
{
    const uint64_t *old = vec_reserve(&pickle->fields, PICKLE_MOST_WORDS + 1);
    uint64_t *fields = pickle->fields.items + pickle->fields.count, kept = 0;
    uint32_t keys = 1;

    for (size_t i = count; i; i -= 2) {
        unsigned word = pickle_word((struct pickle_value){pairs[i - 2]});

        if (!(keys >> word & 1))
            fields[++kept] = pairs[i - 1] | word << TYPE_BITS;
        keys |= 1U << word;
    }
    for (size_t start = *dict >> 1, i = 0; start && i < old[start - 1]; i++) {
        if (!(keys >> key_of(old[start + i]) & 1))
            fields[++kept] = old[start + i];
    }
    fields[0] = kept;
    *dict = (uint32_t)(pickle->fields.count + 1) << 1 | 1;
    pickle->fields.count += kept + 1;
}

/* Moves the top values of the stack into the container below them. */
static enum pickle_status fill(struct pickle *pickle, enum type type, size_t count)
{
    if (count >= pickle->stack.count || (type == TYPE_DICT && count % 2))
        return PICKLE_NOT_PLAIN;

    const uint64_t *values = pickle->stack.items + (pickle->stack.count -= count);
    if (type_of(values[-1]) != type)
        return PICKLE_NOT_PLAIN;
    if (type == TYPE_DICT)
        set_items(pickle, container_of(pickle, values[-1]), values, count);
    else if (count)
        append(pickle, container_of(pickle, values[-1]), values, count);
    return PICKLE_OPEN;
}

static ALWAYS_INLINE enum pickle_status push(struct pickle *pickle, uint64_t value)
{
    vec_push(&pickle->stack, value);
    return PICKLE_OPEN;
}

static enum pickle_status make_tuple(struct pickle *pickle, size_t count)
{
    if (count > pickle->stack.count)
        return PICKLE_NOT_PLAIN;
    pickle->stack.count -= count;
    return push(pickle, 0);
}

static enum pickle_status open_mark(struct pickle *pickle)
{
    if (pickle->depth == PICKLE_DEEPEST)
        return PICKLE_TOO_DEEP;
    pickle->marks[pickle->depth++] = pickle->stack.count;
    return PICKLE_OPEN;
}

/* How many values came since the mark; more than the stack has if there is no such mark. */
static size_t close_mark(struct pickle *pickle)
{
    return pickle->depth ? pickle->stack.count - pickle->marks[--pickle->depth] : SIZE_MAX;
}

/* Picklers number their memos in order. */
static enum pickle_status remember(struct pickle *pickle, uint64_t number)
{
    if (number >= PICKLE_MOST_MEMOS)
        return PICKLE_TOO_MANY_MEMOS;
    if (number != pickle->memo.count || !pickle->stack.count)
        return PICKLE_NOT_PLAIN;
    vec_push(&pickle->memo, *vec_last(&pickle->stack));
    return PICKLE_OPEN;
}

static ALWAYS_INLINE enum pickle_status recall(struct pickle *pickle, uint64_t number)
{
    return number < pickle->memo.count ? push(pickle, pickle->memo.items[number])
                                       : PICKLE_NOT_PLAIN;
}

/* `body` is the text or the number whose length was the argument. */
static ALWAYS_INLINE enum pickle_status run_opcode(struct pickle *pickle, enum opcode opcode,
                                                   uint64_t argument, str body)
{
    switch (opcode) {
    case BINGET:
    case LONG_BINGET:
        return recall(pickle, argument);
    case MEMOIZE:
        return remember(pickle, pickle->memo.count);
    case BINPUT:
    case LONG_BINPUT:
        return remember(pickle, argument);
    case BININT1:
    case BININT2:
        return push(pickle, value_of(TYPE_NUMBER, argument));
    case BININT:
        return push(pickle, value_of(TYPE_NUMBER, (uint64_t)(int32_t)argument));
    case LONG1:
        return push(pickle, long_number(body));
    case BINUNICODE:
    case SHORT_BINUNICODE:
        return push(pickle, text_value(pickle, body));
    case NONE:
    case NEWTRUE:
    case NEWFALSE:
    case BINFLOAT:
    case EMPTY_TUPLE:
        return push(pickle, 0);
    case EMPTY_LIST:
    case EMPTY_DICT:
        return push(pickle, new_container(pickle, opcode == EMPTY_LIST ? TYPE_LIST : TYPE_DICT));
    case MARK:
        return open_mark(pickle);
    case APPEND:
    case APPENDS:
        return fill(pickle, TYPE_LIST, opcode == APPEND ? 1 : close_mark(pickle));
    case SETITEM:
    case SETITEMS:
        return fill(pickle, TYPE_DICT, opcode == SETITEM ? 2 : close_mark(pickle));
    case TUPLE:
    case TUPLE1:
    case TUPLE2:
    case TUPLE3:
        return make_tuple(pickle, opcode == TUPLE ? close_mark(pickle) : opcode - TUPLE1 + 1U);
    case PROTO:
    case FRAME:
        return PICKLE_OPEN;
    case STOP:
        return pickle->stack.count == 1 && !pickle->depth ? PICKLE_WHOLE : PICKLE_NOT_PLAIN;
    }
    return PICKLE_NOT_PLAIN;
}

/* Nine of ten opcodes recall a frame or a key, so runs of them have a loop of their own. */
static str run_recalls(struct pickle *pickle, str bytes)
{
    enum { MOST_AT_ONCE = 64, LONGEST = 5 };
    uint64_t *top = vec_reserve(&pickle->stack, MOST_AT_ONCE) + pickle->stack.count;
    const uint64_t *memo = pickle->memo.items;
    size_t memo_count = pickle->memo.count, at = 0;

    for (size_t left = MIN(bytes.len / LONGEST, MOST_AT_ONCE); left; left--) {
        bool is_long = bytes.ptr[at] == LONG_BINGET;
        uint64_t number = little_endian(bytes.ptr + at + 1, 4) & (is_long ? UINT32_MAX : UINT8_MAX);

        if ((bytes.ptr[at] | (BINGET ^ LONG_BINGET)) != LONG_BINGET || number >= memo_count)
            break;
        *top++ = memo[number];
        at += is_long ? LONGEST : 2;
    }
    pickle->stack.count = (size_t)(top - pickle->stack.items);
    return str_skip(bytes, at);
}

/* Returns what is left: the start of an opcode, or what follows the end. */
static str run(struct pickle *pickle, str bytes)
{
    while (pickle->status == PICKLE_OPEN && (bytes = run_recalls(pickle, bytes)).len) {
        enum opcode opcode = (unsigned char)*bytes.ptr;
        size_t head = 1U + argument_bytes[opcode];

        if (bytes.len < head)
            break;

        uint64_t argument = 0;
        for (size_t i = head - 1; i; i--)
            argument = argument << 8 | (unsigned char)bytes.ptr[i];

        size_t body = opcode == LONG1 || opcode == SHORT_BINUNICODE || opcode == BINUNICODE
                          ? (size_t)argument
                          : 0;
        if (bytes.len - head < body)
            break;
        pickle->status = run_opcode(pickle, opcode, argument, (str){bytes.ptr + head, body});
        bytes = str_skip(bytes, head + body);
    }
    return bytes;
}

static size_t held_bytes(const struct pickle *pickle)
{
    size_t slots = pickle->run_index.capacity + pickle->texts.index.capacity;

    return (pickle->stack.capacity + pickle->memo.capacity + pickle->fields.capacity +
            pickle->texts.texts.capacity + 2 * slots) *
               sizeof(uint64_t) +
           (pickle->containers.capacity + pickle->items.capacity) * sizeof(uint32_t) +
           pickle->runs.capacity * sizeof(struct pickle_run) + pickle->text_bytes +
           pickle->unread.capacity;
}

/* Protocols 0 and 1 have no mark of their own, and PyTorch writes neither. */
bool pickle_starts(str head)
{
    return head.len >= 2 && (unsigned char)head.ptr[0] == PROTO && head.ptr[1] >= 2 &&
           head.ptr[1] <= 5;
}

void pickle_feed(struct pickle *pickle, str bytes)
{
    struct buf *unread = &pickle->unread;

    if (pickle->status > PICKLE_WHOLE)
        return;
    buf_add(unread, bytes);

    str rest = run(pickle, buf_str(unread));
    if (rest.len < unread->len)
        memmove(unread->ptr, rest.ptr, unread->len = rest.len);
    if (pickle->status == PICKLE_WHOLE && rest.len)
        pickle->status = PICKLE_NOT_PLAIN;
    if (pickle->status == PICKLE_OPEN && held_bytes(pickle) >= PICKLE_MOST_BYTES)
        pickle->status = PICKLE_TOO_LARGE;
    if (pickle->status != PICKLE_OPEN)
        vec_release(&pickle->memo);
}

void pickle_release(struct pickle *pickle)
{
    buf_release(&pickle->unread);
    vec_release(&pickle->stack);
    vec_release(&pickle->memo);
    vec_release(&pickle->containers);
    vec_release(&pickle->fields);
    vec_release(&pickle->runs);
    vec_release(&pickle->items);
    map_release(&pickle->run_index);
    intern_release(&pickle->texts);
    vec_release(&pickle->text_words);
    arena_release(&pickle->arena);
}

struct pickle_value pickle_top(const struct pickle *pickle)
{
    return (struct pickle_value){pickle->stack.count ? pickle->stack.items[0] : 0};
}

bool pickle_is_dict(struct pickle_value value)
{
    return type_of(value.bits) == TYPE_DICT;
}

bool pickle_is_list(struct pickle_value value)
{
    return type_of(value.bits) == TYPE_LIST;
}

struct pickle_value pickle_get(const struct pickle *pickle, struct pickle_value dict, unsigned word)
{
    const uint64_t *fields = pickle->fields.items;
    size_t start = pickle_is_dict(dict) ? *container_of(pickle, dict.bits) >> 1 : 0;

    for (size_t i = 0; start && i < fields[start - 1]; i++) {
        if (key_of(fields[start + i]) == word)
            return (struct pickle_value){fields[start + i] ^ word << TYPE_BITS};
    }
    return (struct pickle_value){0};
}

uint32_t pickle_list_number(const struct pickle *pickle, struct pickle_value list)
{
    return pickle_is_list(list) ? *container_of(pickle, list.bits) >> 1 : 0;
}

void pickle_list(const struct pickle *pickle, struct pickle_value list, struct pickle_items *items)
{
    const struct pickle_run *runs = pickle->runs.items;
    uint32_t last = pickle_list_number(pickle, list);
    size_t count = 0;

    for (uint32_t number = last; number; number = runs[number - 1].previous)
        count += runs[number - 1].count;
    items->list.count = 0;
    vec_reserve(&items->list, count);
    items->list.count = count;
    for (uint32_t number = last; number; number = runs[number - 1].previous) {
        const struct pickle_run *run = &runs[number - 1];

        count -= run->count;
        memcpy(items->list.items + count, pickle->items.items + run->start,
               run->count * sizeof(uint32_t));
    }
}

struct pickle_value pickle_item(const struct pickle *pickle, uint32_t item)
{
    if (!item)
        return (struct pickle_value){0};
    return (struct pickle_value){
        value_of(pickle->containers.items[item - 1] & 1 ? TYPE_DICT : TYPE_LIST, item - 1)};
}

int64_t pickle_number(struct pickle_value value)
{
    return type_of(value.bits) == TYPE_NUMBER ? (int64_t)value.bits >> CONTENT_SHIFT : NUMBER_NONE;
}

uint64_t pickle_address(struct pickle_value value)
{
    enum type type = type_of(value.bits);

    return type == TYPE_NUMBER || type == TYPE_HUGE_NUMBER ? value.bits >> CONTENT_SHIFT : 0;
}

str pickle_text(const struct pickle *pickle, struct pickle_value value)
{
    size_t index = (size_t)(value.bits >> CONTENT_SHIFT) / PICKLE_MOST_WORDS;

    return type_of(value.bits) == TYPE_TEXT ? str_of(pickle->texts.texts.items[index]) : S("");
}

unsigned pickle_word(struct pickle_value value)
{
    return type_of(value.bits) == TYPE_TEXT ? value.bits >> CONTENT_SHIFT & WORD_MASK : 0;
}
