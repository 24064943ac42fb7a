import re

from sp_reasoner.views import document as blocks
from sp_reasoner.views.cells import width_of
from sp_reasoner.views.layout import Direction
from sp_reasoner.views.terminal import Screen, to_text
from tests.oracles.documents import AWKWARD, FOREIGN, everything, parse_of, showing

SMOKE = blocks.Diagram(["tobacco", "fire", "smoke"], [[2], [0, 1], [1, 2]])


def lines_of(block, screen=None):
    return to_text(blocks.Section("", [block]), screen).split("\n\n")[0].splitlines()


def test_an_alignment_is_drawn_as_wolff_draws_it():
    assert lines_of(SMOKE) == [
        "0              smoke 0",
        "                 |",
        "1 tobacco fire   |   1",
        "           |     |",
        "2         fire smoke 2",
        "  ^^^^^^^ ^^^^",
    ]


def test_an_alignment_can_run_down_the_page():
    assert lines_of(SMOKE, Screen(direction=Direction.DOWN)) == [
        "0       1         2",
        "        tobacco         <",
        "        fire ---- fire  <",
        "smoke ----------- smoke",
    ]


def test_an_alignment_too_wide_is_turned_on_its_side():
    letters = blocks.Diagram(["a"] * 60, [range(60), range(60)])
    assert lines_of(letters) == ["0   1", *["a - a"] * 60]


def test_links_stay_in_line_after_wide_and_combining_symbols():
    diagram = blocks.Diagram(["火事", "x\u0301", "a"], [[0, 1, 2], [2]])
    assert lines_of(diagram) == ["0 火事 x\u0301 a 0", "         |", "1        a 1"]


def test_forty_words_fit_the_screen():
    words = [f"word{k}" for k in range(40)]
    text = to_text(showing(parse_of(words)).document(), Screen(80))
    assert max(map(width_of, text.splitlines())) <= 80
    assert sorted(re.findall(r"word\d+", text)) == sorted(words * 2)


def test_a_narrow_screen_wraps_text_and_keeps_numbers_whole():
    table = blocks.Table(["question", "maximum entropy"], [["word " * 12, 123456.5]])
    lines = lines_of(table, Screen(32))
    assert max(map(len, lines)) <= 32
    assert "".join(lines).count("word") == 12
    assert "123456.5000" in lines[3]


def test_symbols_come_out_as_written():
    text = str(everything(AWKWARD + FOREIGN))
    assert text.count(" ".join(AWKWARD + FOREIGN)) == 5
    assert "folded away" not in text


def test_control_characters_are_spelled_out():
    text = str(everything(["\x1b[2J", "a\rb", "\x9b0m", "\u202eabc"]))
    assert text.replace("\n", "").isprintable()
    assert r"\x1b[2J" in text


def test_colour_adds_nothing_but_colour():
    document = showing(SMOKE, blocks.Table(["p"], [[0.5]])).document()
    coloured = to_text(document, Screen(colour=True))
    assert coloured != to_text(document) == re.sub("\x1b\\[[0-9;]*m", "", coloured)


def test_a_mark_does_not_push_digits_out_of_line():
    table = blocks.Table(["p"], [[blocks.Flagged(0.25, "!")], [0.5]])
    assert lines_of(table)[2:] == ["0.2500 !", "0.5000"]
