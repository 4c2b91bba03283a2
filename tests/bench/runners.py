"""The logs of test runners."""
import random

import inputs
from harness import leak_report

TESTS = 10000
LEAKING_TESTS = 10


def write_ctest_log(path):
    """A synthetic `ctest -V` log of 100 MB, in which a few tests leak."""
    ordinary = inputs.generated("noise")[0].read_text().splitlines()
    share, rng = len(ordinary) * 9 // 10 // TESTS, random.Random(inputs.SEED)
    leaking = set(rng.sample(range(1, TESTS + 1), LEAKING_TESTS))
    with open(path, "w") as out:
        out.write("Test project /build\n")
        for number in range(1, TESTS + 1):
            name = f"module_{number % 97}.case_{number}"
            lines = [f'Test command: /build/bin/module_{number % 97} "--case={number}"', "Working Directory: /build",
                     "Test timeout computed to be: 1500", *ordinary[(number - 1) * share:number * share]]
            if number in leaking:
                lines += leak_report(number, parse_header=64).splitlines()
            out.write(f"test {number}\n            Start {number:5}: {name}\n\n")
            out.writelines(f"{number}: {line}\n" for line in lines)
            out.write(f"{number:5}/{TESTS} Test {'#' + str(number):>6}: {name + ' ':.<34}   Passed    "
                      f"{rng.random():.2f} sec\n")
        out.write(f"\n100% tests passed, 0 tests failed out of {TESTS}\n")


def ctest_log():
    """Returns the log, compressed, and its true metrics."""
    return inputs.in_gz(inputs.made("ctest-verbose.log", write_ctest_log)), {"leaks.bytes": 64 * LEAKING_TESTS}
