/*
 * How one tool's output becomes results. An analyzer sleeps until a line holds one of its triggers,
 * then takes lines until it says that it is done. Its state serves one log, on one thread at a
 * time.
 *
 * A test runner is read by an analyzer too. It sees each line before the others do, without blanks
 * at its end, and adds tests to the source (model/test_try.h) where they add findings.
 */
#ifndef MEMGATE_ANALYZERS_ANALYZER_H
#define MEMGATE_ANALYZERS_ANALYZER_H

#include "base/pool.h"
#include "model/run.h"
#include "model/settings.h"

/*
 * Text between CR or LF bytes; blank lines are never given. It has no colour codes, NUL bytes or
 * spaces at its end, and none of the prefixes that CI systems, terminals and launchers add. Unknown
 * prefixes and unfinished output may still stand before a message. The slices expire when the
 * callback returns.
 */
struct line {
    str text;
    str prefix; /* What was removed from the start of the line, such as a time stamp. */
    int64_t number;
    /* Bit i is set if the analyzer's i-th trigger is in the line; bit 63 stands for all from there.
     */
    uint64_t triggers;
    /* The numbers of all its triggers in the line, for an analyzer that has more than 64. */
    const uint32_t *found;
    size_t found_count;
    /* A hash of the prefixes that name a writer (rank, pod, service, CTest number), or 0. */
    uint64_t origin;
    /* Gives the text of the line before, asleep or not; of a very long one, its end. */
    str (*previous)(const struct line *line);
};

enum want {
    WANT_TRIGGER,
    WANT_NEXT_LINE,
    /* For runners: as WANT_NEXT_LINE, and no later analyzer gets the line that was just read. */
    WANT_LINE_ALONE,
};

/* Takes the output that a runner stored escaped or packed, once its reader has decoded it. */
struct decoded_sink {
    /* Gives whole lines to all analyzers, as if they stood in the log at `number`, which rises. */
    void (*give)(struct decoded_sink *sink, str lines, uint64_t origin);
    int64_t number;
    bool is_giving; /* The line at hand is decoded already; `give` must not be called for it. */
};

/* Text as it stands in a log, from the start of a line. It holds no trigger, and may end anywhere.
 */
struct dense_text {
    str text;
    int64_t number; /* Of its first line. */
};

/* Outlives the state. All but `decoded` is the same for every log. */
struct analyzer_setup {
    const struct settings *settings;
    struct symbols *symbols; /* NULL without --symbols. */
    /* From --since and --until, or NULL. */
    const struct time_span *span;
    struct decoded_sink *decoded;
};

/* Where a claimed log is, for a library that must seek in it. Valid until `finish` returns. */
struct claimed_log {
    const char *path; /* NULL if it is packed or piped. Otherwise `bytes` is not called. */
    struct pool *pool;
};

/* The layout that users of the original tool know, for `memgate show`. */
struct printer {
    /* Called once if any log holds the tool's output. */
    void (*print)(const struct run *run, bool verbose, struct buf *out);
    /* Whether `print` showed tables of this kind; `show` lists the other kinds after it. */
    bool (*covers)(const struct table_kind *kind);
    /* Optional: adds the original's sheets to `book`, a table each, named by its kind's title. */
    void (*sheets)(const struct run *run, struct source *book);
    /* Optional: adds tables over all logs to `out`. The logs may come from results files. */
    void (*overview)(const struct run *run, struct source *out);
};

struct analyzer {
    struct tool tool; /* Of a runner, only the name: no rule can require it. */
    bool is_runner;
    /*
     * Literals of eight bytes or more (shorter ones, down to three, cost every log a second pass
     * unless they end in a tab), found in any letter case; ends with NULL. Each should be rare in
     * ordinary logs. Finding one proves nothing: match the whole form. A line break at either end
     * makes a short word long enough.
     */
    const char *const *triggers;
    /* Optional: more triggers, numbered on from those above. Gives NULL past the last. */
    const char *(*more_triggers)(const struct settings *settings, size_t index);
    size_t state_size; /* Zeroed when the analyzer first wakes in a log. */
    /* Optional; runs before the first line or bytes. */
    void (*start)(void *state, const struct analyzer_setup *setup);
    enum want (*line)(void *state, const struct line *line, struct source *out);
    /*
     * Optional, for output of a million lines. While no other analyzer is awake, this is offered
     * the text before `line` is. It takes the leading lines that are exactly as its tool writes
     * them, each with its line feed, by advancing `dense`. The next line goes to `line`.
     */
    void (*take_lines)(void *state, struct dense_text *dense, struct source *out);
    /* Optional: sees the raw start of every log, for damage that leaves no trigger. */
    void (*inspect)(str head, struct source *out);
    /* Optional: whether it wakes at the first line of a log with this raw start. */
    bool (*wakes)(str head);
    /*
     * Optional: sees each piece of every log from its last line back, while it returns true. Pieces
     * end anywhere, so what it finds in one must replace what it found in the one before.
     */
    bool (*look_back)(str line, struct source *out);
    /* Optional: sees the last line of every log, without `previous`, once the runners are done. */
    void (*inspect_end)(const struct line *last, struct source *out);
    /* Optional: if it claims a log by its start, only `bytes` gets that log, raw and in pieces. */
    bool (*claims)(str head);
    void (*locate)(void *state, struct claimed_log log); /* Optional; runs before `bytes`. */
    void (*bytes)(void *state, str bytes, struct source *out);
    /* Optional: runs if the analyzer woke, also after a read error, and releases the state. */
    void (*finish)(void *state, struct source *out);
    const struct printer *printer; /* Optional. */
};

#endif
