from .api.bayes import (
    independence,
    infer,
    load_network,
    load_table,
    naive_bayes,
    parse_network,
    parse_table,
)
from .api.compare import compare, sweep
from .api.convert import convert
from .api.evaluate import evaluate
from .api.examples import copy_example, examples
from .api.grounding import ground, uniform
from .api.knowledge import build_knowledge, load_knowledge, parse_knowledge
from .api.learn_patterns import learn_patterns
from .api.maxent import ask, check, fit, sweep_domain
from .api.patterns import as_knowledge, as_network
from .api.predict import predict
from .api.reproduce import reproduce
from .api.scenarios import load_scenario, parse_scenario
from .bayes.network import Network, Node
from .bayes.table import DataTable

__all__ = [
    "DataTable",
    "Network",
    "Node",
    "as_knowledge",
    "as_network",
    "ask",
    "build_knowledge",
    "check",
    "compare",
    "convert",
    "copy_example",
    "evaluate",
    "examples",
    "fit",
    "ground",
    "independence",
    "infer",
    "learn_patterns",
    "load_knowledge",
    "load_network",
    "load_scenario",
    "load_table",
    "naive_bayes",
    "parse_knowledge",
    "parse_network",
    "parse_scenario",
    "parse_table",
    "predict",
    "reproduce",
    "sweep",
    "sweep_domain",
    "uniform",
]
