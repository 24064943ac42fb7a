import csv
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from sp_reasoner.base.errors import InputError
from sp_reasoner.views import document as blocks
from tests.oracles.documents import (
    AWKWARD,
    FOREIGN,
    Shown,
    diagram_of,
    everything,
    parse_of,
    plot_of,
    showing,
)

SVG = "{http://www.w3.org/2000/svg}"


def texts(path):
    return [each.text for each in ElementTree.parse(path).iter(f"{SVG}text")]


@pytest.mark.parametrize("picture", [diagram_of, plot_of])
def test_symbols_stay_text_in_svg(picture, tmp_path):
    showing(picture([*AWKWARD, *FOREIGN, "\x01"])).save(tmp_path / "a.svg")
    assert {*AWKWARD, *FOREIGN, r"\x01"} <= set(texts(tmp_path / "a.svg"))


@pytest.mark.parametrize("x", [[0], [0, 1], [0, 1, 2], range(21), [0, 0.5, 1]])
def test_whole_numbers_get_whole_ticks(x, tmp_path):
    curve = blocks.Curve("bits", x, [1] * len(x))
    showing(blocks.Plot("", "step", "", [curve])).save(tmp_path / "a.svg")
    groups = ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}g")
    ticks = [g.findtext(f".//{SVG}text") for g in groups if g.get("id", "").startswith("xtick")]
    assert ticks
    assert all(map(str.isdecimal, ticks)) == (0.5 not in x)


def test_roles_differ_by_more_than_colour(tmp_path):
    showing(diagram_of(["a", "b"])).save(tmp_path / "a.svg")
    shapes = {
        group.get("class"): (group[0].get("stroke-dasharray"), group[1].get("font-weight"))
        for group in ElementTree.parse(tmp_path / "a.svg").iterfind(f".//{SVG}g[{SVG}rect]")
    }
    assert set(shapes) == {"observed", "matched", "inferred"}
    assert len(set(shapes.values())) == 3


@pytest.mark.parametrize(("direction", "shared"), [("across", "y"), ("down", "x")])
def test_a_pattern_runs_in_the_direction_asked(direction, shared, tmp_path):
    showing(blocks.Diagram(["a", "b"], [[0, 1]])).save(tmp_path / "a.svg", direction)
    found = ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}text")
    first, second = (each for each in found if each.text in ("a", "b"))
    assert first.get(shared) == second.get(shared)


@pytest.mark.parametrize(
    ("block", "name", "magic"),
    [
        (diagram_of(AWKWARD), "a.PNG", b"\x89PNG"),
        (plot_of([r"$\nonsense$", *AWKWARD]), "a.pdf", b"%PDF"),
        (blocks.Bars("$^$", [("a", 0.5), ("b", None)], (0.1, 0.9)), "a.png", b"\x89PNG"),
    ],
)
def test_pictures_are_saved_by_ending(block, name, magic, tmp_path):
    showing(block).save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(magic)


def test_csv_holds_no_formula_and_keeps_numbers(tmp_path):
    cells = [
        "=1+1",
        "+a",
        "-1+1",
        "@x",
        " =x",
        "\t=x",
        "a,b",
        "-5",
        -2.5e-9,
        1 / 3,
        None,
        ["a", "b"],
    ]
    Shown(None, tuple({"=key": cell, "n": 1} for cell in cells)).save(tmp_path / "a.csv")
    assert [row[0] for row in csv.reader((tmp_path / "a.csv").read_text().splitlines())] == [
        *("'=key", "'=1+1", "'+a", "'-1+1", "'@x", "' =x", r"\t=x", "a,b"),
        *("-5", "-2.5e-09", repr(1 / 3), "", "a b"),
    ]


def test_json_keeps_every_character_but_holds_no_raw_control(tmp_path):
    result = Shown(None, ({"symbol": "é\x9b\u202e\udc80"},))
    result.save(tmp_path / "a.json")
    text = (tmp_path / "a.json").read_text(encoding="utf-8")
    assert text.strip().isprintable()
    assert json.loads(text) == result.to_json()


@pytest.mark.parametrize(
    ("name", "direction", "message"),
    [("a.docx", None, r"\.html"), ("a.svg", None, "to draw"), ("a.tex", "up", "across")],
)
def test_a_failed_save_leaves_the_old_file(name, direction, message, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        showing(blocks.Paragraph("words only")).save(tmp_path / name, direction)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no TeX")
def test_latex_compiles_and_reads_as_written(tmp_path):
    latin = " ".join(map(chr, range(0xA1, 0x180)))
    extras = [
        parse_of(["word"] * 12),
        blocks.Table(["[a]", "*"], [["[b] " * (k % 50), k] for k in range(60)]),
        blocks.Table(["empty"], []),
        blocks.Paragraph(f"{latin} –—‘’“”…†‡•€ \x07\u200d\u2003\U000e0001\U0010fffd"),
    ]
    showing(everything(AWKWARD + FOREIGN).document(), *extras).save(tmp_path / "a.tex")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "a"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]
    assert "Overfull" not in run.stdout
    text = subprocess.check_output(["pdftotext", "a.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    assert {*AWKWARD, "größe", "łódź", "λ", "⊤"} <= set(text.split())


def test_printing_loads_no_heavy_library():
    script = (
        "import sys, pci_bridge.cli.output, pci_bridge.cli.options;"
        "print({'jinja2', 'matplotlib', 'numpy', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
