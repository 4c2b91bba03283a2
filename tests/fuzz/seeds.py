"""Writes the first inputs of each fuzz target, from the fixtures, below the given folder."""
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from decorating import DECORATIONS  # noqa: E402
from harness import FIXTURES, ROOT, fixture_logs  # noqa: E402
from packing import ARCHIVES, CODECS, gz, tar, zipped  # noqa: E402
from snapshots import Recording  # noqa: E402
from training import leaking  # noqa: E402


def seeds():
    logs = sorted((path.read_bytes() for path in fixture_logs()), key=len) or [b"an ordinary line\n" * 20]
    members = {"a.log": logs[0], "logs/b.log.gz": gz(logs[0] * 30)}
    for path in fixture_logs():
        yield path.parent.name, path.read_bytes()
    for path in FIXTURES.glob("runners/stored/*"):
        yield "runners", path.read_bytes()
        yield "scanner", path.read_bytes()
    for protocol in (2, 4):
        yield "torch", Recording().train(4, leaking(8)).emit("oom", 8, "attend").dumped(24, protocol)
    for index, decorate in enumerate(DECORATIONS.values()):
        yield "scanner", decorate(logs[index % len(logs)][:2000])
    for pack in [*CODECS.values(), DECORATIONS["utf-16le"]]:
        yield "input", pack(logs[0]) * 2
    for pack in [*ARCHIVES.values(), lambda files: zipped(files, zip64=True)]:
        yield "input", pack(members).rstrip(b"\0") + b"\0" * 1536
        yield "input", gz(tar({"inner": pack(members), "link": "inner"}))
    for path in [*FIXTURES.glob("stored/*/*.yml"), *ROOT.glob("templates/init/memgate.yml")]:
        yield "policy", path.read_bytes()
    for path in FIXTURES.glob("stored/*/*.json"):
        yield "results", path.read_bytes()


for number, (target, seed) in enumerate(seeds()):
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"seed-{number}").write_bytes(seed)
