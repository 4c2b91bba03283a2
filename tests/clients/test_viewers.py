"""The page in Chromium and the workbook in LibreOffice. Screenshots are left in build/clients/seen."""
import json
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def seen(tools):
    (tools / "seen").mkdir(exist_ok=True)
    return tools / "seen"


@pytest.fixture(scope="module")
def browsed(demo, tools, run, seen):
    return json.loads(run("node", Path(__file__).with_name("browse.js"), demo, seen,
                          env={"NODE_PATH": str(tools / "npm/node_modules")}))


@pytest.mark.parametrize("name", ["jenkins", "light", "dark", "phone"])
def test_the_page_is_sound(browsed, name):
    view = browsed["views"][name]
    assert (view["errors"], view["overflow"], view["blackShapes"], view.get("violations", [])) == ([], 0, 0, [])
    assert set(view["requests"]) == {"report.html", "report.css"}
    assert view["firstFindingTop"] < 800


def test_jenkins_gets_the_style_but_not_the_script(browsed):
    jenkins, light, dark = (browsed["views"][name] for name in ("jenkins", "light", "dark"))
    assert jenkins["banner"] == light["banner"] != dark["banner"]
    assert light["hasSearch"] and not jenkins["hasSearch"]


def test_search_and_sorting_work_by_keyboard(browsed):
    assert browsed["found"] == ["Leak in lose_list "] and browsed["sorted"] == ["23", "21", "19", "16", "15"]


def test_the_page_prints(browsed, seen, run):
    assert "Leak in lose_list" in run("pdftotext", seen / "print.pdf", "-")


def test_libreoffice_shows_the_workbook(demo, seen, run, tmp_path):
    run("soffice", f"-env:UserInstallation=file://{tmp_path}", "--headless", "--convert-to", "pdf", "--outdir", seen,
        demo / "report.xlsx")
    text = run("pdftotext", "-layout", seen / "report.pdf", "-")
    assert all(words in text for words in ("Verdict", "986,710,016", "0x0e16a2c1", "40.38%")) and "###" not in text
