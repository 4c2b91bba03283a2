"""Synthetic logs in the forms of CTest, GoogleTest, LeakSanitizer, Valgrind and GNU time."""
import zlib
from dataclasses import dataclass, field

RULE = "-" * 58
CONSOLE_WORDS = {"pass": "   Passed", "fail": "***Failed", "crash": "Subprocess aborted***Exception:",
                 "hang": "***Timeout"}


def address(name):
    return f"0x{0x4d0000 + zlib.crc32(name.encode()) % 65536:x}"


def lsan(leaks, pid=7):
    """`leaks` maps a stack, as "inner<outer" with an optional "@file" on each, to its bytes."""
    def frame(number, name):
        function, _, file = name.partition("@")
        return f"    #{number} {address(name)} in {function} src/{file or 'app.c'}:4\n"

    records = "".join(f"Direct leak of {size} byte(s) in 1 object(s) allocated from:\n"
                      "    #0 0x4af01b in malloc asan_malloc_linux.cc:52\n"
                      + "".join(frame(number, name) for number, name in enumerate(stack.split("<"), 1)) + "\n"
                      for stack, size in leaks.items())
    summary = f"SUMMARY: AddressSanitizer: {sum(leaks.values())} byte(s) leaked in {len(leaks)} allocation(s).\n"
    return f"=={pid}==ERROR: LeakSanitizer: detected memory leaks\n\n{records}{summary}" if leaks else ""


def checked(pid=7):
    """What LeakSanitizer prints under log_threads=1 when its check runs."""
    return f"=={pid}==Processing thread {pid}.\n"


def quiet_valgrind(leaks, pid=7):
    lines = []
    for number, (stack, size) in enumerate(leaks.items(), 1):
        lines += [f"{size} bytes in 1 blocks are definitely lost in loss record {number} of {len(leaks)}",
                  "   at 0x48417B4: malloc (vg_replace_malloc.c:381)",
                  *(f"   by {address(name)}: {name} (app.c:4)" for name in stack.split("<")), ""]
    return "".join(f"=={pid}== {line}\n" for line in lines)


def allocating(count):
    """A whole run of Valgrind that frees all its blocks."""
    return "".join(f"==7== {line}\n" for line in [
        "Memcheck, a memory error detector", "Command: ./t", "", "HEAP SUMMARY:",
        "    in use at exit: 0 bytes in 0 blocks",
        f"  total heap usage: {count} allocs, {count} frees, {count * 8} bytes allocated", "",
        "All heap blocks were freed -- no leaks are possible", "",
        "ERROR SUMMARY: 0 errors from 0 contexts (suppressed: 0 from 0)"])


def timed(command, kib, signal=None):
    killed = f"Command terminated by signal {signal}\n" if signal else ""
    return (f'{killed}\tCommand being timed: "{command}"\n\tMaximum resident set size (kbytes): {kib}\n'
            "\tExit status: 0\n")


def googletest(cases, leaks=None):
    """`leaks` maps a case, or None for none on the stack, to the bytes that it leaks in `parse`."""
    def stack(case):
        return "parse<load<read_all" + (f"<{case.replace('.', '_')}_Test::TestBody()" if case else "")

    runs = "".join(f"[ RUN      ] {case}\n[       OK ] {case} (0 ms)\n" for case in cases)
    return (f"[==========] Running {len(cases)} tests from 1 test suite.\n{runs}"
            f"[==========] {len(cases)} tests from 1 test suite ran. (0 ms total)\n"
            + lsan({stack(case): size for case, size in (leaks or {}).items()}))


@dataclass
class Run:
    """One test in one run of CTest."""
    name: str
    command: str
    leaks: dict = field(default_factory=dict)
    tries: tuple = ("pass",)


def ctest(runs, layout, log_threads=True):
    """The files of a run, by name. `layout` is "asan", "log_path", "valgrind" or "plain", without a checker."""
    files, console, log = {}, "Test project /src/b\n", f"Start testing: Jan 02 08:16 UTC\n{RULE}\n"
    for number, run in enumerate(runs, 1):
        for attempt, ending in enumerate(run.tries):
            leaks, pid = run.leaks if ending in ("pass", "fail") else {}, 100 * number + attempt
            command, output = " ".join(f'"{word}"' for word in f"/src/b/{run.command}".split()), "checking\n"
            sanitized = checked(pid) * (log_threads and ending in ("pass", "fail")) + lsan(leaks, pid)
            if layout == "valgrind":
                report = f"Testing/Temporary/MemoryChecker.{number}.log"
                files[report] = quiet_valgrind(leaks, pid)
                command = f'"valgrind" "--log-file=/src/b/{report}" "-q" "--tool=memcheck" "--leak-check=yes" {command}'
            elif layout == "asan":
                output += sanitized
            elif layout == "log_path" and sanitized:
                files[f"asan.{pid}"] = sanitized
            word = "MemCheck" if layout == "valgrind" else "Test"
            console += (f"    Start {number}: {run.name}\n{number}/{len(runs)} {word} #{number}: {run.name} "
                        f"..........{CONSOLE_WORDS[ending]}    0.31 sec\n")
            log += (f"{number}/{len(runs)} Testing: {run.name}\n{number}/{len(runs)} Test: {run.name}\n"
                    f'Command: {command}\nDirectory: /src/b\n"{run.name}" start time: Jan 02 08:16 UTC\n'
                    f"Output:\n{RULE}\n{output}<end of output>\nTest time =   0.31 sec\n{RULE}\n"
                    f"Test {'Passed' if ending == 'pass' else 'Failed'}.\n"
                    f'"{run.name}" end time: Jan 02 08:16 UTC\n"{run.name}" time elapsed: 00:00:00\n{RULE}\n\n')
    name = "LastDynamicAnalysis_20270102-0816.log" if layout == "valgrind" else "LastTest.log"
    return files | {f"Testing/Temporary/{name}": log + "End testing: Jan 02 08:16 UTC\n",
                    "console.txt": console + f"\n100% tests passed, 0 tests failed out of {len(runs)}\n"}
