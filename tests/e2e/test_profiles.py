"""Massif, DHAT, heaptrack and GNU time on a program of ours, and the ways in which their output goes wrong."""
import functools
import json
import random
import re
import subprocess

import pytest

from harness import FIXTURES, clean_environment, fixture

PEAK, RESIDENT, MIB = "profile.peak_heap_bytes", "profile.peak_rss_bytes", 1 << 20
MASSIF, TIME, CONSOLE, DHAT, HEAPTRACK = (fixture(f"profile/{name}").decode() for name in (
    "clean-massif.log", "clean-time.log", "clean-dhat-console.log", "files/dhat.json", "files/heaptrack.txt"))
TOOLS = {
    "massif": lambda out: ["valgrind", "--tool=massif", f"--massif-out-file={out}"],
    "dhat": lambda out: ["valgrind", "--tool=dhat", f"--dhat-out-file={out}"],
    "heaptrack": lambda out: ["heaptrack", "-o", out],
    "time": lambda out: ["/usr/bin/time", "-v"],
}


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """Gives a folder with a test's profile and its console."""
    @functools.cache
    def built(row_bytes):
        folder = tmp_path_factory.mktemp("build")
        subprocess.run(["g++", "-g", f"-DROW_BYTES={row_bytes}", FIXTURES / "programs/peaks.cc", "-o", "csv_import"],
                       cwd=folder, check=True)
        (folder / "render").hardlink_to(folder / "csv_import")
        return folder

    @functools.cache
    def recorded(tool, test, row_bytes=1024, *arguments):
        folder = tmp_path_factory.mktemp(tool)
        with open(folder / "console.log", "wb") as console:
            subprocess.run([*TOOLS[tool](folder / "profile"), f"./{test}", *arguments], cwd=built(row_bytes),
                           stdout=console, stderr=console, env=clean_environment())
        return folder

    return recorded


def figures(outcome):
    return {name.removeprefix("profile."): value for name, value in outcome.metrics.items() if "profile." in name}


def outcomes(outcome):
    return {subject["name"].split("#")[0]: subject["outcome"] for subject in outcome.results["subjects"]
            if subject["name"] != "console.log"}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("tool", TOOLS)
def test_a_small_test_that_grows_beside_a_large_one_fails(memgate, record, tool):
    old, new = ([record(tool, "render"), record(tool, "csv_import", row_bytes)] for row_bytes in (1024, 2048))
    metric = RESIDENT if tool == "time" else PEAK
    rule = ["--baseline", "baseline.json", "--max-increase", f"{metric}=10%"]
    first = memgate.check(*old, "--write-baseline", "baseline.json")
    assert (first.status, outcomes(first)) == (0, {"csv_import": "finished", "render": "finished"})
    assert memgate.check(*old, *rule).status == memgate.check(*new, *rule[:2]).status == 0
    grown = memgate.check(*new, *rule)
    assert grown.status == 1 and grown.metrics[metric] == first.metrics[metric]
    for text in (grown.stdout, (grown.out / "summary.md").read_text().replace("\\", "")):
        assert "csv_import" in text and (tool == "time" or "+8 MiB in build_index (peaks.cc:19)" in text)


def test_figures_equal_ms_prints(memgate, record):
    profile = record("massif", "csv_import") / "profile"
    printed = output("ms_print", profile)
    peak = re.search(r"(\d+) \(peak\)", printed)[1]
    useful = re.search(rf"^ +{peak} +[\d,]+ +[\d,]+ +([\d,]+)", printed, re.M)[1]
    assert figures(memgate.check(profile.parent)) == {"peak_heap_bytes": int(useful.replace(",", ""))}


def test_figures_equal_dhats_and_count_once(memgate, record):
    folder = record("dhat", "csv_import")
    numbers = re.findall(r"([\d,]+) bytes in ([\d,]+) blocks", (folder / "console.log").read_text())
    (total, blocks), (peak, _), (end, _) = ([int(it.replace(",", "")) for it in pair] for pair in numbers)
    expected = {"peak_heap_bytes": peak, "allocations": blocks, "allocated_bytes": total, "unfreed_bytes": end}
    for path in (folder, folder / "profile", folder / "console.log"):
        assert figures(memgate.check(path, "--format", "json")) == expected
    shards = [memgate.check(folder / name, "--format", "json", out=name).out / "results.json"
              for name in ("profile", "console.log")]
    assert figures(memgate.merge(*shards, "--format", "json")) == expected


def test_figures_equal_heaptrack_prints(memgate, record):
    (profile,) = record("heaptrack", "csv_import").glob("profile.*")
    ours = figures(memgate.check(profile, "--format", "json"))
    for name, cost in {"peak_heap_bytes": "peak", "unfreed_bytes": "leaked", "allocations": "allocations"}.items():
        printed = output("heaptrack_print", profile, "-F", memgate.folder / cost, "--flamegraph-cost-type", cost)
        assert ours[name] == sum(int(line.split()[-1]) for line in (memgate.folder / cost).read_text().splitlines())
    assert f"(including heaptrack overhead): {ours['peak_rss_bytes'] / 1e6:.2f}M" in printed


@pytest.mark.parametrize("tool, death", [("massif", "abort"), ("dhat", "abort"), ("heaptrack", "abort"),
                                         ("heaptrack", "kill"), ("time", "abort"), ("time", "kill")])
def test_a_command_that_died_is_no_improvement(memgate, record, tool, death):
    outcome = memgate.check(record(tool, "csv_import", 1024, death), "--format", "json")
    assert outcome.status == 3 and "cut short" in outcome.subjects.values()
    assert "finished" not in outcomes(outcome).values()


@pytest.mark.parametrize("tool", ["massif", "dhat"])
def test_a_kill_that_leaves_no_profile_does_not_pass(memgate, record, tool):
    whole, other = record(tool, "csv_import"), record(tool, "render")
    memgate.check(whole, other, "--format", "json", out="base")
    banner = memgate.write("banner.log", "".join((whole / "console.log").read_text().splitlines(True)[:5]))
    outcome = memgate.check(banner, other, "--baseline", "base/results.json", "--format", "json")
    assert (outcome.status, outcome.problems) == (3, ["missing"])


@pytest.mark.parametrize("whole, unended", [
    (HEAPTRACK, re.sub(r"c \w+\nR \w+\n\n", "\n", HEAPTRACK)),
    (MASSIF, MASSIF[:MASSIF.index("#-----------\nsnapshot=2")]),
], ids=["heaptrack after _exit", "massif without a peak"])
def test_an_end_that_may_be_a_cut_is_one_if_the_baseline_finished(memgate, whole, unended):
    first = memgate.check_text(unended, out="unended")
    assert (first.status, first.subjects) == (0, {"csv_import": "unknown"})
    assert memgate.check_text(unended, "-b", "unended/results.json", "--max-increase", f"{PEAK}=5%").status == 0
    memgate.check_text(whole, out="whole")
    assert memgate.check_text(unended, "-b", "whole/results.json").problems == ["missing"]


def test_a_runners_pass_does_not_make_a_cut_profile_whole(memgate):
    def check(profile, *arguments, **options):
        command = re.search(r"cmd: (.*)", MASSIF)[1]
        memgate.write("logs/massif.out.1", profile)
        memgate.write("logs/ctest.log", f"test 1\n    Start 1: import\n\n1: Test command: {command}\n"
                                        "1/1 Test #1: import ....   Passed    0.10 sec\n")
        return memgate.check("logs", "--format", "json", *arguments, **options)

    cut, rule = MASSIF[:MASSIF.index("#-----------\nsnapshot=2")], ["--max-increase", f"{PEAK}=5%"]
    assert check(MASSIF, out="whole").subjects == {"import": "finished"}
    assert check(MASSIF, "-b", "whole/results.json", *rule).status == 0
    assert check(cut, "-b", "whole/results.json", *rule).problems == ["missing"]
    assert check(cut, "-b", "whole/results.json", *rule, "--accept", out="never frees").status == 0
    assert check(cut, "-b", "never frees/results.json", *rule).status == 0


def test_a_cut_profile_has_no_end_but_is_held_to_a_limit(memgate):
    memgate.check_text(MASSIF, out="whole")
    cut = MASSIF[:MASSIF.index("heap_tree=peak")]
    outcome = memgate.check_text(cut, "-b", "whole/results.json", "--max-increase", f"{PEAK}=5%")
    assert (outcome.status, outcome.problems, outcome.subjects) == (3, ["truncated"], {"csv_import": "unknown"})
    assert memgate.check_text(cut, "--max", f"{PEAK}=1").status == 1


@pytest.mark.parametrize("console, status", [
    ("Killed\nheaptrack stats:\n", 3), ("Aborted (core dumped)\nHeaptrack finished! Now run\n", 3),
    ('/usr/bin/heaptrack: line 354: 812 Segmentation fault   LD_PRELOAD="$L" DUMP_HEAPTRACK_OUTPUT="$pipe"\n', 3),
    ("Killed 3 workers\nheaptrack stats:\n", 0), ("loading..Killed\nheaptrack stats:\n", 3)])
def test_heaptracks_console_tells_a_kill(memgate, console, status):
    assert memgate.check_text(console).status == status


def test_wrappers_and_installed_headers_are_not_blamed(memgate):
    old = memgate.write("old", DHAT.replace('"gb":4194304', '"gb":2097152'))
    assert "+2 MiB  read_file (" in memgate.run("diff", old, memgate.write("new", DHAT)).stdout
    installed = memgate.write("installed", re.sub(r"(read_file\(\) \()", r"\1/usr/include/", DHAT))
    assert "+4 MiB  main (" in memgate.run("diff", old, installed).stdout
    memgate.write("memgate.yml", "analyzers: {profile: {wrappers: [read_*]}}\n")
    assert "+2 MiB  main (" in memgate.run("diff", old, "new").stdout


def test_dhat_rs_blames_the_project_and_counts_once(memgate):
    profile = fixture("profile/files/dhat-heap.json")
    memgate.write("new/dhat-heap.json", profile)
    memgate.write("new/console.log", "dhat: Total:     3,064 bytes in 3 blocks\n"
                  "dhat: At t-gmax: 2,064 bytes in 2 blocks\ndhat: At t-end:  64 bytes in 1 blocks\n")
    expected = {"peak_heap_bytes": 2064, "allocations": 3, "allocated_bytes": 3064, "unfreed_bytes": 64}
    assert figures(memgate.check("new")) == figures(memgate.check("new/console.log")) == expected
    old = memgate.write("old/dhat-heap.json", profile.replace(b'"gb": 2000', b'"gb": 1500'))
    assert "+500 B  indexer::build_index (main.rs:12)" in memgate.run("diff", old, "new").stdout


def heaptrack_file(events, version=3, suppression=""):
    """Synthetic. Kind k is k + 1 bytes, allocated by the function fk."""
    kinds = range(max(kind for _, kind in events) + 1)
    strings = "".join(f"s {len(text):x} {text}\n" if version == 3 else f"s {text}\n"
                      for text in ["app", "app.c", *(f"f{kind}" for kind in kinds)])
    stacks = "".join(f"i {kind + 1:x} 1 {kind + 3:x} 2 a\nt {kind + 1:x} 0\na {kind + 1:x} {kind + 1:x}\n"
                     for kind in kinds)
    return ({1: "v 10200", 2: "v 10200 2", 3: "v 10400 3"}[version] + f"\nX ./app\nI 1000 100\n{suppression}{strings}"
            + stacks + "".join(f"{sign} {kind:x}\n" for sign, kind in events) + "c 1\nR 10\n\n# strings: 9\n# ips: 9\n")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_heaptracks_peak_is_that_of_a_plain_replay(memgate, version):
    rng, events, live, total, peak, at_peak = random.Random(version), [], [], 0, 0, []
    for step in range(90000):
        is_free = bool(live) and rng.random() < (0.49 if step % 40000 < 20000 else 0.51)
        kind = live.pop(rng.randrange(len(live))) if is_free else rng.randrange(40)
        live += [] if is_free else [kind]
        events.append(("-" if is_free else "+", kind))
        total += -kind - 1 if is_free else kind + 1
        if total > peak:
            peak, at_peak = total, list(live)
    memgate.write("new", heaptrack_file(events, version))
    sizes = [kind + 1 for sign, kind in events if sign == "+"]
    assert figures(memgate.check("new", "--format", "json")) == {
        "peak_heap_bytes": peak, "peak_rss_bytes": 65536, "allocations": len(sizes), "allocated_bytes": sum(sizes),
        "unfreed_bytes": total}
    printed = memgate.run("diff", "-v", memgate.write("old", heaptrack_file([("+", 40)], version)), "new").stdout
    expected = {f"f{kind}": str((kind + 1) * at_peak.count(kind)) for kind in set(at_peak)}
    exact = {name: size for name, size in expected.items() if int(size) < 1024}
    assert exact and {name: size for size, name in re.findall(r"\+(\d+) B  (f\d+) ", printed)} == exact


@pytest.mark.parametrize("pattern, unfreed", [("f1", 4), ("^f*2$", 3), ("app.c", 0), ("^1", 6), ("f$", 6)])
def test_heaptracks_own_suppressions_hold(memgate, pattern, unfreed):
    profile = heaptrack_file([("+", 0), ("+", 1), ("+", 2)], suppression=f"S leak:{pattern}\n")
    assert memgate.check_text(profile).has({"profile.unfreed_bytes": unfreed, PEAK: 6})


def massif_file(*trees, marked=0):
    """Synthetic. Each tree maps labels to bytes."""
    return "desc: (none)\ncmd: ./app\ntime_unit: i\n" + "".join(
        f"#-----------\nsnapshot={index}\n#-----------\ntime={index}\nmem_heap_B={sum(tree.values())}\n"
        f"mem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree={'peak' if index == marked else 'detailed'}\n"
        f"n{len(tree)}: {sum(tree.values())} (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"
        + "".join(f" n0: {size} {label}\n" for label, size in tree.items()) for index, tree in enumerate(trees))


def test_a_site_that_only_crossed_massifs_threshold_is_not_new(memgate):
    big, small, folded = "0x1: big (a.c:1)", "0x2: small (a.c:2)", "in 1 place, below massif's threshold (1.00%)"
    old = memgate.write("old", massif_file({big: 100000, folded: 1000}))
    new = memgate.write("new", massif_file({big: 90000, small: 1000}))
    assert "small" not in memgate.run("diff", old, new).stdout + memgate.run("diff", new, old).stdout


def test_a_peak_at_exit_that_massif_did_not_mark_counts(memgate):
    sizes = ({"0x1: f (a.c:1)": size} for size in (1000, 10, 1005, 5000))
    profile = massif_file(*sizes)
    assert memgate.check_text(profile).metrics[PEAK] == 5000
    assert memgate.check_text(profile[:profile.index("#-----------\nsnapshot=3")]).metrics[PEAK] == 1000


def test_a_program_that_never_frees_is_explained_by_its_nearest_tree(memgate):
    def profile(listed, last):
        text = massif_file({"0x1: f (a.c:1)": listed}, {"0x1: f (a.c:1)": last}, marked=None)
        return text[:text.rindex("detailed")] + "empty\n"

    memgate.check_text(profile(1000, 1100), out="base")
    rule = ["-b", "base/results.json", "--max-increase", f"{PEAK}=5%"]
    assert "+900 B in f (a.c:1)" in memgate.check_text(profile(1900, 2000), *rule).stdout
    assert "--detailed-freq=1" in memgate.check_text(profile(1000, 2000), *rule).stdout


PASTED = {"massif": MASSIF, "dhat": DHAT, "dhat-rs": fixture("profile/files/dhat-heap.json").decode().rstrip(),
          "compact dhat": json.dumps(json.loads(DHAT)), "indented dhat": json.dumps(json.loads(DHAT), indent=2) + "\n",
          "heaptrack": HEAPTRACK}


@pytest.mark.parametrize("prefix", ["", "2027-01-01T08:00:00.1234567Z ", "[pod/ci-7/main] "])
@pytest.mark.parametrize("tool", PASTED)
def test_a_profile_in_a_jobs_log_is_the_same(memgate, tool, prefix):
    def job(text):
        return memgate.check_text("".join(prefix + it for it in f"+ cat p\n{text}+ make\ndone\n".splitlines(True)))

    text = PASTED[tool]
    alone, pasted = memgate.check_text(text), job(text)
    assert (figures(pasted), outcomes(pasted), pasted.problems) == (figures(alone), outcomes(alone), [])
    half = text[:len(text) // 2] if tool != "massif" else text[:text.index("heap_tree=peak")]
    assert job(half + "\n").status == job(f"{half}\n{text}").status == 3


@pytest.mark.parametrize("text", [HEAPTRACK[200:], "job\n" + json.dumps(json.loads(DHAT), indent=1, sort_keys=True)],
                         ids=["heaptrack", "dhat"])
def test_a_profile_whose_start_is_not_found_is_a_problem(memgate, text):
    assert memgate.check_text(text).problems == ["unreadable"]


@pytest.mark.parametrize("whole, text", [
    (DHAT, "progress... " + DHAT), (DHAT, "job\n" + json.dumps(json.loads(DHAT), sort_keys=True)),
    (HEAPTRACK, HEAPTRACK.replace("\nI ", " \nI ").replace("+ 1\n", "+ 1 \n \n")),
    (HEAPTRACK, re.sub(r"\nI .*", "", HEAPTRACK)), (MASSIF, re.sub(r"snapshot=(\d+)", r"snapshot=\g<1>0", MASSIF)),
], ids=["glued", "sorted", "blanks", "no system", "thinned"])
def test_a_profile_that_was_edited_keeps_its_peak(memgate, whole, text):
    outcome = memgate.check_text(text)
    assert (outcome.problems, outcome.metrics[PEAK]) == ([], memgate.check_text(whole).metrics[PEAK])


@pytest.mark.parametrize("name, text, first", [("massif.out.1", MASSIF, 0), ("dhat.out.1", DHAT, 0),
                                               ("heaptrack.app.1", HEAPTRACK, 0), ("time", TIME, TIME.index("\tPerc"))],
                         ids=["massif", "dhat", "heaptrack", "time"])
def test_a_cut_profile_is_truncated_or_has_its_peak(memgate, name, text, first):
    cuts = range(first, len(text))
    for cut in cuts:
        memgate.write(f"cuts/{cut}/{name}", text[:cut])
    problems = memgate.check("cuts", "--format", "json").results["problems"]
    passed = set(cuts) - {int(it["source"].split("/")[1]) for it in problems if it["kind"] == "truncated"}
    if text == MASSIF:
        # It has no end mark, so until the heap shrinks, the end of any snapshot may be the profile's.
        passed = {cut for cut in passed if "heap_tree=peak" not in text[:cut]
                  and not text[:cut].rstrip("#-\n").endswith("heap_tree=empty")}
    assert all("\n" not in text[cut:-1] for cut in passed)


@pytest.mark.parametrize("name", ["load.massif", "load.dhat", "load.dhat.json", "load.heaptrack"])
def test_an_empty_profile_is_known_by_its_extension(memgate, name):
    assert memgate.check(memgate.write(name, "")).problems == ["truncated"]


@pytest.mark.parametrize("text, words", [
    (HEAPTRACK.replace("v 10400 3", "v 20000 4"), "newer format"),
    (HEAPTRACK.replace("X ", "x 3 app\nX "), "raw"),
    (HEAPTRACK.replace("+ 1\n", "+ ff\n"), "damaged"),
    (HEAPTRACK.replace("+ 1\n", "- 1\n"), "damaged"),
    (HEAPTRACK.replace("t 2 1\n", "t 2 2\n"), "damaged"),
    (HEAPTRACK + HEAPTRACK, "damaged"),
    (DHAT.replace('"dhatFileVersion":2', '"dhatFileVersion":3'), "version 2"),
    (DHAT.replace('"fs":[1,', '"fs":[999,'), "damaged"),
    (DHAT.replace('"heap"', '"stack"'), "mode"),
    (DHAT.replace('"gb"', '"xx"'), "damaged"),
    (DHAT.replace(',"pps"', '"pps"'), "JSON"),
    (MASSIF.replace("mem_heap_extra_B=8\n", "", 1), "damaged"),
    (re.sub(r" +n0: .*\n", "", MASSIF, count=1), "damaged"),
], ids=lambda value: value if len(value) < 20 else "")
def test_a_damaged_profile_says_why(memgate, text, words):
    (problem,) = memgate.check_text(text).results["problems"]
    assert problem["kind"] == "unreadable" and words in problem["message"]


@pytest.mark.parametrize("text", [MASSIF, DHAT, HEAPTRACK, TIME], ids=["massif", "dhat", "heaptrack", "time"])
def test_a_profile_that_windows_saved_is_the_same(memgate, text):
    expected = memgate.check_text(text).essence
    for encoding in ("utf-8-sig", "utf-16"):
        assert memgate.check_text(text.replace("\n", "\r\n").encode(encoding)).essence == expected


def test_dhats_json_may_be_reformatted(memgate):
    assert memgate.check_text(json.dumps(json.loads(DHAT), indent=2)).essence == memgate.check_text(DHAT).essence


def timed(command, kilobytes, status=0):
    report = TIME.replace("./csv_import", command).replace("Exit status: 0", f"Exit status: {status}")
    return re.sub(r"(Maximum resident set size \(kbytes\): )\d+", rf"\g<1>{kilobytes}", report)


def resident(outcome):
    return {subject["name"].split("#")[0]: subject["metrics"][RESIDENT] // 1024
            for subject in outcome.results["subjects"] if RESIDENT in subject.get("metrics", {})}


def test_a_job_log_holds_many_profiles(memgate):
    mixed = "".join(a + b for a, b in zip(*(timed(*it).splitlines(True) for it in [("./c", 3), ("./d", 4)])))
    log = (f"building\n{timed('./a', 1)}{MASSIF}time=5\n{timed('nice -n 5 timeout -s KILL 60 ./b --token hunter2', 2)}"
           f"{mixed}progress{timed('./a', 5, status=1)}{CONSOLE}done\n")
    outcome = memgate.check_text(log)
    assert (outcome.problems, resident(outcome)) == ([], {"a": 5, "b": 2, "c": 3, "d": 4})
    assert outcome.metrics[PEAK] > 12 * MIB and "hunter2" not in json.dumps(outcome.results)


@pytest.mark.parametrize("lines", [1, 5, 12, 22])
def test_a_cut_report_of_time_before_a_whole_one_is_truncated(memgate, lines):
    cut = "".join(timed("./a", 1).splitlines(True)[:lines])
    assert memgate.check_text(cut + timed("./b", 2)).problems == ["truncated"]


def test_time_may_be_filtered_by_grep(memgate):
    def filtered(kilobytes):
        return "".join(re.findall(r".*(?:being timed|Maximum).*\n", timed("./a", kilobytes)))

    outcome = memgate.check_text(filtered(7000) + timed("./large", 90000), out="base")
    assert (outcome.problems, resident(outcome)["a"], outcome.subjects["a"]) == ([], 7000, "unknown")
    assert memgate.check_text(filtered(7000) + "\tExit status: 0\n").subjects == {"a": "finished"}
    rule = ["--baseline", "base/results.json", "--max-increase", f"{RESIDENT}=10%"]
    assert [memgate.check_text(filtered(it) + timed("./large", 90000), *rule).status for it in (7000, 9000)] == [0, 1]


@pytest.mark.parametrize("status, outcome", [(0, "finished"), (1, "finished"), (124, "unknown"), (127, "cut short"),
                                             (137, "unknown")])
def test_a_status_that_hides_a_kill_is_no_improvement(memgate, status, outcome):
    memgate.check_text(timed("./a", 9000), out="base")
    assert outcomes(memgate.check_text(timed("./a", 10, status))) == {"a": outcome}
    against = memgate.check_text(timed("./a", 10, status), "--baseline", "base/results.json")
    assert against.status == (0 if outcome == "finished" else 3)


@pytest.mark.parametrize("text", [
    "time_unit: ms\ntime=5\n", 'grep "Maximum resident set size (kbytes): 5" out\n', "v 10400 is out\n",
    MASSIF.replace("desc: --", "desc: xtree.produce_report --"), DHAT.replace('"mode":"heap"', '"mode":"copy"'),
    "==7== Command: ./a\n==7== Total:     9 bytes in 1 blocks\n", "desc: --verbose prints more\n",
], ids=["configuration", "command", "prose", "xtree", "copy mode", "copy console", "yaml"])
def test_what_is_no_heap_profile_is_passed_over(memgate, text):
    outcome = memgate.check_text(text)
    assert (figures(outcome), outcome.problems) == ({}, [])


def test_the_heap_over_time_is_short_and_keeps_its_peak(memgate):
    sizes = [1000 + index % 7 for index in range(1000)]
    sizes[613] = 9000
    (table,) = memgate.check_text(massif_file(*({"0x1: f (a.c:1)": it} for it in sizes), marked=613)).tables(
        "profile.heap")
    assert 100 <= len(table) <= 200 and [row for row in table if row.get("Mark")] == [
        {"Time": 613, "Heap": 9000, "Mark": "Peak"}]


def test_a_peaks_stacks_start_at_the_projects_frame(memgate):
    frames = ["std::allocator<int>::allocate(unsigned long) (allocator.h:1)", "db_malloc (db.c:2)", "load (a.cc:3)",
              "main (a.cc:4)"]
    tree = "".join(f"{' ' * depth}n{int(depth < 4)}: 64 0x{depth}: {it}\n" for depth, it in enumerate(frames, 1))
    outcome = memgate.check_text("cmd: ./a\ntime_unit: i\nsnapshot=0\ntime=1\nmem_heap_B=64\nmem_heap_extra_B=0\n"
                                 f"mem_stacks_B=0\nheap_tree=peak\nn1: 64 (heap allocation functions)\n{tree}")
    assert [[it["function"] for it in stack["frames"]] for stack in outcome.results["stacks"]] == [["load", "main"]]
