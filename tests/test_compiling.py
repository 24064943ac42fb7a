from typing import NamedTuple

import numpy as np

from sp_reasoner.base.compiling import Switch, borrowed, compiled


def square(number):
    return number * number


def plus_square(total, number):
    return total + square(number)


def running_squares(numbers):
    totals = np.zeros(len(numbers) + 1)
    for at in range(len(numbers)):
        totals[at + 1] = plus_square(totals[at], numbers[at])
    return totals


def test_a_loop_that_allocates_and_calls_helpers_is_compiled_when_patience_runs_out():
    run, numbers = Switch(patience=5, views=True), np.arange(4.0)
    assert list(run(4, running_squares, numbers)) == [0, 0, 1, 5, 14]
    assert not compiled(running_squares).signatures
    assert list(run(4, running_squares, numbers)) == [0, 0, 1, 5, 14]
    assert compiled(running_squares).signatures


class Work(NamedTuple):
    table: np.ndarray
    step: int


def count_down(work):
    work = borrowed(work)
    work.table[1, 2] -= work.step


def test_what_is_borrowed_is_the_callers_own_memory():
    work = Work(np.zeros((2, 3), np.int32), 4)
    count_down(work)
    compiled(count_down)(work)
    assert work.table.tolist() == [[0, 0, 0], [0, 0, -8]]
