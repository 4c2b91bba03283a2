#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analyzers/common/function_name.h"
#include "analyzers/common/trace.h"

static void names_lose_what_a_build_changes(void **state)
{
    static const struct {
        const char *symbol, *scoped, *bare;
    } cases[] = {
        {"parse", "parse", "parse"},
        {"grow.isra.0", "grow", "grow"},
        {"grow.constprop.3.part.1", "grow", "grow"},
        {"grow.cold+0x1c/0x80 [ext4]", "grow", "grow"},
        {"grow.llvm.8734", "grow", "grow"},
        {"nested.1234", "nested", "nested"},
        {"fopen@@GLIBC_2.2.5", "fopen", "fopen"},
        {"Pool::grow(unsigned long) [clone .isra.0]", "Pool::grow", "grow"},
        {"Pool::name[abi:cxx11]() const", "Pool::name", "name"},
        {"Pool<int, 4>::~Pool()", "Pool::~Pool", "~Pool"},
        {"std::map<int, int>* make<std::pair<int, int> >(int)", "make", "make"},
        {"unsigned long (anonymous namespace)::hash(char const*)", "hash", "hash"},
        {"db::(anonymous namespace)::open(int)", "db::open", "open"},
        {"decltype ({parm#1}->get()) db::call<F>(F&)", "db::call", "call"},
        {"main::{lambda(int)#2}::operator()(int) const", "main::{lambda}::operator()",
         "operator()"},
        {"A::f() const::{lambda()#1}::operator()()", "A::f::{lambda}::operator()", "operator()"},
        {"main::$_3::operator()() const", "main::$_::operator()", "operator()"},
        {"operator()<int>", "operator()", "operator()"},
        {"Key::operator<(Key const&) const", "Key::operator<", "operator<"},
        {"Log& operator<< <int>(Log&, int)", "operator<<", "operator<<"},
        {"operator<<<int>", "operator<<", "operator<<"},
        {"operator new[](unsigned long)", "operator new[]", "operator new[]"},
        {"cache::fill::h1f2e3d4c5b6a7988", "cache::fill", "fill"},
        {"cache::fill::{{closure}}::h1f2e3d4c5b6a7988", "cache::fill::{closure}", "{closure}"},
        {"cache::fill::{closure#1}", "cache::fill::{closure}", "{closure}"},
        {"<cache::Store<T> as core::clone::Clone>::clone", "cache::Store::clone", "clone"},
        {"cache::fill::<u8>", "cache::fill", "fill"},
        {"_ZN5cache4fill17h1f2e3d4c5b6a7988E", "_ZN5cache4fill", "_ZN5cache4fill"},
        {"store.(*Cache).Put.func2", "store.Cache.Put.func", "store.Cache.Put.func"},
        {"app.Job.lambda$run$12", "app.Job.lambda$run$", "app.Job.lambda$run$"},
        {"app.Job$$Lambda$14/0x0000000800.run", "app.Job", "app.Job"},
        {"app.Job.<init>", "app.Job.<init>", "app.Job.<init>"},
        {"app.part.Job.run", "app.part.Job.run", "app.part.Job.run"},
        {"DOCTEST_ANON_FUNC_14()", "DOCTEST_ANON_FUNC_", "DOCTEST_ANON_FUNC_"},
        {"CATCH2_INTERNAL_TEST_8::test()", "CATCH2_INTERNAL_TEST_::test", "test"},
        {"____C_A_T_C_H____T_E_S_T____2", "____C_A_T_C_H____T_E_S_T____",
         "____C_A_T_C_H____T_E_S_T____"},
        {"test_sha_256", "test_sha_256", "test_sha_256"},
        {"<module>", "<module>", "<module>"},
        {"(below main)", "(below main)", "(below main)"},
        {"???", "", ""},
        {"0x0402c1d5", "", ""},
    };
    struct arena arena = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        str symbol = str_of(cases[i].symbol);
        struct function_name name = function_name_of(&arena, symbol);

        assert_string_equal(name.scoped.ptr, cases[i].scoped);
        assert_string_equal(name.bare.ptr, cases[i].bare);
        for (size_t len = 0; len < symbol.len; len++)
            assert_true(function_name_of(&arena, str_head(symbol, len)).scoped.len <= len);
    }
    arena_release(&arena);
}

struct verdict {
    struct cause cause;
    struct figure place;
};

/* Frames are "function|file|module", with semicolons between them. */
static struct verdict attribute(const char *frames, uint64_t seed)
{
    static const char *const wrappers[] = {"pool_*", "Arena::take", NULL};
    struct verdict verdict = {.cause.fingerprint = seed};
    struct trace trace = {0};

    for (str rest = str_of(frames); rest.len;) {
        str module = str_take_field(&rest, ';');
        str function = str_take_field(&module, '|'), file = str_take_field(&module, '|');

        trace_add(&trace, function, file, (int64_t)rest.len, module);
    }

    str place = str_of(trace_attribute(&trace, wrappers, &verdict.cause));
    for (size_t i = 0; i < place.len; i++)
        verdict.place.text[i] = place.ptr[i];
    trace_release(&trace);
    return verdict;
}

static void the_first_project_frame_is_responsible(void **state)
{
    static const struct {
        const char *frames, *place;
        bool is_coarse;
    } cases[] = {
        {"malloc|vg_replace_malloc.c;strdup|strdup.c;xstrdup|util.c;load|a.c", "load"},
        {"__interceptor_malloc||libasan.so.8;pool_get|p.c;Arena::take(int)|p.cc;load|a.c", "load"},
        {"operator new(unsigned long);allocate|new_allocator.h;_M_grow|x.h;A::f()|a.cc", "A::f"},
        {"malloc;js_malloc|m.c;js_strndup|m.c;js_strdup|m.c;load|a.c", "load"},
        {"realloc;dbRealloc|m.c;load|a.c;js_malloc|m.c", "load"},
        {"malloc;js_malloc|m.c", "js_malloc"},
        {"__interceptor_memcpy;js_strdup|m.c;load|a.c", "js_strdup"},
        {"free;list_free|m.c;load|a.c", "list_free"},
        {"open|open64.c;load|a.c", "load"},
        {"step||libunwind.dylib:arm64e;objc_release||libobjc.A.dylib:arm64e;load||t:arm64", "load"},
        {"_Construct|C:\\Program Files\\VS\\VC\\Tools\\MSVC\\14\\include\\xutility;load|a.c",
         "load"},
        {"malloc;insert|src/hashtable.h;load|a.c", "insert"},
        {"malloc;||/usr/lib/libxml2.so.2;xmlNewDoc||/usr/lib/libxml2.so.2;load|a.c", "load"},
        {"kmemleak_alloc;kmalloc_trace;probe.cold;do_one_initcall", "probe"},
        {"__rust_alloc;alloc::raw_vec::finish_grow;push|/rustc/1f/vec/mod.rs;app::fill",
         "app::fill"},
        {"_call_impl|/v/site-packages/torch/nn/module.py;clone|/v/site-packages/app/a.py", "clone"},
        {"run|/usr/lib/python3.11/threading.py;step|train.py", "step"},
        {"java.util.Arrays.copyOf|Arrays.java;app.Job.run|Job.java", "app.Job.run"},
        {"runtime.mallocgc|malloc.go;main.fill|main.go", "main.fill"},
        {"push|node:internal/streams;fill|app.js", "fill"},
        {"calloc;_dl_allocate_tls|dl-tls.c", "_dl_allocate_tls"},
        {"||/lib/libasan.so.8;||/b/parser-1f2e3d4c5b6a7988;||/lib/libc.so.6", "parser", true},
        {"malloc;||/opt/libfoo.so.1.2", "libfoo.so", true},
        {"malloc;???", "malloc", true},
        {"???", "", true},
        {"", "", true},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct verdict verdict = attribute(cases[i].frames, 1);

        assert_string_equal(verdict.place.text, cases[i].place);
        assert_int_equal(verdict.cause.is_coarse, cases[i].is_coarse);
        assert_false(verdict.cause.is_coarse && verdict.cause.site);
    }
}

static void fingerprints_survive_builds_and_tell_causes_apart(void **state)
{
    enum likeness { SAME, MOVED, OTHER };
    static const struct {
        const char *before, *after;
        enum likeness likeness;
    } cases[] = {
        {"A::f(int)|/x/a.cc;main|/x/m.cc;_start", "f|C:\\y\\a.cc;main|m.cc;||/b/test", SAME},
        {"f|a.c;g|a.c", "f.part.0|a.c;f|a.c;g|a.c", SAME},
        {"f|a.c;g|a.c;h|a.c;i|a.c", "f|a.c;g|a.c;h|a.c;j|a.c", SAME},
        {"x||/lib/libz.so.1;open||/lib/libz.so.1;f|a.c", "open||/lib/libz.so.2;f|a.c", SAME},
        {"||/a/libfoo-1.2.so", "||/b/libfoo-1.3.so;||/b/libfoo-1.3.so", SAME},
        {"f|a.c;g|a.c", "f|a.c;h|a.c", MOVED},
        {"malloc;js_malloc|m.c;f|a.c", "malloc;f|a.c", OTHER},
        {"f|a.c", "g|a.c", OTHER},
        {"main|a.c", "main|b.c", OTHER},
        {"A::init()||/b/test", "B::init()||/b/test", OTHER},
        {"open||/lib/libz.so.1;f|a.c", "read||/lib/libz.so.1;f|a.c", OTHER},
        {"||/b/one", "||/b/two", OTHER},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cause before = attribute(cases[i].before, 1).cause;
        struct cause after = attribute(cases[i].after, 1).cause;
        enum likeness moved = before.site && before.site == after.site ? MOVED : OTHER;

        assert_int_equal(before.fingerprint == after.fingerprint ? SAME : moved, cases[i].likeness);
    }
    assert_true(attribute("f|a.c", 1).cause.site != attribute("f|a.c", 2).cause.site);
}

static void callers_are_the_projects_frames_up_to_the_start(void **state)
{
    static const struct {
        const char *functions, *callers;
        bool is_cut;
    } cases[] = {
        {"malloc js_malloc A::f(int) A::f(char) qsort g main outer", "js_malloc A::f g main ",
         false},
        {"malloc f start_thread clone", "f ", false},
        {"malloc f g", "f g ", true},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace trace = {0};
        struct cause cause = {0};
        struct buf callers = {0};

        for (str rest = str_of(cases[i].functions); rest.len;)
            trace_add(&trace, str_take_word(&rest), S("src/a.c"), 1, S(""));
        trace_attribute(&trace, NULL, &cause);
        for (size_t at = 0; at < cause.callers.frame_count; at++)
            buf_printf(&callers, "%s ", cause.callers.frames[at].function);
        assert_string_equal(buf_cstr(&callers), cases[i].callers);
        assert_int_equal(cause.is_stack_cut, cases[i].is_cut);
        buf_release(&callers);
        trace_release(&trace);
    }
}

static void a_stack_past_the_limit_is_a_problem(void **state)
{
    struct source *source = source_create(S("log"), NULL);
    struct trace trace = {0};

    (void)state;
    for (int line = 1; line <= TRACE_DEEPEST; line++)
        trace_add(&trace, S("f"), S("a.c"), line, S(""));
    trace_check_depth(&trace, source, 1);
    assert_int_equal(source->problems.count, 0);
    trace_add(&trace, S("f"), S("a.c"), 0, S(""));
    trace_check_depth(&trace, source, 1);
    assert_int_equal(source->problems.count, 1);
    assert_int_equal(source->problems.items[0].kind, PROBLEM_LIMIT);
    trace_reverse(&trace);
    assert_int_equal(trace.frames.items[0].line, TRACE_DEEPEST);
    trace_release(&trace);
    source_destroy(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_what_a_build_changes),
        cmocka_unit_test(the_first_project_frame_is_responsible),
        cmocka_unit_test(fingerprints_survive_builds_and_tell_causes_apart),
        cmocka_unit_test(callers_are_the_projects_frames_up_to_the_start),
        cmocka_unit_test(a_stack_past_the_limit_is_a_problem),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
