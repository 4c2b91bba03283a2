#include "record/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <libiberty/demangle.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"

struct span {
    uint64_t start, end;
    const char *name; /* Of a symbol. */
    Dwarf_Off entry;  /* Of a unit or a function. */
};

struct spans {
    VEC(struct span) list;
};

struct debug_info {
    const char *path;
    struct arena *arena;
    Elf *elf;
    Dwarf *dwarf;
    bool is_stripped;
    struct spans symbols, units;
    VEC(struct spans) functions; /* Of each unit that was asked for. */
    struct map by_unit;
};

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    /* Of the names of one function, the last is found: "strdup", and not "__strdup". */
    return a->name && b->name ? COMPARE(strlen(b->name), strlen(a->name))
                              : COMPARE(b->entry, a->entry);
}

static const struct span *span_at(const struct spans *spans, uint64_t address)
{
    size_t low = 0, high = spans->list.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (spans->list.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < spans->list.items[low - 1].end ? &spans->list.items[low - 1] : NULL;
}

static void add_symbols(struct debug_info *info)
{
    GElf_Shdr header;
    GElf_Sym symbol;

    info->is_stripped = true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(info->elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        info->is_stripped &= header.sh_type != SHT_SYMTAB;

        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(info->elf, header.sh_link, symbol.st_name);

            if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
                vec_push(&info->symbols.list,
                         (struct span){symbol.st_value, symbol.st_value + symbol.st_size, name});
        }
    }
    vec_sort(&info->symbols.list, by_start);
}

/* Code that the linker dropped keeps its entries, at address 0. */
static void add_ranges(struct spans *spans, Dwarf_Die *entry)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (start > 1 && start < end)
            vec_push(&spans->list, (struct span){start, end, NULL, dwarf_dieoffset(entry)});
    }
}

struct debug_info *debug_info_open(const char *path, struct arena *arena)
{
    struct debug_info *info = alloc_zeroed(1, sizeof *info);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf_Die unit;

    *info = (struct debug_info){path, arena};
    if (fd < 0)
        return info;
    elf_version(EV_CURRENT);
    info->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    /* A run may have more programs than a process may have descriptors. */
    elf_cntl(info->elf, ELF_C_FDREAD);
    close(fd);
    if (!info->elf)
        return info;
    add_symbols(info);
    info->dwarf = dwarf_begin_elf(info->elf, DWARF_C_READ, NULL);
    for (Dwarf_CU *each = NULL;
         info->dwarf && !dwarf_get_units(info->dwarf, each, &each, NULL, NULL, &unit, NULL);)
        add_ranges(&info->units, &unit);
    vec_sort(&info->units.list, by_start);
    return info;
}

bool debug_info_is_stripped(const struct debug_info *info)
{
    return info->is_stripped;
}

static void add_functions(struct spans *functions, Dwarf_Die *parent)
{
    Dwarf_Die entry;

    for (int end = dwarf_child(parent, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);

        if (tag == DW_TAG_subprogram)
            add_ranges(functions, &entry);
        if (tag != DW_TAG_inlined_subroutine && !dwarf_hasattr(&entry, DW_AT_declaration))
            add_functions(functions, &entry);
    }
}

static const struct spans *functions_of(struct debug_info *info, Dwarf_Die *unit)
{
    size_t index = map_intern(&info->by_unit, dwarf_dieoffset(unit), info->functions.count);

    if (index == info->functions.count) {
        vec_push(&info->functions, (struct spans){0});
        add_functions(vec_last(&info->functions), unit);
        vec_sort(&vec_last(&info->functions)->list, by_start);
    }
    return &info->functions.items[index];
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;

    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

/* The compiler's copies of a function, "parse.cold" and "parse() [clone .isra.0]", are that
 * function. */
static const char *keep_name(const struct debug_info *info, const char *name)
{
    char *plain = name ? cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI) : NULL;
    str text = str_of(plain ? plain : name);

    str_cut(text, plain ? S(" [clone ") : S("."), &text, NULL);
    name = text.len ? text_clean(info->arena, text) : NULL;
    free(plain);
    return name;
}

/* A file's name may be relative to where the compiler ran: "/src/build" and "../a.c" give
 * "/src/a.c". */
static const char *keep_file(const struct debug_info *info, Dwarf_Die *unit, const char *file)
{
    str folder = str_of(text_of(unit, DW_AT_comp_dir)), rest = str_of(file);

    if (!file)
        return NULL;
    if (*file == '/' || !str_starts(folder, S("/")))
        return text_clean(info->arena, rest);
    while (str_take(&rest, S("./")) ||
           (folder.len && str_take(&rest, S("../")) && str_cut_last(folder, S("/"), &folder, NULL)))
        continue;
    return text_format(info->arena, "%.*s/%.*s", STR_ARG(folder), STR_ARG(rest));
}

/*
 * Adds the calls that were inlined into `scope` at the address, innermost first. `frame` has the
 * file and line within the innermost, and is left with those within the scope.
 */
static void add_inlined(const struct debug_info *info, Dwarf_Die *unit, Dwarf_Die *scope,
                        uint64_t address, struct frame *frame, struct frames *frames)
{
    Dwarf_Die entry;
    Dwarf_Files *files;
    int end = dwarf_child(scope, &entry);

    while (!end && dwarf_haspc(&entry, address) <= 0)
        end = dwarf_siblingof(&entry, &entry);
    if (end)
        return;
    add_inlined(info, unit, &entry, address, frame, frames);
    if (dwarf_tag(&entry) != DW_TAG_inlined_subroutine || dwarf_getsrcfiles(unit, &files, NULL))
        return;

    const char *name = text_of(&entry, DW_AT_linkage_name);
    frame->function = keep_name(info, name ? name : dwarf_diename(&entry));
    vec_push(&frames->list, *frame);
    frame->file =
        keep_file(info, unit, dwarf_filesrc(files, number_of(&entry, DW_AT_call_file), NULL, NULL));
    frame->line = (int64_t)number_of(&entry, DW_AT_call_line);
}

void debug_info_find(struct debug_info *info, uint64_t address, struct frames *frames)
{
    const struct span *symbol = span_at(&info->symbols, address),
                      *span = span_at(&info->units, address);
    struct frame frame = {.module = info->path};
    Dwarf_Die unit, function;

    if (span && dwarf_offdie(info->dwarf, span->entry, &unit)) {
        Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
        int line = 0;

        dwarf_lineno(row, &line);
        frame.file = keep_file(info, &unit, dwarf_linesrc(row, NULL, NULL));
        frame.line = line;
        span = span_at(functions_of(info, &unit), address);
        if (span && dwarf_offdie(info->dwarf, span->entry, &function))
            add_inlined(info, &unit, &function, address, &frame, frames);
    }
    frame.function = keep_name(info, symbol ? symbol->name : NULL);
    vec_push(&frames->list, frame);
}

void debug_info_close(struct debug_info *info)
{
    VEC_EACH (struct spans, functions, &info->functions)
        vec_release(&functions->list);
    vec_release(&info->functions);
    map_release(&info->by_unit);
    vec_release(&info->symbols.list);
    vec_release(&info->units.list);
    dwarf_end(info->dwarf);
    elf_end(info->elf);
    free(info);
}
