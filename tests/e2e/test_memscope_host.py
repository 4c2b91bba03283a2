"""What newer collectors tell of the host's memory, and of a whole process and device."""
import re

import pytest

from harness import fixture
from training import GIB, MIB, Job, leaking, replacing, together, write_database

OVERVIEW = fixture("memscope/host-leak-overview.log").decode()


def newer(dump):
    return re.sub(r"(,total:\d+)(,used:\d+)", r"\2\1", dump.replace(",HOST_PINNED,", ",HOST,"))


def test_pinned_memory_is_the_same_under_its_new_name(memgate):
    dump = Job().train(8, leaking(100 * MIB, "pin", "HOST_PINNED")).exited()
    outcome = memgate.check_text(newer(dump))
    assert outcome.titles == ["HOST_PINNED leak in pin"] and outcome.essence == memgate.check_text(dump).essence


def test_cpu_tensors_are_a_pool_of_their_own(memgate):
    work = together(leaking(MIB, "keep", "HOST"), replacing(lambda step: MIB, "pin", "HOST_PINNED"))
    assert memgate.check_text(newer(Job().train(8, work).exited())).titles == ["HOST leak in keep"]


def test_a_pinned_block_that_was_freed_in_a_pause_is_no_leak(memgate):
    def work(job):
        job.free(job.malloc(MIB, "pin", "HOST_PINNED"), is_shadow=True)
        job.emit("SYSTEM", "START_TRACE")

    assert memgate.check_text(newer(Job().train(8, work).exited())).status == 0


def test_the_process_and_the_device_have_peaks_but_not_from_the_hosts_rss(memgate):
    def work(job):
        job.free(job.malloc(MIB, "attend", more=f",process_used:{3 * GIB},device_used:{9 * GIB}"))
        job.free(job.malloc(MIB, "group", "HAL", f",used:1,process_used:{job.step * GIB},device_used:{8 * GIB}"))
        job.free(job.malloc(MIB, "pin", "HOST_PINNED", f",process_used:{200 * GIB}"))

    dump = newer(Job().train(4, work).exited())
    write_database(memgate.folder / "dump.db", dump)
    for outcome in (memgate.check_text(dump), memgate.check("dump.db", "--format", "json")):
        assert outcome.has({"memscope.peak_process_bytes": 4 * GIB, "memscope.peak_device_bytes": 9 * GIB})
    assert "memscope.peak_process_bytes" not in memgate.check_text(Job().train(4).exited()).metrics


def test_only_a_site_that_the_collector_suspects_is_a_leak(memgate):
    outcome = memgate.check_text(OVERVIEW)
    assert outcome.titles == ["Host heap leak in keep_sample"]
    assert outcome.has({"leaks.bytes": 26214400, "memscope.host_unfreed_bytes": 34865152})
    assert memgate.check_text(OVERVIEW.replace("suspected_leak", "growth_watch")).status == 0
    assert memgate.check_text(re.sub(r".*\.py.*\n", "", OVERVIEW)).titles == ["Host heap leak in decode_image"]


@pytest.mark.parametrize("seconds, factor, status", [(600, 3, 0), (200, 1.1, 0), (200, 2, 1)])
def test_a_known_host_leak_is_judged_by_its_rate(memgate, seconds, factor, status):
    later = OVERVIEW.replace("1790000200", f"1790000{seconds}").replace("26214400B", f"{int(26214400 * factor)}B")
    memgate.check_text(OVERVIEW, "--accept", out="first")
    assert memgate.check_text(later, "-b", "first/results.json").status == status


def test_a_cut_overview_never_passes(memgate):
    cuts = range(0, len(OVERVIEW), 5)
    for cut in cuts:
        memgate.write(f"cuts/host_leak/leak_overview_{cut}.txt", OVERVIEW[:cut])
    sources = memgate.check("cuts", "--format", "json").results["sources"]
    assert [bool(source.get("problems") or source.get("occurrences")) for source in sources] == [True] * len(cuts)


@pytest.mark.parametrize("line", [
    "Truncated: overflow channel full [window data incomplete: not a leak conclusion]", "Snapshot: unavailable",
    "Window: 100 -> unknown (process exit before window closed)",
])
def test_an_incomplete_window_is_inconclusive(memgate, line):
    log = OVERVIEW.replace("suspected_leak", "growth_watch").replace("Mode: summary", line)
    assert memgate.check_text(log).problems == ["inconclusive"]
