"""Writes a network in the BIF that pyAgrum and pgmpy read too.

They take only plain names, and pyAgrum needs two states. So any other name gets an alias, a lone
state gets an impossible partner, and `property` lines let our own reader undo both.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import count, product
from urllib.parse import quote

import numpy as np

from pci_bridge.bayes.network import Network, Node
from pci_bridge.formats.bif_syntax import ORIGINAL, PADDING

_KEYWORDS = "network|variable|probability|property|type|discrete|table|default"
_NAME = re.compile(rf"(?!(?:{_KEYWORDS})$)(?:[A-Za-z_]|\d+_)[\w.-]*", re.ASCII)
_WHOLE_NUMBER = re.compile(r"-?\d+", re.ASCII)
_LIKE_A_ROW = re.compile(r"(table|default)(?=[-.\deE])")
"""pgmpy finds these anywhere in a block's heading, and takes what follows for numbers."""
_IN_WORDS = {
    ">=": "ge_",
    "<=": "le_",
    ">": "gt_",
    "<": "lt_",
    "..": "_to_",
    "+": "_plus",
    "?": "missing",
}


def write_bif(network: Network, comments: Sequence[str] = ()) -> str:
    """Text that reads back as the same network, under some lines of comment."""
    names = _aliases([node.name for node in network.nodes], _is_variable, str.lower)
    states = [
        _aliases(
            [*node.states, f"not {node.states[0]}"][: max(2, len(node.states))], _is_state, str
        )
        for node in network.nodes
    ]
    lines = [f"// {line}".rstrip() for comment in comments for line in comment.splitlines()]
    lines.append("network unknown {\n}")
    for each in zip(network.nodes, names, states, strict=True):
        lines += _variable(*each)
    for node, (*parents, own) in zip(network.nodes, network.families, strict=True):
        given = f" | {', '.join(names[each] for each in parents)}" if parents else ""
        lines.append(f"probability ( {names[own]}{given} ) {{")
        shape = [len(states[each]) for each in parents]
        table = np.broadcast_to(node.table, (*shape, len(node.states)))
        rows = table.reshape(-1, len(node.states)).tolist()
        padding = [0.0] * (len(node.states) == 1)
        for case, row in zip(product(*(states[each] for each in parents)), rows, strict=True):
            head = f"({', '.join(case)})" if case else "table"
            lines.append(f"  {head} {', '.join(map(repr, row + padding))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _variable(node: Node, name: str, states: Sequence[str]) -> Iterator[str]:
    yield f"variable {name} {{"
    yield f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};"
    if name != node.name:
        yield f'  property {ORIGINAL} = "{_escaped(node.name)}";'
    for alias, state in zip(states, node.states, strict=False):
        if alias != state:
            yield f'  property {ORIGINAL}_{alias} = "{_escaped(state)}";'
    if len(states) > len(node.states):
        yield f'  property {PADDING} = "{states[-1]}";'
    yield "}"


def _escaped(name: str) -> str:
    """As in a URL, for the characters that would end a property in some reader."""
    return "".join(
        each if each.isprintable() and each not in '"\\;=%{}' else quote(each) for each in name
    )


def _is_variable(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _LIKE_A_ROW.search(name)


def _is_state(name: str) -> bool:
    return bool(_NAME.fullmatch(name) or _WHOLE_NUMBER.fullmatch(name))


def _aliases(
    names: Sequence[str], is_plain: Callable[[str], bool], key: Callable[[str], str]
) -> list[str]:
    """A plain name for each, with keys that differ. One that is plain already is kept.

    >>> _aliases(["<30", "30..42", ">=42", "very low", "très bas", "very_low"], _is_state, str)
    ['lt_30', '30_to_42', 'ge_42', 'very_low_2', 'tres_bas', 'very_low']
    """
    taken = {key(name): name for name in reversed(names) if is_plain(name)}
    numbers, aliases = count(2), []
    for name in names:
        alias = stem = name if is_plain(name) else _plain(name)
        while taken.setdefault(key(alias), name) != name:
            alias = f"{stem}_{next(numbers)}"
        aliases.append(alias)
    return aliases


def _plain(name: str) -> str:
    for sign, word in _IN_WORDS.items():
        name = name.replace(sign, word)
    letters = (
        each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each)
    )
    name = _LIKE_A_ROW.sub(r"\1_", re.sub(r"[^\w.-]+", "_", "".join(letters), flags=re.ASCII))
    return name if _NAME.fullmatch(name) else f"_{name}"
