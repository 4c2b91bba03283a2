"""`memgate run` with real test runners, and on programs that were built with a sanitizer."""
import os
import re
import shlex
import shutil
import subprocess

import pytest

from harness import clean_environment
from recorded_programs import FIXED_ADDRESSES, SOURCES, faults, functions, notes, place, record

CMAKE = """cmake_minimum_required(VERSION 3.20)
project(shop NONE)
enable_testing()
set(acts ${CMAKE_BINARY_DIR}/acts)
add_test(NAME "leaks (a+b)" COMMAND ${acts} leak)
add_test(old_form ${acts} peak)
add_test(NAME script COMMAND sh -c "./acts leak_list 2>/dev/null; true")
add_test(NAME twin_a COMMAND ${acts})
add_test(NAME twin_b COMMAND ${acts})
add_test(NAME should_fail COMMAND ${acts} fail)
add_test(NAME skips COMMAND ${acts} skip)
set_tests_properties(twin_a PROPERTIES ENVIRONMENT ACT=clean)
set_tests_properties(twin_b PROPERTIES ENVIRONMENT ACT=small_stack PRIORITY 1 COST 9)
set_tests_properties(should_fail PROPERTIES WILL_FAIL ON)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
"""
MESON = """project('shop')
acts = find_program('acts')
test('leaks', acts, args: 'leak', suite: 'unit')
test('should fail', acts, args: 'fail', should_fail: true, workdir: meson.source_root())
test('skips', acts, args: 'skip')
"""
CONFIGURE = """AC_INIT([shop], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT([disable-static])
AC_OUTPUT([Makefile])
"""
AUTOMAKE = """check_LTLIBRARIES = libshop.la
libshop_la_SOURCES = acts.c
libshop_la_LDFLAGS = -rpath /nowhere
check_PROGRAMS = leaks
leaks_SOURCES =
leaks_LDADD = libshop.la
TESTS = leaks fails.sh
XFAIL_TESTS = fails.sh
AM_TESTS_ENVIRONMENT = export ACT=leak;
"""


def call(memgate, *command):
    subprocess.run(command, cwd=memgate.folder, env=clean_environment(), check=True, capture_output=True)


def leaking(outcome):
    return sorted({place["subject"] for finding in faults(outcome) for place in finding["where"]})


def assert_reproduces(memgate, outcome):
    words = shlex.split(re.search(r"Reproduce: .*?(memgate run .*)", outcome.stdout)[1])
    again = memgate.run(*words[1:], out="memgate-report")
    assert again.status == 1
    assert len(leaking(again)) == 1 and set(leaking(again)) <= set(leaking(outcome))


def configure_cmake(memgate, text, build="build"):
    memgate.write("CMakeLists.txt", text)
    call(memgate, "cmake", "-B", build)
    place(memgate, name=f"{build}/acts")


def test_ctest_behind_a_shell_with_its_build_folder_elsewhere(memgate, tmp_path_factory):
    build = tmp_path_factory.mktemp("the build")
    configure_cmake(memgate, CMAKE, build)
    outcome = record(memgate, "sh", "-c", f"ctest -j2 --test-dir '{build}' && true")
    assert (leaking(outcome), outcome.problems) == (["leaks (a+b)", "script", "twin_b"], [])
    assert set(outcome.subjects) == {"leaks (a+b)", "old_form", "script", "twin_a", "twin_b", "should_fail", "skips"}
    assert "old_form" in (build / "Testing/Temporary/LastTest.log").read_text()
    assert_reproduces(memgate, outcome)
    assert record(memgate, "ctest", "-Q", "--test-dir", build, options=["--accept"]).status == 0


def test_ctest_with_a_preset(memgate):
    configure_cmake(memgate, CMAKE, "out/dev")
    memgate.write("CMakePresets.json", '{"version": 3, "configurePresets": [{"name": "dev", "binaryDir": "out/dev"}],'
                                       '"testPresets": [{"name": "dev", "configurePreset": "dev"}]}')
    outcome = record(memgate, "ctest", "--preset", "dev", out="report")
    assert leaking(outcome) == ["leaks (a+b)", "script", "twin_b"]
    assert_reproduces(memgate, outcome)


def test_a_leak_in_the_first_of_two_runs_counts(memgate):
    configure_cmake(memgate, "project(shop NONE)\nenable_testing()\n"
                             'add_test(once sh -c "[ -e ran ] || ./acts leak; touch ran; ./acts")')
    assert leaking(record(memgate, "ctest", "--test-dir", "build", "--repeat", "until-fail:2")) == ["once"]


def test_meson(memgate):
    place(memgate)
    memgate.write("meson.build", MESON)
    call(memgate, "meson", "setup", "build")
    outcome = record(memgate, "meson", "test", "-C", "build")
    assert leaking(outcome) in (["shop:unit / leaks"], ["unit - shop:leaks"])
    assert (outcome.problems, len(outcome.subjects)) == ([], 3)
    assert_reproduces(memgate, outcome)


@pytest.mark.parametrize("version, names", [("1.9.1", {"shop:unit / leaks", "shop / skips"}),
                                            ("1.10.0", {"unit - shop:leaks", "shop:skips"})])
def test_names_follow_the_version_of_meson(memgate, version, names):
    place(memgate)
    memgate.write("meson.build", MESON)
    call(memgate, "meson", "setup", "build")
    info = memgate.folder / "build/meson-info/meson-info.json"
    info.write_text(re.sub(r'"full": "[^"]*"', f'"full": "{version}"', info.read_text(), count=1))
    record(memgate, "meson", "test", "--no-rebuild", "-C", "build")
    assert names <= set(memgate.check("memgate-logs/record.log").subjects)


def test_automake_with_libtool(memgate):
    shutil.copy(SOURCES / "acts.c", memgate.folder)
    memgate.write("configure.ac", CONFIGURE)
    memgate.write("Makefile.am", AUTOMAKE)
    os.chmod(memgate.folder / memgate.write("fails.sh", "#!/bin/sh\nACT=fail ./leaks\n"), 0o755)
    call(memgate, "sh", "-c", "autoreconf -i && ./configure")
    outcome = record(memgate, "make", "check")
    assert (leaking(outcome), outcome.problems) == (["leaks"], [])
    assert outcome.subjects == {"leaks": "finished", "fails.sh": "finished"} and "not checked" not in notes(outcome)
    assert_reproduces(memgate, outcome)


@pytest.mark.parametrize("flags", [(), ("-fsanitize=address",)])
def test_googletest_has_its_death_tests_and_a_case_keeps_its_leak(memgate, flags):
    cases = place(memgate, "cases.cc", "-O0", "-lgtest", "-lgtest_main", *flags)
    command = (*FIXED_ADDRESSES, cases)
    outcome = record(memgate, *command)
    assert "[  PASSED  ] 3 tests" in outcome.stdout and "death test" in notes(outcome)
    assert (len(faults(outcome)), outcome.problems) == (1, []) and "Cart.Leaks" in outcome.stdout.split("memgate: ")[1]
    assert re.findall("Reproduce: .*", outcome.stdout) == [f"Reproduce: memgate run -- {shlex.join(command)}"]


@pytest.mark.parametrize("command", ["ctest --test-dir build", "ctest --test-dir build -V", "meson test -C build"])
def test_a_case_keeps_its_leak_where_the_runner_hides_the_output(memgate, command):
    place(memgate, "cases.cc", "-O0", "-lgtest", "-lgtest_main")
    memgate.write("CMakeLists.txt", "project(shop NONE)\nenable_testing()\nadd_test(all ${CMAKE_SOURCE_DIR}/cases)")
    memgate.write("meson.build", "project('shop')\ntest('all', find_program('cases'), protocol: 'gtest')")
    call(memgate, *(["meson", "setup", "build"] if "meson" in command else ["cmake", "-B", "build"]))
    outcome = record(memgate, *command.split())
    assert (outcome.problems, outcome.metrics["leaks.bytes"], len(outcome.subjects)) == ([], 12, 4)
    assert "Cart.Leaks" in outcome.stdout.rpartition("memgate: ")[2]
    assert_reproduces(memgate, outcome)


def sanitized(memgate, compiler, flags, act, **more):
    place(memgate, "acts.c", *flags.split(), compiler=compiler)
    return record(memgate, *FIXED_ADDRESSES, "sh", "-c", f"./acts {act} 2>/dev/null", **more)


ASAN = "-fsanitize=address,undefined -fsanitize-recover=address"
COMPILERS = pytest.mark.parametrize("compiler", ["gcc", "clang"])


@COMPILERS
def test_asan_goes_on_after_an_error_and_its_reports_are_collected(memgate, compiler):
    outcome = sanitized(memgate, compiler, ASAN, "overflow", env={"ASAN_OPTIONS": "log_path=elsewhere"})
    assert outcome.titles == ["Heap-buffer-overflow in overflow", "Leak in make"]
    assert outcome.problems == [] and "need an ASan build" not in outcome.stdout


@COMPILERS
def test_asans_leaks_have_whole_stacks_and_leave_the_status_alone(memgate, compiler):
    outcome = sanitized(memgate, compiler, ASAN, "leak", options=["--accept"])
    assert outcome.status == 0 and outcome.has({"leaks.bytes": 30})
    assert all("main" in functions(finding) for finding in faults(outcome))


@COMPILERS
def test_an_error_stays_fatal_in_a_build_that_cannot_recover(memgate, compiler):
    outcome = sanitized(memgate, compiler, "-fsanitize=address", "double_free", options=["--accept"])
    assert outcome.status == 1 and "ended with status" in outcome.check("command")["message"]


def test_asan_gives_the_same_peak(memgate):
    assert sanitized(memgate, "gcc", "-fsanitize=address", "peak").metrics["profile.peak_heap_bytes"] == 300000


@COMPILERS
@pytest.mark.parametrize("flags", [ASAN, "-fsanitize=undefined"])
def test_ubsans_reports_are_collected(memgate, compiler, flags):
    outcome = sanitized(memgate, compiler, flags, "undefined")
    assert "overflow in undefined" in notes(outcome) and "1 of 1 test was checked" in outcome.stdout


@COMPILERS
def test_tsan(memgate, compiler):
    outcome = sanitized(memgate, compiler, "-fsanitize=thread", "race")
    assert "race in count_up" in notes(outcome) and "has no leak check" in notes(outcome)


@pytest.mark.parametrize("flags", ["-fsanitize=address -static-libasan", "-fsanitize=leak"])
def test_other_runtimes_find_leaks_and_keep_fatal_errors_fatal(memgate, flags):
    outcome = sanitized(memgate, "gcc", flags, "leak", options=["--accept"])
    assert outcome.status == 0 and outcome.has({"leaks.bytes": 30})
    assert "status 134" in sanitized(memgate, "gcc", flags, "double_free").check("command")["message"]


def test_a_test_that_looks_for_a_report_still_finds_it(memgate):
    place(memgate, "acts.c", *ASAN.split())
    outcome = record(memgate, *FIXED_ADDRESSES, "sh", "-c", "./acts undefined 2>&1 | grep -c 'runtime error'")
    assert outcome.status == 0 and outcome.stdout.startswith("1\n")


def test_an_asan_program_that_is_left_out_still_runs(memgate):
    assert sanitized(memgate, "gcc", ASAN, "clean", options=["--no-checker"]).status == 0


def test_python_with_programs_shows_an_extensions_leak(memgate):
    place(memgate, "plug_in.cc", "-shared", "-fPIC", "-DNAME=first", name="first.so")
    memgate.write("test_shop.py", "import ctypes\ndef test_enter(): ctypes.CDLL('./first.so').enter()\n")
    outcome = record(memgate, "/usr/bin/python3", "-m", "pytest", "-q", options=["--programs", "python3"])
    assert "Leak in first" in outcome.titles and outcome.problems == []


def test_only_an_asan_build_can_fix_an_error_of_asan(memgate):
    def status(flags, *options):
        place(memgate, "acts.c", *flags.split(), compiler="gcc")
        outcome = record(memgate, *FIXED_ADDRESSES, "./acts", options=["-b", "asan/results.json", *options])
        return [it["status"] for it in outcome.findings if it["kind"] == "error"], outcome.results["accepted"]

    place(memgate, "acts.c", *ASAN.split(), compiler="gcc")
    record(memgate, *FIXED_ADDRESSES, "./acts", options=["--accept"], env={"ACT": "overflow"}, out="asan")
    assert (status("")[0], status(ASAN)[0]) == (["unchecked"], ["fixed"])
    assert not [it for it in status("", "--accept")[1]["findings"] if it["kind"] == "error"]
