"""`go test` with and without -v. The logs in this file are synthetic, after those of Go 1.19."""
import pytest

PASSED = "ok  \tshop/cart\t0.003s\nok  \tshop/store\t0.005s\n"
FAILED_CASE = "--- FAIL: TestAdds (0.00s)\nFAIL\n"
FAILED = f"{FAILED_CASE}FAIL\tshop/cart\t0.003s\nok  \tshop/store\t0.005s\nFAIL\n"
UNBUILT = "FAIL\tshop/cart [build failed]\nok  \tshop/store\t0.005s\nFAIL\n"


def verbose(output, outcome="PASS"):
    return (f"=== RUN   TestAdds\n{output}\n--- {outcome}: TestAdds (0.00s)\n{outcome}\n"
            + ("ok  " if outcome == "PASS" else "FAIL") + "\tshop/cart\t0.003s\n")


@pytest.mark.parametrize("passed, failed", [(PASSED, FAILED), ("PASS\n", FAILED_CASE)], ids=["go test", "by itself"])
def test_a_case_that_failed_once_is_not_missed(memgate, passed, failed):
    memgate.check_text(failed, out="0")
    for number, log in enumerate([passed, passed, failed, passed, passed]):
        result = memgate.check_text(log, "-b", f"{number}/results.json", out=str(number + 1))
        assert (number, result.status, "Warning" in result.stdout) == (number, 0, False)


def test_cases_that_passed_are_missed(memgate):
    memgate.check_text(FAILED, out="failed")
    memgate.check_text(verbose("fine"), "-b", "failed/results.json", out="passed")
    assert memgate.check_text("building\n", "-b", "passed/results.json").problems == ["missing"]


@pytest.mark.parametrize("stage", ["build", "setup"])
def test_a_package_that_does_not_build(memgate, stage):
    log = UNBUILT.replace("build", stage)
    result = memgate.check_text(log)
    assert (result.status, result.subjects["shop/cart"]) == (3, "cut short")
    assert memgate.check_text(log + PASSED).status == memgate.check_text(log + verbose("fine")).status == 0


@pytest.mark.parametrize("outcome", ["PASS", "FAIL"])
@pytest.mark.parametrize("output", [
    "=== RUN   TestChild", "got FAIL\tshop/other\t0.01s", "    cart_test.go:4: FAIL\tshop/other\t0.01s",
    "    cart_test.go:4: [  FAILED  ] Cart.Adds (0 ms)", "Running main() from gtest_main.cc",
    "[gw0] node down: Not properly terminated", "FAIL\tshop/other [build failed]",
])
def test_a_case_may_quote_another_run(memgate, output, outcome):
    memgate.check_text(verbose("fine"), out="first")
    assert memgate.check_text(verbose(output, outcome), "-b", "first/results.json").status == 0


def test_a_dump_that_a_failed_case_prints_is_no_death(memgate):
    assert memgate.check_text(f"goroutine 5 [chan receive]:\nshop.serve()\n{FAILED}").status == 0


def test_a_time_out_shows_without_v(memgate):
    log = "panic: test timed out after 1s\n\ngoroutine 5 [running]:\nshop.serve()\nFAIL\tshop/cart\t1.003s\nFAIL\n"
    assert "shop/cart timed out" in memgate.check_text(log).stdout


@pytest.mark.parametrize("before", ["", PASSED, FAILED, "output\n" * 1000, "setup\n" * 1000 + "$ go test ./...\n"],
                         ids=["first", "after a pass", "after a failure", "long output", "in a job's log"])
def test_a_package_that_printed_and_was_killed(memgate, before):
    after = "cleaning up\n" if "$ go" in before else ""
    result = memgate.check_text(f"{before}working\nFAIL\tshop/queue\t0.007s\nok  \tshop/tax\t0.1s\nFAIL\n{after}")
    assert (result.status, result.problems) == (3, ["inconclusive"])


@pytest.mark.parametrize("said", [FAILED_CASE + "exit status 1\n", FAILED_CASE + "coverage: 50.0% of statements\n",
                                  "PASS\ngoleak: found goroutines\ngoroutine 5 [select]:\n",
                                  "output\n" * 1000 + FAILED_CASE], ids=["local", "cover", "TestMain", "long output"])
def test_a_package_that_came_to_its_last_word_only_failed(memgate, said):
    assert memgate.check_text(f"{said}FAIL\tshop/cart\t0.007s\nFAIL\n").status == 0


@pytest.mark.parametrize("stamp", ["", "2026-05-04T10:00:00.1234567Z "], ids=["plain", "stamped"])
@pytest.mark.parametrize("log, status", [
    ("exit status 3\nFAIL\tshop/queue\t0.007s\nFAIL\n", 3),
    ("no database\nFAIL\tshop/queue\t0.007s\nok  \tshop/tax\t0.1s\nFAIL\n", 3),
    ("signal: killed\nFAIL\tshop/queue\t0.007s\nFAIL\n", 3),
    ("exit status 3\nFAIL\tshop/cart\t0.007s\nFAIL\n" + PASSED, 0),
    (FAILED, 0), (PASSED, 0), ("lint\tfail\t3 files\nFAIL\tstyle\n", 0),
], ids=["os.Exit", "log.Fatal", "killed", "retried", "failed", "passed", "a table"])
def test_a_package_ends_the_same_anywhere_in_a_log(memgate, log, status, stamp):
    other = "another step of the job\n" * 5000
    for text in (log, other + log + other):
        assert memgate.check_text("".join(stamp + line for line in text.splitlines(True))).status == status
