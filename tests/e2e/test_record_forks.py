"""`memgate run` on programs that do their work in a fork, as suites of the Check framework do."""
import pytest

from recorded_programs import FIXED_ADDRESSES, faults, notes, place, record

BUILDS = [(), ("-fsanitize=address",)]


@pytest.mark.parametrize("flags", BUILDS)
def test_each_leak_of_a_fork_and_of_its_parent_counts_once(memgate, flags):
    outcome = record(memgate, *FIXED_ADDRESSES, place(memgate, "acts.c", *flags), "leak_in_child")
    assert outcome.status == 1 and outcome.has({"leaks.bytes": 10 + (10 + 20) + 10})


def test_a_fork_has_a_peak(memgate):
    outcome = record(memgate, place(memgate), "peak_in_child")
    assert outcome.status == 0 and "1 of 1 test was checked for leaks" in outcome.stdout
    assert outcome.has({"profile.peak_heap_bytes": 300000, "profile.allocations": 5})


def test_a_fork_amid_threads_passes_and_is_named_as_unchecked(memgate):
    outcome = record(memgate, place(memgate), "fork_amid_threads", env={"MALLOC_PERTURB_": "1"})
    assert (outcome.status, faults(outcome)) == (0, [])
    assert notes(outcome) == "acts was not checked for leaks: it forked after it had started a thread"
