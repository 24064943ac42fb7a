"""Gibbs sampling: each unit in turn is drawn afresh, given all the others."""

from math import exp
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pci_bridge.factors.arrays import Floats, Ints
from sp_reasoner.base.compiling import borrowed


class Wiring(NamedTuple):
    """A factor's cell is its offset, plus a *shift* for the state of each unit linked to it."""

    sizes: Ints  # the states of each unit
    first_link: Ints  # of each unit, and one more
    factor: Ints  # of each link
    first_shift: Ints  # of each link
    shifts: Ints
    offsets: Ints  # of each factor
    first_slot: Ints  # of each cell, and one more
    slots: Ints  # the flattened counts to which a cell adds 1


class Tilt(NamedTuple):
    """A world's *level* is how many units are at their pole. Rising from level l gains gains[l]."""

    poles: Ints  # for each unit, a state or -1
    gains: Floats


class Record(NamedTuple):
    """What one chain keeps, with a row for each world."""

    states: NDArray[np.int32]
    counts: NDArray[np.float32]
    levels: Ints
    flows: Floats  # by level: the untilted chances to go up and to go down, and the visits


def run_chain(
    wiring: Wiring, table: Floats, tilt: Tilt, state: Ints, noise: Floats, record: Record
) -> None:
    """A sweep for each row of `noise`, which is uniform. Worlds are kept at even intervals."""
    wiring, tilt, record = borrowed(wiring), borrowed(tilt), borrowed(record)
    sizes, cells = wiring.sizes, wiring.offsets.copy()
    odds, level = np.empty(sizes.max()), 0
    for unit in range(len(sizes)):
        level += state[unit] == tilt.poles[unit]
        for link in range(wiring.first_link[unit], wiring.first_link[unit + 1]):
            cells[wiring.factor[link]] += wiring.shifts[wiring.first_shift[link] + state[unit]]
    spacing = len(noise) // len(record.levels)
    for sweep in range(len(noise)):
        for unit in range(len(sizes)):
            old, pole = state[unit], tilt.poles[unit]
            if sizes[unit] == 1:
                continue
            total = _weigh_states(wiring, table, cells, unit, old, odds)
            if pole >= 0:
                share, at_pole = odds[pole] / total, int(old == pole)
                record.flows[2, level] += 1
                level -= at_pole
                record.flows[at_pole, level] += 1 - share if at_pole else share
                total += odds[pole] * (tilt.gains[level] - 1)
                odds[pole] *= tilt.gains[level]
            new, left = 0, noise[sweep, unit] * total - odds[0]
            while left >= 0 and new + 1 < sizes[unit]:
                new += 1
                left -= odds[new]
            level += new == pole
            if new != old:
                state[unit] = new
                _move(wiring, cells, unit, old, new)
        if (sweep + 1) % spacing == 0:
            record.levels[sweep // spacing] = level
            _keep(wiring, cells, state, record, sweep // spacing)


def _weigh_states(
    wiring: Wiring, table: Floats, cells: Ints, unit: int, old: int, odds: Floats
) -> float:
    """Fill in the odds of a unit's states, the greatest being 1, and return their sum."""
    top, total, shifts = -np.inf, 0.0, wiring.shifts
    for value in range(wiring.sizes[unit]):
        score = 0.0
        for link in range(wiring.first_link[unit], wiring.first_link[unit + 1]):
            at = wiring.first_shift[link]
            score += table[cells[wiring.factor[link]] + shifts[at + value] - shifts[at + old]]
        odds[value], top = score, max(top, score)
    for value in range(wiring.sizes[unit]):
        odds[value] = exp(odds[value] - top) if odds[value] < top else 1.0
        total += odds[value]
    return total


def _move(wiring: Wiring, cells: Ints, unit: int, old: int, new: int) -> None:
    for link in range(wiring.first_link[unit], wiring.first_link[unit + 1]):
        at = wiring.first_shift[link]
        cells[wiring.factor[link]] += wiring.shifts[at + new] - wiring.shifts[at + old]


def _keep(wiring: Wiring, cells: Ints, state: Ints, record: Record, row: int) -> None:
    for unit in range(len(state)):
        record.states[row, unit] = state[unit]
    for cell in cells:
        for at in range(wiring.first_slot[cell], wiring.first_slot[cell + 1]):
            record.counts[row, wiring.slots[at]] += 1
