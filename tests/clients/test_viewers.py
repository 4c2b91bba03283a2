"""A reader's jobs, in Chromium, Firefox and LibreOffice. Screenshots are left in build/clients/seen."""
import json
import re
import shutil
from pathlib import Path

import pytest

from harness import ROOT, Memgate, fixture_logs, genlogs
from reporting import GITHUB, ctest, leak, leak_check, massif, month_of_tests, training_dump


@pytest.fixture(scope="module")
def seen(tools):
    (tools / "seen").mkdir(exist_ok=True)
    return tools / "seen"


def make_many(memgate):
    """500 findings. The last is blamed on a frame below forty of a library's."""
    leaks = [leak(1000 - n, f"helper{n} src/util.c:3", f"caller{n} src/file{n}.c:9") for n in range(499)]
    library = [f"std::inner{n} /usr/include/c++/12/bits/stl_tree.h:{n + 1}" for n in range(40)]
    old, last = leak(5000, "old src/old.c:1"), leak(1, *library, "deep src/file499.c:77")
    memgate.write("src/file499.c", "")
    memgate.check(memgate.write("a.log", ctest(test_old=leak_check(old))), "--accept", out="base")
    log = ctest(test_old=leak_check(old), test_most=leak_check(*leaks), test_last=leak_check(last))
    outcome = memgate.check(memgate.write("a.log", log), "-b", "base/results.json", out="many",
                            env=GITHUB | {"GITHUB_WORKSPACE": str(memgate.folder)})
    (fingerprint,) = [each["fingerprint"] for each in outcome.findings if each["title"] == "Leak in deep"]
    memgate.write("fingerprint", fingerprint)
    memgate.check(memgate.write("a.log", ctest(crashed=["test_old"], test_old="")), "-b", "base/results.json",
                  out="unproven")


def make_soak(memgate, run):
    """The soak loses memory to the call that returns to 0x0e1900f1. The firmware is linked for a Cortex-M."""
    shutil.copytree(ROOT / "tests/cases/reports/worst-boot-left-out", memgate.folder / "board")
    memgate.write("mqtt.c", '__attribute__((naked)) void mqtt_publish(void) { __asm__("bl grab; bx lr"); }\n'
                            "void grab(void) {}\n")
    run("clang", "--target=thumbv7m-none-eabi", "-g", "-nostdlib", "-fuse-ld=lld", "-Wl,-Ttext=0xe1900ec,-e,grab",
        "-o", "tinyara.axf", "mqtt.c", cwd=memgate.folder)
    memgate.check("board/logs", "--policy", "board/memgate.yml", "--symbols", "tinyara.axf", "--accept", out="soak")


def make_long_name(memgate):
    name = "shop::catalog::detail::PriceIndexBuilder<shop::money::Amount>::insert_all_discounted_products_of_the_week"
    frames = [f"{name}(std::string const&) /home/ci/work/shop/libs/catalog/src/detail/price_index_builder.cpp:214"]
    log = ctest(**{"CatalogTests.PriceIndex.RebuildsAfterDiscountChange": leak_check(leak(64, *frames))})
    memgate.check(memgate.write("a.log", log), out="long-name")


@pytest.fixture(scope="module")
def reports(tmp_path_factory, demo, run):
    memgate = Memgate(tmp_path_factory.mktemp("reports"))
    shutil.copytree(demo, memgate.folder / "demo")
    make_many(memgate)
    make_soak(memgate, run)
    make_long_name(memgate)
    month_of_tests(memgate)
    memgate.check(memgate.write("memsql.log", genlogs(memgate.folder, "singlestore", "--mb", 1)[0]), out="cluster")
    memgate.check(memgate.write("a.log", leak_check(*(leak(8, f"f{n} a.c:1") for n in range(9000)))),
                  memgate.write("b.csv", training_dump(9, leaking_from=3)), out="too-many")
    memgate.check(*fixture_logs(), "--max", "profile.peak_heap_bytes=1MiB", "--max", "memscope.peak_used_bytes=1MiB",
                  "--min", "input.logs=1000", out="everything")
    memgate.write("wordy.yml", json.dumps({"signatures": [
        {"title": f"Guard {n} " + "was hit " * 9, "kind": "error", "text": f"guard {n} hit",
         "advice": f"Look at guard {n}. " + "Then look again. " * 8} for n in range(9)]}))
    memgate.check(memgate.write("a.log", "".join(f"guard {n} hit\n" for n in range(9))), "--policy", "wordy.yml",
                  "--changed", memgate.write("changed", "wordy.yml\n"), out="wordy")
    log = leak_check(leak(900, "big a.c:1"), leak(200, "small a.c:2"))
    memgate.check(memgate.write("a.log", log), "--max", "leaks.bytes=1000", out="budget")
    memgate.check(memgate.write("a.csv", training_dump(300, leaking_from=220)), out="steps")
    for night in range(30):
        memgate.check(memgate.write("a.massif", massif(max(night - 9, 0) * 63000)),
                      "--label", f"nightly-2027-01-{night + 1:02}",
                      "--max", "profile.peak_heap_bytes=8GiB", "-b", "creep/results.json", "--baseline-optional",
                      out="creep")
    for night, kib in enumerate([0, 9, -9] * 6 + [5, 9, 400, 800], 1):
        memgate.check(memgate.write("a.massif", massif(kib << 10)), "--label", f"nightly-2027-01-{night:02}",
                      "--max-increase", "profile.peak_heap_bytes=5%", "-b", "noisy/results.json", "--baseline-optional",
                      *["--accept"] * (night == 1), out="noisy")
    return memgate.folder


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browsed(request, reports, tools, run, seen):
    return json.loads(run("node", Path(__file__).with_name("browse.js"), request.param, reports, seen,
                          env={"NODE_PATH": str(tools / "npm/node_modules")}))


def test_the_page_is_sound(browsed):
    assert browsed["errors"] == [] and set(browsed["requests"]) <= {"report.html", "report.css", "favicon.ico"}
    for name, view in browsed["views"].items():
        assert (name, view["overflow"], view["blackShapes"]) == (name, 0, 0)
        assert (name, view["overlaps"]) == (name, [])
        assert (name, view["deadLinks"], view["cutLabels"], view.get("violations", [])) == (name, [], [], [])
    assert browsed["views"]["phone"]["cutTables"] == 0


def test_jenkins_gets_the_style_but_not_the_script(browsed):
    jenkins, light = browsed["views"]["jenkins"], browsed["views"]["light"]
    assert jenkins["banner"] == light["banner"] != browsed["views"].get("dark", {}).get("banner")
    assert light["hasSearch"] and not jenkins["hasSearch"]


@pytest.mark.parametrize("address", ["lone/demo", "jenkins/demo", "jenkins/many", "lone/too-many",
                                     "jenkins/everything", "jenkins/wordy"])
def test_the_first_screen_has_a_next_step_for_each_failure(browsed, reports, address):
    summary = (reports / address.split("/")[1] / "summary.md").read_text()
    counts = re.findall(r"\d[\d,]*", re.search(r"\*\*(.*) fail the gate", summary)[1])
    screen = browsed["firstScreens"][address]
    assert screen["advised"] == sum(int(count.replace(",", "")) for count in counts) > 3
    assert {"Accept", "Suppress"} <= set(screen["steps"]) and screen["deadLinks"] == 0


def test_what_to_do_shows_the_line_and_the_test_of_a_long_name(browsed):
    assert "price_index_builder.cpp:214 · CatalogTests.PriceIndex.RebuildsAfterDiscountChange" in browsed["longName"]


def test_a_reload_keeps_the_linked_card_in_view(browsed):
    assert (browsed["reloaded"]["title"], browsed["reloaded"]["isShown"]) == ("Leak in deep", True)


def test_subjects_sort_by_their_growth_and_lead_to_their_cards(browsed):
    month = browsed["month"]
    assert month["Over history"][:7] == ["report", "finished", "584.99 MiB", "+12.32 MiB", "+2.2%", "+270.99 MiB",
                                         "+86%"]
    assert month["in %"][0] == "tiny" and month["trends"] == 12
    assert "+270.99 MiB (+86%) over 30 runs" in month["card"] and "Rise began: night-09" in month["card"]


def test_a_soak_names_its_owner_from_an_arm_elf_and_charts_the_night(browsed):
    assert re.search(r"What holds most.{1,12} KiB in mqtt_publish \(mqtt.c:1\)", browsed["soak"]["card"])
    assert browsed["soak"]["charts"]["TizenRT heap use"]["span"] > 70 and browsed["soak"]["logIsOpen"]


def test_incidents_have_a_time_axis(browsed):
    ticks = browsed["cluster"]["SingleStore incidents"]["ticks"]
    assert len([tick for tick in ticks if re.fullmatch(r"\d\d:\d\d:\d\d", tick)]) == 5


def test_no_table_scrolls_sideways_at_1280_pixels_or_prints_small(browsed):
    assert browsed["wide"] == {"cut": [], "smallestPrint": 10}


def test_a_phones_first_screen_leads_to_the_steps(browsed):
    assert browsed["firstScreens"]["phone"]["promise"] == ["#steps"]


@pytest.mark.parametrize("job", ["linked", "linkedInJenkins"])
def test_a_link_opens_its_finding(browsed, reports, job):
    fingerprint = (reports / "fingerprint").read_text()
    assert browsed[job] == {
        "title": "Leak in deep", "isShown": True, "blamed": "deep src/file499.c:77",
        "source": "https://github.example/shop/server/blob/c0ffee/src/file499.c#L77",
        "steps": ["ctest -R '^test_last$'", f"--accept-only {fingerprint}",
                  f'suppress: [{{fingerprint: "{fingerprint}", reason: say why}}]']}


def test_each_of_500_findings_can_be_found(browsed, reports):
    for words in ("file499.c", "test_last", (reports / "fingerprint").read_text()):
        assert browsed["found"][words] == ["Leak in deep"]


def test_a_search_says_what_it_cannot_see(browsed):
    assert browsed["tooMany"]["titles"] == []
    assert re.match(r"0 of \d+\. [\d,]+ more findings did not fit on this page", browsed["tooMany"]["status"])


def test_findings_are_filtered_sorted_and_grouped(browsed):
    found = browsed["found"]
    assert (found["known"], found["largest"]) == (["Leak in old"], "Leak in old")
    assert found["groups"] == ["test_old", "test_most", "test_last"]
    assert browsed["overBudget"] == ["Leak in big", "Leak in small"]
    assert browsed["sorted"] == ["23", "21", "19", "16", "15"]


def test_a_finding_leads_to_its_logs_analysis(browsed):
    assert "TizenRT PIDs" in " ".join(browsed["analysis"]) and "In use Free Not in the log" in browsed["analysis"]


def test_the_page_says_since_when(browsed):
    assert [where for where in browsed["ages"] if "parse" in where and where.endswith("since May 8")]
    chart = browsed["creep"]["profile.peak_heap_bytes"]
    assert chart["marks"] == ["Rise began: …2027-01-11"] and len(chart["points"]) == len(chart["rows"]) == 30
    assert len({tick for tick in chart["ticks"] if "2027-01-" in tick}) == 5
    assert chart["span"] > 70 and "Limit 8 GiB, above the chart" in chart["legend"]
    assert "leaks.bytes" not in browsed["creep"] and "memscope.peak_reserved_bytes" in browsed["charts"]


def test_a_long_dump_shows_where_growth_starts(browsed):
    chart = browsed["steps"]["msMemScope steps"]
    assert chart["marks"] == ["Growth starts: Step 220"] and len(chart["rows"]) >= 299
    assert [row[0] for row in chart["rows"] if "Growth starts" in row] == ["220"]


def test_the_flame_graph_is_coloured_by_change_without_script(browsed):
    colours = {title.split("(")[0]: colour for title, colour in browsed["flame"]}
    assert colours["build_index"] != colours["read_file"]
    assert "build_index(unsigned long): 12 MiB, +4 MiB (+50%)" in dict(browsed["flame"])
    assert browsed["charts"]["Heap over time"]["marks"][0].startswith("Peak")


def test_what_is_unproven_is_no_gain(browsed):
    text = browsed["unproven"]["text"]
    assert browsed["unproven"]["gains"] == browsed["unproven"]["marks"] == []
    assert "−" not in text and "No leak was found." not in text
    assert "at least 0 B" in text and "Unchecked leak" in text
    chart = browsed["charts"]["leaks.bytes"]
    assert ["May 3", "incomplete", "at least 0 B"] in chart["rows"] and "Not proven" in chart["legend"]
    assert not [point for point in chart["points"] if point.startswith("May 3")]


def test_both_charts_of_a_peak_name_the_same_run(browsed):
    assert browsed["rises"] == ["Rise began: …2027-01-21"] * 2


def test_print_keeps_numbers_and_addresses_whole(browsed):
    assert all(words in browsed["printed"] for words in ("0x0e17b0a9", "158.55 KiB", "82.24%", "open_connection"))


def test_libreoffice_shows_the_workbook(demo, seen, run, tmp_path):
    run("soffice", f"-env:UserInstallation=file://{tmp_path}", "--headless", "--convert-to", "pdf", "--outdir", seen,
        demo / "report.xlsx")
    text = run("pdftotext", "-layout", seen / "report.pdf", "-")
    assert all(words in text for words in ("Verdict", "986,710,016", "0x0e16a2c1", "40.38%")) and "###" not in text
    assert "memscope.peak_used_bytes" in text.split("\f")[0]
