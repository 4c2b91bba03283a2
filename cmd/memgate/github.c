#include "github.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "report/report.h"
#include "report/words.h"
#include "terminal.h"

/* GitHub shows ten annotations of a level for a step, and drops a summary that passes 1 MiB. */
enum { MOST_ANNOTATIONS = 10, LONGEST_MESSAGE = 3500, LONGEST_TITLE = 200, MOST_FRAMES = 6 };

struct annotations {
    struct buf out, title, message;
    int errors, warnings;
};

static void append_summary(const struct run *run, const char *path)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    struct buf text = {0};
    struct stat status;
    struct error err;

    report_markdown(&text, run);
    buf_add_char(&text, '\n');
    if (fd < 0 || fstat(fd, &status) != 0)
        terminal_say("cannot add to the job summary %s: %s", path, strerror(errno));
    else if (status.st_size + (off_t)text.len > MIB)
        terminal_say("the job summary is full, so this run's is only in summary.md");
    else if (!file_write_all(fd, buf_str(&text), &err))
        terminal_say("cannot add to the job summary %s: %s", path, err.message);
    if (fd >= 0)
        close(fd);
    buf_release(&text);
}

static void add_encoded(struct buf *out, str text, bool is_property)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];

        if (c == '%' || c == '\n' || c == '\r' || (is_property && (c == ':' || c == ',')))
            buf_printf(out, "%%%02X", (unsigned)c);
        else if (c == '[' && str_ends(str_head(text, i), S("##")))
            buf_add(out, S(" ["));
        else
            buf_add_char(out, c);
    }
}

/* GitHub wants a path below the repository. A build in a container has it below another root. */
static str repository_path(const char *file)
{
    const char *workspace = getenv("GITHUB_WORKSPACE");
    str path = str_of(file), rest = path;

    if (workspace && *workspace && str_take(&rest, str_of(workspace)) && str_take(&rest, S("/")))
        return rest;
    for (rest = path; rest.len; str_take_field(&rest, '/')) {
        char *candidate = alloc_format("%s/%s", workspace ? workspace : ".", rest.ptr);
        bool exists = *rest.ptr != '/' && *rest.ptr != '.' && access(candidate, F_OK) == 0;

        free(candidate);
        if (exists)
            return rest;
    }
    return path;
}

static void annotate(struct annotations *it, bool is_error, const struct frame *place)
{
    int *count = is_error ? &it->errors : &it->warnings;
    struct buf message = {0};

    if ((*count)++ < MOST_ANNOTATIONS) {
        buf_add(&it->out, is_error ? S("::error ") : S("::warning "));
        if (place && place->file) {
            buf_add(&it->out, S("file="));
            add_encoded(&it->out, repository_path(place->file), true);
            if (place->line > 0)
                buf_printf(&it->out, ",line=%" PRId64, place->line);
            buf_add_char(&it->out, ',');
        }
        buf_add(&it->out, S("title=memgate%3A "));
        add_encoded(&it->out, buf_str(&it->title), true);
        buf_add(&it->out, S("::"));
        words_shortened(&message, buf_cstr(&it->message), LONGEST_MESSAGE);
        add_encoded(&it->out, buf_str(&message), false);
        buf_add_char(&it->out, '\n');
    }
    it->title.len = it->message.len = 0;
    buf_release(&message);
}

static void annotate_checks(struct annotations *it, const struct run *run, enum check_status status,
                            int most)
{
    VEC_EACH (const struct check, check, &run->checks) {
        if (check->status != status || check_sums_up(check) || most-- <= 0)
            continue;
        words_shortened(&it->title, check->name, LONGEST_TITLE);
        buf_add(&it->message, str_of(check->message));
        annotate(it, status == CHECK_FAIL, NULL);
    }
}

static void annotate_problems(struct annotations *it, const struct run *run, int most)
{
    VEC_EACH (const struct problem, problem, &run->problems) {
        if (problem->allowed || most-- <= 0)
            continue;
        buf_add(&it->title, str_of(problem_kind_names[problem->kind]));
        buf_add(&it->message, S("In "));
        words_place(&it->message, problem->source, problem->line);
        buf_printf(&it->message, ": %s", problem->message);
        annotate(it, true, NULL);
    }
}

static void annotate_findings(struct annotations *it, const struct run *run)
{
    VEC_EACH (const struct finding, finding, &run->findings) {
        if (!finding->fails || it->errors >= MOST_ANNOTATIONS)
            break;
        words_shortened(&it->title, finding->cause->title, LONGEST_TITLE);
        words_standing(&it->message, finding);
        buf_printf(&it->message, ": %s, ", buf_cstr(&it->title));
        words_amount(&it->message, finding);
        buf_add_char(&it->message, '\n');
        words_explanation(&it->message, finding, MOST_FRAMES);
        it->message.len--; /* Its last line feed. */
        annotate(it, true, &finding->cause->blame);
    }
}

void github_announce(const struct run *run)
{
    /* So that findings, which have a place in the code, keep most of the ten. */
    enum { MOST_OF_OTHER_KINDS = 3 };
    const char *summary = getenv("GITHUB_STEP_SUMMARY");
    str flag = str_of(getenv("GITHUB_ACTIONS"));
    struct annotations it = {0};
    struct error ignored;

    if (!flag.len || str_eq(flag, S("false")))
        return;
    if (summary && *summary)
        append_summary(run, summary);
    annotate_checks(&it, run, CHECK_FAIL, MOST_OF_OTHER_KINDS);
    annotate_problems(&it, run, MOST_OF_OTHER_KINDS);
    annotate_findings(&it, run);
    annotate_checks(&it, run, CHECK_WARN, MOST_ANNOTATIONS);
    file_write_all(STDOUT_FILENO, buf_str(&it.out), &ignored);
    buf_release(&it.out);
    buf_release(&it.title);
    buf_release(&it.message);
}
