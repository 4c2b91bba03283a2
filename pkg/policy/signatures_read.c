#include "policy/signatures_read.h"

#include "base/nearest.h"
#include "base/regex.h"
#include "base/text.h"

enum { MOST_SIGNATURES = 1000, LONGEST_TEXT = 1000 };

static bool read_kind(struct yaml_reader *yaml, const yaml_node_t *node, enum finding_kind *kind)
{
    str name;

    if (!yaml_text(yaml, node, &name))
        return false;

    int index = (int)nearest_pick(name, finding_kind_names, KIND_COUNT, "kind", yaml->err);
    *kind = (enum finding_kind)MAX(index, 0);
    return index >= 0 || yaml_blame(yaml, node);
}

/* Logs are split at line ends and lose their colour codes first, so these could never match. */
static bool read_one_line(struct yaml_reader *yaml, const yaml_node_t *node, str *text)
{
    if (!yaml_text(yaml, node, text))
        return false;
    /* Blanks inside quotes are meant. */
    *text = (str){(const char *)node->data.scalar.value, node->data.scalar.length};
    str_take_suffix(text, S("\n"));
    for (size_t i = 0; i < text->len; i++) {
        if ((unsigned char)text->ptr[i] < ' ' && text->ptr[i] != '\t')
            return yaml_fail(yaml, node,
                             "this holds a line break or a control character, which no line "
                             "does; put backslashes in single quotes");
    }
    return true;
}

static bool read_pattern(struct yaml_reader *yaml, const yaml_node_t *node, struct arena *arena,
                         const char **pattern)
{
    str text;

    if (!read_one_line(yaml, node, &text))
        return false;
    *pattern = arena_str(arena, text).ptr;

    struct regex *regex = regex_compile(*pattern, yaml->err);
    bool compiles = regex;
    regex_destroy(regex);
    return compiles || error_prefix(yaml->err, "bad pattern") || yaml_blame(yaml, node);
}

static bool read_signature(struct yaml_reader *yaml, yaml_node_t *node, struct arena *arena,
                           struct signature *signature)
{
    enum { TITLE, KIND, TEXT, PATTERN, ADVICE, KEYS };
    static const char *const keys[KEYS] = {"title", "kind", "text", "pattern", "advice"};
    yaml_node_t *field[KEYS];
    str title, text, advice = {0};

    if (!yaml_fields(yaml, node, keys, KEYS, "key", field))
        return false;
    if (!field[TITLE] || !field[KIND] || !field[TEXT])
        return yaml_fail(yaml, node, "a signature needs a 'title', a 'kind' and a 'text'");
    if (!yaml_text(yaml, field[TITLE], &title) || !read_kind(yaml, field[KIND], &signature->kind) ||
        !read_one_line(yaml, field[TEXT], &text) ||
        (field[PATTERN] && !read_pattern(yaml, field[PATTERN], arena, &signature->pattern)) ||
        (field[ADVICE] && !yaml_text(yaml, field[ADVICE], &advice)))
        return false;
    if (text.len < TRIGGER_SHORTEST || text.len > LONGEST_TEXT)
        return yaml_fail(yaml, field[TEXT], "a signature's 'text' has %d to %d bytes",
                         TRIGGER_SHORTEST, LONGEST_TEXT);
    signature->title = text_clean(arena, title);
    signature->text = arena_str(arena, text).ptr;
    signature->advice = advice.len ? text_clean(arena, advice) : NULL;
    return true;
}

bool signatures_read(struct yaml_reader *yaml, yaml_node_t *list, struct arena *arena,
                     struct settings *settings)
{
    size_t count = yaml_item_count(list);

    if (count > MOST_SIGNATURES)
        return yaml_fail(yaml, list, "there are more than %d signatures; join some by a 'pattern'",
                         MOST_SIGNATURES);

    struct signature *signatures = arena_new(arena, struct signature, count);
    for (size_t i = 0; i < count; i++) {
        if (!read_signature(yaml, yaml_item(yaml, list, i), arena, &signatures[i]))
            return false;
    }
    settings->signatures = signatures;
    settings->signature_count = count;
    return true;
}
