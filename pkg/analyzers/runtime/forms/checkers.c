/* The reports of checkers that have no analyzer of their own. */
#include "analyzers/runtime/forms/table.h"
#include "analyzers/runtime/forms/tools.h"

/* clang-format off */
#define FILE_LINE "(?<file>.+?):(?<line>\\d+)"
#define LEAK_ADVICE "Free the block, or give it an owner that does."

/* NVIDIA's compute-sanitizer, once cuda-memcheck */
#define CUDA "(?<!=)={9} "
#define HOST_FRAME CUDA " +Host Frame: ?"
static const struct body_form cuda_body[] = {
    {BODY_FRAME, CUDA " +at 0x\\w+ in (?:(?<file>\\S+?):(?<line>\\d+):)?(?<function>.+)"},
    {BODY_FRAME, CUDA " +(?:at|Device Frame:) ?(?<function>.+?)(?:\\+0x\\w+)?(?: in " FILE_LINE ")?$"},
    /* The driver's frames, whose names change with each release. */
    {BODY_OTHER, HOST_FRAME "(?:\\[0x|\\S*libcuda|__cudart|cu(?:da)?[A-Z]|__device_stub)"},
    {BODY_FRAME, HOST_FRAME "(?<module>\\.?/[^\\s:]+)(?: \\((?<function>.+) \\+ 0x\\w+\\))? \\[0x"},
    {BODY_FRAME, HOST_FRAME "(?<file>\\S+?):(?<line>\\d+):(?<function>.+) \\[0x"},
    {BODY_FRAME, HOST_FRAME "(?<function>.+?)(?: in " FILE_LINE ")? \\[0x\\w+\\](?: in (?<module>.+))?"},
    {BODY_PLACE, CUDA " +in (?<module>\\S.*)"},
    {BODY_OTHER, CUDA " "},
    {0}};
static const struct family cuda_run = {"compute-sanitizer's report", KIND_NOTE, .tool = &cuda_tool};
static const struct family cuda_errors = {"compute-sanitizer counts errors that it does not list", KIND_ERROR,
    "Run it with --print-limit 0, and keep all of its output.", .tool = &cuda_tool};
static const struct family cuda_leaks = {"compute-sanitizer counts leaks that it does not list", KIND_LEAK,
    "Run it with --print-limit 0, and keep all of its output.", .tool = &cuda_tool};
static const struct family cuda_error = {"compute-sanitizer found an error", KIND_ERROR,
    "Check the index and the lifetime of the block. Build with -lineinfo to see the line.",
    STACK_BODY, .body = cuda_body, .totals = {&cuda_errors}, .tool = &cuda_tool};
static const struct family cuda_leak = {"compute-sanitizer found a leak", KIND_LEAK, LEAK_ADVICE,
    STACK_BODY, .body = cuda_body, .totals = {&cuda_errors, &cuda_leaks}, .tool = &cuda_tool};
static const struct family cuda_note = {"compute-sanitizer warns", KIND_NOTE, NULL,
    STACK_BODY, .body = cuda_body, .totals = {&cuda_errors}};
static const struct family cuda_race = {"compute-sanitizer found a race", KIND_NOTE};

/* Ascend's mssanitizer */
#define ASCEND "(?<!=)={6} "
static const struct body_form ascend_body[] = {
    {BODY_FRAME, ASCEND " *#\\d+ " FILE_LINE},
    {BODY_FRAME, ASCEND " .*?(?:code|allocated) in " FILE_LINE " \\(serialNo"},
    {BODY_OTHER, ASCEND " "},
    {0}};
static const struct family ascend_run = {"mssanitizer's report", KIND_NOTE, .tool = &ascend_tool};
static const struct family ascend_leaks = {"mssanitizer counts leaks that it does not list", KIND_LEAK,
    "Keep all of its output.", .tool = &ascend_tool};
static const struct family ascend_error = {"mssanitizer found an error", KIND_ERROR,
    "Check the offset and the length against the size of the tensor. Build with -g to see the line.",
    STACK_BODY, .body = ascend_body, .tool = &ascend_tool};
static const struct family ascend_leak = {"mssanitizer found a leak", KIND_LEAK, LEAK_ADVICE,
    STACK_BODY, .body = ascend_body, .totals = {&ascend_leaks}, .tool = &ascend_tool};
static const struct family ascend_note = {"mssanitizer warns", KIND_NOTE, NULL, STACK_BODY, .body = ascend_body};

/* Dr. Memory, whose console puts "~~Dr.M~~ " or a thread's "~~812~~ " before each line */
#define DR_ERROR "(?<!Potential |SUPPRESSED )Error #\\d+: "
#define DR_FRAME "^(?:~~\\S+~~ )?# ?\\d+ (?:(?<module>[^\\s!]+)!(?!=))?(?<function>.+?)"
static const struct body_form dr_body[] = {
    {BODY_FRAME, DR_FRAME " +\\[" FILE_LINE "\\]"},
    {BODY_FRAME, DR_FRAME "(?: *\\+0x\\w+)?(?: +\\(0x.*)?$"},
    {BODY_PLACE, "^(?:~~\\S+~~)? {4,}(?:\\?\\?:0|" FILE_LINE ")(?:\\+0x\\w+)?$"},
    {0}};
static const struct family dr_run = {"Dr. Memory's report", KIND_NOTE, .tool = &dr_memory_tool};
static const struct family dr_errors = {"Dr. Memory counts errors that it does not list", KIND_ERROR,
    "Give memgate its results.txt.", .tool = &dr_memory_tool};
static const struct family dr_leaks = {"Dr. Memory counts leaks that it does not list", KIND_LEAK,
    "It lists only the first block of each stack. See DUPLICATE ERROR COUNTS in its results.txt.",
    .tool = &dr_memory_tool};
static const struct family dr_error = {"Dr. Memory found an error", KIND_ERROR,
    "Compare the address with the block in its notes.", STACK_BODY, .body = dr_body, .totals = {&dr_errors},
    .tool = &dr_memory_tool};
static const struct family dr_leak = {"Dr. Memory found a leak", KIND_LEAK, LEAK_ADVICE,
    STACK_BODY, .body = dr_body, .totals = {&dr_leaks}, .tool = &dr_memory_tool};

static const struct family msvc_leak = {"MSVC's debug heap found a leak", KIND_LEAK,
    "Define _CRTDBG_MAP_ALLOC to see the file, or give the block's number to _CrtSetBreakAlloc.", STACK_BODY,
    .tool = &msvc_tool};

/* macOS's leaks, which rounds the size of a stack's blocks but not that of each one */
static const struct body_form mac_body[] = {
    {BODY_CALLEE, "^\\d+ +(?<module>\\S.*?) +0x\\w+ (?<function>.+?)(?: \\+ \\d+)?(?:  " FILE_LINE ")?$"},
    {BODY_BLOCK, "^ *\\d+ \\([^)]+\\) .*? \\[(?<bytes>\\d+)\\]"},
    {BODY_OTHER, "^====$|<< TOTAL >>|CYCLE BACK TO"},
    {0}};
static const struct family mac_leaks = {"macOS's leaks counts leaks without a stack", KIND_LEAK,
    "Set MallocStackLogging=1 to see where they were allocated.", .tool = &mac_leaks_tool};
static const struct family mac_leak = {"macOS's leaks found a leak", KIND_LEAK, LEAK_ADVICE,
    STACK_BODY, .body = mac_body, .totals = {&mac_leaks}, .tool = &mac_leaks_tool};

static const struct body_form miri_body[] = {
    {BODY_FRAME, "^ *(?:= )?note: (?:which got called )?inside (?:`(?<function>.+)`|closure)(?: at " FILE_LINE ":|$)"},
    {BODY_FRAME, "^ +\\d+: (?<function>.+)"},
    {BODY_PLACE, "^ *(?:-->|at) " FILE_LINE ":"},
    {BODY_OTHER, "^ *(?:\\d* *\\||= |\\.\\.\\.|::: )|^(?:help|note): "},
    {0}};
static const struct family miri_error = {"Miri found undefined behaviour", KIND_ERROR,
    "Its report says which rule the unsafe code breaks.", STACK_BODY, .body = miri_body, .tool = &miri_tool};
static const struct family miri_leak = {"Miri found a leak", KIND_LEAK,
    "Look for mem::forget, into_raw or a cycle of Rc.", STACK_BODY, .body = miri_body, .tool = &miri_tool};

/* CppUTest. With -ojunit or -oteamcity, a whole report is one quoted line. */
#define CPPUTEST_QUOTED "(?:<failure message=\"[^\"]*?|##teamcity\\[testFailed .*? details=')"
static const struct body_form cpputest_body[] = {
    {BODY_FRAME, "allocated at file: (?<file>[^<].*?) line: (?<line>\\d+)"},
    {BODY_OTHER, "allocated at file: "},
    {0}};
static const struct family cpputest_error = {"CppUTest found an error", KIND_ERROR,
    "Stay within the block, and release it once, as it was allocated.", STACK_BODY, .body = cpputest_body,
    .tool = &cpputest_tool};
static const struct family cpputest_leak = {"CppUTest found a leak", KIND_LEAK, LEAK_ADVICE, STACK_BODY,
    .tool = &cpputest_tool};

static const struct form forms[] = {
    {&cuda_error, "= Invalid _", CUDA "(?<reason>Invalid __\\w+ \\w+) of size \\d", LEAD_ANY, FORM_FAILURE,
     "========= Invalid __global__ read of size 4 bytes"},
    {&cuda_error, "= Uninitialized _", CUDA "(?<reason>Uninitialized __\\w+ memory read) of size \\d", LEAD_ANY, FORM_FAILURE,
     "========= Uninitialized __global__ memory read of size 4"},
    {&cuda_error, "Host API memory acc", CUDA "(?<reason>Host API memory access error) at", LEAD_ANY, FORM_FAILURE,
     "========= Host API memory access error at host access"},
    {&cuda_error, "shared or local addr", CUDA "(?<reason>[\\w-]+ (?i:shared or local address))", LEAD_ANY, FORM_FAILURE,
     "========= Misaligned shared or local address"},
    {&cuda_error, "Malloc/Free error", CUDA "Malloc/Free error encountered ?: (?<reason>[A-Za-z ]+)", LEAD_ANY, FORM_FAILURE,
     "========= Malloc/Free error encountered : Double free"},
    {&cuda_leak, "= Leaked ", CUDA "Leaked (?<bytes>[\\d,.]+) bytes at 0x", LEAD_ANY, FORM_FAILURE,
     "========= Leaked 1,024 bytes at 0x7f00"},
    {&cuda_note, "Program hit ", CUDA "Program hit (?<reason>\\w+) (?:\\(error|due to)", LEAD_ANY, FORM_FAILURE,
     "========= Program hit cudaErrorNotReady (error 600)"},
    {&cuda_note, "Barrier error det", CUDA "(?<reason>Barrier error) detected", LEAD_ANY, FORM_FAILURE,
     "========= Barrier error detected."},
    {&cuda_note, "Unused memory ", CUDA " ?(?<reason>Unused memory) in allocation", LEAD_ANY, FORM_FAILURE,
     "========= Unused memory in allocation 0x7f00"},
    {&cuda_race, "Race reported bet", CUDA "\\w+: Race reported between", LEAD_ANY, FORM_FAILURE,
     "========= Error: Race reported between Write access"},
    {&cuda_leaks, "=== LEAK SUMMARY", CUDA "LEAK SUMMARY: (?<bytes>[\\d,.]+) bytes leaked", LEAD_ANY, FORM_TOTAL,
     "========= LEAK SUMMARY: 1,024 bytes leaked in 1 allocations"},
    {&cuda_errors, "=== ERROR SUMMARY", CUDA "ERROR SUMMARY: (?<count>[\\d,.]+) errors?$", LEAD_ANY, FORM_TOTAL,
     "========= ERROR SUMMARY: 1 error"},
    {&cuda_run, "= COMPUTE-SANI", CUDA "COMPUTE-SANITIZER$", LEAD_ANY, FORM_OPENING, "========= COMPUTE-SANITIZER"},
    {&cuda_run, "= CUDA-MEMCHECK", CUDA "CUDA-MEMCHECK$", LEAD_ANY, FORM_OPENING, "========= CUDA-MEMCHECK"},
    {&cuda_run, "terminate success", CUDA "Error: process didn't terminate successfully$", LEAD_ANY, FORM_DEATH,
     "========= Error: process didn't terminate successfully"},
    {&cuda_run, "Internal Sanitizer", CUDA "Internal Sanitizer Error: ", LEAD_ANY, FORM_GAP,
     "========= Internal Sanitizer Error: a launch was not tracked"},
    {&cuda_run, "=== ERROR SUMMARY", CUDA "ERROR SUMMARY: \\S+ errors?$", LEAD_ANY, FORM_CLOSING,
     "========= ERROR SUMMARY: 0 errors"},
    {&cuda_run, "RACECHECK SUMMARY", CUDA "RACECHECK SUMMARY: \\d", LEAD_ANY, FORM_CLOSING,
     "========= RACECHECK SUMMARY: 0 hazards displayed"},

    {&ascend_error, "= ERROR: illegal", ASCEND "ERROR: (?<reason>illegal (?:read|write|free))", LEAD_ANY, FORM_FAILURE,
     "====== ERROR: illegal read of size 32"},
    {&ascend_error, "= ERROR: misal", ASCEND "ERROR: (?<reason>misaligned access) of size", LEAD_ANY, FORM_FAILURE,
     "====== ERROR: misaligned access of size 13"},
    {&ascend_error, "= ERROR: uninit", ASCEND "ERROR: (?<reason>uninitialized read) of size", LEAD_ANY, FORM_FAILURE,
     "====== ERROR: uninitialized read of size 4"},
    {&ascend_error, "WARNING: out of bounds", ASCEND "WARNING: (?<reason>out of bounds) of size", LEAD_ANY, FORM_FAILURE,
     "====== WARNING: out of bounds of size 256"},
    {&ascend_leak, "  Direct leak of", ASCEND " +Direct leak of (?<bytes>\\d+) byte\\(s\\)(?! in )", LEAD_ANY, FORM_FAILURE,
     "======    Direct leak of 100 byte(s)"},
    {&ascend_note, "= ERROR: Potential", ASCEND "ERROR: (?<reason>Potential \\w+ hazard) detected", LEAD_ANY, FORM_FAILURE,
     "====== ERROR: Potential RAW hazard detected at GM"},
    {&ascend_leaks, "=== SUMMARY: ", ASCEND "SUMMARY: (?<bytes>\\d+) byte\\(s\\) leaked", LEAD_ANY, FORM_TOTAL,
     "====== SUMMARY: 100 byte(s) leaked in 1 allocation(s)"},
    {&ascend_run, "Start memcheck san", "\\[mssanitizer\\] Start memcheck sanitizer on kernel ", LEAD_LABEL, FORM_CHECKED,
     "[mssanitizer] Start memcheck sanitizer on kernel add"},

    {&dr_error, "UNADDRESSABLE ACCESS", DR_ERROR "(?<reason>UNADDRESSABLE ACCESS[a-z ]*)", LEAD_ANY, FORM_FAILURE,
     "Error #1: UNADDRESSABLE ACCESS beyond heap bounds: writing 1 byte(s)"},
    {&dr_error, ": UNINITIALIZED READ", DR_ERROR "(?<reason>UNINITIALIZED READ)", LEAD_ANY, FORM_FAILURE,
     "Error #1: UNINITIALIZED READ: reading register eax"},
    {&dr_error, "INVALID HEAP ARG", DR_ERROR "(?<reason>INVALID HEAP ARGUMENT)", LEAD_ANY, FORM_FAILURE,
     "Error #1: INVALID HEAP ARGUMENT to free 0x1230"},
    {&dr_error, "HANDLE LEAK", DR_ERROR "(?<reason>HANDLE LEAK)", LEAD_ANY, FORM_FAILURE, "Error #1: HANDLE LEAK: KERNEL Handle"},
    {&dr_leak, " direct bytes",
     DR_ERROR "(?:POSSIBLE )?LEAK (?<bytes>\\d+) direct bytes \\S* ?\\+ (?<more_bytes>\\d+) indirect", LEAD_ANY, FORM_FAILURE,
     "Error #1: LEAK 24 direct bytes 0x1000-0x1018 + 8 indirect bytes"},
    {&dr_leak, "Dr.M~~ Error #", "~~Dr\\.M~~ " DR_ERROR "(?:POSSIBLE )?LEAK (?<bytes>\\d+) bytes", LEAD_ANY, FORM_FAILURE,
     "~~Dr.M~~ Error #1: LEAK 24 bytes"},
    {&dr_leaks, " byte(s) of ", "\\b\\d+ total, +(?<bytes>\\d+) byte\\(s\\) of (?:possible )?leak\\(s\\)", LEAD_ANY, FORM_TOTAL,
     "1 unique, 2 total, 64 byte(s) of leak(s)"},
    {&dr_errors, " unique, ",
     "\\b(?<count>\\d+) unique, +\\d+ total (?:un(?:addressable|initialized) access|invalid heap argument|handle leak)\\(",
     LEAD_ANY, FORM_TOTAL, "1 unique, 2 total unaddressable access(es)"},
    {&dr_run, "M~~ Dr. Memory", "~~Dr\\.M~~ Dr\\. Memory version \\d", LEAD_ANY, FORM_OPENING, "~~Dr.M~~ Dr. Memory version 2.6.0"},
    {&dr_run, "results for pid", "^Dr\\. Memory results for pid \\d", LEAD_ANY, FORM_OPENING, "Dr. Memory results for pid 812"},
    {&dr_run, "ERRORS FOUND:", "(?:^|~~ )(?:NO )?ERRORS FOUND:$", LEAD_ANY, FORM_CLOSING, "~~Dr.M~~ NO ERRORS FOUND:"},

    {&msvc_leak, " bytes long.",
     "(?:(?<![^\\s\"'`])(?<file>[A-Za-z]:\\\\[^:]+?|[^\\s(\"'`]++)\\((?<line>\\d+)\\) : )?"
     "\\{\\d+\\} (?:normal|client) block at (?:0x)?[[:xdigit:]]+, (?:subtype \\w+, )?(?<bytes>\\d+) bytes long", LEAD_ANY,
     FORM_FAILURE, "rows.c(12) : {201} normal block at 0x00780E80, 64 bytes long."},

    {&mac_leak, " OF 'ROOT ", "STACK OF \\d+ INSTANCES? OF 'ROOT (?:LEAK|CYCLE): .*':$", LEAD_LABEL, FORM_FAILURE,
     "STACK OF 1 INSTANCE OF 'ROOT LEAK: <malloc in load>':"},
    {&mac_leaks, "total leaked bytes", "Process \\d+: \\d+ leaks? for (?<bytes>\\d+) total leaked bytes", LEAD_LABEL, FORM_TOTAL,
     "Process 812: 1 leak for 64 total leaked bytes."},

    {&miri_error, "error: Undefined Beh",
     "error: Undefined Behavior: (?<reason>[A-Za-z-]+\\b(?: [a-z-]+\\b){0,4})?", LEAD_LABEL, FORM_FATAL,
     "error: Undefined Behavior: memory access failed: alloc12 has been freed"},
    {&miri_leak, "leaked: alloc", "(?:error: memory|The following memory was) leaked: alloc\\d+ \\([^,]+, size: (?<bytes>\\d+)",
     LEAD_LABEL, FORM_FAILURE, "error: memory leaked: alloc12 (Rust heap, size: 24, align: 8)"},

    {&cpputest_error, "ing non-allocated", "(?:^\\s*|" CPPUTEST_QUOTED ")(?<reason>Deallocating non-allocated memory)(?:$|[{|])",
     LEAD_ANY, FORM_FAILURE, "Deallocating non-allocated memory"},
    {&cpputest_error, "/deallocation type", "(?:^\\s*|" CPPUTEST_QUOTED ")(?<reason>Allocation/deallocation type mismatch)(?:$|[{|])",
     LEAD_ANY, FORM_FAILURE, "Allocation/deallocation type mismatch"},
    {&cpputest_error, "out of bounds?)", "(?:^\\s*|" CPPUTEST_QUOTED ")(?<reason>Memory corruption) \\(written out of bounds\\?\\)",
     LEAD_ANY, FORM_FAILURE, "Memory corruption (written out of bounds?)"},
    {&cpputest_leak, ") Leak size: ",
     "Alloc num \\(\\d+\\) Leak size: (?<bytes>\\d+) Allocated at: (?:<unknown>|(?<file>.+?)) and line: (?<line>\\d+)", LEAD_LABEL,
     FORM_FAILURE, "Alloc num (6) Leak size: 24 Allocated at: rows.cpp and line: 12."},
    {&cpputest_leak, "leaks to report", "etc\\. !!!! Too many memory leaks to report", LEAD_ANY, FORM_FAILURE,
     "etc. !!!! Too many memory leaks to report.", "unlisted"},
    {&cpputest_leak, "leak(s) found.", CPPUTEST_QUOTED "Memory leak\\(s\\) found\\.[{|]", LEAD_ANY, FORM_FAILURE,
     "<failure message=\"rows.cpp:7: Memory leak(s) found.{newline}", "unlisted"},
};
/* clang-format on */

const struct form_table checker_forms = {forms, COUNT_OF(forms)};
