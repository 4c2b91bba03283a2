"""Real Valgrind and real ASan on programs of ours, and the ways in which their logs go wrong."""
import re

import pytest

from harness import fixture, leak_report
from programs import build, output

TEXT, XML = fixture("valgrind/faults.log").decode(), fixture("valgrind/faults.xml").decode()
FULL = ["--leak-check=full"]


def totals(outcome):
    return {name: value for name, value in outcome.metrics.items() if re.match("valgrind.(?!alloc|oom)", name)}


@pytest.mark.parametrize("faults, text_options, xml_options, expected", [
    ("list interior cache overrun freed twice garbage syscall", ["-v", "--time-stamp=yes", "--track-origins=yes"],
     ["--gen-suppressions=all", "--show-leak-kinds=all"], [48, 192, 64, 5]),
    ("chatter list garbage", ["-q", "--show-leak-kinds=all"], ["-q"], [48, 192, 0, 1]),
    ("fork list", [], [], [148, 192, 0, 0]),
    ("exec buffer", ["--trace-children=yes"], ["--trace-children=yes"], [100, 0, 0, 0]),
    ("crash", [], [], [0, 0, 0, 1]),
    ("readonly", ["-q"], [], [0, 0, 0, 1]),
    ("overrun readonly", [], [], [0, 0, 0, 2]),
    ("recurse", [], [], [0, 0, 0, 1]),
    ("unknown", ["-v"], [], [0, 0, 0, 0]),
])
def test_text_and_xml_agree(memgate, faults, text_options, xml_options, expected):
    command = [build("faults.c"), *faults.split()]
    text = memgate.check_text(output("valgrind", *FULL, *text_options, *command))
    xml = memgate.check_text(output("valgrind", *FULL, "--xml=yes", "--xml-fd=2", *xml_options, *command))
    assert list(totals(text).values()) == list(totals(xml).values()) == expected
    assert text.problems == xml.problems == [] and text.titles == xml.titles


@pytest.mark.parametrize("tool", [["valgrind", *FULL], ["valgrind", "-q", *FULL],
                                  ["valgrind", *FULL, "--xml=yes", "--xml-fd=2"], []], ids=str)
def test_only_the_last_check_counts(memgate, tool):
    program = build("rechecks.c", *([] if tool else ["-fsanitize=address"]))
    assert memgate.check_text(output(*tool, program)).metrics["leaks.bytes"] == 300


def test_an_empty_last_check_counts_in_xml_too(memgate):
    log = output("valgrind", "--xml=yes", "--xml-fd=2", build("rechecks.c"), "hide")
    assert b"Leak_DefinitelyLost" in log and memgate.check_text(log).status == 0
    assert memgate.check_text(log.split(b"<errorcounts>")[0]).metrics["leaks.bytes"] == 100


def test_a_reused_pid_hides_nothing(memgate):
    assert memgate.check_text(leak_report(first=1) + leak_report(second=2)).metrics["leaks.bytes"] == 3
    quiet = "".join(f"==7== {size} bytes in 1 blocks are definitely lost in loss record 1 of 1\n"
                    f"==7==    at 0x{size}: f{size} (a.c:1)\n==7== \n" for size in (1, 2))
    assert memgate.check_text(quiet).metrics["leaks.bytes"] == 3
    assert memgate.check_text(TEXT * 2).metrics["leaks.bytes"] == 608


@pytest.mark.parametrize("tool, flags", [(["valgrind", *FULL], []),
                                         ([], ["-fsanitize=address", "-fno-omit-frame-pointer"]),
                                         (["valgrind", *FULL, "--xml=yes", "--xml-fd=2"], [])], ids=str)
def test_a_baseline_survives_a_rebuild_but_not_a_new_leak(memgate, tool, flags):
    def printed(*edits):
        return output(*tool, build("shop.cc", *flags, *edits))

    def judged(*edits):
        return memgate.check_text(printed(*edits), "--baseline", "base/results.json")

    titles = memgate.check_text(printed("-O0"), out="base").titles
    assert len(titles) >= 6 and not any(title.endswith("operator()") for title in titles)
    rebuilt = judged("-O2", "-DEDITED")
    assert rebuilt.status == 0, rebuilt.stdout
    worse = judged("-O2", "-DEDITED", "-DNEW_LEAK")
    assert [finding["bytes"] for finding in worse.findings if finding["fails"]] == [24]


@pytest.mark.parametrize("options", [["--log-file=run/%p.log"], ["--log-file=run/all.log"],
                                     ["--xml=yes", "--xml-file=run/%p.xml"],
                                     ["--xml=yes", "--xml-file=run/all.xml"]], ids=str)
def test_only_the_parents_end_counts(memgate, options):
    def judged(name, *arguments, **variables):
        (memgate.folder / name).mkdir()
        paths = [option.replace("run/", f"{memgate.folder}/{name}/") for option in options]
        output("valgrind", *FULL, *paths, build("faults.c"), "doomed", "fragile", "buffer", **variables)
        return memgate.check(name, "--format", "json", *arguments, out=f"{name}-out")

    base = judged("base")
    # Where forks share a document, it does not say which of them was killed.
    outcome = "unknown" if "all.xml" in options[-1] else "finished"
    assert (base.problems, list(base.subjects.values())) == ([], [outcome])
    for how in ("TERM", "KILL"):
        outcome = judged(how, "-b", "base-out/results.json", DIE=how)
        assert (outcome.status, outcome.statuses["Leak in lose_buffer"]) == (3, "unchecked"), outcome.stdout


def test_text_and_xml_name_one_subject(memgate):
    command = [build("faults.c"), "two words", "cache"]
    text = memgate.check_text(output("valgrind", *command))
    assert text.subjects == memgate.check_text(output("valgrind", "--xml=yes", "--xml-fd=2", *command)).subjects
    assert text.has({"valgrind.allocations": 1, "valgrind.allocated_bytes": 32})


def test_one_tests_check_does_not_replace_anothers(memgate):
    quiet = ("==7== 8 bytes in 1 blocks are definitely lost in loss record 1 of 1\n"
             "==7==    at 0x1: grow (a.c:1)\n==7== \n")
    for report in (quiet, leak_report(grow=8)):
        log = "".join(f"    Start {n}: t{n}\n{n}/2 Test #{n}: t{n} ...***Failed    0.01 sec\n{report}" for n in (1, 2))
        assert memgate.check_text(log).metrics["leaks.bytes"] == 16


def test_flags_that_hide_leaks_are_named(memgate):
    summary_only = memgate.check_text(output("valgrind", build("faults.c"), "list"))
    assert summary_only.titles == ["Unlisted leaks"] and "--leak-check=full" in summary_only.findings[0]["advice"]
    assert summary_only.metrics["leaks.bytes"] == 240
    assert memgate.check_text(output("valgrind", "--leak-check=no", build("faults.c"), "list")).problems == [
        "inconclusive"]
    stripped = memgate.check_text(output("valgrind", *FULL, build("faults.c", "-s"), "list"))
    assert stripped.titles == ["Leak in program"] and "-g" in stripped.findings[0]["advice"]
    capped = memgate.check_text(output(build("faults.c", "-fsanitize=address"), "list", "buffer",
                                       LSAN_OPTIONS="max_leaks=1", ASAN_OPTIONS="color=always"))
    assert capped.metrics["leaks.bytes"] == 340 and "Unlisted leaks" in capped.titles


def test_xml_that_hides_leaks_says_so(memgate):
    def judged(kinds):
        return memgate.check_text(output("valgrind", "--xml=yes", "--xml-fd=2", f"--show-leak-kinds={kinds}",
                                         build("faults.c"), "interior"))

    assert judged("none").problems == ["inconclusive"]
    assert "--show-leak-kinds" in judged("definite").findings[0]["advice"]


def test_a_child_does_not_repeat_its_parents_errors(memgate):
    output("valgrind", *FULL, f"--log-file={memgate.folder}/%p.log", build("faults.c"), "overrun", "quit")
    assert memgate.check(".", "--format", "json").titles == ["Invalid write in overrun"]


def test_a_run_that_did_not_end_is_truncated(memgate):
    assert memgate.check_text(output("valgrind", "./absent")).problems == ["truncated"]
    killed = output("valgrind", build("faults.c"), "killed")
    assert memgate.check_text(killed).problems == memgate.check_text(killed * 2).problems[:1] == ["truncated"]
    cut_then_whole = memgate.check_text(fixture("valgrind/truncated-killed.xml") + XML.encode())
    assert (cut_then_whole.problems, cut_then_whole.metrics["leaks.bytes"]) == (["truncated"], 304)


def test_reading_goes_on_after_damaged_xml(memgate):
    outcome = memgate.check_text(XML.replace("</frame>", "</fra<", 1))
    assert (outcome.problems, outcome.metrics["leaks.bytes"]) == (["unreadable"], 304)


@pytest.mark.parametrize("log", [
    re.sub(r">\s+<", "><", XML), XML + "trailing text\n", XML.replace("./faults", "./fau\x01\udcfflts"),
    XML.replace("<protocolversion>4", "<protocolversion>6"),
], ids=["one line", "text after it", "bad bytes", "newer protocol"])
def test_odd_xml_gives_the_same_result(memgate, log):
    assert memgate.check_text(log.encode(errors="surrogateescape")).essence == memgate.check_text(XML).essence


@pytest.mark.parametrize("form, lines, newline", [
    ("<![CDATA[%s]]>", 1_000_000, "\n"), ("<!--%s-->", 1_000_000, "\n"), ("%s", 2_000_000, " ")])
def test_a_long_value_in_xml_hides_nothing_after_it(memgate, form, lines, newline):
    log = XML.replace("</error>", "<rawtext>" + form % (f"a > b{newline}" * lines) + "</rawtext></error>", 1)
    outcome = memgate.check_text(log)
    assert (outcome.metrics["leaks.bytes"], outcome.metrics["errors.count"], outcome.problems) == (304, 1, [])


def test_entities_are_not_expanded(memgate):
    memgate.write("secret", "hunter2")
    log = XML.replace("<valgrindoutput>", '<!DOCTYPE x [<!ENTITY e SYSTEM "secret">]>\n<valgrindoutput>')
    outcome = memgate.check_text(log.replace("read_freed", "&e;"))
    assert "unreadable" in outcome.problems and "hunter2" not in str(outcome.results)


def test_interleaved_processes(memgate):
    other = re.sub(r"==\d+==", "==9==", fixture("valgrind/shop.log").decode()).splitlines(True)
    mixed = "".join(a + b for a, b in zip(TEXT.splitlines(True) + [""] * 99, other))
    assert memgate.check_text(mixed).essence == memgate.check_text(TEXT + "".join(other)).essence


def test_the_policy_narrows_leaks_and_names_wrappers(memgate):
    memgate.write("memgate.yml", "analyzers: {valgrind: {leak_kinds: [definite], wrappers: [lose_*]}}")
    outcome = memgate.check_text(TEXT)
    assert (outcome.metrics["leaks.bytes"], outcome.titles) == (48, ["Invalid read in read_freed", "Leak in main"])


@pytest.mark.parametrize("log, titles, problems", [
    ("==7==LeakSanitizer has encountered a fatal error.\n", [], ["inconclusive"]),
    ("==7==AddressSanitizer: hard rss limit exhausted (50Mb vs 52Mb)\n", ["Out of memory"], []),
    ("==7==ERROR: MemorySanitizer failed to allocate 0xf000 (61440) bytes\n", [], ["inconclusive"]),
    ('LeakSanitizer: CHECK failed: allocator.h:131 "((a)) == ((b))" (0x6, 0xf) (tid=7)\n', [], ["inconclusive"]),
    ("AddressSanitizer: failed to read suppressions file '/none'\n", [], ["inconclusive"]),
    ("AddressSanitizer: ERROR: Flag parsing failed.\n", [], ["inconclusive"]),
    ('==7== FATAL: can\'t open suppressions file "none"\n', [], ["truncated"]),
    ("==7== Valgrind: I can't recover.  Giving up.  Sorry.\n", [], ["truncated"]),
    ("==7==     Valgrind's memory management: out of memory:\n", [], ["truncated"]),
    ("==7== Memcheck, a memory error detector\n==7== LEAK SUMMARY:\n==7==      possibly lost: 64 bytes in 1 blocks\n"
     "==7== HEAP SUMMARY:\n==7== All heap blocks were freed\n==7== ERROR SUMMARY: 1 errors from 1 contexts\n", [], []),
    ("==7== Observed (incorrect) order is: acquisition of lock\n==7==    at 0x1: f (a.c:1)\n", [], []),
    ("SUMMARY: LeakSanitizer: 5000000000 byte(s) leaked in 1 allocation(s).\n", ["Unlisted leaks"], []),
    ("==7==ERROR: HWAddressSanitizer: tag-mismatch on address 0x1 at pc 0x2\n"
     "    #0 0x2 in poke+0x80 (/app/a.out+0x2) (BuildId: 0a1b)\nSUMMARY: HWAddressSanitizer: tag-mismatch\n",
     ["Tag-mismatch in poke"], []),
    ("==app==7==ERROR: AddressSanitizer: attempting double-free on 0x1 in thread T0:\n"
     "    #0 0x2  (/app/libshop.so.1+0x2)\n", ["Double-free in libshop.so"], ["truncated"]),
    ("a.c:1:2: runtime error: shift\nSUMMARY: UndefinedBehaviorSanitizer: undefined-behavior a.c:1:2\n", [], []),
    ('if "==1==ERROR: AddressSanitizer: SEGV" in log:\ngrep "ERROR: LeakSanitizer:" *.log\n', [], []),
    ("==7== Helgrind, a thread error detector\n==7== Possible data race\n==7==    at 0x1: f (a.c:1)\n", [],
     ["truncated"]),
    ("**7** new/new[] failed and should throw an exception, but Valgrind\n**7**    cannot throw exceptions\n"
     "==7==    at 0x1: operator new[](unsigned long) (vg_replace_malloc.c:1)\n==7==    by 0x2: load() (a.cc:1)\n",
     ["Out of memory in load"], []),
    ("==7== Invalid read of size 1\n==7==    at 0x1: f (a.c:1)\n==7== \n"
     "==7== Exit program on first error (--exit-on-first-error=yes)\n", ["Invalid read in f"], ["truncated"]),
    ("==7== valgrind: Unrecognised instruction at address 0x1c99e3.\n", [], ["inconclusive"]),
    ("valgrind: fatal error: unsupported CPU.\n", [], ["truncated"]),
    ("<valgrindoutput>\n", [], ["truncated"]),
    ("       Error Invalid read of size 4\n        Info main stack trace (user code at the bottom)\n"
     "             at grid::peek (grid.rs:3)\n", ["Invalid read in grid::peek"], []),
    ("       Error leaked 6.5 kiB in 16 blocks\n        Info at malloc\n             at grow_one<u8> (mod.rs:9)\n"
     "             at <T as alloc::string::ToString>::to_string (string.rs:2)\n"
     "             at <grid::Tile as core::clone::Clone>::clone (mod.rs:4)\n", ["Leak in grid::Tile::clone"], []),
    ("Invalid write of size 8\n  rb_ary_push (array.c:9)\n *tile_set (tile.c:4)\n", ["Invalid write in tile_set"], []),
    ("Invalid write of size 8 is what we fixed\nin this release (see below)\n", [], []),
    ("==7== Possible data race during read\n==7== Locks held: none\n==7==    at 0x1: f (a.c:1)\n", [], []),
])
def test_other_forms(memgate, log, titles, problems):
    outcome = memgate.check_text(log)
    assert (outcome.titles, outcome.problems) == (titles, problems)


@pytest.mark.parametrize("record", [
    "       Error leaked 40 B in 1 block\n        Info at malloc\n             at grid::make_tile (grid.rs:12)\n",
    "Invalid write of size 8\n  rb_ary_push (array.c:9)\n *tile_set (tile.c:4)\n"], ids=["cargo", "ruby"])
def test_a_front_ends_silence_proves_nothing(memgate, record):
    def statuses(log):
        outcome = memgate.check_text(log, "-b", "base/results.json")
        return outcome.status, [finding["status"] for finding in outcome.findings]

    begun = ("     Running unittests src/lib.rs (target/debug/deps/grid-1a2b3c4d5e6f7a8b)\n\n"
             "running 1 test\ntest tiles ... ")
    passed = begun + "ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n"
    killed = "info: no memory error was detected, but the program was terminated by signal 9\n"
    memgate.check_text(passed + record, "--accept", out="base")
    assert statuses(passed + record) == (0, ["known"])
    assert statuses(passed) == statuses(begun) == statuses(passed + killed) == (3, ["unchecked"])
    assert memgate.check_text(passed, "-b", "base/results.json", "--accept").status == 0


@pytest.mark.parametrize("method, blamed", [("<u8 as alloc::vec::spec_from_elem::SpecFromElem>::from_elem", False),
                                            ("<shop::Cart as core::clone::Clone>::clone", True),
                                            ("<u8 as core::convert::From<shop::Cart>>::from", True)])
def test_rusts_own_methods_are_not_blamed_without_line_numbers(memgate, method, blamed):
    log = (f"==7== Invalid read of size 4\n==7==    at 0x1: {method} (in /b/shop)\n"
           "==7==    by 0x2: shop::load (in /b/shop)\n==7== \n")
    assert (memgate.check_text(log).titles == ["Invalid read in shop::load"]) != blamed
