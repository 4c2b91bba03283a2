/* The aborts of allocators and stack protectors. */
#include "analyzers/runtime/forms/table.h"

/* clang-format off */
static const struct family heap = {"The allocator found a corrupt heap", KIND_ERROR,
    "The damage was done earlier. Run it under AddressSanitizer or Valgrind to see where.",
    STACK_PYTHON_CRASH};
static const struct family overflow = {"A buffer overflowed", KIND_ERROR,
    "Run it under AddressSanitizer to see where.", STACK_PYTHON_CRASH};

#define GLIBC_WORDS "(?:invalid|corrupted|double free|unaligned|too many|memory corruption|" \
    "mismatching|chunks in|\\w+ double linked)[\\w ()>-]{0,50}?"
/* Before 2.26, glibc went on with an address. */
#define GLIBC_END "(?:(?=: 0x[0-9a-f]+ \\*\\*\\*)|" END ")"

static const struct form forms[] = {
    {&heap, "free(): ", "(?<reason>free\\(\\): " GLIBC_WORDS ")" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "free(): double free detected in tcache 2"},
    {&heap, "alloc(): ", "(?<reason>(?:m|c|re)alloc\\(\\): " GLIBC_WORDS ")" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "malloc(): corrupted top size"},
    {&heap, "_chunk(): ", "(?<reason>m(?:un|re)map_chunk\\(\\): " GLIBC_WORDS ")" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "munmap_chunk(): invalid pointer"},
    {&heap, "malloc_consolidate(", "(?<reason>malloc_consolidate\\(\\): " GLIBC_WORDS ")" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "malloc_consolidate(): invalid chunk size"},
    {&heap, "(): unaligned ", "(?<reason>(?:tcache_thread_shutdown|int_mallinfo|__malloc_info)\\(\\): " GLIBC_WORDS ")" END,
     LEAD_ANY, FORM_FATAL, "tcache_thread_shutdown(): unaligned tcache chunk detected"},
    {&heap, "free or corruption", "(?<reason>double free or corruption(?: \\([!\\w]+\\))?)" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "double free or corruption (!prev)"},
    {&heap, "vs. prev_size",
     "(?<reason>corrupted size vs\\. prev_size(?: in fastbins| while consolidating)?)" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "corrupted size vs. prev_size"},
    {&heap, "double-linked list", "(?<reason>corrupted double-linked list(?: \\(not small\\))?)" GLIBC_END, LEAD_ANY,
     FORM_FATAL, "corrupted double-linked list"},
    {&heap, "invalid fastbin", "(?<reason>invalid fastbin entry \\(free\\))" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "invalid fastbin entry (free)"},
    {&heap, "malloc.c:", "malloc\\.c:\\d+(?:: | \\()(?:sys|_int_|__libc_|m\\w+map_)\\w+\\)?: (?:Assertion `|assertion failed)",
     LEAD_LABEL, FORM_FATAL, "Fatal glibc error: malloc.c:2599 (sysmalloc): assertion failed: ...", "failed assertion"},
    {&heap, "malloc assertion fail", "Fatal glibc error: malloc assertion failure in ", LEAD_ANY, FORM_FATAL,
     "Fatal glibc error: malloc assertion failure in sysmalloc: ...", "failed assertion"},
    {&heap, ") malloc: ",
     "\\) malloc: (?:\\*\\*\\* error for object 0x\\w+: )?(?<reason>pointer being \\w+'?d was not allocated|[Dd]ouble free"
     "|[Ii]ncorrect checksum for freed object|Heap corruption detected)", LEAD_ANY, FORM_FATAL,
     "rows(812,0x1f0) malloc: *** error for object 0x6000: pointer being freed was not allocated"},
    {&heap, "break adjusted to", "(?<reason>break adjusted to free malloc space)" GLIBC_END, LEAD_ANY, FORM_FATAL,
     "break adjusted to free malloc space"},
    {&heap, "Scudo ERROR: ",
     "Scudo ERROR: (?<reason>corrupted chunk header|invalid chunk state|misaligned pointer|race on chunk header"
     "|allocation type mismatch|invalid sized delete)", LEAD_ANY, FORM_FATAL,
     "Scudo ERROR: invalid chunk state when deallocating address 0x7b10"},
    {&heap, "to free invalid pointer", "tcmalloc\\.cc:\\d+\\] (?<reason>Attempt to free invalid pointer)", LEAD_ANY, FORM_FATAL,
     "src/tcmalloc.cc:333] Attempt to free invalid pointer 0x5600"},
    {&heap, "CORRUPTION DETECTED: ", "HEAP CORRUPTION DETECTED: (?<reason>\\w+ \\w+ block) ?\\(#\\d+\\) at 0x", LEAD_LABEL,
     FORM_FAILURE, "HEAP CORRUPTION DETECTED: after Normal block (#152) at 0x00ED6040."},

    {&overflow, " detected ***",
     "\\*\\*\\* (?<reason>stack smashing|buffer overflow) detected \\*\\*\\*(?:: |\\s*$)", LEAD_ANY, FORM_FATAL,
     "*** stack smashing detected ***: terminated"},
    {&overflow, "longjmp causes", "\\*\\*\\* longjmp causes uninitialized stack frame \\*\\*\\*", LEAD_ANY, FORM_FATAL,
     "*** longjmp causes uninitialized stack frame ***: terminated", "longjmp to a frame that has returned"},
    {&overflow, "FD_SETSIZE on fd_set", "\\*\\*\\* bit out of range 0 - FD_SETSIZE on fd_set \\*\\*\\*", LEAD_ANY, FORM_FATAL,
     "*** bit out of range 0 - FD_SETSIZE on fd_set ***: terminated", "fd_set"},
    {&overflow, "stack corruption det", "stack corruption detected \\(-fstack-protector\\)", LEAD_LABEL, FORM_FATAL,
     "F libc    : stack corruption detected (-fstack-protector)", "stack smashing"},
};
/* clang-format on */

const struct form_table corruption_forms = {forms, COUNT_OF(forms)};
