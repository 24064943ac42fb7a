"""Test conditional independence: P(A, B | C) = P(A | C) P(B | C), for two variables or more."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from pci_bridge.bayes.inference import Conditioned
from pci_bridge.bayes.variables import require_distinct
from pci_bridge.factors.arrays import Floats
from pci_bridge.factors.queries import log_joint

TOLERANCE = 1e-9
"""On the ratio of the two sides, so that rare events count as much as common ones."""


@frozen
class Dependence:
    """How far P(A, B | C) is from the product of its marginals.

    `information_bits` is I(A; B | C). `p_value` is that of a G-test, where the model is a sample.
    """

    independent: bool
    largest_gap: float
    information_bits: float
    p_value: float | None


def measure_dependence(
    model: Conditioned, variables: Sequence[str], conditions: Sequence[str]
) -> Dependence:
    """Compare the two sides in every possible state of the conditions."""
    require_distinct([*variables, *conditions], "variable")
    scope = tuple(map(model.prior.index, [*conditions, *variables]))
    table = log_joint(model.calibration, scope, model.memory_gb)
    table = table.reshape(-1, *table.shape[len(conditions) :])
    table = table[table.reshape(len(table), -1).max(axis=1) > -np.inf]
    joint = table - _log_marginal(table, 0)
    margins = [_log_marginal(joint, axis) for axis in range(1, table.ndim)]
    product = sum(margins, np.zeros_like(joint))
    independent = np.allclose(joint, product, rtol=0, atol=TOLERANCE)
    seen = joint > -np.inf
    information = float(np.exp(table[seen]) @ (joint[seen] - product[seen]))
    nats = 0.0 if independent else max(0.0, information)
    cases = model.prior.cases and model.prior.cases * np.exp(model.log_evidence)
    return Dependence(
        independent,
        largest_gap=0.0 if independent else float(np.abs(np.exp(joint) - np.exp(product)).max()),
        information_bits=float(nats / np.log(2)),
        p_value=None if cases is None else _g_test(2 * cases * nats, margins),
    )


def _log_marginal(table: Floats, axis: int) -> Floats:
    """Sums over every axis but this one and the first, which is for the conditions."""
    for other in set(range(1, table.ndim)) - {axis}:
        table = np.logaddexp.reduce(table, other, keepdims=True)
    return table


def _g_test(statistic: float, margins: Sequence[Floats]) -> float:
    """P(χ² ≥ G), where G = 2 N I. Only the states seen under each condition give freedom."""
    from scipy.special import chdtrc

    seen = np.array([np.isfinite(each).reshape(len(each), -1).sum(axis=1) for each in margins])
    freedom = (seen.prod(axis=0) - 1 - (seen - 1).sum(axis=0)).sum()
    return float(chdtrc(freedom, statistic)) if freedom else 1.0
