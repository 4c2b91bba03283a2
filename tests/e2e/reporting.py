"""Synthetic logs for the tests of the reports."""
from harness import fixture

GITHUB = {"GITHUB_SERVER_URL": "https://github.example", "GITHUB_REPOSITORY": "shop/server", "GITHUB_SHA": "c0ffee"}


def leak(size, *frames):
    """LeakSanitizer's record of one leak. A frame is "function file:line", innermost first."""
    stack = ["malloc asan_malloc_linux.cc:52", *frames]
    lines = [f"    #{n} 0x{0x4000 + n:x} in {frame}\n" for n, frame in enumerate(stack)]
    return size, f"Direct leak of {size} byte(s) in 1 object(s) allocated from:\n{''.join(lines)}\n"


def leak_check(*leaks):
    total = sum(size for size, _ in leaks)
    return ("==7==ERROR: LeakSanitizer: detected memory leaks\n\n" + "".join(text for _, text in leaks) +
            f"SUMMARY: AddressSanitizer: {total} byte(s) leaked in {len(leaks)} allocation(s).\n")


def ctest(crashed=(), **outputs):
    """The log of `ctest -V` for tests with these outputs."""
    lines = ["Test project /build"]
    for number, (name, output) in enumerate(outputs.items(), 1):
        result = "***Exception: SegFault" if name in crashed else "***Failed  " if output else "   Passed  "
        lines += [f"test {number}", f"    Start {number}: {name}", "", f"{number}: Test command: /build/{name}",
                  *(f"{number}: {line}" for line in output.splitlines()),
                  f"{number}/{len(outputs)} Test #{number}: {name} ....................{result}  0.01 sec"]
    failed = sum(bool(output) or name in crashed for name, output in outputs.items())
    return "\n".join([*lines, "", f"50% tests passed, {failed} tests failed out of {len(outputs)}", ""])


def massif(more_bytes=0):
    """The profile of csv_import, with so many more bytes in build_index."""
    profile = fixture("profile/clean-massif.log").decode()
    return profile.replace("12655716", str(12655716 + more_bytes)).replace("8388608", str(8388608 + more_bytes))


def training_dump(steps, leaking_from):
    """An msMemScope dump that keeps 1 MiB more in each step from this one."""
    rows, used = ["MALLOC,PTA,N/A,1,0,\"{addr:1,size:1073741824,used:1073741824}\""], 2 ** 30
    for step in range(1, steps + 1):
        used += 2 ** 20
        rows.append(f"MALLOC,PTA,N/A,1,0,\"{{addr:{step << 32},size:{2 ** 20},used:{used}}}\"")
        if step < leaking_from:
            used -= 2 ** 20
            rows.append(f"FREE,PTA,N/A,1,0,\"{{addr:{step << 32},size:{2 ** 20},used:{used}}}\"")
        rows.append(f"SYSTEM,STEP,{step},1,0,")
    header = "ID,Event,Event Type,Name,Process Id,Device Id,Attr\n"
    return header + "".join(f"{n},{row}\n" for n, row in enumerate(rows, 1))


def month_of_tests(memgate, nights=30):
    """Twelve tests, accepted each week. `report` climbs from 314 MiB on night 9, and `tiny` doubles."""
    for night in range(1, nights + 1):
        peaks = {f"steady_{n}": (20 + n << 20) + night * n % 7 * 1024 for n in range(10)}
        peaks |= {"report": (314 << 20) + max(night - 8, 0) * 12916000, "tiny": (13 << 20) * (1 + (night > 26))}
        for name, peak in peaks.items():
            memgate.write(f"month/{name}.massif", massif(peak - 12655716).replace("csv_import", name))
        outcome = memgate.check("month", "--label", f"night-{night:02}", "-b", "monthly/results.json",
                                "--baseline-optional", *["--accept"] * (night % 7 == 1),
                                "--max-increase", "profile.peak_heap_bytes=25%",
                                *["--format", "json"] * (night < nights), out="monthly")
    return outcome
