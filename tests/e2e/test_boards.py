"""A TizenRT board from night to night: its heaps, its errors, its crashes and its ELF files."""
import re
import subprocess

import pytest

from baselines import as_version_1
from harness import FIXTURES, fixture, genlogs

DOUBLE_FREE, CORRUPTION, OVERFLOW, LEAKS, FAILURE = (
    fixture(f"tizenrt/{name}.log").decode()
    for name in ("double-free", "corrupt-heap", "stack-overflow", "mem-leak", "fragmented"))
NO_LEAKS = "TASH>>mem_leak\nKernel :\n*** NO MEMORY LEAK.\napp1 :\n*** NO MEMORY LEAK.\n"
CRASH = "Assertion failed CPU0 at file: armv7-a/arm_dataabort.c line 180 task: mqtt pid: 9\n"
REBOOT = "ROM:[V1.1]\n"
PIDS = {"wifi": 4, "mqtt": 9}
PEAK, LARGEST, GROWTH = (f"tizenrt.{name}_bytes" for name in ("peak_heap", "min_largest_free", "growth"))


def heap(blocks, name="", total=65536, peak=0, table=True):
    """What heapinfo prints of one heap. A block is an owner, a task and a size."""
    address, used = 0x60000000 + total, sum(size for _, _, size in blocks)
    text = f"     {name} HEAP INFORMATION\n" if name else ""
    if table:
        text += f"REGION #0 Start=0x0x{address:x}, End=0x0x{address + total - 16:x}, Size={total}\n"
        for owner, task, size in blocks:
            text += f"0x{address:x} | {size:8} |   A    | 0x{owner:8x} | {PIDS[task]:3}   |\n"
            address += size
        text += (f"0x{address:x} | {total - 16 - used:8} |   F    |            |       |\n"
                 "** PID(S) in Pid column means that mem is used for stack of PID\n")
    return text + ("     Summary of Heap Usages (Size in Bytes)\n"
                   f"Total                           : {total} (100%)\n"
                   f"  - Allocated (Current / Peak)  : {used} (1%) / {max(peak, used)} (1%)\n"
                   f"  - Free (Current)              : {total - 16 - used} (1%)\n"
                   f"  - Largest Free Node Size            : {total - 16 - used}\n"
                   "     . by Dead Threads (*) (1)        : 0\n")


def heapinfo(mqtt, shift=0, **options):
    """wifi always holds most, and mqtt the given size. Another build shifts the code."""
    blocks = [(0xe001017 + shift, "wifi", 20000), (0xe001031 + shift, "mqtt", mqtt)]
    return ("TASH>>heapinfo -a\n" + heap(blocks, **options) + "PID | STACK | CURR_HEAP | PEAK_HEAP | NAME\n"
            + "".join(f"{PIDS[task]:3} |     0 | {size:9} | {size:9} | {task}()\n" for _, task, size in blocks))


def against(memgate, before, after, *arguments):
    memgate.check_text(before, out="base")
    return memgate.check_text(after, "-b", "base/results.json", *arguments)


@pytest.mark.parametrize("log, peak, largest, growth", [
    (heapinfo(100), 20100, 45420, None),
    (heapinfo(100) + heapinfo(900, peak=30000) + heapinfo(500, peak=30000), 30000, 44620, 0),
    ("".join(heapinfo(size, peak=30000) for size in (100, 300, 290, 500, 600)), 30000, 44920, 480),
    (heapinfo(900) + heapinfo(100, peak=20900), 20900, 44620, 0),
    (heapinfo(100) + heapinfo(300) + REBOOT + heapinfo(5000) + heapinfo(5100), 25100, 40420, 200),
    (heapinfo(100) + heapinfo(900) + heapinfo(100) + heapinfo(200), 20900, 44620, 800),
    (heapinfo(100, peak=30000) + "Peak allocated memory size is cleared\n" + heapinfo(900), 30000, 44620, 800),
    (heapinfo(100) + heapinfo(100).split("Node Size")[0] + "Node Size : 45", 20100, 45420, 0),
    (heapinfo(100).replace(": 45420 (", ": 65420 ("), 20100, None, None),
    (FAILURE[FAILURE.index("mm_malloc: Allocation failed"):], None, None, None),
], ids=["one", "chance", "trend", "shrinks", "reboot", "silent restart", "cleared peak", "cut figure", "one PID",
        "failure"])
def test_heapinfo_metrics(memgate, log, peak, largest, growth):
    assert memgate.check_text(log).has({PEAK: peak, LARGEST: largest, GROWTH: growth})


def test_summaries_after_a_failure_count_without_a_command(memgate):
    summaries = [heap([(1, "wifi", size)], table=False) for size in (100, 200, 900)]
    log = "mm_manage_alloc_fail: Allocation failed from user heap.\n" + "".join(summaries)
    assert memgate.check_text(log).has({PEAK: 900, GROWTH: 700})


@pytest.mark.parametrize("metric, rule", [(PEAK, ["--max-increase", f"{PEAK}=5%"]),
                                          (LARGEST, ["--min", f"{LARGEST}=20KiB"]),
                                          (GROWTH, ["--max", f"{GROWTH}=1KiB"])])
@pytest.mark.parametrize("shift", [0, 64])
def test_a_failed_rule_names_what_grew(memgate, metric, rule, shift):
    outcome = against(memgate, heapinfo(100) * 2, heapinfo(100, shift) + heapinfo(40000, shift), *rule)
    (message,) = [check["message"] for check in outcome.results["checks"] if check["status"] == "fail"]
    assert "task mqtt" in message and f"owner 0x{0xe001031 + shift:08x}" in message
    # A low free node is explained by all who hold the memory, the largest first.
    assert "wifi" not in (message.split("task mqtt")[0] if metric == LARGEST else message)


def test_growth_is_explained_by_who_gained_it_over_the_night(memgate):
    """wifi's use varies, and happens to be low at the first result and high at the last."""
    log = "".join("TASH>>heapinfo -a\n" + heap([(0xe001017, "wifi", wifi), (0xe001031, "mqtt", 100 + 500 * number)],
                                               peak=60000)
                  for number, wifi in enumerate([1000] + [11000] * 38 + [21000]))
    message = memgate.check_text(log, "--max", f"{GROWTH}=4KiB").results["checks"][0]["message"]
    assert "0x0e001031" in message and "0x0e001017" not in message.split("0x0e001031")[0]


def test_the_worst_boot_has_the_first_growth_table(memgate):
    log = REBOOT.join(heapinfo(100) + heapinfo(100 + gain) for gain in (10, 20, 30, 40, 9000, 50))
    tables = memgate.check_text(log).tables("tizenrt.owner_growth")
    assert [rows[0]["Growth"] for rows in tables] == [9000, 50, 40, 30, 20, 10]


def test_a_soak_has_its_use_over_the_night(memgate):
    (rows,) = memgate.check_text(REBOOT + heapinfo(100) + heapinfo(300) + REBOOT + heapinfo(50)).tables("tizenrt.use")
    assert [(row["Result"], row["In use"], row["Note"]) for row in rows] == [
        (1, 20100, None), (2, 20300, None), (3, 20050, "Restarted")]


def test_each_heap_is_compared_with_itself(memgate):
    def both(kernel):
        return heap([(1, "wifi", kernel)], "KERNEL") + heap([(2, "mqtt", 90000)], "app1", total=131072)

    outcome = against(memgate, both(1000), both(9000), "--max-increase", f"{PEAK}=5%")
    assert outcome.status == 1 and "kernel heap" in outcome.stdout
    assert against(memgate, both(1000), heap([(1, "wifi", 1000)], "KERNEL")).problems == ["missing"]
    assert against(memgate, both(1000) + OVERFLOW, both(1000) + OVERFLOW).problems == ["inconclusive"]


@pytest.mark.parametrize("before, after, problems", [
    (heapinfo(100), "U-Boot hang\n", ["missing"]),
    (LEAKS, NO_LEAKS.split("app1")[0], ["missing"]),
    (LEAKS, CRASH + REBOOT + NO_LEAKS, ["inconclusive"]),
    (LEAKS, "security level: 1\n" + REBOOT + NO_LEAKS, ["inconclusive"]),
    (heapinfo(100) + DOUBLE_FREE, heapinfo(100) + NO_LEAKS + "TASH>>heapinfo\n", ["missing"]),
    (OVERFLOW + LEAKS, OVERFLOW + CRASH + REBOOT + NO_LEAKS, ["inconclusive"] * 2),
    (OVERFLOW + LEAKS, OVERFLOW + NO_LEAKS, ["inconclusive"]),
], ids=["hung", "one heap less", "crashed", "crashed in secret", "hung in heapinfo", "crashed besides", "known crash"])
def test_what_did_not_run_to_its_end_fixes_nothing(memgate, before, after, problems):
    outcome = against(memgate, before, after)
    assert outcome.problems == problems and "fixed" not in outcome.statuses.values()


def test_a_whole_run_fixes(memgate):
    assert set(against(memgate, LEAKS, NO_LEAKS).statuses.values()) == {"fixed"}
    failure = "mm_manage_alloc_fail: Allocation failed from user heap.\n"
    outcome = against(memgate, failure, "all is well\n")
    assert (outcome.status, list(outcome.statuses.values())) == (0, ["fixed"])


def nights(memgate, before, after, *arguments):
    """Each gives the logs by their names."""
    for night, logs in (("mon", before), ("tue", after)):
        for name, log in logs.items():
            memgate.write(f"{night}/{name}", log)
    memgate.check("mon", "--format", "json", out="base")
    return memgate.check("tue", "--format", "json", "-b", "base/results.json", *arguments)


def soak(count):
    return heapinfo(100) * count


@pytest.mark.parametrize("after, blamed, words", [
    ({"b1.log": soak(10) + NO_LEAKS, "b2.log": "U-Boot hang\n"}, "tue/b2.log", "b2.log had TizenRT output"),
    ({"b1.log": soak(10) + NO_LEAKS}, "b2.log", "b2.log had TizenRT output"),
    ({"b2.log": soak(4) + NO_LEAKS}, "b1.log", "b1.log had TizenRT output"),
    ({"b1.log": soak(10) + NO_LEAKS, "b2.log": soak(4)}, "tue/b2.log", "b2.log has 0 mem_leak results"),
    ({"b1.log": soak(3) + NO_LEAKS, "b2.log": soak(4) + NO_LEAKS}, "tue/b1.log", "and the baseline 10"),
    ({"b1.log": soak(3) + NO_LEAKS, "b2.log": soak(4) + NO_LEAKS, "b3.log": soak(10) + NO_LEAKS},
     "tue/b1.log", "b1.log has 3"),
    ({"b1.log": soak(10) + NO_LEAKS, "b2.log": "hang\n", "b3.log": soak(4) + NO_LEAKS}, "tue/b2.log", "b2.log had"),
    ({"b1.log": soak(10) + NO_LEAKS, "b2.log": "hang\n", "hub.log": soak(4) + NO_LEAKS}, "tue/b2.log", "b2.log had"),
    ({"b7.log": soak(10) + NO_LEAKS}, "b#.log", "from 1 heap, and the baseline from 2"),
    ({"b7.log": soak(10) + NO_LEAKS, "b8.log": "U-Boot hang\n"}, "tue/b8.log", "from 1 heap"),
    ({"b7.log": soak(5) + NO_LEAKS, "b8.log": soak(4) + NO_LEAKS}, "tue/b7.log", "b7.log has 5 heapinfo results"),
    ({"b1.log": soak(4) + NO_LEAKS, "b2.log": soak(9) + NO_LEAKS}, None, None),
    ({"b1.log": soak(10) + NO_LEAKS, "b2.log": soak(4) + NO_LEAKS, "b3.log": soak(1)}, None, None),
], ids=["hung", "lost", "other lost", "no check", "short", "short beside an added one",
        "hung beside an added one", "hung beside another kind", "renamed and lost",
        "renamed and hung", "renamed and short", "swapped", "added"])
def test_missing_names_the_board_that_fell_short(memgate, after, blamed, words):
    outcome = nights(memgate, {"b1.log": soak(10) + NO_LEAKS, "b2.log": soak(4) + NO_LEAKS}, after)
    assert [(problem["kind"], problem["source"], words in problem["message"])
            for problem in outcome.results["problems"]] == [("missing", blamed, True)] * bool(blamed)


@pytest.mark.parametrize("before, after, status", [
    ("b1 b2", "left right", 0), ("left right", "b1 b2", 0), ("b1 b2", "b1 right", 0),
    ("b1 b2 b3", "left right", 3), ("left mid right", "b1 b2", 3), ("b1 b2", "left short", 3),
])
def test_boards_may_be_named_in_another_way(memgate, before, after, status):
    def logs(names):
        return {f"{name}.log": soak(2 if name == "short" else 5) for name in names.split()}

    assert nights(memgate, logs(before), logs(after)).status == status
    again = ["tue", "--format", "json", "-b", "out/results.json"]
    assert memgate.check(*again, out="wed").status == status
    assert memgate.check(*again, "--exclude", f"**/{after.split()[-1]}.log", out="wed").status == 3


def test_a_crash_is_shown_where_it_is(memgate):
    for crash in (CRASH, "[Reboot Reason] : 54\n"):
        (problem,) = memgate.check_text(NO_LEAKS + crash).results["problems"]
        assert problem["line"] == NO_LEAKS.count("\n") + 1


@pytest.mark.parametrize("before, after, status",
                         [(2, 1, 3), (4, 3, 3), (5, 4, 0), (30, 24, 0), (30, 23, 3), (30, 60, 0)])
def test_a_soak_may_be_a_fifth_shorter(memgate, before, after, status):
    assert against(memgate, soak(before), soak(after)).status == status
    assert memgate.check_text(soak(after), "-b", "base/results.json", "--accept").status == 0


def test_soaks_do_not_shrink_night_by_night(memgate):
    memgate.check_text(soak(20), out="20")
    assert memgate.check_text(soak(17), "-b", "20/results.json", out="17").status == 0
    assert memgate.check_text(soak(15), "-b", "17/results.json").status == 3


BANNER = "System Information:\n\tVersion: 5.0\n"
ASKED = "TASH>>reboot\nboardctl: Board will Reboot now. pid: 3, task: tash\n"


def boot(reason):
    return f"{REBOOT}up_initialize: [Reboot Reason] : {reason}\n{BANNER}"


@pytest.mark.parametrize("between, alone, status", [
    *((boot(reason), 3, 3) for reason in (51, 53, 54, 60, 74, 80, 246)),
    (ASKED + boot(74), 3, 3),
    *((restart, 0, 3) for restart in (boot(55), boot(255), REBOOT, BANNER, ASKED + boot(56) + boot(55))),
    *((restart, 0, 0) for restart in (ASKED + boot(56), ASKED + REBOOT * 2 + BANNER, "TASH>>reboot\n" + BANNER,
                                      boot(57), boot(59), boot(250), 'lldbg("[Reboot Reason] : 54");\n')),
], ids=lambda value: "")
def test_a_silent_reset_proves_nothing(memgate, between, alone, status):
    log = boot(55) + soak(2) + between + soak(2) + NO_LEAKS
    assert memgate.check_text(log).status == alone
    outcome = against(memgate, boot(55) + soak(4) + LEAKS, log)
    assert outcome.status == status and ("fixed" in outcome.statuses.values()) == (status == 0)
    assert memgate.check_text(log, "-b", "base/results.json", "--accept").status == alone


@pytest.mark.parametrize("before, after, status", [
    (soak(2), heapinfo(900) + heapinfo(100), 3),
    (soak(2), heapinfo(900) + heapinfo(100).replace("/ 20100", "/ 2010"), 0),
    (soak(2), heapinfo(900) + "Peak allocated memory size is cleared\n" + heapinfo(100), 0),
    (soak(2), boot(55) + soak(2), 0),
    (soak(2), boot(54) + boot(55) * 3 + soak(2), 0),
    (NO_LEAKS + soak(2), boot(55) + NO_LEAKS + boot(55) + soak(2), 3),
    (soak(1), boot(55) + "soaking\n" + boot(55) + soak(1), 3),
    (NO_LEAKS, "soaking\n" + boot(54) + NO_LEAKS, 3),
    (boot(54) + NO_LEAKS, boot(54) + NO_LEAKS, 0),
    (boot(55) + NO_LEAKS, boot(55) + "soaking\n" + boot(54) + NO_LEAKS, 3),
    ((boot(55) + soak(2)) * 10, (boot(55) + soak(2)) * 12, 0),
    ((boot(55) + soak(2)) * 10, (boot(55) + soak(2)) * 10 + boot(55), 3),
    (soak(1) + OVERFLOW + boot(60) + soak(1), soak(1) + OVERFLOW + boot(60) + soak(1), 3),
    (boot(55), boot(55) + CRASH + boot(60), 3),
], ids=["fallen peak", "garbled peak", "cleared peak", "earlier capture", "boots before the soak",
        "after a first check", "no soak", "late capture", "reset by the flash tool", "no heapinfo",
        "longer night of power cycles", "one cycle more", "known crash", "crash and nothing else"])
def test_restarts_are_held_to_the_baseline(memgate, before, after, status):
    assert against(memgate, before, after).status == status


def cycles(count, test):
    return (boot(55) + test) * count


@pytest.mark.parametrize("before, after, status", [
    ({"b.log": cycles(10, soak(2))}, {"b.log": cycles(30, soak(2))}, 0),
    ({"b.log": cycles(10, soak(2))}, {"b.log": cycles(30, soak(2)) + boot(55)}, 3),
    ({"b.log": cycles(10, NO_LEAKS)}, {"b.log": cycles(12, NO_LEAKS)}, 0),
    ({"b.log": boot(55) * 2 + soak(5)}, {"b.log": boot(55) + cycles(2, soak(5))}, 3),
    ({"b1-01.log": cycles(2, NO_LEAKS)}, {"b1-02.log": cycles(2, NO_LEAKS), "b2-02.log": cycles(2, NO_LEAKS)}, 0),
], ids=["far longer", "and one more", "no heapinfo", "flashed once", "added board"])
def test_power_cycles_grow_with_the_night(memgate, before, after, status):
    assert nights(memgate, before, after).status == status


def test_a_reset_before_the_span_does_not_count(memgate):
    log = "".join(f"[2026-03-01 10:00:00.000] {line}" for line in (boot(55) + boot(54)).splitlines(True)) + NO_LEAKS
    assert [memgate.check_text(log, "--since", day).status for day in ("2026-03-01", "2026-03-02")] == [3, 0]


@pytest.mark.parametrize("after, status", [
    ({"a.log": LEAKS, "b.log": NO_LEAKS}, 0), ({"a.log": NO_LEAKS, "b.log": NO_LEAKS}, 0),
    ({"a.log": "hang\n", "b.log": NO_LEAKS}, 3), ({"a.log": soak(1), "b.log": NO_LEAKS}, 3), ({"b.log": NO_LEAKS}, 3),
    ({"a.log": LEAKS}, 3), ({"a.log": "hang\n", "b.log": "hang\n"}, 3),
], ids=lambda value: "")
def test_a_version_1_baseline_misses_a_board_too(memgate, after, status):
    nights(memgate, {"a.log": LEAKS, "b.log": NO_LEAKS}, after)
    old = ["tue", "-b", as_version_1(memgate, "base/results.json"), "--format", "json"]
    outcome = memgate.check(*old)
    assert outcome.status == status and not (status and "fixed" in outcome.statuses.values())
    assert memgate.check(*old, "--accept").status == 0


@pytest.mark.parametrize("night, status", [
    (boot(55) + soak(2), 0), (boot(54) + soak(2), 0), (boot(55) + soak(1) + boot(55) + soak(1), 3),
], ids=["power on", "watchdog", "restart"])
def test_a_span_judges_a_night_as_its_own_log_would(memgate, night, status):
    def dated(log, day):
        return "".join(f"[2026-03-0{day} 10:00:00.000] {line}" for line in log.splitlines(True))

    first = dated(boot(55) + soak(2), 1)
    assert against(memgate, first, dated(night, 2)).status == status
    assert against(memgate, first, first + dated(night, 2), "--since", "2026-03-02").status == status


def first_release(name):
    return FIXTURES / "stored/1" / name


@pytest.mark.parametrize("changes, status", [
    ({}, 0), ({"a.log": NO_LEAKS}, 0), ({"build.log": None}, 0), ({"a.log": NO_LEAKS, "build.log": None}, 0),
    ({"a.log": "hang\n"}, 3), ({"b.log": "hang\n"}, 3), ({"c.log": None}, 3),
], ids=["same", "fixed", "other log gone", "both", "hung", "clean one hung", "lost"])
def test_version_1_results_tell_a_fix_from_a_hung_board(memgate, changes, status):
    logs = {"a.log": LEAKS, "b.log": NO_LEAKS, "c.log": soak(1), "build.log": "make all\n"} | changes
    outcome = memgate.check(*(memgate.write(name, log) for name, log in logs.items() if log),
                            "--format", "json", "-b", first_release("boards.json"))
    is_fixed = logs["a.log"] == NO_LEAKS
    assert (outcome.status, "fixed" in outcome.statuses.values()) == (status, is_fixed)


@pytest.mark.parametrize("option", ["--accept", "--baseline"])
@pytest.mark.parametrize("board, status, found", [(LEAKS, 0, "known"), ("hang\n", 3, "unchecked")],
                         ids=["same", "hung"])
def test_a_baseline_merged_from_version_1_misses_a_board_too(memgate, option, board, status, found):
    old = first_release("boards.json")
    memgate.merge(old, "--format", "json", out="once")
    assert memgate.merge("once/results.json", option, *[old] * (option == "--baseline"), out="twice").status == 0
    logs = {"a.log": board, "b.log": NO_LEAKS, "c.log": soak(1), "build.log": "make all\n"}
    outcome = memgate.check(*(memgate.write(name, log) for name, log in logs.items()), "-b", "twice/results.json")
    assert (outcome.status, set(outcome.statuses.values())) == (status, {found})


def test_version_1_results_pass_against_themselves(memgate):
    outcome = memgate.merge(first_release("boards.json"), "--format", "json", "-b", first_release("boards.json"))
    assert (outcome.status, set(outcome.statuses.values())) == (0, {"known"})


def test_a_version_1_baseline_does_not_expect_a_note_again(memgate):
    log = "mm_malloc: Allocation failed!!! We dont have enough memory. Try to free dead task stack areas\n"
    assert [finding["kind"] for finding in memgate.check_text(log, out="base").findings] == ["note"]
    assert memgate.check_text(log, "-b", as_version_1(memgate, "base/results.json")).status == 0


def test_a_rule_catches_a_soak_that_stops_between_commands(memgate):
    rule = ["--min", "tizenrt.min_snapshots=3"]
    assert memgate.check_text(heapinfo(100) * 2 + REBOOT + heapinfo(100), *rule).status == 0
    assert memgate.check_text(heapinfo(100) * 2, *rule).status == 1


def test_an_assertion_alone_is_no_board(memgate):
    assert memgate.check_text(CRASH).status == 0


OLD_FREE = "mm_free: Attempt for double freeing a pointer or releasing an unallocated pointer"
OLD_CORRUPTION = """ERROR: Heap node corruption detected
dump_node: OVERFLOWED NODE: addr = 0x60282030 size = 512 type = A
dump_node: Node owner pid = 4 (wifi), allocated by code at addr = 0x0e001017
dump_node: CORRUPTED NODE: addr = 0x60282230 size = 4160 preceding size = 7
"""
USAGE_FAULT = """print_usagefault_detail: PANIC!!! Usagefault at instruction: 0x0e001030
print_usagefault_detail: FAULT TYPE: STKOF (Stack overflow error has occurred).
up_assert: Assertion failed at file:armv8-m/up_usagefault.c line: 130 task: mqtt
"""


@pytest.mark.parametrize("log, titles", [
    (DOUBLE_FREE, ["Double free in task mqtt"]),
    (re.sub(".*WARNING.*", "", DOUBLE_FREE), ["Double free in task mqtt"]),
    (f"{OLD_FREE}\n", ["Double free"]),
    (f"{OLD_FREE} by pid 9 at address 0x0e001031\nPrevious free by pid 4 at address 0x0e001017\n", ["Double free"]),
    (f'mdbg("{OLD_FREE}\\n");\n', []),
    (OVERFLOW, ["Stack overflow in task mqtt"]),
    (OVERFLOW.replace("STACK OVERFLOW at", "nothing at"), ["Stack overflow in task mqtt"]),
    (OVERFLOW.replace("PID (9)", "PID (4)"), ["Stack overflow in task mqtt", "Stack overflow in task wifi"]),
    (USAGE_FAULT + OVERFLOW[OVERFLOW.index("print_assert"):], ["Stack overflow in task mqtt"]),
    (CRASH + "print_assert_detail: STACK OVERFLOW!!\n", ["Stack overflow in an interrupt"]),
    ("####    MEMORY CORRUPTION IN TCB at pid 9 (mqtt) ####\n" + CRASH, ["Corrupt task control block in task mqtt"]),
    (CORRUPTION, ["Heap corruption after a block of wifi"]),
    (OLD_CORRUPTION, ["Heap corruption after a block of wifi"]),
    ("mm_free: Corrupted free node 60282230\n" + "".join(CORRUPTION.splitlines(True)[6:10]) + CRASH + CORRUPTION,
     ["Heap corruption after a block of wifi"]),
], ids=lambda value: "")
def test_errors(memgate, log, titles):
    outcome = memgate.check_text(log)
    assert (outcome.titles, outcome.metrics["errors.count"], outcome.problems) == (titles, len(titles), [])


def test_a_corruption_is_known_by_the_block_before_it(memgate):
    (nodes,) = memgate.check_text(CORRUPTION).tables("tizenrt.damaged_nodes")
    assert [(node["Node"], node["PID"], node["Task"], node["Owner"]) for node in nodes] == [
        ("before", 4, "wifi", "0x0e001017"), ("damaged", 9, "mqtt", "0x0e001031"),
        ("after", 12, "ota's stack", "0x0e001083")]
    moved = CORRUPTION.replace("mqtt", "ntp").replace("0x6028", "0x6029")
    assert list(against(memgate, CORRUPTION, moved).statuses.values()) == ["known"]
    assert against(memgate, CORRUPTION, CORRUPTION.replace("wifi", "ntp")).status == 1


THUMB = ["clang", "--target=thumbv7m-none-eabi"]
ARM = ["clang", "--target=armv7a-none-eabi"]
SOURCE = """void grab(void) {}
%s
void wifi_scan(void) { grab(); }
void mqtt_close(void (*drop)(void)) { drop(); }
void mqtt_open(void) { grab(); }
"""


def build(memgate, compiler, name="app1_dbg", more=""):
    """Returns the addresses that the three functions' calls return to, in place of those in the fixtures."""
    memgate.write("app.c", SOURCE % more)
    subprocess.run([*compiler, "-g", "-c", "-o", name, "app.c"], cwd=memgate.folder, check=True)
    assembly = subprocess.run([*compiler, "-S", "-o", "-", "app.c"], cwd=memgate.folder, check=True,
                              capture_output=True, text=True).stdout
    labels = iter(range(9))
    labelled = re.sub(r"(?m)^\t(callq?|blx?)\t.*", lambda call: f"{call[0]}\nback{next(labels)}:", assembly)
    memgate.write("app.s", labelled)
    subprocess.run([*compiler, "-c", "app.s"], cwd=memgate.folder, check=True)
    symbols = subprocess.run(["readelf", "-s", "app.o"], cwd=memgate.folder, capture_output=True, text=True).stdout
    offsets = sorted(int(value, 16) for value in re.findall(r": (\w+) .* back\d", symbols))
    thumb_bit = compiler == THUMB
    return dict(zip(("e001017", "e001031", "e001083"), (f"{0xe001000 + offset | thumb_bit:x}" for offset in offsets)))


def placed(log, addresses):
    return re.sub("|".join(addresses), lambda old: addresses[old[0]], log)


@pytest.mark.parametrize("compiler", [THUMB, ARM, ["cc"]], ids=["thumb", "arm", "cc"])
def test_symbols_name_the_errors_and_must_be_of_the_build(memgate, compiler):
    log, symbols = DOUBLE_FREE + CORRUPTION, ["--symbols", "app1_dbg@0xe001000"]
    old_log = placed(log, build(memgate, compiler))
    first = memgate.check_text(old_log, *symbols, out="base")
    assert (first.titles, first.problems) == (
        ["Double free in mqtt_close", "Heap corruption after a block of wifi_scan"], [])
    assert "--symbols" not in str(first.findings)

    new_log = placed(log, build(memgate, compiler, more="int added(int a, int b) { return a * b + a * a + b * 7; }"))
    assert memgate.check_text(new_log, *symbols, "-b", "base/results.json").statuses == dict.fromkeys(
        first.titles, "known")
    stale = memgate.check_text(old_log, *symbols, "-b", "base/results.json")
    assert stale.problems == ["inconclusive"] and "app1_dbg is of another build" in stale.stdout
    assert "fixed" not in stale.statuses.values() and "added" not in str(stale.titles)


@pytest.mark.parametrize("garbled, problems", [(1, []), (3, ["inconclusive"])])
def test_one_garbled_caller_is_no_other_build(memgate, garbled, problems):
    addresses = build(memgate, THUMB)
    for old in list(addresses)[:garbled]:
        addresses[old] = f"{int(addresses[old], 16) - 4:x}"
    log = placed(DOUBLE_FREE + CORRUPTION, addresses)
    assert memgate.check_text(log, "--symbols", "app1_dbg@0xe001000").problems == problems


@pytest.mark.parametrize("line, problems", [
    ("[app1] Text Addr : 0xe001000, Text Size : 4096", []),
    ("[app1] Text Addr : 0xe001000, Text Size : 4100", ["inconclusive"]),
    ("\tCommit Hash: 1234abc", []),
    ("\tCommit Hash: 9876fed", ["inconclusive"]),
])
def test_the_logs_size_and_commit_tell_another_build(memgate, line, problems):
    build(memgate, ["cc"], more='const char *version[] = {"Commit Hash: %s\\n", "1234abc"};')
    assert memgate.check_text(f"{line}\n{NO_LEAKS}", "--symbols", "app1_dbg").problems == problems


def test_a_span_keeps_whole_events(memgate):
    def dated(log, day, seconds=0):
        return "".join(f"[2026-03-0{day} 23:59:{min(seconds * number, 59):02}.000] {line}"
                       for number, line in enumerate(log.splitlines(True)))

    log = dated(FAILURE, 1) + REBOOT + dated(LEAKS, 2, 1) + dated(DOUBLE_FREE, 3) + OVERFLOW
    for span, figures in [(["--since", "2026-03-02"], (0, 12336, 2)), (["--until", "2026-03-01"], (1, 0, 1)),
                          (["--until", "2026-03-02 23:59:07"], (1, 12336, 1)),
                          (["--since", "2026-03-02 23:59:10"], (0, 48, 2))]:
        outcome = memgate.check_text(log, *span)
        assert outcome.has(dict(zip(("oom.events", "leaks.bytes", "errors.count"), figures))) and not outcome.problems


def test_rows_in_bulk_are_read_as_line_by_line(memgate):
    log, truth = genlogs(memgate.folder, "tizenrt", "--mb", 0.3, "--noise", 3)
    lines = log.splitlines(True)
    for number in range(7, len(lines), 11):
        line, at = lines[number], number * 7 % len(lines[number])
        lines[number] = line[:at] + b"x0 |\r9-f("[number % 9:][:number % 2] + line[at + 1:]

    def read(content):
        outcome = memgate.check_text(content)
        return outcome.essence, outcome.tables("tizenrt.failures"), outcome.tables("tizenrt.owner_pids")

    assert memgate.check_text(log.replace(b"\n", b"\r\n")).has(truth)
    # A space at its end keeps a line from being taken in bulk.
    assert read(b"".join(lines)) == read(b"".join(lines).replace(b"|\n", b"| \n"))


@pytest.mark.parametrize("kind", ["tizenrt", "singlestore"])
def test_a_generated_healthy_log_passes(memgate, kind):
    log, truth = genlogs(memgate.folder, kind, "--clean", "--mb", 0.1, "--noise", 20)
    outcome = memgate.check_text(log)
    assert outcome.status == 0 and outcome.has(truth)


def test_the_map_tells_free_from_not_in_the_log(memgate):
    def unlisted(log):
        return sum(row["Size"] - row["Listed"] for row in memgate.check_text(log).tables("tizenrt.map")[0])

    assert unlisted(FAILURE) == 0
    assert unlisted(re.sub(r".* 65552 \|.*", "", FAILURE)) == 65552
