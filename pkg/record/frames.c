#include "record/frames.h"

#include "base/hash.h"
#include "record/history.h"

#define OWN_MODULE MAP_ABSENT

/* The frames of one address. */
struct address {
    size_t first, end;
};

static size_t module_at(struct frame_table *table, str path)
{
    size_t index = map_intern(&table->by_path, hash_quickly(0, path), table->modules.count);

    if (index == table->modules.count)
        vec_push(&table->modules,
                 debug_info_open(arena_str(&table->arena, path).ptr, &table->arena));
    return index;
}

static void add_address(struct frame_table *table, size_t module, uint64_t offset)
{
    size_t index = map_intern(&table->by_address, hash_int(module, offset), table->addresses.count);

    if (index == table->addresses.count) {
        size_t first = table->frames.list.count;

        debug_info_find(table->modules.items[module], offset, &table->frames);
        vec_push(&table->addresses, (struct address){first, table->frames.list.count});
    }
    for (size_t i = table->addresses.items[index].first; i < table->addresses.items[index].end; i++)
        vec_push(&table->stack, i);
}

void frames_take_modules(struct frame_table *table, str *fields)
{
    table->of_event.count = 0;
    for (uint64_t count = field_number(fields); count && fields->len; count--) {
        str path = str_of(field_text(fields));
        bool is_own = str_contains(path, S("/" LIBRARY_FOLDER "/")) ||
                      str_starts(str_base_name(path), S("liblsan.so"));

        vec_push(&table->of_event, is_own ? OWN_MODULE : module_at(table, path));
    }
}

void frames_take_stack(struct frame_table *table, str *fields)
{
    table->stack.count = 0;
    for (uint64_t depth = field_number(fields); depth && fields->len; depth--) {
        uint64_t module = field_number(fields), returns_to = field_number(fields);

        /* The call is the instruction before the one that it returns to. */
        if (module < table->of_event.count && table->of_event.items[module] != OWN_MODULE)
            add_address(table, table->of_event.items[module], returns_to - 1);
    }
}

void frames_skip_stack(str *fields)
{
    uint64_t depth = field_number(fields);

    *fields = str_skip(*fields, depth * 2 * sizeof(uint64_t));
}

void frames_find(struct frame_table *table, str module, uint64_t offset)
{
    table->stack.count = 0;
    add_address(table, module_at(table, module), offset);
}

bool frames_is_stripped(struct frame_table *table, str module)
{
    size_t index = module_at(table, module);

    return debug_info_is_stripped(table->modules.items[index]);
}

void frames_release(struct frame_table *table)
{
    VEC_EACH (struct debug_info *const, module, &table->modules)
        debug_info_close(*module);
    vec_release(&table->modules);
    vec_release(&table->addresses);
    vec_release(&table->frames.list);
    vec_release(&table->of_event);
    vec_release(&table->stack);
    map_release(&table->by_path);
    map_release(&table->by_address);
    arena_release(&table->arena);
}
