"""`memgate run` on single programs: what it finds, and what it must not disturb."""
import os
import shutil
import signal
import subprocess
import tarfile

import pytest

from harness import BINARY, ROOT, SANITIZED, environment
from recorded_programs import FIXED_ADDRESSES, built, faults, functions, notes, place, record


@pytest.fixture
def acts(memgate):
    return place(memgate)


def leaks(outcome):
    """Their bytes, by the functions below `make` and `lose`."""
    found = {}
    for source in outcome.results["sources"]:
        for leak in outcome.occurrences(source):
            if leak["kind"] == "leak":
                path = " ".join(name for name in functions(leak) if name not in (None, "make", "lose"))
                path = path.partition(" main")[0]
                found[path] = found.get(path, 0) + leak["bytes"]
    return found


def test_leaks_have_whole_stacks_and_do_not_fail_their_program(memgate, acts):
    outcome = record(memgate, acts, "leak")
    assert (outcome.status, leaks(outcome)) == (1, {"from_left leak": 10, "from_right leak": 20})
    assert record(memgate, acts, "leak", options=["--accept"]).status == 0


@pytest.mark.parametrize("variable", ["ASAN_OPTIONS", "LSAN_OPTIONS"])
def test_shallow_stacks_hide_no_leak(memgate, variable):
    program = place(memgate, "acts.c", "-fsanitize=address")
    outcome = record(memgate, *FIXED_ADDRESSES, program, "leak", env={variable: "malloc_context_size=0"})
    assert outcome.status == 1 and outcome.has({"leaks.bytes": 30})


@pytest.mark.parametrize("act", ["leak", "double_free"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_frames_get_their_names_without_a_symbolizer(memgate, compiler, act):
    command = (*FIXED_ADDRESSES, place(memgate, "acts.c", "-fsanitize=address", compiler=compiler), act)
    named, bare = (record(memgate, *command, env={"ASAN_OPTIONS": f"symbolize={flag}"}) for flag in (1, 0))
    assert (bare.status, bare.titles) == (1, named.titles)


def test_a_users_own_preloaded_library_stays(memgate, acts):
    # A memgate that is built with ASan would refuse a library before its own.
    variables = {"LD_PRELOAD": "libz.so.1", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert record(memgate, "sh", "-c", f"grep -q libz /proc/self/maps && {acts}", env=variables).status == 0


def test_the_runs_of_one_program_count_together(memgate, acts):
    def run(times, *options, out="out"):
        return record(memgate, "sh", "-c", f"{acts} leak; " * times, options=options, out=out).status

    assert run(2, "--accept", out="old") == 0
    assert [run(times, "-b", "old/results.json") for times in (2, 3)] == [0, 1]


def test_an_indirect_leak_counts(memgate, acts):
    assert record(memgate, acts, "leak_list").has({"leaks.bytes": 38})


def test_a_clean_run_says_what_was_checked(memgate, acts):
    outcome = record(memgate, acts)
    assert outcome.status == 0 and "1 of 1 test was checked for leaks" in outcome.stdout
    assert "invalid reads and writes need an ASan build" in outcome.stdout


def test_no_stale_pointer_hides_a_leak(memgate):
    place(memgate, "stale.c")
    outcome = record(memgate, "sh", "-c", "for way in 0 1 2 3 4 5 6 7; do ./stale $way; done")
    assert sum(finding["count"] for finding in faults(outcome)) == 8


@pytest.mark.parametrize("act, title", [("double_free", "Double free in double_free"),
                                        ("invalid_free", "Invalid free in invalid_free"),
                                        ("overrun", "Write past a block allocated in make")])
def test_a_bad_free_ends_the_program_as_glibc_would(memgate, acts, act, title):
    outcome = record(memgate, acts, act)
    assert (outcome.status, outcome.titles) == (1, [title])
    assert "killed by SIGABRT" in outcome.check("command")["message"]


def test_a_double_free_in_a_fork_is_found_though_nobody_looks_at_its_status(memgate, acts):
    outcome = record(memgate, acts, "double_free_in_child")
    assert outcome.status == 1 and functions(faults(outcome)[0], 1)[:2] == ["make", "double_free"]


def test_the_peak_is_exact_and_names_its_holder(memgate, acts):
    before = record(memgate, acts, "peak")
    assert before.has({"profile.peak_heap_bytes": 300000, "profile.allocations": 5, "profile.allocated_bytes": 310003})
    after = record(memgate, acts, "peak", env={"ACT": "big_peak"}, out="after",
                   options=["-b", "out/results.json", "--max-increase", "profile.peak_heap_bytes=10%"])
    assert after.status == 1 and "build_index" in after.stdout


@pytest.mark.parametrize("act", ["odd_requests", "grow_and_shrink", "perturbed"])
def test_a_sound_program_passes(memgate, acts, act):
    outcome = record(memgate, acts, act, env={"MALLOC_PERTURB_": "1"})
    assert (outcome.status, outcome.titles) == (0, []) and "not checked" not in notes(outcome)


@pytest.mark.parametrize("flags", [(), ("-DREPLACES",)])
def test_operator_new_throws_and_can_be_replaced(memgate, flags):
    assert record(memgate, place(memgate, "operators.cc", *flags)).status == 0


@pytest.mark.parametrize("act, expected", [
    ("in_mapping", {"in_mapping": 13}),
    ("leak_then_fork", {"from_left leak_then_fork": 10}),
    ("small_stack", {"from_left leak_in_thread": 10}),
    ("growing_frames", {"from_left with_alloca narrow growing_frames": 320,
                        "from_left with_alloca wide growing_frames": 320}),
])
def test_leaks_are_exact(memgate, acts, act, expected):
    assert leaks(record(memgate, acts, act)) == expected


def test_a_stack_goes_through_a_signal_handler(memgate, acts):
    ((path, size),) = leaks(record(memgate, acts, "in_handler")).items()
    assert size == 30 and path.startswith("from_left on_signal") and path.endswith("in_handler")


def test_plug_ins_that_come_and_go_keep_their_names(memgate, acts):
    libraries = [place(memgate, "plug_in.cc", "-shared", "-fPIC", f"-DNAME={name}", name=f"{name}.so")
                 for name in ("first", "other")]
    assert record(memgate, acts, "plug_ins", *libraries).titles == ["Leak in first", "Leak in other"]


def test_constructors_run_once(memgate):
    library = memgate.folder / place(memgate, "plug_in.cc", "-shared", "-fPIC", "-DNAME=first", name="first.so")
    linked = place(memgate, "acts.c", "-Wl,--no-as-needed", str(library))
    assert record(memgate, linked).stdout.count("constructed") == 1


def test_the_command_keeps_its_input_arguments_and_environment(memgate, acts):
    outcome = record(memgate, acts, "echo", "two words", "", stdin=b"typed\n", env={"LSAN_OPTIONS": "verbosity=0"})
    lines = outcome.console.splitlines()
    assert outcome.stderr == "typed\n" and lines[lines.index(acts):][:4] == [acts, "echo", "two words", ""]
    assert [line for line in lines if line.startswith("LSAN_")] == ["LSAN_OPTIONS=verbosity=0"]
    assert sum(line.startswith("LD_PRELOAD=") for line in lines) == 1
    assert "typed" in (memgate.folder / "memgate-logs/output.log").read_text()


def test_no_argument_or_variable_is_stored(memgate, acts):
    variables = {"TOKEN": "hunter2", "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "memgate-report/step.md"}
    outcome = memgate.run("run", "--", acts, "leak", "--token=hunter2 x", env=variables)
    assert "memgate run -- ./acts leak '--token=hunter2 x'" in outcome.stdout
    stored = [path for folder in ("memgate-logs", "memgate-report") for path in (memgate.folder / folder).iterdir()]
    assert len(stored) > 5 and not [path for path in stored if b"hunter2" in path.read_bytes()]


def test_an_archive_of_the_record_is_judged_alike_without_the_programs(memgate, acts):
    ran = record(memgate, "sh", "-c", "./acts leak; ./acts peak; ./acts double_free")
    with tarfile.open(memgate.folder / "record.tar.gz", "w:gz") as archive:
        archive.add(memgate.folder / "memgate-logs", "logs")
    (memgate.folder / acts).unlink()
    assert memgate.check("record.tar.gz", "--format", "json").essence == ran.essence


def test_a_users_suppression_of_a_deep_frame_works(memgate, acts):
    options = {"LSAN_OPTIONS": f"suppressions={memgate.write('lsan.supp', 'leak:from_left')}"}
    assert leaks(record(memgate, acts, "leak", env=options)) == {"from_right leak": 20}


def test_a_mended_leak_is_fixed(memgate, acts):
    record(memgate, acts, env={"ACT": "leak"}, options=["--accept"], out="old")
    outcome = record(memgate, acts, options=["-b", "old/results.json"])
    assert outcome.status == 0 and {finding["status"] for finding in faults(outcome)} == {"fixed"}


@pytest.mark.parametrize("flags, command, reason", [
    (("-static",), "./acts", "is linked statically"),
    (("own_allocator.c",), "./acts", "has an allocator of its own"),
    ((), "env -i ./acts", "behind env -i"),
    ((), "./acts abrupt", "ended in _exit"),
    ((), "ulimit -v 4000000; ./acts", "runs under ulimit -v"),
    ((), "LSAN_OPTIONS=detect_leaks=0 ./acts", "has its leak check turned off"),
    ((), "MEMGATE_RUN_RUNTIME= ./acts", "needs liblsan.so.0"),
    ((), "valgrind -q --tool=none ./acts", "runs under Valgrind"),
])
def test_a_program_that_cannot_be_checked_is_named_and_proves_nothing(memgate, flags, command, reason):
    place(memgate, "acts.c", *flags)
    outcome = record(memgate, "sh", "-c", command)
    assert outcome.status == 3 and reason in notes(outcome) and "no program was checked" in outcome.stdout


def test_a_program_under_valgrind_is_left_to_that(memgate, acts):
    outcome = record(memgate, "valgrind", "--leak-check=full", acts, "leak", options=["--accept"])
    assert (outcome.status, outcome.problems) == (0, []) and outcome.has({"valgrind.definitely_lost_bytes": 30})


def test_a_helper_that_crashes_is_named_with_its_signal(memgate, acts):
    assert "it was killed by SIGSEGV" in notes(record(memgate, acts, "spawn", acts, "crash"))


def test_a_spawned_program_that_loses_its_check_is_missing(memgate, acts):
    command = (acts, "spawn", place(memgate, name="helper"))
    assert record(memgate, *command, out="old").status == 0
    place(memgate, "acts.c", "-static", name="helper")
    outcome = record(memgate, *command, options=["-b", "old/results.json"])
    assert (outcome.status, outcome.problems) == (3, ["missing"]) and "helper" in notes(outcome)


@pytest.mark.parametrize("act, status", [("clean", 3), ("fail", 1)])
def test_without_ptrace_a_program_keeps_its_status(memgate, acts, act, status):
    outcome = record(memgate, "strace", "-f", "-o", "/dev/null", acts, act)
    assert outcome.status == status and "needs ptrace" in outcome.stdout


def test_a_stripped_program_gets_advice(memgate):
    assert "do not strip" in record(memgate, place(memgate, "acts.c", "-s")).stdout


def test_programs_are_chosen_by_folder_and_by_glob(memgate, acts, tmp_path_factory):
    outside = shutil.copy(memgate.folder / acts, tmp_path_factory.mktemp("elsewhere") / "outside")
    command = ("sh", "-c", f"{outside} leak; ./acts leak_list; perl -e 1; sort /dev/null")
    assert record(memgate, *command).has({"leaks.bytes": 38})
    assert record(memgate, *command, options=["--programs", "outside", "--programs", "!ac*"]).has({"leaks.bytes": 30})


def test_without_a_checker_any_program_has_its_own_resident_peak(memgate, acts):
    script = "import subprocess; held = b'x' * 100_000_000; subprocess.run(['./acts', 'leak'])"
    child = record(memgate, "python3", "-c", script, options=["--no-checker"])
    assert child.status == 0 and child.metrics["profile.peak_rss_bytes"] < 20e6
    whole = record(memgate, "python3", "-c", "held = b'x' * 100_000_000", options=["--no-checker"])
    assert whole.status == 0 and whole.metrics["profile.peak_rss_bytes"] > 100e6


@pytest.mark.skipif(SANITIZED, reason="memgate's own resident peak is higher")
def test_without_a_checker_a_static_program_has_its_resident_peak(memgate):
    static = place(memgate, "acts.c", "-static")
    for command in ([static, "big_peak"], ["sh", "-c", f"{static} big_peak; true"]):
        outcome = record(memgate, *command, options=["--no-checker"], env={"MALLOC_PERTURB_": "1"})
        assert outcome.status == 0 and outcome.metrics["profile.peak_rss_bytes"] > 30e6


def test_a_command_that_fails_accepts_nothing(memgate, acts):
    outcome = record(memgate, acts, "fail", options=["--accept", "--write-baseline", "new.json"])
    assert outcome.status == 1 and not (memgate.folder / "new.json").exists()


def test_a_crash_that_a_script_hides_is_inconclusive(memgate, acts):
    outcome = record(memgate, "sh", "-c", "exec 2>/dev/null; ./acts; ./acts crash; true")
    assert (outcome.status, outcome.problems) == (3, ["inconclusive"]) and "SIGSEGV" in outcome.stdout


@pytest.mark.parametrize("arguments, message", [(["--", "./absent"], "cannot start ./absent"),
                                                (["true"], "needs a command after --"),
                                                (["--logs", ".", "--", "true"], "no part of a record")])
def test_what_cannot_start_is_status_2(memgate, acts, arguments, message):
    outcome = memgate.run("run", *arguments)
    assert outcome.status == 2 and message in outcome.stderr


def test_an_increase_rule_needs_a_baseline_only_in_ci(memgate, acts, monkeypatch):
    for name in ("CI", "JENKINS_URL"):
        monkeypatch.setenv(name, "of the job that runs these tests, which must not count")
    rule = ["--max-increase", "profile.peak_heap_bytes=10%"]
    assert record(memgate, acts, options=rule).status == 0
    assert record(memgate, acts, options=rule, env={"CI": "true"}).status == 2


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 1), (signal.SIGKILL, 3)])
def test_a_signal_is_passed_on_and_a_kill_leaves_a_record_without_an_end(memgate, acts, number, status):
    with subprocess.Popen([BINARY, "run", "--", acts, "hang"], cwd=memgate.folder, stdout=subprocess.PIPE,
                          env=environment(TMPDIR=str(memgate.folder)), start_new_session=True) as process:
        assert process.stdout.readline() == b"waiting\n"
        (os.killpg if number == signal.SIGKILL else os.kill)(process.pid, number)
    assert memgate.check("memgate-logs").status == status


def test_a_limit_on_file_sizes_does_not_kill_a_test(memgate, acts):
    assert record(memgate, "sh", "-c", "ulimit -f 0; exec ./acts").status == 3


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_cache_gives_the_unwinders_stacks(compiler):
    parts = [f"{ROOT}/pkg/record/preload/{name}.c" for name in "stacks lock system process choice children".split()]
    subprocess.run([built("walks.c", "-D_GNU_SOURCE", f"-I{ROOT}/pkg", *parts, compiler=compiler)], check=True)
