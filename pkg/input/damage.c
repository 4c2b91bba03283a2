#include "input/damage.h"

#include "input/file_name.h"
#include "input/format.h"

/* What a web server sends in place of a file. */
static bool is_error_page(str name, str head)
{
    enum { LONGEST_PLAIN_REPLY = 200, LONGEST_MARKED_UP_REPLY = 1024 };

    if (head.len <= LONGEST_PLAIN_REPLY && file_name_is_archive(name))
        return true;
    head = str_trim_left(head);
    return str_eq_nocase(str_head(head, 14), S("<!doctype html")) ||
           str_eq_nocase(str_head(head, 5), S("<html")) ||
           (head.len <= LONGEST_MARKED_UP_REPLY &&
            (str_starts(head, S("{\"message\"")) || str_starts(head, S("{\"error")) ||
             str_contains(head, S("<Error>"))));
}

void damage_check_archive(str name, str head, struct fault *fault)
{
    bool is_packed = file_name_is_packed(name);

    if (format_is_cut_magic(head) || (is_packed && !head.len))
        fault_set(fault, FAULT_TRUNCATED,
                  "the file ends before its first header does; let its writer finish, or copy it "
                  "again");
    else if (is_packed && format_is_text(head) && is_error_page(name, head))
        fault_set(fault, FAULT_UNREADABLE,
                  "the file is named as an archive, but holds a web server's reply; download it "
                  "again");
    else if (is_packed && !format_is_text(head))
        fault_set(fault, FAULT_UNREADABLE,
                  "the file is named as an archive, but is neither text nor a format that memgate "
                  "reads; copy or create it again");
}

/* NUL bytes are always allowed. */
static bool is_only(str bytes, const char *allowed)
{
    for (size_t i = 0; i < bytes.len; i++) {
        if (!strchr(allowed, bytes.ptr[i]))
            return false;
    }
    return true;
}

bool damage_is_empty_tar(str name, struct reader *reader)
{
    enum { BLOCK_BYTES = 512, END_BYTES = 1024, RECORD_BYTES = 10240 };
    size_t total = 0;

    if (!file_name_ends_in(name, (const char *const[]){"tar", NULL}))
        return false;
    for (str block; (block = reader_next(reader)).len; total += block.len) {
        if (total + block.len > RECORD_BYTES || !is_only(block, ""))
            return false;
    }
    return total >= END_BYTES && total % BLOCK_BYTES == 0 && !reader_fault(reader);
}

static bool lacks_root_element(str xml)
{
    while (str_cut(xml, S("<"), NULL, &xml)) {
        if (xml.len && *xml.ptr != '?' && *xml.ptr != '!')
            return !str_contains(xml, S(">"));
    }
    return true;
}

/* A lone line of figures may be all that a program meant to write; a lone header is not. */
static bool is_unended_header(str csv)
{
    for (size_t i = 0; i < csv.len; i++) {
        if (csv.ptr[i] == '\n' || csv.ptr[i] == '\r' || char_is_digit(csv.ptr[i]))
            return false;
    }
    return true;
}

void damage_check_document(str name, str head, struct fault *fault)
{
    enum { TELLING_MAGIC_BYTES = 8 };
    const str database_magic = S("SQLite format 3\0");
    const char *what = NULL;

    if (head.len == READER_HEAD_BYTES)
        return;
    name = file_name_unpacked(name);
    str_take(&head, S("\xEF\xBB\xBF"));

    bool is_blank = is_only(head, " \t\r\n");
    bool is_cut_magic = head.len < database_magic.len && str_starts(database_magic, head);
    if (file_name_ends_in(name, (const char *const[]){"xml", NULL}))
        what = is_blank || (*head.ptr == '<' && lacks_root_element(head)) ? "XML document" : NULL;
    else if (file_name_ends_in(name, (const char *const[]){"csv", NULL}))
        what = is_blank || is_unended_header(head) ? "CSV file" : NULL;
    else if (file_name_ends_in(name, (const char *const[]){"db", "sqlite", "sqlite3", NULL}))
        what = is_blank || is_cut_magic ? "database" : NULL;
    else if (file_name_ends_in(name, (const char *const[]){"pickle", "pkl", NULL}))
        what = is_blank || head.len < 2 ? "pickle" : NULL;
    else if (str_starts(head, S("<?xml")) && lacks_root_element(head))
        what = "XML document";
    else if (is_cut_magic && head.len >= TELLING_MAGIC_BYTES)
        what = "database";
    if (what)
        fault_set(
            fault, FAULT_TRUNCATED,
            "the %s is %s; its writer was killed or the disk was full. If it is no log, leave "
            "it out with --exclude",
            what, is_blank ? "empty" : "barely begun");
}
