import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pci_bridge.api.compare import compare, sweep
from pci_bridge.api.knowledge import load_knowledge
from pci_bridge.api.scenarios import load_scenario, parse_scenario
from pci_bridge.comparison.arithmetic import calculate
from pci_bridge.comparison.from_scenario import scenario_models
from pci_bridge.comparison.sweep import parse_sweep
from sp_reasoner.base.errors import InputError, Place, ReasonerError, TooLarge
from sp_reasoner.base.files import bundled
from sp_reasoner.formats.loading import load_corpus

METHODS = ("sp", "sp_specific", "sp_message", "maxent", "bayes")
OWN = """\
corpus = "weather.sp"

[counts]
wet = 3
dry = "2 * wet + 1"

[[questions]]
ask = "rain"
given = ["cloud"]

[knowledge]
text = '''
(rain | cloud)[${wet / (wet + dry)}]
'''
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "weather.sp").write_text("rain cloud (${wet})\nshade cloud (${dry})\n")
    (tmp_path / "own.toml").write_text(OWN)
    return tmp_path / "own.toml"


def test_all_agree_on_fire():
    fire = compare("smoke").answers[0]
    assert [fire[method] for method in METHODS] == pytest.approx([0.892857] * 5, abs=1e-6)
    assert not any(figure.doubts for figure in fire.figures.values())


def test_a_bird_flies_and_a_penguin_does_not():
    bird, penguin = compare("tweety").answers
    assert [bird["sp_message"], bird["maxent"], bird["bayes"]] == pytest.approx([15700 / 16100] * 3)
    assert [penguin[method] for method in METHODS] == [0] * 5


def test_the_radio_explains_the_burglary_away():
    call, radio = compare("explaining-away").answers
    assert [call["sp"], call["maxent"], call["bayes"]] == pytest.approx(
        [0.3281, 0.9805, 0.9806], abs=5e-5
    )
    assert call["sp_message"] == pytest.approx(1000 / 1020)
    assert [radio["sp"], radio["maxent"], radio["bayes"]] == pytest.approx(
        [0, 0.0288, 0.0481], abs=5e-5
    )


def test_a_share_outside_the_bounds_is_marked(spr):
    [scenario] = json.loads(spr("compare", "explaining-away", "--json").stdout)["scenarios"]
    call = scenario["answers"][0]
    assert call["sp"] < call["lower"] <= call["maxent"] <= call["upper"]
    assert call["outside_bounds"] == ["sp", "sp_specific"]
    assert "0.3281 !" in spr("compare", "explaining-away").stdout


def test_a_bare_compare_runs_every_scenario(spr):
    text = spr("compare").stdout
    for expected in (*bundled("scenarios"), "not posterior", "Best alignment", "100000 occasions"):
        assert expected in text


@pytest.mark.parametrize("name", bundled("scenarios"))
def test_a_scenario_holds_the_corpus_and_knowledge_base_of_its_name(name):
    models = scenario_models(load_scenario(name))
    assert models.corpus.model.corpus.patterns == load_corpus(name).patterns
    assert models.knowledge.model.conditionals == load_knowledge(name).conditionals


def test_a_users_scenario_names_files_beside_it(own):
    [answer] = compare(own).answers
    assert [answer[method] for method in METHODS] == pytest.approx([0.3, 0.3, 0.3, 0.3, None])


def test_one_count_moves_every_method():
    rows = sweep("smoke", "fog", [2400, 17400]).records()
    for row, expected in zip(rows[::2], [17500 / 20000, 0.5], strict=True):
        assert [row[method] for method in METHODS] == pytest.approx([expected] * 5)


def test_a_swept_value_with_inconsistent_knowledge_leaves_the_other_figures():
    bird, _ = sweep("tweety", "penguins", [0]).records()
    assert [bird["sp_message"], bird["maxent"], bird["bayes"]] == [1, None, 1]
    assert "inconsistent" in bird["notes"][-1]


def test_a_swept_value_that_has_no_model_gives_no_figures():
    impossible, _, possible, _ = sweep("explaining-away", "occasions", [500, 5000]).records()
    assert [impossible[method] for method in METHODS] == [None] * 5
    assert "is not a probability" in impossible["notes"][0]
    assert possible["bayes"] == pytest.approx(0.9843, abs=1e-4)


def test_a_sweep_in_parallel_equals_the_serial_one(spr):
    command = "compare", "tweety", "--sweep", "penguins=0..800:5", "--json"
    serial = json.loads(spr(*command).stdout)
    assert json.loads(spr(*command, "--jobs", 2).stdout) == serial
    with ThreadPoolExecutor(2) as executor:
        assert (
            sweep("tweety", "penguins", range(0, 801, 200), executor=executor).to_json() == serial
        )


@pytest.mark.parametrize(
    ("text", "values"),
    [("n=0..1:3", [0, 0.5, 1]), ("n = 1, 1/4", [1, 0.25]), ("n=0.01..1:3", [0.01, 0.1, 1])],
)
def test_sweep_values(text, values):
    name, exact = parse_sweep(text)
    assert (name, list(map(float, exact))) == ("n", values)


@pytest.mark.parametrize(
    ("text", "message"),
    [("fog", "not a sweep"), ("fog=1,000", "ambiguous"), ("fogg=1,2", "did you mean 'fog'")],
)
def test_bad_sweeps(spr, text, message):
    outcome = spr("compare", "smoke", "--sweep", text)
    assert (outcome.exit_code, message in outcome.stderr) == (2, True)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("wet = 3", "wet = ", "own.toml:4:7: not valid TOML"),
        ("given =", "gven =", "own.toml:9:1: unknown key 'gven'; did you mean 'given'?"),
        ("2 * wet", "2 * wt", "own.toml:5:1: unknown count 'wt'; did you mean 'wet'?"),
        ("${wet /", "${dry + wet /", "own.toml:13:"),
        ("wet + dry", "wet - 3", "own.toml:13:16: 'wet / (wet - 3)' divides by zero"),
        ('"rain"', '"rian"', "own.toml:8:1: in this question's wording for sp"),
        ("weather.sp", "wether.sp", "own.toml:1:1: no file"),
        ('["cloud"]', "[1]", "own.toml:9:1: 'given' is not valid"),
    ],
)
def test_errors_point_into_the_scenario(spr, own, right, wrong, message):
    own.write_text(OWN.replace(right, wrong))
    outcome = spr("compare", own)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_inconsistent_knowledge_gives_no_number(spr, own):
    own.write_text(OWN.replace("(rain |", "(rain | cloud)[0.9]\n(rain |"))
    outcome = spr("compare", own)
    assert (outcome.exit_code, outcome.stdout) == (3, "")


@pytest.mark.parametrize("code", ["__import__('os')", "9**9**9", "a.b", "True", "1e999", "[1]"])
def test_arithmetic_is_never_code(code):
    with pytest.raises(InputError, match="not arithmetic"):
        calculate(code, {"a": Fraction(1)}, Place("a.toml"))


def test_counts_cannot_grow_without_bound():
    squares = "".join(f'n{step + 1} = "n{step} * n{step}"\n' for step in range(60))
    text = f'corpus = "smoke"\nquestions = [{{ask = "fire"}}]\n[counts]\nn0 = 9\n{squares}'
    with pytest.raises(TooLarge):
        compare(parse_scenario(text))


@given(st.data())
def test_a_damaged_scenario_gives_a_result_or_a_located_error(data):
    text = bundled("scenarios")["smoke"].read_text(encoding="utf-8")
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 30))
    damaged = text[:start] + data.draw(st.text("[]{}$=\"'\n.-/0a", max_size=4)) + text[end:]
    try:
        outcome = scenario_models(parse_scenario(damaged)).questions
    except ReasonerError as error:
        outcome = error.place
    assert outcome
