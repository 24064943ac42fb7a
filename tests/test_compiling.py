import numpy as np

from sp_reasoner.base.compiling import Switch, compiled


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
