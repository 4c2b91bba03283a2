"""What real runs seldom show: cut, quoted, nested and mixed output. The logs in this file are synthetic."""
import base64
import json
import zlib

import pytest

from harness import FIXTURES, fixture, leak_report

LEAK = leak_report(parse_header=64)
PROOF = "==8==Processing thread 7.\n==8==Stack at 0x7ffc34830000-0x7ffc35030000 (SP = 0x7ffc3502ebf8).\n"
ERROR = ("==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 at pc 0x4da01b\n"
         "READ of size 1 at 0x602000000010 thread T0\n    #0 0x4da01b in reload src/app.c:9\n\n"
         "SUMMARY: AddressSanitizer: heap-use-after-free src/app.c:9 in reload\n==7==ABORTING\n")
BANNER = "[==========] Running 2 tests from 1 test suite.\n"
TOTALS = "[==========] 2 tests from 1 test suite ran. (0 ms total)\n"
PYTEST = "===== test session starts =====\ncollected 2 items\n\n"


def subjects_of(result):
    return sorted(place["subject"] for finding in result.findings for place in finding["where"])


def ctest_verbose(output, result="   Passed "):
    lines = "".join(f"1: {line}\n" for line in output.splitlines())
    return (f"Test project /b\n    Start 1: outer\n\n1: Test command: /b/outer\n{lines}"
            f"1/1 Test #1: outer ............{result}   0.01 sec\n\n100% tests passed, 0 tests failed out of 1\n")


def last_test_log(command, output="", seconds="0.25", result="Passed"):
    rule = "-" * 58
    return (f"Start testing: Jan 02 08:16 UTC\n{rule}\n1/1 Test: parse\nCommand: {command}\nOutput:\n{rule}\n{output}"
            f'<end of output>\nTest time =   {seconds} sec\n{rule}\nTest {result}.\n"parse" end time: Jan 02\n'
            "End testing: Jan 02 08:16 UTC\n")


@pytest.mark.parametrize("line", [
    "    Start 1: warm the cache", "Start testing: the parser", "Test project /build", "<end of output>",
    '    printf("[ RUN      ] %s\\n", name);', "[ RUN      ] Suite.Name", BANNER, "+[ RUN      ] Suite.Name",
    " 3/12 parser   FAIL            0.01s   exit status 1", "disk 3/12 OK      ",
    "Log of Meson test suite run on Monday",
    "===== test session starts =====", "Fatal Python error: is what faulthandler prints", "running 3 tests",
    "=== RUN   TestName", "--- FAIL: TestName (0.00s)", "     Running `target/debug/shop`",
    'grep "2/3 Test #2: a ....***Timeout   3.00 sec" log', '{"Action":"output","Output":7}',
    "want panic: test timed out after 1s", "got 1/5 parser FAIL            0.01s   exit status 1", "+++ Timeout +++",
    "see Log of Meson test suite run on 2027-01-02", "Failed: Timeout >3.0s", "upload: Failed: Timeout >3.0s",
    '/* bash: "run.sh: line 3:  5391 Aborted                 (core dumped) ./parser" */',
])
def test_a_mention_is_no_problem(memgate, line):
    assert memgate.check_text(f"building\n{line}\ndone\n").status == 0


@pytest.mark.parametrize("name, end", [
    ("ctest-verbose.log", b"% tests passed"), ("LastTest.log", b"End testing"), ("meson-testlog.log", b"Ok:"),
    ("meson-verbose.log", b"Ok:"), ("stored/DynamicAnalysis.xml", b"</Site>"),
    ("stored/ctest.junit.xml", b"</testsuite>"),
    ("stored/testlog.junit.xml", b"</testsuite>"), ("stored/testlog.json", b'"]'),
])
def test_a_log_that_ends_early_is_truncated(memgate, name, end):
    log = fixture(f"runners/{name}")
    assert memgate.check_text(log).problems == []
    assert "truncated" in memgate.check_text(log[:log.rindex(end)]).problems


@pytest.mark.parametrize("path", sorted((FIXTURES / "runners/stored").iterdir()), ids=lambda path: path.name)
def test_stored_output_as_editors_save_it(memgate, path):
    log = path.read_bytes()
    for saved in (log, b"\xef\xbb\xbf" + log, log.replace(b"\n", b"\r\n"), log.decode().encode("utf-16")):
        result = memgate.check_text(saved)
        assert (result.metrics["leaks.bytes"], result.problems, subjects_of(result)) == (64, [], ["parse"])


def test_damaged_stored_output_is_unreadable(memgate):
    log = fixture("runners/stored/DynamicAnalysis.xml")
    start = log.index(b'base64">') + 8
    packed = base64.b64encode(zlib.compress(LEAK.encode())[:-4] + b"\0\0\0\0")
    assert memgate.check_text(log[:start] + packed + log[log.index(b"</Log>"):]).problems == ["unreadable"]
    assert memgate.check_text(log.replace(b"</Name>", b"</Nam>")).problems == ["unreadable"]
    assert memgate.check_text(fixture("runners/stored/testlog.json") + b"}{\n").problems == ["unreadable"]
    broken_late = fixture("runners/stored/testlog.json") + b'{"stdout": "' + b"x" * 5_000_000 + b'\n"}\n'
    assert memgate.check_text(broken_late).problems == ["unreadable"]


@pytest.mark.parametrize("options, status", [("-q", 3), ("-q --leak-check=full --show-leak-kinds=none", 3),
                                             ("-q --leak-check=full", 0)])
def test_only_a_full_leak_check_proves_that_valgrind_ran(memgate, options, status):
    result = memgate.check_text(last_test_log(f"/usr/bin/valgrind {options} /b/unit"), "--require", "valgrind")
    assert result.status == status
    assert ("even if .valgrindrc or VALGRIND_OPTS" in str(result.results["problems"])) == (status == 3)


@pytest.mark.parametrize("output, seconds, status", [
    ("", "0.25", 3), ("waiting\n", "30.02", 3), ("waiting\n", "1.52", 3),
    (f"{BANNER}[ RUN      ] A.b\n[  FAILED  ] A.b (0 ms)\n{TOTALS}", "2.03", 0),
    (f"{BANNER}[ RUN      ] A.b\n[       OK ] A.b (0 ms)\n{TOTALS}", "2.03", 3),
])
def test_a_failure_without_a_reason(memgate, output, seconds, status):
    memgate.check_text(last_test_log("/b/unit"), "--write-baseline", "accepted.json")
    failed = last_test_log("/b/unit", output, seconds, "Failed")
    assert memgate.check_text(failed, "-b", "accepted.json").status == status


@pytest.mark.parametrize("log, case", [
    (f"{BANNER}[ RUN      ] Cart.Adds\n{ERROR}", "Cart.Adds"),
    (f"[==========] Running 1 test(s).\n[ RUN      ] test_adds\n{ERROR}", "test_adds"),
    (f"{PYTEST}a.py::test_old PASSED\na.py::test_adds[a b] {ERROR}", "a.py::test_adds[a b]"),
    (f"{PYTEST}a.py::Cart::test_adds FAILED [ 50%]\na.py::test_last PASSED [100%]\n=== FAILURES ===\n"
     f"___ Cart.test_adds ___\n--- Captured stderr call ---\n{ERROR}=== 1 failed in 0.1s ===\n",
     "a.py::Cart::test_adds"),
    (f"running 2 tests\ntest tests::old ... ok\ntest tests::adds ... {ERROR}", "tests::adds"),
    (f"=== RUN   TestOld\n--- PASS: TestOld (0.00s)\n=== RUN   TestAdds\n{ERROR}FAIL\tshop\t0.1s\n", "TestAdds"),
    ("".join(json.dumps({"Action": "output", "Package": "shop", "Output": text}, separators=",:") + "\n"
             for line in f"=== RUN   TestAdds\n{ERROR}".splitlines(True) for text in (line[:20], line[20:]) if text),
     "TestAdds"),
    (f"Test project /b\n    Start 1: inner\n\n1: Test command: /b/inner\n1: {ERROR.replace(chr(10), chr(10) + '1: ')}\n"
     "1/1 Test #1: inner ....***Failed    0.01 sec\n\n0% tests passed\n", "inner"),
], ids=["gtest", "cmocka", "pytest -s", "pytest", "cargo", "go", "go -json", "ctest"])
def test_an_error_belongs_to_the_running_case(memgate, log, case):
    for text in (log, ctest_verbose(log, "***Failed")):
        result = memgate.check_text(text)
        (subject,) = subjects_of(result)
        assert (result.status, result.problems) == (1, [])
        assert subject.endswith(case)


def test_a_leak_is_never_the_last_cases(memgate):
    log = f"{BANNER}[ RUN      ] Cart.Adds\nno line feed[       OK ] Cart.Adds (0 ms)\n{TOTALS}{LEAK}"
    assert subjects_of(memgate.check_text(log)) == ["test.log"]
    assert subjects_of(memgate.check_text(ctest_verbose(log))) == ["outer"]


def test_a_tests_own_prefixes_do_not_hide_it(memgate):
    log = ctest_verbose("".join(f"[rank0]: {line}\n" for line in LEAK.splitlines()))
    assert subjects_of(memgate.check_text(log)) == ["outer"]


def test_programs_that_mix_their_marks_are_no_problem(memgate):
    marks = ("[ RUN      ] A.One\n[ RUN      ] B.One\n[       OK ] A.One (0 ms)\n[ RUN      ] A.Two\n"
             "[       OK ] B.One (0 ms)\n[       OK ] A.Two (0 ms)\n")
    assert memgate.check_text(BANNER * 2 + marks + TOTALS * 2).status == 0
    assert memgate.check_text(BANNER * 2 + marks + TOTALS).status == 3


def test_a_program_that_dies_between_cases_is_cut_short(memgate):
    log = f"{BANNER}[ RUN      ] Cart.Adds\n[       OK ] Cart.Adds (0 ms)\n"
    assert memgate.check_text(log).status == 3
    assert memgate.check_text(ctest_verbose(log, "***Failed")).status == 3


def test_a_session_within_a_pytest_case_is_only_output(memgate):
    inner = f"{PYTEST}b.py::test_inner FAILED\n=== 1 failed in 0.01s ===\n"
    result = memgate.check_text(f"{PYTEST}a.py::test_plugin \n{inner}PASSED\n=== 1 passed in 0.1s ===\n")
    assert result.status == 0
    assert "test_inner" not in json.dumps(result.results["subjects"])


def test_cargos_two_pipes_may_be_out_of_step(memgate):
    first, second = (f"     Running tests/{name}.rs (target/debug/deps/{name}-507999230d6984fa)\n" for name in "ab")
    start, end = "running 1 test\ntest tests::adds ... ok\n", "test result: ok. 1 passed; 0 failed\n"
    assert memgate.check_text(first + start + second + end + start + end).status == 0
    assert memgate.check_text(start + first + end + second + start + end).status == 0


@pytest.mark.parametrize("reason, status", [("KeyboardInterrupt", 3), ("Interrupted: 1 error during collection", 3),
                                            ("stopping after 1 failures", 0)])
def test_pytest_prints_its_totals_even_when_interrupted(memgate, reason, status):
    assert memgate.check_text(f"{PYTEST}a.py .\n!!!!! {reason} !!!!!\n=== 1 passed in 0.1s ===\n").status == status


def test_dots_in_a_name_or_a_reason_are_no_padding(memgate):
    log = ("Test project /b\n    Start 1: wait ... retry\n"
           "1/1 Test #1: wait ... retry .....***Timeout  Regex=[done ...\n]  3.01 sec\n\n0% tests passed\n")
    assert "wait ... retry timed out" in memgate.check_text(log).stdout


def test_mesons_older_log_is_a_copy_of_its_json(memgate):
    rule = "-" * 78
    memgate.write("logs/testlog.txt", (
        "Log of Meson test suite run on 2027-01-02T09:07:57.262083\n\nInherited environment: A=b\n\n"
        f"1/3 gpu   SKIP   0.00s\n2/3 parse   FAIL   0.08s   exit status 1\n09:07:57 A=1 /b/unit parse\n"
        f"{' output ':-^78}\nstderr:\n{LEAK}{rule}\n\n"
        f"3/3 doomed   EXPECTEDFAIL   0.01s   killed by signal 6 SIGABRT\n09:07:57 /b/unit doomed\n"
        f"{' output ':-^78}\n{rule}\n\n\nSummary of Failures:\n\n2/3 parse   FAIL   0.08s   exit status 1\n\n"
        "Ok:                 0   \n"))
    memgate.write("logs/testlog.json", json.dumps({"name": "parse", "stdout": "", "result": "FAIL", "stderr": LEAK}))
    for path in ("logs", "logs/testlog.txt"):
        result = memgate.check(path, "--format", "json")
        assert (result.metrics["leaks.bytes"], result.problems, subjects_of(result)) == (64, [], ["parse"])


@pytest.mark.parametrize("name", ["LastTest.log", "ctest-verbose.log", "meson-testlog.log", "meson-verbose.log"])
def test_blanks_after_each_line_change_nothing(memgate, name):
    result = memgate.check_text(fixture(f"runners/{name}").replace(b"\n", b"  \n"))
    assert (result.problems, sorted(result.subjects)) == ([], ["parse", "store"])
    assert result.subjects == memgate.check_text(fixture(f"runners/{name}")).subjects


@pytest.mark.parametrize("layout", [{"indent": 2}, {"separators": ",:"}])
def test_mesons_json_as_jq_lays_it_out(memgate, layout):
    records = map(json.loads, fixture("runners/stored/testlog.json").splitlines())
    result = memgate.check_text("\n".join(json.dumps(record, **layout) for record in records))
    assert (result.metrics["leaks.bytes"], result.problems, subjects_of(result)) == (64, [], ["parse"])


@pytest.mark.parametrize("name", ["ctest-verbose.log", "meson-verbose.log", "LastTest.log", "meson-testlog.log"])
def test_a_runner_within_a_test_gives_it_cases(memgate, name):
    result = memgate.check_text(ctest_verbose(fixture(f"runners/{name}").decode(), "***Failed"))
    assert (result.metrics["leaks.bytes"], result.problems) == (64, [])
    assert sorted(result.subjects) == ["outer", "parse", "store"]


@pytest.mark.parametrize("totals", ["2 passed", "2 passed, 1 warning", "1 failed, 1 rerun", "2 skipped", "1 xfailed",
                                    "2 errors", "7 tests collected"])
def test_long_output_hides_no_mark_of_pytest(memgate, totals):
    cases = "".join(f"a.py::{name} " + "a line of output\n" * 500 + "PASSED\n" for name in ("test_a", "TestB::test_b"))
    result = memgate.check_text(f"{PYTEST}{cases}\n=== {totals} in 0.1s ===\n")
    assert (result.status, len(result.subjects), set(result.subjects.values())) == (0, 3, {"finished"})


@pytest.mark.parametrize("line, status", [
    ("Segmentation fault (core dumped)\ncleaning up", 3), ("Aborted", 3), ("2027-01-02T09:07:57.262Z Killed", 3),
    ("run.sh: line 3:  5391 Aborted                 ./parser\ncleaning up", 3),
    ("make: *** [Makefile:3: check] Killed\ncleaning up", 3), ("make[2]: *** [Makefile:3: check] Error 139\nend", 3),
    ("make: *** [Makefile:3: check] Error 1", 0), ("handles Segmentation fault (core dumped)", 0),
    ("Killed 3 idle workers", 0), ("Aborted\nnext", 3), ("Killed\nnext", 3), ("Terminated\r\nnext", 3),
    ("2027-01-02T09:07:57.262Z Killed\nnext", 3), ("the job was Killed\nupload Aborted\nnext", 0),
    (f"{BANNER}{TOTALS}Aborted\nnext", 3),
    ("exit status 1\nsignal: killed\nok  \tshop\t0.1s", 0),
])
def test_a_death_without_a_runner_fixes_nothing(memgate, line, status):
    memgate.check_text(f"{PROOF}{LEAK}", "--write-baseline", "accepted.json")
    result = memgate.check_text(f"{PROOF}{line}\n", "-b", "accepted.json")
    assert (result.status, list(result.statuses.values())) == (status, ["unchecked" if status else "fixed"])


def test_a_bare_killed_is_found_wherever_it_stands(memgate):
    for before in ("", "a\n", "ab\n", "abc\n", "abcd\n", "a\nb\n", "a\nbc\n", "a\nbcd\n", "a\nbcde\n"):
        assert memgate.check_text(f"{before}Killed\nnext\n").status == 3


@pytest.mark.parametrize("death", [
    "signal: killed\n", "panic: x\n\ngoroutine 19 [running]:\nshop.TestA.func1()\n\t/src/a_test.go:3 +0x27\n",
    "SIGABRT: abort\n\ngoroutine 0 [idle]:\n" + "rax    0x0\n" * 30 + "exit status 2\n",
])
def test_go_test_without_v_shows_a_crash(memgate, death):
    log = f"ok  \tcart\t0.1s\n{death}FAIL\tshop\t0.004s\nFAIL\n"
    result = memgate.check_text(log)
    assert (result.status, result.subjects["shop"]) == (3, "cut short")
    assert memgate.check_text(f"{log}ok  \tcart\t(cached)\n").status == 3
    assert memgate.check_text(f"{log}ok  \tcart\t(cached)\nok  \tshop\t0.1s\n").status == 0


@pytest.mark.parametrize("program, status", [("/debug/unit", 0), ("/release/unit", 3)])
def test_two_builds_may_share_a_working_directory(memgate, program, status):
    crashed = last_test_log("/debug/unit\nDirectory: /src", "Aborted\n", result="Failed")
    assert memgate.check_text(crashed + last_test_log(f"{program}\nDirectory: /src")).status == status


@pytest.mark.parametrize("log", [
    "No tests defined.", "No suitable tests defined.", "no tests ran in 0.00s", "3 deselected, 1 warning in 0.01s",
    f"{PYTEST}=== no tests ran in 0.00s ===", f"{PYTEST}=== 2 deselected in 0.00s ===",
    "Build started at 2027-01-02T10:27:31\nMain binary: /usr/bin/python3",
    "Memory check project /b\nMemory checker (MemoryCheckCommand) not set, or cannot find the specified program.",
])
def test_a_runner_that_found_no_test(memgate, log):
    assert memgate.check_text(f"{log}\n").problems == ["inconclusive"]
    for other in ("2 passed in 0.01s\n", f"{PYTEST}a.py ..\n=== 2 passed in 0.01s ===\n", ctest_verbose("")):
        assert memgate.check_text(f"{log}\n", memgate.write("other.log", other)).status == 0
        assert memgate.check_text(f"{other}{log}\n").status == 0


def test_a_failed_case_tells_why_valgrinds_report_is_empty(memgate):
    def log(mark, result):
        return last_test_log("/usr/bin/valgrind -q --leak-check=full /b/unit",
                             f"{BANNER}[ RUN      ] A.b\n[{mark}] A.b (0 ms)\n{TOTALS}", result=result)

    memgate.check_text(log("       OK ", "Passed"), "--write-baseline", "accepted.json")
    assert memgate.check_text(log("  FAILED  ", "Failed"), "-b", "accepted.json").status == 0


def test_a_helper_that_a_script_stops_is_no_death(memgate):
    log = f"{PROOF}run.sh: line 3:  5391 Terminated              ./server\n"
    assert memgate.check_text(log, "--write-baseline", "accepted.json").status == 0
    assert memgate.check_text(log, "-b", "accepted.json").status == 0


@pytest.mark.parametrize("totals", ["2 passed in 0.01s\n", "1 failed in 0.01s\n", TOTALS,
                                    "test result: ok. 2 passed; 0 failed\n"])
def test_a_quiet_runner_must_reach_its_totals_again(memgate, totals):
    memgate.check_text(totals, "--write-baseline", "accepted.json")
    assert memgate.check_text("..", "-b", "accepted.json").problems == ["missing"]
    assert memgate.check_text(totals, "-b", "accepted.json").status == 0


@pytest.mark.parametrize("output, expected", [(PROOF, (0, "fixed")), (f"working{PROOF}", (0, "fixed")),
                                              ("", (3, "unchecked")), (PROOF + LEAK[:60], (3, "unchecked"))])
def test_only_a_leak_check_that_is_seen_proves_a_fix(memgate, output, expected):
    memgate.check_text(ctest_verbose(PROOF + LEAK), "--write-baseline", "accepted.json")
    result = memgate.check_text(ctest_verbose(output), "-b", "accepted.json")
    assert (result.status, *result.statuses.values()) == expected


@pytest.mark.parametrize("command", [
    '/usr/bin/env "AUTH=Bearer TOKEN" /b/unit', "/usr/bin/env AUTH=Bearer TOKEN /b/unit", "AUTH=Bearer TOKEN /b/unit",
    '/usr/bin/env "AUTH=say "a TOKEN" b" /b/unit', "/usr/bin/env --chdir /TOKEN /b/unit", "/b/unit TOKEN",
    "/usr/bin/time --format TOKEN /b/unit", "/usr/bin/env -a TOKEN /b/unit", "/usr/bin/cmake -E env A=b TOKEN /b/unit",
])
def test_no_argument_or_variable_becomes_a_name(memgate, command):
    result = memgate.check(memgate.write("test.log", last_test_log(command, LEAK)))
    assert subjects_of(result) == ["parse"]
    assert not [path.name for path in result.out.iterdir() if b"TOKEN" in path.read_bytes()]


@pytest.mark.parametrize("log, rerun", [
    ("ninja: no work to do.\n1/1 unit+slow - shop:parser OK              0.01s\n\nOk:                1\n",
     "meson test 'shop:parser'"),
    (ctest_verbose(LEAK).replace("outer", "it's a.b"), r"ctest -R '^it'\''s a\.b$'"),
    (ctest_verbose(f"{BANNER}[ RUN      ] A.b\n{ERROR}"), "'outer' --gtest_filter='A.b'"),
    (f"{PYTEST}a.py::test_a[x] {ERROR}", "pytest 'a.py::test_a[x]'"),
])
def test_a_test_has_the_command_that_runs_it_alone(memgate, log, rerun):
    assert rerun in [test.get("rerun") for test in memgate.check_text(log).results["sources"][0]["tests"]]


@pytest.mark.parametrize("parameters", ["a[0] - 1", "[1, 2] + [3]", "a] b", "a[ b", "]", "a b"])
@pytest.mark.parametrize("rest", ["PASSED [ 50%]", "PASSED"])
def test_pytests_parameters_may_hold_brackets(memgate, parameters, rest):
    name = f"a.py::test_a[{parameters}]"
    assert memgate.check_text(f"{PYTEST}{name} {rest}\n=== 1 passed in 0.1s ===\n").subjects[name] == "finished"


@pytest.mark.parametrize("time, totals", [("0.01 s (exit status 1)", "OK:         0"),
                                          ("0.01s (exit status 1)", "Ok:                 0")])
def test_meson_before_0_57_lists_failures_after_its_totals(memgate, time, totals):
    result = f"1/2 parse   FAIL   {time}\n"
    details = f"{result}\n--- command ---\n/b/unit parse\n--- stderr ---\n{LEAK}-------\n\n"
    passed = "2/2 store   OK   0.00 s\n"
    memgate.write("logs/testlog.txt", f"Log of Meson test suite run on 2019-01-01T10:00:00\n\n{details}{passed}\n"
                                      f"--- command ---\n/b/unit store\n-------\n\n\n{totals}\n")
    memgate.write("logs/job.log", f"{result}{passed}\n{totals}\n\nThe output from the failed tests:\n\n{details}"
                                  "Full log written to /b/meson-logs/testlog.txt\n")
    for path in ("logs", "logs/testlog.txt", "logs/job.log"):
        outcome = memgate.check(path, "--format", "json")
        assert (outcome.metrics["leaks.bytes"], outcome.problems, subjects_of(outcome)) == (64, [], ["parse"])


@pytest.mark.parametrize("form", ["<![CDATA[%s]]>", "<!--%s-->"])
def test_a_long_value_hides_nothing_after_it(memgate, form):
    value = (form % ("a > b\n" * 2_000_000)).encode()
    log = fixture("runners/stored/ctest.junit.xml").replace(b"<system-out>", b"<system-out>" + value, 1)
    result = memgate.check_text(log)
    assert (result.metrics["leaks.bytes"], result.problems) == (64, [])


@pytest.mark.parametrize("name, status", [("testlog.txt", 3), ("testlog-valgrind.txt", 3), ("testlogger.txt", 0)])
def test_an_empty_log_of_meson_proves_nothing(memgate, name, status):
    assert memgate.check(memgate.write(name, "")).status == status


def test_half_a_name_before_ctests_cut_is_no_case(memgate):
    output = (f"{BANNER}[ RUN      ] Cart.Adds\n[       OK ] Cart.Adds (0 ms)\n[ RUN      ] Cart.Dr...\n"
              "The rest of the test output was removed since it exceeds the threshold of 1024 bytes.\n")
    log = fixture("runners/stored/ctest.junit.xml").replace(b"<system-out>", b"<system-out>" + output.encode(), 1)
    result = memgate.check_text(log)
    assert sorted(result.subjects) == ["Cart.Adds", "parse", "store"]
    assert memgate.merge("out/results.json", "--format", "json").subjects == result.subjects


@pytest.mark.parametrize("totals, failed", [("2 passed in 0.01s\n", "1 failed in 0.01s\n"),
                                            (TOTALS, f"[  FAILED  ] A.b (0 ms)\n{TOTALS}")], ids=["pytest", "gtest"])
def test_one_programs_totals_do_not_speak_for_another(memgate, totals, failed):
    memgate.check_text(totals * 2, out="both")
    for log, problems in ((totals * 2, []), (totals + failed, []), (f"{totals}..", ["missing"]),
                          (f"..\n{totals}", ["missing"])):
        assert memgate.check_text(log, "-b", "both/results.json").problems == problems
    assert memgate.check_text(totals, "-b", "both/results.json", "--accept", out="one").status == 0
    assert memgate.check_text(totals, "-b", "one/results.json").status == 0
    memgate.check_text(failed + totals, "-b", "one/results.json", out="retried")
    assert memgate.check_text(totals, "-b", "retried/results.json").status == 0
