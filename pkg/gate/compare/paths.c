#include "gate/compare/paths.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"

enum { DIGITS_OF_A_FRAME = 8 };

/* The usual names of test code, and of the frameworks that call it. */
static const char *const test_folders[] = {"test",      "tests",    "testing",
                                           "testsuite", "unittest", "unittests"};
static const char *const test_files[] = {
    "test.*",       "tests.*",         "test[_-]*",    "tests[_-]*",    "*[_-]test.*",
    "*[_-]tests.*", "*[_-]unittest.*", "*[a-z]Test.*", "*[a-z]Tests.*", "Test[A-Z]*"};
static const char *const test_functions[] = {"main",
                                             "test_*",
                                             "*_test",
                                             "*::test_*",
                                             "*::tests::*",
                                             "tests::*",
                                             "*TestBody",
                                             "*::test_method",
                                             "testing::*",
                                             "Catch::*",
                                             "*CATCH2_INTERNAL_TEST*",
                                             "*C_A_T_C_H*",
                                             "doctest::*",
                                             "*DOCTEST_ANON*",
                                             "test::*",
                                             "boost::*",
                                             "Unity*",
                                             "greatest_*",
                                             "munit_*",
                                             "utest_*",
                                             "srunner_*",
                                             "tcase_*",
                                             "Utest*",
                                             "_cmocka_*",
                                             "cmocka_*"};

struct path_cache {
    const struct policy *policy;
    struct arena *kept;
    struct interned texts;
    VEC(const char *) paths;
    struct map by_callers; /* Into `paths`. */
    struct map test_names; /* By a function and a file: their test_sign. */
};

struct path_cache *path_cache_create(const struct policy *policy, struct arena *kept)
{
    struct path_cache *cache = alloc_zeroed(1, sizeof *cache);

    *cache = (struct path_cache){policy, kept};
    return cache;
}

void path_cache_destroy(struct path_cache *cache)
{
    intern_release(&cache->texts);
    vec_release(&cache->paths);
    map_release(&cache->by_callers);
    map_release(&cache->test_names);
    free(cache);
}

static const char *file_name(const char *file)
{
    const char *name = file ? file : "";

    for (const char *at = name; *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    return name;
}

static bool matches_any(const char *const *globs, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++) {
        if (!fnmatch(globs[i], name, 0))
            return true;
    }
    return false;
}

static bool is_named_by_policy(const struct policy *policy, const struct frame *frame)
{
    VEC_EACH (const struct policy_glob, glob, &policy->test_code) {
        if (policy_glob_matches(glob, frame->function))
            return true;
        /* "checks/" and a star name that folder, wherever the checkout lies. */
        for (const char *rest = frame->file; rest;) {
            const char *slash = strchr(rest, '/');

            if (policy_glob_matches(glob, rest))
                return true;
            rest = slash ? slash + 1 : NULL;
        }
    }
    return false;
}

/* The folders that the project's files share. A checkout may itself lie below "tests". */
static str root_of(struct stack callers)
{
    str root = str_of(callers.frames->file);

    root.len -= strlen(file_name(callers.frames->file));
    for (size_t i = 1; i < callers.frame_count; i++) {
        const char *file = callers.frames[i].file;
        size_t shared = 0;

        for (size_t k = 0; file && k < root.len && file[k] == root.ptr[k]; k++)
            shared = file[k] == '/' || file[k] == '\\' ? k + 1 : shared;
        root.len = shared > 1 ? shared : root.len;
    }
    return root;
}

static bool is_in_test_folder(const char *file, str root)
{
    str rest = str_of(file);

    str_take(&rest, root);
    for (size_t end = 0; end < rest.len; end++) {
        if (rest.ptr[end] != '/' && rest.ptr[end] != '\\')
            continue;

        /* Its last word counts, as in "api_test" and "unit-tests". */
        str word = str_head(rest, end);
        str_cut_last(word, S("_"), NULL, &word);
        str_cut_last(word, S("-"), NULL, &word);
        for (size_t i = 0; i < COUNT_OF(test_folders); i++) {
            if (str_eq_nocase(word, str_of(test_folders[i])))
                return true;
        }
        rest = str_skip(rest, end + 1);
        end = SIZE_MAX;
    }
    return false;
}

enum test_sign { NO_SIGN, USUAL_NAME, SURE_SIGN };

static enum test_sign sign_of(struct path_cache *cache, const struct frame *frame, str root)
{
    /* The pool keeps each name once. */
    uint64_t key = hash_int((uintptr_t)frame->function, (uintptr_t)frame->file);
    size_t sign = map_get(&cache->test_names, key);

    if (sign == MAP_ABSENT) {
        bool is_usual = matches_any(test_functions, COUNT_OF(test_functions), frame->function) ||
                        matches_any(test_files, COUNT_OF(test_files), file_name(frame->file));

        sign = is_named_by_policy(cache->policy, frame) ? SURE_SIGN
               : is_usual                               ? USUAL_NAME
                                                        : NO_SIGN;
        map_put(&cache->test_names, key, sign);
    }
    return is_in_test_folder(frame->file, root) ? SURE_SIGN : (enum test_sign)sign;
}

/* Only a frame with a file can have been inlined, and so have lost its scope. */
static uint32_t frame_key(const struct frame *frame)
{
    str function = str_of(frame->function);

    if (frame->file)
        str_cut_last(function, S("::"), NULL, &function);
    return (uint32_t)hash_str(hash_str(0, function), str_of(file_name(frame->file)));
}

/*
 * A folder or the policy is a sure sign of test code, and the path ends where such code calls the
 * project. A library may have the usual names too, so they count only at the outer end of a stack
 * whose tests show no sure sign. A stack that is all test code is its own path.
 */
static size_t length_of(struct path_cache *cache, struct stack callers)
{
    str root = root_of(callers);
    size_t first = 0, end;

    while (first < callers.frame_count && sign_of(cache, &callers.frames[first], root) == SURE_SIGN)
        first++;
    for (end = first; end < callers.frame_count; end++) {
        if (sign_of(cache, &callers.frames[end], root) == SURE_SIGN &&
            !str_eq(str_of(callers.frames[end].function), S("main")))
            return end;
    }
    while (end > first && sign_of(cache, &callers.frames[end - 1], root))
        end--;
    return end > first ? end : callers.frame_count;
}

static const char *make_path(struct path_cache *cache, const struct cause *cause)
{
    size_t length = length_of(cache, cause->callers), last_folded = 0;
    bool is_cut = cause->is_stack_cut && length == cause->callers.frame_count;
    VEC(uint32_t) keys = {0};
    struct buf text = {0};

    for (size_t i = 0; i < length; i++) {
        uint32_t key = frame_key(&cause->callers.frames[i]);
        size_t at = 0;

        while (at < keys.count && keys.items[at] != key)
            at++;
        /* A function that comes again closes a recursion, which is folded into it. */
        if (at < keys.count)
            keys.count = last_folded = at + 1;
        else
            vec_push(&keys, key);
    }
    /* What follows a recursion in a stack that is cut may be its next round. */
    for (size_t i = 0; i < (is_cut && last_folded ? last_folded : keys.count); i++) {
        for (int digit = DIGITS_OF_A_FRAME; digit--;)
            buf_add_char(&text, "0123456789abcdef"[keys.items[i] >> 4 * digit & 0xF]);
    }
    buf_add(&text, is_cut ? S("+") : S(""));

    const char *path = intern_text(&cache->texts, cache->kept, buf_str(&text));
    buf_release(&text);
    vec_release(&keys);
    return path;
}

const char *path_of(struct path_cache *cache, const struct cause *cause)
{
    if (!cause->callers.frame_count || cause->kind == KIND_NOTE || cause->kind == KIND_OOM)
        return NULL;

    size_t index =
        map_intern(&cache->by_callers, (uintptr_t)cause->callers.frames + cause->is_stack_cut,
                   cache->paths.count);
    if (index >= cache->paths.count)
        vec_push(&cache->paths, make_path(cache, cause));
    return cache->paths.items[index];
}

bool path_is_cut(const char *path)
{
    return strchr(path, '+') != NULL;
}

bool paths_agree(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b || *a == '+' || *b == '+';
}

struct stack path_parting(struct path_cache *cache, const struct cause *cause,
                          struct names accepted)
{
    const char *path = accepted.count ? path_of(cache, cause) : NULL;
    size_t shared = 0, first = 0;

    for (size_t i = 0; path && i < accepted.count; i++) {
        size_t same = 0;

        if (paths_agree(path, accepted.items[i]))
            return (struct stack){0};
        while (path[same] == accepted.items[i][same])
            same++;
        shared = MAX(shared, same - same % DIGITS_OF_A_FRAME);
    }
    if (!path)
        return (struct stack){0};

    size_t end = MIN(length_of(cache, cause->callers) + 1, cause->callers.frame_count);
    for (char key[DIGITS_OF_A_FRAME + 1]; first + 1 < end; first++) {
        snprintf(key, sizeof key, "%08" PRIx32, frame_key(&cause->callers.frames[first]));
        if (!strncmp(key, path + shared, DIGITS_OF_A_FRAME))
            break;
    }
    return (struct stack){.frames = cause->callers.frames + first, .frame_count = end - first};
}
