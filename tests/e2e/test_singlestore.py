import itertools
import json
import re
from datetime import datetime

import openpyxl
import pytest

from harness import FIXTURES, fixture

LOG = fixture("singlestore/query-oom.log").decode()
FIGURES = {"singlestore.oom_events": 1, "singlestore.peak_server_bytes": round(14745.6 * 2 ** 20),
           "singlestore.peak_query_bytes": round(9580.5 * 2 ** 20)}
PARTS = ["".join(line for line in LOG.splitlines(True) if mark in line)
         for mark in ("ReportOOMError", "trace_SendRow", "Current query")]


@pytest.mark.parametrize("log", [
    *("".join(order) for order in itertools.permutations(PARTS)),
    re.sub(r"(?m)^\d+ (\S+ \S+) +(\w+): ", lambda it: f"{it[2].lower()} ({it[1]}) ", LOG),
    LOG.replace("Thread 99909", "BackgroundMerger[2] Thread 99909"),
    re.sub(r"INFO: Thread.*?: (trace_SendRow: )?|Thread.*?: ", lambda it: "ERROR: " * ("INFO" in it[0]), LOG),
], ids=lambda log: "")
def test_any_order_and_prefix_is_one_event(memgate, log):
    assert memgate.check_text(log).has(FIGURES)


def test_one_thread_can_report_again(memgate):
    assert memgate.check_text(LOG * 2).has(FIGURES | {"singlestore.oom_events": 2})
    outcome = memgate.check_text(LOG + LOG.replace("14:25", "14:55"))
    assert outcome.tables("singlestore.recurring")[0][0]["Events"] == 2


@pytest.mark.parametrize("line, events", [
    ("ERROR 1712 (HY000): Not enough memory available to complete the current request. The request was not processed.",
     1),
    *((form % "Not enough memory available to complete the current request. The request was not processed.", 1)
      for form in ("sqlalchemy.exc.OperationalError: (MySQLdb.OperationalError) (1712, '%s')",
                   "ERROR:root:load failed: (1712, '%s')", "  sqlMessage: '%s',",
                   'ERROR\tinsert failed\t{"error": "Error 1712 (HY000): %s"}')),
    ("ERROR 1720 (HY000): Leaf Error (leaf:3306): Memory usage by SingleStore for tables (900 MB) has reached the value"
     " of 'maximum_table_memory' global variable (900 MB). This query cannot be executed.", 1),
    ("1 2018-01-02 03:04:05.678   WARN: Failed to allocate 8388608 bytes of memory from kernel. Error 12: No\n"
     "2 2018-01-02 03:04:05.678  ERROR: Out of memory allocating transaction buffer of size 64 MB.", 1),
    ("2026-01-02 03:04:05.678 error : virReportOOMError:12 : out of memory", 0),
    ("SET GLOBAL maximum_memory = 14745;", 0),
])
def test_failure_lines(memgate, line, events):
    assert memgate.check_text(line + "\n").metrics["oom.events"] == events


def test_the_fingerprint_ignores_the_querys_hash(memgate):
    assert memgate.check_text(LOG).essence == memgate.check_text(LOG.replace("d848", "0123")).essence


def test_sql_is_kept_only_on_request(memgate):
    memgate.write("memgate.yml", "analyzers: {singlestore: {query_text: true}}")
    assert "private@example.com" in str(memgate.check_text(LOG).results)


def test_show_has_the_known_text(memgate):
    text = memgate.run("show", FIXTURES / "singlestore/query-oom.log").stdout
    assert text.startswith("Found 1 OOM events\n" + "=" * 50 + "\nOOM Event #1 - 2026-03-03 14:25:07.454000\n")
    for line in ("  Select_orders_d8482026667c45c7 (Select_orders__et_al_8ff34785799e5cbd): 7000.00 MB (73.1%)",
                 "│  ├─ | Alloc_query_execution | 9680.000 (+6050.000) MB |", "├─ Alloc_replication_large (not found)"):
        assert f"\n{line}\n" in text
    assert "NOT included" not in text
    smaller = memgate.write("a.log", LOG.replace("3200.000", "2900.000"))
    assert memgate.run("show", smaller).stdout.count("* NOT included in Alloc_table_memory") == 2


def test_a_collectors_own_time_may_come_first(memgate):
    assert memgate.check_text(re.sub(r"(?m)^(?=.)", "2026-03-03 14:25:07.454 ", LOG)).has(FIGURES)


POOL = fixture("singlestore/resource-pool.log").decode()
SMALL_QUERIES = re.sub(r"memory: [\d.]+", "memory: 0.25", LOG)
FULL_TABLES = SMALL_QUERIES.replace("9680.000", "1.000").replace("3200.000", "12880.000")


@pytest.mark.parametrize("log, title", [
    (LOG, "reached maximum_memory; largest query: Select_orders"),
    (SMALL_QUERIES, "reached maximum_memory; largest allocator: Alloc_query_execution"),
    (re.sub(r".*Alloc_(table_primary|variable|large|hash|skip).*\n", "", FULL_TABLES),
     "reached maximum_memory; largest allocator: Alloc_table_memory"),
    (POOL, "reached the memory limit of a resource pool: reports"),
    ("pymysql.err.OperationalError: (2408, \"" + POOL.split("failed: ")[1].strip() + "\")\n",
     "reached the memory limit of a resource pool: reports"),
    ("1 2026-03-01 11:54:26.584   WARN: BackgroundMerger[0] Failed to allocate 4096 bytes of memory from the operating "
     "system (Error 12: Cannot allocate memory).\n2 2026-03-01 11:54:26.584  ERROR: BackgroundMerger[0] Nonfatal "
     "buffer manager memory allocation failure.\n", "was refused memory by the kernel"),
], ids=lambda value: "")
def test_what_is_blamed(memgate, log, title):
    assert memgate.check_text(log).titles == [f"SingleStore {title}"]


@pytest.mark.parametrize("queries, allocator, blamed", [
    (7700, 7700, "query"), (7000, 7000, "query"), (3800, 3800, "query"), (3600, 3600, "allocator"),
    (3600, 9680, "allocator"), (1000, 1000, "allocator")])
def test_a_query_is_blamed_from_a_quarter_of_the_server(memgate, queries, allocator, blamed):
    log = FULL_TABLES.replace("1.000", f"{allocator}.000").replace("memory: 0.25", f"memory: {queries}", 1)
    (title,) = memgate.check_text(log).titles
    assert f"largest {blamed}" in title


def test_queries_are_ranked_by_memory(memgate):
    bystander = re.sub(r"agg name: \w+", "agg name: Ping", SMALL_QUERIES)
    (rows,) = memgate.check_text(LOG + bystander + bystander).tables("singlestore.recurring")
    assert [(row["Query"][:6], row["Events"]) for row in (rows[0], rows[-1])] == [("Select", 1), ("Ping", 2)]


def test_a_full_table_limit_blames_no_query(memgate):
    log = re.sub("Nonfatal.*", "Memory usage by SingleStore for tables (3200 MB) has reached the value of "
                 "'maximum_table_memory' global variable (3200 MB).", LOG)
    (title,) = memgate.check_text(log).titles
    assert "maximum_table_memory; largest allocator: Alloc_" in title and "query" not in title


def at(time):
    return LOG.replace("2026-03-03 14:25:07", time)


def write_cluster(memgate):
    memgate.write("logs/leaf-1/tracelogs/memsql.log.1", at("2026-03-02 09:00:20"))
    memgate.write("logs/leaf-1/tracelogs/memsql.log", at("2026-03-04 18:00:00"))
    memgate.write("logs/leaf-2/tracelogs/memsql.log", at("2026-03-02 09:00:00") + at("2026-03-03 12:00:00"))
    memgate.write("logs/leaf-3/tracelogs/memsql.log", at("2026-03-02 09:00:40"))


def test_show_ends_with_the_cluster(memgate):
    write_cluster(memgate)
    text = memgate.run("show", "logs", "--export", "oom.xlsx").stdout
    assert text.index("Found 1 OOM events") < text.rindex("Memory Allocator Tree") < text.index("SingleStore incidents")
    book = openpyxl.load_workbook(memgate.folder / "oom.xlsx")

    def rows(sheet, *titles):
        header, *values = (row for row in book[f"SingleStore {sheet}"].values if sum(map(bool, row)) > 2)
        return [tuple(row[header.index(title)] for title in titles) for row in values]

    assert rows("incidents", "Start", "Seconds", "Events", "Which") == [
        (datetime(2026, 3, 2, 9, 0, 0, 454000), 40, 3, "leaf-2, leaf-1, leaf-3"),
        (datetime(2026, 3, 3, 12, 0, 0, 454000), None, 1, "leaf-2"),
        (datetime(2026, 3, 4, 18, 0, 0, 454000), None, 1, "leaf-1")]
    assert rows("nodes", "Node", "Events", "Incidents") == [("leaf-2", 2, 2), ("leaf-1", 2, 2), ("leaf-3", 1, 1)]
    assert rows("findings over time", "Events", "First", "Last") == [
        (5, "2026-03-02 09:00:00.454", "2026-03-04 18:00:00.454")]
    assert rows("queries, all nodes", "Events", "Nodes")[0] == (5, 3)


def test_merge_has_the_cluster_too(memgate):
    write_cluster(memgate)
    for leaf in (1, 2, 3):
        memgate.check(f"logs/leaf-{leaf}", "--format", "json", out=f"part{leaf}")
    merged = memgate.merge(*(f"part{leaf}/results.json" for leaf in (1, 2, 3)))
    (page,) = merged.out.glob("*.html")
    assert "leaf-2, leaf-1, leaf-3" in page.read_text()


def test_a_finding_gives_its_first_and_last_time_on_any_node(memgate):
    (finding,) = memgate.check_text(at("2026-03-05 01:00:00") + at("2026-03-02 09:00:00")).findings
    assert finding["detail"].startswith("First at 2026-03-02 09:00:00.454, and last at 2026-03-05 01:00:00.454.")
    write_cluster(memgate)
    (whole,) = memgate.check("logs", "--format", "json").findings
    assert whole["detail"].startswith("First at 2026-03-02 09:00:00.454, and last at 2026-03-04 18:00:00.454.")
    for leaf in (1, 2, 3):
        memgate.check(f"logs/leaf-{leaf}", "--format", "json", out=f"part{leaf}")
    for order in itertools.permutations(f"part{leaf}/results.json" for leaf in (1, 2, 3)):
        memgate.merge(*order[:2], "--format", "json", out="two")
        (merged,) = memgate.merge("two/results.json", order[2], "--format", "json").findings
        assert merged["detail"] == whole["detail"]


@pytest.mark.parametrize("span, events", [
    (["--since", "2026-03-03"], 4), (["--until", "2026-03-02"], 4), (["--until", "2026-03-02 09:00:20"], 3),
    (["--since", "2026-03-02T09:00:20.455", "--until", "2026-03-03 12:00"], 3), (["--since", "90m"], 1),
    (["--since", "99999d"], 7),
])
def test_a_span_keeps_its_events_and_those_without_a_date(memgate, span, events):
    write_cluster(memgate)
    undated = POOL.split("failed: ")[1].replace("\n", " in the load of 2020-01-01 00:00\n")
    memgate.write("logs/client.log", POOL + undated)
    assert memgate.check("logs", "--format", "json", *span).metrics["oom.events"] == events


@pytest.mark.parametrize("since, events", [("2026-03-03T13:00Z", 1), ("2026-03-03T14:00Z", 0), ("2026-03-03 14:00", 1)])
def test_zones_count_where_both_times_name_one(memgate, since, events):
    log = POOL.replace("2026-03-03 14:25:07,454", "2026-03-03T14:25:07+01:00")
    assert memgate.check_text(log, "--since", since).metrics["oom.events"] == events


@pytest.mark.parametrize("span", [["--since", "last week"], ["--until", "2026-02-29"], ["--since", "2026-03-02 25:00"],
                                  ["--since", ""], ["--since", "2026-03-03", "--until", "2026-03-02"]])
def test_a_bad_span_is_a_usage_error(memgate, span):
    outcome = memgate.check_text(LOG, *span)
    assert outcome.status == 2 and span[-2] in outcome.stderr


def test_an_oom_may_move_between_leaves_and_be_fixed(memgate):
    def night(name, failing, *arguments):
        for leaf in (1, 2):
            log = LOG if leaf == failing else fixture("singlestore/clean.log")
            memgate.write(f"{name}/leaf-{leaf}/memsql.log", log)
        return list(memgate.check(name, "--format", "json", *arguments, out=f"{name}-out").statuses.values())

    assert night("mon", 1) == ["new"]
    assert night("tue", 2, "-b", "mon-out/results.json") == ["known"]
    assert night("wed", 0, "-b", "tue-out/results.json") == ["fixed"]


CLEAN = fixture("singlestore/clean.log").decode()
LEAVES = "leaf-1/tracelogs/memsql.log leaf-1/tracelogs/memsql.log.1 leaf-2/tracelogs/memsql.log"


def write_nodes(memgate, night, names, log=CLEAN):
    for name in names.split():
        memgate.write(f"{night}/{name}", log)
    return night


@pytest.mark.parametrize("before, after, lost", [
    (LEAVES, "leaf-1/tracelogs/memsql.log leaf-2/tracelogs/memsql.log", None),
    (LEAVES, LEAVES + " leaf-2/tracelogs/memsql.log-20260302 leaf-2/tracelogs/query.log leaf-3/memsql.log", None),
    (LEAVES, "east/memsql.log west/memsql.log", None),
    (LEAVES, "run-7/leaf-1.log run-7/leaf-2.log", None),
    ("a/memsql-2026-03-01.log a/memsql_20260302_0130.log a/memsql.2.log b/memsql.log",
     "a/memsql.log b/memsql.log", None),
    ("2026-03-01/a.log 2026-03-02/a.log b/2026-03-02T01:30:00.log", "2026-03-03/a.log b/2026-03-03T01:30:07.log", None),
    ("n-1-2026-03-01.log n-1-2026-03-02.log 20260302-n-2.log", "n-1-2026-03-03.log 20260303-n-2.log", None),
    (LEAVES, "leaf-1/tracelogs/memsql.log leaf-1/tracelogs/memsql.log.1 leaf-1/tracelogs/memsql.log.2", "leaf-2 is in"),
    ("a.txt a.txt.1.gz b.txt", "a.txt b.txt", None),
    ("a/memsql.log a/memsql-1772323200.log a/command.log a/old/memsql.log.1", "a/memsql.log.bz2", None),
    ("a/tracelogs/memsql.log a/tracelogs/archive/memsql_2.log", "a/tracelogs/memsql.log", None),
    ("2026/03/01/a.log 2026/03/02/a.log", "2026/03/03/a.log", None),
    ("a/memsql.log.1", "a/memsql.log.2", None),
    *((LEAVES, f"leaf-1/tracelogs/{name} leaf-2/tracelogs/memsql.log", "leaf-1 has 0 current logs")
      for name in ("memsql.log.1", "memsql.log-20260302", "memsql-20260302.log", "memsql.1.log", "command.log")),
    ("leaf-20000001.log leaf-20000002.log", "leaf-20000001.log", "leaf-20000002 is in"),
    ("n-2026-03-01-3307.log n-2026-03-01-3308.log", "n-2026-03-02-3307.log", "n-3308 is in"),
    ("2026-03-01_10.20.30.41.log 2026-03-01_10.20.30.42.log", "2026-03-02_10.20.30.41.log", "42 is in"),
    ("memsql.leaf1.log memsql.leaf2.log", "memsql.leaf1.log", "memsql.leaf2 is in"),
    ("tracelogs/leaf1.log tracelogs/leaf2.log", "tracelogs/leaf1.log", "leaf2 is in"),
    ("db.logins.1.log db.logins.2.log", "db.logins.1.log", "db.logins.2 is in"),
    (LEAVES, "leaf-2/tracelogs/memsql.log", "leaf-1 is in"),
    ("a/memsqlTracelogs/1_memsql.log a/memsqlTracelogs/2_memsql.log a/memsqlTracelogs/1_command.log",
     "a/memsqlTracelogs/1_memsql.log", "a:2 is in"),
    ("2026-03-02-1.log 2026-03-02-2.log", "2026-03-03-1.log", "2 is in"),
    ("10.0.0.1.log 10.0.0.2.log", "10.0.0.1.log", "10.0.0.2 is in"),
    ("a/db/memsql.log b/db/memsql.log", "a/db/memsql.log a/db/memsql.log.1", "from 1 node, and the baseline from 2"),
], ids=lambda value: "")
def test_a_lost_node_is_missing(memgate, before, after, lost):
    memgate.check(write_nodes(memgate, "mon", before), "--format", "json", out="base")
    tuesday = [write_nodes(memgate, "tue", after), "--format", "json", "-b"]
    outcome = memgate.check(*tuesday, "base/results.json")
    assert [(problem["kind"], lost in problem["message"]) for problem in outcome.results["problems"]] == [
        ("missing", True)] * bool(lost)
    assert memgate.check(*tuesday, "out/results.json", out="again").status == outcome.status
    assert memgate.check(*tuesday, "base/results.json", "--accept", out="accepted").status == 0
    assert memgate.check(*tuesday, "accepted/results.json").status == 0


@pytest.mark.parametrize("log, is_node", [
    (re.sub(r"Thread.*?: ", "", CLEAN), True), ("FROM orders " * 250 + "\n" + CLEAN + "WHERE 1\n", True),
    (re.sub(r"(?m)^\d+ (\S+ \S+) +(\w+): ", r"info (\1) ", CLEAN), True),
    (re.sub(r"(?m)^(?=.)", "2026-03-03T14:25:07.454Z ", re.sub(r"Thread.*?: ", "", CLEAN)), True),
    ("".join(json.dumps({"log": line, "stream": "stdout"}) + "\n" for line in CLEAN.splitlines(True)), True),
    ("make[1]: Entering directory\n" * 100 + CLEAN, False), (POOL, False),
    ("2026-03-03 14:25:07.454  ERROR: no route\n", False),
], ids=lambda value: "")
def test_only_an_engines_log_is_expected_again(memgate, log, is_node):
    memgate.check(write_nodes(memgate, "mon", "a.log b.log", log), "--format", "json", out="base")
    outcome = memgate.check(write_nodes(memgate, "tue", "a.log", log), "--format", "json", "-b", "base/results.json")
    assert outcome.problems == ["missing"] * is_node


def test_a_log_that_was_just_rotated_loses_no_node(memgate):
    memgate.check(memgate.write("memsql.log", LOG), "--format", "json", out="base")
    logs = memgate.write("memsql.log", ""), memgate.write("memsql.log.1", at("2026-04-02 10:00:00").split("\n")[0])
    outcome = memgate.check(*logs, "--since", "2026-04-01", "-b", "base/results.json")
    assert (outcome.status, list(outcome.statuses.values())) == (0, ["fixed"])
    assert memgate.run("show", memgate.write("a.log", CLEAN)).stdout.startswith("Found 0 OOM events\n")


@pytest.mark.parametrize("days, span, status", [
    ((1, 5), ["--since", "2026-04-04"], 0), ((1, 3), ["--since", "2026-04-04"], 3),
    ((1, 4, 9), ["--since", "2026-04-04", "--until", "2026-04-05"], 0),
    ((1, 9), ["--since", "2026-04-04", "--until", "2026-04-05"], 3)])
def test_a_node_must_have_a_line_within_the_span(memgate, days, span, status):
    def log(*days):
        return "".join(f"1 2026-04-0{day} 10:00:00.000   INFO: Snapshot completed\n" for day in days) + "#0 main\n" * 3

    memgate.check(write_nodes(memgate, "mon", "a.log b.log", log(1)), "--format", "json", out="base")
    memgate.write("tue/a.log", log(4))
    memgate.write("tue/b.log", log(*days))
    outcome = memgate.check("tue", *span, "-b", "base/results.json")
    assert outcome.status == status and ("b has no line within" in outcome.stdout) == bool(status)
    assert memgate.check("tue", *span, "-b", "base/results.json", "--accept", out="accepted").status == 0
    assert memgate.check("tue", *span, "-b", "accepted/results.json").status == 0


def test_jobs_may_name_their_nodes_alike(memgate):
    for number in (1, 2):
        memgate.check(memgate.write("tracelogs/memsql.log", CLEAN * number), "--format", "json", out=f"job{number}")
    memgate.merge("job1/results.json", "job2/results.json", "--format", "json", out="base")
    assert memgate.merge("job1/results.json", "--format", "json", "-b", "base/results.json").problems == ["missing"]


def test_a_negative_figure_leaves_results_that_can_be_read(memgate):
    log = re.sub(rb"(Total_server_memory\s*:\s*)", rb"\1-", fixture("singlestore/query-oom.log"))
    outcome = memgate.check(memgate.write("memsql.log", log), out="first")
    assert outcome.metrics["singlestore.peak_server_bytes"] == 0
    assert memgate.merge("first/results.json", "--baseline", "first/results.json").status == 0
