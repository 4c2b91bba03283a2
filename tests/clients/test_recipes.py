"""Runs each recipe of docs/recipes.md as it stands: on a healthy project, on one with a fault, and on its fix."""
import json
import re
import shutil
import subprocess
import sys

import pytest

from harness import BINARY, ROOT, clean_environment
from suites import SOURCE

RECIPES = dict(re.findall(r"^### ([^\n]+)\n\n```sh\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.M | re.S))

PROJECT = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
project(shop C)
include(CTest)
add_executable(unit unit.c)
add_test(NAME parse COMMAND unit parse)
add_test(NAME store COMMAND unit store)
""",
    "meson.build": """project('shop', 'c')
unit = executable('unit', 'unit.c')
test('parse', unit, args: ['parse'])
test('store', unit, args: ['store'])
""",
    "Makefile": """check: run-parser run-store
run-parser: test_parser ; $(RUN) ./test_parser parse
run-store: test_store ; $(RUN) ./test_store store
test_%: unit.c ; $(CC) $(CFLAGS) $< -o $@
""",
    "configure.ac": """AC_INIT([shop], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""",
    "Makefile.am": """lib_LTLIBRARIES = libnative.la
libnative_la_SOURCES = native.c
LDADD = libnative.la
check_PROGRAMS = parse store
TESTS = $(check_PROGRAMS)
""",
    "parse.c": "int parse(void);\nint main(void) { return parse(); }\n",
    "store.c": "int main(void) { return 0; }\n",
    "tests.cc": """#include <gtest/gtest.h>
#include "plan.h"
TEST(Shop, parse) { follow_plan("parse"); }
TEST(Shop, store) { follow_plan("store"); }
""",
    "native.c": '#include "plan.h"\nint parse(void) { return follow_plan("parse"); }\n',
    "test_shop.py": 'import ctypes\n\ndef test_parse():\n    assert ctypes.CDLL("./libnative.so").parse() == 0\n',
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """#[cfg(test)]
mod tests {
    #[test]
    fn parse() {
        if std::env::var("PLAN").unwrap().contains("leak") {
            std::mem::forget(vec![1u8; 64]);
        }
    }
    #[test]
    fn store() {}
}
""",
}


def follow(recipe, folder, plan, options):
    """Returns the exit status and the results. `options` are added to memgate's."""
    script = (f'memgate() {{ "{BINARY}" "$@" {options}; }}\n'
              + recipe.replace("python3 ", f"{sys.executable} -B "))
    shutil.rmtree(folder / "memgate-report", ignore_errors=True)
    process = subprocess.run(["sh", "-ec", script], cwd=folder, env=clean_environment(PLAN=plan), capture_output=True,
                             text=True)
    print(process.stdout[-3000:], process.stderr[-3000:])
    return process.returncode, json.loads((folder / "memgate-report/results.json").read_text())


def test_every_block_of_the_page_is_a_recipe():
    assert len(RECIPES) == (ROOT / "docs/recipes.md").read_text().count("```sh") > 10


@pytest.mark.parametrize("title", RECIPES)
def test_recipe(tmp_path, title):
    recipe = RECIPES[title]
    if "+nightly" in recipe and subprocess.run(["cargo", "+nightly", "-V"], capture_output=True).returncode:
        pytest.skip("Rust's sanitizers need rustup's nightly toolchain")
    for name in ("plan.h", "unit.c"):
        shutil.copy(SOURCE / name, tmp_path)
    for name, text in PROJECT.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    if "automake" in title:
        subprocess.run(["autoreconf", "-i"], cwd=tmp_path, check=True, capture_output=True)

    accept = "--accept" if "pytest" in title else ""
    assert follow(recipe, tmp_path, "", f"{accept} --write-baseline accepted.json")[0] == 0
    is_peak = title.startswith("Peak")
    status, results = follow(recipe, tmp_path, "parse=hoard" if is_peak else "parse=leak", "--baseline accepted.json")
    assert (status, results["problems"]) == (1, [])
    if is_peak:
        blamed = [subject["name"] for subject in results["subjects"]
                  if max(subject.get("metrics", {}).values(), default=0) >= 64 << 20]
    else:
        (leak,) = [finding for finding in results["findings"]
                   if finding["status"] == "new" and finding["kind"] != "note"]
        assert leak["bytes"] == 64
        blamed = [place["subject"] for place in leak["where"]]
    # Python's frames are not on a native stack, so that leak is the interpreter's.
    assert len(blamed) == 1 and ("parse" in blamed[0] or "pytest" in title)
    if not is_peak and "pytest" not in title:
        assert follow(recipe, tmp_path, "parse=leak", "--accept --write-baseline accepted.json")[0] == 0
        status, results = follow(recipe, tmp_path, "", "--baseline accepted.json")
        assert (status, [it["status"] for it in results["findings"] if it["kind"] == "leak"]) == (0, ["fixed"])
