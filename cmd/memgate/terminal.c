#include "terminal.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "report/formats/job_log.h"

static bool write_inert(int fd, struct buf *text, struct error *err)
{
    job_log_make_inert(text);
    return file_write_all(fd, buf_str(text), err);
}

void terminal_say(const char *format, ...)
{
    struct arena arena = {0};
    struct buf line = {0};
    struct error ignored;
    va_list args;

    va_start(args, format);
    buf_printf(&line, "memgate: %s\n", text_vformat(&arena, format, args));
    va_end(args);
    write_inert(STDERR_FILENO, &line, &ignored);
    buf_release(&line);
    arena_release(&arena);
}

enum status terminal_fail(const struct error *err)
{
    terminal_say("%s", err->message);
    return STATUS_ERROR;
}

bool terminal_print(struct buf *text, struct error *err)
{
    bool ok = write_inert(STDOUT_FILENO, text, err) || error_prefix(err, "standard output");

    text->len = 0;
    return ok;
}

enum status terminal_finish(struct buf *text)
{
    struct error err;
    bool ok = terminal_print(text, &err);

    buf_release(text);
    return ok ? STATUS_PASS : terminal_fail(&err);
}

bool terminal_has_colour(void)
{
    return isatty(STDOUT_FILENO) && !str_of(getenv("NO_COLOR")).len &&
           !str_eq(str_of(getenv("TERM")), S("dumb"));
}
