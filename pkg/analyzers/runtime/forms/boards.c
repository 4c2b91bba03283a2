/* The heap and stack failures of ESP-IDF and Zephyr. */
#include "analyzers/runtime/forms/table.h"

/* clang-format off */
static const struct body_form task_body[] = {
    {BODY_FRAME, "Current thread: 0x\\w+ \\((?!unknown\\))(?<function>.+)\\)"},
    {BODY_FRAME, "Detected in task \"(?<function>[^\"]+)\" at 0x"},
    {BODY_OTHER, "Fault during interrupt handling|^$"},
    {0}};

static const struct family heap = {"A board's heap is corrupt", KIND_ERROR,
    "The damage was done earlier. Turn on the heap's poisoning or validation to stop nearer to it."};
static const struct family stack = {"A board's stack overflowed", KIND_ERROR,
    "Give the task a larger stack, or move large local arrays to the heap.", STACK_BODY, .body = task_body};
static const struct family board = {"A board ran out of memory", KIND_OOM,
    "Print the free heap and its largest block over time, to tell a leak from fragmentation."};

static const struct form forms[] = {
    {&heap, "CORRUPT HEAP: ", "CORRUPT HEAP: (?:(?<reason>[A-Z][a-z]+ [a-z]+) at |.{0,80}?)0x[0-9a-f]{8}", LEAD_LABEL, FORM_FATAL,
     "CORRUPT HEAP: Bad tail at 0x3ffb0010."},
    {&heap, "assert failed: ", "assert failed: (?<reason>\\w+) (?:(?:heap_)?tlsf\\w*\\.[ch]:\\d|heap_caps\\w*\\.c:\\d+ .*outside heap)",
     LEAD_LABEL, FORM_FATAL, "assert failed: tlsf_free tlsf.c:630 (!block_is_free(block))"},
    {&heap, "heap corruption (", "heap corruption \\((?<reason>[a-z -]+)\\?\\) at 0x", LEAD_LABEL, FORM_FATAL,
     "<err> os_heap: heap corruption (buffer overflow?) at 0x2000"},
    {&heap, "?) for memory at", "(?:corrupted heap bounds|unexpected heap state) \\((?<reason>[a-z -]+)\\?\\) for memory at 0x",
     LEAD_LABEL, FORM_FATAL, "unexpected heap state (double-free?) for memory at 0x2000"},

    {&stack, "overflow in task", "\\*\\*\\*ERROR\\*\\*\\* A stack overflow in task (?<site>.+?) has been detected", LEAD_ANY,
     FORM_FATAL, "***ERROR*** A stack overflow in task main has been detected."},
    {&stack, "canary watchpoint", "Debug exception reason: Stack canary watchpoint triggered \\((?<site>[^)]*)\\)", LEAD_ANY,
     FORM_FATAL, "Debug exception reason: Stack canary watchpoint triggered (main)"},
    {&stack, "Stack protection fault", "Guru Meditation Error: Core +\\d+ panic'ed \\(Stack protection fault\\)", LEAD_ANY,
     FORM_FATAL, "Guru Meditation Error: Core 0 panic'ed (Stack protection fault)."},
    {&stack, "smashing protect fail", "Stack smashing protect failure!$", LEAD_LABEL, FORM_FATAL,
     "Stack smashing protect failure!", "a local buffer"},
    {&stack, "ZEPHYR FATAL ERROR", ">>> ZEPHYR FATAL ERROR \\d+: Stack overflow", LEAD_ANY, FORM_FATAL,
     ">>> ZEPHYR FATAL ERROR 2: Stack overflow on CPU 0"},

    {&board, "Mem alloc fail.", "Mem alloc fail\\. size (?<bytes>0x[0-9a-f]+) caps 0x", LEAD_LABEL, FORM_FATAL,
     "Mem alloc fail. size 0x00008000 caps 0x00000008"},
};
/* clang-format on */

const struct form_table board_forms = {forms, COUNT_OF(forms)};
