#include "report/formats/github.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "report/formats/job_log.h"
#include "report/formats/markdown.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"

/* GitHub shows ten annotations of a level for a step, and drops a summary that passes 1 MiB. */
enum { MOST_ANNOTATIONS = 10, LONGEST_MESSAGE = 3500, LONGEST_TITLE = 200, MOST_FRAMES = 6 };

bool github_is_running(void)
{
    str flag = str_of(getenv("GITHUB_ACTIONS"));

    return flag.len && !str_eq(flag, S("false"));
}

bool github_append_summary(const struct summary *summary, struct error *err)
{
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    struct buf text = {0};
    struct stat status;
    bool ok;

    if (!path || !*path)
        return true;
    markdown_render(&text, summary);
    buf_add_char(&text, '\n');

    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0 || fstat(fd, &status) != 0)
        ok = error_set(err, "%s", strerror(errno));
    else if (status.st_size + (off_t)text.len > MIB)
        ok = error_set(err, "it is full, so this run's is only in summary.md");
    else
        ok = file_write_all(fd, buf_str(&text), err);
    if (fd >= 0)
        close(fd);
    buf_release(&text);
    return ok || error_prefix(err, "cannot add to the job summary %s", path);
}

static void add_encoded(struct buf *out, const char *raw, size_t most_bytes, bool is_property)
{
    struct buf text = {0};

    phrase_shortened(&text, raw, most_bytes);
    job_log_make_inert(&text);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];

        if (c == '%' || c == '\n' || c == '\r' || (is_property && (c == ':' || c == ',')))
            buf_printf(out, "%%%02X", (unsigned)c);
        else
            buf_add_char(out, c);
    }
    buf_release(&text);
}

static void annotate(struct buf *out, const struct summary *summary, const struct item *item,
                     const char *level)
{
    struct frame place = item_place_to_annotate(summary, item);
    const char *title = item->listed  ? item->listed->title
                        : item->check ? item->check->name
                                      : problem_kind_names[item->problem->kind];
    struct buf message = {0};

    buf_printf(out, "::%s ", level);
    if (place.file) {
        buf_add(out, S("file="));
        add_encoded(out, place.file, SIZE_MAX, true);
        if (place.line > 0)
            buf_printf(out, ",line=%" PRId64, place.line);
        buf_add_char(out, ',');
    }
    buf_add(out, S("title=memgate%3A "));
    add_encoded(out, title, LONGEST_TITLE, true);
    buf_add(out, S("::"));
    item_add_label(&message, item);
    buf_add(&message, S(": "));
    item_add_text(&message, item);
    buf_add_char(&message, '\n');
    item_add_evidence(&message, summary->run, item, MOST_FRAMES);
    next_step_add_all(&message, summary, item);
    message.len--; /* Its last line feed. */
    add_encoded(out, buf_cstr(&message), LONGEST_MESSAGE, false);
    buf_add_char(out, '\n');
    buf_release(&message);
}

/* Returns how many it added. */
static size_t annotate_kind(struct buf *out, const struct summary *summary, enum item_kind kind,
                            const char *level, size_t most)
{
    size_t count = 0;

    VEC_EACH (const struct item, item, &summary->items[kind]) {
        if (count < most && item_tone(item) != TONE_PLAIN) {
            annotate(out, summary, item, level);
            count++;
        }
    }
    return count;
}

void github_add_annotations(struct buf *out, const struct summary *summary)
{
    /* So that findings, which have a place in the code, keep most of the ten. */
    enum { MOST_OF_OTHER_KINDS = 3 };
    size_t errors = MOST_ANNOTATIONS, warnings = MOST_ANNOTATIONS;

    warnings -= annotate_kind(out, summary, ITEM_NOTICE, "warning", warnings);
    errors -= annotate_kind(out, summary, ITEM_LIMIT, "error", MOST_OF_OTHER_KINDS);
    errors -= annotate_kind(out, summary, ITEM_PROBLEM, "error", MOST_OF_OTHER_KINDS);
    annotate_kind(out, summary, ITEM_FINDING, "error", errors);
    warnings -= annotate_kind(out, summary, ITEM_WARNING, "warning", warnings);
    annotate_kind(out, summary, ITEM_BASELINE, "warning", warnings);
}
