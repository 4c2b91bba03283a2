import itertools
import re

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
