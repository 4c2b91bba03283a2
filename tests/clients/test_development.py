"""Builds the analyzer and the reporter of docs/development.md as that page says."""
import re
import shutil
import subprocess
from pathlib import Path

from harness import BINARY, ROOT, environment


def test_the_worked_examples_build_and_run(tmp_path):
    page = (ROOT / "docs/development.md").read_text()
    built = Path(BINARY).parent
    for name in ("pkg", "cmd", "templates", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy2(ROOT / "Makefile", tmp_path)
    # The objects that are built already save a minute.
    for name in ("pkg", "cmd"):
        shutil.copytree(built / name, tmp_path / "build" / name)
    shutil.copy2(built / "flags", tmp_path / "build")

    for path, code in re.findall(r"Save it as `(\S+)`:\n\n```c\n(.*?)```", page, re.S):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(code)
    for line, macro, path in re.findall(r"Add `(X\(\w+\))` to `(\w+)` in `(\S+)`", page):
        head = f"#define {macro}(X) \\\n"
        (tmp_path / path).write_text((tmp_path / path).read_text().replace(head, f"{head}    {line} \\\n"))
    subprocess.run(["make", "WERROR=1"], cwd=tmp_path, env=environment(), check=True)

    (tmp_path / "a.log").write_text("slab_check: 96 bytes lost by parse_header\n")
    assert subprocess.run(["build/memgate", "check", "a.log"], cwd=tmp_path, env=environment()).returncode == 1
    assert "Slab leak in parse_header, 96 B" in (tmp_path / "memgate-report/failing.txt").read_text()
