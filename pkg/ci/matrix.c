#include "ci/matrix.h"

#include "base/json_stream.h"
#include "ci/git.h"

static int compare_keys(const void *a, const void *b)
{
    return str_compare((*(const struct json *const *)a)->key,
                       (*(const struct json *const *)b)->key);
}

static void add_leaves(struct buf *values, const struct json *value)
{
    VEC(const struct json *) members = {0};

    if (value->kind == JSON_IS_NULL)
        buf_add(values, S("null\n"));
    else if (value->kind == JSON_IS_FLAG)
        buf_add(values, value->text.len ? S("true\n") : S("false\n"));
    else if (value->kind == JSON_IS_NUMBER || value->kind == JSON_IS_TEXT)
        buf_printf(values, "%.*s\n", STR_ARG(value->text));
    JSON_EACH (member, value)
        vec_push(&members, member);
    if (value->kind == JSON_IS_OBJECT)
        vec_sort(&members, compare_keys);
    for (size_t i = 0; i < members.count; i++)
        add_leaves(values, members.items[i]);
    vec_release(&members);
}

static bool take_matrix(void *values, const struct json *matrix)
{
    if (matrix->kind != JSON_IS_NULL)
        add_leaves(values, matrix);
    return true;
}

void matrix_add_values(struct buf *values, str text)
{
    static const struct json_route routes[] = {{"", take_matrix}, {0}};
    size_t start = values->len;
    struct error ignored;

    if (text.len && !json_stream_read(routes, values, text, &ignored)) {
        values->len = start;
        buf_printf(values, "%.*s\n", STR_ARG(text));
    }
}

static bool is_in_word(char c)
{
    return char_is_letter(c) || char_is_digit(c) || c == '+';
}

static bool holds_as_word(str name, str value)
{
    for (size_t at = 0, end = value.len; end <= name.len; at++, end++) {
        if (str_starts(str_skip(name, at), value) && !(at && is_in_word(name.ptr[at - 1])) &&
            !(end < name.len && is_in_word(name.ptr[end])))
            return true;
    }
    return false;
}

static void add_plainly(struct buf *out, str text)
{
    for (const char *c = text.ptr; c < text.ptr + text.len; c++) {
        if (is_in_word(*c) || *c == '.' || *c == '-')
            buf_add_char(out, *c);
        else if ((*c & 0xC0) != 0x80) /* A character of several bytes gives one mark. */
            buf_add_char(out, '_');
    }
}

/* Values that are long, or do not suit a file's name, are told apart by a hash. */
static void add_suffix(struct buf *out, struct buf *suffix)
{
    enum { LONGEST_PLAIN = 60, LONGEST_BEFORE_HASH = 50, HASH_DIGITS = 8 };
    const char *sum[] = {"sh", "-c", "printf '%s\\n' \"$0\" | sha256sum", buf_cstr(suffix), NULL};
    size_t start = out->len;

    add_plainly(out, buf_str(suffix));
    if (suffix->len <= LONGEST_PLAIN && str_eq(str_skip(buf_str(out), start), buf_str(suffix)))
        return;
    out->len = MIN(out->len, start + LONGEST_BEFORE_HASH);
    buf_add_char(out, '-');
    start = out->len;
    program_output(out, sum);
    out->len = MIN(out->len, start + HASH_DIGITS);
}

const char *matrix_name(struct arena *arena, str name, str values)
{
    struct buf suffix = {0}, whole = {0};

    while (values.len) {
        str value = str_take_field(&values, '\n');

        if (!holds_as_word(name, value))
            buf_printf(&suffix, "-%.*s", STR_ARG(value));
    }
    buf_add(&whole, name);
    add_suffix(&whole, &suffix);
    name = arena_str(arena, buf_str(&whole));
    buf_release(&suffix);
    buf_release(&whole);
    return name.ptr;
}
