"""Builds the project in suite/ once, and runs it under real test runners.

A run takes the names of the tests and a plan of what each does (see suite/plan.h). It leaves what a job would
archive in a folder of its own, and is made only once however many tests ask for it.
"""
import functools
import shutil
import subprocess
from pathlib import Path

from harness import clean_environment

SOURCE = Path(__file__).parent / "suite"
ASAN = "-fsanitize=address"


def build(*command, cwd, **env):
    subprocess.run(list(map(str, command)), cwd=cwd, env=clean_environment(**env), check=True, capture_output=True)


class Suites:
    def __init__(self, folder):
        self.folder = folder
        self.count = 0

    @functools.cache
    def cases(self, checker):
        if not (self.folder / "cases.o").exists():
            build("c++", "-g", "-c", SOURCE / "cases.cc", cwd=self.folder)
        flags = [ASAN] if checker == "asan" else []
        build("c++", "cases.o", *flags, "-lgtest", "-lgtest_main", "-pthread", "-o", f"cases-{checker}",
              cwd=self.folder)
        return self.folder / f"cases-{checker}"

    @functools.cache
    def cmake_build(self, checker):
        options = [f"-DCMAKE_C_FLAGS={ASAN}", "-DMEMORYCHECK_TYPE=AddressSanitizer"] if checker == "asan" else []
        build("cmake", "-GNinja", "-DCMAKE_BUILD_TYPE=Debug", *options, "-S", SOURCE, "-B", f"cmake-{checker}",
              cwd=self.folder)
        build("ninja", "-C", f"cmake-{checker}", cwd=self.folder)
        return self.folder / f"cmake-{checker}"

    @functools.cache
    def meson_build(self, checker):
        options = ["-Db_sanitize=address"] if checker == "asan" else []
        build("meson", "setup", *options, f"meson-{checker}", SOURCE, cwd=self.folder)
        build("ninja", "-C", f"meson-{checker}", cwd=self.folder)
        return self.folder / f"meson-{checker}"

    def record(self, command, cwd, plan, results=None, **env):
        """Returns a folder with console.log and the runner's `results`. Variables may name it as {out}."""
        self.count += 1
        out = self.folder / f"run-{self.count}"
        out.mkdir()
        env.setdefault("LSAN_OPTIONS", "log_threads=1")
        env = {name: str(value).format(out=out) for name, value in env.items()}
        with open(out / "console.log", "wb") as console:
            subprocess.run([str(word).format(out=out) for word in command], cwd=cwd, stdout=console, stderr=console,
                           env=clean_environment(PLAN=plan, RETRY_MARK=f"{out}.tried", **env), timeout=300)
        if results:
            shutil.move(cwd / results, out / results)
            (cwd / results).mkdir()
        return out

    @functools.cache
    def ctest(self, checker, plan="", tests="parse store", options="", **env):
        if checker == "valgrind":
            options += " -T memcheck"
        if "cases" in tests:
            env["CASES"] = self.cases(checker)
        return self.record(["ctest", *options.split()], self.cmake_build(checker), plan, "Testing",
                           TESTS=tests.replace(" ", ";"), **env)

    @functools.cache
    def meson(self, checker, plan="", tests="parse store", options="", **env):
        wraps = checker == "valgrind" and "--setup" not in options
        # Newer versions of Meson make a leak abort unless this is set, and older ones do not.
        env.setdefault("ASAN_OPTIONS", "abort_on_error=0")
        if "cases" in tests:
            env["CASES"] = self.cases(checker)
        command = ["meson", "test", "--no-rebuild", *(["--wrap=valgrind --leak-check=full"] if wraps else []),
                   *options.split(), *tests.split()]
        return self.record(command, self.meson_build(checker), plan, "meson-logs", **env)

    @functools.cache
    def gtest(self, checker, plan="", tests="parse store", options="", **env):
        wrapper = ["valgrind", "--leak-check=full"] if checker == "valgrind" else []
        names = ":".join(f"*.{name}*" for name in tests.split())
        return self.record([*wrapper, self.cases(checker), *options.split()], self.folder, plan, GTEST_FILTER=names,
                           **env)
