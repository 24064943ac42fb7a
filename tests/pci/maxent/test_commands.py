"""`spr maxent` and `spr check`, and the calls behind them."""

import csv
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest

from pci_bridge.api.knowledge import parse_knowledge
from pci_bridge.api.maxent import ask, check, fit, sweep_domain
from pci_bridge.maxent import solver
from pci_bridge.maxent.consistency.repair import Range
from sp_reasoner.base.errors import Inconsistent, InputError, TooLarge

FRIENDS = """signature Person = {a, b, c} friend(Person, Person) kind(Person)
conditionals
(friend(X,Y) | friend(Y,X))[0.9] <X != Y>
(friend(X,Z) | friend(X,Y), friend(Y,Z))[0.7] <X != Y, Y != Z, X != Z>
"""


def chain(atoms, more=""):
    links = [f"(x{i + 1} | x{i})[0.8]" for i in range(1, atoms)]
    return parse_knowledge("\n".join(["(x1)[0.3]", *links, more]))


def answers(spr, *arguments):
    return json.loads(spr("maxent", *arguments, "--json").stdout)["answers"]


def test_answers_come_in_the_order_asked(spr):
    found = answers(spr, "misanthrope", "--query", "(likes(b,c))", "--query", "(likes(b,a))")
    assert [(each["query"], each["semantics"], each["method"]) for each in found] == [
        (query, semantics, "lifted")
        for query in ("(likes(b,c))", "(likes(b,a))")
        for semantics in ("grounding", "aggregating")
    ]
    published = [0.58699481, 0.64220609, 0.05, 0.10504266]
    assert [each["probability"] for each in found] == pytest.approx(published, abs=2e-8)
    assert "lower" not in found[0]


def test_an_open_query_has_classes_and_an_aggregate(spr):
    _, found = answers(spr, "misanthrope", "--query", "(likes(U,V) | likes(V,U)) <U != V>")
    assert found["probability"] == pytest.approx(0.9)
    classes = sorted((each["size"], round(each["probability"], 7)) for each in found["classes"])
    assert sum(size for size, _ in classes) == 6
    assert (2, 0.4601677) in classes


def test_bounds(spr):
    found = answers(spr, "misanthrope", "--query", "likes(a,b)", "--bounds")
    ends = [end for each in found for end in (each["lower"], each["upper"])]
    assert ends == pytest.approx([0.05, 0.05, 0, 0.1])


def test_an_update_differs_from_fitting_together(spr):
    together = answers(spr, "belief-change", "--kb", "beliefs", "--kb", "news")
    before, after = answers(spr, "belief-change"), answers(spr, "belief-change", "--update", "news")
    assert together[0]["probability"] == pytest.approx(0.2)
    # Jeffrey's rule, with P(rain | wet) = 0.18 / 0.58 and P(rain | dry) = 0.02 / 0.42
    assert after[0]["probability"] == pytest.approx(0.7 * 18 / 58 + 0.3 * 2 / 42)
    assert after[-1]["probability"] == pytest.approx(before[-1]["probability"])


def test_an_update_file_may_name_a_new_individual(spr, tmp_path):
    (news := tmp_path / "news.rcl").write_text("(likes(b,c))[0.1]")
    queries = ["-q", "likes(b,c)", "-q", "likes(c,b) | likes(b,c)", "-q", "likes(a,b)"]
    found = answers(spr, "misanthrope", "--update", news, "--semantics", "grounding", *queries)
    assert [each["probability"] for each in found] == pytest.approx([0.1, 0.9, 0.05])


def test_an_update_cannot_revive_an_impossible_world():
    old = parse_knowledge("(c)[0.4]\n(a)[0.5]\n(a, b)[0.5]")
    with pytest.raises(Inconsistent, match="makes impossible") as caught:
        fit(old, update=parse_knowledge("(b | a)[0.9]"))
    assert [each.place.line for each in caught.value.conflicts[0].earlier] == [2, 3]


def test_explanation(spr, tmp_path):
    (path := tmp_path / "kb.rcl").write_text("(a)[0.8]\n(b | a)[1]\n(b | !a)[0.5]")
    why = json.loads(spr("maxent", path, "--explain", "--json").stdout)["explanations"][0]
    assert why["entropy_bits"] == pytest.approx(0.7219280949 + 0.2)
    assert [each["weight"] for each in why["conditionals"]] == pytest.approx([2.0794415, None, 0])
    assert max(abs(each["residual"]) for each in why["conditionals"]) < 1e-12
    assert why["likeliest_worlds"][0] == {"probability": pytest.approx(0.8), "true": ["a", "b"]}
    assert "Likeliest worlds" in spr("maxent", "misanthrope", "--explain").stdout
    huge = spr("maxent", "misanthrope", "--explain", "--domain", "Person=100000")
    assert "too large to list" in huge.stdout


def test_check_names_lines_and_ranges(spr, tmp_path):
    (path := tmp_path / "kb.rcl").write_text("(a)[0.5]\n(c)[0.1]\n(b | a)[0.9]\n(b)[0.2]")
    outcome = spr("check", path, "--json")
    verdict = json.loads(outcome.stdout)
    assert (outcome.exit_code, verdict["consistent"]) == (3, False)
    assert [(each["line"], each["lower"], each["upper"]) for each in verdict["conflict"]] == [
        (1, 0, 2 / 9),
        (3, 0, 0.4),
        (4, 0.45, 0.95),
    ]
    assert "0 (excluded) to 0.222" in spr("check", path).stdout
    assert spr("check", "misanthrope").exit_code == 0


def test_under_grounding_a_range_must_suit_every_instance():
    text = "signature S = {a, b} p(S) q(S) conditionals (p(X))[0.8] (p(a), q(a))[0.9]"
    conflict = check(parse_knowledge(text), "grounding").conflict
    assert [each.allowed for each in conflict] == [Range(0.9, 1), Range(0, 0.8)]


def test_everything_on_two_hundred_atoms():
    base = chain(200, "(y | x100)[0.5] (y, x50 | x100)[0.5]")
    result = ask(base, ["x50 | y, x100", "x3"], "aggregating", bounds=True, explain=True)
    forced, third = result.answers
    assert forced.probability == 1
    assert (third.lower, third.upper) == pytest.approx((0.192, 0.952))
    assert len(result.explanations[0].worlds) == 5
    news = parse_knowledge("(x7)[0.1]")
    assert fit(base, update=news).probability("x7") == pytest.approx(0.1)
    conflict = check(chain(200, "(x100)[0.9]\n(x101)[0.1]")).conflict
    assert [each.conditional.place.line for each in conflict] == [101, 201, 202]


def test_a_conflict_too_long_for_the_exact_program():
    links = "".join(f"(x{i + 1} | x{i})[0.99]" for i in range(1, 35))
    with pytest.raises(Inconsistent, match="these 36 conditionals"):
        fit(parse_knowledge(f"(x1)[0.9] {links} (x35)[0.1] (y | x3)[0.5]"))


def test_too_large_gives_estimate_cause_and_domain(spr, tmp_path):
    (path := tmp_path / "friends.rcl").write_text(FRIENDS)
    assert answers(spr, path, "--domain", "Person=4")[0]["method"] == "junction-tree"
    for command, size in (("maxent", 8), ("maxent", 100), ("check", 10**6)):
        outcome = spr(command, path, "--domain", f"Person={size}")
        assert (outcome.exit_code, outcome.stdout) == (4, "")
        for part in ("friends.rcl:4:1", " GB", "the cause is (friend(X,Z)", "fit is Person=6"):
            assert part in outcome.stderr


def test_a_cheap_conflict_comes_before_too_large():
    with pytest.raises(Inconsistent):
        fit(parse_knowledge(FRIENDS + "(kind(X))[0.2] (kind(X))[0.3]"), domain={"Person": 500})
    pairs = "".join(f"(x{i} | x{j})[0.6]" for i, j in combinations(range(32), 2))
    with pytest.raises(TooLarge, match="clique of 32"):
        fit(parse_knowledge(pairs))
    with pytest.raises(Inconsistent):
        fit(parse_knowledge(pairs + "(x30 | x31)[0.1] (x30 | x31)[0.2]"))


def test_an_unfinished_fit_gives_no_number(spr, monkeypatch):
    monkeypatch.setattr(solver, "descend", lambda point, bounded=False: iter([point]))
    for command in ("maxent", "check"):
        outcome = spr(command, "misanthrope")
        assert (outcome.exit_code, outcome.stdout) == (4, "")
        assert "not converged" in outcome.stderr


def test_domain_sweep(spr, tmp_path):
    out = tmp_path / "sizes.csv"
    arguments = ["-q", "likes(b,c)", "--semantics", "aggregating", "--domain", "Person=3..1000"]
    assert "0.58710131" in spr("maxent", "misanthrope", *arguments, "--out", out).stdout
    rows = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
    by_size = {int(row["Person"]): float(row["probability"]) for row in rows}
    assert [by_size[4], by_size[1000]] == pytest.approx([0.622990035, 0.587101307])


def test_a_sweep_says_which_sizes_have_no_model():
    base = parse_knowledge("signature S = {a} p(S) conditionals (p(X))[0.8] (p(a))[0.1]")
    serial = sweep_domain(base, "S", range(4, 7), "p(S_2)", "aggregating")
    assert [row["status"] for row in serial.records()] == ["inconsistent", "answered", "answered"]
    assert serial.to_json()["answers"][0]["probability"] == pytest.approx(3.9 / 4)
    with ThreadPoolExecutor(2) as pool:
        shared = sweep_domain(base, "S", range(4, 7), "p(S_2)", "aggregating", executor=pool)
    forked = sweep_domain(base, "S", range(4, 7), "p(S_2)", "aggregating", jobs=2)
    assert str(shared) == str(forked) == str(serial)


@pytest.mark.parametrize(
    "domain", ["Person", "Person=x", "Person=9..3", "Person=2", "Persn=5", "Person=3..9:0", "=4"]
)
def test_bad_domains(spr, domain):
    assert spr("maxent", "misanthrope", "--domain", domain).exit_code == 2


def test_models_and_results_pickle():
    model = pickle.loads(pickle.dumps(fit("misanthrope")))
    assert ask(model, "likes(a,b)").answers[0].probability == pytest.approx(0.05)
    with pytest.raises(InputError, match="already fitted"):
        ask(model, semantics="grounding")
    for result in (ask("elephant-keeper", explain=True), check("elephant-keeper")):
        assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_small_inputs_load_neither_scipy_nor_numba():
    script = (
        "import sys; from pci_bridge.api.maxent import ask, check;"
        "ask('explaining-away', bounds=True); check('elephant-keeper');"
        "sys.exit('scipy' in sys.modules or 'numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_other_peoples_files(spr, data):
    refused = {"University.rcl": 3, "Boodtype.rcl": 4, "MonkeysA.rcl": 2}
    aggregating_only = {"cold.rpcl", "elephants.rpcl", "monkeys.rcl"}
    for path in (data / "knowledge").iterdir():
        outcome = spr("maxent", path, "--json")
        assert outcome.exit_code == refused.get(path.name, 0), path.name
        if path.name not in refused:
            found = json.loads(outcome.stdout)
            assert found["answers"]
            assert len(found["unanswered"]) == (path.name in aggregating_only)
    (hungry,) = answers(spr, data / "knowledge" / "monkeys.rcl")
    assert hungry["probability"] == pytest.approx(0.9660860357, abs=1e-9)
    assert len(check(data / "knowledge" / "University.rcl").conflict) == 4


def test_a_query_too_wide_to_count_lifted_goes_to_the_tree():
    model = fit("misanthrope", domain={"Person": 10})
    pairs = list(combinations(["b", "c", *(f"Person_{n}" for n in range(4, 11))], 2))
    everyone = ", ".join(f"likes({x},{y})" for x, y in pairs)
    assert model.method == "lifted"
    independent = model.probability("likes(b,c)") ** len(pairs)
    assert model.probability(everyone) == pytest.approx(independent, rel=1e-9, abs=0)
