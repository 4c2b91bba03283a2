#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "../support/support.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/json_stream.h"
#include "base/pattern.h"

static void test_sizes(void **state)
{
    static const struct {
        const char *text;
        int64_t bytes;
    } cases[] = {{"4,096", 4096},      {"12kB", 12288},
                 {"1.5 MiB", 1572864}, {"2 gb", 2 * GIB},
                 {"7 blocks", 7},      {"9999999 PiB", NUMBER_OVERFLOW},
                 {"MiB", NUMBER_NONE}, {"99999999999999999999", NUMBER_OVERFLOW}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        str text = str_of(cases[i].text);
        int64_t bytes = NUMBER_NONE;

        units_take_bytes(&text, &bytes);
        assert_int_equal(bytes, cases[i].bytes);
    }
    assert_string_equal(units_bytes(1280).text, "1.25 KiB");
    assert_string_equal(units_count(-1234567).text, "-1,234,567");
}

static void test_globs(void **state)
{
    static const struct {
        const char *glob, *name;
        bool matches;
    } cases[] = {{"*.log", "a/b.log", true},
                 {"a/*.log", "a/b/c.log", false},
                 {"**/a/*.log", "a/b.log", true},
                 {"**/stress/**", "n.tar/stress/x/y", true},
                 {"**/stress/**", "distress/x", false},
                 {"b?.[lx]og", "a/b1.log", true}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(glob_match(cases[i].glob, cases[i].name), cases[i].matches);
}

static void test_patterns(void **state)
{
    str text = S("x: size  1,024 at 0xff (ld (lto)) end"), name;
    int64_t size;
    uint64_t address;

    (void)state;
    assert_false(pattern_take(&text, "size %g", &size));
    assert_true(pattern_find(&text, "size %g at 0x%x (%s) end%$", &size, &address, &name));
    assert_true(size == 1024 && address == 255 && str_eq(name, S("ld (lto)")));
}

/* Baselines store these. */
static void test_hashes_never_change(void **state)
{
    (void)state;
    assert_int_equal(hash_int(hash_str(1, S("memgate")), 2), 0x710e4aac8e997766U);
}

static void test_cleaning_twice_changes_nothing(void **state)
{
    struct arena arena = {0};
    uint64_t seed = 1;
    char bytes[5000];

    (void)state;
    assert_string_equal(text_clean(&arena, S("a\tb\033\xFF\xC3\xA9")), "a b\uFFFD\uFFFD\u00E9");
    for (int round = 0; round < 300; round++) {
        size_t length = support_random(&seed, sizeof bytes);

        for (size_t i = 0; i < length; i++)
            bytes[i] = (char)support_random(&seed, 256);

        const char *once = text_clean(&arena, (str){bytes, length});
        assert_string_equal(text_clean(&arena, str_of(once)), once);
        assert_in_range(strlen(once), 0, TEXT_LONGEST_BYTES);
    }
    arena_release(&arena);
}

static void test_fixed_numbers_are_those_of_printf(void **state)
{
    struct buf text = {0};
    uint64_t seed = 2;
    char expected[64];

    (void)state;
    for (int round = 0; round < 20000; round++) {
        double value = ((double)support_random(&seed, 2000000) - 1000) / 800;

        snprintf(expected, sizeof expected, "%.*f", round % 5, value);
        text.len = 0;
        buf_add_fixed(&text, value, round % 5);
        assert_string_equal(buf_cstr(&text), expected);
    }
    buf_release(&text);
}

static void test_digits_are_read_as_strtoull_reads_them(void **state)
{
    static const char alphabet[] = "0123456789012345678901234567899afAF/:@G`g \xB1\xFF";
    uint64_t seed = 4, hex = 0;
    int64_t decimal = 0;

    (void)state;
    for (int round = 0; round < 100000; round++) {
        char bytes[20] = {0}, *end;
        size_t length = 1 + support_random(&seed, sizeof bytes - 2);

        for (size_t i = 0; i < length; i++)
            bytes[i] = alphabet[support_random(&seed, i ? sizeof alphabet - 1 : 10)];

        str text = {bytes, length};
        assert_true(number_take(&text, &decimal));
        assert_int_equal(decimal, strtoull(bytes, &end, 10));
        assert_ptr_equal(text.ptr, end);
        text = (str){bytes, length};

        uint64_t expected = strtoull(bytes, &end, 16);
        assert_int_equal(number_take_hex(&text, &hex), end - bytes <= 16);
        assert_true(end - bytes > 16 || (hex == expected && text.ptr == end));
    }
}

static void test_a_map_agrees_with_an_array(void **state)
{
    enum { KEYS = 200 };
    size_t expected[KEYS];
    struct map map = {0};
    uint64_t seed = 3;

    (void)state;
    memset(expected, 0xFF, sizeof expected);
    for (size_t round = 0; round < 50000; round++) {
        uint64_t key = support_random(&seed, KEYS);

        assert_int_equal(map_get(&map, key << 22), expected[key]);
        if (support_random(&seed, 2)) {
            map_put(&map, key << 22, expected[key] = round);
        } else {
            assert_int_equal(map_remove(&map, key << 22), expected[key]);
            expected[key] = MAP_ABSENT;
        }
    }
    map_release(&map);
}

static bool add_length(void *total, const struct json *value)
{
    *(size_t *)total += value->text.len;
    return true;
}

/* Were the text read from its start for each piece, this would take hours. */
static void test_long_json_texts_in_small_pieces(void **state)
{
    enum { TEXT_BYTES = 2 << 20, PIECE_BYTES = 3 };
    static const struct json_route routes[] = {{"[]", add_length}, {0}};
    struct buf json = {0};
    struct error err;

    (void)state;
    buf_add(&json, S("[\"a\", \""));
    buf_add_repeated(&json, 'x', TEXT_BYTES);
    buf_add(&json, S("\\n\", \"bc\"]"));
    for (size_t cut = 0; cut < 2; cut++) {
        size_t total = 0;
        struct json_stream *stream = json_stream_open(routes, &total, JSON_ONE_VALUE);

        for (str rest = {json.ptr, json.len - cut}; rest.len; rest = str_skip(rest, PIECE_BYTES))
            assert_true(json_stream_feed(stream, str_head(rest, PIECE_BYTES), &err));
        assert_int_equal(json_stream_close(stream, &err), !cut);
        assert_int_equal(total, TEXT_BYTES + 4);
    }
    buf_release(&json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sizes),
        cmocka_unit_test(test_globs),
        cmocka_unit_test(test_patterns),
        cmocka_unit_test(test_hashes_never_change),
        cmocka_unit_test(test_cleaning_twice_changes_nothing),
        cmocka_unit_test(test_fixed_numbers_are_those_of_printf),
        cmocka_unit_test(test_digits_are_read_as_strtoull_reads_them),
        cmocka_unit_test(test_a_map_agrees_with_an_array),
        cmocka_unit_test(test_long_json_texts_in_small_pieces),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
