"""Boards and clusters over many noisy nights. All logs here are synthetic and seeded."""
import json
import random
import shutil
from datetime import datetime, timedelta

import jsonschema
import pytest

from harness import ROOT
from test_boards import CRASH, GROWTH, LARGEST, NO_LEAKS, PEAK, REBOOT, against, boot, heap, heapinfo, nights, soak

NIGHTS, MOST_FALSE_ALARMS = 100, 2
FIRST_EVENING = datetime(2026, 3, 1, 20)
BOARD_RULES = f"""rules:
  - {{metric: {PEAK}, max_increase: auto}}
  - {{metric: {LARGEST}, min: 16KiB}}
  - {{metric: {GROWTH}, max: 4KiB, each: true}}
"""


class Bench:
    """Plays nights one after another, each against the results of the one before."""

    def __init__(self, memgate, logs_of):
        self.memgate, self.logs_of, self.night = memgate, logs_of, 0
        self.chance = random.Random(1)

    def play(self, *arguments, keep=True, **faults):
        shutil.rmtree(self.memgate.folder / "logs", ignore_errors=True)
        evening = FIRST_EVENING + timedelta(days=self.night)
        for name, log in self.logs_of(self.chance, evening, **faults).items():
            self.memgate.write(f"logs/{name}", log)
        baseline = ["-b", f"{self.night - 1}/results.json"] if self.night else ["--accept"]
        outcome = self.memgate.check("logs", "--format", "json", *baseline, *arguments,
                                     out=str(self.night) if keep else "planted")
        self.night += keep
        return outcome

    def play_healthy_nights(self):
        outcomes = [self.play() for _ in range(NIGHTS + 1)]
        alarms = [outcome.stdout for outcome in outcomes if outcome.status]
        assert len(alarms) <= MOST_FALSE_ALARMS, alarms
        return outcomes


def mem_leak(blocks):
    """A block is an owner and a size."""
    return "TASH>>mem_leak\nKernel :\nType   |    Addr    | Size(byte) |    Owner   | PID\n" + "".join(
        f"LEAK   | 0x{0x60000000 + 256 * number:x} | {size:8}  | {owner:#x} | 9\n"
        for number, (owner, size) in enumerate(blocks)) + f"*** {len(blocks)} LEAKS, 0 BROKENS.\n"


def dated(log, time):
    return "".join(f"[{time}.000] {line}" for line in log.splitlines(True))


def board_night(chance, evening, level, rounds, gain=0, leak_every=1, new_leak=False):
    """Use varies by 15 KB, as TizenRT's allocator does under a busy load. Each round loses a known
    block, too small for the rule on growth."""
    texts, blocks, peak = [boot(55) * chance.randint(1, 3)], [], 0
    for number in range(rounds):
        blocks += [(0xe001031, chance.choice((48, 48, 48, 64)))] * leak_every
        used = int(chance.gauss(level, 15000)) + gain * number + sum(size for _, size in blocks)
        peak = max(peak, used, int(chance.gauss(level + 30000, 12000)))
        texts.append("TASH>>heapinfo\n" + heap([(1, "wifi", used)], total=1 << 21, peak=peak, table=False))
    blocks += [(0xe001017, 256)] * new_leak
    texts.append(mem_leak(blocks))
    times = [evening + timedelta(minutes=13 * number) for number in range(len(texts))]
    return [(time, dated(text, time)) for time, text in zip(times, texts)]


def boards(chance, evening, rounds=0, more=0, days_late=0, **faults):
    """The faults are the smaller board's. On some nights the logs are split at midnight."""
    usual = 36 if evening == FIRST_EVENING else chance.choice((30, 34, 36, 36, 40, 60))
    is_split, logs = chance.random() < 0.3, {}
    small = board_night(chance, evening - timedelta(days=days_late), 340000 + more, rounds or usual, **faults)
    for name, night in (("rtl8721", small), ("rtl8730", board_night(chance, evening, 640000, usual))):
        for time, text in night:
            log = f"{name}-{time:%Y%m%d}.log" if is_split else f"{name}.log"
            logs[log] = logs.get(log, "") + text
    return logs


def test_a_hundred_nights_of_busy_boards(memgate):
    memgate.write("memgate.yml", BOARD_RULES)
    bench = Bench(memgate, boards)
    outcomes = bench.play_healthy_nights()
    assert sum("Grew" in outcome.stdout for outcome in outcomes) <= MOST_FALSE_ALARMS
    for fault, words in [({"gain": 2500}, "grows within a boot"), ({"leak_every": 2}, "Grown leak"),
                         ({"new_leak": True}, "New leak"), ({"more": 250000}, "peaks at"),
                         ({"rounds": 24}, "has 24 heapinfo results"), ({"days_late": 2}, "is stale")] * 4:
        outcome = bench.play(keep=False, **fault)
        assert outcome.status and "rtl8721" in outcome.stdout and words in outcome.stdout, fault


def leaking(results, *sizes):
    return soak(results) + mem_leak([(0xe001031, size) for size in sizes])


@pytest.mark.parametrize("before, after, status", [
    (leaking(10, *[208] * 10), leaking(30, *[224] * 30), "known"),
    (leaking(10, *[208] * 36), leaking(10, *[208] * 52), "known"),
    (leaking(10, *[208] * 36), leaking(10, *[208] * 53), "grown"),
    (leaking(10, *[208] * 10), leaking(30, *[208] * 60), "grown"),
    (leaking(10, *[208] * 900), leaking(8, *[208] * 900), "known"),
    (leaking(10, *[208] * 900), leaking(10, *[208] * 1100), "grown"),
    (leaking(5, *[208] * 5) + REBOOT, (leaking(5, *[208] * 10) + "TASH>>reboot\n") * 3, "grown"),
    (leaking(10, 208), leaking(30, 208, 208), "grown"),
    (leaking(0, 208, 208, 208), leaking(0, 208, 208, 208, 208), "grown"),
    (leaking(0, 208), leaking(0, 224), "known"),
    (leaking(0, 224), leaking(0, 208), "known"),
    (leaking(0, 208), leaking(0, 240), "new"),
], ids=["longer", "chance", "beyond chance", "longer and faster", "at the start", "many blocks", "more boots",
        "once", "no soak", "rounded up", "rounded down", "another size"])
def test_a_known_leak_is_compared_by_its_rate(memgate, before, after, status):
    assert against(memgate, before, after).findings[0]["status"] == status


@pytest.mark.parametrize("names", [("b-20260301.log", "b-20260302.log", "b-20260303.log"),
                                   ("b.log.10", "b.log.9", "b.log"), ("b.log-20260301", "b_20260302.log", "b.log")])
def test_a_split_night_is_judged_as_the_whole(memgate, names):
    chance = random.Random(names[0])
    memgate.write("whole/b.log", boot(55) + soak(8) + NO_LEAKS * 2)
    memgate.check("whole", "--format", "json", out="base")
    for _ in range(25):
        pieces, size, lost = [boot(55)], 100, []
        for _ in range(12):
            event = chance.choice(["", "", "", "", "", "", "", "leak", "leak", boot(55), boot(57), "unseen", CRASH][
                :chance.choice((9, 13))])
            lost += [(0xe001031, 48)] * (event == "leak")
            if event not in ("", "leak", CRASH):
                size, lost = size // 2, lost * (event == "unseen")
            size += chance.randrange(400)
            pieces += [mem_leak(lost) if event == "leak" else event.replace("unseen", ""), heapinfo(size)]
        pieces += [mem_leak(lost) if lost else NO_LEAKS, "all done\n"]
        cuts = [0, *sorted(chance.sample(range(5, len(pieces)), 2)), len(pieces)]
        for name, start, end in zip(names, cuts, cuts[1:]):
            memgate.write(f"split/{name}", "".join(pieces[start:end]))
        memgate.write("whole/b.log", "".join(pieces))
        memgate.check("split", "--format", "json", out="stored")
        whole, split = (memgate.check(night, "--format", "json", "-b", "base/results.json")
                        for night in ("whole", "split"))
        merged = memgate.merge("stored/results.json", "--format", "json", "-b", "base/results.json")
        for outcome in (split, merged):
            assert (outcome.status, outcome.subjects, bool(outcome.problems)) == (
                whole.status, whole.subjects, bool(whole.problems)), cuts
            assert outcome.has({name: value for name, value in whole.metrics.items() if "tizenrt." in name})


@pytest.mark.parametrize("before, after, subjects, blamed", [
    ("rtl8721 rtl8730", "rtl8721 rtl8730", ["rtl8721.log", "rtl8730.log"], "rtl8721.log"),
    ("rtl8721 rtl8730", "rtl8722 rtl8730", ["rtl8722.log", "rtl8730.log"], "rtl8722.log"),
    ("board4 board5", "board4 board5", ["board#.log"], "board4.log"),
    ("board4 board5", "board8 board7", ["board#.log"], "board8.log"),
    ("a-1001 a-1002", "a-1003 a-1004", ["a-#.log"], "a-1003.log"),
])
@pytest.mark.parametrize("name", ["", "KERNEL"])
def test_a_board_does_not_hide_behind_a_larger_one(memgate, before, after, subjects, blamed, name):
    def night(names, small):
        return {f"{board}.log": heapinfo(size, name=name) for board, size in zip(names.split(), (small, 40000))}

    rule = ["--max-increase", f"{PEAK}=5%"]
    assert nights(memgate, night(before, 1000), night(after, 1100), *rule).status == 0
    outcome = nights(memgate, night(before, 1000), night(after, 30000), *rule)
    assert (outcome.status, sorted(outcome.subjects)) == (1, subjects) and blamed in outcome.stdout


def test_no_new_board_stands_in_for_one_that_hung(memgate):
    outcome = nights(memgate, {"rtl8721.log": soak(2)}, {"rtl8721-20260302.log": "hang\n", "rtl8730.log": soak(2)})
    assert outcome.problems == ["missing"] and "rtl8721.log had TizenRT output" in outcome.stdout


def test_a_stale_log_is_missing_unless_all_are(memgate):
    dated_boards(memgate, {"b1": 1, "b2": 1}, out="mon")
    assert dated_boards(memgate, {"b1": 2, "b2": 2}, "-b", "mon/results.json", out="tue").status == 0
    stale = dated_boards(memgate, {"b1": 3, "b2": 2}, "-b", "tue/results.json", out="wed")
    assert stale.problems == ["missing"] and "b2.log is stale" in stale.stdout
    again = dated_boards(memgate, {"b1": 2, "b2": 2}, "-b", "tue/results.json", out="wed")
    assert (again.status, again.check("stale logs")["status"]) == (0, "warn")


def dated_boards(memgate, days, *arguments, out):
    shutil.rmtree(memgate.folder / "logs", ignore_errors=True)
    for board, day in days.items():
        memgate.write(f"logs/{board}.log", dated(soak(2), f"2026-03-0{day} 10:00:00"))
    return memgate.check("logs", "--format", "json", *arguments, out=out)


@pytest.mark.parametrize("other, old, new", [("b1", "b2", "b3"), ("rtl8730", "rtl8721", "rtl8722")])
@pytest.mark.parametrize("day, problems", [(1, ["missing"]), (3, ["missing"]), (4, [])])
def test_a_new_name_does_not_make_a_log_new(memgate, other, old, new, day, problems):
    dated_boards(memgate, {other: 2, old: 3}, out="base")
    outcome = dated_boards(memgate, {other: 4, new: day}, "-b", "base/results.json", out="next")
    assert outcome.problems == problems and (f"{new}.log is stale" in outcome.stdout) == bool(problems)


def test_the_log_of_a_failed_night_is_stale_in_the_next(memgate):
    dated_boards(memgate, {"b1": 1, "b2": 1}, out="mon")
    assert dated_boards(memgate, {"b1": 2, "b2": 2}, "-b", "mon/results.json", "--max", f"{PEAK}=1", out="tue").status
    assert "b2.log is stale" in dated_boards(memgate, {"b1": 3, "b2": 2}, "-b", "tue/results.json", out="wed").stdout


@pytest.mark.parametrize("day, problems", [(1, ["missing"]), (3, [])])
def test_an_incomplete_night_can_be_repeated_in_part(memgate, day, problems):
    dated_boards(memgate, {"b1": 1, "b2": 1}, out="mon")
    assert dated_boards(memgate, {"b1": 2, "b2": 1}, "-b", "mon/results.json", out="tue").problems == ["missing"]
    assert dated_boards(memgate, {"b1": 2, "b2": day}, "-b", "tue/results.json", out="again").problems == problems


def statuses_of_a_leak(memgate, counts):
    memgate.check_text(leaking(10, *[208] * counts[0]), "--accept", out="0")
    return [memgate.check_text(leaking(10, *[208] * count), "-b", f"{night}/results.json",
                               out=str(night + 1)).findings[0]["status"] for night, count in enumerate(counts[1:])]


def test_a_lucky_night_does_not_set_the_rate_for_good(memgate):
    assert statuses_of_a_leak(memgate, [11, 18, 22, 17, 19, 25, 36]) == ["known"] * 5 + ["grown"]


def test_a_baseline_without_a_rate_gets_one_from_a_passing_night(memgate):
    memgate.check_text(leaking(0, *[208] * 10), "--accept", out="0")
    assert memgate.check_text(leaking(10, *[208] * 10), "-b", "0/results.json", out="1").status == 0
    assert memgate.check_text(leaking(30, *[208] * 30), "-b", "1/results.json").status == 0


def test_the_rate_is_fixed_after_five_nights(memgate):
    assert statuses_of_a_leak(memgate, [36] * 5 + [52] * 5 + [53]) == ["known"] * 9 + ["grown"]


def test_only_what_is_unusual_is_said_to_grow(memgate):
    slight, large = (against(memgate, heapinfo(100), heapinfo(size)).stdout for size in (4000, 9000))
    assert "Grew" not in slight and "Grew" in large


def engine_line(time, text, level="INFO"):
    return f"1000 {time}.000 {level:>6}: Thread 7 (ntid 8, conn id 9): {text}\n"


def oom_event(chance, time, query, held=0):
    """The query holds from 40% to 60% of the server, beside a small one that is another each time."""
    held = held or chance.randint(22400, 33600)
    sizes = {"Total_server_memory": 56000, "Buffer_manager_memory": 51000, "Alloc_query_execution": held,
             "Alloc_table_memory": 51000 - held, "Alloc_variable": 51000 - held}
    queries = {query: held - 50, f"Select_t{chance.randrange(99)}": 50}
    return "".join(engine_line(time, text, "ERROR") for text in [
        "ReportOOMError: Nonfatal buffer manager memory allocation failure. The maximum_memory parameter (57000 MB) "
        "has been reached.", *(f"trace_SendRow: {name} :  {size}.000 MB" for name, size in sizes.items()),
        *(f"operator(): Current query memory: {size}.0 Average query memory: 1.0 Mb Activity name: {name} agg name: "
          f"{name}_{chance.getrandbits(64):016x} Query text: SELECT 1" for name, size in queries.items())])


def cluster(chance, evening, queries=("InsertSelect_etl",), dead=None, lost=None):
    """The nightly load runs out of memory on one of the leaves, and some logs have been rotated."""
    hours = [evening + timedelta(hours=hour) for hour in range(-24, 8)]
    failing, logs = chance.choice(["leaf-1", "leaf-2"]), {}
    for node in [node for node in ("master", "leaf-1", "leaf-2", "leaf-3") if node != lost]:
        lines = [engine_line(time, "Run: Snapshot completed") for time in hours[:4 if node == dead else None]]
        if node == failing:
            lines[-2:-2] = [oom_event(chance, hours[-3] + timedelta(minutes=number), query)
                            for number, query in enumerate(queries)]
        rotated = chance.choice((0, 0, len(lines) - 1))
        logs[f"{node}/tracelogs/memsql.log"] = "".join(lines[rotated:])
        if rotated:
            logs[f"{node}/tracelogs/memsql.log.1"] = "".join(lines[:rotated])
    return logs


def test_the_share_of_a_known_query_is_no_news(memgate):
    def night(held):
        return oom_event(random.Random(1), FIRST_EVENING, "etl", held)

    outcome = against(memgate, night(22400), night(33600))
    assert outcome.status == 0 and "Grew" not in outcome.stdout


def test_a_hundred_nights_of_a_cluster(memgate):
    bench = Bench(memgate, cluster)
    assert not any("fewer logs" in outcome.stdout for outcome in bench.play_healthy_nights())
    since = ["--since", str(FIRST_EVENING + timedelta(days=bench.night))]
    for fault, arguments, status, words in [
        ({}, since, 0, ""), ({"queries": ["Select_new"]}, [], 1, "Select_new"),
        ({"queries": ["InsertSelect_etl"] * 3}, [], 1, "InsertSelect_etl"), ({"lost": "leaf-3"}, [], 3, "leaf-3"),
        ({"dead": "leaf-3"}, since, 3, "leaf-3"), ({"dead": "leaf-3"}, [], 3, "leaf-3"),
    ] * 4:
        outcome = bench.play(*arguments, keep=False, **fault)
        assert outcome.status == status and words in outcome.stdout, fault


@pytest.mark.parametrize("lines", [0, 3, 200_000])
def test_a_dead_node_is_stale_whatever_follows_its_last_time(memgate, lines):
    def play(days, *arguments, out):
        for node, day in zip(("leaf-1", "leaf-2"), days):
            times = FIRST_EVENING, FIRST_EVENING + timedelta(days=day)
            memgate.write(f"logs/{node}/memsql.log", "".join(engine_line(time, "Run: done") for time in times)
                          + "[libmemsql.so] run+0x1\n" * lines)
        return memgate.check("logs", "--format", "json", *arguments, out=out)

    play((1, 1), out="base")
    assert play((2, 2), "-b", "base/results.json", out="next").status == 0
    assert "leaf-2 is stale" in play((2, 1), "-b", "base/results.json", out="next").stdout


@pytest.mark.parametrize("logs_of", [boards, cluster])
def test_a_soaks_results_follow_their_schema(memgate, logs_of):
    bench = Bench(memgate, logs_of)
    bench.play()
    jsonschema.validate(bench.play().results, json.loads((ROOT / "docs/results.schema.json").read_text()))


def test_a_nodes_last_time_is_that_of_its_last_line_whatever_the_clock_said_before(memgate):
    line = "61398900 {}-03-03 14:25:07.000   INFO: Thread 115001 (ntid 345003, conn id 23162): checkpoint finished\n"
    outcome = memgate.check_text(line.format(2602) * 30_000 + line.format(2026))
    assert outcome.results["sources"][0]["observations"][0]["last_us"] == 1772547907000000
