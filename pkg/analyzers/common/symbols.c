#include "analyzers/common/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <pthread.h>

#include "base/pattern.h"

struct image {
    char *path;
    Dwfl *session;
    Dwfl_Module *module;
    bool is_relocatable, is_placed;
    uint64_t placed_at;
    /* In libdw's addresses, which are the linker's plus `bias`. */
    uint64_t bias, text_start;
};

struct symbols {
    VEC(struct image) images;
    pthread_mutex_t lock; /* libdw fills its caches without one. */
};

/* The standard search may ask a debuginfod server; only the given files are to be read. */
static int find_no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    *found = NULL;
    return -1;
}

static bool find_text(struct image *image)
{
    Elf *elf = dwfl_module_getelf(image->module, &image->bias);
    bool has_text = false;
    GElf_Ehdr header;
    GElf_Shdr section;

    if (!elf || !gelf_getehdr(elf, &header))
        return false;
    image->is_relocatable = header.e_type == ET_REL;
    for (Elf_Scn *it = NULL; (it = elf_nextscn(elf, it)) && gelf_getshdr(it, &section);) {
        uint64_t start = section.sh_addr + image->bias;

        if (section.sh_flags & SHF_EXECINSTR && (!has_text || start < image->text_start)) {
            image->text_start = start;
            has_text = true;
        }
    }
    return has_text;
}

static bool open_image(struct image *image, str argument, struct error *err)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_other_file,
                                             .section_address = dwfl_offline_section_address};
    str path, address;

    if (str_cut_last(argument, S("@"), &path, &address)) {
        str_take(&address, S("0x"));
        image->is_placed = pattern_take(&address, "%x%$", &image->placed_at);
    }
    image->path = alloc_format("%.*s", STR_ARG(image->is_placed ? path : argument));
    image->session = alloc_checked(dwfl_begin(&callbacks));
    image->module = dwfl_report_offline(image->session, "", image->path, -1);
    if (!image->module || dwfl_report_end(image->session, NULL, NULL) != 0)
        return error_set(err, "--symbols %s: %s", image->path, dwfl_errmsg(-1));
    if (!find_text(image) || dwfl_module_getsymtab(image->module) <= 1)
        return error_set(err, "--symbols %s: it has no symbols for code; give the unstripped file",
                         image->path);
    return true;
}

struct symbols *symbols_open(const char *const *arguments, size_t count, struct error *err)
{
    struct symbols *symbols = alloc_zeroed(1, sizeof *symbols);

    pthread_mutex_init(&symbols->lock, NULL);
    for (size_t i = 0; i < count; i++) {
        vec_push(&symbols->images, (struct image){0});
        if (!open_image(vec_last(&symbols->images), str_of(arguments[i]), err)) {
            symbols_close(symbols);
            return NULL;
        }
    }
    return symbols;
}

static bool is_named(const struct image *image, const struct placement *placement)
{
    str rest = str_base_name(str_of(image->path));

    return placement && str_take(&rest, str_of(placement->name)) &&
           (!rest.len || !(char_is_letter(*rest.ptr) || char_is_digit(*rest.ptr)));
}

static str line_file(Dwarf_Die *unit, Dwarf_Word index)
{
    Dwarf_Files *files;

    return str_of(dwarf_getsrcfiles(unit, &files, NULL) ? NULL
                                                        : dwarf_filesrc(files, index, NULL, NULL));
}

static Dwarf_Word attribute_of(Dwarf_Die *scope, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;

    dwarf_formudata(dwarf_attr(scope, name, &attribute), &value);
    return value;
}

/* libdw looks only in .debug_aranges, which clang does not write. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t at, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, at, bias);

    if (unit && dwarf_haspc(unit, at - *bias) > 0)
        return unit;
    unit = NULL;
    while ((unit = dwfl_module_nextcu(module, unit, bias)) && dwarf_haspc(unit, at - *bias) <= 0)
        continue;
    return unit;
}

static void add_frames(const struct image *image, uint64_t at, const char *symbol,
                       struct trace *trace)
{
    str module = str_base_name(str_of(image->path));
    Dwarf_Addr bias;
    Dwarf_Die *unit = unit_at(image->module, at, &bias), *inner = NULL, *scopes = NULL;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, at - bias) : NULL;
    str file = str_of(dwarf_linesrc(row, NULL, NULL));
    int line = 0, depth = 0;

    dwarf_lineno(row, &line);
    if (unit && dwarf_getscopes(unit, at - bias, &inner) > 0)
        depth = dwarf_getscopes_die(inner, &scopes);
    for (int i = 0; i < depth; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        trace_add(trace, str_of(dwarf_diename(&scopes[i])), file, line, module);
        file = line_file(unit, attribute_of(&scopes[i], DW_AT_call_file));
        line = (int)attribute_of(&scopes[i], DW_AT_call_line);
    }
    trace_add(trace, str_of(symbol), file, line, module);
    free(inner);
    free(scopes);
}

static bool trace_at(const struct image *image, uint64_t at, struct trace *trace)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(image->module, at, &offset, &symbol, NULL, NULL, NULL);

    if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || offset >= symbol.st_size)
        return false;
    /* The call is the instruction before the one that it returns to. */
    add_frames(image, at - (offset > 0), name, trace);
    return true;
}

static bool trace_in(const struct image *image, uint64_t address, const struct placement *placement,
                     struct trace *trace)
{
    if (image->is_placed)
        return trace_at(image, address - image->placed_at + image->text_start, trace);
    /* A kernel, or an app that runs in place, is linked to where it runs. */
    if (!image->is_relocatable && trace_at(image, address + image->bias, trace))
        return true;
    return is_named(image, placement) &&
           trace_at(image, address - placement->start + image->text_start, trace);
}

void symbols_trace(struct symbols *symbols, uint64_t address, const struct placement *placement,
                   struct trace *trace)
{
    const uint64_t thumb_bit = 1;

    pthread_mutex_lock(&symbols->lock);
    VEC_EACH (const struct image, image, &symbols->images) {
        if (trace_in(image, address & ~thumb_bit, placement, trace))
            break;
    }
    pthread_mutex_unlock(&symbols->lock);
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    VEC_EACH (struct image, image, &symbols->images) {
        dwfl_end(image->session);
        free(image->path);
    }
    vec_release(&symbols->images);
    pthread_mutex_destroy(&symbols->lock);
    free(symbols);
}
