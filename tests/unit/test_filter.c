/* The filter against a plain search, with seeded triggers of every length. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../support/support.h"
#include "scan/filter.h"

enum { TRIGGERS = 300, LONGEST_TRIGGER = 24, SHORT_TEXT = 200, LONG_TEXT = 5000 };

static void fill(char *text, size_t length, uint64_t *seed)
{
    static const char alphabet[] = "aAbB=]\xC3 \t";

    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[support_random(seed, sizeof alphabet - 1)];
}

static size_t count_plainly(str text, str trigger)
{
    size_t count = 0;

    for (size_t at = 0; at < text.len; at++)
        count += str_eq_nocase(str_head(str_skip(text, at), trigger.len), trigger);
    return count;
}

static void test_finds_what_a_plain_search_finds(void **state)
{
    static char literals[TRIGGERS][LONGEST_TRIGGER + 1];
    const char *triggers[TRIGGERS + 1] = {0};
    const struct analyzer analyzer = {.triggers = triggers}, *analyzers[] = {&analyzer};
    struct hits hits = {0};
    uint64_t seed = 1;

    (void)state;
    for (size_t i = 0; i < TRIGGERS; i++) {
        fill(literals[i], TRIGGER_SHORTEST + i % (LONGEST_TRIGGER - TRIGGER_SHORTEST), &seed);
        triggers[i] = literals[i];
    }

    struct filter *filter = filter_create(analyzers, 1, NULL);
    for (size_t round = 0; round < 3 * TRIGGERS; round++) {
        str planted = str_of(triggers[round % TRIGGERS]);
        size_t spare = support_random(&seed, round % 16 ? SHORT_TEXT : LONG_TEXT),
               counts[TRIGGERS] = {0};
        size_t places[] = {0, spare, support_random(&seed, spare + 1)};
        char *bytes = alloc_zeroed(planted.len + spare, 1);
        str text = {bytes, planted.len + spare};

        fill(bytes, text.len, &seed);
        memcpy(bytes + places[round / TRIGGERS], planted.ptr, planted.len);
        filter_find(filter, text, &hits);
        VEC_EACH (const struct hit, hit, &hits.list) {
            assert_true(hit == hits.list.items || hit[-1].offset <= hit->offset);
            counts[hit->trigger]++;
        }
        for (size_t i = 0; i < TRIGGERS; i++)
            assert_int_equal(counts[i], count_plainly(text, str_of(triggers[i])));
        free(bytes);
    }
    vec_release(&hits.list);
    filter_destroy(filter);
}

static void test_finds_a_short_trigger_at_every_place_among_tabs(void **state)
{
    enum { LENGTH = 700 };
    const struct analyzer analyzer = {.triggers = (const char *const[]){"FAIL\t", NULL}};
    const struct analyzer *analyzers[] = {&analyzer};
    struct filter *filter = filter_create(analyzers, 1, NULL);
    struct hits hits = {0};
    str planted = S("fAiL\t");
    char bytes[LENGTH];

    (void)state;
    for (size_t at = 0; at + planted.len <= LENGTH; at++) {
        memset(bytes, '\t', LENGTH);
        memcpy(bytes + at, planted.ptr, planted.len);
        filter_find(filter, (str){bytes, LENGTH}, &hits);
        assert_int_equal(hits.list.count, 1);
        assert_in_range(hits.list.items[0].offset, at, at + planted.len - 1);
    }
    vec_release(&hits.list);
    filter_destroy(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_finds_what_a_plain_search_finds),
        cmocka_unit_test(test_finds_a_short_trigger_at_every_place_among_tabs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
