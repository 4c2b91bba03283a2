"""The reports, read back with other people's parsers."""
import json
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import html5lib
import jsonschema
import junitparser
import openpyxl
import pytest

from harness import FIXTURES, ROOT, SANITIZED, fixture, fixture_logs, leak_report
from packing import gz, tar
from reporting import GITHUB, ctest, leak, leak_check, massif, month_of_tests
from synthetic import timed

HOSTILE = ("=cmd|<script>alert(1)</script> & \"]]>`*_[a](http://b.c) www.d.e f@g.h ##[error] ##vso[x] "
           "[[ATTACHMENT|x]] _x0041_")


def cases(outcome):
    return [case for suite in junitparser.JUnitXml.fromfile(str(outcome.out / "junit.xml")) for case in suite]


def page(outcome):
    parser = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False)
    return parser.parse((outcome.out / "report.html").read_text())


def rendered(outcome):
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough", "--unsafe"]
    html = subprocess.run(["cmark-gfm", *extensions, outcome.out / "summary.md"], capture_output=True, check=True)
    return html5lib.parse(html.stdout.decode(), namespaceHTMLElements=False)


def text_of(element):
    return "".join(element.itertext())


def rows(sheet):
    heading, *rest = sheet.iter_rows(values_only=True)
    return [dict(zip(heading, row)) for row in rest]


def sarif(outcome):
    """tests/clients/test_sarif.py validates it against its schema."""
    document = json.loads((outcome.out / "results.sarif").read_text())
    (run,) = document["runs"]
    assert document["version"] == "2.1.0"
    return run


def location(result):
    place = result["locations"][0]["physicalLocation"]
    return place["artifactLocation"]["uri"], place["region"]["startLine"]


def every_report(outcome):
    """The text that each one shows."""
    book = openpyxl.load_workbook(outcome.out / "report.xlsx")
    return {"console": outcome.stdout, "markdown": text_of(rendered(outcome)),
            "page": text_of(page(outcome).find("body/header")) + text_of(page(outcome).find("body/main")),
            "junit": text_of(ElementTree.parse(outcome.out / "junit.xml").getroot()), "sarif": str(sarif(outcome)),
            "workbook": str([row for sheet in book for row in sheet.iter_rows(values_only=True)])}


def lacking(outcome, *phrases):
    return [(name, words) for name, text in every_report(outcome).items() for words in phrases if words not in text]


@pytest.fixture
def night(memgate):
    memgate.check(FIXTURES / "valgrind/shop.log", FIXTURES / "memscope/clean.csv", "--label", "Monday", out="base")
    return memgate.check(*fixture_logs(), "--baseline", "base/results.json", "--max", "memscope.peak_used_bytes=900MB")


def test_results_follow_their_schema(night):
    schema = json.loads((ROOT / "docs/results.schema.json").read_text())
    jsonschema.validate(night.results, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(night.results | {"verdict": "fine"}, schema)


def test_junit_has_a_case_for_each_check_failure_and_problem(night):
    found = cases(night)
    failing = [finding for finding in night.findings if finding["fails"]]
    assert len({(case.classname, case.name) for case in found}) == len(found)
    assert len(found) == len(night.results["checks"]) + len(failing) + len(night.problems)
    root = ElementTree.parse(night.out / "junit.xml").getroot()
    for element in (root, *root):
        counts = [len(list(element.iter(tag))) for tag in ("testcase", "failure", "error")]
        assert [int(element.get(name)) for name in ("tests", "failures", "errors")] == counts
    (failure,) = [case.result[0] for case in found if case.name.startswith("Kernel leak in widget_probe")]
    for words in (failure.message, "1 KiB", "kmemleak.log:1", "really_probe", "suppress:"):
        assert words in failure.text


@pytest.mark.parametrize("log, options", [
    (b"fine\n", []), (leak_report(a=1), []), (leak_report(a=1), ["--max", "leaks.bytes=1"]), (gz(b"x\n")[:-2], []),
    (gz(b"x\n")[:-2], ["--allow", "truncated"]), (b"fine\n", ["--require", "valgrind"]),
    (b"fine\n", ["--baseline", "absent", "--baseline-optional"]), (b"fine\n", ["--max", "input.bytes=1"]),
])
def test_junit_fails_exactly_when_the_status_does(memgate, log, options):
    outcome = memgate.check(memgate.write("a", log), *options)
    bad = [it for case in cases(outcome) for it in case.result if not isinstance(it, junitparser.Skipped)]
    assert bool(bad) == (outcome.status != 0)


def test_junit_names_do_not_change_with_the_figures(memgate):
    runs = [memgate.check(memgate.write("a.log", "\n" * size + leak_report(size, parse=size)), "--max", "oom.events=0",
                          out=str(size)) for size in (1, 99)]
    assert [case.name for case in cases(runs[0])] == [case.name for case in cases(runs[1])]


def test_the_page_has_its_sections_and_charts_and_no_inline_style(night):
    root = page(night)
    assert [section.get("id") for section in root.iter("section")] == [
        "to-do", "findings", "memory", "trends", "subjects", "problems", "logs", "checks", "metrics"]
    assert text_of(root.find(".//h1")).startswith("Fail")
    charts = {element.get("aria-label") for element in root.iter() if element.get("role") == "img"}
    assert charts >= {"The value against its limit", "leaks.bytes", "msMemScope steps", "The shares of the rows below",
                      "The heap from its start to its end"}
    assert not [element for element in root.iter() if element.get("style") or element.get("src")]
    assert root.find(".//style").text == (night.out / "report.css").read_text()


def test_the_workbook_has_numbers_filters_and_charts(night):
    book = openpyxl.load_workbook(night.out / "report.xlsx")
    assert book.sheetnames[:3] == ["Summary", "Contents", "Findings"] and book["Summary"]["B1"].value == "fail"
    assert {kind["title"] for kind in night.results["table_kinds"]} <= set(book.sheetnames)
    assert {row["Fingerprint"]: row["Bytes"] for row in rows(book["Findings"])} == {
        finding["fingerprint"]: finding["bytes"] for finding in night.findings}
    owners = book["TizenRT owners"]
    first = rows(owners)[0]
    assert (first["Owner"], first["Allocated"], round(first["Share"], 4)) == ("0x0e16a2c1", 65552, 0.4038)
    assert first["Source"].endswith("fragmented.log") and owners.freeze_panes == "A2" and owners.auto_filter.ref
    assert len(owners._charts) == 1


def test_the_workbook_has_a_way_in(night):
    book = openpyxl.load_workbook(night.out / "report.xlsx")
    links = [row[0].hyperlink.location for row in book["Contents"].iter_rows(min_row=2)]
    assert links == [f"'{name}'!A1" for name in book.sheetnames if name != "Contents"]
    assert book["Summary"]["C1"].hyperlink.location == "'Contents'!A1" and book["Summary"].max_row <= 20


def test_clean_logs_take_few_rows_and_leave_room_for_the_others(memgate):
    logs = {f"{n}.log": fixture("tizenrt/clean-heapinfo.log") for n in range(300)}
    outcome = memgate.check(memgate.write("a.tar", tar(logs | {"z.log": fixture("tizenrt/fragmented.log")})))
    book = openpyxl.load_workbook(outcome.out / "report.xlsx", read_only=True)
    assert max(sheet.max_row for sheet in book if sheet.title != "Subjects") < 600
    assert rows(book["TizenRT owners"])[0]["Source"].endswith("z.log")


def test_every_report_names_the_test_and_the_next_step(memgate):
    log = ctest(crashed=["boots"], parses=leak_check(leak(8, "parse a.c:1")), stores="", boots="")
    outcome = memgate.check(memgate.write("a.log", log))
    assert lacking(outcome, "parses", "boots", "1 cut short (boots)", "Free this memory") == []
    assert {name for name, _ in lacking(outcome, "ctest -R '^parses$'", "--accept", "suppress:")} == {
        "sarif", "workbook"}
    assert {name for name, _ in lacking(outcome, "stores")} == {"console", "sarif"}
    shown = memgate.run("show", "a.log")
    assert "in parses" in shown.stdout and "stores: finished" in shown.stdout and "boots" in shown.stderr


def test_a_routine_pass_is_three_lines(memgate):
    log = memgate.write("a.log", ctest(parses=leak_report(parse=8), stores=""))
    options = [log, memgate.write("a.massif", massif()), "--max", "profile.peak_heap_bytes=1GiB"]
    assert "log_threads=1" in memgate.check(*options, "--accept", out="base").stdout
    text = memgate.check(*options, "-b", "base/results.json").console
    assert text.startswith("memgate: PASS") and text.count("\n") == 3
    assert max(map(len, text.splitlines())) <= 100
    assert "2 tests" in text and "1 known" in text and not re.search("subject|figure", text)


def test_a_failure_is_a_block_that_starts_with_its_place_and_shows_its_callers(memgate):
    deep = [f"Parser::step_{n}(std::string const&, int) {memgate.folder}/src/parser_of_documents.cc:{n}"
            for n in range(1, 9)]
    log = leak_check(leak(8, *deep), leak(4, "store b.c:2", "main b.c:9"))
    outcome = memgate.check(memgate.write("a.log", log), FIXTURES / "sanitizer/use-after-free.log",
                            memgate.write("a.massif", massif()), "--max", "profile.peak_heap_bytes=1MiB")
    lines = outcome.console.splitlines()
    assert [line.split(": ")[0] for line in lines if re.match(r"\S+:\d+: ", line)] == [
        "peaks.cc:19", "faults.c:68", "src/parser_of_documents.cc:1", "b.c:2"]
    assert "called by Parser::step_2 (src/parser_of_documents.cc:2) ← Parser::step_3" in outcome.stdout
    assert "    Freed at: read_freed (faults.c:67) ← main (faults.c:157)" in lines
    assert max(len(line) for line in lines if str(FIXTURES) not in line) <= 100
    assert [outcome.console.count(words) for words in ("Next", "Accept:", "Free this memory")] == [1, 1, 1]


def test_a_command_that_fails_is_no_broken_limit(memgate):
    text = memgate.run("run", "--no-checker", "--", "false").stdout
    assert "1 failed command fails" in text and "Failed: the command ended with status 1" in text and "Next: " in text


@pytest.mark.parametrize("as_test", [False, True])
def test_the_steps_for_a_crash_work_as_they_are_printed(memgate, as_test):
    report = fixture("sanitizer/use-after-free.log").decode()
    log = memgate.write("run 7.log", ctest(**{"it's: odd": report}) if as_test else report)
    suppress, allow = re.findall(r"(?:suppress|allow): +\[.*\]", memgate.check(log).stdout)
    assert memgate.check(log, "--accept").status == 3
    memgate.write("memgate.yml", allow)
    assert memgate.check(log, "--accept").status == 0
    memgate.write("memgate.yml", f"{suppress}\n{allow}\n")
    assert memgate.check(log).status == 0


def test_the_next_steps_work_as_they_are_printed(memgate):
    memgate.check(memgate.write("a.log", leak_report(old=1)), "--accept", out="base")
    memgate.write("a.log", leak_report(old=1, parse=8))
    text = memgate.check("a.log", "-b", "base/results.json").stdout
    options = text.split("run memgate with ")[1].splitlines()[0].split()
    assert memgate.check("a.log", "-b", "base/results.json", *options).status == 0
    memgate.write("memgate.yml", text.split("Add to memgate.yml: ")[1].splitlines()[0])
    assert memgate.check("a.log", "-b", "base/results.json").status == 0


def test_a_rare_kind_of_fault_keeps_its_advice_and_its_card_behind_thousands(memgate):
    memgate.write("memgate.yml", json.dumps({"signatures": [
        {"title": "Guard hit", "kind": "error", "text": "guard hit", "pattern": r"guard hit in (?<site>\w+)"}]}))
    logs = {f"{n}.log": "".join(f"guard hit in f{n}_{k}\n" for k in range(100)).encode() for n in range(80)}
    outcome = memgate.check(memgate.write("a.tar", tar(logs | {"z.log": leak_report(parse=8).encode()})),
                            "--format", "html,markdown")
    html = (outcome.out / "report.html").read_text()
    for text in (outcome.stdout, html[:html.index('id="findings"')], (outcome.out / "summary.md").read_text()):
        assert "Leak in parse" in text and "Free this memory" in text and "more memory errors" in text
    fingerprint = outcome.stdout.split("Leak in parse")[1].split("[")[1][:16]
    assert "did not fit" in html and f'id="{fingerprint}"' in html


def test_the_steps_for_many_failures_work_as_they_are_printed(memgate):
    memgate.check(memgate.write("a.log", leak_report(old=1)), "--accept", out="base")
    memgate.write("a.log", leak_report(old=1, parse=8, store=4))
    accept, suppress = [re.split("as in |memgate with ", line)[1] for line in memgate.check(
        "a.log", "-b", "base/results.json").stdout.splitlines() if line.startswith(("Accept:", "Suppress:"))]
    assert "1 leak fails" in memgate.check("a.log", "-b", "base/results.json", *accept.split()[:2]).stdout
    memgate.write("memgate.yml", suppress)
    assert "1 leak fails" in memgate.check("a.log", "-b", "base/results.json").stdout


def test_a_fixed_limit_offers_no_acceptance_and_claims_no_growth(memgate):
    outcome = memgate.check(memgate.write("a.massif", massif()), "--max", "profile.peak_heap_bytes=1MiB")
    assert lacking(outcome, "8 MiB in build_index") == [] and "cannot be accepted" in outcome.stdout
    for name, text in every_report(outcome).items():
        assert not [words for words in ("+8 MiB", "What grew", "Grew:", "run memgate with") if words in text], name


def test_summaries_name_files_from_the_root_of_the_checkout(memgate):
    log = memgate.write("a.log", leak_check(leak(8, f"parse {memgate.folder}/src/a.c:4")))
    outcome = memgate.check(log, env={"GITHUB_WORKSPACE": str(memgate.folder)})
    assert "\nsrc/a.c:4: New leak" in outcome.stdout and "| src/a.c:4 |" in (outcome.out / "summary.md").read_text()


def test_a_tests_name_stays_one_word_in_its_command(memgate):
    outcome = memgate.check(memgate.write("a.log", ctest(**{"it's$(x)": leak_report(a=1)})))
    assert r"ctest -R '^it'\''s\$\(x\)$'" in outcome.stdout
    outcome = memgate.check(memgate.write("a.log", ctest(**{"a`b``<i>": leak_report(a=1)})))
    assert "ctest -R '^a`b``<i>$'" in [code.text for code in rendered(outcome).iter("code")]


@pytest.mark.parametrize("stacks, titles", [
    ([("make a.c:1", "parse b.c:1"), ("make a.c:1", "print b.c:2"), ("other a.c:9", "parse b.c:1")],
     ["Leak in make, called by parse", "Leak in make, called by print", "Leak in other"]),
    ([("make a.c:1", "new a.c:5", "parse b.c:1"), ("make a.c:1", "new a.c:5", "print b.c:2")],
     ["Leak in make, called by new from parse", "Leak in make, called by new from print"]),
    ([("init a.c:1",), ("init b.c:1",)], ["Leak in init (a.c)", "Leak in init (b.c)"]),
])
def test_titles_tell_findings_apart(memgate, stacks, titles):
    outcome = memgate.check(memgate.write("a.log", leak_check(*(leak(8, *stack) for stack in stacks))))
    book = openpyxl.load_workbook(outcome.out / "report.xlsx")
    assert sorted(row["Title"] for row in rows(book["Findings"])) == titles and lacking(outcome, *titles) == []


def test_a_fault_that_two_tools_report_is_one(memgate):
    outcome = memgate.check(FIXTURES / "valgrind/faults.xml", FIXTURES / "sanitizer/use-after-free.log")
    errors = [finding["fingerprint"] for finding in outcome.findings if finding["kind"] == "error"]
    assert len(errors) == 2 and "FAIL. 1 memory error and" in outcome.stdout
    assert [result["ruleId"] for result in sarif(outcome)["results"]].count("error") == 1
    assert all(f'{{fingerprint: "{fingerprint}"' in outcome.stdout for fingerprint in errors)
    assert set(errors) in [{body.get("id") for body in card.findall("div")} for card in page(outcome).iter("details")]


def test_a_leaked_object_and_the_string_in_it_are_one_failure(memgate):
    size, text = leak(43, "std::string::_M_mutate (/usr/lib/libstdc++.so.6+0x14)")
    held, holder = (size, text.replace("Direct", "Indirect")), leak(32, "load_config a.cc:6")
    memgate.check(memgate.write("a.log", leak_check(leak(8, "old a.cc:1"))), "--accept", out="base")
    options = [memgate.write("a.log", leak_check(holder, leak(8, "old a.cc:1"), held)), "-b", "base/results.json"]
    outcome = memgate.check(*options)
    assert "1 leak fails" in outcome.stdout and "load_config, 32 B in 1 block, holding 43 B more" in outcome.stdout
    assert "fast_unwind" not in outcome.stdout and "It holds: Leak in std::" in every_report(outcome)["page"]
    assert "1 leak fails" in memgate.merge("out/results.json", "-b", "base/results.json").stdout
    assert memgate.check(*options, *outcome.stdout.split("run memgate with ")[1].splitlines()[0].split()).status == 0
    size, text = leak(43, "load_config a.cc:7")
    memgate.write("a.log", leak_check(holder, (size, text.replace("Direct", "Indirect"))))
    text = memgate.check(*options).stdout
    assert "\na.cc:6: New leak" in text and "Next: Free this memory" in text
    # With two new holders, the log does not tell whose the string is.
    memgate.write("a.log", leak_check(holder, leak(8, "other a.cc:9"), held))
    text = memgate.check(*options).stdout
    assert "2 leaks and 1 indirect leak fail" in text and "43 B in 1 block, held by another leak" in text
    assert text.index("Leak in other") < text.index("Leak in std::")


@pytest.mark.parametrize("scope", ["sources", "subjects"])
def test_only_the_findings_of_the_broken_budget_are_shown_as_failing(memgate, scope):
    rules = [{"metric": "leaks.bytes", scope: f"{name}*", "max": 100} for name in ("over", "within")]
    memgate.write("memgate.yml", json.dumps({"rules": rules}))
    outcome = memgate.check(memgate.write("over.log", ctest(over=leak_report(big=500))),
                            memgate.write("within.log", ctest(within=leak_report(small=5))))
    assert "New leak: Leak in big" in outcome.stdout and "small" not in outcome.stdout


def test_no_report_hides_the_blamed_frame(memgate):
    library = [f"std::inner{n} /usr/include/c++/12/bits/stl_tree.h:{n + 1}" for n in range(50)]
    outcome = memgate.check(memgate.write("a.log", leak_check(leak(8, *library, "deep a.c:1", "its_caller a.c:2"))))
    assert {name for name, _ in lacking(outcome, "its_caller")} == {"workbook"}
    assert "its_caller" in memgate.run("show", "a.log").stdout


@pytest.mark.parametrize("rule, status", [(["--max-increase", "profile.peak_heap_bytes=5%"], 1), ([], 0)])
def test_every_report_says_what_grew(memgate, rule, status):
    memgate.check(memgate.write("a.massif", massif()), "--write-baseline", "base.json")
    outcome = memgate.check(memgate.write("a.massif", massif(8 << 20)), "-b", "base.json", *rule)
    assert outcome.status == status and lacking(outcome, "csv_import peaks at 20.07 MiB", "+8 MiB in build_index") == []
    (row,) = rows(openpyxl.load_workbook(outcome.out / "report.xlsx")["Subjects"])
    assert (row["Subject"], row["Baseline"], row["Change"]) == ("csv_import", 12655716, 8 << 20)


def test_undefined_behaviour_that_passes_is_named_until_the_baseline_has_it(memgate):
    log = memgate.write("a.log", "sum.c:13:25: runtime error: signed integer overflow: 2147483647 + 1 cannot be "
                                 "represented in type 'int'\n    #0 0x562cc56462fa in add_up /src/sum.c:13\n\n")
    first = memgate.check(log, "--write-baseline", "base.json")
    assert first.status == 0 and "overflow in add_up" in first.stdout and "fail_on" in first.stdout
    assert "add_up" not in memgate.check(log, "-b", "base.json").stdout


def test_a_failure_starts_with_a_path_from_the_root_and_not_from_the_build_folder(memgate):
    log = memgate.write("a.log", leak_check(leak(8, "parse ../src/parse.c:12")))
    assert "\n../src/parse.c:12: " in memgate.check(log).console
    memgate.write("src/parse.c", "")
    assert "\nsrc/parse.c:12: " in memgate.check(log).console


def test_a_failed_increase_prints_an_entry_that_lets_it_pass(memgate):
    memgate.check(memgate.write("a.massif", massif()), "--write-baseline", "base.json")
    options = [memgate.write("a.massif", massif(8 << 20)), "-b", "base.json",
               "--max-increase", "profile.peak_heap_bytes=5%"]
    (entry,) = re.findall(r"^accept:\n(?:  - .*\n)+", memgate.check(*options).console, re.MULTILINE)
    memgate.write("memgate.yml", entry)
    assert memgate.check(*options).status == 0


def test_weekly_accepts_hide_neither_who_grew_nor_since_when(memgate):
    outcome = month_of_tests(memgate)
    first, second = rows(openpyxl.load_workbook(outcome.out / "report.xlsx")["Subjects"])[:2]
    assert [first[name] for name in ("Subject", "Change", "Over history", "Runs", "Rising since")] == [
        "report", 12916000, 22 * 12916000, 30, "night-09"]
    assert first["Trend"].startswith("▁▁▁▁▁") and first["Trend"].endswith("█")
    assert (second["Subject"], second["Change"], second["Over history in percent"]) == ("tiny", 0, 1)
    cards = [text_of(card.find("summary")) for card in page(outcome).findall(".//*[@id='memory']/details")]
    assert "report peaks" in cards[0] and "(+86%) over 30 runs" in cards[0] and "tiny peaks" in cards[1]


def test_every_row_of_subjects_leads_to_its_card(memgate):
    for more in (0, 1 << 20):
        for n in range(60):
            memgate.write(f"logs/{n}.massif", massif(more * (n + 1)).replace("csv_import", f"test_{n}"))
        outcome = memgate.check("logs", *(["-b", "0/results.json"] if more else []), out=str(more))
    text = (outcome.out / "report.html").read_text()
    links = re.findall(r'href="#figure-(\d+)">test_(\d+)<', text)
    assert links == [(str(place + 1), str(59 - place)) for place in range(60)]
    last = text.split('id="figure-60"')[1].split("</details>")[0]
    assert "+1 MiB" in last and "build_index" in last


def test_the_largest_kill_comes_first_however_late_it_was(memgate):
    kill = fixture("kernel/cgroup-kill.log").decode()
    log = "".join(kill.replace("4121", str(5000 + n)).replace("2799000", "2799000" if n == 9 else "99000")
                  for n in range(12))
    text = (memgate.check(memgate.write("dmesg.log", log)).out / "report.html").read_text()
    assert re.findall(r"Kill of ld \(lto\) \((\d+)", text) == ["5009", "5000", "5001", "5002", "5003"]


def test_long_entries_for_the_policy_are_wrapped_and_still_work(memgate):
    def check(more, *options, **where):
        for name in ("imports", "exports"):
            memgate.write(f"logs/{name}.massif", massif(more).replace("csv_import", name))
        return memgate.check("logs", "--max-increase", "profile.peak_heap_bytes=1%", *options, **where)

    check(0, "--accept", "--write-baseline", "my base.json")
    text = check(1 << 20, "-b", "my base.json").console
    assert max(map(len, text.splitlines())) <= 100 and "--write-baseline 'my base.json'" in text
    assert "YOUR_BASELINE" in check(1 << 20, "-b", "my base.json", env={"CI": "true"}).console
    # Its whole lines, pasted below what the file has.
    memgate.write("memgate.yml", "tolerance: 1%\n" + re.search(r"^.*accept:\n(  .*\n)+", text, re.MULTILINE)[0])
    assert check(1 << 20, "-b", "my base.json").status == 0


def test_a_climb_is_dated_past_a_few_stray_bytes_and_an_accept(memgate):
    for night in range(1, 16):
        outcome = memgate.check(memgate.write("a.massif", massif(16 * (night > 1) + 60000 * max(night - 8, 0))),
                                "--label", f"night-{night:02}", "-b", "out/results.json", "--baseline-optional",
                                "--max-increase", "profile.peak_heap_bytes=1%", *["--accept"] * (night in (1, 11)))
    assert "rising since night-09" in outcome.stdout
    assert set(re.findall(r"Rise began: night-\d+", every_report(outcome)["page"])) == {"Rise began: night-09"}


def test_a_leak_that_grew_says_since_when(memgate):
    for night, size in enumerate([8, 8, 8, 80, 80], 1):
        outcome = memgate.check(memgate.write("a.log", leak_report(parse=size)), "--label", f"night-{night}",
                                "-b", "out/results.json", "--baseline-optional", *["--accept"] * (night == 1))
    assert {name for name, _ in lacking(outcome, "grown since night-4")} == {"workbook"}
    (row,) = rows(openpyxl.load_workbook(outcome.out / "report.xlsx")["Findings"])
    assert (row["First seen"], row["Grown since"]) == ("night-1", "night-4")


def test_every_report_counts_each_cause_of_a_finding(memgate):
    case = ROOT / "tests/cases/reports/first-cause-for-all"
    outcome = memgate.check(case / "logs", "--symbols", case / "tinyara.axf")
    assert lacking(outcome, "14 times: by exhaustion", "once: by fragmentation") == []
    assert "These figures are those at" in every_report(outcome)["page"]


def test_the_log_that_breaks_a_limit_comes_first_and_open_however_many_are_healthy(memgate):
    case = ROOT / "tests/cases/reports/worst-boot-left-out"
    for number in range(150):
        memgate.write(f"logs/board{number}.log", fixture("tizenrt/clean-heapinfo.log") * 20)
    shutil.copy(case / "logs/speaker.log.xz", memgate.folder / "logs")
    outcome = memgate.check("logs", "--policy", case / "memgate.yml", "--accept", "--format", "html")
    logs = page(outcome).findall(".//details[@class='card log']")
    assert [text_of(log.find("summary")).split()[0] for log in logs if log.get("open") is not None] == [
        "logs/speaker.log.xz"]
    assert logs[0].get("open") is not None and text_of(logs[0].find(".//h3")).startswith("TizenRT heap use")


def test_no_board_is_given_the_leak_of_another_that_is_named_alike(memgate):
    for number in range(3):
        leaks = fixture("tizenrt/mem-leak.log") * (number == 1)
        memgate.write(f"logs/board{number}.log", fixture("tizenrt/clean-heapinfo.log") + leaks)
    outcome = memgate.check("logs", "--max", "tizenrt.peak_heap_bytes=1GiB")
    family, *boards = [text_of(row) for row in page(outcome).findall(".//*[@id='subjects']//tbody/tr")]
    assert "board#.log 3 boards" in family and "Leak" in family
    assert len(boards) == 3 and not any("Leak" in row for row in boards)
    sheet = list(openpyxl.load_workbook(outcome.out / "report.xlsx")["Subjects"].values)
    assert [row[0] for row in sheet[1:] if row[2]] == ["board#.log"]


def test_a_finding_that_is_gone_keeps_its_test_and_its_file(memgate):
    memgate.check(memgate.write("a.log", ctest(parses=leak_report(parse=8))), "--accept", out="base")
    outcome = memgate.check(memgate.write("a.log", ctest(crashed=["parses"], parses="")), "-b", "base/results.json")
    card = text_of(page(outcome).find(".//details[@data-status='unchecked']/summary"))
    assert "app.c" in card and "parses" in card


def test_a_profiler_alone_checks_no_leak_and_its_cut_profile_proves_no_gain(memgate):
    shutil.copytree(ROOT / "tests/cases/reports/only-a-profiler-ran/Testing", memgate.folder / "Testing")
    options = ["Testing", "--max-increase", "profile.peak_heap_bytes=5%"]
    whole = memgate.check(*options, "--accept", out="base")
    assert "Bytes leakednot checked" in every_report(whole)["page"]
    assert "| `leaks.bytes` | not checked |" in (whole.out / "summary.md").read_text()
    titles = [text_of(title) for title in page(whole).iter("h3") if text_of(title).startswith("Heap over time")]
    assert titles and not [title for title in titles if "#" in title]
    for profile in (memgate.folder / "Testing").glob("massif.*"):
        text = profile.read_text()
        profile.write_text(text[:text.index("heap_tree=peak") - 70])
    cut = memgate.check(*options, "-b", "base/results.json")
    shown = "".join(text_of(page(cut).find(f".//*[@id='{section}']")) for section in ("memory", "subjects"))
    assert cut.status == 3 and "Unproven" in shown and not re.search("Passes|−", shown)


def test_growth_without_stacks_says_how_to_get_them(memgate):
    def bare(more_bytes):
        """It ends at its peak, which massif then does not detail."""
        return massif(more_bytes).split("#-----------\nsnapshot=5")[0]

    memgate.check(memgate.write("a.massif", bare(0)), "--write-baseline", "base.json")
    outcome = memgate.check(memgate.write("a.massif", bare(8 << 20)), "-b", "base.json",
                            "--max-increase", "profile.peak_heap_bytes=5%")
    assert outcome.status == 1 and "--detailed-freq=1" in outcome.stdout
    memgate.check(memgate.write("time.log", timed("./a", 9000)), "--write-baseline", "base.json")
    outcome = memgate.check(memgate.write("time.log", timed("./a", 19000)), "-b", "base.json",
                            "--max-increase", "profile.peak_rss_bytes=5%")
    assert outcome.status == 1 and "Next: Its logs have no stacks" in outcome.stdout


def test_a_subject_with_a_profile_is_not_told_to_get_one(memgate):
    def logs(kib):
        return memgate.write("time.log", timed("./csv_import", kib)), memgate.write("a.massif", massif())

    memgate.check(*logs(9000), "--write-baseline", "base.json")
    outcome = memgate.check(*logs(19000), "-b", "base.json", "--max-increase", "profile.peak_rss_bytes=5%")
    assert len(outcome.results["subjects"]) == 1 and "Next: See what changed since" in outcome.stdout


def test_a_sheet_too_large_for_memory_is_whole(memgate):
    log = memgate.write("a.log", leak_report(**{f"function_{number}": 8 for number in range(4000)}))
    outcome = memgate.check(log, "--format", "xlsx")
    sheet = openpyxl.load_workbook(outcome.out / "report.xlsx", read_only=True)["Findings"]
    assert len({row for row in sheet.iter_rows(min_row=2, values_only=True)}) == 4000


def test_every_metric_of_a_rule_is_shown_also_when_it_passes(memgate):
    outcome = memgate.check(memgate.write("a.massif", massif()), "--max", "profile.peak_heap_bytes=1GiB",
                            "--max", "oom.events=0")
    assert {name for name, _ in lacking(outcome, "profile.peak_heap_bytes", "oom.events")} == {"console", "sarif"}
    charts = openpyxl.load_workbook(outcome.out / "report.xlsx")["Trends"]._charts
    assert [chart.title.tx.rich.p[0].r[0].t for chart in charts] == ["profile.peak_heap_bytes", "oom.events"]


def test_summaries_start_with_a_notice_and_tell_of_the_baseline(memgate):
    memgate.write("memgate.yml", "rules: []\n")
    memgate.check(memgate.write("a.log", ctest(kept="", dropped="")), "--accept", out="base")
    outcome = memgate.check(memgate.write("a.log", ctest(kept="", added="")), "-b", "base/results.json",
                            "--changed", memgate.write("changed", "memgate.yml\n"))
    messages = [check["message"] for check in outcome.results["checks"] if check["kind"] in ("notice", "baseline")]
    assert outcome.status == 0 and len(messages) >= 2 and lacking(outcome, *messages) == []
    for name in ("markdown", "page"):
        assert every_report(outcome)[name].index("Notice") < every_report(outcome)[name].index("Nothing fails")


def test_a_crash_shows_no_gain(memgate):
    memgate.check(memgate.write("a.log", ctest(parses=leak_report(parse=646))), "--accept", out="base")
    outcome = memgate.check(memgate.write("a.log", ctest(crashed=["parses"], parses="")), "-b", "base/results.json")
    for name, text in every_report(outcome).items():
        assert not [words for words in ("−646", "No leak was found.", "Fixed") if words in text], name
    assert {name for name, _ in lacking(outcome, "not checked", "1 unchecked")} == {"console", "junit", "sarif"}
    assert sarif(outcome)["invocations"][0]["executionSuccessful"] is False


def test_the_baseline_keeps_its_figure_after_a_crash(memgate):
    memgate.check(memgate.write("a.log", ctest(parses=leak_report(parse=646), stores="")), "--accept", out="base")
    log = ctest(crashed=["parses"], parses="", stores=leak_report(store=8))
    outcome = memgate.check(memgate.write("a.log", log), "-b", "base/results.json", "--max-increase", "leaks.bytes=0")
    assert "| `leaks.bytes` | at least 8 B | 0 B | 646 B | not proven |" in (outcome.out / "summary.md").read_text()
    assert outcome.status == 1 and "the baseline's 0 B in what this run checked, plus 0 B" in outcome.stdout


def test_sarif_has_what_github_requires(night):
    run = sarif(night)
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert all(rule[key]["text"] for rule in rules.values() for key in ("shortDescription", "fullDescription", "help"))
    assert {result["ruleId"] for result in run["results"]} == set(rules)
    assert all(result["message"]["text"] and location(result)[1] >= 1 for result in run["results"])
    levels = {result["partialFingerprints"]["memgate/v1"]: result["level"] for result in run["results"]
              if result["ruleId"] != "limit"}
    known = {finding["fingerprint"] for finding in night.findings if finding["status"] == "known"}
    assert {levels[fingerprint] for fingerprint in known & set(levels)} == {"warning"}


def test_sarif_points_at_the_repositorys_file_or_the_rule(memgate):
    memgate.write("src/my app.c", "")
    memgate.write("memgate.yml", "# Limits\nrules:\n  - {metric: input.bytes, max: 1}\n")
    outcome = memgate.check(memgate.write("a.log", leak_check(leak(8, "parse /container/src/my app.c:4"))))
    assert [location(result) for result in sarif(outcome)["results"]] == [("memgate.yml", 3), ("src/my%20app.c", 4)]


@pytest.mark.parametrize("variables, workspace, link", [
    (GITHUB, "GITHUB_WORKSPACE", "https://github.example/shop/server/blob/c0ffee/"),
    ({"CI_PROJECT_URL": "https://gitlab.example/a/b/c", "CI_COMMIT_SHA": "beef"}, "CI_PROJECT_DIR",
     "https://gitlab.example/a/b/c/-/blob/beef/"),
    *(({"JENKINS_URL": "x", "GIT_URL": remote, "GIT_COMMIT": "beef"}, "WORKSPACE", link) for remote, link in [
        ("https://me:secret@git.example:8443/a/b.git", "https://git.example:8443/a/b/blob/beef/"),
        ("git@git.example:a/b.git", "https://git.example/a/b/blob/beef/"),
        ("ssh://git@git.example:22/a/b", "https://git.example/a/b/blob/beef/"),
        ("/srv/git/b.git", None), ("file:///srv/git/b.git", None), ("https://me:se/cret@git.example/a", None)]),
])
def test_project_frames_link_to_the_commit(memgate, variables, workspace, link):
    for name in ("lib/only.c", "a/twice.c", "b/twice.c"):
        memgate.write(name, "")
    log = leak_check(leak(8, "parse only.c:4", "load twice.c:5", "run /usr/include/only.c:6", "main /ci/a/twice.c:7"))
    outcome = memgate.check(memgate.write("a.log", log), env=variables | {workspace: str(memgate.folder)})
    links = [anchor.get("href") for anchor in page(outcome).iter("a") if not anchor.get("href").startswith("#")]
    assert links == ([link + "lib/only.c#L4", link + "a/twice.c#L7"] if link else [])
    assert [anchor.get("href") for anchor in rendered(outcome).iter("a")] == links[:1]


def test_text_from_logs_stays_text(memgate):
    log = leak_report(parse=1).replace("parse", "<r><t>x</t></r>").replace("src/app.c", "/" + HOSTILE + "\x01\uffff")
    name = HOSTILE.replace("/", "") + "\x1b[31m\n::error::\udcff"
    memgate.write(name, log.encode() + b"\xff\n" + fixture("kernel/truncated-kill.log"))
    outcome = memgate.check(name, "--label", "<r>" + HOSTILE + "</r>")
    assert len(list(page(outcome).iter("script"))) == 1 and HOSTILE in text_of(page(outcome))
    summary = rendered(outcome)
    assert HOSTILE in text_of(summary).replace("\u2060", "")
    assert not {"a", "script", "em", "del"} & {element.tag for element in summary.iter()}
    junit = (outcome.out / "junit.xml").read_text()
    printed = outcome.stdout + (outcome.out / "summary.md").read_text()
    assert "##vso[" not in printed and "\n::" not in printed and sarif(outcome)["results"]
    assert "##[" not in junit + printed and "[[ATTACHMENT" not in junit and cases(outcome)
    assert "\x1b" not in outcome.stdout and "\n::" not in outcome.stdout
    book = openpyxl.load_workbook(outcome.out / "report.xlsx")
    assert {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row} == {"s", "n"}
    assert rows(book["Findings"])[0]["Source"].startswith("=cmd|<script>")


def test_reports_hold_no_memory_dumps_and_no_sql(night):
    book = openpyxl.load_workbook(night.out / "report.xlsx")
    texts = [path.read_text() for path in night.out.iterdir() if path.suffix != ".xlsx"]
    texts.append(str([row for sheet in book for row in sheet.iter_rows(values_only=True)]))
    for secret in ("private@example.com", "SELECT", "73 65 63", "fa fa"):
        assert secret not in "".join(texts)


@pytest.mark.skipif(SANITIZED, reason="sizes are the same in every build")
def test_big_runs_stay_small_and_count_what_they_leave_out(memgate):
    frames = "".join(f"    #{n} 0x1 in caller_{n}_{'x' * 40} /src/{'deep/' * 8}a.c:{n}\n" for n in range(2, 12))
    heap = fixture("tizenrt/clean-heapinfo.log") + fixture("tizenrt/truncated-mem-leak.log")
    logs = {f"{n}.log": leak_report(**{f"f{n}": 1, f"g{n}": 2}).replace("c:4\n", "c:4\n" + frames).encode() + heap
            for n in range(10000)}
    outcome = memgate.check(memgate.write("n.tar", tar(logs)), "--format", "json,junit,html,markdown,sarif")
    assert len(outcome.findings) > 20000
    for name, limit in [("summary.md", 65536), ("report.html", 10e6), ("junit.xml", 30e6), ("results.sarif", 10e6)]:
        text = (outcome.out / name).read_bytes()
        assert len(text) < limit and b"results.json" in text
    assert b"more findings" in (outcome.out / "report.html").read_bytes()
