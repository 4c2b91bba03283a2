"""What `memgate init github` writes for a real project, from nothing to a blocked leak and an accepted peak."""
import re
import shutil

import pytest

from github_project import GitHubProject
from harness import ROOT
from project import FAILS, PASSES, VERSION

C_TESTS = """
#include <stdlib.h>
#include <string.h>

static void load_settings(void) { for (int i = 0; i < 8; i++) strcpy(malloc(16), "old leak"); }
static void parse(void) { for (int i = 0; i < 8; i++) { char *word = strdup("word"); free(word); } }
static void quiet(void) { for (int i = 0; i < 8; i++) { char *line = strdup("line"); free(line); } }
static void make_index(void) { char *volatile table = malloc(8 << 20); free(table); }

int main(int argc, char **argv)
{
    if (!strcmp(argv[argc - 1], "settings")) load_settings();
    if (!strcmp(argv[argc - 1], "parse")) parse(), make_index();
    if (!strcmp(argv[argc - 1], "quiet")) quiet();
    return 0;
}
"""
RUST_TESTS = """
#[test]
fn load_settings() { for _ in 0..8 { std::mem::forget(vec![1u8; 16]); } }
#[test]
fn parse() { for _ in 0..8 { let word = vec![2u8; 5]; drop(word); } }
#[test]
fn make_index() { assert!(!vec![3u8; 8 << 20].is_empty()); }
"""
# Each project's files, and an edit of its tests that leaks.
PROJECTS = {
    "cmake": ({"tests.c": C_TESTS, "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(words C)
        enable_testing()
        add_executable(tests tests.c)
        add_test(NAME settings COMMAND tests settings)
        add_test(NAME parse COMMAND tests parse)
        add_test(NAME quiet COMMAND sh -c "./tests quiet 2>/dev/null")
    """}, "free(word)", "*word = 0"),
    "meson": ({"tests.c": C_TESTS, "meson.build": """
        project('words', 'c')
        tests = executable('tests', 'tests.c')
        test('settings', tests, args: 'settings')
        test('parse', tests, args: 'parse')
        test('quiet', find_program('sh'), args: ['-c', './tests quiet 2>/dev/null'], depends: tests)
    """}, "free(word)", "*word = 0"),
    "autotools": ({
        "tests.c": C_TESTS,
        "configure.ac": "AC_INIT([words], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
                        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "check_PROGRAMS = tests\nTESTS = settings parse quiet\nLOG_COMPILER = sh\n",
        "settings": "./tests settings\n", "parse": "./tests parse\n", "quiet": "./tests quiet 2>/dev/null\n",
    }, "free(word)", "*word = 0"),
    "cargo": ({"src/lib.rs": RUST_TESTS,
               "Cargo.toml": '[package]\nname = "words"\nversion = "0.1.0"\nedition = "2021"\n'},
              "drop(word)", "std::mem::forget(word)"),
}


@pytest.mark.parametrize("build", PROJECTS)
def test_from_nothing_to_a_blocked_leak_and_an_accepted_peak(tmp_path, tools, build):
    files, sound, leaking = PROJECTS[build]
    source, tests = next(iter(files.items()))
    project = GitHubProject(tmp_path, tools, files)
    for name in ("cargo", "rustc"):
        (project.bin / name).symlink_to(shutil.which(name))
    first = project.push()
    assert first.outcome == FAILS and "run this workflow by hand on main, with accept ticked" in first.summary
    assert project.accept().outcome == PASSES

    blocked = project.pull_request(files={source: "// A comment moves every line.\n" + tests.replace(sound, leaking)})
    (new,) = [finding for finding in blocked.results["findings"] if finding["fails"]]
    assert blocked.outcome == FAILS and "parse" in new["title"]
    assert build == "cargo" or "parse" in new["where"][0]["subject"]

    # By half, and by 4 MiB.
    larger = {source: tests.replace("8 << 20", "12 << 20")}
    blocked = project.pull_request(files=larger)
    assert blocked.outcome == FAILS and not any(finding["fails"] for finding in blocked.results["findings"])
    entry = re.search(r"\{metric: profile.peak_heap_bytes, .*up_to: .*?\}", blocked.log)[0]
    larger["memgate.yml"] = (project.origin / "memgate.yml").read_text() + f"accept:\n  - {entry}\n"
    accepted = project.pull_request(files=larger)
    assert accepted.outcome == PASSES and "memgate.yml" in accepted.summary[:600]
    assert project.push(files=larger).outcome == PASSES
    assert project.pull_request(files={"memgate.yml": larger["memgate.yml"].split("\naccept:")[0]}).outcome == PASSES

    if build != "cargo":
        for fault in ("line[5] = 0;", "volatile int most = 0x7fffffff; most += i;"):
            hidden = project.pull_request(files={source: tests.replace("free(line)", f"{fault} free(line)")})
            assert hidden.outcome == FAILS and hidden.results["metrics"]["errors.count"] == 1


@pytest.mark.parametrize("build_file", ["CMakeLists.txt", "meson.build", "configure.ac", "Cargo.toml", "Makefile"])
def test_the_starters_pass_the_linters(memgate, tools, run, build_file):
    memgate.write(build_file, "")
    memgate.run("init", "github")
    starters = list(memgate.folder.glob(".github/workflows/*"))
    run(tools / "bin/actionlint", *starters, cwd=ROOT)
    for starter in starters:
        starter.write_text(starter.read_text().replace(f"@v{VERSION}", "@" + "0" * 40))
    run(tools / "bin/zizmor", "--offline", "--config", ROOT / ".github/zizmor.yml", *starters)


def test_our_own_workflows_pass_the_linters(tools, run):
    workflows = list(ROOT.glob(".github/workflows/*"))
    run(tools / "bin/actionlint", *workflows, cwd=ROOT)
    run(tools / "bin/zizmor", "--offline", "--config", ROOT / ".github/zizmor.yml", *workflows,
        ROOT / ".github/actions/memgate/action.yml")
