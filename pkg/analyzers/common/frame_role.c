#include "analyzers/common/frame_role.h"

#include <fnmatch.h>

/* In these lists a star at the end, or at both ends, stands for any text. */
/* clang-format off */
static const char *const allocator_functions[] = {
    /* C and C++ */
    "malloc", "calloc", "realloc", "reallocarray", "free", "cfree", "memalign", "posix_memalign",
    "aligned_alloc", "valloc", "pvalloc", "strdup", "strndup", "wcsdup", "__strdup", "__strndup",
    "operator new*", "operator delete*", "_Znw*", "_Zna*", "_Zdl*", "_Zda*", "xmalloc", "xcalloc",
    "xrealloc", "xstrdup", "xstrndup", "xzalloc", "g_malloc*", "g_realloc*", "g_try_malloc*",
    "g_strdup", "g_strndup", "g_slice_alloc*", "je_malloc", "je_calloc", "je_realloc", "tc_malloc",
    "tc_calloc", "tc_realloc", "tc_new*", "mi_malloc*",
    /* Sanitizers and Valgrind */
    "__interceptor_*", "___interceptor_*", "__asan*", "__lsan*", "__msan*", "__hwasan*",
    "__tsan*", "__ubsan*", "fuzzer::Print*", "fuzzer::MallocHook", "fuzzer::Fuzzer::HandleMalloc",
    "fuzzer::Fuzzer::Crash*", "fuzzer::Fuzzer::Alarm*", "fuzzer::Fuzzer::Exit*",
    "fuzzer::Fuzzer::Static*", "__sanitizer*", "__wrap_malloc", "__wrap_calloc", "__wrap_realloc", "wrap_malloc",
    "wrap_calloc", "wrap_realloc", "wrap_free", "_vgr*", "_vgw*",
    /* Linux */
    "kmemleak_*", "create_object", "__create_object", "slab_alloc*", "slab_post_alloc_hook",
    "kmem_cache_alloc*", "kmem_cache_zalloc", "__kmem_cache_alloc*", "kmalloc*", "__kmalloc*",
    "___kmalloc*", "__do_kmalloc*", "kzalloc*", "kcalloc*", "krealloc*", "__do_krealloc",
    "kvmalloc*", "__kvmalloc*", "kvzalloc*", "kvcalloc*", "kstrdup*", "kstrndup", "kmemdup*",
    "kasprintf", "kvasprintf*", "memdup_user*", "vmalloc*", "__vmalloc*", "vzalloc*", "pcpu_alloc*",
    "__alloc_percpu*", "alloc_pages*", "__alloc_pages*", "__get_free_pages*", "devm_kmalloc",
    "devm_kzalloc", "__alloc_skb", "alloc_skb", "__netdev_alloc_skb", "__napi_alloc_skb", "kfree",
    "kvfree", "kmem_cache_free*", "slab_free*", "__kmem_cache_free", "save_stack*", "____kasan_*",
    /* TizenRT */
    "zalloc", "mm_malloc", "mm_zalloc", "mm_calloc", "mm_realloc", "mm_memalign", "kmm_malloc",
    "kmm_zalloc", "kmm_calloc", "kmm_realloc", "kmm_memalign",
    /* Rust and Python */
    "__rust_*", "__rdl_*", "__rg_*", "__rustc::*", "alloc::alloc::*", "PyMem_*", "_PyMem_*",
    "PyObject_Malloc", "_PyObject_Malloc", "_PyObject_Realloc", "_PyObject_Calloc",
    /* Ruby */
    "ruby_xmalloc*", "ruby_xcalloc*", "ruby_xrealloc*", "ruby_sized_xrealloc*", "objspace_xmalloc*",
    "objspace_xcalloc", "objspace_xrealloc", "rb_gc_impl_malloc", "rb_gc_impl_calloc",
    "rb_gc_impl_realloc", "rb_data_typed_object_zalloc",
    NULL};

static const char *const allocator_files[] = {
    "vg_replace_*", "*libsanitizer/*", "*compiler-rt/*", "asan_interceptors*", "asan_malloc_*",
    "sanitizer_common_*", "rtld-malloc.h", "hg_intercepts.c", "drd_*", "*/alloc_replace.c*",
    "*\\alloc_replace.c*", "*drmemory/replace.c*", "*drmemory\\replace.c*",
    NULL};

static const char *const allocator_modules[] = {
    "vgpreload_*", "libasan.*", "liblsan.*", "libhwasan.*", "libclang_rt.*", "libjemalloc*",
    "libtsan.*", "libubsan.*", "libtcmalloc*", "libmimalloc*", "libascend_leaks*", "libleaks_*",
    NULL};

static const char *const runtime_functions[] = {
    /* Start-up and threads */
    "(below main)", "_start", "__libc_*", "start_thread", "clone", "clone3", "__clone*",
    "thread_start", "_pthread_*", "__pthread_*", "pthread_create*", "pthread_once",
    "pthread_mutex_*", "pthread_cond_*", "pthread_rwlock_*", "pthread_join", "__gthread_*",
    "allocate_stack", "allocate_dtv", "call_init", "__static_initialization_and_destruction*",
    "__run_exit_handlers", "exit",
    /* The C library, which Valgrind's text names without its module */
    "__GI_*", "_IO_*", "_dl_*", "_dlerror_run", "dlopen*", "dl_open_worker*", "_nl_*", "__nss_*",
    "__cxa_*", "__isoc99_*", "__isoc23_*", "fopen", "fopen64", "fdopen", "__fopen_internal",
    "popen", "opendir", "fdopendir", "__alloc_dir", "opendir_tail", "scandir", "getline",
    "getdelim", "__getdelim", "realpath", "getcwd", "setenv", "__add_to_environ", "setlocale",
    "getaddrinfo", "gaih_inet", "asprintf", "vasprintf", "__vasprintf*", "__asprintf*", "printf",
    "fprintf", "sprintf", "snprintf", "vprintf", "vfprintf", "vsprintf", "vsnprintf", "__vfprintf*",
    "__vsnprintf*", "__vsprintf*", "__printf*", "__fprintf*", "__snprintf*", "__sprintf*",
    "printf_common", "_itoa_word", "puts", "fputs", "fgets", "fread", "fwrite", "fflush", "fclose",
    "new_do_write", "qsort", "qsort_r", "msort_with_tmp", "raise", "abort", "memcpy", "memmove",
    "memset", "memcmp", "memchr", "strlen", "strnlen", "strcpy", "strncpy", "strcat", "strncat",
    "strcmp", "strncmp", "strchr", "strrchr", "strstr", "__memcpy*", "__memmove*", "__memset*", "__strlen*", "__strcpy*",
    "__syscall_cancel*", "__internal_syscall_cancel",
    /* C++ */
    "std::*", "__gnu_cxx::*", "__cxxabiv1::*", "_M_*", "_S_*", "_ZNSt*", "_ZNKSt*", "_ZSt*",
    "_ZN9__gnu_cxx*", "execute_native_thread_routine",
    /* Test frameworks, which call every test alike */
    "Catch::*", "doctest::*", "test::console::*", "test::test_main*", "test::run_test*",
    "test::__rust_begin_short_backtrace", "test::assert_test_result", "test::types::Runnable*",
    "test::event::CompletedTest::*",
    "testing::internal::*", "testing::Test::Run", "testing::TestInfo::Run",
    "testing::TestSuite::Run", "testing::UnitTest::Run",
    /* Linux */
    "do_syscall_*", "entry_SYSCALL*", "entry_SYSENTER*", "x64_sys_call", "ret_from_fork*",
    "kthread", "worker_thread", "process_one_work", "process_scheduled_works", "do_one_initcall",
    "kernel_init*", "do_init_module", "load_module", "el0_svc*", "el0t_64_sync*", "do_el0_svc",
    "invoke_syscall", "dump_stack*", "dump_header", "kasan_*", "__kasan_*", "kfence_*",
    "__kfence_*", "print_address_description", "check_memory_region*", "dump_backtrace",
    "__dump_stack",
    /* Rust; a project's own C++ namespace may be called core */
    "alloc::raw_vec::*", "alloc::vec::*", "alloc::boxed::*", "alloc::string::*", "alloc::slice::*",
    "alloc::str::*", "alloc::fmt::*", "alloc::sync::*", "alloc::rc::*", "alloc::ffi::*",
    "alloc::collections::*", "core::ops::*", "core::ptr::*", "core::iter::*", "core::fmt::*",
    "core::option::*", "core::result::*", "hashbrown::*",
    /* Python and PyTorch */
    "_Py*", "PyEval_*", "PyObject_*", "PyRun_*", "PyType_*", "PyUnicode_*", "PyBytes_*", "PyLong_*",
    "PyList_*", "PyDict_*", "PyTuple_*", "PyVectorcall_*", "PyCFunction_*", "Py_*", "pymain_*",
    "cfunction_*", "method_vectorcall*", "pybind11::*", "c10::*", "c10_npu::*", "at::*",
    "at_npu::*", "torch::*",
    /* JVM, Go and Node */
    "java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*", "kotlin.*", "scala.*", "runtime.*",
    "runtime/*", "v8::*", "node::*", "Builtins_*",
    /* Go's library; -trimpath leaves no folder to tell it by */
    "testing.*", "sync.*", "sync/atomic.*", "internal/*", "reflect.*", "fmt.*", "bytes.*",
    "strings.*", "bufio.*", "container/*", "encoding/*", "net/http.*",
    /* .NET */
    "System.*", "Microsoft.*", "Xunit.*", "NUnit.*",
    NULL};

static const char *const runtime_paths[] = {
    "*/include/c++/*", "*libstdc++-v3/*", "*/libcxx/*", "*/glibc-*", "*sysdeps/*", "*csu/libc-*",
    "*/rustc/*", "*/rustlib/*", "*/go/src/runtime/*", "*-packages/torch/*",
    "*-packages/torch_npu/*", "*-packages/mindspore/*", "*-packages/_pytest/*",
    "*-packages/pluggy/*", "<frozen *", "node:*", "*-packages/numpy/*", "*-packages/tensorflow/*",
    "*-packages/keras/*", "*-packages/jax/*", "*-packages/cupy/*", "*-packages/ray/*",
    "*mm/kasan/*", "*library/alloc/src/*", "*library/core/src/*", "*library/std/src/*",
    "*library/test/src/*", "/rust/deps/*", "/usr/local/go/src/*", "/usr/lib/go-*", "/usr/lib/go/*",
    "/usr/lib/golang/*", "/usr/share/go-*", "*/hostedtoolcache/go/*", "*golang.org/toolchain@*",
    "<autogenerated>", "*/torchinductor_*", "<eval_with_key>*", "*/doctest.h*", "*/catch.hpp*",
    "*/catch2/*", "*/catch_amalgamated.*", "*\\VC\\Tools\\MSVC\\*", "*\\vctools\\*",
    "*\\Windows Kits\\*", "*minkernel\\crts\\*", "*/tikcpp/*", "*/ascendc/include/*",
    NULL};

/* Valgrind's text gives no directories. With one, these may well be a project's own files. */
static const char *const runtime_bare_files[] = {
    "stl_*", "new_allocator.h", "allocator.h", "alloc_traits.h", "allocated_ptr.h",
    "basic_string.*", "char_traits.h", "vector.tcc", "deque.tcc", "list.tcc", "shared_ptr.h",
    "shared_ptr_base.h", "unique_ptr.h", "hashtable.h", "hashtable_policy.h", "unordered_map.h",
    "unordered_set.h", "std_function.h", "std_thread.h", "invoke.h", "new", "memory", "vector",
    "string", "tuple", "functional", "optional", "variant", "thread", "future", "dl-*", "rtld.c",
    "syscall-template.S", "alloc.rs", "raw_vec.rs", "boxed.rs", "function.rs", "rt.rs", "panic.rs",
    "panicking.rs", "fstream", "sstream", "istream", "ostream", "streambuf", "fstream.tcc",
    "sstream.tcc", "istream.tcc", "ostream.tcc", "ostream_insert.h", "forward_list.tcc", "fs_path.h",
    "valarray", "valarray_array.h", "any", "array", "mutex", "std_mutex.h", "atomic_base.h",
    "string_view", "regex.tcc", "_cgo_gotypes.go", "tempname.c", "doctest.h", "catch.hpp", "catch_amalgamated.*",
    NULL};

static const char *const runtime_modules[] = {
    "libc.so*", "libc-2.*", "libc.musl*", "ld-linux*", "ld-2.*", "ld-musl*", "libm.so*",
    "libdl.so*", "libdl-2.*", "libpthread*", "libstdc++*", "libc++*", "libgcc_s*", "libsystem_*",
    "libdyld*", "libstd-*", "libpython*", "python3*", "libtorch*", "libc10*", "libjvm*", "libnode*",
    /* macOS, whose reports name no folders */
    "libunwind.dylib*", "libobjc.*", "libdispatch.*", "libswift*", "libxpc.*", "libSystem.*", "dyld",
    "dyld:*", "CoreFoundation*", "Foundation", "Foundation:*", "AppKit*", "UIKitCore*", "XCTest*",
    /* Windows */
    "ntdll.dll", "KERNEL32.*", "KERNELBASE.dll", "ucrtbase*", "VCRUNTIME*", "MSVCP*", "msvcrt.dll",
    MODULE_OUTSIDE_PROJECT, NULL};

static const char *const starting_functions[] = {
    "main", "(below main)", "_start", "__libc_start_*", "start_thread", "asan_thread_start",
    "__clone*", "clone3", "thread_start", "_pthread_start", "call_init", "__run_exit_handlers",
    "BaseThreadInitThunk", "std::rt::lang_start*", "main.main", "runtime.goexit", "ret_from_fork*",
    "entry_SYSCALL*",
    NULL};

/* clang-format on */

static bool matches(str text, const char *pattern)
{
    str rest = str_of(pattern);

    if (!str_take_suffix(&rest, S("*")))
        return str_eq(text, rest);
    return str_take(&rest, S("*")) ? str_contains(text, rest) : str_starts(text, rest);
}

static bool is_listed(str text, const char *const *patterns)
{
    /* No pattern has a star as its second character, or is shorter than two. */
    if (text.len < 2)
        return false;

    /* Those that begin with a star are all of folders. */
    char star = memchr(text.ptr, '/', text.len) || memchr(text.ptr, '\\', text.len) ? '*' : 0;
    for (; *patterns; patterns++) {
        const char *pattern = *patterns;

        if ((*pattern == star || !memcmp(pattern, text.ptr, 2)) && matches(text, pattern))
            return true;
    }
    return false;
}

static bool is_wrapper(struct function_name name, const char *const *wrappers)
{
    for (; wrappers && name.scoped.len && *wrappers; wrappers++) {
        if (!fnmatch(*wrappers, name.scoped.ptr, 0) || !fnmatch(*wrappers, name.bare.ptr, 0))
            return true;
    }
    return false;
}

static bool is_runtime_file(str file)
{
    if (!str_contains(file, S("/")) && is_listed(file, runtime_bare_files))
        return true;
    /* A project that is installed for its tests stands below Python's own library. */
    if (str_contains(file, S("/lib/python3")) && !str_contains(file, S("-packages/")))
        return true;
    return is_listed(file, runtime_paths);
}

/* "<u8 as alloc::vec::SpecFromElem>::from_elem": a project would have a type of its own in it. */
static bool is_rust_builtin_method(str function)
{
    str type, trait;

    return str_take(&function, S("<")) && str_cut(function, S(" as "), &type, &trait) &&
           !str_contains(type, S("::")) && str_cut(trait, S(">"), &trait, NULL) &&
           !str_contains(trait, S("<")) &&
           (str_starts(trait, S("alloc::")) || str_starts(trait, S("core::")));
}

/*
 * Valgrind's text gives Rust's inlined frames neither a scope nor a folder. A function that is not
 * inlined has its crate's name, also in "<cache::Store as Clone>::clone".
 */
static bool is_rust_library(const struct frame *frame, struct function_name name)
{
    static const char *const crates[] = {"alloc::*", "core::*", "test::*", NULL};
    static const char *const files[] = {
        "mod.rs",   "sync.rs",   "rc.rs",       "string.rs",         "str.rs",
        "slice.rs", "spec_*",    "iterator.rs", "collect.rs",        "in_place_collect.rs",
        "map.rs",   "set.rs",    "node.rs",     "entry.rs",          "raw.rs",
        "fmt.rs",   "option.rs", "result.rs",   "borrow.rs",         "c_str.rs",
        "unix.rs",  "once.rs",   "local.rs",    "backtrace.rs",      "lifecycle.rs",
        "bytes.rs", "os_str.rs", "path.rs",     "stack_overflow.rs", NULL};
    str file = str_of(frame->file), type = str_of(frame->function);

    if (!str_ends(file, S(".rs")))
        return !file.len && is_rust_builtin_method(type);
    /* The hash tables are a crate of their own, whose paths look like a project's. */
    if (!str_contains(name.scoped, S("::")) &&
        (str_eq(file, S("src/raw/mod.rs")) ||
         (str_contains(type, S("alloc::alloc::Global")) &&
          (str_eq(file, S("src/raw/alloc.rs")) || str_eq(file, S("src/map.rs"))))))
        return true;
    if (str_contains(file, S("/")))
        return false;
    if (is_listed(name.scoped, crates))
        return true;
    if (!str_starts(type, S("<")) || !str_cut(type, S(" as "), &type, NULL))
        type = name.scoped;
    return is_listed(file, files) && !str_contains(type, S("::"));
}

/* Valgrind's text shows the C library's `write` as "write (write.c:26)", and no more. */
static bool is_system_call(str function, str file)
{
    static const char *const calls[] = {
        "read",    "write",   "writev",       "open",    "open64",   "close",    "ioctl",
        "send",    "sendto",  "sendmsg",      "recv",    "connect",  "bind",     "poll",
        "select",  "pwrite",  "execve",       "openat",  "creat",    "pread",    "accept",
        "accept4", "pipe",    "dup2",         "fcntl",   "recvfrom", "recvmsg",  "readv",
        "mkstemp", "tmpfile", "epoll_create", "eventfd", "shm_open", "mkostemp", NULL};

    return is_listed(function, calls) && str_take(&file, function) &&
           (str_eq(file, S(".c")) || str_eq(file, S("64.c")));
}

static str module_base_name(str module)
{
    str_cut_last(module, S("\\"), NULL, &module);
    return str_base_name(module);
}

static bool is_installed_library(str module)
{
    static const char *const folders[] = {"/usr/lib*", "/lib*", "/usr/local/lib*", NULL};

    return is_listed(module, folders) && str_contains(str_base_name(module), S(".so"));
}

enum frame_role frame_role_of(const struct frame *frame, struct function_name name,
                              const char *const *wrappers)
{
    str file = str_of(frame->file), module = str_of(frame->module);
    /* A script's functions may have any name, such as `free` or `clone`. */
    bool is_script = str_ends(file, S(".py")) || str_ends(file, S(".js"));
    str function = is_script ? S("") : name.scoped;

    if (!name.scoped.len && !file.len && !module.len)
        return FRAME_BLANK;
    if (is_listed(function, allocator_functions) || is_wrapper(name, wrappers) ||
        is_listed(str_base_name(module), allocator_modules) ||
        (!is_script && is_listed(file, allocator_files)))
        return FRAME_ALLOCATOR;
    if (is_listed(function, runtime_functions) || is_runtime_file(file) ||
        is_rust_library(frame, name) || is_system_call(function, file) ||
        is_listed(module_base_name(module), runtime_modules) ||
        str_contains(str_of(frame->function), S("@GLIBC")))
        return FRAME_RUNTIME;
    if (!file.len && (!name.scoped.len || is_installed_library(module)))
        return FRAME_LIBRARY;
    return FRAME_PROJECT;
}

bool frame_starts_stack(struct function_name name)
{
    return is_listed(name.scoped, starting_functions);
}
