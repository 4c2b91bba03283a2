"""memgate diff."""
import pytest

from harness import fixture, kill_line, leak_report
from packing import gz, tar

MASSIF = fixture("profile/clean-massif.log").decode()
GROWN = MASSIF.replace("8388608", "16777216").replace("12655716", "21044324")


def sections(outcome):
    """The lines below each heading."""
    blocks = (block.splitlines() for block in outcome.stdout.split("\n\n")[1:])
    return {lines[0]: "\n".join(lines[1:]) for lines in blocks}


@pytest.fixture
def runs(memgate):
    memgate.write("old/peak.massif", MASSIF)
    memgate.write("new/peak.massif", GROWN)
    memgate.write("old/unit.log", leak_report(kept=10, more=10, less=20, fixed=10))
    memgate.write("new/unit.log", leak_report(kept=10, more=20, less=10, added=30))
    memgate.write("new/dmesg.log", kill_line())
    return memgate


def test_it_names_what_grew_and_the_findings_that_came_and_went(runs):
    outcome = runs.run("diff", "old", "new")
    shown = sections(outcome)
    assert (outcome.status, outcome.stderr) == (0, "")
    assert "+8 MiB  build_index (peaks.cc:19): 8 MiB → 16 MiB" in shown["csv_import"]
    assert "by main (peaks.cc:" in shown["csv_import"] and "read_file" not in shown["csv_import"]
    for change, name in {"came": "added", "grew": "more", "shrank": "less", "went": "fixed"}.items():
        assert f"Leak in {name}" in shown[f"Findings that {change}"]
    assert "kept" not in outcome.stdout and "leaks.bytes: 50 B → " in shown["The whole run"]


def test_it_names_what_shrank(runs):
    assert "−8 MiB  build_index (peaks.cc:19): 16 MiB → 8 MiB" in runs.run("diff", "new", "old").stdout


def test_a_stored_run_is_as_good_as_its_logs(runs):
    expected = sections(runs.run("diff", "old", "new"))
    before = runs.check("old", "--write-baseline", "baseline.json", out="before").out / "results.json"
    runs.check("new", out="after")
    for old in (before, "before", runs.write("before.json.gz", gz(before.read_bytes()))):
        assert sections(runs.run("diff", old, "new")) == expected
    assert sections(runs.run("diff", "old", "after/results.json")) == expected
    assert "+8 MiB  build_index" in runs.run("diff", "baseline.json", "new").stdout


def test_two_files_are_compared_whatever_their_names(memgate):
    old, new = memgate.write("before", MASSIF), memgate.write("after", GROWN.replace("./csv_import", "./patched"))
    assert "+8 MiB  build_index" in memgate.run("diff", old, new).stdout
    assert "−8 MiB  build_index" in memgate.run("diff", new, old).stdout


def test_a_run_equals_itself(runs):
    logs = {path.name: path.read_bytes() for path in (runs.folder / "new").iterdir()}
    assert runs.run("diff", "new", runs.write("new.tar", tar(logs))).stdout.endswith("\n\nNothing changed.\n")


def test_a_figure_that_is_gone_is_a_change(memgate):
    old = memgate.write("old", MASSIF + fixture("profile/clean-time.log").decode())
    outcome = memgate.run("diff", old, "-", stdin=MASSIF.encode())
    assert "profile.peak_rss_bytes by time: 14.25 MiB → none" in outcome.stdout


def test_a_cut_profile_is_no_gain(runs):
    outcome = runs.run("diff", "old/peak.massif", runs.write("cut", MASSIF[:MASSIF.index("snapshot=3") + 12]))
    assert outcome.status == 3 and "ends early" in outcome.stderr and "−" not in outcome.stdout


@pytest.mark.parametrize("arguments, words", [(["old"], "two runs"), (["old", "absent"], "absent"),
                                              (["old", "empty"], "no logs"), (["old", "baseline.json"], "only be OLD"),
                                              (["cut.json", "new"], "cut.json")])
def test_bad_usage_says_why(runs, arguments, words):
    (runs.folder / "empty").mkdir()
    results = runs.check("old", "--write-baseline", "baseline.json", "--format", "json").out / "results.json"
    runs.write("cut.json", results.read_bytes()[:300])
    outcome = runs.run("diff", *arguments)
    assert (outcome.status, outcome.stdout) == (2, "") and words in outcome.stderr


def test_it_never_says_that_nothing_changed_in_files_that_it_did_not_recognise(memgate):
    for side in ("old", "new"):
        memgate.write(f"{side}/peak.massif", MASSIF)
    assert "Nothing changed" in memgate.run("diff", "old", "new").stdout
    for side in ("old", "new"):
        memgate.write(f"{side}/heap.bin", b"\x80\x00\x01" + side.encode())
    for paths in (["old", "new"], ["old/heap.bin", "new/heap.bin"]):
        text = memgate.run("diff", *paths).stdout
        assert "Nothing changed" not in text and "were not compared\n  old/heap.bin\n  new/heap.bin" in text
