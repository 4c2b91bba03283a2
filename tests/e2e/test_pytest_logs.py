"""pytest's output in each order that its workers can give it. The logs are synthetic, after real runs of pytest 7.2
and 9.1 with xdist 3.1 and 3.8."""
import itertools

import pytest

BANNER = "===== test session starts =====\ncollected 2 items\n\n"
CASE = "test_shop.py::Cart::test_store[a b]"
DUMP = ('Fatal Python error: Aborted\n\nCurrent thread 0x00007f (most recent call first):\n'
        '  File "/lib/_pytest/python.py", line 195 in pytest_pyfunc_call\n')
DOWN = "[gw1] node down: Not properly terminated\n"
REPORT = f"===== FAILURES =====\n_____ test_shop.py _____\nworker 'gw1' crashed while running '{CASE}'\n"
TOTALS = "1 failed, 1 passed in 0.31s"


def session(progress, reports="", quiet=False):
    return f"{progress}\n{reports}{TOTALS}\n" if quiet else f"{BANNER}{progress}\n{reports}===== {TOTALS} =====\n"


def cut_short(result):
    return [name for name, outcome in result.subjects.items() if outcome == "cut short" and name != "test.log"]


def orders(other, death):
    """The other worker's parts keep their order, at every place among those of the death."""
    count = len(other) + len(death)
    for places in itertools.combinations(range(count), len(other)):
        parts = iter(death), iter(other)
        yield "".join(next(parts[place in places]) for place in range(count))


@pytest.mark.parametrize("quiet, dump, report", itertools.product([False, True], [DUMP, ""], [REPORT, ""]))
def test_a_dead_worker_in_every_order(memgate, quiet, dump, report):
    for progress in orders(["."], [dump, DOWN, "F"]):
        result = memgate.check_text(session(progress, report, quiet))
        assert (result.status, result.problems, cut_short(result)) == (3, ["inconclusive"], [CASE] if report else [])


@pytest.mark.parametrize("outcome, retry, status", [("FAILED", "", 3), ("RERUN", f"\n[gw2] [100%] PASSED {CASE} ", 0)])
def test_a_dead_worker_with_v_in_every_order(memgate, outcome, retry, status):
    other = ["\ntest_shop.py::test_parse ", "\n[gw0] [ 50%] FAILED test_shop.py::test_parse "]
    for progress in orders(other, [f"\n{CASE} ", "busy", DUMP, f"\n{DOWN}\n[gw1] [100%] {outcome} {CASE} "]):
        result = memgate.check_text(session(f"scheduling tests via LoadScheduling\n{progress}{retry}"))
        assert (result.status, cut_short(result)) == (status, [CASE] if status else [])


def test_a_retry_excuses_no_other_workers_death(memgate):
    progress = f"{DOWN}[gw0] [ 50%] RERUN {CASE}\n[gw0] [ 50%] PASSED {CASE}"
    assert memgate.check_text(session(progress)).status == 3


@pytest.mark.parametrize("quiet", [False, True])
@pytest.mark.parametrize("message, ending", [
    ("Failed: Timeout >3.0s", "timed out"), ("Failed: Timeout (>3.0s) from pytest-timeout.", "timed out"),
    (":-1: running the test CRASHED with signal 9", "crashed"),
])
def test_a_plug_in_outlives_its_case(memgate, quiet, message, ending):
    summary = f"===== short test summary info =====\nFAILED {CASE} - {message}\n"
    assert f"{CASE} {ending}" in " ".join(memgate.check_text(session(".F", summary, quiet)).stdout.split())
    report = f"===== FAILURES =====\n_____ Cart.test_store[a b] _____\nE       {message}\n".replace("E       :", ":")
    assert memgate.check_text(session(".F", report, quiet)).status == 3
    assert cut_short(memgate.check_text(session(f"{CASE} FAILED [100%]", report))) == [CASE]


@pytest.mark.parametrize("quiet", [False, True])
@pytest.mark.parametrize("progress", [
    ".\n!!!!! KeyboardInterrupt !!!!!", ".\n!!!!! _pytest.outcomes.Exit: no database !!!!!",
    "!!!!! Interrupted: 1 error during collection !!!!!", ".INTERNALERROR> Traceback (most recent call last):",
    ".[gw0] node down: keyboard-interrupt",
])
def test_a_session_that_stops_early(memgate, quiet, progress):
    assert memgate.check_text(session(progress, quiet=quiet)).status == 3


def test_a_time_out_ends_a_quiet_session(memgate):
    assert memgate.check_text(".+++++ Timeout +++++\n~~~~~ Stack of MainThread (14) ~~~~~\n").status == 3


def test_the_next_session_does_not_end_a_killed_one(memgate):
    assert memgate.check_text(f"{BANNER}test_shop.py .{session('test_cart.py .F')}").status == 3


def test_a_case_may_start_a_session_on_its_own_line(memgate):
    inner = session(f".{DOWN}F", REPORT)
    result = memgate.check_text(session(f"test_plugin.py::test_crash {inner}PASSED"))
    assert (result.status, result.subjects["test_plugin.py::test_crash"]) == (0, "finished")


@pytest.mark.parametrize("outcome", ["workingPASSED", "PASSEDclosing", "one\ntwoFAILED", "ERROR retrying\nPASSEDbye"])
def test_an_outcome_may_touch_the_output(memgate, outcome):
    result = memgate.check_text(session(f"a.py::test_a {outcome}\na.py::test_b {outcome}\n"))
    assert (result.status, len(result.subjects), set(result.subjects.values())) == (0, 3, {"finished"})
    assert cut_short(memgate.check_text(f"{BANNER}a.py::test_a selftest PASSED\n")) == ["a.py::test_a"]


@pytest.mark.parametrize("line", [
    'grep "[gw1] node down: Not properly terminated" log', "assert 'Failed: Timeout >1.0s' in output",
    "upload Failed: Timeout after 3s", "    \"worker 'gw1' crashed while running 'a.py::test_a'\",",
])
def test_a_mention_is_no_death(memgate, line):
    for quiet in (False, True):
        assert memgate.check_text(session(line, f"===== FAILURES =====\n{line}\n", quiet)).status == 0
