"""The benchmark's inputs. Each is made once for a seed, and kept."""
import json
import os
import subprocess
import sys
from pathlib import Path

from harness import FIXTURES, ROOT, leak_report
from packing import gz, tar, zipped
from training import write_database

SEED = os.environ.get("BENCH_SEED", "1")
FOLDER = Path(sys.argv[1], f"seed-{SEED}").resolve()
SPARSE = ("tizenrt", "--noise", "100000")


def made(name, make):
    """`make` writes the path that it is given."""
    path, draft = FOLDER / name, FOLDER / f"draft-{name}"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["rm", "-rf", draft], check=True)
        make(draft)
        draft.rename(path)
    return path


def output_of(*command):
    def make(path):
        with open(path, "wb") as out:
            subprocess.run(list(map(str, command)), stdout=out, check=True)
    return make


def generated(*options, mb=100):
    """Returns a log and its true metrics."""
    name = "".join(options).replace("--", "-") + f"-{mb}"
    truth = FOLDER / f"{name}.json"
    log = made(name + (".csv" if "memscope" in options else ".log"), output_of(
        sys.executable, "-B", ROOT / "tests/genlogs", *options, "--mb", mb, "--seed", SEED, "--truth", truth))
    return log, json.loads(truth.read_text())


def derived(log, suffix, change):
    return made(f"{log.name}.{suffix}", lambda path: path.write_bytes(change(log.read_bytes())))


def compressed(log, tool):
    return made(f"{log.name}.{tool}", output_of(tool, "-c", *(["-1"] if tool == "xz" else []), log))


def repeated(log, times):
    return made(f"{log.name}.x{times}", output_of("cat", *[log] * times))


def pieces(data, count):
    """Cut between lines, so a failure's table may be split but no failure is lost."""
    ends = [data.find(b"\n", len(data) * index // count - 1) + 1 for index in range(1, count + 1)]
    return {f"{index % 100}/{index}.log": data[start:end] for index, (start, end) in enumerate(zip([0, *ends], ends))}


def loose(log, count, pack=gz):
    def make(folder):
        for name, data in pieces(log.read_bytes(), count).items():
            path = folder / (name + ".gz" * (pack is gz))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pack(data))
    return made(f"{log.name}.{count}-files", make)


def in_gz(log):
    return made(f"{log.name}.gz", output_of("gzip", "-c", log))


def in_zip(log, count):
    return derived(log, f"{count}.zip", lambda data: zipped(pieces(data, count)))


def in_tar(log, count):
    return derived(log, f"{count}.tar.gz", lambda data: gz(tar(pieces(data, count))))


def leaks(count):
    return made(f"leaks-{count}.log", lambda path: path.write_text(
        leak_report(**{f"function_{SEED}_{index}": 8 + index % 99 for index in range(count)})))


def dump_rows(name, rows):
    header = "ID,Event,Event Type,Name,Process Id,Device Id,Attr\n"
    return made(name, lambda path: path.write_text(
        header + "".join(f'{number},{event},1,0,"{attr}"\n' for number, (event, attr) in enumerate(rows(), 1))))


def live_blocks(blocks, steps):
    """A dump in which the blocks, allocated in its warm-up, stay live through all steps."""
    def rows():
        for index in range(1, blocks + 1):
            yield "MALLOC,PTA,N/A", f"{{addr:{index * 512},size:512,used:{index * 512}}}"
        for step in range(1, steps + 1):
            yield "MALLOC,PTA,N/A", f"{{addr:1,size:512,used:{blocks * 512 + 512}}}"
            yield "FREE,PTA,N/A", f"{{addr:1,size:512,used:{blocks * 512}}}"
            yield f"SYSTEM,STEP,{step}", ""
    return dump_rows(f"live-{blocks}-{steps}.csv", rows)


def database(dump):
    return made(f"{dump.name}.db", lambda path: write_database(path, dump.read_text()))


def valgrind_xml():
    program = made("many_leaks", lambda path: subprocess.run(
        ["cc", "-g", "-o", path, FIXTURES / "programs/many_leaks.c"], check=True))
    return made("many_leaks.xml", lambda path: subprocess.run(
        ["valgrind", "--leak-check=full", "--xml=yes", f"--xml-file={path}", program], check=True))
