import pytest

from pci_bridge.maxent import approximation
from pci_bridge.maxent.backends.sampling import chains
from pci_bridge.maxent.fit import sampled


@pytest.fixture
def small_samples(monkeypatch):
    """The standard errors must be right at any size, and small samples are the harder case."""
    monkeypatch.setattr(sampled, "WORTH", 4000)
    monkeypatch.setattr(approximation, "WORTH", 4000)
    monkeypatch.setattr(approximation, "GOAL", 0.012)
    monkeypatch.setattr(chains, "EFFORT", 1e8)
