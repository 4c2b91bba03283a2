"""Other compilers and machines, and memgate once it is installed and its checkout is gone."""
import shutil
from pathlib import Path

import pytest

from harness import FIXTURES, ROOT

FAILS = 'memgate check "$0" --out "$1"; test $? = 1 && test -s "$1/report.html"'


@pytest.fixture(scope="module")
def installed(tmp_path_factory, run):
    """Built in a clone by clang, without ISA-L."""
    folder = tmp_path_factory.mktemp("installed")
    clone, make = folder / "clone", ["make", "CC=clang", "ISAL=0", "CFLAGS=-O1", "LDFLAGS=-Wl,-z,now", "WERROR=1"]
    run("git", "-c", "safe.directory=*", "clone", "-q", ROOT.as_uri(), clone)
    run(*make, "install", "PREFIX=/opt/memgate", f"DESTDIR={folder}/stage", cwd=clone)
    run(*make, "deb", cwd=clone)
    shutil.copy(*clone.glob("build/memgate_*.deb"), folder / "memgate.deb")
    shutil.copytree(folder / "stage", folder / "removed")
    run(*make, "uninstall", "PREFIX=/opt/memgate", f"DESTDIR={folder}/removed", cwd=clone)
    shutil.rmtree(clone)
    run("dpkg-deb", "-x", folder / "memgate.deb", folder / "unpacked")
    return folder


@pytest.mark.parametrize("prefix", ["stage/opt/memgate", "unpacked/usr"])
def test_it_runs_without_its_checkout(installed, run, tmp_path, prefix):
    path = {"PATH": f"{installed / prefix}/bin:/usr/bin:/bin"}
    run("sh", "-c", FAILS, FIXTURES / "valgrind", tmp_path / "out", env=path, cwd=tmp_path)
    assert "Wrote Jenkinsfile" in run("memgate", "init", "jenkins", env=path, cwd=tmp_path)
    assert "--write-baseline" in run("man", "-M", installed / prefix / "share/man", "memgate", env={"MANWIDTH": "200"})
    complete = '. "$0"; COMP_WORDS=(memgate "$@"); COMP_CWORD=$#; _memgate memgate; echo "${COMPREPLY[@]}"'
    script = installed / prefix / "share/bash-completion/completions/memgate"
    assert run("bash", "-c", complete, script, "check", "--sh", env=path) == "--shard\n"
    assert run("bash", "-c", complete, script, "check", "--max", "lea", env=path) == "leaks.bytes=\n"


def test_the_package_names_its_libraries(installed, run):
    depends = run("dpkg-deb", "-f", installed / "memgate.deb", "Depends")
    assert all(name in depends for name in ("libarchive13", "libxlsxwriter", "libxml2", "liblsan0"))
    assert "isal" not in depends
    run("apt-get", "install", "--simulate", installed / "memgate.deb")


def test_an_installed_memgate_takes_the_systems_libraries(installed, run):
    needed = run("readelf", "-d", installed / "stage/opt/memgate/bin/memgate")
    assert all(f"[{name}.so" in needed for name in ("libarchive", "libxml2", "libyajl", "libzstd", "libsqlite3"))
    assert "RPATH" not in needed and "RUNPATH" not in needed


def test_flags_are_honoured_and_uninstall_leaves_no_file(installed, run):
    binary = installed / "stage/opt/memgate/bin/memgate"
    assert "BIND_NOW" in run("readelf", "-d", binary) and "clang" in run("readelf", "-p", ".comment", binary)
    assert not [path for path in (installed / "removed").rglob("*") if path.is_file()]


def test_our_own_code_compiles_for_arm64(run, tmp_path):
    """This machine's library headers stand in for arm64's, so nothing is linked."""
    headers = f"-idirafter /usr/include -idirafter /usr/include/{run('cc', '-print-multiarch').strip()}"
    run("make", "objects", "CC=aarch64-linux-gnu-gcc", "CFLAGS=-O0", f"CPPFLAGS={headers}", "WERROR=1",
        f"BUILD={tmp_path}", cwd=ROOT)
    assert "AArch64" in run("readelf", "-h", Path(tmp_path, "pkg/scan/filter.o"))
