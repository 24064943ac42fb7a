"""When a distribution P satisfies a conditional (Beierle, Finthammer and Kern-Isberner 2015).

P gives each world a probability (Definition 5). Let θ run over the admissible substitutions of
(B|A)[d] (Definition 4). By Definition 6, P satisfies it if Σ P(θA) > 0 and

    under *grounding* semantics,    P(θAB) = d · P(θA)  for each θ;
    under *aggregating* semantics,  Σ P(θAB) = d · Σ P(θA).

For an interval, d may be any number in it, and under grounding another for each θ. The
maximum-entropy model is the P of greatest entropy that satisfies every conditional (§4).
"""

from collections.abc import Collection, Sequence

import numpy as np

from pci_bridge.logic.grounding import split
from pci_bridge.logic.knowledge import Conditional, Semantics
from pci_bridge.logic.signature import Signature


def aggregated(sizes: Sequence[int], log_odds: Sequence[tuple[float, float]]) -> float | None:
    """Σ P(θAB) / Σ P(θA) (Definition 6); None if the second sum is 0.

    Each pair is log P(θAB) and log P(θA¬B), for so many instances that are alike.

    >>> round(aggregated([1, 2], np.log([(0.1, 0.1), (0.3, 0.1)])), 9)
    0.7
    """
    terms = np.reshape(log_odds, (-1, 2))
    if (peak := terms.max(initial=-np.inf)) == -np.inf:
        return None
    verified, falsified = np.array(sizes, float) @ np.exp(terms - peak)
    return float(verified / (verified + falsified))


def aggregating_form(
    conditional: Conditional, semantics: Semantics, signature: Signature, named: Collection[str]
) -> list[Conditional]:
    """Conditionals that, under aggregating semantics, give the model that this one gives.

    Swapping individuals that are not `named` permutes the instances of a part. The model is
    unique, so it gives them one probability, and then the semantics agree (Proposition 2).
    """
    if semantics == "aggregating" or not signature.sorts:
        return [conditional]
    return [part.rule for part in split(conditional, signature, named)]
