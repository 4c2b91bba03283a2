#include "analyzers/sanitizer/headline_read.h"

#include "analyzers/common/mark.h"
#include "analyzers/common/mention.h"
#include "analyzers/sanitizer/undefined.h"
#include "base/pattern.h"

static const char less_random[] = "lower vm.mmap_rnd_bits to 28, or run under setarch -R";
static const char no_ulimit[] = "drop ulimit -v, and run under setarch -R";

/* The words follow a sanitizer's name and a colon, where the line has those. */
static const struct {
    const char *words, *remedy;
    bool needs_name;
} refusals[] = {
    {"has encountered a fatal error",
     "it cannot work under ptrace, so run without strace or gdb, and give a container "
     "--cap-add=SYS_PTRACE",
     true},
    {"failed to allocate", "raise the memory limit, and drop ulimit -v", true},
    {"can not mmap the shadow", no_ulimit, true},
    {"cannot mmap the shadow", no_ulimit, true},
    {"can not madvise shadow", no_ulimit, true},
    {"can not protect", no_ulimit, true},
    {"unexpected memory mapping", less_random, true},
    {"memory layout is incompatible", less_random, true},
    {"encountered an incompatible memory layout", less_random, true},
    {"unsupported VMA range", "use a kernel or a compiler that fits this address space", true},
    {"requires a kernel with tagged", "use a kernel with tagged addresses", true},
    {"failed to enable tagged", "use a kernel with tagged addresses", true},
    {"CHECK failed", "drop ulimit -v, or try a newer compiler", true},
    {"Thread limit", "have the program start fewer threads", true},
    {"starting new threads after multi-threaded fork", "set die_after_fork=0", true},
    {"failed to read suppressions", "mend the path in its options", true},
    {"failed to parse suppressions", "mend that file", true},
    {"ERROR: Flag parsing failed", "mend its options", true},
    {"ERROR: expected '='", "mend its options", true},
    {"detect_leaks is not supported", "check for leaks on another platform", true},
    {"Sanitizer CHECK failed", "drop ulimit -v, or try a newer compiler"},
    {"Shadow memory range interleaves", less_random},
    {"Failed to protect the shadow gap", no_ulimit},
    {"ASan runtime does not come first",
     "link with -static-libasan, or put it first in LD_PRELOAD"},
    {"Your application is linked against incompatible ASan",
     "build all of the program with one compiler, and link one runtime"},
    {"Interceptors are not working", "link the program itself with the sanitizer"},
    {"You are trying to dlopen a", "load that library without RTLD_DEEPBIND"},
};

/* How a sanitizer says that its allocator has no more, in a headline and in a summary. */
static const struct {
    const char *words;
    enum fault_form form;
} shortages[] = {
    {"allocator is out of memory"},
    {"out of memory: allocator is trying"},
    {"requested allocation size"},
    {"specified RSS limit exceeded"},
    {"allocator exceeded the RSS limit"},
    {"out-of-memory (used", FORM_NO_STACK}, /* libFuzzer's stacks here only sample the heap. */
    {"out-of-memory"},
    {"allocation-size-too-big"},
    {"rss-limit-exceeded"},
    {"out of memory: failed to", FORM_LINE},
    {"internal allocator is out of memory", FORM_LINE},
    {"hard rss limit exhausted", FORM_LINE},
    {"'s allocator is terminating the process", FORM_LINE},
};

static const str tools[] = {S_INIT("Address"),   S_INIT("Leak"),   S_INIT("Memory"),
                            S_INIT("HWAddress"), S_INIT("Thread"), S_INIT("UndefinedBehavior")};

/* Takes "AddressSanitizer: " or the like, and gives the part that tells the tools apart. */
static bool take_tool(str *text, str *tool)
{
    *tool = S("libFuzzer");
    for (size_t i = 0; i <= COUNT_OF(tools); i++) {
        str rest = *text;

        if (i < COUNT_OF(tools) ? str_take(&rest, tools[i]) && str_take(&rest, S("Sanitizer"))
                                : str_take(&rest, *tool)) {
            *tool = i < COUNT_OF(tools) ? tools[i] : *tool;
            str_take(&rest, S(":"));
            *text = str_trim_left(rest);
            return true;
        }
    }
    return false;
}

/* Moves *text past "==4121==", or "==app==4121==". */
static bool take_pid(str *text, int64_t *pid)
{
    for (str rest = *text; str_cut(rest, S("=="), NULL, &rest);) {
        while (str_take(&rest, S("=")))
            continue;
        if (pattern_take(&rest, "%g== ", pid)) {
            *text = rest;
            return true;
        }
    }
    *pid = 0;
    return false;
}

static bool is_one_of(str word, const char *const *words)
{
    while (*words && !str_eq(word, str_of(*words)))
        words++;
    return *words;
}

/* "attempting double-free on 0x602000000010 in thread T0:" gives "double-free". */
static str kind_of(str words)
{
    static const str cuts[] = {S_INIT(" on "), S_INIT(":"), S_INIT(" ("), S_INIT(" 0x"),
                               S_INIT(" after ")};

    if (str_starts(words, S("attempting free on")))
        return S("bad-free");
    str_take(&words, S("attempting "));
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        str_cut(words, cuts[i], &words, NULL);
    return words.len ? words : S("error");
}

static bool read_shortage(struct headline *headline, str message)
{
    size_t row = 0;
    uint64_t bytes = 0;
    /* With "at address" it is the shadow that cannot be mapped, and the program never ran. */
    bool is_mapping = pattern_take(&(str){message.ptr, message.len},
                                   "failed to allocate 0x%x (%d) bytes of", NULL, NULL) &&
                      (str_ends(message, S(": 12)")) || str_ends(message, S(": 1455)")));

    while (row < COUNT_OF(shortages) && !str_starts(message, str_of(shortages[row].words)))
        row++;
    if (row == COUNT_OF(shortages) && !is_mapping)
        return false;
    headline->fault = FAULT_OOM;
    headline->form = is_mapping ? FORM_LINE : shortages[row].form;
    headline->what = S("Out of memory");
    headline->is_fatal = true;
    if (pattern_find(&message, "allocate 0x%x", &bytes) ||
        pattern_find(&message, "allocation size 0x%x", &bytes))
        headline->amount.bytes = bytes < (uint64_t)NUMBER_OVERFLOW ? (int64_t)bytes : 0;
    else
        pattern_find(&message, "(malloc(%g", &headline->amount.bytes);
    return true;
}

/* Sets the class from `what`. */
static void classify(struct headline *headline, str tool)
{
    static const char *const bad_accesses[] = {"SEGV", "BUS", "stack-overflow", NULL};
    static const char *const other_signals[] = {"ABRT", "ILL", "FPE", "TRAP", NULL};
    bool is_other_signal = is_one_of(headline->what, other_signals);
    bool is_fuzzer = str_eq(tool, S("libFuzzer")), is_thread = str_eq(tool, S("Thread"));

    headline->is_fatal = is_fuzzer || is_other_signal || is_one_of(headline->what, bad_accesses) ||
                         str_eq(tool, S("HWAddress"));
    if (is_fuzzer || (is_other_signal && (is_thread || str_starts(tool, S("Undefined")))))
        headline->fault = FAULT_CRASH;
    else
        headline->fault = FAULT_ERROR;
}

static void classify_thread_warning(struct headline *headline, str kind)
{
    str_cut(kind, S(" ("), &kind, NULL);
    headline->what = kind.len ? kind : S("warning");
    headline->fault = str_starts(kind, S("heap-use-after-free")) ? FAULT_ERROR : FAULT_RACE;
    if (str_contains(kind, S("race")) || str_starts(kind, S("lock-order")))
        headline->form = FORM_PAIR;
}

/* "WARNING: ThreadSanitizer: data race (pid=7)", or Go's "WARNING: DATA RACE" */
static bool read_thread_warning(struct headline *headline, str text)
{
    str rest, kind;

    headline->type = HEADLINE_FAULT;
    if (str_cut(text, S("WARNING: DATA RACE"), NULL, &rest) && !str_trim(rest).len) {
        headline->fault = FAULT_RACE;
        headline->form = FORM_GO;
        headline->what = S("data race");
        return !mention_only(text, str_skip(text, text.len - rest.len - 1));
    }
    if (!str_cut(text, S("WARNING: ThreadSanitizer: "), NULL, &rest) ||
        !pattern_take(&rest, "%s (pid=%d)", &kind, &headline->pid) || mention_only(text, kind))
        return false;
    classify_thread_warning(headline, kind);
    headline->words = kind;
    return true;
}

static bool read_leak(struct headline *headline, str text)
{
    str rest, before;

    if (!str_cut(text, S("irect leak of "), &before, &rest) ||
        !pattern_take(&rest, "%g byte(s) in %g object(s) allocated from:", &headline->amount.bytes,
                      &headline->amount.count))
        return false;
    headline->type = HEADLINE_LEAK;
    headline->is_direct = str_ends(before, S("D"));
    return !mention_only(text, rest);
}

static bool read_summary(struct headline *headline, str text)
{
    str rest, tool;

    if (!str_cut(text, S("SUMMARY: "), NULL, &rest) || !take_tool(&rest, &tool) || !rest.len ||
        mention_only(text, rest))
        return false;
    headline->type = HEADLINE_LEAK_SUMMARY;
    if (pattern_take(&rest, "%g byte(s) leaked in %g allocation(s)", &headline->amount.bytes,
                     &headline->amount.count))
        return true;
    *headline = (struct headline){HEADLINE_FAULT_SUMMARY, .words = rest};
    if (!read_shortage(headline, rest)) {
        headline->what = char_is_letter(*rest.ptr) ? str_take_word(&rest) : S("");
        classify(headline, tool);
    }
    if (str_eq(tool, S("Thread")) && !headline->is_fatal)
        classify_thread_warning(headline, str_eq(headline->what, S("data")) ? S("data race")
                                                                            : headline->what);
    /* Clang's summary of a "runtime error" line says no more than that line. */
    return !str_eq(headline->what, S("undefined-behavior")) &&
           (headline->is_fatal || !str_starts(tool, S("Undefined")));
}

/* "ERROR: Can't open file: logs/asan.4623 (reason: 2)" names no tool, but log_path's file. */
static bool is_log_path_refusal(str text)
{
    str path;

    if (!mark_find(&text, S("ERROR: Can't ")))
        return false;
    if (pattern_take(&text, "ERROR: Can't create directory: %w%$", NULL))
        return true;
    if (!str_take(&text, S("ERROR: Can't open file: ")))
        return false;
    str_cut_last(text, S(" (reason: "), &text, NULL);
    return str_cut_last(text, S("."), NULL, &path) && pattern_take(&path, "%d%$", NULL);
}

static bool read_refusal(struct headline *headline, str message, bool has_name)
{
    headline->type = HEADLINE_REFUSAL;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (has_name == refusals[i].needs_name && str_take(&message, str_of(refusals[i].words))) {
            headline->words.len -= message.len;
            headline->remedy = refusals[i].remedy;
            return true;
        }
    }
    return false;
}

/* What follows the PID: "ERROR: AddressSanitizer: heap-use-after-free on address 0x6140" */
static bool read_message(struct headline *headline, str text)
{
    bool is_error =
        str_take(&text, S("ERROR: ")) ||
        (str_starts(text, S("WARNING: MemorySanitizer:")) && str_take(&text, S("WARNING: ")));
    str tool;

    str_take(&text, S("FATAL: "));
    headline->words = text;

    bool has_name = take_tool(&text, &tool);
    bool has_colon =
        has_name && str_contains(str_head(headline->words, headline->words.len - text.len), S(":"));
    headline->type = HEADLINE_FAULT;
    if (has_name && read_shortage(headline, text))
        return true;
    if (read_refusal(headline, text, has_name))
        return true;
    headline->type = HEADLINE_EXIT;
    if (has_name && pattern_take(&text, "reported %d warnings", NULL))
        return true;
    if (!is_error || !has_colon || !headline->pid)
        return false;
    headline->type = HEADLINE_LEAKS;
    if (str_starts(text, S("detected memory leaks")) ||
        (str_eq(tool, S("Leak")) && str_starts(S("detected memory leaks"), text)))
        return true;
    headline->type = HEADLINE_FAULT;
    headline->what = kind_of(text);
    classify(headline, tool);
    return true;
}

/* The line before says so if the C library or the language has already named this death. */
static bool read_signal(struct headline *headline, const struct line *line)
{
    static const str deaths[] = {S_INIT("std::bad_alloc"), S_INIT(" detected ***"),
                                 S_INIT("memory allocation of ")};
    str text = str_trim(line->text);

    if (!str_ends(text, S("Sanitizer:DEADLYSIGNAL")) && !str_ends(text, S("ASAN:DEADLYSIGNAL")))
        return false;
    *headline = (struct headline){HEADLINE_SIGNAL, .fault = FAULT_ERROR};
    for (size_t i = 0; i < COUNT_OF(deaths); i++) {
        if (str_contains(line->previous(line), deaths[i]))
            headline->fault = FAULT_CRASH;
    }
    return !mention_only(text, str_skip(text, text.len - 1));
}

/* These lines have no PID that would show where the program's own output ends. */
static void skip_to_tool(str *text)
{
    str words = *text;

    if (!mark_find(&words, S("Sanitizer: CHECK failed: ")) &&
        !mark_find(&words, S("Sanitizer: reported ")))
        return;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        str before = str_head(*text, text->len - words.len);

        if (str_take_suffix(&before, tools[i]) &&
            !mention_only(*text, str_skip(*text, before.len))) {
            *text = str_skip(*text, before.len);
            return;
        }
    }
}

bool headline_read(struct headline *headline, const struct line *line)
{
    str text = line->text, message = text;

    *headline = (struct headline){0};
    if (read_leak(headline, text) || read_summary(headline, text) ||
        undefined_read(headline, text) || read_signal(headline, line))
        return true;
    *headline = (struct headline){0};
    if (read_thread_warning(headline, text))
        return true;
    *headline = (struct headline){HEADLINE_REFUSAL, .words = text};
    if (is_log_path_refusal(text)) {
        headline->remedy = "create the folder that log_path names, and make it writable";
        return true;
    }
    /* A sanitizer that dies as it starts may print no PID. */
    if (take_pid(&message, &headline->pid)
            ? mention_only(text, message)
            : str_cut(text, S("FATAL: "), NULL, &message) && mention_only(text, message))
        return false;
    if (!headline->pid)
        skip_to_tool(&message);
    headline->type = HEADLINE_CHECK;
    if (headline->pid && pattern_take(&message, "Processing thread %d.", &headline->thread))
        return true;
    headline->type = HEADLINE_ABORTING;
    return (headline->pid && str_starts(message, S("ABORTING"))) ||
           read_message(headline, str_trim_left(message));
}
