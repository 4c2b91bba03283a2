"""What a training job's dump says of growth, OOMs, peaks and its own end, alone and from night to night."""
import random

import pytest

from harness import genlogs
from training import GIB, MIB, Job, against, leaking, replacing, together, write_database


def check(memgate, job, *arguments):
    return memgate.check_text(job.exited(), *arguments)


def pool_row(outcome, pool="PTA"):
    (row,) = [row for row in outcome.tables("memscope.pools")[0] if row["Pool"] == pool]
    return row


def noise(seed):
    rng = random.Random(seed)
    return replacing(lambda step: rng.randint(1, 400) * MIB, "last_batch")


@pytest.mark.parametrize("stacks", [True, False])
@pytest.mark.parametrize("steps", [3, 8, 40])
def test_a_growing_tensor_is_a_leak(memgate, steps, stacks):
    outcome = check(memgate, Job(stacks=stacks).train(steps, replacing(lambda step: step * 64 * MIB)))
    assert outcome.titles == ["PTA leak in cat_history"]
    assert outcome.has({"memscope.growth_bytes_per_step": 64 * MIB, "leaks.bytes": (steps - 1) * 64 * MIB,
                        "memscope.leaked_bytes": 0})


@pytest.mark.parametrize("steps, work, title", [
    (8, lambda: leaking(200 * MIB, "new_group", "HAL"), "HAL leak in new_group"),
    (8, lambda: leaking(MIB, "pin", "HOST_PINNED"), "HOST_PINNED leak in pin"),
    (8, lambda: replacing(lambda step: step * MIB, "pin", "HOST_PINNED"), "HOST_PINNED leak in pin"),
    (100, lambda: leaking(MIB, "evaluate", "HAL", lambda step: step % 10 == 0), "HAL leak in evaluate"),
    (8, lambda: together(noise(1), replacing(lambda step: step * MIB)), "PTA leak in cat_history"),
    (8, lambda: together(noise(2), replacing(lambda step: step * MIB)), "PTA leak in cat_history"),
    (8, lambda: together(noise(3), replacing(lambda step: step * MIB)), "PTA leak in cat_history"),
    (8, lambda: replacing(lambda step: MIB << step), "PTA leak in cat_history"),
    (8, lambda: replacing(lambda step: min(step * 8, 57) * MIB), "PTA leak in cat_history"),
    (60, lambda: replacing(lambda step: max(step, 45) * MIB), "PTA leak in cat_history"),
    (60, lambda: replacing(lambda step: (step - (step == 55)) * MIB), "PTA leak in cat_history"),
    (8, lambda: together(replacing(lambda step: step * MIB), replacing(lambda step: GIB >> 9 * (step > 3), "once")),
     "PTA leak in cat_history"),
    (3, lambda: together(replacing(lambda step: MIB, "remember"), leaking(MIB)), "PTA leak in remember"),
    (8, lambda: lambda job: job.malloc(MIB, f"op{job.step}", "HAL"), "HAL leak"),
], ids=["HAL", "pinned", "pinned and freed", "every tenth step", "under noise 1", "under noise 2", "under noise 3",
        "faster", "small last batch", "late", "with a pause", "beside a fall",
        "beside a like block", "from everywhere"])
def test_use_that_keeps_rising_fails(memgate, steps, work, title):
    outcome = check(memgate, Job().train(steps, work()))
    assert (outcome.status, outcome.titles) == (1, [title])


@pytest.mark.parametrize("steps, work", [
    (8, lambda: replacing(lambda step: min(step, 7) * MIB)),
    (60, lambda: replacing(lambda step: min(step, 57) * MIB)),
    (8, lambda: replacing(lambda step: GIB - (GIB >> step))),
    (64, lambda: replacing(lambda step: (step % 13 + 1) * MIB)),
    (8, lambda: leaking(MIB, "load_kernel", "HAL", lambda step: step < 5)),
    (8, lambda: together(replacing(lambda step: step * MIB, "done"), replacing(lambda step: (9 - step) * MIB, "todo"))),
    (8, lambda: replacing(lambda step: MIB, "pin", "HOST_PINNED")),
    *((steps, lambda seed=seed: noise(seed)) for seed, steps in enumerate([4, 6, 10, 20, 50, 300])),
], ids=["full", "full late", "dying down", "saw-tooth", "HAL warm-up", "moved", "pinned under a rising RSS", *"abcdef"])
def test_use_that_levels_off_passes(memgate, steps, work):
    assert check(memgate, Job().train(steps, work())).status == 0


@pytest.mark.parametrize("mapped", [False, True])
def test_a_leak_explains_its_segments_but_no_other_growth(memgate, mapped):
    def in_new_segment(job):
        address = job.step << 44
        job.malloc(20 * MIB, "remember", "HAL", ",alloc_type:create" * mapped, address + mapped * GIB)
        job.malloc(20 * MIB, "remember", address=address)

    assert check(memgate, Job().train(8, in_new_segment)).titles == ["PTA leak in remember"]
    others = together(in_new_segment, leaking(MIB, "new_group", "HAL"), replacing(lambda step: step * MIB))
    assert check(memgate, Job().train(8, others)).titles == [
        "HAL leak in new_group", "PTA leak in cat_history", "PTA leak in remember"]


@pytest.mark.parametrize("busy_steps, problems", [(1, []), (8, ["inconclusive"])])
def test_the_hosts_own_file_has_no_steps(memgate, busy_steps, problems):
    job = Job(stacks=False).train(8, leaking(MIB, "pin", "HOST_PINNED", lambda step: step <= busy_steps))
    header, *rows = job.exited().splitlines(keepends=True)
    host, device = ("".join([header, *(row for row in rows if other not in row)]) for other in (",0,N/A,", ",cpu,"))
    assert memgate.check_text(host).problems == problems
    joined = memgate.check_text(device + host)
    assert (joined.problems, joined.titles) == ([], ["HOST_PINNED leak in pin"] * len(problems))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("lost, problems", [(0, []), (MIB, ["inconclusive"])])
def test_the_hosts_file_is_judged_by_its_trend_and_not_by_its_peak(memgate, seed, lost, problems):
    chance = random.Random(seed)

    def work(job):
        most = 500 if job.step == 1 and seed % 2 else chance.randint(10, 40)
        job.free(job.malloc(most * MIB, "batch", "HOST_PINNED"))
        if lost:
            job.malloc(lost, "pin", "HOST_PINNED")

    header, *rows = Job(stacks=False).train(200, work).exited().splitlines(keepends=True)
    assert memgate.check_text("".join([header, *(row for row in rows if ",0,N/A," not in row)])).problems == problems


def test_segments_may_grow_for_a_few_steps(memgate):
    def in_new_segment(job):
        job.malloc(20 * MIB, "attend", "HAL", address=job.step << 44)
        job.free(job.malloc(MIB, "attend", address=job.step << 44))

    assert [check(memgate, Job().train(steps, in_new_segment)).titles for steps in (5, 6)] == [
        [], ["HAL leak in attend"]]


def test_a_long_dump_shows_where_growth_starts(memgate):
    outcome = check(memgate, Job().train(300, leaking(64 * MIB, when=lambda step: step >= 211)))
    assert [(row["Step"], row["Note"]) for row in outcome.tables("memscope.steps")[0] if row.get("Note")] == [
        (211, "Growth starts")]
    row = pool_row(outcome)
    assert (row["Grows from step"], row["Device capacity"], row["Steps left"]) == (211, 64 * GIB, 63 * 16 - 90)
    assert outcome.metrics["memscope.peak_reserved_bytes"] == GIB + (500 + 90 * 64) * MIB
    assert any(line.split()[0] == "211" and "Growth starts" in line
               for line in memgate.run("show", "test.log").stdout.splitlines() if line.strip())


def oom(job, snapshot=True, trigger=True):
    if snapshot:
        job.emit("SNAPSHOT", "SNAPSHOT", "OOM_Snapshot", f"reserved:1,total:{64 * GIB},free:{10 * MIB}", "backward")
    if trigger:
        job.emit("OOM_DETAIL", "OOM_TRIGGER", "OOM_Trigger", f"func:halMemAlloc,req_size:{GIB},flag:0", "backward")
        for kind, size in [("OOM_RECENT_ALLOC", 1), ("OOM_TOP_ALLOC", GIB), ("OOM_TOP_ALLOC", MIB)]:
            job.emit("OOM_DETAIL", kind, kind, f"pool:PTA,ptr:0x10,size:{size},timestamp:1", "build", "N/A")
    return job


def test_an_oom_counts_once(memgate):
    outcomes = [check(memgate, oom(Job().train(4), *rows)) for rows in [(True, False), (False, True), (True, True)]]
    assert {(it.status, it.metrics["oom.events"], it.findings[0]["fingerprint"]) for it in outcomes} == {
        (1, 1, outcomes[0].findings[0]["fingerprint"])}
    assert "for 1 GiB failed in process 4100, with 10 MiB of the device's 64 GiB free" in (
        memgate.run("show", "test.log").stdout)
    assert outcomes[2].tables("memscope.oom_blocks") == [[
        {"Origin": "build", "Pool": "PTA", "Address": "0x10", "Size": size} for size in (GIB, MIB)]]
    assert check(memgate, oom(oom(Job().train(4)))).metrics["oom.events"] == 2
    assert check(memgate, Job().train(4).emit("SNAPSHOT", "SNAPSHOT", "epoch", "total:1,free:1")).status == 0
    killed = memgate.check_text(oom(Job().train(4)).killed())
    assert (killed.status, killed.problems) == (1, [])


def test_a_dump_that_was_collected_without_frees_has_no_false_leak(memgate):
    rows = Job(stacks=False).train(8).exited().splitlines(keepends=True)
    outcome = memgate.check_text("".join(row for row in rows if ",FREE," not in row))
    assert (outcome.problems, outcome.titles) == (["inconclusive"], []) and "--events=alloc,free" in outcome.stdout


def test_diff_names_an_owner_that_grew_away_from_the_peak(memgate):
    for name, size in (("old.csv", MIB), ("new.csv", 9 * MIB)):
        job = Job().train(3)
        job.free(job.malloc(size, "save", more=",owner:PTA@checkpoint"))
        memgate.write(name, job.exited())
    assert "+8 MiB  PTA@checkpoint" in memgate.run("diff", "old.csv", "new.csv").stdout


def test_inefficient_blocks_are_listed(memgate):
    def work(job):
        job.free(job.malloc(job.step * MIB, "mask", more=",inefficient_type:early_allocation,late_deallocation"))
        job.free(job.malloc(GIB, "logits", more=",inefficient_type:temporary_idleness,owner:PTA@logits"))

    outcome = check(memgate, Job().train(3, work))
    assert outcome.status == 0 and [list(row.values()) for row in outcome.tables("memscope.inefficient")[0]] == [
        ["idle for a time", "logits", 3, GIB, 3 * GIB], ["allocated early", "mask", 3, 3 * MIB, 6 * MIB],
        ["freed late", "mask", 3, 3 * MIB, 6 * MIB]]


@pytest.mark.parametrize("name, content", [
    ("memscope_dump_1.csv", b""), ("memscope_dump_1.csv", b"ID,Ev"), ("memscope_dump_1.csv", b"\0" * 4096),
    ("memscope_dump_1.csv", b"\n"), ("memscope_dump_1.db", b""), ("memscope_dump_1.db", b"SQLite f"),
    ("memscope_dump_1.db", b"SQLite format 3\0\x10\0"), ("memscope_dump_1.db", b"\0" * 4096),
    ("memscope_dump_1.db-wal", b"\x37\x7f\x06\x82\0\x2d\xe2\x18\0\0\x10\0" + bytes(range(256)) * 8),
], ids=lambda value: repr(value[-12:]))
def test_a_dump_that_was_barely_begun_is_a_problem(memgate, name, content):
    memgate.write("logs/whole.csv", Job().train(3).exited())
    memgate.write(f"logs/{name}", content)
    outcome = memgate.check("logs", "--format", "json")
    assert outcome.status == 3 and [problem["source"] for problem in outcome.results["problems"]] == [f"logs/{name}"]


@pytest.mark.parametrize("options", [(), ("--stacks",), ("--steps", "mstx")])
def test_every_way_of_reading_rows_agrees(memgate, options):
    """The collector's own layout is read in bulk, any other line by line, and a database by SQLite."""
    dump, truth = genlogs(memgate.folder, "memscope", "--mb", 0.6, *options)
    plain, other = (memgate.check_text(text) for text in (dump, dump.replace(b"Thread Id", b"Thread", 1)))
    assert plain.has(truth) and plain.findings == other.findings
    assert memgate.check_text(dump.replace(b"\n", b"\r\n")).findings == plain.findings
    write_database(memgate.folder / "dump.db", dump.decode(), "leaks_dump" if options else "memscope_dump")
    assert memgate.check("dump.db", "--format", "json").essence == plain.essence


LEAKS = {
    "blocks": lambda size: leaking(size),
    "every third step": lambda size: leaking(size, when=lambda step: step % 3 == 0),
    "from step 9": lambda size: leaking(size, when=lambda step: step >= 9),
    "tensor": lambda size: replacing(lambda step: step * size),
    "HAL": lambda size: leaking(size, pool="HAL"),
}


@pytest.mark.parametrize("leak", LEAKS)
@pytest.mark.parametrize("steps, size, status", [
    (101, 4 * MIB, "known"), (20, 5 * MIB, "grown"), (12, 5 * MIB, "grown")])
def test_a_known_leak_is_judged_by_its_rate(memgate, leak, steps, size, status):
    before, after = Job().train(20, LEAKS[leak](4 * MIB)), Job(pid=5).train(steps, LEAKS[leak](size))
    assert list(against(memgate, [before.exited()], [after.exited()]).statuses.values()) == [status]


@pytest.mark.parametrize("after, status", [
    (leaking(MIB, when=lambda step: step == 3), 0), (leaking(2 * MIB, when=lambda step: step == 3), 1),
    (leaking(MIB), 1), (leaking(MIB // 8), 1),
], ids=["same", "larger", "in every step", "smaller in every step"])
def test_a_leak_that_happened_once_is_judged_by_its_size(memgate, after, status):
    before = Job().train(10, leaking(MIB, when=lambda step: step == 3))
    assert against(memgate, [before.exited()], [Job().train(12, after).exited()]).status == status


@pytest.mark.parametrize("steps, work, titles", [
    (13, [], ["PTA leak in adam"]), (14, [], []),
    (30, [leaking(MIB, "adam", when=lambda step: step == 5)], ["PTA leak in adam"]),
    (30, [replacing(lambda step: step * MIB, "adam")], ["PTA leak in adam"]),
    (30, [leaking(MIB)], ["PTA leak in remember"]),
], ids=["nine flat steps", "ten", "twice", "beside its own growth", "beside a leak"])
def test_what_a_site_allocates_in_one_step_only_is_a_note(memgate, steps, work, titles):
    outcome = check(memgate, Job().train(steps, together(leaking(GIB, "adam", when=lambda step: step == 4), *work)))
    assert outcome.titles == titles and outcome.metrics["memscope.leaked_bytes"] >= GIB
    assert titles or list(outcome.statuses) == ["PTA blocks allocated once in adam"]
    assert titles or outcome.metrics["memscope.growth_bytes_per_step"] == 0


@pytest.mark.parametrize("steps, leaks", [((4,), 0), ((4, 7, 9), 3)])
def test_without_stacks_the_pool_is_one_site(memgate, steps, leaks):
    job = Job(stacks=False).train(30, lambda job: job.step in steps and job.malloc(MIB, f"op{job.step}"))
    assert len(check(memgate, job).titles) == leaks


@pytest.mark.parametrize("steps", [(1, 9), (1, 3, 5)])
def test_a_cache_that_is_renewed_is_no_leak(memgate, steps):
    renew = replacing(lambda step: step * MIB, "rotary_cache")
    assert check(memgate, Job().train(12, lambda job: job.step in steps and renew(job))).status == 0


def test_the_chart_of_steps_comes_before_the_blocks_and_has_no_activations(memgate):
    results = check(memgate, Job().train(8, leaking(MIB))).results
    assert [table["kind"] for table in results["sources"][0]["tables"]][:3] == [
        "memscope.pools", "memscope.steps", "memscope.flagged"]
    (kind,) = [kind for kind in results["table_kinds"] if kind["name"] == "memscope.steps"]
    assert not {"low", "high"} & {column.get("role") for column in kind["columns"]}


@pytest.mark.parametrize("steps, size, status", [(30, MIB, 0), (5, 2 * MIB, 1)])
def test_a_console_is_judged_by_its_rate_too(memgate, steps, size, status):
    def console(job):
        return memgate.run("show", memgate.write("dump.csv", job.exited())).stdout.split("\nmsMemScope")[0]

    memgate.check_text(console(Job().train(10, leaking(MIB))), "--accept", out="first")
    assert memgate.check_text(console(Job().train(steps, leaking(size))), "-b", "first/results.json").status == status


def test_a_rank_that_is_absent_from_the_console_is_missing(memgate):
    ranks = [memgate.run("show", memgate.write("dump.csv", Job(device).train(4).exited())).stdout for device in (0, 1)]
    memgate.check_text("".join(ranks), out="first")
    assert [memgate.check_text("".join(shown), "-b", "first/results.json").problems
            for shown in (ranks[::-1], ranks[:1])] == [[], ["missing"]]


@pytest.mark.parametrize("devices", [(0, 1), (0, 0)], ids=["one node", "two nodes"])
@pytest.mark.parametrize("last, problems", [
    (lambda job: [job.train(8).exited()], []), (lambda job: [], ["missing"]),
    (lambda job: [job.train(5).exited()], ["missing"]), (lambda job: [job.train(8).killed()], ["inconclusive"]),
], ids=["same", "absent", "fewer steps", "killed"])
def test_each_rank_must_run_to_its_end(memgate, devices, last, problems):
    before = [Job(device).train(8).exited() for device in devices]
    assert against(memgate, before, [before[0], *last(Job(devices[1]))]).problems == problems


@pytest.mark.parametrize("metric, status", [("peak_used_bytes", 1), ("growth_bytes_per_step", 0)])
def test_a_longer_run_with_a_known_leak_has_a_higher_peak_but_the_same_growth(memgate, metric, status):
    before, after = (Job().train(steps, leaking(32 * MIB)).exited() for steps in (10, 100))
    outcome = against(memgate, [before], [after], "--max-increase", f"memscope.{metric}=auto")
    assert (outcome.status, list(outcome.statuses.values())) == (status, ["known"])
    assert not status or "GiB in remember" in outcome.stdout


def test_blocks_past_the_most_that_are_listed_still_count(memgate):
    outcome = memgate.check_text(Job().train(3, lambda job: job.step == 2 and [
        job.malloc(MIB, "remember") for _ in range(10_024)]).exited())
    assert outcome.metrics["memscope.leaked_blocks"] == 10_024 and len(outcome.tables("memscope.flagged")[0]) == 10_000
    assert ("... and 24 more, which memgate counts but does not list.\n"
            "====== SUMMARY: 10024 Mb(s) leaked in 10024 allocation(s)") in memgate.run("show", "test.log").stdout


@pytest.mark.parametrize("stacks, words", [(True, ["attend (model.py:6)", "PTA@cache"]), (False, ["attend"])])
def test_a_failed_peak_names_what_grew(memgate, stacks, words):
    def rank(size):
        work = replacing(lambda step: size, "attend")
        return Job(1, stacks=stacks).train(4, work if not stacks else lambda job: job.free(
            job.malloc(size, "attend", more=",owner:PTA@cache"))).exited()

    large = Job().train(4, activations=8 * GIB).exited()
    outcome = against(memgate, [large, rank(MIB)], [large, rank(GIB)], "--max-increase", "memscope.peak_used_bytes=5%")
    assert outcome.status == 1 and "device 1 PTA peaks at" in outcome.stdout
    assert any(word in outcome.stdout for word in words) and "forward" not in outcome.stdout
    diff = memgate.run("diff", "before", "after").stdout
    assert all(word in diff for word in words) and "device 0" not in diff


@pytest.mark.parametrize("pool", ["PTA", "HAL"])
@pytest.mark.parametrize("factor, status", [(1, 0), (2, 1)])
def test_a_rate_that_varies_with_the_data_is_no_growth(memgate, pool, factor, status):
    def night(seed, factor):
        rng = random.Random(seed)
        return [Job(device).train(60, lambda job: rng.random() < 0.8 and job.malloc(
            rng.randint(500, 1500) * 1024 * factor, "hard_examples", pool)).exited() for device in range(4)]

    assert against(memgate, night(1, 1), night(2, factor)).status == status
