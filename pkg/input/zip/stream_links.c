#include "input/zip/stream_links.h"

#include "base/hash.h"
#include "input/zip/directory.h"

enum { LONGEST_TARGET = 4096 };

void zip_links_note_member(struct zip_links *zip, str name, str data)
{
    if (!data.len || data.len > LONGEST_TARGET || memchr(data.ptr, '\n', data.len))
        return;
    map_put(&zip->by_name, hash_str(0, name), zip->targets.count);
    vec_push(&zip->targets, arena_str(&zip->arena, data));
}

void zip_links_note_directory(struct zip_links *zip, str bytes)
{
    if (zip->targets.count && zip->directory.len < ZIP_LONGEST_DIRECTORY_BYTES)
        buf_add(&zip->directory, bytes);
}

void zip_links_finish(struct zip_links *zip, struct links *links)
{
    for (str rest = buf_str(&zip->directory), name; zip_take_link(&rest, &name);) {
        size_t index = map_get(&zip->by_name, hash_str(0, name));

        if (index != MAP_ABSENT)
            links_add_link(links, name, zip->targets.items[index]);
    }
    arena_release(&zip->arena);
    vec_release(&zip->targets);
    map_release(&zip->by_name);
    buf_release(&zip->directory);
}
