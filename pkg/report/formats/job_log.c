#include "report/formats/job_log.h"

static bool opens_command(str before, str after)
{
    if (str_ends(before, S("[")) && str_starts(after, S("[ATTACHMENT")))
        return true;
    while (before.len && char_is_letter(before.ptr[before.len - 1]))
        before.len--;
    return str_ends(before, S("##"));
}

void job_log_make_inert(struct buf *text)
{
    str all = buf_str(text);
    struct buf inert = {0};

    if (!str_contains(all, S("##")) && !str_contains(all, S("::")) && !str_contains(all, S("[[")))
        return;
    for (size_t i = 0; i < all.len; i++) {
        if ((!i || all.ptr[i - 1] == '\n') && str_starts(str_trim_left(str_skip(all, i)), S("::")))
            buf_add(&inert, S("| "));
        if (all.ptr[i] == '[' && opens_command(str_head(all, i), str_skip(all, i)))
            buf_add_char(&inert, ' ');
        buf_add_char(&inert, all.ptr[i]);
    }
    buf_release(text);
    *text = inert;
}
