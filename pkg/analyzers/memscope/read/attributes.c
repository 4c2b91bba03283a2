#include "analyzers/memscope/read/attributes.h"

#include "base/number.h"

const char field_rounded_fault[] = "has a number that a spreadsheet rounded when it saved the "
                                   "file, so blocks cannot be told apart";
static const char no_size_fault[] = "has no readable size";

bool field_is_rounded(str text)
{
    return text.len && char_is_digit(*text.ptr) &&
           (str_contains(text, S("E+")) || str_contains(text, S("e+")));
}

const char *attributes_read_address(struct attributes *attributes, str text)
{
    static const char malformed[] = "has a malformed address";
    str rest = text;
    int64_t decimal;

    attributes->has_address = true;
    if (str_take(&rest, S("0x")) || str_take(&rest, S("0X")))
        return number_take_hex(&rest, &attributes->address) && !rest.len ? NULL : malformed;
    if (!number_take(&rest, &decimal) || decimal == NUMBER_OVERFLOW ||
        (rest.len && !str_eq(rest, S(".0"))))
        return field_is_rounded(text) ? field_rounded_fault : malformed;
    attributes->has_decimal_address = true;
    attributes->address = (uint64_t)decimal;
    return NULL;
}

static ALWAYS_INLINE bool take_key(str *text, str key)
{
    str rest = *text;

    if (!str_take(&rest, key))
        return false;
    rest = field_after_wrapping(rest);
    if (!str_take(&rest, S(":")))
        return false;
    *text = field_after_wrapping(rest);
    return true;
}

/* The old layout writes the size of a FREE as negative. */
static ALWAYS_INLINE const char *take_size(str *text, int64_t *value)
{
    str_take(text, S("-"));
    if (!number_take(text, value) || *value == NUMBER_OVERFLOW)
        return no_size_fault;
    *text = field_after_wrapping(*text);
    return !text->len || str_take(text, S(",")) ? NULL : no_size_fault;
}

static str take_text(str *text)
{
    return field_unquoted(str_take_field(text, ','));
}

/* "inefficient_type:early_allocation,late_deallocation": the list has the commas of Attr itself. */
static unsigned inefficiencies_in(str text)
{
    return (unsigned)str_contains(text, S("early_allocation")) << TRAIT_EARLY_ALLOCATION |
           (unsigned)str_contains(text, S("late_deallocation")) << TRAIT_LATE_FREE |
           (unsigned)str_contains(text, S("temporary_idleness")) << TRAIT_IDLE;
}

static ALWAYS_INLINE const char *take_attribute(struct attributes *attributes, str *text)
{
    if (take_key(text, S("allocation_id")))
        return take_size(text, &attributes->allocation);
    if (take_key(text, S("size")) || take_key(text, S("req_size")))
        return take_size(text, &attributes->bytes);
    if (take_key(text, S("total")))
        return take_size(text, &attributes->total);
    if (take_key(text, S("used")))
        return take_size(text, &attributes->used);
    if (take_key(text, S("process_used")))
        return take_size(text, &attributes->process_used);
    if (take_key(text, S("device_used")))
        return take_size(text, &attributes->device_used);
    if (take_key(text, S("free")))
        return take_size(text, &attributes->free);
    if (take_key(text, S("addr")) || take_key(text, S("ptr"))) {
        str address = take_text(text);

        return address.len ? attributes_read_address(attributes, address) : NULL;
    }
    if (take_key(text, S("owner")))
        attributes->owner = take_text(text);
    else if (take_key(text, S("shadow")))
        attributes->is_shadow = str_starts(take_text(text), S("true"));
    else if (take_key(text, S("pinned")))
        attributes->is_pinned = str_starts(take_text(text), S("true"));
    else if (take_key(text, S("func")))
        attributes->function = take_text(text);
    else if (take_key(text, S("pool")))
        attributes->pool = take_text(text);
    else if (take_key(text, S("alloc_type")))
        attributes->traits |= (unsigned)str_eq(take_text(text), S("create")) << TRAIT_MAPPED;
    else if (take_key(text, S("inefficient_type")))
        attributes->traits |= inefficiencies_in(*text);
    else
        str_take_field(text, ',');
    return NULL;
}

/* Without the hints, the compiler takes the end of a long chain of these for cold code. */
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

static ALWAYS_INLINE bool take_literal(str *text, str literal)
{
    if (!USUALLY(text->len >= literal.len && !memcmp(text->ptr, literal.ptr, literal.len)))
        return false;
    *text = (str){text->ptr + literal.len, text->len - literal.len};
    return true;
}

/* Sizes of more than eight digits are common, and these are read eight at a time too. */
static ALWAYS_INLINE bool take_number(str *text, int64_t *value)
{
    static const int32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 0};
    size_t count, more = 0;
    int64_t low;

    if (text->len < 16)
        return USUALLY(number_take(text, value));
    if ((count = number_read_eight(text->ptr, value)) == 8) {
        more = number_read_eight(text->ptr + 8, &low);
        *value = *value * scales[more] + low;
    }
    *text = (str){text->ptr + count + more, text->len - count - more};
    return USUALLY(count && more < 8);
}

/*
 * Nearly every row starts with the same keys in the same order, so they are compared whole. QUOTE
 * and SPACE are literals that say how keys and values are written. Newer collectors
 * put `used` before `total`.
 */
#define KEY(name, QUOTE, SPACE) QUOTE name QUOTE ":" SPACE QUOTE
#define NEXT_KEY(name, QUOTE, SPACE) QUOTE "," SPACE KEY(name, QUOTE, SPACE)
#define TAKE_NEXT(text, name, value, QUOTE, SPACE)                                                 \
    (take_literal(text, S(NEXT_KEY(name, QUOTE, SPACE))) && take_number(text, value))
#define TAKE_USUAL(text, to, QUOTE, SPACE)                                                         \
    (take_literal(text, S(KEY("allocation_id", QUOTE, SPACE))) &&                                  \
     take_number(text, &(to)->allocation) &&                                                       \
     take_literal(text, S(NEXT_KEY("addr", QUOTE, SPACE) "0x")) &&                                 \
     USUALLY(number_take_hex(text, &(to)->address)) &&                                             \
     TAKE_NEXT(text, "size", &(to)->bytes, QUOTE, SPACE) &&                                        \
     (take_literal(text, S(NEXT_KEY("total", QUOTE, SPACE)))                                       \
          ? take_number(text, &(to)->total) && TAKE_NEXT(text, "used", &(to)->used, QUOTE, SPACE)  \
          : TAKE_NEXT(text, "used", &(to)->used, QUOTE, SPACE) &&                                  \
                TAKE_NEXT(text, "total", &(to)->total, QUOTE, SPACE)) &&                           \
     take_literal(text, S(QUOTE)))

/* Returns how many bytes it read, or 0. */
__attribute__((flatten)) static size_t read_usual(struct attributes *attributes, str text)
{
    str rest = text;
    bool is_usual = !str_starts(text, S("\"")) ? TAKE_USUAL(&rest, attributes, "", "")
                    : str_starts(text, S("\"allocation_id\": "))
                        ? TAKE_USUAL(&rest, attributes, "\"", " ")
                        : TAKE_USUAL(&rest, attributes, "\"", "");

    return is_usual && (!rest.len || str_take(&rest, S(","))) ? text.len - rest.len : 0;
}

/* Field by field, since zeroing it whole costs a tenth of a row. */
static ALWAYS_INLINE void clear(struct attributes *attributes)
{
    attributes->allocation = attributes->bytes = attributes->total = attributes->used = NUMBER_NONE;
    attributes->free = attributes->process_used = attributes->device_used = NUMBER_NONE;
    attributes->address = attributes->traits = 0;
    attributes->has_address = attributes->has_decimal_address = false;
    attributes->is_shadow = attributes->is_pinned = false;
    attributes->owner = attributes->function = attributes->pool = (str){0};
}

const char *attributes_read(struct attributes *attributes, str text)
{
    const char *fault = NULL;

    clear(attributes);
    text = field_unquoted(text);
    if (!str_take(&text, S("{")) || !str_take_suffix(&text, S("}")))
        return no_size_fault;

    size_t usual = read_usual(attributes, text);
    if (!usual)
        clear(attributes);
    attributes->has_address = usual > 0;
    text = str_skip(text, usual);
    while (!fault && (text = field_after_wrapping(text)).len)
        fault = take_attribute(attributes, &text);
    return fault;
}
