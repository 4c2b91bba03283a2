/* Text for a terminal: the summary of `check`, and the findings of `show`. */
#include <inttypes.h>

#include "report/report.h"
#include "report/words.h"

enum {
    MOST_CHECKS = 3,
    MOST_FINDINGS = 3,
    MOST_PROBLEMS = 2,
    LONGEST_TITLE = 100,
    LONGEST_MESSAGE = 320
};

enum colour { RED = 31, GREEN, YELLOW };

static void add_coloured(struct buf *out, const char *word, enum colour colour, bool has_colour)
{
    if (has_colour)
        buf_printf(out, "\033[1;%dm%s\033[0m", colour, word);
    else
        buf_add(out, str_of(word));
}

static void add_rest(struct buf *out, size_t count, size_t shown, const char *noun)
{
    if (count > shown)
        buf_printf(out, "  and %s more %s%s\n", units_count((int64_t)(count - shown)).text, noun,
                   text_plural((int64_t)(count - shown)));
}

static void add_checks(struct buf *out, const struct run *run, bool colour)
{
    size_t count = 0;

    for (enum check_status status = CHECK_FAIL; status > CHECK_PASS; status--) {
        VEC_EACH (const struct check, it, &run->checks) {
            if (it->status != status || check_sums_up(it) || count++ >= MOST_CHECKS)
                continue;
            add_coloured(out, status == CHECK_FAIL ? "  Limit: " : "  Warning: ",
                         status == CHECK_FAIL ? RED : YELLOW, colour);
            words_shortened(out, it->message, LONGEST_MESSAGE);
            buf_add_char(out, '\n');
        }
    }
    add_rest(out, count, MOST_CHECKS, "check");
}

static void add_finding(struct buf *out, const struct finding *it, bool colour)
{
    struct buf standing = {0};

    buf_add(&standing, S("  "));
    words_standing(&standing, it);
    buf_add(&standing, S(": "));
    add_coloured(out, buf_cstr(&standing), RED, colour);
    words_shortened(out, it->cause->title, LONGEST_TITLE);
    buf_add(out, S(", "));
    words_amount(out, it);
    buf_add(out, S("\n      "));
    if (it->cause->blame.file) {
        buf_add(out, S("at "));
        words_location(out, &it->cause->blame);
        buf_add(out, S(", "));
    }
    buf_add(out, S("in "));
    words_place(out, it->places->source->name, it->places->occurrence->line);
    buf_printf(out, "\n      suppress: [{fingerprint: \"%016" PRIx64 "\", reason: say why}]\n",
               it->cause->fingerprint);
    buf_release(&standing);
}

static void add_problems(struct buf *out, const struct run *run, bool colour)
{
    size_t count = 0;

    for (int allowed = 0; allowed <= 1; allowed++) {
        VEC_EACH (const struct problem, it, &run->problems) {
            if (it->allowed != allowed || count++ >= MOST_PROBLEMS)
                continue;
            add_coloured(out, allowed ? "  Allowed: " : "  Problem: ", YELLOW, colour);
            buf_printf(out, "%s: ", problem_kind_names[it->kind]);
            words_place(out, it->source, it->line);
            buf_add(out, S(": "));
            words_shortened(out, it->message, LONGEST_MESSAGE);
            buf_add_char(out, '\n');
        }
    }
    add_rest(out, count, MOST_PROBLEMS, "problem");
}

static void add_input(struct buf *out, const struct run *run)
{
    VEC_EACH (const struct check, check, &run->checks) {
        if (!strcmp(check->name, "input"))
            buf_printf(out, "%s\n", check->message);
    }
}

void report_console(struct buf *out, const struct run *run, bool colour)
{
    static const char *const words[VERDICT_COUNT] = {"PASS", "FAIL", "INCOMPLETE"};
    static const enum colour colours[VERDICT_COUNT] = {GREEN, RED, YELLOW};
    size_t failing = (size_t)tally_findings_of(run).all_failing;

    buf_add(out, S("memgate: "));
    add_coloured(out, words[run->verdict], colours[run->verdict], colour);
    buf_add(out, S(". "));
    words_headline(out, run);
    buf_add_char(out, '\n');
    add_checks(out, run, colour);
    for (size_t i = 0; i < MIN(failing, MOST_FINDINGS); i++)
        add_finding(out, &run->findings.items[i], colour);
    add_rest(out, failing, MOST_FINDINGS, "finding");
    add_problems(out, run, colour);
    if (run->baseline_use == BASELINE_USED) {
        words_changes(out, run);
        buf_add_char(out, '\n');
    }
    add_input(out, run);
}

static void add_indented(struct buf *out, str lines)
{
    while (lines.len) {
        buf_add(out, S("  "));
        buf_add(out, str_take_field(&lines, '\n'));
        buf_add_char(out, '\n');
    }
}

void report_findings_text(struct buf *out, const struct run *run, bool verbose)
{
    enum { MOST_SHOWN = 200, MOST_FRAMES = 12 };
    size_t shown = verbose ? run->findings.count : MIN(run->findings.count, MOST_SHOWN);
    struct buf lines = {0};

    for (const struct finding *it = run->findings.items; shown && it < run->findings.items + shown;
         it++) {
        buf_printf(out, "%s[%s] %s: ", out->len ? "\n" : "", finding_kind_names[it->cause->kind],
                   it->cause->title);
        words_amount(out, it);
        buf_add_char(out, '\n');
        lines.len = 0;
        words_explanation(&lines, it, verbose ? SIZE_MAX : MOST_FRAMES);
        add_indented(out, buf_str(&lines));
    }
    if (shown < run->findings.count)
        buf_printf(out, "\nand %zu more findings; --verbose prints them\n",
                   run->findings.count - shown);
    buf_add(out, out->len ? S("\n") : S(""));
    VEC_EACH (struct source *const, source, &run->sources) {
        if (verbose && (*source)->skipped)
            buf_printf(out, "Skipped %s: %s\n", (*source)->name, (*source)->skipped);
        else if (verbose)
            buf_printf(out, "Read %s: %s\n", (*source)->name, units_bytes((*source)->bytes).text);
    }
    add_input(out, run);
    buf_release(&lines);
}
