#include "base/text.h"

#define REPLACEMENT S("\xEF\xBF\xBD")
#define ELLIPSIS S("\xE2\x80\xA6")

/* The width of the character at the start of `text`, or 0 if it is not UTF-8. */
static size_t decode(str text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text.ptr[0];
    size_t width = lead < 0x80 ? 1 : lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;

    if (!width || width > text.len || lead > 0xF4)
        return 0;
    *code = width == 1 ? lead : lead & (0x7FU >> width);
    for (size_t i = 1; i < width; i++) {
        if ((text.ptr[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (text.ptr[i] & 0x3F);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[width] || *code > 0x10FFFF || surrogate ? 0 : width;
}

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);

    return !control && !reorders && code != 0xFFFE && code != 0xFFFF;
}

static bool is_plain_ascii(str text)
{
    unsigned char odd = 0;

    for (size_t i = 0; i < text.len; i++)
        odd |= (unsigned char)(text.ptr[i] - 0x20) >= 0x5F;
    return !odd;
}

void text_add_clean(struct buf *out, str text)
{
    size_t limit = out->len + TEXT_LONGEST_BYTES, cut = out->len;

    while (text.len && out->len <= limit) {
        uint32_t code = 0;
        size_t width = decode(text, &code);

        if (out->len + ELLIPSIS.len <= limit)
            cut = out->len;
        if (width && (code == '\t' || code == '\n' || code == '\r'))
            buf_add_char(out, ' ');
        else
            buf_add(out, width && is_printable(code) ? str_head(text, width) : REPLACEMENT);
        text = str_skip(text, MAX(width, 1));
    }
    if (out->len > limit) {
        out->len = cut;
        buf_add(out, ELLIPSIS);
    }
}

const char *text_clean(struct arena *arena, str text)
{
    if (text.len <= TEXT_LONGEST_BYTES && is_plain_ascii(text))
        return arena_str(arena, text).ptr;

    struct buf clean = {0};
    text_add_clean(&clean, text);
    const char *copy = arena_str(arena, buf_str(&clean)).ptr;
    buf_release(&clean);
    return copy;
}

const char *text_vformat(struct arena *arena, const char *format, va_list args)
{
    struct buf raw = {0};

    buf_vprintf(&raw, format, args);
    const char *text = text_clean(arena, buf_str(&raw));
    buf_release(&raw);
    return text;
}

const char *text_format(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const char *text = text_vformat(arena, format, args);
    va_end(args);
    return text;
}

const char *text_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

void text_add_shell_word(struct buf *out, const char *word)
{
    bool needs_quotes = !*word;

    for (const char *c = word; *c; c++)
        needs_quotes |= !char_is_letter(*c) && !char_is_digit(*c) && !strchr("_-+.,/:=%", *c);
    buf_add(out, needs_quotes ? S(" '") : S(" "));
    for (; *word; word++)
        buf_add(out, *word == '\'' ? S("'\\''") : (str){word, 1});
    buf_add(out, needs_quotes ? S("'") : S(""));
}

void text_add_yaml(struct buf *out, const char *text)
{
    bool is_plain = char_is_letter(*text);

    for (const char *at = text; *at; at++)
        is_plain &= char_is_letter(*at) || char_is_digit(*at) || strchr("_./-", *at);
    buf_add(out, is_plain ? S("") : S("'"));
    for (const char *at = text; *at; at++)
        buf_add_repeated(out, *at, *at == '\'' ? 2 : 1);
    buf_add(out, is_plain ? S("") : S("'"));
}
