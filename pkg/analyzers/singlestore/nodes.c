#include "analyzers/singlestore/nodes.h"

#include "base/folders.h"
#include "base/hash.h"
#include "base/pattern.h"

/* "leaf-2.log.1.gz" has the stem "leaf-2" and the ending ".1.gz". */
struct log_name {
    str stem, ending;
};

static struct log_name log_name_of(str base)
{
    static const str extensions[] = {S_INIT(".log"), S_INIT(".txt"), S_INIT(".out")};
    struct log_name name;

    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (str_cut_last(base, extensions[i], &name.stem, &name.ending) &&
            !(name.ending.len && char_is_letter(*name.ending.ptr)))
            return name;
    }
    return (struct log_name){base};
}

static bool is_side_log(str stem)
{
    return str_eq(stem, S("command")) || str_eq(stem, S("query"));
}

/* "memsql" or "memsql.2", but not "memsql.leaf-2". In tracelogs, "memsql_2" is no other node. */
static bool is_engines_own_name(str stem, bool is_in_tracelogs)
{
    return !stem.len || is_side_log(stem) ||
           (str_take(&stem, S("memsql")) &&
            (!stem.len || is_in_tracelogs || pattern_take(&stem, ".%d%$", NULL)));
}

static bool take_last_folder(str *path, str name)
{
    if (!str_eq(str_base_name(*path), name))
        return false;
    path->len -= name.len;
    str_take_suffix(path, S("/"));
    return true;
}

/*
 * A cluster report has "HOST/memsqlTracelogs/DATA_memsql.log", where DATA tells the nodes of a host
 * apart. Returns DATA, and leaves the rest of the stem.
 */
static str take_data_folder(str *stem, str path)
{
    str folder = {0}, rest;

    if (!str_contains(path, S("memsqlTracelogs/")) ||
        !str_cut_last(*stem, S("_"), &folder, &rest) || !is_engines_own_name(rest, true))
        return (str){0};
    *stem = rest;
    return str_eq(folder, S("memsql")) ? (str){0} : folder;
}

void node_add_path(struct buf *out, const char *log)
{
    struct buf undated = {0};

    folders_add_undated(&undated, str_of(log));

    str path = buf_str(&undated), base = str_base_name(path);
    str folder = str_head(path, path.len - base.len), stem = log_name_of(base).stem;
    str_take_suffix(&folder, S("/"));
    if (!take_last_folder(&folder, S("old")))
        take_last_folder(&folder, S("archive"));

    bool is_in_tracelogs = take_last_folder(&folder, S("tracelogs")) ||
                           take_last_folder(&folder, S("memsqlTracelogs"));
    str data_folder = take_data_folder(&stem, path);
    buf_add(out, folder);
    if (data_folder.len)
        buf_printf(out, "%s%.*s", folder.len ? ":" : "", STR_ARG(data_folder));
    else if (!is_engines_own_name(stem, is_in_tracelogs))
        buf_printf(out, "%s%.*s", folder.len ? "/" : "", STR_ARG(stem));
    else if (!folder.len && !is_in_tracelogs)
        buf_add(out, S("memsql"));
    buf_release(&undated);
}

/* A date in "leaf-2-20260302.log" may be that of its export, so only the engine's name shows it. */
static bool is_rotated(struct log_name name)
{
    str rest = name.stem;

    if (str_starts(name.ending, S(".old")) ||
        (name.ending.len > 1 && char_is_digit(name.ending.ptr[1])))
        return true;
    return pattern_take(&rest, "memsql.%d%$", NULL) || str_starts(name.stem, S("memsql-20")) ||
           str_starts(name.stem, S("memsql_20"));
}

str node_common_folders(str folders, str path)
{
    size_t length = 0;

    for (size_t i = 0; i < MIN(folders.len, path.len) && folders.ptr[i] == path.ptr[i]; i++) {
        if (path.ptr[i] == '/')
            length = i + 1;
    }
    return str_head(path, length);
}

struct observation *node_observation(const struct source *source, const struct tool *tool)
{
    VEC_EACH (struct observation *const, observation, &source->observations) {
        if ((*observation)->tool == tool)
            return *observation;
    }
    return NULL;
}

/* The name leaves out the folders above the node's, which change from night to night. */
void node_observe(struct source *out, const struct tool *tool)
{
    static const char *const common[] = {"tracelogs", "logs", "log", "data", "memsql",
                                         "lib",       "var",  ".",   "..",   NULL};
    struct observation *node = source_observe(out, tool, 1);
    struct log_name name_parts = log_name_of(str_base_name(str_of(out->name)));
    struct buf path = {0};

    take_data_folder(&name_parts.stem, str_of(out->name));
    node_add_path(&path, out->name);

    const char *name = source_text(out, folders_last_own(buf_str(&path), common));
    node->instance = name ? name : "the node";
    node->instance_key = hash_str(1, buf_str(&path));
    node->command = (struct command_name){"memsqld", node->instance};
    node->steps = !is_rotated(name_parts) && !is_side_log(name_parts.stem);
    node->end = END_PASSED;
    node->is_expected_again = true;
    buf_release(&path);
}
