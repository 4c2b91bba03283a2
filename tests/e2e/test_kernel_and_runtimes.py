import pytest

from harness import fixture, kill_line

KILL = fixture("kernel/cgroup-kill.log").decode()
OBJECTS = fixture("kernel/kmemleak.log").decode()
NOTICE = "kmemleak: 2 new suspected memory leaks (see /sys/kernel/debug/kmemleak)\n"
TORCH = fixture("runtime/torch.log").decode()
OLD_TORCH = ("RuntimeError: %s out of memory. Tried to allocate 20.00 MiB (GPU 0; 4.00 GiB total capacity; "
             "2.00 GiB already allocated; 1.00 MiB free; %s)\n")


@pytest.mark.parametrize("log, title", [
    ("Out of memory: kill process 9 (a b) score 5 or a child\nKilled process 9 (a b)", "The kernel"),
    ("Jan  5 15:19:27 host kernel:Killed process 9, UID 0, (a b) total-vm:9kB, anon-rss:1kB", "The kernel"),
    ("<3>Killed process 9 (a b), UID 0, total-vm:9kB, anon-rss:1kB, file-rss:0kB", "The kernel"),
    ("3,12,345,-;Out of memory: Killed process 9, UID 0, (a b).", "The kernel"),
    ("[ 1.5][ T45] Memory cgroup out of memory: Killed process 9 (a b) total-vm:9kB", "A cgroup"),
    ("kernel: x invoked oom-killer: gfp_mask=0xd0, order=0#012Task in /a killed as a result of limit of /a#012"
     "Killed process 9 (a b) total-vm:9kB", "A cgroup"),
    ("k invoked oom-killer: gfp_mask=0xcc0, order=-1\n" + kill_line(9, "a b"), "A manual SysRq"),
])
def test_kills_of_every_version(memgate, log, title):
    outcome = memgate.check_text(log + "\n")
    assert outcome.metrics["kernel.oom_kills"] == 1
    assert outcome.titles[0].startswith(title) and outcome.titles[0].endswith("killed a b")


def test_a_kill_in_two_logs_counts_once_and_keeps_its_details(memgate):
    outcome = memgate.check(memgate.write("a.syslog", KILL.splitlines()[-2]), memgate.write("b.dmesg", KILL))
    assert outcome.metrics["oom.events"] == 1 and "limit of 4 GiB, when ninja asked" in outcome.findings[0]["detail"]
    assert [(row["Task"], row["Resident"]) for row in outcome.tables("kernel.tasks")[0]][:2] == [
        ("ld (lto)", 700000 * 4096), ("cc1plus", 260000 * 4096)]


def test_a_group_kill_counts_each_process_once(memgate):
    group = "Tasks in /ci are going to be killed due to memory.oom.group set\n"
    again = KILL.splitlines(True)[-2]
    assert memgate.check_text(KILL + group + again + again.replace("4121", "4130")).metrics["oom.events"] == 2


def test_an_invocation_without_a_kill_is_a_note(memgate):
    outcome = memgate.check_text(KILL.split("[ 8131.204570]")[0] + "Out of memory and no killable processes...\n")
    assert (outcome.status, [finding["kind"] for finding in outcome.findings]) == (0, ["note"])


def test_a_panic_for_memory_fails(memgate):
    outcome = memgate.check_text("[ 12.000001] Kernel panic - not syncing: System is deadlocked on memory\n")
    assert (outcome.status, outcome.titles) == (1, ["The kernel ran out of memory and panicked"])


def chosen_line(pid=12, name="py", cgroup="/"):
    return f"oom-kill:constraint=CONSTRAINT_NONE,task_memcg={cgroup},task={name},pid={pid},uid=0\n"


def test_a_victim_without_its_kill_line_is_a_kill_and_yields_to_that_line(memgate):
    alone = memgate.check(memgate.write("filtered", chosen_line() + chosen_line(13)))
    both = memgate.check("filtered", memgate.write("dmesg", chosen_line() + kill_line(12, "py")))
    assert (alone.metrics["oom.events"], alone.problems) == (2, [])
    assert both.essence == alone.essence


POD = "    State:  Terminated\n      Reason:       OOMKilled\n"
COMPILER = "g++: fatal error: Killed signal terminated program cc1plus\n"
SLURM = "slurmstepd: error: Detected 1 oom_kill event in StepId=5.%s. Some of the step tasks have been OOM Killed.\n"


UNIT = "%s: A process of this unit has been killed by the OOM killer.\n"
CONTAINER = "3f1c9a7be402" + "0" * 52


def kernel_kill(victim, cgroup="/", pid=12, time=""):
    return time + chosen_line(pid, victim, cgroup) + time + kill_line(pid, victim)


@pytest.mark.parametrize("victim, cgroup, job, events", [
    ("cc1plus", "/kubepods/pod1", COMPILER + "ERROR: Job failed: reason: 'OOMKilled'\n", 1),
    ("cc1plus", "/", COMPILER * 3, 3),
    ("java", "/", COMPILER, 2),
    ("rustc", "/", COMPILER, 2),
    ("ld.gold", "/", "collect2: fatal error: ld terminated with signal 9 [Killed]\n", 1),
    ("java", "/kubepods/pod1", POD, 1),
    ("java", "/user.slice", POD, 2),
    ("java", f"/system.slice/docker-{CONTAINER}.scope", f"1 container oom {CONTAINER} (image=a)\n", 1),
    ("java", f"/docker/{CONTAINER}", "1 container oom 0123456789ab (image=a)\n", 2),
    ("solver", "/slurm/uid_1/job_5", SLURM % 0 + SLURM % "batch", 1),
    ("solver", "/slurm/uid_1/job_6", SLURM % 0, 2),
    ("java", "/system.slice/ci.service", "ci.service: Failed with result 'oom-kill'.\n", 1),
    ("java", "/system.slice/ci.service", UNIT % "system.slice" + UNIT % "ci.service" + UNIT % "-.slice", 1),
    ("java", "/system.slice/ci.service", UNIT % "ci.service" * 2, 2),
    ("java", "/system.slice/db.service", UNIT % "ci.service", 2),
], ids=lambda value: str(value)[:14])
def test_the_kernel_and_other_witnesses_report_one_death(memgate, victim, cgroup, job, events):
    logs = memgate.write("dmesg", kernel_kill(victim, cgroup)), memgate.write("job.log", job)
    assert memgate.check(*logs, "--format", "json").metrics["oom.events"] == events


def test_a_kill_is_the_pair_of_one_job_only_also_in_shards(memgate):
    logs = [memgate.write("dmesg", kernel_kill("cc1plus")), memgate.write("a", COMPILER), memgate.write("b", COMPILER)]
    whole = memgate.check(*logs)
    for log in logs:
        memgate.check(log, out=f"shard-{log}")
    assert whole.metrics["oom.events"] == 2
    assert memgate.merge(*(f"shard-{log}/results.json" for log in logs)).essence == whole.essence


@pytest.mark.parametrize("time, events", [("11:00:02+01:00", 1), ("11:00:02Z", 2)])
def test_kills_at_different_times_are_two(memgate, time, events):
    kernel = memgate.write("dmesg", kernel_kill("cc1plus", time="2027-03-01T10:00:00Z "))
    assert memgate.check(kernel, memgate.write("job", f"2027-03-01T{time} {COMPILER}")).metrics["oom.events"] == events


@pytest.mark.parametrize("cgroup, job, status", [
    ("/kubepods/pod1", POD, 1),
    ("/system.slice/ci.service", UNIT % "ci.service", 0),
])
def test_a_suppressed_kill_hides_only_what_is_surely_the_same(memgate, cgroup, job, status):
    memgate.write("memgate.yml", "suppress: [{match: '*killed stress', reason: on purpose}]\n")
    logs = memgate.write("dmesg", kernel_kill("stress", cgroup)), memgate.write("job", job)
    assert memgate.check(*logs).status == status


def ctest_log(**outputs):
    """Of `ctest -V`. A test with output aborted."""
    return "Test project /build\n" + "".join(
        f"test {n}\n    Start {n}: {name}\n\n{n}: Test command: /build/{name}\n" +
        "".join(f"{n}: {line}\n" for line in output.splitlines()) +
        f"{n}/{len(outputs)} Test #{n}: {name} ....{'Subprocess aborted***Exception:' if output else '   Passed'}"
        "   0.01 sec\n" for n, (name, output) in enumerate(outputs.items(), 1)) + "\n50% tests passed, 1 tests failed\n"


BAD_ALLOC = "terminate called after throwing an instance of 'std::bad_alloc'\n  what():  std::bad_alloc\n"


@pytest.mark.parametrize("rows, tiles, status, problems", [
    (BAD_ALLOC, "", 0, []),
    ("", BAD_ALLOC, 1, []),
    (BAD_ALLOC, "aborting\n", 3, ["inconclusive"]),
], ids=["known", "in another test", "beside a new crash"])
def test_an_accepted_death_excuses_no_other(memgate, rows, tiles, status, problems):
    accept = ctest_log(rows=BAD_ALLOC, tiles=""), "--accept", "--write-baseline", "b"
    assert memgate.check_text(*accept).problems == ["inconclusive"]
    memgate.write("memgate.yml", "allow: [{problem: inconclusive, subjects: rows}]\n")
    assert memgate.check_text(*accept).status == 0
    outcome = memgate.check_text(ctest_log(rows=rows, tiles=tiles), "--baseline", "b")
    assert (outcome.status, [it["kind"] for it in outcome.results["problems"] if not it.get("allowed")]) == (
        status, problems)


def test_a_bad_access_counts_once_and_is_blamed_below_the_checker(memgate):
    report = fixture("kernel/kasan.log").decode()
    journal = "".join(f"Mar  3 10:00:01 ci7 kernel: {line}\n" for line in report.splitlines())
    outcome = memgate.check(memgate.write("dmesg", report), memgate.write("journal", journal))
    assert outcome.metrics["errors.count"] == 2
    assert outcome.titles == ["KASAN: slab-use-after-free in widget_fill", "KFENCE: out-of-bounds read in widget_peek"]
    (kasan,) = [finding for finding in outcome.findings if "KASAN" in finding["title"]]
    other_caller = memgate.check_text(report.replace("widget_ioctl", "widget_resume"))
    assert kasan["fingerprint"] not in [finding["fingerprint"] for finding in other_caller.findings]


def test_kmemleaks_notice_and_objects_are_the_same_leaks(memgate):
    both = memgate.check(memgate.write("dmesg", NOTICE), memgate.write("kmemleak", OBJECTS * 2))
    assert (len(both.findings), both.metrics["leaks.bytes"]) == (2, 1088)
    assert memgate.check("dmesg", "--max", "leaks.bytes=1GB").status == 1
    decoded = OBJECTS.replace("widget_queue_event+0x31/0x80", "widget_queue_event (drivers/widget.c:41)")
    assert memgate.check_text(decoded).findings[1]["blame"]["line"] == 41


@pytest.mark.parametrize("log, requested, cause", [
    (TORCH.replace("capacity", "capacty"), 2 << 30, "fragmentation"),
    (TORCH.replace("3.66 GiB", "100.00 MiB"), 2 << 30, "exhaustion"),
    (OLD_TORCH % ("CUDA", "3.00 GiB reserved in total by PyTorch"), 20 << 20, "fragmentation"),
    (OLD_TORCH % ("HIP", "512 bytes cached"), 20 << 20, "exhaustion"),
    (TORCH.replace("CUDA", "XPU").replace("2.00 GiB", "17179869184.00 GiB"), None, "exhaustion"),
    ("RuntimeError: MPS backend out of memory (MPS allocated: 5.00 GB, other allocations: 1.00 GB, max allowed: "
     "6.00 GB). Tried to allocate 256 bytes on private pool.\n", 256, None),
    ("RuntimeError: DefaultCPUAllocator: can't allocate memory: you tried to allocate 64 bytes. Error code 12\n", 64,
     None),
    ("RuntimeError: CUDA error: out of memory\n", None, None),
], ids=lambda value: str(value)[:14])
def test_torch_figures(memgate, log, requested, cause):
    outcome = memgate.check_text(log)
    ((row,),) = outcome.tables("runtime.torch")
    assert (row["Requested"], row["Cause"], outcome.problems) == (requested, cause, [])


MESSAGE = TORCH.splitlines()[-1]
HEAP = "java.lang.OutOfMemoryError: Java heap space\n"


@pytest.mark.parametrize("log, events", [
    ("".join(f"[rank{n}]: {line}\n" for line in TORCH.splitlines() for n in range(4)), 1),
    (f"(Worker pid=1) {MESSAGE}\n(Worker pid=2) {MESSAGE} [repeated 6x across cluster]\n", 1),
    (f"[W allocator.cpp:1] {MESSAGE.split(': ', 1)[1]}\n{TORCH}", 1),
    (TORCH * 2, 2),
    (f'{HEAP}Dumping heap to a.hprof ...\nHeap dump file created\nException in thread "main" {HEAP}', 1),
    (f'Caused by: {HEAP}[ERROR] {HEAP}Exception in thread "a" java.lang.OutOfMemoryError\n', 2),
    (HEAP * 2 + "  testFill(acme.RowsTest): " + HEAP, 2),
    (HEAP + "[INFO] Building\n" * 600 + "[ERROR] Java heap space -> [Help 1]\n", 1),
    ("RowsTest > fills FAILED\n    java.lang.OutOfMemoryError\n", 1),
    ('Exception: java.lang.OutOfMemoryError thrown from the UncaughtExceptionHandler in thread "main"\n', 1),
    ("    java.lang.OutOfMemoryError at CacheTest.java:12\n", 1),
    ("    Caused by: java.lang.OutOfMemoryError at CacheTest.java:12\n", 1),
    ("  what():  CUDA driver error: out of memory\n", 1),
    ("CUDA error: out of memory\nRuntimeError: HIP error: out of memory\n", 2),
    ("# There is insufficient memory for the Java Runtime Environment to continue.\n"
     "# Native memory allocation (mmap) failed to map 65536 bytes for committing reserved memory.\n", 1),
    ("runtime: out of memory: cannot allocate -8-byte block (1 in use)\nfatal error: out of memory\n", 1),
    ("fatal error: runtime: out of memory\nfatal error: runtime: cannot allocate memory\n", 2),
    (f"a.ExecutionException: {HEAP}\tat a.B.get(B.java:1)\nCaused by: {HEAP}\tat a.C.f(C.java:2)\n", 1),
    (f"[ERROR] Java heap space -> [Help 1]\n{HEAP}[ERROR]   RowsTest.big:4 » OutOfMemory Java heap space\n", 1),
    ("E   MemoryError\n\nt.py:2: MemoryError\n" * 2 + "FAILED t.py::a - MemoryError\n" * 2, 2),
    ("FAILED t.py::a - MemoryError\nFAILED t.py::b - MemoryError\n", 2),
    (f"E   {MESSAGE}\n\nt.py:2: OutOfMemoryError\nFAILED t.py::a - torch.OutOfMemoryError: CUDA out of me...\n", 1),
    ("terminate called after throwing an instance of 'std::bad_alloc'\n  what():  std::bad_alloc\n" * 2, 2),
    ("web-1   0/1   OOMKilled   1   5m\nweb-1   0/1   OOMKilled   1   6m\nweb-2   0/1   OOMKilled   1   6m\n", 2),
    (SLURM % 0 + "srun: error: n1: task 0: Out Of Memory\n" + SLURM % 1, 2),
], ids=lambda value: str(value)[:14])
def test_one_failure_counts_once(memgate, log, events):
    assert memgate.check_text(log).metrics["runtime.oom_events"] == events


def test_the_jvms_crash_report_counts_once_with_its_file(memgate):
    report = ("# There is insufficient memory for the Java Runtime Environment to continue.\n"
              "# Native memory allocation (mmap) failed to map 65536 bytes for committing reserved memory.\n")
    console = memgate.write("job.log", report + "# An error report file is saved as:\n# /ci/hs_err_pid812.log\n")
    file = memgate.write("hs_err_pid812.log", report + "#\n#  Out of Memory Error (os.cpp:27), pid=812, tid=813\n")
    assert memgate.check(console, file).metrics["oom.events"] == 1
    crash = "#  Internal Error (debug.cpp:3), pid=9, tid=10\n#  fatal error: OutOfMemory encountered: Metaspace\n"
    aborted = memgate.write("abort.log", crash + "# /ci/hs_err_pid9.log\n")
    assert memgate.check(aborted, memgate.write("hs_err_pid9.log", crash)).metrics["oom.events"] == 1
    other_job = memgate.write("other.log", (memgate.folder / console).read_text())
    assert memgate.check(console, other_job).metrics["oom.events"] == 2


@pytest.mark.parametrize("log, title", [
    ('Traceback (most recent call last):\n    File "grid.py", line 9, in fill\n  MemoryError\n',
     "Python ran out of memory in fill"),
    ("memory allocation of 64 bytes failed\nstack backtrace:\n   0: std::alloc::rust_oom\n"
     "     at /rustc/5980/library/std/src/alloc.rs:424:5\n   1: rows::load\n     at ./src/rows.rs:4:25\n",
     "Rust ran out of memory in rows::load"),
    ("   System.OutOfMemoryException : Insufficient memory\n  Stack Trace:\n     at System.Array.Resize(Int32 n)\n"
     "   at Acme.Rows.Load(Int32 n) in /src/Rows.cs:line 41\n", ".NET ran out of memory in Acme.Rows.Load"),
    ('  "stack_trace": [\n    "java.lang.OutOfMemoryError: Metaspace",\n    "\\tat acme.Rows.load(Rows.java:41)"\n',
     "JVM ran out of memory (Metaspace) in acme.Rows.load"),
    ("indexer-api-5d8f7b-xkwpq   0/1   OOMKilled   1   5m\n",
     "A container was killed for lack of memory in indexer-api"),
    (UNIT % "build@7.service", "A systemd unit was killed for lack of memory in build"),
    ('free(): invalid pointer\nFatal Python error: Aborted\n\nThread 0x1 (most recent call first):\n' +
     '  File "io.py", line 4 in wait\n' * 50 + 'Current thread 0x2 (most recent call first):\n'
     '  File "grid.py", line 9 in fill\n', "The allocator found a corrupt heap (free(): invalid pointer) in fill"),
    ("tests/test_pool.py ..*** Error in `python': free(): invalid pointer: 0x00007f10 ***\n",
     "The allocator found a corrupt heap (free(): invalid pointer)"),
], ids=lambda value: str(value)[:14])
def test_titles_name_the_place(memgate, log, title):
    assert memgate.check_text(log).titles == [title]


@pytest.mark.parametrize("log", [
    f"conv.py:456: UserWarning: Plan failed with an OutOfMemoryError: {MESSAGE.split(': ', 1)[1]}\n",
    f"WARNING:root:Retrying step in 1.0 seconds as it raised {MESSAGE}\n",
    f"[5/0] Runtime error during autotuning: \n[5/0] {MESSAGE}\n[5/0] Ignoring this choice.\n",
    f"WARN TaskMemoryManager: Failed to allocate a page (64 bytes), try again.\n{HEAP}\tat a.B.c(B.java:1)\n",
], ids=lambda value: value[:14])
def test_a_retry_is_a_note_and_its_last_failure_counts(memgate, log):
    outcome = memgate.check_text(log * 2)
    assert (outcome.status, [finding["kind"] for finding in outcome.findings]) == (0, ["note"])
    assert memgate.check_text(log * 2 + TORCH).metrics["oom.events"] == 1


@pytest.mark.parametrize("lead, events", [
    ("    retries on ", 0), ("  1) reports ", 0), ("  ● rows › reads ", 0), ("    --- FAIL: TestRows/", 0),
    ("  step failed with ", 1), ("Not retrying after ", 1), ("Failed after retrying 3 times: ", 1),
    ("    # ", 0), ("        model.run()  # RuntimeError: ", 0), ("# TODO: see why we get ", 0), ("# Avoids ", 0),
    ("# ", 1), ("# RuntimeError: ", 1), ("(Worker pid=7) # ", 1),
])
def test_words_before_a_message(memgate, lead, events):
    assert memgate.check_text(lead + "CUDA out of memory. Tried to allocate 2.00 GiB\n").metrics["oom.events"] == events


def test_pytests_forms_of_a_traceback_give_one_fingerprint(memgate):
    outcomes = [memgate.check_text(fixture(f"runtime/pytest-{style}.log")) for style in ("long", "short")]
    assert outcomes[0].titles == ["Python ran out of memory in fill", "Python ran out of memory in test_plain"]
    assert outcomes[0].essence == outcomes[1].essence


def test_an_oops_that_kasan_explains(memgate):
    log = ("KASAN: null-ptr-deref in range [0x0000000000000008-0x000000000000000f]\nCPU: 0 PID: 7 Comm: t\n"
           "RIP: 0010:widget_peek+0x38/0xf0\nRSP: 0018:ffff\nCall Trace:\n <TASK>\n ? die+0x1/0x2\n"
           " widget_show+0x36/0xb7\n </TASK>\nModules linked in:\n---[ end trace 0 ]---\n")
    (finding,) = memgate.check(memgate.write("dmesg", log), memgate.write("copy", log)).findings
    assert (finding["title"], finding["count"]) == ("KASAN: null-ptr-deref in widget_peek", 1)
    assert [frame["function"] for frame in finding["stacks"][0]["frames"]] == ["widget_peek", "widget_show"]


@pytest.mark.parametrize("result, errors", [("EXPECTEDFAIL", 0), ("FAIL        ", 1)])
def test_an_abort_that_meson_expects_is_a_note(memgate, result, errors):
    log = ("1/1 twice RUNNING       \n>>> MALLOC_PERTURB_=1 /build/twice\n" + "―" * 37 + " ✀  " + "―" * 37 + "\n"
           "free(): double free detected in tcache 2\n" + "―" * 78 + "\n"
           f"1/1 twice {result}    0.01s   killed by signal 6 SIGABRT\n\nOk:                 0   \n")
    outcome = memgate.check_text(log)
    assert (outcome.metrics["errors.count"], len(outcome.findings)) == (errors, 1)


def test_events_outside_the_span_are_left_out(memgate):
    log = "".join(f"2027-03-0{day}T10:00:00Z {text}" for day in (1, 3) for text in (HEAP, kill_line(day)))
    assert memgate.check_text(log, "--since", "2027-03-02").metrics["oom.events"] == 2


@pytest.mark.parametrize("suite, errors", [("PoolDeathTest", 0), ("Pool", 1)])
def test_an_abort_in_a_death_test_is_meant(memgate, suite, errors):
    log = ("[==========] Running 1 test from 1 test suite.\n"
           f"[ RUN      ] {suite}.Twice\nfree(): double free detected in tcache 2\n[       OK ] {suite}.Twice (0 ms)\n")
    assert memgate.check_text(log).metrics["errors.count"] == errors


@pytest.mark.parametrize("part, end", [
    ('{"log":"%s","stream":"stderr"}', '{"log":"%s\\n","stream":"stderr"}'),
    ("2027-03-01T10:00:00.1Z stderr P %s", "2027-03-01T10:00:00.2Z stderr F %s"),
], ids=["docker", "cri"])
def test_split_records_are_joined_for_each_writer(memgate, part, end):
    records = [("api", part % "memory alloca"), ("db", part % "free(): inva"), ("web", end % "ready"),
               ("api", end % "tion of 64 bytes failed"), ("db", end % "lid pointer")]
    log = "".join(f"{name}-1  | {record}\n" for name, record in records)
    outcome = memgate.check_text("fine\n" * 2000 + log + HEAP)
    assert outcome.has({"oom.events": 2, "errors.count": 1})
    assert max(finding["where"][0]["line"] for finding in outcome.findings) == 2006


@pytest.mark.parametrize("line", [
    "numpy.core._exceptions.MemoryError: Unable to allocate 7.28 TiB for an array with shape (9,)",
    "GLib-ERROR **: gmem.c:170: failed to allocate 4096 bytes",
    "/usr/bin/ld: final link failed: Cannot allocate memory",
    "    # java.lang.OutOfMemoryError: Java heap space",
    "    # Fatal JavaScript out of memory: Reached heap limit"])
def test_other_spellings(memgate, line):
    assert memgate.check_text(line + "\n").metrics["oom.events"] == 1


THROWN = "java.lang.OutOfMemoryError: Java heap space\n\tat acme.Rows.fill(Rows.java:3)\n"
AS_TEXT = f"fills(acme.Rows)  Time elapsed: 0.031 s  <<< ERROR!\n{THROWN}\n"
AS_XML = f'    <error message="Java heap space" type="java.lang.OutOfMemoryError">{THROWN}</error>\n'


@pytest.mark.parametrize("logs, events", [
    ({"a/acme.Rows.txt": AS_TEXT, "a/TEST-acme.Rows.xml": AS_XML}, 1),
    ({"a/acme.Rows.txt": AS_TEXT * 2, "a/TEST-acme.Rows.xml": AS_XML * 2}, 2),
    ({"a/acme.Rows.txt": AS_TEXT, "a/TEST-acme.Rows.xml": "<testsuite/>\n"}, 1),
    ({"a/acme.Rows.txt": AS_TEXT, "b/TEST-acme.Rows.xml": AS_XML}, 2),
    ({"a/acme.Grid.txt": AS_TEXT, "a/TEST-acme.Rows.xml": AS_XML}, 2),
], ids=["copies", "two tests", "only the text", "two modules", "two classes"])
def test_surefires_two_reports_of_a_class_count_once(memgate, logs, events):
    outcome = memgate.check(*(memgate.write(name, log) for name, log in logs.items()), "--format", "json")
    assert outcome.metrics["oom.events"] == events
