#include "analyzers/memscope/row.h"

#include "base/alloc.h"
#include "base/number.h"

static const char *const titles[FIELD_OTHER] = {
    [FIELD_ID] = "ID",
    [FIELD_EVENT] = "Event",
    [FIELD_TYPE] = "Event Type",
    [FIELD_NAME] = "Name",
    [FIELD_PROCESS] = "Process Id",
    [FIELD_DEVICE] = "Device Id",
    [FIELD_ATTR] = "Attr",
    [FIELD_POINTER] = "Ptr",
    [FIELD_TIME] = "Timestamp(ns)",
    [FIELD_PYTHON_STACK] = "Call Stack(Python)",
    [FIELD_C_STACK] = "Call Stack(C)",
};

enum field field_titled(str title)
{
    enum field field = 0;

    while (field < FIELD_OTHER && !str_eq_nocase(field_unquoted(title), str_of(titles[field])))
        field++;
    return field;
}

const char *field_lacking(unsigned present)
{
    for (enum field field = 0; field < REQUIRED_FIELDS; field++) {
        if (!(present >> field & 1))
            return titles[field];
    }
    return NULL;
}

static inline bool is_wrapping(char c)
{
    return c == '"' || c == ' ';
}

static inline str after_wrapping(str text)
{
    while (text.len && is_wrapping(*text.ptr))
        text.ptr++, text.len--;
    return text;
}

str field_unquoted(str text)
{
    while (text.len && is_wrapping(text.ptr[text.len - 1]))
        text.len--;
    return after_wrapping(text);
}

static ALWAYS_INLINE bool take_key(str *text, str key)
{
    str rest = *text;

    if (!str_take(&rest, key))
        return false;
    rest = after_wrapping(rest);
    if (!str_take(&rest, S(":")))
        return false;
    *text = after_wrapping(rest);
    return true;
}

/* The old layout writes the size of a FREE as negative. */
static ALWAYS_INLINE bool take_size(str *text, int64_t *value)
{
    str_take(text, S("-"));
    if (!number_take(text, value) || *value == NUMBER_OVERFLOW)
        return false;
    *text = after_wrapping(*text);
    return !text->len || str_take(text, S(","));
}

static ALWAYS_INLINE bool take_attribute(struct attributes *it, str *text)
{
    if (take_key(text, S("allocation_id")))
        return take_size(text, &it->allocation);
    if (take_key(text, S("size")) || take_key(text, S("req_size")))
        return take_size(text, &it->bytes);
    if (take_key(text, S("total")))
        return take_size(text, &it->total);
    if (take_key(text, S("used")))
        return take_size(text, &it->used);
    if (take_key(text, S("addr")))
        it->address = field_unquoted(str_take_field(text, ','));
    else if (take_key(text, S("owner")))
        it->owner = field_unquoted(str_take_field(text, ','));
    else if (take_key(text, S("func")))
        it->function = field_unquoted(str_take_field(text, ','));
    else if (take_key(text, S("shadow")))
        it->is_shadow = str_starts(str_take_field(text, ','), S("true"));
    else
        str_take_field(text, ',');
    return true;
}

bool attributes_read(struct attributes *attributes, str text)
{
    static const struct attributes none = {NUMBER_NONE, NUMBER_NONE, NUMBER_NONE, NUMBER_NONE};

    *attributes = none;
    text = field_unquoted(text);
    if (!str_take(&text, S("{")) || !str_take_suffix(&text, S("}")))
        return false;
    while ((text = after_wrapping(text)).len) {
        if (!take_attribute(attributes, &text))
            return false;
    }
    return true;
}
