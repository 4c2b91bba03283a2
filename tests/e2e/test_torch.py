"""PyTorch's memory snapshots: their figures, their leaks, and pickles that are none."""
import collections
import os
import pickle
import random

import pytest

from packing import gz, tar
from snapshots import Recording
from test_damage import capped
from training import GIB, MIB, leaking, replacing, together

DAY_US = 86_400_000_000
PEAK_RULE = ("--max-increase", "torch.peak_used_bytes=5%")


def against(memgate, before, after, *arguments):
    """Each has snapshots by name. The first night is accepted."""
    for night, snapshots in (("before", before), ("after", after)):
        for name, job in snapshots.items():
            memgate.write(f"{night}/{name}.pickle", job.dumped())
    memgate.check("before", "--accept", "--format", "json", out="first")
    return memgate.check("after", "--baseline", "first/results.json", *arguments)


def later(device=0, **options):
    return Recording(device, Recording().time + DAY_US, **options)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("max_entries", [None, 30, 17])
def test_a_healthy_job_passes_with_its_peaks(memgate, protocol, max_entries):
    outcome = memgate.check_text(Recording().train(8).dumped(max_entries, protocol))
    assert (outcome.status, outcome.titles, list(outcome.subjects)) == (0, [], ["PyTorch device 0"])
    assert outcome.has({"torch.peak_used_bytes": GIB + 600 * MIB, "torch.peak_reserved_bytes": GIB + 600 * MIB,
                        "torch.growth_bytes_per_step": 0})
    assert [(row["Function"], row["Live"]) for row in outcome.tables("torch.peak")[0]] == [
        ("build (model.py:5)", GIB), ("forward (model.py:7)", 500 * MIB), ("the backward pass", 100 * MIB)]


def test_figures_are_right_for_any_window(memgate):
    rng, truth = random.Random(1), {}
    for rank in range(40):
        job, levels = Recording(), []
        for _ in range(60):
            if job.live and rng.random() < 0.45:
                job.free(rng.choice(list(job.live)))
            else:
                job.malloc(rng.randrange(1 << rng.randrange(1, 36)), "forward")
            levels.append((len(job.events), job.used))
        first = rng.randrange(len(levels) - 1)
        truth[f"rank{rank}.pickle"] = max(used for _, used in levels[first:])
        memgate.write(f"logs/rank{rank}.pickle", job.dumped(len(job.events) - levels[first][0]))
    outcome = memgate.check("logs", "--format", "json")
    assert {os.path.basename(name): sum(row["Live"] for row in table)
            for name, table in zip(outcome.sources, outcome.tables("torch.peak"))} == truth
    assert outcome.metrics["torch.peak_used_bytes"] == max(truth.values())


def test_segments_that_were_given_back_count_for_the_peak(memgate):
    job = Recording().train(1).emit("segment_map", 8 * GIB).emit("segment_alloc", GIB)
    job.emit("segment_unmap", 8 * GIB).emit("segment_free", GIB).emit("snapshot", 0)
    assert memgate.check_text(job.dumped()).has({"torch.peak_reserved_bytes": job.reserved + 9 * GIB})


@pytest.mark.parametrize("marker", ["Optimizer.step#SGD.step", "ProfilerStep#{}"])
@pytest.mark.parametrize("max_entries", [None, 60])
@pytest.mark.parametrize("work, title", [
    (lambda: leaking(MIB), "PyTorch leak in remember"),
    (lambda: replacing(lambda step: step * MIB), "PyTorch leak in cat_history"),
    (lambda: leaking(MIB, "backward"), "PyTorch leak in the backward pass"),
], ids=["blocks", "tensor", "backward"])
def test_a_leak_is_blamed_on_the_users_frame(memgate, marker, max_entries, work, title):
    outcome = memgate.check_text(Recording(marker=marker).train(20, work()).dumped(max_entries))
    assert (outcome.status, outcome.titles, outcome.metrics["torch.growth_bytes_per_step"]) == (1, [title], MIB)


def test_the_first_of_several_optimizers_marks_the_steps(memgate):
    def work(job):
        for name, stage in [("Muon", "START"), ("Muon", "START"), ("Muon", "END"), ("Muon", "END")]:
            job.free(job.malloc(MIB, "update"))
            job.annotate(f"Optimizer.step#{name}.step", stage)

    outcome = memgate.check_text(Recording().train(6, work).dumped())
    assert (outcome.status, outcome.metrics["torch.steps"]) == (0, 6)


@pytest.mark.parametrize("more, titles", [([], []), ([leaking(3 * MIB)], ["PyTorch leak in remember"])])
def test_a_full_queue_from_before_the_trace_is_no_leak(memgate, more, titles):
    queue = collections.deque([0] * 40)

    def work(job):
        queue.append(job.malloc(MIB, "replay_buffer"))
        job.free(queue.popleft())

    assert memgate.check_text(Recording().train(80, together(work, *more)).dumped(150)).titles == titles


@pytest.mark.parametrize("job", [Recording(marker=None).train(8, leaking(MIB)), Recording().train(2)], ids=["0", "2"])
def test_without_steps_only_the_peaks_are_judged(memgate, job):
    outcome = memgate.check_text(job.dumped())
    assert (outcome.status, list(outcome.statuses)) == (0, ["A PyTorch snapshot was judged by its peaks alone"])
    assert "torch.growth_bytes_per_step" not in outcome.metrics and "by its peaks alone" in outcome.stdout


def test_a_snapshot_that_lost_its_history_has_no_lower_peak(memgate):
    memgate.check_text(Recording().train(1).dumped(), "--accept", out="first")
    state = later().train(1, activations=8 * GIB).state() | {"device_traces": [[]]}
    assert memgate.check_text(pickle.dumps(state), "-b", "first/results.json", *PEAK_RULE).problems == ["missing"]


def test_an_oom_counts_once_in_all_snapshots_of_its_job(memgate):
    job = Recording().train(4).emit("oom", 2 * GIB, "attend", device_free=10 * MIB)
    outcome = memgate.check(memgate.write("1.pickle", job.dumped()), memgate.write("2.pickle", job.train(1).dumped()))
    assert (outcome.status, outcome.titles) == (1, ["PyTorch out of memory in attend"])
    assert outcome.has({"oom.events": 1})
    assert "for 2 GiB failed on device 0, which had 10 MiB free" in memgate.run("show", "1.pickle").stdout


def test_ooms_that_share_one_deep_stack_meet_a_limit(memgate):
    job = Recording(layers=2000).emit("oom", GIB, "attend")
    job.events += job.events[-1:] * 20_000
    outcome = memgate.check_text(job.dumped())
    assert outcome.status == 1 and "limit of 1,000,000 frames" in outcome.results["problems"][0]["message"]


def test_one_ranks_peak_does_not_hide_behind_anothers(memgate):
    def night(start, size):
        return {"rank0": start().train(4, activations=8 * GIB),
                "rank_1/snapshot": start().train(4, lambda job: job.free(job.malloc(size, "attend")))}

    outcome = against(memgate, night(Recording, MIB), night(later, GIB), *PEAK_RULE)
    assert outcome.status == 1 and "rank 1 device 0 peaks at" in outcome.stdout and "in attend" in outcome.stdout
    page = (outcome.out / "report.html").read_text()
    assert "PyTorch heap over time" in page and "flame" in page
    diff = memgate.run("diff", "before", "after").stdout
    assert "attend (model.py:6)" in diff and "rank 0" not in diff


@pytest.mark.parametrize("after, problems", [
    ({"a": later(0).train(20), "b": later(1).train(19)}, []),
    ({"a": later(0).train(20)}, ["missing"]),
    ({"a": later(0).train(20), "b": Recording(1).train(20)}, ["missing"]),
    ({"a": later(0).train(20), "b": later(1).train(5)}, ["missing"]),
    ({"a": later(0).train(20), "b": later(1, marker=None).train(20)}, ["missing"]),
], ids=["a step less", "absent", "stale", "few steps", "no steps"])
def test_each_device_must_come_again(memgate, after, problems):
    before = {"a": Recording(0).train(20), "b": Recording(1).train(20)}
    assert sorted(set(against(memgate, before, after).problems)) == problems


@pytest.mark.parametrize("steps, size, status", [(60, 4 * MIB, 0), (20, 5 * MIB, 1)])
def test_a_known_leak_is_judged_by_its_rate(memgate, steps, size, status):
    before, after = Recording().train(20, leaking(4 * MIB)), later().train(steps, leaking(size))
    assert against(memgate, {"a": before}, {"a": after}).status == status


def test_archives_and_shards_give_the_same(memgate):
    files = {f"rank{rank}.pickle": Recording(rank).train(400, leaking(MIB << rank)).dumped() for rank in range(2)}
    for name, content in files.items():
        memgate.check(memgate.write(name, content), "--format", "json", out=name[:5])
    plain = memgate.check(*files, "--format", "json")
    assert plain.status == 1 and memgate.check_text(gz(tar(files))).essence == plain.essence
    assert memgate.merge("rank0/results.json", "rank1/results.json").essence == plain.essence


def test_keys_may_come_in_any_order(memgate):
    state = Recording().train(4, leaking(MIB)).state()
    assert memgate.check_text(pickle.dumps(dict(reversed(state.items())))).essence == (
        memgate.check_text(pickle.dumps(state)).essence)


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("content", [
    MakesFolder(), {"weights": MakesFolder()}, [1, 2], {"text": "", "segments": [{"id": 0}]}, {1}, b"Killed", {},
], ids=lambda content: type(content).__name__)
def test_another_pickle_is_passed_over(memgate, content):
    outcome = memgate.check(memgate.write("fine.log", "fine\n"), memgate.write("a.pickle", pickle.dumps(content)))
    assert (outcome.status, outcome.sources) == (0, ["fine.log"]) and not (memgate.folder / "ran").exists()


def test_a_cut_at_any_offset_is_truncated(memgate):
    whole = Recording().train(1).dumped()
    cuts = [*range(2, 120), *range(120, len(whole), 7), len(whole) - 1]
    for cut in cuts:
        memgate.write(f"cuts/{cut}", whole[:cut])
    problems = memgate.check("cuts", "--format", "json").results["problems"]
    assert {(it["source"], it["kind"]) for it in problems} == {(f"cuts/{cut}", "truncated") for cut in cuts}


@pytest.mark.parametrize("content", [b"", b"\x80"])
def test_a_snapshot_that_was_barely_begun_is_truncated(memgate, content):
    whole = memgate.write("rank0.pickle", Recording().train(1).dumped())
    assert memgate.check(whole, memgate.write("rank1.pickle", content)).problems == ["truncated"]


def changed(**keys):
    return pickle.dumps(Recording().train(1).state() | keys)


@pytest.mark.parametrize("content, kind", [
    (changed(external_annotations=MakesFolder()), "unreadable"),
    (changed(device_traces=None), "unreadable"),
    (changed(device_traces=[[{"action": "alloc", "size": -1}]]), "unreadable"),
    (changed(device_traces=[[{"action": "alloc", "size": 1 << 70}]]), "unreadable"),
    (changed(device_traces=[Recording().train(50).events] * 200), "unreadable"),
    (changed() * 2, "unreadable"),
    (changed(segments=[], device_traces=[[]]), "inconclusive"),
], ids=["object", "no traces", "negative", "huge", "repeated", "twice", "unused"])
def test_a_snapshot_that_cannot_be_judged_never_passes(memgate, content, kind):
    assert memgate.check_text(content).problems == [kind] and not (memgate.folder / "ran").exists()


@pytest.mark.parametrize("piece, count, words", [
    (b"](", 200, "nests"), (b"\x94", 17 << 20, "memo"), (b"N", 40 << 20, "memory"),
])
def test_past_a_limit_is_a_quick_problem(memgate, piece, count, words):
    content = b"\x80\x04}(\x8c\x08segments]" + piece * count
    (problem,) = memgate.check_text(gz(content), preexec_fn=capped).results["problems"]
    assert problem["kind"] == "limit" and words in problem["message"]
