"""Reading and writing knowledge bases."""

import pickle
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pci_bridge.api.knowledge import build_knowledge, load_knowledge, parse_knowledge
from pci_bridge.formats.rcl import parse_formula, parse_query
from pci_bridge.formats.rcl_writer import write_knowledge
from pci_bridge.logic.formulas import FALSE, TRUE, And, Atom, Iff, Is, Not, Or, Variable
from pci_bridge.logic.grounding import instances
from pci_bridge.logic.knowledge import Conditional, KnowledgeBase
from pci_bridge.logic.signature import Predicate, Signature, Sort
from pci_bridge.logic.tables import truth_table
from sp_reasoner.base.errors import InputError, ReasonerError, TooLarge
from sp_reasoner.base.limits import MAX_NESTING
from sp_reasoner.base.text import Text
from tests.oracles.relational import random_base

HEAD = """signature
  Person = {ann, Bob}  Pet = {rex}
  likes(Person, Person), owns(Person, Pet), rain() colour{red, green}
conditionals
"""
A, B, C = map(Atom, "abc")


def only(text):
    (conditional,) = parse_knowledge(text).conditionals
    return conditional


@pytest.mark.parametrize(
    "text",
    [
        "!a, b; c",
        "not a and b or c",
        "!a * b + c",
        "¬a ∧ b ∨ c",
        "!a&&b||c",
        "NOT a AND b OR c",
        "~a & b, True; c; FALSE",
        "(a → ⊥) ∧ (b ↔ ⊤) ∨ c",
        "!“a”, ‘b’; c\u200b",
        "((!a), (b)) ; c",
        "a=false, b=true; c!=false",
    ],
)
def test_every_spelling_of_the_connectives(text):
    signature = Signature(predicates=map(Predicate, "abc"))
    table = truth_table(only(f"({text})[1]").consequent, [A, B, C], signature)
    assert (table == truth_table(Or((And((Not(A), B)), C)), [A, B, C], signature)).all()


@pytest.mark.parametrize(
    ("text", "consequent", "antecedent"),
    [
        ("(a => b | +)", Or((Not(A), B)), TRUE),
        ("(a <=> b || c | ⊤)", Iff(A, Or((B, C))), TRUE),
        ("(a||-|b)", Or((A, FALSE)), B),
        ("(nothing | order and android)", Atom("nothing"), And((Atom("order"), Atom("android")))),
    ],
)
def test_formulas(text, consequent, antecedent):
    assert only(text + "[1]") == Conditional(consequent, antecedent, 1)


@pytest.mark.parametrize(
    ("text", "value"),
    [(".9", "9/10"), ("1/3", "1/3"), ("1e-6", "1/1000000"), (" 19600 / 41100 ", "196/411")],
)
def test_probabilities_are_exact(text, value):
    assert only(f"(a) [{text}]").probability == Fraction(value)


def test_a_conditional_pasted_from_the_paper():
    pasted = only(HEAD + "⟨(likes(U,V)\N{DIVIDES}¬rain)[1e\N{MINUS SIGN}2], U ≠ V⟩")
    assert pasted == only(HEAD + "(likes(U,V) | !rain)[0.01] <U != V>")
    assert only("⟨(b\N{DIVIDES}a)[1], ⊤⟩") == Conditional(B, A, 1)


def test_each_conditional_knows_its_place():
    base = parse_knowledge("(a)[1] (b)[1]\n# (c)\n\n  kb{ (c |\n a)[1] (b|c)[1] }")
    places = [(each.place.line, each.place.column) for each in base.conditionals]
    assert places == [(1, 1), (1, 8), (4, 7), (5, 8)]


def test_too_many_tokens_are_refused(monkeypatch):
    monkeypatch.setattr("pci_bridge.formats.rcl_syntax.MAX_TOKENS", 8)
    assert len(parse_knowledge("(a)[1]   (b)[1]").conditionals) == 2
    with pytest.raises(TooLarge, match="over 8 names and signs"):
        parse_knowledge("(a)[1] (b)[1] (c)")


def test_a_declared_name_is_a_constant_even_when_capitalised():
    conditional = only(HEAD + "(likes(Bob, Carl))[0.5] <Carl ≠ Bob>")
    assert conditional.variables == (Variable("Carl", "Person"),)
    assert conditional.constants == {"Bob"}


def test_restrictions_are_boolean_combinations():
    base = parse_knowledge(HEAD + "(likes(X,Y))[0.5] <!(X == Y) * X = ann + X != Y, X == Bob>")
    found = [str(each.query) for each in instances(base.conditionals[0], base.signature)]
    assert found == ["(likes(ann,Bob))", "(likes(Bob,ann))"]


def test_tweety_and_log4kr_files_give_one_model():
    tweety = "P = {a,b}\ntype(p(P))\ntype(q)\n(p(X)|q&&!p(a))[0.3]"
    assert parse_knowledge(tweety) == parse_knowledge(
        "signature P={a,b} p(P) q conditionals (p(X) | q, !p(a))[.3]"
    )


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("(lieks(X,Y))[1]", (5, 2), "did you mean 'likes'"),
        ("(likes(X))[1]", (5, 2), "takes 2 arguments, but has 1"),
        ("(likes(X,anne))[1]", (5, 10), "did you mean 'ann'"),
        ("(owns(rex,ann))[1]", (5, 7), "of sort Pet, where Person is needed"),
        ("(owns(X,X))[1]", (5, 9), "of sort Person, where Pet is needed"),
        ("(likes(X,Y))[1] <X != Bobb>", (5, 23), "did you mean 'Bob'"),
        ("(owns(X,Y))[1] <X != Y>", (5, 22), "compares the sorts"),
        ("(likes(X,Y))[1] <rain>", (5, 18), "does not compare"),
        ("(likes(X,Y), X != Y)[1]", (5, 14), "restriction"),
        ("(colour=gren)[1]", (5, 9), "did you mean 'green'"),
        ("(colour)[1]", (5, 2), "colour=red"),
        ("(rain=heavy)[1]", (5, 7), "is Boolean"),
        ("(rain)[1.5]", (5, 7), "not a probability"),
        ("(rain)[-0.1]", (5, 7), "not a probability"),
        ("(rain)[0,5]", (5, 7), r"decimal point, as in \[0.5\]"),
        ("(rain)[1/0]", (5, 7), "not a probability"),
        ("(rain)[nan]", (5, 7), "not a probability"),
        ("(rain)[1e-999999999]", (5, 7), "not a probability"),
        ("(rain)[0.5\n(rain)", (5, 7), "closed"),
        ("(rain | rain[0.5]", (5, 13), r"expected '\)'"),
        ("(rain | rain | rain)[1]", (5, 14), "'or' is written ';'"),
        ("(likes(X,Y))[1] X != Y", (5, 17), "<X != Y>"),
        ("(likes(X,Y)) <X != Y> [1]", (5, 23), "before any restriction"),
        ("(X != ann | likes(X,X))[1]", (5, 2), "restriction"),
        ("(rain)[1] Town = {rome}", (5, 11), "declarations come first"),
        ("(“rain)[1]", (5, 2), "quote is not closed"),
        ("(rain)[0.5]\nkb{ (rain)[1]\n", (6, 14), "end of the text"),
    ],
)
def test_errors_are_located(text, place, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_knowledge(HEAD + text)
    assert (caught.value.place.line, caught.value.place.column) == place


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "no conditionals"),
        ("(p(a))[1]", "not declared"),
        ("(b|a)(0.9)", "square brackets"),
        ("(a⊃b)[0.9]", "unexpected '⊃'"),
        ("b | a [0.9]", "written in brackets"),
        ("signature S={a,a} conditionals", "listed twice"),
        ("signature S={a} T={a} conditionals", "already in S"),
        ("signature S={a} p(S) p conditionals", "declared twice"),
        ("signature S={a} S={a}[5] conditionals", "declared twice"),
        ("signature p(S) conditionals", "unknown sort"),
        ("signature c{} conditionals", "no values"),
        ("signature S={a,b}[1] conditionals", "declares 2 constants"),
        ("signature a b (a|b)[1]", "conditionals"),
    ],
)
def test_bad_files(text, message):
    with pytest.raises(InputError, match=message):
        parse_knowledge(text)


BLOCKS = "(z)[1] ask{(a)} one{(a)[0.1] (z)} two{(b)[0.2] (b|a)} more{(b)}"


@pytest.mark.parametrize(
    ("blocks", "stated", "asked", "left_out"),
    [
        ((), "(z)[1] (a)[0.1]", "(a) (z) (b)", ("two",)),
        (["two"], "(z)[1] (b)[0.2]", "(a) (b) (b | a)", ("one",)),
        (["one", "two", "more"], "(z)[1] (a)[0.1] (b)[0.2]", "(z) (b) (b | a)", ("ask",)),
    ],
)
def test_choice_of_blocks(blocks, stated, asked, left_out):
    base = parse_knowledge(BLOCKS, blocks=blocks)
    assert " ".join(map(str, base.conditionals)) == stated
    assert " ".join(map(str, base.queries)) == asked
    assert base.left_out == left_out
    assert parse_knowledge(write_knowledge(base)).conditionals == base.conditionals


def test_an_unknown_block_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'two'"):
        parse_knowledge(BLOCKS, blocks=["tow"])


def test_a_second_file_may_use_and_extend_the_first_one_s_names():
    first = parse_knowledge(HEAD, domain={"Person": 50}).signature
    assert parse_knowledge("(likes(X,Bob))[1]", inherited=first).signature == first
    extended = parse_knowledge("signature Person={Bob,ann} sun conditionals", inherited=first)
    assert extended.signature == Signature(first.sorts, [*first.predicates, Predicate("sun")])


def test_a_second_file_may_bring_new_names_only_if_the_first_declared_none():
    undeclared = parse_knowledge("(a)[0.2]").signature
    joined = parse_knowledge("(b | !a)[0.7]", inherited=undeclared).signature
    assert joined.predicates == (Predicate("a"), Predicate("b"))
    declared = parse_knowledge("signature a conditionals (a)[0.2]").signature
    with pytest.raises(InputError, match="unknown predicate 'b'"):
        parse_knowledge("(b | !a)[0.7]", inherited=declared)


def test_formulas_over_the_labels_of_a_network():
    signature = Signature(
        predicates=[
            Predicate("größe", values=["Asy/Patch", "<5", "0", "not"]),
            Predicate("ill", values=["Yes", "No"]),
        ]
    )
    formula = parse_formula(Text("größe=Asy/Patch; größe='<5'; größe=0; größe=not; ill"), signature)
    values = [Is(Atom("größe"), value) for value in signature.predicates[0].values]
    assert formula == Or((*values, Is(Atom("ill"), "Yes")))
    with pytest.raises(InputError, match="not a plain formula"):
        parse_formula(Text("ill | ill"), signature)


@pytest.mark.parametrize("text", ["(a | b)", "a | b", "(a) | (b)"])
def test_a_query_needs_no_outer_brackets(text):
    assert parse_query(Text(text), None) == Conditional(A, B, 1).query


def test_a_query_with_a_probability_is_refused():
    with pytest.raises(InputError, match="a query has no probability"):
        parse_query(Text("(a | b)[0.9]"), None)


def test_plain_values_build_the_same_base_as_text():
    assert build_knowledge({"(b|a)": 0.9, "a": Fraction(1, 3)}) == parse_knowledge(
        "(b|a)[0.9] (a)[1/3]"
    )
    assert build_knowledge({"c=x": 1}, values={"c": ["x", "y"]}) == parse_knowledge(
        "signature c{x,y} conditionals (c=x)[1]"
    )
    with pytest.raises(InputError, match="not a probability"):
        build_knowledge({"a": float("nan")})


NESTINGS = [
    lambda depth: "!" * depth + "a",
    lambda depth: "(" * depth + "a" + ")" * depth,
    lambda depth: "a <=> " * depth + "a",
    lambda depth: "".join(f"(a{',;'[i % 2]}" for i in range(depth)) + "a" + ")" * depth,
]


@pytest.mark.parametrize("nested", NESTINGS)
def test_nesting_up_to_the_limit_works_and_beyond_it_is_refused(nested):
    base = parse_knowledge(f"({nested(MAX_NESTING)})[0.5]")
    assert pickle.loads(pickle.dumps(base)) == parse_knowledge(write_knowledge(base))
    (conditional,) = base.conditionals
    assert hash(conditional.bound({})) == hash(conditional)
    assert repr(conditional).startswith("Conditional(")
    assert truth_table(conditional.consequent, [A], base.signature).any()
    for depth in (MAX_NESTING + 1, 5000):
        with pytest.raises(TooLarge, match=r"<text>:1:.*nested over 200"):
            parse_knowledge(f"({nested(depth)})[0.5]")


@pytest.mark.parametrize("seed", range(40))
def test_generated_bases_round_trip(seed):
    base = random_base(Random(seed))
    assert parse_knowledge(write_knowledge(base)) == base


NAMES = st.text() | st.sampled_from(["not", "or-else", "true", "type", "signature", "X", "e\u0301"])


@given(st.lists(NAMES, min_size=5, max_size=5, unique=True), st.fractions(0, 1))
def test_any_names_round_trip(names, probability):
    sort, constant, unary, valued, value = names
    predicates = [Predicate(unary, [sort]), Predicate(valued, values=[value, constant])]
    rule = Conditional(Atom(unary, (constant,)), Is(Atom(valued), value), probability, block=value)
    base = KnowledgeBase(Signature([Sort(sort, [constant], 3)], predicates), [rule])
    assert parse_knowledge(write_knowledge(base, comments=names)) == base


SIGNS = "( ) ( ) | , ; ! < > { } = != [0.5] [ ] \" ' \\ # \n => + - ⊤ ⟨ ⟩ “ ”"
WORDS = "likes rain colour red ann X Y rex Person signature conditionals type( not"
PIECES = SIGNS.split(" ") + WORDS.split()


@given(st.sampled_from(["", HEAD, HEAD + "("]), st.lists(st.sampled_from(PIECES) | st.text()))
def test_any_text_gives_a_base_or_a_located_error(head, pieces):
    try:
        base = parse_knowledge(head + " ".join(pieces))
    except ReasonerError as error:
        assert error.place is not None  # noqa: PT017
    else:
        assert parse_knowledge(write_knowledge(base)).conditionals == base.conditionals


def test_other_people_s_files_read_and_round_trip(data):
    paths = [path for path in (data / "knowledge").iterdir() if path.name != "MonkeysA.rcl"]
    assert len(paths) >= 13
    for base in map(load_knowledge, paths):
        assert base.conditionals
        assert parse_knowledge(write_knowledge(base)) == base
    with pytest.raises(InputError, match=r"MonkeysA.rcl:15:14: 'feeds' takes 2 arguments"):
        load_knowledge(data / "knowledge" / "MonkeysA.rcl")
