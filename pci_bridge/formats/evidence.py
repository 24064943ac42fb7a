"""Reads evidence and queries about named variables: `VAR=STATE` as it stands, or any formula."""

import re

from pci_bridge.bayes.distribution import Distribution
from pci_bridge.bayes.variables import look_up, positions_of
from pci_bridge.formats.rcl import parse_formula, parse_query
from pci_bridge.logic.formulas import TRUE, Atom, Formula, Is
from pci_bridge.logic.knowledge import Query
from sp_reasoner.base.bins import state_holding
from sp_reasoner.base.errors import InputError
from sp_reasoner.base.text import Text

_FORMULA_SIGN = re.compile(r"""[,;|&*∧∨'"]|\s(?:and|or)\s|^=|[+=>]\s*[^\s\d=.-]""")
"""Tells the rest of a formula after an `=` from a mistyped state such as `>=7` or `13+`."""


def observation(model: Distribution, name: str, value: str) -> Is:
    """That a variable has a state. Where the states are bins, a number picks one."""
    variable = model.variables[model.index(name)]
    states = variable.states
    if value not in states:
        value = (
            state_holding(states, value)
            or states[look_up(value, positions_of(states), f"{name} state")]
        )
    return Is(Atom(variable.name), value)


def parse_evidence(text: Text, model: Distribution) -> Formula:
    """One observation, or a formula that is known to hold."""
    return _plain_observation(text, model) or parse_formula(text, model.signature)


def parse_questions(text: Text, model: Distribution) -> dict[str, Query]:
    """A formula, perhaps with a premise, under its text.

    The name of a variable that has no true state asks for each of its states.
    """
    typed = text.content.strip()
    try:
        plain = _plain_observation(text, model)
        return {typed: Query(plain, TRUE) if plain else parse_query(text, model.signature)}
    except InputError:
        if typed not in model.positions:
            raise
    states = model.variables[model.positions[typed]].states
    return {f"{typed}={state}": Query(Is(Atom(typed), state), TRUE) for state in states}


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
