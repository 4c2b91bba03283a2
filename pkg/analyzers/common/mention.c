#include "analyzers/common/mention.h"

#include "base/alloc.h"

enum { LONGEST_LEAD = 1024, LONGEST_LITERAL = 4096 };

static bool is_comment(str before)
{
    before = str_trim_left(before);
    return str_starts(before, S("* ")) || str_starts(before, S("//")) ||
           str_contains(before, S("/* ")) || str_contains(before, S(" // "));
}

/* Finds the quote that is still open at the end of `text`, and what stands before it. */
static bool find_open_quote(str text, char *quote, str *lead)
{
    *quote = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        bool is_apostrophe = c == '\'' && i && char_is_letter(text.ptr[i - 1]);

        if (c == '\\' && *quote) {
            i++;
        } else if (*quote) {
            if (c == *quote)
                *quote = 0;
        } else if ((c == '"' || c == '\'' || c == '`') && !is_apostrophe) {
            *quote = c;
            *lead = str_head(text, i);
        }
    }
    return *quote;
}

static bool opens_logged_value(str lead, char quote)
{
    static const str keys[] = {S_INIT("msg="), S_INIT("message="), S_INIT("err="),
                               S_INIT("error=")};

    if (str_ends(lead, S(" sqlMessage: ")))
        return true;
    if (quote == '\'')
        return str_ends(lead, S("Error(")) && !str_contains(lead, S("raise ")) &&
               !str_contains(lead, S("throw ")) && !str_contains(lead, S(" = "));
    if (quote != '"')
        return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (str_ends(lead, keys[i]))
            return !str_contains(lead, S("("));
    }
    lead = str_trim(lead);
    return str_ends(lead, S("\":")) &&
           (str_starts(lead, S("{\"")) || str_contains(lead, S("\t{\"")));
}

bool mention_only(str line, str message)
{
    str before = str_head(line, (size_t)(message.ptr - line.ptr)), lead = {0};
    char quote;

    /* After so much other output, quotes prove nothing. */
    if (before.len > LONGEST_LEAD)
        return false;
    if (is_comment(before))
        return true;
    /* A quote that never closes is other output, which the message was glued to. */
    return find_open_quote(before, &quote, &lead) && !opens_logged_value(lead, quote) &&
           str_contains(str_head(str_skip(line, before.len), LONGEST_LITERAL), (str){&quote, 1});
}
