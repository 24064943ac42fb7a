"""Reads evidence and queries about named variables: `VAR=STATE` as it stands, or any formula."""

import re

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.variables import look_up, positions_of
from pci_bridge.formats.rcl import parse_formula, parse_query
from pci_bridge.logic.formulas import TRUE, Atom, Formula, Is, disjunction, leaves
from pci_bridge.logic.knowledge import Query
from sp_reasoner.base.bins import MISSING, NUMBER, RELATION, is_number, state_holding, states_where
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text

_FORMULA_SIGN = re.compile(r"""[,;|&*∧∨'"]|\s(?:and|or)\s|^=|[+=>]\s*[^\s\d=.-]""")
"""Tells the rest of a formula after an `=` from a mistyped state such as `>=7` or `13+`."""


def observation(model: Distribution, name: str, value: str) -> Is:
    """That a variable has a state. Where the states are bins, a number picks one."""
    variable = model.variables[model.index(name)]
    states = variable.states
    state = value if value in states else state_holding(states, value)
    if state is None and is_number(value) and all(map(is_number, set(states) - {MISSING})):
        hint = f"compare it, as in {name}>={value}, or use one of {', '.join(states[:12])}"
        raise InputError(f"{name} is never {value}", hint)
    state = state or states[look_up(value, positions_of(states), f"{name} state")]
    return Is(Atom(variable.name), state)


def parse_evidence(text: Text, model: Distribution) -> Formula:
    """One observation, or a formula that is known to hold."""
    plain = _plain_observation(text, model) or _plain_comparison(text, model, observed=True)
    return plain or parse_formula(text, model.signature)


def parse_questions(text: Text, model: Distribution) -> dict[str, Query]:
    """A formula, perhaps with a premise, under its text.

    The name of a variable that has no true state asks for each of its states.
    """
    typed = text.content.strip()
    try:
        plain = _plain_observation(text, model) or _plain_comparison(text, model, observed=False)
        query = Query(plain, TRUE) if plain else parse_query(text, model.signature)
        return {typed + _bins_asked_for(typed, query): query}
    except InputError:
        if typed not in model.positions:
            raise
    states = model.variables[model.positions[typed]].states
    return {f"{typed}={state}": Query(Is(Atom(typed), state), TRUE) for state in states}


def _bins_asked_for(typed: str, query: Query) -> str:
    """The probability of `age=28` is that of its whole bin, so the question's name says so."""
    asked = [each for each in leaves(query.consequent) if isinstance(each, Is)]
    bins = [
        f"{each.atom.predicate}={each.value}"
        for each in asked
        if not is_number(each.value) and each.value not in typed
        if re.search(rf"{re.escape(each.atom.predicate)}['\"]?\s*[=!]?=\s*{NUMBER}", typed)
    ]
    return f" (as {', '.join(dict.fromkeys(bins))})" if bins else ""


def _plain_comparison(text: Text, model: Distribution, observed: bool) -> Formula | None:
    """A name such as `blood pressure` needs no quotes, when the text is one comparison."""
    found = RELATION.fullmatch(text.content.strip())
    if not found or (name := found["name"].strip()) not in model.positions:
        return None
    states = model.variables[model.positions[name]].states
    chosen = states_where(name, states, found["sign"], found["number"], observed=observed)
    return disjunction(Is(Atom(name), each) for each in chosen)


def _plain_observation(text: Text, model: Distribution) -> Is | None:
    """Labels such as `<5` and `very low` need no quotes, when the text is one observation."""
    name, equals, value = map(str.strip, text.content.partition("="))
    try:
        return observation(model, name, value) if equals else None
    except InputError as error:
        known = name in model.positions
        if _FORMULA_SIGN.search(value) or not (known or name.isidentifier()):
            return None
        place = text.place(text.content.index("=") + 1 if known else 0)
        raise InputError(error.problem, error.hint, place) from None
