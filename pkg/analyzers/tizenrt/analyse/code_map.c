#include "analyzers/tizenrt/analyse/code_map.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/pattern.h"

struct loading {
    struct placement placement;
    int64_t first_boot, last_boot;
};

struct logged_call {
    uint64_t return_address;
    int64_t boot;
    bool is_blamed;
};

const char *address_text(uint64_t address, struct arena *arena)
{
    return text_format(arena, "0x%08" PRIx64, address);
}

/* A heap's first and last node have such an owner. */
static bool is_code(uint64_t address)
{
    return address && address != 0xdead && address != 0xdeaddead;
}

static void add_loading(struct code_map *code, str name, uint64_t start, uint64_t size,
                        int64_t boot, struct source *out)
{
    enum { MOST_LOADINGS = 1024 };
    uint64_t key = hash_int(hash_str(start, name), size);
    size_t index = map_get(&code->loading_index, key);

    if (index != MAP_ABSENT) {
        code->loadings.items[index].last_boot = boot;
    } else if (name.len && code->loadings.count < MOST_LOADINGS) {
        map_put(&code->loading_index, key, code->loadings.count);
        vec_push(&code->loadings,
                 (struct loading){{source_text(out, name), start, size}, boot, boot});
    }
}

/* "[app1] Text Addr : 0xe6a8030, Text Size : 700416" and "Commit Hash: 798b782" */
bool code_map_read(struct code_map *code, str text, int64_t boot, struct source *out)
{
    str name, commit = str_trim(text);
    uint64_t start;
    int64_t size;

    /* A log may start under the firmware that is about to be replaced, so the last one counts. */
    if (code->symbols && str_take(&commit, S("Commit Hash: ")) &&
        !str_eq(str_of(code->commit), commit))
        code->commit = source_text(out, commit);
    if (!str_cut(text, S("] Text Addr :"), &name, &text) ||
        !str_cut_last(name, S("["), NULL, &name) ||
        !pattern_take(&text, " 0x%x, Text Size : %g", &start, &size))
        return false;
    add_loading(code, name, start, (uint64_t)size, boot, out);
    return true;
}

void code_map_note_call(struct code_map *code, uint64_t return_address, int64_t boot,
                        bool is_blamed)
{
    if (!code->symbols || !is_code(return_address))
        return;

    size_t index = map_intern(&code->call_index, return_address, code->calls.count);
    if (index == code->calls.count)
        vec_push(&code->calls, (struct logged_call){return_address, boot});
    code->calls.items[index].is_blamed |= is_blamed;
}

/* That of the same boot if the log has it; a binary is mostly loaded to the same place. */
static const struct placement *placement_of(const struct code_map *code, uint64_t address,
                                            int64_t boot)
{
    const struct placement *found = NULL;

    VEC_EACH (const struct loading, loading, &code->loadings) {
        if (address - loading->placement.start < loading->placement.size &&
            (!found || (loading->first_boot <= boot && boot <= loading->last_boot)))
            found = &loading->placement;
    }
    return found;
}

struct call_counts {
    int64_t calls, misses, blamed_misses;
};

static struct call_counts count_calls(const struct code_map *code, size_t file)
{
    struct call_counts counts = {0};

    VEC_EACH (const struct logged_call, call, &code->calls) {
        enum call_fit fit = symbols_fit_call(code->symbols, file, call->return_address,
                                             placement_of(code, call->return_address, call->boot));

        counts.calls += fit != CALL_UNKNOWN;
        counts.misses += fit == CALL_ABSENT;
        counts.blamed_misses += fit == CALL_ABSENT && call->is_blamed;
    }
    return counts;
}

/* Returns how the log contradicts the file, or NULL. */
static const char *contradiction(const struct code_map *code, size_t file,
                                 struct call_counts counts, struct source *out)
{
    /* A serial line garbles a digit now and then. So one miss among fits, or a few owners among
     * many, prove nothing. */
    enum { CALLS_FOR_ONE_MISS = 8 };
    bool is_lone_miss = counts.misses == 1 && counts.calls > 1;

    if (!is_lone_miss &&
        (counts.blamed_misses > 1 || counts.misses * CALLS_FOR_ONE_MISS > counts.calls))
        return source_format(out, "it has no call at %" PRId64 " of %" PRId64 " logged caller%s",
                             counts.misses, counts.calls, text_plural(counts.calls));
    VEC_EACH (const struct loading, loading, &code->loadings) {
        if (!symbols_fit_size(code->symbols, file, &loading->placement))
            return source_format(out, "its code does not have the Text Size of %s, %" PRIu64,
                                 loading->placement.name, loading->placement.size);
    }
    if (code->commit && symbols_has_text(code->symbols, file, "Commit Hash: %s\n") &&
        !symbols_has_text(code->symbols, file, code->commit))
        return source_format(out, "it is not of commit %s", code->commit);
    return NULL;
}

bool code_map_check_build(struct code_map *code, struct source *out)
{
    bool all_fit = true;

    for (size_t file = 0; code->symbols && file < symbols_file_count(code->symbols); file++) {
        struct call_counts counts = count_calls(code, file);
        const char *reason = contradiction(code, file, counts, out);
        bool is_usable = counts.calls && !counts.misses;

        if (!reason)
            continue;
        all_fit = false;
        code->other_builds |= (uint64_t)!is_usable << file;
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "%s is of another build than this log: %s. Its names %s; give --symbols "
                       "the ELF of the build that ran",
                       symbols_path(code->symbols, file), reason,
                       is_usable ? "may be wrong" : "were not used");
    }
    return all_fit;
}

void code_map_trace(const struct code_map *code, uint64_t address, int64_t boot,
                    struct trace *trace)
{
    if (code->symbols && is_code(address))
        symbols_trace(code->symbols, ~code->other_builds, address,
                      placement_of(code, address, boot), trace);
}

static struct code_site look_up(const struct code_map *code, uint64_t address, int64_t boot,
                                const struct placement *placement, struct source *out)
{
    struct trace trace = {0};
    struct code_site site = {0};

    code_map_trace(code, address, boot, &trace);
    if (trace.frames.count) {
        const struct frame *frame = trace.frames.items;

        site.text = site.function = source_text(out, str_of(frame->function));
        if (site.function && frame->file)
            site.text = source_format(out, "%s (%s:%" PRId64 ")", site.function,
                                      str_base_name(str_of(frame->file)).ptr, frame->line);
    } else if (placement) {
        site.text =
            source_format(out, "%s+0x%" PRIx64, placement->name, address - placement->start);
    }
    trace_release(&trace);
    return site;
}

struct code_site code_map_site(struct code_map *code, uint64_t address, int64_t boot,
                               struct source *out)
{
    const struct placement *placement = placement_of(code, address, boot);
    size_t index =
        map_intern(&code->site_index, hash_int((uintptr_t)placement, address), code->sites.count);

    if (index == code->sites.count)
        vec_push(&code->sites, look_up(code, address, boot, placement, out));
    return code->sites.items[index];
}

const char *code_map_advice(const struct code_map *code)
{
    if (!code->symbols)
        return "Give --symbols to name the function, and to tell such findings apart by it.";
    if (code->other_builds)
        return "To name the function, use the ELF of the build that ran.";
    return "None of the given ELF files has a function at that address; add the one of the binary "
           "that runs there.";
}

void code_map_release(struct code_map *code)
{
    vec_release(&code->loadings);
    vec_release(&code->calls);
    vec_release(&code->sites);
    map_release(&code->loading_index);
    map_release(&code->call_index);
    map_release(&code->site_index);
}
