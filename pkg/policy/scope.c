#include "policy/scope.h"

#include <fnmatch.h>

#include "base/glob.h"
#include "base/text.h"

const struct scope everything;

struct policy_glob policy_glob_of(const char *text)
{
    struct policy_glob glob = {text};

    /* Slashes and dots are left out, because "./" and "**" may stand for nothing. */
    for (const char *at = text; at && *at && *at != '[' && *at != '\\'; at += !!*at) {
        size_t length = strcspn(at, "*?[\\/.!");

        if (length > glob.literal.len)
            glob.literal = (str){at, length};
        at += length;
        if (*at == '[' || *at == '\\')
            break;
    }
    return glob;
}

static bool may_match(const struct policy_glob *glob, const char *name)
{
    return !glob->literal.len || str_contains(str_of(name), glob->literal);
}

bool policy_glob_matches(const struct policy_glob *glob, const char *name)
{
    return !glob->text || (name && may_match(glob, name) && fnmatch(glob->text, name, 0) == 0);
}

bool scope_has_source(const struct scope *scope, const char *name)
{
    const struct policy_glob *glob = &scope->sources;

    return !glob->text || (may_match(glob, name) && glob_match(glob->text, name));
}

/* Tests have names such as "test_parse[utf8]", which users paste as they are. */
static bool names(const struct policy_glob *glob, const char *name)
{
    return name && (!strcmp(glob->text, name) || policy_glob_matches(glob, name));
}

bool scope_has_subject(const struct scope *scope, const char *name, const char *other_name)
{
    for (size_t i = scope->subject_glob_count; i--;) {
        struct policy_glob glob = scope->subject_globs[i];
        bool leaves_out = *glob.text == '!';

        glob.text += leaves_out;
        if (names(&glob, name) || names(&glob, other_name))
            return !leaves_out;
    }
    /* A list that begins by leaving some out begins with all. */
    return !scope->subject_glob_count || *scope->subject_globs->text == '!';
}

const char *scope_text(struct arena *arena, const struct scope *scope)
{
    const char *sources = scope->sources.text, *subjects = scope->subjects;

    return text_format(arena, "%s%s%s%s", subjects ? " of " : "", subjects ? subjects : "",
                       sources ? " in " : "", sources ? sources : "");
}
