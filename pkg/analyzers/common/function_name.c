#include "analyzers/common/function_name.h"

#include "base/alloc.h"
#include "base/number.h"

enum { RUST_HASH_DIGITS = 16 };

/* The name so far. It is never longer than the symbol. */
struct name_builder {
    char *text;
    size_t len, bare_start;
};

static bool is_word_char(char c)
{
    return char_is_letter(c) || char_is_digit(c) || c == '_';
}

static void add(struct name_builder *name, str part)
{
    if (part.len)
        memcpy(name->text + name->len, part.ptr, part.len);
    name->len += part.len;
}

static str written(const struct name_builder *name)
{
    return (str){name->text, name->len};
}

static str take_while(str *text, bool (*is_wanted)(char))
{
    size_t len = 0;

    while (len < text->len && is_wanted(text->ptr[len]))
        len++;

    str taken = str_head(*text, len);
    *text = str_skip(*text, len);
    return taken;
}

static bool is_stand_in(str symbol)
{
    return !symbol.len || *symbol.ptr == '?' || str_starts(symbol, S("0x")) ||
           str_eq(symbol, S("UnknownInlinedFun")) || str_eq(symbol, S("<null>")) ||
           str_eq(symbol, S("<unknown>"));
}

/* "parse::h1f2e3d4c5b6a7988", or mangled, "_ZN5parse17h1f2e3d4c5b6a7988E" */
static str without_rust_hash(str symbol)
{
    str rest = symbol;
    bool is_mangled = str_take_suffix(&rest, S("E"));
    uint64_t hash;

    if (rest.len < RUST_HASH_DIGITS)
        return symbol;

    str digits = str_skip(rest, rest.len - RUST_HASH_DIGITS);
    rest.len -= RUST_HASH_DIGITS;
    if (!str_take_suffix(&rest, is_mangled ? S("17h") : S("::h")))
        return symbol;
    return number_take_hex(&digits, &hash) && !digits.len ? rest : symbol;
}

/* "grow.isra.0", "fopen@@GLIBC_2.2.5", "probe+0x1c/0x80", "Foo$$Lambda$14/0x0008.run" */
static bool starts_suffix(str text)
{
    static const str clones[] = {
        S_INIT("isra"),     S_INIT("constprop"), S_INIT("part"),   S_INIT("cold"),
        S_INIT("lto_priv"), S_INIT("llvm"),      S_INIT("__uniq"), S_INIT("localalias"),
        S_INIT("_omp_fn"),  S_INIT("cfi"),       S_INIT("cfi_jt"), S_INIT("specialized"),
    };

    if (!str_take(&text, S(".")))
        return *text.ptr == '@' || str_starts(text, S("+0x")) || str_starts(text, S("$$Lambda"));
    if (text.len && char_is_digit(*text.ptr))
        return true;

    str word = take_while(&text, is_word_char);
    if (str_take(&text, S(".")) && text.len && !char_is_digit(*text.ptr))
        return false; /* A Java package. */
    for (size_t i = 0; i < COUNT_OF(clones); i++) {
        if (str_eq(word, clones[i]))
            return true;
    }
    return false;
}

/* Takes from an opening bracket to its partner, and gives what stands between them. */
static str take_group(str *text)
{
    size_t depth = 0, at = 0;

    for (; at < text->len; at++) {
        char c = text->ptr[at];
        bool is_arrow = c == '>' && text->ptr[at - 1] == '-';

        if (c == '(' || c == '<' || c == '[' || c == '{')
            depth++;
        else if ((c == ')' || c == '>' || c == ']' || c == '}') && !is_arrow && !--depth)
            break;
    }

    str inside = str_skip(str_head(*text, at), 1);
    *text = str_skip(*text, at + 1);
    return inside;
}

static bool is_operator_char(char c)
{
    return c && strchr("+-*/%^&|~!=<>,", c);
}

static bool is_type_char(char c)
{
    return c != '(' && c != '<';
}

/* What follows "operator": "()", "<<", "<<<int>", " new[]", " bool" */
static void take_operator(struct name_builder *name, str *text)
{
    str all = *text;

    if (str_starts(*text, S(" "))) {
        add(name, take_while(text, is_type_char));
        return;
    }
    if (!str_take(text, S("()")) && !str_take(text, S("[]"))) {
        str sign = take_while(text, is_operator_char);
        bool opens_template = text->len && is_word_char(*text->ptr);

        if (sign.len > 1 && opens_template)
            *text = str_skip(all, sign.len - 1);
    }
    add(name, str_head(all, all.len - text->len));
}

/* doctest and Catch2 count their tests, so one that is added renumbers those below it. */
static bool is_counted_test(str stem)
{
    while (str_take(&stem, S("_")))
        continue;
    return str_starts(stem, S("DOCTEST_ANON_")) || str_starts(stem, S("CATCH2_INTERNAL_")) ||
           str_starts(stem, S("C_A_T_C_H_"));
}

/* Java's "lambda$run$0", clang's "$_0", Go's "main.func1" and Rust's "closure#0" */
static void take_word(struct name_builder *name, str *text)
{
    bool is_numbered = name->len && strchr("$#", name->text[name->len - 1]);
    bool follows_dot = str_ends(written(name), S("."));
    str word = take_while(text, is_word_char), stem = word;

    while (stem.len && char_is_digit(stem.ptr[stem.len - 1]))
        stem.len--;
    is_numbered = (is_numbered && stem.len <= 1) || (follows_dot && str_eq(stem, S("func"))) ||
                  is_counted_test(stem);
    add(name, is_numbered ? stem : word);
    if (str_eq(word, S("operator")))
        take_operator(name, text);
}

/* "{lambda(int)#2}", "{{closure}}" and "{closure#0}" */
static void take_braces(struct name_builder *name, str *text)
{
    size_t room = text->len;
    str inside = take_group(text);

    str_take(&inside, S("{"));
    str word = take_while(&inside, is_word_char);
    if (word.len + 2 > room - text->len)
        return;
    add(name, S("{"));
    add(name, word);
    add(name, S("}"));
}

/* Python's "<module>", or the type in Rust's "<cache::Store<T> as Drop>::drop" */
static void take_leading_angles(struct name_builder *name, str *text)
{
    str all = *text, inside = take_group(text);
    str type = str_take_word(&inside);

    add(name, text->len ? str_take_field(&type, '<') : all);
}

/* Returns false where the name ends. */
static bool take_parentheses(struct name_builder *name, str *text)
{
    bool is_receiver = str_ends(written(name), S("."));
    str inside = take_group(text);

    if (is_receiver) { /* Go's "store.(*Cache).Put" */
        str_take(&inside, S("*"));
        add(name, take_while(&inside, is_word_char));
        return true;
    }
    if (str_eq(written(name), S("decltype")))
        name->len = 0;
    /* "(anonymous namespace)::f" and "Foo::run() const::{lambda()#1}::operator()()" go on. */
    str_take(text, S(" const"));
    if (str_eq(inside, S("anonymous namespace")))
        str_take(text, S("::"));
    else if (name->len)
        return str_starts(*text, S("::"));
    return true;
}

static bool take_part(struct name_builder *name, str *text)
{
    char c = *text->ptr;

    if (is_word_char(c)) {
        take_word(name, text);
    } else if (name->len && starts_suffix(*text)) {
        return false;
    } else if (c == '(') {
        return take_parentheses(name, text);
    } else if (c == '{') {
        take_braces(name, text);
    } else if (str_take(text, S("<unnamed>::"))) {
        /* NVIDIA's spelling of an anonymous namespace. */
    } else if (c == '<' && (!name->len || str_ends(written(name), S(".")))) {
        take_leading_angles(name, text);
    } else if (c == '<' || c == '[' || str_starts(*text, S("::<"))) {
        str_take(text, S("::"));
        take_group(text);
    } else if (str_take(text, S("::"))) {
        add(name, S("::"));
        name->bare_start = name->len;
    } else if (str_take(text, S(" "))) {
        /* What came before was a return type, unless a bracket follows, as in "f [clone .cold]". */
        if (text->len && (is_word_char(*text->ptr) || str_starts(*text, S("(anon")) ||
                          str_starts(*text, S("<unnamed>"))))
            name->len = name->bare_start = 0;
    } else {
        add(name, str_head(*text, 1));
        *text = str_skip(*text, 1);
    }
    return true;
}

struct function_name function_name_of(struct arena *arena, str symbol)
{
    if (is_stand_in(symbol))
        return (struct function_name){S(""), S("")};

    struct name_builder name = {arena_new(arena, char, symbol.len + 1)};
    str rest = symbol;

    while (rest.len && take_part(&name, &rest))
        continue;
    if (!name.len) /* Valgrind's "(below main)" */
        add(&name, symbol);

    str scoped = without_rust_hash(written(&name)), bare = str_skip(scoped, name.bare_start);
    if (!bare.len && !str_cut_last(scoped, S("::"), NULL, &bare))
        bare = scoped;
    name.text[scoped.len] = '\0';
    return (struct function_name){scoped, bare};
}

static bool take_last_word(str *name, str word)
{
    if (name->len < word.len || !str_eq_nocase(str_skip(*name, name->len - word.len), word))
        return false;
    name->len -= word.len;
    return true;
}

bool function_take_allocator(str *name)
{
    static const str words[] = {S_INIT("malloc"), S_INIT("calloc"), S_INIT("realloc"),
                                S_INIT("zalloc"), S_INIT("strdup"), S_INIT("strndup")};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (take_last_word(name, words[i]))
            return true;
    }
    return false;
}

bool function_take_free(str *name)
{
    return take_last_word(name, S("free"));
}
