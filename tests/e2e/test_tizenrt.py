import subprocess

import openpyxl
import pytest

from harness import FIXTURES, fixture

LOG = fixture("tizenrt/fragmented.log").decode()
HEADER = "".join(f"mm_manage_alloc_fail: {line}\n" for line in (
    "Allocation failed from user heap.", " - requested size 100", " - caller address = 0x0e000101",
    " - largest free size : 16", " - total free size   : 32"))
TITLES = "  MemAddr |   Size   | Status |    Owner   |  Pid  |\n"
REGION = "REGION #0 Start=0x0x1000, End=0x0x1050, Size=96\n" + TITLES
ROWS = ["0x1000 |       16 |   A    | 0x    dead |   1   |", "0x1010 |       32 |   A    | 0x6000a001 |1002(S)|",
        "0x1030 |       32 |   F    |            |       |"]
TABLE = REGION + "\n".join(ROWS) + "\n** PID(S) in Pid column means that mem is used for stack of PID\n"


@pytest.mark.parametrize("log, failures, allocated", [
    (HEADER + TABLE, 1, 48),
    ("wifi: it's \"scanni" + HEADER.replace("user", "kernel") + TABLE, 1, 48),
    (HEADER.replace("\n", "") + REGION + "[2026-01-02 03:04:05.678] ".join(ROWS), 1, 48),
    (HEADER + REGION + ROWS[0] + HEADER + TABLE, 2, 64),
    (HEADER + REGION + ROWS[0] + "\n" + "other task\n" * 500 + ROWS[1], 1, 48),
    (HEADER + REGION + "0x1000 |\n| 0x dead |   1   |\n" + ROWS[1], 1, 32),
    (HEADER + TABLE + HEADER.split("\n", 1)[1] + TABLE, 2, 96),
    (HEADER + TABLE + TABLE, 1, 48),
    (HEADER + "TASH>>heapinfo -a\n" + TABLE, 1, 0),
    (HEADER + "other task\n" * 500 + "boardctl: Board will Reboot now\n" + TABLE, 1, 0),
    (HEADER + "0x1000 | 16 | Alloc | 3 | a.c:1\n", 1, 0),
    ("mm_malloc: Allocation failed, size 64\nMemAddr=0x1000 Size=   16 (A) Owner=0xdead Pid=  1\n", 1, 16),
    ("mm_malloc: Allocation failed, size 64\n  MemAddr    Size      Owner    Pid\n0x1000     16 A 0xdead   1\n", 1, 16),
    ("mm_malloc: Allocation failed!!! We dont have enough memory.\n" + HEADER, 1, 0),
    ("mm_malloc: Allocation failed!!! We dont have enough memory.\nmm_malloc: GC freed 64 bytes\n", 0, 0),
    ("mm_ioctl_alloc_fail: Fail to call mm_manage_allocfail, errno 22\n", 1, 0),
    (HEADER + "Assertion failed at file:mm_heap/mm_manage_allocfail.c line: 209 task: hello\n", 1, 0),
    ("Assertion failed at file:mm_heap/mm_manage_allocfail.c line: 209 task: hello\n", 1, 0),
])
def test_forms_and_damage(memgate, log, failures, allocated):
    assert memgate.check_text(log).has({"tizenrt.failures": failures, "tizenrt.allocated_bytes": allocated})


def test_a_cut_table_is_a_lower_bound(memgate):
    def notes(log):
        return [finding["title"] for finding in memgate.check_text(log).findings if finding["kind"] == "note"]

    assert notes(HEADER + TABLE) == []
    assert notes(HEADER + TABLE.replace(ROWS[1], "")) == notes(HEADER + REGION + ROWS[0]) == [
        "The heap table of a failure was cut short"]


def test_half_a_table_does_not_tell_who_held_most(memgate):
    assert "held most" in memgate.check_text(HEADER + TABLE).findings[0]["detail"]
    outcome = memgate.check_text(HEADER + REGION + ROWS[0])
    assert "held most" not in outcome.findings[0]["detail"]
    assert outcome.tables("tizenrt.failures")[0][0]["Top owner"] is None


def test_cause_growth_and_names(memgate):
    outcome = memgate.check_text(LOG)
    ((failure,),) = outcome.tables("tizenrt.failures")
    assert (failure["Cause"], round(failure["Fragmentation"], 2), failure["Stacks"], failure["Dead threads"]) == (
        "fragmentation", 82.24, 28720, 2272)
    assert [(row["Owner"], row["Growth"]) for row in outcome.tables("tizenrt.owner_growth")[0]] == [
        ("0x0e16d4d5", 6 * 6160)]
    assert [(row["PID"], row["Task"]) for row in outcome.tables("tizenrt.pid_growth")[0]] == [(21, "wifi_scan")]
    assert sum(row["In use"] for row in outcome.tables("tizenrt.map")[0]) == 162352
    assert memgate.check_text(HEADER).titles == ["Allocation failure in the user heap, by exhaustion"]


def test_plain_heapinfo_shows_growth_within_a_boot(memgate):
    before = fixture("tizenrt/clean-heapinfo.log").decode().split("< by Alive Threads >")[1]
    after = before.replace("12320 |     12320", "20000 |     20000")
    assert memgate.check_text(before + after).tables("tizenrt.pid_growth")[0][0]["Growth"] == 7680
    assert memgate.check_text(before + "ROM:[V1.1]\n" + after).tables("tizenrt.pid_growth") == []


def test_leaks_count_once_in_a_boot(memgate):
    log = fixture("tizenrt/mem-leak.log").decode()
    assert memgate.check_text(log * 2).titles == [
        "Leak of 48-byte blocks in the app1 heap", "Leak of 6144-byte blocks in the app1 heap"]
    assert memgate.check_text(log * 2).metrics["leaks.bytes"] == 12336
    assert memgate.check_text(log + "ROM:[V1.1]\n" + log).metrics["leaks.bytes"] == 24672
    assert memgate.check_text(log.replace("3 LEAKS", "4 LEAKS")).problems == ["unreadable"]
    assert memgate.check_text("Available buffer size (100) is small.\n").problems == ["inconclusive"]
    memgate.check_text(log, out="base")
    assert memgate.check_text(log, "-b", "base/results.json").check("baseline sites")["status"] == "warn"


def test_corruption(memgate):
    walk = "mm_check_heap_corruption: Heap start = 0x1000 end = 0x2000\nmm_check_heap_corruption: %s\n"
    assert memgate.check_text(walk % "No heap corruption detected").status == 0
    assert memgate.check_text(walk % "ERROR: Heap corruption detected." * 2).metrics["errors.count"] == 1
    assert memgate.check_text("BROKEN | 0x1000\n*** 0 LEAKS, 2 BROKENS.\n").metrics["errors.count"] == 2
    assert memgate.check_text("*** 0 LEAKS, 2 BROKENS.\n").metrics["errors.count"] == 2


def test_show_has_the_known_text_and_sheets(memgate):
    outcome = memgate.run("show", FIXTURES / "tizenrt/fragmented.log", "--export", "heap.xlsx")
    assert outcome.status == 0 and outcome.stdout.startswith("===== MEMORY ALLOCATION FAILURE SUMMARY =====\n")
    for line in ("Average request size: 32768.00 bytes (32.00 KB)", "  Owner: 0x0e16a2c1",
                 "0x0e028e45           3        28720        (28.05 KB) 17.69        16, 21, 23",
                 "1. PID 23 with 98464 bytes allocated (96.16 KB)"):
        assert f"\n{line}\n" in outcome.stdout
    book = openpyxl.load_workbook(memgate.folder / "heap.xlsx")
    assert book.sheetnames[:3] == ["Summary", "PID Summary", "Owner Summary"]
    assert list(book["PID Summary"].values)[1][:4] == (23, 10, 98464, "96.16 KB")
    assert memgate.run("show", FIXTURES / "tizenrt/fragmented.log", "-o", "a.txt").stdout == ""
    assert (memgate.folder / "a.txt").read_text() == outcome.stdout


@pytest.mark.parametrize("flags, name, start", [
    (["-nostdlib", "-static", "-Wl,-Ttext=0xe161010,-e,0"], "tinyara.axf", None),
    (["-c"], "app1_dbg", "[app1] Text Addr : 0xe161010, Text Size : 4096\n"),
    (["-nostdlib", "-shared"], "other.elf@0xe161010", None),
], ids=["in place", "placed by the log", "placed by the option"])
def test_symbols_name_the_caller(memgate, flags, name, start):
    memgate.write("scan.c", "static void grab(void) {}\nvoid wifi_scan(void)\n{\n    grab();\n}\n")
    elf = memgate.folder / name.split("@")[0]
    subprocess.run(["cc", "-g", *flags, "-o", elf, "scan.c"], cwd=memgate.folder, check=True)
    # As clang leaves it.
    subprocess.run(["objcopy", "--remove-section=.debug_aranges", elf], check=True)
    lines = subprocess.run(["objdump", "-d", elf], capture_output=True, text=True, check=True).stdout.splitlines()
    code = [(int(line.split(":")[0], 16), line) for line in lines if ":\t" in line]
    returns_to = next(after for (_, line), (after, _) in zip(code, code[1:]) if line.endswith("<grab>"))
    thumb_address = returns_to - code[0][0] + 0xe161010 | 1
    outcome = memgate.check_text(HEADER.replace("0e000101", f"{thumb_address:08x}") + (start or ""), "--symbols", name)
    (finding,) = outcome.findings
    assert finding["title"].endswith("from wifi_scan")
    assert finding["blame"]["file"].endswith("scan.c") and finding["blame"]["line"] == 4


LEAKS = fixture("tizenrt/mem-leak.log").decode()


@pytest.mark.parametrize("lines", [1, 2, 5])
@pytest.mark.parametrize("after", ["", "ROM:[V1.1]\n"])
def test_a_leak_check_that_stops_between_heaps_is_truncated(memgate, lines, after):
    assert memgate.check_text("".join(LEAKS.splitlines(True)[:lines]) + after).problems == ["truncated"]


def test_a_board_without_mem_leak_is_inconclusive(memgate):
    assert memgate.check_text("TASH>>mem_leak\nTASH: cmd (mem_leak) not registered\n").problems == ["inconclusive"]


def test_another_tasks_line_keeps_the_heaps_name(memgate):
    noisy = memgate.check_text(LEAKS.replace("app1 :\n", "app1 :\nwifi: link up\n"))
    assert noisy.essence == memgate.check_text(LEAKS).essence


@pytest.mark.parametrize("log", [HEADER.split("\n", 2)[2], "mm_malloc: Allocation failed, size 4096TASH>>\n",
                                 HEADER.split("\n", 1)[1].replace("mm_manage_alloc_fail: ", "")])
def test_a_damaged_header_is_still_a_failure(memgate, log):
    assert memgate.check_text(log).metrics["tizenrt.failures"] == 1


def test_a_later_boot_does_not_rename_a_task(memgate):
    failure, _note = memgate.check_text(LOG + "ROM:[V1.1]\n" + LOG.replace("audio/mixer", "innocent").split(
        "mm_malloc: Allocation failed")[0]).findings
    assert "audio/mixer" in failure["detail"]


def test_a_pid_has_the_name_that_it_had_when_it_failed(memgate):
    def names(log):
        return [row["Task"] for row in memgate.check_text(log).tables("tizenrt.pids")[0] if "audio" in str(row["Task"])]

    renamed = "ROM:[V1.1]\n" + LOG.replace("audio/mixer", "innocent")
    assert names(LOG + renamed.split("mm_malloc: Allocation failed")[0]) == ["audio/mixer"]
    assert names(LOG + renamed) == ["audio/mixer, but not in every boot"]


def test_one_request_is_one_leak_however_it_is_rounded(memgate):
    blocks = [(224, 1), (208, 1), (240, 1), (224, 2), (208, 1)]
    rows = "".join(f"LEAK   | 0x6000{number}000 | {size:8}  |  0xe00101{owner} | 4\n"
                   for number, (size, owner) in enumerate(blocks))
    findings = memgate.check_text(rows + "*** 5 LEAKS, 0 BROKENS.\n").findings
    assert sorted((finding["title"][8:11], finding["count"], finding["bytes"]) for finding in findings) == [
        ("208", 3, 640), ("224", 1, 224), ("240", 1, 240)]
