"""What `memgate init` writes. tests/clients runs the pipelines."""
import re

import pytest
import yaml

from harness import FIXTURES, ROOT

PIPELINES = {"github": [".github/workflows/memgate-nightly.yml", ".github/workflows/memgate.yml"],
             "jenkins": ["Jenkinsfile"], "gitlab": [".gitlab-ci.yml"]}


@pytest.mark.parametrize("system", ["", *PIPELINES])
def test_init_writes_once(memgate, system):
    assert memgate.run("init", *system.split()).status == 0
    files = [path for path in memgate.folder.rglob("*") if path.is_file()]
    names = sorted(str(path.relative_to(memgate.folder)) for path in files)
    assert names == PIPELINES.get(system, []) + ["memgate.yml"]
    assert memgate.check(*FIXTURES.glob("valgrind/clean*")).status == 0
    for path in files:
        path.write_text("mine")
    assert "Kept" in memgate.run("init", *system.split()).stdout and {path.read_text() for path in files} == {"mine"}


@pytest.mark.parametrize("system", PIPELINES)
@pytest.mark.parametrize("build_file, command", [
    ("CMakeLists.txt", "ctest "), ("meson.build", "meson test "), ("configure.ac", "make check"),
    ("Cargo.toml", "cargo test "), ("Makefile", "make test")])
def test_the_pipeline_runs_the_projects_tests(memgate, system, build_file, command):
    memgate.write(build_file, "")
    assert (command in memgate.run("init", system).stdout) == (build_file != "Makefile")
    for path in PIPELINES[system]:
        text = (memgate.folder / path).read_text()
        assert command in text and not re.search(r"@[A-Z]+@|\|\| true| \n|SAN_OPTIONS", text)
        assert len(re.findall(r"memgate run|actions/memgate@", text)) == 1
        assert system == "jenkins" or yaml.safe_load(text)
    assert ("rules" in yaml.safe_load((memgate.folder / "memgate.yml").read_text())) == (build_file != "Makefile")


def test_of_several_build_systems_one_can_be_named(memgate):
    for name in ("CMakeLists.txt", "configure.ac"):
        memgate.write(name, "")
    assert "--build autotools" in memgate.run("init", "jenkins").stdout
    refused = memgate.run("init", "gitlab", "--build", "autotool")
    assert refused.status == 2 and "'autotools'?" in refused.stderr
    assert memgate.run("init", "gitlab", "--build", "autotools").status == 0
    assert "-- make check" in (memgate.folder / ".gitlab-ci.yml").read_text()


@pytest.mark.parametrize("build, keys", [("cmake", 6), ("other", 5)])
def test_the_starter_policy_and_its_examples_are_valid(memgate, build, keys):
    memgate.run("init", "--build", build)
    text = (memgate.folder / "memgate.yml").read_text()
    assert yaml.safe_load(text)["analyzers"] == {"sanitizer": {"fail_on": ["undefined", "race"]}}
    uncommented = re.sub(r"(?m)^# (?=\w+:$|  )|(?<=^  )# ", "", text)
    assert len(yaml.safe_load(uncommented)) == keys
    memgate.write("memgate.yml", uncommented)
    assert memgate.run("show", memgate.write("a.log", "fine\n")).status == 0


def test_the_manual_and_the_starters_name_this_version(memgate):
    memgate.run("init", "github")
    paths = [ROOT / "docs/ci.md", ROOT / "docs/install.md", memgate.folder / ".github/workflows/memgate.yml"]
    named = re.findall(r"(?:[@/]v|memgate-)(\d+\.\d+\.\d+)", "".join(path.read_text() for path in paths))
    assert set(named) == {memgate.run("--version").stdout.split()[1]}
