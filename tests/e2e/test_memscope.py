import csv
import io
import json
import random
import sqlite3

import pytest

from harness import FIXTURES, fixture, genlogs

DUMP = fixture("memscope/leaking-steps.csv").decode()
TABLE = list(csv.reader(io.StringIO(DUMP)))


class Dump:
    """Rows in time order, without stacks."""

    def __init__(self, pid=1, device=0):
        self.lines, self.pid, self.device, self.used, self.sizes = [",".join(TABLE[0])], pid, device, 0, {}

    def row(self, event, kind, name="N/A", attr="", device=None):
        device = self.device if device is None else device
        self.lines.append(f'{len(self.lines)},{event},{kind},{name},1,{self.pid},1,{device},N/A,"{attr}",,')
        return self

    def malloc(self, address, size, pool="PTA", more=""):
        self.used += size
        self.sizes[address] = size
        return self.row("MALLOC", pool, attr=f"{{addr:{address},size:{size},used:{self.used}{more}}}")

    def free(self, address, pool="PTA", more="", device=None):
        self.used -= self.sizes.get(address, 0)
        attr = f"{{addr:{address},size:{self.sizes.get(address, 0)},used:{self.used}{more}}}"
        return self.row("FREE", pool, attr=attr, device=device)

    def steps(self, *numbers):
        for number in numbers:
            self.row("SYSTEM", "STEP", number, device="N/A")
        return self

    def mark(self):
        return self.row("MSTX", "Mark", '"say "go", then wait"')

    def __str__(self):
        return "\n".join(self.lines) + "\n"


def figures(memgate, dump):
    outcome = memgate.check_text(str(dump))
    return outcome.status, outcome.metrics["memscope.leaked_bytes"], outcome.metrics["memscope.unfreed_bytes"]


def saved(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def test_the_step_rule(memgate):
    assert figures(memgate, Dump().malloc(1, 8).steps(1, 2, 3)) == (0, 0, 0)
    assert figures(memgate, Dump().steps(1).malloc(1, 8).steps(2)) == (3, 0, 0)
    assert figures(memgate, Dump().steps(1).malloc(1, 8).steps(2).free(1).steps(3)) == (0, 0, 0)
    assert figures(memgate, Dump().steps(1).malloc(1, 8).steps(2, 3).free(1)) == (1, 8, 8)
    late = Dump().steps(1).malloc(1, 8).steps(2, 3).free(1).malloc(2, 8).steps(4, 5, 6)
    assert figures(memgate, late) == (0, 16, 0)
    assert figures(memgate, late.steps(7)) == (1, 16, 8)
    memgate.write("memgate.yml", "analyzers: {memscope: {skip_steps: 2, duration_steps: 2}}")
    assert figures(memgate, Dump().steps(1).malloc(1, 8).steps(2).malloc(2, 1).steps(3).malloc(3, 2).steps(4, 5)) == (
        1, 1, 1)


@pytest.mark.parametrize("seed", range(3))
def test_rows_count_once_in_any_order(memgate, seed):
    rng, dump = random.Random(seed), Dump()
    for step in range(1, 8):
        dump.malloc(step, 8).malloc(100, 64).free(100).steps(step)
    expected = figures(memgate, dump)
    header, *rows = dump.lines
    rows += rng.sample(rows, 10)
    rng.shuffle(rows)
    assert figures(memgate, "\n".join([header, *rows, ""])) == expected and expected[0] == 1


def test_two_rows_with_one_id_are_damage(memgate):
    dump = str(Dump().malloc(1, 8).malloc(2, 8).steps(1, 2, 3))
    assert memgate.check_text(dump.replace("\n2,MALLOC", "\n1,MALLOC")).problems == ["unreadable"]


def test_shadow_rows(memgate):
    shadow = ",shadow:true"
    assert figures(memgate, Dump().steps(1).malloc(1, 8, more=shadow).steps(2, 3)) == (0, 0, 0)
    dump = Dump().steps(1).malloc(1, 8).row("FREE", "PTA", attr=f"{{addr:1,size:8{shadow}}}")
    assert figures(memgate, str(dump) + "9,SYSTEM,STEP,2,1,1,1,0,N/A,,,\n10,SYSTEM,STEP,3,1,1,1,0,N/A,,,\n")[0] == 1
    assert figures(memgate, dump.row("SYSTEM", "START_TRACE").steps(2, 3)) == (0, 0, 0)


def test_pools_processes_and_devices_stay_apart(memgate):
    first = Dump().steps(1).malloc(1, 8, "ATB").free(1, "MINDSPORE").malloc(2, 4).free(2, device=1).steps(2, 3)
    second = Dump(pid=2).steps(1).malloc(5, 1).free(1, "ATB").free(5).steps(2, 3)
    outcome = memgate.check_text(f"{first}{second}", "--allow", "truncated")
    assert (outcome.titles, outcome.metrics["leaks.bytes"]) == (["ATB leak", "PTA leak"], 12)


def test_double_mallocs_and_unmatched_frees_are_notes(memgate):
    outcome = memgate.check_text(str(Dump().steps(1).malloc(1, 8).malloc(1, 8).free(1).free(9).steps(2, 3)))
    assert (outcome.status, set(outcome.statuses)) == (0, {"Double MALLOC", "FREE of an unknown block"})


def test_ranges_pair_by_id_or_else_by_nesting(memgate):
    for offset in (0, 40):
        dump = Dump()
        for step in range(3):
            dump.row("MSTX", "Range_start", '""step start""').row("MSTX", "Range_start", "inner").malloc(step + 1, 8)
            dump.row("MSTX", "Range_end", f"Range end from id {2 * step + 2 + offset}").steps(step)
            dump.row("MSTX", "Range_end", f"Range end from id {2 * step + 1 + offset}")
        outcome = memgate.check_text(str(dump))
        assert outcome.has({"memscope.steps": 3, "leaks.bytes": 8})
        assert "The dump has both kinds of step marker" in outcome.statuses


def test_marks_judge_hal_memory(memgate):
    dump = Dump().malloc(1, 4, "HAL").mark().malloc(2, 2 << 20, "HAL").malloc(3, 8, "HAL").mark()
    dump.malloc(4, 8, "HAL").free(3, "HAL", device="N/A").mark().free(2, "HAL")
    assert figures(memgate, dump)[0] == 3
    memgate.write("memgate.yml", "analyzers: {memscope: {mark: 'say \"go\", then wait'}}")
    assert figures(memgate, dump) == (1, 2 << 20, 2 << 20)
    assert "\nDirect Hal memory leak of 2.0 Mb(s) at 2 in Index 3.\n" in memgate.run("show", "test.log").stdout
    memgate.write("memgate.yml", "analyzers: {memscope: {mark: other}}")
    assert memgate.check_text(str(dump)).problems == ["inconclusive"]


def test_an_oom_row_copied_into_each_file_counts_once(memgate):
    dump = str(Dump().row("OOM_DETAIL", "OOM_TRIGGER", attr="{func:halMemAlloc,req_size:64}", device="N/A"))
    outcome = memgate.check(memgate.write("0.csv", dump), memgate.write("1.csv", dump))
    assert (outcome.titles, outcome.metrics["oom.events"]) == (["NPU out of memory in halMemAlloc"], 1)


@pytest.mark.parametrize("steps", ["python", "mstx"])
def test_a_killed_job_is_truncated(memgate, steps):
    outcome = memgate.check_text(genlogs(memgate.folder, "memscope", "--end", "killed", "--steps", steps)[0])
    assert (outcome.status, outcome.problems) == (3, ["truncated"])


@pytest.mark.parametrize("text", [
    saved(TABLE, delimiter=";"),
    saved(TABLE, delimiter="\t"),
    saved(TABLE, quoting=csv.QUOTE_ALL),
    saved(TABLE, delimiter=";").replace(";", "; "),
    saved([[title.upper() for title in TABLE[0]], *TABLE[1:]]),
    saved([TABLE[0], *([f"{row[0]}.0", f" {row[1]} ", f" {row[2]} ", *row[3:]] for row in TABLE[1:])]),
    saved([row[::-1] for row in TABLE]),
    saved([["Nightly dump"], [], TABLE[0], *(row for pair in TABLE[1:] for row in (pair, [""] * 12))]),
    saved([TABLE[0], *(row[:4] + ["1.76475E+18"] + row[5:8] + ["2.06158E+13"] + row[9:] for row in TABLE[1:])]),
], ids=["semicolons", "tabs", "quoted", "spaced", "case", "padded", "order", "title and empty rows",
        "rounded beside Attr"])
def test_a_dump_that_a_spreadsheet_saved(memgate, text):
    assert memgate.check_text(text).essence == memgate.check_text(DUMP).essence


@pytest.mark.parametrize("text, kind, words", [
    (str(Dump().row("MALLOC", "PTA", attr="{size:8}")).replace('N/A,"', '2.06158E+13,"'), "unreadable", "spreadsheet"),
    (DUMP.replace("size:25165824", "size:lots", 1), "unreadable", "size"),
    (DUMP.replace("size:25165824", "size:" + "9" * 20, 1), "unreadable", "size"),
    (DUMP.replace("SYSTEM,STEP,4,", "SYSTEM,", 1), "unreadable", "row"),
    (DUMP.replace("\n9,", "\ngarbage\n9,", 1), "unreadable", "no row"),
    (DUMP + "garbage\n", "unreadable", "no row"),
    (DUMP.replace(",Attr,", ",Extra,"), "unreadable", "'Attr'"),
    (DUMP[:-30], "truncated", "within a row"),
    (",".join(TABLE[0]), "inconclusive", "no allocation"),
], ids=lambda value: value[:12])
def test_damage_is_named(memgate, text, kind, words):
    problem = memgate.check_text(text).results["problems"][0]
    assert problem["kind"] == kind and words in problem["message"]


def test_source_code_that_holds_a_dump_is_none(memgate):
    code = "// a test\n" * 9 + 'const char *dump = "' + DUMP.replace('"', "")
    assert memgate.check_text(code).essence == memgate.check_text("").essence


def test_a_database_gives_the_same_result(memgate):
    with sqlite3.connect(memgate.folder / "dump.db") as db:
        db.execute("CREATE TABLE memscope_dump (%s)" % ",".join(f'"{title}"' for title in TABLE[0]))
        for row in TABLE[1:]:
            attr = json.dumps(dict(pair.split(":") for pair in row[9].strip("{}").split(",") if pair))
            db.execute(f"INSERT INTO memscope_dump VALUES ({','.join('?' * 12)})",
                       [int(row[0]), *row[1:9], attr, f'"{row[10]}"', ""])
    with sqlite3.connect(memgate.folder / "other.db") as db:
        db.execute("CREATE TABLE coverage (line)")
    (memgate.folder / "tmp").mkdir()
    outcome = memgate.check("dump.db", "other.db", env={"TMPDIR": "tmp"})
    assert outcome.essence == memgate.check_text(DUMP).essence and not list((memgate.folder / "tmp").iterdir())
    assert memgate.check_text((memgate.folder / "dump.db").read_bytes()[:-5000]).status == 3


def test_show_has_the_known_text_and_a_dump_overrules_it(memgate):
    text = memgate.run("show", FIXTURES / "memscope/leaking-steps.csv").stdout
    assert text.startswith("====== ERROR: Detected memory leaks on device 0 ======\nDirect Pytorch Caching memory "
                           "pool leak of 24.000000 Mb(s) at 0x12c055200000 in kernel_2 at step 2.\n")
    assert "====== SUMMARY: 200 Mb(s) leaked in 9 allocation(s) ======\n" in text
    console = memgate.write("job.log", text)
    assert memgate.check(console).metrics["leaks.bytes"] == 200 << 20
    assert memgate.check(console, FIXTURES / "memscope/leaking-steps.csv").metrics["leaks.bytes"] == 192 << 20
    assert memgate.check_text(text.split("====== SUMMARY")[0]).problems == ["truncated"]


def test_growth_and_peak(memgate):
    outcome = memgate.check_text(DUMP)
    ((pool,),) = outcome.tables("memscope.pools")
    assert (pool["Growth per step"], pool["Steps left"]) == (24 << 20, None)
    assert [row["Owner"] for row in outcome.tables("memscope.peak")[0]] == [
        "PTA@weights", "PTA@activations", "PTA@metrics"]


HEADER, ROWS = DUMP.split("\n", 1)


@pytest.mark.parametrize("log", [ROWS, ROWS + HEADER + "\n", "?" + DUMP, DUMP.replace("Event Type", "Event Tyqe")],
                         ids=["gone", "last", "junk before", "misspelt"])
def test_a_damaged_header_never_passes(memgate, log):
    assert "unreadable" in memgate.check_text(log).problems


def test_a_dump_cut_in_its_header_is_truncated(memgate):
    assert memgate.check_text(HEADER[:50]).problems == ["truncated"]


@pytest.mark.parametrize("busy_steps, problems", [(1, []), (4, ["inconclusive"])])
def test_a_device_without_markers_matters_if_it_grows(memgate, busy_steps, problems):
    dump = Dump()
    for step in range(1, 5):
        dump.device = 1
        if step <= busy_steps:
            dump.malloc(step, 100)
        dump.device, held = 0, dump.used
        dump.used = 0
        dump.malloc(99, 8).free(99).row("SYSTEM", "STEP", step)
        dump.used = held
    assert memgate.check_text("\n".join(dump.lines) + "\n").problems == problems
