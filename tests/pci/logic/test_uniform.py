"""`spr uniform`, and Proposition 2 for what it prints."""

import json
from random import Random

import pytest

from pci_bridge.api.grounding import uniform
from pci_bridge.api.knowledge import load_knowledge, parse_knowledge
from pci_bridge.maxent.consistency.conflict import Conflicting
from tests.oracles.maxent import SlowModel
from tests.oracles.relational import random_base


def worth_splitting(seed):
    """A generated base that is consistent under grounding; for odd seeds, not a uniform one."""
    rng = Random(seed)
    while True:
        base = random_base(rng, worlds=2**7)
        try:
            result = uniform(base)
        except Conflicting:
            continue
        if seed % 2 == 0 or result.splits:
            return base, result


@pytest.mark.parametrize("seed", range(8))
def test_both_semantics_give_the_output_the_input_s_grounding_model(seed):
    base, result = worth_splitting(seed)
    printed = parse_knowledge(str(result))
    expected = pytest.approx(SlowModel(base, "grounding").distribution, abs=1e-9)
    for semantics in ("grounding", "aggregating"):
        model = SlowModel(printed, semantics)
        assert model.consistent
        assert model.distribution == expected
    assert result.already_uniform == (SlowModel(base, "aggregating").distribution == expected)


@pytest.mark.parametrize("block", ["R1", "R2"])
@pytest.mark.parametrize("size", [3, 10**6])
def test_the_misanthrope_becomes_table_1_s_r3(spr, block, size):
    domain = {"Person": size}
    outcome = spr("uniform", "misanthrope", "--kb", block, "--domain", f"Person={size}")
    printed = parse_knowledge(outcome.stdout)
    expected = load_knowledge("misanthrope", blocks=["R3"], domain=domain)
    assert (printed.signature, {*printed.conditionals}) == (
        expected.signature,
        {*expected.conditionals},
    )
    assert "is not parametrically uniform" in outcome.stdout
    assert f"for {(size - 1) * (size - 2):,} instances" in outcome.stdout


@pytest.mark.parametrize(
    ("name", "block"), [("misanthrope", "R3"), ("elephant-keeper", "example2")]
)
def test_a_uniform_base_is_left_as_it_is(spr, name, block):
    answer = json.loads(spr("uniform", name, "--kb", block, "--json").stdout)
    assert (answer["already_uniform"], answer["splits"]) == (True, [])
    conditionals = load_knowledge(name, blocks=[block]).conditionals
    assert parse_knowledge(answer["text"]).conditionals == conditionals


def test_parts_that_behave_alike_are_joined_again():
    base = parse_knowledge(
        "signature S = {a, b, c, d} p(S) q(S) s(S) conditionals"
        " (q(X) | p(X))[0.9] (q(a))[0.2] (s(b))[0.3]"
    )
    assert [(part["part"], part["size"]) for part in uniform(base).records()] == [
        ("(q(a) | p(a))[0.9]", 1),
        ("(q(X) | p(X))[0.9] <X != a>", 3),
    ]


def test_an_impossible_premise_is_stated(data):
    result = uniform(data / "knowledge" / "penguins.rpcl")
    assert "(penguin(a))[0]  for 1 instance whose premise is impossible" in result.text
    assert uniform(parse_knowledge(result.text)).already_uniform


def test_a_base_with_no_grounding_model_has_no_uniform_form(spr):
    outcome = spr("uniform", "elephant-keeper")
    assert (outcome.exit_code, outcome.stdout) == (3, "")
    assert "inconsistent under grounding" in outcome.stderr


def test_the_output_is_saved_but_never_over_the_input(spr, tmp_path):
    path = tmp_path / "split.RCL"
    printed = spr("uniform", "misanthrope", "--out", path).stdout
    assert path.read_text(encoding="utf-8") == printed
    assert spr("uniform", path, "--out", path).exit_code == 2
    assert path.read_text(encoding="utf-8") == printed
