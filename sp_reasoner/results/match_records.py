"""The JSON of many word-list answers at once, written a column at a time.

`Alignments.to_json` defines these records. Building them one by one takes several times as long as
the search that finds them.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from json.encoder import encode_basestring
from typing import Any

import numpy as np

from sp_reasoner.readings.noisy_copy.copies import Candidates, Ints, Runs, owners_of, starts_of
from sp_reasoner.readings.noisy_copy.edits import Floats
from sp_reasoner.views.result import json_line


def match_records(found: Candidates, top: int | None, notes: Iterable[Sequence[str]]) -> list[str]:
    """One line for each New, with its notes and its first `top` alignments."""
    symbols = _quoted(found.news.values)
    labels, relative = _quoted(found.words), _numbers(found.relative)
    entries = _entries(found, symbols, labels, relative)
    patterns = [f"{label}: {share}" for label, share in zip(labels, relative, strict=True)]
    news = _joined(found.news.starts, found.news.codes, symbols)
    columns = news, pairwise(found.starts.tolist()), _symbol_shares(found, symbols), notes
    most = top or len(entries)
    return [
        f'{{"new": [[{new}]], "coding": "message", '
        f'"alignments": [{", ".join(entries[first : min(end, first + most)])}], '
        f'"symbols": {{{held}}}, "symbols_specific": {{{held}}}, '
        f'"patterns": {{{", ".join(patterns[first:end])}}}, '
        f'"complete": true, "notes": [{", ".join(_quoted(said)) if said else ""}]}}'
        for new, (first, end), held, said in zip(*columns, strict=True)
    ]


def _entries(
    found: Candidates, symbols: list[str], labels: list[str], relative: list[str]
) -> list[str]:
    """Each candidate as an alignment."""
    spellings, matches, edits = found.spellings, found.matches, found.edits
    lengths = np.diff(spellings.starts).tolist()
    counting = {length: ", ".join(map(str, range(length))) for length in set(lengths)}
    left = _left_over(found)
    columns = (
        _numbers(found.new_bits[found.owners] - found.code_bits),
        _numbers(found.code_bits),
        _numbers(np.exp2(-found.code_bits)),
        relative,
        labels,
        _joined(spellings.starts, spellings.codes, symbols),
        found.frequencies,
        map(counting.get, lengths),
        _joined(matches.starts, matches.codes, ["null", *map(str, matches.values[1:])]),
        _joined(left.starts, left.codes, symbols),
        _joined(edits.starts, edits.codes, _quoted(edits.values)),
    )
    return [
        f'{{"cd": {cd}, "code_bits": {bits}, "absolute": {absolute}, '
        f'"relative": {share}, "specific": {share}, '
        f'"rows": [{{"label": {label}, "symbols": [{word}], "frequency": {count}, '
        f'"columns": [{places}]}}], "projection": [{word}], "code": [{word}], '
        f'"matches": [{hits}], "left_over": [{unmatched}], "edits": [{changes}]}}'
        for cd, bits, absolute, share, label, word, count, places, hits, unmatched, changes in zip(
            *columns, strict=True
        )
    ]


def _left_over(found: Candidates) -> Runs[str]:
    """The symbols of New that each candidate leaves unmatched."""
    starts, places = found.matches.starts, np.flatnonzero(found.matches.codes == 0)
    rows = np.searchsorted(starts, places, "right") - 1
    codes = found.news.codes[found.news.starts[found.owners[rows]] + places - starts[rows]]
    return Runs(starts_of(rows, len(found.words)), codes, found.news.values)


def _symbol_shares(found: Candidates, symbols: list[str]) -> list[str]:
    """For each New, its own symbols that a candidate holds, at 1; then the rest, highest first."""
    seen, rows = len(found.news.codes), owners_of(found.spellings.starts)
    owners = np.append(owners_of(found.news.starts), found.owners[rows])
    codes = np.append(found.news.codes, found.spellings.codes)
    keys = owners * len(symbols) + codes
    order = np.argsort(keys, kind="stable")
    rows = np.append(np.full(seen, -1), rows)[order]
    opens = np.diff(keys[order], prepend=-1) != 0
    counted = (rows >= 0) & (opens | (np.diff(rows, prepend=-1) != 0))  # once in each word
    groups, firsts = opens.cumsum()[counted] - 1, order[opens]
    totals = np.bincount(groups, found.relative[rows[counted]], len(firsts))
    shares: Floats = np.where(firsts < seen, 1.0, np.minimum(totals, 1.0))
    held = np.flatnonzero(np.bincount(groups))
    held = held[np.lexsort((firsts[held], -shares[held], owners[firsts[held]]))]
    firsts, shares = firsts[held], shares[held]
    codes, doubtful = codes[firsts], np.flatnonzero(shares < 1)
    named = zip(codes[doubtful].tolist(), _numbers(shares[doubtful]), strict=True)
    texts = [f"{each}: 1.0" for each in symbols] + [f"{symbols[at]}: {p}" for at, p in named]
    codes[doubtful] = range(len(symbols), len(texts))
    return _joined(starts_of(owners[firsts], len(found.new_bits)), codes, texts)


def _joined(starts: Ints, codes: Ints, texts: list[str]) -> list[str]:
    """The texts of each run, with commas between them."""
    choices = np.array([*texts, *[", " + each for each in texts], "\n"], object)
    pieces = codes + len(texts)
    pieces[starts[:-1][np.diff(starts) > 0]] -= len(texts)
    return "".join(choices[np.insert(pieces, starts[1:], -1)].tolist()).split("\n")[:-1]


def _numbers(values: Floats) -> list[str]:
    return list(map(repr, values.tolist()))


def _quoted(texts: Sequence[str]) -> list[str]:
    quote: Callable[[Any], str] = encode_basestring if "".join(texts).isprintable() else json_line
    return list(map(quote, texts))
