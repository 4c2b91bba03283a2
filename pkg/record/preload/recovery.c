/* Such a build reports through functions whose names end in "_noabort". */
#include "record/preload/recovery.h"

#include <link.h>
#include <sys/auxv.h>

#include "record/preload/system.h"

#define REPORTER(name)                                                                             \
    extern const char name[] __asm__("__asan_report_" #name "_noabort") __attribute__((weak))
REPORTER(load1);
REPORTER(load4);
REPORTER(load8);
REPORTER(store8);

/* Where a direct call at this address goes, or NULL. */
static const char *callee_at(const char *code)
{
    int32_t word;

#ifdef __x86_64__
    if (*code != '\xe8')
        return NULL;
    memcpy(&word, code + 1, sizeof word);
    return code + 5 + word;
#else
    if ((uintptr_t)code % 4 || (code[3] & 0xfc) != 0x94)
        return NULL;
    memcpy(&word, code, sizeof word);
    return code + ((int32_t)((uint32_t)word << 6) >> 4);
#endif
}

/* clang links the runtime into the program, so only a call shows which functions are used. */
static bool calls_reporter(const char *code, const char *end)
{
    for (; code + sizeof(uint64_t) < end; code++) {
        const char *callee = callee_at(code);

        if (callee && (callee == load1 || callee == load4 || callee == load8 || callee == store8))
            return true;
    }
    return false;
}

static bool imports_reporter(const ElfW(Dyn) * entry, uintptr_t bias)
{
    const char *names = NULL;
    size_t size = 0;

    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = (const char *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < bias ? bias : 0));
        if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    for (size_t at = 0; names && at < size; at += strlen(names + at) + 1) {
        if (text_after(names + at, "__asan_") && strstr(names + at, "_noabort"))
            return true;
    }
    return false;
}

bool program_can_recover(void)
{
    const ElfW(Phdr) *parts = (const void *)getauxval(AT_PHDR);
    const struct link_map *program = _r_debug.r_map;

    for (size_t i = 0; i < getauxval(AT_PHNUM); i++) {
        const char *start = (const char *)(program->l_addr + parts[i].p_vaddr);

        if (parts[i].p_type == PT_LOAD && (uintptr_t)load1 - (uintptr_t)start < parts[i].p_filesz)
            return calls_reporter(start, start + parts[i].p_filesz);
    }
    return imports_reporter(program->l_ld, program->l_addr);
}
