#include "analyzers/runtime/failure.h"

#include "analyzers/common/mention.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/units.h"

enum voice { VOICE_LOG, VOICE_EXCEPTION, VOICE_TEST_DETAIL, VOICE_TEST_SUMMARY, VOICE_RAY, VOICES };

static struct failure failure_of(enum runtime runtime, const char *reason, str message)
{
    return (struct failure){
        runtime, reason, message, NUMBER_NONE,
        .device = {NUMBER_NONE, NUMBER_NONE, NUMBER_NONE, NUMBER_NONE, NUMBER_NONE}};
}

static int64_t size_after(str text, const char *words)
{
    int64_t bytes;

    return str_cut(text, str_of(words), NULL, &text) && units_take_bytes(&text, &bytes)
               ? bytes
               : NUMBER_NONE;
}

/* "; 9.50 GiB already allocated" */
static int64_t size_before(str text, const char *words)
{
    str number, unit;

    if (!str_cut(text, str_of(words), &text, NULL) || !str_cut_last(text, S(" "), &number, &unit))
        return NUMBER_NONE;
    str_cut_last(number, S(" "), NULL, &number);
    return size_after((str){number.ptr, (size_t)(unit.ptr + unit.len - number.ptr)}, "");
}

static int64_t either(int64_t first, int64_t second)
{
    return first != NUMBER_NONE ? first : second;
}

static struct device_memory device_in(str text)
{
    struct device_memory it = {
        .capacity =
            either(size_before(text, " total capacity;"),
                   either(size_after(text, "capacity of "), size_after(text, "capacty of "))),
        .free = either(size_before(text, " is free"), size_before(text, " free;")),
        .allocated = either(size_before(text, " already allocated"),
                            size_before(text, " is allocated by PyTorch")),
        .idle =
            either(size_before(text, " is reserved by PyTorch but"), size_before(text, " cached)")),
    };
    int64_t reserved = size_before(text, " reserved in total");

    if (reserved != NUMBER_NONE && it.allocated != NUMBER_NONE)
        it.idle = MAX(reserved - it.allocated, 0);
    if (!pattern_find(&text, "PU %g", &it.index))
        it.index = NUMBER_NONE;
    return it;
}

static bool read_torch_message(struct failure *it, str line)
{
    static const char *const devices[] = {"CUDA", "HIP", "NPU", "XPU", "MUSA"};
    str before, rest;

    if (str_cut(line, S(" out of memory. Tried to allocate "), &before, &rest)) {
        for (size_t i = 0; i < COUNT_OF(devices); i++) {
            if (!str_take_suffix(&before, str_of(devices[i])))
                continue;
            *it = failure_of(RUNTIME_TORCH, devices[i], str_skip(line, before.len));
            it->requested_bytes =
                str_starts(rest, S("more than 1EB")) ? NUMBER_OVERFLOW : size_after(rest, "");
            it->device = device_in(rest);
            return it->requested_bytes != NUMBER_NONE;
        }
    } else if (str_cut(line, S("MPS backend out of memory (MPS allocated: "), &before, &rest)) {
        *it = failure_of(RUNTIME_TORCH, "MPS", str_skip(line, before.len));
        it->requested_bytes = size_after(rest, "Tried to allocate ");
        it->device.capacity = size_after(rest, "max allowed: ");
        it->device.allocated = size_after(rest, "");
        return it->device.allocated != NUMBER_NONE;
    } else if (str_cut(line, S("DefaultCPUAllocator: "), &before, &rest)) {
        *it = failure_of(RUNTIME_TORCH, "CPU", str_skip(line, before.len));
        it->requested_bytes = size_after(rest, "memory: you tried to allocate ");
        return it->requested_bytes != NUMBER_NONE;
    } else if (str_cut(line, S(" error: out of memory"), &before, &rest)) {
        str_take_suffix(&before, S(" driver"));
        for (size_t i = 0; i < COUNT_OF(devices); i++) {
            if (!str_take_suffix(&before, str_of(devices[i])))
                continue;
            *it = failure_of(RUNTIME_TORCH, devices[i], str_skip(line, before.len));
            return !str_trim(rest).len && (!before.len || str_ends(before, S("Error: ")) ||
                                           str_contains(before, S("what(): ")));
        }
    }
    return false;
}

/* "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total ..."
 */
bool failure_read_torch(struct failure *it, str line)
{
    if (!read_torch_message(it, line) || mention_only(line, it->message))
        return false;

    str lead = str_trim_left(str_head(line, line.len - it->message.len));
    it->voice = str_contains(line, S("x across cluster]")) ? VOICE_RAY
                : str_starts(lead, S("E "))                ? VOICE_TEST_DETAIL
                : str_starts(lead, S("FAILED "))           ? VOICE_TEST_SUMMARY
                : str_contains(lead, S("Error: "))         ? VOICE_EXCEPTION
                                                           : VOICE_LOG;
    it->voice += (uint64_t)it->device.index * VOICES;
    return true;
}

static bool ends_message(str rest)
{
    rest = str_trim(rest);
    return !rest.len || strchr(":(\"\\", *rest.ptr) || str_eq(rest, S("."));
}

/* What a logger puts before a message, as opposed to the words of a sentence. */
static bool is_label(str lead)
{
    lead = str_trim(lead);
    return !lead.len || strchr(":]->|\"", lead.ptr[lead.len - 1]) || str_ends(lead, S("ERROR"));
}

static const char *java_reason(str text, int64_t *requested_bytes)
{
    static const char *const reasons[] = {"Java heap space",
                                          "Metaspace",
                                          "Compressed class space",
                                          "PermGen space",
                                          "GC overhead limit exceeded",
                                          "Direct buffer memory",
                                          "unable to create native thread",
                                          "Required array size too large",
                                          "Requested array size exceeds VM limit"};

    if (pattern_take(&text, "Cannot reserve %g bytes of direct buffer memory", requested_bytes))
        return "Direct buffer memory";
    if (str_take(&text, S("unable to create new native thread")))
        return "unable to create native thread";
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (str_take(&text, str_of(reasons[i])))
            return ends_message(text) ? reasons[i] : NULL;
    }
    return NULL;
}

/* 'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space' */
static bool read_java_error(struct failure *it, str line)
{
    str lead, rest;

    if (!str_cut(line, S("java.lang.OutOfMemoryError"), &lead, &rest))
        return false;
    *it = failure_of(RUNTIME_JVM, "", str_skip(line, lead.len));

    bool is_thrown =
        (str_contains(lead, S("Exception in thread \"")) && str_ends(lead, S("\" "))) ||
        str_ends(lead, S("Caused by: ")) || str_ends(lead, S("Terminating due to ")) ||
        str_ends(lead, S("Aborting due to ")) ||
        (str_ends(lead, S("Exception: ")) && str_starts(rest, S(" thrown from")));
    bool has_words = str_take(&rest, S(": "));
    const char *reason = has_words ? java_reason(rest, &it->requested_bytes) : NULL;

    it->reason = reason ? reason : "";
    it->voice = is_thrown ? VOICE_EXCEPTION : VOICE_LOG;
    /* Gradle's short form. */
    if ((is_thrown || !str_trim(lead).len) && pattern_take(&rest, " at %s:%d%$", NULL, NULL))
        return true;
    if (is_thrown || !lead.len)
        return has_words || !str_trim(rest).len || str_starts(rest, S(" thrown from"));
    return reason && is_label(lead);
}

bool failure_read_jvm(struct failure *it, str line)
{
    str rest = line;

    if (str_contains(line, S("java.lang.")))
        return read_java_error(it, line) && !mention_only(line, it->message);
    *it = failure_of(RUNTIME_JVM, "native memory", line);
    if (pattern_find(&rest, "# There is insufficient memory for the Java Runtime Environment"))
        it->voice = VOICE_EXCEPTION;
    else if (!pattern_find(&rest, "# Native memory allocation (%s) failed to %w %g bytes", NULL,
                           NULL, &it->requested_bytes))
        return false;
    return !mention_only(line, rest);
}

/* "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory" */
bool failure_read_node(struct failure *it, str line)
{
    str lead, rest;

    if (!str_cut(line, S("FATAL ERROR: "), &lead, &rest))
        return false;
    *it = failure_of(RUNTIME_NODE, "JavaScript heap", str_skip(line, lead.len));
    return pattern_find(&rest, "Allocation failed - %sout of memory", NULL) && ends_message(rest) &&
           !mention_only(line, it->message);
}

/* "runtime: out of memory: cannot allocate 4194304-byte block (1023 in use)", "fatal error: ..." */
bool failure_read_go(struct failure *it, str line)
{
    str lead, rest;

    if (str_cut(line, S("runtime: out of memory: cannot allocate "), &lead, &rest)) {
        *it = failure_of(RUNTIME_GO, "", str_skip(line, lead.len));
        if (!pattern_take(&rest, "%d-byte block", &it->requested_bytes))
            return false;
        it->requested_bytes = it->requested_bytes < 0 ? NUMBER_OVERFLOW : it->requested_bytes;
    } else if (str_cut(line, S("fatal error: "), &lead, &rest)) {
        /* Compilers print "cc1: fatal error: out of memory". */
        bool names_runtime = str_take(&rest, S("runtime: "));

        *it = failure_of(RUNTIME_GO, "", str_skip(line, lead.len));
        it->voice = VOICE_EXCEPTION;
        if (!(str_take(&rest, S("out of memory")) ||
              (names_runtime && str_take(&rest, S("cannot allocate memory")))) ||
            !ends_message(rest) || !(names_runtime ? is_label(lead) : !str_trim(lead).len))
            return false;
    } else {
        return false;
    }
    return !mention_only(line, it->message);
}
