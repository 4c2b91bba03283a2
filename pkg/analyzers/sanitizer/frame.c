#include "analyzers/sanitizer/frame.h"

#include "base/number.h"
#include "base/pattern.h"

/* Gives what stands before `opening` and a path such as "C:\Program Files (x86)\a.dll". */
static bool cut_at_drive(str text, str opening, str *before)
{
    if (!str_cut(text, S(":\\"), before, NULL) || !before->len)
        return false;
    before->len--;
    return str_take_suffix(before, opening);
}

/* "(/usr/lib/libfoo.so+0x146e5)", "(<unknown module>)" or "(??)", but not a list of arguments. */
static bool take_module(str *text, str *module)
{
    str before, inside;

    if (!str_ends(*text, S(")")) ||
        (!str_cut(*text, S(" (/"), &before, NULL) && !cut_at_drive(*text, S(" ("), &before) &&
         !str_cut_last(*text, S(" ("), &before, NULL)))
        return false;
    inside = str_skip(*text, before.len + 2);
    if (!str_cut_last(inside, S("+0x"), module, NULL) && !str_starts(inside, S("<unknown")) &&
        !str_starts(inside, S("??")))
        return false;
    *text = before;
    return true;
}

static bool take_last_number(str *text, int64_t *number)
{
    str before, digits;
    int64_t value;

    if (!str_cut_last(*text, S(":"), &before, &digits) || !pattern_take(&digits, "%g%$", &value))
        return false;
    *text = before;
    *number = value;
    return true;
}

bool printed_frame_take_line(str *place, int64_t *line)
{
    str before, inside;

    if (take_last_number(place, line)) {
        take_last_number(place, line);
        return true;
    }
    if (!str_cut_last(*place, S("("), &before, &inside) ||
        !(pattern_take(&inside, "%d,%d)%$", line, NULL) || pattern_take(&inside, "%d)%$", line))) {
        *line = 0;
        return false;
    }
    *place = before;
    return true;
}

/* "/src/my project/parse.cc:41:7", or addr2line's "parse.cc:?". A function can hold blanks too. */
static void take_file(str *text, struct printed_frame *frame)
{
    str before, rest = *text;
    bool has_line = str_take_suffix(&rest, S(":?")) || printed_frame_take_line(&rest, &frame->line);

    if (!str_cut(rest, S(" /"), &before, NULL) && !cut_at_drive(rest, S(" "), &before) &&
        !str_cut_last(rest, S(" "), &before, NULL))
        return;
    rest = str_skip(rest, before.len + 1);
    if (!has_line && (!before.len || !str_contains(rest, S(".")) || str_ends(rest, S(")"))) &&
        !str_eq(rest, S("<null>")))
        return;
    frame->file = str_eq(rest, S("<null>")) || str_eq(rest, S("??")) ? S("") : rest;
    *text = before;
}

static void drop_build_id(str *text)
{
    str_cut_last(*text, S(" (BuildId: "), text, NULL);
    while (text->len && char_is_blank(text->ptr[text->len - 1]))
        text->len--;
}

/* "    #1 main files/race.c:4:7 (race+0xd026f)": TSan's has no address, but always a module. */
static bool read_without_address(struct printed_frame *frame, str text)
{
    if (!str_cut(text, S("#"), NULL, &text) || !number_take(&text, &frame->number) ||
        !str_starts(text, S(" ")))
        return false;
    frame->place = text;
    drop_build_id(&text);
    return take_module(&text, &(str){0});
}

/* "    #1 0x4da26a in main files/leak.c:4:7" */
bool printed_frame_read(struct printed_frame *frame, str text)
{
    str line = text;

    *frame = (struct printed_frame){0};
    do {
        if (!str_cut(text, S("#"), NULL, &text))
            return read_without_address(frame, line);
    } while (!pattern_take(&text, "%g 0x%x", &frame->number, &frame->address));
    frame->has_address = true;
    frame->place = text;
    return true;
}

void printed_frame_split(struct printed_frame *frame)
{
    str text = frame->place;

    drop_build_id(&text);
    if (frame->has_address)
        str_take(&text, S(" in"));
    if (!take_module(&text, &frame->module) || !frame->has_address)
        take_file(&text, frame);
    frame->function = str_trim(text);
}
