#include "base/glob.h"

#include <fnmatch.h>

#include "base/buf.h"

static const char *next_part(const char *part)
{
    const char *slash = strchr(part, '/');

    return slash ? slash + 1 : NULL;
}

static str part_at(const char *part)
{
    return (str){part, strcspn(part, "/")};
}

static bool part_matches(const char *glob, const char *name)
{
    struct buf both = {0};
    str pattern = part_at(glob);

    buf_reserve(&both, strlen(glob) + strlen(name) + 1);
    buf_add(&both, pattern);
    buf_add_char(&both, '\0');
    buf_add(&both, part_at(name));
    buf_cstr(&both);
    bool matches = fnmatch(both.ptr, both.ptr + pattern.len + 1, 0) == 0;
    buf_release(&both);
    return matches;
}

bool glob_match(const char *glob, const char *name)
{
    if (!strchr(glob, '/'))
        return fnmatch(glob, str_base_name(str_of(name)).ptr, 0) == 0;
    while (str_starts(str_of(glob), S("./")))
        glob += 2;

    /* Only the latest `**` ever needs to take more folders, so time stays polynomial. */
    const char *retry_glob = NULL, *retry_name = NULL;
    while (glob || name) {
        if (glob && (!*glob || str_eq(part_at(glob), S("**")))) {
            glob = retry_glob = next_part(glob);
            retry_name = name;
        } else if (glob && name && part_matches(glob, name)) {
            glob = next_part(glob);
            name = next_part(name);
        } else if (retry_name) {
            glob = retry_glob;
            name = retry_name = next_part(retry_name);
        } else {
            return false;
        }
    }
    return true;
}
